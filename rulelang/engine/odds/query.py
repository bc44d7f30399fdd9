"""What compiled odds code calls as it runs: weights for each draw, and upkeep of its tables."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from fractions import Fraction
from functools import partial
from itertools import accumulate, repeat
from math import gcd, lcm
from operator import eq, itemgetter
from typing import Any, NoReturn

from rulelang.diagnostics import Fault
from rulelang.dice import dealing, sums, weights
from rulelang.dice.dealing import Hand, Run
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
#: A die with no more sides is quicker to list than to remember.
_FEW_SIDES = 20
_ONES = (1,) * _FEW_SIDES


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
            self.spend(len(other) * (2 if total < SHORT else 2 + self.weigh(total)))
            for state, weight in other.items():
                table[state] = table.get(state, 0) + weight * factor
        self.held += len(table)
        return table, total

    def rescale(self, total: int, other: int, *tables: Table) -> int:
        """Brings the tables from `total` to a total that `other` divides too."""
        common = lcm(total, other)
        factor = common // total
        for table in tables:
            self.spend(len(table) * (2 if common < SHORT else 2 + self.weigh(common)))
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

    def roll(self, dice: Dice) -> Any:
        if 0 < (sides := dice.sides) <= _FEW_SIDES:
            self.left -= 2 * sides
            return list(enumerate(_ONES[:sides], dice.bonus + 1)), sides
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
        if len(below) + len(above) == 1:
            stop = bisect_left(values, below[0]) if below else bisect_right(values, above[0])
            if 0 < (under := running[stop]) < total:
                self.left -= 14
                return ((values[0], under), (values[stop], total - under)), total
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
        return dealing.hands(self, pool, falling)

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
        rows: list[Any] = []
        faces = weights.possible_faces(self, pool)
        self.spend(10 * len(faces))
        for face in faces:
            try:
                gains[face] = gain = one_die(self, *args, face)
            except Fault as fault:
                # A face that is always dropped can't fail.
                is_real = isinstance(fault, OverLimit)
                if is_real or weights.scored(self, pool, partial(eq, face)).outcomes[-1][0]:
                    raise
                self.held = held
                gains[face] = gain = dict(_zeros(totals).outcomes), 1
            rows += gain[0]
        if not (rows and totals):
            return _zeros(totals)
        if totals > 1 and len(rows) == len(gains) and pool.members < 5:
            by_face = dict(zip(gains, rows, strict=True))
            if few := weights.few_rows(self, pool, by_face):
                return few
        packing, scores = None, rows
        if totals > 1:
            unlike = {*rows, (0,) * totals} if pool.fewest < pool.members else set(rows)
            packing = Packing(self, unlike, pool.members)
            scores = list(map({row: packing.pack(row) for row in unlike}.__getitem__, rows))
        if len(rows) == len(gains):
            found = weights.scored(self, pool, dict(zip(gains, scores, strict=True)).__getitem__)
        else:
            packed = dict(zip(rows, scores, strict=True))
            drawn = {
                face: Weights(tuple(sorted((packed[row], w) for row, w in table.items())), total)
                for face, (table, total) in gains.items()
            }
            found = weights.scored_at_random(self, pool, drawn)
        return packing.unpack(found) if packing else found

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

    def iterate(
        self, one_pass: Callable[..., Share], results: int, count: int, *args: Any
    ) -> Weights:
        """As `repeat`, for one total, where each pass also hands a state to the next."""
        fixed, table, total = args[: 1 - results], {args[1 - results :]: {0: 1}}, 1
        this_loop = object()
        for _ in range(count):
            made: dict[Any, Table] = defaultdict(dict)
            scale, size = 1, 0
            for state, sums_so_far in table.items():
                outcomes, ways = self.known.get(key := (this_loop, state)) or self.remember(
                    key, self.weights_of(one_pass(self, *fixed, *state))
                )
                if scale % ways:
                    scale = self.rescale(scale, ways, *made.values())
                steps = len(outcomes) * (2 + len(sums_so_far))
                room = self.begin(steps, 2, total * scale, results)
                for row, weight in outcomes:
                    gain, into = row[0], made[row[1:]]
                    weight *= scale // ways
                    size -= len(into)
                    for value, w in sums_so_far.items():
                        value += gain
                        into[value] = into[value] + w * weight if value in into else w * weight
                    size += len(into)
                    if size + 2 * len(made) > room:
                        self.crowded()
            table, total = made, total * scale
        rows = [((n, *state), w) for state, each in table.items() for n, w in each.items()]
        return Weights(rows, total)

    def convolve(
        self, table: Table, total: int, drawn: Weights, column: int | None, signs: tuple[int, int]
    ) -> Share:
        """Adds a draw to one value of each situation; with no column, that is all of it."""
        own, sign = signs
        outcomes, size = drawn
        if sign < 0:
            outcomes = [(-value, w) for value, w in outcomes]
        if column is None:
            values = table.items() if own > 0 else [(-v, w) for v, w in table.items()]
            return self._added(values, total, outcomes, size), total * size
        width, made = len(next(iter(table))), dict[Any, Any]()
        if (pairs := len(table) * len(outcomes)) <= sums.FEW_PAIRS:
            room = self.begin(pairs, 4 + width // 2, total * size, width)
            for state, w in table.items():
                row, held = list(state), state[column] * own
                for value, weight in outcomes:
                    row[column] = held + value
                    key = tuple(row)
                    made[key] = made.get(key, 0) + w * weight
            return (made, total * size) if len(made) <= room else self.crowded()
        others, groups = itemgetter(*(n for n in range(width) if n != column)), defaultdict(list)
        for state, w in table.items():
            groups[others(state)].append((state[column] * own, w))
        for rest, group in groups.items():
            summed = self._added(group, total, outcomes, size)
            columns: list[Any] = list(map(repeat, rest)) if width > 2 else [repeat(rest)]
            columns.insert(column, summed)
            made.update(zip(zip(*columns), summed.values()))  # noqa: B905
            steps = len(summed) + len(group)
            if len(made) > self.begin(steps, 3 + width // 2, total * size, width):
                self.crowded()
        return made, total * size

    def _added(self, held: Collection[Any], total: int, outcomes: Any, size: int) -> Table:
        if (pairs := len(held) * len(outcomes)) <= sums.FEW_PAIRS and total * size < SHORT:
            self.spend(2 * pairs)
            return sums.crossed(held, outcomes)
        left, right = Weights(sorted(held), total), Weights(sorted(outcomes), size)
        return dict(sums.add_wholes(self, left, right)[0])


def _zeros(totals: int) -> Weights:
    return Weights([(0 if totals == 1 else (0,) * totals, 1)], 1)
