"""The names that can be seen from one place, and what each refers to."""

from collections.abc import Iterable, Sequence
from typing import NoReturn

from rulelang.check import messages
from rulelang.check.resolution.symbols import SymbolTable
from rulelang.diagnostics import Span
from rulelang.program.declarations import Use
from rulelang.program.nodes import Const, EntryRef, Expr, Role
from rulelang.program.types import Type
from rulelang.syntax import tree


class Scope:
    """Knows the file's options, defines and members. Subclasses add names of their own."""

    #: Only steps and modifiers may roll dice or call procedures.
    may_roll = False
    #: True where nothing could be an input: in entries, tables, options and defines.
    is_fixed = True

    def __init__(self, symbols: SymbolTable) -> None:
        self.symbols = symbols
        self.context, self.fail = symbols.context, symbols.context.fail
        self.declared, self.vocabulary = symbols.declared, symbols.vocabulary
        #: Parameters, and the values that `for` clauses name.
        self.bound: dict[str, tuple[tree.Name, Expr]] = {}
        self.loops = 0

    # What subclasses fill in

    def own_names(self) -> Iterable[str]:
        return ()

    def owns(self, key: str) -> bool:
        return False

    def own_value(self, name: tree.Name) -> Expr:
        raise NotImplementedError

    def own_field(self, node: tree.FieldAccess) -> Expr | None:
        """A field that isn't an entry's, as in `blow.hp`."""
        return None

    def own_call(self, node: tree.Call) -> Expr | None:
        return None

    def explain_unknown(self, name: tree.Name) -> None:
        """Fails with a better message than "unknown", if there is one."""

    def origins(self, key: str) -> Sequence[tree.Slot | tree.Assignment]:
        """Where a procedure's value is declared, and each line that sets it."""
        return ()

    # Looking names up

    def is_unclear(self, node: tree.Node) -> bool:
        """Whether the expected type could change what this means."""
        match node:
            case tree.Name(key=key):
                meanings = len(self.vocabulary.owners.get(key, ())) + self.has_value(key)
                return meanings != 1
            case tree.Collection(items=items) | tree.Cell(parts=items):
                return all(map(self.is_unclear, items))
            case tree.Conditional():
                return self.is_unclear(node.then) and self.is_unclear(node.otherwise)
        return False

    def shared_owner(self, nodes: Sequence[tree.Node]) -> Type | None:
        """The one choice or kind that has all these names, if there is just one."""
        names = [node for node in tree.walk(*nodes) if isinstance(node, tree.Name)]
        if not names or any(self.has_value(name.key) for name in names):
            return None
        owners = self.vocabulary.owners.get(names[0].key, [])
        fitting = [owner for owner in owners if all(n.key in owner.positions for n in names)]
        return fitting[0] if len(fitting) == 1 else None

    def has_value(self, key: str) -> bool:
        return key in self.bound or self.owns(key) or key in self.declared.values

    def member(self, owner: Type, position: int, span: Span) -> Expr:
        if owner.form == "choice":
            return Const(owner, position)
        return EntryRef(owner, (), span, position)

    def note_use(
        self, name: tree.Name, declared: tree.Name, role: Role, found: Type | None
    ) -> None:
        self.context.uses.append(Use(name.span, declared, role, found))

    def fail_unknown(self, name: tree.Name, wanted: Type | None) -> NoReturn:
        values = [*self.bound, *self.own_names(), *self.declared.values]
        place = "procedure" if not self.is_fixed else "formula" if self.bound else "constant"
        self.fail(
            messages.values.unknown_name(
                name, wanted, self.declared, self.vocabulary, values, place
            )
        )

    def value(self, name: tree.Name) -> Expr:
        if name.key in self.bound:
            declared, expr = self.bound[name.key]
            self.note_use(name, declared, "parameter", expr.type)
            return expr
        if self.owns(name.key):
            return self.own_value(name)
        self.context.used.add(("value", name.key))
        constant = self.symbols.value(name.key)
        self.note_use(name, self.declared.values[name.key].name, constant.role, constant.type)
        return constant
