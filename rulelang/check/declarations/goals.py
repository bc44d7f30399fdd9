"""Who plays best, and for what: in an example's `playing for` line, or as a caller asks."""

from collections.abc import Collection

from rulelang.check import messages
from rulelang.check.resolution.context import Context
from rulelang.diagnostics import Fault
from rulelang.names import name_key
from rulelang.program.decisions import choosers_of
from rulelang.program.declarations import Playing
from rulelang.program.nodes import Const, Expr, Op, Procedure, Var
from rulelang.program.traversal import walk
from rulelang.program.types import FLAG, TEXT
from rulelang.syntax import tree


def seeker(procedure: Procedure, player: str | None, against: str | None) -> str:
    """The chooser whose goal it is. It raises a `Fault` for a mistake."""
    if not (choosers := choosers_of(procedure)):
        raise messages.decisions.nothing_to_play(procedure.name)
    for name in (player, against):
        if name is not None and name not in choosers:
            raise messages.decisions.unknown_chooser(name, choosers)
    if not player and choosers[1:]:
        raise messages.decisions.player_needed(choosers, against)
    if against == (player := player or choosers[0]):
        raise messages.decisions.against_itself(player)
    return player


def ending_named(procedure: Procedure, written: str) -> int:
    """Its position. It raises a `Fault` if there is none."""
    labels = [until.label for until in procedure.endings]
    alike = [label for label in labels if name_key(label) == name_key(written)]
    if not alike:
        raise messages.examples.unknown_ending(written, labels)
    return labels.index(written if written in labels else alike[0])


def check_labels(context: Context, condition: Expr, ending: Var, labels: Collection[str]) -> None:
    """Text that `ending` is compared with must be one of these, or "" for none."""
    for test in (op for op in walk(condition) if isinstance(op, Op) and ending in op.args):
        for text in walk(test):
            if isinstance(text, Const) and text.type == TEXT and text.value not in (*labels, ""):
                context.fail(messages.examples.unknown_label(test.span, text.value, labels))


def check_playing(
    context: Context, procedure: Procedure, node: tree.Playing, is_fight: bool
) -> Playing:
    player, against = (name.key if name else None for name in (node.player, node.against))
    try:
        seeker(procedure, player, against)
        return Playing(node.aim, _goal(context, procedure, node, is_fight), player, against)
    except Fault as fault:
        context.fail(messages.decisions.in_example(fault, node, procedure))


def _goal(context: Context, procedure: Procedure, node: tree.Playing, is_fight: bool) -> str:
    key, ending = node.goal.key, node.ending
    if bool(ending) != (is_fight and key == "ending"):
        raise messages.decisions.ending_misplaced()
    if ending:
        written = ending.spelling if isinstance(ending, tree.Name) else str(ending.value)
        return f"ending={procedure.endings[ending_named(procedure, written)].label}"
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
