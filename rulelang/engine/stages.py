"""Cuts a routine into stages: a draw, and the pure code that runs until the next one."""

from collections.abc import Sequence

from attrs import Factory, define

from rulelang.check.checked import Branch, Const, Draw, Expr, Loop, Op, Set, Statement, Stop, Var
from rulelang.check.types import FLAG, WHOLE
from rulelang.diagnostics import Span
from rulelang.engine.routine import (
    Body,
    Routine,
    contains,
    expressions_of,
    fixed_ticks,
    live_at_stop,
    live_before,
    reads,
    statements_in,
)

#: Code this short is copied to each path that reaches it, which saves a stage.
_COPIED_TICKS = 40


@define(eq=False)
class Stage:
    span: Span
    draw: Draw | None = None
    #: Each path through it ends in a `Goto`.
    body: Body = ()
    #: What may be read from its start on.
    live: set[Var] = Factory(set)
    #: For the head of a loop, the stages of its body.
    looped: "list[Stage] | None" = None


@define(eq=False)
class Goto(Stop):
    """Hands the situation on to a stage, or with none, to the results."""

    stage: Stage | None = None


@define
class _Tail:
    """The code from some point on, and what it may read."""

    body: Body
    live: set[Var]


def cut_into_stages(routine: Routine, thresholds: dict[Draw, tuple[Expr, ...]]) -> list[Stage]:
    """The first stage has no draw and runs once. Each comes after all that lead to it."""
    cutter = _Cutter(routine, thresholds)
    start = cutter.cut(routine.body, cutter.ending)
    return [Stage(routine.span, None, start.body, start.live), *reversed(cutter.stages)]


class _Cutter:
    """Works backward, so that it always knows what the rest will read."""

    def __init__(self, routine: Routine, thresholds: dict[Draw, tuple[Expr, ...]]) -> None:
        self.span, self.thresholds = routine.span, thresholds
        self.stages: list[Stage] = []
        self.at_stop = live_at_stop(routine)
        self.ending = _Tail((*routine.finish, Goto()), self.at_stop)
        if contains(routine.body, Stop):
            self.ending = self._shared(self.ending)

    def cut(self, body: Sequence[Statement], tail: _Tail) -> _Tail:
        plain: list[Statement] = []
        for statement in reversed(body):
            if not contains([statement], (Draw, Stop)):
                plain.append(statement)
                continue
            tail, plain = self._after(plain[::-1], tail), []
            if isinstance(statement, Draw):
                asked = reads(*statement.args, *self.thresholds.get(statement, ()))
                live = tail.live.difference(statement.targets).union(asked)
                tail = self._start(Stage(statement.span, statement, tail.body, live))
            elif isinstance(statement, Branch):
                tail = self._branch(statement, tail)
            elif isinstance(statement, Loop):
                tail = self._loop(statement, tail)
            else:
                tail = self.ending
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

    def _branch(self, branch: Branch, tail: _Tail) -> _Tail:
        condition = reads(*expressions_of(branch))
        for block, is_then in ((branch.then, True), (branch.otherwise, False)):
            # `stop when ...` leaves the rest where it is, so many of them don't nest.
            other = branch.otherwise if is_then else branch.then
            if block and type(block[-1]) is Stop and not other:
                leaving = self.cut(block, tail)
                blocks = (leaving.body, ()) if is_then else ((), leaving.body)
                live = leaving.live.union(tail.live, condition)
                return _Tail((Branch(branch.condition, *blocks), *tail.body), live)
        tail = self._shared(tail)
        otherwise, then = self.cut(branch.otherwise, tail), self.cut(branch.then, tail)
        live = then.live.union(otherwise.live, condition)
        return _Tail((Branch(branch.condition, then.body, otherwise.body),), live)

    def _loop(self, loop: Loop, tail: _Tail) -> _Tail:
        """The count of passes is part of the situation, so the head can send it on or out."""
        span, done, over = loop.span, Var(WHOLE), Var(loop.over.type)
        leave = self._start(Stage(span, None, tail.body, tail.live))
        live = live_before(loop.body, (), self.at_stop).difference([loop.item])
        head = Stage(span, live=live.union(tail.live, (done, over)))
        outer, self.stages = self.stages, []
        body: list[Statement] = [Set(done, Op("+", WHOLE, (done, Const(WHOLE, 1)), span))]
        passes: Expr = over
        if loop.item:
            body.insert(0, Set(loop.item, Op("member_item", loop.item.type, (over, done), span)))
            passes = Op("length", WHOLE, (over,), span)
        inside = self.cut([*body, *loop.body], _Tail((Goto(stage=head),), head.live))
        head.body = (Branch(Op("<", FLAG, (done, passes), span), inside.body, leave.body),)
        head.looped, self.stages = self.stages[::-1], outer
        return self._after([Set(over, loop.over), Set(done, Const(WHOLE, 0))], self._start(head))
