"""Finds every situation that a large game can reach, breadth first and an array at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rulelang.engine.fight.floats.arrays import Array
from rulelang.engine.games.moves import STARTS, Moves
from rulelang.engine.games.network import Network
from rulelang.limits import Meter, OverLimit

#: Moves are worked out so many at a time, which fits the cache.
_BATCH = 100_000
#: What a situation takes to keep, and a key that is hashed, in moves.
_SITUATION_SIZE, _KEY_SIZE = 20, 10
#: For each of the `states` limit's situations: so many moves may be kept, and so many keys may be
#: given a slot each, with no hashing.
_MOVES_PER_STATE, _MOST_DIRECT = 120, 64
#: The work of a few calls to NumPy, and how many moves they go through for each further unit.
CALLS, MOVES_PER_UNIT = 100, 12
#: Each is about twice the last.
_PRIMES = (4093, 16381, 65521, 262139, 1048573, 4194301, 16777213, 67108859, 268435399, 2147483647)


class Fenced(Exception):
    """Its arguments are an axis, and the key of a round that starts past that one's fence."""


class TooMany(OverLimit):
    """So many situations start a round that no solver could take them."""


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


def search(
    network: Network, table: Moves, meter: Meter, most_starts: float
) -> tuple[Array, list[Found]]:
    """It gives each situation's key too."""
    front, shapes = _Front(table, len(network.nodes) << network.width, meter), table.shapes
    done: list[list[Found]] = [[] for _ in shapes]
    moves = starts = 0
    front.number(np.array([network.start]))
    while any(front.waiting):
        meter.spend(2 * len(shapes))
        for shape, (_, steps, _) in enumerate(shapes):
            for ids, columns, keys in front.batches(shape, max(1, _BATCH // (len(steps) or 1))):
                if shape == STARTS and (past := network.fenced(keys)):
                    raise Fenced(*past)
                if shape == STARTS and (starts := starts + len(ids)) > most_starts:
                    raise TooMany(meter.limits, "work")
                moves += len(ids) * len(steps)
                if moves + front.size > _MOVES_PER_STATE * meter.limits.states:
                    raise (TooMany if starts > moves // 1000 else OverLimit)(meter.limits, "states")
                keys = steps.take(columns, axis=1) + keys
                targets = front.number(keys.ravel()).reshape(keys.shape)
                done[shape].append(Found(ids, targets, columns))
    keys, found, nothing = np.concatenate(front.keys), [], np.zeros(0, np.int32)
    del front
    for parts, (_, steps, _) in zip(done, shapes, strict=True):
        parts.append(Found(nothing, nothing.reshape(len(steps), 0), nothing))
        found.append(Found(*(np.concatenate(each, axis=-1) for each in zip(*parts, strict=True))))
        parts.clear()
    return keys, found


class _Front:
    """Many moves arrive at the same key, so it is settled only once."""

    def __init__(self, moves: Moves, span: int, meter: Meter) -> None:
        """Every key is below `span`."""
        self._moves, self._meter = moves, meter
        self._hashed = _Numbering() if span > _MOST_DIRECT * meter.limits.states else None
        #: By key, or by its number if it is hashed: 1 more than the situation it settles at.
        self._resting = np.zeros(0 if self._hashed else span, np.int32)
        #: Each situation's key, in parts.
        self.keys: list[Array] = []
        self.count = 0
        #: For each shape: the numbers, columns and keys of those that are still to be played.
        self.waiting: list[list[tuple[Array, ...]]] = [[] for _ in moves.shapes]

    @property
    def size(self) -> int:
        """What it takes to keep, in moves."""
        hashed = self._hashed.count if self._hashed else 0  # these are gone before it is solved
        return max(_SITUATION_SIZE * self.count, _KEY_SIZE * hashed)

    def number(self, keys: Array) -> Array:
        at = self._slots(keys)
        found = self._resting.take(at)
        missing = np.flatnonzero(found == 0)
        fresh = self._distinct(at, missing)
        settled = self._moves.settle(keys.take(fresh))
        slots = self._slots(settled)
        new = self._distinct(slots, np.flatnonzero(self._resting.take(slots) == 0))
        self._resting[slots.take(new)] = np.arange(self.count, self.count + len(new)) + 1
        self._resting[at.take(fresh)] = self._resting.take(slots)
        found[missing] = self._resting.take(at.take(missing))
        self._add(settled.take(new))
        self._meter.spend(15 * CALLS + len(keys) // 5 + len(fresh) // 2)
        return found - 1

    def _slots(self, keys: Array) -> Array:
        if not self._hashed:
            return keys
        self._meter.spend(10 * CALLS + len(keys))
        slots = self._hashed.number(keys)
        if (count := self._hashed.count) > len(self._resting):
            self._resting = np.pad(self._resting, (0, count))
        return slots

    def _distinct(self, slots: Array, empty: Array) -> Array:
        """Of these positions, one for each slot: the last to write there."""
        wanted = slots.take(empty)
        self._resting[wanted] = empty
        kept: Array = empty[self._resting.take(wanted) == empty]
        self._resting[slots.take(kept)] = 0
        return kept

    def _add(self, keys: Array) -> None:
        shapes, columns = self._moves.locate(keys)
        for shape in np.flatnonzero(np.bincount(shapes)):
            self._meter.spend(CALLS + len(shapes) // 50)
            at = np.flatnonzero(shapes == shape)
            ids, own = (each.astype(np.int32) for each in (at + self.count, columns.take(at)))
            self.waiting[shape].append((ids, own, keys.take(at)))
        self.keys.append(keys)
        self.count += len(keys)

    def batches(self, shape: int, size: int) -> Iterator[list[Array]]:
        if parts := self.waiting[shape]:
            whole = list(map(np.concatenate, zip(*parts, strict=True)))
            parts.clear()
            for low in range(0, len(whole[0]), size):
                yield [each[low : low + size] for each in whole]
