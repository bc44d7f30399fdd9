"""The exact timeline of a chain, from following its weights round by round."""

from collections.abc import Iterator
from fractions import Fraction
from math import gcd, lcm
from typing import Any

from rulelang.engine.fight.chain import Chain
from rulelang.engine.fight.result import Figure
from rulelang.limits import Meter, OverLimit

#: For each ending, its weight on round 1, 2... and `total`: round n's is out of total**n.
_Weights = tuple[list[list[int]], int]


class Transient:
    def __init__(self, chain: Chain, labels: list[str], has_cycles: bool) -> None:
        """The chain may have further endings, which don't count as such."""
        # A sweep keeps every fight, so this leaves the states behind.
        self._labels, self._rows, self._has_cycles = labels, chain.rows, has_cycles
        self._count = chain.endings
        self._followed: tuple[int, _Weights] = 0, ([[]] * chain.endings, 1)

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
            if share == ever and rounds > len(self._rows):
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
        count = self._count
        total, moves = _over_one_total(meter, {row[1:] for row in self._rows[count:]})
        stays = {stay for _, stay in moves.values()}
        # If the chance of a self-loop never changes, only the other rounds need following.
        loop = stays.pop() if len(stays) == 1 and not self._has_cycles else 0
        rows = [(row[0], *moves[row[1:]]) for row in self._rows[count:]]
        ended: list[list[int]] = [[] for _ in range(count)]
        front, scale = {count: 1}, 1
        while front and len(ended[0]) < rounds:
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
        if loop and loop != total:
            meter.limits.check("weight_digits", rounds * (total.bit_length() - 1) * 3 // 10)
            meter.spend(count * len(ended[0]) * rounds * (1 + meter.weigh(total**rounds) // 2))
            ended = [_with_self_loops(weights, loop, rounds) for weights in ended]
        return ended, total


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
