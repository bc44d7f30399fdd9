"""A program with its options chosen: every constant, entry and table has its value."""

from collections.abc import Mapping
from typing import Any

from rulelang.diagnostics import RuleError
from rulelang.engine.instance.folding import Folder, LoadMeter
from rulelang.engine.instance.inputs import Reader
from rulelang.engine.instance.tables import LookupTable
from rulelang.engine.ir.nodes import Function
from rulelang.engine.values import Entry
from rulelang.limits import Limits, Meter
from rulelang.program.declarations import Program
from rulelang.program.nodes import Const, Constant, Expr, Formula, KeyRange, Table
from rulelang.program.traversal import expressions_in
from rulelang.syntax.parsing.parser import MOST_PROBLEMS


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
        self._work_out_constants(folder, self.reader.tidy(options, program.options, None))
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

    def _work_out_constants(self, folder: Folder, options: Mapping[str, Any]) -> None:
        program = self.program
        chosen = {
            program.values[key]: (program.options[key], value) for key, value in options.items()
        }
        homes = {
            constant: (entry.values, position)
            for key, kind in program.kinds.items()
            for entry, constants in zip(self.entries[key], kind.entries, strict=True)
            for position, constant in enumerate(constants)
        }
        for constant in program.constants:
            if isinstance(constant, Table):
                self.values[constant] = _lookup(folder, constant)
                continue
            value = constant.value
            if constant in chosen:
                slot, given = chosen[constant]
                value = slot.bounded(Const(slot.type, self.reader.read(slot, given, len(chosen))))
            self.values[constant] = folder.evaluate(value, constant.span)
            if constant in homes:
                fields, position = homes[constant]
                fields[position] = self.values[constant]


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
