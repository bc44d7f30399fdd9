"""The operations that make dice. Each takes a meter, and refuses dice past its limits."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any

from attrs import evolve

from rulelang.diagnostics import Fault
from rulelang.dice.extremes import unit_extremes
from rulelang.dice.values import (
    EXPLOSIONS,
    Dice,
    Die,
    Exploded,
    Extra,
    Grouped,
    Kept,
    Member,
    Product,
    Rerolled,
    Successes,
    Term,
    Unit,
)
from rulelang.dice.weights import unit_weights
from rulelang.limits import Meter, OverLimit
from rulelang.names import shorten

Describe = Callable[[Any], str]


def _dice(meter: Meter, terms: Iterable[Term], bonus: Any = 0) -> Dice:
    kept = [term for term in terms if term[0] and term[2]]
    if len(kept) > 1:
        counts: dict[tuple[int, Unit], int] = {}
        for factor, unit, count in kept:
            counts[factor, unit] = counts.get((factor, unit), 0) + count
        kept = [(*key, count) for key, count in counts.items()]
    return _checked(meter, Dice(tuple(kept), bonus))


def _single(meter: Meter, unit: Unit, count: int = 1) -> Dice:
    return _checked(meter, Dice(((1, unit, count),) if count else ()))


def _checked(meter: Meter, made: Dice) -> Dice:
    limits, digits = meter.limits, int(made.reach).bit_length() * 3 // 10
    meter.spend(30 + 30 * len(made.terms) + made.size)
    if made.size > 2 * limits.faces:
        raise OverLimit(limits, "faces")
    if made.count > limits.dice or made.depth > limits.nesting or digits > limits.digits:
        for limit, amount in (("dice", made.count), ("nesting", made.depth), ("digits", digits)):
            limits.check(limit, amount)
    return made


def constant(meter: Meter, value: int) -> Dice:
    return _dice(meter, [], value)


def standard(meter: Meter, count: int, sides: int | None) -> Dice:
    """`3d6`, or with no sides, Fate dice."""
    meter.limits.check("faces", sides or 3)
    return _single(meter, Die(range(1, sides + 1) if sides else range(-1, 2)), count)


def die(meter: Meter, faces: Sequence[Any], describe: Describe | None = None) -> Dice:
    """`describe` writes a face that isn't a number."""
    if not faces:
        raise Fault("die-without-faces", "A die needs at least one face.")
    meter.limits.check("faces", len(faces))
    meter.spend(20 * len(faces))
    if describe:
        ordered = tuple(sorted(faces))
        labels = _written(meter, ordered, describe)
        return _single(meter, Die(ordered, labels, sum(map(len, labels))))
    ordered = tuple(sorted(int(face) if face.denominator == 1 else face for face in faces))
    if isinstance(ordered[0], int):
        run = range(ordered[0], ordered[0] + len(ordered))
        if ordered == tuple(run):
            return _single(meter, Die(run))
    return _single(meter, Die(ordered, None, sum(map(len, _written(meter, ordered, str)))))


def _written(meter: Meter, faces: Sequence[Any], describe: Describe) -> tuple[str, ...]:
    """Faces that take long to write count as several."""
    labels, length = [], 0
    for face in faces:
        labels.append(describe(face))
        length += len(labels[-1])
        if length > 2 * meter.limits.faces:
            raise OverLimit(meter.limits, "faces")
    return tuple(labels)


def add(meter: Meter, left: Dice, right: Dice) -> Dice:
    return _dice(meter, left.terms + right.terms, left.bonus + right.bonus)


def net(meter: Meter, left: Dice, right: Dice, sign: int) -> Dice:
    """Two rolls as one, for their odds. Each has kept to the limits, so their sum needn't."""
    meter.spend(30 + 30 * len(left.terms + right.terms))
    signed = [(factor * sign, unit, count) for factor, unit, count in right.terms]
    return Dice((*left.terms, *signed), left.bonus + sign * right.bonus)


def add_bonus(meter: Meter, dice: Dice, bonus: int) -> Dice:
    return _checked(meter, Dice(dice.terms, dice.bonus + bonus)) if bonus else dice


def scale(meter: Meter, dice: Dice, by: int) -> Dice:
    if by == 1:
        return dice
    terms = ((factor * by, unit, count) for factor, unit, count in dice.terms)
    return _dice(meter, terms, dice.bonus * by)


def multiply(meter: Meter, left: Dice, right: Dice) -> Dice:
    if not left.terms:
        return scale(meter, right, left.bonus)
    if not right.terms:
        return scale(meter, left, right.bonus)
    return _single(meter, Product(left, right))


def copies(meter: Meter, count: int, dice: Dice) -> Dice:
    if count < 0:
        raise Fault(
            "negative-count",
            f"There can't be {count} dice.",
            "Hold the number of dice at 0 or more, with `max`.",
        )
    if dice.is_pool and len(dice.terms) == 1:
        _, unit, each = dice.terms[0]
        if each == 1 and not isinstance(unit, Kept):
            return _single(meter, unit, count)
    return grouped(meter, count, dice)


def grouped(meter: Meter, count: int, dice: Dice) -> Dice:
    """A pool in which each member is one whole roll of the dice."""
    return _single(meter, Grouped(dice), count)


def dice_of(meter: Meter, dice: Dice) -> Dice:
    return _dice(meter, dice.terms) if dice.bonus else dice


def require_pool(dice: Dice) -> Dice:
    if not dice.is_pool:
        extra = "flat bonus" if dice.bonus else "subtraction or product"
        raise Fault(
            "not-a-pool",
            f"`{shorten(str(dice))}` isn't a pool of dice: no one die owns its {extra}.",
            "`dice_of(...)` gives the dice alone, and `bonus_of(...)` the flat bonus."
            if dice.bonus
            else "Work on the dice first, and subtract or multiply afterwards.",
        )
    return dice


def require_total(dice: Dice) -> Dice:
    """For dice whose faces aren't numbers."""
    if dice.members != 1:
        raise Fault(
            "faces-have-no-total",
            f"These faces aren't numbers, so {dice.members} such dice have no total.",
            "For each die's result, use `rolls(...)` on one pool of them all. "
            "For the last in order, use `keep_highest(..., 1)`.",
        )
    return dice


def _require_count(count: int, verb: str) -> None:
    if count < 0:
        raise Fault(
            "negative-count",
            f"You can't {verb} {count} dice.",
            f"Hold the number to {verb} at 0 or more, with `max`.",
        )


def keep(meter: Meter, pool: Dice, count: int, highest: bool) -> Dice:
    _require_count(count, "keep")
    size = require_pool(pool).members
    if count >= size:
        return pool
    if not count:
        return _dice(meter, [])
    if pool.fewest < size:
        return _single(meter, Kept(pool, 0, count) if highest else Kept(pool, -count, None))
    start = 0 if highest else size - count
    match pool.terms:
        case [(_, Kept(inner, first), 1)] if inner.fewest == inner.members:
            pool, start = inner, start + first
    return _single(meter, Kept(pool, start, start + count))


def drop(meter: Meter, pool: Dice, count: int, highest: bool) -> Dice:
    _require_count(count, "drop")
    size = require_pool(pool).members
    if pool.fewest < size and 0 < count < size:
        return _single(meter, Kept(pool, count, None) if highest else Kept(pool, 0, -count))
    return keep(meter, pool, max(0, size - count), not highest)


def _each_member(
    meter: Meter, pool: Dice, function: str, wrap: Callable[[Member | Extra], Unit]
) -> Dice:
    terms: list[Term] = []
    for _, unit, count in require_pool(pool).terms:
        if isinstance(unit, Kept | Product):
            raise Fault(
                "already-dropped",
                f"`{shorten(str(pool))}` has already dropped some dice, so it is too late for "
                f"`{function}`.",
                f"Use `{function}` first, and keep dice afterwards.",
            )
        terms.append((1, wrap(unit), count))
    return _dice(meter, terms)


def reroll(meter: Meter, pool: Dice, faces: Sequence[Any], describe: Describe = str) -> Dice:
    meter.spend(10 * len(faces))
    unwanted = frozenset(faces)
    written = _listed(meter, unwanted, describe)
    has_fractions = Fraction in map(type, unwanted)

    def rerolled(unit: Member | Extra) -> Unit:
        if isinstance(unit, Extra):  # the added dice are rerolled too
            return evolve(unit, member=once_more(unit.member))
        return once_more(unit)

    def once_more(member: Member) -> Member:
        if not has_fractions:
            return Rerolled(member, unwanted, written)
        # A die that happens to have only whole faces couldn't be read back beside a fraction.
        shown = unwanted.intersection(dict(unit_weights(meter, member).outcomes))
        return Rerolled(member, shown, _listed(meter, shown, describe))

    return _each_member(meter, pool, "reroll", rerolled)


def explode(
    meter: Meter, pool: Dice, times: int = EXPLOSIONS, on: Sequence[Any] | None = None
) -> Dice:
    return _chained(meter, pool, times, on, "explode", Exploded)


def extra_dice(
    meter: Meter, pool: Dice, times: int = EXPLOSIONS, on: Sequence[Any] | None = None
) -> Dice:
    return _chained(meter, pool, times, on, "extra_dice", Extra)


def _chained(
    meter: Meter,
    pool: Dice,
    times: int,
    on: Sequence[Any] | None,
    function: str,
    chain: type[Exploded | Extra],
) -> Dice:
    if times < 0:
        raise Fault("negative-count", f"A die can't explode {times} times.")
    meter.limits.check("dice", times)
    meter.spend(10 * len(on or ()))
    named = frozenset(on or ())

    def chained(unit: Member | Extra) -> Unit:
        if isinstance(unit, Extra):
            raise Fault(
                "already-adds-dice",
                f"`{shorten(str(pool))}` already adds dice, so it is too late for `{function}`.",
                "Use only one of them, and give it all the faces, as in `on = 5 to 6`.",
            )
        top = unit.faces[-1] if isinstance(unit, Die) else unit_extremes(meter, unit)[1]
        if on is None:
            return chain(unit, frozenset([top]), times, "")
        faces = [face for face, _ in unit_weights(meter, unit).outcomes if face in named]
        if not faces:
            return unit
        written = "" if faces == [top] else _run_or_list(meter, faces)
        return chain(unit, frozenset(faces), times, written)

    return _each_member(meter, pool, function, chained)


def _run_or_list(meter: Meter, faces: Sequence[Any]) -> str:
    """Distinct numbers, low to high, as a formula would have them."""
    is_whole = all(face.denominator == 1 for face in faces)
    if is_whole and 0 < faces[-1] - faces[0] == len(faces) - 1:
        return f"{faces[0]} to {faces[-1]}"
    return _listed(meter, faces, str)


def _listed(meter: Meter, faces: Iterable[Any], describe: Describe) -> str:
    return f"[{', '.join(_written(meter, sorted(faces), describe))}]"


def successes(meter: Meter, pool: Dice, at_least: int | Fraction) -> Dice:
    return _single(meter, Successes(require_pool(pool), at_least))
