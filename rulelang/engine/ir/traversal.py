"""The parts of each statement, and statements rebuilt from new parts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import assert_never

from attrs import evolve

from rulelang.engine.ir.nodes import (
    Barrier,
    Body,
    Branch,
    Check,
    Draw,
    Loop,
    Routine,
    Set,
    Statement,
    Stop,
    Tell,
)
from rulelang.program.nodes import Expr, Var
from rulelang.program.traversal import reads, substituted


def blocks_of(statement: Statement) -> tuple[Body, ...]:
    match statement:
        case Branch():
            return statement.then, statement.otherwise
        case Set() | Draw() | Stop() | Check() | Tell() | Barrier():
            return ()
        case Loop():
            return (statement.body,)
        case _:
            assert_never(statement)


def expressions_of(statement: Statement) -> tuple[Expr, ...]:
    """Its own, and not those of its blocks."""
    match statement:
        case Set():
            return (statement.value,)
        case Draw():
            return statement.args
        case Branch(condition=expr) | Check(test=expr) | Loop(over=expr):
            return (expr,)
        case Tell():
            return statement.values
        case Stop() | Barrier():
            return ()
        case _:
            assert_never(statement)


def targets_of(statement: Statement) -> tuple[Var, ...]:
    match statement:
        case Set():
            return (statement.var,)
        case Draw():
            return statement.targets
        case Branch() | Check() | Stop() | Tell() | Barrier():
            return ()
        case Loop():
            return (statement.item,) if statement.item else ()
        case _:
            assert_never(statement)


def rebuilt(statement: Statement, exprs: tuple[Expr, ...], blocks: Sequence[Body]) -> Statement:
    """With these in place of what `expressions_of` and `blocks_of` give."""
    match statement:
        case Set():
            return Set(statement.var, exprs[0])
        case Branch():
            return Branch(exprs[0], *blocks)
        case Loop():
            return Loop(statement.item, exprs[0], blocks[0], statement.span)
        case Check():
            return Check(*exprs)
        case Draw():
            return evolve(statement, args=exprs)
        case Tell():
            return Tell(statement.note, exprs)
        case Stop() | Barrier():
            return statement
        case _:
            assert_never(statement)


def map_blocks(statement: Statement, change: Callable[[Body], Body]) -> Statement:
    if not (blocks := blocks_of(statement)):
        return statement
    return rebuilt(statement, expressions_of(statement), [change(block) for block in blocks])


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
        if not expressions:
            return tuple(map_blocks(statement, rewritten) for statement in replaced)
        return tuple(
            rebuilt(each, changed(expressions_of(each)), [*map(rewritten, blocks_of(each))])
            for each in replaced
        )

    def changed(exprs: tuple[Expr, ...]) -> tuple[Expr, ...]:
        return tuple(substituted(expr, expressions) for expr in exprs)

    if not (expressions or statements):
        return routine
    body, finish = rewritten(routine.body), rewritten(routine.finish)
    return evolve(routine, body=body, finish=finish, results=changed(routine.results))
