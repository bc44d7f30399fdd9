"""Loaded rules, and each of their procedures ready to run. Each leads to the other."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from hashlib import sha256
from typing import Any

from attrs import field, frozen

from rulelang.check.blame import blame
from rulelang.check.driver import check_document
from rulelang.check.merging.bases import Extended, base_of
from rulelang.diagnostics import LINE_BREAK, Diagnostic, Fault, RuleError, Source, Span
from rulelang.engine.api.compiled import CompiledProcedure
from rulelang.engine.api.questions import DEFAULT_ROUNDS, Questions, Values
from rulelang.engine.api.schema import slots_schema
from rulelang.engine.instance.instance import Instance
from rulelang.engine.values import Record, bulk, export, to_json
from rulelang.limits import Cost, Limits, Meter, OverLimit
from rulelang.names import choices, name_key, shorten
from rulelang.program.declarations import Program
from rulelang.program.nodes import Procedure, Table
from rulelang.syntax import tree
from rulelang.syntax.parsing.parser import parse

__all__ = ["DEFAULT_ROUNDS", "Pipeline", "Ruleset", "Step", "Values", "build_ruleset"]


@frozen
class Step:
    name: str
    description: str
    span: Span = field(repr=False, eq=False)


class Pipeline(Questions):
    """One procedure of a ruleset. Immutable, and safe to share among threads."""

    def __init__(self, ruleset: Ruleset, procedure: Procedure) -> None:
        super().__init__(CompiledProcedure(ruleset.instance, procedure))
        self.ruleset, self.name = ruleset, procedure.name.key
        self.description = procedure.description
        self.steps = tuple(
            Step(step.name.key, step.description, step.span)
            for step in ruleset.program.declared.procedures[self.name].steps
        )

    def __repr__(self) -> str:
        return f"<Pipeline {self.name} of {self.ruleset.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return self.ruleset.__getitem__, (self.name,)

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
        self.given_options = self.instance.reader.by_key(options, "options")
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
        return _unpickled, (self.name, sources, self.limits, self.extended, self.given_options)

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
        """Each option's value in force, and that of each entry's field that has been set."""
        constants = {key: self.program.values[key] for key in self.program.options}
        pairs = (constants | self.instance.set_fields).items()
        return Record({key: export(self.instance.values[c], c.type) for key, c in pairs})

    @cached_property
    def sources(self) -> Mapping[str, str]:
        """The text of each file by its name, with the bases first."""
        return Record({d.span.source.name: d.span.source.text for d in self.documents})

    @cached_property
    def fingerprint(self) -> str:
        """It changes with the files' text and the options, but not their names or line endings."""
        texts = [LINE_BREAK.split(d.span.source.text.lstrip("\ufeff")) for d in self.documents]
        options = sorted(to_json(self.options).items())
        return sha256(ascii((texts, options)).encode()).hexdigest()[:16]

    def entries(self, kind: str) -> Mapping[str, Mapping[str, Any]]:
        """Each entry's fields by its name, under the options in force."""
        kinds, key = self.program.kinds, name_key(kind)
        if key not in kinds:
            message = f"`{self.name}` has no kind called `{shorten(kind)}`."
            raise Fault("unknown-name", message, choices(key, kinds, "Its kinds are")).at(None)
        slots, entries = kinds[key].fields.values(), self.instance.entries[key]
        most = self.limits.file_size
        if bulk(tuple(tuple(filter(None, entry.values)) for entry in entries), most) > most:
            raise OverLimit(self.limits, "file_size").at(None)
        rows = {entry.key: zip(slots, entry.values, strict=True) for entry in entries}
        return Record((k, Record((s.key, export(v, s.type)) for s, v in rows[k])) for k in rows)

    def with_options(self, options: Mapping[str, Any] | None) -> Ruleset:
        """The same rules with some options switched. Nothing is parsed or checked again."""
        if not options:
            return self
        new = self.instance.reader.by_key(options, "options")
        # Where two names are for one value, the later holds.
        chosen = {key: value for key, value in self.given_options.items() if key not in new} | new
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
    documents = [parse(Source(*source), limits) for source in sources]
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
