"""Solves a large fight in floats, by following every situation's chance round after round.

It stops when what is still going, times a proven bound on how much longer any of it lasts, is too
small to matter; or when it has steadied, so that the rest is a geometric series.
"""

from math import fsum, inf, prod
from typing import NamedTuple

import numpy as np
from attrs import define

from rulelang.engine.fight.floats.arrays import (
    Flow,
    Piece,
    along,
    slices,
)
from rulelang.engine.fight.floats.builder import Builder, TooWide
from rulelang.engine.fight.floats.network import GOING
from rulelang.engine.fight.floats.reachability import (
    able_to_end,
    can_count,
    closed_box,
    give_up,
    impossible_endings,
    marked_state,
    reachable,
    start_of,
    trimmed,
)
from rulelang.engine.fight.floats.scout import Scout
from rulelang.engine.fight.floats.tally import FinalValues, Tally
from rulelang.engine.fight.model import Model, State
from rulelang.engine.fight.result import MOST_ERROR, ROUNDING, TINY, Solution
from rulelang.engine.odds.query import Query
from rulelang.limits import Meter
from rulelang.program.nodes import Var

#: How many rounds a bound is sought for on the whole box, before finding what can be reached.
_QUICK_TRIES = 4
#: With no more cells than this, elimination may yet succeed, so some work is left for it.
_FEW_CELLS = 20_000
#: A fight may have steadied if the share that lasts another round changes by less than this.
_STEADY = 1e-10
#: If no fight has counted by the time that so few are left, it asks whether any can.
_UNLIKELY = 1e-6
#: While so many fights are still going, most of the way has yet to be followed.
_HARDLY_BEGUN = 0.999


class Course(NamedTuple):
    solution: Solution
    #: At least so many situations can be reached, and this one is likely among them.
    situations: int
    typical: State


def solve(model: Model, query: Query) -> Course:
    share = query.left // 4
    with query.capped(2 * share):
        builder, flow = _built(model, query, share)
        longest, may_end = None, None
        if model.after is not None and builder.failed not in flow.targets:
            longest = float(model.after + 1)
        elif box := closed_box(builder, flow):
            longest = _longest(flow, _once_begun(builder, flow, box), _QUICK_TRIES)
        box = None
        if not longest:
            reached = reachable(builder, flow) or give_up(flow)
            marked = able_to_end(flow, reached, model.endings)
            may_end = None if np.array_equal(marked.cells, reached.cells) else marked
            marked = _once_begun(builder, flow, marked)
            with query.capped(share):
                longest = _longest(flow, marked, 4 * _QUICK_TRIES)
                longest = longest or _longest(flow, marked, share, False) or give_up(flow)
            del marked, reached
    is_small = prod(len(axis.box) for axis in flow.axes) <= _FEW_CELLS
    with query.capped(share if is_small else query.left):
        return _follow(builder, flow, longest + model.is_opened, may_end)


def _once_begun(builder: Builder, flow: Flow, marked: Piece) -> Piece:
    """Without the opening round, which moves the tracks as no other round does."""
    if begun := builder.model.round.begun:
        place = builder.offsets[begun]
        for number, axis in enumerate(flow.axes):
            if axis.values == [((place, False),), ((place, True),)]:
                return marked.within(along(marked.window, number, (1, 2))) or marked
    return marked


def _built(model: Model, query: Query, units: int) -> tuple[Builder, Flow]:
    """It takes the widest groups whose values aren't too many."""
    compiled = model.round
    wanted = compiled.groupings()
    while True:
        groups: list[tuple[Var, ...]] = []
        for group in wanted:
            if all(set(group).isdisjoint(other) for other in groups):
                groups.append(group)
        builder, held = Builder(model, query, compiled.stages(tuple(groups))), query.held
        try:
            return builder, _fenced_in(builder, units)
        except TooWide as too_wide:
            wanted.remove(too_wide.args[0])
            query.held = held


def _fenced_in(builder: Builder, units: int) -> Flow:
    """Moves the fences until the fight stays inside them."""
    query, scout = builder.query, Scout(builder.model, builder.query)
    while True:
        with query.capped(units):
            builder.build()
            if any(builder.fenced):
                _ = scout.reach  # it finds a runaway far sooner than moving the fences would
            flow = Flow(builder.network(is_fenced=True), query)
        if not any(axis.fenced for axis in flow.axes):
            return flow
        if reachable(builder, flow):
            return Flow(builder.network(is_fenced=False), query)


def _follow(builder: Builder, flow: Flow, longest: float, may_end: Piece | None) -> Course:
    """`may_end` marks the situations that can end, if some can't. Those count as `never` at once.

    What is dropped or still going changes a chance by at most itself, and the mean by at most
    `longest` times that. On round n, a cell has been rounded at most n times `flow.roundings`.
    """
    model = builder.model
    piece: Piece | None = start_of(flow)
    tally, finals = Tally(model, longest, bool(may_end)), FinalValues(builder, flow)
    ended, stuck, alive = tally.ended, list[float](), 1.0
    lost, left, decay = 0.0, 0.0, 0.0
    situations, typical, may_count = 1, model.start, False
    scout, granted = Scout(model, flow.meter), flow.meter.left
    while before := piece:
        flow.meter.spend(20 * model.endings)
        piece, totals = flow.forward(before)
        finals.add(before)
        tally.add(alive, [float(totals[number + 1]) for number in range(model.endings)])
        stuck.append(0.0)
        if piece and may_end and (piece := piece.within(may_end.window)):
            flow.pay(3 * piece.cells.size)
            marks = may_end.cells[slices(piece.window, may_end.window)]
            stuck[-1] = Piece(piece.window, piece.cells * (1 - marks)).total()
            np.multiply(piece.cells, marks, out=piece.cells)
        if not piece:
            left = lost
            break
        flow.pay(piece.cells.size)
        going = piece.total()
        is_in_doubt = not (tally.chance or may_count) and going < _UNLIKELY
        if is_in_doubt and not (may_count := can_count(builder, flow)):
            piece = None
            break
        if not (going or tally.chance):
            give_up(flow)  # what counts is too unlikely for a float
        last_decay, decay, alive = decay, going / alive, going
        if abs(decay - last_decay) < _STEADY < 1 - decay:
            later = decay / (1 - decay)
            left = lost + _unsteadiness(flow, before, piece, decay) * tally.weight(later + 1)
            if left <= tally.allowed(later):
                break
        if len(ended).bit_count() == 1 and np.count_nonzero(piece.cells) > situations:
            situations = int(np.count_nonzero(piece.cells))
            typical = marked_state(builder, flow, piece.window, piece.cells)
            if going > _HARDLY_BEGUN:
                scout.judge(granted - flow.meter.left, flow.meter.left, [typical])
        if (left := lost + going * tally.weight()) <= (allowed := tally.allowed()):
            piece = None
            break
        if tally.followed * flow.roundings * ROUNDING > MOST_ERROR:
            give_up(flow)
        # Each thin slice that is cut off makes every later round cheaper.
        most = (allowed / 2 - lost) / (50 + 2 * len(ended)) / tally.weight()
        piece, cut = trimmed(flow, piece, most)
        lost += cut * tally.weight()
    # If it has steadied, the last round stands for all later ones too, each smaller by `decay`.
    later = decay / (1 - decay) if piece else 0.0
    if before and later:
        finals.add(before._replace(scale=before.scale * later))
    found = finals.result()
    *chances, never = (fsum(each) + each[-1] * later for each in (*zip(*ended, strict=True), stuck))
    mean, error = tally.mean_and_error(left, later, flow)
    if not error <= model.most_error:
        give_up(flow)
    more = _Decay(ended[-1], decay) if piece else None
    never = max(never, TINY) if may_end else 0.0
    ruled_out = impossible_endings(builder, flow, chances, granted - flow.meter.left)
    solution = Solution(mean, chances, never, error, ended, found, more, ruled_out)
    return Course(solution, situations, typical)


def _unsteadiness(flow: Flow, before: Piece, after: Piece, decay: float) -> float:
    """What goes unaccounted for, if each round from `before` on is taken to scale it by `decay`.

    Each then leaves out the same difference, scaled alike, and those make a geometric series.
    """
    difference = flow.summed(
        [before._replace(scale=-decay, is_own=False), after._replace(is_own=False)]
    )
    flow.pay(3 * difference.cells.size)
    np.abs(difference.cells, out=difference.cells)
    seen, unseen = difference.total(), before.total() * (flow.roundings + 4) * ROUNDING
    if seen < unseen / 100 and unseen > MOST_ERROR * (1 - decay):
        give_up(flow)  # it will get no steadier, and it lasts too long to follow
    return (seen + unseen) / (1 - decay)


@define
class _Decay:
    """Gives the rounds after a fight has steadied."""

    last: list[float]
    decay: float
    rounds: int = 0

    def __call__(self, meter: Meter, most: int) -> list[list[float]]:
        meter.spend(50 + 10 * len(self.last))
        self.rounds += 1
        share = self.decay**self.rounds
        return [[chance * share for chance in self.last]] if share > ROUNDING else []


def _longest(flow: Flow, marked: Piece, tries: int, is_sloped: bool = True) -> float | None:
    """A bound on the mean rounds that any marked situation spends among them, if one is found.

    Give each a height h of 1 or more, and all else 0. If from each, k rounds lower the mean height
    by at least d, none can stay for more than k * max(h) / d rounds on average. Heights that fall
    as the tracks drift most often do with k = 1, and level ones always do in the end.
    """
    window, marks = marked.window, marked.cells
    heights = flow.zeros(window)
    heights += 1
    for axis, slope in enumerate(flow.slopes(window) if is_sloped else ()):
        steps = np.arange(heights.shape[axis])[:: 1 if slope > 0 else -1] * float(abs(slope))
        heights += steps.reshape(-1, *[1] * (len(window) - axis - 1))
    heights *= marks
    later, highest, best = Piece(window, heights), float(heights.max()), inf
    for rounds in range(1, tries + 1) if highest else ():
        later = flow.backward(window, {GOING: later})
        flow.pay(4 * heights.size)
        np.multiply(later.cells, marks, out=later.cells)
        fall = float((heights - later.cells).min(where=marks > 0, initial=highest))
        # The fall must dwarf the rounding, which the factor of 1.5 then covers.
        if fall >= highest * max(1e-6, 4 * rounds * flow.roundings * ROUNDING):
            before, best = best, 1.5 * rounds * highest / fall
            if is_sloped or fall > 0.1 or best > (1 - 1 / rounds) * before:
                return best
    return None if highest else 1.0
