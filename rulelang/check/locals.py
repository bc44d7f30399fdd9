"""The values of a procedure, and whether each is set yet."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from attrs import define

from rulelang.check.mistakes import procedures as mistakes
from rulelang.check.mistakes.calls import unknown_port
from rulelang.check.scope import Scope
from rulelang.check.session import Abandoned
from rulelang.program.nodes import Expr, Procedure, Role, Var
from rulelang.syntax import tree

if TYPE_CHECKING:
    from rulelang.check.catalog import Catalog


@define(eq=False)
class Result:
    """What `blow = attack(...)` names: a value for each output and track."""

    procedure: Procedure
    fields: dict[str, Var]


@define(eq=False)
class Local:
    name: tree.Name
    role: Role
    #: None if the line that made it has a mistake.
    holds: Var | Result | None
    #: Its place in `LocalScope.assigned`.
    bit: int
    is_read: bool = False
    #: Whether an example reads it at the procedure's end.
    is_expected: bool = False
    #: Whether a statement so far may have set it.
    is_changed: bool = False


class LocalScope(Scope):
    is_fixed = False
    #: Whether values are read as they stand at the procedure's end, as in an example.
    is_at_end = True

    def __init__(self, catalog: Catalog) -> None:
        super().__init__(catalog)
        self.locals: dict[str, Local] = {}
        #: One bit for each value that is set on every path to here.
        self.assigned = 0
        #: Where the names that aren't known yet get their values.
        self.set_later: dict[str, tree.Slot | tree.Assignment] = {}
        self.loop_items: dict[str, tree.Name] = {}
        #: Each place that sets a value, to find those that nothing reads.
        self.settings: list[tuple[Local, tree.Name]] = []
        #: True in an `until` and in the default of an input or track.
        self.only_inputs = False
        #: The line of a modifier that is being checked.
        self.modifying: tree.Assignment | None = None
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
            self.session.fail(mistakes.result_used_whole(name, local.holds.fields))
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
            self.session.fail(
                unknown_port(node.name, result.procedure.name, "output", result.fields)
            )
        port = result.procedure.ports[node.name.key]
        self.note_use(node.name, port.name, port.role, port.type)
        return self.read(local, owner, result.fields[port.key])

    def read(self, local: Local, name: tree.Name, var: Var | None) -> Expr:
        if var is None:
            raise Abandoned
        local.is_expected |= self.is_at_end
        self.note_use(name, local.name, local.role, var.type if local.holds is var else None)
        if self.only_inputs and local.role == "output":
            self.session.fail(mistakes.only_inputs_here(name))
        return var if self.is_set(local) else self.read_unset(local, name, var)

    def read_unset(self, local: Local, name: tree.Name, var: Var) -> Expr:
        self.session.fail(mistakes.maybe_unset(name, local.name, var.type, bool(self.modifying)))

    def explain_unknown(self, name: tree.Name) -> None:
        later = self.set_later.get(name.key)
        if isinstance(later, tree.Assignment) and not self.may_roll:
            self.session.fail(mistakes.read_before_steps(name))
        if later:
            self.session.fail(mistakes.not_set_yet(name, later, bool(self.modifying)))
        if name.key in self.loop_items:
            self.session.fail(mistakes.outside_its_loop(name, self.loop_items[name.key]))
