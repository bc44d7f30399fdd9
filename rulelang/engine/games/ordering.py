"""Orders a large game's situations so that most moves lead to earlier ones.

That makes solvers quick. They are right whatever the order.
"""

import numpy as np

from rulelang.engine.fight.floats.arrays import Array
from rulelang.engine.games.layers import Layers, Strip
from rulelang.engine.games.moves import ENDS, STARTS, Moves, Shape
from rulelang.engine.games.network import Network
from rulelang.engine.games.policy import Goal
from rulelang.engine.games.search import CALLS, MOVES_PER_UNIT, Found, search
from rulelang.limits import Meter


def lay_out(network: Network, goal: Goal, meter: Meter, most_starts: float) -> Layers:
    moves = Moves(network, goal, meter)
    keys, found = search(network, moves, meter, most_starts)
    size = sum(3 * each.targets.size + 30 * len(each.ids) for each in found)
    meter.spend(10 * CALLS * len(found) + size // MOVES_PER_UNIT)
    ranks, returns = _ranked(network, moves.shapes, keys, found)
    orders = [np.argsort(ranks.take(each.ids), kind="stable").astype(np.int32) for each in found]
    old = np.concatenate([each.ids.take(o) for each, o in zip(found, orders, strict=True)])
    new, strips, low = np.empty(len(old), np.int32), [], 0
    new[old] = np.arange(len(old))
    for (_, targets, columns), (mover, _, table), order in zip(
        found, moves.shapes, orders, strict=True
    ):
        for row in targets:
            new.take(row.take(order), out=row)
        at, back = slice(low, low := low + len(order)), returns.pop().take(order, axis=1)
        strips.append(Strip(at, mover, targets, table, columns.take(order), back))
    return Layers(network, meter, strips, keys.take(old), ranks.take(old), int(new[0]))


def _ranked(
    network: Network, shapes: list[Shape], keys: Array, found: list[Found]
) -> tuple[Array, list[Array]]:
    """Twice each situation's level, plus 1 if it loops; and each shape's `returns`, backward."""
    cells, ranks = keys & (1 << network.width) - 1, 2 * network.levels(keys)
    ranks = (ranks - ranks.min()).astype(np.int32)
    #: For a situation that can come back to the start of its own round, its cell.
    homes, starts, returns = np.full(len(keys), -1, np.int64), found[STARTS].ids, []
    homes[starts] = cells[starts]
    ranks[starts] += 1
    for shape, (ids, targets, _) in reversed(list(enumerate(found))):
        own, back = cells.take(ids), np.empty(targets.shape, bool)
        for row, out in zip(targets, back, strict=True):
            np.equal(homes.take(row), own, out=out)
        if shape != STARTS:
            homes[ids] = np.where(loops := back.any(axis=0), own, -1)
            # A move up, as after a potion is paid for, is made from above where it leads.
            lifted = ranks.take(ids)
            for row in targets if network.may_rise else ():
                np.maximum(lifted, ranks.take(row), out=lifted)
            ranks[ids] = np.where(loops, ranks.take(ids) + 1, lifted + lifted % 2)
        used = 1 + np.flatnonzero(back.any(axis=1)).max(initial=-1)
        returns.append(back if shapes[shape].mover else back[:used].copy())
    if network.may_rise:
        # But none goes above all that lead to it, or they would all read it a sweep late.
        highest = np.full(len(keys), -1, np.int32)
        for shape, (ids, targets, _) in enumerate(found):
            if shape > ENDS:
                ranks[ids] = np.minimum(ranks.take(ids), highest.take(ids))
            for row in targets:
                np.maximum.at(highest, row, ranks.take(ids))
    return (ranks.astype(np.int16) if ranks.max() < 1 << 15 else ranks), returns
