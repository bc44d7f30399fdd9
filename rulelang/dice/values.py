"""What dice are, how they are written, and how they roll."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from hashlib import blake2b
from typing import Any

from attrs import field, frozen

#: `random.Random.random`, the one method whose results Python promises never to change.
Random = Callable[[], float]


class Tray(list[str]):
    """Each die as it fell, in words, when a trace wants them."""

    def throw(self, die: Die, random: Random) -> int:
        """Which side comes up, from 0."""
        return int(random() * len(die.faces))

    def examine(self, again: bool) -> None:
        """The dice so far have decided whether one is rolled again."""


Shown = Tray | None


@frozen(cache_hash=True)
class Die:
    #: Low to high. A face may repeat.
    faces: Sequence[Any]
    #: How to write each face, for faces that aren't numbers.
    labels: tuple[str, ...] | None = None
    #: About how many characters its faces take to write.
    size: int = field(default=0, eq=False)
    #: No face is further from zero than this.
    reach: Any = field(init=False, eq=False)

    @reach.default
    def _reach(self) -> Any:
        return 0 if self.labels else max(-self.faces[0], self.faces[-1])

    def sample(self, random: Random, shown: Shown) -> Any:
        if shown is None:
            return self.faces[int(random() * len(self.faces))]
        side = shown.throw(self, random)
        shown.append(self.labels[side] if self.labels else str(self.faces[side]))
        return self.faces[side]

    def notation(self, count: str) -> str:
        faces = self.faces
        if isinstance(faces, range) and faces.start == 1 and len(faces) not in (66, 666):
            return f"{count}d{len(faces)}"
        if faces == range(-1, 2):
            return f"{count}dF"
        if isinstance(faces, range):
            return _copies(count, f"die({faces[0]} to {faces[-1]})")
        return _copies(count, f"die([{', '.join(self.labels or map(str, faces))}])")


@frozen(cache_hash=True)
class Rerolled:
    member: Member
    faces: frozenset[Any]
    written_faces: str = field(eq=False)

    def sample(self, random: Random, shown: Shown) -> Any:
        start = len(shown) if shown else 0
        result = self.member.sample(random, shown)
        if shown is not None:
            shown.examine(result in self.faces)
        if result in self.faces:
            result = self.member.sample(random, shown)
            if shown is not None:
                shown[start:] = [" then ".join(shown[start:])]
        return result

    def notation(self, count: str) -> str:
        return f"reroll({self.member.notation(count)}, {self.written_faces})"


@frozen(cache_hash=True)
class Chain:
    """A member that is rolled again each time it shows a trigger, at most `times` times."""

    member: Member
    triggers: frozenset[Any]
    times: int
    #: The triggers as they follow `on =`. Empty for the top face alone.
    written_triggers: str = field(eq=False)

    def sample_each(self, random: Random, shown: Shown) -> list[Any]:
        results = [self.member.sample(random, shown)]
        while results[-1] in self.triggers and len(results) <= self.times:
            if shown is not None:
                shown.examine(True)
            results.append(self.member.sample(random, shown))
        if shown is not None and len(results) <= self.times:
            shown.examine(False)
        return results

    def call(self, function: str, pool: str) -> str:
        times = f", {self.times}" * (self.times != EXPLOSIONS)
        on = self.written_triggers and f", on = {self.written_triggers}"
        return f"{function}({pool}{times}{on})"


@frozen(cache_hash=True)
class Exploded(Chain):
    """The rolls add up to one member of the pool."""

    def sample(self, random: Random, shown: Shown) -> Any:
        start = len(shown) if shown else 0
        total = sum(self.sample_each(random, shown))
        if shown is not None:
            shown[start:] = ["+".join(shown[start:])]
        return total

    def notation(self, count: str) -> str:
        inner = self.member.notation(count)
        is_usual = self.times == EXPLOSIONS and not self.written_triggers
        return f"{inner}!!" if is_usual and inner.isalnum() else self.call("explode", inner)


@frozen(cache_hash=True)
class Extra(Chain):
    """Each of the rolls is a member of the pool, whose size therefore varies."""

    def sample(self, random: Random, shown: Shown) -> Any:
        return sum(self.sample_each(random, shown))

    def notation(self, count: str) -> str:
        return self.call("extra_dice", self.member.notation(count))


@frozen(cache_hash=True)
class Grouped:
    """Any dice, acting as one member of a pool."""

    dice: Dice

    def sample(self, random: Random, shown: Shown) -> Any:
        start = len(shown) if shown else 0
        total = self.dice.sample(random, shown)
        if shown is not None:
            shown[start:] = [f"{total} ({', '.join(shown[start:])})"]
        return total

    def notation(self, count: str) -> str:
        return f"dice({count or 1}, {_operand(self.dice)})"


@frozen(cache_hash=True)
class Successes:
    pool: Dice
    at_least: Any

    def sample(self, random: Random, shown: Shown) -> int:
        return sum(result >= self.at_least for result in self.pool.sample_each(random, shown))

    def notation(self, count: str) -> str:
        return _copies(count, f"successes({_operand(self.pool)}, {self.at_least})")


@frozen(cache_hash=True)
class Kept:
    """A slice of a pool's members, high to low.

    It counts from the low end, or leaves `stop` open, only if the pool's size varies.
    """

    pool: Dice
    start: int
    stop: int | None

    @property
    def cut(self) -> slice:
        return slice(self.start, self.stop)

    def sample_each(self, random: Random, shown: Shown) -> tuple[Any, ...]:
        return self.pool.sample_each(random, shown)[self.start : self.stop]

    def sample(self, random: Random, shown: Shown) -> Any:
        return sum(self.sample_each(random, shown))

    def notation(self, count: str) -> str:
        text, start, stop = str(self.pool), self.start, self.stop
        if stop is None:
            text = f"{'keep_lowest' if start < 0 else 'drop_highest'}({text}, {abs(start)})"
        elif stop < 0:
            text = f"drop_lowest({text}, {-stop})"
        else:
            short = text.rstrip("!").isalnum()
            if stop < self.pool.members:
                text = f"{text}kh{stop}" if short else f"keep_highest({text}, {stop})"
            if start:
                kept = stop - start
                text = f"{text}kl{kept}" if short else f"keep_lowest({text}, {kept})"
        return " + ".join([text] * int(count or 1))


@frozen(cache_hash=True)
class Product:
    left: Dice
    right: Dice

    def sample(self, random: Random, shown: Shown) -> Any:
        return self.left.sample(random, shown) * self.right.sample(random, shown)

    def notation(self, count: str) -> str:
        return " + ".join([f"({self.left}) * ({self.right})"] * int(count or 1))


Member = Die | Rerolled | Exploded | Grouped | Successes
Unit = Member | Extra | Kept | Product
#: `(factor, unit, count)`: the sum of `count` separate rolls of the unit, times the factor.
Term = tuple[int, Unit, int]

_SEVERAL = (Kept, Extra)

#: How often an exploding die may roll again, unless the rules say otherwise.
EXPLOSIONS = 10


class Dice:
    """A recipe for a roll: some terms and a flat bonus. Immutable; `building` makes them."""

    __slots__ = (
        *("_fingerprint", "_hash", "_text", "bonus", "size", "cost", "count", "depth", "is_pool"),
        *("fewest", "members", "numeric", "reach", "sides", "terms", "twin_sides"),
    )

    def __init__(self, terms: tuple[Term, ...], bonus: Any = 0) -> None:
        self.terms, self.bonus = terms, bonus
        self._hash, self._fingerprint, self._text = 0, b"", ""
        reach, is_pool, numeric = abs(bonus), not bonus, True
        size, cost = 1 + reach.bit_length() // 3, 4
        dice = depth = fewest = members = sides = 0
        for factor, unit, count in terms:
            its_dice, its_cost, its_depth, its_reach, is_numeric, its_size = _measure(unit)
            least = most = 1
            if type(unit) is Die:
                is_plain = factor == len(terms) == 1 and type(unit.faces) is range
                sides = len(unit.faces) if is_plain and unit.faces[0] == 1 else 0
            elif type(unit) is Extra:
                most = unit.times + 1
            elif type(unit) is Kept:
                pool, cut, its_size = unit.pool, unit.cut, its_size * count
                least, most = len(range(pool.fewest)[cut]), len(range(pool.members)[cut])
            elif type(unit) is Product:
                its_size, is_pool = its_size * count, False
            if factor != 1:
                its_size += abs(factor).bit_length() // 3
                its_reach, is_pool = abs(factor) * its_reach, False
            if its_depth > depth:
                depth = its_depth
            numeric = numeric and is_numeric
            size += its_size
            dice += count * its_dice
            cost += count * its_cost
            reach += count * its_reach
            fewest += count * least
            members += count * most
        self.count, self.depth, self.numeric, self.is_pool = dice, depth, numeric, is_pool
        #: About how many characters it takes to write.
        self.size: int = size
        #: The most members that it can have as a pool, and the fewest.
        self.members: int = members
        self.fewest: int = fewest
        #: The most work that one roll can take.
        self.cost = cost
        #: No total is further from zero than this.
        self.reach = reach
        #: For one ordinary die plus a bonus, its sides; otherwise 0. Then the same for two.
        self.sides, self.twin_sides = sides * (dice == 1), sides * (dice == 2)

    def sample(self, random: Random, shown: Shown = None) -> Any:
        if not self.numeric:
            return self.sample_each(random, shown)[0]
        total = self.bonus
        for factor, unit, count in self.terms:
            for _ in range(count):
                total += factor * unit.sample(random, shown)
        return total

    def sample_each(self, random: Random, shown: Shown = None) -> tuple[Any, ...]:
        """Each member of the pool, high to low."""
        results: list[Any] = []
        for _, unit, count in self.terms:
            for _ in range(count):
                if isinstance(unit, _SEVERAL):
                    results += unit.sample_each(random, shown)
                else:
                    results.append(unit.sample(random, shown))
        results.sort(reverse=True)
        return tuple(results)

    def __eq__(self, other: object) -> bool:
        if self is other or not isinstance(other, Dice) or hash(self) != hash(other):
            return self is other
        if self.size < 50 and self.terms == other.terms:
            return bool(self.bonus == other.bonus)
        return self.fingerprint() == other.fingerprint()

    def fingerprint(self) -> bytes:
        """Lets even the largest dice be compared at a fixed cost."""
        if not self._fingerprint:
            terms = sorted((factor, count, _identity(unit)) for factor, unit, count in self.terms)
            self._fingerprint = blake2b(repr((terms, self.bonus)).encode()).digest()
        return self._fingerprint

    def __hash__(self) -> int:
        if not self._hash:
            # The order of terms is the author's, and doesn't count in comparisons.
            terms = self.terms
            self._hash = hash((terms if len(terms) < 2 else frozenset(terms), self.bonus))
        return self._hash

    def __lt__(self, other: Dice) -> bool:
        """Any fixed order will do: it only sorts results for display."""
        return (self.reach, str(self)) < (other.reach, str(other))

    def __str__(self) -> str:
        self._text = self._text or self._notation()
        return self._text

    def _notation(self) -> str:
        parts = []
        for factor, unit, count in self.terms:
            text = unit.notation("" if count == 1 else str(count))
            if factor != 1 and (
                isinstance(unit, Product) or (count > 1 and isinstance(unit, Kept))
            ):
                text = f"({text})"
            parts.append((factor < 0, text if abs(factor) == 1 else f"{abs(factor)} * {text}"))
        if self.bonus or not parts:
            parts.append((self.bonus < 0, str(abs(self.bonus))))
        (negative, first), *rest = parts
        signed = [f" {'-' if minus else '+'} {text}" for minus, text in rest]
        return "-" * negative + first + "".join(signed)

    def __repr__(self) -> str:
        return f"<Dice {self}>"


def _copies(count: str, text: str) -> str:
    return f"dice({count}, {text})" if count else text


def _operand(dice: Dice) -> str:
    """A dice function refuses a bare number, so no dice at all are written `0d6`."""
    return str(dice) if dice.terms else f"0d6 + {dice.bonus}".removesuffix(" + 0")


def _identity(unit: Unit) -> str:
    match unit:
        case Die():
            return unit.notation("")
        case Rerolled(member, _, written):
            return f"reroll({_identity(member)}, {written})"
        case Chain(member):
            return unit.call(type(unit).__name__, _identity(member))
        case Product(left, right):
            return f"product{left.fingerprint(), right.fingerprint()}"
        case Grouped(inner):
            return f"group{inner.fingerprint()!r}"
        case Kept(inner, start, stop):
            return f"keep{inner.fingerprint(), start, stop}"
        case Successes(inner, at_least):
            return f"successes{inner.fingerprint(), str(at_least)}"


def _measure(unit: Unit) -> tuple[int, int, int, Any, bool, int]:
    """A unit's dice, cost, depth and reach, whether its results are numbers, and its size."""
    if isinstance(unit, Die):
        return 1, 3, 0, unit.reach, not unit.labels, 6 + unit.size
    if isinstance(unit, Product):
        left, right = unit.left, unit.right
        count, depth = left.count + right.count, max(left.depth, right.depth) + 1
        size = 10 + left.size + right.size
        return count, left.cost + right.cost, depth, left.reach * right.reach, True, size
    if isinstance(unit, (Grouped, Kept, Successes)):
        inner = unit.dice if isinstance(unit, Grouped) else unit.pool
        reach, numeric = (
            (inner.members, True) if isinstance(unit, Successes) else (inner.reach, inner.numeric)
        )
        return inner.count or 1, inner.cost * 2, inner.depth + 1, reach, numeric, 10 + inner.size
    dice, cost, depth, reach, numeric, size = _measure(unit.member)
    if isinstance(unit, Rerolled):
        return dice, 2 * cost + 3, depth + 1, reach, numeric, 10 + size + len(unit.written_faces)
    rolls, size = unit.times + 1, 10 + size + len(unit.written_triggers)
    dice *= rolls if isinstance(unit, Extra) else 1
    return dice, rolls * (cost + 1) + 3, depth + 1, rolls * reach, numeric, size
