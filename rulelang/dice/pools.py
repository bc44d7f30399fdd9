"""Exact weights for the dice that are kept from a sorted pool."""

from collections import defaultdict
from collections.abc import Callable
from itertools import accumulate, compress, repeat
from math import comb, gcd, lcm
from operator import mul, sub
from typing import Any

from rulelang.dice.dealing import Hand, next_step
from rulelang.dice.polynomials import afford, terms_of, unpack, width_for
from rulelang.dice.sums import Groups, Score, Weights, all_whole, raised, tally
from rulelang.limits import Meter, OverLimit

#: Records that some kept dice show a face: `(tag, weight, face, how many)` to `(tag, weight)`.
Record = Callable[[Any, int, Any, int], tuple[Any, int]]
#: With more, multiplying by all the better faces at once is slower than dealing them.
_FEW_FACES = 30


def kept_members(meter: Meter, hands: Weights, falling: bool) -> Weights:
    """The weights of the kept dice as a tuple, high to low."""
    starts, total = _starts(meter, hands)
    most = max(hand.take if hand else 0 for hand in starts)
    found = _dealt(meter, starts, total, (), lambda tag, w, face, n: (tag + (face,) * n, w), most)
    return Weights([(tag if falling else tag[::-1], w) for tag, w in found.items()], total)


def kept_total(meter: Meter, hands: Weights, scores: dict[Any, Any]) -> Weights:
    """The weights of the sum of the kept dice's scores."""
    starts, total = _starts(meter, hands)
    most = max(hand.take if hand else 0 for hand in starts)
    # A place that a smaller pool leaves empty scores 0.
    values = [*scores.values(), *(0 for hand in starts if not hand or hand.take < most)]
    low, span = min(values), (max(values) - min(values)) * most
    if any(type(value) is not int for value in values) or span > 8 * len(scores) * most:
        found = _dealt(meter, starts, total, 0, lambda tag, w, f, n: (tag + scores[f] * n, w), 200)
        return tally(found.items(), total)
    # All the totals ride in one long integer, a slot each, so adding a die is one shift.
    width = total.bit_length() // 8 + 1
    bulk = span * width * (1 + width // 16) // 8
    if span * width > meter.limits.states * 10 or len(starts) > meter.room(total, bulk):
        raise OverLimit(meter.limits, "states")
    shifts = {face: (value - low) * width * 8 for face, value in scores.items()}
    for hand in starts:
        starts[hand] <<= -low * (most - (hand.take if hand else 0)) * width * 8
    found = _dealt(meter, starts, total, 0, lambda tag, w, f, n: (0, w << shifts[f] * n), bulk)
    return Weights(list(terms_of(unpack(found[0], width), low * most)), total)


def _starts(meter: Meter, hands: Weights) -> tuple[dict[Hand | None, int], int]:
    """The weight of each one way for each hand to fall, and their total."""
    common = 1
    for hand, weight in hands.outcomes:
        common = lcm(common, hand.ways // gcd(hand.ways, weight) if hand else 1)
        meter.spend(10 + meter.weigh(common * hands.total) ** 2)
    starts = {hand: w * common // (hand.ways if hand else 1) for hand, w in hands.outcomes}
    return starts, common * hands.total


def _dealt(
    meter: Meter, starts: dict[Hand | None, int], total: int, blank: Any, record: Record, bulk: int
) -> dict[Any, int]:
    """The weight of each record, once all the kept dice are known. `bulk` is its size, in words."""
    cost, room = 10 + bulk // 10 + 4 * meter.weigh(total), meter.room(total, bulk)
    # The records of the hands that wait for each step. The finished ones wait at -1.
    waiting = defaultdict[int, dict[Any, dict[Any, int]]](dict)
    for hand, weight in starts.items():
        waiting[hand.position if hand else -1][hand] = {blank: weight}
    held, position = len(starts), 0
    while len(waiting) > (-1 in waiting):
        for hand, records in waiting.pop(position, {}).items():
            face, moves = hand.face, next_step(meter, hand)
            meter.spend(len(moves) * len(records) * cost)
            held -= len(records)
            for kept, rest, ways in moves:
                into = waiting[rest.position if rest else -1].setdefault(rest, {})
                held -= len(into)
                for tag, so_far in records.items():
                    tag, so_far = record(tag, so_far * ways, face, kept)
                    into[tag] = into.get(tag, 0) + so_far
                held += len(into)
                if held > room:
                    raise OverLimit(meter.limits, "states")
        position += 1
    return waiting[-1][None]


def from_an_end(
    meter: Meter, one: Weights, count: int, kept: int, score: Score, highest: bool
) -> Weights | None:
    """As `kept_total`, for the best or worst of some like dice, if they have few scores."""
    outcomes, size = one
    faces = [(score(face), w) for face, w in (outcomes[::-1] if highest else outcomes)]
    low = min(faces)[0]
    spread = max(faces)[0] - low
    if spread > max(_FEW_FACES, kept // 2) or not all_whole(faces):
        return None
    total = raised(meter, size, count)
    width = width_for(total)
    bits, bulk = 8 * width, spread * kept * width // 8
    if 8 * bulk > meter.limits.states * 10:
        raise OverLimit(meter.limits, "states")
    cost = 10 + 4 * meter.weigh(total) + bulk * (8 + bulk // kept) // 100
    meter.spend(len(faces) * kept * cost)
    # By the face of the last die that is kept, and how many are better than it. The slots of
    # `better` start from the least score so far, which keeps it short.
    packed, better, least, left = 0, 0, faces[0][0], count - kept + 1
    choices = [(n, comb(count, n)) for n in range(kept - 1, -1, -1)]
    for value, weight in faces:
        if value < least:
            better, least = better << (least - value) * bits, value
        shift, rest = (value - least) * bits, size - weight
        # For the dice that aren't better: the ways that too few show this face, and all the ways.
        term = short = rest**left
        ways, these = size**left, 0
        for n, chosen in choices:
            these = these * better + (chosen * (ways - short) << shift * (kept - n))
            term = term * weight * (count - n) // (kept - n)
            short, ways = short * size + term, ways * size
        packed += these << (least - low) * bits * kept
        better, size = better + (weight << shift), rest
    return Weights(list(terms_of(unpack(packed, width), low * kept)), total)


def extreme(meter: Meter, groups: Groups, score: Score, highest: bool) -> Weights:
    """The highest die is at most some face just when they all are."""
    faces = sorted({face for one, _ in groups for face, _ in one.outcomes}, reverse=not highest)
    within, total = [1] * len(faces), 1
    for (outcomes, size), count in groups:
        total *= raised(meter, size, count)
        afford(meter, len(faces) * (3 + meter.weigh(total) ** 2), len(faces), total)
        seen = accumulate(map(dict(outcomes).get, faces, repeat(0)))
        within = list(map(mul, within, map(pow, seen, repeat(count))))
    ways = list(map(sub, within, [0, *within]))
    return tally(compress(zip(map(score, faces), ways, strict=True), ways), total)
