"""One question, put to every combination of some rulesets, inputs and options."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from contextlib import closing
from copy import copy
from functools import partial
from itertools import product
from math import prod
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from attrs import evolve, frozen

from rulelang.analysis.balance.arithmetic import Budget
from rulelang.analysis.balance.axes import Axis, Choices, Owned, has_member, make_axis, read_value
from rulelang.analysis.balance.workers import results_of
from rulelang.analysis.case import Case, Subject, title_of
from rulelang.check.declarations.fixed import fixed_paths
from rulelang.diagnostics import Fault, LimitError, RefusedError, RuleError
from rulelang.engine.api.call import Call
from rulelang.engine.api.ruleset import Pipeline, Ruleset
from rulelang.engine.fixed_rolls import LooselyFixed
from rulelang.limits import Cost, Limits, Meter, OverLimit, is_too_large
from rulelang.names import listing, name_key, nearest, shorten
from rulelang.program.decisions import CHOSEN
from rulelang.program.nodes import Slot, Var

T = TypeVar("T")
Ask = Callable[[Case, Budget], T]
#: Gives the values that an answer can depend on.
Needed = Callable[[Call], Collection[Var]]


@frozen
class Resources:
    """What a sweep may use. The defaults suit a host, which has other things to do."""

    #: No further case is begun once this many times the `work` limit has gone on fractions.
    patience: int = 1
    cores: int = 1


_HOSTED, _FIRST_PROCEDURE = Resources(), Subject()


@frozen
class Gap:
    """Why a cell has no answer. `refused` is by a `require`; `missing` is for lack of a name."""

    kind: Literal["refused", "missing", "too_large", "failed"]
    error: RuleError

    @classmethod
    def of(cls, error: RuleError) -> "Gap":
        bare = copy(error)  # a traceback would keep all that the question held
        if isinstance(error, LimitError):
            return cls("too_large", bare)
        return cls("refused" if isinstance(error, RefusedError) else "failed", bare)

    @property
    def is_error(self) -> bool:
        return self.kind in ("too_large", "failed")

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


class _Result(NamedTuple):
    answer: Any
    gap: Gap | None
    #: The work that was spent on fractions, on other methods, and on keeping the answer.
    spent: tuple[int, int, int]
    #: The complaint that a series of fixed rolls wasn't used up.
    surplus: Gap | None = None


class Sweep:
    """`by` names what varies, and `settings` holds the inputs and options that don't.

    Several rulesets are the first axis. A name that only some of them have applies to those.
    """

    def __init__(
        self,
        rulesets: Sequence[Ruleset],
        by: Mapping[str, Choices] | None = None,
        settings: Mapping[str, Any] | None = None,
        subject: Subject = _FIRST_PROCEDURE,
        rolled: Mapping[str, Any] | None = None,
        chosen: Mapping[str, Any] | None = None,
        resources: Resources = _HOSTED,
    ) -> None:
        if not rulesets:
            raise Fault("empty-sweep", "A sweep needs at least one ruleset.").at(None)
        self.limits, self.subject, self._resources = rulesets[0].limits, subject, resources
        #: One for each ruleset, before any option is switched.
        self.pipelines = [subject.of(rules) for rules in rulesets]
        by_key = rulesets[0].instance.reader.by_key
        varied, self.settings = by_key(by, "names to vary"), by_key(settings, "settings")
        self.rolled, self.chosen = by_key(rolled, "fixed rolls"), by_key(chosen, "fixed decisions")
        fixed = [*self.rolled, *(CHOSEN + key for key in self.chosen)]
        self._fixable = {key for key in fixed for p in self.pipelines if _can_fix(p, key)}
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
        axes = [make_axis(key, self._owners(key), choices) for key, choices in varied.items()]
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
        found = ((key, self._owners(key), value) for key, value in self.settings.items())
        return [f"{title_of(k, own[0][1])} = {read_value(own, v)[1]}" for k, own, v in found]

    def labels(self, at: Sequence[int]) -> list[str]:
        return [axis.labels[position] for axis, position in zip(self.axes, at, strict=True)]

    def place(self, at: Sequence[int]) -> str:
        """Such as `armor = Leather, hp = 6`."""
        pairs = zip(self.axes, self.labels(at), strict=True)
        return ", ".join(f"{axis.title} = {shorten(label)}" for axis, label in pairs)

    def run(
        self,
        ask: Ask[T],
        on_progress: Callable[[int], None] | None = None,
        needed: Needed | None = None,
    ) -> list[Cell[T]]:
        """Every cell, the last axis changing fastest. One that has no answer stops no other.

        It fails only if none has an answer and one has an error, or if its only case is refused.
        """
        meter, switched = Meter(self.limits), dict[tuple[int, ...], Pipeline | Gap]()
        places = product(*(range(len(axis.values)) for axis in self.axes))
        cells = [self._cell(at, meter, switched) for at in places]
        # Cells that differ only in what the answer can't depend on share one answer.
        alike: dict[tuple[Pipeline, Hashable], list[int]] = {}
        needed = needed if len(cells) > max(len(switched), len(self.pipelines)) else None
        for number, cell in enumerate(cells):
            if not cell.gap:
                likeness = self._likeness(cell, needed, meter)
                alike.setdefault((cell.pipeline, likeness), []).append(number)
        cases = [self.case(cells[numbers[0]]) for numbers in alike.values()]
        results = self._results(ask, cases, on_progress)
        # A series is too long only if it is so for every case.
        is_used_up = any(not (result.gap or result.surplus) for result in results)
        for numbers, (answer, gap, _, surplus) in zip(alike.values(), results, strict=True):
            for number in numbers:
                why = gap or (None if is_used_up else surplus)
                cells[number] = evolve(cells[number], answer=None if why else answer, gap=why)
        if all(cell.gap for cell in cells):
            if error := self.first_error(cells):
                raise error
            if not self.axes and cells[0].gap:
                raise cells[0].gap.error
        return cells

    def only_case(self) -> Case:
        """For a sweep with no axes."""
        cell = self._cell((), Meter(self.limits), {})
        if cell.gap:
            raise cell.gap.error
        return self.case(cell)

    def case(self, cell: Cell[Any]) -> Case:
        pipeline = cell.pipeline
        fixed = self._own(pipeline, self.rolled), self._own(pipeline, self.chosen, CHOSEN)
        return Case(pipeline, cell.inputs, *fixed)

    def first_error(self, cells: Sequence[Cell[T]]) -> RuleError | None:
        """Of the first cell that failed or was too large, with a note of which that is."""
        for number, cell in enumerate(cells, 1):
            if cell.gap and cell.gap.is_error:
                error = copy(cell.gap.error)
                notes = [f"Case {number:,} of {len(self):,}: {self.place(cell.at)}"] * bool(cell.at)
                error.diagnostics = tuple(
                    evolve(each, notes=(*each.notes, *notes)) for each in error.diagnostics
                )
                return error
        return None

    def ignored(self, pipeline: Pipeline) -> list[str]:
        """The names that are set, varied or fixed for other rulesets, and that this one lacks."""
        lacking = [key for key in self._keys if not _slot(pipeline, key)]
        for fixed, prefix in ((self.rolled, ""), (self.chosen, CHOSEN)):
            own = self._own(pipeline, fixed, prefix)
            lacking += [key for key in fixed if key not in own]
        return lacking

    def _own(self, pipeline: Pipeline, fixed: dict[str, Any], prefix: str = "") -> dict[str, Any]:
        """A name that no ruleset has is kept, so that it is reported."""
        return {
            key: result
            for key, result in fixed.items()
            if prefix + key not in self._fixable or _can_fix(pipeline, prefix + key)
        }

    def _owners(self, key: str) -> list[Owned]:
        owners = [(p.ruleset, slot) for p in self.pipelines if (slot := _slot(p, key))]
        if not owners:
            # This fails. A slip is likeliest to be of a name that one of them comes close to.
            near = (p for p in self.pipelines if nearest(key, p.inputs))
            first = next(near, self.pipelines[0])
            first.setting(key)
            first.call({key: None})
        return owners

    def _likeness(self, cell: Cell[Any], needed: Needed | None, meter: Meter) -> Hashable:
        if needed and meter.left > 0:
            try:
                call = cell.pipeline.call(**self.case(cell).arguments, meter=meter)
                return call.likeness(needed(call))
            except RuleError as error:  # asking will meet it again
                meter.charge(_unseen_work(error, self.limits))
        return repr(cell.inputs)

    def _results(
        self, ask: Ask[T], cases: Sequence[Case], on_progress: Callable[[int], None] | None
    ) -> list[_Result]:
        """Each case has a budget of its own, and they are added up in order, whoever ran them."""
        work, allowed = self.limits.work, self.limits.work * self._resources.patience
        attempt = partial(_attempt, ask, allowed // max(1, len(cases)), len(cases) > 1)
        results, spent = list[_Result](), [0, 0, 0]
        with closing(results_of(attempt, cases, self._resources.cores)) as found:
            for result in found:
                results.append(result)
                spent = [total + more for total, more in zip(spent, result.spent, strict=True)]
                if on_progress:
                    on_progress(len(results) * len(self) // len(cases))
                # Floats may follow a try in fractions, and mustn't run out where those would do.
                if spent[0] > allowed or spent[1] > 2 * allowed or spent[2] > work:
                    break
        fault = OverLimit(self.limits, "work")
        fault.message = "The earlier cases used up the `work` that one sweep is allowed."
        not_begun = _Result(None, Gap.of(fault.at(None)), (0, 0, 0))
        return results + [not_begun] * (len(cases) - len(results))

    def _cell(
        self, at: tuple[int, ...], meter: Meter, switched: dict[tuple[int, ...], Pipeline | Gap]
    ) -> Cell[Any]:
        """With its options in force, and no answer yet."""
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
        if options := {key: inputs[key] for key in slots if slots[key].role == "option"}:
            if (known := tuple(variant)) not in switched:
                try:
                    switched[known] = pipeline.with_options(options, meter)
                except RuleError as error:
                    switched[known] = Gap.of(error)
            if isinstance(found := switched[known], Gap):
                return Cell(at, pipeline, inputs, gap=found)
            pipeline = found
        return Cell(at, pipeline, {k: value for k, value in inputs.items() if k not in options})


def _attempt(ask: Ask[T], share: int, is_one_of_many: bool, case: Case) -> _Result:
    pipeline = case.pipeline
    budget, answer, gap, surplus = Budget(pipeline.ruleset.limits, share), None, None, None
    try:
        try:
            answer = ask(case, budget)
        except RuleError as error:
            if not (is_one_of_many and error.diagnostics[0].code == "too-many-results"):
                raise
            surplus = Gap.of(error)
            answer = ask(case._replace(rolled=LooselyFixed(case.rolled or {})), budget)
    except RuleError as error:
        gap = Gap.of(error)
        budget.exact.charge(_unseen_work(error, pipeline.ruleset.limits))
    return _Result(answer, gap, (budget.exact.spent, budget.inexact.spent, budget.kept), surplus)


def _unseen_work(error: RuleError, limits: Limits) -> int:
    """A run or a compilation that hits a limit of its own has done work that no meter saw."""
    is_long = isinstance(error, LimitError) and not is_too_large(error)
    return limits.run_work if is_long else Cost.QUESTION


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
    try:
        return pipeline.setting(key)
    except RuleError:  # another ruleset may have that field
        return None


def _can_fix(pipeline: Pipeline, key: str) -> bool:
    try:
        return bool(fixed_paths(pipeline.procedure, key))
    except Fault:
        return False
