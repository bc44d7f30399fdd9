"""Lets expectations that differ only in their figures share compiled code."""

from collections.abc import Hashable, Mapping
from typing import Any

from attrs import evolve

from rulelang.check.checked import Const, Expr, Op, Var


def shape_of(
    expr: Expr, known: Mapping[Var, Any], figures: dict[Var, Any]
) -> tuple[Hashable, Expr]:
    """A key for the shape, and the expression with a new value in `figures` for each figure."""
    if isinstance(expr, Const) or (isinstance(expr, Var) and expr in known):
        stand_in = Var(expr.type)
        figures[stand_in] = expr.value if isinstance(expr, Const) else known[expr]
        return expr.type, stand_in
    if not isinstance(expr, Op):
        return expr, expr
    parts = [shape_of(arg, known, figures) for arg in expr.args]
    key = expr.name, expr.type, expr.data, tuple(key for key, _ in parts)
    return key, evolve(expr, args=tuple(arg for _, arg in parts))
