"""Mistakes in `change` and `remove`, in placing steps, and between several bases."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from attrs import evolve

from rulelang.check.messages.base import DECLARED_WITH, unknown
from rulelang.diagnostics import Diagnostic, Source, Span, write
from rulelang.names import listing, shorten
from rulelang.program import merged
from rulelang.syntax import tree
from rulelang.syntax.fixes import (
    Advice,
    across,
    after_formula,
    error,
    keeping,
    suggesting_label,
    take_out,
    word_before,
)


def nothing_extended(span: Span, word: str) -> Diagnostic:
    message = f"`{word}` works on the rules that a file extends, and this one extends none."
    hint = 'Add a line such as `extends "armor-value"`, or edit the declaration itself.'
    return error("nothing-extended", message, span.part(0, len(word)), hint)


def change_in_new_procedure(span: Span, name: tree.Name) -> Diagnostic:
    message = f"`{name.spelling}` is a new procedure, so it has nothing to change or remove."
    hint = "To alter a procedure of the base, start with `change procedure` and its name there."
    return error("change-in-new-procedure", message, span.part(0, len("change")), hint)


def not_in_base(name: tree.Name, what: str, known: Collection[str], is_removal: bool) -> Diagnostic:
    keyword = word_before(name.span)
    change = keyword if what == "field" else keyword and word_before(keyword)
    advice: Advice = "To add one, leave out `change`."
    if is_removal:
        advice = None if known else "Take this line out."
    elif what == "step":
        advice = "To add one, leave out `change`, and say which step it comes `before` or `after`."
    elif change:
        advice = take_out(change, "To add one, leave out `change`")
    message = f"The base has no {what} called `{name.spelling}`."
    hint = f"It has {listing(known, most=12)}." if known else None
    return error("not-in-base", message, name.span, hint, advice).suggesting(known)


def changed_twice(name: tree.Name, first: tree.Name) -> Diagnostic:
    message = f"This file already gives `{name.spelling}`, on line {first.span.line}."
    return error("changed-twice", message, name.span, "Say it in one place only.")


def said_two_ways(what: str, first: Span, second: Span) -> Diagnostic:
    message = f"This file already gives {what} as `{first.brief}`, on line {first.line}."
    is_bracketed = after_formula(second).start > second.end
    text = f"({second.text})" if is_bracketed else second.text
    later = keeping(
        write(first, text, f"For this one to count, write {{}} on line {first.line} too")
    )
    return error("said-two-ways", message, second, "Say it in one place only.", later)


def bases_disagree(
    path: tuple[str, ...], first: Any, second: Any, about: str, document: tree.Document
) -> Diagnostic:
    """`path` leads to the thing from `Declarations`. A side that removed it is None."""
    spans = [_written_at(side) for side in (first, second) if side is not None]
    notes = [line for s in spans for line in (f"{s}:", f"  {quoted_line(s)}")]
    kept = first or second
    word = getattr(kept, "role", None) or DECLARED_WITH.get(type(kept)) or path[-2][:-1]
    name = f'"{path[-1]}"' if word == "until" else path[-1]
    thing, change, removal = f"the {word} `{name}`", f"`change {word} {name}`", f"{word} {name}"
    match path:
        case ("entries", kind, entry):
            thing, removal = f"the {kind} `{entry}`", f"{kind} {entry}"
            change = f"`change {removal}:` and the fields that you want"
        case ("entries", kind, entry, "like"):
            thing, change = f"what `{entry}` is like", f"`change {kind} {entry} like ...`"
        case ("entries", kind, entry, "written", field):
            thing = f"the `{field}` of `{entry}`"
            change = f"`change {kind} {entry}:` and under it `{field} = ...`"
        case ("kinds", kind, "fields", field):
            change = f"`change kind {kind}:` and under it `{field} = ...`"
        case ("kinds", kind, "procedure"):
            thing, change = f"what `{kind}` is for", f"`change kind {kind} for ...`"
        case ("procedures", battle):
            thing, removal = f"the battle `{battle}`", f"battle {battle}"
            change = f"`change {removal}:` and the lines that you want"
        case ("procedures", battle, "order" | "sides" | "given" as part, *key):
            start = " ".join([part.removesuffix("s"), *key])
            thing = f"`{start}` in `{battle}`"
            change = f"`change battle {battle}:` and under it `{start} ...`"
        case ("procedures", procedure, _, _):
            thing += f" of `{procedure}`"
            written = f"`change until ... {name}`" if word == "until" else change
            written = f"`change step {name} after ...`" if about == "place" else written
            change = f"`change procedure {procedure}:` and under it {written}"
    message, hint = f"Two bases disagree on {thing}.", f"Settle it in this file, with {change}."
    if about == "name":
        message = f"Two bases each declare a different `{path[-1]}`."
        hint = "Rename one, or declare it once in a file that both extend."
    elif about == "place":
        message = f"Another base reorders the steps that {thing} was placed among."
    elif len(spans) == 1:
        message = f"One base removes {thing}, and another changes it."
        hint = f"Settle it in this file: keep it with {change}, or drop it with `remove {removal}`."
    line = extends_line(document, spans[-1].source)
    return evolve(error("bases-disagree", message, line, hint), notes=tuple(notes))


def _written_at(node: Any) -> Span:
    if isinstance(node, merged.Entry):
        fields = (each.field.span for each in node.written.values())
        return next((s for s in fields if s.source is not node.name.span.source), node.name.span)
    node = getattr(node, "declaration", node)
    span: Span = getattr(node, "field", getattr(node, "name", node)).span
    return span


def quoted_line(span: Span) -> str:
    return shorten(span.source.line(span.line).strip(), 74)


def extends_line(document: tree.Document, base: Source) -> Span:
    """The one that names this base, or else the last."""
    lines = document.headings("extends")
    named = (line for line in lines if base.name.endswith(line.text.lstrip("./")))
    return next(named, lines[-1]).span


def wrong_role(name: tree.Name, role: str) -> Diagnostic:
    keyword = word_before(name.span)
    advice: Advice = f"Alter it with `change {role}`, or add this under another name."
    if keyword and "table" not in (role, keyword.text.lower()):
        advice = write(keyword, role, f"Write {{}} in place of `{keyword.text}`")
    message = f"In the base, `{name.spelling}` is declared with `{role}`."
    return error("wrong-sort", message, name.span, advice)


def cannot_remove(what: tree.Name, known: Iterable[str]) -> Diagnostic:
    message = f"`remove {what.spelling}` can't be used like this."
    hint = (
        "At the left margin it drops an entry, as in `remove armor leather`. Inside `change "
        "procedure` it drops a part, as in `remove step NAME`, `remove modifier NAME` or `remove "
        'until "label"`.'
    )
    return error("cannot-remove", message, what.span, hint).suggesting(known)


def no_such_until(label: tree.Literal, known: Collection[str]) -> Diagnostic:
    message = f"The base has no `until` labelled `{label.value}`."
    hint = f"Its labels are {listing(known, most=12)}." if known else "It has no `until` at all."
    problem = error("not-in-base", message, label.span, hint)
    return suggesting_label(problem, str(label.value), known)


def repeated_until(node: tree.Until, label: str) -> Diagnostic:
    message = f"Another `until` is already labelled `{label}`."
    hint = "Give this one another label, or join the two conditions with `or`."
    return error("declared-twice", message, node.span, hint)


def step_without_body(step: tree.Step, in_base: bool) -> Diagnostic:
    name = step.name
    advice: Advice = "Add a colon and its lines."
    if in_base:
        heading = across(step.span, name.span)
        advice = write(heading, f"change {heading.text}", "To move the base's step, write {}")
    message = f"The step `{name.spelling}` has nothing in it."
    return error("step-without-body", message, name.span, advice)


def step_needs_place(name: tree.Name, steps: Sequence[tree.Step]) -> Diagnostic:
    """No place is offered: after the last step, most changes to damage would come too late."""
    names = [step.name.spelling for step in steps]
    message = f"The new step `{name.spelling}` needs a place among the others."
    hint = (
        f"Say which it comes `before` or `after`, as in `step {name.spelling} before "
        f"{names[-1]}:`. The steps are {listing(names)}."
    )
    return error("step-needs-place", message, name.span, hint)


def no_such_step(name: tree.Name, known: Collection[str]) -> Diagnostic:
    message = f"There is no other step called `{name.spelling}`."
    hint = "Leave the place out."
    return unknown("unknown-step", message, name.span, sorted(known), "The steps are", hint)


def circular_place(name: tree.Name, place: tree.Place) -> Diagnostic:
    message = f"`{name.spelling}` is placed by `{place.step.spelling}`, which has no place yet."
    hint = "Place one of them before or after a step that is already there."
    return error("circular-place", message, place.span, hint)
