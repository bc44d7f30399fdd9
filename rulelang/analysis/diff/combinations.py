"""The combinations of entries that a diff tries, and which of them a change can reach."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from attrs import frozen

from rulelang.analysis.diff.terms import EntryKey, Terms, subterms
from rulelang.engine.api.ruleset import Pipeline
from rulelang.program.nodes import Slot
from rulelang.program.types import FLAG, Type

Combination = tuple[str, ...]
#: A further value of an input whose default changed, for which each side takes its own.
DEFAULT = ""


@frozen
class Varied:
    """An input that takes each of its values in turn."""

    slot: Slot
    #: Each value's key, to its spelling.
    values: dict[str, str]
    #: The values that the old rules lack.
    added: frozenset[str]


class Reach:
    """How far the differences between two programs can reach."""

    def __init__(self, old: Terms, new: Terms) -> None:
        before, after = (
            {(k, key): term for k in side.program.kinds for key, term in side.entries(k).items()}
            for side in (old, new)
        )
        #: The entries that only one side has.
        self.unshared = before.keys() ^ after.keys()
        #: Those, and the entries whose fields differ.
        self.touched = self.unshared | {key for key in after if before.get(key) != after[key]}
        #: Both sides' terms, as they are for the entries that both have.
        self.shared = old.without(self.unshared), new.without(self.unshared)
        self._untouched = old.without(self.touched), new.without(self.touched)

    def misses(self, procedure: str) -> bool:
        """Whether it is sure to give what it gave before, for all that both sides can be given."""
        old, new = (side.procedure(procedure) for side in self.shared)
        return old is new

    def size(self, procedure: str) -> int:
        return max(side.procedure(procedure).size for side in self.shared)

    def changes_default(self, old: Slot, new: Slot) -> bool:
        was, now = self.shared
        return bool(old.default and new.default) and was.of(old.default) is not now.of(new.default)

    def offers_other_entries(self, procedure: str) -> bool:
        """Whether one side could be given an entry that the other lacks."""
        parts = subterms([self.shared[1].procedure(procedure)] if self.unshared else ())
        kinds = {term.detail[1] for term in parts if term.sort == "type"}
        return any(kind in kinds for kind, _ in self.unshared)

    def needs_touched_entry(self, procedure: str, varied: Sequence[Varied]) -> bool:
        """Whether a combination without a touched entry is sure to give what it gave before."""
        given = [each.slot.key for each in varied if DEFAULT not in each.values]
        old, new = (
            (side.run(found, given), side.endings(found))
            for side in self._untouched
            for found in [side.program.procedures[procedure]]
        )
        named = (term.detail for term in subterms(new) if term.sort == "entry")
        return old == new and self.touched.isdisjoint(named)


def members(found: Type) -> dict[str, str]:
    """The values of a flag, choice or kind. Other types have none that can be listed."""
    if found == FLAG:
        return {"no": "no", "yes": "yes"}
    return {member.key: member.spelling for member in found.members}


def varied_inputs(
    old: Pipeline, new: Pipeline, settings: Mapping[str, Any], reach: Reach
) -> list[Varied]:
    """Those that take an entry, and the flags and choices that have no default."""
    found = []
    for key, slot in {**old.inputs, **new.inputs}.items():
        sides = [side.inputs[key] for side in (old, new) if key in side.inputs]
        is_wanted = slot.type.form == "kind" or not all(side.default for side in sides)
        if key not in settings and is_wanted and all(members(side.type) for side in sides):
            before, after = members(sides[0].type), members(slot.type)
            added = frozenset(after.keys() - before)
            if len(sides) == 2 and reach.changes_default(*sides):
                after = {DEFAULT: "(its default)", **after}
            found.append(Varied(slot, after, added))
    return found


def as_inputs(varied: Sequence[Varied], values: Combination) -> dict[str, str]:
    return {each.slot.key: v for each, v in zip(varied, values, strict=True) if v != DEFAULT}


def combinations(
    varied: Sequence[Varied], touched: set[EntryKey], only_touched: bool
) -> Iterator[Combination]:
    """Those with a touched entry come first, in case a limit leaves no time for the rest."""
    everything = [list(each.values) for each in varied]
    others: list[list[str]] = []
    for position, each in enumerate(varied):
        first = {value: None for value in each.values if (each.slot.type.name, value) in touched}
        yield from product(*others, first, *everything[position + 1 :])
        others.append([value for value in each.values if value not in first])
    if not only_touched:
        yield from product(*others)
