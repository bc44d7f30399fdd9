"""The least and the most that dice can give, without working out all that lies between."""

from collections.abc import Callable
from typing import Any

from rulelang.dice.values import (
    Chain,
    Dice,
    Die,
    Extra,
    Grouped,
    Kept,
    Product,
    Rerolled,
    Successes,
    Unit,
)
from rulelang.dice.weights import unit_weights
from rulelang.limits import Meter

#: The least, and the most.
Extremes = tuple[Any, Any]
#: Each member of a pool at its least, and each at its most.
_Members = tuple[list[Any], list[Any]]


def extremes(meter: Meter, dice: Dice) -> Extremes:
    low = high = dice.bonus
    for factor, unit, count in dice.terms:
        least, most = sorted(end * factor * count for end in unit_extremes(meter, unit))
        low, high = low + least, high + most
    return low, high


def unit_extremes(meter: Meter, unit: Unit) -> Extremes:
    meter.spend(20)
    match unit:
        case Die(faces):
            return faces[0], faces[-1]
        case Rerolled(member):
            return unit_extremes(meter, member)
        case Chain():
            return _of_chain(meter, unit, lambda face: face)
        case Grouped(dice):
            return extremes(meter, dice)
        case Product(left, right):
            others = extremes(meter, right)
            corners = [one * other for one in extremes(meter, left) for other in others]
            return min(corners), max(corners)
        case Successes(pool, at_least):
            found = _of_scores(meter, pool, lambda face: int(face >= at_least))
        case Kept():
            ends = _of_members(meter, unit)
            found = ends and (sum(ends[0]), sum(ends[1]))
    if found:
        return found
    outcomes = unit_weights(meter, unit).outcomes
    return outcomes[0][0], outcomes[-1][0]


def _of_chain(meter: Meter, chain: Chain, score: Callable[[Any], Any]) -> Extremes:
    """An extreme is a chain that stops at once, at the last roll, or not at all."""
    faces = [face for face, _ in unit_weights(meter, chain.member).outcomes]
    going = [score(face) for face in faces if face in chain.triggers]
    ending = [score(face) for face in faces if face not in chain.triggers]

    def extreme(pick: Callable[[list[Any]], Any]) -> Any:
        totals = [pick(going) * (chain.times + 1)]
        if ending:
            totals += pick(ending), pick(ending) + pick(going) * chain.times
        return pick(totals)

    return extreme(min), extreme(max)


def _of_scores(meter: Meter, pool: Dice, score: Callable[[Any], Any]) -> Extremes | None:
    """For the sum of a score that never falls as a member's result rises."""
    low = high = 0
    for _, unit, count in pool.terms:
        if isinstance(unit, Extra):
            least, most = _of_chain(meter, unit, score)
        elif ends := _of_members(meter, unit):
            least, most = (sum(map(score, end)) for end in ends)
        else:
            return None
        low, high = low + least * count, high + most * count
    return low, high


def _of_members(meter: Meter, unit: Unit) -> _Members | None:
    """None if there is no one roll that has them all so, as when dice may be added."""
    if isinstance(unit, Extra):
        return None
    if not isinstance(unit, Kept):
        least, most = unit_extremes(meter, unit)
        return [least], [most]
    meter.spend(unit.pool.members)
    lows, highs = [], []
    for _, inner, count in unit.pool.terms:
        is_best = not unit.start and 0 < (unit.stop or 0) <= unit.pool.fewest
        if is_best and isinstance(inner, Extra):
            ends = _of_best(meter, inner)
        else:
            ends = _of_members(meter, inner)
        if not ends:
            return None
        lows += ends[0] * count
        highs += ends[1] * count
    return sorted(lows, reverse=True)[unit.cut], sorted(highs, reverse=True)[unit.cut]


def _of_best(meter: Meter, chain: Extra) -> _Members | None:
    """Where only the best few are kept, an added die can only help."""
    least, most = unit_extremes(meter, chain.member)
    if least in chain.triggers or most not in chain.triggers:
        return None
    return [least], [most] * (chain.times + 1)
