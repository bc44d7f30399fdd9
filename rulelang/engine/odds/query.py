"""What compiled odds code calls as it runs: weights for each draw, and upkeep of its tables."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import accumulate
from math import gcd, lcm
from typing import Any, NoReturn

from rulelang.diagnostics import Fault
from rulelang.dice import dealing, sums, weights
from rulelang.dice.dealing import Hand
from rulelang.dice.packing import Packing
from rulelang.dice.sums import Weights
from rulelang.dice.values import Dice
from rulelang.engine.codegen.runtime import Failure
from rulelang.limits import SHORT, Limits, Meter, OverLimit

#: From situation to weight.
Table = dict[Any, Any]
#: A table, and the total that its weights are out of.
Share = tuple[Table, int]
#: A failure keeps its traceback, and with that its routine's values.
_CAUGHT_COST = 2000


class Query(Meter):
    """One exact question. Nothing that it works out outlives it."""

    __slots__ = ("_remembered", "held", "known", "numbers")
    # Lists stay in the tables, so they pay for their memory as well as their time.
    item_cost = 2.0
    #: In a fight, each situation's number.
    numbers: dict[Any, int]

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.limit = "work"
        self.left = self.granted = limits.work
        #: The situations that are waiting in tables.
        self.held = 0
        self.known: dict[Any, Any] = {}
        self._remembered = 0

    # Tables

    def begin(self, steps: int, cost: int, total: int, width: int) -> int:
        """Pays for a stage, and says how many situations it may make."""
        if total < SHORT and width < 16:
            self.left -= 10 + steps * cost
            if self.left >= 0:
                return self.limits.states - self.held
        self.spend(10 + steps * self.rate(cost, total))
        return self.room(total, width) - self.held

    def rate(self, cost: int, total: int) -> int:
        """The cost of one step, with what long weights add to it."""
        return cost if total < SHORT else cost + self.weigh(total) * (2 + self.weigh(total) // 4)

    def crowded(self) -> NoReturn:
        raise OverLimit(self.limits, "states")

    def give(self, waiting: Share | None, table: Table, total: int) -> Share:
        """Adds a table to the one that is waiting for the same stage."""
        if waiting:
            other, other_total = waiting
            self.held -= len(other)
            if len(other) > len(table):
                table, total, other, other_total = other, other_total, table, total
            if total % other_total:
                total = self.rescale(total, other_total, table)
            factor = total // other_total
            self.spend(len(other) * (2 + self.weigh(total)))
            for state, weight in other.items():
                table[state] = table.get(state, 0) + weight * factor
        self.held += len(table)
        return table, total

    def rescale(self, total: int, other: int, *tables: Table) -> int:
        """Brings the tables from `total` to a total that `other` divides too."""
        common = lcm(total, other)
        factor = common // total
        for table in tables:
            self.spend(len(table) * (2 + self.weigh(common)))
            for state, weight in table.items():
                table[state] = weight * factor
        return common

    def remember(self, key: Any, found: Any) -> Any:
        bulk = 4 + len(found[0]) * (1 + (found[1].bit_length() >> 10))
        self._remembered += bulk
        if self._remembered > self.limits.states // 2:
            self.known.clear()
            self._remembered = bulk
        self.known[key] = found
        return found

    # Draws

    def roll(self, dice: Dice) -> Weights:
        if 0 < dice.sides <= 20:
            return weights.total_weights(self, dice)
        found: Weights = self.known.get(dice) or self.remember(
            dice, weights.total_weights(self, dice)
        )
        return found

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
        values: Any
        running: Any
        if total := dice.sides:
            values, running = range(dice.bonus + 1, dice.bonus + 1 + total), range(total + 1)
        else:
            key = ("split", dice)
            values, total, running = self.known.get(key) or self.remember(key, self._running(dice))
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
        key = "hand", pool, falling
        found: Weights = self.known.get(key) or self.remember(
            key, dealing.hands(self, pool, falling)
        )
        return found

    def deal_face(self, hand: Hand | None, face: Any) -> Any:
        """How many of the hand's dice show the face, and the hand that is left."""
        if not hand or hand.face != face:
            return (((0, hand), 1),), 1
        return self.known.get(hand) or self.remember(hand, dealing.next_face(self, hand))

    def deal_die(self, hand: Any) -> Any:
        """Whether there is another die, its face, and what is left, which may be a `Run`."""
        if not hand:
            return (((False, None, None), 1),), 1
        key = "die", hand
        if key in self.known:
            return self.known[key]
        runs = (
            ([(hand, 1)], 1)
            if type(hand) is tuple
            else dealing.next_run(self, hand, self.deal_face)
        )
        dealt = [
            ((True, face, (count - 1, face, rest) if count > 1 else rest), weight)
            for (count, face, rest), weight in runs[0]
        ]
        return self.remember(key, (dealt, runs[1]))

    def tally(self, one_die: Callable[..., Share], totals: int, pool: Dice, *args: Any) -> Weights:
        """The weights of some totals, from the odds of what a die adds for each face."""
        if not pool.members:
            return _zeros(totals)
        faces = weights.possible_faces(self, pool)
        self.spend(10 * len(faces))
        gains = {face: self._gain(one_die, totals, pool, args, face) for face in faces}
        if not totals:
            return _zeros(0)
        packing = None
        if totals > 1:
            absent = [(0,) * totals] * (pool.fewest < pool.members)
            rows = [row for table, _ in gains.values() for row in table]
            packing = Packing(self, rows + absent, pool.members)
        pack = packing.pack if packing else int
        if all(len(table) == 1 for table, _ in gains.values()):
            scores = {face: pack(row) for face, (table, _) in gains.items() for row in table}
            found = weights.scored(self, pool, scores.__getitem__)
        else:
            drawn = {
                face: Weights(tuple(sorted((pack(row), w) for row, w in table.items())), total)
                for face, (table, total) in gains.items()
            }
            found = weights.scored_at_random(self, pool, drawn)
        return packing.unpack(found) if packing else found

    def _gain(
        self, one_die: Callable[..., Share], totals: int, pool: Dice, args: Any, face: Any
    ) -> Share:
        share = self._caught(one_die, *args, face)
        if not isinstance(share, Fault):
            return share
        # A face that is always dropped can't fail.
        if weights.scored(self, pool, lambda shown: int(shown == face)).outcomes[-1][0]:
            raise share
        return dict(_zeros(totals).outcomes), 1

    def _caught(self, routine: Callable[..., Share], *args: Any) -> Share | Fault:
        held = self.held
        try:
            return routine(self, *args)
        except OverLimit:
            raise
        except Fault as fault:
            self.held = held
            self.spend(_CAUGHT_COST)
            return fault

    def attempt(self, routine: Callable[..., Share], results: int, *args: Any) -> Weights:
        share = self._caught(routine, *args)
        if not isinstance(share, Fault):
            return self.weights_of(share)
        row = (*(None,) * (results - 1), Failure(share))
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

    def _running(self, dice: Dice) -> tuple[tuple[Any, ...], int, list[int]]:
        outcomes, total = self.roll(dice)
        values, each = zip(*outcomes, strict=True)
        return values, total, [0, *accumulate(each)]

    def weights_of(self, share: Share) -> Weights:
        """A called routine's odds, in lowest terms."""
        table, total = share
        self.spend(5 + len(table) * (2 if total < SHORT else 2 + self.weigh(total) ** 2))
        common = gcd(*table.values())
        if common == 1:
            return Weights(list(table.items()), total)
        return Weights([(row, weight // common) for row, weight in table.items()], total // common)

    def repeat(
        self, one_pass: Callable[..., Share], totals: int, count: int, *args: Any
    ) -> Weights:
        """What `count` passes add to some totals, from the odds of what one pass adds."""
        if not count:
            return _zeros(totals)
        outcomes, total = self.weights_of(one_pass(self, *args))
        if totals == 1:
            return sums.repeat(self, Weights(sorted(outcomes), total), count)
        packing = Packing(self, (row for row, _ in outcomes), count)
        packed = sorted((packing.pack(row), weight) for row, weight in outcomes)
        return packing.unpack(sums.repeat(self, Weights(packed, total), count))

    def convolve(
        self, table: Table, total: int, drawn: Weights, column: int | None, signs: tuple[int, int]
    ) -> Share:
        """Adds a draw to one value of each situation; with no column, that is all of it."""
        own, sign = signs
        added = Weights(sorted([(value * sign, w) for value, w in drawn[0]]), drawn[1])
        if column is None:
            held = Weights(sorted([(value * own, w) for value, w in table.items()]), total)
            return dict(sums.add(self, held, added).outcomes), total * added.total
        groups: dict[tuple[Any, Any], list[tuple[int, int]]] = {}
        for state, w in table.items():
            groups.setdefault((state[:column], state[column + 1 :]), []).append(
                (state[column] * own, w)
            )
        made: Table = {}
        for (before, after), group in groups.items():
            group.sort()
            outcomes = sums.add(self, Weights(group, total), added).outcomes
            made.update([((*before, value, *after), w) for value, w in outcomes])
            width = len(before) + len(after)
            if len(made) > self.begin(
                len(outcomes) + len(group), 4 + width // 2, total * added.total, width
            ):
                self.crowded()
        return made, total * added.total


def _zeros(totals: int) -> Weights:
    return Weights([(0 if totals == 1 else (0,) * totals, 1)], 1)
