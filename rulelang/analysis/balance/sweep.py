"""One question, put to every combination of some rulesets, inputs and options."""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any, Generic, Literal, TypeVar

from attrs import evolve, frozen

from rulelang.analysis.balance.axes import Axis, Choices, Owned, has_member, make_axis, read_value
from rulelang.check.declarations.examples import fixed_draws
from rulelang.diagnostics import Fault, LimitError, RefusedError, RuleError
from rulelang.engine.api.ruleset import Pipeline, Ruleset
from rulelang.limits import Meter, OverLimit
from rulelang.names import listing, name_key, nearest, shorten
from rulelang.program.nodes import Slot

T = TypeVar("T")
#: A question for one cell, given its inputs, its fixed rolls and the meter that all cells share.
Ask = Callable[[Pipeline, dict[str, Any], dict[str, Any], Meter], T]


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

    Several rulesets are the first axis. A name that only some of them have applies to those.
    """

    def __init__(
        self,
        rulesets: Sequence[Ruleset],
        by: Mapping[str, Choices] | None = None,
        settings: Mapping[str, Any] | None = None,
        procedure: str | None = None,
        rolled: Mapping[str, Any] | None = None,
    ) -> None:
        if not rulesets:
            raise Fault("empty-sweep", "A sweep needs at least one ruleset.").at(None)
        self.limits = rulesets[0].limits
        #: One for each ruleset, before any option is switched.
        self.pipelines = [rules[procedure] if procedure else rules.default for rules in rulesets]
        by_key = rulesets[0].instance.reader.by_key
        varied, self.settings = by_key(by, "names to vary"), by_key(settings, "settings")
        self.rolled = by_key(rolled, "fixed rolls")
        self._known_rolls = {k for k in self.rolled for p in self.pipelines if _has_roll(p, k)}
        for key in varied.keys() & self.settings.keys():
            raise Fault(
                "set-and-varied",
                f"`{shorten(key)}` is both set and varied.",
                "Keep one of the two.",
            ).at(None)
        for key, value in self.settings.items():
            owners = self._owners(key)
            # One case reads its own values. Among several, a bad one is no one case's fault.
            if varied or len(rulesets) > 1:
                _check_setting(owners, value)
        axes = [make_axis(self._owners(key), choices) for key, choices in varied.items()]
        if len(rulesets) > 1:
            names = tuple(rules.name for rules in rulesets)
            axes.insert(0, Axis("", "ruleset", names, names))
        self.axes = tuple(axes)
        self._keys = keys = (*self.settings, *varied)
        #: For each ruleset, the names that it has of those that are set or varied.
        self._slots = [{k: slot for k in keys if (slot := _slot(p, k))} for p in self.pipelines]
        self._size = prod([len(axis.values) for axis in axes])
        if self._size > self.limits.cases:
            raise OverLimit(self.limits, "cases").at(None)

    def __len__(self) -> int:
        return self._size

    def setting_labels(self) -> list[str]:
        """Each setting as `name = value`, in the author's spelling."""
        found = ((self._owners(key), value) for key, value in self.settings.items())
        return [f"{own[0][1].name.spelling} = {read_value(own, value)[1]}" for own, value in found]

    def labels(self, at: Sequence[int]) -> list[str]:
        return [axis.labels[position] for axis, position in zip(self.axes, at, strict=True)]

    def run(self, ask: Ask[T], on_progress: Callable[[int], None] | None = None) -> list[Cell[T]]:
        """Every cell, the last axis changing fastest. All share one meter."""
        meter, cells = Meter(self.limits), list[Cell[T]]()
        switched: dict[tuple[int, ...], Pipeline] = {}
        for at in product(*(range(len(axis.values)) for axis in self.axes)):
            try:
                cells.append(self._cell(at, ask, meter, switched))
            except RuleError as error:
                self._add_place(error, len(cells), at)
                raise
            if on_progress:
                on_progress(len(cells))
        return cells

    def ignored(self, pipeline: Pipeline) -> list[str]:
        """The names that are set, varied or rolled for other rulesets, and that this one lacks."""
        rolls = self.rolled_for(pipeline)
        lacking = [key for key in self._keys if not _slot(pipeline, key)]
        return lacking + [key for key in self.rolled if key not in rolls]

    def rolled_for(self, pipeline: Pipeline) -> dict[str, Any]:
        """A roll that no ruleset has is kept, so that it is reported."""
        return {
            key: result
            for key, result in self.rolled.items()
            if key not in self._known_rolls or _has_roll(pipeline, key)
        }

    def _owners(self, key: str) -> list[Owned]:
        owners = [(p.ruleset, slot) for p in self.pipelines if (slot := _slot(p, key))]
        if not owners:
            # This fails. A slip is likeliest to be of a name that one of them comes close to.
            near = (p for p in self.pipelines if nearest(key, p.inputs))
            first = next(near, self.pipelines[0])
            first.ruleset.instance.reader.tidy({key: None}, first.inputs, first.procedure.name)
        return owners

    def _cell(
        self,
        at: tuple[int, ...],
        ask: Ask[T],
        meter: Meter,
        switched: dict[tuple[int, ...], Pipeline],
    ) -> Cell[T]:
        which = at[0] if len(self.pipelines) > 1 else 0
        pipeline, slots = self.pipelines[which], self._slots[which]
        inputs, variant, gap = {k: v for k, v in self.settings.items() if k in slots}, [which], None
        for axis, position in zip(self.axes, at):  # noqa: B905
            if not (slot := slots.get(axis.key)):
                continue
            value = inputs[axis.key] = axis.values[position]
            if slot.role == "option":
                variant.append(position)
            if len(self.pipelines) > 1 and not gap:
                gap = _missing(pipeline.ruleset, slot, value)
        if gap:
            return Cell(at, pipeline, inputs, gap=gap)
        rolled = self.rolled_for(pipeline)
        if options := {key: inputs.pop(key) for key in slots if slots[key].role == "option"}:
            if (known := tuple(variant)) not in switched:
                switched[known] = pipeline.with_options(options, meter)
            pipeline = switched[known]
        try:
            return Cell(at, pipeline, inputs, ask(pipeline, inputs, rolled, meter))
        except RefusedError as error:
            if not self.axes:
                raise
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


def require_everywhere(
    key: str, what: str, known: Sequence[tuple[Ruleset, Collection[str]]]
) -> None:
    """Fails if only some of the rulesets have this name. Each comes with the names that it has."""
    having = [rules.name for rules, keys in known if key in keys]
    lacking = [rules.name for rules, keys in known if key not in keys]
    if having and lacking:
        shared = [name for name in known[0][1] if all(name in keys for _, keys in known)]
        raise Fault(
            "not-in-every-ruleset",
            f"Only {listing(having)} {'has' if len(having) == 1 else 'have'} the {what} "
            f"`{shorten(key)}`; {listing(lacking)} {'does' if len(lacking) == 1 else 'do'} "
            "not.",
            "Compare only the rulesets that have it"
            + (f", or use what they all have: {listing(shared)}." if shared else "."),
        ).at(None)


def _missing(ruleset: Ruleset, slot: Slot, value: Any) -> Gap | None:
    if not (slot.type.is_named and isinstance(value, str)) or has_member(slot, value):
        return None
    message = f"{ruleset.name} has no {slot.type.name} called {value}."
    return Gap("missing", Fault("not-in-every-ruleset", message).at(None))


def _check_setting(owners: Sequence[Owned], value: Any) -> None:
    if isinstance(value, str) and all(slot.type.is_named for _, slot in owners):
        members = [(rules, slot.type.positions) for rules, slot in owners]
        require_everywhere(name_key(value), owners[0][1].type.name, members)
    read_value(owners, value)


def _slot(pipeline: Pipeline, key: str) -> Slot | None:
    return pipeline.ruleset.program.options.get(key) or pipeline.inputs.get(key)


def _has_roll(pipeline: Pipeline, key: str) -> bool:
    try:
        return bool(fixed_draws(pipeline.procedure, key.split(".")))
    except Fault:
        return False
