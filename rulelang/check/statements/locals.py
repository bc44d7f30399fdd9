"""The values of a procedure, and whether each is set yet."""

from collections.abc import Iterable

from rulelang.check import messages
from rulelang.check.expressions.dispatch import ExpressionChecker
from rulelang.check.resolution.context import Abandoned
from rulelang.check.resolution.symbols import SymbolTable
from rulelang.program.info import Local, Result
from rulelang.program.nodes import Expr, Role, Var
from rulelang.syntax import tree


class LocalChecker(ExpressionChecker):
    is_fixed = False

    def __init__(self, symbols: SymbolTable) -> None:
        super().__init__(symbols)
        self.locals: dict[str, Local] = {}
        #: One bit for each value that is set on every path to here.
        self.assigned = 0
        #: Where the names that aren't known yet get their values.
        self.set_later: dict[str, tree.Slot | tree.Assignment] = {}
        self.loop_items: dict[str, tree.Name] = {}
        #: True in an `until` and in the default of an input or track.
        self.only_inputs = False
        #: The modifier whose line is being checked.
        self.modifier: tree.Modifier | None = None
        self._declared = 0

    def declare(self, name: tree.Name, role: Role, holds: Var | Result | None) -> Local:
        local = self.locals[name.key] = Local(name, role, holds, 1 << self._declared)
        self._declared += 1
        if isinstance(holds, Var):
            self.note_use(name, name, role, holds.type)
        return local

    def mark_set(self, local: Local) -> None:
        self.assigned |= local.bit

    def is_set(self, local: Local) -> bool:
        return bool(self.assigned & local.bit)

    def own_names(self) -> Iterable[str]:
        return self.locals

    def owns(self, key: str) -> bool:
        return key in self.locals

    def own_value(self, name: tree.Name) -> Expr:
        local = self.locals[name.key]
        if isinstance(local.holds, Result):
            self.fail(messages.procedures.result_used_whole(name, local.holds.fields))
        local.is_read = True
        return self.read(local, name, local.holds)

    def own_field(self, node: tree.FieldAccess) -> Expr | None:
        owner = node.owner
        if not isinstance(owner, tree.Name) or owner.key in self.bound:
            return None
        local = self.locals.get(owner.key)
        if not local or not isinstance(result := local.holds, Result):
            return None
        local.is_read = True
        if node.name.key not in result.fields:
            called = result.procedure.name
            self.fail(messages.calls.unknown_port(node.name, called, "output", result.fields))
        port = result.procedure.ports[node.name.key]
        self.note_use(node.name, port.name, port.role, port.type)
        return self.read(local, owner, result.fields[port.key])

    def read(self, local: Local, name: tree.Name, var: Var | None) -> Expr:
        if var is None:
            raise Abandoned
        self.note_use(name, local.name, local.role, var.type if local.holds is var else None)
        if self.only_inputs and local.role == "output":
            self.fail(messages.procedures.only_inputs_here(name))
        return var if self.is_set(local) else self.read_unset(local, name, var)

    def read_unset(self, local: Local, name: tree.Name, var: Var) -> Expr:
        found = var.type if local.holds is var else None
        self.fail(messages.procedures.maybe_unset(name, found, bool(self.modifier)))

    def explain_unknown(self, name: tree.Name) -> None:
        later = self.set_later.get(name.key)
        if isinstance(later, tree.Assignment) and not self.may_roll:
            self.fail(messages.procedures.read_before_steps(name))
        if later:
            self.fail(messages.procedures.not_set_yet(name, later, bool(self.modifier)))
        if name.key in self.loop_items:
            self.fail(messages.procedures.outside_its_loop(name, self.loop_items[name.key]))
