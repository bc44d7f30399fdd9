"""Where each of a routine's values is set, and what reads it."""

from functools import cached_property

from rulelang.engine.ir.analysis import expressions_of, statements_in, targets_of
from rulelang.engine.ir.nodes import AnyDraw, Draw, Routine, Sample, Statement
from rulelang.engine.ir.operations import can_fail
from rulelang.program.nodes import Expr, Op, Var
from rulelang.program.opcodes import RollKind
from rulelang.program.traversal import reads, walk


class Uses:
    def __init__(self, routine: Routine) -> None:
        self.positions = {s: n for n, s in enumerate(statements_in(routine.body + routine.finish))}
        self.setters: dict[Var, list[int]] = {var: [-1] for var in routine.parameters}
        #: For each use of a value or of an operation's result, what uses it. None is the results.
        self.users: dict[Expr, list[Op | Statement | None]] = {}
        self._add_users(None, routine.results)
        for statement, position in self.positions.items():
            for var in targets_of(statement):
                self.setters.setdefault(var, []).append(position)
            self._add_users(statement, expressions_of(statement))

    def draws(self, kind: RollKind) -> list[Sample]:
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

    def _add_users(self, statement: Statement | None, exprs: tuple[Expr, ...]) -> None:
        for expr in exprs:
            self.users.setdefault(expr, []).append(statement)
        for op in walk(*exprs):
            if isinstance(op, Op):
                for arg in op.args:
                    self.users.setdefault(arg, []).append(op)
