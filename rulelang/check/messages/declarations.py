"""Mistakes in declarations and types."""

import re
from collections.abc import Collection, Sequence

from attrs import evolve

from rulelang.check.messages.base import absent, where
from rulelang.diagnostics import Diagnostic, Span, write
from rulelang.names import listing
from rulelang.program import types
from rulelang.program.declarations import Vocabulary
from rulelang.program.types import Type
from rulelang.syntax import tree
from rulelang.syntax.fixes import Advice, advised, error, word_before

_TYPES_FROM_ELSEWHERE = {
    **dict.fromkeys(("int", "integer"), "whole"),
    **dict.fromkeys(("float", "decimal", "fraction"), "number"),
    **dict.fromkeys(("bool", "boolean"), "flag"),
    **dict.fromkeys(("str", "string"), "text"),
    **dict.fromkeys(("die", "roll"), "dice"),
}
#: The mistakes in a formula that the types of its arguments can cause.
_ABOUT_TYPES = frozenset({
    "cannot-sum", "dice-compared-unrolled", "extreme-of-dice", "flags-needed", "fraction-of-dice",
    "in-needs-list", "is-for-in", "list-plus-item", "needs-rounding", "no-fields", "no-order",
    "no-positions", "no-rank", "not-a-list", "unlike-types", "unrolled-dice", "whole-list-compared",
    "wrong-type",
})  # fmt: skip


def repeated(name: tree.Name, first: tree.Name) -> Diagnostic:
    advice: Advice = "Take one out, or give it another name."
    if first.span.source is not name.span.source:
        keyword, old = word_before(name.span), word_before(first.span)
        if not keyword:
            advice = "To alter it, move its row under a heading that starts with `change`."
        elif not old or old.text.lower() == keyword.text.lower():
            advice = write(keyword, f"change {keyword.text}", "To alter it, write {}")
        else:
            advice = f"Give this another name, or alter that one with `change {old.brief}`."
    message = f"`{name.spelling}` is already declared, on {where(first.span, name.span)}."
    return error("declared-twice", message, name.span, advice)


def cycle(names: Sequence[tree.Name]) -> Diagnostic:
    path = [name.spelling for name in (*names, names[0])]
    message = f"`{path[0]}` depends on itself" + (f": {' -> '.join(path)}." if names[1:] else ".")
    hint = (
        "Break the circle: work one of them out without the others."
        if names[1:]
        else "Nothing can use itself. To do something several times, use `repeat` in a step."
    )
    return error("circular-definition", message, names[0].span, hint)


def unknown_heading(word: tree.Name, known: Collection[str]) -> Diagnostic:
    message = f"A line can't start with `{word.spelling}` here."
    hint = f"The words that go before quoted text are {listing(known)}."
    return error("unknown-keyword", message, word.span, hint).suggesting(known)


def second_heading(word: tree.Name) -> Diagnostic:
    message = f"A file has only one `{word.key}` line."
    return error("second-heading", message, word.span, "Take one out.")


def built_in_type_name(name: tree.Name) -> Diagnostic:
    message = f"`{name.key}` is already a built-in type."
    return error("built-in-type-name", message, name.span, "Choose another name.")


def kind_named_like_keyword(name: tree.Name) -> Diagnostic:
    message = f"A kind can't be called `{name.key}`, since that word starts a declaration."
    return error("kind-named-like-keyword", message, name.span, "Choose another name.")


def unknown_type(written: tree.TypeName, vocabulary: Vocabulary) -> Diagnostic:
    name, known = written.name, [*types.BUILT_IN, *vocabulary.types]
    message = f"There is no type called `{written.span.brief if written.of else name.spelling}`."
    problem = absent("unknown-type", message, name.span)
    advice: Advice
    if written.of and name.key != "array":
        advice = "Only `list` and `dice` are followed by `of`."
    elif name.key in ("list", "array"):
        advice = "Say what the list holds, as in `list of whole`."
    elif name.key in ("percent", "percentage"):
        advice = write(name.span, "number", "Write {}, and give its values their `%` sign")
    elif name.key in _TYPES_FROM_ELSEWHERE:
        advice = write(name.span, _TYPES_FROM_ELSEWHERE[name.key])
    elif name.key in vocabulary.owners and (colon := _colon_before(name.span)):
        advice = write(
            colon, f" = {name.spelling}", "To give a value, write {} in place of the colon"
        )
    else:
        hint = (
            f"Declare it with `choice` or `kind`. The types so far are {listing(known, most=12)}."
        )
        return advised(problem, hint).suggesting(known)
    return advised(problem, advice)


def _colon_before(name: Span) -> Span | None:
    """The name with its colon, if nothing but a description follows."""
    line, column = name.source.line(name.line), name.column - 1
    colon = re.search(r" ?: *$", line[max(0, column - 20) : column])
    is_last = line[column + len(name.text) :].lstrip()[:1] in '"“#'
    return Span(name.source, name.start - len(colon[0]), name.end) if colon and is_last else None


def per_needs_choice(name: tree.Name, known: Collection[str]) -> Diagnostic:
    message = f"`per` needs a choice or a kind, and there is none called `{name.spelling}`."
    hint = f"Declare it, as in:\n  choice {name.key}: first, second"
    return absent("per-needs-choice", message, name.span, hint).suggesting(known)


def slot_needs_type(node: tree.Slot) -> Diagnostic:
    name = node.name.spelling
    message = f"`{name}` needs a type or a starting value."
    hint = f"Give it one, as in `{name}: whole` or `{name} = 0`."
    return absent("missing-type", message, node.name.span, hint)


def option_needs_value(name: tree.Name) -> Diagnostic:
    message = f"The option `{name.spelling}` needs a value."
    hint = "Add `=` and the value that it has unless someone switches it."
    return error("option-needs-value", message, name.span, hint)


def empty_list_needs_type(name: tree.Name) -> Diagnostic:
    message = f"I can't tell what the list `{name.spelling}` will hold."
    hint = f"Give it a type, as in `{name.spelling}: list of whole = []`."
    return error("missing-type", message, name.span, hint)


def bounds_on_non_number(span: Span, found: Type) -> Diagnostic:
    message = f"`from` and `to` are for numbers, but this is {found.in_words()}."
    hint = "Leave them out. A `require` in a step can refuse other values."
    return error("bounds-on-non-number", message, span, hint)


def field_bound_reads_field(name: tree.Name) -> Diagnostic:
    message = f"The bounds of the field `{name.spelling}` can't depend on another field."
    hint = "Use a number, a define or an option."
    return error("field-bound-reads-field", message, name.span, hint)


def in_formula_call(
    problem: Diagnostic, node: tree.Define, given: Sequence[Type], call: Span
) -> Diagnostic:
    if problem.notes or not problem.span or problem.code not in _ABOUT_TYPES:
        return problem
    arguments = ", ".join(
        f"`{parameter.name.spelling}` as {found.in_words()}"
        for parameter, found in zip(node.parameters or (), given, strict=True)
    )
    note = f"The call on {where(call, problem.span)} gives {arguments}."
    return evolve(problem, notes=(note,))
