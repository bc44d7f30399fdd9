"""Mistakes in formulas."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from rulelang.check.mistakes import Missing, Unrolled, where
from rulelang.check.mistakes.percentages import as_scaling
from rulelang.check.types import FLAG, NUMBER, TEXT, WHOLE, Type
from rulelang.diagnostics import Diagnostic, Span
from rulelang.names import choices, listing, name_key, shorten, suggestion
from rulelang.syntax import tree

if TYPE_CHECKING:
    from rulelang.check.scope import Scope


def unknown_name(name: tree.Name, wanted: Type | None, scope: Scope) -> Diagnostic:
    key, shown, catalog = name.key, name.span.brief, scope.catalog
    values = [*scope.bound, *scope.own_names(), *catalog.book.values]
    if wanted and wanted.is_named and key not in catalog.vocabulary.types:
        members = f"The choices are {listing(wanted.positions)}." if wanted.members else ""
        close = suggestion(key, [*wanted.positions, *values])
        return Missing(
            "unknown-name",
            f"There is no {wanted.name} called `{shown}`.",
            name.span,
            f"{close} {members}".strip(),
        )
    message = f"There is nothing called `{shown}`."
    kinds = [kind for kind, declared in catalog.book.kinds.items() if key in declared.fields]
    if key in catalog.book.functions or key in catalog.book.procedures:
        message, hint = f"`{shown}` needs round brackets after it.", f"Write `{shown}(...)`."
    elif key in ("roll", "rolls"):
        message, hint = f"`{shown}` needs dice, in brackets.", f"Write `{key}(d6)`, for example."
    elif re.fullmatch("[wtkд][0-9]+", key):
        hint = f"Dice are written with a `d`: `d{key[1:]}`."
    elif (pool := re.fullmatch("(.+?)_?(d[0-9]+)", key)) and (
        len(pool[1]) == 1 or pool[1] in values
    ):
        hint = f"For a number of dice that varies, write `dice({pool[1]}, {pool[2]})`."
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
    return Missing("unknown-name", message, name.span, hint)


def ambiguous(name: tree.Name, owners: Sequence[Type]) -> Diagnostic:
    return Diagnostic(
        "ambiguous",
        f"`{name.spelling}` could belong to {listing((owner.name for owner in owners), 'or')}.",
        name.span,
        f"Say which, by giving a type to the name that it is for, as in `NAME: {owners[0].name} = "
        f"{name.key}`.",
    )


def value_or_member(name: tree.Name, owner: Type) -> Diagnostic:
    return Diagnostic(
        "value-or-member",
        f"`{name.spelling}` is both a member of `{owner.name}` and a value that holds one.",
        name.span,
        "Give the value another name.",
    )


def wrong_type(
    span: Span, found: Type, wanted: Type, what: str = "", may_roll: bool = True
) -> Diagnostic:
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
            if text.endswith("%"):
                hint = "For a number to roll percentile dice against, leave out the `%`."
        elif scaled := as_scaling(text):
            hint = "A percentage is only a fraction of 1. To change a value by a share of itself, "
            hint += f"multiply and round, as in `round_down({scaled})`."
            return Diagnostic("wrong-type", message, span, hint)
        if what.startswith("`") and wanted.leaf == WHOLE:
            kept = str(wanted).replace("whole", "number", 1)
            hint += f" To keep fractions, give {what} the type `{kept}` where it first appears."
    elif found.form == "dice" and wanted.form != "dice":
        if may_roll or not what.startswith("`"):
            hint = f"Dice are only a recipe. To get a result from them, write `roll({text})`."
            return Unrolled("wrong-type", message, span, hint)
        hint = f"Only a step can roll. To keep dice here, give {what} the type `{found}` where it "
        hint += f"is declared, and roll it in a step. Otherwise write {need}."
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
        hint = f"For its place in the order, write `rank({text})`, and for the member before it, "
        hint += f"`{found.name}[rank({text}) - 1]`. For other numbers, use a table."
    elif wanted.is_named and wanted.members:
        hint = f"The choices are {listing(wanted.positions)}."
    return Diagnostic("wrong-type", message, span, hint or f"Write {need} here.")


def roll_left_out(problem: Diagnostic, cause: tree.Assignment) -> Diagnostic:
    assert problem.span
    name, value = cause.target.spelling, cause.value
    parts = list(tree.walk(value))
    rolls = [part for part in parts if isinstance(part, tree.Call) and part.name.key == "roll"]
    bare = [
        part
        for part in parts
        if isinstance(part, tree.DiceLiteral)
        and not any(roll.span.start < part.span.start < roll.span.end for roll in rolls[:9])
    ]
    mended = f"{name} = roll({value.span.text})"
    if rolls:
        is_plain = len(bare) == 1 and isinstance(value, tree.Binary)
        mended = f"{name} = {_with_roll(bare[0].span, value.span)}" if is_plain else "roll(...)"
    return Diagnostic(
        "roll-left-out",
        problem.message,
        problem.span,
        f"Dice are only a recipe, and {where(cause.span, problem.span)} leaves some unrolled. Roll "
        f"them there, as in `{shorten(' '.join(mended.split()))}`. If `{name}` is meant to hold "
        f"dice, write `roll({problem.span.brief})` here.",
    )


def _with_roll(dice: Span, formula: Span) -> str:
    text = formula.source.text
    return f"{text[formula.start : dice.start]}roll({dice.text}){text[dice.end : formula.end]}"


def fraction_of_dice(dice: Span, formula: Span) -> Diagnostic:
    rolled = _with_roll(dice, formula)
    return Diagnostic(
        "fraction-of-dice",
        f"`{dice.brief}` is dice, which can't be divided or mixed with a fraction.",
        dice,
        f"Roll them first, and round the result, as in `round_down({shorten(rolled)})`.",
    )


def half_comparison(first: tree.Binary, both: tree.Binary) -> Diagnostic:
    value, members = first.left.span.brief, f"[{first.right.span.brief}, {both.right.span.brief}]"
    return Diagnostic(
        "half-comparison",
        f"Each side of `{both.operator}` must be a whole comparison.",
        both.right.span,
        f"Write `{value} {'in' if first.operator == '==' else 'not in'} {members}`.",
    )


def maybe_range(node: tree.Binary) -> Diagnostic:
    low, high = node.left.span.brief, node.right.span.brief
    return Diagnostic(
        "maybe-range",
        f"In a formula, `{node.span.brief}` is a subtraction, and not a range.",
        node.span,
        f"To test for a range, write `x in {low} to {high}`. To subtract, write `{low} - {high}`.",
        severity="warning",
    )


def hyphenated_name(span: Span) -> Diagnostic:
    return Diagnostic(
        "hyphenated-name",
        "In a formula, `-` always subtracts.",
        span,
        f"Write `{name_key(span.brief)}`.",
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
        "unlike",
        f"`{span.brief}` is {found.in_words()}, but `{other.brief}` is {wanted.in_words()}.",
        span,
        hint,
    )


def unordered(span: Span, found: Type) -> Diagnostic:
    if found.form == "kind":
        return Diagnostic(
            "unordered",
            f"The entries of `{found.name}` have no larger or smaller.",
            span,
            "Compare one of their fields, as in `armor.soak >= 4`, or test for one with `is`.",
        )
    if found.form in ("dice", "list", "per"):
        return wrong_type(span, found, NUMBER)
    return Diagnostic(
        "unordered",
        f"`{span.brief}` is {found.in_words()}, which has no larger or smaller.",
        span,
        "Only numbers and the members of a choice have an order. To test this, write `is`.",
    )


def not_a_value(node: tree.Node) -> Diagnostic:
    if isinstance(node, tree.Binding):
        return Diagnostic(
            "not-a-value",
            "A single `=` sets a value.",
            node.span,
            "To compare, write `==` or `is`.",
        )
    return Diagnostic(
        "not-a-value",
        f"`{node.span.brief}` can only be the key of a row or column.",
        node.span,
        "Write a plain value here.",
    )


def division_by_zero(span: Span) -> Diagnostic:
    return Diagnostic(
        "division-by-zero", "This divides by zero.", span, "Divide by any other number."
    )


def no_fields(node: tree.FieldAccess, found: Type) -> Diagnostic:
    owner = node.owner.span.brief
    hint = "Only the entries of a `kind`, and the result of a procedure, have fields."
    if found.is_sequence and found.inner.form == "kind":
        hint = f"To read it from each entry, write `[x.{node.name.key} for x in {owner}]`."
    return Diagnostic(
        "no-fields", f"`{owner}` is {found.in_words()}, which has no fields.", node.name.span, hint
    )


def unknown_field(name: tree.Name, kind: str, fields: Collection[str]) -> Diagnostic:
    hint = choices(name.key, fields, "Its fields are")
    return Missing(
        "unknown-field",
        f"The kind `{kind}` has no field called `{name.spelling}`.",
        name.span,
        hint or f"Add it under `kind {kind}:`.",
    )
