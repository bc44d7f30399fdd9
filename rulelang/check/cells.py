"""A cell of a table, or a value that a caller typed, read as the type that is wanted."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulelang.check import types
from rulelang.check.checked import Expr
from rulelang.check.collections import make_list
from rulelang.check.mistakes import lists as mistakes
from rulelang.check.mistakes.values import unknown_name
from rulelang.check.types import TEXT, Type
from rulelang.names import name_key
from rulelang.syntax import tree

if TYPE_CHECKING:
    from rulelang.check.scope import Scope


def cell_value(scope: Scope, cell: tree.Cell, wanted: Type, what: str) -> Expr:
    """A cell read as the type that its column has: lists need no brackets, nor text its quotes."""
    if wanted == TEXT and (cell.span.text[:1] == "[" or not _is_text_formula(scope, cell)):
        return scope.check(tree.Literal(cell.span, "text", cell.text))
    if len(cell.parts) != 1 and not wanted.is_sequence:
        scope.session.fail(mistakes.one_value_needed(cell, wanted, what))
    is_one = len(cell.parts) == 1 and not (isinstance(cell.parts[0], tree.Binding) and wanted.keys)
    if is_one and (wanted != types.list_of(TEXT) or _is_text_formula(scope, cell)):
        value = cell_part(scope, cell.parts[0], wanted)
        if wanted.form == "list" and not types.fits(value.type, wanted):
            item = scope.convert(value, wanted.inner, cell.span, what)
            value = make_list(scope, [item], cell.span)
        return scope.convert(value, wanted, cell.span, what)
    if wanted.form == "per":
        return scope.expect(tree.Collection(cell.span, cell.parts), wanted, what)
    items = scope.session.each(
        lambda part: cell_value(scope, tree.Cell(part.span, (part,)), wanted.inner, what),
        cell.parts,
    )
    return scope.convert(make_list(scope, items, cell.span), wanted, cell.span, what)


def cell_part(scope: Scope, part: tree.Node, hint: Type | None) -> Expr:
    """One value of a cell. Rulebooks write things there that only look like formulas."""
    formula = part.formula or part if isinstance(part, tree.Name) else part
    if isinstance(formula, tree.Binary) and not _is_known(scope, part):
        leaves = [node for node in tree.walk(formula) if not isinstance(node, tree.Binary)]
        names = [leaf.key for leaf in leaves if isinstance(leaf, tree.Name)]
        wanted = hint.leaf if hint else None
        if looks_like_range(formula, spaced=bool(wanted and wanted.form == "dice")):
            scope.session.fail(mistakes.range_for_value(part.span, hint))
        if len(names) == len(leaves) and not any(map(scope.has_value, names)):
            if wanted and all(name in wanted.positions for name in names):
                scope.session.fail(mistakes.list_without_commas(part.span, names))
            if not any(name in scope.catalog.vocabulary.owners for name in names):
                whole = tree.Name(part.span, name_key(part.span.text), part.span.text)
                scope.session.fail(unknown_name(whole, wanted, scope))
    return scope.check(part, hint)


def looks_like_range(node: tree.Binary, spaced: bool = False) -> bool:
    """Whether a subtraction is written as `1-6`, with the smaller number first."""
    match node:
        case tree.Binary(
            left=tree.Literal(type="whole", value=int(low)),
            operator="-",
            right=tree.Literal(type="whole", value=int(high)),
        ):
            return low < high and (spaced or len(node.span.text.split()) == 1)
    return False


def _is_known(scope: Scope, node: tree.Node) -> bool:
    owners = scope.catalog.vocabulary.owners
    return isinstance(node, tree.Name) and (node.key in owners or scope.has_value(node.key))


def _is_text_formula(scope: Scope, cell: tree.Cell) -> bool:
    match cell.parts:
        case (tree.Name(key=key, formula=None),):
            return scope.has_value(key) and scope.holds_text(cell.parts[0])
        case (tree.Name(formula=tree.Conditional()) | tree.Conditional() | tree.Collection(),):
            return True
        case (tree.Call(name=name),):
            return name.key in scope.catalog.book.functions
        case (tree.FieldAccess(owner=tree.Name(key=key)),):
            return scope.has_value(key) or key in scope.catalog.vocabulary.owners
    return False
