"""Mistakes in formulas."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING

from rulelang.check.checked import Const, Expr, Slot
from rulelang.check.mistakes import Missing
from rulelang.check.types import FLAG, NUMBER, TEXT, WHOLE, Type
from rulelang.diagnostics import Diagnostic, Span
from rulelang.names import listing, name_key, shorten, suggestion
from rulelang.syntax import tree

if TYPE_CHECKING:
    from rulelang.check.scope import Scope

_FUNCTIONS_FROM_ELSEWHERE = {
    **dict.fromkeys(("floor", "int", "trunc", "rounddown"), "Write `round_down`."),
    **dict.fromkeys(("ceil", "ceiling", "roundup"), "Write `round_up`."),
    **dict.fromkeys(("random", "rand", "randint", "randbetween"), "Roll dice: `roll(d6)`."),
    **dict.fromkeys(("len", "size"), "Write `length`."),
    **dict.fromkeys(("mean", "odds"), "It belongs in an `expect`. For dice, write `average`."),
    "round": "Say which way: `round_down`, `round_up` or `round_nearest`.",
    "avg": "Write `average`.",
    "range": "Write a range as `1 to 6`.",
    "d": "For a die with a varying number of sides, write `die(1 to sides)`.",
}


def choices(key: str, known: Collection[str], lead: str) -> str:
    """The nearest names, or failing that, all of them."""
    return suggestion(key, known, f"{lead} {listing(known, most=12)}." if known else "")


def unknown_name(name: tree.Name, wanted: Type | None, scope: Scope) -> Diagnostic:
    key, shown, catalog = name.key, name.span.brief, scope.catalog
    values = [*scope.bound, *scope.own_names(), *catalog.book.values]
    if wanted and wanted.is_named:
        members = f"The choices are {listing(wanted.positions)}." if wanted.members else ""
        close = suggestion(key, [*wanted.positions, *values])
        return Missing(
            f"There is no {wanted.name} called `{shown}`.", name.span, f"{close} {members}".strip()
        )
    message = f"There is nothing called `{shown}`."
    kinds = [kind for kind, declared in catalog.book.kinds.items() if key in declared.fields]
    if key in catalog.book.functions or key in catalog.book.procedures:
        message, hint = f"`{shown}` needs round brackets after it.", f"Write `{shown}(...)`."
    elif key in ("roll", "rolls"):
        message, hint = f"`{shown}` needs dice, in brackets.", f"Write `{key}(d6)`, for example."
    elif re.fullmatch("[wtkд][0-9]+", key):
        hint = f"Dice are written with a `d`: `d{key[1:]}`."
    elif kinds:
        hint = f"It is a field of `{kinds[0]}`, so say whose: `{kinds[0]}.{shown}`."
    elif key in catalog.vocabulary.types:
        message = f"`{shown}` is the name of a type, and there is no value called that."
        hint = f"To let the caller pick one, add this to the procedure:\n  input {key}: {key}"
    elif wanted == FLAG and key in ("y", "n", "on", "off", "x", "ja", "nein"):
        hint = "Write `yes` or `no`."
    else:
        otherwise = "Check its spelling, or declare it as an `input`, `option` or `define`."
        if wanted == TEXT:
            otherwise = f'Text goes in double quotes: "{shown}".'
        elif wanted and scope.is_fixed and not scope.bound and wanted != NUMBER:
            otherwise = f"Write {wanted.in_words()} here, or the name of an `option` or `define`."
        elif scope.is_fixed:
            otherwise = "Check its spelling, or declare it as an `option` or with `define`."
        hint = suggestion(key, [*values, *catalog.vocabulary.owners], otherwise)
    return Missing(message, name.span, hint)


def ambiguous(name: tree.Name, owners: Sequence[Type]) -> Diagnostic:
    return Diagnostic(
        f"`{name.spelling}` could belong to {listing((owner.name for owner in owners), 'or')}.",
        name.span,
        f"Say which, by giving a type to the name that it is for, as in `NAME: {owners[0].name} = "
        f"{name.key}`.",
    )


def value_or_member(name: tree.Name, owner: Type) -> Diagnostic:
    return Diagnostic(
        f"`{name.spelling}` is both a member of `{owner.name}` and a value that holds one.",
        name.span,
        "Give the value another name.",
    )


def wrong_type(span: Span, found: Type, wanted: Type, what: str = "") -> Diagnostic:
    text = span.brief
    need = "a number" if wanted == NUMBER else wanted.in_words()
    verb = "are" if wanted.form == "dice" else "is"
    is_literal = bool(re.fullmatch(r"[-+]?[0-9.]+ ?%?", text))
    message = (
        f"`{text}` is {'a fraction' if is_literal and found == NUMBER else found.in_words()}, but "
    )
    message += (
        f"{what[0].lower()}{what[1:]} must be {need}." if what else f"{need} {verb} needed here."
    )
    hint = ""
    if found.leaf == NUMBER and wanted.leaf.form in ("whole", "dice"):
        hint = f"Say how to round it, as in `round_down({text})`. There are also `round_up` and "
        hint += "`round_nearest`."
        if found.is_sequence:
            hint = "Round each value with `round_down`, `round_up` or `round_nearest`."
        elif is_literal:
            hint = "Write a whole number."
        if what.startswith("`") and wanted.leaf == WHOLE:
            kept = str(wanted).replace("whole", "number", 1)
            hint += f" To keep fractions, give {what} the type `{kept}` where it first appears."
    elif found.form == "dice" and wanted.form != "dice":
        hint = f"Dice are only a recipe. To get a result from them, write `roll({text})`."
    elif wanted == FLAG and found.is_numeric:
        hint = "Write `yes` or `no`." if text.isdigit() else f"Compare it, as in `{text} > 0`."
    elif wanted == FLAG and found.is_named:
        hint = "Compare two of them with `is`, as in `place is head`."
    elif found == FLAG and wanted.is_numeric:
        hint = f"To count it as a number, write `(if {text} then 1 else 0)`."
        if text.lower() in ("yes", "no", "true", "false"):
            hint = "Write a number."
        if what.startswith("`"):
            hint += f" If {what} should be a yes or no, make it a `flag` where it first appears."
    elif found == TEXT and wanted.is_numeric and not re.search("[0-9]", text):
        hint = "Text can't be added up or joined. Keep numbers in values of their own."
    elif found == TEXT and not wanted.is_sequence:
        hint = "Leave out the quotes."
    elif wanted == TEXT:
        hint = f'For text, write it in double quotes: "{text}".'
    elif found.form == "per" and wanted.is_numeric and found.keys and found.keys.members:
        hint = f"Pick one, as in `{text}[{found.keys.members[0].key}]`, or use `sum` or `min`."
    elif found.form == "list" and not wanted.is_sequence:
        hint = f"Pick one item, as in `{text}[1]`, or use a function such as `sum` or `max`."
    elif wanted.form == "list" and not found.is_sequence:
        hint = f"For a list of one, write `[{text}]`."
    elif wanted.form == "per" and wanted.keys:
        hint = f"Name each {wanted.keys.name}, as in `[{_mapping(wanted.keys)}]`."
    elif found.form == "kind" and not wanted.is_named:
        hint = f"Read one of its fields, by writing `{text}.` and the field's name."
    elif found.form == "choice" and wanted.is_numeric:
        hint = f"For its place in the order, write `rank({text})`. For other numbers, use a table."
    elif wanted.is_named and wanted.members:
        hint = f"The choices are {listing(wanted.positions)}."
    return Diagnostic(message, span, hint or f"Write {need} here.")


def fraction_of_dice(dice: Span, formula: Span) -> Diagnostic:
    text = formula.source.text
    rolled = f"{text[formula.start : dice.start]}roll({dice.text}){text[dice.end : formula.end]}"
    return Diagnostic(
        f"`{dice.brief}` is dice, which can't be divided or mixed with a fraction.",
        dice,
        f"Roll them first, and round the result, as in `round_down({shorten(rolled)})`.",
    )


def half_comparison(first: tree.Binary, both: tree.Binary) -> Diagnostic:
    value, members = first.left.span.brief, f"[{first.right.span.brief}, {both.right.span.brief}]"
    return Diagnostic(
        f"Each side of `{both.operator}` must be a whole comparison.",
        both.right.span,
        f"Write `{value} {'in' if first.operator == '==' else 'not in'} {members}`.",
    )


def hyphenated_name(span: Span) -> Diagnostic:
    return Diagnostic(
        "In a formula, `-` always subtracts.", span, f"Write `{name_key(span.brief)}`."
    )


def range_for_value(span: Span, wanted: Type | None) -> Diagnostic:
    low, high = re.findall("[0-9]+", span.brief + " 0")[:2]
    hint = "Write one number. To subtract, put spaces around the `-`."
    if wanted and wanted.form == "list":
        hint = f"For every number in it, write `{low} to {high}`."
    elif not wanted or wanted.form == "dice":
        hint = f"For a roll in that range, write dice such as `d6`, or `die({low} to {high})`."
    return Diagnostic(f"`{span.brief}` is a range, which only a table's key can be.", span, hint)


def list_without_commas(span: Span, names: Sequence[str]) -> Diagnostic:
    return Diagnostic(
        "Several names in a cell are separated by commas.",
        span,
        f"Write `{shorten(', '.join(names))}`.",
    )


def maybe_decimal_comma(node: tree.Call) -> Diagnostic:
    return Diagnostic(
        f"Each comma here starts another value, so `{node.name.key}` gets {len(node.arguments)}.",
        node.span,
        "For a decimal, write a dot, as in `1.5`. Otherwise put a space after the comma.",
        severity="warning",
    )


def _mapping(keys: Type) -> str:
    pairs = [f"{member.key} = 1" for member in keys.members[:3]]
    return ", ".join(pairs + ["..."] * (len(keys.members) > 3))


def unlike(span: Span, found: Type, other: Span, wanted: Type) -> Diagnostic:
    hint = "Both must be the same sort of value."
    if TEXT in (found, wanted) and (found.is_named or wanted.is_named):
        hint = "The names of members and entries have no quotes."
    elif "dice" in (found.form, wanted.form):
        hint = "Dice are only a recipe. To get a result from them, write `roll(...)`."
    elif {found.form, wanted.form} & {"list", "per"}:
        hint += " To ask whether a list has a value, write `in`."
    return Diagnostic(
        f"`{span.brief}` is {found.in_words()}, but `{other.brief}` is {wanted.in_words()}.",
        span,
        hint,
    )


def unordered(span: Span, found: Type) -> Diagnostic:
    if found.form == "kind":
        return Diagnostic(
            f"The entries of `{found.name}` have no larger or smaller.",
            span,
            "Compare one of their fields, as in `armor.soak >= 4`, or test for one with `is`.",
        )
    if found.form in ("dice", "list", "per"):
        return wrong_type(span, found, NUMBER)
    return Diagnostic(
        f"`{span.brief}` is {found.in_words()}, which has no larger or smaller.",
        span,
        "Only numbers and the members of a choice have an order. To test this, write `is`.",
    )


def not_a_value(node: tree.Node) -> Diagnostic:
    if isinstance(node, tree.Binding):
        return Diagnostic(
            "A single `=` sets a value.", node.span, "To compare, write `==` or `is`."
        )
    return Diagnostic(
        f"`{node.span.brief}` can only be the key of a row or column.",
        node.span,
        "Write a plain value here.",
    )


def division_by_zero(span: Span) -> Diagnostic:
    return Diagnostic("This divides by zero.", span, "Divide by any other number.")


def list_plus_item(span: Span) -> Diagnostic:
    return Diagnostic(
        f"`+` joins a list only to another list, and `{span.brief}` isn't one.",
        span,
        f"To add it as an item, write `[{span.brief}]`. For the list's total, use `sum(...)`.",
    )


def in_needs_list(span: Span, found: Type) -> Diagnostic:
    return Diagnostic(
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
        f"`{span.brief}` is {found.in_words()}, but a list is needed here.", span, hint
    )


def always_empty(span: Span) -> Diagnostic:
    return Diagnostic("This list is always empty.", span, "Put at least one value in it.")


def half_named_list(span: Span) -> Diagnostic:
    return Diagnostic(
        "Only some of these values have a name.",
        span,
        "Name all of them, as in `[head = 4, body = 6]`, or none. To compare, write `==`.",
    )


def given_twice(name: tree.Name) -> Diagnostic:
    return Diagnostic(f"`{name.spelling}` is given twice.", name.span, "Take one of them out.")


def members_missing(span: Span, keys: Type, missing: Iterable[str]) -> Diagnostic:
    return Diagnostic(
        f"This has no value for {listing(missing, 'or')}.",
        span,
        f"Give one for every {keys.name}, or a single value for them all.",
    )


def no_positions(span: Span, found: Type) -> Diagnostic:
    return Diagnostic(
        f"Square brackets pick an item from a list, but this is {found.in_words()}.",
        span,
        "For one value for each member of a choice, use a type such as `whole per location`.",
    )


def position_below_one(span: Span) -> Diagnostic:
    return Diagnostic(
        "Positions count from 1.", span, "The first item is `xs[1]`, and the last `xs[length(xs)]`."
    )


def one_value_needed(cell: tree.Cell, wanted: Type, what: str) -> Diagnostic:
    text = cell.span.brief
    if not cell.parts:
        return Diagnostic(f"{what} has no value.", cell.span, f"Give {wanted.in_words()}.")
    if text.lstrip("+-−").rstrip("%").replace(",", "").isdigit():
        return Diagnostic(
            "A number can't have a comma in it.",
            cell.span,
            f"Write `{text.replace(',', '.', 1)}` for a decimal, or `{text.replace(',', '')}` for "
            "thousands. In a list, put a space after each comma.",
        )
    return Diagnostic(
        f"{what} takes one value, but here are {len(cell.parts)}.",
        cell.span,
        f"Keep one of them. To allow several, its type must be `list of {wanted}`.",
    )


def no_fields(node: tree.FieldAccess, found: Type) -> Diagnostic:
    return Diagnostic(
        f"`{node.owner.span.brief}` is {found.in_words()}, which has no fields.",
        node.name.span,
        "Only the entries of a `kind`, and the result of a procedure, have fields.",
    )


def unknown_field(name: tree.Name, kind: str, fields: Collection[str]) -> Diagnostic:
    hint = choices(name.key, fields, "Its fields are")
    return Missing(
        f"The kind `{kind}` has no field called `{name.spelling}`.",
        name.span,
        hint or f"Add it under `kind {kind}:`.",
    )


def unknown_function(name: tree.Name, scope: Scope, built_in: Iterable[str]) -> Diagnostic:
    book = scope.catalog.book
    known = [*built_in, *book.functions, *book.procedures]
    hint = _FUNCTIONS_FROM_ELSEWHERE.get(name.key)
    if scope.has_value(name.key):
        hint = "It is a value. To multiply, write `*`; to pick from a list, write `[1]`."
    return Missing(
        f"There is no function or table called `{name.spelling}`.",
        name.span,
        hint or suggestion(name.key, known, "Declare it as a `table` or with `define`."),
    )


def argument_count(node: tree.Call, shape: str) -> Diagnostic:
    count = len(node.arguments)
    hint = f"It is written `{shape}`."
    if node.name.key in ("sum", "count", "any", "all", "length", "die") and count > 1:
        hint += f" Put the values in a list: `{node.name.key}([a, b])`."
    elif re.search("[0-9],[0-9]", node.span.text):
        hint += " A decimal has a dot, as in `1.5`."
    return Diagnostic(
        f"`{node.name.spelling}` can't take {count} value{'s' * (count != 1)}.", node.span, hint
    )


def named_argument(argument: tree.Binding, function: tree.Name) -> Diagnostic:
    return Diagnostic(
        f"`{function.spelling}` takes its values in order, without names.",
        argument.span,
        f"Leave out `{argument.name.spelling} =`. To compare, write `==`.",
    )


def unnamed_argument(span: Span, procedure: tree.Name, inputs: Collection[str]) -> Diagnostic:
    return Diagnostic(
        f"Each value for the procedure `{procedure.spelling}` needs the name of its input.",
        span,
        f"Write it like this: `{next(iter(inputs), 'name')} = {span.brief}`.",
    )


def unknown_port(
    name: tree.Name, procedure: tree.Name, role: str, known: Collection[str]
) -> Diagnostic:
    return Missing(
        f"`{procedure.spelling}` has no {role} or track called `{name.spelling}`.",
        name.span,
        choices(name.key, known, "It has"),
    )


def arguments_missing(node: tree.Call, ports: Sequence[Slot]) -> Diagnostic:
    hint = f"Add `{ports[0].key} = ...`."
    if any(port.role == "track" for port in ports):
        hint += " A call passes every track, or the track would start afresh each time."
    return Diagnostic(
        f"This call to `{node.name.spelling}` leaves out {listing(port.key for port in ports)}.",
        node.name.span,
        hint,
    )


def call_used_whole(node: tree.Call, ports: Iterable[Slot | tree.Slot]) -> Diagnostic:
    name = node.name.spelling
    output = next((port.name.key for port in ports if port.role == "output"), "hp")
    return Diagnostic(
        f"The procedure `{name}` gives all its outputs at once, and not a single value.",
        node.name.span,
        f"Say which one you want, as in `{name}(...).{output}`. For several, give the call a new "
        f"name, as in `result = {name}(...)`, and then read `result.{output}`.",
    )


def cannot_call_here(name: tree.Name) -> Diagnostic:
    return Diagnostic(
        f"`{name.spelling}` is a procedure, so only a step or a modifier can call it.",
        name.span,
        "Move the call into a step.",
    )


def cannot_roll_here(name: tree.Name) -> Diagnostic:
    return Diagnostic(
        f"`{name.spelling}` can be used only in a step or a modifier.",
        name.span,
        "Keep the dice themselves here, such as `d6`, and roll them in a step.",
    )


def number_for_dice(node: tree.Node, value: Expr) -> Diagnostic:
    text = node.span.brief
    hint = "If it has been rolled already, use it as it is. If it should hold dice, give it the "
    hint += f"type `dice`. For a die with that many sides, write `die(1 to {text})`."
    if isinstance(value, Const) and value.type == WHOLE:
        hint = f"Did you mean `d{text}`?"
    return Diagnostic(f"`{text}` is a number, but dice are needed here.", node.span, hint)


def cannot_sum(span: Span, found: Type) -> Diagnostic:
    return Diagnostic(
        f"`sum` adds up numbers, but this is {found.in_words()}.",
        span,
        "To find how many are yes, use `count`." if found.inner == FLAG else "",
    )


def flags_needed(node: tree.Call, found: Type) -> Diagnostic:
    name, items = node.name.key, node.arguments[0].span
    return Diagnostic(
        f"`{name}` needs a list of yes and no, but this is {found.in_words()}.",
        items,
        f"Test each item, as in `{name}([x >= 5 for x in {items.brief}])`."
        + " For the number of items, use `length`." * (name == "count"),
    )


def no_rank(span: Span, found: Type) -> Diagnostic:
    return Diagnostic(
        f"`{span.brief}` is {found.in_words()}, which has no rank.",
        span,
        "`rank` gives the place of a member in its `choice`.",
    )


def impossible_chance(span: Span) -> Diagnostic:
    return Diagnostic(
        "A chance runs from 0 to 1, which is 100%.",
        span,
        f"Did you mean `{span.brief}%`?"
        if span.text.isdigit()
        else "Write it like `30%` or `1/3`.",
    )
