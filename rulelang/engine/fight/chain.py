"""A fight as a chain of situations, and the exact sums over it."""

from collections.abc import Iterator
from fractions import Fraction
from math import gcd, lcm
from operator import mul
from typing import Any

from rulelang.engine.fight.lifting import weighted_sums
from rulelang.limits import Meter, OverLimit

#: One round from one situation: where it leads and with what weights, leaving out the chance that
#: nothing changes; and the total of all the weights, that one's too.
Row = tuple[tuple[int, ...], tuple[int, ...], int]
#: The mean length, or None if it may never end; and the chance of each ending.
Solution = tuple[Fraction | None, list[Fraction]]
#: From this many situations in one cycle, lifting is quicker than elimination.
_LARGE_GROUP = 60


class Chain:
    """The first rows are the endings, which lead nowhere. The fight starts at the next."""

    def __init__(self, endings: int, rows: list[Row], order: list[int]) -> None:
        """`order` has the situations sorted, so that those that lead to one another are close."""
        self.endings, self.rows = endings, rows
        self._order = order
        self._has_cycles = False

    def solve(self, meter: Meter) -> Solution:
        rows, order = self.rows, self._order
        if not self._leads_only_back():
            groups = list(_groups_last_first(rows, self.endings))
            largest = max(map(len, groups))
            self._has_cycles = largest > 1
            if largest >= max(_LARGE_GROUP, len(order) // 2) and (
                found := self._lifted(meter, groups)
            ):
                return found
            rows, order = list(rows), []
            for group in groups:
                if len(group) > 1:
                    group.sort(reverse=True)
                    _untangle(meter, rows, group)
                order += reversed(group)
        may_stall = sum(not targets for targets, _, _ in rows) > self.endings
        chances = [
            _back_substitute(meter, rows, order, ending)
            for ending in range(self.endings - (not may_stall))
        ]
        if may_stall:
            return None, chances
        last = 1 - sum(chances) if chances else 1
        return _back_substitute(meter, rows, order, None), [*chances, Fraction(last)]

    def endings_by_round(self, meter: Meter, rounds: int) -> tuple[list[list[int]], int]:
        """For each ending, its weight on round 1, 2... and `total`: round n's is out of total**n.

        The lists stop early once no fight is left.
        """
        count = self.endings
        total, moves = _over_one_total(meter, {row[1:] for row in self.rows[count:]})
        stays = {stay for _, stay in moves.values()}
        # If the chance of an idle round never changes, only the other rounds need following.
        idle = stays.pop() if len(stays) == 1 and not self._has_cycles else 0
        rows = [(row[0], *moves[row[1:]]) for row in self.rows[count:]]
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
                if stay != idle:
                    reached[number] = get(number, 0) + weight * stay
                steps += 4 + len(targets)
                for target, share in zip(targets, weights):  # noqa: B905
                    reached[target] = get(target, 0) + weight * share
            meter.spend(steps * cost)
            for ending in range(count):
                ended[ending].append(reached.pop(ending, 0))
            front = reached
        if idle and idle != total:
            meter.limits.check("weight_digits", rounds * (total.bit_length() - 1) * 3 // 10)
            meter.spend(count * len(ended[0]) * rounds * (1 + meter.weigh(total**rounds) // 2))
            ended = [_with_idle_rounds(weights, idle, rounds) for weights in ended]
        return ended, total

    def _leads_only_back(self) -> bool:
        """Most tracks only fall, which puts each situation after all that it leads to."""
        done = set(range(self.endings))
        for number in self._order:
            if not done.issuperset(self.rows[number][0]):
                return False
            done.add(number)
        return True

    def _lifted(self, meter: Meter, groups: list[list[int]]) -> Solution | None:
        """The unknowns are how often each situation is met, over its row's total."""
        rows, endings, traps = self.rows, self.endings, set[int]()
        for group in map(set, groups):
            if all(group.issuperset(rows[number][0]) for number in group):
                traps |= group
        if endings in traps:
            return None, [Fraction(0)] * endings
        places = {
            number: place for place, number in enumerate(n for n in self._order if n not in traps)
        }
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
        found = weighted_sums(meter, equations, places[endings], [totals, *exits])
        return (None if traps else found[0], found[1:]) if found else None


def _over_one_total(
    meter: Meter, shapes: set[tuple[tuple[int, ...], int]]
) -> tuple[int, dict[Any, tuple[tuple[int, ...], int]]]:
    """The least total that suits all rows; and over it, each one's weights and its idle weight."""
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


def _groups_last_first(rows: list[Row], start: int) -> Iterator[list[int]]:
    """Groups of situations that can lead back to one another, each after all that it leads to."""
    done, unseen = len(rows) + 1, 0
    places = [done] * start + [unseen] * (len(rows) - start)
    places[start] = 1
    open_rows, group_starts, walks = [start], [1], [(start, iter(rows[start][0]))]
    while walks:
        number, targets = walks[-1]
        for target in targets:
            place = places[target]
            if place == unseen:
                open_rows.append(target)
                places[target] = len(open_rows)
                group_starts.append(len(open_rows))
                walks.append((target, iter(rows[target][0])))
                break
            while place < group_starts[-1]:
                group_starts.pop()
        else:
            walks.pop()
            if places[number] == group_starts[-1]:
                first = group_starts.pop() - 1
                group = open_rows[first:]
                del open_rows[first:]
                for member in group:
                    places[member] = done
                yield group


def _untangle(meter: Meter, rows: list[Row], group: list[int]) -> None:
    """Gaussian elimination: afterwards each row leads only to later ones of the group, or out.

    A row then stands for several rounds, and its `total` over the sum of its weights is still the
    mean number of rounds until it is left.
    """
    ranks = {number: rank for rank, number in enumerate(group)}
    for rank, number in enumerate(group):
        targets, weights, rounds = rows[number]
        row = dict(zip(targets, weights, strict=True))
        while (first := min((ranks.get(target, rank) for target in row), default=rank)) < rank:
            share, (others, other_weights, other_rounds) = row.pop(group[first]), rows[group[first]]
            leaving = sum(other_weights)
            common = gcd(share, leaving)
            share, leaving = share // common, leaving // common
            long = meter.weigh(rounds * leaving)
            meter.spend((8 + len(row) + len(others)) * (6 + 6 * long + 2 * long * long))
            row = {target: weight * leaving for target, weight in row.items()}
            for target, weight in zip(others, other_weights, strict=True):
                row[target] = row.get(target, 0) + weight * share
            row.pop(number, None)
            rounds = rounds * leaving + other_rounds * share
            common = gcd(rounds, *row.values())
            if common > 1:
                row, rounds = {t: weight // common for t, weight in row.items()}, rounds // common
        rows[number] = tuple(row), tuple(row.values()), rounds


def _back_substitute(
    meter: Meter, rows: list[Row], order: list[int], ending: int | None
) -> Fraction:
    """The chance of an ending from the start, or with None, the mean length.

    All values are whole numbers over one denominator, which grows when a division needs it to.
    """
    values, scale = [0] * len(rows), 1
    if ending is not None:
        values[ending] = 1
    value_of, powers, cost = values.__getitem__, dict[int, int](), 1
    for number in order:
        targets, weights, total = rows[number]
        if not targets:
            continue
        leaving = sum(weights)
        meter.left -= (6 + len(targets)) * cost * (1 + (leaving.bit_length() >> 6))
        if meter.left < 0:
            meter.spend(0)
        amount = sum(map(mul, weights, map(value_of, targets)))
        if ending is None:
            amount += total * scale
        values[number], remainder = divmod(amount, leaving)
        if remainder:
            # A factor that is needed again gets twice the power, so rescaling stays rare.
            factor = leaving // gcd(remainder, leaving)
            powers[factor] = min(2 * powers.get(factor, 0), 512) or 1
            factor **= powers[factor]
            scale *= factor
            cost = 1 + meter.weigh(scale)
            meter.spend(len(rows) * cost * (1 + (factor.bit_length() >> 6)))
            meter.limits.check("states", len(rows) * (scale.bit_length() >> 12))
            for position, value in enumerate(values):
                if value:
                    values[position] = value * factor
            values[number] = amount * factor // leaving
    return Fraction(values[len(rows) - len(order)], scale)


def _with_idle_rounds(busy: list[int], idle: int, rounds: int) -> list[int]:
    """From the weights of ending on the nth round that isn't idle, to those on the nth round."""
    series = [0] * (rounds - len(busy))
    for weight in reversed(busy):
        running, stretched = 0, []
        for earlier in (weight, *series):
            running = earlier + idle * running
            stretched.append(running)
        series = stretched
    return series
