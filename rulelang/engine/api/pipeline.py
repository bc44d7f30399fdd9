"""A procedure, ready to run."""

from __future__ import annotations

import random
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from types import MethodType
from typing import TYPE_CHECKING, Any, Protocol

from attrs import field, frozen

from rulelang.diagnostics import Diagnostic, Fault, RuleError, Span
from rulelang.engine.api.cases import Case
from rulelang.engine.api.fight import Fight
from rulelang.engine.api.fixed_rolls import (
    has_unused_results,
    look_for_surplus,
    read_pins,
    refuse_surplus,
)
from rulelang.engine.api.odds import Odds
from rulelang.engine.api.schema import input_schema
from rulelang.engine.api.variants import Variants
from rulelang.engine.explain.events import build_trace
from rulelang.engine.explain.tracer import Tracer
from rulelang.engine.odds.query import Query
from rulelang.engine.pins import Pin
from rulelang.engine.trace import Trace
from rulelang.engine.values import Record, brief, bulk, export
from rulelang.limits import SHORT, Meter, OverLimit
from rulelang.names import choices, name_key, printable, shorten
from rulelang.program.nodes import Expr, Procedure, Slot
from rulelang.program.types import Type

if TYPE_CHECKING:
    from rulelang.engine.api.ruleset import Ruleset

Values = Mapping[str, Any] | None
DEFAULT_ROUNDS = 50


@frozen
class Step:
    name: str
    description: str
    span: Span = field(repr=False, eq=False)


class Explanation(Mapping[str, Any]):
    """What `resolve` gives, with the `trace` of how it came about."""

    def __init__(self, outputs: Record, results: tuple[str, ...], trace: Trace) -> None:
        self.outputs = outputs
        #: Each output as `name = value`, in the author's spelling.
        self.results = results
        self.trace = trace

    def short(self, most: int = 2000) -> str:
        """The short trace and then the result, in at most `most` characters: one chat message."""
        result = shorten(printable(f"Result: {', '.join(self.results)}"), max(3, most // 2))
        return f"{self.trace.short(max(0, most - len(result) - 1))}\n{result}".lstrip()[:most]

    def __getitem__(self, name: str) -> Any:
        return self.outputs[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.outputs)

    def __len__(self) -> int:
        return len(self.outputs)

    def __repr__(self) -> str:
        return f"<Explanation of {self.outputs}>"


class Resolve(Protocol):
    def __call__(
        self, inputs: Values = None, rolled: Values = None, rng: random.Random | None = None
    ) -> Mapping[str, Any]: ...


class Pipeline:
    """Immutable, and safe to share among threads.

    `inputs` sets inputs and tracks, and `rolled` fixes rolls. Passing one `meter` to several
    questions holds them all to one `work` limit.
    """

    def __init__(self, ruleset: Ruleset, procedure: Procedure) -> None:
        self.ruleset, self.procedure = ruleset, procedure
        self.name = procedure.name.key
        self.description = procedure.description
        self.steps = tuple(
            Step(step.name.key, step.description, step.span)
            for step in ruleset.program.declared.procedures[self.name].steps
        )
        self.variants = Variants(ruleset.instance, procedure)
        self._limits = ruleset.limits
        self._asked: dict[Any, tuple[dict[str, Type], tuple[Expr, ...]]] = {}

    def __repr__(self) -> str:
        return f"<Pipeline {self.name} of {self.ruleset.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return self.ruleset.__getitem__, (self.name,)

    @cached_property
    def inputs(self) -> Mapping[str, Slot]:
        """What a caller can set: the inputs and tracks."""
        return Record({port.key: port for port in self.procedure.with_role("input", "track")})

    @cached_property
    def outputs(self) -> Mapping[str, Slot]:
        """What a run gives: the outputs and tracks."""
        return Record({port.key: port for port in self.procedure.with_role("output", "track")})

    @cached_property
    def resolve(self) -> Resolve:
        """Runs it once, and gives a read-only mapping of the outputs and tracks."""
        return MethodType(self.variants.resolve(()), self)

    def explain(
        self, inputs: Values = None, rolled: Values = None, rng: random.Random | None = None
    ) -> Explanation:
        """As `resolve`, with the same result for the same seed, and a trace."""
        tracer = Tracer(self._limits, rng)
        case = self.case(inputs, rolled, tracer)
        try:
            found = list(zip(self.outputs.values(), case.tell(tracer), strict=True))
        except Fault as fault:
            raise case.failure(fault, tracer.drawn) from None
        look_for_surplus(case)
        return Explanation(
            Record({port.key: export(value, port.type) for port, value in found}),
            tuple(
                f"{port.name.spelling} = {brief(value, port.type, 400)}" for port, value in found
            ),
            build_trace(tracer),
        )

    def odds(
        self,
        inputs: Values = None,
        of: str | Sequence[str] | None = None,
        rolled: Values = None,
        *,
        meter: Meter | None = None,
    ) -> Odds:
        """The exact odds of the outputs and tracks named in `of`, or of them all."""
        types, results = self._results(of)
        query = Query(self._limits)
        if meter:
            query.left = meter.left
        try:
            case = self.case(inputs, rolled, query)
            table, total = case.count(query, results)
            refuse_surplus(case.pins)
            if total >= SHORT:  # putting each chance in its lowest terms is still to come
                query.spend(3 * len(table) * query.weigh(total) ** 2)
            return Odds(types, table, total, self._limits)
        except OverLimit as fault:
            raise fault.at(self.procedure.name.span) from None
        finally:
            if meter:
                meter.left = query.left

    def fight(
        self,
        inputs: Values = None,
        rounds: int = DEFAULT_ROUNDS,
        rolled: Values = None,
        *,
        meter: Meter | None = None,
    ) -> Fight:
        """Runs round after round until an `until` holds. It lists `rounds` of them one by one."""
        query = Query(self._limits)
        if meter:
            query.left = meter.left
        try:
            case = self.case(inputs, rolled, query)
            fight = case.fight(query, _round_count(rounds))
            refuse_surplus(case.pins)
        finally:
            if meter:
                meter.left = query.left
        fight.meter = meter or fight.meter
        return fight

    def sample_odds(
        self,
        inputs: Values = None,
        of: str | Sequence[str] | None = None,
        rolled: Values = None,
        rng: random.Random | None = None,
        *,
        meter: Meter | None = None,
    ) -> Iterator[tuple[Any, ...]]:
        """Rolled rows of `of` as the engine holds them, until the work runs out."""
        results, case = self._results(of)[1], self.case(inputs, rolled)
        look_for_surplus(case, payer=meter)
        return case.sample(rng, results, meter or Meter(self._limits))

    def sample_fights(
        self,
        inputs: Values = None,
        rounds: int = 1000,
        rolled: Values = None,
        rng: random.Random | None = None,
        *,
        meter: Meter | None = None,
    ) -> Iterator[tuple[int, str | None]]:
        """Rolled fights, until work runs out: each one's length, and its ending if it had one."""
        case = self.case(inputs, rolled)
        look_for_surplus(case, is_fight=True, payer=meter)
        return case.sample_fights(rng, _round_count(rounds), meter or Meter(self._limits))

    def filled(self, inputs: Values = None) -> Mapping[str, Any]:
        """The inputs and tracks, checked and with defaults filled in. They give the same answers.

        So an `each round` default is left out: any one value would hold it still in a fight.
        """
        case = self.case(inputs)
        renewed = self.variants.renewed(case.given)
        pairs = zip(self.inputs.values(), case.values, strict=True)
        found = {port: value for port, value in pairs if port.key not in renewed}
        for port, value in found.items():
            if port.type.is_sequence and bulk(value, most := self._limits.file_size) > most:
                raise OverLimit(self._limits, "file_size").at(port.name.span)
        return Record({port.key: export(value, port.type) for port, value in found.items()})

    def schema(self) -> dict[str, Any]:
        """A JSON Schema of the inputs and tracks, for forms and validation."""
        return input_schema(self.ruleset.instance, self.procedure)

    def case(self, inputs: Values, rolled: Values = None, meter: Meter | None = None) -> Case:
        pins = read_pins(self.variants, rolled, meter) if rolled else ()
        return Case(self.variants, inputs, pins, meter or Meter(self._limits, "run_work"))

    def _results(self, of: Any) -> tuple[dict[str, Type], tuple[Expr, ...]]:
        names = self.outputs if of is None else (of,) if isinstance(of, str) else of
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
            if (key := name_key(name)) not in self.outputs:
                raise RuleError(
                    Diagnostic(
                        "unknown-output",
                        f"`{self.name}` has no output or track called `{shorten(name)}`.",
                        self.procedure.name.span,
                        choices(key, self.outputs, "It has")
                        + " To ask for any other value of a step, declare it as an `output`.",
                    )
                )
            ports[key] = self.outputs[key]
        found = (
            {key: port.type for key, port in ports.items()},
            tuple(p.var for p in ports.values()),
        )
        if len(self._asked) < 256 and names == tuple(ports):
            self._asked[names] = found
        return found

    # The compiled `resolve` calls these two.

    def _resolve_with_pins(self, inputs: Values, rolled: Values, rng: random.Random | None) -> Any:
        pins = read_pins(self.variants, rolled)
        found = self.variants.resolve(tuple([pin.name for pin in pins]))(self, inputs, pins, rng)
        if has_unused_results(pins):
            look_for_surplus(Case(self.variants, inputs, pins, Meter(self._limits, "run_work")))
        return found

    def _failed(
        self, fault: Fault, inputs: Values, pins: tuple[Pin, ...], drawn: Sequence[Any]
    ) -> RuleError:
        case = Case(self.variants, inputs, pins, Meter(self._limits, "run_work"))
        return case.failure(fault, drawn)


def _round_count(rounds: Any) -> int:
    if type(rounds) is not int or rounds < 0:
        raise RuleError(
            Diagnostic("bad-argument", "The number of rounds must be a whole number, 0 or more.")
        )
    return rounds
