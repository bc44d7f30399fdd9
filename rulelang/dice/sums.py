"""Exact weights, and the weights of sums of independent results."""

import struct
from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from itertools import compress
from math import gcd, lcm
from operator import itemgetter, mul
from typing import Any, NamedTuple

from rulelang.limits import SHORT, Limits, Meter, OverLimit

_VALUE = itemgetter(0)
_WHOLE = frozenset([int])
#: Slots of this many bytes are packed and unpacked all at once.
_WORD = 8
#: Going through this many pairs is quicker than setting up any other way.
FEW_PAIRS = 64


class Weights(NamedTuple):
    """Each possible result with its weight. Its chance is the weight over `total`."""

    outcomes: Sequence[tuple[Any, int]]
    total: int


def tally(pairs: Iterable[tuple[Any, int]], total: int) -> Weights:
    """Adds up the weights of equal results, and sorts them low to high."""
    weights: dict[Any, int] = {}
    for value, weight in pairs:
        weights[value] = weights.get(value, 0) + weight
    return Weights(sorted(weights.items()), total)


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


def afford(meter: Meter, steps: int, results: int, total: int) -> None:
    """Pays for a calculation before it starts."""
    if total < SHORT and results <= meter.limits.states and 2 * steps <= meter.left:
        meter.left -= 2 * steps
        return
    meter.spend(steps * (2 + meter.weigh(total)))
    if results > meter.room(total):
        raise OverLimit(meter.limits, "states")


def raised(meter: Meter, total: int, count: int) -> int:
    if (total.bit_length() - 1) * count * 3 // 10 > meter.limits.weight_digits:
        raise OverLimit(meter.limits, "weight_digits")
    result: int = total**count
    return result


def add(meter: Meter, left: Weights, right: Weights) -> Weights:
    """The weights of the sum of two independent numbers, each sorted low to high."""
    (a, first), (b, second) = left, right
    if _all_whole(a) and _all_whole(b):
        return add_wholes(meter, left, right)
    pairs, total = len(a) * len(b), first * second
    afford(meter, 20 * pairs * (1 + meter.weigh(min(first, second))), pairs, total)
    return tally(((x + y, v * w) for x, v in a for y, w in b), total)


def add_wholes(meter: Meter, left: Weights, right: Weights) -> Weights:
    (a, first), (b, second) = left, right
    pairs, total = len(a) * len(b), first * second
    span = a[-1][0] - a[0][0] + b[-1][0] - b[0][0] + 1
    cost = pairs if total < SHORT else pairs * (1 + meter.weigh(min(first, second)))
    width = width_for(total)
    if span < pairs and (packed_cost := _packed_cost(span, width)) < cost:
        afford(meter, packed_cost, span, total)
        return Weights(unpack(_pack(a, width) * _pack(b, width), width, a[0][0] + b[0][0]), total)
    afford(meter, cost, min(span, pairs), total)
    return Weights(sorted(crossed(a, b).items()), total)


def crossed(left: Iterable[tuple[Any, int]], right: Iterable[tuple[Any, int]]) -> dict[Any, int]:
    """The weight of each sum, from going through all the pairs. The caller pays."""
    sums: dict[Any, int] = {}
    for x, v in left:
        for y, w in right:
            y += x
            sums[y] = sums[y] + v * w if y in sums else v * w
    return sums


def add_all(meter: Meter, terms: Iterable[Weights]) -> Weights:
    result = None
    for term in terms:
        result = term if result is None else add(meter, result, term)
    return result or Weights([(0, 1)], 1)


def _all_whole(outcomes: Sequence[tuple[Any, int]]) -> bool:
    return _WHOLE.issuperset(map(type, map(_VALUE, outcomes)))


def width_for(total: int) -> int:
    """How many bytes a slot of a long integer needs, to hold any weight out of this total."""
    return max(_WORD, total.bit_length() // 8 + 1)


def _packed_cost(span: int, width: int) -> int:
    """With a weight in each slot of a long integer, one multiplication does all the pairs."""
    return 15 + (1 if width == _WORD else 3) * span + int((span * width) ** 1.585) // 600


def _pack(outcomes: Sequence[tuple[int, int]], width: int) -> int:
    low = outcomes[0][0]
    slots = [0] * (outcomes[-1][0] - low + 1)
    for value, weight in outcomes:
        slots[value - low] = weight
    if width == _WORD:
        return int.from_bytes(struct.pack(f"<{len(slots)}Q", *slots), "little")
    return int.from_bytes(b"".join([slot.to_bytes(width, "little") for slot in slots]), "little")


def unpack(packed: int, width: int, low: int) -> list[tuple[int, int]]:
    """Reads weights of `width` bytes each, the first for the result `low`, from one integer."""
    slots = packed.bit_length() // (8 * width) + 1
    data, read = packed.to_bytes(slots * width, "little"), int.from_bytes
    weights = (
        struct.unpack(f"<{slots}Q", data)
        if width == _WORD
        else [read(data[start : start + width], "little") for start in range(0, len(data), width)]
    )
    return list(compress(enumerate(weights, low), weights))


def repeat(meter: Meter, one: Weights, count: int) -> Weights:
    """The weights of the sum of `count` independent copies."""
    outcomes, size = one
    if count == 1:
        return one
    low = outcomes[0][0]
    if count == 0 or len(outcomes) == 1:
        return Weights([(low * count, 1)], 1)
    if (
        count < 5
        and len(outcomes) ** count <= FEW_PAIRS
        and size < 1 << 64
        and _all_whole(outcomes)
    ):
        meter.spend(4 * len(outcomes) ** count)
        summed: Iterable[tuple[int, int]] = outcomes
        for _ in range(count - 1):
            summed = crossed(summed, outcomes).items()
        return Weights(sorted(summed), size**count)
    values, weights = zip(*outcomes, strict=True)
    if len(outcomes) == 2:
        return _binomial(meter, values, weights, count)
    if _WHOLE.issuperset(map(type, values)):
        stride, common = gcd(*[value - low for value in values]), gcd(*weights)
        terms = [((value - low) // stride, weight // common) for value, weight in outcomes]
        total, span = raised(meter, size // common, count), terms[-1][0] * count + 1
        # These ways visit every total in the span, which is wasted if few can be made.
        is_dense = span <= count * len(terms) or span <= count * _multisets(len(terms), count, span)
        if is_dense and span <= meter.room(total):
            found = _power(meter, terms, count, span, total)
            if low or stride > 1:
                found = [(power * stride + low * count, weight) for power, weight in found]
            return Weights(found, total)
    raised(meter, size, count)
    result = one
    for _ in range(count - 1):
        result = add(meter, result, one)
    return result


def _binomial(meter: Meter, values: Sequence[Any], weights: Sequence[int], count: int) -> Weights:
    (low, high), common = values, gcd(*weights)
    miss, hit = weights[0] // common, weights[1] // common
    total, cost = raised(meter, miss + hit, count), 1 if type(high - low) is int else 30
    afford(meter, (count + 1) * (cost + 2 + (max(miss, hit).bit_length() >> 8)), count + 1, total)
    found, ways = [], miss**count
    for hits in range(count + 1):
        found.append((low * (count - hits) + high * hits, ways))
        ways = ways * (hit * (count - hits)) // (miss * (hits + 1))
    return Weights(found, total)


def repeat_range(meter: Meter, faces: range, count: int, bonus: int = 0) -> Weights:
    """As `repeat`, for an ordinary die."""
    sides = len(faces)
    total, span = raised(meter, sides, count), (sides - 1) * count + 1
    afford(meter, 3 * span, span, total)
    if count == 2:
        weights = [*range(1, sides), *range(sides, 0, -1)]
    else:
        weights = _power_of_plain_die(sides, count)
    return Weights(list(enumerate(weights, faces[0] * count + bonus)), total)


def _power(
    meter: Meter, terms: list[tuple[int, int]], count: int, span: int, total: int
) -> list[tuple[int, int]]:
    """A polynomial's power, each as `(exponent, coefficient)` pairs, by the cheaper of two ways."""
    width = width_for(total)
    packed = recurring = _packed_cost(span, width)
    if packed > 20 + span * 3:
        factors = _recurrence(terms, count)
        recurring = span * len(factors) * (1 + meter.weigh(max(weight for _, weight in terms)))
    afford(meter, min(recurring, packed), span, total)
    if packed <= recurring:
        return unpack(_pack(terms, width) ** count, width, 0)
    first, reach = terms[0][1], factors[-1][0]
    found = [0] * reach + [first**count]
    factors = [(reach - back, fixed, rate) for back, fixed, rate in factors]
    for m in range(1, span):
        numerator = 0
        for offset, fixed, rate in factors:
            numerator += (fixed - m * rate) * found[m + offset]
        found.append(numerator // (m * first))
    return list(compress(enumerate(found[reach:]), found[reach:]))


def _recurrence(terms: list[tuple[int, int]], count: int) -> list[tuple[int, int, int]]:
    """How each coefficient of F = P**count follows from earlier ones, since P F' = count P' F.

    Where many faces in a row are equally likely, both sides are shorter times (1 - x)**2.
    """
    plain = [(power, (count + 1) * power * weight, weight) for power, weight in terms[1:]]
    if len(terms) < 5:
        return plain
    fixed: dict[int, int] = {}
    rates: dict[int, int] = {}
    for power, weight in terms:
        for shift, by in enumerate((weight, -2 * weight, weight)):
            fixed[power + shift] = fixed.get(power + shift, 0) + by * (
                count * power + power + shift
            )
            rates[power + shift] = rates.get(power + shift, 0) + by
    smoothed = [(n, fixed[n], rates[n]) for n in sorted(fixed) if n and (fixed[n] or rates[n])]
    return min(plain, smoothed, key=len)


def _multisets(faces: int, count: int, enough: int) -> int:
    """How many ways dice can fall, ignoring order. It stops counting at `enough`."""
    ways = 1
    for extra in range(1, min(faces - 1, count) + 1):
        ways = ways * (max(faces - 1, count) + extra) // extra
        if ways >= enough:
            break
    return ways


def _power_of_plain_die(sides: int, count: int) -> list[int]:
    """As `_recurrence` has it, there are always three terms. The second half mirrors the first."""
    degree = (sides - 1) * count
    found = [0] * sides + [1]
    for m in range(1, degree // 2 + 1):
        found.append(
            (
                (count + m - 1) * found[-1]
                + (m - sides - count * sides) * found[m]
                + (degree - m + sides + 1) * found[m - 1]
            )
            // m
        )
    half = found[sides:]
    return half + half[: (degree + 1) // 2][::-1]
