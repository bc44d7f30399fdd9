"""Lookup tables: their shape, their cells, and calls to them."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from rulelang.check import collections, notation, percentages, unrolled
from rulelang.check.cells import cell_part, is_run, member_run, refuse_notation, with_labels
from rulelang.check.mistakes import tables as mistakes
from rulelang.check.mistakes.calls import argument_count
from rulelang.check.mistakes.entries import no_header
from rulelang.check.mistakes.notation import comma_in_number
from rulelang.check.session import Abandoned
from rulelang.check.table_keys import AxisReader, are_undeclared, key_range, type_names
from rulelang.names import name_key
from rulelang.program import types
from rulelang.program.nodes import Axis, Expr, Lookup, Table
from rulelang.program.types import Type
from rulelang.syntax import tree

if TYPE_CHECKING:
    from rulelang.check.scope import Scope


def check_table(scope: Scope, node: tree.Table) -> Table:
    session = scope.session
    if len(node.rows) < 2 or len(node.rows[0].cells) < 2:
        session.fail(mistakes.table_too_small(node.name))
    header, *rows = node.rows
    width = len(header.cells)

    def check_width(row: tree.Row) -> None:
        if len(row.cells) != width:
            session.fail(mistakes.ragged_row(row, width))

    session.each(check_width, rows)
    if _is_data_row(scope, header, rows):
        session.fail(no_header(header, ["key", "value"] if width == 2 else []))
    corner = header.cells[0].span.text.replace("/", "\\").split("\\")
    hints = [scope.catalog.vocabulary.types.get(name_key(word)) for word in corner]
    sides = [([row.cells[0] for row in rows], hints[0], "row")]
    value_hint = None
    if width > 2:
        sides.append((list(header.cells[1:]), hints[-1] if hints[1:] else None, "column"))
    else:
        value_hint = scope.catalog.vocabulary.types.get(name_key(header.cells[1].span.text))
    axes = []
    with suppress(Abandoned):  # the values may have mistakes of their own
        axes = session.each(lambda s: AxisReader(scope, node, s[2]).read(*s[:2]), sides)
    body = [cell for row in rows for cell in row.cells[1:]]
    parts = [part for cell in body for part in cell.parts]
    if not value_hint and are_undeclared(scope, parts):
        session.fail(mistakes.undeclared_values(parts, node, type_names(scope)))
    values = _cell_values(scope, body, value_hint)
    for cell in body:
        percentages.note_value(session, node.name, cell)
    if not axes:
        raise Abandoned
    cells = tuple(tuple(values[n : n + width - 1]) for n in range(0, len(values), width - 1))
    return Table(node.name, values[0].type, tuple(axes), cells)


def lookup(scope: Scope, node: tree.Call, table: Table) -> Expr:
    if len(node.arguments) != len(table.axes):
        keys = "row, column" if len(table.axes) == 2 else "key"
        scope.session.fail(argument_count(node, f"{table.name.spelling}({keys})"))
    what = f"A key of `{table.name.spelling}`"

    def key(pair: tuple[tree.Node, Axis]) -> Expr:
        argument, axis = pair
        if not axis.keys:
            return scope.check(argument)
        found = scope.check(argument, axis.type)
        unrolled.check_key(scope, argument, found, axis, table.name)
        return scope.convert(found, axis.type, argument.span, what)

    args = scope.session.each(key, zip(node.arguments, table.axes, strict=True))
    return Lookup(table.type, tuple(args), node.span, table)


def _is_data_row(scope: Scope, header: tree.Row, rows: list[tree.Row]) -> bool:
    """Whether the header was left out, which would quietly lose the first row."""
    vocabulary = scope.catalog.vocabulary
    others = {name_key(row.cells[0].span.text) for row in rows}
    match header.cells[0].parts:
        case (tree.Name(key=key, formula=None),):
            return key not in {*vocabulary.types, *others} and any(
                not owner.positions.keys().isdisjoint(others)
                for owner in vocabulary.owners.get(key, ())
            )
        case (first,) if run := member_run(scope, first):
            ends = {name_key(end.span.text) for end in (run.left, run.right)}
            return ends <= vocabulary.owners.keys() and ends.isdisjoint(others)
        case (tree.Name(formula=tree.Node() as first),) | (first,):
            return key_range(first) is not None
    return False


def _cell_values(scope: Scope, cells: list[tree.Cell], hint: Type | None) -> list[Expr]:
    several = [cell for cell in cells if len(cell.parts) > 1]
    # `1,5` among plain numbers is a decimal comma far more often than a list.
    if several and all(map(notation.is_decimal_comma, several)):
        scope.session.each(lambda cell: scope.session.fail(comma_in_number(cell.span)), several)
    cells = [with_labels(scope, cell, hint and types.list_of(hint)) for cell in cells]
    are_lists = several or any(is_run(scope, part) for cell in cells for part in cell.parts)

    def check(cell: tree.Node, hint: Type | None) -> Expr:
        assert isinstance(cell, tree.Cell)
        is_dice = hint is not None and hint.leaf.form == "dice"
        refuse_notation(scope, cell, hint if is_dice and not are_lists else None)
        if are_lists:
            return _list_in(scope, cell, hint)
        if not cell.parts:
            scope.session.fail(mistakes.empty_cell(cell.span))
        return cell_part(scope, cell.parts[0], hint)

    return scope.alike(cells, hint, check)


def _list_in(scope: Scope, cell: tree.Cell, hint: Type | None) -> Expr:
    def as_list(value: Expr) -> Expr:
        return value if value.type.is_sequence else collections.make_list(scope, [value], cell.span)

    parts = cell.parts
    if len(parts) == 1:
        return as_list(cell_part(scope, parts[0], hint))
    if any(is_run(scope, part) for part in parts):
        found = scope.session.each(lambda part: cell_part(scope, part, hint), parts)
        # Ranges of numbers alone, as in `1 to 2, 3 to 4`, are a list of lists.
        if not all(each.type.is_sequence and not each.type.leaf.is_named for each in found):
            lists = {id(part): as_list(each) for part, each in zip(parts, found, strict=True)}
            return collections.joined(
                scope.alike(parts, None, lambda p, _: lists[id(p)]), cell.span
            )
    return scope.check(tree.Collection(cell.span, parts), hint)
