"""Procedures: their ports, their statements, and which values are set on every path."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from rulelang.check import collections, slots
from rulelang.check.assignments import Assignments
from rulelang.check.locals import LocalScope
from rulelang.check.mistakes import ANYTHING
from rulelang.check.mistakes import procedures as mistakes
from rulelang.check.mistakes.idle import only_the_default
from rulelang.check.mistakes.lists import always_empty
from rulelang.check.placement import Place, Placement
from rulelang.check.session import Abandoned
from rulelang.check.unrolled import trace_unrolled
from rulelang.diagnostics import Span
from rulelang.program import merged
from rulelang.program.nodes import (
    Branch,
    Check,
    Const,
    Ending,
    Expr,
    Invoke,
    Loop,
    Note,
    Op,
    Procedure,
    Refuse,
    Slot,
    Statement,
    Stop,
    Tell,
    Var,
)
from rulelang.program.traversal import measure, walk
from rulelang.program.types import FLAG, WHOLE
from rulelang.syntax import tree

if TYPE_CHECKING:
    from rulelang.check.catalog import Catalog

#: The set values after a `stop`: all of them, since nothing there can read one too early.
_UNREACHABLE = -1


class ProcedureScope(LocalScope):
    is_at_end = False

    def __init__(self, catalog: Catalog, node: merged.Procedure) -> None:
        super().__init__(catalog)
        self.node = node
        self.placement = Placement(self.session, node)
        self.assignments = Assignments(self)
        self.ports: dict[str, Slot] = {}
        #: The values that are set however the procedure ends.
        self.set_at_end = _UNREACHABLE
        self.calls: dict[Invoke, None] = {}
        self._size = 0
        self._call_depth = 1

    def check_procedure(self) -> Procedure:
        node = self.node
        setters, reported = self.placement.setters, len(self.session.problems)
        # `x += 1` gives no first value, so a name with only those is best taken for a slip.
        self.set_later = {
            key: first.statement
            for key, found in setters.items()
            if (first := next((s for s in found if s.statement.operator == "="), None))
        }
        self._declare_ports()
        self.only_inputs = True
        endings = [found for until in node.untils if (found := self._ending(until))]
        self.only_inputs, self.may_roll = False, True
        body = [] if node.steps else self._modifiers(self.placement.start)
        for step in node.steps:
            body.append(Tell(Note("step", step.name.span, step.name.spelling, step.description)))
            body += self._modifiers(("before", step.name.key))
            body += self._block(step.body or ())
            body += self._modifiers(("after", step.name.key))
        self._end(None)
        trace_unrolled(self, setters, reported)
        fixable, unfixable = self.assignments.rolls()
        return Procedure(
            node.name,
            node.description,
            self.ports,
            tuple(endings),
            tuple(body),
            fixable,
            unfixable,
            self._size,
            self._call_depth,
        )

    def count(self, expr: Expr, span: Span) -> Expr:
        """Adds an expression to the procedure's size."""
        self._size += measure(expr)[0]
        for part in walk(expr):
            if isinstance(part, Invoke):
                self.calls[part] = None
                self._size += part.procedure.size
                self._call_depth = max(self._call_depth, part.procedure.call_depth + 1)
        self.session.limit("expansion", self._size, span)
        self.session.limit("nesting", self._call_depth, span)
        return expr

    def guarded(self, when: tree.Expression | None) -> Expr | None:
        return self.count(self.condition(when), when.span) if when else None

    def origins(self, key: str) -> Sequence[tree.Slot | tree.Assignment]:
        local = self.locals.get(key)
        if not local or local.role == "item" or key in self.bound:
            return ()
        return self._origins.get(key, ())

    @cached_property
    def _origins(self) -> dict[str, list[tree.Slot | tree.Assignment]]:
        node = self.node
        found: dict[str, list[tree.Slot | tree.Assignment]]
        found = {key: [port] for key, port in node.ports.items()}
        for part in tree.walk(*node.steps, *(m.declaration for m in node.modifiers.values())):
            if isinstance(part, tree.Assignment):
                found.setdefault(part.target.key, []).append(part)
        return found

    def own_value(self, name: tree.Name) -> Expr:
        found = super().own_value(name)
        if self.modifying and self.modifying.target != name and self._is_only_default(name.key):
            first_set = self.placement.setters[name.key][0].statement.span
            self.session.warnings.append(only_the_default(name, first_set))
        return found

    def _is_only_default(self, key: str) -> bool:
        """Whether this is an output that holds a fixed default until a later step sets it."""
        local = self.locals[key]
        if local.role != "output" or local.is_changed or self.loops:
            return False
        default = self.ports[key].default
        is_fixed = default and not any(isinstance(part, Var) for part in walk(default))
        return bool(is_fixed) and key in self.placement.setters

    def _declare_ports(self) -> None:
        declared = self.node.ports
        self.set_later |= declared
        for key, node in declared.items():
            try:
                if node.role != "output" and isinstance(
                    self.catalog.declared.values.get(key), tree.Slot
                ):
                    self.session.fail(mistakes.port_named_like_option(node))
                self.only_inputs = node.role != "output"
                port = slots.check_slot(self, node, f"procedure {self.node.name.key}")
            except Abandoned:
                self.declare(node.name, node.role, None)
                self.session.lose([key])
                continue
            for part in (port.default, port.low, port.high):
                if part:
                    self.count(part, node.span)
            self.ports[key] = port
            local = self.declare(node.name, node.role, port.var)
            if port.default or port.role != "output":
                self.mark_set(local)

    def _ending(self, until: tree.Until) -> Ending | None:
        try:
            condition = self.count(self.condition(until.condition), until.span)
        except Abandoned:
            self.session.lose([ANYTHING])
            return None
        return Ending(merged.ending_label(until), condition)

    def _modifiers(self, place: Place) -> list[Statement]:
        found: list[Statement] = []
        for together in self.placement.at.get(place, ()):
            try:
                found += self.assignments.adjust(together)
            except Abandoned:
                continue
        return found

    def _block(self, nodes: Sequence[tree.Statement]) -> list[Statement]:
        body: list[Statement] = []
        self.session.depth += 1
        try:
            for node in nodes:
                try:
                    body += self._statement(node)
                except Abandoned:
                    continue
        finally:
            self.session.depth -= 1
        return body

    def _statement(self, node: tree.Statement) -> Iterable[Statement]:
        match node:
            case tree.Assignment():
                return self.assignments.assign(node, lambda: self._modifiers(id(node)))
            case tree.If():
                return [self._branch(node)]
            case tree.Loop():
                return [self._loop(node)]
            case tree.Require():
                when = self.guarded(node.when)
                condition = self.count(self.condition(node.condition), node.span)
                refuse = Check(Refuse(FLAG, (), node.span, node.message))
                tested = Branch(condition, (), (refuse,))
                return [Branch(when, (tested,)) if when else tested]
        when = self.guarded(node.when)
        self._end(node.span)
        stop = Stop(Note("stop", node.span, "", node.description, reads=(when,) if when else ()))
        if when:
            return [Branch(when, (stop,))]
        self.assigned = _UNREACHABLE
        return [stop]

    def _end(self, stop: Span | None) -> None:
        for key, port in self.ports.items():
            local = self.locals[key]
            if port.role == "output" and not self.is_set(local) and self.set_at_end & local.bit:
                self.session.report(
                    mistakes.output_unset(port, stop, key in self.placement.setters)
                )
        self.set_at_end &= self.assigned

    def _branch(self, node: tree.If) -> Statement:
        condition: Expr = Const(FLAG, True)
        with suppress(Abandoned):
            condition = self.count(self.condition(node.condition), node.condition.span)
        before = self.assigned
        then = self._block(node.then)
        after_then, self.assigned = self.assigned, before
        otherwise = self._block(node.otherwise)
        self.assigned &= after_then
        note = Note("if", node.condition.span, reads=(condition,))
        return Branch(condition, tuple(then), tuple(otherwise), note)

    def _loop(self, node: tree.Loop) -> Statement:
        name, item = node.name, None
        over: Expr = Const(WHOLE, 1)
        with suppress(Abandoned):
            over = collections.items_of(self, node.over) if name else self.expect(node.over, WHOLE)
            if name and not over.type.is_settled:
                self.session.fail(always_empty(node.over.span))
            item = Var(over.type.inner, name.spelling) if name else None
        self.count(over, node.over.span)
        hidden = self.locals.get(name.key) if name else None
        if name:
            self.mark_set(self.declare(name, "item", item))
        before = self.assigned
        self.loops += 1
        self.session.limit("nesting", self.loops, node.over.span)
        body = self._block(node.body)
        self.loops -= 1
        if not _runs_at_least_once(over):
            self.assigned = before
        if name:
            del self.locals[name.key]
            self.locals.update({name.key: hidden} if hidden else {})
            self.loop_items[name.key] = name
        note = Note("pass", node.over.span, name.spelling if name else "", subject=item)
        return Loop(item, over, tuple(body), node.over.span, note)


def _runs_at_least_once(over: Expr) -> bool:
    match over:
        case Const(value=int(times)):
            return times > 0
        case Op(name="range", args=(Const(value=low), Const(value=high))):
            return bool(low <= high)
        case Op(name="list"):
            return bool(over.args)
        case Op(name="members"):
            return bool(over.type.inner.members)
    return False
