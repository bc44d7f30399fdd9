"""Refuses what would run and then count for nothing: a line, a base's modifier, a call's track."""

from collections.abc import Iterator
from functools import cached_property

from rulelang.check import messages
from rulelang.check.lints.dataflow import Dependencies, Liveness, Origin, origins
from rulelang.check.lints.unit import Unit
from rulelang.diagnostics import Diagnostic, Span
from rulelang.program.info import Line, ProcedureInfo
from rulelang.program.nodes import (
    Const,
    EntryRef,
    Loop,
    Procedure,
    RandomOp,
    Set,
    Slot,
    Statement,
    Var,
)
from rulelang.program.traversal import reads, statements_in, targets_of, unwrapped, walk
from rulelang.syntax import tree


def lost_effects(unit: Unit) -> Iterator[Diagnostic]:
    expected: dict[Procedure, list[Origin]] = {}
    for example in unit.program.examples:
        expected.setdefault(example.procedure, []).extend(origins(*example.expected))
    for info in unit.program.info.values():
        yield from _LostEffects(unit, info, expected.get(info.procedure, []))


class _LostEffects:
    def __init__(self, unit: Unit, info: ProcedureInfo, expected: list[Origin]) -> None:
        """`expected` is what examples read at the procedure's end."""
        self.unit, self.info, self.procedure, self.expected = unit, info, info.procedure, expected
        self.own_lines = [line for line in info.lines if unit.owns(line.node)]
        tracks = self.procedure.with_role("track")
        self.tracks: dict[Origin, Slot] = {port.var: port for port in tracks}
        self._updates: dict[Slot, set[Origin]] = {}

    def __iter__(self) -> Iterator[Diagnostic]:
        yield from self._lost_tracks()
        if self.own_lines or self._block:
            yield from self._default_reads()
            yield from self._bypasses()
            yield from self._dead_lines()
            yield from self._stranded_modifiers()

    @cached_property
    def _block(self) -> tree.Procedure | None:
        """This file's `change procedure`."""
        items = (n.item for n in self.unit.document.declarations if isinstance(n, tree.Change))
        blocks = (item for item in items if isinstance(item, tree.Procedure))
        return next((block for block in blocks if block.name.key == self.procedure.name.key), None)

    @cached_property
    def _modified(self) -> set[str]:
        """A modifier may well replace what a step has rolled."""
        return {line.node.target.key for line in self.info.lines if line.modifier}

    @cached_property
    def _dependencies(self) -> Dependencies:
        return Dependencies(self.procedure.body)

    @cached_property
    def _liveness(self) -> Liveness:
        return Liveness(self.procedure.body, [*_results(self.procedure), *self.expected])

    @cached_property
    def _late_in_base(self) -> set[Span]:
        base = self.unit.base.procedures.get(self.procedure.name.key) if self.unit.base else None
        late = Liveness(base.body, _results(base)).too_late if base else set()
        return {store.note.span for store in late if isinstance(store, Set) and store.note}

    def _dead_lines(self) -> Iterator[Diagnostic]:
        overwritten = self._liveness.overwritten
        dead = overwritten | self._liveness.too_late
        # A modifier may stand at several places, and need count at only one.
        live = {id(line.node) for line in self.own_lines if line.store not in dead}
        for line in self.own_lines:
            if id(line.node) in live or line.node.for_the_record:
                continue
            is_overwritten = line.store in overwritten
            if isinstance(line.node.value, tree.Decision):
                if self._is_unintended(line, is_overwritten):
                    yield messages.decisions.no_effect(line.node, is_overwritten)
            elif line.modifier or self._is_unintended(line, is_overwritten):
                yield messages.lost_effects.no_effect(line, is_overwritten, self.info)

    def _is_unintended(self, line: Line, is_overwritten: bool) -> bool:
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
            modifiers = self.info.placement.bypassed.get(line.node.span)
            if not modifiers or not isinstance(line.store, Set) or _is_override(line):
                continue
            read = list(origins(line.value))
            builds_on_it = line.store.var in (*read, *self._dependencies.behind(read))
            if not builds_on_it and line.store not in self._liveness.overwritten:
                yield messages.lost_effects.modifiers_bypassed(line.node, modifiers.values())

    def _stranded_modifiers(self) -> Iterator[Diagnostic]:
        """Those of the base that this file's steps now leave behind all that reads their values."""
        if not self._block:
            return
        lines: dict[str, list[Line]] = {}
        for line in self.info.lines:
            if line.modifier and line.modifier.place and not self.unit.owns(line.modifier):
                lines.setdefault(line.modifier.name.key, []).append(line)
        for found in lines.values():
            if all(map(self._is_stranded, found)):
                yield messages.lost_effects.modifier_stranded(found[0], self._block)

    def _is_stranded(self, line: Line) -> bool:
        store = line.store
        if not (store in self._liveness.too_late and isinstance(store, Set) and store.note):
            return False
        return line.local.is_read and store.note.span not in self._late_in_base

    def _default_reads(self) -> Iterator[Diagnostic]:
        """A modifier reads an output that holds a fixed default until a later step sets it."""
        setters = self.info.placement.setters
        waiting = {
            port.key
            for port in self.procedure.with_role("output")
            if port.key in setters and port.default and not reads(port.default)
        }
        for line in self.info.lines:
            waiting.discard(line.node.target.key)
            if waiting and line.modifier and self.unit.owns(line.modifier):
                for name in _plain_names(line.node):
                    if name.key in waiting and self._reads_output_once(line, name):
                        first_set = setters[name.key][0].statement.span
                        yield messages.lost_effects.only_the_default(name, first_set)

    def _reads_output_once(self, line: Line, name: tree.Name) -> bool:
        """In a loop, it may read what the pass before has set."""
        return name.span in self._output_uses and line.store not in self._looped

    @cached_property
    def _output_uses(self) -> set[Span]:
        ports = {id(port.name) for port in self.procedure.with_role("output")}
        return {use.span for use in self.unit.program.uses if id(use.declared) in ports}

    @cached_property
    def _looped(self) -> set[Statement]:
        loops = (each for each in statements_in(self.procedure.body) if isinstance(each, Loop))
        return {statement for loop in loops for statement in statements_in(loop.body)}

    def _lost_tracks(self) -> Iterator[Diagnostic]:
        for call in self.info.calls if self.tracks else ():
            called = self.unit.program.info[call.procedure.name.key]
            suspects = [
                (position, track)
                for position, (key, value) in enumerate(zip(call.passed, call.args, strict=True))
                if called.locals[key].role == "track" and called.locals[key].is_changed
                if (track := self.tracks.get(next(origins(value), call)))
                if call not in self._updated_by(track)
            ]
            if not suspects:
                continue
            node = self._written_calls[call.span]
            written = [each for each in node.arguments if isinstance(each, tree.Binding)]
            lost = [written[n] for n, track in suspects if _root(written[n].value) == track.key]
            if lost:
                line = next((line for line in self.info.lines if line.node.value is node), None)
                yield messages.lost_effects.tracks_lost(node, lost, line)

    @cached_property
    def _written_calls(self) -> dict[object, tree.Call]:
        parts = tree.walk(*self.info.node.statements)
        return {part.span: part for part in parts if isinstance(part, tree.Call)}

    def _updated_by(self, track: Slot) -> set[Origin]:
        if track not in self._updates:
            self._updates[track] = self._dependencies.behind([track.var], self.tracks)
        return self._updates[track]


def _results(procedure: Procedure) -> list[Var]:
    return [port.var for port in procedure.with_role("output", "track")]


def _plain_names(node: tree.Node) -> list[tree.Name]:
    """Those outside `copy_of`."""
    parts = list(tree.walk(node))
    calls = (part for part in parts if isinstance(part, tree.Call) and part.name.key == "copy_of")
    copied = {argument.span for call in calls for argument in call.arguments}
    return [part for part in parts if isinstance(part, tree.Name) and part.span not in copied]


def _is_override(line: Line) -> bool:
    """`av = 0` and `hit = yes` plainly settle the matter, whatever the modifiers have said."""
    value = unwrapped(line.value, "as_dice", "fill")
    if isinstance(value, Const):
        return value.type.form != "dice" and not (value.type.is_numeric and value.value)
    return isinstance(value, EntryRef)


def _root(node: tree.Node) -> str:
    """The name in `hp` or `hp[head]`."""
    while isinstance(node, tree.Index):
        node = node.owner
    return node.key if isinstance(node, tree.Name) else ""
