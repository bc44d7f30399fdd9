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
#: So many steps are paid for at a time.
_BATCH = 1000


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
    mean, count, due, work, get = 0.0, 0, _BATCH, 0, chances.get
    while waiting:
        number = heappop(waiting)
        steps = found[number] = look(number)
        if type(steps) is int:
            ended[steps] = ended.get(steps, 0.0) + chances.pop(number)
            continue
        moves, _, leaving, total = steps  # type: ignore[misc]
        share = chances.pop(number) / leaving
        mean += share * total
        for target, weight in moves:
            target += number
            if (chance := get(target)) is not None:
                chances[target] = chance + share * weight
            else:
                chances[target] = share * weight
                heappush(waiting, target)
        if (count := count + len(moves)) > due:
            query.limits.check("states", states := len(found) + len(chances))
            before, work, due = work, 2 * count + (12 + cost) * states, count + _BATCH
            query.spend(work - before)
    before, work = work, 2 * count + (12 + cost) * len(found)
    query.spend(work - before)
    return Descent(found, ended, mean, work) if len(found) <= query.limits.states else None
