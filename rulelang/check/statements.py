"""The parts of checked statements."""

from collections.abc import Iterator, Sequence

from rulelang.check.checked import (
    Branch,
    Check,
    Draw,
    Expr,
    Loop,
    Set,
    Statement,
    Tell,
    Unpack,
    Var,
)


def blocks_of(statement: Statement) -> tuple[tuple[Statement, ...], ...]:
    if isinstance(statement, Branch):
        return statement.then, statement.otherwise
    return (statement.body,) if isinstance(statement, Loop) else ()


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
        case Set(value=expr) | Check(test=expr) | Branch(condition=expr) | Loop(over=expr):
            return (expr,)
        case Unpack(call=expr):
            return (expr,)
        case Draw(args=exprs) | Tell(values=exprs):
            return exprs
    return ()


def targets_of(statement: Statement) -> tuple[Var, ...]:
    match statement:
        case Set(var=var) | Loop(item=Var() as var):
            return (var,)
        case Unpack(targets=named):
            return tuple(named.values())
        case Draw(targets=targets):
            return targets
    return ()
