"""Ways to read a comparison: in order, beside the entries' fields, and where rows cross."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from fractions import Fraction
from itertools import combinations, pairwise, product
from typing import Any, NamedTuple

from attrs import evolve

from rulelang.analysis.balance.asking import Answers, Shown
from rulelang.analysis.balance.figures import ENDLESS, NOT_APPLICABLE, Figure, value_label
from rulelang.analysis.balance.measures import Measure
from rulelang.analysis.balance.sweep import Cell, Sweep, T
from rulelang.diagnostics import Fault, RuleError
from rulelang.engine.api.ruleset import Pipeline
from rulelang.engine.values import export
from rulelang.names import choices, name_key, shorten
from rulelang.program.nodes import Slot
from rulelang.program.types import Type

#: More rows than this cross too often to tell of.
_MOST_COMPARED = 40
_NOTHING = None, str(NOT_APPLICABLE.value)
_FOR_EVER = float("inf")


class Crossing(NamedTuple):
    """One row rises above another between two values of a number."""

    riser: str
    passed: str
    number: str
    before: str
    after: str


def in_order(answers: Answers[T]) -> Answers[T]:
    """With the highest figures first. A number that goes across a grid keeps its own order."""
    sweep, axes = copy(answers.sweep), answers.sweep.axes
    sizes = [_size(figure) for figure in answers.measures[0].figures]
    orders = []
    for number, axis in enumerate(axes):
        own: list[list[Any]] = [[] for _ in axis.values]
        for cell, size in zip(answers.cells, sizes, strict=True):
            own[cell.at[number]] += [] if size is None else [size]
        is_kept = axis.is_numeric and 0 < number == len(axes) - 1
        ranks = [(0, 0) if is_kept else _rank(each) for each in own]
        orders.append(sorted(range(len(own)), key=ranks.__getitem__, reverse=True))
    sweep.axes = tuple(
        evolve(axis, values=_picked(axis.values, order), labels=_picked(axis.labels, order))
        for axis, order in zip(axes, orders, strict=True)
    )
    numbers = {cell.at: number for number, cell in enumerate(answers.cells)}
    order = [numbers[at] for at in product(*orders)]
    pairs = zip(_picked(answers.cells, order), numbers, strict=True)
    return evolve(
        answers,
        sweep=sweep,
        cells=[evolve(cell, at=at) for cell, at in pairs],
        measures=[evolve(m, figures=_picked(m.figures, order)) for m in answers.measures],
        shown=[each._replace(cells=_picked(each.cells, order)) for each in answers.shown],
    )


def check_shown(sweep: Sweep, paths: Sequence[str]) -> None:
    """Fails, before any work is done, on a path that none of the rulesets has."""
    for path in paths:
        faults = []
        for pipeline in sweep.pipelines:
            try:
                _fields(pipeline, path)
            except Fault as fault:
                faults.append(fault)
        if len(faults) == len(sweep.pipelines):
            raise faults[0].at(None)


def with_shown(answers: Answers[T], paths: Sequence[str]) -> Answers[T]:
    """Each path is an input and then fields, such as `armor.cost`."""
    shown = [Shown(path, tuple(_value(cell, path) for cell in answers.cells)) for path in paths]
    return evolve(answers, shown=shown)


def crossings(sweep: Sweep, measure: Measure) -> Iterator[Crossing]:
    """Along the last axis that is a number. A difference within the margins counts for nothing."""
    along = max((n for n, axis in enumerate(sweep.axes) if axis.is_numeric), default=None)
    if along is None or len(sweep) > _MOST_COMPARED * len(sweep.axes[along].values):
        return
    axis, rows = sweep.axes[along], dict[str, list[Figure]]()
    # Two rows of numbers alone would read as values of the axis.
    labels = [
        [f"{each.title} {label}" if each.is_numeric else label for label in each.labels]
        for each in sweep.axes
    ]
    for place, figure in zip(product(*labels), measure.figures, strict=True):
        rows.setdefault(", ".join(place[:along] + place[along + 1 :]), []).append(figure)
    rising = sorted(range(len(axis.values)), key=axis.values.__getitem__)
    for one, other in combinations(rows, 2):
        leads = [(n, lead) for n in rising if (lead := _lead(rows[one][n], rows[other][n]))]
        for (before, was), (after, now) in pairwise(leads):
            if was != now:
                riser, passed = (one, other) if now > 0 else (other, one)
                yield Crossing(riser, passed, axis.title, axis.labels[before], axis.labels[after])


def _lead(one: Figure, other: Figure) -> int:
    """1 or -1 for the one that is surely the greater, or else 0."""
    first, second = _size(one), _size(other)
    if first is None or second is None or first == second:
        return 0
    if _FOR_EVER in (first, second):
        return 1 if first > second else -1
    doubt = sum(Fraction(each.margin or each.error) for each in (one, other))
    return int(first - second > doubt) - int(second - first > doubt)


def _size(figure: Figure) -> Fraction | float | None:
    if isinstance(figure.value, str):
        return _FOR_EVER if figure == ENDLESS else None
    return Fraction(figure.value)


def _rank(sizes: Sequence[Any]) -> tuple[int, Any]:
    """By how many are endless, and then by the mean of the rest. A row of gaps is lowest."""
    finite = [size for size in sizes if size != _FOR_EVER]
    return (len(sizes) - len(finite), sum(finite) / max(1, len(finite))) if sizes else (-1, 0)


def _picked(items: Sequence[T], order: Sequence[int]) -> tuple[T, ...]:
    return tuple(items[number] for number in order)


def _fields(pipeline: Pipeline, path: str) -> tuple[Slot, list[int], Type]:
    """The input that the path starts with, the position of each field after it, and its type."""
    keys, inputs = name_key(path).split("."), pipeline.inputs
    # A combatant's own input has a dot in its name.
    taken = next((n for n in range(len(keys), 0, -1) if ".".join(keys[:n]) in inputs), 0)
    if not taken:
        raise Fault(
            "unknown-input",
            f"`{pipeline.name}` has no input or track for `{shorten(path)}` to start from.",
            "Name an input and its field, as in `--show armor.cost`. "
            + choices(keys[0], inputs, "It has"),
        )
    slot, positions = inputs[".".join(keys[:taken])], []
    found = slot.type
    for key in keys[taken:]:
        fields = pipeline.ruleset.program.kinds[found.name].fields if found.form == "kind" else {}
        if key not in fields:
            message = f"I can't show `{shorten(path)}`: {found.in_words()} has no such field."
            raise Fault("unknown-field", message, choices(key, fields, "Its fields are"))
        positions.append(list(fields).index(key))
        found = fields[key].type
    return slot, positions, found


def _value(cell: Cell[Any], path: str) -> tuple[Any, str]:
    with suppress(Fault, RuleError):
        slot, positions, found = _fields(cell.pipeline, path)
        call = cell.pipeline.call(cell.inputs)
        value = call.values[[each.key for each in call.compiled.slots].index(slot.key)]
        for position in positions:
            value = value and value.values[position]
        if value is None:  # it is rolled, or worked out at each blow
            return _NOTHING
        return export(value, found), shorten(value_label(value, found), 200)
    return _NOTHING
