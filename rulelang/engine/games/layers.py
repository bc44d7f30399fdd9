"""A large game written out in arrays: every situation that can be reached, with its moves."""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from attrs import define, evolve

from rulelang.engine.fight.floats.arrays import Array
from rulelang.engine.games.moves import ENDS, STARTS
from rulelang.engine.games.network import Network
from rulelang.engine.games.policy import CHANCE, MAX
from rulelang.engine.games.search import CALLS, MOVES_PER_UNIT
from rulelang.engine.games.stalls import Rule, closed_loops
from rulelang.limits import Meter

_MOST_IN_A_STRIP = 500_000


@define(eq=False)
class Strip:
    """A run of situations of one shape. Its arrays have a column for each."""

    at: slice
    mover: int
    targets: Array
    #: The shape's chances, and each situation's column there.
    table: Array | None
    columns: Array
    #: Which of the first few moves may come back to the situation's own round's start.
    returns: Array
    picks: Array | None = None

    @property
    def chances(self) -> Array:
        assert self.table is not None
        return self.table.take(self.columns, axis=1)

    def part(self, low: int, high: int) -> "Strip":
        at, own = slice(self.at.start + low, self.at.start + high), slice(low, high)
        picks = None if self.picks is None else self.picks[own]
        targets, returns = self.targets[:, own], self.returns[:, own]
        return Strip(at, self.mover, targets, self.table, self.columns[own], returns, picks)

    def picked(self, rows: Array) -> Array:
        return rows[self.picks, np.arange(rows.shape[1])]

    def played(self) -> "Strip":
        """With only the move that is picked."""
        if self.picks is None:
            return self
        targets, returns = (self.picked(rows)[None] for rows in (self.targets, self.returns))
        return evolve(self, mover=CHANCE, targets=targets, returns=returns, picks=None)


class Level(NamedTuple):
    """Each list is in the order of a round, backward."""

    #: The situations that can't come back to their own round's start.
    onward: list[Strip]
    #: Those that can, and last the starts themselves.
    looping: list[Strip]


class Layers:
    """It is an `Arena`, whose sets are arrays of flags."""

    def __init__(
        self,
        network: Network,
        meter: Meter,
        shapes: list[Strip],
        keys: Array,
        ranks: Array,
        start: int,
    ) -> None:
        self.network, self.meter, self.start = network, meter, start
        self._shapes, self.keys, self.ranks = shapes, keys, ranks
        self.starts, self.everything = shapes[STARTS].at, np.ones(len(keys), bool)
        self.ends = ~self.everything
        self.ends[shapes[ENDS].at] = True
        for strip in shapes:
            strip.picks = self.usual(strip) if strip.mover else None
        #: All that have moves, in the order of a round. A strip is small enough to work on at once.
        self.whole = [shapes[STARTS]]
        for strip in shapes[ENDS + 1 :]:
            count, step = strip.columns.size, max(1, _MOST_IN_A_STRIP // len(strip.targets))
            self.whole += (strip.part(n, min(count, n + step)) for n in range(0, count, step))
        self.moves = sum(strip.targets.size for strip in self.whole)
        self.levels = self._levels()
        #: Once they are known: each situation's figure, and how close two are if they tie.
        self.values: Array | None = None
        self.tolerance = 0.0, 0.0

    def _levels(self) -> list[Level]:
        levels: dict[int, Level] = {}
        for strip in reversed(self.whole):
            ranks = self.ranks[strip.at]
            cuts = [0, *(np.flatnonzero(ranks[1:] != ranks[:-1]) + 1).tolist(), len(ranks)]
            self.pay(len(ranks), len(cuts))
            self.meter.limits.check("states", 10 * len(cuts))
            for low, high in pairwise(cuts):
                height, loops = divmod(int(ranks[low]), 2)
                levels.setdefault(height, Level([], []))[loops].append(strip.part(low, high))
        for onward, looping in levels.values():
            if looping and looping[-1].at.start >= self.starts.stop:  # no start is reached here
                onward += looping
                looping.clear()
        return [levels[height] for height in sorted(levels)]

    def usual(self, strip: Strip) -> Array:
        network, usual = self.network, np.zeros(strip.columns.max(initial=0) + 1, np.int32)
        nodes = np.zeros(len(usual), np.int64)
        nodes[strip.columns] = self.keys[strip.at] >> network.width
        for column, node in enumerate(nodes.tolist()):
            if choice := network.nodes[node].choice:
                usual[column] = choice.usual(network.nodes[node].ticket)
        return usual.take(strip.columns)

    def played(self, reached: Array) -> "Layers":
        """The Markov chain that the picks make of what they reach."""
        new, shapes, low = np.cumsum(reached, dtype=np.int32) - 1, [], 0
        for strip in self._shapes:
            kept, at = strip.played(), np.flatnonzero(reached[strip.at])
            self.pay(2 * len(at) * len(kept.targets) + 2 * strip.columns.size, 3)
            targets, returns = (rows.take(at, axis=1) for rows in (kept.targets, kept.returns))
            for row in targets:
                row[:] = new.take(row)
            own = slice(low, low := low + len(at))
            shapes.append(Strip(own, CHANCE, targets, kept.table, kept.columns.take(at), returns))
        keys, ranks = self.keys[reached], self.ranks[reached]
        return Layers(self.network, self.meter, shapes, keys, ranks, int(new[self.start]))

    def pay(self, moves: int, calls: int = 1) -> None:
        self.meter.spend(calls * CALLS + moves // MOVES_PER_UNIT)

    def tied(self, strip: Strip) -> Array:
        """Which options are as good as the best, for all that floats can tell."""
        assert self.values is not None
        figures, (share, amount) = self.values.take(strip.targets) * strip.mover, self.tolerance
        best = figures.max(axis=0)
        tied: Array = figures >= best - share * np.abs(best) - amount
        return tied

    # As an `Arena`

    def count(self, nodes: Array) -> int:
        return int(np.count_nonzero(nodes))

    def attract(self, goal: Array, rules: Mapping[int, Rule], barred: Array | None = None) -> Array:
        found = goal.copy()
        unknown = ~goal if barred is None else ~(goal | barred)

        def grow(strips: list[Strip], is_steering: bool = False) -> bool:
            is_grown = False
            for strip in strips:
                self.pay(0)
                if (own := unknown[strip.at]).any():
                    self.pay(strip.targets.size)
                    rule = rules.get(strip.mover, "any")
                    if is_steering and rule == "steered":
                        found[strip.at] |= self._switch(strip, own, found)
                    new = own & _holds(rule, strip, found.take(strip.targets))
                    own ^= new
                    found[strip.at] |= new
                    is_grown = is_grown or bool(new.any())
            return is_grown

        is_steered, before = "steered" in rules.values(), -1
        while before != (before := self.count(found)):
            for onward, looping in self.levels:
                grow(onward)
                while grow(looping) or (is_steered and grow(onward + looping, True)):
                    pass
        return found

    def leave_loops(self, nodes: Array) -> bool:
        if self.count(nodes) > self.meter.limits.states // 4:  # too many to go through one by one
            return False
        onward, loops = dict[int, list[int]](), np.zeros(len(nodes), np.int32)
        for strip in self.whole:
            at = np.flatnonzero(nodes[strip.at])
            targets = strip.played().targets.take(at, axis=1)
            self.meter.spend(CALLS + len(at) * (40 + 6 * len(targets)))
            onward.update(zip((at + strip.at.start).tolist(), targets.T.tolist(), strict=True))
        found, is_moved = closed_loops(onward), False
        loops[list(found)] = list(found.values())
        for strip in (strip for strip in self.whole if strip.mover == MAX):
            assert strip.picks is not None
            own, options = loops[strip.at], np.arange(len(strip.targets))[:, None]
            usual = self.usual(strip)
            later = (options != usual) & ((strip.picks == usual) | (options > strip.picks))
            leaves = later & (own > 0) & (loops.take(strip.targets) != own) & self.tied(strip)
            np.copyto(strip.picks, leaves.argmax(axis=0), "unsafe", leaves.any(axis=0))
            self.pay(8 * leaves.size)
            is_moved = is_moved or bool(leaves.any())
        return is_moved

    def switch(self, nodes: Array, mover: int, into: Array) -> None:
        for strip in (strip for strip in self.whole if strip.mover == mover):
            self._switch(strip, nodes[strip.at], into)

    def _switch(self, strip: Strip, chosen: Array, into: Array) -> Array:
        assert strip.picks is not None
        self.pay(3 * strip.targets.size, 3)
        usable = into.take(strip.targets)
        if self.values is not None:
            usable &= self.tied(strip)
        switched: Array = chosen & usable.any(axis=0)
        changed = switched & ~strip.picked(usable)
        np.copyto(strip.picks, usable.argmax(axis=0), "unsafe", changed)
        return switched

    def reached(self, *movers: int) -> Array:
        """Where the fight can come if these movers keep to their picks, whatever others do."""
        seen, front = ~self.everything, ~self.everything
        seen[self.start] = front[self.start] = True
        strips = [strip.played() if strip.mover in movers else strip for strip in self.whole]
        while front[self.starts].any():
            for strip in strips:
                moves = strip.targets.take(np.flatnonzero(front[strip.at]), axis=1).ravel()
                self.pay(3 * moves.size + strip.columns.size // 16)
                front[strip.at] = False
                new = moves[~seen.take(moves)]
                seen[new] = front[new] = True
        return seen


def _holds(rule: Rule, strip: Strip, moves: Array) -> Array:
    if rule in ("picked", "steered"):
        return strip.picked(moves)
    return np.asarray(moves.any(axis=0) if rule == "any" else moves.all(axis=0))
