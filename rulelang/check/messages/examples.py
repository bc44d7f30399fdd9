"""Mistakes in examples."""

import re
from collections.abc import Collection, Sequence

from rulelang.check.messages.base import ANYTHING, absent, located, unknown
from rulelang.diagnostics import Diagnostic, Fault, Span, write
from rulelang.names import choices, listing, shorten, suggestion
from rulelang.program.nodes import Slot
from rulelang.syntax import tree
from rulelang.syntax.fixes import Advice, across, error, start_of, suggesting_label, word_before


def unknown_procedure(node: tree.Example, known: Collection[str]) -> Diagnostic:
    if not node.procedure:
        message = "There is no procedure for this example to run."
        return absent("unknown-procedure", message, node.span, "Add one.", needs=ANYTHING)
    message = f"There is no procedure called `{node.procedure.spelling}`."
    span = node.procedure.span
    return unknown("unknown-procedure", message, span, known, "The procedures are", "Add one.")


def fight_without_until(procedure: str) -> Fault:
    message = f"`{procedure}` has no `until`, so a fight would have no end."
    hint = "Add a track and an ending to the procedure:\n  track hp = 12\n  until hp <= 0"
    return Fault("fight-without-until", message, hint)


def unfixable(name: str, rolls: int, fixable: Sequence[str]) -> Fault:
    hint = f"The rolls that can be fixed are {listing(fixable)}." if fixable else ""
    if rolls:
        message = f"`{shorten(name)}` comes from {rolls} rolls, so I can't tell which one to fix."
        hint = f"Give each roll a line and a name of its own. {hint}".strip()
        return Fault("several-rolls", message, hint)
    message = f"No line of a step sets `{shorten(name)}` from a roll."
    hint = hint or "Only a line such as `attack_roll = roll(d20)` can be fixed, and there is none."
    return Fault("unknown-roll", message, suggestion(name, fixable, hint))


def unknown_roll(
    fault: Fault, path: Sequence[tree.Name], lacking: tree.Name, fixable: Sequence[str]
) -> Diagnostic:
    if fault.code != "unknown-roll":
        return located(fault, lacking.span, lacking.key)
    return located(fault, across(path[0].span, path[-1].span), lacking.key).suggesting(fixable)


def _in_its_place(name: tree.Name, keyword: str, sign: str, purpose: str) -> Advice:
    """A line with other settings on it has to be split by hand."""
    old, span = word_before(name.span), name.span
    rest = span.source.line(span.line)[span.column - 1 + len(span.text) :].partition("#")[0]
    equals = re.match(r"\s*=(?![^=]*(?:=|\bthen\b))", rest)
    if not old or not equals:
        return f"{purpose} on a line of its own, as in `{keyword} {name.spelling} {sign} ...`."
    start = Span(span.source, old.start, span.end + equals.end())
    return write(start, f"{keyword} {span.text} {sign}", f"{purpose} with {{}}")


def given_roll(name: tree.Name) -> Diagnostic:
    message = f"`{name.spelling}` is a roll, and not an input."
    return absent("given-roll", message, name.span, _in_its_place(name, "rolled", "=", "Fix it"))


def given_output(name: tree.Name) -> Diagnostic:
    message = f"`{name.spelling}` is an output, so it can't be given."
    return error("given-output", message, name.span, _in_its_place(name, "expect", "==", "Test it"))


def given_decision(name: tree.Name) -> Diagnostic:
    message = f"`{name.spelling}` is a decision."
    return error("given-decision", message, name.span, _in_its_place(name, "chosen", "=", "Fix it"))


def rolled_input(name: tree.Name, sort: str = "a roll") -> Diagnostic:
    message = f"`{name.spelling}` isn't {sort}, so it can't be fixed."
    return absent("rolled-input", message, name.span, _in_its_place(name, "given", "=", "Set it"))


def wrong_probe(node: tree.Call) -> Diagnostic:
    is_mean = node.name.key == "average"
    message = "`average` is for dice." if is_mean else "`chance` is a roll, for use in a step."
    fix = _asking(node, "mean" if is_mean else "odds", "In an example, write {}")
    return error("mean-or-odds-needed", message, node.name.span, fix)


def _asking(node: tree.Call, function: str, title: str) -> Advice:
    return write(node.span, function + node.span.text[len(node.name.span.text) :], title)


def not_a_fight(name: tree.Name, colon: Span) -> Diagnostic:
    message = f"Only a fight has `{name.key}`, and this example is of one round."
    fix = write(start_of(colon), " as a fight", "Put {} before the colon of its first line")
    return absent("not-a-fight", message, name.span, fix)


def every_needs_values(name: tree.Name) -> Diagnostic:
    message = f"`every` needs to be told which values of `{name.spelling}` to try."
    hint = f"List them, as in `every {name.spelling} in 0 to 5`."
    return error("every-needs-values", message, name.span, hint)


def example_lacks_inputs(span: Span, missing: Sequence[Slot]) -> Diagnostic:
    names = listing((slot.key for slot in missing), "or")
    message = f"This example gives no {names}, and there is no default."
    hint = f"Add a line such as `given {missing[0].key} = ...`."
    return absent("example-lacks-inputs", message, span, hint, needs=missing[0].key)


def nothing_expected(span: Span) -> Diagnostic:
    message = "This example expects nothing, so it could never fail."
    hint = "Add a line such as `expect taken == 4`."
    return absent("nothing-expected", message, span, hint, needs=ANYTHING)


def refused_and_more(span: Span) -> Diagnostic:
    message = "A run that is refused has no results to test."
    hint = "Keep `expect refused` in an example of its own."
    return error("refused-and-more", message, span, hint)


def nested_probe(name: tree.Name) -> Diagnostic:
    message = f"`{name.key}` can't go inside a `for`, `mean` or `odds`."
    hint = "To try several values, add an `every` line to the example."
    return error("nested-mean-or-odds", message, name.span, hint)


def mean_of_flag(node: tree.Call) -> Diagnostic:
    fix = _asking(node, "odds", "For its chance, write {}")
    return error("mean-of-flag", "A yes or no has no mean.", node.span, fix)


def fight_expectation(span: Span) -> Diagnostic:
    message = "An example of a fight can ask only how long it lasts and how it ends."
    hint = 'Ask for one such as `mean(rounds)`, `odds(rounds <= 3)` or `odds(ending is "label")`.'
    return error("fight-expectation", message, span, hint)


def unknown_ending(label: str, known: Collection[str]) -> Fault:
    message = f"There is no ending called `{shorten(label)}`."
    return Fault("unknown-ending", message, choices(label, known, "The endings are"))


def unknown_label(span: Span, label: str, known: Collection[str]) -> Diagnostic:
    problem = located(unknown_ending(label, known), span)
    return suggesting_label(problem, label, known)
