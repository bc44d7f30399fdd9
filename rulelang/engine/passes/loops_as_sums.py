"""Turns a loop that adds something for each die of a pool into a sum, which `tallies` can count."""

from collections.abc import Sequence
from itertools import islice

from rulelang.engine.ir.liveness import live_before
from rulelang.engine.ir.nodes import Body, Branch, Loop, Routine, Set, Statement
from rulelang.engine.ir.operations import can_fail
from rulelang.engine.ir.traversal import all_targets, statements_in, with_replacements
from rulelang.engine.ir.uses import Uses
from rulelang.engine.passes.loops import totals_of
from rulelang.program.nodes import Comprehension, Const, Expr, Op, Var
from rulelang.program.traversal import substituted, walk
from rulelang.program.types import WHOLE, list_of

_MOST_STATEMENTS = 12
_MOST_PARTS = 80


class _NoFormula(Exception):
    pass


def sum_loops_over_pools(routine: Routine, uses: Uses) -> Routine:
    loops: dict[Statement, Body] = {}
    for draw in uses.samples("rolls"):
        for loop in uses.users.get(draw.targets[0], ()):
            if isinstance(loop, Loop) and loop.item:
                try:
                    loops[loop] = _as_sums(loop, loop.item, uses)
                except _NoFormula:
                    continue
    return with_replacements(routine, {}, loops)


def _as_sums(loop: Loop, item: Var, uses: Uses) -> Body:
    inside = list(statements_in(loop.body))
    if len(inside) > _MOST_STATEMENTS:
        raise _NoFormula
    targets = all_targets(loop.body)
    totals = totals_of(loop.body, targets)
    own = Uses(Routine((), loop.body, (), (), loop.span))
    carried = live_before(loop.body, (), set())
    for var in targets.keys() - totals:
        if var in carried or len(uses.users.get(var, ())) > len(own.users.get(var, ())):
            raise _NoFormula
    gains = _formulas(loop.body, dict.fromkeys(totals, Const(WHOLE, 0)), loop)
    sums = []
    for var in totals:
        each = Comprehension(list_of(WHOLE), (loop.over, gains[var]), loop.span, (item,))
        total = Op("sum", WHOLE, (each,), loop.span)
        sums.append(Set(var, Op("+", WHOLE, (var, total), loop.span)))
    return tuple(sums)


def _formulas(body: Sequence[Statement], before: dict[Expr, Expr], loop: Loop) -> dict[Expr, Expr]:
    """Each value after these statements, as a formula of those from before the pass."""
    known = dict(before)
    for statement in body:
        if isinstance(statement, Set):
            known[statement.var] = _checked(substituted(statement.value, known))
        elif isinstance(statement, Branch):
            test = _checked(substituted(statement.condition, known))
            then, otherwise = (
                _formulas(b, known, loop) for b in (statement.then, statement.otherwise)
            )
            for var in all_targets([statement]):
                sides = (then.get(var), otherwise.get(var))
                if sides[0] and sides[1]:
                    known[var] = _checked(Op("if", var.type, (test, sides[0], sides[1]), loop.span))
        else:
            raise _NoFormula
    return known


def _checked(expr: Expr) -> Expr:
    if len(list(islice(walk(expr), _MOST_PARTS + 1))) > _MOST_PARTS or can_fail(expr):
        raise _NoFormula
    return expr
