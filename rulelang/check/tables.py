"""Lookup tables: their keys, their cells, and calls to them."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from contextlib import suppress
from fractions import Fraction
from math import inf
from typing import TYPE_CHECKING

from rulelang.check import collections, types
from rulelang.check.checked import Axis, Const, Expr, KeyRange, Op, Table
from rulelang.check.mistakes import tables as mistakes
from rulelang.check.mistakes.calls import argument_count
from rulelang.check.mistakes.entries import no_header
from rulelang.check.mistakes.lists import one_value_needed
from rulelang.check.session import Abandoned
from rulelang.check.types import DICE, NUMBER, WHOLE, Type
from rulelang.diagnostics import Span
from rulelang.dice import building
from rulelang.names import name_key, nearest
from rulelang.syntax import tree
from rulelang.syntax.parser import MOST_PROBLEMS

if TYPE_CHECKING:
    from rulelang.check.scope import Scope

Number = int | Fraction
_THOUSANDS = re.compile(r'^[^"“]*?[0-9],(?!100)[0-9]{3}(?![0-9])')


def check_table(scope: Scope, node: tree.Table) -> Table:
    session = scope.session
    if len(node.rows) < 2 or len(node.rows[0].cells) < 2:
        session.fail(mistakes.table_too_small(node.name))
    header, *rows = node.rows
    width = len(header.cells)

    def check_width(row: tree.Row) -> None:
        if len(row.cells) != width:
            session.fail(mistakes.ragged_row(row, width))

    session.each(check_width, rows)
    if _is_data_row(scope, header, rows):
        session.fail(no_header(header, ["key", "value"]))
    corner = header.cells[0].span.text.replace("/", "\\").split("\\")
    hints = [scope.catalog.vocabulary.types.get(name_key(word)) for word in corner]
    sides = [([row.cells[0] for row in rows], hints[0], "row")]
    value_hint = None
    if width > 2:
        sides.append((list(header.cells[1:]), hints[-1] if hints[1:] else None, "column"))
    else:
        value_hint = scope.catalog.vocabulary.types.get(name_key(header.cells[1].span.text))
    axes = []
    with suppress(Abandoned):  # the values may have mistakes of their own
        axes = session.each(lambda s: _AxisReader(scope, node.name, s[2]).read(*s[:2]), sides)
    body = [cell for row in rows for cell in row.cells[1:]]
    if not value_hint and _are_undeclared(scope, [part for cell in body for part in cell.parts]):
        session.fail(mistakes.undeclared_values(body, header.cells[1]))
    values = _cell_values(scope, body, value_hint)
    if not axes:
        raise Abandoned
    cells = tuple(tuple(values[n : n + width - 1]) for n in range(0, len(values), width - 1))
    return Table(node.name, values[0].type, tuple(axes), cells)


def lookup(scope: Scope, node: tree.Call, table: Table) -> Expr:
    if len(node.arguments) != len(table.axes):
        keys = "row, column" if len(table.axes) == 2 else "key"
        scope.session.fail(argument_count(node, f"{table.name.spelling}({keys})"))
    what = f"A key of `{table.name.spelling}`"

    def key(pair: tuple[tree.Node, Axis]) -> Expr:
        argument, axis = pair
        return scope.expect(argument, axis.type, what) if axis.keys else scope.check(argument)

    args = scope.session.each(key, zip(node.arguments, table.axes, strict=True))
    return Op("lookup", table.type, tuple(args), node.span, table)


def _is_data_row(scope: Scope, header: tree.Row, rows: list[tree.Row]) -> bool:
    """Whether the header was left out, which would quietly lose the first row."""
    match header.cells[0].parts:
        case (tree.Name(key=key, formula=None),):
            vocabulary = scope.catalog.vocabulary
            others = {name_key(row.cells[0].span.text) for row in rows}
            return key not in {*vocabulary.types, *others} and any(
                not owner.positions.keys().isdisjoint(others)
                for owner in vocabulary.owners.get(key, ())
            )
        case (tree.Name(formula=tree.Node() as first),) | (first,):
            return _range(first) is not None
    return False


def _are_undeclared(scope: Scope, nodes: Sequence[tree.Node]) -> bool:
    """Whether these are all words that the file says nothing about."""
    owners = scope.catalog.vocabulary.owners
    return bool(nodes) and all(
        isinstance(node, tree.Name)
        and not node.key[0].isdigit()
        and (node.formula is None or isinstance(node.formula, tree.Unreadable))
        and not (node.key in owners or scope.has_value(node.key) or nearest(node.key, owners))
        for node in nodes[:8]
    )


def _cell_values(scope: Scope, cells: list[tree.Cell], hint: Type | None) -> list[Expr]:
    several = [cell for cell in cells if len(cell.parts) > 1]

    def check(cell: tree.Node, hint: Type | None) -> Expr:
        assert isinstance(cell, tree.Cell)
        if not several:
            if not cell.parts:
                scope.session.fail(mistakes.empty_cell(cell.span))
            return collections.cell_part(scope, cell.parts[0], hint)
        if len(cell.parts) == 1:
            value = collections.cell_part(scope, cell.parts[0], hint)
            is_list = value.type.is_sequence
            return value if is_list else collections.make_list(scope, [value], cell.span)
        return scope.check(tree.Collection(cell.span, cell.parts), hint)

    # `1,5` among plain numbers is a decimal comma far more often than a list.
    if several and all(_is_decimal_comma(cell) for cell in several):
        scope.session.fail(one_value_needed(several[0], NUMBER, ""))
    return scope.alike(cells, hint, check)


def _is_decimal_comma(cell: tree.Cell) -> bool:
    return len(cell.parts) == 2 and cell.span.text.lstrip("+-−").replace(",", "").isdigit()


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


def _range(node: tree.Node) -> KeyRange | None:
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


class _AxisReader:
    def __init__(self, scope: Scope, table: tree.Name, line: str) -> None:
        self.scope, self.table, self.line = scope, table, line
        self.fail = scope.session.fail

    def read(self, cells: Sequence[tree.Cell], hint: Type | None) -> Axis:
        owners = self.scope.catalog.vocabulary.owners
        keys: list[tuple[tree.Node, int]] = []
        otherwise = None
        for position, cell in enumerate(cells):
            if not cell.parts:
                self.fail(mistakes.bad_key(cell.span))
            if _THOUSANDS.search(cell.span.text):
                self.fail(mistakes.comma_in_key(cell.span))
            for part in cell.parts:
                if not isinstance(part, tree.OpenKey) or part.start:
                    is_formula = isinstance(part, tree.Name) and part.key not in owners
                    formula = part.formula if isinstance(part, tree.Name) and is_formula else None
                    readable = formula and (_range(formula) or _has_dice(formula))
                    keys.append((formula if formula and readable else part, position))
                elif otherwise is None:
                    otherwise = position
                else:
                    self.fail(mistakes.key_twice(part.span, cells[otherwise].span))
        ranges = [_range(node) for node, _ in keys]
        if keys and all(ranges):
            return self._numbers(keys, [found for found in ranges if found], otherwise)
        others = [node for (node, _), found in zip(keys, ranges, strict=True) if not found]
        if any(ranges) and not any(map(_has_dice, others)):
            self.scope.session.each(lambda node: self.fail(mistakes.bad_key(node.span)), others)
        if not hint and _are_undeclared(self.scope, others):
            self.fail(mistakes.undeclared_keys(others, self.line))
        return self._values(keys, hint, otherwise)

    def _numbers(
        self, keys: list[tuple[tree.Node, int]], ranges: list[KeyRange], otherwise: int | None
    ) -> Axis:
        ends = [end for found in ranges for end in (found.low, found.high)]
        whole = not any(isinstance(end, Fraction) for end in ends)
        spans: list[tuple[Number | float, Number | float, Span]] = [
            (-inf if key.low is None else key.low, inf if key.high is None else key.high, node.span)
            for key, (node, _) in zip(ranges, keys, strict=True)
        ]
        for low, high, span in spans:
            if low > high:
                self.fail(mistakes.backward_range(span))
        spans.sort(key=lambda found: found[:2])
        _, high, before = spans[0]
        for low, end, span in spans[1:]:
            if low <= high:
                self.scope.session.report(
                    mistakes.overlap(span, before, f"{max(low, high) if low == -inf else low}")
                )
            elif whole and otherwise is None and low > high + 1:
                self.scope.session.report(mistakes.gap(span, self.line, high + 1, low - 1))
            if end > high:
                high, before = end, span
        placed = tuple((key, position) for key, (_, position) in zip(ranges, keys, strict=True))
        return Axis(WHOLE if whole else NUMBER, placed, otherwise)

    def _values(
        self, keys: list[tuple[tree.Node, int]], hint: Type | None, otherwise: int | None
    ) -> Axis:
        nodes = [node for node, _ in keys]
        if any(map(_has_dice, nodes)):
            values = self.scope.session.each(self._dice, nodes)
        else:
            values = self.scope.alike(nodes, hint or self._covered_type(nodes), self._key)
        seen: dict[Hashable, Span] = {}
        for node, value in zip(nodes, values, strict=True):
            identity = value.value if isinstance(value, Const) else getattr(value, "data", None)
            if seen.setdefault(identity, node.span) is not node.span:
                self.fail(mistakes.key_twice(node.span, seen[identity]))
        found = values[0].type if values else types.NOTHING
        warnings = self.scope.session.warnings
        if len(seen) < len(found.members) and otherwise is None and len(warnings) < MOST_PROBLEMS:
            missing = [member.key for n, member in enumerate(found.members) if n not in seen]
            warnings.append(mistakes.keys_missing(self.table, self.line, missing))
        placed = tuple((value, position) for value, (_, position) in zip(values, keys, strict=True))
        return Axis(found, placed, otherwise)

    def _covered_type(self, nodes: list[tree.Node]) -> Type | None:
        """The choice or kind that has the most of these names, and the fewest others."""
        owners = self.scope.catalog.vocabulary.owners
        names = [node.key for node in nodes if isinstance(node, tree.Name)]
        scores: dict[Type, int] = {}
        for owner in (owner for name in names for owner in owners.get(name, ())):
            scores[owner] = scores.get(owner, 0) + 1
        ranks = {o: (score, score == len(o.members)) for o, score in scores.items()}
        highest = max(ranks.values(), default=None)
        best = [owner for owner, rank in ranks.items() if rank == highest]
        if len(best) > 1:
            self.fail(mistakes.unclear_keys(nodes[0].span, best))
        return best[0] if best else None

    def _key(self, node: tree.Node, hint: Type | None) -> Expr:
        if isinstance(node, tree.Name) and (hint or not node.formula):
            if not hint or node.key not in hint.positions:
                self.fail(mistakes.unknown_key(node, hint, self.scope.catalog.vocabulary.owners))
            return self.scope.member(hint, hint.positions[node.key], node.span)
        if not isinstance(node, tree.Literal) or node.type not in ("flag", "text"):
            self.fail(mistakes.bad_key(node.span))
        return self.scope.check(node)

    def _dice(self, node: tree.Node) -> Expr:
        meter, bonus = self.scope.session.meter, _number(node)
        match node:
            case tree.DiceLiteral():
                return self.scope.check(node)
            case tree.Binary(operator="+" | "-"):
                left, right = self._dice(node.left), self._dice(node.right)
                assert isinstance(left, Const) and isinstance(right, Const)
                signed = building.scale(meter, right.value, -1 if node.operator == "-" else 1)
                return Const(DICE, building.add(meter, left.value, signed))
        if not isinstance(bonus, int):
            self.fail(mistakes.bad_key(node.span))
        return Const(DICE, building.constant(meter, bonus))


def _has_dice(node: tree.Node) -> bool:
    return any(isinstance(part, tree.DiceLiteral) for part in tree.walk(node))
