"""A book's declarations, each checked the first time that something needs it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

from attrs import evolve

from rulelang.check import functions, slots, tables
from rulelang.check.entries import Entries
from rulelang.check.mistakes import declarations as mistakes
from rulelang.check.mistakes.calls import unknown_function
from rulelang.check.mistakes.lists import given_twice
from rulelang.check.mistakes.values import unknown_name
from rulelang.check.procedures import ProcedureScope
from rulelang.check.scope import Scope
from rulelang.check.session import Abandoned, Session
from rulelang.diagnostics import Span
from rulelang.program import types
from rulelang.program.declarations import Vocabulary
from rulelang.program.merged import Declarations
from rulelang.program.nodes import Constant, Expr, Formula, Procedure, Slot, Table, Var
from rulelang.program.traversal import measure
from rulelang.program.types import Type
from rulelang.syntax import tree


def vocabulary_of(declared: Declarations) -> Vocabulary:
    named = {
        key: types.named("choice", key, node.members) for key, node in declared.choices.items()
    }
    for key, entries in declared.entries.items():
        named[key] = types.named("kind", key, tuple(entry.name for entry in entries.values()))
    owners: dict[str, list[Type]] = {}
    for owner in named.values():
        for member in owner.members:
            owners.setdefault(member.key, []).append(owner)
    return Vocabulary(named, owners)


class Catalog:
    def __init__(self, declared: Declarations, vocabulary: Vocabulary, session: Session) -> None:
        self.declared, self.vocabulary, self.session = declared, vocabulary, session
        self.entries = Entries(self)
        self.options: dict[str, Slot] = {}
        self.constants: list[Constant | Table] = []
        self.procedure_scopes: dict[str, ProcedureScope] = {}
        self.used: set[tuple[str, str]] = set()

    def resolve_type(self, written: tree.TypeName) -> Type:
        key = written.name.key
        if written.of and key in ("list", "dice"):
            found = Type("list" if key == "list" else "dice", self.resolve_type(written.of))
        else:
            known = types.BUILT_IN.get(key) or self.vocabulary.types.get(key)
            if written.of or not known:
                self.session.fail(mistakes.unknown_type(written, self))
            found = known
        for name in reversed(written.per):
            keys = self.vocabulary.types.get(name.key)
            if not keys:
                self.session.fail(mistakes.per_needs_choice(name, self.vocabulary.types))
            found = Type("per", found, keys)
            self.session.limit("nesting", found.depth, written.span)
            self.session.limit("list_length", _fixed_size(found), written.span)
        self.session.limit("nesting", found.depth, written.span)
        return found

    def current_type(self, kept: Type) -> Type:
        """A base's type, with the members that its choices and kinds have now."""
        if kept.is_named:
            return self.vocabulary.types[kept.name]
        item, keys = (part and self.current_type(part) for part in (kept.item, kept.keys))
        return evolve(kept, item=item, keys=keys)

    def value(self, key: str) -> Constant:
        node = self.declared.values[key]

        def check() -> Constant:
            scope = Scope(self)
            role: Literal["define", "option"]
            if isinstance(node, tree.Define):
                stated = slots.stated_type(scope, node, "")
                value = slots.first_value(scope, node.name, node.value, stated)
                value, role = slots.bounded_value(scope, node.name, node.type, value), "define"
            else:
                slot = self.options[key] = slots.check_slot(scope, node, "")
                if not slot.default:
                    self.session.fail(mistakes.option_needs_value(node.name))
                value, role = slot.bounded(slot.default), "option"
            constant = Constant(value.type, node.name.spelling, value, node.name.span, role)
            self.constants.append(constant)
            return constant

        return self.session.once(("value", key), node.name, check)

    def table(self, key: str) -> Table:
        node = self.declared.functions[key]
        assert isinstance(node, tree.Table)

        def check() -> Table:
            table = tables.check_table(Scope(self), node)
            self.constants.append(table)
            return table

        return self.session.once(("function", key), node.name, check)

    def procedure(self, key: str) -> Procedure:
        node = self.declared.procedures[key]

        def check() -> Procedure:
            scope = self.procedure_scopes[key] = ProcedureScope(self, node)
            return scope.check_procedure()

        return self.session.once(("procedure", key), node.name, check)

    def formula(self, node: tree.Define, given: tuple[Type, ...], call: Span | None) -> Formula:
        """The formula as it is for arguments of these types."""

        def check() -> Formula:
            scope, parameters = Scope(self), []
            for parameter, found in zip(node.parameters or (), given, strict=True):
                name = parameter.name
                if name.key in scope.bound:
                    self.session.fail(given_twice(name))
                parameters.append(Var(found, name.spelling))
                value = slots.bounded_value(scope, name, parameter.type, parameters[-1])
                scope.bound[name.key] = name, value
            if node.type:
                body = scope.expect(node.value, self.resolve_type(node.type), "The result")
            else:
                body = scope.check(node.value)
            body = slots.bounded_value(scope, node.name, node.type, body)
            return self.measured(tuple(parameters), body, node.name.span)

        untyped = call and any(not parameter.type for parameter in node.parameters or ())
        explain = self._with_call_note(check, node, given, call) if call and untyped else check
        return self.session.once(("function", node.name.key), node.name, explain, given)

    def check_function(self, key: str) -> None:
        """Checks as much as can be without a call, for those that have none."""
        node = self.declared.functions[key]
        if isinstance(node, tree.Table):
            self.table(key)
            return
        written = [parameter.type for parameter in node.parameters or ()]
        if all(written):
            self.formula(node, tuple(self.resolve_type(each) for each in written if each), None)
        elif ("function", key) not in self.used:
            self.session.once(("function", key), node.name, lambda: self._skim(node), "skimmed")

    def measured(self, parameters: tuple[Var, ...], body: Expr, span: Span) -> Formula:
        size, height = measure(body)
        self.session.limit("expansion", size, span)
        self.session.limit("depth", height, span)
        return Formula(parameters, body, size, height)

    def _with_call_note(
        self, check: Callable[[], Formula], node: tree.Define, given: tuple[Type, ...], call: Span
    ) -> Callable[[], Formula]:
        def noted() -> Formula:
            problems = self.session.problems
            reported = len(problems)
            try:
                return check()
            except Abandoned:
                problems[reported:] = [
                    mistakes.in_formula_call(problem, node, given, call)
                    for problem in problems[reported:]
                ]
                raise

        return noted

    def _skim(self, node: tree.Define) -> bool:
        """With no argument types there is no telling types, but names must still exist."""
        scope, parts = Scope(self), list(tree.walk(node.value))
        known = {parameter.name.key for parameter in node.parameters or ()}
        known |= {part.name.key for part in parts if isinstance(part, tree.Clause) and part.name}
        named = (tree.Call, tree.FieldAccess, tree.Binding)
        not_values = {id(part.name) for part in parts if isinstance(part, named)}
        vocabulary = self.vocabulary
        scope.bound = {p.name.key: (p.name, Var(types.NOTHING)) for p in node.parameters or ()}
        for part in parts:
            if isinstance(part, tree.Call):
                if part.name.key in self.declared.functions:
                    self.check_function(part.name.key)
                elif part.name.key not in functions.BUILT_IN:
                    self.session.fail(unknown_function(part.name, scope, functions.BUILT_IN))
            elif isinstance(part, tree.Name) and id(part) not in not_values:
                shelves = (known, self.declared.values, vocabulary.owners, vocabulary.types)
                if not any(part.key in shelf for shelf in shelves):
                    self.session.fail(unknown_name(part, None, scope))
        return True


def _fixed_size(found: Type) -> int:
    return len(found.keys.members) * _fixed_size(found.inner) if found.keys else 1
