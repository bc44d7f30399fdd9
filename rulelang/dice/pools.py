"""Exact weights for sorted pools, by counting how many dice show each face."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from math import comb, prod
from operator import sub
from typing import Any

from rulelang.dice.polynomials import afford, terms_of, unpack, width_for
from rulelang.dice.sums import Groups, Score, Weights, raised, same, tally
from rulelang.limits import Meter, OverLimit

#: Records that some kept dice show a face: `(tag, weight, face, how many)` to `(tag, weight)`.
Record = Callable[[Any, int, Any, int], tuple[Any, int]]
#: With more, multiplying by all the better faces at once is slower than dealing them.
_FEW_FACES = 20


def kept_members(meter: Meter, groups: Groups, start: int, stop: int) -> Weights:
    """The weights of the kept dice as a tuple, high to low."""
    found, total, rising = _count(
        meter, groups, start, stop, (), lambda tag, w, face, n: (tag + (face,) * n, w), stop - start
    )
    return Weights([(tag[::-1] if rising else tag, w) for tag, w in found.items()], total)


def kept_total(meter: Meter, groups: Groups, start: int, stop: int, score: Score) -> Weights:
    """The weights of the sum of the kept dice's scores."""
    if stop - start == 1 and (not start or stop == sum(count for _, count in groups)):
        return _extreme(meter, groups, score, highest=not start)
    scores = {face: score(face) for one, _ in groups for face, _ in one.outcomes}
    low, kept = min(scores.values()), stop - start
    span = (max(scores.values()) - low) * kept
    if any(type(value) is not int for value in scores.values()) or span > 8 * len(scores) * kept:
        found, total, _ = _count(
            meter, groups, start, stop, 0, lambda tag, w, face, n: (tag + scores[face] * n, w), 200
        )
        return tally(found.items(), total)
    # All the totals ride in one long integer, a slot each, so adding a die is one shift.
    total = _total(meter, groups)
    has_few_faces = span // kept <= max(_FEW_FACES, kept // 2)
    width = width_for(total)
    if span * width > meter.limits.states * 10:
        raise OverLimit(meter.limits, "states")
    shifts = {face: (value - low) * width * 8 for face, value in scores.items()}
    if has_few_faces and len(groups) == 1 and (not start or stop == groups[0][1]):
        (outcomes, size), count = groups[0]
        faces = [(shifts[face], w) for face, w in (outcomes if start else outcomes[::-1])]
        bulk = span * width // 8
        meter.spend(
            len(faces) * kept * (10 + 4 * meter.weigh(total) + bulk * (8 + bulk // kept) // 100)
        )
        packed = _from_an_end(faces, size, count, kept)
        return Weights(list(terms_of(unpack(packed, width), low * kept)), total)
    found, total, _ = _count(
        meter,
        groups,
        start,
        stop,
        None,
        lambda tag, w, face, n: (None, w << shifts[face] * n),
        span * width * (1 + width // 16) // 8,
    )
    return Weights(list(terms_of(unpack(found[None], width), low * kept)), total)


def _from_an_end(faces: Sequence[tuple[int, int]], size: int, count: int, kept: int) -> int:
    """Like dice, by the face of the last that is kept and how many are better than it."""
    packed = better = 0
    choices = [comb(count, n) for n in range(kept)]
    for shift, weight in faces:
        size -= weight
        # For the dice that aren't better: the ways that too few show this face, and all the ways.
        left = count - kept + 1
        short, ways, these = size**left, (size + weight) ** left, 0
        term = short
        for n in range(kept - 1, -1, -1):
            these = these * better + (choices[n] * (ways - short) << shift * (kept - n))
            term = term * weight * (count - n) // (kept - n)
            short, ways = short * (size + weight) + term, ways * (size + weight)
        packed += these
        better += weight << shift
    return packed


def _extreme(meter: Meter, groups: Groups, score: Score, highest: bool) -> Weights:
    """The highest die is at most some face just when they all are."""
    total = _total(meter, groups)
    if len(groups) == 1:
        (outcomes, _), count = groups[0]
        afford(meter, len(outcomes) * (3 + meter.weigh(total) ** 2), len(outcomes), total)
        values, each = zip(*(outcomes if highest else outcomes[::-1]), strict=True)
        within = [0, *[seen**count for seen in accumulate(each)]]
        ends = list(zip(values, map(sub, within[1:], within), strict=True))
        if score is same:
            return Weights(ends if highest else ends[::-1], total)
        return tally(((score(face), weight) for face, weight in ends), total)
    faces = [(face, g, w) for g, (one, _) in enumerate(groups) for face, w in one.outcomes]
    afford(meter, len(faces) * len(groups) * (3 + meter.weigh(total) ** 2), len(faces), total)
    seen, ways, before, pairs = [0] * len(groups), [0] * len(groups), 0, []
    for face, group, weight in sorted(faces, reverse=not highest):
        seen[group] += weight
        ways[group] = seen[group] ** groups[group][1]
        if now := prod(ways):
            pairs.append((score(face), now - before))
            before = now
    return tally(pairs, total)


def _total(meter: Meter, groups: Groups) -> int:
    total = 1
    for one, count in groups:
        total *= raised(meter, one.total, count)
        meter.weigh(total)
    return total


def ways_to_show(count: int, weight: int, later: int, enough: int) -> list[int]:
    """The ways for none of `count` dice to show a face, for one to, and so on up to `enough`.

    The others are yet to show `later` faces. Only the last entry, which is for `enough` or more,
    counts their ways too.
    """
    found, ways, fewer = [], 1, 0
    for shown in range(enough):
        found.append(ways)
        fewer = fewer * later + ways
        ways = ways * weight * (count - shown) // (shown + 1)
    found.append((weight + later) ** count - fewer * later ** (count - enough + 1))
    return found


def _count(
    meter: Meter, groups: Groups, start: int, stop: int, blank: Any, record: Record, bulk: int
) -> tuple[dict[Any, int], int, bool]:
    """Deals out the faces from one end, until the dice that are kept are all known.

    `bulk` is the size of a record, in words. The last result says whether it went low to high.
    """
    size, total = sum(count for _, count in groups), _total(meter, groups)
    rising = size - start < stop
    if rising:
        start, stop = size - stop, size - start
    faces = [(face, g, w) for g, (one, _) in enumerate(groups) for face, w in one.outcomes]
    faces.sort(reverse=not rising)
    unit_cost = 10 + len(groups) + bulk // 10 + 4 * meter.weigh(total)
    room = meter.room(total, bulk + len(groups))
    unseen = [one.total for one, _ in groups]
    done: dict[Any, int] = {}
    # How many dice of each group have no face yet, to the records so far.
    open_states = {tuple(count for _, count in groups): {blank: 1}}
    for face, group, weight in faces:
        unseen[group] -= weight
        later = unseen[group]
        advanced: dict[tuple[int, ...], dict[Any, int]] = {}
        held = len(done)
        for waiting, records in open_states.items():
            placed, left = size - sum(waiting), waiting[group]
            enough = min(left + 1, stop - placed)
            meter.spend((enough + 1) * (len(records) + 1) * unit_cost)
            *fewer, filling = ways_to_show(left, weight, later, enough)
            moves = []
            for shown, ways in enumerate(fewer):
                if later or shown == left:
                    rest = (*waiting[:group], left - shown, *waiting[group + 1 :])
                    moves.append((advanced.setdefault(rest, {}), ways, placed + shown))
            if filling:
                others = (unseen[g] ** n for g, n in enumerate(waiting) if g != group)
                moves.append((done, filling * prod(others), stop))
            for into, ways, reached in moves:
                kept = max(0, reached - max(start, placed))
                held -= len(into)
                for tag, so_far in records.items():
                    tag, so_far = record(tag, so_far * ways, face, kept)
                    into[tag] = into.get(tag, 0) + so_far
                held += len(into)
                if held > room:
                    raise OverLimit(meter.limits, "states")
        open_states = advanced
    return done, total, rising
