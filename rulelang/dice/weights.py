"""The exact weights of any dice."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import repeat
from operator import itemgetter
from typing import Any

from rulelang.dice import chains, pools, sums
from rulelang.dice.dealing import Cuts, Deck, cut
from rulelang.dice.polynomials import afford
from rulelang.dice.sums import Groups, Score, Weights, mapped, same, tally
from rulelang.dice.values import (
    Chain,
    Dice,
    Die,
    Extra,
    Grouped,
    Kept,
    Product,
    Successes,
    Term,
    Unit,
)
from rulelang.limits import Meter, OverLimit


def total_weights(meter: Meter, dice: Dice) -> Weights:
    """The weights of `roll(dice)`, low to high."""
    if not dice.numeric:
        return mapped(member_weights(meter, dice), itemgetter(0))
    if len(dice.terms) == 1:
        factor, unit, count = dice.terms[0]
        if factor == 1 and type(unit) is Die and type(unit.faces) is range:
            return sums.repeat_range(meter, unit.faces, count, dice.bonus)
    result = sums.add_all(meter, _held(meter, _summands(meter, dice.terms)))
    if dice.bonus:
        return Weights([(value + dice.bonus, w) for value, w in result.outcomes], result.total)
    return result


def _summands(meter: Meter, terms: Iterable[Term]) -> Iterator[tuple[Weights, int]]:
    """Independent dice that have the same sum as the terms."""
    for factor, unit, count in terms:
        if type(unit) is Successes:
            for _, member, each in unit.pool.terms:
                yield _scaled(_hits(meter, member, unit.at_least), factor), each * count
        else:
            yield _scaled(unit_weights(meter, unit), factor), count


def _scaled(one: Weights, factor: int) -> Weights:
    if factor == 1:
        return one
    return Weights(sorted([(value * factor, w) for value, w in one.outcomes]), one.total)


def _hits(meter: Meter, unit: Unit, at_least: Any) -> Weights:
    if type(unit) is Die and 0 < (misses := bisect_left(unit.faces, at_least)) < len(unit.faces):
        meter.spend(10)
        return Weights([(0, misses), (1, len(unit.faces) - misses)], len(unit.faces))
    return _unit_scored(meter, unit, lambda face: 1 if face >= at_least else 0)


def _held(meter: Meter, groups: Iterable[tuple[Weights, int]]) -> Groups:
    """Many sorts of large dice would fill memory before the work ran out."""
    found, room = [], meter.limits.states
    for group in groups:
        found.append(group)
        if (room := room - len(group[0].outcomes)) < 0 and len(found) > 1:
            raise OverLimit(meter.limits, "states")
    return found


def unit_weights(meter: Meter, unit: Unit) -> Weights:
    if isinstance(unit, Die):
        meter.spend(10 + 3 * len(faces := unit.faces))
        pairs = list(zip(faces, repeat(1)))
        return Weights(pairs, len(faces)) if isinstance(faces, range) else tally(pairs, len(faces))
    if isinstance(unit, Successes):
        return sums.add_all(meter, _held(meter, _summands(meter, [(1, unit, 1)])))
    if isinstance(unit, Kept):
        return scored(meter, unit.pool, same, (unit.cut,))
    if isinstance(unit, Chain):
        return chains.total(meter, unit, unit_weights(meter, unit.member), same)
    if isinstance(unit, Grouped):
        return total_weights(meter, unit.dice)
    if isinstance(unit, Product):
        (a, first), (b, second) = total_weights(meter, unit.left), total_weights(meter, unit.right)
        afford(meter, 5 * len(a) * len(b), len(a) * len(b), first * second)
        return tally(((x * y, v * w) for x, v in a for y, w in b), first * second)
    outcomes, total = unit_weights(meter, unit.member)
    afford(meter, 3 * len(outcomes), len(outcomes), total * total)
    again = sum(weight for face, weight in outcomes if face in unit.faces)
    pairs = [(face, w * (again + total * (face not in unit.faces))) for face, w in outcomes]
    return Weights(pairs, total * total)


def possible_faces(meter: Meter, pool: Dice) -> set[Any]:
    """Every result that a member of the pool might have."""
    faces: set[Any] = set()
    for _, unit, _ in pool.terms:
        if isinstance(unit, Die):
            meter.spend(len(unit.faces))
            faces.update(unit.faces)
        elif isinstance(unit, Kept):
            faces |= possible_faces(meter, unit.pool)
        else:
            faces.update(dict(_one_roll(meter, unit).outcomes))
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
    if not pool.fewest <= len(results) <= pool.members:
        return False
    match pool.terms:
        case [(_, unit, count)] if not isinstance(unit, Kept):
            if isinstance(unit, Extra) and not chains.can_show(unit, count, results):
                return False
            return possible_faces(meter, pool).issuperset(results)
    return any(members == results for members, _ in member_weights(meter, pool).outcomes)


def scored(meter: Meter, pool: Dice, score: Score, cuts: Cuts = ()) -> Weights:
    """The weights of the sum of a score for each member."""
    if not cuts:
        each = ((_unit_scored(meter, unit, score), count) for _, unit, count in pool.terms)
        return sums.add_all(meter, _held(meter, each))
    pool, cuts = uncut(pool, cuts)
    if _has_kept(pool):
        outcomes, total = member_weights(meter, pool, cuts)
        meter.spend(sum(len(members) + 3 for members, _ in outcomes))
        return tally(((sum(map(score, members)), w) for members, w in outcomes), total)
    groups, (falling, at_an_end) = _rolls_of(meter, pool), _nearer_end(pool, cuts)
    if at_an_end == 1:
        return pools.extreme(meter, groups, score, falling)
    is_alike = at_an_end and len(groups) == 1
    if is_alike and (found := pools.from_an_end(meter, *groups[0], at_an_end, score, falling)):
        return found
    scores = {face: score(face) for one, _ in groups for face, _ in one.outcomes}
    return pools.kept_total(meter, _hands(meter, pool, groups, cuts, falling), scores)


def scored_at_random(meter: Meter, pool: Dice, scores: Mapping[Any, Weights]) -> Weights:
    """As `scored`, where each member draws its score from the weights for its face."""
    kinds = list(dict.fromkeys(scores.values()))
    # How many members have each kind of score rides in the digits of one number.
    base = pool.members + 1
    meter.spend(len(kinds) ** 2)
    places = {kind: base**position for position, kind in enumerate(kinds)}

    def total(counts: int) -> Weights:
        meter.spend(len(kinds) * (3 + meter.weigh(counts)))
        shown = ((kind, counts // place % base) for kind, place in places.items())
        return sums.add_all(meter, [group for group in shown if group[1]])

    def one(unit: Unit) -> Weights:
        outcomes, ways = _unit_scored(meter, unit, lambda face: places[scores[face]])
        return sums.mixture(meter, ((total(counts), w) for counts, w in outcomes), ways)

    return sums.add_all(meter, _held(meter, ((one(u), count) for _, u, count in pool.terms)))


def member_weights(meter: Meter, pool: Dice, cuts: Cuts = ()) -> Weights:
    """The weights of `rolls(pool)`: tuples, each high to low."""
    pool, cuts = uncut(pool, cuts)
    if not _has_kept(pool):
        groups, (falling, at_an_end) = _rolls_of(meter, pool), _nearer_end(pool, cuts)
        if at_an_end == 1:
            return pools.extreme(meter, groups, lambda face: (face,), falling)
        return pools.kept_members(meter, _hands(meter, pool, groups, cuts, falling), falling)
    joined = Weights([((), 1)], 1)
    for factor, unit, count in pool.terms:
        if isinstance(unit, Kept):
            parts = [member_weights(meter, unit.pool, (unit.cut,))] * count
        else:
            parts = [member_weights(meter, Dice(((factor, unit, count),)))]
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
    return mapped(joined, lambda members: cut(members, cuts))


def _one_roll(meter: Meter, unit: Unit) -> Weights:
    """The weights of one of the members that the unit gives a pool."""
    return unit_weights(meter, unit.member if isinstance(unit, Extra) else unit)


def _rolls_of(meter: Meter, pool: Dice) -> Groups:
    return _held(meter, ((_one_roll(meter, unit), count) for _, unit, count in pool.terms))


def _unit_scored(meter: Meter, unit: Unit, score: Score) -> Weights:
    if isinstance(unit, Kept):
        return scored(meter, unit.pool, score, (unit.cut,))
    if isinstance(unit, Die):
        meter.spend(10 + 5 * len(unit.faces))
        return tally(zip(map(score, unit.faces), repeat(1)), len(unit.faces))
    one = _one_roll(meter, unit)
    if isinstance(unit, Extra):
        return chains.total(meter, unit, one, score)
    return mapped(one, score)


def _has_kept(pool: Dice) -> bool:
    """Dice that were kept from a larger pool aren't independent."""
    return any(isinstance(unit, Kept) for _, unit, _ in pool.terms)


def uncut(pool: Dice, cuts: Cuts) -> tuple[Dice, Cuts]:
    match pool.terms:
        case [(_, Kept() as kept, 1)]:
            return uncut(kept.pool, (kept.cut, *cuts))
    return pool, cuts


def _nearer_end(pool: Dice, cuts: Cuts) -> tuple[bool, int]:
    """Whether the kept dice are nearer the top; and how many, if they are always at that end."""
    kept = cut(range(size := pool.members), cuts)
    is_at_an_end = pool.fewest == size and (not kept.start or kept.stop == size)
    return kept.stop <= size - kept.start, len(kept) if is_at_an_end else 0


def hands(meter: Meter, pool: Dice, falling: bool) -> Weights:
    """The hands that the pool may start as. There are several only if it adds or keeps dice."""
    pool, cuts = uncut(pool, ())
    if not _has_kept(pool):
        return _hands(meter, pool, _rolls_of(meter, pool), cuts, falling)
    # Dice that were kept aren't independent, so each roll is a hand of one-faced dice.
    listed, total = member_weights(meter, pool, cuts)
    faces = sorted({face for members, _ in listed for face in members})
    meter.spend(len(listed) * (20 + len(faces)))
    sizes = [(tuple(map(Counter(members).__getitem__, faces)), w) for members, w in listed]
    deck = Deck(meter, [Weights([(face, 1)], 1) for face in faces], falling)
    return deck.starting_hands(meter, Weights(sizes, total), ())


def _hands(meter: Meter, pool: Dice, groups: Groups, cuts: Cuts, falling: bool) -> Weights:
    """As `hands`, for a pool of independent dice. `groups` has one roll of each of its terms."""
    # Past the number that is kept from one end, more dice that are all alike change nothing.
    enough = _kept_from_an_end(cuts[0]) if cuts else None
    sorts: list[Weights] = []
    sizes: list[tuple[tuple[int, ...], int]] = [((), 1)]
    total = 1
    for (_, unit, _), (one, count) in zip(pool.terms, groups, strict=True):
        if isinstance(unit, Extra):
            sorts += chains.split(unit, one)
            most = enough if len(unit.triggers) == 1 else None
            more, ways = chains.counts(meter, unit, one, count, most)
        else:
            sorts.append(one)
            more, ways = [((count,), 1)], 1
        pairs, total = len(sizes) * len(more), total * ways
        afford(meter, pairs * (20 + len(sorts)), pairs, total)
        sizes = [(a + b, v * w) for a, v in sizes for b, w in more]
    return Deck(meter, sorts, falling).starting_hands(meter, Weights(sizes, total), cuts)


def _kept_from_an_end(kept: slice) -> int | None:
    start: int = kept.start
    stop: int | None = kept.stop
    return -start if start < 0 else stop if stop and stop > 0 else None
