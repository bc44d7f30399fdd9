"""The answer for one case: each output's odds, or a fight. Each can be pickled."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import ceil
from typing import TYPE_CHECKING, NamedTuple

from attrs import define, field, frozen

from rulelang.analysis.balance.figures import NOT_APPLICABLE, Figure, chance_figure, odds_figure
from rulelang.analysis.balance.statistics import Stat
from rulelang.analysis.case import battle_of
from rulelang.diagnostics import LimitError
from rulelang.engine.api.ruleset import Pipeline
from rulelang.engine.distributions import Distribution
from rulelang.engine.fight.result import ROUNDING, Fight
from rulelang.names import counted, name_key
from rulelang.program.types import Type

if TYPE_CHECKING:
    from rulelang.engine.games.tactics.tactic import Tactic

#: Unless told how far to go, a fight is followed until this share of those that end has ended.
_NEARLY_ALL = Fraction(99)


class BestPlay(NamedTuple):
    """The goal's figure, both ways."""

    best: Figure
    usual: Figure


class Answer:
    #: In a simulation, how many trials were rolled, and how many of them its figures are from.
    attempts: int | None = None
    trials: int | None = None
    #: The widest bound of any float in it: on a chance, or on a fight's mean as a share of itself.
    error: float = 0
    #: The chance of the condition that every other figure takes as given, if there is one.
    given: Figure | None = None
    #: The fixed decisions whose value isn't always among the options.
    not_offered: Sequence[str] = ()
    play: BestPlay | None = None
    tactic: "Tactic | None" = None


class Outputs(dict[str, Distribution], Answer):
    """Each output or track that was asked for, to its distribution."""

    #: The chance of each combination of their values, if that was asked for and could be found.
    joint: Distribution | None = None

    def figure(self, stat: Stat, key: str, found: Type) -> Figure:
        return odds_figure(stat, self[key], found, self.trials, self.error)

    def chance(self, weight: int, key: str) -> Figure:
        total = self[key].total
        return chance_figure(Fraction(weight, total), self.trials, self.error * (weight < total))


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


@define(slots=False)
class FightAnswer(Answer):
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
    #: In a simulation, after how many rounds a fight was given up.
    longest: int | None = None
    #: The round after which it is called off.
    after: int | None = None
    #: What is left at the end, of what was asked for; and for a battle, who is still standing.
    final: Outputs = field(factory=Outputs)
    standing: Outputs = field(factory=Outputs)
    #: The first limit that was hit.
    shortfall: LimitError | None = None

    def figure(self, stat: Stat) -> Figure:
        if stat.kind != "ending":
            return self.figures[stat]
        by_key = {name_key(label): chance for label, chance in self.endings.items()}
        label = stat.argument
        return self.endings.get(label) or by_key.get(name_key(label), NOT_APPLICABLE)


def at_the_end(after: int | None) -> str:
    return "at the end" if after is None else f"after {counted(after, 'round')}"


def who_stands(pipeline: Pipeline) -> list[str]:
    """The outputs that say who is left of a battle: by name, or how many if a side has repeats.

    In a duel, the ending says so.
    """
    battle, names = battle_of(pipeline), list[str]()
    if not battle or all(len(side.combatants) == 1 for side in battle.sides):
        return []
    for side in battle.sides:
        keys = [name.key for name in side.combatants]
        has_repeats = len(keys) > 1 and any(key.endswith("_1") for key in keys)
        names += [side.name.key] if has_repeats else keys
    return [f"{name}.standing" for name in names]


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
