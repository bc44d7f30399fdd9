"""Finds rolls that are only compared, so that the odds need one result for each side of a line."""

from collections.abc import Iterator

from rulelang.check.checked import Const, Draw, Expr, Op, Set, Statement, Var, walk
from rulelang.check.operators import COMPARISONS
from rulelang.check.types import NUMBER, WHOLE
from rulelang.engine.operations import can_fail
from rulelang.engine.routine import Routine, expressions_of, reads, statements_in, targets_of

#: Going through this many results is quicker than splitting them.
_FEW_SIDES = 12
_MOST_STEPS = 12


class _NotOnlyCompared(Exception):
    pass


def find_thresholds(routine: Routine) -> dict[Draw, tuple[Expr, ...]]:
    """For each such roll, the values at which a comparison's answer can change."""
    finder = _Finder(routine)
    found = {}
    for draw in finder.positions:
        if not isinstance(draw, Draw) or draw.how != "roll" or not draw.targets[0].type.is_numeric:
            continue
        if isinstance(dice := draw.args[0], Const) and 0 < dice.value.sides <= _FEW_SIDES:
            continue
        try:
            found[draw] = finder.thresholds(draw)
        except _NotOnlyCompared:
            continue
    return found


class _Finder:
    def __init__(self, routine: Routine) -> None:
        self.positions = {s: n for n, s in enumerate(statements_in(routine.body + routine.finish))}
        self.escaping = set(reads(*routine.results))
        self.setters: dict[Var, list[int]] = {var: [-1] for var in routine.parameters}
        #: For each use of a value, or of an operation's result, what uses it.
        self.users: dict[Expr, list[Op | Statement]] = {}
        for statement, position in self.positions.items():
            for var in targets_of(statement):
                self.setters.setdefault(var, []).append(position)
            for expr in expressions_of(statement):
                self.users.setdefault(expr, []).append(statement)
                for op in (part for part in walk(expr) if isinstance(part, Op)):
                    for arg in op.args:
                        self.users.setdefault(arg, []).append(op)
        self._steps = 0

    def thresholds(self, draw: Draw) -> tuple[Expr, ...]:
        self._steps = 0
        return tuple(self._crossings(draw.targets[0], self.positions[draw]))

    def _crossings(self, expr: Expr, drawn_at: int) -> Iterator[Expr]:
        """The values of `expr`, which depends on the roll, at which something changes."""
        if isinstance(expr, Var) and (expr in self.escaping or len(self.setters[expr]) > 1):
            raise _NotOnlyCompared
        for user in self.users.get(expr, ()):
            self._steps += 1
            if self._steps > _MOST_STEPS:
                raise _NotOnlyCompared
            if isinstance(user, Set):
                yield from self._crossings(user.var, drawn_at)
                continue
            if not isinstance(user, Op):
                raise _NotOnlyCompared
            others = [arg for arg in user.args if arg is not expr]
            if len(others) != len(user.args) - 1 or not all(
                self._is_fixed(o, drawn_at) for o in others
            ):
                raise _NotOnlyCompared
            if user.name in COMPARISONS or user.name == "between":
                yield from others
            elif user.name in ("+", "-"):
                yield from (_undone(user, expr, at) for at in self._crossings(user, drawn_at))
            else:
                raise _NotOnlyCompared

    def _is_fixed(self, expr: Expr, drawn_at: int) -> bool:
        """Whether it can be worked out, safely and for good, before the roll."""
        return not can_fail(expr) and all(
            max(self.setters.get(var, [drawn_at])) < drawn_at for var in reads(expr)
        )


def _undone(op: Op, operand: Expr, result: Expr) -> Expr:
    """What the operand must be for a sum or difference to come to `result`."""
    left, right = op.args
    if op.name == "+":
        name, args = "-", (result, right if left is operand else left)
    else:
        name, args = ("+", (result, right)) if left is operand else ("-", (left, result))
    return Op(name, WHOLE if all(arg.type == WHOLE for arg in args) else NUMBER, args, op.span)
