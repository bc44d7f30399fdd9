"""Merges the values of a place that play alike at every node, by partition refinement.

A group of tracks often has many such. Where stun knocks out at the hit points that are left, all
that matters is the difference of the two.
"""

from collections.abc import Hashable, Mapping
from contextlib import suppress
from math import gcd

from rulelang.engine.fight.floats.network import Domain, WeightedRows
from rulelang.limits import Meter, OverLimit

Graph = dict[int, tuple[int, WeightedRows]]
_Row = tuple[dict[tuple[int, int], int], int]
#: Values that are still being told apart after so many passes are left as they are.
_MOST_PASSES = 40


def lump(
    graph: Graph, axis: int, domain: Domain, retired: Mapping[int, int], meter: Meter
) -> Domain:
    """It rewrites the graph's rows on this axis, and gives the domain that they then have."""
    classes, nodes = partition(graph, axis, domain, retired, meter)
    if not classes:
        return domain
    leaders: dict[int, int] = {}
    for code in sorted(range(len(classes)), key=domain.values.__getitem__):
        leaders.setdefault(classes[code], code)
    for number, rows in nodes.items():
        own = ((new, rows[code]) for new, code in leaders.items() if code in rows)
        graph[number] = axis, {new: _merged(row, classes) for new, row in own}
    values = [domain.values[leaders[new]] for new in range(len(leaders))]
    sets = domain.box, domain.fenced, retired
    return Domain(values, *({classes[code] for code in each} for each in sets))


def partition(
    graph: Graph, axis: int, domain: Domain, retired: Mapping[int, int], meter: Meter
) -> tuple[list[int] | None, dict[int, WeightedRows]]:
    """Each value's class, unless that takes too long; and the rows of the nodes on this axis.

    `retired` has the values that will merge between rounds, each with what it becomes.
    """
    nodes = {number: dict(rows) for number, (own, rows) in graph.items() if own == axis}
    meter.spend(3 * len(nodes) * len(retired))
    for rows in nodes.values():
        # Any row will do for a value that never comes to a node, and its fellows' won't part them.
        fellows = {retired[code]: rows[code] for code in retired if code in rows}
        rows |= {c: fellows[to] for c, to in retired.items() if c not in rows and to in fellows}
    with suppress(OverLimit), meter.capped(meter.left // 3):
        return _classes(list(nodes.values()), domain, meter), nodes
    return None, nodes


def _classes(tables: list[WeightedRows], domain: Domain, meter: Meter) -> list[int] | None:
    """Each value's class. They are numbered as they are met, so the start's is 0."""
    codes = range(len(domain.values))
    rows = [[(n, table[code]) for n, table in enumerate(tables) if code in table] for code in codes]
    classes = _numbered([code in domain.fenced for code in codes])
    sources: list[set[int]] = [set() for _ in codes]
    for code, own in enumerate(rows):
        for _, (row, _) in own:
            for _, after in row:
                sources[after].add(code)
    signatures: list[Hashable] = [None] * len(codes)
    stale, count = set(codes), max(classes) + 1
    for _ in range(_MOST_PASSES):
        meter.spend(8 * len(codes) + sum(20 + 5 * len(r[0]) for c in stale for _, r in rows[c]))
        for code in stale:
            merged = ((n, _merged(row, classes)) for n, row in rows[code])
            signatures[code] = frozenset(
                (n, *each) for n, (row, _) in merged for each in row.items()
            )
        parts: dict[tuple[int, Hashable], list[int]] = {}
        for code in codes:
            parts.setdefault((classes[code], signatures[code]), []).append(code)
        # The largest part of a class keeps its number, so that few signatures change.
        stale, kept = set(), set()
        for (old, _), members in sorted(parts.items(), key=lambda part: -len(part[1])):
            if old in kept:
                for code in members:
                    classes[code] = count
                    stale |= sources[code]
                count += 1
            kept.add(old)
        if not stale:
            return _numbered(list(classes))
    return None


def _numbered(keys: list[Hashable]) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(key, len(numbers)) for key in keys]


def _merged(row: _Row, classes: list[int]) -> _Row:
    """In lowest terms."""
    weights: dict[tuple[int, int], int] = {}
    for (target, after), weight in row[0].items():
        key = target, classes[after]
        weights[key] = weights.get(key, 0) + weight
    if (common := gcd(*weights.values())) > 1:
        weights = {key: weight // common for key, weight in weights.items()}
    return weights, row[1] // common
