"""Finds the network of a round's stages, and the values that may come to each node.

A node is a stage with its temporaries' values. Its compiled odds are worked out once for each value
of its own place, whatever the others hold. So a node knows only a box: for each place, the values
that may come to it. That takes in every situation that can be reached, and some that can't.
"""

from collections import deque
from collections.abc import Iterator
from typing import Any

from rulelang.diagnostics import Fault
from rulelang.engine.fight.floats.lumping import lump
from rulelang.engine.fight.floats.network import GOING, Domain, Network, WeightedRows, simplify
from rulelang.engine.fight.merging import merger
from rulelang.engine.fight.model import Model, State, magnitude
from rulelang.engine.fight.stages.cutting import Stages
from rulelang.engine.odds.query import Query
from rulelang.limits import SHORT, OverLimit

#: With more values than this, several members are better off apart. One's own tracks seldom are.
_MOST_IN_A_GROUP = 6000


class TooWide(Exception):
    """Its argument is a group that has too many values."""


class _Node:
    __slots__ = ("axis", "box", "done", "out", "rows", "ticket")

    def __init__(self, ticket: tuple[Any, ...], axis: int, axes: int) -> None:
        self.ticket, self.axis = ticket, axis
        #: Sets of values are bit masks of their numbers.
        self.box, self.done = [0] * axes, 0
        self.rows: WeightedRows = {}
        #: The values that it sends to each node.
        self.out: dict[int, int] = {}


class _Numbers(dict[Any, int]):
    def __init__(self) -> None:
        self.listed: list[Any] = []

    def __missing__(self, value: Any) -> int:
        self[value] = len(self)
        self.listed.append(value)
        return len(self) - 1


class Builder:
    """Axis 0 is for stages that touch no place.

    A box can grow without end where the fight doesn't, so no round starts from a number past its
    axis's fence. If the fight does get there, the caller moves the fence and builds again.
    """

    def __init__(self, model: Model, query: Query, stages: Stages) -> None:
        self.model, self.query, self.stages = model, query, stages
        starts = [None, *stages.places(model.tracks(model.start))]
        self.values = [_Numbers() for _ in starts]
        for numbers, value in zip(self.values, starts, strict=True):
            _ = numbers[value]
        self.failed = model.endings + 1
        self.offsets, offset = {}, 1
        for track in stages.leaders:
            self.offsets[track] = offset
            offset += len(track.type.keys.members) if track.type.keys else 1
        self._groups = {self.offsets[track]: group for track, group in stages.groups.items()}
        self.fences = [32 + 2 * self._magnitude(axis, 0) for axis in range(len(starts))]
        self._retirers = {
            axis: retire
            for axis, group in self._groups.items()
            if (retire := merger(model.round, model.given, group, query))
        }
        self.retired = {axis: dict[int, int]() for axis in self._groups}
        self._tickets = _Numbers()
        self.nodes: list[_Node] = []
        for ending in range(self.failed + 1):
            self._node((0, ending))
        self.first, *self._reports = (
            self._node((stage.number, *map(model.given.get, stage.carried)))
            for stage in (stages.first, *stages.reports)
        )
        #: Between rounds, a node for each of those axes. Its stage is minus the axis.
        self._between = [*(self._node((-axis,)) for axis in self._retirers), GOING]
        for ending in range(1, model.counted + 1):
            self.nodes[ending].out = dict.fromkeys(self._reports, 1)
        self.nodes[GOING].box = [1] * len(starts)

    def build(self) -> None:
        nodes, query = self.nodes, self.query
        pending, waiting = deque([GOING]), {GOING}
        started = [0] * len(self.values)
        fenced = self.fenced = started.copy()
        while pending:
            waiting.remove(number := pending.popleft())
            node = nodes[number]
            box = node.box.copy()
            if number == GOING:
                for axis, fence in enumerate(self.fences):
                    for code in bits(box[axis] & ~started[axis]):
                        fenced[axis] |= (self._magnitude(axis, code) > fence) << code
                    started[axis] = box[axis]
                    box[axis] &= ~fenced[axis]
                node.out = {self.first: 1}
            elif node.ticket[0]:
                self._add_rows(node)
            width = 4 + len(box) + sum(map(len, self.values)) // 100
            query.spend(20 + len(node.out) * width)
            for target, mask in node.out.items():
                box[node.axis], old = mask, nodes[target].box
                new = [one | other for one, other in zip(old, box, strict=True)]
                if new != old:
                    nodes[target].box = new
                    if target not in waiting:
                        waiting.add(target)
                        pending.append(target)

    def state_of(self, places: list[Any]) -> State:
        return self.model.state_of(self.stages.tracks(places))

    def report(self, node: int) -> tuple[int, Any] | None:
        """If the node is the end of a report: the position of its final value, and that value."""
        stage, *carried = self.nodes[node].ticket
        return carried[0] if not stage and node > self.failed else None

    def _magnitude(self, axis: int, code: int) -> int:
        value = self.values[axis].listed[code]
        return max(map(magnitude, value)) if axis in self._groups else magnitude(value)

    def _node(self, ticket: tuple[Any, ...]) -> int:
        number = self._tickets[ticket]
        if number == len(self.nodes):
            stage, axis = self.stages.all[max(0, ticket[0])], max(0, -ticket[0])
            if stage.place:
                track, at = stage.place
                if at in stage.carried:
                    at = ticket[1 + stage.carried.index(at)]
                elif at is not None and not isinstance(at, int):
                    at = self.model.given[at]
                # A position is unset only on a path that won't use it.
                axis = self.offsets[track] + (at or 0)
            self.nodes.append(_Node(ticket, axis, len(self.values)))
            self.query.spend(100 + 10 * len(ticket))
        return number

    def _add_rows(self, node: _Node) -> None:
        new, node.done = node.box[node.axis] & ~node.done, node.box[node.axis]
        if not new:
            return
        query, numbers, tickets = self.query, self.values[node.axis], self._tickets
        if node.ticket[0] < 0:
            self._add_retirements(node, new)
            return
        stage = self.stages.all[node.ticket[0]]
        odds = self.stages.odds(stage)
        args = (*(self.model.given[var] for var in stage.steady), *node.ticket[1:])
        reached: set[tuple[int, int]] = set()
        going, most = self._between[0], self._most_values(node.axis)
        for code in bits(new):
            held, here = query.held, numbers.listed[code]
            try:
                table, total = odds(query, *args, *(here if node.axis in self._groups else (here,)))
            except Fault as fault:
                if isinstance(fault, OverLimit) and fault.limit in ("work", "states"):
                    raise
                table, total, query.held = {(here, (0, self.failed)): 1}, 1, held
            row = {
                (tickets.get(ticket) or self._node(ticket) or going, numbers[value]): weight
                for (value, ticket), weight in table.items()
            }
            node.rows[code] = row, total
            reached.update(row)
            query.spend(60 + len(row) * (30 if total < SHORT else 30 + 4 * query.weigh(total)))
            query.held += 1 + len(row) // 2
            if len(numbers) > most and node.axis in self._groups:
                raise TooWide(self._groups[node.axis])
            if query.held > query.limits.states or len(numbers) > most:
                query.crowded()
        query.spend(len(reached) * (len(numbers) // 1000))
        for target, code in reached:
            node.out[target] = node.out.get(target, 0) | 1 << code

    def _most_values(self, axis: int) -> int:
        if axis not in self._groups:
            return 4 * self.model.horizon
        is_one = any({*own} >= {*self._groups[axis]} for _, own in self.model.procedure.retired)
        return _MOST_IN_A_GROUP * (5 if is_one else 1)

    def _add_retirements(self, node: _Node, new: int) -> None:
        numbers, retire = self.values[node.axis], self._retirers[node.axis]
        target = self._between[list(self._retirers).index(node.axis) + 1]
        self.query.spend(100 * new.bit_count())
        for code in bits(new):
            after = numbers[retire(numbers.listed[code])]
            node.rows[code] = {(target, after): 1}, 1
            if after != code:
                self.retired[node.axis] |= {code: after, after: after}
            node.out[target] = node.out.get(target, 0) | 1 << after

    def network(self, is_fenced: bool) -> Network:
        """Once the fight is known to stay inside the fences, what lies past them doesn't matter."""
        graph = {n: (node.axis, node.rows) for n, node in enumerate(self.nodes) if node.rows}
        domains = [
            Domain(numbers.listed, {*bits(box & ~fenced)}, {*bits(fenced * is_fenced)})
            for numbers, box, fenced in zip(
                self.values, self.nodes[GOING].box, self.fenced, strict=True
            )
        ]
        for axis in (axis for axis, group in self._groups.items() if group[1:]):
            domains[axis] = lump(graph, axis, domains[axis], self.retired[axis], self.query)
        return simplify(graph, self.first, self._reports, domains, self.query)


def bits(mask: int) -> Iterator[int]:
    while mask:
        yield (bit := mask.bit_length() - 1)
        mask ^= 1 << bit
