"""Writes out each call that holds an open decision, since a chooser sees its callers' values."""

from collections.abc import Collection, Mapping
from itertools import takewhile

from attrs import define, evolve

from rulelang.engine.games.policy import Known
from rulelang.engine.ir import nodes as ir
from rulelang.engine.ir.effects import has_effect
from rulelang.engine.ir.liveness import live_before
from rulelang.engine.ir.nodes import Body, Routine, Statement
from rulelang.engine.ir.traversal import all_targets, map_blocks, renamed, statements_in
from rulelang.limits import Limits
from rulelang.program.decisions import Decision
from rulelang.program.nodes import Const, Expr, Var
from rulelang.program.traversal import reads, substituted
from rulelang.program.types import FLAG

#: The condition of a branch that stands for a call. A `stop` in it leaves only the branch.
INLINED = Const(FLAG, True)


@define(eq=False)
class Pause(ir.Tell):
    """Where a chooser may put another of the `options` in place of the usual one, in `pick`."""

    decision: Decision
    options: Var
    pick: Var
    #: What the callees' values were called. Any other is the top procedure's own.
    names: Mapping[Var, Known]


def inline(routine: Routine, tracks: Collection[Var], limits: Limits) -> Routine:
    """Afterwards no call has a decision, and each `Choose` is a `Pause`."""
    inliner = _Inliner(tracks, limits)
    return evolve(routine, body=inliner.frame(routine, set(reads(*routine.results)), {}, 0, ()))


class _Inliner:
    def __init__(self, tracks: Collection[Var], limits: Limits) -> None:
        self.tracks, self.limits, self.size = tracks, limits, 0

    def frame(
        self,
        routine: Routine,
        at_end: set[Var],
        names: Mapping[Var, Known],
        depth: int,
        items: tuple[Var, ...],
    ) -> Body:
        """`items` are those of the loops around it, which tell a reader which pass this is."""
        self.size += 10 * sum(1 for _ in statements_in(routine.body))
        self.limits.check("expansion", self.size)
        after: dict[Statement, set[Var]] = {}

        def note(statement: Statement, live: set[Var]) -> None:
            if isinstance(statement, ir.Call):
                after[statement] = live.difference(statement.targets)

        def block(body: Body, items: tuple[Var, ...]) -> Body:
            out: list[Statement] = []
            for each in body:
                if isinstance(each, ir.Choose):
                    out += _paused(each, names, items)
                elif isinstance(each, ir.Call) and has_effect([each], "barrier"):
                    out += self._call(each, after[each], names, depth + 1, items)
                else:
                    own = (each.item,) if isinstance(each, ir.Loop) and each.item else ()
                    out.append(map_blocks(each, lambda inner: block(inner, items + own)))  # noqa: B023
            return tuple(out)

        at_stop = live_before(routine.finish, at_end, set())
        live_before(routine.body, at_stop, at_stop, note)
        return block(routine.body, items)

    def _call(
        self,
        call: ir.Call,
        after: set[Var],
        names: Mapping[Var, Known],
        depth: int,
        items: tuple[Var, ...],
    ) -> Body:
        callee = call.routine
        changed = all_targets(callee.body)
        new: dict[Expr, Var] = {var: Var(var.type) for var in (*callee.parameters, *changed)}
        copies = []
        for var, arg in zip(callee.parameters, call.args, strict=True):
            # A copy beside its stale original would multiply the situations.
            is_free = var not in changed or (arg in self.tracks and arg not in after)
            if is_free and isinstance(arg, Var) and call.args.count(arg) == 1:
                new[var] = arg
            else:
                copies.append(ir.Set(new[var], arg))
        results = tuple(substituted(result, new) for result in callee.results)
        own = Routine(
            (), renamed(callee.body, new), renamed(callee.finish, new), results, call.span
        )
        inner = {new[var]: Known(var, depth) for var in (*changed, *callee.parameters)}
        body = self.frame(own, after.union(reads(*results)), {**names, **inner}, depth, items)
        head = tuple(takewhile(lambda each: not has_effect([each], "stops"), body))
        if any(isinstance(each, ir.Stop) for each in statements_in(body)):
            body = (*head, ir.Branch(INLINED, body[len(head) :]))
        pairs = [pair for pair in zip(call.targets, results, strict=True) if pair[0] is not pair[1]]
        # A result may be kept in what another is about to be put in.
        held = [Var(target.type) for target, _ in pairs]
        return (
            *copies,
            *body,
            *own.finish,
            *(ir.Set(var, result) for var, (_, result) in zip(held, pairs, strict=True)),
            *(ir.Set(target, var) for var, (target, _) in zip(held, pairs, strict=True)),
        )


def _paused(choose: ir.Choose, names: Mapping[Var, Known], items: tuple[Var, ...]) -> Body:
    (target,), (listed, usual) = choose.targets, choose.args
    options, pick = Var(listed.type), Var(target.type)
    pause = Pause(None, (options, pick, *items), choose.decision, options, pick, names)
    return ir.Set(options, listed), ir.Set(pick, usual), pause, ir.Set(target, pick)
