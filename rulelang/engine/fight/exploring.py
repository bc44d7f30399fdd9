"""Finds every situation that a fight can reach, and plays one round from each."""

from collections.abc import Callable
from typing import Any

from rulelang.engine.fight.chain import Chain, Row
from rulelang.engine.odds.query import Query, Share
from rulelang.limits import SHORT


class Explorer(dict[Any, int]):
    """Each situation's row in the chain. Compiled code looks one up, and a new one gets a row."""

    __slots__ = ("current", "ending_of", "endings", "merged", "query", "waiting")

    def __init__(
        self, query: Query, start: Any, ending_of: Callable[[Any], int], endings: int
    ) -> None:
        """`ending_of` gives the number of the `until` that holds, from 1, or else 0."""
        self.query, self.ending_of, self.endings = query, ending_of, endings
        #: The situation that is being played, for when that fails.
        self.current = start
        self.waiting = [start]
        self.merged: Callable[[Any], Any] | None = None

    def __missing__(self, state: Any) -> int:
        if self.merged:
            # Mirror images are too many to keep, so only the one that stands for them is.
            state = self.merged(state)
            if state in self:
                return self[state]
        number = self.ending_of(state) - 1
        if number < 0:
            number = self.endings + len(self.waiting)
            self.waiting.append(state)
        self[state] = number
        self.query.held += 1
        return number

    def explore(self, play: Callable[[Any], Share], merged: Callable[[Any], Any] | None) -> Chain:
        query, endings = self.query, self.endings
        self.merged, query.numbers = merged, self
        self[self.current] = endings
        rows: list[Row] = [((), (), 1)] * endings
        shapes: dict[tuple[int, ...], tuple[int, ...]] = {}
        edge_cost = 12 if merged else 3
        for number, state in enumerate(self.waiting, endings):  # grows as they are found
            self.current = state
            row, total = play(state)
            if number in row:
                del row[number]
            query.left -= 20 + len(row) * (edge_cost if total < SHORT else 12 * query.weigh(total))
            weights = tuple(row.values())
            rows.append((tuple(row), shapes.setdefault(weights, weights), total))
        del query.numbers
        query.known.clear()
        self.clear()
        return Chain(endings, rows, self._sorted_numbers())

    def _sorted_numbers(self) -> list[int]:
        states: list[Any] = [None] * self.endings + self.waiting
        numbers, self.waiting = range(self.endings, len(states)), []
        return sorted(numbers, key=states.__getitem__)
