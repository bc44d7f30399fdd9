"""A program with its options chosen: every constant, entry and table has its value."""

from collections.abc import Mapping, Sequence
from typing import Any

from rulelang.diagnostics import Diagnostic, LimitError, RuleError
from rulelang.engine.instance.folding import Folder, LoadMeter
from rulelang.engine.instance.inputs import Reader
from rulelang.engine.instance.problems import Problems, unknown_option
from rulelang.engine.instance.tables import LookupTable
from rulelang.engine.ir.nodes import Function
from rulelang.engine.values import Entry
from rulelang.limits import Limits, Meter
from rulelang.program.declarations import Program
from rulelang.program.nodes import Bounded, Const, Constant, Expr, Formula, KeyRange, Op, Table
from rulelang.program.paths import Item, heirs, whole_key, with_item
from rulelang.program.traversal import expressions_in, walk
from rulelang.syntax.parsing.parser import MOST_PROBLEMS

#: What the options give for one constant, by the positions of the item, with the whole first.
_Given = dict[tuple[int, ...], tuple[Item, Any]]


class Instance:
    def __init__(self, program: Program, options: Mapping[str, Any], limits: Limits) -> None:
        self.program, self.limits = program, limits
        self.entries = {
            key: tuple(
                Entry(name.key, name.spelling, position, [None] * len(kind.fields))
                for position, name in enumerate(kind.type.members)
            )
            for key, kind in program.kinds.items()
        }
        #: Each kind's entries, and each choice's members, as the engine holds them.
        self.members: dict[str, tuple[Any, ...]] = dict(self.entries)
        for key, choice in program.declared.choices.items():
            self.members[key] = tuple(range(len(choice.members)))
        self.values: dict[Constant | Table, Any] = {}
        self.reader = Reader(program, self.members, self.folder, limits)
        self._functions: dict[Formula, Function] = {}
        self._folded: dict[Expr, Expr] = {}
        folder = self.folder()
        #: Each field of an entry that the options set, by the name that they have for it.
        self.set_fields: dict[str, Constant] = {}
        given = self.reader.by_key(options, "options")
        try:
            self._work_out_constants(folder, self._chosen(given))
        except RuleError as error:
            if type(error) is RuleError and (found := self._bad_options(given)):
                raise RuleError(found) from None
            raise
        folder.certain_faults.clear()
        for procedure in program.procedures.values():
            self._folded |= {expr: folder.fold(expr) for expr in expressions_in(procedure)}
            for port in procedure.ports.values():
                # An output or track may be brought into range later, but an input's default can't.
                if port.default and port.role == "input":
                    folder.fold(port.bounded(port.default))
        if folder.certain_faults:
            raise RuleError(list(dict.fromkeys(folder.certain_faults))[:MOST_PROBLEMS])
        self.work_done = folder.meter.spent

    def folder(self, meter: Meter | None = None) -> Folder:
        meter = meter or LoadMeter(self.limits, "run_work")
        return Folder(self.values, self.members, self._functions, meter)

    def fold(self, expr: Expr) -> Expr:
        return self._folded.get(expr) or self.folder().fold(expr)

    def _bad_options(self, options: Mapping[str, Any]) -> list[Diagnostic]:
        """A bound that reads another value is left to `_work_out_constants`."""
        problems, reader, folder = Problems(), self.reader, self.folder()
        for key, value in options.items():
            with problems.noting(key):
                if not (found := reader.constant(key)):
                    raise RuleError(unknown_option(key, self.program))
                slot, whole, _ = found[0]
                span = slot.name.span
                read = reader.read_as(slot.type, value, slot.key, span, len(options), None, whole)
                if _is_literal(bounded := slot.bounded(Const(slot.type, read))):
                    folder.evaluate(bounded, span)
        return problems.found

    def _chosen(self, options: Mapping[str, Any]) -> dict[Constant, _Given]:
        """An entry that is `like` another follows what is given for that."""
        program, reader = self.program, self.reader
        named = {key: found for key in options if (found := reader.constant(key))}
        if unknown := [key for key in options if key not in named]:
            raise RuleError(unknown_option(key, program) for key in unknown[:10])
        chosen: dict[Constant, _Given] = {}
        for key, (item, field) in sorted(named.items(), key=lambda pair: len(pair[1][0].positions)):
            constant = field.constant(program) if field else program.values[item.whole.key]
            chosen.setdefault(constant, {})[item.positions] = item, options[key]
            if field:
                self.set_fields[whole_key(key)] = constant
        for column in dict.fromkeys((f.kind, f.key) for _, f in named.values() if f):
            for heir, source in heirs(program, *column):
                own = chosen.get(constant := heir.constant(program), {})
                if () not in own and (inherited := chosen.get(source.constant(program))):
                    chosen[constant] = inherited | own if own else inherited
        return chosen

    def _work_out_constants(self, folder: Folder, chosen: Mapping[Constant, _Given]) -> None:
        program = self.program
        homes = {
            constant: (entry.values, position)
            for key, kind in program.kinds.items()
            for entry, constants in zip(self.entries[key], kind.entries, strict=True)
            for position, constant in enumerate(constants)
        }
        for at, constant in enumerate(program.constants):
            if isinstance(constant, Table):
                self.values[constant] = _lookup(folder, constant)
                continue
            value = constant.value
            for (slot, whole, positions), given in chosen.get(constant, {}).values():
                span, among = slot.name.span, len(chosen)
                read = self.reader.read_as(slot.type, given, slot.key, span, among, None, whole)
                value = with_item(value, positions, slot.bounded(Const(slot.type, read)), slot)
                value = Const(constant.type, folder.evaluate(value, span))
            try:
                self.values[constant] = folder.evaluate(value, constant.span)
            except RuleError as error:
                if type(error) is RuleError and constant.role == "field":
                    error.diagnostics += _out_of_bounds(folder, program.constants[at + 1 :])
                raise
            if constant in homes:
                fields, position = homes[constant]
                fields[position] = self.values[constant]


def _is_literal(expr: Expr) -> bool:
    return all(type(part) in (Const, Op, Bounded) for part in walk(expr))


def _out_of_bounds(folder: Folder, constants: Sequence[Constant | Table]) -> tuple[Diagnostic, ...]:
    """So that a table's cells are all reported at once. One that reads another value can't be."""
    found: list[Diagnostic] = []
    for each in constants:
        if isinstance(each, Table) or each.role != "field" or len(found) >= MOST_PROBLEMS - 1:
            continue
        if _is_literal(each.value):
            try:
                folder.evaluate(each.value, each.span)
            except LimitError:
                break
            except RuleError as error:
                found += error.diagnostics
    return tuple(found)


def _lookup(folder: Folder, table: Table) -> LookupTable:
    name, span = table.name.spelling, table.name.span
    keys = [
        [
            (key if isinstance(key, KeyRange) else folder.evaluate(key, span), n)
            for key, n in axis.keys
        ]
        for axis in table.axes
    ]
    rows = [[folder.evaluate(cell, span) for cell in row] for row in table.cells]
    if len(table.axes) == 1:
        return LookupTable(name, table.axes[0], keys[0], [row[0] for row in rows])
    columns = [LookupTable(name, table.axes[1], keys[1], row) for row in rows]
    return LookupTable(name, table.axes[0], keys[0], columns)
