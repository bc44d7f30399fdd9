"""The compiled forms of one procedure, each made the first time that it is needed.

The modules for odds and fights are imported then too, so that a single run starts sooner.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, TypeVarTuple

from attrs import evolve

from rulelang.check.declarations.examples import fixed_draws
from rulelang.diagnostics import Fault
from rulelang.engine.instance.instance import Instance
from rulelang.engine.ir.lowering import Lowering
from rulelang.engine.ir.nodes import Routine
from rulelang.engine.resolve import binding
from rulelang.engine.resolve.writer import SLACK, compile_rolling
from rulelang.limits import OverLimit
from rulelang.names import choices, name_key, shorten
from rulelang.program.nodes import Expr, Procedure, Var
from rulelang.program.types import Type

if TYPE_CHECKING:
    from rulelang.engine.fight.round import CompiledRound
    from rulelang.engine.odds.writer import OddsFunction
    from rulelang.engine.passes.optimizer import Optimizer

T = TypeVar("T")
Args = TypeVarTuple("Args")
#: The names of the fixed rolls, in order.
Fixed = tuple[str, ...]
MOST_KEPT = 256


def _kept(make: Callable[[CompiledProcedure, *Args], T]) -> Callable[[CompiledProcedure, *Args], T]:
    """Makes it once for each set of arguments. Two threads may both do so, and get equal code."""

    def get(self: CompiledProcedure, *args: *Args) -> T:
        found: T | None = self.cache.get((make, args))
        if found is None:
            try:
                found = make(self, *args)
            except OverLimit as fault:
                raise fault.at(self.span) from None
            except RecursionError:  # the caller's own stack was already deep
                raise OverLimit(self.limits, "depth").at(self.span) from None
            if len(self.cache) >= MOST_KEPT:
                self.cache.clear()
            self.cache[make, args] = found
        return found

    return get


class CompiledProcedure:
    def __init__(self, instance: Instance, procedure: Procedure) -> None:
        self.instance, self.procedure, self.limits = instance, procedure, instance.limits
        self.span = procedure.name.span
        self.cache: dict[Hashable, Any] = {}
        self._each_round = [key for key, port in procedure.ports.items() if port.each_round]

    @cached_property
    @_kept
    def bind(self) -> Callable[..., tuple[Any, ...]]:
        return binding.compile_binder(self.instance, self.procedure)

    @cached_property
    def optimizer(self) -> Optimizer:
        """To switch passes off or watch them, set this before the first question."""
        from rulelang.engine.passes.optimizer import Optimizer

        return Optimizer()

    @_kept
    def resolve(self, fixed: Fixed) -> Any:
        routine = self._lowered(fixed, False)
        return binding.compile_resolve(self.instance, self.procedure, routine, len(fixed))

    @_kept
    def explain(self, fixed: Fixed) -> Callable[..., Any]:
        return compile_rolling(self._lowered(fixed, True), self.limits)

    @_kept
    def odds(self, fixed: Fixed, results: tuple[Expr, ...], extra: tuple[Var, ...]) -> OddsFunction:
        """It takes each input and track, each fixed roll, and then the `extra` values."""
        from rulelang.engine.odds.writer import compile_odds

        whole = self._asking(fixed, results, extra)
        routine = evolve(self.optimizer.run("program", whole), parameters=whole.parameters)
        steady = frozenset(whole.parameters)
        return compile_odds(routine, self.limits, self.optimizer, steady=steady, slack=SLACK)

    @_kept
    def needed(self, fixed: Fixed, results: tuple[Expr, ...]) -> tuple[Var, ...]:
        """The parameters that can change these results' odds, or make the run fail."""
        return self.optimizer.run("program", self._asking(fixed, results, ())).parameters

    @_kept
    def witness(
        self, fixed: Fixed, results: tuple[Expr, ...], extra: tuple[Var, ...]
    ) -> OddsFunction:
        """As `odds`, but with every draw left in, so that what it finds can be replayed."""
        from rulelang.engine.odds.writer import compile_odds

        routine = self._asking(fixed, results, extra)
        return compile_odds(routine, self.limits, self.optimizer, witness=True)

    @_kept
    def sampling(self, fixed: Fixed, results: tuple[Expr, ...]) -> Callable[..., Any]:
        return compile_rolling(self._asking(fixed, results, ()), self.limits)

    @_kept
    def round(self, fixed: Fixed, renewed: tuple[str, ...]) -> CompiledRound:
        from rulelang.engine.fight.round import CompiledRound

        return CompiledRound(self.instance, self._lowering(fixed, False), renewed, self.optimizer)

    def renewed(self, given: Iterable[str]) -> tuple[str, ...]:
        """The inputs that are left to an `each round` default, if the caller sets these."""
        if not self._each_round:
            return ()
        keys = set(map(name_key, given))
        return tuple(key for key in self._each_round if key not in keys)

    @_kept
    def results(self, keys: tuple[str, ...]) -> tuple[dict[str, Type], tuple[Expr, ...]]:
        """The types of these outputs and tracks, and what to ask the code for."""
        outputs = {port.key: port for port in self.procedure.with_role("output", "track")}
        for key in (key for key in keys if key not in outputs):
            raise Fault(
                "unknown-output",
                f"`{self.procedure.name.key}` has no output or track called `{shorten(key)}`.",
                choices(key, outputs, "It has")
                + " To ask for any other value of a step, declare it as an `output`.",
            ).at(self.span)
        return {key: outputs[key].type for key in keys}, tuple(outputs[key].var for key in keys)

    def _lowering(self, fixed: Fixed, is_traced: bool) -> Lowering:
        draws = (fixed_draws(self.procedure, name.split(".")) for name in fixed)
        paths = [tuple(op.site for op in path) for path in draws]
        return Lowering(self.instance.fold, self.procedure, paths, is_traced)

    @_kept
    def _lowered(self, fixed: Fixed, is_traced: bool) -> Routine:
        return self._lowering(fixed, is_traced).routine()

    def _asking(self, fixed: Fixed, results: tuple[Expr, ...], extra: tuple[Var, ...]) -> Routine:
        routine = self._lowered(fixed, False)
        folded = tuple(map(self.instance.fold, results))
        return evolve(routine, parameters=routine.parameters + extra, results=folded)
