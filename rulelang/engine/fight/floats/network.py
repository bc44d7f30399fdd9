"""A round as a network, in which each edge is a small matrix over the values of one place.

Each edge costs a pass over the situations, so as few of both are kept as can be.
"""

from collections import Counter
from collections.abc import Mapping, Set
from contextlib import suppress
from graphlib import TopologicalSorter
from math import fsum, isclose, prod
from typing import Any, NamedTuple

from rulelang.engine.fight.result import TINY
from rulelang.limits import Meter, OverLimit

#: Node 0 takes the fights that go on. Then comes one for each ending, and one for failures.
GOING = 0
#: The node that a round starts from, and the one from which the final values are worked out.
START, REPORT = -1, -2
#: An entry has been rounded, or taken for its near equal, by at most so many roundings.
ENTRY_ROUNDINGS = 30
#: Two axes may be joined if so many edges go between them, and the result is no longer than this.
_MANY_LINKS = 5
_LONGEST_JOINED = 10_000
#: For each value's number: the weight of each node and number that it leads to, and their total.
WeightedRows = dict[int, tuple[dict[tuple[int, int], int], int]]
_Row = dict[tuple[int, int], float]
#: A position on the axis before and after, and the chance.
Entries = list[tuple[int, int, float]]
#: Each node's axis and its edges by target. A node comes after all that lead to it.
_Nodes = dict[int, tuple[int, dict[int, Entries]]]


class Domain(NamedTuple):
    #: By their numbers. The fight starts at the first.
    values: list[Any]
    #: The numbers of those that a round may start from, and of those past the fence.
    box: set[int]
    fenced: set[int]
    #: Those that are out of the fight. They go first on the axis, where they can merge.
    retired: Set[int] = frozenset()


class Axis(NamedTuple):
    #: By position, in order: each of its places' numbers, with the value there. Those at the ends
    #: stand for all the values that play like them.
    values: list[tuple[tuple[int, Any], ...]]
    start: int
    box: list[int]
    fenced: list[int]


class Network(NamedTuple):
    axes: list[Axis]
    nodes: _Nodes
    #: The most that have gone into the entries along any one path.
    roundings: int


def simplify(
    graph: Mapping[int, tuple[int, WeightedRows]],
    first: int,
    reports: list[int],
    domains: list[Domain],
    meter: Meter,
) -> Network:
    same, kept = minimal(graph, meter)
    axes, positions = [], []
    for axis, (values, box, fenced, retired) in enumerate(domains):
        tables = [rows for own, rows in kept.values() if own == axis]
        # No value past the fence may merge with one inside.
        tables.append({code: {(code in fenced, 0): 1.0} for code in box | fenced})
        ranked = sorted(range(len(values)), key=values.__getitem__)
        ranked.sort(key=retired.__contains__, reverse=True)
        at = {code: rank for rank, code in enumerate(ranked)}
        low = merge_end(ranked, at, tables, meter)
        merge_end(ranked[:low:-1], at, tables, meter)
        positions.append(at := {code: rank - low for code, rank in at.items()})
        # The value to stand for others is the innermost that a round can start from.
        leaders = sorted(ranked[: low + 1] + ranked[:low:-1], key=box.__contains__)
        chosen = {at[code]: ((axis, values[code]),) for code in leaders}
        inside, outside = (sorted({at[code] for code in codes}) for codes in (box, fenced))
        axes.append(Axis([chosen[n] for n in range(len(chosen))], at[0], inside, outside))
    nodes: _Nodes = {
        root: (0, {same.get(number, number): [(0, 0, 1.0)] for number in firsts})
        for root, firsts in ((START, [first]), (REPORT, reports))
    }
    for number, (axis, rows) in reversed(kept.items()):
        at, edges = positions[axis], dict[int, Entries]()
        for position, row in {at[code]: row for code, row in rows.items()}.items():
            for (target, after), chance in moved(row, at).items():
                edges.setdefault(target, []).append((position, after, chance))
        nodes[number] = axis, edges
    depths: Counter[int] = Counter()
    for number, (_, edges) in nodes.items():
        for target in edges:
            depths[target] = max(depths[target], depths[number] + 1)
    if not any(axis.fenced for axis in axes):
        nodes = _join_axes(nodes, axes, meter)
    return Network(axes, nodes, max(depths.values()) * (ENTRY_ROUNDINGS + 2 * len(axes)))


def minimal(
    graph: Mapping[int, tuple[int, WeightedRows]], meter: Meter
) -> tuple[dict[int, int], dict[int, tuple[int, dict[int, _Row]]]]:
    """Merges nodes with equal rows, and skips those that do nothing.

    It gives the node that stands for each, and those that are kept, of which the last come first.
    """
    onward = {
        number: {target for row, _ in rows.values() for target, _ in row}
        for number, (_, rows) in graph.items()
    }
    same, seen = dict[int, int](), dict[Any, int]()
    kept: dict[int, tuple[int, dict[int, _Row]]] = {}
    for number in TopologicalSorter(onward).static_order():
        same[number] = number
        if number not in graph:
            continue
        (axis, weighted), rows = graph[number], {}
        for code, (row, total) in weighted.items():
            merged: dict[tuple[int, int], int] = {}
            for (target, after), weight in row.items():
                key = same[target], after
                merged[key] = merged.get(key, 0) + weight
            rows[code] = {key: max(weight / total, TINY) for key, weight in merged.items()}
            meter.spend(40 + len(row) * (25 + 4 * meter.weigh(total)))
        target = next(iter(merged))[0]
        if all(row.keys() == {(target, code)} for code, row in rows.items()):
            same[number] = target
        else:
            whole = frozenset((code, frozenset(row.items())) for code, row in rows.items())
            same[number] = seen.setdefault((axis, whole), number)
            kept.setdefault(same[number], (axis, rows))
    return same, kept


def merge_end(
    end: list[int], at: dict[int, int], tables: list[dict[int, _Row]], meter: Meter
) -> int:
    """Gives one position to as many of the first values as play alike, such as all below 1.

    It starts from them all, and takes back each whose row differs from the outermost's.
    """
    own, last, before = dict(at), len(end) - 1, -2
    at |= dict.fromkeys(end, -1)
    present = [[n for n, code in enumerate(end) if code in rows] for rows in tables]
    meter.spend(len(end) * len(tables))
    while last != before:
        before = last
        for rows, numbers in zip(tables, present, strict=True):
            for number in reversed(numbers[1:]):
                if number <= last:
                    row, outermost = (moved(rows[end[n]], at) for n in (number, numbers[0]))
                    meter.spend(40 + 6 * len(rows[end[number]]) + 6 * len(rows[end[numbers[0]]]))
                    if row.keys() != outermost.keys() or not all(
                        isclose(row[key], outermost[key], rel_tol=1e-15) for key in row
                    ):
                        at.update((code, own[code]) for code in end[number : last + 1])
                        last = number - 1
            meter.spend(len(numbers))
    at.update((code, own[end[last]]) for code in end[: last + 1])
    return last


def moved(row: _Row, at: Mapping[int, int]) -> _Row:
    placed = {(target, at[after]): chance for (target, after), chance in row.items()}
    if len(placed) == len(row):
        return placed
    terms: dict[tuple[int, int], list[float]] = {}
    for (target, after), chance in row.items():
        terms.setdefault((target, at[after]), []).append(chance)
    return {key: fsum(chances) for key, chances in terms.items()}


def _join_axes(nodes: _Nodes, axes: list[Axis], meter: Meter) -> _Nodes:
    """Makes one axis of two that many edges go between, such as hit points and armor."""
    tried: set[frozenset[int]] = set()
    while True:
        meter.spend(sum(5 + len(each) for _, edges in nodes.values() for each in edges.values()))
        moving = {
            number: axis
            for number, (axis, edges) in nodes.items()
            if any(i != j for entries in edges.values() for i, j, _ in entries)
        }
        links = Counter(
            frozenset((axis, moving[target]))
            for axis, edges in nodes.values()
            for target in edges
            if axis and moving.get(target, axis) != axis
        )
        sizes = [len(axis.values) for axis in axes]
        pairs = (
            pair
            for pair, count in links.most_common()
            if count >= _MANY_LINKS and pair not in tried
            if prod(sizes[axis] for axis in pair) <= _LONGEST_JOINED
        )
        if not (pair := next(pairs, None)):
            return nodes
        tried.add(pair)
        minor, major = sorted(pair, key=sizes.__getitem__)
        before, step = _cost(nodes, sizes), sizes[minor]
        sizes[major], sizes[minor] = sizes[major] * step, 1
        # It may take about as long as ten rounds would.
        with suppress(OverLimit), meter.capped(min(int(before / 4), meter.left // 2)):
            joined = _joined(nodes, major, minor, sizes[major] // step, step, meter)
            if _cost(joined, sizes) < before:
                nodes, one, other = joined, axes[major], axes[minor]
                values = [high + low for high in one.values for low in other.values]
                box = [high * step + low for high in one.box for low in other.box]
                axes[major] = Axis(values, one.start * step + other.start, box, [])
                axes[minor] = Axis([()], 0, [0], [])


def _joined(nodes: _Nodes, major: int, minor: int, size: int, step: int, meter: Meter) -> _Nodes:
    """Multiplies out every path that stays on the two axes."""
    inside = {number for number, (axis, _) in nodes.items() if axis in (major, minor)}
    roots = {t for number, (_, edges) in nodes.items() if number not in inside for t in edges}
    made: _Nodes = {}
    #: At each node: for each root, position there and position here, the chance of each path.
    paths: dict[int, dict[tuple[int, int, int], list[float]]] = {}

    def collect(number: int) -> None:
        for (root, start, at), chances in paths.pop(number, {}).items():
            made[root][1].setdefault(number, []).append((start, at, fsum(chances)))

    for number, (axis, edges) in nodes.items():
        if number not in inside:
            made[number] = axis, edges
            continue
        if number in roots:
            collect(number)
            made[number] = major, {}
            paths[number] = {(number, at, at): [1.0] for at in range(size * step)}
        unit, moves = step if axis == major else 1, dict[int, list[tuple[int, int, float]]]()
        for target, entries in edges.items():
            for i, j, chance in entries:
                moves.setdefault(i, []).append((target, (j - i) * unit, chance))
        for (root, start, at), chances in paths.pop(number, {}).items():
            here, row = fsum(chances), moves.get(at // step if axis == major else at % step, ())
            meter.spend(20 + 30 * len(row))
            for target, move, chance in row:
                terms = paths.setdefault(target, {}).setdefault((root, start, at + move), [])
                terms.append(max(here * chance, TINY))
    for number in list(paths):
        collect(number)
    return made


def _cost(nodes: _Nodes, sizes: list[int]) -> float:
    """Roughly the nanoseconds that a round takes."""
    cost, cells = 0.0, prod(sizes)
    for axis, edges in nodes.values():
        for entries in edges.values():
            moves, starts = [j - i for i, j, _ in entries], [i for i, _, _ in entries]
            band = max(moves) - min(moves)
            each = 2 + min(sizes[axis], 32 + band) / 24 if band else 1
            cost += 10_000 + each * cells * (max(starts) + 1 - min(starts)) / sizes[axis]
    return cost
