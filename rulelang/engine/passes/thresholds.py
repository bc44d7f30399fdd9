"""Finds rolls that are only compared, so that the odds need one result for each side of a line."""

from collections.abc import Iterator
from contextlib import suppress

from rulelang.engine.ir.nodes import Body, Routine, Sample, Set, Split, Statement
from rulelang.engine.ir.traversal import with_replacements
from rulelang.engine.ir.uses import Uses
from rulelang.program.nodes import Const, Expr, Op, Var
from rulelang.program.opcodes import COMPARISONS, Opcode
from rulelang.program.types import NUMBER, WHOLE

#: A line, and whether the result equal to it falls with those above it.
_Line = tuple[Expr, bool]
#: Going through this many results is quicker than splitting them.
_FEW_SIDES = 8
_MOST_STEPS = 12


class _NotOnlyCompared(Exception):
    pass


def split_at_thresholds(routine: Routine, uses: Uses) -> Routine:
    found: dict[Statement, Body] = {}
    for draw in uses.samples("roll"):
        dice, (result,) = draw.args[0], draw.targets
        if result.type.is_numeric and not (
            isinstance(dice, Const) and 0 < dice.value.sides <= _FEW_SIDES
        ):
            with suppress(_NotOnlyCompared):
                lines = list(_Finder(uses, draw).crossings(result))
                below, above = (
                    tuple(at for at, side in lines if side is is_low) for is_low in (True, False)
                )
                found[draw] = (Split((result,), (dice, *below, *above), draw.span, len(below)),)
    return with_replacements(routine, {}, found)


class _Finder:
    def __init__(self, uses: Uses, draw: Sample) -> None:
        self.uses, self.draw = uses, draw
        self._steps = 0

    def crossings(self, expr: Expr) -> Iterator[_Line]:
        """The values of `expr`, which depends on the roll, at which something changes."""
        if isinstance(expr, Var) and not self.uses.is_set_once(expr):
            raise _NotOnlyCompared
        for user in self.uses.users.get(expr, ()):
            self._steps += 1
            if self._steps > _MOST_STEPS or not isinstance(user, Op | Set):
                raise _NotOnlyCompared
            if isinstance(user, Set):
                yield from self.crossings(user.var)
                continue
            others = [arg for arg in user.args if arg is not expr]
            is_alone = len(others) == len(user.args) - 1
            if not is_alone or not all(self.uses.is_known_before(o, self.draw) for o in others):
                raise _NotOnlyCompared
            if user.name in ("==", "!=", "between"):
                yield from ((other, side) for other in others for side in (True, False))
            elif user.name in COMPARISONS:
                yield others[0], (user.name in ("<", ">=")) == (user.args[0] is expr)
            elif user.name in ("+", "-"):
                yield from (_undone(user, expr, line) for line in self.crossings(user))
            else:
                raise _NotOnlyCompared


def _undone(op: Op, operand: Expr, line: _Line) -> _Line:
    """The line for an operand, from the line for its sum or difference."""
    (left, right), (result, side) = op.args, line
    name: Opcode
    if op.name == "+":
        name, args = "-", (result, right if left is operand else left)
    elif left is operand:
        name, args = "+", (result, right)
    else:
        name, args, side = "-", (left, result), not side
    found = WHOLE if all(arg.type == WHOLE for arg in args) else NUMBER
    match args:
        case Const(value=first), Const(value=second):
            return Const(found, first + second if name == "+" else first - second), side
    return Op(name, found, args, op.span), side
