"""Answers a fight in floats, within a proven bound: picks the quicker solver, or gives up early.

A small fight is written out as a chain, and a large one is iterated on arrays. What suits neither,
being sparse or barely ending, gets a chain after all unless that is clearly hopeless.
"""

from contextlib import suppress

from rulelang.engine.fight.chain import Explorer, Runaway, watch_for_runaway
from rulelang.engine.fight.descent.solver import descend
from rulelang.engine.fight.exact import solver as exact
from rulelang.engine.fight.floats import reduction
from rulelang.engine.fight.floats.conclusion import float_fight
from rulelang.engine.fight.floats.following import find_numpy
from rulelang.engine.fight.floats.scout import Scout
from rulelang.engine.fight.model import Model
from rulelang.engine.fight.result import Fight, Method, Solution
from rulelang.engine.odds.query import Query
from rulelang.limits import OverLimit

#: The work that a chain gets before arrays are tried. Importing NumPy takes longer.
SMALL = 1_000_000
#: NumPy allows 32 axes, or more in later versions.
_MOST_PLACES = 30
#: An exact descent may need no more work for a situation than this, however wide the round.
_DESCENT_WORK = 100


def solve(model: Model, query: Query, rounds: int) -> Fight:
    """The answer is exact after all if the fight is over at once, or if floats can't hold it."""
    most = 0 if model.is_filtered else min(2 * SMALL, query.left // 8)
    descent = descend(model, query, most, is_exact=False) if most > 0 else None
    if descent and (found := reduction.of_descent(descent, model)):
        quick = float_fight(model, query, "elimination", found, rounds, descent.course.may_stay)
        quick.exact_work = descent.work
        return quick
    if model.ending(query)(model.start):
        return exact.solve(model, query, rounds)
    explorer, is_whole = _explored_if_small(model, query)
    if is_whole:
        with suppress(OverLimit), query.capped(2 * SMALL):
            if fight := reduced(explorer, rounds):
                return fight
    if len(model.places(model.start)) <= _MOST_PLACES and find_numpy():
        try:
            return _iterated(explorer, rounds)
        except OverLimit as fault:
            if isinstance(fault, Runaway) or query.left <= 0:
                raise
    # Arrays make the most of what retires, so where they fail a chain has only a slim chance.
    is_slim = model.procedure.retired and find_numpy()
    with query.capped(query.left // 8 if is_slim else query.left):
        scout = Scout(model, query)
        while not is_whole:
            is_whole = _explore_further(explorer, scout)
    return reduced(explorer, rounds) or exact.of_chain(explorer, rounds)


def _explored_if_small(model: Model, query: Query) -> tuple[Explorer, bool]:
    """It says whether the chain is whole."""
    explorer, size, held = Explorer(model, query, model.start), model.size(), query.held
    # Even one round of a large fight may be too much to write out.
    try:
        with query.capped(query.left if size <= SMALL else max(0, SMALL // 2)):
            is_whole = explorer.run(0)
    except OverLimit:
        if size <= SMALL:
            raise
        query.held = held
        return Explorer(model, query, model.start), False
    is_small = not is_whole and size * explorer.spent <= 2 * SMALL
    if is_small and not (is_whole := explorer.run(SMALL)):
        watch_for_runaway(model, model.current)
    return explorer, is_whole


def _explore_further(explorer: Explorer, scout: Scout) -> bool:
    """Explores for half as long again, and gives up if the states still multiply too quickly."""
    (_, rows, states), query = explorer.chain, explorer.query
    done, found, left = len(rows), len(states), query.left
    if explorer.run(max(explorer.spent // 2, SMALL)):
        return True
    watch_for_runaway(explorer.model, explorer.model.current)
    growth = max(1, (len(states) - found) / (len(rows) - done))
    work = (len(states) - len(rows)) * (left - query.left) / (len(rows) - done)
    if work * (growth**2 if len(rows) > 1000 else 1) > 2 * query.left:
        raise OverLimit(query.limits, "work")
    scout.judge(explorer.spent, query.left, states[len(rows) :][-1000:])
    return False


def reduced(explorer: Explorer, rounds: int) -> Fight | None:
    if not (found := reduction.solve(explorer, explorer.query)):
        return None
    return _fight(explorer, "elimination", found, rounds, explorer.spent)


def _iterated(explorer: Explorer, rounds: int) -> Fight:
    from rulelang.engine.fight.floats import iteration

    model, query = explorer.model, explorer.query
    with Query(query.limits).under(query) as inner:
        found, situations, typical = iteration.solve(model, inner)
    # The first try also pays for what later rows share. Mirror images would share a row.
    row_work = 0
    with suppress(OverLimit), query.capped(max(SMALL, query.left // 50)):
        for _ in range(0 if model.canonical(query) else 2):
            (sample := Explorer(model, query, typical)).run(0)
            row_work = sample.spent
    each = min(row_work // 3, _DESCENT_WORK) if model.round.descent else row_work // 3
    return _fight(explorer, "iteration", found, rounds, situations * each)


def _fight(
    explorer: Explorer, method: Method, found: Solution, rounds: int, exact_work: int
) -> Fight:
    count, rows, _ = explorer.chain
    may_stay = any(sum(weights) < total for _, weights, total in rows[count : count + 1])
    fight = float_fight(explorer.model, explorer.query, method, found, rounds, may_stay)
    fight.exact_work = exact_work
    return fight
