"""What compiled odds code calls to keep its tables, and to combine the odds of its routines."""

from collections import defaultdict
from collections.abc import Callable
from itertools import repeat
from math import gcd, lcm
from operator import itemgetter
from typing import Any, NoReturn

from rulelang.dice import polynomials, sums
from rulelang.dice.packing import repeat_rows
from rulelang.dice.sums import Weights
from rulelang.limits import SHORT, Limits, Meter, OverLimit

#: From situation to weight.
Table = dict[Any, Any]
#: A table, and the total that its weights are out of.
Share = tuple[Table, int]


class Tables(Meter):
    """Meters the situations that one question holds, as well as its work."""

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
            self.left -= len(other) * (2 if total < SHORT else 2 + self.weigh(total))
            if self.left < 0:
                self.spend(0)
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

    def weights_of(self, share: Share) -> Weights:
        """A called routine's odds, in lowest terms."""
        table, total = share
        self.spend(5 + len(table) * (2 if total < SHORT else 2 + self.weigh(total) ** 2))
        common = gcd(*table.values())
        if common == 1:
            return Weights(list(table.items()), total)
        return Weights([(row, weight // common) for row, weight in table.items()], total // common)

    def repeat(self, count: int, one_pass: Weights, totals: int) -> Weights:
        """What `count` passes add to some totals, from the odds of what one pass adds."""
        if not count:
            return zeros(totals)
        outcomes, total = one_pass
        if totals == 1:
            return sums.repeat(self, Weights(sorted(outcomes), total), count)
        return repeat_rows(self, dict(outcomes), total, count)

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
                last = 0
                for row, weight in outcomes:
                    gain, into = row[0], made[row[1:]]
                    if weight != last:  # a die's faces tend to share one
                        last, factor = weight, weight * (scale // ways)
                        scaled = [(value, w * factor) for value, w in sums_so_far.items()]
                    size -= len(into)
                    for value, w in scaled:
                        value += gain
                        into[value] = into[value] + w if value in into else w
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
            return polynomials.product(self, values, total, outcomes, size), total * size
        width, made = len(next(iter(table))), dict[Any, Any]()
        if (pairs := len(table) * len(outcomes)) <= polynomials.FEW_PAIRS:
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
            summed = polynomials.product(self, group, total, outcomes, size)
            columns: list[Any] = list(map(repeat, rest)) if width > 2 else [repeat(rest)]
            columns.insert(column, summed)
            made.update(zip(zip(*columns), summed.values()))  # noqa: B905
            steps = len(summed) + len(group)
            if len(made) > self.begin(steps, 3 + width // 2, total * size, width):
                self.crowded()
        return made, total * size


def zeros(totals: int) -> Weights:
    return Weights([(0 if totals == 1 else (0,) * totals, 1)], 1)
