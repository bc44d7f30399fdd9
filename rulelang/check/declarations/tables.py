"""Lookup tables: their shape and their cells."""

from contextlib import suppress

from rulelang.check import messages
from rulelang.check.declarations import prose
from rulelang.check.declarations.table_keys import AxisReader, are_undeclared, key_range
from rulelang.check.expressions import cells, collections, notation, percentages
from rulelang.check.expressions.checker import Checker
from rulelang.check.expressions.signed_names import with_reserved_names
from rulelang.check.resolution.context import Abandoned
from rulelang.names import name_key
from rulelang.program import types
from rulelang.program.nodes import Expr, Table
from rulelang.program.types import Type
from rulelang.syntax import tree


def check_table(checker: Checker, node: tree.Table) -> Table:
    context = checker.context
    if len(node.rows) < 2 or len(node.rows[0].cells) < 2:
        context.fail(messages.tables.table_too_small(node.name))
    header, *rows = node.rows
    width = len(header.cells)
    ragged = (row for row in rows if len(row.cells) != width)
    context.each(context.fail, (messages.tables.ragged_row(row, width) for row in ragged))
    if _is_data_row(checker, header, rows):
        context.fail(messages.entries.no_header(header, ["key", "value"] if width == 2 else []))
    corner = header.cells[0].span.text.replace("/", "\\").split("\\")
    hints = [checker.vocabulary.types.get(name_key(word)) for word in corner]
    sides = [([row.cells[0] for row in rows], hints[0], "row")]
    value_hint = None
    if width > 2:
        sides.append((list(header.cells[1:]), hints[-1] if hints[1:] else None, "column"))
    else:
        value_hint = checker.vocabulary.types.get(name_key(header.cells[1].span.text))
    axes = []
    with suppress(Abandoned):  # the values may have mistakes of their own
        axes = context.each(lambda s: AxisReader(checker, node, s[2]).read(*s[:2]), sides)
    body = [cell for row in rows for cell in row.cells[1:]]
    parts = [part for cell in body for part in cell.parts]
    if not value_hint and prose.is_prose(checker, body):
        values = prose.text_values(checker, rows)
    elif not value_hint and are_undeclared(checker, parts):
        context.fail(messages.tables.undeclared_values(parts, node, checker.vocabulary))
    else:
        values = _cell_values(checker, body, value_hint)
    for cell in body:
        percentages.note_value(context, node.name, cell)
    if not axes:
        raise Abandoned
    grid = tuple(tuple(values[n : n + width - 1]) for n in range(0, len(values), width - 1))
    return Table(node.name, values[0].type, tuple(axes), grid)


def _is_data_row(checker: Checker, header: tree.Row, rows: list[tree.Row]) -> bool:
    """Whether the header was left out, which would quietly lose the first row."""
    vocabulary = checker.vocabulary
    others = {name_key(row.cells[0].span.text) for row in rows}
    match header.cells[0].parts:
        case (tree.Name(key=key, formula=None),):
            return key not in {*vocabulary.types, *others} and any(
                not owner.positions.keys().isdisjoint(others)
                for owner in vocabulary.owners.get(key, ())
            )
        case (first,) if run := cells.member_run(checker, first):
            ends = {name_key(end.span.text) for end in (run.left, run.right)}
            return ends <= vocabulary.owners.keys() and ends.isdisjoint(others)
        case (tree.Name(formula=tree.Node() as first),) | (first,):
            return key_range(first) is not None
    return False


def _cell_values(checker: Checker, body: list[tree.Cell], hint: Type | None) -> list[Expr]:
    body = [cells.with_labels(checker, cell, hint and types.list_of(hint)) for cell in body]
    keys = (part.key for cell in body for part in cell.parts if isinstance(part, tree.Name))
    # A heading is only a hint, so `Yes` and `No` with no other member stay flags.
    if hint and any(key in hint.positions and not checker.has_value(key) for key in keys):
        body = [with_reserved_names(cell, hint) for cell in body]
    several = [cell for cell in body if len(cell.parts) > 1]
    # `1,5` among plain numbers is a decimal comma far more often than a list.
    if several and all(map(notation.is_decimal_comma, several)):
        problems = (messages.notation.comma_in_number(cell.span) for cell in several)
        checker.context.each(checker.fail, problems)
    are_lists = several or any(cells.has_run(checker, cell.parts) for cell in body)

    def check(cell: tree.Node, hint: Type | None) -> Expr:
        assert isinstance(cell, tree.Cell)
        is_dice = hint is not None and hint.leaf.form == "dice"
        cells.refuse_notation(checker, cell, hint if is_dice and not are_lists else None)
        if are_lists:
            return _list_in(checker, cell, hint)
        if not cell.parts:
            checker.fail(messages.tables.empty_cell(cell.span))
        return cells.cell_part(checker, cell.parts[0], hint)

    return checker.alike(body, hint, check)


def _list_in(checker: Checker, cell: tree.Cell, hint: Type | None) -> Expr:
    def as_list(value: Expr) -> Expr:
        if value.type.is_sequence:
            return value
        return collections.make_list(checker, [value], cell.span)

    parts = cell.parts
    if len(parts) == 1:
        return as_list(cells.cell_part(checker, parts[0], hint))
    if cells.has_run(checker, parts):
        found = checker.context.each(lambda part: cells.cell_part(checker, part, hint), parts)
        # Ranges of numbers alone, as in `1 to 2, 3 to 4`, are a list of lists.
        if not all(each.type.is_sequence and not each.type.leaf.is_named for each in found):
            lists = {id(part): as_list(each) for part, each in zip(parts, found, strict=True)}
            alike = checker.alike(parts, None, lambda part, _: lists[id(part)])
            return collections.joined(alike, cell.span)
    return checker.check(tree.Collection(cell.span, parts), hint)
