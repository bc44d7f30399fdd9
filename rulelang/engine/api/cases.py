"""One set of inputs and fixed rolls for a procedure, and each question that can be put to it."""

from __future__ import annotations

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from rulelang.check.messages.examples import fight_without_until
from rulelang.diagnostics import Fault, LimitError, RuleError, Span
from rulelang.engine.api.fight import Fight
from rulelang.engine.api.variants import Variants
from rulelang.engine.codegen.module import locate
from rulelang.engine.explain.events import build_trace
from rulelang.engine.explain.tracer import Replay, Tracer
from rulelang.engine.fight.exploring import Explorer
from rulelang.engine.odds.query import Query, Share
from rulelang.engine.odds.search import Search, results_along
from rulelang.engine.pins import Pin, PinFault
from rulelang.engine.resolve.run import Run
from rulelang.engine.trace import Trace
from rulelang.engine.values import brief
from rulelang.limits import Meter, OverLimit
from rulelang.names import listing, name_key
from rulelang.program.nodes import Expr, Var

if TYPE_CHECKING:
    from rulelang.engine.fight.rounds import Rounds

_MOST_ROLLS_TOLD = 20
_NOWHERE: Mapping[str, Span] = {}


class Case:
    __slots__ = ("fixed", "fixed_at", "given", "pins", "values", "variants")

    def __init__(
        self, variants: Variants, inputs: Any, pins: tuple[Pin, ...], meter: Meter
    ) -> None:
        self.variants, self.pins = variants, pins
        self.fixed = tuple([pin.name for pin in pins]) if pins else ()
        #: Where an example fixes each roll.
        self.fixed_at: Mapping[str, Span] = _NOWHERE
        #: The names that the caller gave, as they were spelled.
        self.given = inputs or ()
        try:
            #: Each input and track, and then each pin.
            self.values: tuple[Any, ...] = variants.bind(meter, inputs) + pins
        except Fault as fault:
            raise fault.at(locate(fault.__traceback__) or variants.procedure.name.span) from None

    def tell(self, tracer: Tracer) -> Sequence[Any]:
        """Runs it once, for its outputs and tracks. A failure is left as a `Fault`."""
        row = self.variants.explain(self.fixed)(tracer, *self.values)
        return (row,) if len(self.variants.procedure.with_role("output", "track")) == 1 else row

    def count(
        self, query: Query, results: tuple[Expr, ...], extra: dict[Var, Any] | None = None
    ) -> Share:
        """The weight of each row of `results`, read at the end. They may read `extra`."""
        names, values = (tuple(extra), extra.values()) if extra else ((), ())
        try:
            return self.variants.odds(self.fixed, results, names)(query, *self.values, *values)
        except RecursionError:
            raise self._too_deep() from None
        except Fault as fault:
            found = {} if isinstance(fault, OverLimit) else self.search(query, results, extra)
            raise self.failure(fault, found.get(Fault), query) from None

    def search(
        self, query: Query, results: tuple[Expr, ...], extra: dict[Var, Any] | None = None
    ) -> dict[Any, Any]:
        """For each row of `results`, or under `Fault` for a failure, a `Path` that leads to it."""
        extra, search = extra or {}, Search(query)
        try:
            witness = self.variants.witness(self.fixed, results, tuple(extra))
            return witness(search, *self.values, *extra.values())[0]
        except (OverLimit, LimitError, RecursionError):
            return {}
        except Fault:
            return {Fault: results_along(search.failure)}
        finally:
            search.settle()

    def fight(self, query: Query, rounds: int) -> Fight:
        procedure, plan = self.variants.procedure, self._rounds()
        labels = [ending.label for ending in procedure.endings]
        ending_of = plan.of_state(plan.until, query, self.values)
        start = plan.start(self.values)
        explorer = Explorer(query, start, ending_of, len(labels))
        try:
            one_round = plan.of_state(plan.counting, query, self.values)
            over = ending_of(start)
            chain = (
                over - 1 if over else explorer.explore(one_round, plan.merger(query, self.values))
            )
            return Fight(labels, chain, rounds, query, procedure.name.span)
        except OverLimit as fault:
            if explorer.waiting:
                fault.hint = (
                    self._runaway(plan.values_in(explorer.current, self.values)) + fault.hint
                )
            raise self.failure(fault, None) from None
        except RecursionError:
            raise self._too_deep() from None
        except Fault as fault:
            self._move_to(plan, explorer.current)
            raise self.failure(fault, self.search(query, ()).get(Fault), query) from None

    def sample(
        self, rng: random.Random | None, results: tuple[Expr, ...], meter: Meter
    ) -> Iterator[tuple[Any, ...]]:
        run, play = Run(self.variants.limits, rng), self.variants.sampling(self.fixed, results)
        while True:
            try:
                row = play(run, *self.values)
                run.start_again(meter)
            except Fault as fault:
                raise self.failure(fault, run.drawn) from None
            yield (row,) if len(results) == 1 else row

    def sample_fights(
        self, rng: random.Random | None, rounds: int, meter: Meter
    ) -> Iterator[tuple[int, str | None]]:
        plan, run = self._rounds(), Run(self.variants.limits, rng)
        labels = [None, *(ending.label for ending in self.variants.procedure.endings)]
        one_round = plan.of_state(plan.rolling, run, self.values)
        ending_of = plan.of_state(plan.until, run, self.values)
        start = plan.start(self.values)
        while True:
            state, played = start, 0
            try:
                while not (ending := ending_of(state)) and played < rounds:
                    state, played = one_round(state), played + 1
                    run.start_again(meter)
                run.start_again(meter)
            except Fault as fault:
                self._move_to(plan, state)
                raise self.failure(fault, None) from None
            yield played, labels[ending]

    def replay(self, drawn: Sequence[Any], meter: Meter | None = None) -> Trace:
        """The trace of the run with these results, as far as it gets."""
        tracer = Replay(self.variants.limits, drawn)
        with suppress(Fault, StopIteration):
            self.tell(tracer)
        if meter:
            meter.left -= tracer.limits.run_work - tracer.left + 100 * len(tracer.told)
        return build_trace(tracer)

    def failure(
        self, fault: Fault, drawn: Sequence[Any] | None, meter: Meter | None = None
    ) -> RuleError:
        """The error for a failed run, with the inputs and the rolls that led to it."""
        span = locate(fault.__traceback__) or self.variants.procedure.name.span
        if isinstance(fault, OverLimit):
            return fault.at(span)
        if isinstance(fault, PinFault):
            span = self.fixed_at.get(fault.name, span)
        return fault.at(
            span, self.circumstances(self.replay(drawn, meter) if drawn is not None else None)
        )

    def circumstances(self, trace: Trace | None) -> list[str]:
        given = {name_key(name) for name in self.given}
        ports = self.variants.procedure.with_role("input", "track")
        inputs = [
            f"{port.name.spelling} = {brief(value, port.type)}"
            for port, value in zip(ports, self.values, strict=False)
            if port.key in given or len(ports) <= 4
        ]
        if len(inputs) < len(ports):
            inputs.append("the rest by default" if inputs else "all by default")
        rolls = [event.text for event in trace or () if event.kind == "roll"]
        if len(rolls) > _MOST_ROLLS_TOLD:
            rolls[:-_MOST_ROLLS_TOLD] = ["..."]
        notes = {"Inputs": inputs, "Rolls": rolls}
        return [f"{title}: {', '.join(parts)}" for title, parts in notes.items() if parts]

    def _runaway(self, reached: Sequence[Any]) -> str:
        """A fight is most often too large because a track has slipped past its `until`."""
        ports = self.variants.procedure.with_role("input", "track")
        for port, first, last in zip(ports, self.values, reached, strict=False):
            if port.type.is_numeric and abs(last - first) > 1000 + 10 * abs(first):
                return (
                    f"`{port.name.spelling}` had gone from {first} to {brief(last, port.type)}, "
                    "and no `until` held. If a track can step past its ending, test it with `<=` "
                    "or `>=` and not `==`. If it can grow for ever, cap it with `min`, or keep "
                    "damage from healing with `max(0, ...)`.\n"
                )
        return ""

    def _too_deep(self) -> RuleError:
        """Shortcuts nest calls inside the rules' own, and the caller has a stack too."""
        return OverLimit(self.variants.limits, "depth").at(self.variants.procedure.name.span)

    def _rounds(self) -> Rounds:
        procedure = self.variants.procedure
        if not procedure.endings:
            fault = fight_without_until(procedure.name.spelling)
            others = self.variants.instance.program.procedures
            if fights := [key for key, other in others.items() if other.endings]:
                fault.hint = f"The procedures that have one are {listing(fights)}."
            raise fault.at(procedure.name.span)
        return self.variants.rounds(self.fixed, self.given)

    def _move_to(self, plan: Rounds, state: Any) -> None:
        """Makes this the case of one later round, to explain a failure in it."""
        ports = self.variants.procedure.with_role("input", "track")
        self.values = plan.values_in(state, self.values)
        self.given = [*self.given, *(port.key for port in ports if port.var in plan.state)]
