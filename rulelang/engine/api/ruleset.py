"""Loaded rules: each procedure's `Pipeline`, by name."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

from rulelang.check.blame import blame
from rulelang.check.driver import check_document
from rulelang.diagnostics import Diagnostic, RuleError, Source
from rulelang.engine.api.pipeline import Pipeline
from rulelang.engine.instance.instance import Instance
from rulelang.engine.values import Record, export
from rulelang.limits import Limits, OverLimit
from rulelang.names import choices, name_key, shorten
from rulelang.program.declarations import Program
from rulelang.syntax import tree
from rulelang.syntax.lexer import Allowance
from rulelang.syntax.parsing.parser import parse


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
    ) -> None:
        #: The bundled name or the path that it was loaded by.
        self.name = name
        #: The deepest base first, and the file itself last.
        self.documents = tuple(documents)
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
        return _unpickled, (self.name, sources, self.limits, self._chosen)

    @property
    def default(self) -> Pipeline:
        """The first procedure."""
        if not self._pipelines:
            raise RuleError(
                Diagnostic(
                    "no-procedure",
                    f"`{self.name}` has no procedure to run.",
                    hint="Add one, such as `procedure attack:`.",
                )
            )
        return next(iter(self._pipelines.values()))

    @cached_property
    def options(self) -> Mapping[str, Any]:
        """Each option's value in force."""
        program, values = self.program, self.instance.values
        return Record(
            {k: export(values[program.values[k]], o.type) for k, o in program.options.items()}
        )

    def with_options(self, options: Mapping[str, Any] | None) -> "Ruleset":
        """The same rules with some options switched. Nothing is parsed or checked again."""
        if not options:
            return self
        chosen = self._chosen | self.instance.reader.by_key(options, "options")
        return Ruleset(self.name, self.documents, self.program, chosen, self.limits)


def build_ruleset(name: str, documents: Sequence[tree.Document], limits: Limits) -> Ruleset:
    """Each file is checked over its bases in turn, so an error is blamed on the right one."""
    ruleset, parts = None, 0
    for count, document in enumerate(documents, 1):
        program = check_document(document, None if ruleset is None else ruleset.program, limits)
        try:
            ruleset = Ruleset(name, documents[:count], program, None, limits)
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
def _rebuilt(name: str, sources: tuple[tuple[str, str], ...], limits: Limits) -> Ruleset:
    allowance = Allowance(limits)
    return build_ruleset(name, [parse(Source(*source), allowance) for source in sources], limits)


def _unpickled(
    name: str, sources: tuple[tuple[str, str], ...], limits: Limits, options: Mapping[str, Any]
) -> Ruleset:
    """A worker that is sent the same rules again and again checks them once."""
    return _rebuilt(name, sources, limits).with_options(options)
