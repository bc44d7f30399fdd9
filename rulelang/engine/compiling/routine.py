"""A procedure lowered for the drivers, and what can be asked about its statements."""

from collections.abc import Iterable, Mapping, Sequence

from attrs import evolve, frozen

from rulelang.check.checked import (
    Branch,
    Check,
    Draw,
    Expr,
    Loop,
    Op,
    Set,
    Statement,
    Stop,
    Tell,
    Var,
    walk,
)
from rulelang.check.statements import blocks_of, expressions_of, statements_in, targets_of
from rulelang.check.types import Type
from rulelang.diagnostics import Span
from rulelang.engine.compiling import operations

Body = tuple[Statement, ...]
#: The type of what only the engine handles, such as a fixed roll.
OPAQUE = Type("opaque")


@frozen(eq=False)
class Routine:
    """Its expressions are folded and pure: every roll and call is a `Draw` of its own."""

    parameters: tuple[Var, ...]
    body: Body
    #: Runs last, even after a `stop`. It has no draws.
    finish: Body
    results: tuple[Expr, ...]
    span: Span


def reads(*exprs: Expr) -> dict[Var, None]:
    """The values that are read, as an ordered set. A comprehension's own don't count."""
    found: dict[Var, None] = {}
    own = set()
    for part in walk(*exprs):
        if isinstance(part, Var):
            found[part] = None
        elif isinstance(part, Op) and part.name == "build":
            own.update(part.data)
    return {var: None for var in found if var not in own} if own else found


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


def substituted(expr: Expr, replacements: Mapping[Expr, Expr]) -> Expr:
    if expr in replacements or not isinstance(expr, Op):
        return replacements.get(expr, expr)
    return evolve(expr, args=tuple(substituted(arg, replacements) for arg in expr.args))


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
            case Draw():
                statement = evolve(statement, args=exprs)
        out.append(statement)
    return tuple(out)
