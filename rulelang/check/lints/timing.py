"""What changes from round to round of a fight, and the defaults and endings that depend on it."""

from collections.abc import Iterator

from rulelang.check import messages
from rulelang.check.lints.unit import Unit
from rulelang.diagnostics import Diagnostic
from rulelang.program.nodes import Expr, Slot
from rulelang.program.traversal import walk


def untimed_defaults(unit: Unit) -> Iterator[Diagnostic]:
    """A default that reads a track could mean its first value or each round's."""
    for info in unit.program.info.values():
        changing: dict[Expr, Slot] = {}
        for port in info.procedure.with_role("input", "track") if info.procedure.endings else ():
            node = info.node.ports[port.key]
            if port.each_round or (port.role == "track" and info.locals[port.key].is_changed):
                changing[port.var] = port
            elif port.role == "input" and port.default and not node.timing:
                read = next((changing[v] for v in walk(port.default) if v in changing), None)
                if read:
                    changing[port.var] = port
                    is_copy = port.default is read.var
                    yield messages.procedures.timing_needed(node, read.name, is_copy)


def fixed_untils(unit: Unit) -> Iterator[Diagnostic]:
    for info in unit.program.info.values():
        setters, endings = info.placement.setters, info.procedure.endings
        changed = {line.local.holds for line in info.lines}
        ports: dict[Expr, Slot] = {port.var: port for port in info.procedure.ports.values()}
        reads = [[ports[v] for v in walk(end.condition) if v in ports] for end in endings]
        # Beside one that reads a track, an `until` may well test only whether a fight can start.
        any_track = any(port.role == "track" for read in reads for port in read)
        for until, read in zip(info.node.untils, reads, strict=True):
            tracks = [port for port in read if port.role == "track"]
            lost = [p for p in read if p.role == "input" and p.var in changed and p.key in setters]
            if lost:
                change = setters[lost[0].key][0].statement.span
                yield messages.warnings.until_reads_changed_input(until, lost[0].name, change)
            elif not any(track.var in changed for track in tracks) and (tracks or not any_track):
                yield messages.warnings.until_never_changes(until, tracks)
