"""Refuses a percentage that meets a whole number, as it does in a rulebook but can't here."""

import re

from rulelang.check import messages
from rulelang.check.expressions.checker import MOST_ORIGINS, Checker
from rulelang.check.resolution.context import Context
from rulelang.program.nodes import Axis, Const, Expr, Table
from rulelang.program.types import NUMBER, WHOLE, Type
from rulelang.syntax import tree


def note_value(context: Context, name: tree.Name, value: tree.Node) -> None:
    """Remembers a name that is declared with a percentage, as in `input skill = 45%`."""
    if _is_share(context, value):
        context.percentages.add(name.span)


def note_use(checker: Checker, name: tree.Name, declared: tree.Name) -> None:
    """A name no longer holds a percentage once a line may have made an amount of it."""
    context = checker.context
    if declared.span in context.percentages:
        origins = checker.origins(name.key)
        lines = [line for line in origins if isinstance(line, tree.Assignment)]
        if len(origins) <= MOST_ORIGINS and all(_is_share(context, line.value) for line in lines):
            context.percentages.add(name.span)


def check_comparison(context: Context, node: tree.Binary, left: Expr, right: Expr) -> None:
    for whole, value, share in ((node.left, left, node.right), (node.right, right, node.left)):
        if _is_amount(value) and _is_share(context, share):
            context.fail(messages.percentages.compared_with_whole(whole, share))


def check_sum(
    context: Context, node: tree.Binary, left: Expr, right: Expr, wanted: Type | None
) -> None:
    if node.operator not in ("+", "-") or left.type == right.type:
        return
    if _is_factor(node) and not isinstance(node.right, tree.Literal):
        return
    if _is_amount(left) and _is_share(context, node.right):
        context.fail(messages.percentages.added_to_whole(node, wanted == WHOLE))
    if _is_amount(right) and _is_share(context, node.left):
        context.fail(messages.percentages.whole_added_to_share(node))


def check_key(checker: Checker, node: tree.Node, key: Expr, table: Table, axis: Axis) -> None:
    """`1%-30%` stops at 0.3, so no roll of percentile dice would ever fall in it."""
    written = checker.declared.functions[table.name.key]
    if key.type != WHOLE or axis.type != NUMBER or not isinstance(written, tree.Table):
        return
    header, *rows = written.rows
    cells = (row.cells[0] for row in rows) if axis is table.axes[0] else iter(header.cells[1:])
    first = next((cell for cell in cells if cell.span.text != "else"), None)
    is_share = isinstance(key, Const) and key.value in (0, 1)
    if first and "%" in first.span.text and not is_share:
        checker.fail(messages.tables.whole_among_percentages(node, first.span, table.name))


def _is_factor(node: tree.Node) -> bool:
    """As the sum is in `damage * (multiplier + bonus)`."""
    span = node.span
    before = span.source.text[max(0, span.start - 20) : span.start]
    after = span.source.text[span.end : span.end + 20]
    return bool(re.search(r"[*×]=?\s*\(\s*$", before) or re.match(r"\s*\)\s*[*×]", after))


def _is_amount(value: Expr) -> bool:
    """A plain number is left out, since `1 + 50%` is a fair way to write a factor."""
    return value.type.form == "whole" and not isinstance(value, Const)


def _is_share(context: Context, node: tree.Node) -> bool:
    """Whether this is a percentage. The names in it must have been checked."""
    match node:
        case tree.Literal():
            return node.type == "number" and node.span.text.endswith("%")
        case tree.Cell(parts=(part, *_)) | tree.Unary(operand=part):
            return _is_share(context, part)
        case tree.Binary(operator="/", right=tree.Literal(type="whole")):
            return _is_share(context, node.left)
        case tree.Binary(operator="+" | "-" | "*"):
            return _is_share(context, node.left) and _is_share(context, node.right)
        case tree.Conditional():
            return _is_share(context, node.then) and _is_share(context, node.otherwise)
        case tree.Call(name=tree.Name(key="min" | "max" | "clamp")):
            return all(_is_share(context, argument) for argument in node.arguments)
        case tree.Call(name=name) | tree.FieldAccess(name=name) | (tree.Name() as name):
            return name.span in context.percentages
    return False
