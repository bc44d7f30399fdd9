"""Fuses each list of rolls with what reads it, so that the odds never hold the list.

The dice aren't drawn where they are rolled. Instead, the first read draws the results of every
fold that can be worked out by then. A later fold, such as one that needs those results, is drawn
from the joint odds of them all, given the results so far.
"""

from collections.abc import Sequence

from attrs import evolve

from rulelang.engine.ir.effects import has_effect
from rulelang.engine.ir.liveness import live_at_stop, routine_of
from rulelang.engine.ir.nodes import (
    Body,
    Branch,
    Call,
    Check,
    Given,
    Loop,
    Routine,
    Sample,
    Set,
    Statement,
    Tally,
)
from rulelang.engine.ir.traversal import (
    all_targets,
    expressions_of,
    map_blocks,
    statements_in,
    targets_of,
)
from rulelang.engine.ir.uses import Uses
from rulelang.engine.passes.fusion.expansion import Expander
from rulelang.engine.passes.fusion.folds import Finder, is_append
from rulelang.engine.passes.fusion.sources import fused
from rulelang.engine.passes.fusion.views import NO, Fold
from rulelang.program.nodes import Op, Var

_MOST_TRIES = 6
_MOST_LOOKED_AHEAD = 60
#: Each later draw from a list goes through the earlier folds again, so they are bounded.
_MOST_FOLDS = 24


def fuse_lists(routine: Routine, uses: Uses) -> Routine:
    if not uses.samples("rolls") and not any(map(_rolls_a_list, uses.positions)):
        return routine
    plain = _with_results_set(routine)
    made, is_any_held = _fused(plain)
    if is_any_held:
        expander = Expander()
        expanded = evolve(plain, body=expander.block(plain.body))
        if expander.copied and not (again := _fused(expanded))[1]:
            made = again[0]
    return made or routine


def _fused(routine: Routine) -> tuple[Routine | None, bool]:
    """Each try finds lists that must be held after all. It says whether there were any."""
    uses, held = Uses(routine), set[Statement]()
    for _ in range(_MOST_TRIES):
        finder, known = Finder(routine, uses, held), len(held)
        body = finder.block(routine.body, {}, live_at_stop(routine))
        if not finder.sources:
            break
        if len(held) == known:
            body = _Scheduler(finder, body).block(body, [])
        if len(held) == known:
            return evolve(routine, body=body), bool(held)
    return None, bool(held)


def _rolls_a_list(loop: Statement) -> bool:
    if not isinstance(loop, Loop) or not has_effect(loop.body, "draws"):
        return False
    return any(isinstance(each, Set) and is_append(each) for each in statements_in(loop.body))


def _with_results_set(routine: Routine) -> Routine:
    """An example's results are formulas, which may read a list."""
    if has_effect(routine.body, "stops") or all_targets(routine.finish):
        return routine
    named = {result: Var(result.type) for result in routine.results if isinstance(result, Op)}
    body = (*routine.body, *(Set(var, result) for result, var in named.items()))
    return evolve(routine, body=body, results=tuple(named.get(r, r) for r in routine.results))  # type: ignore[arg-type]


def _is_loop(fold: Fold) -> bool:
    return fold.is_ordered and not fold.is_source


class _Scheduler:
    def __init__(self, finder: Finder, body: Body) -> None:
        self.finder = finder
        self.positions = {each: n for n, each in enumerate(statements_in(body))}
        self.last_read = {
            var: n
            for s, n in self.positions.items()
            if isinstance(s, Fold)
            for var in self._lists(s)
        }
        self.done: set[Statement] = set()
        #: The lists of which something is known on some paths only.
        self.spent: set[Var] = set()
        #: The lists that are left for the next try.
        self.lost: set[Var] = set()

    def _lists(self, fold: Fold) -> set[Var]:
        return {var for var in (*fold.args, *fold.targets) if var in self.finder.sources}  # type: ignore[misc]

    def block(self, body: Body, outer: list[Fold]) -> Body:
        """`outer` has the sources and folds that have been reached."""
        known, out = list(outer), list[Statement]()
        for n, statement in enumerate(body):
            ahead = body[n : n + _MOST_LOOKED_AHEAD]
            if isinstance(statement, Fold):
                self._draw(statement, ahead, known, out)
                continue
            inside = [s for s in statements_in([statement]) if isinstance(s, Fold)]
            for fold in inside if isinstance(statement, Branch) else ():
                lists = self._group(fold, known)[1]
                if max(map(self.last_read.__getitem__, lists)) > self.positions[inside[-1]]:
                    self._draw(fold, ahead, known, out)
            waiting = [fold for fold in inside if fold not in self.done]
            out.append(map_blocks(statement, lambda block: self._inner(block, known)))
            for fold in waiting:
                self.spent |= self._group(fold, known)[1]
        return tuple(out)

    def _inner(self, block: Body, known: list[Fold]) -> Body:
        """What one side of a branch learns doesn't hold the other back."""
        spent = set(self.spent)
        made, self.spent = self.block(block, known), spent
        return made

    def _group(self, fold: Fold, others: Sequence[Fold]) -> tuple[list[Fold], set[Var]]:
        """Those of the others that share a list with it, however indirectly; and the lists."""
        lists, size = self._lists(fold), 0
        while len(lists) > size:
            size = len(lists)
            found = [other for other in others if not lists.isdisjoint(self._lists(other))]
            lists.update(*map(self._lists, found))
        return (found if size else []), lists

    def _ready(self, ahead: Body) -> dict[Fold, bool]:
        """The folds that could be drawn now, and whether each is sure to be reached."""
        ready, changed, is_certain = {}, set[Var](), True
        for n, each in enumerate(statements_in(ahead)):
            if each in self.done:
                continue
            is_free = changed.isdisjoint(expressions_of(each))
            if isinstance(each, Fold) and is_free and not (n and each.is_source):
                ready[each] = is_certain and each.is_certain
            is_certain &= isinstance(each, Fold | Set | Check)
            changed.update(targets_of(each))
        return ready

    def _draw(self, fold: Fold, ahead: Body, known: list[Fold], out: list[Statement]) -> None:
        if not self.lost.isdisjoint(self._lists(fold)):
            return self.lost.update(self._lists(fold))
        if fold in self.done or fold not in (ready := self._ready(ahead)):
            return None
        if len(fold.targets) == fold.is_source:
            ready = {fold: True}
        group, lists = self._group(fold, [*known, *ready])
        old = [each for each in group if each not in ready]
        seen = [var for each in old for var in self._results(each)]
        new = []
        for each in (each for each in group if each in ready):
            self.done.add(each)
            is_read_later = max(map(self.last_read.__getitem__, lists)) > self.positions[each]
            copies = self.finder.copies(each.args, out) if is_read_later else {}
            args = tuple(copies.get(arg, arg) for arg in each.args)
            new.append(evolve(each, args=args, is_certain=ready[each] and not seen))
        known += new
        if len(fold.targets) == fold.is_source:
            return None
        # A loop that goes on from an earlier one would run that again for each of its results.
        is_costly = len(group) > _MOST_FOLDS or (
            any(map(_is_loop, old)) and any(map(_is_loop, new))
        )
        found = not is_costly and lists.isdisjoint(self.spent) and fused(old + new)
        if not found:
            self.lost |= lists
            return self.finder.hold(lists)
        body, values = found
        targets = [var for each in old + new for var in each.targets[each.is_source :]]
        drawn = [var for each in new for var in self._results(each)]
        held = dict(zip(targets, values, strict=True))
        results = tuple(held[var] for var in seen + drawn)
        routine = routine_of(body, results, fold.span)
        if seen:
            out.append(Given(tuple(drawn), (*seen, *routine.parameters), fold.span, routine))
        elif all(isinstance(each, Set | Tally | Sample) for each in body):
            out += (*body, *map(Set, drawn, results))
        else:
            out.append(Call(tuple(drawn), routine.parameters, fold.span, routine))
        out += (Set(e.targets[-1], NO) for e in new if e.halts and e.targets[-1] not in drawn)

    def _results(self, fold: Fold) -> tuple[Var, ...]:
        """Those that have to be drawn."""
        is_idle = fold.halts and fold.is_certain and not has_effect(fold.routine.body, "stops")
        return fold.targets[fold.is_source : len(fold.targets) - is_idle]
