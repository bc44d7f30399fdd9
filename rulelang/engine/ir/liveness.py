"""Which values may still be read at each point."""

from collections.abc import Callable, Iterable, Sequence
from typing import assert_never

from rulelang.diagnostics import Span
from rulelang.engine.ir import nodes as ir
from rulelang.engine.ir.nodes import Body, Routine, Statement
from rulelang.engine.ir.traversal import all_reads, all_targets, expressions_of, targets_of
from rulelang.program.nodes import Var
from rulelang.program.traversal import reads

#: Is shown a statement, and what may be read after it. That set goes on changing.
Visitor = Callable[[Statement, set[Var]], None]


def live_before(
    body: Sequence[Statement], after: Iterable[Var], at_stop: set[Var], visit: Visitor | None = None
) -> set[Var]:
    """The values that may be read, from the start of `body`, before they are set again."""
    live = set(after)
    for statement in reversed(body):
        if visit:
            visit(statement, live)
        match statement:
            case ir.Set() | ir.Draw() | ir.Check() | ir.Tell():
                live.difference_update(targets_of(statement))
            case ir.Branch():
                otherwise = live_before(statement.otherwise, live, at_stop, visit)
                live = live_before(statement.then, live, at_stop, visit) | otherwise
            case ir.Loop():
                live |= live_before(statement.body, (), at_stop) - {statement.item}
                if visit:
                    live_before(statement.body, live, at_stop, visit)
            case ir.Stop():
                live = set(at_stop)
            case _:
                assert_never(statement)
        live.update(reads(*expressions_of(statement)))
    return live


def live_at_stop(routine: Routine) -> set[Var]:
    return live_before(routine.finish, reads(*routine.results), set())


def routine_of(body: Body, results: tuple[Var, ...], span: Span, *last: Var) -> Routine:
    """Its parameters are the values that it needs, and then the `last` ones."""
    needed = live_before(body, results, set(results)).difference(last)
    parameters = (var for var in all_reads(body) | all_targets(body) if var in needed)
    return Routine((*parameters, *last), body, (), results, span)
