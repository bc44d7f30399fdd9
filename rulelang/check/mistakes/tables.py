"""Mistakes in lookup tables."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from rulelang.check.mistakes import ANYTHING, Missing, where
from rulelang.check.types import Type
from rulelang.diagnostics import Diagnostic, Span
from rulelang.names import choices, counted, listing, name_key, shorten, suggestion
from rulelang.syntax import tree


def ragged_row(row: tree.Row, width: int) -> Diagnostic:
    count = len(row.cells)
    return Diagnostic(
        "ragged-row",
        f"This row has {counted(count, 'cell')}, but the header has {width}.",
        row.span,
        "Put a `|` after every cell, even an empty one."
        if count < width
        else "Take out the extra cell, or add its column to the header.",
    )


def table_too_small(name: tree.Name) -> Diagnostic:
    return Missing(
        "table-too-small",
        f"The table `{name.spelling}` needs a header, a row, and at least two columns.",
        name.span,
        "The first column holds the keys:\n  | roll | place |\n  | 1-2  | limb  |",
        needs=ANYTHING,
    )


def empty_cell(span: Span) -> Diagnostic:
    return Diagnostic(
        "empty-cell",
        "This cell is empty.",
        span,
        "A lookup table has no defaults, so every cell needs a value.",
    )


def bad_key(span: Span) -> Diagnostic:
    hint = "Keys are all names, all dice, or all numbers, such as `4`, `1-3`, `27+` or `0 or less`."
    return Diagnostic(
        "bad-key",
        f"`{span.brief}` can't be a key of this table." if span.text else "A key is missing here.",
        span,
        f"{hint} For all the rest, write `else`.",
    )


def comma_in_key(span: Span) -> Diagnostic:
    return Diagnostic(
        "comma-in-key",
        "A comma separates one key from the next.",
        span,
        f"For one number, write `{span.brief.replace(',', '')}`. For several, add a space after "
        "each comma.",
    )


def unknown_key(name: tree.Name, owner: Type | None, members: Collection[str]) -> Diagnostic:
    if owner and owner.is_named:
        hint = choices(name.key, owner.positions, "Write `else` for all the rest, or one of")
        return Missing(
            "unknown-key", f"There is no {owner.name} called `{name.spelling}`.", name.span, hint
        )
    return Missing(
        "unknown-key",
        f"`{name.spelling}` isn't a member of any choice, or an entry of any kind.",
        name.span,
        suggestion(name.key, members, "A key of text goes in double quotes."),
    )


def undeclared_keys(keys: Sequence[tree.Node], line: str) -> Diagnostic:
    hint = f"Declare them first:\n{_choice_of('NAME', keys)}"
    if line == "column":
        hint = "With more than two columns, the header holds a second key, and each cell is one "
        hint += "answer. For columns that each mean something else, write a table for each, or "
        hint += f"use a `kind`. If these are keys, declare them:\n{_choice_of('NAME', keys)}"
    return Missing(
        "undeclared-keys",
        f"The names of these {line}s aren't declared anywhere.",
        keys[0].span,
        hint,
    )


def undeclared_values(cells: Sequence[tree.Cell], heading: tree.Cell) -> Diagnostic:
    parts = [part for cell in cells for part in cell.parts]
    return Missing(
        "undeclared-values",
        "The words in this table aren't declared anywhere.",
        parts[0].span,
        "If they are only to be read, put each in double quotes. If rules test them, declare "
        f"them:\n{_choice_of(name_key(heading.span.brief), parts)}",
    )


def _choice_of(name: str, members: Sequence[tree.Node]) -> str:
    keys = dict.fromkeys(name_key(member.span.text) for member in members)
    return shorten(f"  choice {name}: {', '.join(keys)}", 76)


def unclear_keys(span: Span, owners: Sequence[Type]) -> Diagnostic:
    return Diagnostic(
        "unclear-keys",
        f"These keys could be {listing((owner.name for owner in owners), 'or')}.",
        span,
        f"Say which in the header's first cell: `{owners[0].name}` for the rows, or "
        f"`rows / {owners[0].name}` for the columns.",
    )


def backward_range(span: Span) -> Diagnostic:
    return Diagnostic(
        "backward-range",
        f"The range `{span.brief}` runs backward.",
        span,
        "`00` means 100, as on percentile dice. For zero, write `0`."
        if span.text.startswith("00")
        else "Put the smaller number first.",
    )


def overlap(span: Span, other: Span, shared: str) -> Diagnostic:
    return Diagnostic(
        "overlap",
        f"This key and `{other.brief}`, on {where(other, span)}, both cover {shared}.",
        span,
        "Change one of them, so that each key has only one answer.",
    )


def key_twice(span: Span, other: Span) -> Diagnostic:
    return Diagnostic(
        "key-twice",
        f"`{span.brief}` is already a key, on {where(other, span)}.",
        span,
        "Take one out, so that each key has only one answer.",
    )


def gap(span: Span, line: str, low: object, high: object) -> Diagnostic:
    missing = f"{low}" if low == high else f"{low} to {high}"
    return Diagnostic(
        "gap",
        f"No {line} covers {missing}.",
        span,
        f"Widen a range, add a {line}, or add an `else` {line} for all the rest.",
    )


def keys_missing(table: tree.Name, line: str, missing: Iterable[str]) -> Diagnostic:
    return Diagnostic(
        "keys-missing",
        f"The table `{table.spelling}` has no {line} for {listing(missing, 'or', most=8)}.",
        table.span,
        f"Looking that up will be an error. Add the {line}, or an `else` {line}.",
        severity="warning",
    )
