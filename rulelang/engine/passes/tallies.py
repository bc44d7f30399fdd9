"""Finds pools that are only counted, as for their sixes, so that their rolls needn't be listed."""

from rulelang.engine.ir import operations
from rulelang.engine.ir.nodes import Body, Function, Routine, Statement, Tally
from rulelang.engine.ir.traversal import with_replacements
from rulelang.engine.ir.uses import Uses
from rulelang.program.nodes import Comprehension, Const, Expr, Op, Var
from rulelang.program.opcodes import Opcode
from rulelang.program.traversal import reads, substituted
from rulelang.program.types import FLAG, WHOLE, list_of

_ZERO, _ONE = Const(WHOLE, 0), Const(WHOLE, 1)
_SIGNS: dict[str, Opcode] = {"any": ">", "all": "=="}


def tally_pools(routine: Routine, uses: Uses) -> Routine:
    """Such a pool becomes a draw of just its totals, each the sum of a score for every die."""
    totals: dict[Expr, Expr] = {}
    draws: dict[Statement, Body] = {}
    for draw in uses.samples("rolls"):
        (pool,), face = draw.targets, Var(draw.targets[0].type.inner)
        scores = [_score(user, pool, face, uses) for user in uses.users.get(pool, ())]
        found = dict(filter(None, scores))
        if not uses.is_set_once(pool) or not found or not all(scores):
            continue
        if not all(uses.is_known_before(score, draw, face) for score in found.values()):
            continue
        each = Op("list", list_of(WHOLE), tuple(found.values()), draw.span)
        known = tuple(var for var in reads(each) if var is not face)
        scoring = Function((*known, face), each, operations.ticks(each), False)
        targets = tuple(Var(WHOLE) for _ in found)
        draws[draw] = (Tally(targets, (*draw.args, *known), draw.span, scoring),)
        for reducer, total in zip(found, targets, strict=True):
            sign = _SIGNS.get(reducer.name)
            totals[reducer] = Op(sign, FLAG, (total, _ZERO), reducer.span) if sign else total
    return with_replacements(routine, totals, draws)


def _score(user: object, pool: Var, face: Var, uses: Uses) -> tuple[Op, Expr] | None:
    """The `sum` or the like that this use of the pool is part of, and what one die adds to it."""
    if not isinstance(user, Op):
        return None
    reducer, conditions = user, list[Expr]()
    value: Expr = face
    if isinstance(user, Comprehension):
        outer = uses.users[user]
        if (
            user.args[0] is not pool
            or not (item := user.variables[0])
            or any(user.variables[1:])
            or len(outer) > 1
            or not isinstance(outer[0], Op)
        ):
            return None
        reducer = outer[0]
        *conditions, value = (substituted(arg, {item: face}) for arg in user.args[1:])
    if reducer.name not in ("sum", "length", "any", "all") or reducer.type not in (WHOLE, FLAG):
        return None
    if reducer.name == "length":
        if operations.can_fail(value):
            return None
        value = _ONE
    elif value.type == FLAG:
        value = Op(
            "if",
            WHOLE,
            (value, *((_ZERO, _ONE) if reducer.name == "all" else (_ONE, _ZERO))),
            user.span,
        )
    for condition in reversed(conditions):
        value = Op("if", WHOLE, (condition, value, _ZERO), user.span)
    return reducer, value
