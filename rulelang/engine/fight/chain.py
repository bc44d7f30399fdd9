"""A model written out as a Markov chain: every state that it can reach, and a round from each."""

from collections.abc import Callable, Iterable, Sequence
from math import inf
from typing import Any, NamedTuple

from rulelang.engine.fight.components import components
from rulelang.engine.fight.model import Model, State, magnitude
from rulelang.engine.odds.query import Query
from rulelang.engine.values import brief
from rulelang.limits import SHORT, OverLimit

#: One round from one state: where it leads and with what weights, leaving out the chance that
#: nothing changes; and the total of all the weights, that one's too.
Row = tuple[tuple[int, ...], tuple[int, ...], int]


def merged(targets: Iterable[int], weights: Iterable[int], total: int) -> Row:
    """A row that has each of its targets once."""
    row: dict[int, int] = {}
    for target, weight in zip(targets, weights):  # noqa: B905
        row[target] = row.get(target, 0) + weight
    return tuple(row), tuple(row.values()), total


class Chain(NamedTuple):
    """The first rows are the endings, which lead nowhere. The fight starts at the next."""

    endings: int
    rows: list[Row]
    #: Each row's state, or None for an ending.
    states: list[State]

    def regrouped(self, groups: Sequence[int], endings: int) -> "Chain":
        """With so many new endings. `groups` has the new one for each old one.

        The old ones that have negative numbers come last in it.
        """
        old = self.endings
        places = [*groups[:old], *range(endings, endings + len(self.rows) - old), *groups[old:]]
        made: list[Row] = [((), (), 1)] * endings
        made += [
            merged(map(places.__getitem__, to), weights, total)
            for to, weights, total in self.rows[old:]
        ]
        return Chain(endings, made, [*[None] * endings, *self.states[old:]])

    def by_state(self, rows: Iterable[int]) -> list[int]:
        """In this order, rows that lead to one another are close."""
        return sorted(rows, key=self.states.__getitem__)

    def components(self) -> list[list[int]]:
        """Of the rows that aren't endings. Each comes after all that it leads to."""
        return list(components([row[0] for row in self.rows], self.endings))


class _Numbering(dict[State, int]):
    """Each state's row. Compiled code looks one up, and a new one gets a row.

    Each ending with its final values, if any are asked for, gets a negative number.
    """

    __slots__ = ("canonical", "counted", "ending", "finals", "outcomes", "query", "states")

    def __init__(self, model: Model, query: Query, states: list[State]) -> None:
        self.query, self.states = query, states
        self.ending: Callable[[State], int] = model.ending(query)
        self.canonical, self.counted = model.canonical(query), model.counted
        self.finals = model.finals(query) if model.round.asked.of else None
        self.outcomes: dict[tuple[Any, ...], int] = {}
        self[states[-1]] = len(states) - 1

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
        elif self.finals and number < self.counted:
            number = self.outcomes.setdefault((number, *self.finals(state)), ~len(self.outcomes))
        self[state] = number
        self.query.held += 1
        return number


class Explorer:
    """Writes a chain out breadth first, and can pause. The fight must not be over at its start."""

    def __init__(self, model: Model, query: Query, start: State) -> None:
        endings = model.endings
        self.model, self.query, self._play = model, query, model.transitions(query)
        self.chain = Chain(endings, [((), (), 1)] * endings, [*[None] * endings, start])
        self._numbers = _Numbering(model, query, self.chain.states)
        self.spent = 0
        self._shapes: dict[tuple[int, ...], tuple[int, ...]] = {}

    def run(self, units: float = inf) -> bool:
        """Goes on until it has spent that much, and says whether the chain is whole."""
        model, query, play, shapes = self.model, self.query, self._play, self._shapes
        _, rows, states = self.chain
        query.numbers, left, pause = self._numbers, query.left, query.left - units
        edge_cost = 12 if self._numbers.canonical else 3
        try:
            while (number := len(rows)) < len(states):
                if query.left < pause:
                    return False
                model.current = states[number]
                row, total = play(model.current)
                if number in row:
                    del row[number]
                cost = edge_cost if total < SHORT else 12 * query.weigh(total)
                query.left -= 20 + len(row) * cost
                if query.held > query.limits.states:
                    query.crowded()
                weights = tuple(row.values())
                rows.append((tuple(row), shapes.setdefault(weights, weights), total))
        except OverLimit as fault:
            _blame_a_track(fault, model)
            raise
        finally:
            self.spent += left - query.left
            del query.numbers
        query.known.clear()
        return True

    def chains(self) -> tuple[Chain, Chain, list[tuple[Any, ...]]]:
        """The whole chain; the same with an ending for each outcome; and those outcomes.

        An outcome is an ending's place from 0, and then the final values if there are any.
        """
        chain, count = self.chain, self.chain.endings
        outcomes = [*((n,) for n in range(count)), *reversed(self._numbers.outcomes)]
        if len(outcomes) == count:
            return chain, chain, outcomes
        self.query.spend(sum(20 + 8 * len(row[0]) for row in chain.rows))
        coarse = chain.regrouped([outcome[0] for outcome in outcomes], count)
        return coarse, chain.regrouped(range(len(outcomes)), len(outcomes)), outcomes


class Runaway(OverLimit):
    """A track has passed the model's horizon, so there is taken to be no end to its values."""

    def __init__(self, model: Model) -> None:
        super().__init__(model.round.limits, "states")
        _blame_a_track(self, model)


def watch_for_runaway(model: Model, state: State) -> None:
    if any(magnitude(value) > model.horizon for value in model.places(state)):
        model.current = state
        raise Runaway(model)


def _blame_a_track(fault: OverLimit, model: Model) -> None:
    """A fight is most often too large because a track has slipped past its `until`."""
    ports = model.procedure.with_role("input", "track")
    started, reached = model.values_in(model.start), model.values_in(model.current)
    tracks = []
    for port, first, last in zip(ports, started, reached, strict=False):
        if port.type.keys and first is not None:
            names = (f"{port.name.spelling}[{key}]" for key in port.type.keys.positions)
            tracks += [(*each, port.type.inner) for each in zip(names, first, last, strict=True)]
        else:
            tracks.append((port.name.spelling, first, last, port.type))
    for name, first, last, found in tracks:
        if found.is_numeric and first is not None and abs(last) > 1000 + 10 * abs(first):
            fault.code = "track-runs-away"
            fault.hint = (
                f"`{name}` had gone from {first} to {brief(last, found)}, "
                "and no `until` held. If a track can step past its ending, test it with `<=` "
                "or `>=` and not `==`. If it can grow for ever, cap it with `min`, or keep "
                "damage from healing with `max(0, ...)`.\n"
            ) + fault.hint
            return
