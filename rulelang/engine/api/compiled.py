"""The compiled forms of one procedure, each made the first time that it is needed.

The modules for odds and fights are imported then too, so that a single run starts sooner.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import evolve

from rulelang.check.declarations.examples import fixed_draws
from rulelang.diagnostics import Diagnostic, RuleError
from rulelang.engine.instance.instance import Instance
from rulelang.engine.ir.lowering import Lowering, Path
from rulelang.engine.ir.nodes import Routine
from rulelang.engine.resolve import binding
from rulelang.engine.resolve.writer import SLACK, compile_rolling
from rulelang.limits import OverLimit
from rulelang.names import choices, name_key, shorten
from rulelang.program.nodes import Expr, Procedure, Slot, Var
from rulelang.program.types import Type

if TYPE_CHECKING:
    from rulelang.engine.fight.round import CompiledRound
    from rulelang.engine.odds.writer import OddsFunction
    from rulelang.engine.passes.optimizer import Optimizer

T = TypeVar("T")
#: The names of the fixed rolls, in order.
Fixed = tuple[str, ...]
MOST_KEPT = 256


class CompiledProcedure:
    """Two threads may both make one. They get equal code, so no lock is needed."""

    def __init__(self, instance: Instance, procedure: Procedure) -> None:
        self.instance, self.procedure, self.limits = instance, procedure, instance.limits
        self.span = procedure.name.span
        self._asked: dict[Any, tuple[dict[str, Type], tuple[Expr, ...]]] = {}
        self._kept: dict[Hashable, Any] = {}
        self._each_round = [key for key, port in procedure.ports.items() if port.each_round]

    @cached_property
    def bind(self) -> Callable[..., tuple[Any, ...]]:
        return self._made("bind", lambda: binding.compile_binder(self.instance, self.procedure))

    @cached_property
    def optimizer(self) -> Optimizer:
        """To switch passes off or watch them, set this before the first question."""
        from rulelang.engine.passes.optimizer import Optimizer

        return Optimizer()

    def resolve(self, fixed: Fixed) -> Any:
        return self._made(
            ("resolve", fixed),
            lambda: binding.compile_resolve(
                self.instance, self.procedure, self._lowered(fixed), len(fixed)
            ),
        )

    def explain(self, fixed: Fixed) -> Callable[..., Any]:
        return self._made(
            ("explain", fixed),
            lambda: compile_rolling(self._lowered(fixed, told=True), self.limits),
        )

    def odds(
        self, fixed: Fixed, results: tuple[Expr, ...], extra: tuple[Var, ...] = ()
    ) -> OddsFunction:
        """It takes each input and track, each fixed roll, and then the `extra` values."""

        def make() -> OddsFunction:
            from rulelang.engine.odds.writer import compile_odds

            whole = self._asking(fixed, results, extra)
            routine = evolve(self.optimizer.run("program", whole), parameters=whole.parameters)
            return compile_odds(
                routine,
                self.limits,
                self.optimizer,
                steady=frozenset(whole.parameters),
                slack=SLACK,
            )

        return self._made(("odds", fixed, results, extra), make)

    def witness(
        self, fixed: Fixed, results: tuple[Expr, ...], extra: tuple[Var, ...] = ()
    ) -> OddsFunction:
        """As `odds`, but with every draw left in, so that what it finds can be replayed."""
        from rulelang.engine.odds.writer import compile_odds

        return self._made(
            ("witness", fixed, results, extra),
            lambda: compile_odds(
                self._asking(fixed, results, extra), self.limits, self.optimizer, witness=True
            ),
        )

    def sampling(self, fixed: Fixed, results: tuple[Expr, ...]) -> Callable[..., Any]:
        return self._made(
            ("sampling", fixed, results),
            lambda: compile_rolling(self._asking(fixed, results, ()), self.limits),
        )

    def round(self, fixed: Fixed, given: Iterable[str]) -> CompiledRound:
        """`given` names the inputs that the caller set, in any spelling."""
        renewed = self.renewed(given)

        def make() -> CompiledRound:
            from rulelang.engine.fight.round import CompiledRound

            return CompiledRound(
                self.instance, self.procedure, self._paths(fixed), renewed, self.optimizer
            )

        return self._made(("round", fixed, renewed), make)

    def renewed(self, given: Iterable[str]) -> tuple[str, ...]:
        """The inputs that are left to an `each round` default."""
        if not self._each_round:
            return ()
        keys = set(map(name_key, given))
        return tuple(key for key in self._each_round if key not in keys)

    def results(
        self, outputs: Mapping[str, Slot], of: Any
    ) -> tuple[dict[str, Type], tuple[Expr, ...]]:
        """The types of the outputs that `of` names, and what to ask the code for."""
        names = outputs if of is None else (of,) if isinstance(of, str) else of
        try:
            return self._asked[names := tuple(names)]
        except KeyError:
            pass
        except TypeError:
            names = (None,)
        ports = {}
        for name in names:
            if not isinstance(name, str):
                raise RuleError(
                    Diagnostic(
                        "bad-argument", "`of` must be a list of the names of outputs or tracks."
                    )
                )
            if (key := name_key(name)) not in outputs:
                raise RuleError(
                    Diagnostic(
                        "unknown-output",
                        f"`{self.procedure.name.key}` has no output or track called "
                        f"`{shorten(name)}`.",
                        self.span,
                        choices(key, outputs, "It has")
                        + " To ask for any other value of a step, declare it as an `output`.",
                    )
                )
            ports[key] = outputs[key]
        found = (
            {key: port.type for key, port in ports.items()},
            tuple(p.var for p in ports.values()),
        )
        if len(self._asked) < MOST_KEPT and names == tuple(ports):
            self._asked[names] = found
        return found

    def _paths(self, fixed: Fixed) -> list[Path]:
        return [
            tuple(op.site for op in fixed_draws(self.procedure, name.split("."))) for name in fixed
        ]

    def _lowered(self, fixed: Fixed, told: bool = False) -> Routine:
        return self._made(
            ("lowered", fixed, told),
            lambda: Lowering(
                self.instance.fold, self.procedure, self._paths(fixed), told
            ).routine(),
        )

    def _asking(self, fixed: Fixed, results: tuple[Expr, ...], extra: tuple[Var, ...]) -> Routine:
        routine = self._lowered(fixed)
        folded = tuple(map(self.instance.fold, results))
        return evolve(routine, parameters=routine.parameters + extra, results=folded)

    def _made(self, key: Hashable, make: Callable[[], T]) -> T:
        found: T | None = self._kept.get(key)
        if found is None:
            try:
                found = make()
            except OverLimit as fault:
                raise fault.at(self.span) from None
            except RecursionError:  # the caller's own stack was already deep
                raise OverLimit(self.limits, "depth").at(self.span) from None
            if len(self._kept) >= MOST_KEPT:
                self._kept.clear()
            self._kept[key] = found
        return found
