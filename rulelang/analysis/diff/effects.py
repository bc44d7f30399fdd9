"""What a change does to one procedure's odds and fights."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice
from math import prod

from attrs import Factory, define

from rulelang.analysis.balance.goals import Goal
from rulelang.analysis.balance.sweep import Gap
from rulelang.analysis.diff.combinations import (
    Combination,
    Reach,
    Varied,
    as_inputs,
    combinations,
    varied_inputs,
)
from rulelang.analysis.diff.moves import Move
from rulelang.analysis.diff.outcomes import OutOfWork, Pair
from rulelang.analysis.diff.settings import Settings, is_of_a_fight
from rulelang.analysis.diff.slicing import slice_of
from rulelang.analysis.diff.witnesses import Search, SearchResult
from rulelang.engine.api.ruleset import Pipeline
from rulelang.limits import Meter
from rulelang.names import counted, listing
from rulelang.program.nodes import Slot

#: What it costs to list one combination, and to look through one term of a procedure.
_LISTING_WORK, _TERM_WORK = 20, 10
#: A procedure this small took longer to load than it does to look through.
_FREE_TERMS = 500
_ODDS, _FIGHTS = "The odds", "The fights"
OUT_OF_WORK = "the `work` limit ran out. Raise it with --limit work=..., or fix an input."


@define
class Difference:
    """One combination whose results aren't what they were."""

    values: Combination
    #: Whether it has an entry that the old rules lack.
    is_new: bool
    moves: list[Move] = Factory(list)
    #: Whether its fight was worked out, so that the lack of a move there means something.
    was_fought: bool = False
    #: Set where one side has an answer and the other has none.
    old_failure: Gap | None = None
    new_failure: Gap | None = None


@define
class Effects:
    procedure: str
    varied: Sequence[Varied]
    #: The outputs and tracks of the new rules.
    results: Mapping[str, Slot]
    #: Those of them that depend on the dice.
    random: set[str] = Factory(set)
    #: How many combinations both sides have.
    total: int = 0
    #: Whether both sides run the very same program, so that no setting could move anything.
    is_same: bool = False
    cases: list[Difference] = Factory(list)
    #: How many combinations a `require` refuses on both sides.
    refused: int = 0
    #: Each thing that was left out, and why.
    not_compared: list[str] = Factory(list)
    #: The inputs and options that a condition on a change tests, and that nothing set or varied.
    at_default: list[str] = Factory(list)
    #: What other settings showed, if the defaults showed nothing.
    search: SearchResult = Factory(SearchResult)


class Comparison:
    """`settings` holds the inputs and options that are fixed."""

    def __init__(
        self,
        old: Pipeline,
        new: Pipeline,
        settings: Settings,
        reach: Reach,
        goal: Goal | None = None,
    ) -> None:
        self.old, self.new, self.settings, self.reach = old, new, settings, reach
        self.goal = goal
        self.varied = varied_inputs(old, new, settings, reach)
        self._given = {*settings, *(each.slot.key for each in self.varied)}
        ports = (*old.inputs.values(), *new.inputs.values())
        self._missing = {p.key: None for p in ports if not p.default and p.key not in self._given}
        total = prod(len(each.values) - len(each.added) for each in self.varied)
        self._is_missed = reach.misses(new.name)
        is_same = self._is_missed and not reach.offers_other_entries(new.name)
        self.effects = Effects(new.name, self.varied, new.outputs, total=total, is_same=is_same)
        self._left_out: Counter[tuple[str, str]] = Counter()

    def run(self, meter: Meter) -> None:
        effects, sides = self.effects, (self.old, self.new)
        if effects.is_same or not self._paid_for(_ODDS, meter):
            return
        cases = self._cases(meter)
        if cases and self._missing:
            needed, first = listing(self._missing), next(iter(self._missing))
            effects.not_compared = [f"It needs {needed}. Add {first}=... to the command."]
            return
        # A case with a new entry has no old side.
        pairs = {old is None: Pair(old, self.new, meter, self.goal) for old in (self.old, None)}
        # A goal is sought either in one round or in the fight.
        in_fight = self.goal and is_of_a_fight(self.goal)
        # One round is cheap and a fight is dear, so no fight is begun until every round is done.
        answered = cases if in_fight else self._each(_ODDS, pairs, cases)
        fighting = [
            side for side in sides if side.procedure.endings and (in_fight or not self.goal)
        ]
        if len(fighting) == 2:
            for case in self._each(_FIGHTS, pairs, answered):
                case.was_fought = True
        elif fighting:
            effects.not_compared.append("The fights: only one side has an `until`.")
        effects.cases = [c for c in cases if c.moves or c.old_failure or c.new_failure]
        effects.not_compared += [
            f"{what} of {counted(count, 'combination')}: {why}"
            for (what, why), count in self._left_out.items()
        ]

    def look_further(self, meter: Meter) -> None:
        """The defaults may hide a change, even where they show another."""
        if self.goal or self._is_missed or self._missing:
            return
        if not self._paid_for("Other settings", meter):
            return
        found = slice_of(*self.reach.shared, self.new.name)
        self.effects.at_default = [key for key in found.rings[0] if key not in self._given]
        if all(case.is_new for case in self.effects.cases):
            search = Search(Pair(self.old, self.new, meter), self.settings, self.varied)
            self.effects.search = search.run(found, self.reach.touched)

    def _paid_for(self, what: str, meter: Meter) -> bool:
        """A procedure holds the tables and entries that it reads, however short its text is."""
        cost = max(0, self.reach.size(self.new.name) - _FREE_TERMS) * _TERM_WORK
        if cost > meter.left:
            self.effects.not_compared.append(f"{what}: {OUT_OF_WORK}")
            return False
        meter.charge(cost)
        return True

    def _cases(self, meter: Meter) -> list[Difference]:
        reach = self.reach
        most, limit = min((meter.limits.cases, "cases"), (meter.left // _LISTING_WORK, "work"))
        # A setting may name a touched entry, or bring one in through an option.
        only_touched = not self.settings and (
            self._is_missed or reach.needs_touched_entry(self.new.name, self.varied)
        )
        touched = reach.unshared if self._is_missed else reach.touched
        wanted = combinations(self.varied, touched, only_touched)
        cases = [Difference(values, self._is_new(values)) for values in islice(wanted, most)]
        meter.charge(len(cases) * _LISTING_WORK)
        if next(wanted, None) is not None:
            self.effects.not_compared.append(
                f"All but the first {most:,} combinations: that is the `{limit}` limit. "
                f"Raise it with --limit {limit}=..., or fix an input."
            )
        return cases

    def _is_new(self, values: Combination) -> bool:
        return any(value in each.added for each, value in zip(self.varied, values, strict=True))

    def _each(
        self, what: str, pairs: Mapping[bool, Pair], cases: list[Difference]
    ) -> list[Difference]:
        """Gives the cases that both sides could answer."""
        answered = []
        for number, case in enumerate(cases):
            pair, left = pairs[case.is_new], len(cases) - number
            inputs = {**as_inputs(self.varied, case.values), **self.settings}
            try:
                if what == _FIGHTS:
                    outcome = pair.fight(inputs, should_move=bool(case.moves))
                else:
                    outcome = pair.round(inputs, pair.meter.left // (4 * left))
            except OutOfWork:
                self._left_out[what, OUT_OF_WORK] += left
                break
            case.moves += outcome.moves
            case.old_failure, case.new_failure = outcome.old_failure, outcome.new_failure
            self.effects.random |= outcome.random
            if outcome.is_refused and (what == _ODDS or self.goal):
                self.effects.refused += 1
            elif outcome.left_out:
                self._left_out[what, outcome.left_out] += 1
            answered += [case] * outcome.is_answered
        return answered
