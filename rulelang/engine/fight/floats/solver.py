"""Answers a fight in floats, within a proven bound: picks the quicker solver, or gives up early.

A small fight is written out as a chain, and a large one is iterated on arrays. What suits neither,
being sparse or barely ending, gets a chain after all unless that is clearly hopeless.
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from math import fsum, inf, prod
from operator import itemgetter
from typing import NamedTuple

from rulelang.engine.fight.chain import Explorer, Runaway
from rulelang.engine.fight.conclusion import conclude
from rulelang.engine.fight.descent import descend
from rulelang.engine.fight.exact import solver as exact
from rulelang.engine.fight.floats import reduction
from rulelang.engine.fight.floats.following import find_numpy
from rulelang.engine.fight.model import Model, magnitude
from rulelang.engine.fight.result import (
    MOST_ERROR,
    ROUNDING,
    Fight,
    Figure,
    Method,
    Solution,
    Undecided,
)
from rulelang.engine.odds.query import Query
from rulelang.limits import Meter, OverLimit

#: The work that a chain gets before arrays are tried. Importing NumPy takes longer.
SMALL = 1_000_000
#: NumPy allows 32 axes, or more in later versions.
_MOST_PLACES = 30


def solve(model: Model, query: Query, rounds: int) -> Fight:
    """The answer is exact after all if the fight is over at once, or if floats can't hold it."""
    descent = None if model.is_filtered else descend(model, query, max(0, 2 * SMALL))
    if descent and (found := reduction.of_descent(descent, model)):
        steps = next(iter(descent.found.values()))
        may_stay = not isinstance(steps, int) and steps[2] < steps[3]
        quick = float_fight(model, query, "elimination", found, rounds, may_stay)
        quick.exact_work = 2 * descent.work
        return quick
    if model.ending(query)(model.start):
        return exact.solve(model, query, rounds)
    explorer, places = Explorer(model, query, model.start), model.places(model.start)
    guess = prod([magnitude(value) or 1 for value in places[:_MOST_PLACES]])
    is_whole, is_small, held = False, False, query.held
    # Even one round of a large fight may be too much to write out.
    try:
        with query.capped(query.left if guess <= SMALL else max(0, SMALL // 2)):
            is_whole = explorer.run(0)
        is_small = not is_whole and guess * explorer.spent <= 2 * SMALL
    except OverLimit:
        if guess <= SMALL:
            raise
        explorer, query.held = Explorer(model, query, model.start), held
    if is_small and not (is_whole := explorer.run(SMALL)):
        watch_for_runaway(model)
    if is_whole:
        with suppress(OverLimit), query.capped(2 * SMALL):
            if fight := reduced(explorer, rounds):
                return fight
    if len(places) <= _MOST_PLACES and find_numpy():
        try:
            return _iterated(explorer, rounds)
        except OverLimit as fault:
            if isinstance(fault, Runaway) or query.left <= 0:
                raise
    # Arrays make the most of what retires, so where they fail a chain has only a slim chance.
    is_slim = model.procedure.retired and find_numpy()
    with query.capped(query.left // 8 if is_slim else query.left):
        while not is_whole:
            is_whole = _explore_further(explorer)
    return reduced(explorer, rounds) or exact.solve(model, query, rounds)


def _explore_further(explorer: Explorer) -> bool:
    """Explores for half as long again, and gives up if the states still multiply too quickly."""
    (_, rows, states), query = explorer.chain, explorer.query
    done, found, left = len(rows), len(states), query.left
    if explorer.run(max(explorer.spent // 2, SMALL)):
        return True
    watch_for_runaway(explorer.model)
    growth = max(1, (len(states) - found) / (len(rows) - done))
    work = (len(states) - len(rows)) * (left - query.left) / (len(rows) - done)
    if work * (growth**2 if len(rows) > 1000 else 1) > 2 * query.left:
        raise OverLimit(query.limits, "work")
    return False


def watch_for_runaway(model: Model) -> None:
    if any(magnitude(value) > model.horizon for value in model.places(model.current)):
        raise Runaway(model)


def reduced(explorer: Explorer, rounds: int) -> Fight | None:
    if not (found := reduction.solve(explorer, explorer.query)):
        return None
    return _fight(explorer, "elimination", found, rounds, explorer.spent)


def _iterated(explorer: Explorer, rounds: int) -> Fight:
    from rulelang.engine.fight.floats import iteration

    model, query = explorer.model, explorer.query
    with Query(query.limits).under(query) as inner:
        found, situations, typical = iteration.solve(model, inner)
    # The first try also pays for what later rows share. Mirror images would share a row.
    row_work = 0
    with suppress(OverLimit), query.capped(max(SMALL, query.left // 50)):
        for _ in range(0 if model.canonical(query) else 2):
            (sample := Explorer(model, query, typical)).run(0)
            row_work = sample.spent
    return _fight(explorer, "iteration", found, rounds, situations * row_work // 3)


def _fight(
    explorer: Explorer, method: Method, found: Solution, rounds: int, exact_work: int
) -> Fight:
    count, rows, _ = explorer.chain
    may_stay = any(sum(weights) < total for _, weights, total in rows[count : count + 1])
    fight = float_fight(explorer.model, explorer.query, method, found, rounds, may_stay)
    fight.exact_work = exact_work
    return fight


def float_fight(
    model: Model, query: Query, method: Method, found: Solution, rounds: int, is_unbounded: bool
) -> Fight:
    """`is_unbounded` says that it is plain that no round is the last."""
    error, unit = min(MOST_ERROR, found.error * (MOST_ERROR / model.most_error)), 1.0
    # Sharing out what is unaccounted for makes a certain ending exactly 1.
    whole, is_unbounded = fsum([*found.endings, found.never]), is_unbounded or found.never > 0
    if model.is_filtered:
        whole, unit, is_unbounded = 1.0, fsum(found.endings[: model.counted]), False
    chances, never = [chance / whole for chance in found.endings], found.never / whole
    timeline = _Timeline(model.labels, found, error, unit, is_unbounded)
    fight = conclude(
        model, method, found.mean, chances, never, timeline, found.finals, rounds, query
    )
    fight.error = error
    if found.ruled_out:
        fight.ruled_out = {label for n, label in enumerate(model.labels) if n in found.ruled_out}
    return fight


class _Timeline(NamedTuple):
    labels: list[str]
    found: Solution
    #: As a share of `unit`, the chance of the fights that count.
    error: float
    unit: float
    #: Whether it is plain that no round is the last.
    is_unbounded: bool

    def ends_on(self, meter: Meter, rounds: int, ending: str | None) -> dict[int, float]:
        rows = self._rows(meter, rounds)
        chances = map(fsum if ending is None else itemgetter(self.labels.index(ending)), rows)
        return dict(filter(itemgetter(1), enumerate(chances, 1)))

    def unfinished(self, meter: Meter, rounds: int) -> float:
        return max(0.0, 1 - fsum(map(fsum, self._rows(meter, rounds))))

    def reaches(self, meter: Meter, share: Fraction, ever: Figure, guess: int) -> int | None:
        error = self.error * self.unit
        if (share == 1 and self.is_unbounded) or share > ever + 2 * error:
            return None
        if 0 < share < ever - 2 * error:
            wanted, over = float(share), 0.0
            for number, row in enumerate(self._rows(meter, inf), 1):
                over += fsum(row)
                doubt = error + 2 * (number + 1) * ROUNDING * self.unit
                if over - doubt > wanted:
                    return number
                if over + doubt >= wanted:
                    break
        raise Undecided

    def _rows(self, meter: Meter, rounds: float) -> Iterator[list[float]]:
        ended, more, number, count = self.found.ended, self.found.more, 0, len(self.labels)
        while number < rounds:
            if number == len(ended):
                if not (more and (row := more(meter))):
                    return
                ended.append(row)
            row = ended[number]
            yield row if len(row) == count else row[:count]
            number += 1
