"""Dice as plain lists of chances, worked out by going through every way that they can fall."""

import operator
from collections import defaultdict
from fractions import Fraction
from functools import cache, reduce
from typing import NamedTuple

ONE = Fraction(1)


class Failure(Exception):
    """The rules say that this is an error."""


class TooBig(Exception):
    """Going through every case would take too long, so this program proves nothing."""


class Chances(frozenset):
    """Pairs of a result and its chance."""


def tallied(pairs):
    found = defaultdict(Fraction)
    for value, chance in pairs:
        found[value] += chance
    return Chances((value, chance) for value, chance in found.items() if chance)


def certain(value):
    return Chances([(value, ONE)])


def mapped(function, chances):
    return tallied((function(value), chance) for value, chance in chances)


@cache
def combined(function, left, right):
    if len(left) * len(right) > 1500:
        raise TooBig
    return tallied((function(a, b), p * q) for a, p in left for b, q in right)


class Dice(NamedTuple):
    #: Independent parts. Each gives a tuple: one result for each of its members.
    parts: tuple
    bonus: int = 0

    def __add__(self, other):
        other = as_dice(other)
        return Dice(self.parts + other.parts, self.bonus + other.bonus)

    __radd__ = __add__

    def __neg__(self):
        return self * -1

    def __sub__(self, other):
        return self + -other

    def __rsub__(self, other):
        return -self + other

    def __mul__(self, other):
        if isinstance(other, Dice):
            return one_member(combined(operator.mul, totals(self), totals(other)))
        scaled = mapped(lambda total: total * other, totals(Dice(self.parts)))
        return one_member(scaled) + self.bonus * other

    __rmul__ = __mul__


def as_dice(value):
    return value if isinstance(value, Dice) else Dice((), value)


@cache
def one_member(chances):
    return Dice((mapped(lambda value: (value,), chances),))


@cache
def die(faces):
    if not faces:
        raise Failure
    return one_member(tallied((face, ONE / len(faces)) for face in faces))


def _sum(results):
    """A lone result may be a name or a flag, which can't be added to 0."""
    return reduce(operator.add, results) if results else 0


@cache
def totals(dice):
    dice = as_dice(dice)
    each = [mapped(_sum, part) for part in dice.parts]
    if dice.bonus or not each:
        each.append(certain(dice.bonus))
    return reduce(lambda a, b: combined(operator.add, a, b), each)


def _merged(left, right):
    return tuple(sorted(left + right, reverse=True))


def _pool(dice):
    if dice.bonus:
        raise Failure
    return dice.parts


@cache
def members(dice):
    return reduce(lambda a, b: combined(_merged, a, b), _pool(dice), certain(()))


def _count(number):
    if number < 0:
        raise Failure
    if number > 12:
        raise TooBig
    return number


@cache
def copies(count, dice):
    return Dice(one_member(totals(dice)).parts * _count(count))


def keep_highest(pool, count):
    count = _count(count)
    return Dice((mapped(lambda results: results[:count], members(pool)),))


def keep_lowest(pool, count):
    count = _count(count)
    return Dice((mapped(lambda results: results[::-1][:count][::-1], members(pool)),))


def reroll(pool, faces):
    def again(first, second):
        return second if first[0] in faces else first

    return Dice(tuple(combined(again, part, part) for part in _pool(pool)))


def drop_highest(pool, count):
    count = _count(count)
    return Dice((mapped(lambda results: results[count:], members(pool)),))


def drop_lowest(pool, count):
    count = _count(count)
    return Dice((mapped(lambda results: results[::-1][count:][::-1], members(pool)),))


@cache
def extra_dice(pool, times=10, on=None):
    def chain(part, left):
        triggers = max(part)[0] if on is None else on
        later = chain(part, left - 1) if left else certain(())
        if len(part) * len(later) > 1500:
            raise TooBig
        return tallied(
            (_merged(face, more), chance * further)
            for face, chance in part
            for more, further in (later if face[0] in triggers else certain(()))
        )

    times = _count(times)
    return Dice(tuple(chain(part, times) for part in _pool(pool)))


@cache
def explode(pool, times=10, on=None):
    chains = extra_dice(pool, times, on).parts
    return Dice(tuple(mapped(lambda results: (sum(results),), part) for part in chains))


def successes(pool, least):
    return one_member(mapped(lambda results: sum(r >= least for r in results), members(pool)))


def average(dice):
    return sum(value * chance for value, chance in totals(dice))


@cache
def coin(chance):
    if not 0 <= chance <= 1:
        raise Failure
    return tallied([(True, Fraction(chance)), (False, 1 - Fraction(chance))])


FUNCTIONS = {
    "die": die,
    "dice": copies,
    "dice_of": lambda dice: Dice(as_dice(dice).parts),
    "bonus_of": lambda dice: as_dice(dice).bonus,
    "highest_roll": lambda dice: max(totals(dice))[0],
    "lowest_roll": lambda dice: min(totals(dice))[0],
    **{f.__name__: f for f in (keep_highest, keep_lowest, drop_highest, drop_lowest)},
    **{f.__name__: f for f in (reroll, explode, extra_dice, successes, average)},
}
DRAWS = {"roll": totals, "rolls": members, "chance": coin}


def forget():
    """Keeps a long run's memory flat."""
    for function in (combined, one_member, die, totals, members, copies, explode, extra_dice, coin):
        function.cache_clear()
