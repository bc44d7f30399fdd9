"""Where each of a routine's values is set, and what reads it."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property

from rulelang.engine.ir.nodes import AnyDraw, Draw, Routine, Sample, Set, Statement
from rulelang.engine.ir.operations import can_fail
from rulelang.engine.ir.traversal import expressions_of, statements_in, targets_of
from rulelang.program.nodes import Expr, Op, Var
from rulelang.program.opcodes import RollKind
from rulelang.program.traversal import reads, walk
from rulelang.program.types import WHOLE


class Uses:
    """Each index is made when it is first asked for."""

    def __init__(self, routine: Routine) -> None:
        self._routine = routine

    @cached_property
    def positions(self) -> dict[Statement, int]:
        statements = statements_in(self._routine.body + self._routine.finish)
        return {statement: position for position, statement in enumerate(statements)}

    @cached_property
    def setters(self) -> dict[Var, list[int]]:
        found = {var: [-1] for var in self._routine.parameters}
        for statement, position in self.positions.items():
            for var in targets_of(statement):
                found.setdefault(var, []).append(position)
        return found

    @cached_property
    def users(self) -> dict[Expr, list[Op | Statement | None]]:
        """What uses each value or operation's result, once for each use. None is the results."""
        found: dict[Expr, list[Op | Statement | None]] = {}
        for statement in (None, *self.positions):
            exprs = expressions_of(statement) if statement else self._routine.results
            for expr in exprs:
                found.setdefault(expr, []).append(statement)
            for op in walk(*exprs):
                if isinstance(op, Op):
                    for arg in op.args:
                        found.setdefault(arg, []).append(op)
        return found

    def samples(self, kind: RollKind) -> list[Sample]:
        return [s for s in self.positions if isinstance(s, Sample) and s.kind == kind]

    def is_set_once(self, var: Var) -> bool:
        return len(self.setters[var]) == 1

    def is_known_before(self, expr: Expr, draw: AnyDraw, *besides: Var) -> bool:
        """Whether it can be worked out, safely and for good, before the draw."""
        position = self.positions[draw]
        return not can_fail(expr) and all(
            var in besides or max(self.setters.get(var, [position])) < position
            for var in reads(expr)
        )

    @cached_property
    def rolled(self) -> set[Var]:
        """The values whose formulas depend on a draw."""
        found = [var for s in self.positions if isinstance(s, Draw) for var in s.targets]
        seen: set[Expr] = set(found)
        pending: list[Expr] = list(found)
        while pending:
            for user in self.users.get(pending.pop(), ()):
                reached = (user,) if isinstance(user, Op) else targets_of(user) if user else ()
                pending += (expr for expr in reached if expr not in seen)
                seen.update(reached)
        return {expr for expr in seen if isinstance(expr, Var)}


def totals_of(body: Sequence[Statement], candidates: Collection[Var]) -> list[Var]:
    """The whole numbers that the body adds to or takes from, and otherwise never reads."""
    statements = list(statements_in(body))
    reading = Counter(walk(*(expr for inner in statements for expr in expressions_of(inner))))
    found: dict[Var, bool] = {}
    for inner in statements:
        for var in targets_of(inner):
            adds = isinstance(inner, Set) and var.type == WHOLE and _is_term_of(var, inner.value)
            found[var] = adds and found.get(var, True)
            reading[var] -= 1
    return [var for var, adds in found.items() if adds and not reading[var] and var in candidates]


def _is_term_of(var: Var, expr: Expr) -> bool:
    if isinstance(expr, Op) and expr.name in ("+", "-"):
        return any(_is_term_of(var, arg) for arg in expr.args[: 2 if expr.name == "+" else 1])
    return expr is var
