"""A network's rows as arrays. Each move is a number to add to a key."""

from typing import NamedTuple

import numpy as np

from rulelang.engine.fight.floats.arrays import Array
from rulelang.engine.fight.floats.network import GOING
from rulelang.engine.games.network import Network
from rulelang.engine.games.policy import CHANCE, Goal
from rulelang.limits import Meter

#: The first shapes: where a round starts, and where a fight is over or has failed.
STARTS, ENDS = 0, 1
_Row = tuple[list[int], list[float]]


class Shape(NamedTuple):
    """Rows of like length, at one depth in a round. Each is a column here.

    A short one is padded with its last move, at no chance.
    """

    mover: int
    steps: Array
    #: None for options, or for one sure move.
    chances: Array | None


class Moves:
    def __init__(self, network: Network, goal: Goal, meter: Meter) -> None:
        self._width, self._meter, nodes = network.width, meter, network.nodes
        self._firsts, self._shifts, self._masks = (np.zeros(len(nodes), np.int64) for _ in range(3))
        #: For each row: its shape and its column there; or if it has one move, -1 and that step.
        shapes, columns = [ENDS], [0]
        depths, members = [0] * len(nodes), dict[tuple[int, int, int], dict[int, _Row]]()
        for number, (_, _, choice, axis, rows) in enumerate(nodes):
            if not rows:
                continue
            meter.spend(50 + sum([20 + 12 * len(moves) for moves in rows.values()]))
            first, shift = len(shapes) - min(rows), network.shifts[axis]
            self._firsts[number], self._shifts[number] = first, shift
            self._masks[number] = network.masks[axis]
            meter.spend(size := max(rows) + 1 - min(rows))
            shapes += [-1] * size
            columns += [0] * size
            is_kept, widest = bool(choice) or number == GOING, max(map(len, rows.values()))
            mover = goal.mover(choice.decision) if choice else CHANCE
            for at, moves in rows.items():
                if not choice:  # those that leave the place alone go first
                    moves.sort(key=lambda move: abs(move[1] - at))
                steps = [(to - number << self._width) + (j - at << shift) for to, j, _ in moves]
                if is_kept or steps[1:]:
                    key = depths[number], mover, (widest - 1).bit_length()
                    members.setdefault(key, {})[first + at] = steps, [p for _, _, p in moves]
                else:
                    columns[first + at] = steps[0]
            for to in {to for moves in rows.values() for to, _, _ in moves} - {GOING}:
                depths[to] = max(depths[to], depths[number] + (is_kept or widest > 1))
        self.shapes: list[Shape] = []
        for key in sorted(members):
            for column, row in enumerate(members[key]):
                shapes[row], columns[row] = len(self.shapes), column
            self.shapes.append(self._shape(key[1], list(members[key].values())))
            if len(self.shapes) == ENDS:
                self.shapes.append(Shape(CHANCE, np.zeros((0, 1), np.int64), None))
        self._shapes, self._columns = np.array(shapes, np.int32), np.array(columns, np.int64)

    def _shape(self, mover: int, rows: list[_Row]) -> Shape:
        width = max(len(steps) for steps, _ in rows)
        self._meter.spend(2 * width * len(rows))
        self._meter.limits.check("states", width * len(rows) // 4)
        steps = np.array([each + each[-1:] * (width - len(each)) for each, _ in rows], np.int64)
        if mover or width == 1:
            return Shape(mover, steps.T.copy(), None)
        chances = np.array([each + [0.0] * (width - len(each)) for _, each in rows])
        return Shape(mover, steps.T.copy(), chances.T.copy())

    def settle(self, keys: Array) -> Array:
        """Takes each key past the rows that have only one move."""
        keys, at, moving = keys.copy(), None, keys
        while len(moving):
            self._meter.spend(200 + len(moving) // 2)
            rows = self._rows(moving)
            going = np.flatnonzero(self._shapes.take(rows) < 0)
            at = going if at is None else at.take(going)
            keys[at] = moving = moving.take(going) + self._columns.take(rows.take(going))
        return keys

    def locate(self, keys: Array) -> tuple[Array, Array]:
        """Each settled key's shape, and its column there."""
        rows = self._rows(keys)
        return self._shapes.take(rows), self._columns.take(rows)

    def _rows(self, keys: Array) -> Array:
        nodes = keys >> self._width
        rows: Array = keys >> self._shifts.take(nodes)
        rows &= self._masks.take(nodes)
        rows += self._firsts.take(nodes)
        return rows
