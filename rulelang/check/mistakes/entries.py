"""Mistakes in the entries of a kind."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from rulelang.check.book import Book
from rulelang.check.mistakes import ANYTHING, Missing, where
from rulelang.diagnostics import Diagnostic, Span
from rulelang.names import choices, shorten, suggestion
from rulelang.syntax import tree


def unknown_kind(node: tree.Entry | tree.EntryTable, book: Book) -> Diagnostic:
    name = node.kind
    openers = ("kind", "procedure", "choice", "table", "option", "define")
    if name.key in ("step", "modifier", "input", "track", "output"):
        message = f"`{name.key}` can't go here."
        hint = "Indent it under a `procedure`, or in a house rule, under `change procedure NAME:`."
    elif name.key == "table":
        return Missing(
            "unknown-kind",
            "A table needs a name, and rows that start with `|`.",
            name.span,
            "Write it like this:\n  table wounds:\n    | roll | wounds |\n    | 1-2  | 0      |",
            needs=ANYTHING if isinstance(node, tree.Entry) else None,
        )
    else:
        message = f"There is no kind called `{name.spelling}`."
        first = f"First declare its fields:\n  kind {name.key}:\n    soak: whole"
        if isinstance(node, tree.EntryTable) and not node.span.text.lower().count("name"):
            first = f"For a lookup table, write `table {name.key}:`. For entries, f{first[1:]}"
        hint = suggestion(
            name.key,
            [*book.kinds, *(openers if isinstance(node, tree.Entry) else ())],
            first,
        )
    return Missing("unknown-kind", message, name.span, hint)


def statement_in_entry(span: Span) -> Diagnostic:
    return Diagnostic(
        "statement-in-entry",
        "An entry can only give its fields values, with `=`.",
        span,
        "Write `soak = 3`. A value can be a formula, such as `leather.soak + 1` or "
        "`if heavy then 2 else 1`.",
    )


def no_name_column(column: tree.Name) -> Diagnostic:
    return Diagnostic(
        "no-name-column",
        f"The first column holds each entry's name, so it can't be the field `{column.spelling}`.",
        column.span,
        "Put a `name` column first.",
    )


def bad_entry_name(span: Span) -> Diagnostic:
    return Diagnostic(
        "bad-entry-name",
        f"`{span.brief}` can't be the name of an entry." if span.text else "This row has no name.",
        span,
        "A name is made of letters, digits, spaces, hyphens and apostrophes, such as `Full Plate` "
        "or `Sword Plus 1`.",
    )


def hash_in_cell(span: Span) -> Diagnostic:
    return Diagnostic(
        "hash-in-cell",
        "A `#` starts a comment, which cuts this cell short.",
        span,
        "Put text that has a `#` in double quotes. A comment goes after the row's last `|`.",
    )


def no_header(row: tree.Row, columns: Sequence[str]) -> Diagnostic:
    return Diagnostic(
        "no-header",
        "The first row is the header, but this one looks like data.",
        row.span,
        f"Add a row above it that names the columns:\n  | {shorten(' | '.join(columns), 70)} |",
    )


def column_twice(column: tree.Name) -> Diagnostic:
    return Diagnostic(
        "column-twice", f"There are two `{column.spelling}` columns.", column.span, "Take one out."
    )


def unknown_column(column: tree.Name, kind: str, fields: Collection[str]) -> Diagnostic:
    if not column.key:
        return Diagnostic(
            "unknown-column", "This column has no heading.", column.span, "Name its field here."
        )
    declare = f"Take the column out, or add a line such as `{column.key}: whole` under the kind."
    return Missing(
        "unknown-column",
        f"The kind `{kind}` has no field called `{column.spelling}`.",
        column.span,
        suggestion(column.key, fields, declare),
    )


def column_missing(header: Span, field: tree.Name) -> Diagnostic:
    return Missing(
        "column-missing",
        f"This table has no `{field.spelling}` column.",
        header,
        f"Add one, or give the field a default on {where(field.span, header)}.",
        needs=field.key,
    )


def field_reads_itself(name: tree.Name, like: tree.Name | None) -> Diagnostic:
    return Diagnostic(
        "field-reads-itself",
        f"`{name.spelling}` can't be worked out from itself.",
        name.span,
        f"To build on the other entry's value, write `{like.key}.{name.key}`."
        if like
        else "Write the new value in full.",
    )


def like_cycle(names: Sequence[tree.Name]) -> Diagnostic:
    path = " -> ".join(name.spelling for name in (*names, names[0]))
    return Diagnostic(
        "like-cycle",
        f"`{names[0].spelling}` is like itself: {path}.",
        names[0].span,
        "Write out the fields of one of them, with no `like`.",
    )


def field_missing(entry: tree.Name, field: tree.Name) -> Diagnostic:
    return Missing(
        "field-missing",
        f"`{entry.spelling}` has no `{field.spelling}`.",
        entry.span,
        f"Give it one, or give the field a default, with `=`, on {where(field.span, entry.span)}.",
        needs=field.key,
    )


def unknown_like(name: tree.Name, kind: str, known: Collection[str]) -> Diagnostic:
    return Missing(
        "unknown-like",
        f"There is no {kind} called `{name.spelling}` for this to be like.",
        name.span,
        choices(name.key, known, "The choices are"),
    )
