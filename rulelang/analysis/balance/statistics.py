"""The single figures that sum up a distribution or a fight, as `--stat` names them."""

import re
from fractions import Fraction
from math import sqrt
from typing import Any, NoReturn

from attrs import frozen

from rulelang.analysis.balance.axes import number_label
from rulelang.analysis.balance.simulation import (
    SURE,
    SampledFight,
    chance_margin,
    mean_margin,
    spread_of,
)
from rulelang.check.types import Type
from rulelang.diagnostics import Diagnostic, RuleError
from rulelang.engine.fight import Fight
from rulelang.engine.odds import Distribution
from rulelang.names import listing, name_key, shorten, suggestion

_NUMBER = r"[+-]?\d{1,300}(?:\.\d{1,30}|/0*[1-9]\d{0,30})?"
_WITH_VALUE = re.compile(
    r"(at[ _-]?least|at[ _-]?most|by|is|ending|>=|<=|=)(?:\s*[=:]\s*|[ _]|(?<==)|(?=[\d-]))(.+)",
    re.IGNORECASE,
)
_KINDS = {">=": "atleast", "<=": "atmost", "by": "atmost", "=": "is"}
_FOR_ODDS = ("mean", "median", "spread", "min", "max", "mode", "p90", "zero", "at-least=5")
_HINTS = {
    False: f"The choices are {listing([*_FOR_ODDS, 'at-most=5', 'is=VALUE'])}.",
    True: "The choices are "
    f"{listing(['mean', 'median', 'p90', 'by=3', 'at-least=3', 'is=3', 'ending=LABEL', 'never'])}.",
}


@frozen
class Figure:
    """One number of a report, or the word that stands in its place."""

    value: int | Fraction | float | str
    is_chance: bool = False
    #: In a simulation, the true figure is this near 19 times in 20.
    margin: int | Fraction | float | None = None


@frozen
class Stat:
    kind: str
    #: A percent, a threshold, a value of the output, or an ending's label.
    argument: Any = None

    @property
    def is_chance(self) -> bool:
        return self.kind in ("atleast", "atmost", "is", "ending", "never")

    @property
    def needs_numbers(self) -> bool:
        return self == ZERO or self.kind not in ("is", "mode")


MEAN, SPREAD, MODE, NEVER = map(Stat, ("mean", "spread", "mode", "never"))
MEDIAN, ZERO = Stat("percentile", 50), Stat("is", 0)
ENDLESS = Figure("endless")


def read_stat(text: str, *, of_fight: bool) -> Stat:
    word = text.strip().lower()
    plain = {"mean": MEAN, "median": MEDIAN, "zero": ZERO}
    if of_fight:
        plain |= {"never": NEVER}
    else:
        plain |= {"spread": SPREAD, "mode": MODE}
        plain |= {"min": Stat("percentile", 0), "max": Stat("percentile", 100)}
    if word in plain:
        return plain[word]
    if re.fullmatch(r"p\d{1,9}(\.\d{1,9})?", word):
        if Fraction(word[1:]) > 100:
            _refuse("A percentile runs from `p0` to `p100`.")
        return Stat("percentile", Fraction(word[1:]))
    if found := _WITH_VALUE.fullmatch(text.strip()):
        kind, value = re.sub("[ _-]", "", found[1].lower()), found[2].strip()
        kind = _KINDS.get(kind, kind)
        if kind == ("ending" if of_fight else "is"):
            return Stat(kind, value)
        if of_fight and not re.fullmatch("[0-9]{1,9}", value):
            _refuse(f"`{shorten(text)}` needs a number of rounds, as in `by=3`.")
        if kind != "ending":
            if not re.fullmatch(_NUMBER, value):
                _refuse(f"`{shorten(text)}` needs a number, as in `at-least=5`.")
            return Stat(kind, Fraction(value))
    hint = f"{suggestion(word, plain)} {_HINTS[of_fight]}".strip()
    _refuse(f"There is no statistic called `{shorten(text)}`.", hint)


def stat_title(stat: Stat, *, of_fight: bool = False) -> str:
    """Such as `median` or `at least 5`."""
    kind, argument = stat.kind, stat.argument
    text = number_label(argument) if isinstance(argument, int | Fraction) else str(argument)
    if kind == "percentile":
        return {"0": "min", "50": "median", "100": "max"}.get(text, f"p{text}")
    if kind == "ending":
        return text
    if of_fight and argument is not None:
        lasts = f"lasts {text}+ rounds"
        return {"atmost": f"over by round {text}", "is": f"ends on round {text}"}.get(kind, lasts)
    titles = {"atleast": f"at least {text}", "atmost": f"at most {text}", "is": f"is {text}"}
    return (titles | {"never": "never ends", "mode": "likeliest"}).get(kind, kind)


def value_label(value: Any, found: Type) -> str:
    """A value as callers get it, in the author's spelling."""
    if found.form == "flag":
        return "yes" if value else "no"
    if found.is_numeric:
        return number_label(value)
    if found.is_named:
        return found.members[found.positions[value]].spelling
    if found.keys:
        names = (member.spelling for member in found.keys.members)
        items = (value_label(inner, found.inner) for inner in value.values())
        return f"[{', '.join(map('{} = {}'.format, names, items))}]"
    if found.is_sequence:
        return f"[{', '.join(value_label(inner, found.inner) for inner in value)}]"
    return str(value)


def odds_figure(stat: Stat, odds: Distribution, found: Type, trials: int | None) -> Figure:
    """For `is`, the argument must already be a value as callers get it."""
    if stat.kind == "mean":
        if found.form == "flag":
            return chance_figure(odds.mean, trials)
        return Figure(odds.mean, margin=mean_margin(odds) if trials else None)
    if stat.kind == "spread":
        return Figure(spread_of(odds))
    if stat.kind == "mode":
        value = max(odds, key=odds.weights.__getitem__)
        return Figure(value if found.is_numeric else value_label(value, found))
    if stat.kind == "percentile":
        value = odds.percentile(stat.argument)
        if found.form == "flag":
            return Figure(value_label(value, found))
        return Figure(value, margin=_percentile_margin(odds, stat.argument, trials))
    read = {"atleast": odds.at_least, "atmost": odds.at_most}.get(stat.kind, odds.__getitem__)
    return chance_figure(read(stat.argument), trials)


def fight_figure(stat: Stat, fight: Fight | SampledFight) -> Figure:
    """Only the mean and the endings are known at once. The rest may raise a `LimitError`."""
    sample = fight if isinstance(fight, SampledFight) else None
    trials, no_end = (sample.trials, Figure("unfinished")) if sample else (None, ENDLESS)
    if stat.kind == "mean":
        if fight.mean is None:
            return no_end
        return Figure(fight.mean, margin=mean_margin(sample.lengths) if sample else None)
    if stat.kind == "percentile":
        if (rounds := fight.percentile(stat.argument)) is None:
            return no_end if fight.never else Figure("unbounded")
        return Figure(rounds, margin=_percentile_margin(fight, stat.argument, trials))
    if stat.kind == "never":
        return chance_figure(fight.never, trials)
    if stat.kind == "ending":
        chances = {name_key(label): chance for label, chance in fight.endings.items()}
        chance = fight.endings.get(stat.argument, chances.get(name_key(stat.argument)))
        return Figure("n/a") if chance is None else chance_figure(chance, trials)
    assert stat.argument <= fight.rounds, "the fight must be followed that far"
    last = fight.ends_on.get(int(stat.argument), Fraction(0))
    before = sum((c for number, c in fight.ends_on.items() if number < stat.argument), Fraction(0))
    return chance_figure({"is": last, "atmost": before + last}.get(stat.kind, 1 - before), trials)


def chance_figure(chance: Fraction, trials: int | None) -> Figure:
    return Figure(chance, True, chance_margin(chance, trials) if trials else None)


def _percentile_margin(
    sample: Distribution | Fight | SampledFight, percent: Fraction, trials: int | None
) -> Any:
    """From the percentiles on either side that the luck of the sample could have put here."""
    if not trials or percent in (0, 100):
        return None
    slack = Fraction(SURE * sqrt(percent * (100 - percent) / trials))
    shares = (max(Fraction(0), percent - slack), percent, min(Fraction(100), percent + slack))
    low, middle, high = map(sample.percentile, shares)
    if low is None or middle is None or high is None:
        return None
    return max(middle - low, high - middle)


def _refuse(message: str, hint: str = "") -> NoReturn:
    raise RuleError(Diagnostic(message, hint=hint))
