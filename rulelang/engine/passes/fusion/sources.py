"""Makes one routine of some sources and the folds over them, in which no list is held.

A pool's dice can come in several ways, and the cheapest that suits every fold is used.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import get_args

from rulelang.engine.ir.effects import has_effect, may_fail
from rulelang.engine.ir.liveness import routine_of
from rulelang.engine.ir.nodes import (
    OPAQUE,
    Body,
    Branch,
    Call,
    Contest,
    Deal,
    Loop,
    Routine,
    Sample,
    Set,
    Statement,
    Stop,
    Tally,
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
from rulelang.engine.ir.uses import totals_of
from rulelang.engine.passes.fusion.folds import is_append
from rulelang.engine.passes.fusion.streams import (
    COSTS,
    NOTHING,
    Guard,
    Source,
    Stream,
    Unsuitable,
    Way,
    ends_of,
    ops_in,
    plain_count,
    with_value,
)
from rulelang.engine.passes.fusion.views import ONE, ZERO, Fold
from rulelang.program.nodes import Const, Expr, Op, Var
from rulelang.program.opcodes import COMPARISONS, OPCODES
from rulelang.program.traversal import reads, walk
from rulelang.program.types import FLAG, WHOLE, list_of


def fused(folds: Sequence[Fold]) -> tuple[Body, list[Var]] | None:
    """The statements, and the values that then hold each of the folds' targets."""
    best = None
    for way in get_args(Way):
        if not best or COSTS[way] < best[0].cost:
            with suppress(Unsuitable):
                maker = _Maker(folds, way)
                body = maker.body()
                if not best or maker.cost < best[0].cost:
                    best = maker, body
    if not best:
        return None
    maker, body = best
    if maker.way == "paired":
        with suppress(Unsuitable):
            return _ContestMaker(folds).or_else(routine_of(body, tuple(maker.results), maker.span))
    return body, maker.results


class _Maker(Stream):
    def body(self) -> Body:
        readers = [statement for fold, (statement, _) in self.folds]
        for pool, source in self.sources.items():
            readers = self._keep_ends(pool, source, readers)
        if self.way == "listed":
            return self._listed(readers)
        # Each source is told what to do with its items before it is itself written.
        for (fold, (_, halted)), reader in reversed(list(zip(self.folds, readers, strict=True))):
            self.guard = self._guard(halted) if halted else tuple
            if fold.is_source:
                self._make(self.sources[fold.targets[0]], reader, fold)
            elif isinstance(reader, Loop):
                self._fuse(reader, fold.is_ordered)
            else:
                assert isinstance(reader, Set)
                self._reduce(reader.var, reader.value)
        main = self._by_face() if self.is_by_face else self._by_position()
        return (*self.first, *self.before, *main, *self.after, *self.last)

    def _keep_ends(self, pool: Expr, source: Source, body: list[Statement]) -> list[Statement]:
        """If only the dice at one end are read, the rest are never dealt."""
        others = [each for each in body if pool not in all_targets([each])]
        exprs = [e for each in statements_in(others) for e in expressions_of(each)]
        users = [op for op in walk(*exprs) if isinstance(op, Op) and pool in op.args]
        ends = {op.name for op in users}
        if isinstance(source.made, Loop) and self.is_by_face:
            source.dice = self._as_pool(source.made)
        if not source.dice or pool in exprs or ends not in ({"highest"}, {"lowest"}):
            if self.way == "listed":
                raise Unsuitable
            return body
        end, counts = ends.pop(), [op.args[1] for op in users]
        most = self._op("max", WHOLE, ZERO, *counts)
        source.dice = self._op(OPCODES[f"keep_{end}"], source.dice.type, source.dice, most)
        unlike = set(map(plain_count, counts))
        # A list of dice is high to low, whichever end they are from.
        if len(unlike) > 1 or (self.way == "listed" and end == "lowest" and unlike != {1}):
            return body
        source.order = end
        return list(renamed(body, dict.fromkeys(users, pool)))

    def _listed(self, readers: list[Statement]) -> Body:
        out = list(self.first)
        for (fold, _), reader in zip(self.folds, readers, strict=True):
            if isinstance(reader, Sample) and (dice := self.sources[fold.targets[0]].dice):
                reader = Sample(reader.targets, (dice,), reader.span, "rolls")
            elif fold.halts or not (isinstance(reader, Set) and _is_an_end(reader.value)):
                raise Unsuitable
            out.append(reader)
        return tuple(out)

    def _as_pool(self, loop: Loop) -> Expr | None:
        """The pool that a list such as `[roll(d6) for i in 1 to n]` is, but for its order."""
        match loop.body:
            case Sample((rolled,), (dice,), _, "roll"), Set(_, Op(args=(_, Op("list", _, items)))):
                changing = {*all_targets([loop]), *self.sources}
                is_steady = changing.isdisjoint(reads(dice, loop.over)) and not can_fail(dice)
                if items == (rolled,) and is_steady:
                    return self._op("copies", dice.type, self._passes(loop), dice)
        return None

    def _passes(self, loop: Loop) -> Expr:
        return self._op("length", WHOLE, loop.over) if loop.item else loop.over

    def _make(self, source: Source, made: Statement, fold: Fold) -> None:
        if source.window:
            self.first.append(Set(source.seen, ZERO))
            kept = Set(source.window[0], source.item), self._counted(source.seen)
            source.steps.insert(0, (kept, tuple))
        if source.dice:
            if isinstance(made, Loop) and len(fold.targets) > 1 + fold.halts:
                raise Unsuitable
            if self.way == "summed":
                self._tally(source)
            return
        assert isinstance(made, Loop)

        def passed_on(body: Body) -> Body:
            out: list[Statement] = []
            for each in body:
                if not (isinstance(each, Set) and each.var is fold.targets[0]):
                    out.append(map_blocks(each, passed_on))
                    continue
                assert is_append(each) and isinstance(each.value, Op)
                out += _for_each(source.item, each.value.args[1], self._steps(source), made)
            return tuple(out)

        loop = Loop(made.item, made.over, passed_on(made.body), made.span)
        if source.window:
            self._in_step(loop, made, fold.targets[0])
        elif not self._is_lazy(loop):
            self.before.append(loop)
        elif loop.item:
            self._fuse(loop, source.is_ordered or fold.is_ordered)
        else:
            raise Unsuitable

    def _steps(self, source: Source) -> Body:
        return renamed([each for body, guard in source.steps for each in guard(body)], {})

    def _in_step(self, loop: Loop, made: Loop, pool: Var) -> None:
        """A loop that adds one item on each pass makes one pass for each position."""
        appends = [s for s in statements_in(made.body) if isinstance(s, Set) and s.var is pool]
        match appends:
            case [Set(_, Op(args=(_, Op("list", _, (_,)))))] if appends[0] in made.body:
                if self._is_lazy(loop):
                    raise Unsuitable
            case _:
                raise Unsuitable
        over = self._state(loop.over)
        self.keys.append(passes := self._passes(Loop(loop.item, over, (), loop.span)))
        body = loop.body
        if loop.item:
            index = self._op("-", WHOLE, self.key, ONE)
            body = (Set(loop.item, self._op("member_item", loop.item.type, over, index)), *body)
        self.each.insert(0, Branch(self._op("<=", FLAG, self.key, passes), body))

    def _tally(self, source: Source) -> None:
        assert source.dice
        self.before += self._totals(Tally, (source.dice,), source.item, self._steps(source))

    def _totals(self, kind: type[Tally], args: tuple[Expr, ...], item: Var, steps: Body) -> Body:
        """For steps that only add to totals, a draw of what they add for all the items."""
        changed = [var for var in all_targets(steps) if var in all_targets(self.first)]
        if totals_of(steps, changed) != changed:
            raise Unsuitable
        if not steps:
            return ()
        zeros = (Set(var, ZERO) for var in changed)
        one = routine_of((*zeros, *steps), tuple(changed), self.span, item)
        # A total that is still 0 takes what is gained as it is.
        zero = {each.var for each in self.first if isinstance(each, Set) and each.value is ZERO}
        zero.difference_update(all_targets(self.before))
        gains = {var: var if var in zero else Var(WHOLE) for var in changed}
        added = (
            Set(var, UncheckedAdd(WHOLE, (var, gain), self.span))
            for var, gain in gains.items()
            if gain is not var
        )
        return kind(tuple(gains.values()), (*args, *one.parameters[:-1]), self.span, one), *added

    def _opened(self) -> dict[Var, Source]:
        """A hand for each pool. The sources' dice are worked out before any draw."""
        hands = {}
        for source in self.sources.values():
            if source.dice and self.way != "summed":
                source.dice, hand = self._state(source.dice), Var(OPAQUE)
                is_falling = (self.way if self.is_by_face else source.order) == "highest"
                args = source.dice, Const(FLAG, is_falling)
                self.before.append(Deal((hand,), args, source.span, "hand"))
                hands[hand] = source
        return hands

    def _by_face(self) -> Body:
        hands, has_keys = self._opened(), bool(self.keys)
        if not hands:
            raise Unsuitable
        body: list[Statement] = []
        for hand, source in hands.items():
            assert source.dice
            self.keys.append(self._op("faces_of", list_of(self.key.type), source.dice))
            body.append(Deal((source.count, hand), (hand, self.key), source.span, "face"))
            by_guard = defaultdict[tuple[Guard, object], list[Statement]](list)
            # A step that draws gets a loop to itself, which may then be raised to a power.
            for step, guard in source.steps:
                by_guard[guard, has_effect(step, "draws") and step] += step
            for (guard, _), steps in by_guard.items():
                run = guard((Loop(None, source.count, tuple(steps), self.span),))
                others = {each.count for each in hands.values() if each is not source}
                place = body if others.isdisjoint(all_reads(run)) else self.each
                place.append(Branch(self._op(">", FLAG, source.count, ZERO), run))
        body += self.each
        if not has_keys and not has_effect(self.after, "draws"):
            is_over = self._op("all_dealt", FLAG, *hands)
            body.append(Branch(is_over, (*renamed(self.after + self.last, {}), Stop())))
        is_falling = Const(FLAG, self.way == "highest")
        faces = self._state(self._op("in_order", list_of(self.key.type), is_falling, *self.keys))
        return (Loop(self.key, faces, tuple(body), self.span),)

    def _by_position(self) -> Body:
        if self.way != "paired":
            return ()
        body: list[Statement] = []
        shifts: dict[Source, Body] = {}
        for source in self.sources.values():
            later: list[Expr] = [*source.window[-2::-1], NOTHING]
            shifts[source] = tuple(map(Set, source.window[::-1], later))
            if source.dice and source.window and len(source.steps) == 1:
                reach, keep = self._op("max", WHOLE, ZERO, *self.keys), f"keep_{source.order}"
                source.dice = self._op(OPCODES[keep], source.dice.type, source.dice, reach)
        for hand, source in self._opened().items():
            assert source.dice
            self.keys.append(self._op("most_dice", WHOLE, source.dice))
            body.append(
                Deal((is_dealt := Var(FLAG), source.item, hand), (hand,), source.span, "die")
            )
            body += (*shifts.pop(source), Branch(is_dealt, self._steps(source)))
        body += (shift for rest in shifts.values() for shift in rest)
        passes = self._state(self._op("max", WHOLE, ZERO, ZERO, *self.keys))
        positions = self._op("range", list_of(WHOLE), ONE, passes)
        return (Loop(self.key, positions, (*body, *self.each), self.span),)


class _ContestMaker(_Maker):
    """For two pools whose dice are only compared with each other, place by place."""

    def __init__(self, folds: Sequence[Fold]) -> None:
        super().__init__(folds, "summed")

    def or_else(self, general: Routine) -> tuple[Body, list[Var]]:
        """Which pools it suits is known only as it runs. The others are dealt die by die."""
        body = self.body()
        test = self._op("can_contest", FLAG, *self._pools(), *self.keys)
        dealt = Call(tuple(self.results), general.parameters, self.span, general)
        return (*self.first, Branch(test, body[len(self.first) :], (dealt,))), self.results

    def _pools(self) -> list[Expr]:
        return [s.dice for s in self.sources.values() if s.dice and s.order == "highest"]

    def _tally(self, source: Source) -> None:
        if source.steps:
            raise Unsuitable

    def _fuse_keyed(self, item: Var, loop: Loop, is_ordered: bool) -> None:
        low, high = ends_of(loop.over)
        if not (high and isinstance(low, Const) and low.value == 1) or can_fail(high):
            raise Unsuitable
        signs: dict[Expr, Expr] = {}
        for op in ops_in(loop.body):
            read = [arg.args for arg in op.args if isinstance(arg, Op) and arg.name == "item"]
            places = [(pool, item) for pool in self.sources]
            if op.name in COMPARISONS and read in (places, places[::-1]):
                signs[op] = op.with_args((self.key, ZERO) if read == places else (ZERO, self.key))
        body = self._without_sources(loop.body, signs)
        if item in all_reads(body):
            raise Unsuitable
        self.keys.append(high)
        self.each += self.guard(body)

    def _by_position(self) -> Body:
        steps, pools = tuple(self.each), self._pools()
        if has_effect(steps, "draws") or any(map(may_fail, statements_in(steps))):
            raise Unsuitable
        if not (len(pools) == len(self.sources) == 2 and self.keys):
            raise Unsuitable
        drawn = self._totals(Contest, (*pools, self.keys[0]), self.key, steps)
        if not all_targets(drawn):
            raise Unsuitable
        return drawn


def _for_each(item: Var, items: Expr, body: Body, within: Loop) -> Body:
    match items:
        case Op(name="list", args=(only,)):
            return with_value(item, only, body)
    return (Loop(item, items, body, within.span),)


def _is_an_end(expr: Expr) -> bool:
    """Whether it is a pool, or the dice at one end of it."""
    match expr:
        case Var() | Op(name="highest" | "lowest", args=(Var(), _)):
            return True
    return False
