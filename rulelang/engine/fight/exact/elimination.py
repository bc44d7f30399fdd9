"""Solves a chain exactly, by Gaussian elimination of its cycles and then back-substitution."""

from collections.abc import Iterable
from fractions import Fraction
from math import gcd
from operator import mul

from rulelang.engine.fight.chain import Chain, Row
from rulelang.engine.fight.scale import Scale
from rulelang.limits import Meter

#: With more endings than this, one pass forward is quicker than one backward for each.
_FEW_ENDINGS = 4


def solve(
    chain: Chain, order: list[int], components: list[list[int]], meter: Meter
) -> tuple[Fraction | None, list[Fraction]]:
    """The mean length, or None if it may never end; and the chance of each ending.

    With no `components`, each row in `order` leads only to earlier ones.
    """
    rows, order = _without_cycles(meter, chain.rows, order, components)
    start = chain.endings
    may_stall = sum(not targets for targets, _, _ in rows) > start
    mean = None if may_stall else _back_substitute(meter, rows, order, None).at(start)
    if start > _FEW_ENDINGS:
        return mean, _forward(meter, rows, order)
    chances = [
        _back_substitute(meter, rows, order, [ending]).at(start)
        for ending in range(start - (not may_stall))
    ]
    return mean, chances if may_stall else [*chances, 1 - sum(chances, Fraction(0))]


def mean_given(
    chain: Chain, order: list[int], components: list[list[int]], endings: list[int], meter: Meter
) -> Fraction | None:
    """The mean length of the fights with these endings, if there are any.

    A round adds to their lengths as much as the chance that its fight is one of them.
    """
    rows, solved = _without_cycles(meter, chain.rows, order, components)
    chances = _back_substitute(meter, rows, solved, endings)
    if not (whole := chances.weights[chain.endings]):
        return None
    meter.spend(sum(8 + len(row[0]) for row in rows) * chances.cost)
    pairs = zip(chain.rows, chances.weights, strict=True)
    rows = [(targets, weights, total * chance) for (targets, weights, total), chance in pairs]
    rows, solved = _without_cycles(meter, rows, order, components)
    return _back_substitute(meter, rows, solved, None).at(chain.endings) / whole


def _without_cycles(
    meter: Meter, rows: list[Row], order: list[int], components: list[list[int]]
) -> tuple[list[Row], list[int]]:
    if components:
        rows, order = list(rows), []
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


class _Values(Scale):
    """A fraction for each row."""

    def __init__(self, meter: Meter, rows: int, ones: Iterable[int]) -> None:
        super().__init__(meter)
        self.weights = [0] * rows
        for number in ones:
            self.weights[number] = 1

    def at(self, number: int) -> Fraction:
        return Fraction(self.weights[number], self.value)

    def divide(self, amount: int, divisor: int) -> int:
        """For a division that would leave a remainder."""
        factor = self.grow(amount, divisor, len(self.weights))
        self.weights[:] = [value * factor for value in self.weights]
        return amount * factor // divisor


def _back_substitute(
    meter: Meter, rows: list[Row], order: list[int], endings: list[int] | None
) -> _Values:
    """From each row, the chance of these endings, or with None, the mean length."""
    found = _Values(meter, len(rows), endings or ())
    values, value_of = found.weights, found.weights.__getitem__
    for number in order:
        targets, weights, total = rows[number]
        if not targets:
            continue
        leaving = sum(weights)
        meter.left -= (6 + len(targets)) * found.cost * (1 + (leaving.bit_length() >> 6))
        if meter.left < 0:
            meter.spend(0)
        amount = sum(map(mul, weights, map(value_of, targets)))
        if endings is None:
            amount += total * found.value
        share, remainder = divmod(amount, leaving)
        values[number] = found.divide(amount, leaving) if remainder else share
    return found


def _forward(meter: Meter, rows: list[Row], order: list[int]) -> list[Fraction]:
    """The chance of each ending, from passing each row's own chance on."""
    start = len(rows) - len(order)
    found = _Values(meter, len(rows), [start])
    values = found.weights
    for number in reversed(order):
        (targets, weights, _), amount = rows[number], values[number]
        if not targets:
            continue
        leaving, values[number] = sum(weights), 0
        meter.spend((6 + 2 * len(targets)) * found.cost * (1 + (leaving.bit_length() >> 6)))
        share, remainder = divmod(amount, leaving)
        share = found.divide(amount, leaving) if remainder else share
        for target, weight in zip(targets, weights):  # noqa: B905
            values[target] += share * weight
    meter.spend(start * 3 * found.cost**2)
    return [found.at(ending) for ending in range(start)]
