"""Rewrites a routine's sources, and all that reads them, as `Fold` statements."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import assert_never

from rulelang.engine.ir.effects import has_effect
from rulelang.engine.ir.liveness import live_at_stop, live_before
from rulelang.engine.ir.nodes import (
    Body,
    Branch,
    Check,
    Draw,
    Loop,
    Routine,
    Sample,
    Set,
    Statement,
    Stop,
    Tell,
    UncheckedAdd,
)
from rulelang.engine.ir.operations import can_fail
from rulelang.engine.ir.traversal import (
    all_reads,
    all_targets,
    blocks_of,
    expressions_of,
    map_expressions,
    rebuilt,
    statements_in,
)
from rulelang.engine.ir.uses import Uses, totals_of
from rulelang.engine.passes.fusion.views import MOST_PARTS, NO, ZERO, Reader, size, with_own_names
from rulelang.program.nodes import Const, Expr, Op, Var
from rulelang.program.traversal import reads, substituted, walk
from rulelang.program.types import FLAG, WHOLE

#: Each is compared with the others, so this bounds the time that a file takes to compile.
_MOST_SOURCES = 100
_NEVER_ADD_DICE = frozenset(
    {"for_rolls", "dice", "add_dice", "reroll", "explode", "keep_highest", "keep_lowest"}
)


class Finder(Reader):
    def __init__(self, routine: Routine, uses: Uses, held: set[Statement]) -> None:
        super().__init__(held)
        self.uses, self.at_stop = uses, live_at_stop(routine)
        #: For a branch or loop, the values that it sets and that may be read after it.
        self._set_for_later: dict[Statement, set[Var]] = {}
        live_before(routine.body, self.at_stop, self.at_stop, self._note_live)

    def _note_live(self, statement: Statement, live: set[Var]) -> None:
        if blocks_of(statement):
            self._set_for_later[statement] = live.intersection(all_targets([statement]))

    def copies(self, values: Iterable[Expr], out: list[Statement]) -> dict[Expr, Expr]:
        """Keeps the values that may change, for something that will be worked out later."""
        changing = [var for var in reads(*values) if len(self.uses.setters.get(var, ())) > 1]
        copies = {var: Var(var.type) for var in changing}
        out += (Set(copy, var) for var, copy in copies.items())
        return dict(copies.items())

    def block(self, body: Body, outer: Mapping[Expr, Expr], live: set[Var]) -> Body:
        """`outer` has the view that each name stands for."""
        views, empty, before, self._out = dict(outer), set[Var](), self._out, []
        for statement in body:
            self._statement(statement, views, empty)
            empty.difference_update(all_targets([statement]))
            match statement:
                case Set(var, Const(value=())):
                    empty.add(var)
        self._write_out([var for var in views if var in live and var not in outer], views)
        made, self._out = tuple(self._out), before
        return made

    def _write_out(self, names: Iterable[Expr], views: dict[Expr, Expr]) -> None:
        for var in names:
            if isinstance(var, Var) and var in views:
                self._out.append(Set(var, self._value(views.pop(var), {}, True)))

    def _statement(self, statement: Statement, views: dict[Expr, Expr], empty: set[Var]) -> None:
        exprs = [substituted(expr, views) if views else expr for expr in expressions_of(statement)]
        blocks = blocks_of(statement)
        match statement:
            case Loop():
                return self._loop(statement, views, empty)
            case Sample((var,), _, span, "rolls") if self._is_source(statement, var):
                dice = self._named(self._value(exprs[0], {}, True))
                views[var] = pool = Var(var.type)
                if _has_one_size(exprs[0]):
                    self.sized[pool] = dice
                self.sources[pool] = statement
                rolled = Sample((pool,), (dice,), span, "rolls")
                self._fold((pool,), (rolled,), (pool,), span, is_source=True)
                return None
            case Set(var) if var not in self.at_stop and size(exprs[0]) <= MOST_PARTS:
                exprs[0] = self._list(exprs[0], {}, True)
                if self._is_lazy(exprs[0]):
                    self._go_through(exprs[0])
                    copies = self.copies(exprs, self._out)
                    views[var] = with_own_names(substituted(exprs[0], copies))
                    return None
            case Branch():
                exprs[0] = self._value(exprs[0], {}, True)
                live = self._set_for_later[statement]
                self._write_out([var for var in all_targets([statement]) if var in live], views)
                blocks = tuple(self.block(block, views, live) for block in blocks)
            case Set() | Draw() | Check() | Stop() | Tell():
                pass
            case _:
                assert_never(statement)
        values = tuple(self._value(expr, {}, True) for expr in exprs)
        for var in all_targets([statement]):
            views.pop(var, None)
        return self._out.append(rebuilt(statement, values, blocks))

    def _is_source(self, statement: Statement, var: Var) -> bool:
        is_free = statement not in self.held and var not in self.at_stop
        return is_free and len(self.sources) < _MOST_SOURCES

    def _loop(self, written: Loop, views: dict[Expr, Expr], empty: set[Var]) -> None:
        live, span = self._set_for_later[written], written.span
        over = self._list(substituted(written.over, views), {}, True)
        grown = next((var for var in _appended(written) if var in live), None)
        if not grown or not self._is_source(written, grown):
            grown = None
        self._write_out([var for var in all_targets([written]) if var is not grown], views)
        so_far = views.pop(grown, None) if grown else None
        bound: dict[Var, Expr | None] = dict.fromkeys(all_targets([written]))
        bound.update({written.item: over} if written.item else {})
        body = written.body
        if not views.keys().isdisjoint(all_reads(body)):
            body = map_expressions(body, lambda e: self._value(substituted(e, views), bound, False))
        loop = Loop(written.item, over, body, span)
        is_lazy = not self.sources.keys().isdisjoint(all_reads([loop]))
        if not is_lazy and not grown:
            self._note_anew(loop, live)
            inside = self.block(body, {}, live | live_before(body, (), self.at_stop))
            return self._out.append(Loop(loop.item, over, inside, span))
        # Its list is worked out as it goes, so it mustn't see what the body changes.
        changed = [var for var in reads(over) if var in bound]
        loop.over = over = substituted(over, self.copies(changed, self._out))
        stops = has_effect(body, "stops")
        if stops:
            self._go_through(over)
        carried = live_before(body, (), set()) - {loop.item}
        wanted = live | self.at_stop if stops else live
        kept = [var for var in all_targets(body) if var in wanted and var is not grown]
        totals = totals_of(body, kept)
        made = [Var(var.type) for var in (grown, *kept) if var]
        if grown:
            self.sources[made[0]] = written
            if not so_far and grown not in empty:
                self._out.append(Set(so_far := Var(grown.type), grown))
            views[grown] = Op("join", grown.type, (so_far, made[0]), span) if so_far else made[0]
        halted = self._fold(
            tuple(made),
            (*(Set(var, ZERO) for var in totals), loop),
            tuple(var for var in (grown, *kept) if var),
            span,
            is_source=bool(grown),
            is_ordered=stops or bool({*kept, *carried & bound.keys()} - {*totals, grown}),
        )
        if halted:
            self._out.append(Check(Op("unless_failed", FLAG, (halted, NO), span)))
        for var, result in zip(kept, made[bool(grown) :], strict=True):
            self._out.append(
                Set(var, UncheckedAdd(WHOLE, (var, result), span) if var in totals else result)
            )
        if halted and stops:
            self._out.append(Branch(halted, (Stop(),)))
        return None

    def _note_anew(self, loop: Loop, live: set[Var]) -> None:
        """For a loop whose statements have been made again."""
        if not all(s in self._set_for_later for s in statements_in(loop.body) if blocks_of(s)):
            live_before([loop], live, self.at_stop, self._note_live)

    def _go_through(self, view: Expr) -> None:
        """A list fails where it is made, however little of it is read."""
        is_list = view.type.form == "list"  # anything else reads a source only if that is held
        if is_list and isinstance(view, Op) and can_fail(view) and self._is_lazy(view):
            loop = Loop(Var(view.type.inner), view, (), view.span)
            halted = self._fold((), (loop,), (), view.span)
            assert halted
            self._out.append(Check(Op("unless_failed", FLAG, (halted, NO), view.span)))


def _has_one_size(dice: Expr) -> bool:
    """Whether it is plain that no die in the pool adds another."""
    if isinstance(dice, Op) and dice.name in _NEVER_ADD_DICE:
        return all(_has_one_size(arg) for arg in dice.args if arg.type.form == "dice")
    return isinstance(dice, Const) and dice.value.fewest == dice.value.members


def _appended(loop: Loop) -> list[Var]:
    """The lists that a loop adds to, and never reads or otherwise sets."""
    inside = list(statements_in([loop]))
    if has_effect(loop.body, "stops"):
        return []
    appends = Counter(each.var for each in inside if isinstance(each, Set) and is_append(each))
    if not appends:
        return []
    read = Counter(walk(*(expr for each in inside for expr in expressions_of(each))))
    made = Counter(var for each in inside if not blocks_of(each) for var in all_targets([each]))
    return [var for var, count in appends.items() if read[var] == made[var] == count]


def is_append(statement: Set) -> bool:
    value = statement.value
    return isinstance(value, Op) and value.name == "join" and value.args[0] is statement.var
