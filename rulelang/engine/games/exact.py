"""Solves a game in fractions: backward, with strategy iteration on each cycle.

The player who needs the fight to end starts from picks that move it on whatever the other does,
and changes one only for a strictly better one. So no picks that are tried make a closed loop.
"""

from collections.abc import Mapping
from fractions import Fraction
from heapq import nlargest
from math import inf, lcm
from operator import attrgetter
from typing import Any

from rulelang.engine.fight.exact.elimination import eliminate
from rulelang.engine.games import stalls
from rulelang.engine.games.graph import ROOT, Graph
from rulelang.engine.games.policy import MAX, MIN, Row, Table
from rulelang.limits import Meter

#: A cycle is followed this many times, to see how often its situations are met.
_LAPS = 50


class Solver:
    """It leaves the best picks in the graph."""

    def __init__(self, graph: Graph, payoffs: Mapping[int, Any]) -> None:
        """`payoffs` has the goal's figure at each end."""
        self.graph, goal, meter = graph, graph.goal, graph.meter
        #: Each node's figure with best play. Endless rounds are `inf`.
        self.values: list[Any] = [None] * len(graph.rows)
        self._counted = graph.starts if goal.is_rounds else set()
        self._held, usual = 0, dict(graph.picks)
        self._ender = MIN if goal.is_rounds else MAX
        meter.spend(sum([10 + 3 * len(targets) for targets, _, _ in graph.rows]))
        is_fight, wins = bool(graph.starts), set[int]()
        settled: dict[int, Any] = {}
        if is_fight and goal.is_rounds:
            settled = dict.fromkeys(endless := stalls.endless(graph), inf)
            graph.attract(graph.ends, {MIN: "steered", MAX: "all"}, endless)
        elif is_fight and goal.ending is not None:
            wins = {end for end in graph.ends if payoffs[end]}
            hopeful = graph.attract(wins, {MAX: "steered", MIN: "all"})
            settled = dict.fromkeys(graph.everything - hopeful, 0)
        elif is_fight:
            stalls.require_an_end(graph)
        for node, value in (*settled.items(), *payoffs.items()):
            self.values[node] = value
        for component in graph.components:
            if nodes := [node for node in component if self.values[node] is None]:
                self._solve(nodes)
        for node in (node for node in usual if settled.get(node) != inf):
            figures = [self.values[target] for target in graph.rows[node][0]]
            best = graph.tied[node] = [n for n, v in enumerate(figures) if v == self.values[node]]
            best.sort(key=usual[node].__ne__)
            graph.picks[node] = best[0]
        if wins:
            stalls.keep_moving(graph, wins, hopeful)

    def _solve(self, nodes: list[int]) -> None:
        graph = self.graph
        if len(nodes) == 1:
            self._improve(nodes, graph.movers[nodes[0]])
            self._evaluate(nodes[0], graph.played(nodes[0]))
        else:
            nodes.sort(key=lambda node: (node in graph.starts, -node))
            self._evaluate_cycle(nodes)
            while self._improve(nodes, -self._ender) or self._improve(nodes, self._ender):
                self._evaluate_cycle(nodes)
        self._held += sum([self.values[node].denominator.bit_length() for node in nodes])
        graph.meter.limits.check("states", self._held >> 9)

    def _improve(self, nodes: list[int], mover: int) -> bool:
        graph, is_changed = self.graph, False
        for node in nodes if mover else ():
            if graph.movers[node] == mover:
                figures = [self.values[target] for target in graph.rows[node][0]]
                best = max(figures) if mover == MAX else min(figures)
                graph.meter.spend(
                    len(figures) * (20 + 3 * graph.meter.weigh(best.denominator) ** 2)
                )
                if best != figures[graph.picks[node]]:
                    graph.picks[node], is_changed = figures.index(best), True
        return is_changed

    def _evaluate_cycle(self, nodes: list[int]) -> None:
        """Elimination sums what a row counts until it is left, so here that is its rounds."""
        rows: Any = {}
        for node in nodes:
            targets, weights, total = self.graph.played(node)
            rows[node] = targets, weights, total * (node in self._counted or not self._counted)
        self.graph.meter.spend(30 * len(nodes))
        eliminate(self.graph.meter, rows, nodes)
        for node in reversed(nodes):
            targets, weights, rounds = rows[node]
            self._evaluate(node, (targets, weights, sum(weights)), rounds * bool(self._counted))

    def _evaluate(self, node: int, row: Any, rounds: int | None = None) -> None:
        (targets, weights, total), meter = row, self.graph.meter
        if rounds is None:
            rounds = total * (node in self._counted)
        if len(targets) == 1 and not rounds:
            self.values[node] = self.values[targets[0]]
            return
        ratios, scale = [self.values[target].as_integer_ratio() for target in targets], 1
        for bottom in {bottom for _, bottom in ratios}:
            scale = lcm(scale, bottom)
            meter.spend(4 + 12 * meter.weigh(scale))
        long, wide = meter.weigh(scale * total), meter.weigh(total)
        meter.spend(40 + len(targets) * (6 + 6 * long * (1 + wide)) + long * (60 + 8 * long))
        pairs = zip(weights, ratios, strict=True)
        amount = sum([weight * top * (scale // bottom) for weight, (top, bottom) in pairs])
        self.values[node] = Fraction(amount + rounds * scale, scale * total)

    def tables(self, meter: Meter, most: int) -> list[Table]:
        graph, values, stages = self.graph, self.values, self.graph.stages
        reach, found = self._reach(meter), dict[int, list[Row]]()
        for mover in {graph.movers[node] for node in graph.picks}:
            for node in self._met(mover, meter):
                ticket, targets = graph.tickets[node], graph.rows[node][0]
                choice = stages.choices[ticket[0]]
                options, usual, pick = (
                    choice.options(ticket),
                    choice.usual(ticket),
                    graph.picks[node],
                )
                one, other = values[targets[pick]], values[targets[usual]]
                loss = 0 if one == other else inf if inf in (one, other) else abs(one - other)
                meter.spend(60 + 20 * meter.weigh(getattr(loss, "denominator", 1)) ** 2)
                row = Row(
                    choice.seen(ticket), options, options[usual], options[pick], loss, reach[node]
                )
                found.setdefault(ticket[0], []).append(row)
        tables, steady = [], stages.steady_values(graph.given)
        for number, rows in sorted(found.items(), reverse=True):
            choice = stages.choices[number]
            kept = nlargest(most, rows, attrgetter("reach"))
            known, omitted = choice.known(), len(rows) - len(kept)
            tables.append(Table(choice.decision, known, choice.steady(steady), kept, {}, omitted))
        return tables

    def _met(self, mover: int, meter: Meter) -> list[int]:
        """The mover's choices that it can come to with its picks, whatever the other does."""
        graph, nodes, seen = self.graph, [ROOT], {ROOT}
        for node in nodes:  # grows as they are found
            targets = (graph.played(node) if graph.movers[node] == mover else graph.rows[node])[0]
            meter.spend(10 + len(targets))
            nodes += set(targets) - seen
            seen.update(targets)
        return [node for node in nodes if graph.movers[node] == mover]

    def _reach(self, meter: Meter) -> list[float]:
        graph = self.graph
        met, arriving = [0.0] * len(graph.rows), [0.0] * len(graph.rows)
        arriving[ROOT] = 1.0
        for component in reversed(graph.components):
            for _ in range(_LAPS):
                if not (nodes := [n for n in component if arriving[n] > 1e-4 * met[n]]):
                    break
                for node in nodes:
                    (targets, weights, total), here = graph.played(node), arriving[node]
                    met[node], arriving[node] = met[node] + here, 0.0
                    meter.spend(10 + 3 * len(targets))
                    for target, weight in zip(targets, weights, strict=True):
                        arriving[target] += here * (weight / total)
                meter.spend(len(component))
        return met
