"""An example's `playing for` line."""

from rulelang.check import messages
from rulelang.check.resolution.context import Context
from rulelang.names import name_key
from rulelang.program.decisions import choosers_of
from rulelang.program.declarations import Playing
from rulelang.program.nodes import Procedure
from rulelang.program.types import FLAG
from rulelang.syntax import tree


def check_playing(
    context: Context, procedure: Procedure, node: tree.Playing, is_fight: bool
) -> Playing:
    choosers, player, against = choosers_of(procedure), node.player, node.against
    if not choosers:
        context.fail(messages.decisions.nothing_to_play(node.span, procedure.name))
    for name in filter(None, (player, against)):
        if name.key not in choosers:
            context.fail(messages.decisions.unknown_chooser(name, choosers))
    if not player and choosers[1:]:
        context.fail(messages.decisions.player_needed(node, choosers))
    if against and against.key == (player.key if player else choosers[0]):
        context.fail(messages.decisions.against_itself(against))
    goal = _goal(context, procedure, node, is_fight)
    return Playing(node.aim, goal, *(name.key if name else None for name in (player, against)))


def _goal(context: Context, procedure: Procedure, node: tree.Playing, is_fight: bool) -> str:
    key, ending = node.goal.key, node.ending
    if bool(ending) != (is_fight and key == "ending"):
        context.fail(messages.decisions.ending_misplaced(node.goal.span))
    if ending:
        labels = [each.label for each in procedure.endings]
        written = ending.spelling if isinstance(ending, tree.Name) else str(ending.value)
        alike = [label for label in labels if name_key(label) == name_key(written)]
        if not alike:
            context.fail(messages.examples.unknown_ending(ending.span, written, labels))
        return f"ending={written if written in labels else alike[0]}"
    goals = ["rounds"] * is_fight
    for port in procedure.with_role("output", "track"):
        is_kept = not is_fight or port.role == "track" or port.key in procedure.derived
        keys = port.type.keys
        found = port.type.inner if keys else port.type
        if is_kept and (found.is_numeric or found == FLAG):
            goals += [f"{port.key}[{each}]" for each in keys.positions] if keys else [port.key]
    if key not in goals:
        context.fail(messages.decisions.unknown_goal(node.goal, goals))
    return key
