"""One round of a large game as small tables, each over the values of one place.

A situation is a key: a whole number with some bits for each place's position, and above those, the
node of the round that it has come to. So each move is a number to add to the key.
"""

from collections.abc import Iterator
from itertools import product
from math import prod
from typing import Any, NamedTuple

import numpy as np

from rulelang.engine.fight.floats.arrays import Array
from rulelang.engine.fight.floats.builder import Builder, bits
from rulelang.engine.fight.floats.network import GOING, merge_end, minimal, moved
from rulelang.engine.fight.model import State
from rulelang.engine.games.cutting import Choice, GameStages
from rulelang.engine.games.policy import CHANCE, Goal
from rulelang.limits import Meter, OverLimit
from rulelang.program.traversal import reads

#: Each move's node, position and chance.
_Moves = list[tuple[int, int, float]]
#: The first shapes: where a round starts, and where a fight is over or has failed.
STARTS, ENDS = 0, 1
#: The most positions on an axis that may outweigh the others.
_SHORT = 12


class Shape(NamedTuple):
    """Rows that are worked on together. Each is a column here, padded with moves of no chance."""

    mover: int
    steps: Array
    #: None if all but the first are options.
    chances: Array | None


class Network:
    def __init__(self, builder: Builder, goal: Goal, meter: Meter) -> None:
        stages = builder.stages
        assert isinstance(stages, GameStages)
        self.builder, self.stages, self.meter = builder, stages, meter
        nodes = builder.nodes
        self.choices: dict[int, Choice] = {
            number: stages.choices[node.ticket[0]]
            for number, node in enumerate(nodes)
            if node.ticket[0] in stages.choices
        }
        # To `minimal` a choice is an end, so each stays as it is.
        graph = {n: (node.axis, node.rows) for n, node in enumerate(nodes) if node.rows}
        same, kept = minimal({n: graph[n] for n in graph if n not in self.choices}, meter)
        #: For each axis, each value's position, by the value's number.
        self.positions = [self._positions(axis, kept) for axis in range(len(builder.values))]
        widths = [max(at.values()).bit_length() for at in self.positions]
        self.shifts = [sum(widths[:axis]) for axis in range(len(widths))]
        self.masks, self.width = [(1 << width) - 1 for width in widths], sum(widths)
        if self.width + len(nodes).bit_length() > 62:
            raise OverLimit(meter.limits, "states")
        self.start = sum(at[0] << n for at, n in zip(self.positions, self.shifts, strict=True))
        rows: dict[int, tuple[int, dict[int, _Moves]]] = {}
        for number, (axis, table) in kept.items():
            at = self.positions[axis]
            meter.spend(sum([20 + 10 * len(row) for row in table.values()]))
            unlike = {at[code]: row for code, row in table.items()}.items()
            rows[number] = (
                axis,
                {n: [(*k, p) for k, p in moved(row, at).items()] for n, row in unlike},
            )
        numbers = {node.ticket: same.get(number, number) for number, node in enumerate(nodes)}
        for number, choice in self.choices.items():
            onward = choice.onward(nodes[number].ticket)
            rows[number] = 0, {0: [(numbers[ticket], 0, 1.0) for ticket in onward]}
        rows[GOING] = 0, {0: [(same.get(builder.first, builder.first), 0, 1.0)]}
        self._tabulate(rows, goal)
        self.slopes, self.may_rise = self._slopes(rows)

    def _positions(self, axis: int, kept: Any) -> dict[int, int]:
        """Values at either end that play alike share one."""
        builder, values = self.builder, self.builder.values[axis].listed
        ranked = sorted(range(len(values)), key=values.__getitem__)
        at = {code: rank for rank, code in enumerate(ranked)}
        if not self._is_filtered(axis):
            tables = [rows for own, rows in kept.values() if own == axis]
            started = bits(builder.nodes[GOING].box[axis])
            tables.append({code: {(self._is_fenced(axis, code), 0): 1.0} for code in started})
            low = merge_end(ranked, at, tables, self.meter)
            merge_end(ranked[:low:-1], at, tables, self.meter)
        lowest = min(at.values())
        return {code: rank - lowest for code, rank in at.items()}

    def _is_filtered(self, axis: int) -> bool:
        """Whether `when` may read it. The stages know nothing of `when`."""
        compiled = self.builder.model.round
        if not (axis and (when := compiled.asked.when)):
            return False
        read = set(reads(when)).difference([compiled.asked.ending], compiled.steady)
        owners = [v for v in compiled.state for _ in (v.type.keys.members if v.type.keys else "1")]
        return owners[axis - 1] in read or not read.issubset(compiled.state)

    def _is_fenced(self, axis: int, code: int) -> bool:
        return bool(self.builder.fenced[axis] >> code & 1)

    def alike(self, axis: int, box: int) -> dict[int, list[Any]]:
        """Each position's values in a box, from the innermost."""
        values, found = self.builder.values[axis].listed, dict[int, list[Any]]()
        self.meter.spend(10 * len(values))
        for code in sorted(bits(box), key=values.__getitem__):
            found.setdefault(self.positions[axis][code], []).append(values[code])
        found.get(0, []).reverse()
        return found

    def _tabulate(self, rows: dict[int, tuple[int, dict[int, _Moves]]], goal: Goal) -> None:
        """Gives each node's rows a run of numbers, and a shape to those with several moves."""
        count = len(self.builder.nodes)
        self._firsts, self._shifts, self._masks = (np.zeros(count, np.int64) for _ in range(3))
        #: For each row: its shape and its column there; or if it has one move, -1 and that step.
        shapes, columns = [ENDS], [0]
        members: dict[tuple[int, int, int], list[tuple[list[int], list[float]]]] = {}
        placed = []
        for number, depth in self._depths(rows).items():
            axis, table = rows[number]
            choice, low = self.choices.get(number), min(table)
            first, size = len(shapes) - low, max(table) + 1 - low
            mover, shift = goal.mover(choice.decision) if choice else CHANCE, self.shifts[axis]
            self._firsts[number] = first
            self._shifts[number], self._masks[number] = shift, self.masks[axis]
            self.meter.spend(50 + size + sum([20 + 10 * len(row) for row in table.values()]))
            shapes += [-1] * size
            columns += [0] * size
            widest = max(map(len, table.values()))
            for at, moves in table.items():
                if not choice:  # those that leave the place alone go first
                    moves.sort(key=lambda move: abs(move[1] - at))
                steps = [
                    (to - number << self.width) + (after - at << shift) for to, after, _ in moves
                ]
                row = first + at
                if len(moves) == 1 and not choice and number != GOING:
                    columns[row] = steps[0]
                    continue
                key = depth, mover, (widest - 1).bit_length()
                group = members.setdefault(key, [])
                placed.append((row, key))
                columns[row] = len(group)
                group.append((steps, [chance for _, _, chance in moves]))
        order = sorted(members)
        self.shapes = [self._shape(key[1], members[key]) for key in order]
        self.shapes.insert(ENDS, Shape(CHANCE, np.zeros((0, 1), np.int64), None))
        numbers = {key: n + (n > 0) for n, key in enumerate(order)}
        for row, key in placed:
            shapes[row] = numbers[key]
        self._shapes, self._columns = np.array(shapes, np.int32), np.array(columns, np.int64)

    def _depths(self, rows: dict[int, tuple[int, dict[int, _Moves]]]) -> dict[int, int]:
        """For each node that a round can come to, the most rolls and choices that lead there."""
        onward, pending = {}, [GOING]
        arriving = dict.fromkeys(rows, 0)
        for number in pending:  # grows as they are found
            targets = {to for moves in rows[number][1].values() for to, _, _ in moves}
            onward[number] = [to for to in targets if to in rows and to != GOING]
            for target in onward[number]:
                pending += [target] * (not arriving[target])
                arriving[target] += 1
        depths, ready = {GOING: 0}, [GOING]
        for number in ready:
            is_kept = number == GOING or number in self.choices
            is_kept = is_kept or any(len(moves) > 1 for moves in rows[number][1].values())
            for target in onward[number]:
                depths[target] = max(depths.get(target, 0), depths[number] + is_kept)
                arriving[target] -= 1
                ready += [target] * (not arriving[target])
        return depths

    def _shape(self, mover: int, rows: list[tuple[list[int], list[float]]]) -> Shape:
        width = max(len(steps) for steps, _ in rows)
        self.meter.spend(2 * width * len(rows))
        self.meter.limits.check("states", width * len(rows) // 4)
        steps = np.array([each + each[-1:] * (width - len(each)) for each, _ in rows], np.int64)
        if mover or width == 1:
            return Shape(mover, steps.T.copy(), None)
        chances = np.array([each + [0.0] * (width - len(each)) for _, each in rows])
        return Shape(mover, steps.T.copy(), chances.T.copy())

    def _slopes(self, rows: dict[int, tuple[int, dict[int, _Moves]]]) -> tuple[list[int], bool]:
        """A weight for each axis, so that most moves lower the sum; and whether any raise it.

        A short axis that never turns back, such as potions left, outweighs what the others regain.
        """
        moved = [{0} for _ in self.shifts]
        for axis, table in rows.values():
            moved[axis].update(after - at for at, moves in table.items() for _, after, _ in moves)
        found = []
        for moves, at in zip(moved, self.positions, strict=True):
            down, up, top = -min(moves), max(moves), max(at.values())
            falls = not up or (down and 2 * at[0] >= top)
            found.append((1, up, top) if falls else (-1, down, top))
        regained = sum(back for _, back, _ in found)
        slopes = [sign * (1 if back or top > _SHORT else 1 + regained) for sign, back, top in found]
        return slopes, regained > 0

    # Keys

    def settle(self, keys: Array) -> Array:
        """Takes each key past the rows that have only one move."""
        keys, at, moving = keys.copy(), None, keys
        while len(moving):
            self.meter.spend(200 + len(moving) // 2)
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
        nodes = keys >> self.width
        rows: Array = keys >> self._shifts.take(nodes)
        rows &= self._masks.take(nodes)
        rows += self._firsts.take(nodes)
        return rows

    def on_axis(self, keys: Array, axis: int) -> Array:
        return keys >> self.shifts[axis] & self.masks[axis]

    def levels(self, keys: Array) -> Array:
        levels = np.zeros(len(keys), np.int64)
        for axis, slope in enumerate(self.slopes):
            if self.masks[axis]:
                levels += slope * self.on_axis(keys, axis)
        return levels

    def fenced(self, keys: Array) -> tuple[int, int] | None:
        """An axis and a key, if one of these starts a round past a fence."""
        for axis, mask in enumerate(self.builder.fenced):
            if mask:
                past = [self.positions[axis][code] for code in bits(mask)]
                if len(found := keys[np.isin(self.on_axis(keys, axis), past)]):
                    return axis, int(found[0])
        return None

    def states(self, keys: Array) -> Iterator[State]:
        """Of the values that share a position, each gets one that can come to its node."""
        builder, axes = self.builder, range(1, len(self.shifts))
        self.meter.spend(len(keys) * (60 + 10 * len(axes)))
        nodes = (keys >> self.width).tolist()
        values = {n: [self.alike(a, builder.nodes[n].box[a]) for a in axes] for n in set(nodes)}
        for node, *at in zip(nodes, *(self.on_axis(keys, a).tolist() for a in axes), strict=True):
            yield builder.state_of([each[n][0] for each, n in zip(values[node], at, strict=True)])

    def tracks(
        self, keys: Array, nodes: list[int]
    ) -> Iterator[tuple[list[Any], dict[Any, tuple[Any, ...]]]]:
        """Each track's value in each key at these nodes, and those that stand for several."""
        axes = iter(range(1, len(self.shifts)))
        for track in self.stages.leaders:
            parts, places = [], []
            for _ in track.type.keys.members if track.type.keys else "1":
                axis, box = next(axes), 0
                for node in nodes:
                    box |= self.builder.nodes[node].box[axis]
                parts.append(self.alike(axis, box))
                places.append(self.on_axis(keys, axis).tolist())
            rows, values, alike = list(zip(*places, strict=True)), {}, {}
            for row in set(rows):
                members = [part[at] for part, at in zip(parts, row, strict=True)]
                self.meter.spend((10 + len(members)) * prod(map(len, members)))
                every = tuple(product(*members) if track.type.keys else members[0])
                values[row] = every[0]
                if every[1:]:
                    alike[every[0]] = every
            yield [values[row] for row in rows], alike
