"""In a fight, a default that reads a track could mean its first value or each round's."""

from collections.abc import Iterator

from rulelang.check.mistakes.procedures import timing_needed
from rulelang.check.procedures import ProcedureScope
from rulelang.diagnostics import Diagnostic
from rulelang.program.nodes import Expr, Procedure, Slot
from rulelang.program.traversal import walk


def untimed_defaults(scope: ProcedureScope, procedure: Procedure) -> Iterator[Diagnostic]:
    changing: dict[Expr, Slot] = {}
    for port in procedure.with_role("input", "track") if procedure.endings else ():
        node = scope.node.ports[port.key]
        if port.each_round or (port.role == "track" and scope.locals[port.key].is_changed):
            changing[port.var] = port
        elif port.role == "input" and port.default and not node.timing:
            read = next((changing[part] for part in walk(port.default) if part in changing), None)
            if read:
                changing[port.var] = port
                yield timing_needed(node, read.name, is_copy=port.default is read.var)
