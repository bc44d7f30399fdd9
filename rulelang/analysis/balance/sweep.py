"""One question, put to every combination of some rulesets, inputs and options.

sweep = Sweep([rules], by={"weapon": None, "armor": "leather,plate_mail"}, settings={"hp": 9})
for cell in sweep.run(lambda p, inputs, meter: p.odds(inputs, "taken", meter=meter)):
    print(sweep.labels(cell.at), cell.answer["taken"].mean if cell.answer else cell.gap)
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any, Generic, Literal, TypeVar

from attrs import evolve, frozen

from rulelang.analysis.balance.axes import Axis, Choices, Owned, has_member, make_axis, read_value
from rulelang.analysis.work import spend
from rulelang.diagnostics import Diagnostic, LimitError, RefusedError, RuleError
from rulelang.engine.pipeline import Pipeline
from rulelang.engine.ruleset import Ruleset
from rulelang.limits import Meter, OverLimit
from rulelang.names import listing, name_key, shorten

T = TypeVar("T")
#: A question for one cell. It must pass the meter on to `odds` or `fight`.
Ask = Callable[[Pipeline, dict[str, Any], Meter], T]

#: The work of switching an option, for each character of the rules: they are compiled anew.
_SWITCH_COST = 10


@frozen
class Gap:
    """Why a cell has no answer: a `require` refused it, or its ruleset lacks one of its names."""

    kind: Literal["refused", "missing"]
    error: RuleError

    @property
    def message(self) -> str:
        return self.error.diagnostics[0].message


@frozen
class Cell(Generic[T]):
    #: Its position on each axis.
    at: tuple[int, ...]
    #: With the cell's options in force.
    pipeline: Pipeline
    inputs: dict[str, Any]
    answer: T | None = None
    gap: Gap | None = None


class Sweep:
    """`by` names what varies, and `settings` holds the inputs and options that don't.

    Several rulesets are the first axis. Each must have every name in `by` and `settings`.
    """

    def __init__(
        self,
        rulesets: Sequence[Ruleset],
        by: Mapping[str, Choices] | None = None,
        settings: Mapping[str, Any] | None = None,
        procedure: str | None = None,
    ) -> None:
        if not rulesets:
            raise RuleError(Diagnostic("A sweep needs at least one ruleset."))
        self.limits = rulesets[0].limits
        #: One for each ruleset, before any option is switched.
        self.pipelines = [rules[procedure] if procedure else rules.default for rules in rulesets]
        by_key = rulesets[0].setting.reader.by_key
        varied, self.settings = by_key(by, "names to vary"), by_key(settings, "settings")
        for key in varied.keys() & self.settings.keys():
            raise RuleError(
                Diagnostic(f"`{shorten(key)}` is both set and varied.", hint="Keep one of the two.")
            )
        #: Each setting as `name = value`, in the author's spelling.
        self.setting_labels = [self._checked(key, value) for key, value in self.settings.items()]
        axes = [make_axis(self._owners(key), choices) for key, choices in varied.items()]
        if len(rulesets) > 1:
            names = tuple(rules.name for rules in rulesets)
            axes.insert(0, Axis("", "ruleset", names, names))
        self.axes = tuple(axes)
        if prod(len(axis.values) for axis in axes) > self.limits.cases:
            raise OverLimit(self.limits, "cases").at(None)

    def __len__(self) -> int:
        return prod(len(axis.values) for axis in self.axes)

    def labels(self, at: Sequence[int]) -> list[str]:
        return [axis.labels[position] for axis, position in zip(self.axes, at, strict=True)]

    def run(self, ask: Ask[T], meter: Meter | None = None) -> Iterator[Cell[T]]:
        """Each cell as it is answered, the last axis changing fastest. All share one meter."""
        meter = meter or Meter(self.limits)
        switched: dict[tuple[int, ...], Pipeline] = {}
        for number, at in enumerate(product(*(range(len(axis.values)) for axis in self.axes))):
            try:
                yield self._cell(at, ask, meter, switched)
            except RuleError as error:
                self._add_place(error, number, at)
                raise

    def require_everywhere(self, key: str, what: str, known: Sequence[Collection[str]]) -> None:
        """Fails if only some of the rulesets have this name. `known` holds the names of each."""
        names = [pipeline.ruleset.name for pipeline in self.pipelines]
        having = [name for name, keys in zip(names, known, strict=True) if key in keys]
        lacking = [name for name in names if name not in having]
        if having and lacking:
            shared = [name for name in known[0] if all(name in keys for keys in known)]
            raise RuleError(
                Diagnostic(
                    f"Only {listing(having)} {'has' if len(having) == 1 else 'have'} the {what} "
                    f"`{shorten(key)}`; {listing(lacking)} {'does' if len(lacking) == 1 else 'do'} "
                    "not.",
                    hint="Compare only the rulesets that have it"
                    + (f", or use what they all have: {listing(shared)}." if shared else "."),
                )
            )

    def _owners(self, key: str) -> list[Owned]:
        slots = [{**p.inputs, **p.ruleset.program.options} for p in self.pipelines]
        is_option = any(key in p.ruleset.program.options for p in self.pipelines)
        self.require_everywhere(key, "option" if is_option else "input", slots)
        if key not in slots[0]:
            first = self.pipelines[0]
            first.ruleset.setting.reader.tidy({key: None}, first.inputs, first.procedure.name)
        return [(p.ruleset, found[key]) for p, found in zip(self.pipelines, slots, strict=True)]

    def _checked(self, key: str, value: Any) -> str:
        owners = self._owners(key)
        if isinstance(value, str) and all(slot.type.is_named for _, slot in owners):
            members = [slot.type.positions for _, slot in owners]
            self.require_everywhere(name_key(value), owners[0][1].type.name, members)
        return f"{owners[0][1].name.spelling} = {read_value(owners, value)[1]}"

    def _cell(
        self,
        at: tuple[int, ...],
        ask: Ask[T],
        meter: Meter,
        switched: dict[tuple[int, ...], Pipeline],
    ) -> Cell[T]:
        which = at[0] if len(self.pipelines) > 1 else 0
        pipeline = self.pipelines[which]
        ruleset, inputs, variant, gap = pipeline.ruleset, dict(self.settings), [which], None
        for axis, position in zip(self.axes, at, strict=True):
            if not axis.key:
                continue
            value = axis.values[position]
            option = ruleset.program.options.get(axis.key)
            if len(self.pipelines) > 1:
                slot = option or pipeline.inputs[axis.key]
                if slot.type.is_named and isinstance(value, str) and not has_member(slot, value):
                    message = f"{ruleset.name} has no {slot.type.name} called {value}."
                    gap = gap or Gap("missing", RuleError(Diagnostic(message)))
            inputs[axis.key] = value
            variant += [position] if option else []
        if gap:
            return Cell(at, pipeline, inputs, gap=gap)
        options = {key: inputs.pop(key) for key in ruleset.program.options if key in inputs}
        if options:
            if (known := tuple(variant)) not in switched:
                size = sum(len(document.span.source.text) for document in ruleset.documents)
                spend(meter, size * _SWITCH_COST, pipeline)
                switched[known] = ruleset.with_options(options)[pipeline.name]
            pipeline = switched[known]
        try:
            return Cell(at, pipeline, inputs, ask(pipeline, inputs, meter))
        except RefusedError as error:
            return Cell(at, pipeline, inputs, gap=Gap("refused", error.with_traceback(None)))

    def _add_place(self, error: RuleError, number: int, at: tuple[int, ...]) -> None:
        if not self.axes:
            return
        pairs = zip(self.axes, self.labels(at), strict=True)
        place = ", ".join(f"{axis.title} = {shorten(label)}" for axis, label in pairs)
        notes = [f"Case {number + 1:,} of {len(self):,}: {place}"]
        if isinstance(error, LimitError) and error.limit == "work" and number:
            notes.append("All the cases share this limit.")
        error.diagnostics = tuple(evolve(d, notes=(*d.notes, *notes)) for d in error.diagnostics)
