"""Answers odds or a fight with best play: picks the quicker solver, or gives up early."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import cached_property
from itertools import filterfalse, product
from math import inf
from operator import sub
from typing import Any
from weakref import WeakKeyDictionary

from attrs import evolve

from rulelang.engine.fight.chain import Explorer, Runaway, watch_for_runaway
from rulelang.engine.fight.exact import solver as exact_fights
from rulelang.engine.fight.floats.conclusion import float_fight
from rulelang.engine.fight.floats.following import find_numpy
from rulelang.engine.fight.floats.solver import SMALL, reduced
from rulelang.engine.fight.model import Model, State
from rulelang.engine.fight.result import Fight
from rulelang.engine.fight.round import CompiledRound
from rulelang.engine.fight.stages.isolation import Groups
from rulelang.engine.games import exact
from rulelang.engine.games.cutting import GameStages, Ticket, without_places
from rulelang.engine.games.graph import ROOT, Graph
from rulelang.engine.games.policy import Goal, Policy
from rulelang.engine.ir.nodes import Routine
from rulelang.engine.odds.query import Query
from rulelang.engine.odds.tables import Share
from rulelang.engine.passes.optimizer import Optimizer
from rulelang.engine.resolve.writer import compile_rolling
from rulelang.limits import OverLimit

#: Solving a game exactly takes about so many times the work of writing it out.
_EXACT_RATE = 2
#: It takes about so much for each move that arrays have.
_EXACT_MOVE = 180
#: If its places seem to make more than this, a fight in floats goes straight to arrays.
_FEW_SITUATIONS = 5_000


def best_odds(
    routine: Routine, values: Sequence[Any], goal: Goal, query: Query, optimizer: Optimizer
) -> tuple[Share, Policy]:
    """The weight of each row of the routine's results, as `compile_odds` gives them."""
    assert goal.value
    if not (stages := _runs.get(routine, {}).get(goal.value)):
        whole = optimizer.run("program", evolve(routine, results=(*routine.results, goal.value)))
        stages = without_places(whole, query.limits, optimizer)
        _runs[routine] = {goal.value: stages}
    given = dict(zip(routine.parameters, values, strict=True))
    start = (stages.first.number, *map(given.get, stages.first.carried))
    (graph := Graph(stages, given, goal, query, start)).explore()
    solver = exact.Solver(graph, {end: graph.tickets[end][1][-1] for end in graph.ends})
    (found, total), table = graph.outcomes(ROOT, query), dict[Any, int]()
    for (*results, _), weight in found.items():
        row = results[0] if len(results) == 1 else tuple(results)
        table[row] = table.get(row, 0) + weight
    return (table, total), solver.tables


def best_fight(
    model: Model, goal: Goal, query: Query, rounds: int, exact: bool
) -> tuple[Fight, Policy]:
    """Unless it is `exact`, a large one is solved in floats."""
    try:
        return _solve(_Game(model, goal, query), rounds, exact)
    except OverLimit as fault:
        if fault.limit in ("work", "states") and not isinstance(fault, Runaway):
            _look_for_runaway(model, goal, query)
        raise


def _solve(game: "_Game", rounds: int, exact: bool) -> tuple[Fight, Policy]:
    model, query, graph = game.model, game.query, None
    if exact or model.size() <= _FEW_SITUATIONS or model.ending(query)(model.start):
        left, graph = query.left, game.graph(model.start)
        if not game.explore(graph, SMALL):
            if exact and find_numpy():
                game.count(_EXACT_RATE * (left - query.left) // len(graph.starts))
        elif exact:
            return game.in_fractions(graph, rounds, exact)
        else:
            with suppress(OverLimit), query.capped(4 * SMALL):
                return game.in_fractions(graph, rounds, exact)
            graph = None
    if not exact and find_numpy() and (found := game.in_floats(rounds)):
        return found
    game.explore(graph := graph or game.graph(model.start), inf)
    return game.in_fractions(graph, rounds, exact)


def _look_for_runaway(model: Model, goal: Goal, query: Query) -> None:
    """With several tracks, a game is too large long before a solver sees one of them run away.

    So this pushes each in turn as far as it will go, up and then down.
    """
    with suppress(OverLimit), Query(query.limits).under(query, 20 * SMALL) as inner:
        game, places = _Game(model, goal, inner), range(len(model.places(model.start)))
        for sign, place in product((1, -1), places):
            if game.push(place, sign):
                break
    watch_for_runaway(model, model.current)


class _Code:
    """What is compiled for the games on one round."""

    def __init__(self, compiled: CompiledRound) -> None:
        self._round = evolve(compiled.routine, until=compiled.unfiltered)
        self._tracks, self._with = compiled.state, (compiled.limits, compiled.optimizer)
        goal = (compiled.goal,) if compiled.goal else ()
        self._finals = (*compiled.of, *goal)
        self._fine: dict[Groups, GameStages] = {}
        self.ending = compile_rolling(compiled.unfiltered, compiled.limits)
        reading = Routine(self._round.parameters, (), (), goal, self._round.span)
        self.payoff = compile_rolling(reading, compiled.limits)

    @cached_property
    def coarse(self) -> GameStages:
        return without_places(self._round, *self._with)

    def fine(self, groups: Groups) -> GameStages:
        if groups not in self._fine:
            self._fine[groups] = GameStages(
                self._round, self._tracks, *self._with, self._finals, groups
            )
        return self._fine[groups]


_runs: WeakKeyDictionary[Routine, dict[Any, GameStages]] = WeakKeyDictionary()
_rounds: WeakKeyDictionary[CompiledRound, _Code] = WeakKeyDictionary()


class _Game:
    def __init__(self, model: Model, goal: Goal, query: Query) -> None:
        self.model, self.goal, self.query = model, goal, query
        self.code = _rounds.get(model.round) or _rounds.setdefault(model.round, _Code(model.round))
        self._steady = query, *(model.given[var] for var in model.round.steady)

    def graph(self, start: State, is_one_round: bool = False) -> Graph:
        model, stages, first = self.model, self.code.coarse, _as_tuple(self.model, start)

        def next_round(tracks: tuple[Any, ...]) -> Ticket | None:
            if self.code.ending(*self._steady, *tracks) or (is_one_round and tracks != first):
                return None
            known = model.given | dict(zip(model.round.state, tracks, strict=True))
            return stages.first.number, *map(known.get, stages.first.carried)

        return Graph(stages, model.given, self.goal, self.query, (0, first), next_round)

    def explore(self, graph: Graph, units: float) -> bool:
        """Now and then it looks whether a track has run away, or the rest can't be paid for."""
        model, query, left = self.model, self.query, self.query.left
        while units > 0:
            try:
                if graph.explore(min(units, SMALL)):
                    return True
            finally:
                if (tracks := graph.current) is not None:
                    model.current = _as_state(tracks)
            watch_for_runaway(model, model.current)
            units -= SMALL
            whole = (left - query.left) * len(graph.tickets) // len(graph.rows)
            if units > 0 and _EXACT_RATE * whole > left:
                raise OverLimit(query.limits, "work")
        return False

    def push(self, place: int, sign: int) -> bool:
        """Plays the rounds that move one place this way, and the others least, while there are any.

        It says whether that has taken `model.current` past the horizon.
        """
        model, ending = self.model, self.model.ending(self.query)

        def numbers(state: State) -> list[Any]:
            return [v if isinstance(v, int | Fraction) else 0 for v in model.places(state)]

        def merit(state: State) -> tuple[Any, ...]:
            moves = list(map(sub, numbers(state), here))
            own = sign * moves.pop(place)
            return own > 0, -sum(map(abs, moves)), own

        model.current = model.start
        while abs((here := numbers(model.current))[place]) <= model.horizon:
            self.query.held = 0
            (graph := self.graph(model.current, is_one_round=True)).explore()
            onward = filterfalse(ending, (_as_state(graph.tickets[end][1]) for end in graph.ends))
            best = max(onward, key=merit, default=model.current)
            is_opening = model.is_opened and model.current == model.start != best
            if not (is_opening or merit(best)[0]):
                return False
            model.current = best
        return True

    def payoff(self, state: State) -> Any:
        tracks = _as_tuple(self.model, state)
        if self.goal.ending is not None:
            return int(self.code.ending(*self._steady, *tracks) == self.goal.ending + 1)
        return 0 if self.goal.is_rounds else self.code.payoff(*self._steady, *tracks)

    def in_fractions(self, graph: Graph, rounds: int, is_exact: bool) -> tuple[Fight, Policy]:
        query, left = self.query, self.query.left
        payoffs = {end: self.payoff(_as_state(graph.tickets[end][1])) for end in graph.ends}
        policy = exact.Solver(graph, payoffs).tables
        played, query.held = _Played(self.model, graph), query.held // 2
        if not is_exact and graph.starts:
            (explorer := Explorer(played, query, played.start)).run()
            if fight := reduced(explorer, rounds):
                fight.exact_work = _EXACT_RATE * (left - query.left)
                return fight, policy
        return exact_fights.solve(played, query, rounds), policy

    def count(self, work: int) -> None:
        """Gives up if there are too many situations for fractions, at so much work for each.

        Arrays count them far sooner than fractions would find them.
        """
        from rulelang.engine.games.floats import write_out

        query, moves = self.query, 0
        with self._giving_way(), Query(query.limits).under(query, query.left // 5) as inner:
            most = query.left // work
            moves = write_out(self.model, self.code.fine, self.goal, inner, most).moves
        if _EXACT_MOVE * moves > 2 * query.left:
            raise OverLimit(query.limits, "work")

    def in_floats(self, rounds: int) -> tuple[Fight, Policy] | None:
        """None if they don't suit it, and fractions may."""
        from rulelang.engine.games.floats import Solver, write_out

        model, query, work = self.model, self.query, 0
        with self._giving_way(), Query(query.limits).under(query) as inner:
            layers = write_out(model, self.code.fine, self.goal, inner, inf)
            work = _EXACT_MOVE * layers.moves
            # With a small game, some work is left for fractions.
            with inner.capped(max(inner.left // 4, 6 * work)):
                solver = Solver(layers, self.goal, self.payoff)
                found = solver.solution(model, inner)
            fight = float_fight(model, query, "iteration", found, rounds, found.never > 0)
            fight.exact_work = work
            return fight, solver.tables
        if work > query.left:
            raise OverLimit(query.limits, "work")
        return None

    @contextmanager
    def _giving_way(self) -> Iterator[None]:
        """Arrays can be too large where a graph isn't, since they take one place at a time."""
        from rulelang.engine.games.floats import Failing
        from rulelang.engine.games.search import TooMany

        try:
            yield
        except Failing as failing:
            # This raises the rules' own failure, unless only a stage went past a limit.
            (self.model.current,) = failing.args
            self.graph(self.model.current, is_one_round=True).explore()
        except (Runaway, TooMany):
            raise
        except OverLimit:
            self.query.spend(0)


class _Played(Model):
    """The fight in which choosers keep to the graph's picks."""

    def __init__(self, model: Model, graph: Graph) -> None:
        vars(self).update(vars(model))
        self._graph = graph

    def transitions(self, query: Query) -> Callable[[State], Share]:
        def play(state: State) -> Share:
            start = self._graph.numbers[0, _as_tuple(self, state)]
            (found, total), row = self._graph.outcomes(start, query), dict[int, int]()
            for tracks, weight in found.items():
                number = query.numbers[_as_state(tracks)]
                row[number] = row.get(number, 0) + weight
            return row, total

        return play

    def canonical(self, query: Query) -> None:
        return None


def _as_tuple(model: Model, state: State) -> tuple[Any, ...]:
    return (state,) if len(model.round.state) == 1 else tuple(state)


def _as_state(tracks: tuple[Any, ...]) -> State:
    return tracks[0] if len(tracks) == 1 else tracks
