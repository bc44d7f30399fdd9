"""Mistakes in decisions, and in fixing one or playing for a goal."""

from collections.abc import Collection

from rulelang.check.messages.base import ANYTHING, absent
from rulelang.diagnostics import Diagnostic, Fault, Span, write
from rulelang.names import listing, shorten, suggestion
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
    hint = f"The decisions are {listing(known, most=12)}."
    if not known:
        hint = "Only a line such as `defender chooses blocks usually no` is one, and there is none."
    message = f"No one chooses `{shorten(name)}`."
    return Fault("unknown-decision", message, suggestion(name, known, hint))


def unlike_decisions(name: str, first: Type, second: Type) -> Fault:
    message = f"`{name}` is chosen as {first.in_words()} and as {second.in_words()}."
    return Fault("several-decisions", message, "To fix one of them, give it a name of its own.")


def nothing_to_play(span: Span, procedure: tree.Name) -> Diagnostic:
    message = f"`{procedure.spelling}` has no decisions, so there is only one way to play."
    hint = "Take this line out, or add one such as `defender chooses blocks usually no`."
    return absent("no-decisions", message, span, hint, needs=ANYTHING)


def unknown_chooser(name: tree.Name, known: Collection[str]) -> Diagnostic:
    message = f"`{name.spelling}` chooses nothing."
    hint = f"The choosers are {listing(known, most=12)}."
    return absent("unknown-chooser", message, name.span, hint, needs=ANYTHING).suggesting(known)


def player_needed(node: tree.Playing, known: Collection[str]) -> Diagnostic:
    message = "There are several choosers, so I can't tell whose goal this is."
    end = end_of((node.ending or node.goal).span)
    others = [name for name in known if not node.against or name != node.against.key]
    fixes = (write(end, f" as {name}", "Add {}") for name in others[:3])
    return error("player-needed", message, node.span, *fixes)


def against_itself(name: tree.Name) -> Diagnostic:
    message = f"`{name.spelling}` can't play both for the goal and against it."
    return error("against-itself", message, name.span, "Name another chooser, or none.")


def unknown_goal(name: tree.Name, known: Collection[str]) -> Diagnostic:
    message = f"`{name.spelling}` can't be a goal here."
    hint = f"The goals are {listing(known, most=12)}." if known else "Declare an `output`."
    return absent("unknown-goal", message, name.span, hint).suggesting(known)


def ending_misplaced(span: Span) -> Diagnostic:
    message = "Only a fight's `ending` takes a label, and it needs one."
    hint = "Name an output, or in a fight, a track, `rounds`, or one such as `ending = down`."
    return error("goal-ending", message, span, hint)


def two_goals(span: Span) -> Diagnostic:
    hint = "Give each goal an example of its own."
    return error("two-goals", "This example is already playing for a goal.", span, hint)
