"""A round as a network, in which each edge is a small matrix over the values of one place.

Each edge costs a pass over the situations, so as few of both are kept as can be.
"""

from collections import Counter
from collections.abc import Mapping
from graphlib import TopologicalSorter
from itertools import groupby
from math import fsum, isclose
from typing import Any, NamedTuple

from rulelang.engine.fight.result import TINY
from rulelang.limits import Meter

#: Node 0 takes the fights that go on. Then comes one for each ending, and one for failures.
GOING = 0
#: The node that a round starts from.
START = -1
#: An entry has been rounded, or taken for its near equal, by at most so many roundings.
ENTRY_ROUNDINGS = 40
#: For each value's number: the weight of each node and number that it leads to, and their total.
WeightedRows = dict[int, tuple[dict[tuple[int, int], int], int]]
_Row = dict[tuple[int, int], float]
#: A position on the axis before and after, and the chance. Those that are repeated add up.
Entries = list[tuple[int, int, float]]
#: Each node's axis and its edges by target. A node comes after all that lead to it.
_Nodes = dict[int, tuple[int, dict[int, Entries]]]


class Domain(NamedTuple):
    #: By their numbers. The fight starts at the first.
    values: list[Any]
    #: The numbers of those that a round may start from, and of those past the fence.
    box: set[int]
    fenced: set[int]


class Axis(NamedTuple):
    #: By position, in order. Those at the ends stand for all the values that play like them.
    values: list[Any]
    start: int
    box: list[int]
    fenced: list[int]


class Network(NamedTuple):
    axes: list[Axis]
    nodes: _Nodes


def simplify(
    graph: Mapping[int, tuple[int, WeightedRows]], first: int, domains: list[Domain], meter: Meter
) -> Network:
    first, kept = _minimal(graph, first, meter)
    axes, positions = [], []
    for axis, (values, box, fenced) in enumerate(domains):
        tables = [rows for own, rows in kept.values() if own == axis]
        # No value past the fence may merge with one inside.
        tables.append({code: {(code in fenced, 0): 1.0} for code in box | fenced})
        ranked = sorted(range(len(values)), key=values.__getitem__)
        at = {code: rank for rank, code in enumerate(ranked)}
        low = _merge_end(ranked, at, tables, meter)
        _merge_end(ranked[:low:-1], at, tables, meter)
        positions.append(at := {code: rank - low for code, rank in at.items()})
        # The value to stand for others is the innermost that a round can start from.
        leaders = sorted(ranked[: low + 1] + ranked[:low:-1], key=box.__contains__)
        chosen = {at[code]: values[code] for code in leaders}
        inside, outside = (sorted({at[code] for code in codes}) for codes in (box, fenced))
        axes.append(Axis([chosen[n] for n in range(len(chosen))], at[0], inside, outside))
    nodes: _Nodes = {START: (0, {first: [(0, 0, 1.0)]})}
    for number, (axis, rows) in reversed(kept.items()):
        at, edges = positions[axis], dict[int, Entries]()
        for position, row in {at[code]: row for code, row in rows.items()}.items():
            for (target, after), chance in _moved(row, at).items():
                edges.setdefault(target, []).append((position, after, chance))
        nodes[number] = axis, edges
    return Network(axes, _sliced(nodes, axes, meter))


def _minimal(
    graph: Mapping[int, tuple[int, WeightedRows]], first: int, meter: Meter
) -> tuple[int, dict[int, tuple[int, dict[int, _Row]]]]:
    """Merges nodes with equal rows, and skips those that do nothing. The last come first."""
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
    return same[first], kept


def _merge_end(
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
                    row, outermost = (_moved(rows[end[n]], at) for n in (number, numbers[0]))
                    meter.spend(40 + 6 * len(rows[end[number]]) + 6 * len(rows[end[numbers[0]]]))
                    if row.keys() != outermost.keys() or not all(
                        isclose(row[key], outermost[key], rel_tol=1e-15) for key in row
                    ):
                        at.update((code, own[code]) for code in end[number : last + 1])
                        last = number - 1
            meter.spend(len(numbers))
    at.update((code, own[end[last]]) for code in end[: last + 1])
    return last


def _moved(row: _Row, at: Mapping[int, int]) -> _Row:
    moved = {(target, at[after]): chance for (target, after), chance in row.items()}
    if len(moved) == len(row):
        return moved
    terms: dict[tuple[int, int], list[float]] = {}
    for (target, after), chance in row.items():
        terms.setdefault((target, at[after]), []).append(chance)
    return {key: fsum(chances) for key, chances in terms.items()}


def _sliced(nodes: _Nodes, axes: list[Axis], meter: Meter) -> _Nodes:
    """Turns a fan of edges, say one for each damage that armor lets by, into one matrix a slice."""
    arriving = Counter(target for _, edges in nodes.values() for target in edges)
    made: _Nodes = {}
    gone, fresh = set[int](), START
    for number, (axis, edges) in nodes.items():
        if number in gone:
            continue
        made[number] = axis, edges
        fan = [target for target in edges if arriving[target] == 1 and target in nodes]
        [(other, count)] = Counter(nodes[n][0] for n in fan).most_common(1) or [(0, 0)]
        if count < 3 or not other:
            continue
        fan = [target for target in fan if nodes[target][0] == other]
        rows: dict[int, dict[int, dict[int, float]]] = {}
        for target in fan:
            for position, after, chance in edges[target]:
                rows.setdefault(position, {}).setdefault(after - position, {})[target] = chance
        slices = [
            (positions, shift, chances)
            for positions in (list(run) for _, run in groupby(sorted(rows), rows.get))
            for shift, chances in rows[positions[0]].items()
        ]
        # In passes over all the situations, with a little for each edge.
        size, onward = len(axes[axis].values), {t for n in fan for t in nodes[n][1]}
        before = sum(len({e[0] for e in edges[n]}) / size * (1 + len(nodes[n][1])) for n in fan)
        after_cost = sum(len(positions) / size + 0.05 for positions, _, _ in slices) * len(onward)
        if after_cost > before / 2:
            continue
        gone.update(fan)
        edges = {target: entries for target, entries in edges.items() if target not in gone}
        made[number] = axis, edges
        for positions, shift, chances in slices:
            fresh -= 1
            edges[fresh] = [(position, position + shift, 1.0) for position in positions]
            made[fresh] = other, (joined := dict[int, Entries]())
            for middle, share in chances.items():
                for target, entries in nodes[middle][1].items():
                    meter.spend(6 * len(entries))
                    scaled = [(i, j, max(share * chance, TINY)) for i, j, chance in entries]
                    joined.setdefault(target, []).extend(scaled)
        arriving.update(onward)
    return made
