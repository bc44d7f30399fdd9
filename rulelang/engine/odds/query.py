"""What compiled odds code calls as it runs for the weights of each draw."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from itertools import accumulate
from operator import eq, mul
from typing import Any

from rulelang.diagnostics import Fault
from rulelang.dice import contests, dealing, weights
from rulelang.dice.dealing import Hand, Run
from rulelang.dice.packing import Packing, repeat_rows
from rulelang.dice.sums import Weights
from rulelang.dice.values import Dice, Die
from rulelang.engine.codegen.runtime import Failure
from rulelang.engine.odds.tables import Share, Tables, zeros
from rulelang.limits import OverLimit

#: A failure keeps its traceback, and with that its routine's values.
_CAUGHT_COST = 2000
#: One or two dice with no more sides are quicker to list than to remember.
_FEW_SIDES = 20
_FACES = tuple((face, 1) for face in range(1, 2 * _FEW_SIDES + 1))
_RISING = tuple(range(1, _FEW_SIDES + 1))


class Query(Tables):
    """One exact question. Nothing that it works out outlives it."""

    __slots__ = ()

    def roll(self, dice: Dice) -> Any:
        if 0 < (sides := dice.sides) <= _FEW_SIDES:
            self.left -= 2 * sides
            if 0 <= (bonus := dice.bonus) <= _FEW_SIDES:
                return _FACES[bonus : bonus + sides], sides
            return [(face + bonus, 1) for face in _RISING[:sides]], sides
        if 1 < (sides := dice.twin_sides) <= _FEW_SIDES:
            self.left -= 4 * sides
            ways = _RISING[:sides] + _RISING[sides - 2 :: -1]
            return list(enumerate(ways, dice.bonus + 2)), sides * sides
        return self.known.get(dice) or self.remember(dice, weights.total_weights(self, dice))

    def rolls(self, pool: Dice) -> Weights:
        key = ("rolls", pool)
        found: Weights = self.known.get(key) or self.remember(
            key, weights.member_weights(self, pool)
        )
        return found

    def chance(self, chance: int | Fraction) -> Weights:
        top, bottom = chance.as_integer_ratio()
        return Weights([pair for pair in ((False, bottom - top), (True, top)) if pair[1]], bottom)

    def split(self, dice: Dice, below: Sequence[Any], above: Sequence[Any]) -> tuple[Any, int]:
        """One result stands for each run of those that are below, or above, the same lines."""
        if sides := dice.sides:
            faces = range(dice.bonus + 1, dice.bonus + 1 + sides)
            return self.cut((faces, sides, range(sides + 1)), below, above)
        key = ("split", dice)
        return self.cut(self.known.get(key) or self.remember(key, self.running(dice)), below, above)

    def cut(self, summed: Any, below: Sequence[Any], above: Sequence[Any]) -> tuple[Any, int]:
        """As `split`, from what `running` gives."""
        values, total, running = summed
        cuts = [len(values)]
        for line in below:
            cuts.append(bisect_left(values, line))
        for line in above:
            cuts.append(bisect_right(values, line))
        cuts.sort()
        outcomes, start = [], 0
        for stop in cuts:
            if stop > start:
                outcomes.append((values[start], running[stop] - running[start]))
                start = stop
        self.left -= 6 + 4 * len(cuts)
        return outcomes, total

    def deal_hand(self, pool: Dice, falling: bool) -> Weights:
        return weights.hands(self, pool, falling)

    def deal_face(self, hand: Hand | None, face: Any) -> Any:
        """How many of the hand's dice show the face, and the hand that is left."""
        if not hand or hand.face != face:
            return (((0, hand), 1),), 1
        return dealing.next_face(self, hand)

    def deal_die(self, hand: Hand | Run | None) -> Any:
        """Whether there is another die, its face, and what is left."""
        if not hand:
            return (((False, None, None), 1),), 1
        runs, ways = (
            ([(hand, 1)], 1)
            if isinstance(hand, tuple)
            else dealing.next_run(self, hand, self._faces)
        )
        return [
            ((True, face, (count - 1, face, rest) if count > 1 else rest), weight)
            for (count, face, rest), weight in runs
        ], ways

    def _faces(self, hand: Hand) -> Any:
        key = hand, hand.face
        return self.known.get(key) or self.remember(key, dealing.next_face(self, hand))

    def tally(self, one_die: Callable[..., Share], totals: int, pool: Dice, *args: Any) -> Weights:
        """The weights of some totals, from the odds of what a die adds for each face."""
        gains, held = {}, self.held
        faces = weights.possible_faces(self, pool)
        self.spend(10 * len(faces))
        for face in faces:
            try:
                gains[face] = one_die(self, *args, face)
            except Fault as fault:
                # A face that is always dropped can't fail.
                is_real = isinstance(fault, OverLimit)
                if is_real or weights.scored(self, pool, partial(eq, face)).outcomes[-1][0]:
                    raise
                self.held = held
                gains[face] = dict(zeros(totals).outcomes), 1
        if not (gains and totals):
            return zeros(totals)
        scores = rows = [row for table, _ in gains.values() for row in table]
        if totals > 1:
            (_, die, count), *others = pool.terms
            if type(die) is Die and len(rows) == len(gains) and not others:
                by_face, one = dict(zip(gains, rows, strict=True)), dict[Any, int]()
                for row in map(by_face.__getitem__, die.faces):
                    one[row] = one.get(row, 0) + 1
                return repeat_rows(self, one, len(die.faces), count)
            unlike = {*rows, (0,) * totals} if pool.fewest < pool.members else set(rows)
            packing = Packing(self, unlike, pool.members)
            scores = [packing.numbers[row] for row in rows]
        if len(rows) == len(gains):
            found = weights.scored(self, pool, dict(zip(gains, scores, strict=True)).__getitem__)
        else:
            packed = dict(zip(rows, scores, strict=True))
            drawn = {
                face: Weights(tuple(sorted((packed[row], w) for row, w in table.items())), total)
                for face, (table, total) in gains.items()
            }
            found = weights.scored_at_random(self, pool, drawn)
        return packing.unpack(found) if totals > 1 else found

    def contest(
        self, one: Callable[..., Share], totals: int, a: Dice, b: Dice, places: int, *args: Any
    ) -> Weights:
        """The weights of some totals, from what a place adds if it is won, tied or lost."""
        (win,), (tie,), (loss,) = (one(self, *args, sign)[0] for sign in (1, 0, -1))
        # How many places give each sort of gain rides in the digits of one number.
        digits = dict(zip(dict.fromkeys((loss, tie, win)), (0, 1, places + 1), strict=False))
        counts, total = contests.contest(
            self, a, b, places, (digits[win], digits[tie], digits[loss])
        )
        self.spend(len(counts) * 5 * (1 + totals))
        rows = list(digits) if totals > 1 else [(gain,) for gain in digits]
        found: dict[Any, int] = {}
        for number, weight in counts:
            third, second = divmod(number, places + 1)
            times = places - second - third, second, third
            row = tuple([sum(map(mul, times, column)) for column in zip(*rows, strict=True)])
            key = row if totals > 1 else row[0]
            found[key] = found.get(key, 0) + weight
        return Weights(list(found.items()), total)

    def attempt(self, routine: Callable[..., Share], results: int, *args: Any) -> Weights:
        held = self.held
        try:
            return self.weights_of(routine(self, *args))
        except OverLimit:
            raise
        except Fault as fault:
            self.held = held
            self.spend(_CAUGHT_COST)
            row = (*(None,) * (results - 1), Failure(fault))
            return Weights([(row if results > 1 else row[0], 1)], 1)

    def given(self, routine: Callable[..., Share], results: int, seen: int, *args: Any) -> Any:
        """A routine's odds; and for each row of its first results, the weights of the rest."""
        outcomes, total = self.weights_of(routine(self, *args))
        self.spend(5 * len(outcomes))
        groups: dict[Any, list[tuple[Any, int]]] = {}
        for row, weight in outcomes:
            row = row if results > 1 else (row,)
            rest = row[seen] if len(row) == seen + 1 else row[seen:]
            groups.setdefault(row[:seen], []).append((rest, weight))
        return outcomes, total, {k: Weights(g, sum(w for _, w in g)) for k, g in groups.items()}

    def running(self, dice: Dice) -> tuple[tuple[Any, ...], int, list[int]]:
        """The results, the total, and the weight below each result."""
        outcomes, total = weights.total_weights(self, dice)
        values, each = zip(*outcomes, strict=True)
        return values, total, [0, *accumulate(each)]
