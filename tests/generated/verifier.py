"""Checks that a routine is well formed, and that a pass kept to the rules in `ir/effects.py`."""

from collections.abc import Iterator
from typing import assert_never

from rulelang.diagnostics import Span
from rulelang.engine.ir.effects import has_effect
from rulelang.engine.ir.nodes import (
    Body,
    Branch,
    Check,
    Choose,
    Contest,
    Deal,
    Draw,
    Given,
    Invocation,
    Loop,
    Repeat,
    Routine,
    Sample,
    Set,
    Split,
    Statement,
    Stop,
    Tell,
)
from rulelang.engine.ir.operations import operation
from rulelang.engine.ir.printer import listing
from rulelang.engine.ir.traversal import expressions_of, statements_in, targets_of
from rulelang.program.nodes import Constant, Op
from rulelang.program.traversal import reads, walk
from rulelang.program.types import FLAG, WHOLE, fits


class InvalidRoutine(AssertionError):
    """A mistake in the engine, and never in the rules."""


def verify(routine: Routine, before: Routine | None = None) -> None:
    """`before` is the routine that a pass made it from."""
    problems = list(_problems(routine))
    if before:
        old, new = _draws_between_barriers(before.body), _draws_between_barriers(routine.body)
        if len(old) != len(new) or not all(map(set.issuperset, old, new)):
            problems.append("a barrier is gone, or a draw has crossed one")
        if _own_barriers(before) != _own_barriers(routine):
            problems.append("a barrier has moved into a call")
    if problems:
        raise InvalidRoutine(f"{'; '.join(problems)}\n{listing(routine)}")


def _problems(routine: Routine) -> Iterator[str]:
    if has_effect(routine.finish, "draws", "stops"):
        yield "the finish draws or stops"
    known = set(routine.parameters)
    for statement in statements_in(routine.body + routine.finish):
        exprs = expressions_of(statement)
        if not all(_has_meaning(part) for part in walk(*exprs)):
            yield "an expression isn't folded and pure"
        if not known.issuperset(reads(*exprs)):
            yield "a value is read before anything sets it"
        if not _fits_together(statement):
            yield f"the parts of a {type(statement).__name__} don't fit"
        known.update(targets_of(statement))
        if isinstance(statement, Invocation):
            yield from _problems(statement.routine)


def _has_meaning(expr) -> bool:
    """Whether code can be written for it. Folding and lowering rewrite all else."""
    try:
        return bool(operation(expr)) if isinstance(expr, Op) else not isinstance(expr, Constant)
    except KeyError:
        return False


def _fits_together(statement: Statement) -> bool:
    match statement:
        case Set(var, value):
            return fits(value.type, var.type)
        case Branch(condition):
            return condition.type == FLAG
        case Loop(item, over):
            return over.type.is_sequence if item else over.type == WHOLE
        case Sample(targets, args):
            return len(targets) == len(args) == 1
        case Split(targets, args):
            return len(targets) == 1 and statement.below < len(args)
        case Choose(targets, (options, usual)):
            return options.type.is_sequence and fits(usual.type, targets[0].type)
        case Deal(targets):
            return len(targets) == {"hand": 1, "face": 2, "die": 3}[statement.kind]
        case Invocation(targets, args, _, callee):
            extra = len(args) - len(callee.parameters)
            if isinstance(statement, Given):
                return extra + len(targets) == len(callee.results)
            own = 2 if isinstance(statement, Contest) else isinstance(statement, Repeat)
            return extra == own and len(targets) == len(callee.results)
        case Check() | Stop() | Tell():
            return True
        case _:
            assert_never(statement)


def _own_barriers(routine: Routine) -> int:
    return sum(isinstance(statement, Choose) for statement in statements_in(routine.body))


def _draws_between_barriers(body: Body) -> list[set[Span]]:
    """Each by its place in the rules, with calls written out."""
    found: list[set[Span]] = [set()]
    for statement in statements_in(body):
        if isinstance(statement, Invocation):
            first, *rest = _draws_between_barriers(statement.routine.body)
            found[-1:] = found[-1] | first, *rest
        elif isinstance(statement, Choose):
            found.append(set())
        elif isinstance(statement, Draw):
            found[-1].add(statement.span)
    return found
