"""A statistic of a distribution or a fight, worked out."""

from fractions import Fraction
from functools import partial
from math import sqrt
from typing import Any

from attrs import frozen

from rulelang.analysis.balance.simulation import (
    SURE,
    chance_margin,
    mean_margin,
    spread_of,
)
from rulelang.analysis.balance.statistics import Stat
from rulelang.engine.distributions import Distribution
from rulelang.engine.fight.result import Fight
from rulelang.engine.values import display
from rulelang.program.types import Type


@frozen
class Figure:
    """One number of a report, or the word that stands in its place."""

    value: int | Fraction | float | str
    is_chance: bool = False
    #: In a simulation, the true figure is this near 19 times in 20.
    margin: int | Fraction | float | None = None
    #: For a float, the true figure is sure to be this near.
    error: float = 0


ENDLESS, NOT_APPLICABLE = Figure("endless"), Figure("n/a")
#: Stands for a figure that a limit kept from being worked out.
TOO_LARGE = Figure("?")


def value_label(value: Any, found: Type) -> str:
    """A value as a row's label, where text needs no quotes."""
    return str(value) if found.form == "text" else display(value, found)


def odds_figure(
    stat: Stat, odds: Distribution, found: Type, trials: int | None, error: float = 0
) -> Figure:
    """An argument that names a value must already be a value as callers get it.

    `error` bounds the chance of any set of values.
    """
    chance = partial(chance_figure, trials=trials, error=error * (len(odds) > 1))
    if stat.kind == "mean" and found.form == "flag":
        return chance(odds.mean)
    if stat.kind in ("mean", "spread") and error and (reach := float(max(odds) - min(odds))):
        if stat.kind == "mean":
            return Figure(float(odds.mean), error=error * reach)
        doubt = 3 * error * reach**2  # on the variance
        return Figure(odds.spread, error=doubt / max(odds.spread, sqrt(doubt)))
    if stat.kind == "mean":
        return Figure(odds.mean, margin=mean_margin(odds) if trials else None)
    if stat.kind == "spread":
        return Figure(spread_of(odds))
    if stat.kind == "mode":
        value = max(odds, key=odds.weights.__getitem__)
        return Figure(value if found.is_numeric else value_label(value, found))
    if stat.kind == "percentile":
        slack = 100 * Fraction(error) * (0 < stat.argument < 100)
        shares = max(0, stat.argument - slack), min(100, stat.argument + slack)
        values = list(dict.fromkeys(map(odds.percentile, shares)))
        if found.form == "flag" or len(values) > 1:
            return Figure(" or ".join(value_label(value, found) for value in values))
        return Figure(values[0], margin=_percentile_margin(odds, stat.argument, trials))
    if found.form == "choice" and stat.kind != "is":
        members, at = list(found.positions), found.positions[stat.argument]
        wanted = members[at:] if stat.kind == "atleast" else members[: at + 1]
        return chance(Fraction(sum(odds.weights.get(member, 0) for member in wanted), odds.total))
    read = {"atleast": odds.at_least, "atmost": odds.at_most}.get(stat.kind, odds.__getitem__)
    return chance(read(stat.argument))


def fight_figure(stat: Stat, fight: Fight) -> Figure:
    """The mean and the chance of never ending are known at once. A percentile may hit a limit."""
    sample, trials = fight.sample, fight.trials
    no_end = ENDLESS if fight.after is None and not sample else Figure("unfinished")
    if stat.kind == "never":
        # Whether it is 0 is never in doubt.
        return chance_figure(fight.never or Fraction(0), trials, fight.never and fight.error)
    if stat.kind == "mean":
        if fight.mean is None:
            return no_end
        margin = mean_margin(sample.lengths) if sample else None
        return Figure(fight.mean, False, margin, fight.error and fight.error * fight.mean)
    if (rounds := fight.percentile(stat.argument)) is None:
        return no_end if fight.never else Figure("unbounded")
    return Figure(rounds, margin=_percentile_margin(fight, stat.argument, trials))


def ending_figures(fight: Fight) -> dict[str, Figure]:
    is_certain = not fight.never and len(fight.endings) - len(fight.ruled_out) == 1
    return {
        label: chance_figure(Fraction(label not in fight.ruled_out), fight.trials)
        if is_certain or label in fight.ruled_out
        else chance_figure(chance, fight.trials, fight.error)
        for label, chance in fight.endings.items()
    }


def difference(one: Figure, other: Figure) -> Figure:
    if isinstance(one.value, str) or isinstance(other.value, str):
        return NOT_APPLICABLE
    error, gap = one.error + other.error, Fraction(one.value) - Fraction(other.value)
    return Figure(float(gap) if error else gap, one.is_chance, error=error)


def chance_figure(chance: Fraction | float, trials: int | None, error: Any = 0) -> Figure:
    if error:
        return Figure(min(max(float(chance), 0.0), 1.0), True, error=error)
    return Figure(chance, True, chance_margin(chance, trials) if trials else None)


def _percentile_margin(sample: Distribution | Fight, percent: Fraction, trials: int | None) -> Any:
    """From the percentiles on either side that the luck of the sample could have put here."""
    if not trials or percent in (0, 100):
        return None
    slack = Fraction(SURE * sqrt(percent * (100 - percent) / trials))
    shares = (max(Fraction(0), percent - slack), percent, min(Fraction(100), percent + slack))
    low, middle, high = map(sample.percentile, shares)
    if low is None or middle is None or high is None:
        return None
    return max(middle - low, high - middle)
