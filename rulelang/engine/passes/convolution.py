"""Finds sums of two rolled values, which the odds can add as whole distributions."""

from rulelang.engine.ir.liveness import live_at_stop, live_before
from rulelang.engine.ir.nodes import Body, Routine, Sample, Set, Statement
from rulelang.engine.ir.traversal import blocks_of, with_replacements
from rulelang.engine.ir.uses import Uses
from rulelang.program.nodes import Const, Expr, Op, Var
from rulelang.program.traversal import reads, walk
from rulelang.program.types import WHOLE


def mark_convolutions(routine: Routine, uses: Uses) -> Routine:
    sums = {each for each in uses.positions if isinstance(each, Set) and _adds_rolls(each, uses)}
    marked: dict[Statement, Body] = {}

    def visit(statement: Statement, live: set[Var]) -> None:
        if isinstance(statement, Set) and statement in sums:
            used_up = reads(statement.value).keys() - {statement.var}
            if live.isdisjoint(used_up):
                marked[statement] = (Set(statement.var, statement.value, is_convolution=True),)

    if sums:
        at_stop = live_at_stop(routine)
        live_before(routine.body, at_stop, at_stop, visit)
        for block in (routine.body, *(b for each in uses.positions for b in blocks_of(each))):
            for first, second, total in zip(block, block[1:], block[2:], strict=False):
                if total in marked and (roll := _as_one_roll(first, second, total, uses)):
                    marked.update({first: (), second: (), total: (roll,)})
    return with_replacements(routine, {}, marked)


def _as_one_roll(
    first: Statement, second: Statement, total: Statement, uses: Uses
) -> Sample | None:
    """The odds of two pools' sum come sooner from their dice than from each pool's own odds."""
    match first, second, total:
        case Sample((a,), (x,), _, "roll"), Sample((b,), (y,), span, "roll"), Set(var, Op() as op):
            is_alone = op.args == (a, b) and uses.rolled.isdisjoint(reads(x, y))
            if is_alone and _is_a_pool(x) and _is_a_pool(y):
                sign = Const(WHOLE, 1 if op.name == "+" else -1)
                return Sample((var,), (Op("net_dice", x.type, (x, y, sign), span),), span, "roll")
    return None


def _is_a_pool(dice: Expr) -> bool:
    """A die or two, such as a weapon's, are quicker left apart."""
    return any(isinstance(part, Op) and part.name == "dice" for part in walk(dice))


def _adds_rolls(statement: Set, uses: Uses) -> bool:
    match statement.value:
        case Op(name="+" | "-", args=(Var() as left, Var() as right)) as op:
            return op.type == WHOLE and left is not right and uses.rolled >= {left, right}
    return False
