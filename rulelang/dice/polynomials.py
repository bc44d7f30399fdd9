"""Products and powers of polynomials, which are the weights of sums of whole numbers.

A polynomial is `(exponent, coefficient)` pairs, low to high. The quickest way is often to pack it:
with a coefficient in each slot of a long integer, one multiplication does all the pairs.
"""

import decimal
import struct
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import compress
from math import gcd, prod
from operator import itemgetter

from rulelang.limits import SHORT, Meter, OverLimit

Polynomial = Sequence[tuple[int, int]]
#: Polynomials that start at the exponent 0, each with the power that it is raised to.
Factors = Sequence[tuple[Polynomial, int]]

#: Going through this many pairs is quicker than setting up any other way.
FEW_PAIRS = 64
#: Slots of these many bytes are packed and unpacked all at once.
_WORDS = {2: "H", 4: "I", 8: "Q"}
#: Python multiplies decimals by a fast transform, which overtakes its integers at this many bytes.
_LONG = 12_000
#: A slot no wider has few enough digits for `int` and `str`, however they are limited.
_WIDEST_DECIMAL = 260
_EXACT = decimal.Context(prec=decimal.MAX_PREC, Emax=decimal.MAX_EMAX)


def afford(meter: Meter, steps: int, results: int, total: int) -> None:
    """Pays for a calculation before it starts."""
    if total < SHORT and results <= meter.limits.states and 2 * steps <= meter.left:
        meter.left -= 2 * steps
        return
    meter.spend(steps * (2 + meter.weigh(total)))
    if results > meter.room(total):
        raise OverLimit(meter.limits, "states")


# Packing


def width_for(total: int) -> int:
    """How many bytes a slot needs, to hold any weight out of this total."""
    bits = total.bit_length()
    return 2 if bits <= 16 else 4 if bits <= 32 else 8 if bits <= 64 else (bits + 7) // 8


def _packed_cost(span: int, width: int) -> int:
    return 15 + (1 if width <= 8 else 3) * span + int((span * width) ** 1.585) // 600


def _slots(terms: Polynomial) -> list[int]:
    low = terms[0][0]
    slots = [0] * (terms[-1][0] - low + 1)
    for exponent, coefficient in terms:
        slots[exponent - low] = coefficient
    return slots


def pack(terms: Polynomial, width: int) -> int:
    """The first slot is for its lowest exponent."""
    packed, low = 0, terms[0][0]
    if terms[-1][0] - low < 16:
        for exponent, coefficient in terms:
            packed += coefficient << (exponent - low) * 8 * width
        return packed
    slots = _slots(terms)
    if width in _WORDS:
        return int.from_bytes(struct.pack(f"<{len(slots)}{_WORDS[width]}", *slots), "little")
    return int.from_bytes(b"".join([slot.to_bytes(width, "little") for slot in slots]), "little")


def unpack(packed: int, width: int) -> Sequence[int]:
    slots = (packed.bit_length() - 1) // (8 * width) + 1
    data = packed.to_bytes(slots * width, "little")
    if width in _WORDS:
        return struct.unpack(f"<{slots}{_WORDS[width]}", data)
    read = int.from_bytes
    return [read(data[start : start + width], "little") for start in range(0, len(data), width)]


def terms_of(slots: Sequence[int], low: int) -> Iterator[tuple[int, int]]:
    return compress(enumerate(slots, low), slots)


# Products


def product(
    meter: Meter,
    left: Collection[tuple[int, int]],
    left_total: int,
    right: Collection[tuple[int, int]],
    right_total: int,
) -> dict[int, int]:
    """The terms may come in any order. Each total is the sum of that side's coefficients."""
    cost = pairs = len(left) * len(right)
    if (total := left_total * right_total) >= SHORT:
        cost *= 1 + meter.weigh(min(left_total, right_total))
    elif pairs <= FEW_PAIRS:
        meter.spend(2 * pairs)
        return _crossed(left, right)
    a, b, width = sorted(left), sorted(right), width_for(total)
    low = a[0][0] + b[0][0]
    span = a[-1][0] + b[-1][0] - low + 1
    if span >= pairs or cost <= (packed := _packed_cost(span, width)):
        afford(meter, cost, min(span, pairs), total)
        return _crossed(a, b)
    afford(meter, packed, span, total)
    is_long = span * width > _LONG and span < 8 * min(len(a), len(b))
    if is_long and width <= _WIDEST_DECIMAL and "_decimal" in sys.modules:
        return dict(terms_of(_decimal_product(a, b, len(str(total))), low))
    return dict(terms_of(unpack(pack(a, width) * pack(b, width), width), low))


def _crossed(left: Iterable[tuple[int, int]], right: Iterable[tuple[int, int]]) -> dict[int, int]:
    found: dict[int, int] = {}
    for x, v in left:
        for y, w in right:
            y += x
            found[y] = found[y] + v * w if y in found else v * w
    return found


def _decimal_product(left: Polynomial, right: Polynomial, digits: int) -> list[int]:
    a, b = _slots(left), _slots(right)
    packed = (decimal.Decimal(f"%0{digits}d" * len(slots) % tuple(slots)) for slots in (a, b))
    text = f"{_EXACT.multiply(*packed):f}".zfill((len(a) + len(b) - 1) * digits)
    return [int(text[start : start + digits]) for start in range(0, len(text), digits)]


# Powers


def power(meter: Meter, factors: Factors, span: int, total: int) -> Sequence[int]:
    """All `span` coefficients of a product of powers, by the cheaper of two ways."""
    terms, times = factors[0]
    if len(factors) == 1 and len(terms) == terms[-1][0] + 1 == sum(map(itemgetter(1), terms)):
        return power_of_ones(meter, len(terms), times, total)
    width = width_for(total)
    cost = _packed_cost(span, width)
    if cost > 60 + 4 * span:
        sparse = [factor for terms, times in factors for factor in _sparse(meter, terms, times)]
        sizes = [len(terms) for terms, _ in sparse]
        most = min(prod(sizes), sum(terms[-1][0] for terms, _ in sparse))
        largest = prod(max(map(itemgetter(1), terms)) for terms, _ in factors)
        # Most of those terms cancel or coincide, so the true cost is known only afterwards.
        if most * sum(sizes) < cost:
            afford(meter, most * sum(sizes), most, largest)
            steps = _recurrence(sparse)
            if (recurring := span * len(steps) * (1 + meter.weigh(largest))) < cost:
                afford(meter, recurring, span, total)
                return _recur(steps, prod(terms[0][1] ** times for terms, times in factors), span)
    afford(meter, cost, span, total)
    packed = 1
    for terms, times in factors:
        packed *= pack(terms, width) ** times
    return unpack(packed, width)


def power_of_ones(meter: Meter, sides: int, times: int, total: int) -> Sequence[int]:
    """As `power`, for an ordinary die."""
    degree = (sides - 1) * times
    afford(meter, 3 * degree + 3, degree + 1, total)
    if times < 3:
        return [*range(1, sides), *range(sides, 0, -1)] if times == 2 else [1] * sides
    width = width_for(total)
    if degree * width < 600:
        ones = int.from_bytes((1).to_bytes(width, "little") * sides, "little")
        return unpack(ones**times, width)
    # `_recurrence` always gives these three steps. The second half mirrors the first.
    found = [0] * sides + [1]
    for m in range(1, degree // 2 + 1):
        found.append(
            (
                (times + m - 1) * found[-1]
                + (m - sides - times * sides) * found[m]
                + (degree - m + sides + 1) * found[m - 1]
            )
            // m
        )
    half = found[sides:]
    return half + half[: (degree + 1) // 2][::-1]


def _sparse(meter: Meter, terms: Polynomial, times: int) -> Factors:
    """The same power, as a quotient of polynomials with fewer terms, if one is found.

    Multiplying by 1 - x cancels a run of equal weights, and by 1 - r x**n a pattern that repeats
    r times as likely, as an exploding die's does.
    """
    divisors = []
    for position in range(3):
        if len(terms) < 5:
            break
        gap, weight = terms[position] if position else (1, terms[0][1])
        common = gcd(first := terms[0][1], weight)
        divisor = [(0, first // common), (gap, -weight // common)]
        afford(meter, 3 * len(terms), 2 * len(terms), first * first)
        fewer = _nonzero(_crossed(divisor, terms))
        if 2 * len(fewer) <= len(terms) + 1:
            terms = fewer
            divisors.append((divisor, -times))
    return [(terms, times), *divisors]


def _nonzero(found: dict[int, int]) -> Polynomial:
    return sorted(filter(itemgetter(1), found.items()))


def _recurrence(factors: Factors) -> list[tuple[int, int, int]]:
    """The sum of `(fixed - m * rate) * F[m - back]` over these `(back, fixed, rate)` is 0.

    For F a product of powers P**n, x F' / F is the sum of n x P' / P: a fraction, top / bottom.
    """
    top: dict[int, int] = {}
    bottom = {0: 1}
    for terms, times in factors:
        top = _crossed(top.items(), terms)
        slope = [(exponent, times * exponent * weight) for exponent, weight in terms]
        for exponent, weight in _crossed(bottom.items(), slope).items():
            top[exponent] = top.get(exponent, 0) + weight
        bottom = _crossed(bottom.items(), terms)
    steps = ((back, top[back] + back * rate, rate) for back, rate in sorted(bottom.items()))
    return [step for step in steps if step[1] or step[2]]


def _recur(steps: Sequence[tuple[int, int, int]], first: int, span: int) -> list[int]:
    (_, _, lead), *rest = steps
    reach = rest[-1][0]
    found = [0] * reach + [first]
    rest = [(reach - back, fixed, rate) for back, fixed, rate in rest]
    for m in range(1, span):
        numerator = 0
        for offset, fixed, rate in rest:
            numerator += (fixed - m * rate) * found[m + offset]
        found.append(numerator // (m * lead))
    return found[reach:]
