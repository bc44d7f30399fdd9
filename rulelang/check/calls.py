"""Calls to formulas, tables and procedures. Built-in functions are in `functions`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulelang.check import functions, tables
from rulelang.check.mistakes import calls as mistakes
from rulelang.check.mistakes.lists import given_twice
from rulelang.program import types
from rulelang.program.nodes import Apply, Expr, Invoke, Role
from rulelang.program.types import Type
from rulelang.syntax import tree
from rulelang.syntax.commas import doubtful_numbers

if TYPE_CHECKING:
    from rulelang.check.scope import Scope


def call(scope: Scope, node: tree.Call, hint: Type | None) -> Expr:
    key, session = node.name.key, scope.session
    if is_procedure_call(scope, node):
        session.fail(
            mistakes.call_used_whole(node, scope.catalog.declared.procedures[key].ports.values())
        )
    # The file's own names win, so that a new built-in function never changes an old file.
    declared = scope.catalog.declared.functions.get(key)
    if not declared and key not in functions.BUILT_IN:
        session.fail(mistakes.unknown_function(node.name, scope, functions.BUILT_IN, node))
    is_built_in = not declared or (key == "roll" and _is_given_dice(scope, node))
    found = functions.check_call(scope, node, hint) if is_built_in else _own_call(scope, node)
    for number in doubtful_numbers(node):
        session.report(mistakes.comma_in_number(number))
    return found


def _own_call(scope: Scope, node: tree.Call) -> Expr:
    key = node.name.key
    declared = scope.catalog.declared.functions[key]
    scope.catalog.used.add(("function", key))
    parameters = declared.parameters if isinstance(declared, tree.Define) else ()
    functions.check_names(scope, node, [parameter.name.key for parameter in parameters or ()])
    if isinstance(declared, tree.Table):
        found = tables.lookup(scope, node, scope.catalog.table(key))
    else:
        found = _formula_call(scope, node, declared)
    role: Role = "table" if isinstance(declared, tree.Table) else "formula"
    scope.note_use(node.name, declared.name, role, found.type)
    return found


def _is_given_dice(scope: Scope, node: tree.Call) -> bool:
    """A table or formula may be called `roll`, and dice can still be rolled."""
    match node.arguments:
        case [only] if not isinstance(only, tree.Binding) and not scope.is_unclear(only):
            return scope.peek(only).form == "dice"
    return False


def _formula_call(scope: Scope, node: tree.Call, define: tree.Define) -> Expr:
    parameters = define.parameters or ()
    if len(node.arguments) != len(parameters):
        shape = ", ".join(parameter.name.spelling for parameter in parameters)
        scope.session.fail(mistakes.argument_count(node, f"{define.name.spelling}({shape})"))

    def argument(pair: tuple[tree.Slot, tree.Node]) -> Expr:
        parameter, value = pair
        if not parameter.type:
            return scope.check(value)
        wanted = scope.catalog.resolve_type(parameter.type)
        return scope.expect(value, wanted, f"`{parameter.name.spelling}`")

    args = scope.session.each(argument, zip(parameters, node.arguments, strict=True))
    formula = scope.catalog.formula(define, tuple(arg.type for arg in args), node.span)
    return Apply(formula.body.type, tuple(args), node.span, formula)


def is_procedure_call(scope: Scope, node: tree.Call) -> bool:
    named = all(isinstance(argument, tree.Binding) for argument in node.arguments)
    key = node.name.key
    return key in scope.catalog.declared.procedures and (named or key not in functions.BUILT_IN)


def procedure_call(scope: Scope, node: tree.Call, picked: tree.Name | None = None) -> Invoke:
    """`picked` is the field in `attack(...).taken`."""
    session = scope.session
    if not scope.may_roll:
        session.fail(mistakes.cannot_call_here(node.name))
    procedure = scope.catalog.procedure(node.name.key)
    scope.note_use(node.name, procedure.name, "procedure", None)
    inputs = {port.key: port for port in procedure.with_role("input", "track")}
    passed: list[str] = []
    if not all(isinstance(item, tree.Binding) for item in node.arguments):
        session.fail(mistakes.unnamed_argument(node, inputs))

    def argument(item: tree.Node) -> Expr:
        assert isinstance(item, tree.Binding)
        port = inputs.get(item.name.key)
        if not port:
            session.fail(mistakes.unknown_port(item.name, node.name, "input", inputs))
        if port.key in passed:
            session.fail(given_twice(item.name))
        passed.append(port.key)
        scope.note_use(item.name, port.name, port.role, port.type)
        return scope.expect(item.value, port.type, f"`{port.name.spelling}`")

    args = session.each(argument, node.arguments)
    missing = [
        port
        for port in inputs.values()
        if port.key not in passed and (port.role == "track" or not port.default)
    ]
    if missing:
        session.fail(mistakes.arguments_missing(node, missing, scope.has_value))
    result = types.NOTHING
    if picked:
        results = {port.key: port for port in procedure.with_role("output", "track")}
        if picked.key not in results:
            session.fail(mistakes.unknown_port(picked, node.name, "output", results))
        result = results[picked.key].type
    return Invoke(
        result, tuple(args), node.span, procedure, tuple(passed), picked.key if picked else ""
    )
