"""The compiled forms of one procedure, each made the first time that it is needed."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar

from attrs import evolve

from rulelang.check.checked import Expr, Procedure, Var
from rulelang.check.examples import fixed_draws
from rulelang.engine import binding
from rulelang.engine.counting import Counting, compile_counting
from rulelang.engine.lowering import Lowering
from rulelang.engine.lowering import Path as SitePath
from rulelang.engine.pruning import Pruner
from rulelang.engine.rolling import SLACK, compile_rolling
from rulelang.engine.rounds import Rounds
from rulelang.engine.routine import Routine
from rulelang.engine.setting import Setting
from rulelang.limits import OverLimit

T = TypeVar("T")
#: The names of the fixed rolls, in order.
Fixed = tuple[str, ...]
MOST_KEPT = 256


class Variants:
    """Two threads may both make one. They get equal code, so no lock is needed."""

    def __init__(self, setting: Setting, procedure: Procedure) -> None:
        self.setting, self.procedure, self.limits = setting, procedure, setting.limits
        self._kept: dict[Hashable, Any] = {}

    @cached_property
    def bind(self) -> Callable[..., tuple[Any, ...]]:
        return self._made("bind", lambda: binding.compile_binder(self.setting, self.procedure))

    def resolve(self, fixed: Fixed) -> Any:
        return self._made(
            ("resolve", fixed),
            lambda: binding.compile_resolve(
                self.setting, self.procedure, self._lowered(fixed), len(fixed)
            ),
        )

    def explain(self, fixed: Fixed) -> Callable[..., Any]:
        return self._made(
            ("explain", fixed),
            lambda: compile_rolling(self._lowered(fixed, told=True), self.limits),
        )

    def odds(
        self, fixed: Fixed, results: tuple[Expr, ...], extra: tuple[Var, ...] = ()
    ) -> Counting:
        """It takes each input and track, each pin, and then the `extra` values."""

        def make() -> Counting:
            whole = self._asking(fixed, results, extra)
            routine = evolve(Pruner().prune(whole), parameters=whole.parameters)
            return compile_counting(
                routine, self.limits, steady=frozenset(whole.parameters), slack=SLACK
            )

        return self._kept.get(("odds", fixed, results)) or self._made(
            ("odds", fixed, results), make
        )

    def witness(
        self, fixed: Fixed, results: tuple[Expr, ...], extra: tuple[Var, ...] = ()
    ) -> Counting:
        """As `odds`, but with every draw left in, so that what it finds can be replayed."""
        return self._made(
            ("witness", fixed, results),
            lambda: compile_counting(
                self._asking(fixed, results, extra), self.limits, witness=True
            ),
        )

    def sampling(self, fixed: Fixed, results: tuple[Expr, ...]) -> Callable[..., Any]:
        return self._made(
            ("sampling", fixed, results),
            lambda: compile_rolling(self._asking(fixed, results, ()), self.limits),
        )

    def rounds(self, fixed: Fixed, renewed: tuple[str, ...]) -> Rounds:
        return self._made(
            ("rounds", fixed, renewed),
            lambda: Rounds(self.setting, self.procedure, self._paths(fixed), renewed),
        )

    def _paths(self, fixed: Fixed) -> list[SitePath]:
        return [
            tuple(op.data for op in fixed_draws(self.procedure, name.split("."))) for name in fixed
        ]

    def _lowered(self, fixed: Fixed, told: bool = False) -> Routine:
        return self._made(
            ("lowered", fixed, told),
            lambda: Lowering(self.setting, self.procedure, self._paths(fixed), told).routine(),
        )

    def _asking(self, fixed: Fixed, results: tuple[Expr, ...], extra: tuple[Var, ...]) -> Routine:
        routine = self._lowered(fixed)
        folded = tuple(map(self.setting.fold, results))
        return evolve(routine, parameters=routine.parameters + extra, results=folded)

    def _made(self, key: Hashable, make: Callable[[], T]) -> T:
        found: T | None = self._kept.get(key)
        if found is None:
            try:
                found = make()
            except RecursionError:  # the caller's own stack was already deep
                raise OverLimit(self.limits, "depth").at(self.procedure.name.span) from None
            if len(self._kept) >= MOST_KEPT:
                self._kept.clear()
            self._kept[key] = found
        return found
