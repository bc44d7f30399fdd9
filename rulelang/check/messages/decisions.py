"""Mistakes in decisions, and in fixing one or playing for a goal."""

from collections.abc import Collection

from rulelang.check.messages.base import located, unknown
from rulelang.diagnostics import Diagnostic, Fault, Span, write
from rulelang.names import choices, listing, name_key, shorten
from rulelang.program.decisions import choosers_of
from rulelang.program.nodes import Procedure
from rulelang.program.types import Type
from rulelang.syntax import tree
from rulelang.syntax.fixes import end_of, error


def in_modifier(node: tree.Decision) -> Diagnostic:
    hint = "Put this line in a step. A modifier can then read what was chosen."
    return error("decision-in-modifier", "A decision can only be made in a step.", node.span, hint)


def options_needed(target: tree.Name, found: Type) -> Diagnostic:
    message = f"With no `from`, `{target.spelling}` is a yes or no, and not {found.in_words()}."
    shown = found.name if found.is_named else "0 to 3" if found.is_numeric else "[...]"
    hint = f"Say what the options are, as in `chooses {target.spelling} from {shown} usually ...`."
    return error("options-needed", message, target.span, hint)


def rolls(span: Span, node: tree.Decision) -> Diagnostic:
    message = "`from` and `usually` can't roll dice or call a procedure."
    hint = (
        f"If `{node.chooser.spelling}` sees the result first, give it a name on the line above. "
        "If not, choose the dice here, and roll them on the line below."
    )
    return error("roll-in-decision", message, span, hint)


def no_effect(node: tree.Assignment, is_overwritten: bool) -> Diagnostic:
    name = node.target.spelling
    why = f"a later line always replaces `{name}`" if is_overwritten else f"nothing reads `{name}`"
    hint = f"Read `{name}` in a line below it, or take it out."
    return error("no-effect", f"This decision has no effect, since {why}.", node.span, hint)


def unknown_decision(name: str, known: Collection[str]) -> Fault:
    hint = choices(name, known, "The decisions are") or (
        "Only a line such as `defender chooses blocks usually no` is one, and there is none."
    )
    return Fault("unknown-decision", f"No one chooses `{shorten(name)}`.", hint)


def unlike_decisions(name: str, first: Type, second: Type) -> Fault:
    message = f"`{name}` is chosen as {first.in_words()} and as {second.in_words()}."
    return Fault("several-decisions", message, "To fix one of them, give it a name of its own.")


def options_unknown(target: tree.Name, listed: tree.Collection) -> Diagnostic:
    line = f"choice {target.spelling}: {listed.span.text[1:-1]}"
    hint = f"Declare them above the procedure, with the line `{shorten(line, 200)}`."
    return error("unknown-options", "These options aren't declared.", listed.span, hint)


def nothing_to_play(procedure: tree.Name) -> Fault:
    message = f"`{procedure.spelling}` has no decisions, so there is only one way to play."
    hint = "A decision is a line such as `defender chooses blocks usually no`."
    return Fault("no-decisions", message, hint)


def unknown_chooser(name: str, known: Collection[str]) -> Fault:
    hint = choices(name, known, "The choosers are")
    return Fault("unknown-chooser", f"`{shorten(name)}` chooses nothing.", hint)


def player_needed(known: Collection[str], against: str | None) -> Fault:
    first = next(name for name in known if name != against)
    hint = f"They are {listing(known, most=12)}. Name one, as in `--for {first}`."
    message = "There are several choosers, so I can't tell whose goal this is."
    return Fault("player-needed", message, hint)


def against_itself(name: str) -> Fault:
    message = f"`{name}` can't play both for the goal and against it."
    return Fault("against-itself", message, "Name another chooser, or none.")


def ending_misplaced() -> Fault:
    hint = "Name an output, or in a fight, a track, `rounds`, or one such as `ending=down`."
    return Fault("goal-ending", "Only a fight's `ending` takes a label, and it needs one.", hint)


def in_example(fault: Fault, node: tree.Playing, procedure: Procedure) -> Diagnostic:
    """One of the faults above, at the part of a `playing for` line that caused it."""
    known, last = choosers_of(procedure), node.ending or node.goal
    if fault.code == "player-needed":
        others = [name for name in known if not node.against or name != node.against.key]
        fixes = (write(end_of(last.span), f" as {name}", "Add {}") for name in others[:3])
        return error(fault.code, fault.message, node.span, *fixes)
    stranger = node.player if node.player and node.player.key not in known else node.against
    parts = {"unknown-chooser": stranger, "against-itself": node.against, "goal-ending": node.goal}
    part = last if fault.code == "unknown-ending" else parts.get(fault.code)
    problem = located(fault, (part or node).span)
    if fault.code == "unknown-ending":
        return problem.suggesting(name_key(each.label) for each in procedure.endings)
    return problem.suggesting(known) if fault.code == "unknown-chooser" else problem


def unknown_goal(name: tree.Name, known: Collection[str]) -> Diagnostic:
    message = f"`{name.spelling}` can't be a goal here."
    hint = "Declare an `output`."
    return unknown("unknown-goal", message, name.span, known, "The goals are", hint)


def two_goals(span: Span) -> Diagnostic:
    hint = "Give each goal an example of its own."
    return error("two-goals", "This example is already playing for a goal.", span, hint)
