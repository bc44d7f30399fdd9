"""Cuts a run or a round at each open decision. What lies between is ordinary odds code."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from attrs import evolve

from rulelang.engine.fight.stages.cutting import Stage, Stages, Tail
from rulelang.engine.fight.stages.isolation import Groups
from rulelang.engine.games.inlining import INLINED, Pause, inline
from rulelang.engine.games.policy import Known
from rulelang.engine.ir.nodes import OPAQUE, Branch, Loop, Routine, Set, Statement
from rulelang.engine.ir.traversal import blocks_of, statements_in
from rulelang.engine.odds.query import Query
from rulelang.engine.odds.tables import Share
from rulelang.engine.passes.optimizer import Optimizer
from rulelang.limits import Limits
from rulelang.program.nodes import Expr, Op, Var

#: A stage's number, and then the values that it carries.
Ticket = tuple[Any, ...]


class Choice:
    """A stage at which a chooser moves."""

    def __init__(self, pause: Pause, stage: Stage, after: Stage) -> None:
        self.decision, self._names, self._after = pause.decision, pause.names, after.number
        at = {var: position for position, var in enumerate(stage.carried, 1)}
        self._options, self._pick = at[pause.options], at[pause.pick]
        self._handed = [at[var] for var in after.carried]
        self._seen = {var: at[var] for var in at if var not in (pause.options, pause.pick)}

    def options(self, ticket: Ticket) -> tuple[Any, ...]:
        options: tuple[Any, ...] = ticket[self._options]
        return options

    def usual(self, ticket: Ticket) -> int:
        return self.options(ticket).index(ticket[self._pick])

    def onward(self, ticket: Ticket) -> list[Ticket]:
        """Where each option leads."""
        return [
            (self._after, *[option if at == self._pick else ticket[at] for at in self._handed])
            for option in self.options(ticket)
        ]

    def known(self, *tracks: Var) -> tuple[Known, ...]:
        return tuple(self._names.get(var) or Known(var, 0) for var in (*tracks, *self._seen))

    def seen(self, ticket: Ticket) -> tuple[Any, ...]:
        return tuple([ticket[at] for at in self._seen.values()])

    def steady(self, values: Mapping[Var, Any]) -> dict[Known, Any]:
        passed = {known: values[var] for var, known in self._names.items() if var in values}
        return {Known(var, 0): value for var, value in values.items()} | passed


class GameStages(Stages):
    """Tickets carry all that is still to be read but the `tracks`, which are kept as places."""

    def __init__(
        self,
        routine: Routine,
        tracks: Sequence[Var],
        limits: Limits,
        optimizer: Optimizer,
        finals: Sequence[Expr] = (),
        groups: Groups = (),
    ) -> None:
        self.choices: dict[int, Choice] = {}
        super().__init__(inline(routine, tracks, limits), tracks, limits, optimizer, finals, groups)

    def steady_values(self, given: Mapping[Any, Any]) -> dict[Var, Any]:
        return {var: given[var] for var in self._steady}

    def _cut(self, body: Sequence[Statement], tail: Tail) -> Tail:
        for statement in reversed(body):
            if isinstance(statement, Pause):
                tail = self._choice(statement, self._sealed(tail))
            elif isinstance(statement, Branch) and statement.condition is INLINED:
                outer, self._at_stop = self._at_stop, self._sealed(tail)
                tail = self._cut(statement.then, self._goto(self._at_stop))
                self._at_stop = outer
            elif not any(isinstance(each, Pause) for each in statements_in([statement])):
                tail = super()._cut([statement], tail)
            elif isinstance(statement, Loop):
                tail = self._loop(statement, self._sealed(tail))
            else:
                assert isinstance(statement, Branch)
                after = self._goto(self._sealed(tail))
                arms = (self._cut(block, after) for block in blocks_of(statement))
                tail = self._branch(statement.condition, *arms)
        return tail

    def _choice(self, pause: Pause, after: Stage) -> Tail:
        own = (var for var in pause.values if isinstance(var, Var))
        stage = self._new(dict.fromkeys([*after.carried, *own]))
        choice = self.choices[stage.number] = Choice(pause, stage, after)
        stage.compiled = partial(_any_option, choice)
        return self._goto(stage)


def _any_option(choice: Choice, query: Query, *args: Any) -> Share:
    """A choice as if it were made at random, for finding out where it can lead."""
    *carried, cell = args
    query.spend(len(choice.options(ticket := (None, *carried))) * bulk_of(ticket))
    table = {(cell, onward): 1 for onward in choice.onward(ticket)}
    return table, len(table)


def without_places(routine: Routine, limits: Limits, optimizer: Optimizer) -> GameStages:
    """Stages that are cut only at decisions. The last ticket is 0 and a tuple of the results."""
    row, span = Var(OPAQUE), routine.span
    finish = (*routine.finish, Set(row, Op("list", OPAQUE, routine.results, span)))
    whole = evolve(routine, finish=finish, until=Routine((), (), (), (row,), span))
    return GameStages(whole, (), limits, optimizer)


def bulk_of(values: tuple[Any, ...]) -> int:
    """About how many values hashing it goes through."""
    return len(values) + sum([bulk_of(each) for each in values if type(each) is tuple])
