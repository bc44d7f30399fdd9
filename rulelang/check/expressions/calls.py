"""Calls to formulas, tables and procedures. Built-in functions are in `functions`."""

from functools import partial
from typing import NoReturn

from rulelang.check import messages
from rulelang.check.expressions import functions, missing_roll, percentages
from rulelang.check.expressions.checker import Checker
from rulelang.program import merged, types
from rulelang.program.nodes import Apply, Axis, Expr, Invoke, Lookup, Role, Table
from rulelang.program.types import Type
from rulelang.syntax import tree
from rulelang.syntax.commas import doubtful_numbers


def call(checker: Checker, node: tree.Call, hint: Type | None) -> Expr:
    key = node.name.key
    if is_procedure_call(checker, node):
        checker.fail(messages.calls.call_used_whole(node, checker.declared.procedures[key]))
    # The file's own names win, so that a new built-in function never changes an old file.
    declared = checker.declared.functions.get(key)
    if not declared and key not in functions.BUILT_IN:
        unknown_function(checker, node.name, node)
    is_built_in = not declared or (key == "roll" and _is_given_dice(checker, node))
    found = functions.check_call(checker, node, hint) if is_built_in else _own_call(checker, node)
    for number in doubtful_numbers(node):
        checker.context.report(messages.calls.comma_in_number(number))
    return found


def _own_call(checker: Checker, node: tree.Call) -> Expr:
    key = node.name.key
    declared = checker.declared.functions[key]
    checker.context.used.add(("function", key))
    parameters = declared.parameters if isinstance(declared, tree.Define) else ()
    functions.check_names(checker, node, [parameter.name.key for parameter in parameters or ()])
    if isinstance(declared, tree.Table):
        found = _lookup(checker, node, checker.symbols.table(key))
    else:
        found = _formula_call(checker, node, declared)
    role: Role = "table" if isinstance(declared, tree.Table) else "formula"
    checker.note_use(node.name, declared.name, role, found.type)
    return found


def _is_given_dice(checker: Checker, node: tree.Call) -> bool:
    """A table or formula may be called `roll`, and dice can still be rolled."""
    match node.arguments:
        case [only] if not isinstance(only, tree.Binding) and not checker.is_unclear(only):
            return checker.peek(only).form == "dice"
    return False


def _formula_call(checker: Checker, node: tree.Call, define: tree.Define) -> Expr:
    parameters = define.parameters or ()
    if len(node.arguments) != len(parameters):
        shape = ", ".join(parameter.name.spelling for parameter in parameters)
        checker.fail(messages.calls.argument_count(node, f"{define.name.spelling}({shape})"))

    def argument(pair: tuple[tree.Slot, tree.Node]) -> Expr:
        parameter, value = pair
        if not parameter.type:
            return checker.check(value)
        wanted = checker.symbols.resolve_type(parameter.type)
        return checker.expect(value, wanted, f"`{parameter.name.spelling}`")

    args = checker.context.each(argument, zip(parameters, node.arguments, strict=True))
    formula = checker.symbols.formula(define, tuple(arg.type for arg in args), node.span)
    return Apply(formula.body.type, tuple(args), node.span, formula)


def is_procedure_call(checker: Checker, node: tree.Call) -> bool:
    named = all(isinstance(argument, tree.Binding) for argument in node.arguments)
    key = node.name.key
    return key in checker.declared.procedures and (named or key not in functions.BUILT_IN)


def procedure_call(checker: Checker, node: tree.Call, picked: tree.Name | None = None) -> Invoke:
    """`picked` is the field in `attack(...).taken`."""
    if not checker.may_roll:
        checker.fail(messages.calls.cannot_call_here(node.name))
    if isinstance(checker.declared.procedures[node.name.key], merged.Battle):
        checker.fail(messages.battles.called(node.name))
    procedure = checker.symbols.procedure(node.name.key).procedure
    checker.note_use(node.name, procedure.name, "procedure", None)
    inputs = {port.key: port for port in procedure.with_role("input", "track")}
    passed: list[str] = []
    if not all(isinstance(item, tree.Binding) for item in node.arguments):
        checker.fail(messages.calls.unnamed_argument(node, inputs))

    def argument(item: tree.Node) -> Expr:
        assert isinstance(item, tree.Binding)
        port = inputs.get(item.name.key)
        if not port:
            checker.fail(messages.calls.unknown_port(item.name, node.name, "input", inputs))
        if port.key in passed:
            checker.fail(messages.lists.given_twice(item.name))
        passed.append(port.key)
        checker.note_use(item.name, port.name, port.role, port.type)
        return checker.expect(item.value, port.type, f"`{port.name.spelling}`")

    args = checker.context.each(argument, node.arguments)
    needed = (port for port in inputs.values() if port.role == "track" or not port.default)
    if missing := [port for port in needed if port.key not in passed]:
        checker.fail(messages.calls.arguments_missing(node, missing, checker.has_value))
    result, read = types.NOTHING, ""
    if picked:
        results = {port.key: port for port in procedure.with_role("output", "track")}
        if picked.key not in results:
            checker.fail(messages.calls.unknown_port(picked, node.name, "output", results))
        result, read = results[picked.key].type, picked.key
    return Invoke(result, tuple(args), node.span, procedure, tuple(passed), read)


def _lookup(checker: Checker, node: tree.Call, table: Table) -> Expr:
    if len(node.arguments) != len(table.axes):
        keys = "row, column" if len(table.axes) == 2 else "key"
        checker.fail(messages.calls.argument_count(node, f"{table.name.spelling}({keys})"))
    what = f"A key of `{table.name.spelling}`"

    def key(pair: tuple[tree.Node, Axis]) -> Expr:
        argument, axis = pair
        if not axis.keys:
            return checker.check(argument)
        found = checker.check(argument, axis.type)
        missing_roll.check_key(checker, argument, found, axis, table.name)
        percentages.check_key(checker, argument, found, table, axis)
        return checker.convert(found, axis.type, argument.span, what)

    args = checker.context.each(key, zip(node.arguments, table.axes, strict=True))
    return Lookup(table.type, tuple(args), node.span, table)


def unknown_function(checker: Checker, name: tree.Name, call: tree.Call | None = None) -> NoReturn:
    known = [*functions.BUILT_IN, *checker.declared.functions, *checker.declared.procedures]
    value_type = partial(checker.peek, name) if checker.has_value(name.key) else None
    is_type = name.key in checker.vocabulary.types
    checker.fail(messages.calls.unknown_function(name, known, call, is_type, value_type))
