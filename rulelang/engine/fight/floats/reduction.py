"""Solves a chain in floats, by elimination without subtraction (Grassmann, Taksar and Heyman).

By the matrix-tree theorem, each answer is a ratio of sums of positive products, with one factor
from each row. So changing a row's entries by a share e changes no answer by more than 2e, however
long the fight. Each update of a row does that with e under 6 roundings, which bounds the whole.
"""

from itertools import compress
from math import fsum, inf
from operator import mul
from typing import Any

from rulelang.engine.fight.chain import Chain, Explorer
from rulelang.engine.fight.conclusion import marginals
from rulelang.engine.fight.descent.solver import Descent
from rulelang.engine.fight.floats.following import DescentFollower, Follower
from rulelang.engine.fight.model import Model
from rulelang.engine.fight.result import ROUNDING, TINY, Solution
from rulelang.limits import Meter, OverLimit

#: What a float loses by being too small stays negligible in a fight no longer than this.
_LONGEST = 1e250
#: Where a row leads and with what chances, once it is left; and the mean rounds until then.
_Row = tuple[Any, Any, float]


def solve(explorer: Explorer, meter: Meter) -> Solution | None:
    """None if floats can't hold the answer, or the bound on their rounding is too wide."""
    model, (coarse, chain, outcomes) = explorer.model, explorer.chains()
    count, counts = chain.endings, [outcome[0] < model.counted for outcome in outcomes]
    # What each row's rounds add to the mean.
    worth = [1.0] * len(chain.rows)
    worth[count] = 1.0 - model.is_opened
    if not (reduced := _without_cycles(chain, worth, meter)):
        return None
    rows, order, error = reduced
    reached, rounds, longest = _forward(rows, order)
    share, mean = fsum(compress(reached, counts)), rounds
    if error > model.most_error or not longest < _LONGEST:
        return None
    ruled_out = set(range(coarse.endings)).difference(*(row[0] for row in coarse.rows))
    is_relative = model.is_filtered or count > coarse.endings
    if is_relative and share < 1 / _LONGEST and not ruled_out.issuperset(range(model.counted)):
        return None
    if model.is_filtered and share:
        # A round counts for as much as the chance that its fight is one of those that count.
        chances = [*map(float, counts), *[0.0] * len(order)]
        for number in order:
            targets, weights, _ = rows[number]
            chances[number] = sum(map(mul, weights, map(chances.__getitem__, targets)))
        if not (reduced := _without_cycles(chain, list(map(mul, worth, chances)), meter)):
            return None
        mean = _forward(*reduced[:2])[1] / share
    room = inf if model.is_filtered else _room(rounds, len(rows))
    error = min(model.most_error, error + room)
    ends = [number for number in order if not rows[number][0]]
    stuck: set[int] = set()
    for number in order if ends else ():
        if stuck.issuperset(rows[number][0]):
            stuck.add(number)
    never = max(fsum([reached[number] for number in ends]), TINY) if ends else 0.0
    stuck = {number - count + coarse.endings for number in stuck}
    # A sweep keeps every fight, so this leaves the states behind.
    unit = share if model.is_filtered else 1.0
    follower = Follower(coarse.endings, coarse.rows, stuck, error, unit)
    endings, pairs = [0.0] * coarse.endings, list(zip(outcomes, reached, strict=False))
    for outcome, chance in pairs:
        endings[outcome[0]] += chance
    finals = marginals(((o[1:], c) for o, c in pairs if o[1:]), len(model.round.asked.of))
    return Solution(mean, endings, never, error, [], finals, follower, ruled_out)


def of_descent(descent: Descent, model: Model) -> Solution | None:
    """None if the bound on rounding is too wide."""
    mean, endings, course, work = descent
    if not mean or (error := 1.01 * ROUNDING * work) > model.most_error:
        return None
    error = min(model.most_error, error + _room(mean, work))
    ruled_out = () if all(endings) else [n for n, chance in enumerate(endings) if not chance]
    follower = DescentFollower(course, mean, error)
    return Solution(mean, endings, 0.0, error, [], [], follower, ruled_out)


def _room(rounds: float, rows: int) -> float:
    """The error that is left for following a fight round by round."""
    return 2 * ROUNDING * (rounds + 2) * (rows + 4)


def _without_cycles(
    chain: Chain, worth: list[float], meter: Meter
) -> tuple[list[_Row], list[int], float] | None:
    """The rows, an order in which each leads only to earlier ones, and the bound on rounding."""
    updates, order = len(chain.rows) - chain.endings, list[int]()
    meter.spend(10 * updates + 2 * sum([len(row[0]) for row in chain.rows]))
    shapes: dict[Any, tuple[list[float], float]] = {}
    rows: list[_Row] = []
    try:
        for (targets, weights, total), each in zip(chain.rows, worth, strict=True):
            if not (shape := shapes.get((weights, total))):
                leaving = sum(weights) or total
                shape = shapes[weights, total] = [w / leaving for w in weights], total / leaving
            rows.append((targets, shape[0], shape[1] * each))
        for component in chain.components():
            if len(component) > 1:
                updates += _eliminate(meter, rows, component := chain.by_state(component))
            order += reversed(component)
    except (OverflowError, ZeroDivisionError):
        return None
    edges = sum([len(row[0]) for row in rows])
    # The rounding on the way to any figure is at most that of every sum and product.
    return rows, order, 1.01 * ROUNDING * (12 * updates + 2 * edges + 4 * len(rows))


def _forward(rows: list[_Row], order: list[int]) -> tuple[list[float], float, float]:
    """The chance of coming to each row, the mean rounds, and a bound on those from any row."""
    reached, rounds, longest = [0.0] * len(rows), 0.0, 0.0
    reached[len(rows) - len(order)] = 1.0
    for number in reversed(order):
        targets, chances, stay = rows[number]
        here = reached[number]
        rounds += here * stay
        longest += stay
        for target, chance in zip(targets, chances):  # noqa: B905
            reached[target] += here * chance
    return reached, rounds, longest


def _eliminate(meter: Meter, rows: list[_Row], component: list[int]) -> int:
    """Afterwards each row leads only to later ones of the component, or out. It counts updates."""
    # The component's rows get negative keys, in order, so that `min` finds the next to remove.
    keys = {number: key for key, number in enumerate(component, -len(component))}
    done: dict[int, tuple[list[tuple[int, float]], float]] = {}
    updates, left = 0, meter.left
    for number, key in keys.items():
        targets, chances, stay = rows[number]
        row = {keys.get(to, to): chance for to, chance in zip(targets, chances)}  # noqa: B905
        get, steps = row.get, 20 + 4 * len(row)
        while row and (first := min(row)) < key:
            share, (onward, longer) = row.pop(first), done[first]
            for target, chance in onward:
                row[target] = get(target, 0.0) + share * chance
            stay += share * longer
            steps += 10 + 2 * len(onward) + len(row) // 2
            updates += 1
        meter.spend(steps)
        if (spent := left - meter.left) > left // 8 and spent * -key > 2 * left * (len(done) + 1):
            raise OverLimit(meter.limits, "work")  # at this rate it won't nearly finish
        row.pop(key, None)
        leaving = fsum(row.values()) if row else 1.0
        chances, stay = [chance / leaving for chance in row.values()], stay / leaving
        done[key] = list(zip(row, chances, strict=True)), stay
        rows[number] = [component[to] if to < 0 else to for to in row], chances, stay
    return updates
