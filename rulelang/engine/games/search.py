"""Finds every situation that a large game can reach, breadth first and an array at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rulelang.engine.fight.floats.arrays import CELLS_PER_STATE, Array
from rulelang.engine.games.network import STARTS, Network
from rulelang.limits import Meter, OverLimit

#: Moves are worked out so many at a time, which fits the cache.
_BATCH = 100_000
#: What a situation takes to keep, in moves.
_SITUATION_SIZE = 6
#: The work of a few calls to NumPy, and how many moves they go through for each further unit.
CALLS, MOVES_PER_UNIT = 150, 12
#: Each is about twice the last.
_PRIMES = (4093, 16381, 65521, 262139, 1048573, 4194301, 16777213, 67108859, 268435399, 2147483647)


class Fenced(Exception):
    """Its arguments are an axis, and the key of a round that starts past that one's fence."""


class TooMany(OverLimit):
    """More situations start a round than the caller could use."""


class _Numbering:
    """Numbers keys in the order that they are met: a hash table that takes an array at a time."""

    def __init__(self) -> None:
        self.keys, self.count = np.full(1024, -1, np.int64), 0
        self._slots = np.zeros(0, np.int32)

    def number(self, keys: Array) -> Array:
        needed = self.count + len(keys) + 1
        if needed > len(self.keys):
            self.keys = np.resize(self.keys, 2 * needed)
        if 2 * needed > len(self._slots):
            self._slots = np.full(next(p for p in _PRIMES if p > 2 * needed), -1, np.int32)
            old, self.count = self.keys[: self.count].copy(), 0
            self._place(old, is_known=True)
            self.count = len(old)
        return self._place(keys, is_known=False)

    def _place(self, keys: Array, is_known: bool) -> Array:
        slots, size = self._slots, len(self._slots)
        numbers, waiting, at = np.empty(0, np.int32), None, keys - keys // size * size
        while len(keys):
            found = slots.take(at)
            if len(free := np.flatnonzero(found < 0)):
                # Of those that want one slot, the last to write has it.
                wanted = at.take(free)
                slots[wanted] = free
                first = free[slots.take(wanted) == free]
                if is_known:
                    slots[at.take(first)] = first if waiting is None else waiting.take(first)
                else:
                    low, self.count = self.count, self.count + len(first)
                    slots[at.take(first)] = np.arange(low, self.count)
                    self.keys[low : self.count] = keys.take(first)
                found[free] = slots.take(wanted)
            missed = np.flatnonzero(self.keys.take(found) != keys)
            if waiting is None:
                numbers, waiting = found, missed
            else:
                numbers[waiting], waiting = found, waiting.take(missed)
            keys = keys.take(missed)
            at = (at.take(missed) + 1 + keys * 2654435761 % (size - 2)) % size
        return numbers


class Found(NamedTuple):
    """The situations of one shape: each one's number, where it leads, and its column there."""

    ids: Array
    targets: Array
    columns: Array


def search(network: Network, meter: Meter, most_starts: int) -> tuple[Array, list[Found]]:
    """It gives each situation's key too."""
    front, shapes = _Front(network, meter), network.shapes
    done: list[list[Found]] = [[] for _ in shapes]
    moves = starts = 0
    front.number(np.array([network.start]))
    while any(front.waiting):
        meter.spend(2 * len(shapes))
        for shape, (_, steps, _) in enumerate(shapes):
            for ids, columns in front.batches(shape, max(1, _BATCH // (len(steps) or 1))):
                keys = front.settled.keys.take(ids)
                if shape == STARTS and (past := network.fenced(keys)):
                    raise Fenced(*past)
                if shape == STARTS and (starts := starts + len(ids)) > most_starts:
                    raise TooMany(meter.limits, "work")
                moves += len(ids) * len(steps)
                held = moves + _SITUATION_SIZE * (front.settled.count + front.arrivals.count // 2)
                meter.limits.check("states", held // (3 * CELLS_PER_STATE // 2))
                keys = steps.take(columns, axis=1) + keys
                targets = front.number(keys.ravel()).reshape(keys.shape)
                done[shape].append(Found(ids, targets, columns))
    keys, found, nothing = (
        front.settled.keys[: front.settled.count].copy(),
        [],
        np.zeros(0, np.int32),
    )
    del front
    for parts, (_, steps, _) in zip(done, shapes, strict=True):
        parts.append(Found(nothing, nothing.reshape(len(steps), 0), nothing))
        found.append(Found(*(np.concatenate(each, axis=-1) for each in zip(*parts, strict=True))))
        parts.clear()
    return keys, found


class _Front:
    """Many moves arrive at the same key, so it is settled only once."""

    def __init__(self, network: Network, meter: Meter) -> None:
        self._network, self._meter = network, meter
        self.arrivals, self.settled = _Numbering(), _Numbering()
        #: The situation that each arrival settles at.
        self._resting = np.zeros(1024, np.int32)
        #: For each shape, the numbers and columns of those that are still to be played.
        self.waiting: list[list[tuple[Array, Array]]] = [[] for _ in network.shapes]

    def number(self, keys: Array) -> Array:
        arrivals, settled, network = self.arrivals, self.settled, self._network
        known, first = arrivals.count, settled.count
        numbers = arrivals.number(keys)
        if arrivals.count > len(self._resting):
            self._resting = np.resize(self._resting, 2 * arrivals.count)
        fresh = network.settle(arrivals.keys[known : arrivals.count])
        self._resting[known : arrivals.count] = settled.number(fresh)
        shapes, columns = network.locate(settled.keys[first : settled.count])
        for shape in np.flatnonzero(np.bincount(shapes)):
            self._meter.spend(CALLS + len(shapes) // 50)
            at = np.flatnonzero(shapes == shape).astype(np.int32)
            self.waiting[shape].append((at + np.int32(first), columns.take(at).astype(np.int32)))
        self._meter.spend(20 * CALLS + len(keys) // 2 + 2 * len(fresh))
        return self._resting.take(numbers)

    def batches(self, shape: int, size: int) -> Iterator[tuple[Array, Array]]:
        if parts := self.waiting[shape]:
            ids, columns = map(np.concatenate, zip(*parts, strict=True))
            parts.clear()
            for low in range(0, len(ids), size):
                yield ids[low : low + size], columns[low : low + size]
