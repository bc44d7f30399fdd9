"""Lookup tables: their shape, their cells, and calls to them."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from rulelang.check import collections
from rulelang.check.cells import cell_part
from rulelang.check.checked import Axis, Expr, Op, Table
from rulelang.check.mistakes import tables as mistakes
from rulelang.check.mistakes.calls import argument_count
from rulelang.check.mistakes.entries import no_header
from rulelang.check.mistakes.lists import one_value_needed
from rulelang.check.session import Abandoned
from rulelang.check.table_keys import AxisReader, are_undeclared, key_range
from rulelang.check.types import NUMBER, Type
from rulelang.names import name_key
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
        session.fail(no_header(header, ["key", "value"]))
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
        axes = session.each(lambda s: AxisReader(scope, node.name, s[2]).read(*s[:2]), sides)
    body = [cell for row in rows for cell in row.cells[1:]]
    if not value_hint and are_undeclared(scope, [part for cell in body for part in cell.parts]):
        session.fail(mistakes.undeclared_values(body, header.cells[1]))
    values = _cell_values(scope, body, value_hint)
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
        return scope.expect(argument, axis.type, what) if axis.keys else scope.check(argument)

    args = scope.session.each(key, zip(node.arguments, table.axes, strict=True))
    return Op("lookup", table.type, tuple(args), node.span, table)


def _is_data_row(scope: Scope, header: tree.Row, rows: list[tree.Row]) -> bool:
    """Whether the header was left out, which would quietly lose the first row."""
    match header.cells[0].parts:
        case (tree.Name(key=key, formula=None),):
            vocabulary = scope.catalog.vocabulary
            others = {name_key(row.cells[0].span.text) for row in rows}
            return key not in {*vocabulary.types, *others} and any(
                not owner.positions.keys().isdisjoint(others)
                for owner in vocabulary.owners.get(key, ())
            )
        case (tree.Name(formula=tree.Node() as first),) | (first,):
            return key_range(first) is not None
    return False


def _cell_values(scope: Scope, cells: list[tree.Cell], hint: Type | None) -> list[Expr]:
    several = [cell for cell in cells if len(cell.parts) > 1]

    def check(cell: tree.Node, hint: Type | None) -> Expr:
        assert isinstance(cell, tree.Cell)
        if not several:
            if not cell.parts:
                scope.session.fail(mistakes.empty_cell(cell.span))
            return cell_part(scope, cell.parts[0], hint)
        if len(cell.parts) == 1:
            value = cell_part(scope, cell.parts[0], hint)
            is_list = value.type.is_sequence
            return value if is_list else collections.make_list(scope, [value], cell.span)
        return scope.check(tree.Collection(cell.span, cell.parts), hint)

    # `1,5` among plain numbers is a decimal comma far more often than a list.
    if several and all(_is_decimal_comma(cell) for cell in several):
        scope.session.fail(one_value_needed(several[0], NUMBER, ""))
    return scope.alike(cells, hint, check)


def _is_decimal_comma(cell: tree.Cell) -> bool:
    return len(cell.parts) == 2 and cell.span.text.lstrip("+-−").replace(",", "").isdigit()
