"""What was asked, in words: the head of every answer."""

from collections.abc import Mapping, Sequence
from typing import Any

from rulelang.analysis.case import battle_of, side_names, title_of
from rulelang.engine.api.ruleset import Pipeline
from rulelang.engine.values import display
from rulelang.names import shorten

_MOST_NAMED = 12


def setting_label(pipeline: Pipeline, key: str, given: Any) -> str:
    slot, reader = pipeline.setting(key), pipeline.ruleset.instance.reader
    assert slot
    slot = reader.slot_for(slot, given)
    return f"{title_of(key, slot)} = {display(reader.read(slot, given), slot.type)}"


def fixed_labels(rolled: Mapping[str, Any], chosen: Mapping[str, Any]) -> list[str]:
    fixed = (("rolled", rolled), ("chosen", chosen))
    return [f"{name} {verb} {value}" for verb, each in fixed for name, value in each.items()]


def side_lines(pipeline: Pipeline, typed: Sequence[str] = ()) -> list[str]:
    """Who is on each side of a battle: as it was typed, or else by name."""
    battle, lines = battle_of(pipeline), []
    for number, side in enumerate(battle.sides if battle else ()):
        names = [shorten(name.spelling) for name in side.combatants]
        if len(names) > _MOST_NAMED:
            names[_MOST_NAMED:] = [f"and {len(names) - _MOST_NAMED:,} more"]
        members = ", ".join(names) + f" (targets {side.targets})" * (side.targets != "first")
        members = typed[number] if typed else members
        lines.append(f"{side.name.spelling}: {members}{', with every default' * members.isdigit()}")
    return lines


def order_line(pipeline: Pipeline) -> str:
    """Going first is worth several points, so every answer about a battle says who does."""
    if not (battle := battle_of(pipeline)):
        return ""
    return {
        "written": f"Order: {shorten(battle.sides[0].name.spelling)} first, in every round.",
        "random": "Order: random, with an even chance each round to go first.",
        "together": "Order: together, so nobody falls until the round ends.",
    }[battle.order]


def ending_text(pipeline: Pipeline, ending: str) -> str:
    sides = side_names(pipeline)
    return shorten(f"a win for {sides[ending]}" if ending in sides else ending, 400)


def not_offered_note(name: str) -> str:
    return f"`{shorten(name)}` can't always be chosen as you asked. There it is played as usual."
