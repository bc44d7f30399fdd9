"""The answer for one case: each output's odds, or a fight."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from math import ceil

from attrs import define, field

from rulelang.analysis.balance.figures import TOO_LARGE, Figure, fight_figure
from rulelang.analysis.balance.statistics import Stat
from rulelang.diagnostics import LimitError
from rulelang.engine.api.ruleset import DEFAULT_ROUNDS
from rulelang.engine.distributions import Distribution
from rulelang.engine.fight.result import Fight

#: Unless told how far to go, a fight is followed until this share of those that end has ended.
_NEARLY_ALL = Fraction(99)


class Outputs(dict[str, Distribution]):
    """Each output or track that was asked for, to its distribution."""

    #: The chance of each combination of their values, if that was asked for and could be found.
    joint: Distribution | None = None


@define
class FightAnswer:
    """A fight whose dearer figures may each hit a limit without losing the others.

    Ask for those only once the whole sweep has run, as they draw on the same meter.
    """

    fight: Fight
    #: The first limit that was hit.
    shortfall: LimitError | None = None
    _figures: dict[Stat, Figure] = field(factory=dict)

    def figure(self, stat: Stat) -> Figure:
        if stat not in self._figures:
            self._figures[stat] = TOO_LARGE
            with self._trying():
                if stat.last_round > self.fight.rounds:
                    self.fight = self.fight.up_to(stat.last_round)
                self._figures[stat] = fight_figure(stat, self.fight)
        return self._figures[stat]

    def by_round(self, rounds: int) -> Fight | None:
        """The fight with `ends_on` and `unfinished` worked out for so many rounds."""
        with self._trying():
            fight = self.fight if rounds == self.fight.rounds else self.fight.up_to(rounds)
            _ = fight.ends_on, fight.unfinished
            self.fight = fight
            return fight
        return None

    def natural_length(self) -> int:
        """How many rounds show nearly all that happens."""
        if self.fight.never == 1:
            return 0
        meter = self.fight.meter
        with suppress(LimitError), meter.capped(meter.left // 3):
            # Following it far enough at once is cheaper than the percentile's own search.
            if mean := self.fight.mean:
                self.fight = self.fight.up_to(min(ceil(4 * mean), ceil(mean) + 50, 1000))
                _ = self.fight.unfinished
            return self.fight.percentile(_NEARLY_ALL * (1 - self.fight.never)) or 0
        return DEFAULT_ROUNDS

    @contextmanager
    def _trying(self) -> Iterator[None]:
        try:
            yield
        except LimitError as error:
            self.shortfall = self.shortfall or error.with_traceback(None)
