"""Marks situations on arrays: those that the dice can reach, and those that can still end."""

from collections import Counter
from contextlib import suppress
from math import prod
from typing import NoReturn

import numpy as np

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
from rulelang.engine.fight.floats.builder import Builder
from rulelang.engine.fight.floats.network import GOING
from rulelang.engine.fight.model import State
from rulelang.limits import OverLimit

#: To see which endings can't be, it spends as much as following the fight took, or else this.
_LITTLE_WORK = 2_000_000


def closed_box(builder: Builder, flow: Flow) -> Piece | None:
    """Marks all that can be reached and more, if none of that can fail."""
    box = _box(flow)
    if builder.failed not in flow.targets:
        return box
    box = _going_on(flow, box)
    return None if flow.forward(box, exactly=True)[1][builder.failed] else box


def reachable(builder: Builder, flow: Flow) -> Piece | None:
    """Marks just what the dice can reach; or moves a fence that they get past, and gives None."""
    reached = flow.summed([front := start_of(flow)])
    while True:
        found, totals = flow.forward(front, exactly=True)
        if totals[builder.failed]:
            failing = flow.backward(front.window, {builder.failed: None}, exactly=True)
            state = marked_state(builder, flow, front.window, failing.cells * front.cells)
            Explorer(builder.model, builder.query, state).run(0)
            give_up(flow)  # only a stage went past a limit, and not the round itself
        if not found:
            return reached
        flow.pay(4 * found.cells.size)
        np.sign(found.cells, out=found.cells)
        if known := reached.within(found.window):
            found.cells[slices(known.window, found.window)] *= 1 - known.cells
        new, _ = trimmed(flow, found, 0)
        if not new:
            return reached
        if _moves_a_fence(builder, flow, new):
            return None
        front = new._replace(is_own=False)
        reached = flow.summed([reached, front])


def able_to_end(flow: Flow, reached: Piece, endings: int) -> Piece:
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


def can_count(builder: Builder, flow: Flow) -> bool:
    """Whether the dice can lead to an ending that counts."""
    endings = range(1, builder.model.counted + 1)
    if flow.targets.isdisjoint(endings):
        return False
    return any(map(_ends_in_reach(builder, flow).get, endings))


def impossible_endings(builder: Builder, flow: Flow, chances: list[float], spent: int) -> set[int]:
    """Of the endings that never came up, those that are soon shown to be out of reach."""
    unseen = {number for number, chance in enumerate(chances) if not chance}
    found = {number for number in unseen if number + 1 not in flow.targets}
    ways = (_ends_of_box, _ends_in_reach) if builder.model.after is None else (_ends_in_time,)
    for possible in ways:
        if found != unseen:
            units = min(max(spent, _LITTLE_WORK), flow.meter.left // 4)
            with suppress(OverLimit), flow.meter.capped(units):
                ends = possible(builder, flow)
                found |= {number for number in unseen if not ends[number + 1]}
    return found


def _ends_of_box(builder: Builder, flow: Flow) -> Counter[int]:
    return flow.forward(_going_on(flow, _box(flow)), exactly=True)[1]


def _ends_in_reach(builder: Builder, flow: Flow) -> Counter[int]:
    return flow.forward(reachable(builder, flow) or give_up(flow), exactly=True)[1]


def _ends_in_time(builder: Builder, flow: Flow) -> Counter[int]:
    """For a fight that is called off, where no two rounds share a cell."""
    ends = Counter[int]()
    front: Piece | None = start_of(flow)
    while front:
        front, totals = flow.forward(front, exactly=True)
        ends.update(totals)
        if front:
            flow.pay(front.cells.size)
            np.sign(front.cells, out=front.cells)
            front, _ = trimmed(flow, front, 0)
    return ends


def _box(flow: Flow) -> Piece:
    cells = prod(len(axis.box) for axis in flow.axes)
    flow.meter.limits.check("states", 5 * cells // CELLS_PER_STATE)
    return _product(flow, [axis.box for axis in flow.axes])


def _going_on(flow: Flow, box: Piece) -> Piece:
    """The box has situations in which the fight is over, and no round leads to those."""
    found, _ = flow.forward(box, exactly=True)
    box = flow.summed([start_of(flow), *filter(None, [found and found.within(box.window)])])
    np.sign(box.cells, out=box.cells)
    return box._replace(is_own=False)


def _moves_a_fence(builder: Builder, flow: Flow, marked: Piece) -> bool:
    for number, (axis, (low, high)) in enumerate(zip(flow.axes, marked.window, strict=True)):
        for at in (at for at in axis.fenced if low <= at < high):
            window = along(marked.window, number, (at, at + 1))
            flow.pay(prod(shape(window)))
            if (past := marked.within(window)) and past.cells.any():
                model, fence = builder.model, builder.fences[flow.order[number]]
                if fence > model.horizon:
                    model.current = marked_state(builder, flow, window, past.cells)
                    raise Runaway(model)
                builder.fences[flow.order[number]] = min(4 * fence, model.horizon + 1)
                return True
    return False


def trimmed(flow: Flow, piece: Piece, most: float) -> tuple[Piece | None, float]:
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


def start_of(flow: Flow) -> Piece:
    return _product(flow, [[axis.start] for axis in flow.axes])


def _product(flow: Flow, positions: list[list[int]]) -> Piece:
    """Marks every combination of some positions on each axis."""
    window = tuple((each[0], each[-1] + 1) for each in positions)
    marks = flow.zeros(window)
    marks[np.ix_(*(np.array(each) - each[0] for each in positions))] = 1
    return Piece(window, marks)


def marked_state(builder: Builder, flow: Flow, window: Window, marks: Array) -> State:
    """The situation with the greatest mark."""
    found = np.unravel_index(marks.argmax(), marks.shape)
    parts = zip(flow.axes, window, found, strict=True)
    values = dict(pair for axis, (low, _), at in parts for pair in axis.values[low + at])
    return builder.state_of([values[number] for number in range(1, len(values))])


def give_up(flow: Flow) -> NoReturn:
    raise OverLimit(flow.meter.limits, "work")
