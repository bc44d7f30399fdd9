"""How a large fight goes once every pick is made: each situation's chance is pushed on to the ends.

Whatever is left unpushed, or is lost to rounding, changes an end's chance by at most itself, and
the mean by at most itself times the most rounds that any situation has left.
"""

from typing import Any, NamedTuple

import numpy as np

from rulelang.engine.fight.floats.arrays import Array
from rulelang.engine.fight.floats.network import ENTRY_ROUNDINGS
from rulelang.engine.fight.result import ROUNDING
from rulelang.engine.games.layers import Layers, Strip
from rulelang.engine.games.search import CALLS, MOVES_PER_UNIT
from rulelang.engine.games.values import LONG_STAY, Equations, gain, new_slopes, staying
from rulelang.limits import Meter, OverLimit

#: The share of a fight's error that is kept for following it round by round.
FOLLOWING_ERROR = 5e-11


class Pushed(NamedTuple):
    #: How often each situation is met. At an end, or at a start that is stuck, that is its chance.
    visits: Array
    #: The most that is unaccounted for.
    lost: float


class Course:
    def __init__(self, chain: Layers) -> None:
        self.chain = chain
        #: The situations that lead to no end.
        self.stuck = ~chain.attract(chain.ends, {})
        rounds = Equations(chain, np.zeros(len(chain.keys)), 1, self.stuck)
        rounds.estimate(0.01)
        #: No situation has more rounds left than this, on average.
        self.longest = float(rounds.bound(1, 1.0).max(initial=1))
        #: About how many times the mean that is.
        self.stretch = self.longest / max(1, float(rounds.values[chain.start]))
        self._roundings = np.full(len(chain.keys), ENTRY_ROUNDINGS + 8.0)
        for strip in chain.whole:
            chain.pay(strip.targets.size)
            np.add.at(self._roundings, strip.targets.ravel(), 2.0)

    def push(self, pending: Array, share: float) -> Pushed:
        """`pending` has what begins in each situation. It may leave this `share` unpushed."""
        chain, visits, slopes = self.chain, np.zeros(len(pending)), new_slopes(self.chain)
        going = ~chain.ends
        going[chain.starts] = ~self.stuck[chain.starts]
        least, gains = share * float(pending.sum()), dict[int, Array]()

        def push_on(strips: list[Strip]) -> None:
            for strip in reversed(strips):
                visits[strip.at] += _spread(strip, pending, least / (2 * len(going)), chain.meter)

        while (lost := float(np.abs(pending).sum(where=going))) > least:
            chain.pay(len(pending))
            is_first = not gains
            for level, (onward, looping) in reversed(list(enumerate(chain.levels))):
                if looping:
                    owed: Any = 0
                    at, inner = looping[-1].at, looping[:-1]
                    if is_first:
                        gains[level] = gain(staying(chain, looping, slopes, slopes), 1)
                    if is_first or gains[level].max() * (1 - LONG_STAY) > 1:
                        # Rounds that come back are counted at once, and what they bring is owed.
                        push_on(inner)
                        owed = pending[at] * going[at] * (gains[level] - 1)
                    owed -= pending[at] * ~going[at]
                    pending[at] += owed
                    push_on(looping)
                    pending[at] -= owed
                push_on(onward)
            least = max(least, 4 * ROUNDING * float(visits[chain.starts].sum()))
        np.copyto(visits, pending, where=~going)
        return Pushed(visits, lost + 1.01 * ROUNDING * float((self._roundings * visits).sum()))


def _spread(strip: Strip, pending: Array, faint: float, meter: Meter) -> Array | float:
    """Moves what its situations have on to where they lead, unless that is faint, and gives it."""
    here = pending[strip.at]
    (chosen,) = (np.abs(here) > faint).nonzero()
    meter.spend(CALLS + (len(chosen) * (2 + len(strip.targets)) + len(here)) // MOVES_PER_UNIT)
    if not len(chosen):
        return 0.0
    if 2 * len(chosen) > len(here):
        moved, targets = here.copy(), strip.targets
        shares = moved if strip.table is None else strip.chances * moved
    else:
        moved, targets = np.zeros(len(here)), strip.targets.take(chosen, axis=1)
        shares = moved[chosen] = here.take(chosen)
        if strip.table is not None:
            shares = strip.table.take(strip.columns.take(chosen), axis=1) * shares
    here -= moved
    np.add.at(pending, targets.ravel(), shares.ravel())
    return moved


class Follower:
    """Gives the chance of each ending on one round after another."""

    def __init__(self, course: Course, endings: Array, count: int, error: float) -> None:
        """`endings` has the ending of each of the chain's ends. `error` is what may be lost."""
        chain = course.chain
        self._strips, self._starts, self._start = chain.whole, chain.starts, chain.start
        self._going, self._ends = ~course.stuck[chain.starts], np.flatnonzero(chain.ends)
        self._endings, self._count, self._size = endings, count, len(chain.keys)
        self._front: Array | None = None
        self._error, self._spare, self._rounds = error, error, 0

    def __call__(self, meter: Meter, most: int) -> list[list[float]]:
        """One round, or none once too little is left to matter."""
        if self._front is None:
            self._front = np.zeros(self._size)
            self._front[self._start] = 1
        front, self._rounds = self._front, self._rounds + 1
        front[self._starts] *= self._going
        if front[self._starts].sum() < self._error / 100:
            return []
        # Dropping the faintest situations makes each round far cheaper.
        for strip in self._strips:
            here = front[strip.at]
            faint = np.flatnonzero((here > 0) & (here < self._spare / (self._size * self._rounds)))
            self._spare -= float(here.take(faint).sum())
            here[faint] = 0
            _spread(strip, front, 0, meter)
        if self._spare < self._error / 100:
            raise OverLimit(meter.limits, "work")
        ended: list[float] = np.bincount(self._endings, front[self._ends], self._count).tolist()
        front[self._ends] = 0
        return [ended]
