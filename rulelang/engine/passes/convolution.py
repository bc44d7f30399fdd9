"""Finds sums of two rolled values, which the odds can add as whole distributions."""

from rulelang.engine.ir.liveness import live_at_stop, live_before
from rulelang.engine.ir.nodes import Body, Routine, Set, Statement
from rulelang.engine.ir.traversal import with_replacements
from rulelang.engine.ir.uses import Uses
from rulelang.program.nodes import Op, Var
from rulelang.program.traversal import reads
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
    return with_replacements(routine, {}, marked)


def _adds_rolls(statement: Set, uses: Uses) -> bool:
    match statement.value:
        case Op(name="+" | "-", args=(Var() as left, Var() as right)) as op:
            return op.type == WHOLE and left is not right and uses.rolled >= {left, right}
    return False
