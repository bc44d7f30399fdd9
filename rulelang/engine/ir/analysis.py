"""What can be asked about statements: their parts, what is live, and what they cost."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from attrs import evolve

from rulelang.engine.ir import operations
from rulelang.engine.ir.nodes import (
    Body,
    Branch,
    Call,
    Check,
    Draw,
    Loop,
    Repeat,
    Routine,
    Sample,
    Set,
    Statement,
    Stop,
    Tally,
    Tell,
)
from rulelang.program.nodes import Expr, Var
from rulelang.program.traversal import reads, substituted


def blocks_of(statement: Statement) -> tuple[Body, ...]:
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
        case Draw(args=exprs) | Tell(values=exprs):
            return exprs
    return ()


def targets_of(statement: Statement) -> tuple[Var, ...]:
    match statement:
        case Set(var=var) | Loop(item=Var() as var):
            return (var,)
        case Draw(targets=targets):
            return targets
    return ()


def all_reads(body: Sequence[Statement]) -> dict[Var, None]:
    return reads(*(expr for inner in statements_in(body) for expr in expressions_of(inner)))


def all_targets(body: Sequence[Statement]) -> dict[Var, None]:
    return {var: None for inner in statements_in(body) for var in targets_of(inner)}


def contains(body: Sequence[Statement], sort: type | tuple[type, ...]) -> bool:
    return any(isinstance(inner, sort) for inner in statements_in(body))


def live_before(body: Sequence[Statement], after: Iterable[Var], at_stop: set[Var]) -> set[Var]:
    """The values that may be read, from the start of `body`, before they are set again."""
    live = set(after)
    for statement in reversed(body):
        if isinstance(statement, Stop):
            live = set(at_stop)
        elif isinstance(statement, Branch):
            live = live_before(statement.then, live, at_stop) | live_before(
                statement.otherwise, live, at_stop
            )
        elif isinstance(statement, Loop):
            live |= live_before(statement.body, (), at_stop) - {statement.item}
        else:
            live.difference_update(targets_of(statement))
        live.update(reads(*expressions_of(statement)))
    return live


def live_at_stop(routine: Routine) -> set[Var]:
    return live_before(routine.finish, reads(*routine.results), set())


def fixed_ticks(body: Sequence[Statement]) -> int:
    """The most that one pass costs, leaving out loops and calls, which pay for themselves."""
    total = 0
    for statement in body:
        if not isinstance(statement, Tell):
            total += 1 + sum(map(operations.ticks, expressions_of(statement)))
        if isinstance(statement, Branch):
            total += max(fixed_ticks(statement.then), fixed_ticks(statement.otherwise))
        elif isinstance(statement, Draw):
            total += 12 + len(statement.args) + len(statement.targets)
    return total


def with_replacements(
    routine: Routine, expressions: Mapping[Expr, Expr], statements: Mapping[Statement, Body]
) -> Routine:
    """The routine with some expressions and statements, at any depth, replaced."""
    if not (expressions or statements):
        return routine
    return evolve(
        routine,
        body=_rewritten(routine.body, expressions, statements),
        finish=_rewritten(routine.finish, expressions, statements),
        results=tuple(substituted(result, expressions) for result in routine.results),
    )


def _rewritten(
    body: Body, expressions: Mapping[Expr, Expr], statements: Mapping[Statement, Body]
) -> Body:
    out: list[Statement] = []
    for statement in (new for old in body for new in statements.get(old, (old,))):
        exprs = tuple(substituted(expr, expressions) for expr in expressions_of(statement))
        blocks = [_rewritten(block, expressions, statements) for block in blocks_of(statement)]
        match statement:
            case Set(var):
                statement = Set(var, exprs[0])
            case Check():
                statement = Check(exprs[0])
            case Branch():
                statement = Branch(exprs[0], blocks[0], blocks[1])
            case Loop():
                statement = evolve(statement, over=exprs[0], body=blocks[0])
            case Sample() | Call() | Repeat() | Tally():
                statement = evolve(statement, args=exprs)
        out.append(statement)
    return tuple(out)
