"""A bounded search for settings under which two procedures give different results.

It starts with the inputs and options nearest the change and widens from there. It tries the fewest
departures from the defaults first, then random ones, and shrinks what it finds.
"""

import random
import shlex
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import suppress
from fractions import Fraction
from itertools import chain, combinations, islice, product
from math import ceil, floor, prod
from typing import Any

from attrs import Factory, define

from rulelang.analysis.diff.combinations import DEFAULT, Varied, members
from rulelang.analysis.diff.outcomes import OutOfWork, Pair
from rulelang.analysis.diff.settings import slot_of
from rulelang.analysis.diff.slicing import Slice
from rulelang.analysis.diff.terms import EntryKey, Term
from rulelang.diagnostics import LimitError, RuleError
from rulelang.engine.values import display, exact_text
from rulelang.limits import Cost
from rulelang.program.decisions import CHOSEN
from rulelang.program.nodes import Const, Slot
from rulelang.program.types import Type

#: Inputs and options that depart from their defaults, each to a value as it would be typed.
Overrides = dict[str, str]
#: For each of the two nearest rings of a slice, and for each of the rest.
_MOST_TRIALS_NEAR, _MOST_TRIALS_FAR = 2_048, 512
_MOST_WITNESSES = 4
#: How many of the procedure's constants an input is tried at, or beside.
_MOST_CONSTANTS = 8


@define
class SearchResult:
    #: Each shows the change, and none of its settings can be left out.
    witnesses: list[Overrides] = Factory(list)
    #: How many other settings were compared, and the inputs and options that they varied.
    tried: int = 0
    varied: dict[str, None] = Factory(dict)


class Search:
    def __init__(self, both: Pair, settings: Mapping[str, Any], varied: Sequence[Varied]) -> None:
        self.sides, self.settings, self.meter = both.sides, settings, both.meter
        #: The inputs that the diff has varied already, without setting any other.
        self.varied = {each.slot.key: each for each in varied}
        self.result = SearchResult()
        self._given: Overrides = {}
        self._fights = False
        self._options = {key for side in self.sides for key in side.ruleset.program.options}
        self._pairs: dict[frozenset[tuple[str, str]], Pair | None] = {frozenset(): both}
        self._shown: dict[frozenset[tuple[str, str]], bool] = {}

    def run(self, found: Slice, touched: set[EntryKey]) -> SearchResult:
        for key, varied in self.varied.items():
            if not (shared := [value for value in varied.values if value not in varied.added]):
                return self.result
            if DEFAULT not in shared:
                default = self._default(key)
                self._given[key] = default if default in shared else shared[0]
        self._fights = found.needs_fights and all(side.procedure.endings for side in self.sides)
        values: dict[str, list[str]] = {}
        for number, ring in enumerate(found.rings):
            more = [(key, each) for key in ring if (each := self._values(key, found, touched))]
            values |= sorted(more, key=lambda pair: len(pair[1]))
            if not more or values.keys() <= self.varied.keys():
                continue
            # Each ring may have half of what is left, so that a costly one can't starve the rest.
            with suppress(LimitError), self.meter.capped(self.meter.left // 2):
                self._try(values, _MOST_TRIALS_NEAR if number < 2 else _MOST_TRIALS_FAR)
            if self.result.witnesses:
                break
        return self.result

    def _try(self, values: Mapping[str, Sequence[str]], most: int) -> None:
        witnesses = self.result.witnesses
        for trial in _trials(values, self.varied.keys(), most):
            if witnesses and (len(trial) > len(witnesses[0]) or len(witnesses) >= _MOST_WITNESSES):
                return
            if not any(self._repeats(trial, known) for known in witnesses) and self._shows(trial):
                witnesses.append(trial)
                self._shrink(trial)

    def _repeats(self, trial: Overrides, known: Overrides) -> bool:
        """Other members of a choice are worth naming; other numbers and entries aren't."""
        telling = (key for key in known if self._slots(key)[0].type.form == "choice")
        return known.keys() <= trial.keys() and all(trial[key] == known[key] for key in telling)

    def _shrink(self, trial: Overrides) -> None:
        """In place, so that it still shows the change if the work runs out on the way."""
        for key in list(trial):
            if self._shows({name: value for name, value in trial.items() if name != key}):
                del trial[key]
        for key in trial:
            if self._slots(key)[0].type.form == "whole" and (default := self._default(key)):
                near, far = int(default), int(trial[key])
                while abs(far - near) > 1:
                    middle = (near + far) // 2
                    if self._shows(trial | {key: str(middle)}):
                        far, trial[key] = middle, str(middle)
                    else:
                        near = middle

    def _shows(self, trial: Overrides) -> bool:
        if trial.keys() <= self.varied.keys():
            return False
        if (key := frozenset(trial.items())) not in self._shown:
            self._shown[key] = self._compare(trial)
        return self._shown[key]

    def _compare(self, trial: Overrides) -> bool:
        if not (pair := self._pair({k: v for k, v in trial.items() if k in self._options})):
            return False
        self.meter.spend(Cost.TRIAL + len(trial), self.sides[1].compiled.span)
        inputs = {**self._given, **self.settings, **trial}
        try:
            # A large number may make for a very large question.
            with self.meter.capped(self.meter.left // 8):
                outcome = pair.round(inputs)
                if self._fights and outcome.is_answered and not outcome.differs:
                    outcome = pair.fight(inputs)
        except OutOfWork:
            return False
        # A value outside the bounds of an input that only one side has shows no change.
        failures = (each for each in (outcome.old_failure, outcome.new_failure) if each)
        if any(each.kind == "failed" for each in failures):
            return all(len(self._slots(key)) == 2 for key in trial)
        if outcome.is_answered:
            self.result.tried += 1
            self.result.varied |= dict.fromkeys(trial)
        return outcome.differs

    def _pair(self, options: Overrides) -> Pair | None:
        """None if a side doesn't load with these options."""
        if (key := frozenset(options.items())) not in self._pairs:
            try:
                old, new = (
                    side.with_options(own, self.meter) if own else side
                    for side in self.sides
                    for own in [{k: v for k, v in options.items() if k in side.ruleset.options}]
                )
                self._pairs[key] = Pair(old, new, self.meter)
            except RuleError:
                self.meter.spend(0, self.sides[1].compiled.span)  # unless it was out of work
                self._pairs[key] = None
        return self._pairs[key]

    def _slots(self, key: str) -> list[Slot]:
        return [slot for side in self.sides if (slot := slot_of(side, key))]

    def _fixed(self, key: str, part: str) -> Iterator[Const | None]:
        """The default or a bound, on each side that has the input. None unless it is constant."""
        for side in self.sides:
            if slot := slot_of(side, key):
                value = (formula := getattr(slot, part)) and side.ruleset.instance.fold(formula)
                yield value if isinstance(value, Const) and not value.type.is_sequence else None

    def _default(self, key: str) -> str | None:
        """As it would be typed, if it is fixed and the same on both sides."""
        found = {_typed(value) if value else None for value in self._fixed(key, "default")}
        return found.pop() if len(found) == 1 else None

    def _is_in_bounds(self, key: str, value: Fraction) -> bool:
        """On either side. A bound that reads another input might allow anything."""
        return any(
            (not low or low.value <= value) and (not high or value <= high.value)
            for low, high in zip(self._fixed(key, "low"), self._fixed(key, "high"), strict=True)
        )

    def _values(self, key: str, found: Slice, touched: set[EntryKey]) -> list[str]:
        """Those worth trying that both sides can take, apart from the default."""
        wanted, *others = (slot.type for slot in self._slots(key))
        if key in self.settings or any(other != wanted for other in others):
            return []
        default, leaf = self._default(key), wanted.leaf
        values = list(dict.fromkeys(_candidates(leaf, default, found.constants)))
        for other in others if leaf.is_named else ():
            values = [value for value in values if value in other.leaf.positions]
        if leaf.is_numeric:
            values = [value for value in values if self._is_in_bounds(key, Fraction(value))]
        values.sort(key=lambda value: (leaf.name, value) not in touched)
        if wanted.form == "list":
            # All at once stands for any few of them together, such as two conditions.
            several = [", ".join(values)] if leaf.is_named and len(values) > 1 else []
            return [f"[{value}]" for value in (*values, *several, "")] * (leaf.form != "text")
        return [value for value in values if value != self._given.get(key, default)]


def as_arguments(settings: Overrides) -> str:
    """As words to add to the command."""
    return " ".join(f"{as_argument(key)}={shlex.quote(value)}" for key, value in settings.items())


def as_argument(key: str) -> str:
    return "--" * key.startswith(CHOSEN) + key


def _typed(value: Const) -> str:
    is_text = value.type.form == "text"
    return str(value.value) if is_text else display(value.value, value.type, as_formula=True)


def _candidates(found: Type, default: str | None, constants: Sequence[Term]) -> Iterator[str]:
    """Every member; or the procedure's own constants, since a threshold is likely to be one."""

    def nearest(sort: str) -> list[Any]:
        return [term.detail for term in constants if term.sort == sort][:_MOST_CONSTANTS]

    yield from members(found)
    yield from nearest(found.form) if found.form in ("text", "dice") else ()
    if found.is_numeric or (found.form == "dice" and found.inner.is_numeric):
        centres = nearest("number") + ([Fraction(default)] if default and found.is_numeric else [])
        far = 10 * ceil(max(map(abs, [*centres, 1])))
        for centre in centres:
            exact = [centre] if found.form == "number" or centre == floor(centre) else []
            yield from map(exact_text, (*exact, floor(centre) + 1, ceil(centre) - 1))
        yield from map(exact_text, (0, far, -far))


def _trials(
    values: Mapping[str, Sequence[str]], covered: Set[str], most: int
) -> Iterator[Overrides]:
    """All of them if there are at most `most`; otherwise the smallest, and then random ones.

    The inputs in `covered` have been tried together already, though with no others.
    """
    smallest_first = (
        dict(zip(keys, chosen, strict=True))
        for size in range(1, len(values) + 1)
        for keys in combinations(values, size)
        if not covered >= set(keys)
        for chosen in product(*(values[key] for key in keys))
    )
    if prod(len(each) + 1 for each in values.values()) <= most:
        return smallest_first
    # Seeded, so that the same command always says the same.
    rng = random.Random(0)
    scattered = (
        {key: rng.choice(each) for key, each in values.items() if rng.random() < share}
        for _ in range(most // 8)
        for share in (1, 0.9, 0.7, 0.4)
    )
    return chain(islice(smallest_first, most // 2), scattered)
