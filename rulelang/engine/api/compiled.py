"""The compiled forms of one procedure, each made the first time that it is needed.

The modules for odds and fights are imported then too, so that a single run starts sooner.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, TypeVarTuple

from attrs import evolve

from rulelang.check.declarations.fixed import fixed_paths
from rulelang.diagnostics import Fault
from rulelang.engine.api.goals import goal_of
from rulelang.engine.games.policy import Goal
from rulelang.engine.instance.instance import Instance
from rulelang.engine.instance.starts import Starts, plan_starts
from rulelang.engine.ir.lowering import Lowering, has_draw
from rulelang.engine.ir.nodes import OPAQUE, Routine
from rulelang.engine.resolve import binding
from rulelang.engine.resolve.outcome import Until
from rulelang.engine.resolve.writer import SLACK, compile_rolling
from rulelang.engine.values import exporter
from rulelang.limits import OverLimit
from rulelang.names import choices, name_key, shorten
from rulelang.program.decisions import CHOSEN, Decision, decisions_of
from rulelang.program.declarations import Playing
from rulelang.program.nodes import Const, Expr, Op, Procedure, Site, Slot, Var
from rulelang.program.paths import Item, item_of, whole_key
from rulelang.program.traversal import measure, substituted
from rulelang.program.types import TEXT, Type

if TYPE_CHECKING:
    from rulelang.engine.fight.round import Asked, CompiledRound
    from rulelang.engine.odds.writer import OddsFunction
    from rulelang.engine.passes.optimizer import Optimizer

T = TypeVar("T")
Args = TypeVarTuple("Args")
#: The names of the fixed rolls, in order.
Fixed = tuple[str, ...]
#: The decisions that are left to best play.
Open = tuple[Decision, ...]
MOST_KEPT = 256
#: What a condition reads the ending's label through.
_ENDING = Var(TEXT, "ending")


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
    """With `starts`, it is the `plain` one with an opening that rolls them."""

    def __init__(
        self,
        instance: Instance,
        procedure: Procedure,
        plain: CompiledProcedure | None = None,
        starts: Starts | None = None,
    ) -> None:
        self.instance, self.procedure, self.limits = instance, procedure, instance.limits
        self.span, self.plain, self._starts = procedure.name.span, plain or self, starts
        #: What a call has values for: each input and track, and then what the opening needs.
        self.slots = (*procedure.with_role("input", "track"), *(starts.extra if starts else ()))
        self.outputs = {port.key: port for port in procedure.with_role("output", "track")}
        self.everything = tuple(port.var for port in self.outputs.values())
        self.cache: dict[Hashable, Any] = {}
        self._each_round = [key for key, port in procedure.ports.items() if port.each_round]

    @cached_property
    def has_rolled_defaults(self) -> bool:
        return any(has_draw(port.default) for port in self.slots if port.default)

    @cached_property
    @_kept
    def bind(self) -> Callable[..., tuple[Any, ...]]:
        """It raises `Unusual` for inputs that need `started`."""
        if self.has_rolled_defaults:
            return binding.refuse_as_unusual
        return binding.compile_binder(self.instance, self.procedure)

    @_kept
    def started(
        self, given: tuple[Item, ...]
    ) -> tuple[CompiledProcedure, Callable[..., tuple[Any, ...]], tuple[int, ...]]:
        """What runs a call that gives these; its binder; and where that has each of `slots`."""
        starts, compiled = plan_starts(self.instance, self.procedure, given), self
        if starts.opening.body:
            compiled = CompiledProcedure(self.instance, self.procedure, self, starts)
        return compiled, binding.compile_binder(self.instance, starts.binding), starts.positions

    @_kept
    def opened(self, is_traced: bool) -> Callable[..., tuple[Any, ...]]:
        """Rolls the starts. It takes a value for each of `slots`, and gives the plain one's."""
        values = tuple(slot.var for slot in self.slots)
        row = Op("list", OPAQUE, values[: len(self.plain.slots)], self.span)
        routine = evolve(self._opening(is_traced), parameters=values, results=(row,))
        return compile_rolling(routine, self.limits)

    @cached_property
    def until(self) -> Until:
        return Until(self.instance, self.procedure)

    @cached_property
    def exporters(self) -> list[tuple[Slot, Callable[[Any], Any] | None, bool]]:
        return [(slot, exporter(slot.type), slot.type.is_sequence) for slot in self.slots]

    def default_dice(self, port: Slot) -> dict[str, str]:
        """The port's key and the dice that it starts from, if its default is no more than that."""
        match port.default and self.instance.fold(port.default):
            case Op(name="roll", args=(Const(value=dice),)):
                return {port.key: str(dice)}
        return {}

    @cached_property
    def optimizer(self) -> Optimizer:
        """To switch passes off or watch them, set this before the first question."""
        from rulelang.engine.passes.optimizer import Optimizer

        return Optimizer() if self.plain is self else self.plain.optimizer

    @_kept
    def resolve(self, fixed: Fixed) -> Any:
        routine = self._lowered(fixed, False, ())
        return binding.compile_resolve(
            self.instance, self.procedure, routine, len(fixed), self.until
        )

    @_kept
    def explain(self, fixed: Fixed) -> Callable[..., Any]:
        return compile_rolling(self._lowered(fixed, True, ()), self.limits)

    @_kept
    def odds(self, fixed: Fixed, results: tuple[Expr, ...], extra: tuple[Var, ...]) -> OddsFunction:
        """It takes each input and track, each fixed roll, and then the `extra` values."""
        from rulelang.engine.odds.writer import compile_odds

        whole = self._asking(fixed, results, extra)
        routine = evolve(self.optimizer.run("program", whole), parameters=whole.parameters)
        steady = frozenset(whole.parameters)
        return compile_odds(routine, self.limits, self.optimizer, steady=steady, slack=SLACK)

    @_kept
    def game(
        self, fixed: Fixed, results: tuple[Expr, ...], extra: tuple[Var, ...], open: Open
    ) -> Routine:
        """What `odds` compiles, but with these decisions left open."""
        return self._asking(fixed, results, extra, open)

    @_kept
    def goal(self, fixed: Fixed, playing: Playing, is_fight: bool) -> Goal:
        try:
            return goal_of(self.procedure, playing, fixed, is_fight, self.result)
        except Fault as fault:
            raise fault.at(self.span) from None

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
    def told_round(self, fixed: Fixed, renewed: tuple[str, ...]) -> Callable[..., Any]:
        """As `explain`, for a round of a fight. It takes no value for what is `renewed`."""
        inputs = [port.key for port in self.procedure.with_role("input")]
        return compile_rolling(self._lowering(fixed, True).routine(renewed, inputs), self.limits)

    @_kept
    def round(self, fixed: Fixed, renewed: tuple[str, ...], asked: Asked) -> CompiledRound:
        from rulelang.engine.fight.round import CompiledRound

        lowering, opening = self._lowering(fixed, False, asked.open), self._opening(False)
        return CompiledRound(self.instance, lowering, renewed, self.optimizer, asked, opening)

    def renewed(self, given: Iterable[str]) -> tuple[str, ...]:
        """The inputs that are left to an `each round` default, if the caller sets these."""
        if not self._each_round:
            return ()
        keys = set(map(name_key, given))
        return tuple(key for key in self._each_round if key not in keys)

    @_kept
    def result(self, key: str) -> Item:
        if not (port := self.outputs.get(whole_key(key))):
            hint = choices(key, self.outputs, "It has")
            if any("." in each for each in self.outputs):
                hint += " A battle keeps no value of a single blow; ask the procedure for those."
            else:
                hint += " To ask for any other value of a step, declare it as an `output`."
            if paths := [each for each in self.outputs if each.endswith(f".{key}")]:
                hint = f"Each combatant has its own. Say whose, as in `{paths[0]}`."
            owner = self.procedure.name.key
            message = f"`{owner}` has no output or track called `{shorten(key)}`."
            raise Fault("unknown-output", message, hint).at(self.span)
        return item_of(port, key)

    @_kept
    def results(self, keys: tuple[str, ...]) -> tuple[dict[str, Type], tuple[Expr, ...]]:
        """The types of these outputs and tracks, and what to ask the code for."""
        items = {key: self.result(key) for key in keys}
        types = {key: item.slot.type for key, item in items.items()}
        return types, tuple(item.value for item in items.values())

    @_kept
    def asked_of_run(self, keys: tuple[str, ...], when: str | None) -> tuple[Expr, ...]:
        """What to ask the code for, with the condition last if there is one."""
        results = self.plain.results(keys)[1]
        if when is None:
            return results
        ending: Expr = Const(TEXT, "")
        for until in reversed(self.procedure.endings):
            args = until.condition, Const(TEXT, until.label), ending
            ending = Op("if", TEXT, args, self.span)
        condition = substituted(self.plain._condition(when), {_ENDING: ending})
        self.limits.check("depth", measure(condition)[1])
        return *results, condition

    @_kept
    def asked_of_fight(self, keys: tuple[str, ...], when: str | None, is_timed: bool) -> Asked:
        from rulelang.engine.fight.round import Asked

        condition = None if when is None else self.plain._condition(when)
        return Asked(keys, self.plain.results(keys)[1], condition, _ENDING, is_timed)

    @_kept
    def _condition(self, text: str) -> Expr:
        from rulelang.check.conditions import check_condition

        return check_condition(text, self.procedure, _ENDING, self.instance.program, self.limits)

    @_kept
    def fixable(self, name: str) -> tuple[Op, list[tuple[Site, ...]]]:
        return fixed_paths(self.procedure, name)

    def _lowering(self, fixed: Fixed, is_traced: bool, open: Open = ()) -> Lowering:
        paths = [self.fixable(name)[1] for name in fixed]
        # Where two names are for the very same decisions, the one that says more holds.
        own = {CHOSEN + each.name for each in decisions_of(self.procedure)} if fixed[1:] else ()
        ranked = sorted(
            zip(fixed, paths, strict=True), key=lambda p: (p[0] in own, p[0].count("."))
        )
        holders = {tuple(each): name for name, each in ranked}
        paths = [each * (holders[tuple(each)] == n) for n, each in zip(fixed, paths, strict=True)]
        return Lowering(self.instance.fold, self.procedure, paths, is_traced, open)

    @_kept
    def _opening(self, is_traced: bool) -> Routine:
        """Its parameters are the slots that follow the inputs and tracks."""
        if not self._starts:
            return Routine((), (), (), (), self.span)
        routine = Lowering(self.instance.fold, self._starts.opening, (), is_traced).routine()
        return evolve(routine, parameters=tuple(slot.var for slot in self._starts.extra))

    @_kept
    def _lowered(self, fixed: Fixed, is_traced: bool, open: Open) -> Routine:
        lowering = self._lowering(fixed, is_traced, open)
        routine = lowering.routine()
        if not self._starts:
            return routine
        parameters = (*(slot.var for slot in self.slots), *lowering.fixed_rolls.values())
        body = self._opening(is_traced).body + routine.body
        return evolve(routine, parameters=parameters, body=body)

    def _asking(
        self, fixed: Fixed, results: tuple[Expr, ...], extra: tuple[Var, ...], open: Open = ()
    ) -> Routine:
        routine = self._lowered(fixed, False, open)
        folded = tuple(map(self.instance.fold, results))
        return evolve(routine, parameters=routine.parameters + extra, results=folded)
