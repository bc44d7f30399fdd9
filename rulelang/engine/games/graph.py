"""A game written out node by node, with whole-number weights."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from heapq import heappop, heappush
from math import gcd, inf
from typing import Any

from rulelang.engine.fight.chain import Row
from rulelang.engine.fight.components import components
from rulelang.engine.games.cutting import GameStages, Ticket, bulk_of
from rulelang.engine.games.policy import CHANCE, MAX, Goal
from rulelang.engine.games.stalls import Rule, closed_loops
from rulelang.engine.ir.effects import has_effect
from rulelang.engine.odds.query import Query
from rulelang.engine.odds.tables import Share
from rulelang.limits import SHORT, Meter

#: A node that only leads to the start.
ROOT = 0


class Graph:
    """Its nodes are tickets. One of stage 0 is an end, or else the start of a round."""

    def __init__(
        self,
        stages: GameStages,
        given: Mapping[Any, Any],
        goal: Goal,
        query: Query,
        start: Ticket,
        next_round: Callable[[Any], Ticket | None] = lambda results: None,
    ) -> None:
        self.stages, self.given, self.goal, self.query = stages, given, goal, query
        self.meter: Meter = query
        self._next_round = next_round
        self.tickets: list[Ticket] = [(-1,)]
        self.numbers: dict[Ticket, int] = {}
        self._code: dict[int, Callable[..., Share]] = {}
        self._plain = {
            stage.number
            for stage in stages.all
            if stage.body and not has_effect(stage.body, "draws")
        }
        #: A choice's row has a target for each option, and no weights.
        self.rows: list[Row] = [((self._number(start),), (1,), 1)]
        self.movers = [CHANCE]
        self.ends: set[int] = set()
        self.starts: set[int] = set()
        #: Each choice's option, by its position. They begin as the usual ones.
        self.picks: dict[int, int] = {}
        #: Each choice's best options, once they are known. The usual one goes first.
        self.tied: dict[int, list[int]] = {}
        #: The start of a round that leads to each node.
        self._origins = [ROOT, ROOT]

    # Writing it out

    def explore(self, units: float = inf) -> bool:
        """Goes on until it has spent that much, and says whether the graph is whole."""
        query, rows, tickets, choices = self.query, self.rows, self.tickets, self.stages.choices
        pause = query.left - units
        while (number := len(rows)) < len(tickets):
            if query.left < pause:
                return False
            ticket, mover, origin = tickets[number], CHANCE, self._origins[number]
            row: Row
            if choice := choices.get(ticket[0]):
                query.spend(len(choice.options(ticket)) * (10 + bulk_of(ticket)))
                mover, self.picks[number] = self.goal.mover(choice.decision), choice.usual(ticket)
                row = tuple(map(self._number, choice.onward(ticket))), (), 1
            elif ticket[0]:
                row = self._chances(ticket)
            elif first := self._next_round(ticket[1]):
                self.starts.add(number)
                origin = self._origins[number] = number
                row = (self._number(first),), (1,), 1
            else:
                self.ends.add(number)
                row = (), (), 1
            rows.append(row)
            self.movers.append(mover)
            self._origins += [origin] * (len(tickets) - len(self._origins))
            query.held += len(row[0]) // 8 * (1 + (row[2].bit_length() >> 8))
            query.spend(40 + len(row[0]) * (8 if row[2] < SHORT else 12 * query.weigh(row[2])))
        query.known.clear()
        return True

    @property
    def current(self) -> Any:
        """The results that the round being written out started from, if it is in a round."""
        origin = self._origins[min(len(self.rows), len(self._origins) - 1)]
        return self.tickets[origin][1] if origin else None

    def _chances(self, ticket: Ticket) -> Row:
        table, total = self._play(ticket)
        row: dict[int, int] = {}
        known = self.numbers.get
        for (_, onward), weight in table.items():
            target = known(onward) or self._number(onward)
            row[target] = row.get(target, 0) + weight
        common = gcd(*row.values())
        return tuple(row), tuple([weight // common for weight in row.values()]), total // common

    def _play(self, ticket: Ticket) -> Share:
        if not (code := self._code.get(ticket[0])):
            odds = self.stages.odds(stage := self.stages.all[ticket[0]])
            steady = (self.given[var] for var in stage.steady)
            code = self._code[ticket[0]] = partial(odds, self.query, *steady)
        return code(*ticket[1:], None)

    def _number(self, ticket: Ticket) -> int:
        """A stage that rolls nothing gets no node."""
        if number := self.numbers.get(ticket):
            return number
        query, last = self.query, ticket
        while last[0] in self._plain:
            query.spend(20)
            ((_, last),) = self._play(last)[0]
        number = self.numbers[ticket] = self.numbers.setdefault(last, len(self.tickets))
        if number == len(self.tickets):
            self.tickets.append(last)
        query.spend(20 + (size := bulk_of(ticket) + bulk_of(last)))
        query.held += 1 + size // 32
        if query.held > query.limits.states:
            query.crowded()
        return number

    # Its shape

    @cached_property
    def components(self) -> list[list[int]]:
        """Each comes after all that it leads to."""
        return list(components([row[0] for row in self.rows]))

    def played(self, node: int) -> Row:
        """A node's row, if choosers keep to their picks."""
        row = self.rows[node]
        return ((row[0][self.picks[node]],), (1,), 1) if node in self.picks else row

    def outcomes(self, node: int, meter: Meter) -> Share:
        """The weight of each end or start of a round that the picks lead to next."""
        ranks, weights, scale = self._ranks, {node: 1}, 1
        pending = [(0, node)]
        while pending:
            targets, shares, total = self.played(at := heappop(pending)[1])
            weight, long = weights.pop(at), meter.weigh(scale)
            meter.spend(20 + len(targets) * (5 + 2 * long))
            if weight % total:
                factor = total // gcd(weight, total)
                meter.spend(len(weights) * (2 + long))
                weights = {other: each * factor for other, each in weights.items()}
                weight, scale = weight * factor, scale * factor
            weight //= total
            for target, share in zip(targets, shares, strict=True):
                if target not in weights and target in ranks:
                    heappush(pending, (ranks[target], target))
                weights[target] = weights.get(target, 0) + weight * share
        return {self.tickets[end][1]: weight for end, weight in weights.items()}, scale

    @cached_property
    def _ranks(self) -> dict[int, int]:
        """Inside a run or a round, an order in which each node leads only to later ones."""
        onward, order = [row[0] for row in self.rows], self.components
        if self.starts:
            onward[ROOT] = tuple([onward[start][0] for start in self.starts])
            for start in self.starts:
                onward[start] = ()
            order = list(components(onward))
        return {node: -rank for rank, (node,) in enumerate(order) if onward[node]}

    # As an `Arena`

    count = staticmethod(len)

    @cached_property
    def everything(self) -> set[int]:
        return set(range(len(self.rows)))

    @cached_property
    def _sources(self) -> list[list[int]]:
        sources: list[list[int]] = [[] for _ in self.rows]
        for node, (targets, _, _) in enumerate(self.rows):
            for target in targets:
                sources[target].append(node)
        return sources

    def attract(
        self, goal: set[int], rules: Mapping[int, Rule], barred: set[int] | None = None
    ) -> set[int]:
        rows, picks, sources, barred = self.rows, self.picks, self._sources, barred or set()
        found, pending, seen = set(goal), list(goal), [0] * len(rows)
        # A pick changes only when those that stand lead no further.
        waiting: set[int] = set()
        while pending:
            self.meter.spend(5 + 2 * len(arriving := sources[pending.pop()]))
            for node in arriving:
                if node in found or node in barred:
                    continue
                rule, targets = rules.get(self.movers[node], "any"), rows[node][0]
                seen[node] += 1
                if (
                    rule == "any"
                    or seen[node] == len(targets)
                    or (rule != "all" and targets[picks[node]] in found)
                ):
                    found.add(node)
                    pending.append(node)
                elif rule == "steered":
                    waiting.add(node)
            if waiting and not pending:
                pending += self.switch(waiting - found, self.movers[min(waiting)], found)
                found.update(pending)
                waiting.clear()
        return found

    def leave_loops(self, nodes: set[int]) -> bool:
        self.meter.spend(sum([40 + 6 * len(self.rows[node][0]) for node in nodes]))
        loops, is_moved = closed_loops({node: self.played(node)[0] for node in nodes}), False
        for node in (node for node in loops if self.movers[node] == MAX):
            tied, targets = self.tied[node], self.rows[node][0]
            for option in tied[tied.index(self.picks[node]) + 1 :]:
                if loops.get(targets[option]) != loops[node]:
                    self.picks[node], is_moved = option, True
                    break
        return is_moved

    def switch(self, nodes: Iterable[int], mover: int, into: set[int]) -> set[int]:
        switched = set()
        for node in (node for node in nodes if self.movers[node] == mover):
            targets = self.rows[node][0]
            self.meter.spend(10 + len(targets))
            for option in (self.picks[node], *(self.tied.get(node) or range(len(targets)))):
                if targets[option] in into:
                    self.picks[node] = option
                    switched.add(node)
                    break
        return switched
