"""Cuts a routine into stages: a draw, and the pure code that runs until the next one."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, takewhile
from typing import assert_never

from attrs import Factory, define

from rulelang.diagnostics import Span
from rulelang.engine.ir import nodes as ir
from rulelang.engine.ir.effects import fixed_ticks, has_effect
from rulelang.engine.ir.liveness import live_at_stop, live_before
from rulelang.engine.ir.nodes import AnyDraw, Body, Loop, Routine, Statement
from rulelang.engine.ir.traversal import all_targets, expressions_of, statements_in, targets_of
from rulelang.program.nodes import Const, Expr, Op, Var
from rulelang.program.traversal import reads
from rulelang.program.types import FLAG, WHOLE

#: Code this short is copied to each path that reaches it, which saves a stage.
_COPIED_TICKS = 40


@define(eq=False)
class Stage:
    span: Span
    draw: AnyDraw | None = None
    #: Each path through it ends in a `Goto`.
    body: Body = ()
    #: What may be read from its start on.
    live: set[Var] = Factory(set)
    #: For the head of a loop, the stages of its body.
    looped: "list[Stage] | None" = None
    #: If all situations make the same passes: the loop, and the stage that takes them after it.
    in_step: "tuple[Loop, Stage] | None" = None


@define(eq=False)
class Goto(ir.Stop):
    """Hands the situation on to a stage, or with none, to the results."""

    stage: Stage | None = None


@define
class _Tail:
    """The code from some point on, and what it may read."""

    body: Body
    live: set[Var]


def cut_into_stages(routine: Routine) -> list[Stage]:
    """The first stage has no draw and runs once. Each comes after all that lead to it."""
    cutter = _Cutter(routine)
    start = cutter.cut(routine.body, cutter.ending)
    return [Stage(routine.span, None, start.body, start.live), *reversed(cutter.stages)]


def values_carried(routine: Routine) -> int:
    """Roughly how many values wait across each draw and loop, in all. The code grows with that."""
    statements = list(statements_in(routine.body + routine.finish))
    passed = [0, *accumulate(isinstance(statement, ir.Draw | ir.Loop) for statement in statements)]
    first: dict[Var, int] = {}
    last = dict.fromkeys(reads(*routine.results), passed[-1])
    for count, statement in zip(passed, statements, strict=False):
        for var in targets_of(statement):
            first.setdefault(var, count)
        for var in reads(*expressions_of(statement)):
            last[var] = max(count, last.get(var, 0))
    return sum(max(0, count - first.get(var, 0)) for var, count in last.items())


class _Cutter:
    """Works backward, so that it always knows what the rest will read."""

    def __init__(self, routine: Routine) -> None:
        self.span = routine.span
        self.stages: list[Stage] = []
        self.at_stop = live_at_stop(routine)
        start = takewhile(
            lambda statement: not has_effect([statement], "draws", "stops"), routine.body
        )
        #: The values that may differ between situations.
        self.varying = all_targets(routine.body[len(list(start)) :])
        self.setters = Counter(var for s in statements_in(routine.body) for var in targets_of(s))
        self.ending = _Tail((*routine.finish, Goto()), self.at_stop)
        if has_effect(routine.body, "stops"):
            self.ending = self._shared(self.ending)

    def cut(self, body: Sequence[Statement], tail: _Tail) -> _Tail:
        plain: list[Statement] = []
        for statement in reversed(body):
            if not has_effect([statement], "draws", "stops"):
                plain.append(statement)
                continue
            tail, plain = self._after(plain[::-1], tail), []
            match statement:
                case ir.Draw():
                    live = tail.live.difference(statement.targets).union(reads(*statement.args))
                    tail = self._start(Stage(statement.span, statement, tail.body, live))
                case ir.Branch():
                    tail = self._branch(statement, tail)
                case ir.Loop():
                    is_alike = self.varying.keys().isdisjoint(reads(statement.over))
                    is_alike &= not statement.item or self.setters[statement.item] == 1
                    tail = (self._loop_in_step if is_alike else self._loop)(statement, tail)
                case ir.Stop():
                    tail = self.ending
                case ir.Set() | ir.Check() | ir.Tell():
                    raise AssertionError("it neither draws nor stops")
                case _:
                    assert_never(statement)
        return self._after(plain[::-1], tail)

    def _after(self, plain: Sequence[Statement], tail: _Tail) -> _Tail:
        return _Tail((*plain, *tail.body), live_before(plain, tail.live, self.at_stop))

    def _start(self, stage: Stage) -> _Tail:
        self.stages.append(stage)
        return _Tail((Goto(stage=stage),), stage.live)

    def _shared(self, tail: _Tail) -> _Tail:
        """The tail, in a form that several paths can end with."""
        statements = list(statements_in(tail.body))
        if len(statements) <= 8 and fixed_ticks(tail.body) <= _COPIED_TICKS:
            return tail
        return self._start(Stage(self.span, None, tail.body, tail.live))

    def _branch(self, branch: ir.Branch, tail: _Tail) -> _Tail:
        condition = reads(*expressions_of(branch))
        for block, is_then in ((branch.then, True), (branch.otherwise, False)):
            # `stop when ...` leaves the rest where it is, so many of them don't nest.
            other = branch.otherwise if is_then else branch.then
            if block and type(block[-1]) is ir.Stop and not other:
                leaving = self.cut(block, tail)
                blocks = (leaving.body, ()) if is_then else ((), leaving.body)
                live = leaving.live.union(tail.live, condition)
                return _Tail((ir.Branch(branch.condition, *blocks), *tail.body), live)
        tail = self._shared(tail)
        otherwise, then = self.cut(branch.otherwise, tail), self.cut(branch.then, tail)
        live = then.live.union(otherwise.live, condition)
        return _Tail((ir.Branch(branch.condition, then.body, otherwise.body),), live)

    def _loop_in_step(self, loop: ir.Loop, tail: _Tail) -> _Tail:
        """The table goes round as a whole, so no situation needs a count of its own."""
        live = live_before(loop.body, (), self.at_stop).union(tail.live, reads(loop.over))
        leave = Stage(loop.span, None, tail.body, live)
        head = Stage(loop.span, live=live, in_step=(loop, leave))
        outer, self.stages = [*self.stages, leave], []
        head.body = self.cut(loop.body, _Tail((Goto(stage=head),), live)).body
        if isinstance(first := head.body[0], Goto) and first.stage and first.stage.looped is None:
            head.draw, head.body, head.span = first.stage.draw, first.stage.body, first.stage.span
            self.stages.remove(first.stage)
        head.looped, self.stages = self.stages[::-1], outer
        return self._start(head)

    def _loop(self, loop: ir.Loop, tail: _Tail) -> _Tail:
        """The count of passes is part of the situation, so the head can send it on or out."""
        span, done, over = loop.span, Var(WHOLE), Var(loop.over.type)
        leave = self._start(Stage(span, None, tail.body, tail.live))
        live = live_before(loop.body, (), self.at_stop).difference([loop.item])
        head = Stage(span, live=live.union(tail.live, (done, over)))
        outer, self.stages = self.stages, []
        body: list[Statement] = [ir.Set(done, Op("+", WHOLE, (done, Const(WHOLE, 1)), span))]
        passes: Expr = over
        if loop.item:
            body.insert(0, ir.Set(loop.item, Op("member_item", loop.item.type, (over, done), span)))
            passes = Op("length", WHOLE, (over,), span)
        inside = self.cut([*body, *loop.body], _Tail((Goto(stage=head),), head.live))
        head.body = (ir.Branch(Op("<", FLAG, (done, passes), span), inside.body, leave.body),)
        head.looped, self.stages = self.stages[::-1], outer
        return self._after(
            [ir.Set(over, loop.over), ir.Set(done, Const(WHOLE, 0))], self._start(head)
        )
