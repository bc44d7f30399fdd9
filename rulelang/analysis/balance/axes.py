"""What a sweep varies: the values that one input or option takes, and their labels."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import islice
from typing import Any

from attrs import frozen

from rulelang.analysis.case import title_of
from rulelang.diagnostics import Fault
from rulelang.engine.api.ruleset import Ruleset
from rulelang.engine.values import brief, export, number_text
from rulelang.limits import OverLimit
from rulelang.names import name_key, shorten
from rulelang.program.nodes import Const, Slot
from rulelang.program.types import NUMBER, Type

#: An input or option, as one of the compared rulesets has it.
Owned = tuple[Ruleset, Slot]
#: Text such as `leather,plate_mail` or `0..10`; or the values; or None for every value.
Choices = str | Iterable[Any] | None

_PIECES = re.compile(r'"[^"]*"|.', re.DOTALL)
_LONGEST_LABEL, _MOST_COMMAS = 400, 3
#: An axis's values share the work of one run, but none has a smaller share than one in this many.
_MOST_SHARES = 1000


@frozen
class Axis:
    #: The input or option, or "" for the axis of the rulesets themselves.
    key: str
    title: str
    #: As `inputs` and `options` take them.
    values: tuple[Any, ...]
    #: In the author's spelling, and not yet made safe to print.
    labels: tuple[str, ...]

    @property
    def is_numeric(self) -> bool:
        return all(type(value) in (int, Fraction) for value in self.values)


def make_axis(key: str, owners: Sequence[Owned], choices: Choices) -> Axis:
    ruleset = owners[0][0]
    if choices is None:
        choices = (value for owner in owners for value in _every_value(key, *owner))
    elif isinstance(choices, str):
        words = _rejoined(owners, _split(choices))
        choices = (value for word in words for value in _expand(owners[0], word, len(words)))
    most = ruleset.limits.cases
    listed = list(islice(choices, most * len(owners) + 1))
    if len(listed) > most * len(owners):
        raise OverLimit(ruleset.limits, "cases").at(None)
    found: dict[Any, tuple[Any, str]] = {}
    for given in listed:
        value, label = read_value(owners, given, len(listed))
        found.setdefault(value if isinstance(value, str) else repr(value), (value, label))
    if not found:
        raise Fault("empty-sweep", f"There are no values of `{key}` to try.").at(None)
    values, labels = zip(*found.values(), strict=True)
    if len(set(labels)) < len(labels):  # cut short, or a host's entries of one name
        labels = tuple(f"{number}: {label}" for number, label in enumerate(labels, 1))
    return Axis(key, title_of(key, owners[0][1]), values, labels)


def read_value(owners: Sequence[Owned], given: Any, among: int = 1) -> tuple[Any, str]:
    """The value in the form that is quickest to pass again, and its label."""
    ruleset, slot = next((owner for owner in owners if has_member(owner[1], given)), owners[0])
    slot = ruleset.instance.reader.slot_for(slot, given)
    value = ruleset.instance.reader.read(slot, given, min(among, _MOST_SHARES))
    if slot.type.is_numeric:
        return value, number_text(value)
    if slot.type.keys and not slot.type.inner.is_sequence and len(set(value)) == 1:
        return given, brief(value[0], slot.type.inner, _LONGEST_LABEL)  # one value sets them all
    label = value if slot.type.form == "text" else brief(value, slot.type, _LONGEST_LABEL)
    is_plain = slot.type.form == "flag" or (slot.type.is_named and isinstance(given, str))
    return export(value, slot.type) if is_plain else given, label


def has_member(slot: Slot, value: Any) -> bool:
    return slot.type.is_named and isinstance(value, str) and name_key(value) in slot.type.positions


def _every_value(key: str, ruleset: Ruleset, slot: Slot) -> Iterable[Any]:
    if slot.type.is_named:
        return slot.type.positions
    if slot.type.form == "flag":
        return False, True
    if slot.type.form == "whole" and slot.low and slot.high:
        low, high = map(ruleset.instance.fold, (slot.low, slot.high))
        if isinstance(low, Const) and isinstance(high, Const):
            return range(-(-low.value // 1), high.value // 1 + 1)
    samples = {"dice": "d4,d6,2d6", "text": "first,second", "list": '"[1,2],[3]"'}
    sample = "0..10" if slot.type.is_numeric else samples.get(slot.type.form, "1,2,3")
    raise Fault(
        "sweep-needs-values",
        f"`{key}` is {slot.type.in_words()}, so I can't try every value.",
        f"Say which to try, as in `--by {key}={sample}`.",
    ).at(slot.name.span)


def _split(text: str) -> list[str]:
    """At the commas that are outside brackets and quotes."""
    words: list[list[str]] = [[]]
    depth = 0
    for piece in _PIECES.findall(text):
        depth += (piece in "([") - (piece in ")]")
        if piece == "," and depth <= 0:
            words.append([])
        else:
            words[-1].append(piece)
    return [word for pieces in words if (word := "".join(pieces).strip())]


def _rejoined(owners: Sequence[Owned], pieces: Sequence[str]) -> list[str]:
    """A name may hold commas, as `Mail, Elven` does."""

    def is_member(text: str) -> bool:
        return any(has_member(slot, text) for _, slot in owners)

    words, start = [], 0
    while start < len(pieces):
        runs = (pieces[start : start + count] for count in range(_MOST_COMMAS + 1, 1, -1))
        names = (r for r in runs if is_member(", ".join(r)) and not all(map(is_member, r)))
        run = next(names, pieces[start : start + 1])
        words.append(", ".join(run))
        start += len(run)
    return words


def _expand(owner: Owned, word: str, among: int) -> Iterable[Any]:
    """One value, or those of a range: `0..10`, `0..100:10` or `small..huge`."""
    ruleset, slot = owner
    if slot.type.form == "text":
        return [word[1:-1] if len(word) > 1 and word[0] == word[-1] == '"' else word]
    first, dots, rest = word.partition("..")
    if not dots:
        return [word]
    last, colon, stride = rest.partition(":")

    def read(wanted: Type, text: str) -> Any:
        share = min(among, _MOST_SHARES)
        return ruleset.instance.reader.read_as(wanted, text, slot.key, slot.name.span, share)

    if first.strip() and last.strip() and not last.startswith("."):
        if slot.type.is_named and not colon:
            ends = [export(read(slot.type, end), slot.type) for end in (first, last)]
            members = list(slot.type.positions)
            return [members[int(n)] for n in _steps(*map(members.index, ends), stride=1)]
        if slot.type.leaf.is_numeric and slot.type.form != "list":
            start, end = read(slot.type.leaf, first), read(slot.type.leaf, last)
            step = read(NUMBER, stride) if colon else 1
            if step:
                return _steps(start, end, stride=abs(step))
    raise Fault(
        "bad-sweep-values",
        f"I can't read `{shorten(word)}` as values of `{slot.key}`.",
        "A range is written `0..10`, or `0..100:10` to go in tens, or `small..huge`. "
        "List other values with commas, as in `d4,d6,d8`.",
    ).at(None)


def _steps(*ends: int | Fraction, stride: int | Fraction) -> Iterator[int | Fraction]:
    start, end = ends
    for count in range((max(ends) - min(ends)) // stride + 1):
        yield start + count * (stride if end >= start else -stride)
