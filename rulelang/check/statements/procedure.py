"""The scope of a procedure's steps: its size, its calls, and where its values come from."""

from collections.abc import Sequence
from functools import cached_property

from rulelang.check import messages
from rulelang.check.expressions.checker import MOST_ORIGINS
from rulelang.check.resolution.symbols import SymbolTable
from rulelang.check.statements.locals import LocalChecker
from rulelang.check.statements.placement import place_modifiers
from rulelang.diagnostics import Diagnostic, Span
from rulelang.program import merged
from rulelang.program.decisions import decisions_of
from rulelang.program.info import Line, Local
from rulelang.program.nodes import Expr, Invoke, Roll, Slot
from rulelang.program.roles import role_of
from rulelang.program.traversal import measure, reads, walk
from rulelang.syntax import tree
from rulelang.syntax.glossary import ROLES

#: The set values after a `stop`: all of them, since nothing there can read one too early.
UNREACHABLE = -1
#: Such a call is compiled apart from all others, since its decisions have names of their own.
_CALL_THAT_CHOOSES = 50


class ProcedureChecker(LocalChecker):
    """What is known so far of the procedure that is being checked."""

    def __init__(self, symbols: SymbolTable, node: merged.Procedure) -> None:
        super().__init__(symbols)
        self.node = node
        self.placement = place_modifiers(self.context, node)
        self.ports: dict[str, Slot] = {}
        #: Those with no default. In `locals`, a loop's item may hide one.
        self.outputs: dict[Slot, Local] = {}
        #: The values that are set however the procedure ends.
        self.set_at_end = UNREACHABLE
        self.calls: dict[Invoke, None] = {}
        self.lines: list[Line] = []
        #: The rolls and calls in the `name = ...` statements of steps.
        self.draws: dict[str, list[Roll | Invoke]] = {}
        self.size = 0
        self.call_depth = 1

    def count(self, expr: Expr, span: Span) -> Expr:
        """Adds an expression to the procedure's size."""
        self.size += measure(expr)[0]
        for part in walk(expr):
            if isinstance(part, Invoke):
                self.calls[part] = None
                self.size += part.procedure.size
                if decisions_of(part.procedure):
                    self.size += _CALL_THAT_CHOOSES
                    part.site.crosses_roles = self._crosses_roles(part)
                self.call_depth = max(self.call_depth, part.procedure.call_depth + 1)
        self.context.limit("expansion", self.size, span)
        self.context.limit("nesting", self.call_depth, span)
        return expr

    def add(self, line: Line) -> None:
        self.lines.append(line)
        line.local.is_changed = True
        self.mark_set(line.local)

    def guarded(self, when: tree.Expression | None) -> Expr | None:
        return self.count(self.condition(when), when.span) if when else None

    def origins(self, key: str) -> Sequence[tree.Slot | tree.Assignment]:
        local = self.locals.get(key)
        if not local or local.role == "item" or key in self.bound:
            return ()
        return self._origins.get(key, [])[: MOST_ORIGINS + 1]

    @cached_property
    def _origins(self) -> dict[str, list[tree.Slot | tree.Assignment]]:
        found: dict[str, list[tree.Slot | tree.Assignment]]
        found = {key: [port] for key, port in self.node.ports.items()}
        for part in tree.assignments_in(self.node.statements):
            found.setdefault(part.target.key, []).append(part)
        return found

    def _crosses_roles(self, call: Invoke) -> bool:
        own = {port.var: role_of(self.node.ports[key]) for key, port in self.ports.items()}
        called = self.declared.procedures[call.procedure.name.key].ports
        return any(
            {role_of(called[key]), own.get(var)} == set(ROLES)
            for key, arg in zip(call.passed, call.args, strict=True)
            if called[key].role == "track"
            for var in reads(arg)
        )

    def end(self, stop: Span | None) -> None:
        for port, local in self.outputs.items():
            if not self.is_set(local) and self.set_at_end & local.bit:
                self.context.report(self._unset(port, stop))
        self.set_at_end &= self.assigned

    def _unset(self, port: Slot, stop: Span | None) -> Diagnostic:
        if stop and self.locals[port.key] is not self.outputs[port]:
            return messages.procedures.hidden_output_unset(port, self.node.ports[port.key], stop)
        return messages.procedures.output_unset(port, stop, port.key in self.placement.setters)
