"""Turns each fold into statements that run as its sources make their items."""

from collections.abc import Callable, Sequence
from typing import Literal

from rulelang.diagnostics import Span
from rulelang.engine.ir.effects import has_effect, may_fail
from rulelang.engine.ir.liveness import routine_of
from rulelang.engine.ir.nodes import (
    OPAQUE,
    Attempt,
    Body,
    Branch,
    InSet,
    Loop,
    Sample,
    Set,
    Statement,
    Stop,
    UncheckedAdd,
)
from rulelang.engine.ir.operations import can_fail
from rulelang.engine.ir.traversal import (
    all_reads,
    all_targets,
    expressions_of,
    map_blocks,
    renamed,
    statements_in,
)
from rulelang.engine.passes.fusion.views import NO, ONE, REDUCTIONS, ZERO, Fold, is_filter, offset
from rulelang.program.nodes import Comprehension, Const, Expr, Op, Var
from rulelang.program.opcodes import Opcode
from rulelang.program.traversal import reads, substituted, walk
from rulelang.program.types import FLAG, WHOLE, Type, list_of

#: "listed": the few dice that are kept, all at once. "summed": in no order, for totals alone.
#: "highest" and "lowest": face by face from that end. "paired": die by die, all pools in step.
Way = Literal["listed", "summed", "highest", "lowest", "paired"]
COSTS: dict[Way, int] = {"listed": 0, "summed": 0, "highest": 10, "lowest": 11, "paired": 25}
#: Wraps one of a fold's steps.
Guard = Callable[[Body], Body]
NOTHING = Const(OPAQUE, None)


class Unsuitable(Exception):
    """The dice can't come this way."""


class Source:
    def __init__(self, made: Statement, list_type: Type, span: Span) -> None:
        self.made = made
        draws = (each.span for each in statements_in([made]) if isinstance(each, Sample))
        self.span = next(draws, span)
        #: The pool, if its items are dice that can be dealt; and the end that its list starts from.
        self.dice: Expr | None = made.args[0] if isinstance(made, Sample) else None
        self.order = "highest" if self.dice else ""
        self.item, self.count = Var(list_type.inner), Var(WHOLE)
        #: What runs for each item, with the guard of the fold that it is for.
        self.steps: list[tuple[Body, Guard]] = []
        self.is_ordered = False
        #: If it is read by position: its last few items, and how many it has had.
        self.window: list[Var] = []
        self.seen = Var(WHOLE)


class Stream:
    def __init__(self, folds: Sequence[Fold], way: Way) -> None:
        self.way, self.cost, self.span = way, COSTS[way], folds[0].span
        self.is_by_face = way in ("highest", "lowest")
        self.sources: dict[Expr, Source] = {}
        self.results: list[Var] = []
        # The parts of the routine, in order. `each` runs for each face or position, which is `key`.
        self.first: list[Statement] = []
        self.before: list[Statement] = []
        self.each: list[Statement] = []
        self.after: list[Statement] = []
        self.last: list[Statement] = []
        #: The other faces or positions that `each` is wanted for.
        self.keys: list[Expr] = []
        self.guard: Guard = tuple
        self.folds = [(fold, self._inlined(fold)) for fold in folds]
        self.key = Var(next(iter(self.sources)).type.inner if self.is_by_face else WHOLE)

    def _inlined(self, fold: Fold) -> tuple[Statement, Var | None]:
        """Starts its own values. It gives its last statement, and its flag if it may halt."""
        routine = fold.routine
        own = {var: Var(var.type, var.name) for var in all_targets(routine.body)}
        given = dict(zip(routine.parameters, fold.args, strict=True))
        self.first += (Set(own[var], arg) for var, arg in given.items() if var in own)
        results = [own[var] for var in routine.results if isinstance(var, Var)]
        names = dict[Expr, Expr]([*given.items(), *own.items()])
        if fold.is_source:
            names[routine.results[0]] = fold.targets[0]
        *start, reader = renamed(routine.body, names)
        self.first += start
        if fold.is_source:
            self.sources[fold.targets[0]] = Source(reader, results.pop(0).type, fold.span)
        self.results += results
        if not fold.halts or (fold.is_certain and not has_effect([reader], "stops")):
            return reader, None
        if not fold.is_certain:
            # Catching a fixed roll's failure would hide it, and a list can't be half made.
            if fold.is_source or any(arg.type == OPAQUE for arg in fold.args):
                raise Unsuitable
            # What it had found when it failed would depend on the way.
            unset = tuple(Set(var, NOTHING) for var in results[:-1])
            self.last.append(Branch(self._op("has_failed", FLAG, results[-1]), unset))
        return reader, results[-1]

    def _guard(self, halted: Var) -> Guard:
        """After a `stop`, or a failure that may not be real, the fold does nothing more."""

        def marked(body: Body) -> Body:
            stop = (Set(halted, Const(FLAG, True)), Stop())
            blocks = (stop if isinstance(s, Stop) else (map_blocks(s, marked),) for s in body)
            return tuple(statement for block in blocks for statement in block)

        def guard(body: Body) -> Body:
            if has_effect(body, "stops") or any(map(may_fail, statements_in(body))):
                results = (*(v for v in all_targets(body) if v in all_targets(self.first)), halted)
                routine = routine_of((Set(halted, NO), *marked(body)), results, self.span)
                body = (Attempt(results, routine.parameters, self.span, routine),)
            return (Branch(halted, (), body),)

        return guard

    def _op(self, name: Opcode, found: Type, *args: Expr) -> Op:
        return Op(name, found, args, self.span)

    def _state(self, start: Expr, found: Type | None = None) -> Var:
        self.first.append(Set(var := Var(found or start.type), start))
        return var

    def _counted(self, var: Var) -> Set:
        return Set(var, UncheckedAdd(WHOLE, (var, ONE), self.span))

    def _is_lazy(self, *body: Statement) -> bool:
        return not self.sources.keys().isdisjoint(all_reads(body))

    def _reduce(self, result: Var, op: Expr) -> None:
        if not isinstance(op, Op) or op.name not in REDUCTIONS:
            self.first.append(Set(result, Const(op.type, ())))
            return self._collect(result, op)
        name, listed = op.name, op.args[0]
        item = Var(listed.type.inner)
        is_total = name in ("sum", "length")
        self.first.append(Set(total := result if is_total else Var(WHOLE), ZERO))
        step: Body = (self._counted(total),)
        final: Expr = total
        if name == "sum":
            step = (Set(total, Op("+", op.type, (total, item), op.span)),)
        elif name == "item":
            at = op.args[1]
            if can_fail(at):
                raise Unsuitable
            found, is_there = self._state(NOTHING, op.type), self._op("==", FLAG, total, at)
            is_open = self._op(
                "or", FLAG, self._op("not", FLAG, is_there), self._op("<", FLAG, at, ONE)
            )
            step = (Branch(is_open, (*step, Branch(is_there, (Set(found, item),)))),)
            final = self._op("if", op.type, is_open, self._missing(op, total), found)
        elif name != "length":
            # A count can be summed, but a flag makes fewer situations.
            self.cost += 4 * (self.way == "summed")
            step = step if self.way == "summed" else (Set(total, ONE),)
            step = (Branch(item, step) if name == "any" else Branch(item, (), step),)
            final = self._op(">" if name == "any" else "==", FLAG, total, ZERO)
        if not is_total:
            self.first.append(Set(result, NOTHING))
            self.after[:0] = self.guard((Set(result, final),))
        return self._fuse(Loop(item, listed, step, op.span), name == "item")

    def _missing(self, item: Op, size: Var) -> Op:
        """Fails as reading that position does in a list of this size."""
        return item.with_args((self._op("range", list_of(WHOLE), ONE, size), item.args[1]))

    def _collect(self, held: Var, view: Expr) -> None:
        item = Var(view.type.inner)
        alone = self._op("list", view.type, item)
        grown = self._op("join", view.type, held, alone)
        match view:
            case Op("highest" | "lowest" as end, _, (inner, n)) if plain_count(n) == 1:
                self.cost += 2 * (self._direction(inner) != end)
                best = self._op("member_item", item.type, held, ZERO)
                is_first = self._op("==", FLAG, self._op("length", WHOLE, held), ZERO)
                is_better = self._op(">" if end == "highest" else "<", FLAG, item, best)
                kept = Branch(self._op("or", FLAG, is_first, is_better), (Set(held, alone),))
                self._fuse(Loop(item, inner, (kept,), self.span), False)
            case Op("highest" | "lowest" as end, _, (inner, n)) if self._direction(inner) != end:
                self.cost += 15
                step = Set(held, view.with_args((grown, n)))
                self._fuse(Loop(item, inner, (step,), self.span), False)
            case _:
                self._fuse(Loop(item, view, (Set(held, grown),), self.span), True)

    def _direction(self, view: Expr) -> str:
        """The end from which the view's items are sure to come, if any."""
        if source := self.sources.get(view):
            if not source.dice or self.way == "summed":
                return ""
            return self.way if self.is_by_face else source.order
        match view:
            case Comprehension() if is_filter(view):
                return self._direction(view.args[0])
            case Op(name="without" | "highest" | "lowest", args=(inner, _)):
                return self._direction(inner) if view.name in ("without", self.way) else ""
            case Op(name="join") if self.is_by_face:
                return self.way if {*map(self._direction, view.args)} == {self.way} else ""
        return ""

    def _fuse(self, loop: Loop, is_ordered: bool) -> None:
        """Has the loop's body run for each item of its view, as that is made."""
        item, view, body, span = loop.item, loop.over, loop.body, loop.span
        assert item
        if source := self.sources.get(view):
            if is_ordered and source.dice and self._direction(view) != (source.order or None):
                raise Unsuitable
            source.is_ordered |= is_ordered
            is_face = bool(source.dice) and self.is_by_face
            body = renamed(body, {item: self.key if is_face else source.item})
            source.steps.append((self._with_runs(body, is_face), self.guard))
        elif self.sources.keys().isdisjoint(reads(view)):
            self._fuse_keyed(item, loop, is_ordered)
        elif isinstance(view, Comprehension):
            self._fuse(_as_loops(view, item, body), is_ordered)
        elif isinstance(view, Op) and view.name == "join":
            left, right = (Loop(item, part, renamed(body, {}), span) for part in view.args)
            is_lazy = [self._is_lazy(Set(item, part)) for part in view.args]
            if (is_ordered and all(is_lazy)) or self._is_lazy(*body):
                raise Unsuitable
            self.before += () if is_lazy[0] else self.guard((left,))
            self.after[:0] = () if is_lazy[1] else self.guard((right,))
            for part in (part for part, lazy in zip((left, right), is_lazy, strict=True) if lazy):
                self._fuse(part, is_ordered)
        elif isinstance(view, Op) and view.name == "without":
            kept = self._state(Const(FLAG, True))
            test = self._op("and", FLAG, kept, self._op("==", FLAG, item, view.args[1]))
            step = Branch(test, (Set(kept, NO),), body)
            self._fuse(Loop(item, view.args[0], (step,), span), is_ordered)
        elif isinstance(view, Op) and self._direction(view.args[0]) == view.name:
            seen = self._state(ZERO)
            step = Branch(self._op("<", FLAG, seen, view.args[1]), (self._counted(seen), *body))
            self._fuse(Loop(item, view.args[0], (step,), span), False)
        else:
            assert isinstance(view, Op) and view.name in ("highest", "lowest")
            if self._is_lazy(*body):
                raise Unsuitable
            held = self._state(Const(view.type, ()))
            self.after[:0] = self.guard((Loop(item, held, body, span),))
            self._collect(held, view)

    def _fuse_keyed(self, item: Var, loop: Loop, is_ordered: bool) -> None:
        """For a loop over faces or positions, whose body reads the sources at each."""
        keys, (low, high) = loop.over, ends_of(loop.over)
        if can_fail(keys):
            raise Unsuitable
        if self.way == "paired" and isinstance(low, Const) and high:
            body, ahead = self._with_items(item, loop.body, low.value)
            self.keys.append(self._op("+", WHOLE, high, ahead))
            test = self._op("between", FLAG, item, low, high)
            self.each.append(Set(item, self._op("-", WHOLE, self.key, ahead)))
            self.each.append(Branch(test, self.guard(body)))
            return
        if not self.is_by_face or (is_ordered and not (low and self.way == "lowest")):
            raise Unsuitable
        body = self.guard(self._with_runs(renamed(loop.body, {item: self.key}), True))
        self.keys.append(keys)
        if isinstance(keys, Const) and len(members := frozenset(keys.value)) == len(keys.value):
            self.each.append(Branch(InSet(FLAG, (self.key,), self.span, members), body))
        else:
            matching = Branch(self._op("==", FLAG, item, self.key), body)
            self.each.append(Loop(item, keys, (matching,), loop.span))

    def _with_runs(self, body: Body, is_face: bool) -> Body:
        """Fills in how many dice of each source show the face."""
        found: dict[Expr, Expr] = {}
        for op in ops_in(body) if is_face else ():
            run = op.args[0] if op.name == "length" else op
            if isinstance(run, Op) and run.name == "run" and run.args[0] is self.key:
                source = self.sources[run.args[1]]
                if source.dice:
                    alike = run.with_args((self.key, source.count))
                    found[op] = alike if run is op else source.count
        return self._without_sources(body, found)

    def _with_items(self, position: Var, body: Body, low: int) -> tuple[Body, Const]:
        """Fills in each source's items near the position. It says how far ahead they must be."""
        read = {}
        for op in ops_in(body):
            if op.name == "item" and op.args[0] in self.sources:
                at = offset(op.args[1])
                if not at or at[0] is not position or low + at[1] < 1:
                    raise Unsuitable
                read[op] = at[1]
        ahead, found = max(0, *read.values(), 0), dict[Expr, Expr]()
        for op, by in read.items():
            source = self.sources[op.args[0]]
            while len(source.window) <= ahead - by:
                source.window.append(self._state(NOTHING, op.type))
            is_there = self._op("<=", FLAG, op.args[1], source.seen)
            missing = self._missing(op, source.seen)
            found[op] = self._op("if", op.type, is_there, source.window[ahead - by], missing)
        return self._without_sources(body, found), Const(WHOLE, ahead)

    def _without_sources(self, body: Body, found: dict[Expr, Expr]) -> Body:
        body = renamed(body, found) if found else body
        if self._is_lazy(*body):
            raise Unsuitable
        return body


def _as_loops(view: Comprehension, item: Var, body: Body) -> Loop:
    """A loop over a comprehension, as one over the comprehension's first list."""
    names: dict[Expr, Var] = {var: Var(var.type) for var in view.variables if var}
    *clauses, value = (substituted(arg, names) for arg in view.args)
    body = with_value(item, value, body)
    for var, clause in zip(reversed(view.variables), reversed(clauses), strict=True):
        body = (Loop(names[var], clause, body, view.span) if var else Branch(clause, body),)
    assert isinstance(body[0], Loop)
    return body[0]


def ends_of(keys: Expr) -> tuple[Expr, Expr] | tuple[None, None]:
    """For a list that counts up by ones."""
    match keys:
        case Op(name="range", args=(low, high)):
            return low, high
        case Const(value=(int() as start, *_)):
            if keys.value == tuple(range(start, start + len(keys.value))):
                return Const(WHOLE, start), Const(WHOLE, keys.value[-1])
    return None, None


def with_value(item: Var, value: Expr, body: Body) -> Body:
    return (Set(item, value), *body) if isinstance(value, Op) else renamed(body, {item: value})


def ops_in(body: Body) -> list[Op]:
    exprs = (expr for each in statements_in(body) for expr in expressions_of(each))
    return [part for part in walk(*exprs) if isinstance(part, Op)]


def plain_count(count: Expr) -> object:
    """The same for two counts that are plainly equal."""
    match count:
        case Op(name="max", args=(Const(value=0), inner)):
            return plain_count(inner)
    return count.value if isinstance(count, Const) else count
