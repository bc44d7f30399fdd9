"""What was asked, in words: the head of every answer."""

from collections.abc import Mapping, Sequence
from typing import Any

from rulelang.analysis.case import battle_of, side_names, title_of
from rulelang.engine.api.ruleset import Pipeline
from rulelang.engine.values import brief, display
from rulelang.names import shorten
from rulelang.program.declarations import Side
from rulelang.program.nodes import Const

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
        lines.append(f"{side.name.spelling}: {typed[number] if typed else members}")
    return lines


def defaults_line(pipelines: Sequence[Pipeline], typed: Sequence[str]) -> list[str]:
    """Sides that are described, and not named, are alike in all that was left unsaid."""
    shared: list[str] | None = None
    for pipeline in pipelines:
        if not (battle := battle_of(pipeline)) or not any(map(_is_unlisted, battle.sides)):
            return []
        fold, tracks = pipeline.ruleset.instance.fold, battle.blow.with_role("track")
        own = [
            f", such as {shorten(track.key)} = {brief(start.value, track.type)}"
            for track in tracks
            if track.default and not all(track.key in side for side in typed)
            if isinstance(start := fold(track.default), Const) and start.value
        ]
        shared = [each for each in own if shared is None or each in shared]
    return [f"What isn't set has its default{''.join((shared or [])[:1])}."]


def _is_unlisted(side: Side) -> bool:
    """Such a combatant is called as its side is."""
    return any(name.key.partition("_")[0] == side.name.key for name in side.combatants)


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
