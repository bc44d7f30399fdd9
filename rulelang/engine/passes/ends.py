"""Finds pools of which only the highest or lowest few dice are read, and keeps just those."""

from attrs import evolve

from rulelang.engine.ir.nodes import Body, Routine, Statement
from rulelang.engine.ir.traversal import with_replacements
from rulelang.engine.ir.uses import Uses
from rulelang.program.nodes import Const, Expr, Op, Var
from rulelang.program.opcodes import OPCODES
from rulelang.program.types import WHOLE

_ONE = Const(WHOLE, 1)


def keep_only_ends(routine: Routine, uses: Uses) -> Routine:
    exprs: dict[Expr, Expr] = {}
    draws: dict[Statement, Body] = {}
    for draw in uses.samples("rolls"):
        (pool,), users = draw.targets, uses.users.get(draw.targets[0], [])
        ends = [_end_read(user, pool) for user in users]
        sides = {end[0] for end in ends if end}
        counts = [end[1] for end in ends if end]
        if not all(ends) or len(sides) != 1 or not uses.is_set_once(pool):
            continue
        if not all(uses.is_known_before(count, draw) for count in counts):
            continue
        # A count below zero is left for `highest` or `lowest` to refuse.
        most = Op("max", WHOLE, (Const(WHOLE, 0), *counts), draw.span)
        kept = Op(
            OPCODES[f"keep_{sides.pop()}"], draw.args[0].type, (draw.args[0], most), draw.span
        )
        draws[draw] = (evolve(draw, args=(kept,)),)
        # If that is all that is kept, picking it again would hide the pool from `tallies`.
        if len(users) == 1 and isinstance(only := users[0], Op) and _is_all_of_it(only, uses):
            exprs[only] = pool
    return with_replacements(routine, exprs, draws)


def _end_read(user: object, pool: Var) -> tuple[str, Expr] | None:
    """The end of the pool that this use reads, and how many dice from it."""
    if not isinstance(user, Op) or user.args[0] is not pool:
        return None
    if user.name in ("max_item", "min_item"):
        return "highest" if user.name == "max_item" else "lowest", _ONE
    if user.name in ("highest", "lowest"):
        return user.name, user.args[1]
    is_fixed_item = user.name == "item" and isinstance(user.args[1], Const)
    return ("highest", user.args[1]) if is_fixed_item else None


def _is_all_of_it(op: Op, uses: Uses) -> bool:
    """A sum doesn't mind that `lowest` turns the dice round."""
    count = op.args[-1]
    is_summed = all(isinstance(user, Op) and user.name == "sum" for user in uses.users[op])
    is_fixed = isinstance(count, Const) and count.value >= 0
    return is_fixed and (op.name == "highest" or (op.name == "lowest" and is_summed))
