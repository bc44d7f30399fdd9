"""Each situation's figure with best play, in floats: first an estimate, and then a proof.

The figures are the least fixed point of one step B, which takes the mean or the best of where a
situation leads. So any U with B(U) <= U lies above them. And any L >= 0 with L <= c B(L), for some
c < 1, lies below: where L was furthest above them, it would have to be further still. Loops that a
chooser can stay in need nothing more, so long as rounding lifts no mean above its greatest term.
"""

from math import log

import numpy as np
from attrs import frozen

from rulelang.engine.fight.floats.arrays import Array
from rulelang.engine.fight.floats.network import ENTRY_ROUNDINGS
from rulelang.engine.fight.result import ROUNDING, TINY
from rulelang.engine.games.layers import Layers, Strip
from rulelang.engine.games.policy import MAX, MIN
from rulelang.limits import OverLimit

#: Stands for endless rounds. Infinity would spoil sums with a chance of 0.
ENDLESS = 1e200
#: A round's start has settled if it moves by less than this share.
_SETTLED = 2e-15
#: Newton's method takes few steps, unless two players make it cautious.
_MOST_STEPS = 60
#: A round that changes nothing more often than this is worth a step of it in every sweep.
LONG_STAY = 0.3
#: For so many tries, a bound that fails is moved a little further than it need be.
_GENEROUS_TRIES = 30


@frozen
class Equations:
    layers: Layers
    #: One for each situation. Those of the ends, and those that are `fixed`, are given.
    values: Array
    #: What each round adds.
    cost: int = 0
    fixed: Array | None = None

    def estimate(self, tolerance: float) -> int:
        """Sweeps from the lowest level up until little changes. It gives the number of sweeps."""
        layers, values, meter = self.layers, self.values, self.layers.meter
        slopes, stays, changes = new_slopes(layers), [1.0] * len(layers.levels), list[float]()
        is_cautious = {MAX, MIN} <= {strip.mover for strip in layers.whole}
        while not changes or changes[-1] > tolerance:
            before, left = values.copy(), meter.left
            for level, (onward, looping) in enumerate(layers.levels):
                # Where sweeps must be repeated anyway, they take care of short stays.
                steps = int(stays[level] > LONG_STAY) if changes[1:] else _MOST_STEPS
                for strip in onward if steps else onward + looping:
                    self._update(strip, values)
                if looping and steps:
                    stays[level] = self._settle(looping, slopes, is_cautious, steps)
            layers.pay(len(values))
            np.abs(np.subtract(values, before, out=before), out=before)
            changes.append(float((before / np.maximum(values, 1) if self.cost else before).max()))
            if len(changes) > 100 and changes[-1] > tolerance:
                fall = log(changes[-21] / changes[-1]) / 20
                if 0 < fall * 4 * meter.left < log(changes[-1] / tolerance) * (left - meter.left):
                    raise OverLimit(meter.limits, "work")  # at this rate it won't nearly finish
        return len(changes)

    def _settle(self, strips: list[Strip], slopes: Array, is_cautious: bool, steps: int) -> float:
        """Sums the rounds that change nothing, by Newton's method. It gives their top chance."""
        values, at, stays = self.values, strips[-1].at, np.ones(1)
        while True:
            old = values[at].copy()
            for strip in strips:
                self._update(strip, values)
            rise = values[at] - old
            if not steps or (np.abs(rise) <= _SETTLED * old).all():
                return float(stays.max())
            # Where rounds would pile up for ever, a leap finds the option that ends them.
            stays = staying(self.layers, strips, slopes, values, is_cautious)
            values[at] = np.maximum(0, old + rise * gain(stays, 1000 if self.cost else 1))
            steps -= 1

    def _update(self, strip: Strip, values: Array, side: int = 0) -> None:
        """With a `side`, it rounds that way."""
        self.layers.pay(strip.targets.size // 3 + strip.columns.size)
        moves = values.take(strip.targets)
        if strip.mover == -side != 0:  # whom the bound favors must secure it with their picks
            found = strip.picked(moves)
        elif strip.mover:
            found = moves.max(axis=0) if strip.mover == MAX else moves.min(axis=0)
        elif strip.table is not None:
            found = np.einsum("kn,kn->n", moves, strip.chances)
            if side:
                found *= 1 + side * (len(moves) + ENTRY_ROUNDINGS + 2) * ROUNDING
            if side > 0:
                np.minimum(found + TINY * len(moves), moves.max(axis=0), out=found)
        else:
            found = moves[0]
        if strip.at.stop <= self.layers.starts.stop and (self.cost or side < 0):
            found = (found + self.cost) * (1 + side * 4 * ROUNDING)
        if self.fixed is None:
            values[strip.at] = found
        else:
            np.copyto(values[strip.at], found, where=~self.fixed[strip.at])

    def bound(self, side: int, slack: float) -> Array:
        """For each round's start, a proven upper bound, or with a `side` of -1, a lower one.

        It guesses one that is `slack` away at most, and moves out whatever a round shows is wrong.
        """
        layers, values, starts = self.layers, self.values.copy(), self.layers.starts
        heights = layers.ranks[starts].astype(float)
        room = slack * (values[starts] if self.cost else heights / heights.max())
        if self.fixed is not None:
            room[self.fixed[starts]] = 0
        guess, tries = np.maximum(0, values[starts] + side * room), 0
        while True:
            values[starts] = guess
            for strip in reversed(layers.whole):
                self._update(strip, values, side)
            if not (wrong := side * (values[starts] - guess) > 0).any():
                return guess
            tries += 1
            further = room / (4 * _GENEROUS_TRIES) * (tries <= _GENEROUS_TRIES)
            guess = np.where(wrong, np.maximum(0, values[starts] + side * further), guess)


def new_slopes(layers: Layers) -> Array:
    slopes = np.zeros(len(layers.keys))
    slopes[layers.starts] = 1
    return slopes


def staying(
    layers: Layers, strips: list[Strip], slopes: Array, values: Array, is_cautious: bool = False
) -> Array:
    """For the last strip's starts, the chance that a round comes back with the best-looking picks.

    If it `is_cautious`, MIN counts as leaving soonest, so that no estimate overshoots.
    """
    for strip in strips:
        layers.pay(3 * strip.returns.size + strip.columns.size, 2)
        back = slopes.take(strip.targets[: len(strip.returns)]) * strip.returns
        if strip.table is not None:
            found = np.einsum(
                "kn,kn->n", back, strip.table[: len(back)].take(strip.columns, axis=1)
            )
        elif not strip.mover:
            found = back.sum(axis=0)
        elif strip.mover == MIN and is_cautious:
            found = back.min(axis=0)
        else:
            best = (values.take(strip.targets) * strip.mover).argmax(axis=0)
            found = back[best, np.arange(len(best))]
        if strip is not strips[-1]:
            slopes[strip.at] = found
    stays: Array = found
    return stays


def gain(stays: Array, for_ever: float) -> Array:
    """The mean number of rounds until one doesn't come back."""
    leaves = 1 - stays
    return 1 / np.where(leaves > 1e-12, leaves, 1 / for_ever)
