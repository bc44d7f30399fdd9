"""Mistakes in the entries of a kind."""

import re
from collections.abc import Collection, Sequence

from rulelang.check.messages.base import ANYTHING, absent, unknown, where
from rulelang.diagnostics import Diagnostic, Edit, Fix, Source, Span, write
from rulelang.names import is_name, name_key, nearest, shorten
from rulelang.program.merged import Declarations, Kind
from rulelang.syntax import tree
from rulelang.syntax.fixes import (
    Advice,
    advised,
    end_of,
    error,
    is_free_name,
    line_end,
    margin_of,
    new_line,
    operand,
    start_of,
)
from rulelang.syntax.literals import NAME_SIGNS

#: The narrowest types first, each with what its cells look like and a default.
_COLUMN_TYPES = {
    "whole": (r"[-−+]?[0-9]{1,99}", "0"),
    "number": (r"[-−+]?[0-9]{0,99}\.?[0-9]{1,99} ?%?", "0"),
    "dice": (r"[0-9]{1,3}|[0-9]{0,2}d(?:[2-9]|10|12|20|100)(?: ?[-−+] ?[0-9]{1,3})?", "0"),
    "flag": ("yes|no|true|false", "no"),
}


def unknown_kind(node: tree.Entry | tree.EntryTable, declared: Declarations) -> Diagnostic:
    name = node.kind
    openers = ("kind", "procedure", "choice", "table", "option", "define")
    if name.key in ("step", "modifier", "input", "track", "output"):
        hint = "Indent it under a `procedure`, or in a house rule, under `change procedure NAME:`."
        return absent("outside-procedure", f"`{name.key}` can't go here.", name.span, hint)
    if name.key == "table":
        return absent(
            "incomplete-table",
            "A table needs a name, and rows that start with `|`.",
            name.span,
            "For example:\n  table wounds:\n    | roll | wounds |\n    | 1-2  | 0      |",
            needs=ANYTHING if isinstance(node, tree.Entry) else None,
        )
    problem = absent("unknown-kind", f"There is no kind called `{name.spelling}`.", name.span)
    declare = f"First declare its fields, under `kind {name.key}:`."
    if isinstance(node, tree.Entry) or not node.rows:
        return advised(problem, declare).suggesting([*declared.kinds, *openers])
    advice: list[Advice] = [_declaring_kind(node) or declare]
    if len(node.rows) > 1 and not all(is_name(row.cells[0].span.text) for row in node.rows[1:]):
        advice = [write(name.span, f"table {name.span.text}", "For a lookup table, write {}")]
    return advised(problem, *advice).suggesting(declared.kinds)


def _declaring_kind(node: tree.EntryTable) -> Fix | None:
    header = node.rows[0]
    columns = {name_key(cell.span.text): at for at, cell in enumerate(header.cells) if at}
    columns.pop("description", None)
    if not columns or not all(map(is_free_name, columns)) or node.span.column != 1:
        return None
    lines = [f"kind {node.kind.key}:", *(_field(key, node, at) for key, at in columns.items())]
    text = new_line(node.span, deeper=True).join(lines) + new_line(node.span) * 2
    title = "First declare the kind, with a field for each column"
    return Fix(title, (Edit(start_of(node.span), text),))


def _field(key: str, table: tree.EntryTable, column: int) -> str:
    """A line of a kind that every cell of this column fits, empty ones included."""
    cells = [row.cells[column] for row in table.rows[1:] if len(row.cells) > column]
    texts = [cell.span.text.lower() for cell in cells if cell.parts]
    for name, (shape, default) in _COLUMN_TYPES.items() if texts else ():
        if all(re.fullmatch(shape, text) for text in texts):
            return f"{key}: {name} = {default}"
    return f'{key}: text = ""'


def statement_in_entry(line: tree.Statement, like: tree.Name | None) -> Diagnostic:
    advice: Advice = (
        "Give each field a value or a formula, such as `soak = 3`, `soak = leather.soak + 1` or "
        "`soak = if heavy then 2 else 1`."
    )
    match line:
        case tree.Assignment(positions=(), when=None, type=None, operator="+=" | "-=") if like:
            name, amount = line.target.span.text, line.value.span
            text = f"{name} = {like.key}.{name} {line.operator[0]} {operand(amount)}"
            if not line.description:
                advice = write(line.span, text, "To build on the other entry's value, write {}")
    message = "An entry can only give its fields values, with `=`."
    return error("statement-in-entry", message, line.span, advice)


def no_name_column(column: tree.Name) -> Diagnostic:
    message = (
        f"The first column holds each entry's name, so it can't be the field `{column.spelling}`."
    )
    return error("no-name-column", message, column.span, "Put a `name` column first.")


def bad_entry_name(span: Span) -> Diagnostic:
    words = " ".join(re.findall(r"[\w'’]+", span.text))
    message = (
        f"`{span.brief}` can't be the name of an entry." if span.text else "This row has no name."
    )
    advice = write(span, words) if is_name(words) else None
    return error("bad-entry-name", message, span, NAME_SIGNS, advice)


def hash_in_cell(span: Span) -> Diagnostic:
    message = "A `#` starts a comment, which cuts this cell short."
    hint = "Put text that has a `#` in double quotes. A comment goes after the row's last `|`."
    return error("hash-in-cell", message, span, hint)


def no_header(row: tree.Row, columns: Sequence[str]) -> Diagnostic:
    advice: Advice = "Add a row above it that names the columns."
    if len(columns) == len(row.cells):
        header = f"| {' | '.join(columns)} |{new_line(row.span)}"
        advice = write(start_of(row.span), header, "Add a row above it that names the columns: {}")
    message = "The first row is the header, but this one looks like data."
    return error("no-header", message, row.span, advice)


def column_twice(column: tree.Name) -> Diagnostic:
    message = f"There are two `{column.spelling}` columns."
    return error("column-twice", message, column.span, "Take one out.")


def unknown_column(table: tree.EntryTable, position: int, kind: Kind) -> Diagnostic:
    header = table.rows[0].cells
    span, fields = header[position].span, kind.fields
    if not span.text:
        return error("no-heading", "This column has no heading.", span, "Name its field here.")
    message = f"The kind `{kind.name.key}` has no field called `{span.brief}`."
    problem = absent("unknown-field", message, span)
    used = {name_key(cell.span.text) for cell in header}
    key = _column_key(span)
    if close := meant_fields(span, fields.keys() - used):
        return problem.offering(close)
    describing = write(span, "description", "If it only describes each entry, write {}")
    is_remark = key in ("note", "notes", "remarks", "comment", "comments", "special")
    if not is_free_name(key):
        key = f"{key}_value" if is_free_name(f"{key}_value") else f"column_{key or position}"
    is_new = key == name_key(span.text) or key not in {*fields, *used}
    return advised(
        problem,
        describing if is_remark and "description" not in {*used, *fields} else None,
        _adding_field(key, table, position, kind) if is_new else None,
        "Otherwise, take the column out.",
    )


def _column_key(heading: Span) -> str:
    """`A.R.` is `ar`, and `Cost (gp)` is `cost_gp`."""
    return "_".join(re.findall(r"\w+", name_key(heading.text).replace(".", ""))).replace("__", "_")


def meant_fields(heading: Span, fields: Collection[str]) -> list[str]:
    key = _column_key(heading)
    named = [name for name in fields if name in (key, key.partition("_")[0])]
    return sorted(named)[-1:] or nearest(key, fields)


def _adding_field(key: str, table: tree.EntryTable, position: int, kind: Kind) -> Advice:
    heading, line = table.rows[0].cells[position].span, _field(key, table, position)
    source = heading.source
    own = [s.span for s in kind.fields.values() if s.span.source is source and not s.combatant]
    title = f"To give it a field, add `{shorten(line)}` to the kind"
    if own and source.line(own[-1].line)[:1].isspace():
        last = max(own, key=lambda span: span.end)
        edits = [Edit(line_end(last), new_line(last) + line)]
    elif not own and kind.procedure and _ends_its_line(end := kind.procedure.span, source):
        edits = [Edit(end_of(end), f":{new_line(end, deeper=True)}{line}")]
    elif not own and kind.name.span.source is not source:
        block = f"change kind {kind.name.key}:{new_line(table.span, deeper=True)}{line}"
        edits = [Edit(margin_of(table.span), block + new_line(table.span) * 2)]
    else:
        return f"To give it a field, add a line such as `{shorten(line)}` to the kind."
    if key != name_key(heading.text):
        edits.append(Edit(heading, key))
        title += f", and call the column `{shorten(key)}`"
    return Fix(title, tuple(edits))


def _ends_its_line(span: Span, source: Source) -> bool:
    return span.source is source and not source.text[span.end : line_end(span).end].strip()


def column_missing(header: Span, field: tree.Name) -> Diagnostic:
    message = f"This table has no `{field.spelling}` column."
    hint = f"Add one, or give the field a default on {where(field.span, header)}."
    return absent("column-missing", message, header, hint, needs=field.key)


def field_reads_itself(name: tree.Name, like: tree.Name | None) -> Diagnostic:
    advice: Advice = "Write the new value in full."
    if like:
        title = "To build on the other entry's value, write {}"
        advice = write(name.span, f"{like.key}.{name.key}", title)
    message = f"`{name.spelling}` can't be worked out from itself."
    return error("field-reads-itself", message, name.span, advice)


def like_cycle(names: Sequence[tree.Name]) -> Diagnostic:
    path = " -> ".join(name.spelling for name in (*names, names[0]))
    message = f"`{names[0].spelling}` is like itself: {path}."
    hint = "Write out the fields of one of them, with no `like`."
    return error("like-cycle", message, names[0].span, hint)


def field_missing(entry: tree.Name, field: tree.Name) -> Diagnostic:
    message = f"`{entry.spelling}` has no `{field.spelling}`."
    hint = (
        f"Give it one, or give the field a default, with `=`, on {where(field.span, entry.span)}."
    )
    return absent("field-missing", message, entry.span, hint, needs=field.key)


def unknown_like(name: tree.Name, kind: str, known: Collection[str]) -> Diagnostic:
    message = f"There is no {kind} called `{name.spelling}` for this to be like."
    return unknown("unknown-like", message, name.span, known, "The choices are")
