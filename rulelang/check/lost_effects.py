"""Refuses what would run and then count for nothing: a line, a base's modifier, a call's track."""

from collections.abc import Iterator
from functools import cached_property

from rulelang.check.assignments import Line
from rulelang.check.dataflow import Dependencies, Liveness, Origin, origins
from rulelang.check.locals import Result
from rulelang.check.mistakes import lost_effects as mistakes
from rulelang.check.procedures import ProcedureScope
from rulelang.diagnostics import Diagnostic
from rulelang.program.nodes import Const, EntryRef, Op, Procedure, RandomOp, Set, Slot, Var
from rulelang.program.traversal import targets_of, walk
from rulelang.syntax import tree


class LostEffects:
    """Of one sound procedure. `base` is the procedure as the file's base had it."""

    def __init__(
        self, scope: ProcedureScope, checked: Procedure, base: Procedure | None, file: tree.Document
    ) -> None:
        self.scope, self.procedure, self.base, self.file = scope, checked, base, file
        self.own_lines = [line for line in scope.assignments.lines if self._is_own(line.node)]
        self.tracks: dict[Origin, Slot] = {port.var: port for port in checked.with_role("track")}
        self._updates: dict[Slot, set[Origin]] = {}

    def __iter__(self) -> Iterator[Diagnostic]:
        yield from self._lost_tracks()
        if self.own_lines or self._block:
            yield from self._bypasses()
            yield from self._dead_lines()
            yield from self._stranded_modifiers()

    def _is_own(self, node: tree.Node) -> bool:
        return node.span.source is self.file.span.source

    @cached_property
    def _block(self) -> tree.Procedure | None:
        """This file's `change procedure`."""
        items = (node.item for node in self.file.declarations if isinstance(node, tree.Change))
        blocks = (item for item in items if isinstance(item, tree.Procedure))
        return next((block for block in blocks if block.name.key == self.procedure.name.key), None)

    @cached_property
    def _modified(self) -> set[str]:
        """A modifier may well replace what a step has rolled."""
        return {line.node.target.key for line in self.scope.assignments.lines if line.modifier}

    @cached_property
    def _dependencies(self) -> Dependencies:
        return Dependencies(self.procedure.body)

    @cached_property
    def _liveness(self) -> Liveness:
        read = _results(self.procedure)
        for local in self.scope.locals.values():
            if local.is_expected and local.holds:
                held = local.holds
                read += held.fields.values() if isinstance(held, Result) else [held]
        return Liveness(self.procedure.body, read)

    def _dead_lines(self) -> Iterator[Diagnostic]:
        overwritten = self._liveness.overwritten
        dead = overwritten | self._liveness.too_late
        # A modifier may stand at several places, and need count at only one.
        live = {id(line.node) for line in self.own_lines if line.store not in dead}
        for line in self.own_lines:
            if id(line.node) in live or line.node.for_the_record:
                continue
            is_overwritten = line.store in overwritten
            if line.modifier or self._is_slip(line, is_overwritten):
                yield mistakes.no_effect(line, is_overwritten, self.scope.placement)

    def _is_slip(self, line: Line, is_overwritten: bool) -> bool:
        """A step may give a starting value, or keep a running total to the end, harmlessly."""
        if line.node.operator != "=":
            running = self._dependencies.behind(origins(line.value))
            return is_overwritten or running.isdisjoint(targets_of(line.store))
        if is_overwritten:
            rolls = any(isinstance(part, RandomOp) for part in walk(line.value))
            return rolls and line.node.target.key not in self._modified
        return line.was_set and not line.node.type

    def _bypasses(self) -> Iterator[Diagnostic]:
        """A new statement that replaces a value after, or in place of, its modified one."""
        for line in self.own_lines:
            modifiers = self.scope.placement.bypassed.get(id(line.node))
            if not modifiers or not isinstance(line.store, Set) or _is_override(line):
                continue
            read = list(origins(line.value))
            builds_on_it = line.store.var in (*read, *self._dependencies.behind(read))
            if not builds_on_it and line.store not in self._liveness.overwritten:
                yield mistakes.modifiers_bypassed(line.node, modifiers.values())

    def _stranded_modifiers(self) -> Iterator[Diagnostic]:
        """Those of the base that this file's steps now leave behind all that reads their values."""
        if not (self.base and self._block):
            return
        lines: dict[str, list[Line]] = {}
        for line in self.scope.assignments.lines:
            if line.modifier and line.modifier.place and not self._is_own(line.modifier):
                lines.setdefault(line.modifier.name.key, []).append(line)
        for found in lines.values():
            if all(map(self._is_stranded, found)):
                yield mistakes.modifier_stranded(found[0], self._block)

    def _is_stranded(self, line: Line) -> bool:
        store, base = line.store, self.base
        if not (
            base and store in self._liveness.too_late and isinstance(store, Set) and store.note
        ):
            return False
        was_late = Liveness(base.body, _results(base)).too_late
        if any(isinstance(s, Set) and s.note and s.note.span == store.note.span for s in was_late):
            return False
        return self.scope.locals[line.node.target.key].is_read

    def _lost_tracks(self) -> Iterator[Diagnostic]:
        for call in self.scope.calls if self.tracks else ():
            called = self.scope.catalog.procedure_scopes[call.procedure.name.key]
            node, lost = self._written_calls[call.span], []
            for written, value in zip(node.arguments, call.args, strict=True):
                assert isinstance(written, tree.Binding)
                track = self.tracks.get(next(origins(value), call))
                local = called.locals[written.name.key]
                is_changed = local.role == "track" and local.is_changed
                is_passed = track and _root(written.value) == track.key
                if track and is_passed and is_changed and call not in self._updated_by(track):
                    lost.append(written)
            if lost:
                lines = self.scope.assignments.lines
                line = next((line for line in lines if line.node.value is node), None)
                yield mistakes.tracks_lost(node, lost, line)

    @cached_property
    def _written_calls(self) -> dict[object, tree.Call]:
        node = self.scope.node
        parts = tree.walk(*node.steps, *(each.declaration for each in node.modifiers.values()))
        return {part.span: part for part in parts if isinstance(part, tree.Call)}

    def _updated_by(self, track: Slot) -> set[Origin]:
        if track not in self._updates:
            self._updates[track] = self._dependencies.behind([track.var], self.tracks)
        return self._updates[track]


def _results(procedure: Procedure) -> list[Var]:
    return [port.var for port in procedure.with_role("output", "track")]


def _is_override(line: Line) -> bool:
    """`av = 0` and `hit = yes` plainly settle the matter, whatever the modifiers have said."""
    value = line.value
    while isinstance(value, Op) and value.name in ("same", "as_dice", "fill"):
        value = value.args[0]
    if isinstance(value, Const):
        return value.type.form != "dice" and not (value.type.is_numeric and value.value)
    return isinstance(value, EntryRef)


def _root(node: tree.Node) -> str:
    """The name in `hp` or `hp[head]`."""
    while isinstance(node, tree.Index):
        node = node.owner
    return node.key if isinstance(node, tree.Name) else ""
