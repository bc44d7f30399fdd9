"""Solves a chain exactly, by Gaussian elimination of its cycles and then one pass in order."""

from fractions import Fraction
from math import gcd
from operator import mul

from rulelang.engine.fight.chain import Chain, Row
from rulelang.engine.fight.scale import Scale
from rulelang.limits import Meter


def solve(
    chain: Chain, components: list[list[int]], meter: Meter
) -> tuple[Fraction | None, list[Fraction]]:
    """The mean length, or None if it may never end; and the chance of each ending."""
    rows, order = _without_cycles(meter, chain.rows, components)
    mean, chances, scale = _forward(meter, rows, order)
    meter.spend(len(chances) * 3 * scale.cost**2)
    is_certain = sum(chances) == scale.value
    endings = [Fraction(chance, scale.value) for chance in chances]
    return Fraction(mean, scale.value) if is_certain else None, endings


def mean_given(
    chain: Chain, components: list[list[int]], endings: list[int], meter: Meter
) -> Fraction | None:
    """The mean length of the fights with these endings, if there are any.

    A round adds to their lengths as much as the chance that its fight is one of them.
    """
    rows, order = _without_cycles(meter, chain.rows, components)
    chances, cost = _backward(meter, rows, order, endings)
    if not (whole := chances[chain.endings]):
        return None
    meter.spend(sum(8 + len(row[0]) for row in rows) * cost)
    pairs = zip(chain.rows, chances, strict=True)
    rows = [(targets, weights, total * chance) for (targets, weights, total), chance in pairs]
    mean, _, scale = _forward(meter, *_without_cycles(meter, rows, components))
    return Fraction(mean, scale.value * whole)


def _without_cycles(
    meter: Meter, rows: list[Row], components: list[list[int]]
) -> tuple[list[Row], list[int]]:
    """The rows, and an order in which each leads only to earlier ones."""
    rows, order = list(rows), list[int]()
    for component in components:
        if len(component) > 1:
            component.sort(reverse=True)
            eliminate(meter, rows, component)
        order += reversed(component)
    return rows, order


def eliminate(meter: Meter, rows: list[Row] | dict[int, Row], component: list[int]) -> None:
    """Afterwards each row leads only to later ones of the component, or out.

    A row then stands for several rounds, and its `total` over the sum of its weights is still the
    mean number of rounds until it is left.
    """
    # The component's rows get negative keys, in order, so that `min` finds the next to remove.
    keys = {number: key for key, number in enumerate(component, -len(component))}
    done: dict[int, tuple[dict[int, int], int, int]] = {}
    for number, key in keys.items():
        targets, weights, rounds = rows[number]
        row = {keys.get(to, to): weight for to, weight in zip(targets, weights, strict=True)}
        while row and (first := min(row)) < key:
            share, (onward, leaving, longer) = row.pop(first), done[first]
            common = gcd(share, leaving)
            share, leaving = share // common, leaving // common
            long = meter.weigh(rounds * leaving)
            meter.spend((8 + len(row) + len(onward)) * (6 + 6 * long + 2 * long * long))
            row = {target: weight * leaving for target, weight in row.items()}
            for target, weight in onward.items():
                row[target] = row.get(target, 0) + weight * share
            row.pop(key, None)
            rounds = rounds * leaving + longer * share
            if (common := gcd(rounds, *row.values())) > 1:
                row, rounds = {t: weight // common for t, weight in row.items()}, rounds // common
        done[key] = row, sum(row.values()), rounds
        rows[number] = tuple([component[t] if t < 0 else t for t in row]), (*row.values(),), rounds


def _forward(meter: Meter, rows: list[Row], order: list[int]) -> tuple[int, list[int], Scale]:
    """The mean length and each ending's chance, from passing each row's own chance on."""
    start, scale, values, mean = len(rows) - len(order), Scale(meter), [0] * len(rows), 0
    values[start] = 1
    for number in reversed(order):
        (targets, weights, total), amount = rows[number], values[number]
        if not targets:
            continue
        leaving, values[number] = sum(weights), 0
        cost = (6 + len(targets)) * (1 + (leaving.bit_length() >> 6)) + (total.bit_length() >> 6)
        meter.spend(cost * scale.cost)
        share, remainder = divmod(amount, leaving)
        if remainder:
            factor = scale.grow(amount, leaving, len(values))
            scale.multiply(values, factor)
            share, mean = amount * factor // leaving, mean * factor
        mean += share * total
        for target, weight in zip(targets, weights):  # noqa: B905
            values[target] += share * weight
    return mean, values[:start], scale


def _backward(
    meter: Meter, rows: list[Row], order: list[int], endings: list[int]
) -> tuple[list[int], int]:
    """From each row, a weight in proportion to its chance of these endings; and the cost of one."""
    scale, values = Scale(meter), [0] * len(rows)
    for ending in endings:
        values[ending] = 1
    for number in order:
        targets, weights, _ = rows[number]
        if not targets:
            continue
        leaving = sum(weights)
        meter.spend((6 + len(targets)) * scale.cost * (1 + (leaving.bit_length() >> 6)))
        amount = sum(map(mul, weights, map(values.__getitem__, targets)))
        share, remainder = divmod(amount, leaving)
        if remainder:
            factor = scale.grow(amount, leaving, len(values))
            scale.multiply(values, factor)
            share = amount * factor // leaving
        values[number] = share
    return values, scale.cost
