"""Solves a chain that is mostly one great cycle, by Dixon's method.

Elimination over fractions makes every entry as long as the answer. Here the equations are factored
once modulo a prime, and the answer is then found a digit at a time, in that prime's base.
"""

from fractions import Fraction
from math import prod
from operator import mul

from rulelang.engine.fight.chain import Chain
from rulelang.limits import Meter

_PRIME = 2**127 - 1
#: An equation: each unknown's number, to its coefficient.
Equation = dict[int, int]
#: A factored row: where it starts, its part left of the diagonal, one over that, and the rest.
_Factored = tuple[int, list[int], int, list[int]]


def solve(
    chain: Chain, components: list[list[int]], meter: Meter
) -> tuple[Fraction | None, list[Fraction]] | None:
    """As elimination does, or None in the rare case that the prime won't do.

    The unknowns are how often each state is met, over its row's total.
    """
    rows, endings, traps = chain.rows, chain.endings, set[int]()
    for component in map(set, components):
        if all(component.issuperset(rows[number][0]) for number in component):
            traps |= component
    if endings in traps:
        return None, [Fraction(0)] * endings
    order = chain.by_state(number for number in range(endings, len(rows)) if number not in traps)
    places = {number: place for place, number in enumerate(order)}
    equations = [{place: sum(rows[number][1])} for number, place in places.items()]
    meter.spend(endings * len(places))
    exits = [[0] * len(places) for _ in range(endings)]
    for number, place in places.items():
        for target, weight in zip(*rows[number][:2], strict=True):
            if target in places:
                equations[places[target]][place] = -weight
            elif target < endings:
                exits[target][place] = weight
    totals = [rows[number][2] for number in places]
    found = _weighted_sums(meter, equations, places[endings], [totals, *exits])
    return (None if traps else found[0], found[1:]) if found else None


def _weighted_sums(
    meter: Meter, equations: list[Equation], source: int, weightings: list[list[int]]
) -> list[Fraction] | None:
    """Each weighting's sum over the unknowns, when equation `source` comes to 1 and the rest to 0.

    In each column the diagonal must outweigh the rest, which are negative: that bounds the answers'
    lengths.
    """
    diagonal = [equation[n] for n, equation in enumerate(equations)]
    meter.limits.check("weight_digits", sum(entry.bit_length() - 1 for entry in diagonal) * 3 // 10)
    factored = _factor(meter, equations)
    if factored is None:
        return None
    most_bottom = prod(diagonal)
    most_top = most_bottom * max(1, *map(sum, weightings))
    cost = sum(12 + len(left) + len(right) for _, left, _, right in factored)
    cost += sum(map(len, equations)) * (1 + meter.weigh(max(diagonal))) + len(equations) * len(
        weightings
    )
    sparse = [(tuple(equation), tuple(equation.values())) for equation in equations]
    residue = [int(n == source) for n in range(len(equations))]
    sums, base = [0] * len(weightings), 1
    while base <= 2 * most_top * most_bottom:
        meter.spend(cost + len(sums) * meter.weigh(most_bottom) * 10)
        digits = _substitute(factored, residue)
        sums = [
            so_far + base * sum(map(mul, digits, w))
            for so_far, w in zip(sums, weightings, strict=True)
        ]
        digit = digits.__getitem__
        residue = [
            (left - sum(map(mul, coefficients, map(digit, unknowns)))) // _PRIME
            for left, (unknowns, coefficients) in zip(residue, sparse, strict=True)
        ]
        base *= _PRIME
    meter.spend(len(sums) * base.bit_length() * (2 + meter.weigh(most_bottom)))
    return [_as_fraction(found % base, base, most_top) for found in sums]


def _factor(meter: Meter, equations: list[Equation]) -> list[_Factored] | None:
    factored: list[_Factored] = []
    held = 0
    for number, equation in enumerate(equations):
        start = min(equation)
        meter.spend(2 * (max(equation) - start) + 300)
        row = [equation.get(n, 0) for n in range(start, max(equation) + 1)]
        for earlier in range(start, number):
            _, _, inverse, right = factored[earlier]
            at = earlier - start
            share = row[at] = row[at] * inverse % _PRIME
            meter.spend(8 + len(right) * 3 // 2 * bool(share))
            if share:
                end = at + 1 + len(right)
                row += [0] * (end - len(row))
                row[at + 1 : end] = [
                    x - share * y for x, y in zip(row[at + 1 : end], right, strict=True)
                ]
        at = number - start
        if not row[at] % _PRIME:
            return None
        held += len(row)
        meter.limits.check("states", held // 4)
        factored.append(
            (start, row[:at], pow(row[at], -1, _PRIME), [x % _PRIME for x in row[at + 1 :]])
        )
    return factored


def _substitute(factored: list[_Factored], sides: list[int]) -> list[int]:
    found: list[int] = []
    for (start, left, _, _), side in zip(factored, sides, strict=True):
        found.append((side - sum(map(mul, left, found[start:]))) % _PRIME)
    for number in reversed(range(len(found))):
        _, _, inverse, right = factored[number]
        later = found[number + 1 : number + 1 + len(right)]
        found[number] = (found[number] - sum(map(mul, right, later))) * inverse % _PRIME
    return found


def _as_fraction(residue: int, base: int, most_top: int) -> Fraction:
    """The one fraction with so small a top that comes to this residue, by Euclid's algorithm."""
    top, bottom, earlier_top, earlier_bottom = residue, 1, base, 0
    while top > most_top:
        times, rest = divmod(earlier_top, top)
        earlier_top, top = top, rest
        earlier_bottom, bottom = bottom, earlier_bottom - times * bottom
    return Fraction(top, bottom)
