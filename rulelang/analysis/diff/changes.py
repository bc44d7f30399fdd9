"""Which declarations differ in meaning between two rulesets."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq
from typing import Literal

from attrs import evolve, frozen

from rulelang.analysis.diff.normalize import Part
from rulelang.analysis.diff.outline import Declaration, Key, Outline
from rulelang.analysis.diff.terms import Terms
from rulelang.diagnostics import Span

#: These are listed with their procedure or kind alone when that comes or goes.
_OWNED = ("input", "track", "output", "until", "step", "modifier", "field")
_Action = Literal["added", "removed", "changed", "reordered"]
_ABSENT = Part("")
_NOTHING = Declaration("", None, {})
#: Matching lines up takes time by the square of their number, so longer bodies are shown whole.
_MOST_MATCHED = 250_000


@frozen
class Detail:
    """One part of a declaration. The text is empty on a side that lacks it."""

    part: str
    old: str
    new: str
    #: Whether it only follows from a change elsewhere.
    follows: bool = False


@frozen
class Change:
    action: _Action
    #: Such as "entry", "option" or "step"; or what was reordered, such as "steps".
    sort: str
    #: The key of its procedure or kind, if it has one.
    owner: str
    key: str
    name: str
    details: tuple[Detail, ...] = ()
    #: The lines of its body that differ, after `+` or `-`, and their neighbours, after a space.
    lines: tuple[str, ...] = ()
    #: Whether it could change a result, as a description or an example can't.
    affects_play: bool = True
    span: Span | None = None


def changes_between(old: Terms, new: Terms) -> list[Change]:
    """None affects play if the checked programs are the same, and at least one does if not."""
    before, after = Outline(old), Outline(new)
    olds, news = before.declarations, after.declarations
    changes: list[Change] = []
    for key in {**news, **olds}:
        sort, owner, _ = key
        owned_by = ("kind" if sort == "field" else "procedure", "", owner)
        if sort not in _OWNED or (owned_by in olds and owned_by in news):
            changes += _compared(key, olds.get(key), news.get(key))
    for key, order in after.orders.items():
        changes += _reordered(key, before.orders.get(key, {}), order)
    if before.terms == after.terms:
        # A formula that nothing calls is never checked in full, but an old example may call it.
        changes = [evolve(c, affects_play=c.affects_play and c.sort == "formula") for c in changes]
    elif not any(change.affects_play for change in changes):
        changes += _unexplained(before, after)
    return sorted(changes, key=lambda change: not change.affects_play)


def _unexplained(old: Outline, new: Outline) -> Iterator[Change]:
    """The declarations that read as they did, and yet were checked into something else."""
    for sort, key in {**new.terms, **old.terms}:
        if old.terms.get((sort, key)) is not new.terms.get((sort, key)):
            found = new.declarations.get((sort, "", key)) or old.declarations[sort, "", key]
            yield Change("changed", sort, "", key, found.name, span=found.span)


def _compared(key: Key, old: Declaration | None, new: Declaration | None) -> Iterator[Change]:
    if not new:
        assert old
        yield Change("removed", *key, old.name, affects_play=key[0] != "example", span=old.span)
        return
    details, affects_play = [], False
    base = old or _NOTHING
    for name in {**new.parts, **base.parts}:
        was, now = base.parts.get(name, _ABSENT), new.parts.get(name, _ABSENT)
        counts = (was.meaning, was.formula) != (now.meaning, now.formula)
        if _ABSENT in (was, now) and key[0] == "entry" and name.startswith("."):
            # A field that comes or goes is told once, not for each entry that takes its default.
            if now is _ABSENT or not now.is_written:
                continue
        elif not (counts or was.prose != now.prose or (not old and now.text)):
            continue
        affects_play |= counts
        follows = counts and was.formula == now.formula and was is not _ABSENT
        follows &= now.formula is not None or not (was.is_written or now.is_written)
        details.append(Detail(now.label or was.label or name, was.text, now.text, follows))
    lines = tuple(_patch(base.lines, new.lines))
    if details or lines or not old:
        affects_play |= not old or [n.meaning for n in old.lines] != [n.meaning for n in new.lines]
        affects_play &= key[0] != "example"
        action: _Action = "changed" if old else "added"
        yield Change(action, *key, new.name, tuple(details), lines, affects_play, new.span)


def _patch(old: Sequence[Part], new: Sequence[Part]) -> Iterator[str]:
    before, after = ([(line.meaning, line.prose) for line in side] for side in (old, new))
    if before == after:
        return
    # What is alike at either end is left out, but for one line to show the place.
    start = _alike(before, after)
    end = _alike(before[start:][::-1], after[start:][::-1])
    near = slice(max(0, start - 1), 1 - end if end > 1 else None)
    old, new, before, after = old[near], new[near], before[near], after[near]
    groups: Sequence[Sequence[tuple[str, int, int, int, int]]] = [
        [("replace", 0, len(old), 0, len(new))]
    ]
    if len(old) * len(new) <= _MOST_MATCHED:
        groups = list(SequenceMatcher(None, before, after).get_grouped_opcodes(1))
    for number, group in enumerate(groups):
        yield from ["  ..."] * bool(number)
        for action, old_start, old_end, start, end in group:
            if action != "equal":
                yield from (f"- {line.text}" for line in old[old_start:old_end])
            yield from (f"{' ' if action == 'equal' else '+'} {n.text}" for n in new[start:end])


def _alike(old: Sequence[object], new: Sequence[object]) -> int:
    """How many at the start are the same."""
    return sum(takewhile(bool, map(eq, old, new)))


def _reordered(key: Key, old: dict[str, str], new: dict[str, str]) -> Iterator[Change]:
    if [name for name in old if name in new] != [name for name in new if name in old]:
        detail = Detail("order", ", ".join(old.values()), ", ".join(new.values()))
        yield Change("reordered", *key, key[2], (detail,))
