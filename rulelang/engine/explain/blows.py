"""Words the notes that tell a battle: who goes first, who strikes whom, and what comes of it."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from rulelang.engine.trace import Event
from rulelang.engine.values import brief, changes
from rulelang.names import name_key
from rulelang.program.nodes import Note

BATTLE_NOTES = frozenset({"order", "blow", "effect", "down"})
_LONGEST = 60


def battle_events(note: Note, values: Sequence[Any], make: Callable[..., Event]) -> Iterator[Event]:
    """Each of the note's members has one of the values."""
    pairs, who = list(zip(note.members, values, strict=True)), name_key(note.name)
    if note.kind == "order":
        yield make(f"First to act: {note.name}", name=who)
    elif note.kind == "blow":
        arms = " and ".join(_arm(member, value) for member, value in pairs)
        text = f"{note.name} strikes {note.rule}" + f" with {arms}" * bool(arms)
        yield make(text, name=who, rule=name_key(note.rule))
    elif note.kind == "effect":
        text, why = _effect(pairs)
        yield make(text, why=why)
    elif labels := [member.name for member, holds in pairs if holds]:
        yield make(f"{note.name} is down", why=labels[0], name=who)


def _arm(member: Note, value: Any) -> str:
    assert member.subject
    if member.subject.type.form == "kind":
        return str(value.spelling)
    return f"{member.name} {brief(value, member.subject.type, _LONGEST)}"


def _effect(pairs: list[tuple[Note, Any]]) -> tuple[str, str]:
    """The tracks that changed, by whose they are; and the outputs that aren't at their defaults."""
    by_owner: dict[str, list[str]] = {}
    outputs = []
    for member, (before, after) in pairs:
        assert member.subject
        if before == after:
            continue
        found = member.subject.type.inner
        if member.rule:
            own = by_owner.setdefault(member.rule, [])
            own += changes(member.name, found, before, after, _LONGEST)
        else:
            outputs.append(member.name + f" {brief(after, found, _LONGEST)}" * (after is not True))
    text = "; ".join(f"{owner}: {', '.join(parts)}" for owner, parts in by_owner.items())
    return text or "no effect", ", ".join(outputs)
