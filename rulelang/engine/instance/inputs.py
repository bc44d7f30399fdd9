"""Reads the values that callers give: Python values, or text as a table cell has it."""

from __future__ import annotations

import math
import re
import reprlib
from collections.abc import Callable, Mapping, Set
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from typing import Any, NoReturn

from attrs import evolve

from rulelang.check.driver import check_cell
from rulelang.check.expressions.slots import with_dice
from rulelang.check.lints.explosions import refuse_bare_explosions
from rulelang.diagnostics import Fault, LimitError, RuleError, Source, Span
from rulelang.dice import building
from rulelang.engine.codegen import runtime
from rulelang.engine.instance.folding import Folder, LoadMeter
from rulelang.engine.instance.problems import MOST_TOLD, unknown_input
from rulelang.engine.ir.operations import list_depth
from rulelang.engine.values import EntryName, HostEntry, bulk, display
from rulelang.limits import Limits, Meter, OverLimit
from rulelang.names import choices, listing, name_key, shorten
from rulelang.program.declarations import Program
from rulelang.program.nodes import Const, Formula, Procedure, Slot, Var
from rulelang.program.paths import Field, Item, field_named, item_of, renamed, whole_key
from rulelang.program.types import Type
from rulelang.syntax.lexer import Allowance
from rulelang.syntax.parsing.cells import read_cell

_MOST_REMEMBERED = 512
_RATIO = re.compile(r"[+-]?([0-9]+)/([1-9][0-9]*)")


class Reader:
    def __init__(
        self,
        program: Program,
        members: Mapping[str, tuple[Any, ...]],
        folder: Callable[[Meter], Folder],
        limits: Limits,
    ) -> None:
        self.program, self.members, self.folder, self.limits = program, members, folder, limits
        self._too_large = 10**self.limits.digits
        self._cells: dict[tuple[Type, Slot | None], dict[str, Any]] = {}
        self._defaults: dict[tuple[Any, ...], Any] = {}
        self._spellings: dict[str, dict[str, Any]] = {}
        self._ports: dict[tuple[Procedure, str], Item] = {}
        self._twins: dict[Slot, Slot] = {}

    def remembered(self, wanted: Type, slot: Slot | None) -> dict[str, Any]:
        """Some of the texts that were read as this type, with their values."""
        # Whether `d6!` is allowed depends on what the rules do with the slot's dice.
        return self._cells.setdefault(
            (wanted, slot if slot and wanted.leaf.form == "dice" else None), {}
        )

    def spellings(self, wanted: Type) -> dict[str, Any]:
        """Each member of a choice or kind, under the ways that it is most often written."""
        if wanted.name not in self._spellings:
            self._spellings[wanted.name] = {
                spelling: member
                for name, member in zip(wanted.members, self.members[wanted.name], strict=True)
                for spelling in (name.key, name.spelling, name.key.replace("_", " "))
            }
        return self._spellings[wanted.name]

    def port(self, procedure: Procedure, key: str) -> Item | None:
        """The input or track that a name sets, or the first of them. It may name one item."""
        if not (found := self._ports.get((procedure, key))):
            whole = whole_key(key)
            port = procedure.ports.get(procedure.aliases.get(whole, (whole,))[0])
            if not port or port.role == "output":
                return None
            found = item_of(port, key)
            if whole in procedure.aliases:
                found = found._replace(slot=renamed(found.slot, key))
            _remember(self._ports, (procedure, key), found)
        return found

    def expanded(self, given: Any, procedure: Procedure) -> dict[str, Any]:
        """The inputs under their keys, with a name for several ports as the name of each."""
        found, aliases = self.by_key(given, "inputs"), procedure.aliases
        if unknown := [key for key in found if not self.port(procedure, key)]:
            raise RuleError(
                unknown_input(key, procedure, self.program) for key in unknown[:MOST_TOLD]
            )
        shared = [key for key in found if whole_key(key) in aliases]
        spread: dict[str, Any] = {}
        for key in sorted(shared, key=lambda key: list(aliases).index(whole_key(key))):
            value, whole = found.pop(key), whole_key(key)
            spread |= {each + key[len(whole) :]: value for each in aliases[whole]}
        return spread | found

    def option(self, key: str) -> Slot | None:
        """The slot of an option or of an entry's field, or of one item of either."""
        found = self.constant(key)
        return found[0].slot if found else None

    def constant(self, key: str) -> tuple[Item, Field | None] | None:
        """As `option`, with the field if it is one."""
        program, whole = self.program, whole_key(key)
        if whole in program.options:
            return item_of(program.options[whole], key), None
        if not (field := field_named(program, whole)):
            return None
        declared = program.kinds[field.kind].fields[field.key]
        slot = evolve(renamed(declared, whole), role="option", default=field.constant(program))
        return item_of(slot, key)._replace(whole=declared), field

    def slot_for(self, slot: Slot, given: Any) -> Slot:
        """The slot; or if this is dice for a track of wholes, its twin that holds dice."""
        if slot.role != "track" or not (wanted := with_dice(slot.type)) or not _has_dice(given):
            return slot
        if not (twin := self._twins.get(slot)):
            twin = evolve(slot, type=wanted, var=Var(wanted), default=None, low=None, high=None)
            _remember(self._twins, slot, twin)
        try:
            pending = [self.read(twin, given)]
        except LimitError:
            raise
        except RuleError:  # reading it as what it should be gives the better message
            return slot
        for value in pending:  # grows as each `per` is opened
            if isinstance(value, tuple):
                pending += value
            elif value.terms:
                return twin
        return slot

    def by_key(self, given: Any, what: str) -> dict[str, Any]:
        if given is None:
            return {}
        found: dict[str, Any] = {}
        is_mapping = type(given) is dict or isinstance(given, Mapping)
        for name, value in given.items() if is_mapping else [(None, None)]:
            if not isinstance(name, str):
                message = f"The {what} must be a mapping from names to values."
                raise Fault("not-a-mapping", message).at(None)
            if (key := name_key(name)) in found:
                raise Fault(
                    "given-twice", f"`{shorten(key)}` is given twice, in two spellings."
                ).at(None)
            found[key] = value
        return found

    def read(self, slot: Slot, value: Any, among: int = 1, payer: Meter | None = None) -> Any:
        """The value as the engine holds it. Bounds are tested later, as they may read others."""
        return self.read_as(slot.type, value, slot.key, slot.name.span, among, payer, slot)

    def read_as(
        self,
        wanted: Type,
        value: Any,
        name: str,
        span: Span,
        among: int = 1,
        payer: Meter | None = None,
        slot: Slot | None = None,
    ) -> Any:
        """It is one of `among` values, which have the work of one run between them.

        A question's meter pays as well, since a sweep reads its inputs again for each cell.
        """
        if type(value) is str and (known := self.remembered(wanted, slot).get(value)) is not None:
            return known
        try:
            reading = _Reading(self, name, among, slot)
            found = reading.value(wanted, value)
            if payer and payer.limit == "work":
                payer.spend(reading.meter.spent)
            return found
        except Fault as fault:
            raise fault.at(span) from None

    def cell(self, wanted: Type, text: str, name: str, meter: Meter, slot: Slot | None) -> Any:
        self.limits.check("file_size", len(text))
        meter.spend(100 + 40 * len(text))
        text = text.strip()
        source = Source("input", f"{name}={text}")
        cell = read_cell(Span(source, len(name) + 1, len(source.text)), Allowance(self.limits))
        expr = check_cell(cell, wanted, f"`{name}`", self.program.vocabulary, self.limits)
        refuse_bare_explosions(expr, slot, self.program, self.limits)
        value = self.folder(meter).evaluate(expr, cell.span)
        if len(text) < 80 and bulk(value, 200) <= 200:
            _remember(self.remembered(wanted, slot), text, value)
        return value

    def default(self, slot: Slot, formula: Formula, values: list[Any], meter: Meter) -> Any:
        """A missing field of a host's entry, from the values of the fields that it reads."""
        key = (formula, *values) if all(isinstance(value, int) for value in values) else ()
        if (value := self._defaults.get(key)) is None:
            pairs = zip(formula.parameters, values, strict=True)
            given = {var: Const(var.type, each) for var, each in pairs}
            value = self.folder(meter).evaluate(slot.bounded(formula.body), slot.name.span, given)
            if key and bulk(value, 200) <= 200:
                _remember(self._defaults, key, value)
        return value

    def number(self, value: Any) -> int | Fraction | None:
        """A float counts as the decimal that it prints as."""
        if isinstance(value, float) and math.isfinite(value):
            value = Decimal(repr(float(value)))
        if isinstance(value, Decimal) and value.is_finite():
            self.limits.check("digits", max(abs(value.adjusted()), len(value.as_tuple().digits)))
        elif isinstance(value, bool) or not isinstance(value, Rational):
            return None
        exact = Fraction(value)
        top, bottom = int(exact.numerator), int(exact.denominator)
        if max(abs(top), bottom) >= self._too_large:
            raise OverLimit(self.limits, "digits")
        return top if bottom == 1 else Fraction(top, bottom)


def _has_dice(given: Any, depth: int = 12) -> bool:
    """Whether it may have. This is quicker than reading it."""
    if isinstance(given, Mapping):
        return depth > 0 and any(_has_dice(each, depth - 1) for each in given.values())
    return isinstance(given, str) and ("d" in given or "D" in given)


def _remember(known: dict[Any, Any], key: Any, value: Any) -> None:
    if len(known) >= _MOST_REMEMBERED:
        known.clear()
    known[key] = value


class _Reading:
    """One value, with all that is inside it."""

    def __init__(self, reader: Reader, name: str, among: int, slot: Slot | None) -> None:
        #: The input, option or field that is being read.
        self.slot = slot
        self.reader, self.name = reader, name
        self.meter = LoadMeter(reader.limits, "run_work", reader.limits.run_work // among)
        self._entries_deep = 0

    def value(self, wanted: Type, value: Any) -> Any:
        self.meter.spend(8)
        form = wanted.form
        if isinstance(value, EntryName):
            value = value.fields if wanted.leaf.form == "kind" else str(value)
        if isinstance(value, str):
            return self._text(wanted, value)
        if form == "flag" and isinstance(value, bool):
            return value
        if form == "kind" and isinstance(value, Mapping):
            return self._entry(wanted, value)
        if form == "list" and isinstance(value, list | tuple | range):
            self.reader.limits.check(
                "list_length", len(value[: self.reader.limits.list_length + 1])
            )
            items = tuple(self.value(wanted.inner, item) for item in value)
            return runtime.made(self.meter, items, list_depth(wanted))
        if wanted.keys:
            return runtime.made(
                self.meter, self._per(wanted, wanted.keys, value), list_depth(wanted)
            )
        is_plain = type(value) is int and value.bit_length() <= 3 * self.reader.limits.digits
        number = value if is_plain else self.reader.number(value)
        if number is not None and (form == "number" or (form == "whole" and type(number) is int)):
            return number
        if isinstance(number, int) and form == "dice" and wanted.inner.is_numeric:
            return building.constant(self.meter, number)
        self._refuse(wanted, value)

    def _text(self, wanted: Type, text: str) -> Any:
        if wanted.form == "text":
            self.reader.limits.check("list_length", len(text))
            return text
        if wanted.is_named and (position := wanted.positions.get(name_key(text))) is not None:
            is_choice = wanted.form == "choice"
            return position if is_choice else self.reader.members[wanted.name][position]
        # A program's exact number, which needn't be in lowest terms as a cell's must.
        if wanted.form == "number" and (ratio := _RATIO.fullmatch(text)):
            self.reader.limits.check("digits", max(map(len, ratio.groups())))
            self.meter.spend(20 + len(text))
            return self.value(wanted, Fraction(text))
        return self.reader.cell(wanted, text, self.name, self.meter, self.slot)

    def _per(self, wanted: Type, keys: Type, value: Any) -> tuple[Any, ...]:
        is_mapping = isinstance(value, Mapping)
        given = self.reader.by_key(value, f"values of `{self.name}`") if is_mapping else {}
        is_each = given.keys() == keys.positions.keys()
        if not is_mapping or (not is_each and self._could_be(wanted.inner, given.keys())):
            return (self.value(wanted.inner, value),) * len(keys.members)
        for key in given.keys() - keys.positions.keys():
            raise Fault(
                "unknown-name",
                f"There is no {keys.name} called `{shorten(key)}`.",
                choices(key, keys.positions, "The choices are"),
            )
        if missing := [key for key in keys.positions if key not in given]:
            raise Fault(
                "members-missing", f"`{self.name}` has no value for {listing(missing, 'or')}."
            )
        return tuple(self.value(wanted.inner, given[key]) for key in keys.positions)

    def _could_be(self, wanted: Type, keys: Set[str]) -> bool:
        """Whether a mapping with these keys could be one value of the type."""
        if wanted.keys:
            return keys == wanted.keys.positions.keys() or self._could_be(wanted.inner, keys)
        kind = self.reader.program.kinds.get(wanted.name)
        return bool(kind and keys <= {"name", "like", *kind.fields})

    def _entry(self, wanted: Type, value: Mapping[Any, Any]) -> HostEntry:
        """A host's own item. Its missing fields take their defaults."""
        self._entries_deep += 1
        self.reader.limits.check("nesting", self._entries_deep)
        kind, outer = self.reader.program.kinds[wanted.name], self.name
        given = self.reader.by_key(value, f"fields of `{outer}`")
        label = None if "name" in kind.fields else given.pop("name", None)
        known: dict[str, Any] = {}
        if "like" in given and "like" not in kind.fields:
            model, known = self._written(wanted, given.pop("like"))
            label = label or model
        for key in given.keys() - kind.fields.keys():
            raise Fault(
                "unknown-field",
                f"The kind `{wanted.name}` has no field called `{shorten(key)}`.",
                choices(key, kind.fields, "Its fields are"),
            )
        has = {*given, *known}
        if missing := [key for key in kind.fields if key not in has and key not in kind.defaults]:
            raise Fault(
                "field-missing", f"This {wanted.name} needs a value for {listing(missing)}."
            )
        for key in (*given, *(key for key in kind.defaults if key not in has)):
            slot, self.name = kind.fields[key], f"{outer}.{key}"
            self.slot = slot
            if key in given:
                read = Const(slot.type, self.value(slot.type, given[key]))
                folder = self.reader.folder(self.meter)
                known[key] = folder.evaluate(slot.bounded(read), slot.name.span)
            else:
                formula, needs = kind.defaults[key]
                known[key] = self.reader.default(
                    slot, formula, [known[n] for n in needs], self.meter
                )
        self.name = outer
        self._entries_deep -= 1
        if named := kind.fields.get("name"):
            label = display(known["name"], named.type) if named.type.is_named else known["name"]
        spelling = shorten(label, 100) if isinstance(label, str) and label else "custom"
        values = [known[key] for key in kind.fields]
        entry = HostEntry(kind, spelling, values, self.reader.limits.file_size)
        self.reader.limits.check("file_size", entry.size)
        self.meter.spend(entry.size // 2)
        return entry

    def _written(self, wanted: Type, name: Any) -> tuple[str, dict[str, Any]]:
        """An entry's name, and the fields that it or those that it is `like` write out."""
        program, key = self.reader.program, name_key(name) if isinstance(name, str) else ""
        if key not in wanted.positions:
            message = f"`like` in `{self.name}` must name one of the file's entries."
            raise Fault("unknown-name", message, choices(key, wanted.positions, "The choices are"))
        entry, written = self.reader.members[wanted.name][wanted.positions[key]], set[str]()
        while declared := program.declared.entries[wanted.name].get(key):
            written |= set(declared.written)
            key = declared.like.key if declared.like else ""
        values = dict(zip(program.kinds[wanted.name].fields, entry.values, strict=True))
        if unknown := [key for key in values if key in written and values[key] is None]:
            message = f"`{entry.spelling}` has no one value for {listing(unknown)} to copy here."
            raise Fault("field-missing", message, "Leave out `like`, and give each field.")
        return f"like {entry.spelling}", {key: values[key] for key in values if key in written}

    def _refuse(self, wanted: Type, value: Any) -> NoReturn:
        hint = f"The choices are {listing(wanted.positions)}." if wanted.is_named else ""
        if isinstance(value, bool):
            given = "yes" if value else "no"
        elif value is None:
            given, hint = "nothing", hint or "To use its default, leave it out."
        elif isinstance(value, Mapping | list | tuple):
            given = "a mapping" if isinstance(value, Mapping) else "a list"
        else:
            given = str(value) if isinstance(value, Fraction) else reprlib.repr(value)
        raise Fault(
            "wrong-type",
            f"`{self.name}` must be {wanted.in_words()}, but it was given {given}.",
            hint,
        )
