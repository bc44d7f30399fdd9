"""Finds all that is wrong with a caller's inputs, once the binder has stopped at the first."""

from contextlib import suppress
from typing import Any

from rulelang.diagnostics import Diagnostic, RuleError
from rulelang.engine.api.compiled import CompiledProcedure
from rulelang.engine.instance.problems import Problems, unknown_input
from rulelang.engine.ir.lowering import has_draw
from rulelang.engine.resolve.binding import missing_input
from rulelang.program.nodes import Const, Expr, Slot, Var
from rulelang.program.paths import whole_key
from rulelang.program.traversal import reads


def bad_inputs(compiled: CompiledProcedure, inputs: Any) -> list[Diagnostic]:
    """A bound that reads a bad or a rolled value can't be tested."""
    procedure, reader, problems = compiled.procedure, compiled.instance.reader, Problems()
    given, folder = reader.by_key(inputs, "inputs"), compiled.instance.folder()
    known: dict[Var, Expr] = {}
    waiting: dict[str, list[tuple[str, Slot, Const]]] = {}

    def worked_out(expr: Expr, slot: Slot) -> Const | None:
        if has_draw(expr) or not reads(expr).keys() <= known.keys():
            return None
        return Const(slot.type, folder.evaluate(expr, slot.name.span, known))

    for key, value in given.items():
        with problems.noting(key):
            item = reader.port(procedure, key)
            if not item:
                raise RuleError(unknown_input(key, procedure, reader.program))
            parts = waiting.setdefault(item.whole.key, [])
            slot = reader.slot_for(item.slot, value)
            read = reader.read(slot, value, len(given))
            parts += [(key, slot, Const(slot.type, read))] * (slot is item.slot)
    covered = {each for key in given for each in procedure.aliases.get(whole_key(key), ())}
    for port in procedure.with_role("input", "track"):
        if port.key in waiting or port.key in covered:
            for key, slot, read in waiting.get(port.key, ()):
                with problems.noting(key):
                    if (found := worked_out(slot.bounded(read), slot)) and slot is port:
                        known[port.var] = found
        elif not port.default:
            problems.found.append(missing_input(port, procedure))
        else:
            with suppress(RuleError):
                if found := worked_out(port.default, port):
                    known[port.var] = found
    return problems.found
