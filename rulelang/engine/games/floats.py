"""Solves a large game in floats, and proves how near the figure of its picks is to the best."""

from collections.abc import Callable
from itertools import repeat
from math import inf
from typing import Any

import numpy as np

from rulelang.engine.fight.chain import Runaway
from rulelang.engine.fight.conclusion import marginals
from rulelang.engine.fight.floats.arrays import Array
from rulelang.engine.fight.floats.builder import Builder
from rulelang.engine.fight.model import Model, State
from rulelang.engine.fight.result import ROUNDING, TINY, Solution
from rulelang.engine.games import stalls
from rulelang.engine.games.course import FOLLOWING_ERROR, Course, Follower
from rulelang.engine.games.cutting import GameStages
from rulelang.engine.games.layers import Layers, Strip, lay_out
from rulelang.engine.games.network import Network
from rulelang.engine.games.policy import MAX, MIN, Goal, Row, Table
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


def write_out(model: Model, stages: GameStages, goal: Goal, query: Query, most: float) -> Layers:
    """It gives up if more than `most` situations can start a round."""
    builder = Builder(model, query, stages)
    while True:
        with query.capped(query.left // 2):
            builder.build()
            network = Network(builder, goal, query)
        try:
            return lay_out(network, query, most)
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
            self._range = float(size)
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

    def tables(self, meter: Meter, most: int | None) -> list[Table]:
        layers, network = self.layers, self.layers.network
        layers.meter = network.meter = meter
        stages = np.array([node.ticket[0] for node in network.builder.nodes])
        found: dict[int, list[tuple[Strip, Array]]] = {}
        for mover in (MAX, MIN):
            strips = [strip for strip in layers.whole if strip.mover == mover]
            met = layers.reached(mover) if strips else layers.ends
            for strip in strips:
                own = stages.take(layers.keys[strip.at] >> network.width) * met[strip.at]
                for number in (np.flatnonzero(np.bincount(own)[1:]) + 1).tolist():
                    layers.pay(len(own))
                    found.setdefault(number, []).append((strip, np.flatnonzero(own == number)))
        return [self._table(stage, found[stage], most) for stage in sorted(found, reverse=True)]

    def _table(self, stage: int, parts: list[tuple[Strip, Array]], most: int | None) -> Table:
        layers, network, values = self.layers, self.layers.network, self._best.values
        columns = []
        for strip, at in parts:
            assert strip.picks is not None
            picks, usuals = strip.picks.take(at), layers.usual(strip).take(at)
            one, other = (values.take(strip.targets[each, at]) for each in (picks, usuals))
            losses = np.abs(one - other) * ~layers.tied(strip)[usuals, at] * self._range
            columns.append(
                (strip.at.start + at, picks, np.where(losses > ENDLESS / 2, inf, losses))
            )
        ids, picks, losses = map(np.concatenate, zip(*columns, strict=True))
        reach = self._visits.take(ids).clip(0)
        kept = np.argsort(-reach, kind="stable")[:most]
        layers.meter.limits.check("states", len(kept))
        layers.meter.spend(len(kept) * (30 + 6 * len(network.shifts)) + 3 * len(ids))
        keys, choice = layers.keys.take(ids.take(kept)), network.stages.choices[stage]
        nodes = (keys >> network.width).tolist()
        tickets = {node: network.builder.nodes[node].ticket for node in set(nodes)}
        offers = {
            n: (choice.seen(t), choice.options(t), choice.usual(t)) for n, t in tickets.items()
        }
        tracks = list(network.tracks(keys, list(tickets)))
        situations = zip(*(column for column, _ in tracks), strict=True) if tracks else repeat(())
        rows, rest = [], (each.take(kept).tolist() for each in (picks, losses, reach))
        for node, situation, pick, loss, times in zip(nodes, situations, *rest, strict=False):
            seen, options, usual = offers[node]
            rows.append(Row(situation + seen, options, options[usual], options[pick], loss, times))
        known = choice.known(*network.stages.leaders)
        alike = {name: merged for name, (_, merged) in zip(known, tracks, strict=False) if merged}
        steady = choice.steady(network.stages.steady_values(network.builder.model.given))
        return Table(choice.decision, known, steady, rows, alike, len(ids) - len(kept))
