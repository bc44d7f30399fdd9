"""A procedure as the rounds of a fight: what one round does to the tracks, and when it is over."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from attrs import evolve

from rulelang.engine.fight.stages.cutting import Stages
from rulelang.engine.instance.instance import Instance
from rulelang.engine.ir.lowering import Lowering
from rulelang.engine.ir.nodes import Branch, Routine, Set, Statement, Stop, Symmetry
from rulelang.engine.ir.traversal import expressions_of, statements_in
from rulelang.engine.odds.writer import OddsFunction, compile_odds
from rulelang.engine.passes.optimizer import Optimizer
from rulelang.engine.resolve.writer import compile_rolling
from rulelang.program.nodes import Const, Procedure, Var
from rulelang.program.traversal import reads, walk
from rulelang.program.types import WHOLE


class CompiledRound:
    """A state is a `Module.row` of just those tracks that can affect how the fight ends.

    Inputs and fixed rolls start each round afresh, and the `renewed` inputs from their defaults.
    """

    def __init__(
        self, instance: Instance, lowering: Lowering, renewed: tuple[str, ...], optimizer: Optimizer
    ) -> None:
        procedure = self.procedure = lowering.procedure
        self.limits, ports = instance.limits, procedure.with_role("input", "track")
        changing = {port.var for port in ports if port.role == "track" or port.key in renewed}
        checked = [
            port.key
            for port in procedure.with_role("input")
            if port.key in renewed
            or not changing.isdisjoint(reads(*filter(None, (port.low, port.high))))
        ]
        whole = lowering.routine(renewed, checked)
        #: What the caller's values stand for: each input and track, and then each fixed roll.
        self.given = (*(port.var for port in ports), *lowering.fixed_rolls.values())
        self.renewed, self.folder = [procedure.ports[key] for key in renewed], instance.folder
        self._optimizer = optimizer
        until = optimizer.run("program", _until(instance, procedure, renewed, whole))
        one_round = optimizer.run("program", evolve(whole, results=until.parameters))
        self.state = tuple(var for var in one_round.parameters if var in changing)
        self.steady = tuple(var for var in one_round.parameters if var not in changing)
        parameters = self.steady + self.state
        until = evolve(until, parameters=parameters)
        self._round = evolve(one_round, parameters=parameters, results=self.state, until=until)
        self.until = compile_rolling(until, self.limits)

    @cached_property
    def odds(self) -> OddsFunction:
        steady = frozenset(self.steady)
        return compile_odds(
            self._optimized, self.limits, self._optimizer, steady=steady, numbered=True
        )

    @cached_property
    def _optimized(self) -> Routine:
        return self._optimizer.run("round", self._round)

    @cached_property
    def symmetry(self) -> tuple[Symmetry, OddsFunction] | None:
        if not (found := self._optimized.symmetry):
            return None
        return found, compile_odds(found.head.routine, self.limits, self._optimizer)

    @cached_property
    def stages(self) -> Stages:
        return Stages(self._round, self.state, self.limits, self._optimizer)

    @cached_property
    def constants(self) -> list[Any]:
        assert self._round.until
        statements = statements_in(self._round.until.body + self._round.body + self._round.finish)
        parts = walk(*(expr for each in statements for expr in expressions_of(each)))
        return [part.value for part in parts if isinstance(part, Const)]

    @cached_property
    def rolling(self) -> Callable[..., Any]:
        return compile_rolling(self._round, self.limits)


def _until(
    instance: Instance, procedure: Procedure, renewed: tuple[str, ...], whole: Routine
) -> Routine:
    """Gives the number of the first `until` that holds, from 1, or else 0."""
    ending, ports = Var(WHOLE), (procedure.ports[key] for key in renewed)
    body: list[Statement] = [
        Set(port.var, instance.fold(port.default)) for port in ports if port.default
    ]
    body.append(Set(ending, Const(WHOLE, 0)))
    for number, until in enumerate(procedure.endings, 1):
        body.append(
            Branch(instance.fold(until.condition), (Set(ending, Const(WHOLE, number)), Stop()))
        )
    return Routine(whole.parameters, tuple(body), (), (ending,), whole.span)
