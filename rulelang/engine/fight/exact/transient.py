"""The exact timeline of a chain, from following its weights round by round."""

from collections.abc import Iterator
from fractions import Fraction
from math import gcd, lcm
from typing import Any

from rulelang.engine.fight.chain import Chain
from rulelang.engine.fight.descent.lines import Lines
from rulelang.engine.fight.result import Figure, Moves
from rulelang.limits import Meter, OverLimit

#: For each ending, its weight on round 1, 2... and `total`: round n's is out of total**n.
_Weights = tuple[list[list[int]], int]


class Transient:
    def __init__(self, course: Chain | Lines | Moves, labels: list[str], has_cycles: bool) -> None:
        """The course may have further endings, which don't count as such."""
        self._labels, self._course, self._has_cycles = labels, course, has_cycles
        self._followed: tuple[int, _Weights] = 0, ([[]] * len(labels), 1)
        #: If the fight has a last round, it is no later than this. Following it sets it.
        self._longest = 0

    def ends_on(self, meter: Meter, rounds: int, ending: str | None) -> dict[int, Fraction]:
        ended, total = self._up_to(meter, rounds)
        if ending is not None:
            ended = [ended[self._labels.index(ending)]]
        chances, scale = {}, 1
        for number, weight in enumerate(map(sum, zip(*ended, strict=True)), 1):
            scale *= total
            if weight:
                meter.spend(20 + 10 * meter.weigh(scale) ** 2)
                chances[number] = Fraction(weight, scale)
        return chances

    def unfinished(self, meter: Meter, rounds: int) -> Fraction:
        ended, scale = 0, 1
        for ended, scale in self._ended_by(meter, rounds):  # noqa: B007
            pass
        return Fraction(scale - ended, scale)

    def reaches(self, meter: Meter, share: Fraction, ever: Figure, guess: int) -> int | None:
        if share > ever or not ever:
            return None
        rounds = max(self._followed[0], guess)
        while True:
            for number, (ended, scale) in enumerate(self._ended_by(meter, rounds), 1):
                if ended and ended * share.denominator >= scale * share.numerator:
                    return number
            # All that will end must have ended, which is by now or only in the limit.
            if share == ever and rounds > self._longest:
                return None
            rounds *= 2

    def _ended_by(self, meter: Meter, rounds: int) -> Iterator[tuple[int, int]]:
        """For each round, the weight of the fights that are over by then, and the whole."""
        by_ending, total = self._up_to(meter, rounds)
        ended, scale = 0, 1
        for weights in zip(*by_ending, strict=True):
            ended, scale = ended * total + sum(weights), scale * total
            yield ended, scale

    def _up_to(self, meter: Meter, rounds: int) -> _Weights:
        followed, (ended, total) = self._followed
        if rounds > followed:
            _, (ended, total) = self._followed = rounds, self._follow(meter, rounds)
        return [weights[:rounds] for weights in ended[: len(self._labels)]], total

    def _follow(self, meter: Meter, rounds: int) -> _Weights:
        """The lists stop early once no fight is left."""
        if isinstance(self._course, Lines):
            self._course = self._course.chain(meter)
        if isinstance(course := self._course, Chain):
            self._longest = len(course.rows)
            ended, leaving, total = _first_moves(course, self._has_cycles, meter, rounds)
        else:
            self._longest, (ended, leaving, total) = len(course.ended[0]), course
        if 0 < leaving < total:
            meter.limits.check("weight_digits", rounds * (total.bit_length() - 1) * 3 // 10)
            size = len(ended) * min(len(ended[0]), rounds) * rounds
            meter.spend(size * (1 + meter.weigh(total**rounds) // 2))
            ended = [_with_self_loops(each[:rounds], total - leaving, rounds) for each in ended]
        return ended, total


def _first_moves(chain: Chain, has_cycles: bool, meter: Meter, most: int) -> Moves:
    """Unless the chance of a self-loop is always the same, every round counts as a move."""
    count = chain.endings
    total, moves = _over_one_total(meter, {row[1:] for row in chain.rows[count:]})
    stays = {stay for _, stay in moves.values()}
    loop = stays.pop() if len(stays) == 1 and not has_cycles else 0
    rows = [(row[0], *moves[row[1:]]) for row in chain.rows[count:]]
    ended: list[list[int]] = [[] for _ in range(count)]
    front, scale = {count: 1}, 1
    while front and len(ended[0]) < most:
        scale *= total
        cost = 1 + meter.weigh(scale)
        if len(front) > meter.room(scale):
            raise OverLimit(meter.limits, "states")
        reached: dict[int, int] = {}
        get, steps = reached.get, 20
        for number, weight in front.items():
            targets, weights, stay = rows[number - count]
            if stay != loop:
                reached[number] = get(number, 0) + weight * stay
            steps += 4 + len(targets)
            for target, share in zip(targets, weights):  # noqa: B905
                reached[target] = get(target, 0) + weight * share
        meter.spend(steps * cost)
        for ending in range(count):
            ended[ending].append(reached.pop(ending, 0))
        front = reached
    return Moves(ended, total - loop, total)


def _over_one_total(
    meter: Meter, shapes: set[tuple[tuple[int, ...], int]]
) -> tuple[int, dict[Any, tuple[tuple[int, ...], int]]]:
    """The least total that suits all rows; and over it, each one's weights and its self-loop's."""
    common = 1
    for weights, total in shapes:
        common = lcm(common, total // gcd(total, *weights))
        meter.spend((5 + 2 * len(weights)) * (1 + meter.weigh(common) * (1 + meter.weigh(total))))
    meter.spend(sum(len(weights) for weights, _ in shapes) * meter.weigh(common))
    moves = {}
    for weights, total in shapes:
        scaled = tuple([weight * common // total for weight in weights])
        moves[weights, total] = scaled, common - sum(scaled)
    return common, moves


def _with_self_loops(busy: list[int], loop: int, rounds: int) -> list[int]:
    """From the weights of ending on the nth change of state, to those on the nth round."""
    series = [0] * (rounds - len(busy))
    for weight in reversed(busy):
        running, stretched = 0, []
        for earlier in (weight, *series):
            running = earlier + loop * running
            stretched.append(running)
        series = stretched
    return series
