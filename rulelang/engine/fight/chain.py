"""A model written out as a Markov chain: every state that it can reach, and a round from each."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from rulelang.engine.fight.model import Model, State
from rulelang.engine.odds.query import Query
from rulelang.engine.values import brief
from rulelang.limits import SHORT, OverLimit

#: One round from one state: where it leads and with what weights, leaving out the chance that
#: nothing changes; and the total of all the weights, that one's too.
Row = tuple[tuple[int, ...], tuple[int, ...], int]


class Chain(NamedTuple):
    """The first rows are the endings, which lead nowhere. The fight starts at the next."""

    endings: int
    rows: list[Row]
    #: Each row's state, or None for an ending.
    states: list[State]

    def sorted_by_state(self) -> list[int]:
        """The rows that aren't endings. In this order, those that lead to one another are close."""
        return sorted(range(self.endings, len(self.rows)), key=self.states.__getitem__)

    def components(self) -> Iterator[list[int]]:
        """The strongly connected components, each after all that it leads to (Gabow's method)."""
        rows, start = self.rows, self.endings
        done, unseen = len(rows) + 1, 0
        places = [done] * start + [unseen] * (len(rows) - start)
        places[start] = 1
        open_rows, roots, walks = [start], [1], [(start, iter(rows[start][0]))]
        while walks:
            number, targets = walks[-1]
            for target in targets:
                place = places[target]
                if place == unseen:
                    open_rows.append(target)
                    places[target] = len(open_rows)
                    roots.append(len(open_rows))
                    walks.append((target, iter(rows[target][0])))
                    break
                while place < roots[-1]:
                    roots.pop()
            else:
                walks.pop()
                if places[number] == roots[-1]:
                    first = roots.pop() - 1
                    component = open_rows[first:]
                    del open_rows[first:]
                    for member in component:
                        places[member] = done
                    yield component


class _Numbering(dict[State, int]):
    """Each state's row. Compiled code looks one up, and a new one gets a row."""

    __slots__ = ("canonical", "ending", "query", "states")

    def __init__(self, model: Model, query: Query, states: list[State]) -> None:
        self.query, self.states = query, states
        self.ending: Callable[[State], int] = model.ending(query)
        self.canonical = model.canonical(query)
        self[model.start] = len(states) - 1

    def __missing__(self, state: State) -> int:
        if self.canonical:
            # Mirror images are too many to keep, so only the one that stands for them is.
            state = self.canonical(state)
            if state in self:
                return self[state]
        number = self.ending(state) - 1
        if number < 0:
            number = len(self.states)
            self.states.append(state)
        self[state] = number
        self.query.held += 1
        return number


def explore(model: Model, query: Query) -> Chain:
    """The fight must not be over before it starts."""
    endings, play = len(model.labels), model.transitions(query)
    rows: list[Row] = [((), (), 1)] * endings
    states: list[State] = [*[None] * endings, model.start]
    query.numbers = numbers = _Numbering(model, query, states)
    shapes: dict[tuple[int, ...], tuple[int, ...]] = {}
    edge_cost = 12 if numbers.canonical else 3
    try:
        while (number := len(rows)) < len(states):
            model.current = states[number]
            row, total = play(model.current)
            if number in row:
                del row[number]
            query.left -= 20 + len(row) * (edge_cost if total < SHORT else 12 * query.weigh(total))
            weights = tuple(row.values())
            rows.append((tuple(row), shapes.setdefault(weights, weights), total))
    except OverLimit as fault:
        fault.hint = _runaway(model) + fault.hint
        raise
    del query.numbers
    query.known.clear()
    return Chain(endings, rows, states)


def _runaway(model: Model) -> str:
    """A fight is most often too large because a track has slipped past its `until`."""
    ports = model.procedure.with_role("input", "track")
    started, reached = model.values_in(model.start), model.values_in(model.current)
    for port, first, last in zip(ports, started, reached, strict=False):
        if port.type.is_numeric and abs(last - first) > 1000 + 10 * abs(first):
            return (
                f"`{port.name.spelling}` had gone from {first} to {brief(last, port.type)}, "
                "and no `until` held. If a track can step past its ending, test it with `<=` "
                "or `>=` and not `==`. If it can grow for ever, cap it with `min`, or keep "
                "damage from healing with `max(0, ...)`.\n"
            )
    return ""
