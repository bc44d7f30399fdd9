"""The exact weights of any dice."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from rulelang.dice import pools, sums
from rulelang.dice.sums import Weights, afford, raised, tally
from rulelang.dice.values import (
    Dice,
    Die,
    Exploded,
    Grouped,
    Kept,
    Product,
    Rerolled,
    Successes,
    Unit,
)
from rulelang.limits import Meter


def total_weights(meter: Meter, dice: Dice) -> Weights:
    """The weights of `roll(dice)`, low to high."""
    if dice.sides:
        meter.spend(dice.sides * 2)
        low = dice.bonus + 1
        return Weights([(face, 1) for face in range(low, low + dice.sides)], dice.sides)
    if not dice.numeric:
        each = member_weights(meter, dice)
        return tally(((members[0], weight) for members, weight in each.outcomes), each.total)
    result = None
    for factor, unit, count in dice.terms:
        if isinstance(unit, Die) and isinstance(unit.faces, range):
            term = sums.repeat_range(meter, unit.faces, count)
        else:
            term = sums.repeat(meter, unit_weights(meter, unit), count)
        if factor != 1:
            term = tally(((value * factor, w) for value, w in term.outcomes), term.total)
        result = term if result is None else sums.add(meter, result, term)
    if result is None:
        return Weights([(dice.bonus, 1)], 1)
    if dice.bonus:
        return Weights([(value + dice.bonus, w) for value, w in result.outcomes], result.total)
    return result


def member_weights(meter: Meter, pool: Dice) -> Weights:
    """The weights of `rolls(pool)`: tuples, each high to low."""
    return _window(meter, pool, 0, pool.members)


def unit_weights(meter: Meter, unit: Unit) -> Weights:
    if isinstance(unit, Die):
        meter.spend(10 + 3 * len(faces := unit.faces))
        pairs = [(face, 1) for face in faces]
        return Weights(pairs, len(faces)) if isinstance(faces, range) else tally(pairs, len(faces))
    match unit:
        case Rerolled(member, unwanted):
            outcomes, total = unit_weights(meter, member)
            afford(meter, 3 * len(outcomes), len(outcomes), total * total)
            again = sum(weight for face, weight in outcomes if face in unwanted)
            return Weights(
                [(face, w * (again + total * (face not in unwanted))) for face, w in outcomes],
                total * total,
            )
        case Exploded(member, top, times):
            return _exploded(meter, unit_weights(meter, member), top, times)
        case Grouped(dice):
            return total_weights(meter, dice)
        case Kept(pool, start, stop):
            return scored(meter, pool, start, stop, lambda face: face)
        case Successes(pool, at_least):
            return scored(meter, pool, 0, pool.members, lambda face: int(face >= at_least))
        case Product(left, right):
            (a, first), (b, second) = total_weights(meter, left), total_weights(meter, right)
            afford(meter, 5 * len(a) * len(b), len(a) * len(b), first * second)
            return tally(((x * y, v * w) for x, v in a for y, w in b), first * second)


def possible_faces(meter: Meter, pool: Dice) -> set[Any]:
    """Every result that a member of the pool might have."""
    faces: set[Any] = set()
    for _, unit, _ in pool.terms:
        if isinstance(unit, Kept):
            faces |= possible_faces(meter, unit.pool)
        else:
            faces.update(dict(unit_weights(meter, unit).outcomes))
    return faces


def average(meter: Meter, dice: Dice) -> Fraction:
    """Term by term, so a thousand dice cost no more than one."""
    mean = Fraction(dice.bonus)
    for factor, unit, count in dice.terms:
        outcomes, total = unit_weights(meter, unit)
        meter.spend(60 + 10 * len(outcomes))
        values, each = zip(*outcomes, strict=True)
        mean += sums.exact_mean(values, each, total, meter.limits) * factor * count
    return mean


def can_total(meter: Meter, dice: Dice, result: Any) -> bool:
    low = high = dice.bonus
    for factor, unit, count in dice.terms:
        if abs(factor) != 1 or not isinstance(unit, Die) or not isinstance(unit.faces, range):
            return any(value == result for value, _ in total_weights(meter, dice).outcomes)
        ends = sorted((factor * unit.faces[0], factor * unit.faces[-1]))
        low, high = low + count * ends[0], high + count * ends[1]
    return bool(low <= result <= high and result == int(result))


def can_show(meter: Meter, pool: Dice, results: tuple[Any, ...]) -> bool:
    """Whether `rolls(pool)` can give these results, which are high to low."""
    if len(results) != pool.members:
        return False
    if len(pool.terms) == 1 and not isinstance(unit := pool.terms[0][1], Kept):
        return {face for face, _ in unit_weights(meter, unit).outcomes}.issuperset(results)
    return any(members == results for members, _ in member_weights(meter, pool).outcomes)


def _exploded(meter: Meter, one: Weights, top: Any, times: int) -> Weights:
    outcomes, size = one
    total = raised(meter, size, times + 1)
    results = len(outcomes) * (times + 1)
    afford(meter, 4 * results, results, total)
    pairs = []
    for again in range(times + 1):
        ways = outcomes[-1][1] ** again * size ** (times - again)
        last = outcomes if again == times else outcomes[:-1]
        pairs += [(top * again + face, weight * ways) for face, weight in last]
    return tally(pairs, total)


def _groups(meter: Meter, pool: Dice) -> pools.Groups | None:
    """The pool as independent dice, unless some of them were kept from a larger pool."""
    groups = []
    for _, unit, count in pool.terms:
        if isinstance(unit, Kept):
            return None
        groups.append((unit_weights(meter, unit), count))
    return groups


def scored(meter: Meter, pool: Dice, start: int, stop: int, score: Callable[[Any], Any]) -> Weights:
    groups = _groups(meter, pool)
    if groups is None:
        (_, unit, count), *others = pool.terms
        if isinstance(unit, Kept) and count == 1 and not others:
            return scored(meter, unit.pool, unit.start + start, unit.start + stop, score)
        outcomes, total = _window(meter, pool, start, stop)
        meter.spend(len(outcomes) * (stop - start + 3))
        return tally(((sum(map(score, members)), w) for members, w in outcomes), total)
    if stop - start < pool.members:
        return pools.kept_total(meter, groups, start, stop, score)
    result = None
    for one, count in groups:
        scores = tally([(score(face), weight) for face, weight in one.outcomes], one.total)
        term = sums.repeat(meter, scores, count)
        result = term if result is None else sums.add(meter, result, term)
    return result or Weights([(0, 1)], 1)


def _window(meter: Meter, pool: Dice, start: int, stop: int) -> Weights:
    if groups := _groups(meter, pool):
        return pools.kept_members(meter, groups, start, stop)
    joined = Weights([((), 1)], 1)
    for _, unit, count in pool.terms:
        if isinstance(unit, Kept):
            parts = [_window(meter, unit.pool, unit.start, unit.stop)] * count
        else:
            parts = [pools.kept_members(meter, [(unit_weights(meter, unit), count)], 0, count)]
        for outcomes, size in parts:
            pairs = len(joined.outcomes) * len(outcomes)
            afford(meter, pairs * (5 + pool.members), pairs, joined.total * size)
            joined = tally(
                (
                    (tuple(sorted(a + b, reverse=True)), v * w)
                    for a, v in joined.outcomes
                    for b, w in outcomes
                ),
                joined.total * size,
            )
    return tally(((members[start:stop], w) for members, w in joined.outcomes), joined.total)
