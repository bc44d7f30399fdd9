"""Exact weights, and the weights of sums of independent results."""

from collections.abc import Iterable, Sequence
from math import gcd
from typing import Any, NamedTuple

from rulelang.limits import Meter, OverLimit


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


def afford(meter: Meter, steps: int, results: int, total: int) -> None:
    """Pays for a calculation before it starts."""
    meter.spend(steps * (2 + meter.weigh(total)))
    if results > meter.room(total):
        raise OverLimit(meter.limits, "states")


def raised(meter: Meter, total: int, count: int) -> int:
    meter.limits.check("weight_digits", (total.bit_length() - 1) * count * 3 // 10)
    result: int = total**count
    return result


def add(meter: Meter, left: Weights, right: Weights) -> Weights:
    """The weights of the sum of two independent numbers, each sorted low to high."""
    a, b, total = left.outcomes, right.outcomes, left.total * right.total
    pairs = len(a) * len(b)
    whole = all(type(value) is int for side in (a, b) for value, _ in side)
    span = a[-1][0] - a[0][0] + b[-1][0] - b[0][0] + 1 if whole else pairs
    if not whole or span * 8 > pairs:
        shorter = min(left.total, right.total)
        afford(
            meter,
            pairs * (1 if whole else 20) * (2 + meter.weigh(shorter)),
            min(span, pairs),
            total,
        )
        return tally(((x + y, v * w) for x, v in a for y, w in b), total)
    # One multiplication of two long integers does all the pairs at once.
    width = total.bit_length() // 8 + 1
    afford(meter, span, span, total)
    meter.spend(int((span * width) ** 1.585) // 150)
    return Weights(unpack(_pack(a, width) * _pack(b, width), width, a[0][0] + b[0][0]), total)


def _pack(outcomes: Sequence[tuple[int, int]], width: int) -> int:
    low = outcomes[0][0]
    slots = [bytes(width)] * (outcomes[-1][0] - low + 1)
    for value, weight in outcomes:
        slots[value - low] = weight.to_bytes(width, "little")
    return int.from_bytes(b"".join(slots), "little")


def unpack(packed: int, width: int, low: int) -> list[tuple[int, int]]:
    """Reads weights of `width` bytes each, the first for the result `low`, from one integer."""
    data = packed.to_bytes(packed.bit_length() // 8 + 1, "little")
    read = int.from_bytes
    return [
        (value, weight)
        for value, start in enumerate(range(0, len(data), width), low)
        if (weight := read(data[start : start + width], "little"))
    ]


def repeat(meter: Meter, one: Weights, count: int) -> Weights:
    """The weights of the sum of `count` independent copies."""
    outcomes = one.outcomes
    if count == 1:
        return one
    if count == 0 or len(outcomes) == 1:
        return Weights([(outcomes[0][0] * count, 1)], 1)
    total = raised(meter, one.total, count)
    if all(type(value) is int for value, _ in outcomes):
        low = outcomes[0][0]
        stride = gcd(*(value - low for value, _ in outcomes))
        terms = [((value - low) // stride, weight) for value, weight in outcomes]
        span = terms[-1][0] * count + 1
        # The recurrences visit every total in the span, which is wasted if few can be made.
        if span <= count * _multisets(len(terms), count, span) and span <= meter.room(total):
            if one.total == len(terms) == terms[-1][0] + 1:
                afford(meter, 3 * span, span, total)
                weights = _power_of_plain_die(len(terms), count)
            else:
                afford(meter, span * len(terms) * (1 + meter.weigh(one.total)), span, total)
                weights = _power(terms, count)
            values = range(low * count, low * count + span * stride, stride)
            return Weights([pair for pair in zip(values, weights, strict=True) if pair[1]], total)
    result = one
    for _ in range(count - 1):
        result = add(meter, result, one)
    return result


def _multisets(faces: int, count: int, enough: int) -> int:
    """How many ways dice can fall, ignoring order. It stops counting at `enough`."""
    ways = 1
    for extra in range(1, min(faces - 1, count) + 1):
        ways = ways * (max(faces - 1, count) + extra) // extra
        if ways >= enough:
            break
    return ways


def _power(terms: list[tuple[int, int]], count: int) -> list[int]:
    """The coefficients of F = P**count, each from earlier ones, since P F' = count P' F."""
    (_, first), *rest = terms
    degree = rest[-1][0]
    factors = [(degree - power, (count + 1) * power * weight, weight) for power, weight in rest]
    found = [0] * degree + [first**count]
    for m in range(1, degree * count + 1):
        numerator = 0
        for offset, scaled, weight in factors:
            numerator += (scaled - m * weight) * found[m + offset]
        found.append(numerator // (m * first))
    return found[degree:]


def _power_of_plain_die(sides: int, count: int) -> list[int]:
    """As `_power`, with P = (1 - x**sides) / (1 - x), which always leaves three terms."""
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
