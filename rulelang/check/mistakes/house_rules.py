"""Mistakes in `change` and `remove`, and in placing steps."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from rulelang.check.mistakes import Missing
from rulelang.diagnostics import Diagnostic, Span
from rulelang.names import choices, listing, nearest, suggestion
from rulelang.syntax import tree

_TO_ADD_ONE = "To add one, leave out `change`."


def nothing_extended(span: Span, word: str) -> Diagnostic:
    return Diagnostic(
        "nothing-extended",
        f"`{word}` works on the rules that a file extends, and this one extends none.",
        Span(span.source, span.start, span.start + len(word)),
        'Add a line such as `extends "armor-value"`, or edit the declaration itself.',
    )


def change_in_new_procedure(span: Span, name: tree.Name) -> Diagnostic:
    return Diagnostic(
        "change-in-new-procedure",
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
        "not-in-base",
        f"The base has no {what} called `{name.spelling}`.",
        name.span,
        f"Did you mean {listing(close, 'or')}?"
        if close
        else f"{has}{advice}".strip() or "Take this line out.",
    )


def changed_twice(name: tree.Name, first: tree.Name) -> Diagnostic:
    return Diagnostic(
        "changed-twice",
        f"This file already gives `{name.spelling}`, on line {first.span.line}.",
        name.span,
        "Say it in one place only.",
    )


def wrong_role(name: tree.Name, role: str) -> Diagnostic:
    return Diagnostic(
        "wrong-role",
        f"In the base, `{name.spelling}` is declared with `{role}`.",
        name.span,
        f"Write `change {role} {name.spelling}`.",
    )


def cannot_remove(what: tree.Name, kinds: Iterable[str]) -> Diagnostic:
    return Diagnostic(
        "cannot-remove",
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
        "no-such-until",
        f"The base has no `until` labelled `{label.value}`.",
        label.span,
        choices(str(label.value), known, "Its labels are") or "It has no `until` at all.",
    )


def repeated_until(node: tree.Until, label: str) -> Diagnostic:
    return Diagnostic(
        "repeated-until",
        f"Another `until` is already labelled `{label}`.",
        node.span,
        "Give this one another label, or join the two conditions with `or`.",
    )


def step_without_body(name: tree.Name) -> Diagnostic:
    return Diagnostic(
        "step-without-body",
        f"The step `{name.spelling}` has nothing in it.",
        name.span,
        "Add a colon and its lines. To move a step of the base, write `change step`.",
    )


def step_needs_place(name: tree.Name, steps: Sequence[tree.Step]) -> Diagnostic:
    return Diagnostic(
        "step-needs-place",
        f"The new step `{name.spelling}` needs a place among the others.",
        name.span,
        f"Write `step {name.spelling} after {steps[-1].name.spelling}:`, or `before`. The steps "
        f"are {listing(step.name.spelling for step in steps)}.",
    )


def no_such_step(name: tree.Name, known: Collection[str]) -> Diagnostic:
    return Missing(
        "no-such-step",
        f"There is no other step called `{name.spelling}`.",
        name.span,
        choices(name.key, sorted(known), "The steps are") or "Leave the place out.",
    )


def circular_place(name: tree.Name, place: tree.Place) -> Diagnostic:
    return Diagnostic(
        "circular-place",
        f"`{name.spelling}` is placed by `{place.step.spelling}`, which has no place yet.",
        place.span,
        "Place one of them before or after a step that is already there.",
    )
