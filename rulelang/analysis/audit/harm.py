"""Which way is worse for each track, as the `until` lines tell it."""

from collections.abc import Iterator

from rulelang.program.nodes import Comprehension, Const, Expr, Op, Procedure, Var

#: The operations that rise with each of their operands, or do for the values that tracks have.
_RISING = {"and", "or", "same", "+", "*", "min", "max", "round_down", "round_up"}
_RISING |= {"list", "length", "sum", "any", "all", "min_item", "max_item"}


def harm_signs(procedure: Procedure) -> dict[str, int]:
    """1 where more brings an ending nearer, and -1 where less does. The rest are left out."""
    found = {pair for ending in procedure.endings for pair in _signs(ending.condition, 1)}
    return {
        port.key: sign
        for port in procedure.with_role("track")
        for sign in (1, -1)
        if (port.var, sign) in found and (port.var, -sign) not in found
    }


def _signs(expr: Expr, sign: int) -> Iterator[tuple[Var, int]]:
    if isinstance(expr, Var):
        yield expr, sign
    elif isinstance(expr, Comprehension):
        inner = list(_signs(expr.args[-1], sign))
        yield from inner
        for var, source in zip(expr.variables, expr.args, strict=False):
            yield from (pair for own, s in inner if own is var for pair in _signs(source, s))
    elif isinstance(expr, Op):
        for arg, factor in zip(expr.args, _factors(expr), strict=False):
            yield from _signs(arg, sign * factor)


def _factors(op: Op) -> tuple[int, ...]:
    if op.name in _RISING:
        return (1,) * len(op.args)
    if op.name == "==" and isinstance(end := op.args[1], Const):
        is_last = end.type.form == "choice" and end.value == len(end.type.members) - 1
        return (-1,) if not end.value else (1,) * is_last
    rises, falls = (1, -1), (-1, 1)
    known = {">": rises, ">=": rises, "-": rises, "/": (1,), "<": falls, "<=": falls}
    return (known | {"not": (-1,), "negate": (-1,), "member_item": (1,)}).get(op.name, ())
