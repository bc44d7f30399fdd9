"""Mistakes in calling functions, tables and procedures."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING

from rulelang.check.checked import Const, Expr, Slot
from rulelang.check.mistakes import Missing
from rulelang.check.types import FLAG, WHOLE, Type
from rulelang.diagnostics import Diagnostic, Span
from rulelang.names import choices, counted, listing, suggestion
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


def unknown_function(name: tree.Name, scope: Scope, built_in: Iterable[str]) -> Diagnostic:
    book = scope.catalog.book
    known = [*built_in, *book.functions, *book.procedures]
    hint = _FUNCTIONS_FROM_ELSEWHERE.get(name.key)
    if scope.has_value(name.key):
        hint = "It is a value. To multiply, write `*`; to pick from a list, write `[1]`."
    return Missing(
        "unknown-function",
        f"There is no function or table called `{name.spelling}`.",
        name.span,
        hint or suggestion(name.key, known, "Declare it as a `table` or with `define`."),
    )


def argument_count(node: tree.Call, shape: str) -> Diagnostic:
    count = len(node.arguments)
    hint = f"It is written `{shape}`."
    if node.name.key == "count" and count == 2:
        items, wanted = (argument.span.brief for argument in node.arguments)
        hint += f" To count one value in a list, write `count([x == {wanted} for x in {items}])`."
    if node.name.key in ("sum", "count", "any", "all", "length", "die") and count > 1:
        hint += f" Put several values in a list: `{node.name.key}([a, b])`."
    elif re.search("[0-9],[0-9]", node.span.text):
        hint += " A decimal has a dot, as in `1.5`."
    return Diagnostic(
        "argument-count",
        f"`{node.name.spelling}` can't take {counted(count, 'value')}.",
        node.span,
        hint,
    )


def named_argument(argument: tree.Binding, function: tree.Name) -> Diagnostic:
    return Diagnostic(
        "named-argument",
        f"`{function.spelling}` takes its values in order, without names.",
        argument.span,
        f"Leave out `{argument.name.spelling} =`. To compare, write `==`.",
    )


def unnamed_argument(span: Span, procedure: tree.Name, inputs: Collection[str]) -> Diagnostic:
    return Diagnostic(
        "unnamed-argument",
        f"Each value for the procedure `{procedure.spelling}` needs the name of its input.",
        span,
        f"Write it like this: `{next(iter(inputs), 'name')} = {span.brief}`.",
    )


def unknown_port(
    name: tree.Name, procedure: tree.Name, role: str, known: Collection[str]
) -> Diagnostic:
    return Missing(
        "unknown-port",
        f"`{procedure.spelling}` has no {role} or track called `{name.spelling}`.",
        name.span,
        choices(name.key, known, "It has") or f"Declare it there with `{role}`.",
    )


def arguments_missing(node: tree.Call, ports: Sequence[Slot]) -> Diagnostic:
    hint = f"Add `{ports[0].key} = ...`."
    if any(port.role == "track" for port in ports):
        hint += " A call passes every track, or the track would start afresh each time."
    return Diagnostic(
        "arguments-missing",
        f"This call to `{node.name.spelling}` leaves out {listing(port.key for port in ports)}.",
        node.name.span,
        hint,
    )


def call_used_whole(node: tree.Call, ports: Iterable[Slot | tree.Slot]) -> Diagnostic:
    name = node.name.spelling
    output = next((port.name.key for port in ports if port.role == "output"), "hp")
    return Diagnostic(
        "call-used-whole",
        f"The procedure `{name}` gives all its outputs at once, and not a single value.",
        node.name.span,
        f"Say which one you want, as in `{name}(...).{output}`. For several, give the call a new "
        f"name, as in `result = {name}(...)`, and then read `result.{output}`.",
    )


def cannot_call_here(name: tree.Name) -> Diagnostic:
    return Diagnostic(
        "cannot-call-here",
        f"`{name.spelling}` is a procedure, so only a step or a modifier can call it.",
        name.span,
        "Move the call into a step.",
    )


def cannot_roll_here(name: tree.Name) -> Diagnostic:
    return Diagnostic(
        "cannot-roll-here",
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
    return Diagnostic(
        "number-for-dice", f"`{text}` is a number, but dice are needed here.", node.span, hint
    )


def cannot_sum(span: Span, found: Type) -> Diagnostic:
    return Diagnostic(
        "cannot-sum",
        f"`sum` adds up numbers, but this is {found.in_words()}.",
        span,
        "To find how many are yes, use `count`." if found.inner == FLAG else "",
    )


def flags_needed(node: tree.Call, found: Type) -> Diagnostic:
    name, items = node.name.key, node.arguments[0].span
    return Diagnostic(
        "flags-needed",
        f"`{name}` needs a list of yes and no, but this is {found.in_words()}.",
        items,
        f"Test each item, as in `{name}([x >= 5 for x in {items.brief}])`."
        + " For the number of items, use `length`." * (name == "count"),
    )


def whole_list_compared(node: tree.Call, test: tree.Binary) -> Diagnostic:
    items = test.left.span.brief
    each = f"[x {test.operator} {test.right.span.brief} for x in {items}]"
    return Diagnostic(
        "whole-list-compared",
        f"This compares all of `{items}` at once, but `{node.name.key}` needs a test of each item.",
        test.span,
        f"Write `{node.name.key}({each})`.",
    )


def no_rank(span: Span, found: Type) -> Diagnostic:
    return Diagnostic(
        "no-rank",
        f"`{span.brief}` is {found.in_words()}, which has no rank.",
        span,
        "`rank` gives the place of a member in its `choice`.",
    )


def impossible_chance(span: Span) -> Diagnostic:
    return Diagnostic(
        "impossible-chance",
        "A chance runs from 0 to 1, which is 100%.",
        span,
        f"Did you mean `{span.brief}%`?"
        if span.text.isdigit()
        else "Write it like `30%` or `1/3`.",
    )


def maybe_decimal_comma(node: tree.Call) -> Diagnostic:
    return Diagnostic(
        "maybe-decimal-comma",
        f"Each comma here starts another value, so `{node.name.key}` gets {len(node.arguments)}.",
        node.span,
        "For a decimal, write a dot, as in `1.5`. Otherwise put a space after the comma.",
        severity="warning",
    )
