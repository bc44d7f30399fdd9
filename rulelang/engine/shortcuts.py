"""Rewrites that leave a routine's odds as they are, and make them much cheaper to work out."""

from collections import Counter
from collections.abc import Iterable, Sequence

from attrs import evolve

from rulelang.check.checked import (
    Branch,
    Check,
    Const,
    Draw,
    Expr,
    Loop,
    Op,
    Set,
    Statement,
    Stop,
    Var,
    walk,
)
from rulelang.check.types import FLAG, WHOLE
from rulelang.diagnostics import Span
from rulelang.engine.routine import (
    Body,
    Routine,
    all_reads,
    all_targets,
    blocks_of,
    contains,
    expressions_of,
    live_at_stop,
    live_before,
    reads,
    statements_in,
    targets_of,
)

#: Each split adds a level of calls when it runs.
_MOST_SPLITS = 6


def speed_up_loops(routine: Routine) -> Routine:
    at_stop = live_at_stop(routine)
    return evolve(routine, body=_loops(routine.body, at_stop, at_stop))


def split_round(routine: Routine, tracks: Iterable[Var]) -> Routine:
    """Makes a call of each start of the round that a track doesn't affect.

    Calls are remembered by their arguments, so an attack that only ends in `hp -= taken` is worked
    out once, and not for every number of hit points.
    """
    unseen, splits = set(tracks), 0
    body: list[Statement] = []
    rest = list(reversed(routine.body))
    while rest:
        touched = unseen & _touched(rest[-1:])
        if touched and splits < _MOST_SPLITS and _is_worth_a_call(body):
            later = tuple(reversed(rest))
            # A bound that nothing later can break is tested now, so its value need not be carried.
            changing = unseen | set(all_targets(later))
            now = tuple(
                c
                for c in routine.finish
                if isinstance(c, Check) and changing.isdisjoint(reads(c.test))
            )
            routine = evolve(routine, finish=tuple(c for c in routine.finish if c not in now))
            at_stop = live_at_stop(routine)
            live = live_before(later, at_stop, at_stop)
            body = list(_as_call(body, now, live, at_stop, routine.span))
            splits += 1
        unseen -= touched
        body.append(rest.pop())
    return evolve(routine, body=tuple(body))


def _touched(body: Sequence[Statement]) -> set[Var]:
    return {*all_reads(body), *all_targets(body)}


def _is_worth_a_call(body: Sequence[Statement]) -> bool:
    """A lone draw at the end would only be handed back as it is."""
    return contains(body[:-1], Draw) or (
        not isinstance(body[-1], Draw) and contains(body, Draw) if body else False
    )


def _as_call(
    body: Sequence[Statement], finish: Body, live: set[Var], at_stop: set[Var], span: Span
) -> Body:
    stops = contains(body, Stop)
    results = [var for var in all_targets(body) if var in live or (stops and var in at_stop)]
    after: Body = ()
    if stops:
        results.append(went_on := Var(FLAG))
        body = (Set(went_on, Const(FLAG, False)), *body, Set(went_on, Const(FLAG, True)))
        after = (Branch(went_on, (), (Stop(),)),)
    ending = live_before(finish, (), set())
    needed = live_before(body, {*results, *ending}, {*ending, *(at_stop & set(results))})
    parameters = tuple(
        var for var in {**all_reads([*body, *finish]), **all_targets(body)} if var in needed
    )
    routine = Routine(parameters, tuple(body), finish, tuple(results), span)
    return (Draw(tuple(results), "call", parameters, span, routine), *after)


def _loops(body: Sequence[Statement], after: set[Var], at_stop: set[Var]) -> Body:
    if not contains(body, Loop):
        return tuple(body)
    out: list[Statement] = []
    live = after
    for statement in reversed(body):
        before = live_before([statement], live, at_stop)
        if isinstance(statement, Branch):
            then, otherwise = (_loops(block, live, at_stop) for block in blocks_of(statement))
            out.append(Branch(statement.condition, then, otherwise))
        elif isinstance(statement, Loop) and contains(statement.body, Draw):
            out += reversed(_loop(statement, before | live, at_stop))
        else:
            out.append(statement)
        live = before
    return tuple(reversed(out))


def _loop(loop: Loop, live: set[Var], at_stop: set[Var]) -> Body:
    """`live` is what may be read after any one pass."""
    carried = [var for var in all_targets(loop.body) if var in live]
    if _only_adds(loop, carried):
        # Each pass adds the same odds to the totals, so one pass is worked out and then repeated.
        body = (*(Set(var, Const(WHOLE, 0)) for var in carried), *loop.body)
        needed = live_before(body, carried, set())
        parameters = tuple(var for var in all_reads(body) if var in needed)
        one_pass = Routine(parameters, body, (), tuple(carried), loop.span)
        count = Op("length", WHOLE, (loop.over,), loop.span) if loop.item else loop.over
        gains = tuple(Var(WHOLE) for _ in carried)
        totals = (
            Set(v, Op("+", WHOLE, (v, gain), loop.span))
            for v, gain in zip(carried, gains, strict=True)
        )
        return (Draw(gains, "repeat", (count, *parameters), loop.span, one_pass), *totals)
    cut = next((n for n, inner in enumerate(loop.body) if _touched([inner]) & set(carried)), 0)
    head, tail = loop.body[:cut], loop.body[cut:]
    if _is_worth_a_call(head):
        head = _as_call(head, (), live_before(tail, live, at_stop), at_stop, loop.span)
    return (evolve(loop, body=_loops((*head, *tail), live, at_stop)),)


def _only_adds(loop: Loop, carried: list[Var]) -> bool:
    if not carried or contains(loop.body, Stop) or any(var.type != WHOLE for var in carried):
        return False
    statements = list(statements_in(loop.body))
    uses = Counter(part for inner in statements for part in walk(*expressions_of(inner)))
    for inner in statements:
        for var in set(targets_of(inner)).intersection(carried):
            if not (isinstance(inner, Set) and _is_term_of(var, inner.value)):
                return False
            uses[var] -= 1
    return not any(uses[var] for var in (*carried, loop.item) if var)


def _is_term_of(var: Var, expr: Expr) -> bool:
    if isinstance(expr, Op) and expr.name in ("+", "-"):
        return any(_is_term_of(var, arg) for arg in expr.args[: 2 if expr.name == "+" else 1])
    return expr is var
