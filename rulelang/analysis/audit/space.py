"""The settings that an audit tries for one procedure. Each value is text, as it would be typed."""

import random
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from itertools import islice, product
from math import ceil, floor, prod
from typing import Any, NamedTuple

from rulelang.analysis.diff.combinations import members
from rulelang.analysis.diff.settings import inputs_and_chosen
from rulelang.diagnostics import RuleError
from rulelang.engine.api.ruleset import Pipeline
from rulelang.engine.values import exact_text
from rulelang.program.nodes import Const, Expr, KeyRange, Lookup, Op, Slot
from rulelang.program.opcodes import COMPARISONS
from rulelang.program.roles import role_of
from rulelang.program.traversal import expressions_in, reads, walk
from rulelang.program.types import FLAG

Settings = dict[str, str]
#: How far from its default a number goes, in steps. Only the `_SPARSE` ones meet every entry.
_REACH, _SPARSE = 8, (-2, 3)
_MOST_THRESHOLDS = 8
_DICE = ("1", "d4", "d20")


class Axis(NamedTuple):
    """An input that takes each of its values against each value of the others."""

    key: str
    #: "attacker", "defender", or "" if it isn't marked.
    party: str
    #: The kind or choice.
    kind: str
    #: Each value, to its spelling.
    values: dict[str, str]


class Space:
    def __init__(self, pipeline: Pipeline, fixed: Mapping[str, Any]) -> None:
        """`fixed` may name inputs that only others have. Its options must be in force."""
        self.pipeline, program = pipeline, pipeline.ruleset.program
        slots = {**program.options, **pipeline.inputs}
        declared = program.declared.procedures[pipeline.name].ports
        self.parties = {key: role_of(declared[key]) for key in pipeline.inputs}
        self.has_roles = any(self.parties[p.key] for p in pipeline.procedure.with_role("input"))
        #: What every case sets.
        self.base = dict(inputs_and_chosen(pipeline, fixed)[0])
        self._free = {key: slot for key, slot in slots.items() if key not in fixed}
        self.axes = self._axes()
        #: Values for the inputs that have no default, and for tracks whose start is rolled.
        self.stand_ins: Settings = {}
        #: The case that has each axis at its default.
        self.home = {axis.key: self._first(axis) for axis in self.axes}
        self._free = {key: slot for key, slot in self._free.items() if key not in self.home}
        for key, slot in self._free.items():
            if (value := self._stand_in(slot)) is not None:
                self.stand_ins[key] = self.base[key] = value
        #: Why its inputs can't be filled in, whichever entries it is given.
        self.error: RuleError | None = None
        self._usual = self._defaults()

    def _axes(self) -> list[Axis]:
        """The inputs that take an entry. A role with none has its first choice instead."""
        ports = [
            port
            for port in self._free.values()
            if port.role == "input" and not (port.default and reads(port.default))
        ]
        chosen = [port for port in ports if port.type.leaf.form == "kind"]
        for port in ports:
            own = self.parties[port.key]
            is_bare = own and all(self.parties[each.key] != own for each in chosen)
            if port.type.form == "choice" and (is_bare or not port.default):
                chosen.append(port)
        axes = [
            Axis(port.key, self.parties[port.key], port.type.leaf.name, values)
            for port in chosen
            if (values := values_in(port))
        ]
        self.whole_size = prod(len(axis.values) for axis in axes)
        while prod(len(axis.values) for axis in axes) > self.pipeline.ruleset.limits.cases:
            max(axes, key=lambda axis: len(axis.values)).values.popitem()
        return axes

    def _first(self, axis: Axis) -> str:
        default = self._constant(self.pipeline.inputs[axis.key].default)
        position = getattr(default, "position", default)
        is_listed = type(position) is int and position < len(axis.values)
        return list(axis.values)[position if is_listed else 0]

    def _stand_in(self, slot: Slot) -> str | None:
        if slot.default:
            return None
        if slot.type.leaf.is_numeric and slot.type.form != "list":
            low, high = self._bounds(slot)
            return exact_text(min(max(1, low), high))
        typical = {"dice": "d6", "list": "[]", "text": "text"}
        return next(iter(members(slot.type.leaf)), None) or typical.get(slot.type.form)

    def _defaults(self) -> Mapping[str, Any]:
        errors = []
        for case in islice(self.around_home(), 50):
            try:
                return {**self.pipeline.ruleset.options, **self.pipeline.filled(self.base | case)}
            except RuleError as error:
                errors.append(error)
        self.error = errors[0]
        return self.pipeline.ruleset.options

    def _constant(self, formula: Expr | None) -> Any:
        folded = formula and self.pipeline.ruleset.instance.fold(formula)
        return folded.value if isinstance(folded, Const) else None

    def _bounds(self, slot: Slot) -> tuple[Any, Any]:
        low, high = self._constant(slot.low), self._constant(slot.high)
        return -(10**9) if low is None else low, 10**9 if high is None else high

    # Entries

    def grid(self, *without: Axis) -> Iterator[Settings]:
        axes = [axis for axis in self.axes if axis not in without]
        for values in product(*(axis.values for axis in axes)):
            yield {axis.key: value for axis, value in zip(axes, values, strict=True)}

    def around_home(self) -> Iterator[Settings]:
        """The default case, and those that differ from it in one entry."""
        yield self.home
        for axis in self.axes:
            others = (value for value in axis.values if value != self.home[axis.key])
            yield from (self.home | {axis.key: value} for value in others)

    def split(self, case: Iterable[tuple[str, str]]) -> tuple[frozenset[tuple[str, str]], Settings]:
        """Its entries, and its other settings."""
        others = {key: value for key, value in case if key not in self.home}
        return frozenset(pair for pair in case if pair[0] in self.home), others

    # The other inputs, and the options

    def is_switch(self, others: Settings) -> bool:
        slots = [self._free.get(key) for key in others]
        return len(slots) == 1 and all(
            s and (s.type.leaf.is_named or s.type.leaf == FLAG) for s in slots
        )

    @cached_property
    def switches(self) -> list[Settings]:
        """Each other value of each flag and choice."""
        return [
            {key: value}
            for key, slot in self._free.items()
            for value in values_in(slot)
            if value != self.usual_text(key)
        ]

    @cached_property
    def lines(self) -> dict[str, list[str]]:
        """Each number's nearby values, and those beside what the rules compare it with."""
        return {
            key: self.line(slot, self._usual[key], self._thresholds(slot))
            for key, slot in self._free.items()
            if type(self._usual.get(key)) in (int, Fraction)
        }

    def line(self, slot: Slot, usual: Any, thresholds: Iterable[Any] = ()) -> list[str]:
        low, high = self._bounds(slot)
        is_fine = slot.type.form == "number" and (high - low <= 2 or 0 < abs(usual) < 1)
        step = Fraction(1, 10) if is_fine else 1
        values = {usual + step * n for n in range(-_REACH, _REACH + 1)}
        values.update(end for t in thresholds for end in (floor(t) - 1, floor(t), floor(t) + 1))
        # What is usually positive is most often a count or a score, which nobody makes negative.
        least = max(low, 0) if usual > 0 or slot.role == "track" else low
        values.add(max(least, min(0, high)))
        return [exact_text(value) for value in sorted(values) if least <= value <= high]

    def samples(self, slot: Slot) -> list[str]:
        """A few unlike values."""
        if slot.type.leaf.is_numeric and slot.type.form != "list":
            return self.line(slot, min(max(1, self._bounds(slot)[0]), self._bounds(slot)[1]))[::4]
        if slot.type.form == "dice":
            return [f"die([{key}])" for key in members(slot.type.inner)] or list(_DICE)
        return list(values_in(slot) or ["[]"])

    def _thresholds(self, slot: Slot) -> list[Any]:
        found: dict[Any, None] = {}
        instance, procedure = self.pipeline.ruleset.instance, self.pipeline.procedure
        for op in walk(*expressions_in(procedure)):
            if not isinstance(op, Op) or slot.var not in reads(op):
                continue
            if isinstance(op, Lookup):
                keys = [key for axis in op.table.axes for key, _ in axis.keys]
                ends = [e for k in keys if isinstance(k, KeyRange) for e in (k.low, k.high)]
                found |= dict.fromkeys(end for end in ends if end is not None)
            elif op.name in COMPARISONS:
                for part in map(instance.fold, op.args):
                    if isinstance(part, Const) and part.type.is_numeric:
                        found[part.value] = None
        return list(found)[:_MOST_THRESHOLDS]

    def usual_text(self, key: str) -> str | None:
        return as_typed(self._usual[key]) if key in self._usual else None

    def nearby(self, key: str) -> list[Settings]:
        """A number's other values, the nearest first, and of two the higher."""
        usual = self._usual[key]
        ordered = sorted(self.lines[key], key=lambda v: (abs(Fraction(v) - usual), -Fraction(v)))
        return [{key: value} for value in ordered if Fraction(value) != usual]

    @cached_property
    def departures(self) -> list[Settings]:
        """The switches, and a few values of each number: as many as every entry can meet."""
        found = list(self.switches)
        for key, line in self.lines.items():
            at = line.index(usual) if (usual := self.usual_text(key)) in line else 0
            picked = (line[min(max(at + step, 0), len(line) - 1)] for step in _SPARSE)
            found += [{key: value} for value in dict.fromkeys(picked) if value != usual]
        return found

    def singles(self) -> Iterator[Settings]:
        """Every setting that departs from the defaults in one thing."""
        yield from self.switches
        for key in self.lines:
            yield from self.nearby(key)

    def mixtures(self, count: int, reach: int = 0) -> Iterator[Settings]:
        """Cases that depart in several things, with wholes up to `reach`. It is seeded."""
        rng, choices = random.Random(0), dict[str, list[str]]()
        for single in self.singles():
            for key, value in single.items():
                choices.setdefault(key, []).append(value)
        for key, slot in self._free.items():
            if slot.type.leaf.is_numeric and reach:
                low, high = self._bounds(slot)
                wide = range(ceil(max(low, -reach // 5)), floor(min(high, reach)) + 1)
                wrap = "[{}]" if slot.type.form == "list" else "{}"
                choices.setdefault(key, []).extend(map(wrap.format, wide))
            elif slot.type.is_dice_of_numbers and reach:
                choices[key] = list(_DICE)
        # Each new set of options is compiled anew.
        options = self.pipeline.ruleset.program.options
        varied = {key: choices.pop(key) for key in options if choices.get(key)}
        sets = [{}, *(each for each in self.departures if each.keys() <= varied.keys())]
        for share in (0.5, 0.5, 1):
            sets.append({k: rng.choice(v) for k, v in varied.items() if rng.random() < share})
        entries = {axis.key: list(axis.values) for axis in self.axes}
        yield from (self.home | {k: v} for k in choices if reach for v in choices[k])
        for _ in range(count):
            share = rng.choice((0.1, 0.2, 0.4, 0.8))
            yield rng.choice(sets) | {
                key: rng.choice(values)
                for key, values in (choices | entries).items()
                if values and (key in entries or rng.random() < share)
            }


def bad_setting(pipeline: Pipeline, fixed: Mapping[str, Any]) -> RuleError | None:
    """Why it can't take these settings, which is no flaw in the rules."""
    error = Space(pipeline, fixed).error if fixed else None
    return error if error and not Space(pipeline, {}).error else None


def as_typed(value: Any) -> str:
    """A value as callers give or get it, as a command would have it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | Fraction):
        return exact_text(value)
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(as_typed, value))}]"
    return str(value)


def values_in(slot: Slot) -> dict[str, str]:
    """Those that can be listed. A list takes one member at a time."""
    found = members(slot.type.leaf)
    return {f"[{k}]": v for k, v in found.items()} if slot.type.form == "list" else found
