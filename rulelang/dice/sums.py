"""Exact weights, and the weights of sums of independent results."""

from collections.abc import Callable, Collection, Iterable, Sequence
from fractions import Fraction
from math import gcd, lcm
from operator import itemgetter, mul
from typing import Any, NamedTuple

from rulelang.dice import polynomials
from rulelang.dice.polynomials import afford, terms_of
from rulelang.limits import Limits, Meter, OverLimit

_VALUE, _COUNT = itemgetter(0), itemgetter(1)
_WHOLE = frozenset([int])
#: With more sorts of dice, their one recurrence grows longer than adding them in turn.
_FEW_SORTS = 3


class Weights(NamedTuple):
    """Each possible result with its weight. Its chance is the weight over `total`."""

    outcomes: Sequence[tuple[Any, int]]
    total: int


#: Like dice: one die's weights, and how many there are.
Groups = Sequence[tuple[Weights, int]]
#: What a die counts for, from its face.
Score = Callable[[Any], Any]


def tally(pairs: Iterable[tuple[Any, int]], total: int) -> Weights:
    """Adds up the weights of equal results, and sorts them low to high."""
    weights: dict[Any, int] = {}
    for value, weight in pairs:
        weights[value] = weights.get(value, 0) + weight
    return Weights(sorted(weights.items()), total)


def same(face: Any) -> Any:
    """The score of a die that counts for its face."""
    return face


def mapped(one: Weights, score: Score) -> Weights:
    if score is same:
        return one
    return tally([(score(face), weight) for face, weight in one.outcomes], one.total)


def mixture(meter: Meter, parts: Iterable[tuple[Weights, int]], total: int) -> Weights:
    """The weights of a result of one of the parts, each picked by its weight out of `total`."""
    found: dict[Any, int] = {}
    common = 1
    for (outcomes, size), share in parts:
        if common % size:
            factor = size // gcd(common, size)
            common *= factor
            afford(meter, len(found), len(found), common * total)
            found = {value: weight * factor for value, weight in found.items()}
        afford(meter, 20 + 3 * len(outcomes), len(found) + len(outcomes), common * total)
        share *= common // size
        for value, weight in outcomes:
            found[value] = found.get(value, 0) + weight * share
    divisor = gcd(*found.values())
    lowest = ((value, weight // divisor) for value, weight in found.items())
    return Weights(sorted(lowest), common * total // divisor)


def exact_mean(
    values: Collection[Any], weights: Iterable[int], total: int, limits: Limits
) -> Fraction:
    if _WHOLE.issuperset(map(type, values)):
        return Fraction(sum(map(mul, values, weights)), total)
    tops: dict[int, int] = {}
    for value, weight in zip(values, weights, strict=True):
        tops[value.denominator] = tops.get(value.denominator, 0) + value.numerator * weight
    # Many unlike fractions have a sum that is far longer than any of them.
    meter, common = Meter(limits), 1
    for bottom in tops:
        common = lcm(common, bottom)
        meter.spend((1 + meter.weigh(common)) * (4 + bottom.bit_length() // 8))
    return Fraction(sum(top * (common // bottom) for bottom, top in tops.items()), total * common)


def raised(meter: Meter, total: int, count: int) -> int:
    if (total.bit_length() - 1) * count * 3 // 10 > meter.limits.weight_digits:
        raise OverLimit(meter.limits, "weight_digits")
    result: int = total**count
    return result


def add(meter: Meter, left: Weights, right: Weights) -> Weights:
    """The weights of the sum of two independent numbers."""
    (a, first), (b, second) = left, right
    pairs, total = len(a) * len(b), first * second
    if all_whole(a) and all_whole(b):
        return Weights(sorted(polynomials.product(meter, a, first, b, second).items()), total)
    afford(meter, 20 * pairs * (1 + meter.weigh(min(first, second))), pairs, total)
    return tally(((x + y, v * w) for x, v in a for y, w in b), total)


def all_whole(outcomes: Sequence[tuple[Any, int]]) -> bool:
    return _WHOLE.issuperset(map(type, map(_VALUE, outcomes)))


def add_all(meter: Meter, groups: Groups) -> Weights:
    """The weights of the sum of all the dice. Each die's results are sorted low to high."""
    is_joint = 1 < len(groups) <= _FEW_SORTS and min(map(_COUNT, groups)) > 1
    if is_joint and (found := _as_a_power(meter, groups)):
        return found
    result = None
    for one, count in groups:
        term = repeat(meter, one, count)
        result = add(meter, result, term) if result else term
    return result or Weights([(0, 1)], 1)


def repeat(meter: Meter, one: Weights, count: int) -> Weights:
    """As `add_all`, for one sort of die."""
    if count == 1:
        return one
    if count == 0 or len(one.outcomes) == 1:
        return Weights([(one.outcomes[0][0] * count, 1)], 1)
    if len(one.outcomes) == 2:
        return _binomial(meter, one, count)
    if found := _as_a_power(meter, [(one, count)]):
        return found
    raised(meter, one.total, count)
    result = one
    for _ in range(count - 1):
        result = add(meter, result, one)
    return result


def repeat_range(meter: Meter, faces: range, count: int, bonus: int) -> Weights:
    """As `repeat`, for an ordinary die."""
    total = raised(meter, len(faces), count)
    weights = polynomials.power_of_ones(meter, len(faces), count, total)
    return Weights(list(enumerate(weights, faces.start * count + bonus)), total)


def _binomial(meter: Meter, one: Weights, count: int) -> Weights:
    (low, miss), (high, hit) = one.outcomes
    common = gcd(miss, hit)
    miss, hit = miss // common, hit // common
    total, cost = raised(meter, miss + hit, count), 1 if type(high - low) is int else 30
    afford(meter, (count + 1) * (cost + 2 + ((miss | hit).bit_length() >> 8)), count + 1, total)
    found, ways = [], miss**count
    for hits in range(count + 1):
        found.append((low * (count - hits) + high * hits, ways))
        ways = ways * (hit * (count - hits)) // (miss * (hits + 1))
    return Weights(found, total)


def _as_a_power(meter: Meter, groups: Groups) -> Weights | None:
    """It visits every total from the least to the most, so it won't do if few can be made."""
    factors: list[tuple[polynomials.Polynomial, int]] = []
    least = span = stride = dense = 0
    total = 1
    for (outcomes, size), count in groups:
        low, common, terms = outcomes[0][0], gcd(size, outcomes[-1][1]), []
        for value, weight in outcomes:
            if type(value) is not int:
                return None
            terms.append((value - low, weight))
            if stride != 1 or common != 1:
                stride, common = gcd(stride, value - low), gcd(common, weight)
        factors.append(([(n, w // common) for n, w in terms] if common > 1 else terms, count))
        total *= raised(meter, size // common, count)
        least, span = least + low * count, span + terms[-1][0] * count
        dense += count * len(terms)
    if stride > 1:
        span //= stride
        factors = [([(n // stride, w) for n, w in terms], count) for terms, count in factors]
    if span > dense and span > sum(n * _multisets(len(terms), n, span) for terms, n in factors):
        return None
    if span >= meter.room(total):
        return None
    slots = polynomials.power(meter, factors, span + 1, total)
    if stride > 1:
        return Weights([(least + n * stride, w) for n, w in terms_of(slots, 0)], total)
    return Weights(list(terms_of(slots, least)), total)


def _multisets(faces: int, count: int, enough: int) -> int:
    """How many ways dice can fall, ignoring order. It stops counting at `enough`."""
    ways = 1
    for extra in range(1, min(faces - 1, count) + 1):
        ways = ways * (max(faces - 1, count) + extra) // extra
        if ways >= enough:
            break
    return ways
