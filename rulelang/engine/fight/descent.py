"""Goes once through a fight that never returns to a state, in order, passing each chance on.

That solves it in floats, and finds its chain for less than an `Explorer` spends.
"""

from heapq import heappop, heappush
from typing import NamedTuple

from rulelang.diagnostics import Fault
from rulelang.engine.fight.chain import Chain, Row
from rulelang.engine.fight.model import Model
from rulelang.engine.fight.steps import Numbering, Steps, Unsuited
from rulelang.engine.odds.query import Query
from rulelang.limits import Meter

#: About what each step comes to, with the chain and the rounds that may follow.
_STEP_WORK = 20


class Descent(NamedTuple):
    #: Each state's number, in order, with its ending or its steps.
    found: dict[int, int | Steps]
    #: The chance of each ending that can happen, by its number from 1.
    ended: dict[int, float]
    mean: float
    #: It is more than the number of roundings on the way to any figure.
    work: int

    def chain(self, endings: int, meter: Meter) -> Chain:
        """A row may lead to one ending more than once."""
        meter.spend(self.work)
        places, going = {}, list[tuple[int, Steps]]()
        for number, steps in self.found.items():
            if isinstance(steps, int):
                places[number] = steps - 1
            else:
                places[number] = endings + len(going)
                going.append((number, steps))
        rows: list[Row] = [((), (), 1)] * endings
        for number, (moves, weights, _, total) in going:
            rows.append((tuple([places[number + step] for step, _ in moves]), weights, total))
        return Chain(endings, rows, [*[None] * endings, *[-number for number, _ in going]])


def descend(model: Model, query: Query, most: int) -> Descent | None:
    """None if the fight doesn't suit it, is too large for `most` work, or fails.

    A chain can explain the failure, so most of the work is kept for one.
    """
    if not (stepping := model.round.stepping):
        return None
    held, kept = query.held, query.left - min(most, query.left // 8)
    query.left -= kept
    try:
        numbering = stepping.numbering(query, model.steady, model.start)
        return _follow(numbering, query)
    except (Unsuited, Fault, ZeroDivisionError):
        return None
    finally:
        query.held, query.left = held, -1 if query.is_cancelled else max(0, query.left) + kept


def _follow(numbering: Numbering, query: Query) -> Descent | None:
    start, look, cost, guess = numbering
    most = query.left // _STEP_WORK
    if guess > most or isinstance(steps := look(start), int) or guess * len(steps[0]) > most:
        return None
    chances, waiting = {start: 1.0}, [start]
    found: dict[int, int | Steps] = {}
    ended: dict[int, float] = {}
    mean, count, work = 0.0, 0, 0
    while waiting:
        for _ in range(64):  # it pays for a batch at a time
            number = heappop(waiting)
            steps = found[number] = look(number)
            if type(steps) is int:
                ended[steps] = ended.get(steps, 0.0) + chances[number]
            else:
                moves, _, leaving, total = steps  # type: ignore[misc]
                share = chances[number] / leaving
                mean += share * total
                count += len(moves)
                for target, weight in moves:
                    target += number
                    if target in chances:
                        chances[target] += share * weight
                    else:
                        chances[target] = share * weight
                        heappush(waiting, target)
            if not waiting:
                break
        before, work = work, 2 * count + (12 + cost) * len(found)
        query.spend(work - before)
        if len(chances) > query.limits.states:
            return None
    return Descent(found, ended, mean, work)
