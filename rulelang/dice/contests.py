"""Exact weights for two sorted pools that are compared place by place, as in Risk.

The faces are dealt from the top. A place is won by the pool that reaches it first, so all that
matters is how many dice each pool has had.
"""

from typing import Any

from rulelang.dice.dealing import cut
from rulelang.dice.polynomials import terms_of, unpack, width_for
from rulelang.dice.sums import Weights, raised
from rulelang.dice.values import Dice, Extra, Kept
from rulelang.dice.weights import uncut, unit_weights
from rulelang.limits import Meter, OverLimit


def can_contest(left: Dice, right: Dice, places: int, *others: int) -> bool:
    """Whether each pool is the best of some like dice, with a die for each of the places."""
    for pool in (left, right):
        pool, cuts = uncut(pool, ())
        kept = cut(range(pool.members), cuts)
        if kept.start or not 0 < places <= len(kept):
            return False
        if len(pool.terms) > 1 or isinstance(pool.terms[0][1], (Kept, Extra)):
            return False
    return others.count(places) == len(others)


class _Side:
    def __init__(self, meter: Meter, pool: Dice, step: int, score: int) -> None:
        _, unit, self.count = uncut(pool, ())[0].terms[0]
        outcomes, self.unseen = unit_weights(meter, unit)
        self.weights: dict[Any, int] = dict(outcomes)
        #: How far each die that it is dealt moves along the table, and what a place it wins scores.
        self.step, self.score = step, score
        #: From each number of dice dealt, the ways for this face to add none, one, and so on.
        self.moves: list[list[int]] = []

    def turn_to(self, face: Any, places: int) -> None:
        weight, count = self.weights.get(face, 0), self.count
        self.unseen = later = self.unseen - weight
        self.moves = [_ways_to_show(count - n, weight, later, places - n) for n in range(places)]


def _ways_to_show(count: int, weight: int, later: int, enough: int) -> list[int]:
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


def contest(
    meter: Meter, left: Dice, right: Dice, places: int, scores: tuple[int, int, int]
) -> Weights:
    """The total of the left pool's scores for a win, a tie and a loss, which are 0 or more."""
    win, tie, loss = scores
    size = places + 1
    a, b = _Side(meter, left, size, win), _Side(meter, right, 1, loss)
    faces = sorted(a.weights.keys() | b.weights, reverse=True)
    total = raised(meter, a.unseen, a.count) * raised(meter, b.unseen, b.count)
    width = width_for(total)
    bits, words = 8 * width, (1 + max(scores) * places) * width // 8
    steps = len(faces) * (size**3 + 40 + size * meter.weigh(total))
    meter.spend(steps * (3 + words * (2 + width // 16) // 48))
    if size * size * (1 + words // 16) > meter.limits.states:
        raise OverLimit(meter.limits, "states")
    # For each pair of numbers dealt, the weight of each score rides in a slot of a long integer.
    table, done = [1] + [0] * (size * size - 1), 0
    for face in faces:
        a.turn_to(face, places)
        b.turn_to(face, places)
        dealt = [0] * len(table)
        # The pool that is behind goes first, so any lead that it takes is from this face.
        for ahead, behind in ((a, b), (b, a)):
            step, other_step, tied = ahead.step, behind.step, tie * bits
            won, lost = ahead.score * bits, behind.score * bits
            for start, moves in enumerate(ahead.moves):
                caught_up = [0] * size
                for before in range(start + (ahead is a)):
                    if packed := table[start * step + before * other_step]:
                        for other, ways in enumerate(behind.moves[before], before):
                            caught_up[other] += packed * ways
                for other, packed in enumerate(caught_up):
                    if packed:
                        at = start * step + other * other_step
                        lead = other - start if other > start else 0
                        shift = lead * lost
                        for ways in moves:
                            dealt[at] += packed * ways << shift
                            shift += tied - lost if lead > 0 else won
                            at, lead = at + step, lead - 1
        # Once either pool has filled the places, the other's dice can fall any way.
        for n in range(places):
            done += dealt[places * size + n] * b.unseen ** (b.count - n)
            done += dealt[n * size + places] * a.unseen ** (a.count - n)
        table, done = dealt, done + dealt[-1]
    return Weights(list(terms_of(unpack(done, width), 0)), total)
