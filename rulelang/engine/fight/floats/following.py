"""Follows a chain in floats, one round after another."""

from collections import Counter
from collections.abc import Container
from itertools import chain as chained
from itertools import pairwise
from typing import Any

from rulelang.engine.fight.chain import Chain, Row
from rulelang.engine.fight.descent.lines import Lines
from rulelang.engine.fight.result import ROUNDING, More, Moves
from rulelang.limits import Meter, OverLimit

#: It takes to NumPy once it has gone along this many edges without.
_MANY_EDGES = 1_000_000
#: With more states, it isn't worth following every move before the first round is known.
_FEW_STATES = 500
#: By moves, so many rounds are worked out at a time.
_BATCH = 32
#: The bits after the point. With so few states, all that is cut off there is under one rounding.
_POINT = 76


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

    def __call__(self, meter: Meter, most: int) -> list[list[float]]:
        """One round, or none once too little is left to matter."""
        count = self._count
        if self._front is None:
            self._prepare(meter)
        front, going = self._front, min(1.0, self._going / self._unit)
        if going < ROUNDING:
            return []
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
        return [[float(chance) for chance in reached[:count]]]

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

    def __init__(self, course: Lines | Moves, mean: float, error: float) -> None:
        self._parts = course, mean, error
        self._more: More | None = None

    def __call__(self, meter: Meter, most: int) -> list[list[float]]:
        self._more = self._more or _follower(meter, *self._parts)
        return self._more(meter, most)


def _follower(meter: Meter, course: Lines | Moves, mean: float, error: float) -> More:
    is_close = 8 * ROUNDING * (mean + 1) <= error
    if isinstance(course, Moves):
        if not is_close:
            raise OverLimit(meter.limits, "work")
        ended, leaving, total = course
        meter.spend(len(ended) * len(ended[0]) * (10 + meter.weigh(leaving ** len(ended[0])) ** 2))
        columns = [[w / (leaving**n * total) for n, w in enumerate(each)] for each in ended]
        return _MoveFollower(columns, leaving, total)
    chain = course.chain(meter)
    kinds = {(each.leaving, each.total) for each in course.rounds.values()}
    if len(kinds) > 1 or len(chain.rows) > _FEW_STATES or not is_close:
        return Follower(chain.endings, chain.rows, (), error, 1.0)
    leaving, total = kinds.pop()
    return _MoveFollower(_by_moves(chain, leaving, total, meter), leaving, total)


def _by_moves(chain: Chain, leaving: int, total: int, meter: Meter) -> list[list[float]]:
    """The columns for a `_MoveFollower`. Each row of the chain leads only to later ones.

    A state's chance after each number of moves is a slot of one long integer, in fixed point.
    """
    count, rows, _ = chain
    shift = _POINT + leaving.bit_length()
    size, one, inverse = (shift + _POINT + 9) // 8, 1 << _POINT, (1 << shift) // leaving
    slot, low = 8 * size, 2 * one - 1
    mask = int.from_bytes(low.to_bytes(size, "little") * (len(rows) + 1), "little")
    arriving = [0] * len(rows)
    arriving[count] = one * leaving
    for number, (targets, weights, _) in enumerate(rows[count:], count):
        chances, arriving[number] = (arriving[number] * inverse >> shift & mask) << slot, 0
        meter.spend((4 + len(targets)) * (2 + (chances.bit_length() >> 9)))
        last = 0
        for target, weight in zip(targets, weights):  # noqa: B905
            if weight != last:  # a die's faces all have the same
                part, last = chances * weight, weight
            arriving[target] += part
    whole, unit = (1 << slot) - 1, 1 / (one * total)
    return [
        [(packed >> at & whole) * unit for at in range(slot, packed.bit_length(), slot)]
        for packed in arriving[:count]
    ]


class _MoveFollower:
    """As `Follower`, where a round's chance of being a move is always the same."""

    def __init__(self, columns: list[list[float]], leaving: int, total: int) -> None:
        """A column has an ending's chance on the next round, if so many moves follow that one's."""
        self._columns = [[*column, 0.0] for column in columns]
        self._go, self._stay = leaving / total, (total - leaving) / total
        self._cost = 20 + 4 * len(columns) + sum(map(len, columns))

    def __call__(self, meter: Meter, most: int) -> list[list[float]]:
        """It rounds less than 8 times in each round."""
        columns, go, stay, rounds = self._columns, self._go, self._stay, range(min(most, _BATCH))
        if sum(map(sum, columns)) < go * ROUNDING:
            return []
        meter.spend(self._cost * len(rounds))
        by_ending = []
        for ending, column in enumerate(columns):
            chances = []
            for _ in rounds:
                chances.append(column[0])
                column = [stay * now + go * later for now, later in pairwise(column)]
                column.append(0.0)
            columns[ending] = column
            by_ending.append(chances)
        return list(map(list, zip(*by_ending, strict=True)))


def find_numpy() -> Any:
    """None where there is none, as in the exported page."""
    try:
        import numpy
    except ImportError:
        return None
    return numpy
