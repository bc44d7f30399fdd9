"""One round of a large game as small tables, each over the values of one place.

A situation is a key: a whole number with some bits for each place's position, and above those, the
node of the round that it has come to.
"""

from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

import numpy as np

from rulelang.engine.fight.floats.arrays import Array
from rulelang.engine.fight.floats.builder import Builder, bits
from rulelang.engine.fight.floats.lumping import Graph, partition
from rulelang.engine.fight.floats.network import GOING, Domain, merge_end, minimal, moved
from rulelang.engine.fight.model import State
from rulelang.engine.games.cutting import Choice, GameStages, Ticket
from rulelang.limits import Meter, OverLimit
from rulelang.program.traversal import reads

#: For each position on a node's axis: each move's node, position and chance.
Rows = dict[int, list[tuple[int, int, float]]]
#: The most positions on an axis that may outweigh the others.
_SHORT = 12


class Node(NamedTuple):
    ticket: Ticket
    #: For each axis, the values that may come to it, as a mask of their numbers.
    box: list[int]
    choice: Choice | None
    axis: int
    rows: Rows


class Network:
    """Its first nodes are those of a `Builder`. Each later one comes after all that lead to it."""

    def __init__(self, builder: Builder, stages: GameStages, meter: Meter) -> None:
        self.builder, self.stages, self.meter = builder, stages, meter
        found, choices = builder.nodes, stages.choices
        # To `minimal` a choice is an end, so each stays as it is.
        chances = (n for n, node in enumerate(found) if node.rows and node.ticket[0] not in choices)
        graph = {n: (found[n].axis, found[n].rows) for n in chances}
        same, kept = minimal(graph, meter)
        #: For each axis, each value's position, by the value's number.
        self.positions = [self._positions(n, graph, kept) for n in range(len(builder.values))]
        numbers = {node.ticket: same.get(n, n) for n, node in enumerate(found)}
        tables: dict[int, Rows] = {GOING: {0: [(same.get(builder.first, builder.first), 0, 1.0)]}}
        for number, node in enumerate(found):
            if choice := choices.get(node.ticket[0]):
                tables[number] = {0: [(numbers[to], 0, 1.0) for to in choice.onward(node.ticket)]}
            elif number in kept:
                at, rows = self.positions[node.axis], kept[number][1]
                meter.spend(sum([30 + 15 * len(row) for row in rows.values()]))
                unlike = {at[code]: row for code, row in rows.items()}.items()
                tables[number] = {n: [(*k, p) for k, p in moved(r, at).items()] for n, r in unlike}
        order = [*range(builder.failed + 1), *_in_order(tables)]
        new, self.nodes = {old: n for n, old in enumerate(order)}, list[Node]()
        for old in order:
            node, table = found[old], tables.get(old, {}).items()
            renamed = {at: [(new[to], j, p) for to, j, p in moves] for at, moves in table}
            choice = choices.get(node.ticket[0])
            self.nodes.append(Node(node.ticket, node.box, choice, node.axis, renamed))
        widths = [max(at.values()).bit_length() for at in self.positions]
        self.shifts = [sum(widths[:axis]) for axis in range(len(widths))]
        self.masks, self.width = [(1 << width) - 1 for width in widths], sum(widths)
        if self.width + len(order).bit_length() > 62:
            raise OverLimit(meter.limits, "states")
        self.start = sum(at[0] << n for at, n in zip(self.positions, self.shifts, strict=True))
        self.heights, self.may_rise = self._heights()

    def _positions(self, axis: int, graph: Graph, kept: Any) -> dict[int, int]:
        """Values that play alike share one: any of a group's, or else those at either end."""
        builder, values = self.builder, self.builder.values[axis].listed
        ranked = sorted(range(len(values)), key=values.__getitem__)
        at = {code: rank for rank, code in enumerate(ranked)}
        started, fenced = set(bits(builder.nodes[GOING].box[axis])), set(bits(builder.fenced[axis]))
        if self._is_filtered(axis):
            return at
        if axis in builder.retired:
            domain = Domain(values, started, fenced)
            if classes := partition(graph, axis, domain, builder.retired[axis], self.meter)[0]:
                ranks = {each: n for n, each in enumerate({classes[c]: None for c in ranked})}
                return {code: ranks[classes[code]] for code in ranked}
            return at
        tables = [rows for own, rows in kept.values() if own == axis]
        tables.append({code: {(code in fenced, 0): 1.0} for code in started})
        low = merge_end(ranked, at, tables, self.meter)
        merge_end(ranked[:low:-1], at, tables, self.meter)
        return {code: rank - low for code, rank in at.items()}

    def _is_filtered(self, axis: int) -> bool:
        """Whether `when` may read it. The stages know nothing of `when`."""
        compiled, offsets = self.builder.model.round, self.builder.offsets
        if not (axis and (when := compiled.asked.when)):
            return False
        read = set(reads(when)).difference([compiled.asked.ending], compiled.steady)
        *_, track = (track for track in offsets if offsets[track] <= axis)
        own = self.stages.groups.get(track, [track])
        return not (read.isdisjoint(own) and read.issubset(compiled.state))

    def alike(self, axis: int, box: int) -> dict[int, list[Any]]:
        """Each position's values in a box, from the innermost."""
        values, found = self.builder.values[axis].listed, dict[int, list[Any]]()
        self.meter.spend(10 * len(values))
        for code in sorted(bits(box), key=values.__getitem__):
            found.setdefault(self.positions[axis][code], []).append(values[code])
        found.get(0, []).reverse()
        return found

    def _heights(self) -> tuple[list[Array], bool]:
        """One for each position, so that most moves lower their sum; and whether any raise it.

        A short axis that never turns back, such as potions left, outweighs what the others regain.
        With none such, an axis counts for less the more that it can regain at once.
        """
        onward = [{n: set[int]() for n in range(max(at.values()) + 1)} for at in self.positions]
        for *_, axis, rows in self.nodes:
            for at, moves in rows.items():
                onward[axis][at].update([after for _, after, _ in moves if after != at])
        self.meter.spend(sum([40 + 8 * len(to) for each in onward for to in each.values()]))
        found = [_heights_on(each, at[0]) for each, at in zip(onward, self.positions, strict=True)]
        weight = 1 + sum(regained for _, regained in found)
        is_short = [not up and 0 < heights.max() <= _SHORT for heights, up in found]
        if weight > 1 and not any(is_short):
            # Sweeps must be repeated anyway, so longer strips save more than a finer order would.
            return [heights // max(1, up // 2) / 2 for heights, up in found], True
        pairs = zip(found, is_short, strict=True)
        return [heights * weight if short else heights for (heights, _), short in pairs], weight > 1

    # Keys

    def on_axis(self, keys: Array, axis: int) -> Array:
        return keys >> self.shifts[axis] & self.masks[axis]

    def levels(self, keys: Array) -> Array:
        levels = np.zeros(len(keys))
        for axis, heights in enumerate(self.heights):
            if self.masks[axis]:
                levels += heights.take(self.on_axis(keys, axis))
        return levels.astype(np.int64)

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
        values = {n: [self.alike(a, self.nodes[n].box[a]) for a in axes] for n in set(nodes)}
        for node, *at in zip(nodes, *(self.on_axis(keys, a).tolist() for a in axes), strict=True):
            yield builder.state_of([each[n][0] for each, n in zip(values[node], at, strict=True)])


def _heights_on(onward: Mapping[int, set[int]], start: int) -> tuple[Array, int]:
    """Each position's height on an axis, and the most that a move gains."""
    heights = list(onward)
    try:
        for at in TopologicalSorter(onward).static_order():
            heights[at] = 1 + max([heights[to] for to in onward[at]], default=-1)
    except CycleError:  # it is taken to drift away from the end that it starts near
        heights = heights if 2 * start >= heights[-1] else heights[::-1]
    gains = (heights[to] - heights[at] for at in onward for to in onward[at])
    return np.array(heights), max(0, max(gains, default=0))


def _in_order(tables: Mapping[int, Rows]) -> list[int]:
    """The nodes with rows that a round can come to, each after all that lead to it."""
    onward, pending = dict[int, set[int]](), [GOING]
    for number in pending:  # grows as they are found
        if number not in onward:
            targets = {to for moves in tables[number].values() for to, _, _ in moves}
            onward[number] = {to for to in targets if to in tables and to != GOING}
            pending += onward[number]
    return list(TopologicalSorter(onward).static_order())[-2::-1]
