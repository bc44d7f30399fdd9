"""Reads what best play is to seek, and for whom, from `most`, `least`, `player` and `against`."""

from collections.abc import Callable, Collection
from typing import Any

from rulelang.check import messages
from rulelang.check.declarations.goals import ending_named, seeker
from rulelang.diagnostics import Fault
from rulelang.engine.games.policy import Goal
from rulelang.names import listing, name_key, nearest, shorten
from rulelang.program.decisions import CHOSEN, Decision, decisions_named, decisions_of
from rulelang.program.declarations import Playing
from rulelang.program.nodes import Procedure
from rulelang.program.paths import Item, whole_key
from rulelang.program.types import FLAG


def read_playing(most: Any, least: Any, player: Any, against: Any) -> Playing:
    if not all(isinstance(each, str | None) for each in (most, least, player, against)):
        message = "`most`, `least`, `player` and `against` must be names."
        raise Fault("bad-argument", message).at(None)
    if most is not None and least is not None:
        raise Fault("bad-goal", "Best play seeks either the most or the least, not both.").at(None)
    if most is None and least is None:
        hint = "Say what is sought, as in `--most rounds` or `--least taken`."
        raise Fault("bad-goal", "A player is named, but no goal.", hint).at(None)
    aim, goal = ("least", least) if most is None else ("most", most)
    return Playing(aim, goal, player, against)


def goal_of(
    procedure: Procedure,
    playing: Playing,
    fixed: Collection[str],
    is_fight: bool,
    result: Callable[[str], Item],
) -> Goal:
    """`result` looks up an output or track. It raises a `Fault` for a mistake."""
    goal = Goal(playing.aim == "most", _players(procedure, playing, fixed))
    name, equals, label = playing.goal.partition("=")
    key = name_key(name)
    if is_fight and equals and key == "ending":
        return goal._replace(ending=ending_named(procedure, label.strip()))
    if equals or (key == "ending" and key not in procedure.ports):
        raise messages.decisions.ending_misplaced()
    if is_fight and key == "rounds":
        return goal
    if is_fight and whole_key(key) not in procedure.ports:
        raise _unknown_in_a_fight(procedure, key)
    item = result(key)
    if not (item.slot.type.is_numeric or item.slot.type == FLAG):
        message = f"`{item.slot.name.spelling}` is {item.slot.type.in_words()}, so it has no mean."
        raise Fault("unknown-goal", message, "A goal is a number, or a yes or no.")
    if is_fight and item.whole.role == "output" and item.whole.key not in procedure.derived:
        hint = "In a fight, a goal is a track, `rounds`, or one such as `ending=down`."
        raise Fault("unknown-goal", f"`{key}` is an output, which lasts only a round.", hint)
    return goal._replace(value=item.value)


def _unknown_in_a_fight(procedure: Procedure, key: str) -> Fault:
    endings = {name_key(until.label): f"ending={until.label}" for until in procedure.endings}
    tracks = [port.key for port in procedure.with_role("track")] + [*procedure.derived]
    goals = {"rounds": "rounds"} | endings | {track: track for track in tracks}
    close = [goals[each] for each in ([key] if key in goals else nearest(key, goals))]
    hint = f"The goals are {listing(goals.values(), most=12)}."
    hint = f"Did you mean {listing(close, 'or')}?" if close else hint
    return Fault("unknown-goal", f"`{shorten(key)}` can't be a goal here.", hint)


def _players(
    procedure: Procedure, playing: Playing, fixed: Collection[str]
) -> dict[Decision, bool]:
    player, against = (name and name_key(name) for name in (playing.player, playing.against))
    player = seeker(procedure, player, against)
    names = (name.removeprefix(CHOSEN) for name in fixed if name.startswith(CHOSEN))
    settled = {each for name in names for each in decisions_named(procedure, name)}
    free = (each for each in decisions_of(procedure) if each not in settled)
    return {each: each.chooser == player for each in free if each.chooser in (player, against)}
