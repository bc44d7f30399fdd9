"""Percentages written as a rulebook has them. Here `30%` is only the number 0.3."""

import re
from decimal import Decimal

from rulelang.diagnostics import Diagnostic, Fix, write
from rulelang.syntax import tree
from rulelang.syntax.fixes import error, keeping, operand


def compared_with_whole(whole: tree.Node, share: tree.Node) -> Diagnostic:
    span, points = share.span, _points(share)
    meant = f"{operand(span)} * 100" if points is None else f"{points:f}"
    message = f"`{whole.span.brief}` is a whole number, but {_only_a_fraction(share)}."
    fix = write(span, meant, "For a roll of percentile dice, write {}")
    hint = f"For a share of something, multiply, as in `most * {span.brief}`."
    return error("percentage-against-whole", message, span, fix, hint, _as_fraction(share))


def added_to_whole(node: tree.Binary, must_be_whole: bool) -> Diagnostic:
    whole, share = node.left.span, node.right
    factor = f"(1 {node.operator} {operand(share.span)})"
    if (points := _points(share)) is not None:
        factor = f"{100 + points if node.operator == '+' else 100 - points:f}%"
    scaled = f"{operand(whole)} * {factor}"
    message = f"{_only_a_fraction(share)}, and not a share of `{whole.brief}`."
    scaled = f"round_down({scaled})" if must_be_whole else scaled
    fix = write(node.span, scaled, "To change it by a share of itself, write {}")
    advice = None if must_be_whole else _as_fraction(share)
    return error("percentage-added-to-whole", message, node.span, fix, advice)


def whole_added_to_share(node: tree.Binary) -> Diagnostic:
    whole = node.right.span
    message = f"{_only_a_fraction(node.left)}, so each 1 of `{whole.brief}` counts as 100%."
    fix = write(whole, f"{operand(whole)} * 1%", "For points of a percentage, write {}")
    return error("percentage-added-to-whole", message, node.span, fix, _as_fraction(node.left))


def _points(share: tree.Node) -> Decimal | None:
    is_literal = isinstance(share, tree.Literal)
    return Decimal(share.span.text.rstrip("%").strip()) if is_literal else None


def _only_a_fraction(share: tree.Node) -> str:
    if (points := _points(share)) is None:
        return f"`{share.span.brief}` holds a percentage, and `45%` is only 45/100"
    return f"`{share.span.brief}` is only {points:f}/100"


def _as_fraction(share: tree.Node) -> Fix:
    text = f"{operand(share.span)} * 1"
    if (points := _points(share)) is not None:
        text = re.sub(r"(\.[0-9]+?)0+$", r"\1", format(Decimal(f"{points:f}E-2"), "f"))
    return keeping(write(share.span, text, "If you do mean the fraction, write {}"))
