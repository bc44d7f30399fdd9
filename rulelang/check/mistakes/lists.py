"""Mistakes in lists, and in the cells that hold them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from rulelang.check.types import WHOLE, Type
from rulelang.diagnostics import Diagnostic, Span
from rulelang.names import listing, shorten
from rulelang.syntax import tree


def list_plus_item(span: Span) -> Diagnostic:
    return Diagnostic(
        "list-plus-item",
        f"`+` joins a list only to another list, and `{span.brief}` isn't one.",
        span,
        f"To add it as an item, write `[{span.brief}]`. For the list's total, use `sum(...)`.",
    )


def in_needs_list(span: Span, found: Type) -> Diagnostic:
    return Diagnostic(
        "in-needs-list",
        f"`in` looks through a list, but `{span.brief}` is {found.in_words()}.",
        span,
        "To compare with one value, write `is`. A range is written `1 to 3`.",
    )


def not_a_list(span: Span, found: Type, caller: str) -> Diagnostic:
    hint = "A list is written `[1, 2, 3]` or `1 to 3`."
    if caller and found.is_numeric:
        hint = f"Give it something to compare with, as in `{caller}(0, {span.brief})`."
    elif found.form == "dice":
        hint = f"For each die's result, write `rolls({span.brief})`."
    elif found == WHOLE:
        hint = f"To count up to it, write `1 to {span.brief}`."
    return Diagnostic(
        "not-a-list",
        f"`{span.brief}` is {found.in_words()}, but a list is needed here.",
        span,
        hint,
    )


def always_empty(span: Span) -> Diagnostic:
    return Diagnostic(
        "always-empty", "This list is always empty.", span, "Put at least one value in it."
    )


def half_named_list(span: Span) -> Diagnostic:
    return Diagnostic(
        "half-named-list",
        "Only some of these values have a name.",
        span,
        "Name all of them, as in `[head = 4, body = 6]`, or none. To compare, write `==`.",
    )


def given_twice(name: tree.Name) -> Diagnostic:
    return Diagnostic(
        "given-twice", f"`{name.spelling}` is given twice.", name.span, "Take one of them out."
    )


def members_missing(span: Span, keys: Type, missing: Iterable[str]) -> Diagnostic:
    return Diagnostic(
        "members-missing",
        f"This has no value for {listing(missing, 'or')}.",
        span,
        f"Give one for every {keys.name}, or a single value for them all.",
    )


def no_positions(span: Span, found: Type) -> Diagnostic:
    return Diagnostic(
        "no-positions",
        f"Square brackets pick an item from a list, but this is {found.in_words()}.",
        span,
        "For one value for each member of a choice, use a type such as `whole per location`.",
    )


def position_below_one(span: Span) -> Diagnostic:
    return Diagnostic(
        "position-below-one",
        "Positions count from 1.",
        span,
        "The first item is `xs[1]`, and the last `xs[length(xs)]`.",
    )


def one_value_needed(cell: tree.Cell, wanted: Type, what: str) -> Diagnostic:
    text = cell.span.brief
    if not cell.parts:
        return Diagnostic(
            "one-value-needed", f"{what} has no value.", cell.span, f"Give {wanted.in_words()}."
        )
    if text.lstrip("+-−").rstrip("%").replace(",", "").isdigit():
        return Diagnostic(
            "one-value-needed",
            "A number can't have a comma in it.",
            cell.span,
            f"Write `{text.replace(',', '.', 1)}` for a decimal, or `{text.replace(',', '')}` for "
            "thousands. In a list, put a space after each comma.",
        )
    return Diagnostic(
        "one-value-needed",
        f"{what} takes one value, but here are {len(cell.parts)}.",
        cell.span,
        f"Keep one of them. To allow several, its type must be `list of {wanted}`.",
    )


def range_for_value(span: Span, wanted: Type | None) -> Diagnostic:
    low, high = re.findall("[0-9]+", span.brief + " 0")[:2]
    hint = "Write one number. To subtract, put spaces around the `-`."
    if wanted and wanted.form == "list":
        hint = f"For every number in it, write `{low} to {high}`."
    elif not wanted or wanted.form == "dice":
        hint = f"For a roll in that range, write dice such as `d6`, or `die({low} to {high})`."
    return Diagnostic(
        "range-for-value",
        f"`{span.brief}` is a range, which only a table's key can be.",
        span,
        hint,
    )


def list_without_commas(span: Span, names: Sequence[str]) -> Diagnostic:
    return Diagnostic(
        "list-without-commas",
        "Several names in a cell are separated by commas.",
        span,
        f"Write `{shorten(', '.join(names))}`.",
    )
