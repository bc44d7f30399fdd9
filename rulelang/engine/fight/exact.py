"""The exact solver: it writes the model out as a chain, and picks the quicker way to solve that."""

from fractions import Fraction

from rulelang.engine.fight import elimination, lifting
from rulelang.engine.fight.chain import Chain, explore
from rulelang.engine.fight.model import Model
from rulelang.engine.fight.result import Fight, Histogram, Method, Timeline
from rulelang.engine.fight.transient import Transient
from rulelang.engine.odds.query import Query

#: From this many states in one component, lifting is quicker than elimination.
LARGE_COMPONENT = 60


def solve(model: Model, query: Query, rounds: int) -> Fight:
    method: Method = "elimination"
    timeline: Timeline
    if over := model.ending(query)(model.start):
        timeline = Histogram({(0, over - 1): 1})
        mean: Fraction | None = Fraction(0)
        chances = [Fraction(number == over - 1) for number in range(len(model.labels))]
    else:
        chain = explore(model, query)
        order = chain.sorted_by_state()
        components = [] if _is_topological(chain, order) else list(chain.components())
        largest, found = max(map(len, components), default=1), None
        if largest >= max(LARGE_COMPONENT, len(order) // 2):
            found = lifting.solve(chain, order, components, query)
            method = "lifting" if found else method
        mean, chances = found or elimination.solve(chain, order, components, query)
        timeline = Transient(chain, has_cycles=largest > 1)
    endings = dict(zip(model.labels, chances, strict=True))
    return Fight(method, mean, endings, timeline, rounds, query, model.procedure.name.span)


def _is_topological(chain: Chain, order: list[int]) -> bool:
    """Most tracks only fall, which puts each state after all that it leads to."""
    done, rows = set(range(chain.endings)), chain.rows
    for number in order:
        if not done.issuperset(rows[number][0]):
            return False
        done.add(number)
    return True
