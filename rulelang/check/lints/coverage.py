"""Warns of a member that a table has no row for, unless every lookup is guarded against it.

It follows which members each value may hold, as a type checker narrows a type. A set of members
is a whole number, with a bit for each position.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import reduce
from itertools import chain, islice
from operator import or_
from typing import NamedTuple, assert_never

from rulelang.check import messages
from rulelang.check.lints.unit import Unit
from rulelang.diagnostics import Diagnostic, Span
from rulelang.limits import Limits
from rulelang.program import nodes
from rulelang.program.declarations import Kind, Program
from rulelang.program.nodes import Const, Expr, Op, Statement, Var
from rulelang.program.traversal import assigned_in, attributes, unwrapped
from rulelang.syntax.parsing.parser import MOST_PROBLEMS

#: A value and the steps from it, as in `armor.weight`. Equal paths give equal members.
Path = tuple[Hashable, ...]
#: The members that each path may hold. One that is left out may hold any.
Facts = dict[Path, int]

_ANY = -1
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
#: Only the latest facts are kept, so that a statement's cost has a bound.
_MOST_FACTS = 32


class _Known(NamedTuple):
    #: What the value, or any item of it, may be.
    members: int = _ANY
    #: For a test, what follows if it is yes, and if it is no.
    yes: Facts | None = None
    no: Facts | None = None
    #: What it certainly is, or for a list, has.
    certain: int = 0


class _TooMuch(Exception):
    """There is more to follow than a warning is worth."""


def missing_keys(unit: Unit) -> Iterator[Diagnostic]:
    return islice(_missing_keys(unit.program, unit.context.limits), MOST_PROBLEMS)


def _missing_keys(program: Program, limits: Limits) -> Iterator[Diagnostic]:
    tables = [each for each in program.constants if isinstance(each, nodes.Table)]
    gaps = {axis: gap for table in tables for axis in table.axes if (gap := _gap(axis))}
    if not gaps:
        return
    reach = _Reach(gaps, program.kinds.values(), limits.expansion)
    try:
        reach.follow(program.constants, program.procedures.values())
    except _TooMuch:
        reach.guarded.clear()
    for table in tables:
        for axis, line in zip(table.axes, ("row", "column"), strict=False):
            if axis in reach.unguarded or (axis in gaps and axis not in reach.guarded):
                gap, lookup = reach.unguarded.get(axis, (gaps[axis], None))
                missing = (each.key for n, each in enumerate(axis.type.members) if gap >> n & 1)
                yield messages.tables.keys_missing(table.name, line, missing, lookup)


def _gap(axis: nodes.Axis) -> int:
    if axis.otherwise is not None or not axis.type.is_named:
        return 0
    held = reduce(or_, (_member(key) for key, _ in axis.keys if isinstance(key, Const | Op)), 0)
    return ((1 << len(axis.type.members)) - 1) & ~held


def _member(expr: Expr) -> int:
    """The member or entry that this names, if it does."""
    match unwrapped(expr):
        case Const(type=found, value=position) | nodes.EntryRef(type=found, position=position):
            # A combatant's field holds None where it has no one value.
            return 1 << position if found.is_named and position is not None else 0
    return 0


def _path(expr: Expr) -> Path | None:
    expr = unwrapped(expr)
    if not isinstance(expr, Op):
        return (expr.value if isinstance(expr, Const) else expr,)
    if expr.name not in ("field", "item", "member_item", "lookup", "apply", "entry"):
        return None
    first, *rest = [_path(arg) for arg in expr.args] or [("entry",)]
    if first is None or None in rest:
        return None
    return (*first, expr.name, *attributes(expr), *(step for path in rest for step in path or ()))


def _both(first: Facts | None, second: Facts | None) -> Facts:
    facts = dict(first or {})
    for path, members in (second or {}).items():
        facts[path] = facts.pop(path, _ANY) & members
    return dict(list(facts.items())[-_MOST_FACTS:])


def _either(first: Facts | None, second: Facts | None) -> Facts:
    first, second = first or {}, second or {}
    return {path: members | second[path] for path, members in first.items() if path in second}


def _moved(facts: Facts | None, old: Path, new: Path) -> Facts:
    """The facts about one path, and the paths that go on from it, as facts about another."""
    size = len(old)
    return {new + path[size:]: held for path, held in (facts or {}).items() if path[:size] == old}


def _forgetting(facts: Facts, changed: Iterable[Var]) -> Facts:
    gone = set(changed)
    return {path: members for path, members in facts.items() if gone.isdisjoint(path)}


def _test(expr: Expr, if_yes: int, if_no: int) -> _Known:
    path = None if _member(expr) else _path(expr)
    return _Known(yes={path: if_yes}, no={path: if_no}) if path else _Known()


def _comparison(sign: str, left: Expr, right: Expr, member: int) -> _Known:
    """`size > small`, or `rank(size) > 1`. `member` is the right side's, if that is certain."""
    if isinstance(left, Op) and left.name == "+" and isinstance(right, Const):
        match left.args:
            case Op(name="same" | "entry_position", args=(ranked,)), Const(value=1):
                is_rank = right.value in range(1, len(ranked.type.members) + 1)
                left, member = ranked, 1 << int(right.value) - 1 if is_rank else 0
    if not member or not left.type.is_named:
        return _Known()
    below, up_to = member - 1, 2 * member - 1
    signs = {"<": below, "<=": up_to, ">": ~up_to, ">=": ~below, "==": member, "!=": ~member}
    return _test(left, signs[sign], ~signs[sign])


class _Reach:
    def __init__(self, gaps: dict[nodes.Axis, int], kinds: Iterable[Kind], most_steps: int) -> None:
        self.gaps, self.steps_left = gaps, most_steps
        self.kinds = {kind.type: kind for kind in kinds}
        self.defines: dict[Expr, _Known] = {}
        #: The axes with a lookup that is kept from their gap.
        self.guarded: set[nodes.Axis] = set()
        #: The missing members that can be looked up, and the first place where one can.
        self.unguarded: dict[nodes.Axis, tuple[int, Span]] = {}

    def follow(
        self,
        constants: Iterable[nodes.Constant | nodes.Table],
        procedures: Iterable[nodes.Procedure],
    ) -> None:
        for each in constants:
            if isinstance(each, nodes.Table):
                for cell in chain(*each.cells):
                    self._expression(cell, {})
            else:
                known = self._expression(each.value, {})
                self.defines.update({each: known} if each.role == "define" else {})
        for procedure in procedures:
            formulas = (port.formulas for port in procedure.ports.values())
            for part in chain(*formulas, (ending.condition for ending in procedure.endings)):
                self._expression(part, {})
            self._block(procedure.body, {})

    def _block(self, body: Iterable[Statement], facts: Facts) -> Facts | None:
        """What holds at the end, or None if nothing gets there."""
        for statement in body:
            match statement:
                case nodes.Set(var=var):
                    known = self._expression(statement.value, facts)
                    # What a flag tells is kept under it, for when it is tested.
                    told = _moved(_forgetting(known.yes or {}, [var]), (), (var, "yes"))
                    told |= _moved(_forgetting(known.no or {}, [var]), (), (var, "no"))
                    told |= {(var,): known.members} if known.members != _ANY else {}
                    facts = _both(_forgetting(facts, [var]), told)
                case nodes.Unpack():
                    self._expression(statement.call, facts)
                    facts = _forgetting(facts, statement.targets.values())
                case nodes.Branch():
                    _, yes, no, _ = self._expression(statement.condition, facts)
                    then = self._block(statement.then, _both(facts, yes))
                    otherwise = self._block(statement.otherwise, _both(facts, no))
                    if then is None and otherwise is None:
                        return None
                    both_end = then is not None and otherwise is not None
                    facts = _either(then, otherwise) if both_end else then or otherwise or {}
                case nodes.Loop():
                    members = self._expression(statement.over, facts).members
                    facts = _forgetting(facts, assigned_in(statement.body))
                    self._block(statement.body, _both(facts, {(statement.item,): members}))
                case nodes.Stop() | nodes.Check(test=nodes.Refuse()):
                    return None
                case nodes.Check() | nodes.Tell():
                    pass
                case _:
                    assert_never(statement)
        return facts

    def _expression(self, expr: Expr, facts: Facts) -> _Known:
        self._spend(1 + len(facts) // 4)
        if member := _member(expr) if expr.type.is_named else 0:
            return _Known(member, certain=member)
        known = self.defines.get(expr, _Known())
        if isinstance(expr, Op):
            known = self._operation(expr, facts)
        if isinstance(expr, Var):
            known = _Known(_ANY, _moved(facts, (expr, "yes"), ()), _moved(facts, (expr, "no"), ()))
        if not expr.type.is_named:
            return known
        return known._replace(members=known.members & facts.get(_path(expr) or (), _ANY))

    def _operation(self, op: Op, facts: Facts) -> _Known:
        name = op.name
        if name in ("and", "or", "if"):
            return self._conditional(op, facts)
        if isinstance(op, nodes.Comprehension):
            for named, clause in zip(op.variables, op.args, strict=False):
                known = self._expression(clause, facts)
                facts = _both(facts, {(named,): known.members} if named else known.yes)
            return _Known(self._expression(op.args[-1], facts).members)
        args = [self._expression(arg, facts) for arg in op.args]
        members, certain = [arg.members for arg in args], [arg.certain for arg in args]
        match name:
            case "same" | "bounded":
                return args[0]
            case "item" | "member_item":
                return _Known(members[0])
            case "not":
                return _Known(_ANY, args[0].no, args[0].yes)
            case "list" | "join":
                return _Known(reduce(or_, members, 0), certain=reduce(or_, certain, 0))
            case "range" if all(certain):
                run = max(0, 2 * certain[1] - certain[0])
                return _Known(run, certain=run)
            case "min" | "max":
                least = max(certain) if name == "max" else 0
                return _Known(reduce(or_, members) & (~(least - 1) if least else _ANY))
            case "==" | "!=" | "<" | "<=" | ">" | ">=":
                left, right = op.args
                if isinstance(left, Const) or certain[0]:
                    return _comparison(_MIRRORED.get(name, name), right, left, certain[0])
                return _comparison(name, left, right, certain[1])
            case "in" if op.args[0].type.is_named:
                return _test(op.args[0], members[1], ~certain[1])
        match op:
            case nodes.Apply():
                return self._formula(op.formula, op.args, members, facts)
            case nodes.Lookup():
                return self._lookup(op, members)
            case nodes.FieldRef(position=at) if members[0] != _ANY and op.type.is_named:
                entries = self.kinds[op.args[0].type].entries
                held = (row[at].value for n, row in enumerate(entries) if members[0] >> n & 1)
                return self._any_of(list(held))
        return _Known()

    def _conditional(self, op: Op, facts: Facts) -> _Known:
        _, yes, no, _ = self._expression(op.args[0], facts)
        second = self._expression(op.args[1], _both(facts, no if op.name == "or" else yes))
        if op.name == "and":
            return _Known(_ANY, _both(yes, second.yes), _either(no, second.no))
        if op.name == "or":
            return _Known(_ANY, _either(yes, second.yes), _both(no, second.no))
        return _Known(second.members | self._expression(op.args[2], _both(facts, no)).members)

    def _formula(
        self, formula: nodes.Formula, args: Sequence[Expr], members: Sequence[int], facts: Facts
    ) -> _Known:
        paths = [
            ((var,), path)
            for var, arg in zip(formula.parameters, args, strict=True)
            if (path := _path(arg)) and not isinstance(arg, Const)
        ]
        inside = {path: held for path, held in facts.items() if isinstance(path[0], nodes.Constant)}
        for own, given in paths:
            inside |= _moved(facts, given, own)
        inside |= {(var,): held for var, held in zip(formula.parameters, members, strict=True)}
        known = self._expression(formula.body, inside)
        yes, no = (
            reduce(_both, (_moved(told, own, given) for own, given in paths), Facts())
            for told in (known.yes, known.no)
        )
        return _Known(known.members, yes, no)

    def _lookup(self, op: nodes.Lookup, members: Sequence[int]) -> _Known:
        table = op.table
        for axis, key, held in zip(table.axes, op.args, members, strict=True):
            if reached := held & self.gaps.get(axis, 0):
                before, span = self.unguarded.get(axis, (0, op.span))
                self.unguarded[axis] = before | reached, span
            elif not _member(key):
                self.guarded.add(axis)
        if not table.type.is_named:
            return _Known()
        return self._any_of([cell for row in table.cells for cell in row])

    def _any_of(self, values: Sequence[Expr]) -> _Known:
        self._spend(len(values))
        return _Known(reduce(or_, (_member(value) or _ANY for value in values), 0))

    def _spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise _TooMuch
