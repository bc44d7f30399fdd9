"""Lets expectations that differ only in their figures share compiled code."""

from collections.abc import Hashable, Mapping
from typing import Any

from rulelang.program.nodes import Const, Expr, Op, Var
from rulelang.program.traversal import attributes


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
    key = expr.name, expr.type, attributes(expr), tuple(key for key, _ in parts)
    return key, expr.with_args(tuple(arg for _, arg in parts))
