"""Loaded rules, and each of their procedures ready to run. Each leads to the other."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from types import MethodType
from typing import Any, Protocol

from attrs import field, frozen

from rulelang.check.blame import blame
from rulelang.check.driver import check_document
from rulelang.check.merging.bases import Extended, base_of
from rulelang.diagnostics import Diagnostic, Fault, RuleError, Source, Span
from rulelang.engine.api import queries
from rulelang.engine.api.call import Call, read_fixed_rolls
from rulelang.engine.api.compiled import CompiledProcedure
from rulelang.engine.api.failures import run_failure
from rulelang.engine.api.schema import slots_schema
from rulelang.engine.distributions import Odds
from rulelang.engine.explain.events import build_trace
from rulelang.engine.explain.tracer import Tracer
from rulelang.engine.fight.result import Fight
from rulelang.engine.fixed_rolls import FixedRoll, has_unused_results, refuse_surplus
from rulelang.engine.instance.instance import Instance
from rulelang.engine.odds.query import Query
from rulelang.engine.trace import Explanation
from rulelang.engine.values import Record, brief, bulk, export, exporter
from rulelang.limits import SHORT, Cost, Limits, Meter, OverLimit
from rulelang.names import choices, name_key, shorten
from rulelang.program.declarations import Program
from rulelang.program.nodes import Expr, Procedure, Slot, Table
from rulelang.program.types import Type
from rulelang.syntax import tree
from rulelang.syntax.lexer import Allowance
from rulelang.syntax.parsing.parser import parse

Values = Mapping[str, Any] | None
DEFAULT_ROUNDS = 50


@frozen
class Step:
    name: str
    description: str
    span: Span = field(repr=False, eq=False)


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
        self.compiled = CompiledProcedure(ruleset.instance, procedure)
        self._limits = ruleset.limits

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
        return MethodType(self.compiled.resolve(()), self)

    def explain(
        self, inputs: Values = None, rolled: Values = None, rng: random.Random | None = None
    ) -> Explanation:
        """As `resolve`, with the same result for the same seed, and a trace."""
        tracer = Tracer(self._limits, rng)
        call = self.call(inputs, rolled, tracer)
        try:
            row = self.compiled.explain(call.fixed)(tracer, *call.values)
        except Fault as fault:
            raise run_failure(call, fault, tracer.drawn) from None
        queries.look_for_surplus(call)
        ports = self.outputs.values()
        found = list(zip(ports, (row,) if len(ports) == 1 else row, strict=True))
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
        types, results = self._everything if of is None else self.compiled.results(self._keys(of))
        with Query(self._limits).under(meter) as query:
            call = self.call(inputs, rolled, query)
            table, total = queries.exact_odds(call, query, results)
            if total >= SHORT:  # putting each chance in its lowest terms is still to come
                try:
                    query.spend(3 * len(table) * query.weigh(total) ** 2)
                except OverLimit as fault:
                    raise fault.at(self.compiled.span) from None
        if rolled:
            refuse_surplus(call.fixed_rolls)
        return Odds(types, table, total, self._limits)

    def fight(
        self,
        inputs: Values = None,
        rounds: int = DEFAULT_ROUNDS,
        rolled: Values = None,
        *,
        exact: bool = True,
        meter: Meter | None = None,
    ) -> Fight:
        """Runs round after round until an `until` holds. It lists `rounds` of them one by one.

        Unless it is `exact`, the figures are floats within its `error`, and it can be far larger.
        """
        solve = queries.exact_fight if exact else queries.float_fight
        with Query(self._limits).under(meter) as query:
            call = self.call(inputs, rolled, query)
            fight = solve(call, query, _round_count(rounds))
        refuse_surplus(call.fixed_rolls)
        fight.meter = meter or fight.meter
        if fight.error:
            fight.exactly = partial(self.fight, _copied(inputs), 0, _copied(rolled))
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
        results, call = self.compiled.results(self._keys(of))[1], self.call(inputs, rolled)
        queries.look_for_surplus(call, payer=meter)
        return queries.sample_runs(call, rng, results, meter or Meter(self._limits))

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
        call = self.call(inputs, rolled)
        queries.look_for_surplus(call, is_fight=True, payer=meter)
        return queries.sample_fights(call, rng, _round_count(rounds), meter or Meter(self._limits))

    def filled(self, inputs: Values = None) -> Mapping[str, Any]:
        """The inputs and tracks, checked and with defaults filled in. They give the same answers.

        So an `each round` default is left out: any one value would hold it still in a fight.
        """
        call = self.call(inputs)
        renewed, most, found = self.compiled.renewed(call.given), self._limits.file_size, {}
        for (port, convert, is_sequence), value in zip(self._exporters, call.values, strict=True):
            if port.key not in renewed:
                if is_sequence and bulk(value, most) > most:
                    raise OverLimit(self._limits, "file_size").at(port.name.span)
                found[port.key] = convert(value) if convert else value
        return Record(found)

    @cached_property
    def _exporters(self) -> list[tuple[Slot, Callable[[Any], Any] | None, bool]]:
        return [(p, exporter(p.type), p.type.is_sequence) for p in self.inputs.values()]

    def schema(self) -> dict[str, Any]:
        """A JSON Schema of the inputs and tracks, for forms and validation."""
        return slots_schema(
            self.ruleset.instance,
            self.inputs.values(),
            self.procedure.name.spelling,
            self.description,
        )

    def with_options(self, options: Mapping[str, Any], meter: Meter) -> Pipeline:
        """It pays for working out every constant again, and for the code that will be compiled."""
        program, span = self.ruleset.program, self.compiled.span
        tables = (each for each in program.constants if isinstance(each, Table))
        parts = len(program.constants) + sum(each.size for each in program.procedures.values())
        parts += sum(len(row) for table in tables for row in table.cells) // 5
        meter.spend(Cost.COMPILE_PART * parts, span)
        try:
            switched = self.ruleset.with_options(options)
        except RuleError:
            meter.charge(Cost.FAILED_SWITCH)
            raise
        meter.spend(switched.instance.work_done, span)
        return switched[self.name]

    def call(self, inputs: Values, rolled: Values = None, meter: Meter | None = None) -> Call:
        fixed_rolls = read_fixed_rolls(self.compiled, rolled, meter) if rolled else ()
        return Call(self.compiled, inputs, fixed_rolls, meter)

    @cached_property
    def _everything(self) -> tuple[dict[str, Type], tuple[Expr, ...]]:
        return self.compiled.results(self._keys(None))

    def _keys(self, of: Any) -> tuple[str, ...]:
        names = self.outputs if of is None else (of,) if isinstance(of, str) else of
        try:
            return tuple(dict.fromkeys(map(name_key, names)))
        except (TypeError, AttributeError):
            message = "`of` must be a list of the names of outputs or tracks."
            raise Fault("bad-argument", message).at(None) from None

    # The compiled `resolve` calls these two.

    def _resolve_fixed(self, inputs: Values, rolled: Values, rng: random.Random | None) -> Any:
        fixed_rolls = read_fixed_rolls(self.compiled, rolled)
        resolve = self.compiled.resolve(tuple([roll.name for roll in fixed_rolls]))
        found = resolve(self, inputs, fixed_rolls, rng)
        if has_unused_results(fixed_rolls):
            queries.look_for_surplus(Call(self.compiled, inputs, fixed_rolls))
        return found

    def _failed(
        self, fault: Fault, inputs: Values, fixed_rolls: tuple[FixedRoll, ...], drawn: Sequence[Any]
    ) -> RuleError:
        return run_failure(Call(self.compiled, inputs, fixed_rolls), fault, drawn)


def _copied(given: Any) -> Any:
    """The caller may go on to change what it passed."""
    if isinstance(given, int | str | Record | None):
        return given
    if isinstance(given, Mapping):
        return {key: _copied(value) for key, value in given.items()}
    return [_copied(each) for each in given] if isinstance(given, list) else given


def _round_count(rounds: Any) -> int:
    if type(rounds) is not int or rounds < 0:
        raise Fault("bad-argument", "The number of rounds must be a whole number, 0 or more.").at(
            None
        )
    return rounds


class UnknownProcedure(RuleError, KeyError):
    """Also a `KeyError`, so that a ruleset behaves as a mapping should."""


class Ruleset(Mapping[str, Pipeline]):
    """Immutable, safe to share among threads, and picklable."""

    def __init__(
        self,
        name: str,
        documents: Sequence[tree.Document],
        program: Program,
        options: Mapping[str, Any] | None,
        limits: Limits,
        extended: Extended = (),
    ) -> None:
        #: The bundled name or the path that it was loaded by.
        self.name = name
        #: Each file after its bases, and so the file itself last.
        self.documents, self.extended = tuple(documents), tuple(extended)
        self.program, self.limits = program, limits
        self.title = program.declared.title or name
        self.warnings = program.warnings
        self.instance = Instance(program, options or {}, limits)
        self._chosen = self.instance.reader.by_key(options, "options")
        self._pipelines = {key: Pipeline(self, found) for key, found in program.procedures.items()}

    def __getitem__(self, name: str) -> Pipeline:
        key = name_key(name) if isinstance(name, str) else ""
        if key not in self._pipelines:
            raise UnknownProcedure(
                Diagnostic(
                    "unknown-procedure",
                    f"`{self.name}` has no procedure called `{shorten(str(name))}`.",
                    hint=choices(key, self._pipelines, "Its procedures are"),
                )
            )
        return self._pipelines[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._pipelines)

    def __len__(self) -> int:
        return len(self._pipelines)

    __eq__, __hash__ = object.__eq__, object.__hash__

    def __repr__(self) -> str:
        return f"<Ruleset {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        sources = tuple((d.span.source.name, d.span.source.text) for d in self.documents)
        return _unpickled, (self.name, sources, self.limits, self.extended, self._chosen)

    @property
    def default(self) -> Pipeline:
        """The first procedure."""
        if not self._pipelines:
            raise Fault(
                "no-procedure",
                f"`{self.name}` has no procedure to run.",
                "Add one, such as `procedure attack:`.",
            ).at(None)
        return next(iter(self._pipelines.values()))

    @cached_property
    def options(self) -> Mapping[str, Any]:
        """Each option's value in force."""
        program, values = self.program, self.instance.values
        return Record(
            {k: export(values[program.values[k]], o.type) for k, o in program.options.items()}
        )

    def with_options(self, options: Mapping[str, Any] | None) -> Ruleset:
        """The same rules with some options switched. Nothing is parsed or checked again."""
        if not options:
            return self
        chosen = self._chosen | self.instance.reader.by_key(options, "options")
        return Ruleset(self.name, self.documents, self.program, chosen, self.limits, self.extended)


def build_ruleset(
    name: str, documents: Sequence[tree.Document], limits: Limits, extended: Extended = ()
) -> Ruleset:
    """Each file is checked over its bases in turn, so an error is blamed on the right one."""
    ruleset, parts = None, 0
    programs: list[Program] = []
    for count, document in enumerate(documents, 1):
        program = check_document(document, base_of(programs, extended), limits)
        programs.append(program)
        try:
            ruleset = Ruleset(name, documents[:count], program, None, limits, extended)
        except RuleError as error:
            error.diagnostics = tuple(blame(error.diagnostics, document))
            raise
        # Each further file has all of this checked again.
        parts += len(program.uses) + len(program.constants) + ruleset.instance.work_done // 100
        if count < len(documents) and parts > limits.expansion // 4:
            raise OverLimit(limits, "expansion").at(documents[count].span)
    assert ruleset is not None, "there is always at least one file"
    return ruleset


@lru_cache(maxsize=16)
def _rebuilt(
    name: str, sources: tuple[tuple[str, str], ...], limits: Limits, extended: Extended
) -> Ruleset:
    allowance = Allowance(limits)
    documents = [parse(Source(*source), allowance) for source in sources]
    return build_ruleset(name, documents, limits, extended)


def _unpickled(
    name: str,
    sources: tuple[tuple[str, str], ...],
    limits: Limits,
    extended: Extended,
    options: Mapping[str, Any],
) -> Ruleset:
    """A worker that is sent the same rules again and again checks them once."""
    return _rebuilt(name, sources, limits, extended).with_options(options)
