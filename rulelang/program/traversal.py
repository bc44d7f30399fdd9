"""The parts of checked expressions and statements."""

from collections.abc import Iterator, Mapping, Sequence
from typing import assert_never

from attrs import fields

from rulelang.program import nodes
from rulelang.program.nodes import Const, Expr, Op, Statement, Var
from rulelang.program.opcodes import Opcode


def walk(*roots: Expr) -> Iterator[Expr]:
    pending = list(reversed(roots))
    while pending:
        expr = pending.pop()
        yield expr
        if isinstance(expr, Op):
            pending += reversed(expr.args)


def unwrapped(expr: Expr, *others: Opcode) -> Expr:
    """Without the conversions around it that only change its type, or these others."""
    while isinstance(expr, Op) and (expr.name == "same" or expr.name in others):
        expr = expr.args[0]
    return expr


def measure(expr: Expr) -> tuple[int, int]:
    """An expression's size and height, with the formulas that it uses written out."""
    if not isinstance(expr, Op):
        return 1, 0
    size, height = (
        (expr.formula.size, expr.formula.height) if isinstance(expr, nodes.Apply) else (0, 0)
    )
    for arg in expr.args:
        more, tall = measure(arg)
        size, height = size + more, max(height, tall)
    return size + 1, height + (expr.name != "same")


def reads(*exprs: Expr) -> dict[Var, None]:
    """The values that are read, as an ordered set. A comprehension's own don't count."""
    found: dict[Var, None] = {}
    own: set[Var | None] = set()
    for part in walk(*exprs):
        if isinstance(part, Var):
            found[part] = None
        elif isinstance(part, nodes.Comprehension):
            own.update(part.variables)
    return {var: None for var in found if var not in own} if own else found


def substituted(expr: Expr, replacements: Mapping[Expr, Expr]) -> Expr:
    if expr in replacements or not isinstance(expr, Op):
        return replacements.get(expr, expr)
    return expr.with_args(tuple(substituted(arg, replacements) for arg in expr.args))


def is_same(one: Expr, other: Expr) -> bool:
    if isinstance(one, Op) and isinstance(other, Op):
        shapes = [(op.name, len(op.args), attributes(op)) for op in (one, other)]
        return shapes[0] == shapes[1] and all(map(is_same, one.args, other.args))
    if isinstance(one, Const) and isinstance(other, Const):
        return bool(one.type == other.type and one.value == other.value)
    return one is other


def attributes(op: Op) -> tuple[object, ...]:
    """What tells it from another with the same opcode, type and operands."""
    shared = ("name", "type", "args", "span")
    return tuple(getattr(op, each.name) for each in fields(type(op)) if each.name not in shared)


def blocks_of(statement: Statement) -> tuple[tuple[Statement, ...], ...]:
    match statement:
        case nodes.Set() | nodes.Tell() | nodes.Check() | nodes.Unpack() | nodes.Stop():
            return ()
        case nodes.Branch():
            return statement.then, statement.otherwise
        case nodes.Loop():
            return (statement.body,)
        case _:
            assert_never(statement)


def statements_in(body: Sequence[Statement]) -> Iterator[Statement]:
    """At any depth, in the order written."""
    pending = list(reversed(body))
    while pending:
        statement = pending.pop()
        yield statement
        for block in reversed(blocks_of(statement)):
            pending += reversed(block)


def expressions_of(statement: Statement) -> tuple[Expr, ...]:
    """Its own, and not those of its blocks."""
    match statement:
        case (
            nodes.Set(value=expr)
            | nodes.Check(test=expr)
            | nodes.Branch(condition=expr)
            | nodes.Loop(over=expr)
        ):
            return (expr,)
        case nodes.Unpack():
            return (statement.call,)
        case nodes.Tell() | nodes.Stop():
            return ()
        case _:
            assert_never(statement)


def targets_of(statement: Statement) -> tuple[Var, ...]:
    match statement:
        case nodes.Set():
            return (statement.var,)
        case nodes.Tell() | nodes.Branch() | nodes.Check() | nodes.Stop():
            return ()
        case nodes.Loop():
            return (statement.item,) if statement.item else ()
        case nodes.Unpack():
            return tuple(statement.targets.values())
        case _:
            assert_never(statement)


def assigned_in(body: Sequence[Statement]) -> list[Var]:
    return [var for statement in statements_in(body) for var in targets_of(statement)]


def expressions_in(procedure: nodes.Procedure) -> Iterator[Expr]:
    for port in procedure.ports.values():
        yield from port.formulas
    yield from (ending.condition for ending in procedure.endings)
    for statement in statements_in(procedure.body):
        yield from expressions_of(statement)
