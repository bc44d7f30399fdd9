"""Cuts a round, and the `until` tests after it, into stages that each touch one place.

A stage hands its temporaries to the next in a ticket: that stage's number, and then their values.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from attrs import define, evolve

from rulelang.engine.fight.stages.isolation import Groups, Isolator, Place
from rulelang.engine.ir.liveness import live_before
from rulelang.engine.ir.nodes import OPAQUE, Body, Branch, Loop, Routine, Set, Statement, Stop
from rulelang.engine.ir.traversal import (
    all_reads,
    all_targets,
    blocks_of,
    expressions_of,
    map_blocks,
    statements_in,
    with_replacements,
)
from rulelang.engine.odds.writer import OddsFunction, compile_odds
from rulelang.engine.passes.optimizer import Optimizer
from rulelang.limits import Limits
from rulelang.program.nodes import Const, Expr, Op, Var
from rulelang.program.traversal import walk
from rulelang.program.types import FLAG, WHOLE

#: How many statements a cut may move past.
_MOST_MOVED = 20
#: How much a temporary adds to the number of tickets, roughly. Most sorts add 3.
_BULK = {"flag": 1, "list": 100}


@define(eq=False)
class Stage:
    number: int
    #: The temporaries in its ticket.
    carried: tuple[Var, ...]
    body: Body = ()
    place: Place | None = None
    #: The inputs that it reads.
    steady: tuple[Var, ...] = ()
    compiled: OddsFunction | None = None


class Tail(NamedTuple):
    """The statements from some point up to the next ticket, and the place that they touch."""

    body: Body
    place: Place | None = None


class Stages:
    """Stage 0 is the end, and its ticket has the number of the `until` that holds, or else 0.

    Each of `reports` starts to work out one of the `finals`. Its last ticket has that one's
    position and value instead.
    """

    def __init__(
        self,
        one_round: Routine,
        tracks: Sequence[Var],
        limits: Limits,
        optimizer: Optimizer,
        finals: Sequence[Expr] = (),
        groups: Groups = (),
    ) -> None:
        until = one_round.until
        assert until
        self._limits, self._span = limits, one_round.span
        self._optimizer = evolve(optimizer, off=optimizer.off | {"symmetry"})
        self._isolator, self._ticket = Isolator(tracks, self._span, groups), Var(OPAQUE)
        #: Each group, by its first track.
        self.groups = {group[0]: group for group in groups}
        followers = {var for group in groups for var in group[1:]}
        #: The tracks that stand for places.
        self.leaders = [track for track in tracks if track not in followers]
        changed = all_targets(one_round.body + one_round.finish)
        self._steady = set(one_round.parameters).difference(tracks, changed)
        self._tickets: dict[Statement, Stage] = {}
        self.all: list[Stage] = []
        stage = self._new(var for var in until.results if isinstance(var, Var))
        for body in (until.body, one_round.finish, one_round.body):
            self._at_stop = stage
            stage = self._sealed(self._cut(self._isolator.isolate(body), self._goto(stage)))
        self.first, end = stage, self.all[0]
        self.reports = []
        for position, expr in enumerate(finals):
            pair = Op("list", OPAQUE, (Const(WHOLE, position), expr), self._span)
            body = self._isolator.isolate([Set(end.carried[0], pair)])
            self.reports.append(self._sealed(self._cut(body, self._goto(end))))

    def places(self, tracks: Mapping[Var, Any]) -> list[Any]:
        """Each place's value. A group's is a tuple."""
        found = []
        for track in self.leaders:
            if group := self.groups.get(track):
                found.append(tuple([tracks[var] for var in group]))
            else:
                found += tracks[track] if track.type.keys else [tracks[track]]
        return found

    def tracks(self, places: Iterable[Any]) -> dict[Var, Any]:
        """The reverse of `places`."""
        found, rest = dict[Var, Any](), iter(places)
        for track in self.leaders:
            if group := self.groups.get(track):
                found.update(zip(group, next(rest), strict=True))
            else:
                keys = track.type.keys
                found[track] = tuple(islice(rest, len(keys.members))) if keys else next(rest)
        return found

    def odds(self, stage: Stage) -> OddsFunction:
        """Takes its inputs, temporaries and place. A result is the place's value and a ticket.

        It takes a group's tracks one by one.
        """
        if not stage.compiled:
            track, position = stage.place or (Var(OPAQUE), None)
            cell = track if position is None else Var(track.type.inner)
            routine = Routine((), stage.body, (), (cell, self._ticket), self._span)
            inside = list(statements_in(stage.body))
            stores: dict[Statement, Body] = {
                each: (Set(cell, each.value.args[2]),)
                for each in inside
                if isinstance(each, Set)
                and isinstance(each.value, Op)
                and each.var is track is not cell
            }
            parts = walk(*(expr for each in inside for expr in expressions_of(each)))
            loads: dict[Expr, Expr] = {e: cell for e in parts if self._isolator.is_member(e)}
            body = with_replacements(routine, loads, stores).body
            stage.steady = tuple(var for var in all_reads(body) if var in self._steady)
            cells = self.groups.get(track, (cell,))
            value = Op("list", OPAQUE, cells, self._span) if track in self.groups else cell
            parameters = (*stage.steady, *stage.carried, *cells)
            routine = Routine(parameters, body, (), (value, self._ticket), self._span)
            routine = self._optimizer.run("round", routine)
            steady = frozenset(stage.steady)
            stage.compiled = compile_odds(routine, self._limits, self._optimizer, steady=steady)
        return stage.compiled

    def _new(self, live: Iterable[Var]) -> Stage:
        carried = self._temporaries(live)
        self.all.append(Stage(len(self.all), carried))
        self._limits.check("expansion", len(self.all) * (100 + len(carried)))
        return self.all[-1]

    def _temporaries(self, live: Iterable[Var]) -> tuple[Var, ...]:
        return tuple(
            var for var in live if var not in self._steady and var not in self._isolator.tracks
        )

    def _goto(self, stage: Stage) -> Tail:
        ticket = Op("list", OPAQUE, (Const(WHOLE, stage.number), *stage.carried), self._span)
        self._tickets[statement := Set(self._ticket, ticket)] = stage
        return Tail((statement,))

    def _live(self, body: Body) -> list[Var]:
        live = live_before(body, (), set())
        return [var for var in all_reads(body) if var in live]

    def _sealed(self, tail: Tail) -> Stage:
        if tail.body[0] in self._tickets:
            return self._tickets[tail.body[0]]
        stage = self._new(self._live(tail.body))
        stage.body, stage.place = tail
        return stage

    def _parted(self, tail: Tail) -> Tail:
        """Seals what touches its place. The cut goes where the least is carried across."""
        body, free = tail.body, 0
        while free < _MOST_MOVED and not self._isolator.touched(body[free : free + 1]):
            free += 1
        costs = [self._bulk(self._live(body[n:])) for n in range(free + 1)]
        cut = costs.index(min(costs))
        return Tail(body[:cut] + self._goto(self._sealed(Tail(body[cut:], tail.place))).body)

    def _cut(self, body: Sequence[Statement], tail: Tail) -> Tail:
        """Works backward, so that it always knows what the rest will read."""
        for statement in reversed(body):
            places, targets = self._isolator.touched([statement]), all_targets([statement])
            is_wide = len(places) > 1 or any(position in targets for _, position in places)
            if is_wide and isinstance(statement, Branch):
                after = self._goto(self._sealed(tail))
                arms = (self._cut(block, after) for block in blocks_of(statement))
                tail = self._branch(statement.condition, *arms)
            elif is_wide and isinstance(statement, Loop):
                tail = self._loop(statement, self._sealed(tail))
            else:
                assert not (is_wide and blocks_of(statement)), "a block that can't be cut"
                if tail.place and (places not in ([], [tail.place]) or tail.place[1] in targets):
                    tail = self._parted(tail)
                elif tail.place and self._is_at_a_neck(statement, tail.body):
                    tail = self._goto(self._sealed(tail))
                tail = Tail(
                    self._with_tickets(statement) + tail.body, places[0] if places else tail.place
                )
        return tail

    def _is_at_a_neck(self, before: Statement, body: Body) -> bool:
        """A stage with many tickets both in and out would have an edge for each pair of them."""
        if len(body) > _MOST_MOVED:
            return False
        onward = (self._tickets[each] for each in statements_in(body) if each in self._tickets)
        handed = max(self._bulk(stage.carried) for stage in onward)
        here = self._bulk(self._live(body)) if handed else 0
        return here < handed and here < self._bulk(self._live((before, *body)))

    def _bulk(self, live: Iterable[Var]) -> int:
        return sum(_BULK.get(var.type.form, 3) for var in self._temporaries(live))

    def _with_tickets(self, statement: Statement) -> Body:
        """A `stop` needs a ticket too."""
        if isinstance(statement, Stop):
            return (*self._goto(self._at_stop).body, statement)
        return (map_blocks(statement, lambda block: sum(map(self._with_tickets, block), ())),)

    def _branch(self, condition: Expr, *arms: Tail) -> Tail:
        place, blocks = next(iter(self._isolator.places(condition)), None), []
        for arm in arms:
            if place and arm.place and arm.place != place:
                arm = self._parted(arm)
            place = place or arm.place
            blocks.append(arm.body)
        return Tail((Branch(condition, *blocks),), place)

    def _loop(self, loop: Loop, after: Stage) -> Tail:
        """The count of passes is a temporary, so no situation comes to the same ticket twice."""
        span, done, over = loop.span, Var(WHOLE), Var(loop.over.type)
        body: list[Statement] = [Set(done, Op("+", WHOLE, (done, Const(WHOLE, 1)), span))]
        passes: Expr = over
        if loop.item:
            body.insert(0, Set(loop.item, Op("member_item", loop.item.type, (over, done), span)))
            passes = Op("length", WHOLE, (over,), span)
        body += loop.body
        live = live_before(body, (), set(self._at_stop.carried))
        own = (var for var in (*all_reads(body), *self._at_stop.carried) if var in live)
        head = self._new(dict.fromkeys([over, *own, *after.carried]))
        inside = self._cut(body, self._goto(head))
        test = Op("<", FLAG, (done, passes), span)
        head.body, head.place = self._branch(test, inside, self._goto(after))
        return self._cut([Set(over, loop.over), Set(done, Const(WHOLE, 0))], self._goto(head))
