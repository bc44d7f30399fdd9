"""What compiled code calls in one run: its meter, and its dice."""

import os
import random
from fractions import Fraction
from typing import Any

from rulelang.diagnostics import Diagnostic, RuleError
from rulelang.dice.values import Dice, Shown
from rulelang.limits import Limits, Meter
from rulelang.program.decisions import Decision

_FLOAT_STEPS = 1 << 53
_own_generator = random.Random()
if hasattr(os, "register_at_fork"):
    # Otherwise every worker of a process pool would roll the same dice.
    os.register_at_fork(after_in_child=_own_generator.seed)


class Run(Meter):
    """One run's meter and dice. Compiled code calls it `m`."""

    __slots__ = ("drawn", "random")
    #: Where each die's face goes, in a run that is being explained.
    shown: Shown = None

    def __init__(self, limits: Limits, rng: random.Random | None) -> None:
        self.limits = limits
        self.limit = "run_work"
        self.left = self.granted = limits.run_work
        try:
            self.random = (_own_generator if rng is None else rng).random
        except AttributeError:
            hint = "For a seed, pass `rng=random.Random(7)`."
            raise RuleError(
                Diagnostic("bad-argument", "`rng` must be a random generator.", hint=hint)
            ) from None
        #: Every result so far, so that a failed run can be replayed and explained.
        self.drawn: list[Any] = []

    def start_again(self, question: Meter) -> None:
        """Charges this run to the question that it is one of many for."""
        question.spend(10 + self.granted - self.left)
        self.left = self.granted
        self.drawn.clear()

    def roll(self, dice: Dice) -> Any:
        if dice.sides and self.shown is None:
            result = int(self.random() * dice.sides) + 1 + dice.bonus
        else:
            self.spend(0 if dice.sides else dice.cost)
            result = dice.sample(self.random, self.shown)
        self.drawn.append(result)
        return result

    def rolls(self, pool: Dice) -> Any:
        self.spend(pool.cost)
        self.drawn.append(pool.sample_each(self.random, self.shown))
        return self.drawn[-1]

    def choose(self, decision: Decision, options: tuple[Any, ...], usual: Any) -> Any:
        """Each decision that isn't fixed comes here, in a run that is being explained."""
        return usual

    def chance(self, chance: int | Fraction) -> Any:
        top, bottom = chance.as_integer_ratio()
        self.drawn.append(int(self.random() * _FLOAT_STEPS) * bottom < top * _FLOAT_STEPS)
        return self.drawn[-1]
