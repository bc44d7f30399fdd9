"""The parts of each statement, and statements rebuilt from new parts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, assert_never

from attrs import evolve

from rulelang.engine.ir import nodes as ir
from rulelang.engine.ir.nodes import Body, Routine, Statement
from rulelang.program.nodes import Expr, Var
from rulelang.program.traversal import reads, substituted


def blocks_of(statement: Statement) -> tuple[Body, ...]:
    match statement:
        case ir.Branch():
            return statement.then, statement.otherwise
        case ir.Set() | ir.Draw() | ir.Stop() | ir.Check() | ir.Tell():
            return ()
        case ir.Loop():
            return (statement.body,)
        case _:
            assert_never(statement)


def expressions_of(statement: Statement) -> tuple[Expr, ...]:
    """Its own, and not those of its blocks."""
    match statement:
        case ir.Set():
            return (statement.value,)
        case ir.Draw():
            return statement.args
        case ir.Branch(condition=expr) | ir.Check(test=expr) | ir.Loop(over=expr):
            return (expr,)
        case ir.Tell():
            return statement.values
        case ir.Stop():
            return ()
        case _:
            assert_never(statement)


def targets_of(statement: Statement) -> tuple[Var, ...]:
    match statement:
        case ir.Set():
            return (statement.var,)
        case ir.Draw():
            return statement.targets
        case ir.Branch() | ir.Check() | ir.Stop() | ir.Tell():
            return ()
        case ir.Loop():
            return (statement.item,) if statement.item else ()
        case _:
            assert_never(statement)


def rebuilt(statement: Statement, exprs: tuple[Expr, ...], blocks: Sequence[Body]) -> Statement:
    """With these in place of what `expressions_of` and `blocks_of` give."""
    match statement:
        case ir.Set():
            return ir.Set(statement.var, exprs[0])
        case ir.Branch():
            return ir.Branch(exprs[0], *blocks)
        case ir.Loop():
            return ir.Loop(statement.item, exprs[0], blocks[0], statement.span)
        case ir.Check():
            return ir.Check(*exprs)
        case ir.Draw():
            return evolve(statement, args=exprs)
        case ir.Tell():
            return ir.Tell(statement.note, exprs)
        case ir.Stop():
            return statement
        case _:
            assert_never(statement)


def map_blocks(statement: Statement, change: Callable[[Body], Body]) -> Statement:
    if not (blocks := blocks_of(statement)):
        return statement
    return rebuilt(statement, expressions_of(statement), [change(block) for block in blocks])


def map_expressions(body: Sequence[Statement], change: Callable[[Expr], Expr]) -> Body:
    """At any depth, in the order written."""
    return tuple(
        rebuilt(
            statement,
            tuple(map(change, expressions_of(statement))),
            [map_expressions(block, change) for block in blocks_of(statement)],
        )
        for statement in body
    )


def renamed(body: Sequence[Statement], names: Mapping[Any, Any]) -> Body:
    """A copy with some expressions replaced. A value that it sets may only get a new name."""
    made = map_expressions(body, lambda expr: substituted(expr, names))
    for each in statements_in(made):
        if isinstance(each, ir.Set):
            each.var = names.get(each.var, each.var)
        elif isinstance(each, ir.Loop):
            each.item = names.get(each.item, each.item)
        elif isinstance(each, ir.Draw):
            each.targets = tuple(names.get(var, var) for var in each.targets)
    return made


def statements_in(body: Sequence[Statement]) -> Iterator[Statement]:
    """At any depth, in the order written."""
    pending = list(reversed(body))
    while pending:
        statement = pending.pop()
        yield statement
        for block in blocks_of(statement)[::-1]:
            pending += reversed(block)


def all_reads(body: Sequence[Statement]) -> dict[Var, None]:
    return reads(*(expr for inner in statements_in(body) for expr in expressions_of(inner)))


def all_targets(body: Sequence[Statement]) -> dict[Var, None]:
    return {var: None for inner in statements_in(body) for var in targets_of(inner)}


def with_replacements(
    routine: Routine, expressions: Mapping[Expr, Expr], statements: Mapping[Statement, Body]
) -> Routine:
    """The routine with some expressions and statements, at any depth, replaced."""

    def rewritten(body: Body) -> Body:
        replaced = (new for old in body for new in statements.get(old, (old,)))
        return tuple(map_blocks(statement, rewritten) for statement in replaced)

    if statements:
        routine = evolve(routine, body=rewritten(routine.body), finish=rewritten(routine.finish))
    if expressions:
        body, finish = (renamed(part, expressions) for part in (routine.body, routine.finish))
        results = tuple(substituted(result, expressions) for result in routine.results)
        routine = evolve(routine, body=body, finish=finish, results=results)
    return routine
