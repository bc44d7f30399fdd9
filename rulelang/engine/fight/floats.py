"""Answers a fight in floats, within a proven bound: picks the quicker solver, or gives up early.

A small fight is written out as a chain, and a large one is iterated on arrays. What suits neither,
being sparse or barely ending, gets a chain after all unless that is clearly hopeless.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from math import fsum, inf, prod

from attrs import define

from rulelang.engine.fight import exact, reduction
from rulelang.engine.fight.chain import Explorer, Runaway
from rulelang.engine.fight.model import Model, magnitude
from rulelang.engine.fight.result import ROUNDING, Fight, Figure, Method
from rulelang.engine.odds.query import Query
from rulelang.limits import Meter, OverLimit

#: The work that a chain gets before arrays are tried. Importing NumPy takes longer.
SMALL = 1_000_000
#: NumPy allows 32 axes, or more in later versions.
_MOST_PLACES = 30


def solve(model: Model, query: Query, rounds: int) -> Fight:
    if model.ending(query)(model.start):
        return exact.solve(model, query, rounds)
    before, explorer = query.left, Explorer(model, query, model.start)
    is_whole, places = explorer.run(0), model.places(model.start)
    row_work = before - query.left
    guess = prod([magnitude(value) or 1 for value in places[:_MOST_PLACES]])
    if is_whole or guess * row_work <= 2 * SMALL:
        is_whole = explorer.run(SMALL)
        _watch_for_runaway(model, is_whole)
    if is_whole:
        with suppress(OverLimit), query.capped(2 * SMALL):
            if fight := _reduced(explorer, rounds, before):
                return fight
    explored = before - query.left
    if len(places) <= _MOST_PLACES and reduction.find_numpy():
        try:
            return _iterated(model, query, rounds, row_work)
        except OverLimit as fault:
            if isinstance(fault, Runaway) or query.left <= 0:
                raise
    before = query.left + explored
    while not is_whole:
        is_whole = _explore_further(explorer, before - query.left)
    return _reduced(explorer, rounds, before) or exact.solve(model, query, rounds)


def _watch_for_runaway(model: Model, is_whole: bool) -> None:
    places = () if is_whole else model.places(model.current)
    if any(magnitude(value) > model.horizon for value in places):
        raise Runaway(model)


def _explore_further(explorer: Explorer, spent: int) -> bool:
    """Explores for half as long again, and gives up if the states still multiply too quickly."""
    (_, rows, states), query = explorer.chain, explorer.query
    done, found, left = len(rows), len(states), query.left
    if explorer.run(max(spent // 2, SMALL)):
        return True
    _watch_for_runaway(explorer.model, False)
    growth = max(1, (len(states) - found) / (len(rows) - done))
    work = (len(states) - len(rows)) * (left - query.left) / (len(rows) - done)
    if work * (growth**2 if len(rows) > 1000 else 1) > 2 * query.left:
        raise OverLimit(query.limits, "work")
    return False


def _reduced(explorer: Explorer, rounds: int, before: int) -> Fight | None:
    chain, query = explorer.chain, explorer.query
    explored = before - query.left
    if not (found := reduction.solve(chain, query)):
        return None
    follower = reduction.Follower(chain, found)
    timeline = _Timeline(explorer.model, found.error, found.never, [], follower)
    return timeline.fight("elimination", found.mean, found.endings, rounds, query, explored // 2)


def _iterated(model: Model, query: Query, rounds: int, row_work: int) -> Fight:
    from rulelang.engine.fight import iteration

    with Query(query.limits).under(query) as inner:
        ended, mean, never, error, situations = iteration.solve(model, inner)
    endings = [fsum(each) for each in zip(*ended, strict=True)]
    work = 0 if model.round.symmetry else situations * min(row_work // 8, 20_000)
    timeline = _Timeline(model, error, never, ended)
    return timeline.fight("iteration", mean, endings, rounds, query, work)


@define
class _Timeline:
    model: Model
    error: float
    never: float
    #: Each round's chance of each ending, until what is left is within the error.
    ended: list[list[float]]
    more: Callable[[Meter], list[float] | None] | None = None
    _exact: Fight | None = None

    def fight(
        self,
        method: Method,
        mean: float | None,
        chances: list[float],
        rounds: int,
        meter: Meter,
        exact_work: int,
    ) -> Fight:
        # Sharing out what is unaccounted for makes a certain ending exactly 1.
        whole = fsum([*chances, self.never])
        endings = {label: c / whole for label, c in zip(self.model.labels, chances, strict=True)}
        fight = Fight(method, mean, endings, self, rounds, meter, self.model.procedure.name.span)
        fight.never, fight.error, fight.exact_work = self.never / whole, self.error, exact_work
        return fight

    def ends_on(self, meter: Meter, rounds: int, label: str | None) -> dict[int, float]:
        rows, at = (
            self._rows(meter, rounds),
            None if label is None else self.model.labels.index(label),
        )
        chances = (fsum(row) if at is None else row[at] for row in rows)
        return {number: chance for number, chance in enumerate(chances, 1) if chance}

    def unfinished(self, meter: Meter, rounds: int) -> float:
        return max(0.0, 1 - fsum(map(fsum, self._rows(meter, rounds))))

    def reaches(self, meter: Meter, share: Fraction, ever: Figure, guess: int) -> int | None:
        """Where the error leaves any doubt, as it does at a tie, fractions decide."""
        if self.never and (share == 1 or share > ever + 2 * self.error):
            return None
        if 0 < share < ever - 2 * self.error:
            wanted, over = float(share), 0.0
            for number, row in enumerate(self._rows(meter, inf), 1):
                over += fsum(row)
                doubt = self.error + 2 * (number + 1) * ROUNDING
                if over - doubt > wanted:
                    return number
                if over + doubt >= wanted:
                    break
        if not self._exact:
            with Query(meter.limits).under(meter) as query:
                self._exact = exact.solve(self.model, query, 0)
        self._exact.meter = meter
        return self._exact.percentile(100 * share)

    def _rows(self, meter: Meter, rounds: float) -> Iterator[list[float]]:
        number = 0
        while number < rounds:
            if number == len(self.ended):
                if not (self.more and (row := self.more(meter))):
                    return
                self.ended.append(row)
            yield self.ended[number]
            number += 1
