"""Mistakes in modifiers."""

from collections.abc import Iterable, Sequence

from rulelang.check.messages.base import absent, where
from rulelang.diagnostics import Diagnostic, Span
from rulelang.names import listing
from rulelang.program.info import Adjustment, Setter
from rulelang.program.types import Type
from rulelang.syntax import tree
from rulelang.syntax.fixes import error


def statement_in_modifier(span: Span) -> Diagnostic:
    first_line = span.part(0, len(span.text.splitlines()[0]))
    message = "A modifier can only set values."
    hint = (
        "For a condition, end the line with `when`, as in `damage += 2 when angry`. Anything more "
        "belongs in a `step`."
    )
    return error("statement-in-modifier", message, first_line, hint)


def modifies_nothing(name: tree.Name, known: Iterable[str]) -> Diagnostic:
    message = f"There is no value called `{name.spelling}` for this modifier to change."
    hint = "A modifier changes an input, or a value that a step sets."
    return absent("modifies-nothing", message, name.span, hint).suggesting(known)


def place_needed(
    modifier: tree.Modifier,
    target: tree.Name,
    is_track: bool,
    setters: Sequence[Setter],
    steps: Sequence[tree.Step],
) -> Diagnostic:
    why = "is a track" if is_track else "is set in several places"
    step = (setters[-1].step if setters else steps[-1]).name.spelling
    candidates = tuple(
        f"In step {step.name.spelling}, {where(line.span, target.span)}: {line.span.brief}"
        for step, line in setters[:8]
    )
    return Diagnostic(
        "place-needed",
        f"`{target.spelling}` {why}, so I can't tell when this modifier applies.",
        target.span,
        f"Give it a place, as in `modifier {modifier.name.spelling} after {step}:`, or `before`.",
        candidates or (f"The steps are {listing(step.name.spelling for step in steps)}.",),
    )


def group_only_adds(span: Span, group: tree.Name) -> Diagnostic:
    message = "A modifier in a group can only add to a plain value or take from it."
    hint = f"Use `+=` or `-=`, or leave out `as {group.spelling}`."
    return error("group-only-adds", message, span, hint)


def group_needs_number(name: tree.Name, found: Type) -> Diagnostic:
    message = f"A group keeps its largest bonus, but `{name.spelling}` is {found.in_words()}."
    return error("group-needs-number", message, name.span, "Use a group only on numbers.")


def group_in_two_places(member: Adjustment, first: tree.Modifier) -> Diagnostic:
    modifier, target = member.modifier, member.assignment.target
    message = (
        f"`{modifier.name.spelling}` and `{first.name.spelling}` are in one group, but change "
        f"`{target.spelling}` at different places."
    )
    hint = "Give them the same place, so that they can be compared."
    return error("group-in-two-places", message, modifier.name.span, hint)
