"""Works out once what a loop or a fight would otherwise work out again and again.

Calls are remembered by their arguments. So whatever part of a pass doesn't read a changing value
becomes a call, and a total that is only added to gets what the call says was gained.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import takewhile

from attrs import evolve

from rulelang.diagnostics import Span
from rulelang.engine.ir import nodes as ir
from rulelang.engine.ir.effects import has_effect
from rulelang.engine.ir.liveness import live_at_stop, live_before, routine_of
from rulelang.engine.ir.nodes import Body, Routine, Statement
from rulelang.engine.ir.operations import can_fail
from rulelang.engine.ir.traversal import (
    all_reads,
    all_targets,
    map_blocks,
    statements_in,
    targets_of,
)
from rulelang.engine.ir.uses import Uses, totals_of
from rulelang.program.nodes import Comprehension, Const, Expr, Op, Var
from rulelang.program.traversal import reads, substituted
from rulelang.program.types import FLAG, WHOLE

#: Each split adds a level of calls when it runs.
_MOST_SPLITS = 4


def outline_loops(routine: Routine, uses: Uses) -> Routine:
    if not any(isinstance(statement, ir.Loop) for statement in uses.positions):
        return routine
    at_stop = live_at_stop(routine)
    plain = len(list(takewhile(lambda each: not has_effect([each], "draws"), routine.body)))
    later = Counter(var for each in statements_in(routine.body[plain:]) for var in targets_of(each))
    body = _loops(routine.body, at_stop, at_stop, later)
    return evolve(routine, body=tuple(_without_adding_to_zero(body)))


def outline_round(routine: Routine, uses: Uses) -> Routine:
    tracks = set(reads(*routine.results))
    splitter = _Splitter(routine.finish, tracks, routine.span)
    body = splitter.split(routine.body, tracks, None)
    return evolve(routine, body=body, finish=splitter.finish)


class _Splitter:
    def __init__(self, finish: Body, at_end: set[Var], span: Span) -> None:
        self.finish, self.at_end, self.span = finish, at_end, span

    def split(self, body: Body, changing: Iterable[Var], after: set[Var] | None) -> Body:
        """`after` is what may be read once the body is done, or None if the routine ends there."""
        unread, splits = set(changing), 0
        head: list[Statement] = []
        rest = list(reversed(body))
        while rest:
            newly_read = unread.intersection(_touched(rest[-1:])).difference(
                totals_of(rest[-1:], unread)
            )
            if newly_read and splits < _MOST_SPLITS and has_effect(head, "draws"):
                rest[-1] = _with_parts_moved_up(rest[-1], unread, head)
                # `symmetry` looks for a member that comes from a call.
                if _is_worth_a_call(head) or any(var.type.keys for var in newly_read):
                    head = self._as_call(head, tuple(reversed(rest)), unread, after)
                    splits += 1
            unread -= newly_read
            head.append(rest.pop())
        if unread.intersection(_touched(head)) and _is_worth_a_call(head):
            return tuple(self._as_call(head, (), unread, after))
        return tuple(head)

    def _as_call(
        self, head: Sequence[Statement], later: Body, unread: set[Var], after: set[Var] | None
    ) -> list[Statement]:
        # A bound that nothing later can break is tested now, so its value need not be carried.
        unsettled = unread.union(all_targets(later))
        finish = tuple(
            c
            for c in self.finish
            if isinstance(c, ir.Check) and unsettled.isdisjoint(reads(c.test))
        )
        self.finish = tuple(check for check in self.finish if check not in finish)
        at_stop = live_before(self.finish, self.at_end, set())
        live = live_before(later, at_stop if after is None else after, at_stop)
        stops = has_effect(head, "stops")
        results = [var for var in all_targets(head) if var in live or (stops and var in at_stop)]
        totals = [var for var in all_targets(head) if var in unread]
        body = [*(ir.Set(var, Const(WHOLE, 0)) for var in totals), *head]
        gains = {var: Var(WHOLE) for var in totals if var in results}
        following: list[Statement] = list(_added(gains, self.span))
        wanted_at_stop = live_before(finish, at_stop.intersection(results), set())
        if stops and (later or after is not None):
            results.append(went_on := Var(FLAG))
            body = [ir.Set(went_on, Const(FLAG, False)), *body, ir.Set(went_on, Const(FLAG, True))]
            following.append(ir.Branch(went_on, (), (ir.Stop(),)))
        needed = live_before(body, live_before(finish, results, set()), wanted_at_stop)
        parameters = tuple(var for var in _touched([*body, *finish]) if var in needed)
        routine = Routine(parameters, tuple(body), finish, tuple(results), self.span)
        targets = tuple(gains.get(var, var) for var in results)
        return [ir.Call(targets, parameters, self.span, routine), *following]


def _added(gains: dict[Var, Var], span: Span) -> Body:
    return tuple(
        ir.Set(var, ir.UncheckedAdd(WHOLE, (var, gain), span)) for var, gain in gains.items()
    )


def _without_adding_to_zero(body: Body) -> Iterator[Statement]:
    """A total that is still 0 becomes its gain, so the odds can hand a table on as it is."""
    zeros: set[Var] = set()
    for statement in body:
        match statement:
            case ir.Set(var, ir.UncheckedAdd(args=(total, gain))) if total in zeros:
                yield ir.Set(var, gain)
            case _:
                yield statement
        zeros.difference_update(all_targets([statement]))
        match statement:
            case ir.Set(var, Const(value=0)):
                zeros.add(var)


def _touched(body: Sequence[Statement]) -> dict[Var, None]:
    return all_reads(body) | all_targets(body)


def _is_worth_a_call(head: Sequence[Statement]) -> bool:
    """A lone draw at the end would only be handed back as it is."""
    return has_effect(head[:-1] if head and isinstance(head[-1], ir.Draw) else head, "draws")


def _with_parts_moved_up(
    statement: Statement, unread: set[Var], head: list[Statement]
) -> Statement:
    """Adds to the head whatever parts of an assignment's formula can be worked out there."""
    if not isinstance(statement, ir.Set):
        return statement
    moved: dict[Expr, Expr] = {}
    pending, known = [statement.value], all_targets(head)
    while pending:
        if not isinstance(part := pending.pop(), Op) or isinstance(part, Comprehension):
            continue
        read = reads(part)
        if not unread.isdisjoint(read) or can_fail(part):
            pending += part.args[:1] if part.name in ("if", "and", "or") else part.args
        elif part not in moved and not known.keys().isdisjoint(read):
            head.append(ir.Set(held := Var(part.type), part))
            moved[part] = held
    return ir.Set(statement.var, substituted(statement.value, moved))


def _loops(
    body: Sequence[Statement], after: set[Var], at_stop: set[Var], later: Counter[Var]
) -> Body:
    """`later` has how many statements set each value, from the first draw on."""
    if not any(isinstance(statement, ir.Loop) for statement in statements_in(body)):
        return tuple(body)
    out: list[Statement] = []
    live = after
    for statement in reversed(body):
        before = live_before([statement], live, at_stop)
        if not isinstance(statement, ir.Loop):
            out.append(
                map_blocks(statement, partial(_loops, after=live, at_stop=at_stop, later=later))
            )
        elif has_effect(statement.body, "draws"):
            out += reversed(_loop(statement, before | live, at_stop, later))
        else:
            out.append(statement)
        live = before
    return tuple(reversed(out))


def _loop(loop: ir.Loop, live: set[Var], at_stop: set[Var], later: Counter[Var]) -> Body:
    """`live` is what may be read after any one pass."""
    body, span = loop.body, loop.span
    carried = [var for var in all_targets(body) if var in live]
    totals = totals_of(body, carried)
    state = tuple(var for var in carried if var not in totals)
    own = Counter(var for each in statements_in(body) for var in targets_of(each))
    # With other values, it pays only if all situations start with the same ones.
    is_simple = all(own[var] == later[var] and not var.type.item for var in state)
    is_alike = not has_effect(body, "stops") and loop.item not in all_reads(body)
    if not (is_alike and totals and (not state or (len(totals) == 1 and is_simple))):
        if not any(isinstance(each, ir.Deal) for each in body):  # a deal is remembered as it is
            body = _Splitter((), at_stop, span).split(body, carried, live)
        return (evolve(loop, body=_loops(body, live, at_stop, Counter())),)
    # What a pass adds doesn't depend on the totals, so it is worked out once for each state.
    body = (*(ir.Set(var, Const(WHOLE, 0)) for var in totals), *body)
    one_pass = routine_of(body, (*totals, *state), span, *state)
    count = Op("length", WHOLE, (loop.over,), span) if loop.item else loop.over
    gains = {var: Var(WHOLE) for var in totals}
    args, kind = (count, *one_pass.parameters), ir.Iterate if state else ir.Repeat
    return (kind((*gains.values(), *state), args, span, one_pass), *_added(gains, span))
