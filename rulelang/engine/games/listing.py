"""A large game's picks as tables, with the rules' own values in place of positions."""

from collections.abc import Iterable
from itertools import product
from math import inf, prod
from random import Random
from typing import Any

import numpy as np

from rulelang.engine.fight.floats.arrays import Array
from rulelang.engine.games.layers import Layers, Strip
from rulelang.engine.games.network import Network
from rulelang.engine.games.policy import MAX, MIN, Row, Table
from rulelang.engine.games.values import ENDLESS
from rulelang.program.nodes import Var

#: The values that some tracks may have together.
_Members = list[tuple[Any, ...]]


def list_tables(layers: Layers, visits: Array, unit: float, most: int) -> list[Table]:
    """`unit` is what 1 in the layers' figures is worth."""
    network, found = layers.network, dict[int, list[tuple[Array, ...]]]()
    stages = np.array([node.ticket[0] for node in network.nodes])
    for mover in (MAX, MIN):
        strips = [strip for strip in layers.whole if strip.mover == mover]
        met = layers.reached(mover) if strips else layers.ends
        for strip in strips:
            own = stages.take(layers.keys[strip.at] >> network.width) * met[strip.at]
            picks, losses = strip.picks, _losses(layers, strip) * unit
            assert picks is not None
            for stage in (np.flatnonzero(np.bincount(own)[1:]) + 1).tolist():
                layers.pay(len(own))
                parts = layers.keys[strip.at], picks, losses, visits[strip.at].clip(0)
                found.setdefault(stage, []).append(tuple(each[own == stage] for each in parts))
    return [
        _table(network, stage, list(map(np.concatenate, zip(*found[stage], strict=True))), most)
        for stage in sorted(found, reverse=True)
    ]


def _losses(layers: Layers, strip: Strip) -> Array:
    assert layers.values is not None
    layers.pay(8 * strip.targets.size)
    usual = layers.usual(strip), np.arange(strip.columns.size)
    one, other = map(layers.values.take, (strip.picked(strip.targets), strip.targets[usual]))
    losses = np.abs(one - other) * ~layers.tied(strip)[usual]
    return np.where(losses > ENDLESS / 2, inf, losses)


def _table(network: Network, stage: int, columns: list[Array], most: int) -> Table:
    """The columns are each situation's key, pick, loss and reach."""
    stages, meter, choice = network.stages, network.meter, network.stages.choices[stage]
    kept = np.argsort(-columns[-1], kind="stable")[:most]
    meter.limits.check("states", len(kept))
    meter.spend(len(kept) * (40 + 10 * len(network.shifts)) + 3 * len(columns[0]))
    keys, *rest = (each.take(kept) for each in columns)
    nodes = (keys >> network.width).tolist()
    tickets = {node: network.nodes[node].ticket for node in set(nodes)}
    offers = {n: (choice.seen(t), choice.options(t), choice.usual(t)) for n, t in tickets.items()}
    places = [_place(network, track, keys, tickets) for track in stages.leaders]
    situations = list(zip(nodes, *(members for members, _ in places), strict=True))
    # Where a group's values play alike, each is a row. If that is too many, one stands for them.
    count = sum(prod(map(len, members)) for _, *members in situations)
    rows, pick_one, is_whole = [], Random(0).choice, count <= most
    if is_whole:
        meter.limits.check("states", count)
        meter.spend(40 * (count - len(kept)))
    for (node, *members), at, loss, reach in zip(
        situations, *(c.tolist() for c in rest), strict=True
    ):
        seen, options, usual = offers[node]
        every = list(product(*members)) if is_whole else [tuple(map(pick_one, members))]
        for values in (sum(parts, ()) + seen for parts in every):
            rows.append(Row(values, options, options[usual], options[at], loss, reach / len(every)))
    tracks = [var for track in stages.leaders for var in stages.groups.get(track, [track])]
    known = choice.known(*tracks)
    merged = zip(stages.leaders, places, strict=True)
    alike = {known[tracks.index(track)]: own for track, (_, own) in merged if own}
    steady = choice.steady(stages.steady_values(network.builder.model.given))
    omitted = len(columns[0]) - len(kept) + count - len(rows)
    return Table(choice.decision, known, steady, rows, alike, omitted)


def _place(
    network: Network, track: Var, keys: Array, nodes: Iterable[int]
) -> tuple[list[_Members], dict[Any, tuple[Any, ...]]]:
    """For each key, the values of a track or its group; and a track's that stand for more."""
    first, parts, positions = network.builder.offsets[track], [], []
    for axis in range(first, first + (len(track.type.keys.members) if track.type.keys else 1)):
        box = 0
        for node in nodes:
            box |= network.nodes[node].box[axis]
        parts.append(network.alike(axis, box))
        positions.append(network.on_axis(keys, axis).tolist())
    if track in network.stages.groups:
        return [parts[0][at] for at in positions[0]], {}
    rows, values, alike = list(zip(*positions, strict=True)), {}, {}
    for row in set(rows):
        members = [part[at] for part, at in zip(parts, row, strict=True)]
        network.meter.spend((10 + len(members)) * prod(map(len, members)))
        every = tuple(product(*members) if track.type.keys else members[0])
        values[row] = [every[:1]]
        if every[1:]:
            alike[every[0]] = every
    return [values[row] for row in rows], alike
