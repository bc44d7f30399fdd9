"""Checks each declaration the first time that something needs it."""

from typing import Literal

from rulelang.check import messages
from rulelang.check.declarations import tables
from rulelang.check.declarations.entries import Entries
from rulelang.check.declarations.procedures import check_procedure
from rulelang.check.expressions import functions, slots
from rulelang.check.expressions.calls import unknown_function
from rulelang.check.expressions.dispatch import ExpressionChecker
from rulelang.check.resolution.context import Abandoned, Context
from rulelang.check.resolution.symbols import EntryField, SymbolTable
from rulelang.diagnostics import Span
from rulelang.program import types
from rulelang.program.declarations import Vocabulary
from rulelang.program.info import ProcedureInfo
from rulelang.program.merged import Battle, Declarations
from rulelang.program.nodes import Constant, Expr, Formula, Table, Var
from rulelang.program.types import Type
from rulelang.syntax import tree


class DeclarationChecker(SymbolTable):
    def __init__(self, declared: Declarations, vocabulary: Vocabulary, context: Context) -> None:
        super().__init__(declared, vocabulary, context)
        self.entries = Entries(self)

    def value(self, key: str) -> Constant:
        node = self.declared.values[key]

        def check() -> Constant:
            checker = ExpressionChecker(self)
            role: Literal["define", "option"]
            if isinstance(node, tree.Define):
                stated = slots.stated_type(checker, node, "")
                value = slots.first_value(checker, node.name, node.value, stated)
                value, role = slots.bounded_value(checker, node.name, node.type, value), "define"
            else:
                slot = self.options[key] = slots.check_slot(checker, node, "")
                if not slot.default:
                    self.context.fail(messages.declarations.option_needs_value(node.name))
                value, role = slot.bounded(slot.default), "option"
            constant = Constant(value.type, node.name.spelling, value, node.name.span, role)
            self.constants.append(constant)
            return constant

        return self.context.once(("value", key), node.name, check)

    def table(self, key: str) -> Table:
        node = self.declared.functions[key]
        assert isinstance(node, tree.Table)

        def check() -> Table:
            table = tables.check_table(ExpressionChecker(self), node)
            self.constants.append(table)
            return table

        return self.context.once(("function", key), node.name, check)

    def procedure(self, key: str) -> ProcedureInfo:
        node = self.declared.procedures[key]

        def check() -> ProcedureInfo:
            if isinstance(node, Battle):
                from rulelang.check.battles.battle import check_battle  # most files have none

                return check_battle(self, node)
            return check_procedure(self, node)

        return self.context.once(("procedure", key), node.name, check)

    def entry(self, kind: str, position: int) -> dict[str, EntryField]:
        return self.entries.entry(kind, position)

    def read_field(self, owner: Expr, key: str, span: Span) -> Expr:
        return self.entries.read_field(owner, key, span)

    def formula(self, node: tree.Define, given: tuple[Type, ...], call: Span | None) -> Formula:
        def check() -> Formula:
            checker, parameters = ExpressionChecker(self), []
            for parameter, found in zip(node.parameters or (), given, strict=True):
                name = parameter.name
                if name.key in checker.bound:
                    self.context.fail(messages.lists.given_twice(name))
                parameters.append(Var(found, name.spelling))
                value = slots.bounded_value(checker, name, parameter.type, parameters[-1])
                checker.bound[name.key] = name, value
            if node.type:
                body = checker.expect(node.value, self.resolve_type(node.type), "The result")
            else:
                body = checker.check(node.value)
            body = slots.bounded_value(checker, node.name, node.type, body)
            return self.measured(tuple(parameters), body, node.name.span)

        problems = self.context.problems
        reported = len(problems)
        try:
            return self.context.once(("function", node.name.key), node.name, check, given)
        except Abandoned:
            if call and any(not parameter.type for parameter in node.parameters or ()):
                noted = messages.declarations.in_formula_call
                problems[reported:] = [noted(p, node, given, call) for p in problems[reported:]]
            raise

    def check_function(self, key: str) -> None:
        """Checks as much as can be without a call, for those that have none."""
        node = self.declared.functions[key]
        if isinstance(node, tree.Table):
            self.table(key)
            return
        written = [parameter.type for parameter in node.parameters or ()]
        if all(written):
            self.formula(node, tuple(self.resolve_type(each) for each in written if each), None)
        elif ("function", key) not in self.context.used:
            self.context.once(("function", key), node.name, lambda: self._skim(node), "skimmed")

    def _skim(self, node: tree.Define) -> bool:
        """With no argument types there is no telling types, but names must still exist."""
        checker, parts = ExpressionChecker(self), list(tree.walk(node.value))
        known = {part.name.key for part in parts if isinstance(part, tree.Clause) and part.name}
        named = (tree.Call, tree.FieldAccess, tree.Binding)
        not_values = {id(part.name) for part in parts if isinstance(part, named)}
        checker.bound = {p.name.key: (p.name, Var(types.NOTHING)) for p in node.parameters or ()}
        for part in parts:
            if isinstance(part, tree.Call):
                if part.name.key in self.declared.functions:
                    self.check_function(part.name.key)
                elif part.name.key not in functions.BUILT_IN:
                    unknown_function(checker, part.name)
            elif isinstance(part, tree.Name) and id(part) not in not_values:
                is_known = part.key in known or checker.is_known(part.key)
                if not is_known and part.key not in self.vocabulary.types:
                    checker.fail_unknown(part, None)
        return True
