"""Goes once through a fight that never returns to a state, a line at a time, passing chances on.

`Steps` says what a line, its key and a position are.
"""

from fractions import Fraction
from heapq import heappop, heappush
from itertools import count
from math import gcd, inf, prod
from operator import mul
from typing import Any, NamedTuple

from rulelang.engine.fight.chain import Chain, Row, merged
from rulelang.engine.fight.model import Model, State
from rulelang.engine.fight.result import TINY, Figure, Unsuited
from rulelang.engine.fight.scale import Scale
from rulelang.engine.fight.steps import Steps
from rulelang.engine.odds.query import Query
from rulelang.limits import Meter

Key = tuple[Any, ...]
#: How far a round moves along a line, and with what weight. The lowest is first.
_Moves = list[tuple[int, Any]]
#: For some positions: the chance of coming there, over the weight of leaving.
_Shares = list[tuple[int, Any]]
#: What one line sends to another.
_Sent = tuple[_Shares, _Moves]
#: Marks a position that has been passed, and isn't at an ending.
_GOING = -1
#: A line may have so many positions for each move that comes to it.
_SPARSEST = 64
#: With no more moves than this, it isn't worth looking for those that can be taken together.
_FEW_MOVES = 24
#: So much work is paid for at a time.
_CREDIT = 1000
#: Weights up to this leave what a float loses by being too small negligible.
_HEAVIEST = 1 << 256
#: About what each move comes to, with the chain and the rounds that may follow.
_MOVE_WORK = 20


class _Round(NamedTuple):
    """A round from any position of a line."""

    #: The moves along the line, and how far the longest goes.
    own: _Moves
    reach: int
    #: The moves to other lines, by the key that `Steps.odds` leaves.
    onward: dict[Key, _Moves]
    #: More of those. Each list serves several lines, with a factor for each, as where two strike
    #: independently.
    shared: list[tuple[_Moves, dict[Key, Any]]]
    #: As `Steps.odds` gives them, without the rounds that change nothing; their sum; and the total.
    weights: dict[tuple[int, Key], int]
    leaving: int
    total: int


class Lines(NamedTuple):
    """What a descent came to, from which a chain is made if the rounds are asked about."""

    endings: int
    is_read: list[bool]
    #: By its key, in order: each line's first position, and each position's ending, `_GOING` or 0.
    marks: dict[Key, tuple[int, list[int]]]
    #: Of each line with a position that is going.
    rounds: dict[Key, _Round]

    @property
    def may_stay(self) -> bool:
        """Whether the first round may change nothing."""
        first = next(iter(self.rounds.values()))
        return first.leaving < first.total

    def chain(self, meter: Meter) -> Chain:
        """Each row leads only to later ones. A short one may lead to an ending more than once."""
        going = {key: self.marks[key][1].count(_GOING) + 8 for key in self.rounds}
        meter.spend(sum([going[key] * (10 + 2 * len(r.weights)) for key, r in self.rounds.items()]))
        fresh = count(self.endings)
        rows: list[Row] = [((), (), 1)] * self.endings
        numbers = {
            key: (first, [next(fresh) if mark == _GOING else mark - 1 for mark in marks])
            for key, (first, marks) in self.marks.items()
        }
        for key, one_round in self.rounds.items():
            (first, marks), moves = self.marks[key], []
            for step, after in one_round.weights:
                other, line = numbers[key and _target(key, after, self.is_read)]
                moves.append((line, first - other + step))
            weights, total = tuple(one_round.weights.values()), one_round.total
            for at, mark in enumerate(marks):
                if mark == _GOING:
                    row = tuple([line[at + step] for line, step in moves]), weights, total
                    rows.append(merged(*row) if len(moves) > _FEW_MOVES else row)
        return Chain(self.endings, rows, [])


class Pass:
    """If it is exact, every chance is a whole number, out of one scale."""

    def __init__(self, steps: Steps, model: Model, query: Query, is_exact: bool) -> None:
        self.steps, self.steady, self.query = steps, model.steady, query
        self.scale = Scale(query) if is_exact else None
        #: Adding it to a weight gives a number of the sort in use.
        self.zero: Any = 0 if is_exact else 0.0
        #: The mean, and then each ending's chance.
        self.sums: list[Any] = [self.zero] * (1 + model.endings)
        #: For each line that is yet to be followed, what comes to it from others.
        self.inboxes: dict[Key, list[_Sent]] = {}
        #: A heap of their keys, each after its rank; and the lines that have been followed.
        self.waiting: list[tuple[Key, Key]] = []
        self.marks: dict[Key, tuple[int, list[int]]] = {}
        self.known: dict[Key, _Round] = {}
        #: The positions so far, with what waits in the inboxes; and how many there may be.
        self.positions, self.room = 0, query.limits.states
        #: The most moves that a round may have, and how many times dearer long weights make one.
        self.most_moves, self.width = 0, 1

    def run(self, start: State) -> tuple[Figure, list[Figure], Lines]:
        """The mean, and each ending's chance."""
        steps, marks, waiting = self.steps, self.marks, self.waiting
        tracks = list(start) if type(start) is tuple else [start]
        size = abs(prod(filter(None, tracks)))
        # With more, most would land on endings, which a chain merges; or arrays would be quicker.
        self.most_moves = max(size, 1000) if self.scale else self.query.left // _MOVE_WORK // size
        first, line = steps.sign * tracks.pop(steps.along), [self.zero + 1]
        key, rounds = tuple(tracks), {}
        while True:
            marks[key] = first, line
            one_round, shares = self._follow(key, first, line)
            if one_round:
                rounds[key] = one_round
                for after, moves in one_round.onward.items():
                    self._send(key, after, shares, moves)
                for moves, factors in one_round.shared:
                    first, line = self._gathered([(shares, moves)])
                    moved = [each for each in enumerate(line, first) if each[1]]
                    for after, factor in factors.items():
                        self._send(key, after, moved, [(0, factor)])
            if not waiting:
                break
            key = heappop(waiting)[1]
            self.positions -= len(self.inboxes[key])
            first, line = self._gathered(self.inboxes.pop(key))
        if not rounds:
            raise Unsuited
        scale = self.scale
        mean, *chances = [Fraction(each, scale.value) for each in self.sums] if scale else self.sums
        return mean, chances, Lines(len(chances), steps.is_read, marks, rounds)

    def _follow(self, key: Key, first: int, line: list[Any]) -> tuple[_Round | None, _Shares]:
        """Turns a line's chances into marks. It gives its round, unless it has only endings."""
        query, scale, sums = self.query, self.scale, self.sums
        until = self.steps.until(query, *self.steady, *key)
        shares: _Shares = []
        one_round, passed, edge, due = None, self.zero, 0, 0
        for at, chance in enumerate(line):  # it grows
            if not chance:
                continue
            if ending := until(first + at):
                sums[ending] += chance
                line[at] = ending
                continue
            if at >= edge:
                one_round = one_round or self._round(key)
                own, reach, onward, shared, _, leaving, total = one_round
                work = 8 + self.steps.until_cost + 2 * len(own) * self.width
                cost, divisor = (work * scale.cost, leaving) if scale else (work, float(leaving))
                if at + reach >= len(line):
                    line += [self.zero] * (reach + 4 + at // 4)
                edge = len(line) - reach
                if self.positions + edge > self.room:
                    raise Unsuited
            if not scale:
                share = chance / divisor or TINY
            else:
                share, remainder = divmod(chance, divisor)
                if remainder:
                    factor = scale.grow(chance, leaving, self.positions + edge)
                    share, passed = chance * factor // leaving, passed * factor
                    line[at:] = self._rescaled(line[at:], shares, scale, factor)
                    cost = work * scale.cost
            if (due := due + cost) > _CREDIT:
                query.spend(due)
                due = 0
            line[at] = _GOING
            passed += share
            for step, weight in own:
                line[at + step] += share * weight
            if onward or shared:
                shares.append((first + at, share))
        query.left -= due
        self.positions += len(line)
        if one_round:
            sums[0] += passed * total
        return one_round, shares

    def _rescaled(self, rest: list[int], shares: _Shares, scale: Scale, factor: int) -> list[int]:
        """The rest of this line. All else that is held is changed in place."""
        self.room = self.query.limits.states // (1 + (scale.value.bit_length() >> 12))
        self.query.spend(2 * sum(map(len, self.inboxes.values())))
        waiting = {id(each): each for inbox in self.inboxes.values() for each, _ in inbox}
        for each in filter(None, (shares, *waiting.values())):
            scale.multiply(values := [share for _, share in each], factor)
            each[:] = zip([at for at, _ in each], values, strict=True)
        scale.multiply(self.sums, factor)
        scale.multiply(rest, factor)
        return rest

    def _round(self, key: Key) -> _Round:
        steps, query = self.steps, self.query
        # The key that a round leaves, if it changes nothing there.
        same = key
        if steps.has_more_totals:
            same = tuple([value if read else 0 for value, read in zip(key, steps.is_read)])  # noqa: B905
            if same in self.known:
                return self.known[same]
        table, total = steps.odds(query, *self.steady, *same)
        query.left -= 20 + 8 * len(table)
        table.pop((0, same), None)
        if not 0 < len(table) <= self.most_moves or (total > _HEAVIEST and not self.scale):
            raise Unsuited
        moves: dict[Key, _Moves] = {same: []}
        zero, leaving = self.zero, sum(table.values())
        if leaving >> 64:
            self.width = max(self.width, 1 + (leaving.bit_length() >> 6))
        for (step, after), weight in table.items():
            if after in moves:
                moves[after].append((step, weight + zero))
            else:
                moves[after] = [(step, weight + zero)]
        for each in moves.values():
            each.sort()
        own = moves.pop(same)
        reach = own[-1][0] if own else 0
        if own and (own[0][0] < 0 or reach > _SPARSEST * len(own)):
            raise Unsuited
        onward, shared = (
            (moves, []) if len(table) <= _FEW_MOVES else ({}, _shared(moves, table, zero))
        )
        self.known[same] = found = _Round(own, reach, onward, shared, table, leaving, total)
        return found

    def _send(self, key: Key, after: Key, shares: _Shares, moves: _Moves) -> None:
        steps = self.steps
        self.query.left -= 30
        self.positions += 1
        target = _target(key, after, steps.is_read) if steps.has_more_totals else after
        if target in self.inboxes:
            self.inboxes[target].append((shares, moves))
        elif target in self.marks:
            raise Unsuited
        else:
            self.inboxes[target] = [(shares, moves)]
            heappush(self.waiting, (tuple(map(mul, steps.signs, target)), target))

    def _gathered(self, inbox: list[_Sent]) -> tuple[int, list[Any]]:
        """A line's first position, and the chance of coming to each from other lines."""
        first: Any = inf
        last: Any = -inf
        pairs = 0
        for shares, moves in inbox:
            pairs += len(shares) * len(moves)
            if (low := shares[0][0] + moves[0][0]) < first:
                first = low
            if (high := shares[-1][0] + moves[-1][0]) > last:
                last = high
        if (size := last + 1 - first) > _SPARSEST * pairs or size > self.room:
            raise Unsuited
        each = 2 * self.scale.cost * self.width if self.scale else 2
        self.query.spend(60 + pairs * each + size * (1 + self.steps.until_cost))
        line = [self.zero] * size
        for shares, moves in inbox:
            for at, share in shares:
                at -= first
                for step, weight in moves:
                    line[at + step] += share * weight
        return first, line


def _shared(
    onward: dict[Key, _Moves], table: dict[tuple[int, Key], int], zero: Any
) -> list[tuple[_Moves, dict[Key, Any]]]:
    """Each list of moves in its lowest terms, with the lines that it serves and their factors."""
    shapes: dict[tuple[Any, ...], dict[Key, Any]] = {}
    for after, moves in onward.items():
        weights = {step: table[step, after] for step, _ in moves}
        common = gcd(*weights.values())
        shape = tuple([(step, weight // common + zero) for step, weight in weights.items()])
        shapes.setdefault(shape, {})[after] = common + zero
    return [(list(shape), factors) for shape, factors in shapes.items()]


def _target(key: Key, after: Key, is_read: list[bool]) -> Key:
    """The key that a round leads to, from the one that `Steps.odds` leaves."""
    return tuple([new if read else old + new for old, new, read in zip(key, after, is_read)])  # noqa: B905
