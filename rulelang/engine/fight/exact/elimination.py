"""Solves a chain exactly, by Gaussian elimination of its cycles and then back-substitution."""

from fractions import Fraction
from math import gcd
from operator import mul

from rulelang.engine.fight.chain import Chain, Row
from rulelang.limits import Meter


def solve(
    chain: Chain, order: list[int], components: list[list[int]], meter: Meter
) -> tuple[Fraction | None, list[Fraction]]:
    """The mean length, or None if it may never end; and the chance of each ending.

    With no `components`, each row in `order` leads only to earlier ones.
    """
    rows = chain.rows
    if components:
        rows, order = list(rows), []
        for component in components:
            if len(component) > 1:
                component.sort(reverse=True)
                _eliminate(meter, rows, component)
            order += reversed(component)
    may_stall = sum(not targets for targets, _, _ in rows) > chain.endings
    chances = [
        _back_substitute(meter, rows, order, ending)
        for ending in range(chain.endings - (not may_stall))
    ]
    if may_stall:
        return None, chances
    last = 1 - sum(chances) if chances else 1
    return _back_substitute(meter, rows, order, None), [*chances, Fraction(last)]


def _eliminate(meter: Meter, rows: list[Row], component: list[int]) -> None:
    """Afterwards each row leads only to later ones of the component, or out.

    A row then stands for several rounds, and its `total` over the sum of its weights is still the
    mean number of rounds until it is left.
    """
    ranks = {number: rank for rank, number in enumerate(component)}
    for rank, number in enumerate(component):
        targets, weights, rounds = rows[number]
        row = dict(zip(targets, weights, strict=True))
        while (first := min((ranks.get(target, rank) for target in row), default=rank)) < rank:
            share, (others, other_weights, other_rounds) = (
                row.pop(component[first]),
                rows[component[first]],
            )
            leaving = sum(other_weights)
            common = gcd(share, leaving)
            share, leaving = share // common, leaving // common
            long = meter.weigh(rounds * leaving)
            meter.spend((8 + len(row) + len(others)) * (6 + 6 * long + 2 * long * long))
            row = {target: weight * leaving for target, weight in row.items()}
            for target, weight in zip(others, other_weights, strict=True):
                row[target] = row.get(target, 0) + weight * share
            row.pop(number, None)
            rounds = rounds * leaving + other_rounds * share
            common = gcd(rounds, *row.values())
            if common > 1:
                row, rounds = {t: weight // common for t, weight in row.items()}, rounds // common
        rows[number] = tuple(row), tuple(row.values()), rounds


def _back_substitute(
    meter: Meter, rows: list[Row], order: list[int], ending: int | None
) -> Fraction:
    """The chance of an ending from the start, or with None, the mean length.

    All values are whole numbers over one denominator, which grows when a division needs it to.
    """
    values, scale = [0] * len(rows), 1
    if ending is not None:
        values[ending] = 1
    value_of, powers, cost = values.__getitem__, dict[int, int](), 1
    for number in order:
        targets, weights, total = rows[number]
        if not targets:
            continue
        leaving = sum(weights)
        meter.left -= (6 + len(targets)) * cost * (1 + (leaving.bit_length() >> 6))
        if meter.left < 0:
            meter.spend(0)
        amount = sum(map(mul, weights, map(value_of, targets)))
        if ending is None:
            amount += total * scale
        values[number], remainder = divmod(amount, leaving)
        if remainder:
            # A factor that is needed again gets twice the power, so rescaling stays rare.
            factor = leaving // gcd(remainder, leaving)
            powers[factor] = min(2 * powers.get(factor, 0), 512) or 1
            factor **= powers[factor]
            scale *= factor
            cost = 1 + meter.weigh(scale)
            meter.spend(len(rows) * cost * (1 + (factor.bit_length() >> 6)))
            meter.limits.check("states", len(rows) * (scale.bit_length() >> 12))
            for position, value in enumerate(values):
                if value:
                    values[position] = value * factor
            values[number] = amount * factor // leaving
    return Fraction(values[len(rows) - len(order)], scale)
