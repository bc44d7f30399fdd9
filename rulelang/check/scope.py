"""Checks expressions, in a place where some names are known."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from rulelang.check import calls, collections, operators, percentages
from rulelang.check.dice import dice_literal
from rulelang.check.mistakes import values as mistakes
from rulelang.check.session import Abandoned
from rulelang.diagnostics import Span
from rulelang.dice import building
from rulelang.program import types
from rulelang.program.declarations import Use
from rulelang.program.nodes import Const, EntryRef, Expr, Op, Role
from rulelang.program.types import FLAG, TEXT, Type
from rulelang.syntax import tree

if TYPE_CHECKING:
    from rulelang.check.catalog import Catalog


class Scope:
    """Knows the file's options, defines and members. Subclasses add names of their own."""

    #: Only steps and modifiers may roll dice or call procedures.
    may_roll = False
    #: True where nothing could be an input: in entries, tables, options and defines.
    is_fixed = True

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.session = catalog.session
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

    # Checking

    def check(self, node: tree.Node, hint: Type | None = None) -> Expr:
        """The hint only chooses among names that could mean several things."""
        session = self.session
        session.count_part(node.span)
        session.depth += 1
        try:
            session.limit("depth", session.depth, node.span)
            match node:
                case tree.Literal(value=str(text)):
                    session.limit("list_length", len(text), node.span)
                    return Const(TEXT, text)
                case tree.Literal(type="whole", value=0) if hint and hint.leaf.is_dice_of_words:
                    # No number fits such dice, but `0` still means none at all.
                    return Const(hint.leaf, building.constant(session.meter, 0))
                case tree.Literal():
                    return Const(types.BUILT_IN[node.type], node.value)
                case tree.Name():
                    return self._name(node, hint)
                case tree.Binary():
                    return operators.binary(self, node, hint)
                case tree.Call():
                    return self.own_call(node) or calls.call(self, node, hint)
                case tree.FieldAccess():
                    return self.own_field(node) or self._field(node)
                case tree.DiceLiteral():
                    return dice_literal(self.session, node)
                case tree.Unary():
                    return operators.unary(self, node)
                case tree.Conditional():
                    return self._conditional(node, hint)
                case tree.Index():
                    return collections.index(self, node)
                case tree.Collection():
                    return collections.collection(self, node, hint)
                case tree.Comprehension():
                    return collections.comprehension(self, node, hint)
                case tree.Unreadable():
                    session.fail(node.problem())
            session.fail(mistakes.not_a_value(node))
        finally:
            session.depth -= 1

    def expect(self, node: tree.Node, wanted: Type, what: str = "") -> Expr:
        """`what` names the thing that wants this type, for the message."""
        return self.convert(self.check(node, wanted), wanted, node.span, what)

    def peek(self, node: tree.Node) -> Type:
        """The type of something that may yet be read another way."""
        uses = len(self.session.uses)
        found = self.check(node).type
        del self.session.uses[uses:]
        return found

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
        self.session.fail(mistakes.wrong_type(span, found, wanted, what, self.may_roll))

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
            expr = found[position] = check(node, shared if shared.is_settled else hint)
            joined = types.common(shared, expr.type)
            if joined is None:
                first = nodes[next(iter(found))]
                self.session.fail(mistakes.unlike(node.span, expr.type, first.span, shared))
            shared = joined

        unclear = [self.is_unclear(node) for node in nodes]
        if all(unclear) and not hint:
            hint = self.shared_owner(nodes)
        self.session.each(add, sorted(range(len(nodes)), key=unclear.__getitem__))
        return [self.convert(found[n], shared, node.span) for n, node in enumerate(nodes)]

    def is_unclear(self, node: tree.Node) -> bool:
        """Whether the expected type could change what this means."""
        match node:
            case tree.Name(key=key):
                meanings = len(self.catalog.vocabulary.owners.get(key, ())) + self.has_value(key)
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
        owners = self.catalog.vocabulary.owners.get(names[0].key, [])
        fitting = [owner for owner in owners if all(n.key in owner.positions for n in names)]
        return fitting[0] if len(fitting) == 1 else None

    def has_value(self, key: str) -> bool:
        return key in self.bound or self.owns(key) or key in self.catalog.declared.values

    def holds_text(self, name: tree.Node) -> bool:
        """In a column of text, `Heavy` is just a word unless the value of that name is text."""
        return self.peek(name).leaf == TEXT

    def member(self, owner: Type, position: int, span: Span) -> Expr:
        if owner.form == "choice":
            return Const(owner, position)
        return EntryRef(owner, (), span, position)

    def note_use(
        self, name: tree.Name, declared: tree.Name, role: Role, found: Type | None
    ) -> None:
        self.session.uses.append(Use(name.span, declared, role, found))
        if self.session.percentages:
            percentages.note_use(self, name, declared)

    def _name(self, name: tree.Name, hint: Type | None) -> Expr:
        key, catalog = name.key, self.catalog
        owners = catalog.vocabulary.owners.get(key, [])
        wanted = hint.leaf if hint else None
        if wanted and wanted.form == "dice":
            wanted = wanted.inner
        is_local = key in self.bound or self.owns(key)
        if wanted and wanted in owners:
            is_global = key in catalog.declared.values and not self.session.is_under_way(
                ("value", key)
            )
            if (is_local or is_global) and self._shares_type(name, wanted):
                self.session.fail(mistakes.value_or_member(name, wanted))
            owners = [wanted]
        elif self.has_value(key):
            return self._value(name)
        if len(owners) == 1 and (not wanted or not name.formula or wanted == owners[0]):
            (owner,) = owners
            position = owner.positions[key]
            role: Role = "member" if owner.form == "choice" else "entry"
            self.note_use(name, owner.members[position], role, owner)
            return self.member(owner, position, name.span)
        wants_name = wanted is not None and wanted.is_named
        is_words = isinstance(name.formula, tree.Unreadable) and not key[0].isdigit()
        formula = None if is_words and wanted in (None, TEXT) else name.formula
        if formula and (not wants_name or isinstance(formula, tree.Conditional)):
            return self.check(formula, hint)
        if owners and not wants_name:
            self.session.fail(mistakes.ambiguous(name, owners))
        self.explain_unknown(name)
        self.session.fail(mistakes.unknown_name(name, wanted, self))

    def _shares_type(self, name: tree.Name, wanted: Type) -> bool:
        """Whether the value of this name could stand here too. One that isn't set yet can't."""
        problems = self.session.problems
        reported, found = len(problems), self.session.found
        try:
            return self._value(name).type == wanted
        except Abandoned:
            if self.owns(name.key):
                del problems[reported:]
                self.session.found = found
            return False

    def _value(self, name: tree.Name) -> Expr:
        if name.key in self.bound:
            declared, expr = self.bound[name.key]
            self.note_use(name, declared, "parameter", expr.type)
            return expr
        if self.owns(name.key):
            return self.own_value(name)
        self.catalog.used.add(("value", name.key))
        constant = self.catalog.value(name.key)
        self.note_use(
            name, self.catalog.declared.values[name.key].name, constant.role, constant.type
        )
        return constant

    def _field(self, node: tree.FieldAccess) -> Expr:
        if isinstance(node.owner, tree.Call) and calls.is_procedure_call(self, node.owner):
            return calls.procedure_call(self, node.owner, node.name)
        owner = self.check(node.owner, self._owner_hint(node))
        kind = (
            self.catalog.declared.kinds.get(owner.type.name) if owner.type.form == "kind" else None
        )
        if not kind:
            self.session.fail(mistakes.no_fields(node, owner.type))
        if node.name.key not in kind.fields:
            self.session.fail(mistakes.unknown_field(node.name, kind.name.key, kind.fields))
        read = self.catalog.entries.read_field(owner, node.name.key, node.span)
        self.note_use(node.name, kind.fields[node.name.key].name, "field", read.type)
        return read

    def _owner_hint(self, node: tree.FieldAccess) -> Type | None:
        """In `shield.soak`, the field tells which kind's `shield` is meant."""
        if not isinstance(node.owner, tree.Name) or self.has_value(node.owner.key):
            return None
        kinds = self.catalog.declared.kinds
        fitting = [
            owner
            for owner in self.catalog.vocabulary.owners.get(node.owner.key, ())
            if owner.name in kinds and node.name.key in kinds[owner.name].fields
        ]
        return fitting[0] if len(fitting) == 1 else None

    def _conditional(self, node: tree.Conditional, hint: Type | None) -> Expr:
        condition = self.condition(node.condition)
        then, otherwise = self.alike([node.then, node.otherwise], hint)
        return Op("if", then.type, (condition, then, otherwise), node.span)
