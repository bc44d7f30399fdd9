"""Follows a chain in floats, one round after another."""

from collections import Counter
from collections.abc import Callable, Container
from itertools import chain as chained
from itertools import pairwise
from typing import Any

from rulelang.engine.fight.chain import Row
from rulelang.engine.fight.descent import Descent
from rulelang.engine.fight.result import ROUNDING
from rulelang.limits import Meter, OverLimit

#: It takes to NumPy once it has gone along this many edges without.
_MANY_EDGES = 1_000_000
#: With more states, it isn't worth following every move before the first round is known.
_FEW_STATES = 500
#: The bits after the point. What is cut off there comes to far less than one rounding.
_POINT = 96


class Follower:
    """Gives a chain's chance of each ending on one round after another."""

    def __init__(
        self, count: int, rows: list[Row], stuck: Container[int], error: float, unit: float
    ) -> None:
        """No ending can be reached from the `stuck` rows. `error` is a share of `unit`.

        That is the chance of the endings that will be read, or more.
        """
        self._count, self._rows, self._stuck, self._error = count, rows, stuck, error
        self._front: Any = None
        self._arrays: Any = None
        self._edges, self._unit = 0, unit
        self._drift, self._going = 0.0, 1.0

    def __call__(self, meter: Meter) -> list[float] | None:
        """None once too little is left to matter."""
        count = self._count
        if self._front is None:
            self._prepare(meter)
        front, going = self._front, min(1.0, self._going / self._unit)
        if going < ROUNDING:
            return None
        # Each round adds this much error at most, and what is there already doesn't grow.
        self._drift += going * self._roundings * ROUNDING
        if self._drift + 4 * ROUNDING > self._error:
            raise OverLimit(meter.limits, "work")
        if self._edges > _MANY_EDGES and not self._arrays and (numpy := find_numpy()):
            meter.spend(5 * self._size)
            sources = numpy.repeat(range(len(front)), [len(moves) for moves in self._moves])
            targets, chances = map(numpy.array, zip(*chained(*self._moves), strict=True))
            self._arrays, front = (numpy.bincount, sources, targets, chances), numpy.array(front)
        if self._arrays:
            meter.spend(200 + 4 * count + self._size // 6)
            bincount, sources, targets, chances = self._arrays
            reached = bincount(targets, front[sources] * chances, len(front))
            self._going = float(reached[count:].sum())
        else:
            reached, edges = [0.0] * len(front), 0
            for here, moves in zip(front, self._moves):  # noqa: B905
                if here:
                    edges += len(moves)
                    for target, chance in moves:
                        reached[target] += here * chance
            meter.spend(40 + 4 * count + len(front) + edges)
            self._edges += edges if self._size > 200 else 0
            self._going = sum(reached[count:])
        self._front = reached
        return [float(chance) for chance in reached[:count]]

    def _prepare(self, meter: Meter) -> None:
        self._size, stuck = sum(1 + len(row[0]) for row in self._rows), self._stuck
        meter.spend(6 * self._size)
        self._moves: list[list[tuple[int, float]]] = [[]] * self._count
        for number, (targets, weights, total) in enumerate(self._rows[self._count :], self._count):
            pairs = zip((number, *targets), (total - sum(weights), *weights), strict=True)
            self._moves.append([(to, w / total) for to, w in pairs if w and to not in stuck])
        arriving = Counter(chained(*(row[0] for row in self._rows)))
        self._roundings = 3 + max(arriving.values(), default=0)
        self._front = [0.0] * len(self._rows)
        self._front[self._count] = 1.0


class DescentFollower:
    """As `Follower`. It does nothing until a round is asked for."""

    def __init__(self, descent: Descent, endings: int, error: float) -> None:
        self._parts = descent, endings, error
        self._next: Callable[[Meter], list[float] | None] | None = None

    def __call__(self, meter: Meter) -> list[float] | None:
        if not self._next:
            descent, count, error = self._parts
            kinds = {steps[2:] for steps in descent.found.values() if not isinstance(steps, int)}
            # `_by_moves` rounds less than 8 times in each round.
            is_close = 8 * ROUNDING * (descent.mean + 1) <= error
            if len(kinds) == 1 and len(descent.found) <= _FEW_STATES and is_close:
                self._next = _by_moves(descent, count, meter)
            else:
                self._next = Follower(count, descent.chain(count, meter).rows, (), error, 1.0)
        return self._next(meter)


def _by_moves(descent: Descent, count: int, meter: Meter) -> Callable[[Meter], list[float] | None]:
    """Where the chance that nothing changes is always the same, only the moves need following.

    A state's chance after each number of moves is a slot of one long integer, in fixed point.
    """
    found: dict[int, Any] = descent.found
    leaving, total = found[start := next(iter(found))][2:]
    shift = _POINT + leaving.bit_length()
    size, one, inverse = (shift + _POINT + 9) // 8, 1 << _POINT, (1 << shift) // leaving
    slot, low = 8 * size, 2 * one - 1
    mask = int.from_bytes(low.to_bytes(size, "little") * (len(found) + 1), "little")
    arriving, ended = dict.fromkeys(found, 0), [0] * count
    arriving[start] = one * leaving
    for number, steps in found.items():
        if type(steps) is int:
            ended[steps - 1] += arriving.pop(number)
        else:
            chances = (arriving.pop(number) * inverse >> shift & mask) << slot
            meter.spend((4 + len(steps[1])) * (2 + (chances.bit_length() >> 9)))
            for (step, _), weight in zip(steps[0], steps[1]):  # noqa: B905
                arriving[number + step] += chances * weight
    go, stay = leaving / total, (total - leaving) / total
    whole, unit = (1 << slot) - 1, 1 / (one * total)
    # Each ending's chance on the next round, if it has so many more moves to make after that.
    # The last is always 0.
    columns = [
        [(packed >> at & whole) * unit for at in range(slot, packed.bit_length() + slot + 1, slot)]
        for packed in ended
    ]
    cost, least = 20 + 4 * count + sum(map(len, columns)), go * ROUNDING

    def next_round(meter: Meter) -> list[float] | None:
        meter.spend(cost)
        row, going = [], 0.0
        for ending, column in enumerate(columns):
            row.append(column[0])
            going += sum(column)
            columns[ending] = after = [stay * now + go * later for now, later in pairwise(column)]
            after.append(0.0)
        return row if going >= least else None

    return next_round


def find_numpy() -> Any:
    """None where there is none, as in the exported page."""
    try:
        import numpy
    except ImportError:
        return None
    return numpy
