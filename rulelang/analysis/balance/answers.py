"""The answer for one case: each output's odds, or a fight. Each can be pickled."""

from collections.abc import Mapping
from fractions import Fraction
from math import ceil

from attrs import define, field, frozen

from rulelang.analysis.balance.figures import NOT_APPLICABLE, Figure, chance_figure
from rulelang.analysis.balance.statistics import Stat
from rulelang.diagnostics import LimitError
from rulelang.engine.distributions import Distribution
from rulelang.engine.fight.result import ROUNDING, Fight
from rulelang.names import name_key

#: Unless told how far to go, a fight is followed until this share of those that end has ended.
_NEARLY_ALL = Fraction(99)


class Outputs(dict[str, Distribution]):
    """Each output or track that was asked for, to its distribution."""

    #: The chance of each combination of their values, if that was asked for and could be found.
    joint: Distribution | None = None
    #: How many runs were rolled, if it is a simulation.
    trials: int | None = None


@frozen
class Rounds:
    """A fight's first `count` rounds."""

    count: int
    #: The chance of ending on each, where it isn't 0.
    ends_on: Mapping[int, Fraction | float]
    unfinished: Fraction | float
    trials: int | None
    #: Bounds each of these chances, and any sum of them.
    error: float

    @classmethod
    def of(cls, fight: Fight, count: int) -> "Rounds":
        fight = fight.up_to(count)
        error = fight.error and fight.error + 2 * ROUNDING * len(fight.ends_on)
        return cls(fight.rounds, fight.ends_on, fight.unfinished, fight.trials, error)

    def figure(self, chance: Fraction | float) -> Figure:
        return chance_figure(chance, self.trials, self.error)

    def chance_of(self, stat: Stat) -> Figure:
        """Of ending on a round, by it, or no sooner. The rounds must go that far."""
        last = self.ends_on.get(stat.last_round, Fraction(0))
        before = sum((c for n, c in self.ends_on.items() if n < stat.last_round), Fraction(0))
        return self.figure({"is": last, "atmost": before + last}.get(stat.kind, 1 - before))


@define
class FightAnswer:
    """A limit may keep back any of the round-by-round figures without losing the others."""

    #: The chance of each ending, by its label.
    endings: dict[str, Figure]
    #: `MEAN`, `NEVER`, and whichever others were asked for.
    figures: dict[Stat, Figure] = field(factory=dict)
    #: How many rounds were asked for.
    rounds: int | None = None
    #: The rounds to list, and those to draw.
    listed: Rounds | None = None
    charted: Rounds | None = None
    #: In a simulation, how many fights were rolled, and after how many rounds one was given up.
    trials: int | None = None
    longest: int | None = None
    #: The widest bound of any float in it: on a chance, or on the mean as a share of itself.
    error: float = 0
    #: The first limit that was hit.
    shortfall: LimitError | None = None

    def figure(self, stat: Stat) -> Figure:
        if stat.kind != "ending":
            return self.figures[stat]
        by_key = {name_key(label): chance for label, chance in self.endings.items()}
        label = stat.argument
        return self.endings.get(label) or by_key.get(name_key(label), NOT_APPLICABLE)


def natural_length(fight: Fight) -> int:
    """How many rounds show nearly all that happens."""
    ever, meter = 1 - fight.never, fight.meter
    # In floats, a hundredth of so little would be lost in the error.
    if ever <= 1000 * fight.error:
        return 0
    with meter.capped(meter.left // 3):
        # Following it far enough at once is cheaper than the percentile's own search.
        if (mean := fight.mean) and not fight.error:
            _ = fight.up_to(min(ceil(4 * mean), ceil(mean) + 50, 1000)).unfinished
        # This lies just off any round figure, where floats would have to ask fractions.
        return fight.percentile(_NEARLY_ALL * Fraction(ever - 100 * fight.error)) or 0
