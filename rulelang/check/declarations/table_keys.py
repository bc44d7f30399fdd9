"""The keys of a lookup table's rows or columns."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from fractions import Fraction
from math import inf

from rulelang.check import messages
from rulelang.check.expressions import notation
from rulelang.check.expressions.cells import member_run
from rulelang.check.expressions.checker import Checker
from rulelang.check.expressions.signed_names import with_signed_names
from rulelang.diagnostics import Span
from rulelang.dice import building
from rulelang.names import nearest
from rulelang.program import types
from rulelang.program.nodes import Axis, Const, EntryRef, Expr, KeyRange
from rulelang.program.types import DICE, NUMBER, WHOLE, Type
from rulelang.syntax import tree

Number = int | Fraction
_THOUSANDS = re.compile(r'^[^"“]*?[0-9],(?!100)[0-9]{3}(?![0-9])')


def are_undeclared(checker: Checker, nodes: Sequence[tree.Node]) -> bool:
    """Whether these are all words that the file says nothing about."""
    owners = checker.vocabulary.owners
    return bool(nodes) and all(
        isinstance(node, tree.Name)
        and not node.key[0].isdigit()
        and (node.formula is None or isinstance(node.formula, tree.Unreadable))
        and not (checker.is_known(node.key) or nearest(node.key, owners))
        for node in nodes[:8]
    )


def _number(node: tree.Node) -> Number | None:
    match node:
        case tree.Literal(type="whole" | "number", value=int() | Fraction() as value):
            return 100 if node.span.text == "00" else value
        case tree.Unary(operator="+" | "-" as sign) if (size := _number(node.operand)) is not None:
            return -size if sign == "-" else size
        case tree.Binary(operator="/"):
            top, bottom = _number(node.left), _number(node.right)
            return Fraction(top, bottom) if top is not None and bottom else None
    return None


def key_range(node: tree.Node) -> KeyRange | None:
    match node:
        case tree.Binary(operator="-" | "to"):
            low, high = _number(node.left), _number(node.right)
            return None if low is None or high is None else KeyRange(low, high)
        case (
            tree.OpenKey(start=tree.Node() as start)
            | tree.Binary(left=start, operator="or", right=tree.Name(key="more" | "higher"))
        ):
            return None if (low := _number(start)) is None else KeyRange(low, None)
        case tree.Binary(operator="or", right=tree.Name(key="less" | "lower")):
            return None if (high := _number(node.left)) is None else KeyRange(None, high)
    return None if (value := _number(node)) is None else KeyRange(value, value)


class AxisReader:
    def __init__(self, checker: Checker, table: tree.Table, line: str) -> None:
        self.checker, self.table, self.line = checker, table, line
        self.fail, self.report = checker.fail, checker.context.report

    def read(self, cells: Sequence[tree.Cell], hint: Type | None) -> Axis:
        owners = self.checker.vocabulary.owners
        keys: list[tuple[tree.Node, int]] = []
        otherwise = None
        for position, cell in enumerate(cells):
            if not cell.parts:
                self.fail(messages.tables.bad_key(cell.span))
            if _THOUSANDS.search(cell.span.text):
                self.fail(messages.tables.comma_in_key(cell.span))
            for part in with_signed_names(self.checker, cell, hint and types.list_of(hint)).parts:
                if run := member_run(self.checker, part):
                    keys.append((run, position))
                elif not isinstance(part, tree.OpenKey) or part.start:
                    is_formula = isinstance(part, tree.Name) and part.key not in owners
                    formula = part.formula if isinstance(part, tree.Name) and is_formula else None
                    readable = formula and (key_range(formula) or _has_dice(formula))
                    keys.append((formula if formula and readable else part, position))
                elif otherwise is None:
                    otherwise = position
                else:
                    self.fail(messages.tables.key_twice(part, cells[otherwise].span))
        ranges = [key_range(node) for node, _ in keys]
        has_dice = any(_has_dice(node) for node, _ in keys)
        self.checker.context.each(lambda key: self._refuse_notation(key[0], has_dice), keys)
        if keys and all(ranges):
            return self._numbers(keys, [found for found in ranges if found], otherwise)
        others = [node for (node, _), found in zip(keys, ranges, strict=True) if not found]
        if any(ranges) and not has_dice:
            self.checker.context.each(self.fail, (messages.tables.bad_key(n.span) for n in others))
        if not hint and are_undeclared(self.checker, others):
            vocabulary = self.checker.vocabulary
            self.fail(messages.tables.undeclared_keys(others, self.line, self.table, vocabulary))
        return self._values(keys, hint, otherwise)

    def _refuse_notation(self, node: tree.Node, among_dice: bool) -> None:
        """A key may be a range too, so it is each of its ends that must be one figure."""
        if not among_dice and not {"/", "÷"} & set(node.span.text):
            return
        figures = [node]
        if not among_dice:
            if not key_range(node):
                return
            if not (isinstance(node, tree.Binary) and node.operator == "/"):
                figures = tree.children(node)
        for figure in figures:
            if notation.is_notation(figure):
                self.fail(notation.key_problem(figure, among_dice))

    def _numbers(
        self, keys: list[tuple[tree.Node, int]], ranges: list[KeyRange], otherwise: int | None
    ) -> Axis:
        ends = [end for found in ranges for end in (found.low, found.high)]
        whole = not any(isinstance(end, Fraction) for end in ends)
        spans: list[tuple[Number | float, Number | float, Span]] = []
        for key, (node, _) in zip(ranges, keys, strict=True):
            low, high = -inf if key.low is None else key.low, inf if key.high is None else key.high
            if low > high:
                self.fail(messages.tables.backward_range(node))
            spans.append((low, high, node.span))
        spans.sort(key=lambda found: found[:2])
        _, high, before = spans[0]
        for low, end, span in spans[1:]:
            if low <= high:
                self.report(messages.tables.overlap(span, before, high if low == -inf else low))
            elif whole and otherwise is None and low > high + 1:
                self.report(messages.tables.gap(span, self.line, high + 1, low - 1))
            if end > high:
                high, before = end, span
        placed = tuple((key, position) for key, (_, position) in zip(ranges, keys, strict=True))
        return Axis(WHOLE if whole else NUMBER, placed, otherwise)

    def _values(
        self, keys: list[tuple[tree.Node, int]], hint: Type | None, otherwise: int | None
    ) -> Axis:
        nodes = [node for node, _ in keys]
        if any(map(_has_dice, nodes)):
            values = self.checker.context.each(self._dice, nodes)
        else:
            owner = hint or self._covered_type(nodes)
            keys = [(each, at) for node, at in keys for each in self._members(node, owner)]
            nodes = [node for node, _ in keys]
            values = self.checker.alike(nodes, owner, self._key)
        seen: dict[Hashable, Span] = {}
        for node, value in zip(nodes, values, strict=True):
            identity = value.position if isinstance(value, EntryRef) else None
            identity = value.value if isinstance(value, Const) else identity
            if seen.setdefault(identity, node.span) is not node.span:
                self.fail(messages.tables.key_twice(node, seen[identity]))
        found = values[0].type if values else types.NOTHING
        placed = tuple((value, position) for value, (_, position) in zip(values, keys, strict=True))
        return Axis(found, placed, otherwise)

    def _members(self, node: tree.Node, owner: Type | None) -> list[tree.Node]:
        """`thorax to hip` as a key for each member. Any other key stands for itself."""
        if not (owner and isinstance(node, tree.Binary) and node.operator == "to"):
            return [node]
        if owner.form == "kind":
            self.fail(messages.lists.run_of_entries(node.span, owner))
        low, high = (self._key(end, owner) for end in (node.left, node.right))
        if not low.type == high.type == owner:
            self.fail(messages.tables.bad_key(node.span))
        assert isinstance(low, Const) and isinstance(high, Const)
        if low.value > high.value:
            self.fail(messages.lists.backward_run(node, owner))
        members = owner.members[low.value : high.value + 1]
        self.checker.context.count_part(node.span, len(members))
        return [tree.Name(node.span, member.key, member.spelling) for member in members]

    def _covered_type(self, nodes: list[tree.Node]) -> Type | None:
        """The choice or kind that has the most of these names, and the fewest others."""
        owners = self.checker.vocabulary.owners
        ends = [end for n in nodes if isinstance(n, tree.Binary) for end in (n.left, n.right)]
        names = [node.key for node in (*nodes, *ends) if isinstance(node, tree.Name)]
        scores = Counter(owner for name in names for owner in owners.get(name, ()))
        ranks = {o: (score, score == len(o.members)) for o, score in scores.items()}
        highest = max(ranks.values(), default=None)
        best = [owner for owner, rank in ranks.items() if rank == highest]
        if len(best) > 1:
            corner = self.table.rows[0].cells[0].span
            self.fail(messages.tables.unclear_keys(nodes[0].span, best, self.line, corner))
        return best[0] if best else None

    def _key(self, node: tree.Node, hint: Type | None) -> Expr:
        if isinstance(node, tree.Name) and (hint or not node.formula):
            if not hint or node.key not in hint.positions:
                self.fail(messages.tables.unknown_key(node, hint, self.checker.vocabulary.owners))
            return self.checker.member(hint, hint.positions[node.key], node.span)
        if not isinstance(node, tree.Literal) or node.type not in ("flag", "text"):
            self.fail(messages.tables.bad_key(node.span))
        return self.checker.check(node)

    def _dice(self, node: tree.Node) -> Expr:
        meter, bonus = self.checker.context.meter, _number(node)
        match node:
            case tree.DiceLiteral():
                return self.checker.check(node)
            case tree.Binary(operator="+" | "-"):
                left, right = self._dice(node.left), self._dice(node.right)
                assert isinstance(left, Const) and isinstance(right, Const)
                signed = building.scale(meter, right.value, -1 if node.operator == "-" else 1)
                return Const(DICE, building.add(meter, left.value, signed))
        if not isinstance(bonus, int):
            self.fail(messages.tables.bad_key(node.span))
        return Const(DICE, building.constant(meter, bonus))


def _has_dice(node: tree.Node) -> bool:
    return any(isinstance(part, tree.DiceLiteral) for part in tree.walk(node))
