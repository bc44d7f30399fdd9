"""What the rule for each sort of expression builds on: the names in scope, and expected types."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import NoReturn

from rulelang.check import messages
from rulelang.check.resolution.symbols import SymbolTable
from rulelang.diagnostics import Span
from rulelang.program import types
from rulelang.program.declarations import Use
from rulelang.program.nodes import Const, EntryRef, Expr, Op, Role
from rulelang.program.types import FLAG, NUMBER, TEXT, Type
from rulelang.syntax import tree

#: A value that more lines than this set isn't followed back to them.
MOST_ORIGINS = 20


class Checker:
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
        """Where a procedure's value is declared, and each line that sets it, to one too many."""
        return ()

    # Looking names up

    def is_known(self, key: str) -> bool:
        return key in self.vocabulary.owners or self.has_value(key)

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

    # Checking against an expected type

    @abstractmethod
    def check(self, node: tree.Node, hint: Type | None = None) -> Expr:
        """How a rule checks its operands. The hint chooses among names with several meanings."""

    def expect(self, node: tree.Node, wanted: Type, what: str = "") -> Expr:
        """`what` names the thing that wants this type, for the message."""
        return self.convert(self.check(node, wanted), wanted, node.span, what)

    def peek(self, node: tree.Node) -> Type:
        """The type of something that may yet be read another way."""
        uses, span = self.context.uses, node.span
        before = len(uses)
        try:
            return self.check(node).type
        finally:
            # The uses in a declaration that this has led to stay, since that is checked only once.
            uses[before:] = [
                use
                for use in uses[before:]
                if use.span.source is not span.source or not span.start <= use.span.start < span.end
            ]

    def condition(self, node: tree.Node) -> Expr:
        return self.expect(node, FLAG)

    def convert(self, expr: Expr, wanted: Type, span: Span, what: str = "") -> Expr:
        found = expr.type
        if found == wanted:
            return expr
        if types.fits(found, wanted):
            if wanted.leaf.form == "dice" and found.leaf.form == "whole":
                return Op("as_dice", wanted, (expr,), span)
            return Op("same", wanted, (expr,), span)
        if wanted.form == "per" and found.depth < wanted.depth and what:
            return Op("fill", wanted, (self.convert(expr, wanted.inner, span, what),), span)
        self.fail(messages.values.wrong_type(span, found, wanted, what, self.may_roll))

    def alike(
        self,
        nodes: Sequence[tree.Node],
        hint: Type | None,
        check: Callable[[tree.Node, Type | None], Expr] | None = None,
    ) -> list[Expr]:
        """Checks values that must share a type. The plain ones settle the unclear ones."""
        check = check or self.check
        found: dict[int, Expr] = {}
        shared = types.NOTHING

        def add(position: int) -> None:
            nonlocal shared
            node = nodes[position]
            like = shared if unclear[position] else types.as_hint(shared, hint)
            expr = found[position] = check(node, like if shared.is_settled else hint)
            joined = types.common(shared, expr.type)
            if joined is None:
                first = nodes[next(iter(found))]
                self.fail(messages.values.unlike(node.span, expr.type, first.span, shared))
            shared = joined

        unclear = [self.is_unclear(node) for node in nodes]
        if all(unclear) and not hint:
            hint = self.shared_owner(nodes)
        self.context.each(add, sorted(range(len(nodes)), key=unclear.__getitem__))
        return [self.convert(found[n], shared, node.span) for n, node in enumerate(nodes)]

    def require_ordered(self, found: Type, span: Span) -> None:
        if not found.is_ordered:
            self.fail(messages.values.unordered(span, found))

    def require_number(self, value: Expr, span: Span, may_roll: bool = True) -> Expr:
        if not value.type.is_numeric:
            self.fail(messages.values.wrong_type(span, value.type, NUMBER, may_roll=may_roll))
        return value

    def item_type(self, items: Expr, span: Span) -> Type:
        """For what makes no sense of `[]`."""
        if not items.type.is_settled:
            self.fail(messages.lists.always_empty(span))
        return items.type.inner

    def holds_text(self, name: tree.Node) -> bool:
        """In a column of text, `Heavy` is just a word unless the value of that name is text."""
        return self.peek(name).leaf == TEXT
