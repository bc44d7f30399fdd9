"""Mistakes in examples."""

from collections.abc import Collection, Sequence

from rulelang.check.checked import Slot
from rulelang.check.mistakes import ANYTHING, Missing
from rulelang.diagnostics import Diagnostic, Fault, Span
from rulelang.names import choices, listing, shorten, suggestion
from rulelang.syntax import tree


def unknown_procedure(node: tree.Example, known: Collection[str]) -> Diagnostic:
    if not node.procedure:
        message = "There is no procedure for this example to run."
        return Missing("unknown-procedure", message, node.span, "Add one.", needs=ANYTHING)
    return Missing(
        "unknown-procedure",
        f"There is no procedure called `{node.procedure.spelling}`.",
        node.procedure.span,
        choices(node.procedure.key, known, "The procedures are") or "Add one.",
    )


def located(fault: Fault, span: Span, needs: str = ANYTHING) -> Diagnostic:
    """For the faults below, which the engine raises too."""
    return Missing(fault.code, fault.message, span, fault.hint, needs=needs)


def fight_without_until(procedure: str) -> Fault:
    return Fault(
        "fight-without-until",
        f"`{procedure}` has no `until`, so a fight would have no end.",
        "Add a track and an ending to the procedure:\n  track hp = 12\n  until hp <= 0",
    )


def unfixable(name: str, rolls: int, fixable: Sequence[str]) -> Fault:
    hint = f"The rolls that can be fixed are {listing(fixable)}." if fixable else ""
    if rolls:
        return Fault(
            "unfixable",
            f"`{shorten(name)}` comes from {rolls} rolls, so I can't tell which one to fix.",
            f"Give each roll a line and a name of its own. {hint}".strip(),
        )
    return Fault(
        "unfixable",
        f"No line of a step sets `{shorten(name)}` from a roll.",
        suggestion(name, fixable, hint)
        or "Only a line such as `attack_roll = roll(d20)` can be fixed, and there is none.",
    )


def given_roll(name: tree.Name) -> Diagnostic:
    return Missing(
        "given-roll",
        f"`{name.spelling}` is a roll, and not an input.",
        name.span,
        f"Fix it on a line of its own: `rolled {name.spelling} = ...`.",
    )


def given_output(name: tree.Name) -> Diagnostic:
    return Diagnostic(
        "given-output",
        f"`{name.spelling}` is an output, so it can't be given.",
        name.span,
        f"To test it, write `expect {name.spelling} == ...`.",
    )


def rolled_input(name: tree.Name) -> Diagnostic:
    return Missing(
        "rolled-input",
        f"`{name.spelling}` isn't a roll, so it can't be fixed.",
        name.span,
        f"Set it with `given {name.spelling} = ...`.",
    )


def wrong_probe(node: tree.Call) -> Diagnostic:
    is_mean = node.name.key == "average"
    return Diagnostic(
        "wrong-probe",
        "`average` is for dice." if is_mean else "`chance` is a roll, for use in a step.",
        node.name.span,
        f"In an example, write `{'mean' if is_mean else 'odds'}({node.arguments[0].span.brief})`.",
    )


def not_a_fight(name: tree.Name, procedure: tree.Name) -> Diagnostic:
    return Missing(
        "not-a-fight",
        f"Only a fight has `{name.key}`, and this example is of one round.",
        name.span,
        f"End its first line with `of {procedure.spelling} as a fight:`.",
    )


def every_needs_values(name: tree.Name) -> Diagnostic:
    return Diagnostic(
        "every-needs-values",
        f"`every` needs to be told which values of `{name.spelling}` to try.",
        name.span,
        f"List them, as in `every {name.spelling} in 0 to 5`.",
    )


def example_lacks_inputs(span: Span, missing: Sequence[Slot]) -> Diagnostic:
    names = listing((slot.key for slot in missing), "or")
    return Missing(
        "example-lacks-inputs",
        f"This example gives no {names}, and there is no default.",
        span,
        f"Add `given {missing[0].key} = ...`.",
        needs=missing[0].key,
    )


def nothing_expected(span: Span) -> Diagnostic:
    return Missing(
        "nothing-expected",
        "This example expects nothing, so it could never fail.",
        span,
        "Add a line such as `expect taken == 4`.",
        needs=ANYTHING,
    )


def refused_and_more(span: Span) -> Diagnostic:
    return Diagnostic(
        "refused-and-more",
        "A run that is refused has no results to test.",
        span,
        "Keep `expect refused` in an example of its own.",
    )


def nested_probe(name: tree.Name) -> Diagnostic:
    return Diagnostic(
        "nested-probe",
        f"`{name.key}` can't go inside a `for`, `mean` or `odds`.",
        name.span,
        "To try several values, add an `every` line to the example.",
    )


def mean_of_flag(node: tree.Call) -> Diagnostic:
    return Diagnostic(
        "mean-of-flag",
        "A yes or no has no mean.",
        node.span,
        f"For its chance, write `odds({node.arguments[0].span.brief})`.",
    )


def fight_expectation(span: Span) -> Diagnostic:
    return Diagnostic(
        "fight-expectation",
        "An example of a fight can ask only how long it lasts and how it ends.",
        span,
        'Write `mean(rounds)`, `odds(rounds <= 3)` or `odds(ending is "label")`.',
    )


def unknown_ending(span: Span, label: str, known: Collection[str]) -> Diagnostic:
    return Missing(
        "unknown-ending",
        f"No `until` is labelled `{shorten(label)}`.",
        span,
        choices(label, known, "The labels are"),
        needs=ANYTHING,
    )
