"""Solves a large fight in floats, by following every situation's chance round after round.

It stops when what is still going, times a proven bound on how much longer any of it lasts, is too
small to matter; or when it has steadied, so that the rest is a geometric series.
"""

from contextlib import suppress
from math import fsum, inf, prod
from typing import NamedTuple, NoReturn

import numpy as np
from attrs import define

from rulelang.engine.fight.chain import Explorer, Runaway
from rulelang.engine.fight.floats.arrays import (
    CELLS_PER_STATE,
    Array,
    Flow,
    Piece,
    Window,
    along,
    shape,
    slices,
)
from rulelang.engine.fight.floats.builder import Builder, TooWide
from rulelang.engine.fight.floats.network import GOING
from rulelang.engine.fight.floats.tally import FinalValues, Tally
from rulelang.engine.fight.model import Model, State
from rulelang.engine.fight.result import MOST_ERROR, ROUNDING, TINY, Solution
from rulelang.engine.odds.query import Query
from rulelang.limits import Meter, OverLimit
from rulelang.program.nodes import Var

#: How many rounds a bound is sought for on the whole box, before finding what can be reached.
_QUICK_TRIES = 4
#: With no more cells than this, elimination may yet succeed, so some work is left for it.
_FEW_CELLS = 20_000
#: A fight may have steadied if the share that lasts another round changes by less than this.
_STEADY = 1e-10
#: If no fight has counted by the time that so few are left, it asks whether any can.
_UNLIKELY = 1e-6
#: A fight that is called off by then is followed a second time, to see which endings can't be.
_FEW_ROUNDS = 20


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
        elif box := _closed_box(builder, flow):
            longest = _longest(flow, _once_begun(builder, flow, box), _QUICK_TRIES)
        box = None
        if not longest:
            reached = _reached(builder, flow) or _give_up(flow)
            marked = _may_end(flow, reached, model.endings)
            may_end = None if np.array_equal(marked.cells, reached.cells) else marked
            marked = _once_begun(builder, flow, marked)
            with query.capped(share):
                longest = _longest(flow, marked, 4 * _QUICK_TRIES)
                longest = longest or _longest(flow, marked, share, False) or _give_up(flow)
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
        builder, held = Builder(model, query, compiled.grouped_stages(tuple(groups))), query.held
        try:
            return builder, _fenced_in(builder, units)
        except TooWide as too_wide:
            wanted.remove(too_wide.args[0])
            query.held = held


def _fenced_in(builder: Builder, units: int) -> Flow:
    """Moves the fences until the fight stays inside them."""
    query = builder.query
    while True:
        with query.capped(units):
            builder.build()
            flow = Flow(builder.network(is_fenced=True), query)
        if not any(axis.fenced for axis in flow.axes):
            return flow
        if _reached(builder, flow):
            return Flow(builder.network(is_fenced=False), query)


def _closed_box(builder: Builder, flow: Flow) -> Piece | None:
    """Marks all that can be reached and more, if none of that can fail."""
    cells = prod(len(axis.box) for axis in flow.axes)
    flow.meter.limits.check("states", 5 * cells // CELLS_PER_STATE)
    box = _product(flow, [axis.box for axis in flow.axes])
    if builder.failed not in flow.targets:
        return box
    # The box has situations in which the fight is over, and no round leads to those.
    found, _ = flow.forward(box, exactly=True)
    box = flow.summed([_start(flow), *filter(None, [found and found.within(box.window)])])
    np.sign(box.cells, out=box.cells)
    box = box._replace(is_own=False)
    return None if flow.forward(box, exactly=True)[1][builder.failed] else box


def _follow(builder: Builder, flow: Flow, longest: float, may_end: Piece | None) -> Course:
    """`may_end` marks the situations that can end, if some can't. Those count as `never` at once.

    What is dropped or still going changes a chance by at most itself, and the mean by at most
    `longest` times that. On round n, a cell has been rounded at most n times `flow.roundings`.
    """
    model = builder.model
    piece: Piece | None = _start(flow)
    tally, finals = Tally(model, longest, bool(may_end)), FinalValues(builder, flow)
    ended, stuck, alive = tally.ended, list[float](), 1.0
    lost, left, decay = 0.0, 0.0, 0.0
    situations, typical, may_count = 1, model.start, False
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
        if is_in_doubt and not (may_count := _may_count(builder, flow)):
            piece = None
            break
        if not (going or tally.chance):
            _give_up(flow)  # what counts is too unlikely for a float
        last_decay, decay, alive = decay, going / alive, going
        if abs(decay - last_decay) < _STEADY < 1 - decay:
            later = decay / (1 - decay)
            left = lost + _unsteadiness(flow, before, piece, decay) * tally.weight(later + 1)
            if left <= tally.allowed(later):
                break
        if len(ended).bit_count() == 1 and np.count_nonzero(piece.cells) > situations:
            situations = int(np.count_nonzero(piece.cells))
            typical = _state(builder, flow, piece.window, piece.cells)
        if (left := lost + going * tally.weight()) <= (allowed := tally.allowed()):
            piece = None
            break
        if tally.followed * flow.roundings * ROUNDING > MOST_ERROR:
            _give_up(flow)
        # Each thin slice that is cut off makes every later round cheaper.
        most = (allowed / 2 - lost) / (50 + 2 * len(ended)) / tally.weight()
        piece, cut = _trimmed(flow, piece, most)
        lost += cut * tally.weight()
    # If it has steadied, the last round stands for all later ones too, each smaller by `decay`.
    later = decay / (1 - decay) if piece else 0.0
    if before and later:
        finals.add(before._replace(scale=before.scale * later))
    found = finals.result()
    *chances, never = (fsum(each) + each[-1] * later for each in (*zip(*ended, strict=True), stuck))
    mean, error = tally.mean_and_error(left, later, flow.roundings)
    if not error <= model.most_error:
        _give_up(flow)
    more = _Decay(ended[-1], decay) if piece else None
    never = max(never, TINY) if may_end else 0.0
    ruled_out = _ruled_out(builder, flow, chances)
    solution = Solution(mean, chances, never, error, ended, found, more, ruled_out)
    return Course(solution, situations, typical)


def _ruled_out(builder: Builder, flow: Flow, chances: list[float]) -> set[int]:
    """The endings that no round has, or that the dice can't reach before it is called off."""
    unseen = {number for number, chance in enumerate(chances) if not chance}
    plain = {number for number in unseen if number + 1 not in flow.targets}
    if builder.model.after is None or builder.model.after > _FEW_ROUNDS:
        return plain
    front: Piece | None = _start(flow)
    with suppress(OverLimit), flow.meter.capped(flow.meter.left // 4):
        while front and unseen != plain:
            front, totals = flow.forward(front, exactly=True)
            unseen = {number for number in unseen if not totals[number + 1]}
            if front:
                flow.pay(front.cells.size)
                np.sign(front.cells, out=front.cells)
                front, _ = _trimmed(flow, front, 0)
        return unseen
    return plain


def _may_count(builder: Builder, flow: Flow) -> bool:
    """Whether the dice can lead to an ending that counts."""
    endings = range(1, builder.model.counted + 1)
    if flow.targets.isdisjoint(endings):
        return False
    totals = flow.forward(_reached(builder, flow) or _give_up(flow), exactly=True)[1]
    return any(totals[ending] for ending in endings)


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
        _give_up(flow)  # it will get no steadier, and it lasts too long to follow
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


def _reached(builder: Builder, flow: Flow) -> Piece | None:
    """Marks just what the dice can reach; or moves a fence that they get past, and gives None."""
    reached = flow.summed([front := _start(flow)])
    while True:
        found, totals = flow.forward(front, exactly=True)
        if totals[builder.failed]:
            failing = flow.backward(front.window, {builder.failed: None}, exactly=True)
            state = _state(builder, flow, front.window, failing.cells * front.cells)
            Explorer(builder.model, builder.query, state).run(0)
            _give_up(flow)  # only a stage went past a limit, and not the round itself
        if not found:
            return reached
        flow.pay(4 * found.cells.size)
        np.sign(found.cells, out=found.cells)
        if known := reached.within(found.window):
            found.cells[slices(known.window, found.window)] *= 1 - known.cells
        new, _ = _trimmed(flow, found, 0)
        if not new:
            return reached
        if _moves_a_fence(builder, flow, new):
            return None
        front = new._replace(is_own=False)
        reached = flow.summed([reached, front])


def _moves_a_fence(builder: Builder, flow: Flow, marked: Piece) -> bool:
    for number, (axis, (low, high)) in enumerate(zip(flow.axes, marked.window, strict=True)):
        for at in (at for at in axis.fenced if low <= at < high):
            window = along(marked.window, number, (at, at + 1))
            flow.pay(prod(shape(window)))
            if (past := marked.within(window)) and past.cells.any():
                model, fence = builder.model, builder.fences[flow.order[number]]
                if fence > model.horizon:
                    model.current = _state(builder, flow, window, past.cells)
                    raise Runaway(model)
                builder.fences[flow.order[number]] = min(4 * fence, model.horizon + 1)
                return True
    return False


def _may_end(flow: Flow, reached: Piece, endings: int) -> Piece:
    ends: dict[int, Piece | None] = dict.fromkeys(range(1, endings + 1))
    count = -1
    while True:
        marked = flow.backward(reached.window, ends, exactly=True)
        flow.pay(3 * marked.cells.size)
        np.minimum(marked.cells, reached.cells, out=marked.cells)
        before, count = count, int(np.count_nonzero(marked.cells))
        if count == before or np.array_equal(marked.cells, reached.cells):
            return marked
        ends[GOING] = marked._replace(is_own=False)


def _trimmed(flow: Flow, piece: Piece, most: float) -> tuple[Piece | None, float]:
    """Cuts off outer slices, up to `most` in all. It also gives what it did cut."""
    window, cells, cut = list(piece.window), piece.cells, 0.0
    for axis in range(cells.ndim):
        before = (slice(None),) * axis
        for is_top in (False, True):
            width = int(cells.shape[axis] > 1 or (not most and not axis))
            while width:
                low, high = window[axis]
                width = min(width, high - low)
                outer, inner = (
                    (slice(-width, None), slice(-width))
                    if is_top
                    else (slice(width), slice(width, None))
                )
                part = cells[(*before, outer)]
                flow.pay(2 * part.size)
                if (more := cut + float(part.sum())) > most:
                    width //= 2
                elif width == high - low:
                    return None, more
                else:
                    cut, cells = more, cells[(*before, inner)]
                    window[axis] = (low, high - width) if is_top else (low + width, high)
                    width *= 2

    return Piece(tuple(window), cells, 1.0, True), cut


def _start(flow: Flow) -> Piece:
    return _product(flow, [[axis.start] for axis in flow.axes])


def _product(flow: Flow, positions: list[list[int]]) -> Piece:
    """Marks every combination of some positions on each axis."""
    window = tuple((each[0], each[-1] + 1) for each in positions)
    marks = flow.zeros(window)
    marks[np.ix_(*(np.array(each) - each[0] for each in positions))] = 1
    return Piece(window, marks)


def _state(builder: Builder, flow: Flow, window: Window, marks: Array) -> State:
    """The situation with the greatest mark."""
    found = np.unravel_index(marks.argmax(), marks.shape)
    parts = zip(flow.axes, window, found, strict=True)
    values = dict(pair for axis, (low, _), at in parts for pair in axis.values[low + at])
    return builder.state_of([values[number] for number in range(1, len(values))])


def _give_up(flow: Flow) -> NoReturn:
    raise OverLimit(flow.meter.limits, "work")
