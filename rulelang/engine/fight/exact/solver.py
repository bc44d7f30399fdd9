"""The exact solver: a descent if the fight allows one, or else the quicker way with its chain."""

from fractions import Fraction
from math import lcm
from typing import Any

from rulelang.engine.fight.chain import Explorer
from rulelang.engine.fight.conclusion import conclude, marginals
from rulelang.engine.fight.descent.lines import Lines
from rulelang.engine.fight.descent.solver import Descent, descend
from rulelang.engine.fight.exact import elimination, lifting
from rulelang.engine.fight.exact.transient import Transient
from rulelang.engine.fight.model import Model
from rulelang.engine.fight.result import Fight, Finals, Histogram, Method
from rulelang.engine.odds.query import Query

#: From this many states in one component, lifting is quicker than elimination.
LARGE_COMPONENT = 30
_ZERO = Fraction(0)


def solve(model: Model, query: Query, rounds: int) -> Fight:
    # Some work is kept for a chain, to explain a failure.
    if descent := descend(model, query, query.left * 7 // 8, is_exact=True):
        return _descended(model, descent, query, rounds)
    if over := model.ending(query)(model.start):
        return _at_once(model, over - 1, query, rounds)
    (explorer := Explorer(model, query, model.start)).run()
    return of_chain(explorer, rounds)


def of_chain(explorer: Explorer, rounds: int) -> Fight:
    """Once the explorer has written all of it out."""
    model, query, (coarse, chain, outcomes) = explorer.model, explorer.query, explorer.chains()
    components = chain.components()
    largest, lifted = max(map(len, components)), None
    if largest >= max(LARGE_COMPONENT, (len(chain.rows) - chain.endings) // 2):
        lifted = lifting.solve(chain, components, query)
    mean, chances = lifted or elimination.solve(chain, components, query)
    finals: Finals = []
    if model.round.asked.of:
        chances, finals = _summed(model, outcomes, chances, query)
    never = _ZERO if mean is not None else 1 - sum(chances, _ZERO)
    if model.is_filtered:
        counted = [n for n, outcome in enumerate(outcomes) if outcome[0] < model.counted]
        mean = elimination.mean_given(chain, components, counted, query)
    if mean and model.is_opened:
        mean -= 1
    method: Method = "lifting" if lifted else "elimination"
    # A sweep keeps every fight, so this leaves the states behind.
    timeline = Transient(coarse._replace(states=[]), model.labels, has_cycles=largest > 1)
    return conclude(model, method, mean, chances, never, timeline, finals, rounds, query)


def _descended(model: Model, descent: Descent, query: Query, rounds: int) -> Fight:
    mean, chances, course, _ = descent
    if model.is_filtered and isinstance(course, Lines):
        chain = course.chain(query)
        mean = elimination.mean_given(chain, chain.components(), list(range(model.counted)), query)
    timeline = Transient(course, model.labels, has_cycles=False)
    return conclude(model, "elimination", mean, chances, _ZERO, timeline, [], rounds, query)


def _summed(
    model: Model, outcomes: list[tuple[Any, ...]], chances: list[Fraction], query: Query
) -> tuple[list[Fraction], Finals]:
    """From each outcome's chance, each ending's and each final value's."""
    scale, endings = lcm(*{chance.denominator for chance in chances}), [0] * model.endings
    width = len(model.round.asked.of)
    query.spend(len(chances) * (20 + query.weigh(scale) ** 2 + width * (4 + query.weigh(scale))))
    weights = [chance.numerator * (scale // chance.denominator) for chance in chances]
    for outcome, weight in zip(outcomes, weights, strict=True):
        endings[outcome[0]] += weight
    rows = ((outcome[1:], w) for outcome, w in zip(outcomes, weights, strict=True) if outcome[1:])
    return [Fraction(weight, scale) for weight in endings], marginals(rows, width)


def _at_once(model: Model, ending: int, query: Query, rounds: int) -> Fight:
    chances = [Fraction(number == ending) for number in range(model.endings)]
    timeline = Histogram({(0, model.labels[ending] if ending < len(model.labels) else None): 1})
    row = model.finals(query)(model.start) if model.round.asked.of else ()
    finals = marginals([(row, 1)], len(row))
    return conclude(model, "elimination", _ZERO, chances, _ZERO, timeline, finals, rounds, query)
