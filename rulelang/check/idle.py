"""Finds what has no effect. That shows only once everything else has been checked."""

from collections.abc import Iterable, Iterator

from rulelang.check.catalog import Catalog
from rulelang.check.mistakes import idle as mistakes
from rulelang.check.mistakes.procedures import never_read
from rulelang.check.procedures import ProcedureScope
from rulelang.diagnostics import Diagnostic
from rulelang.program.nodes import Procedure, Slot
from rulelang.program.traversal import walk
from rulelang.syntax import tree


def report_unread(catalog: Catalog, document: tree.Document) -> None:
    """A value that is set and never read is an error, since it is most often a misspelling."""
    is_sound = _is_sound(catalog, document)
    excused = set() if is_sound else _names_read(catalog.declared.examples)
    for problem in catalog.session.problems:  # what a misspelt name was meant to read
        excused.update(edit.text for fix in problem.fixes for edit in fix.edits)
    for scope in catalog.procedure_scopes.values():
        unread = {
            local: name
            for local, name in reversed(scope.settings)
            if not local.is_read
            and local.role in ("input", "value")
            and name.span.source is document.span.source
        }
        if unread and not is_sound:
            # A line with another mistake may be the one that reads it.
            node = scope.node
            roots: list[tree.Node] = [
                *node.steps,
                *node.untils,
                *(m.declaration for m in node.modifiers.values()),
            ]
            roots += [port.default for port in node.ports.values() if port.default]
            read = _names_read(roots)
            unread = {
                local: name
                for local, name in unread.items()
                if name.key not in read and name.key not in excused
            }
        for name in unread.values():
            catalog.session.report(never_read(name, scope.locals))


def _is_sound(catalog: Catalog, document: tree.Document) -> bool:
    return not (document.problems or catalog.session.found)


def _names_read(roots: Iterable[tree.Node]) -> set[str]:
    parts = list(tree.walk(*roots))
    targets = {id(part.target) for part in parts if isinstance(part, tree.Assignment)}
    return {part.key for part in parts if isinstance(part, tree.Name) and id(part) not in targets}


def warnings_of(catalog: Catalog, document: tree.Document) -> list[Diagnostic]:
    """Only this file's: its base had its own when it was checked."""
    declared = catalog.declared
    found = list(catalog.session.warnings)
    for sort, shelf in (("value", declared.values), ("function", declared.functions)):
        found += [mistakes.unused(n) for key, n in shelf.items() if (sort, key) not in catalog.used]
    if _is_sound(catalog, document):
        for key, scope in catalog.procedure_scopes.items():
            found += _idle_untils(scope, catalog.procedure(key))
    return [w for w in found if w.span and w.span.source is document.span.source]


def _idle_untils(scope: ProcedureScope, procedure: Procedure) -> Iterator[Diagnostic]:
    setters = scope.placement.setters
    changed = {local.holds for local, _ in scope.settings}
    ports: dict[object, Slot] = {port.var: port for port in procedure.ports.values()}
    reads = [[ports[v] for v in walk(end.condition) if v in ports] for end in procedure.endings]
    # Beside one that reads a track, an `until` may well test only whether a fight can start.
    any_track = any(port.role == "track" for read in reads for port in read)
    for until, read in zip(scope.node.untils, reads, strict=True):
        tracks = [port for port in read if port.role == "track"]
        lost = [p for p in read if p.role == "input" and p.var in changed and p.key in setters]
        if lost:
            change = setters[lost[0].key][0].statement.span
            yield mistakes.until_reads_changed_input(until, lost[0].name, change)
        elif not any(track.var in changed for track in tracks) and (tracks or not any_track):
            yield mistakes.until_never_changes(until, tracks[0].name if tracks else None)
