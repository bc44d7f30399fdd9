"""Solves a large game in floats, and proves how near the figure of its picks is to the best."""

from collections.abc import Callable
from math import inf
from typing import Any

import numpy as np

from rulelang.engine.fight.chain import Runaway
from rulelang.engine.fight.conclusion import marginals
from rulelang.engine.fight.floats.builder import Builder, TooWide
from rulelang.engine.fight.model import Model, State
from rulelang.engine.fight.result import ROUNDING, TINY, Solution
from rulelang.engine.fight.stages.isolation import Groups
from rulelang.engine.games import stalls
from rulelang.engine.games.course import FOLLOWING_ERROR, Course, Follower
from rulelang.engine.games.cutting import GameStages
from rulelang.engine.games.layers import Layers
from rulelang.engine.games.listing import list_tables
from rulelang.engine.games.network import Network
from rulelang.engine.games.ordering import lay_out
from rulelang.engine.games.policy import MAX, MIN, Goal, Table
from rulelang.engine.games.search import Fenced
from rulelang.engine.games.values import ENDLESS, Equations
from rulelang.engine.odds.query import Query
from rulelang.limits import Meter, OverLimit

#: How far from the estimate its bounds are sought.
_SLACK = 1e-10
#: Figures this close are taken for equal.
_TIE = 2e-14


class Failing(Exception):
    """Its argument is a state from which some way to play a round makes the rules fail."""


def write_out(
    model: Model, cut: Callable[[Groups], GameStages], goal: Goal, query: Query, most: float
) -> Layers:
    """It gives up if more than `most` situations can start a round.

    Each combatant's tracks are one place, unless they have too many values together.
    """
    state, held = model.round.state, query.held
    own = (
        tuple(v for v in state if v in each and not v.type.keys)
        for _, each in model.procedure.retired
    )
    groups = list(dict.fromkeys(group for group in own if group[1:]))
    while True:
        try:
            return _fenced_in(model, cut(tuple(groups)), goal, query, most)
        except TooWide as too_wide:
            groups.remove(too_wide.args[0])
            query.held = held


def _fenced_in(model: Model, stages: GameStages, goal: Goal, query: Query, most: float) -> Layers:
    builder = Builder(model, query, stages)
    while True:
        with query.capped(query.left // 2):
            builder.build()
            network = Network(builder, stages, query)
        try:
            return lay_out(network, goal, query, most)
        except Fenced as past:
            axis, key = past.args
        if builder.fences[axis] > model.horizon:
            (model.current,) = network.states(np.array([key]))
            raise Runaway(model)
        builder.fences[axis] = min(4 * builder.fences[axis], model.horizon + 1)


class Solver:
    def __init__(self, layers: Layers, goal: Goal, payoff: Callable[[State], Any]) -> None:
        """`payoff` is for a goal that is a value at the end."""
        self.layers, self.goal, network = layers, goal, layers.network
        ends = layers.keys[layers.ends]
        self._raise_any_failure()
        values, fixed, self._range = np.zeros(len(layers.keys)), None, 1.0
        if goal.is_rounds:
            values[fixed := stalls.endless(layers)] = ENDLESS
        elif goal.ending is not None:
            values[layers.ends] = ends >> network.width == goal.ending + 1
        else:
            stalls.require_an_end(layers)
            figures = [payoff(state) for state in network.states(ends)]
            low, size = min(figures), max(figures) - min(figures) or 1
            values[layers.ends] = [float((figure - low) / size) for figure in figures]
            self._range = float(min(size, ENDLESS / 4))
        self._best = Equations(layers, values, int(goal.is_rounds), fixed)
        is_cyclic = self._best.estimate(5 * _TIE) > 2
        layers.values, layers.tolerance = values, (_TIE, 25 * _TIE * is_cyclic)
        for strip in layers.whole:
            if strip.picks is not None:
                layers.pay(4 * strip.targets.size, 5)
                tied = layers.tied(strip)
                changed = ~strip.picked(tied)
                np.copyto(strip.picks, tied.argmax(axis=0), "unsafe", changed)
        if goal.ending is not None and any(strip.mover == MAX for strip in layers.whole):
            stalls.keep_moving(layers, layers.ends & (values > 0), values > 0)

    def _raise_any_failure(self) -> None:
        layers, network = self.layers, self.layers.network
        fails = layers.keys >> network.width == network.builder.failed
        if fails.any():
            for strip in reversed(layers.whole):
                fails[strip.at] = fails.take(strip.targets).any(axis=0)
            raise Failing(*network.states(layers.keys[layers.starts][fails[layers.starts]][-1:]))

    def solution(self, model: Model, query: Query) -> Solution:
        """The fight as the picks play it."""
        reached = self.layers.reached(MAX, MIN)
        course = Course(layers := self.layers.played(reached))
        starts, keys, begun = layers.starts, layers.keys[layers.ends], np.zeros(len(layers.keys))
        begun[layers.start] = 1
        faint = 1e-15 if model.is_filtered else model.most_error / (40 * course.stretch)
        visits, lost = course.push(begun, faint)
        self._visits = np.zeros(len(reached), np.float32)
        self._visits[reached] = visits
        chances, stuck = visits[layers.ends].clip(0), course.stuck[starts]
        never, mean = (float(visits[starts].sum(where=each)) for each in (stuck, ~stuck))
        error, is_endless = lost * max(1, course.longest / (mean or 1)), stuck.any()
        payoffs = self._best.values[reached & self.layers.ends]
        figure = float((chances * payoffs).sum())
        gap = self._gap((inf if is_endless else mean) if self.goal.is_rounds else figure)
        endings, finals, share = (keys >> layers.network.width) - 1, [], 1.0
        if model.is_filtered:
            ending = model.ending(query)
            endings = np.array([ending(s) - 1 for s in layers.network.states(keys)], np.int64)
            if (endings < 0).any():  # a value stood for another that an `until` never saw
                raise OverLimit(query.limits, "states")
        counted = (endings < model.counted) & (chances > 0)
        if model.is_filtered and (share := float(chances.sum(where=counted))):
            # Each round adds to the length of these fights the chance that its fight is one.
            begun = np.zeros(len(visits))
            begun[starts] = visits[starts] * ~stuck
            lengths, also_lost = course.push(begun, faint)
            mean = float(lengths[layers.ends].sum(where=counted))
            error = max(lost / share, (lost * course.longest + also_lost) / mean)
            mean /= share
        if width := len(model.round.asked.of):
            rows = map(model.finals(query), layers.network.states(keys[counted]))
            finals = marginals(zip(rows, chances[counted].tolist(), strict=True), width)
        if model.is_opened and mean > 1:
            error, gap = (each * mean / (mean - 1) for each in (error, gap))
        error = 1.01 * (max(error, gap) + error + len(chances) * ROUNDING) + FOLLOWING_ERROR
        if not error <= model.most_error:
            raise OverLimit(query.limits, "work")
        more = Follower(course, endings, model.endings, FOLLOWING_ERROR * share)
        return Solution(
            None if is_endless and not model.is_filtered else max(0.0, mean - model.is_opened),
            np.bincount(endings, chances, model.endings).tolist(),
            max(never, TINY) if is_endless else 0.0,
            error,
            [],
            finals,
            more,
            set(range(model.endings)).difference(np.unique(endings).tolist()),
        )

    def _gap(self, figure: float) -> float:
        """How much better than the picks' figure the best may be, for either player."""
        layers, best = self.layers, self._best
        if self.goal.is_rounds and max(figure, best.values[layers.start]) >= ENDLESS:
            return 0.0 if min(figure, best.values[layers.start]) >= ENDLESS else inf
        gaps = (
            side * (float(best.bound(side, _SLACK)[layers.start]) - figure)
            for side in {strip.mover for strip in layers.whole if strip.mover}
        )
        return max(gaps, default=0.0) / (figure if best.cost else 1)

    def tables(self, meter: Meter, most: int) -> list[Table]:
        self.layers.meter = self.layers.network.meter = meter
        return list_tables(self.layers, self._visits, self._range, most)
