"""Mistakes in declarations, tables and house rules."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING

from attrs import evolve

from rulelang.check import types
from rulelang.check.book import Book
from rulelang.check.mistakes import ANYTHING, Missing
from rulelang.check.mistakes.values import choices
from rulelang.check.types import Type
from rulelang.diagnostics import Diagnostic, Span
from rulelang.names import listing, name_key, nearest, shorten, suggestion
from rulelang.syntax import tree

if TYPE_CHECKING:
    from rulelang.check.catalog import Catalog

_TO_ADD_ONE = "To add one, leave out `change`."
DECLARED_WITH = {tree.Slot: "option", tree.Define: "define", tree.Table: "table"}
_TYPES_FROM_ELSEWHERE = {
    **dict.fromkeys(("int", "integer"), "whole"),
    **dict.fromkeys(("float", "decimal", "fraction", "percent", "percentage"), "number"),
    **dict.fromkeys(("bool", "boolean"), "flag"),
    **dict.fromkeys(("str", "string"), "text"),
    **dict.fromkeys(("die", "roll"), "dice"),
    **dict.fromkeys(("list", "array"), "list of whole"),
}


def where(other: Span, here: Span) -> str:
    return f"line {other.line}" + (
        "" if other.source is here.source else f" of {other.source.name}"
    )


def repeated(name: tree.Name, first: tree.Name) -> Diagnostic:
    in_base = first.span.source is not name.span.source
    return Diagnostic(
        f"`{name.spelling}` is already declared, on {where(first.span, name.span)}.",
        name.span,
        "To alter it, start the declaration with `change`."
        if in_base
        else "Take one out, or give it another name.",
    )


def cycle(names: Sequence[tree.Name]) -> Diagnostic:
    path = [name.spelling for name in (*names, names[0])]
    return Diagnostic(
        f"`{path[0]}` depends on itself" + (f": {' -> '.join(path)}." if names[1:] else "."),
        names[0].span,
        "Break the circle: work one of them out without the others."
        if names[1:]
        else "Nothing can use itself. To do something several times, use `repeat` in a step.",
    )


def unused(node: tree.Slot | tree.Define | tree.Table) -> Diagnostic:
    what = DECLARED_WITH[type(node)]
    return Diagnostic(
        f"Nothing uses the {what} `{node.name.spelling}`.",
        node.name.span,
        "Use it in a rule, or take it out.",
        severity="warning",
    )


def unknown_heading(word: tree.Name, known: Collection[str]) -> Diagnostic:
    return Diagnostic(
        f"A line can't start with `{word.spelling}` here.",
        word.span,
        suggestion(word.key, known, f"Before quoted text, write {listing(known, 'or')}."),
    )


def second_heading(word: tree.Name) -> Diagnostic:
    hint = "To build on two files, have one of them extend the other."
    return Diagnostic(
        f"A file has only one `{word.key}` line.",
        word.span,
        hint if word.key == "extends" else "Take one out.",
    )


def built_in_type_name(name: tree.Name) -> Diagnostic:
    return Diagnostic(
        f"`{name.key}` is already a built-in type.", name.span, "Choose another name."
    )


def kind_named_like_keyword(name: tree.Name) -> Diagnostic:
    return Diagnostic(
        f"A kind can't be called `{name.key}`, since that word starts a declaration.",
        name.span,
        "Choose another name.",
    )


def unknown_type(written: tree.TypeName, catalog: Catalog) -> Diagnostic:
    name, known = written.name, [*types.BUILT_IN, *catalog.vocabulary.types]
    if written.of:
        hint = "Only `list` and `dice` are followed by `of`."
    elif name.key in _TYPES_FROM_ELSEWHERE:
        hint = f"Write `{_TYPES_FROM_ELSEWHERE[name.key]}`."
    elif name.key in catalog.vocabulary.owners:
        hint = f"To give a value, write `= {name.spelling}` in place of the colon."
    else:
        hint = choices(name.key, known, "Declare it with `choice` or `kind`. The types so far are")
    return Missing(
        f"There is no type called `{written.span.brief if written.of else name.spelling}`.",
        name.span,
        hint,
    )


def per_needs_choice(name: tree.Name, known: Collection[str]) -> Diagnostic:
    return Missing(
        f"`per` needs a choice or a kind, and there is none called `{name.spelling}`.",
        name.span,
        suggestion(name.key, known, f"Declare it like this:\n  choice {name.key}: first, second"),
    )


def slot_needs_type(node: tree.Slot) -> Diagnostic:
    name = node.name.spelling
    return Missing(
        f"`{name}` needs a type or a starting value.",
        node.name.span,
        f"Write `{name}: whole` or `{name} = 0`, for example.",
    )


def option_needs_value(name: tree.Name) -> Diagnostic:
    return Diagnostic(
        f"The option `{name.spelling}` needs a value.",
        name.span,
        "Add `=` and the value that it has unless someone switches it.",
    )


def empty_list_needs_type(name: tree.Name) -> Diagnostic:
    return Diagnostic(
        f"I can't tell what the list `{name.spelling}` will hold.",
        name.span,
        f"Give it a type, as in `{name.spelling}: list of whole = []`.",
    )


def bounds_on_non_number(span: Span, found: Type) -> Diagnostic:
    return Diagnostic(
        f"`from` and `to` are for numbers, but this is {found.in_words()}.",
        span,
        "Leave them out. A `require` in a step can refuse other values.",
    )


def field_bound_reads_field(name: tree.Name) -> Diagnostic:
    return Diagnostic(
        f"The bounds of the field `{name.spelling}` can't depend on another field.",
        name.span,
        "Use a number, a define or an option.",
    )


def in_formula_call(
    problem: Diagnostic, node: tree.Define, given: Sequence[Type], call: Span
) -> Diagnostic:
    if (
        problem.notes
        or not problem.span
        or not problem.message.startswith("`")
        or " is " not in problem.message
    ):
        return problem
    arguments = ", ".join(
        f"`{parameter.name.spelling}` as {found.in_words()}"
        for parameter, found in zip(node.parameters or (), given, strict=True)
    )
    note = f"The call on {where(call, problem.span)} gives {arguments}."
    return evolve(problem, notes=(note,))


# Entries


def unknown_kind(node: tree.Entry | tree.EntryTable, book: Book) -> Diagnostic:
    name = node.kind
    openers = ("kind", "procedure", "choice", "table", "option", "define")
    if name.key in ("step", "modifier", "input", "track", "output"):
        message = f"`{name.key}` can't go here."
        hint = "Indent it under a `procedure`, or in a house rule, under `change procedure NAME:`."
    elif name.key == "table":
        return Missing(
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
    return Missing(message, name.span, hint)


def statement_in_entry(span: Span) -> Diagnostic:
    return Diagnostic(
        "An entry can only give its fields values, with `=`.",
        span,
        "Write `soak = 3`. A value can be a formula, such as `leather.soak + 1` or "
        "`if heavy then 2 else 1`.",
    )


def no_name_column(column: tree.Name) -> Diagnostic:
    return Diagnostic(
        f"The first column holds each entry's name, so it can't be the field `{column.spelling}`.",
        column.span,
        "Put a `name` column first.",
    )


def bad_entry_name(span: Span) -> Diagnostic:
    return Diagnostic(
        f"`{span.brief}` can't be the name of an entry." if span.text else "This row has no name.",
        span,
        "A name is made of letters, digits, spaces, hyphens and apostrophes, such as `Full Plate` "
        "or `Sword Plus 1`.",
    )


def no_header(row: tree.Row, columns: Sequence[str]) -> Diagnostic:
    return Diagnostic(
        "The first row is the header, but this one looks like data.",
        row.span,
        f"Add a row above it that names the columns:\n  | {shorten(' | '.join(columns), 70)} |",
    )


def column_twice(column: tree.Name) -> Diagnostic:
    return Diagnostic(f"There are two `{column.spelling}` columns.", column.span, "Take one out.")


def unknown_column(column: tree.Name, kind: str, fields: Collection[str]) -> Diagnostic:
    if not column.key:
        return Diagnostic("This column has no heading.", column.span, "Name its field here.")
    declare = f"Take the column out, or add a line such as `{column.key}: whole` under the kind."
    return Missing(
        f"The kind `{kind}` has no field called `{column.spelling}`.",
        column.span,
        suggestion(column.key, fields, declare),
    )


def column_missing(header: Span, field: tree.Name) -> Diagnostic:
    return Missing(
        f"This table has no `{field.spelling}` column.",
        header,
        f"Add one, or give the field a default on {where(field.span, header)}.",
        needs=field.key,
    )


def field_reads_itself(name: tree.Name, like: tree.Name | None) -> Diagnostic:
    return Diagnostic(
        f"`{name.spelling}` can't be worked out from itself.",
        name.span,
        f"To build on the other entry's value, write `{like.key}.{name.key}`."
        if like
        else "Write the new value in full.",
    )


def like_cycle(names: Sequence[tree.Name]) -> Diagnostic:
    path = " -> ".join(name.spelling for name in (*names, names[0]))
    return Diagnostic(
        f"`{names[0].spelling}` is like itself: {path}.",
        names[0].span,
        "Write out the fields of one of them, with no `like`.",
    )


def field_missing(entry: tree.Name, field: tree.Name) -> Diagnostic:
    return Missing(
        f"`{entry.spelling}` has no `{field.spelling}`.",
        entry.span,
        f"Give it one, or give the field a default, with `=`, on {where(field.span, entry.span)}.",
        needs=field.key,
    )


def unknown_like(name: tree.Name, kind: str, known: Collection[str]) -> Diagnostic:
    return Missing(
        f"There is no {kind} called `{name.spelling}` for this to be like.",
        name.span,
        choices(name.key, known, "The choices are"),
    )


# Tables


def ragged_row(row: tree.Row, width: int) -> Diagnostic:
    count = len(row.cells)
    return Diagnostic(
        f"This row has {count} cell{'s' * (count != 1)}, but the header has {width}.",
        row.span,
        "Put a `|` after every cell, even an empty one."
        if count < width
        else "Take out the extra cell, or add its column to the header.",
    )


def table_too_small(name: tree.Name) -> Diagnostic:
    return Diagnostic(
        f"The table `{name.spelling}` needs a header, a row, and at least two columns.",
        name.span,
        "The first column holds the keys:\n  | roll | place |\n  | 1-2  | limb  |",
    )


def empty_cell(span: Span) -> Diagnostic:
    return Diagnostic(
        "This cell is empty.", span, "A lookup table has no defaults, so every cell needs a value."
    )


def bad_key(span: Span) -> Diagnostic:
    hint = "Keys are all names, all dice, or all numbers, such as `4`, `1-3`, `27+` or `0 or less`."
    return Diagnostic(
        f"`{span.brief}` can't be a key of this table." if span.text else "A key is missing here.",
        span,
        f"{hint} For all the rest, write `else`.",
    )


def unknown_key(name: tree.Name, owner: Type | None, members: Collection[str]) -> Diagnostic:
    if owner and owner.is_named:
        hint = choices(name.key, owner.positions, "Write `else` for all the rest, or one of")
        return Missing(f"There is no {owner.name} called `{name.spelling}`.", name.span, hint)
    return Missing(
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
    return Missing(f"The names of these {line}s aren't declared anywhere.", keys[0].span, hint)


def undeclared_values(cells: Sequence[tree.Cell], heading: tree.Cell) -> Diagnostic:
    parts = [part for cell in cells for part in cell.parts]
    return Missing(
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
        f"These keys could be {listing((owner.name for owner in owners), 'or')}.",
        span,
        f"Say which in the header's first cell: `{owners[0].name}` for the rows, or "
        f"`rows / {owners[0].name}` for the columns.",
    )


def backward_range(span: Span) -> Diagnostic:
    return Diagnostic(
        f"The range `{span.brief}` runs backward.",
        span,
        "`00` means 100, as on percentile dice. For zero, write `0`."
        if span.text.startswith("00")
        else "Put the smaller number first.",
    )


def overlap(span: Span, other: Span, shared: str) -> Diagnostic:
    return Diagnostic(
        f"This key and `{other.brief}`, on {where(other, span)}, both cover {shared}.",
        span,
        "Change one of them, so that each key has only one answer.",
    )


def key_twice(span: Span, other: Span) -> Diagnostic:
    return Diagnostic(
        f"`{span.brief}` is already a key, on {where(other, span)}.",
        span,
        "Take one out, so that each key has only one answer.",
    )


def gap(span: Span, line: str, low: object, high: object) -> Diagnostic:
    missing = f"{low}" if low == high else f"{low} to {high}"
    return Diagnostic(
        f"No {line} covers {missing}.",
        span,
        f"Widen a range, add a {line}, or add an `else` {line} for all the rest.",
    )


def keys_missing(table: tree.Name, line: str, missing: Iterable[str]) -> Diagnostic:
    return Diagnostic(
        f"The table `{table.spelling}` has no {line} for {listing(missing, 'or', most=8)}.",
        table.span,
        f"Looking that up will be an error. Add the {line}, or an `else` {line}.",
        severity="warning",
    )


# House rules


def nothing_extended(span: Span, word: str) -> Diagnostic:
    return Diagnostic(
        f"`{word}` works on the rules that a file extends, and this one extends none.",
        Span(span.source, span.start, span.start + len(word)),
        'Add a line such as `extends "armor-value"`, or edit the declaration itself.',
    )


def change_in_new_procedure(span: Span, name: tree.Name) -> Diagnostic:
    return Diagnostic(
        f"`{name.spelling}` is a new procedure, so it has nothing to change or remove.",
        Span(span.source, span.start, span.start + len("change")),
        "To alter a procedure of the base, start with `change procedure` and its name there.",
    )


def not_in_base(
    name: tree.Name, what: str, known: Collection[str], advice: str = _TO_ADD_ONE
) -> Diagnostic:
    close = nearest(name.key, known)
    has = f"It has {listing(known, most=12)}. " if known else ""
    return Diagnostic(
        f"The base has no {what} called `{name.spelling}`.",
        name.span,
        f"Did you mean {listing(close, 'or')}?"
        if close
        else f"{has}{advice}".strip() or "Take this line out.",
    )


def changed_twice(name: tree.Name, first: tree.Name) -> Diagnostic:
    return Diagnostic(
        f"This file already gives `{name.spelling}`, on line {first.span.line}.",
        name.span,
        "Say it in one place only.",
    )


def wrong_role(name: tree.Name, role: str) -> Diagnostic:
    return Diagnostic(
        f"In the base, `{name.spelling}` is declared with `{role}`.",
        name.span,
        f"Write `change {role} {name.spelling}`.",
    )


def cannot_remove(what: tree.Name, kinds: Iterable[str]) -> Diagnostic:
    return Diagnostic(
        f"`remove {what.spelling}` can't be used like this.",
        what.span,
        suggestion(
            what.key,
            kinds,
            "At the left margin, `remove armor leather` drops an entry. Inside `change procedure`, "
            'write `remove step NAME`, `remove modifier NAME` or `remove until "label"`.',
        ),
    )


def no_such_until(label: tree.Literal, known: Collection[str]) -> Diagnostic:
    return Diagnostic(
        f"The base has no `until` labelled `{label.value}`.",
        label.span,
        choices(str(label.value), known, "Its labels are"),
    )


def repeated_until(node: tree.Until, label: str) -> Diagnostic:
    return Diagnostic(
        f"Another `until` is already labelled `{label}`.",
        node.span,
        "Give this one another label, or join the two conditions with `or`.",
    )


def step_without_body(name: tree.Name) -> Diagnostic:
    return Diagnostic(
        f"The step `{name.spelling}` has nothing in it.",
        name.span,
        "Add a colon and its lines. To move a step of the base, write `change step`.",
    )


def step_needs_place(name: tree.Name, steps: Sequence[tree.Step]) -> Diagnostic:
    return Diagnostic(
        f"The new step `{name.spelling}` needs a place among the others.",
        name.span,
        f"Write `step {name.spelling} after {steps[-1].name.spelling}:`, or `before`. The steps "
        f"are {listing(step.name.spelling for step in steps)}.",
    )


def no_such_step(name: tree.Name, known: Collection[str]) -> Diagnostic:
    return Missing(
        f"There is no other step called `{name.spelling}`.",
        name.span,
        choices(name.key, sorted(known), "The steps are"),
    )


def circular_place(name: tree.Name, place: tree.Place) -> Diagnostic:
    return Diagnostic(
        f"`{name.spelling}` is placed by `{place.step.spelling}`, which has no place yet.",
        place.span,
        "Place one of them before or after a step that is already there.",
    )
