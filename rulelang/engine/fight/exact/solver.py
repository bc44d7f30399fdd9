"""The exact solver: it writes the model out as a chain, and picks the quicker way to solve that."""

from fractions import Fraction

from rulelang.engine.fight.chain import explore
from rulelang.engine.fight.exact import elimination, lifting
from rulelang.engine.fight.exact.transient import Transient
from rulelang.engine.fight.model import Model
from rulelang.engine.fight.result import Fight, Histogram, Method
from rulelang.engine.odds.query import Query

#: From this many states in one component, lifting is quicker than elimination.
LARGE_COMPONENT = 60


def solve(model: Model, query: Query, rounds: int) -> Fight:
    labels, span = model.labels, model.procedure.name.span
    if over := model.ending(query)(model.start):
        endings = {label: Fraction(label == labels[over - 1]) for label in labels}
        at_once = Histogram({(0, labels[over - 1]): 1})
        return Fight("elimination", Fraction(0), endings, at_once, rounds, query, span)
    chain = explore(model, query)
    order = chain.sorted_by_state()
    components = [] if chain.is_topological(order) else list(chain.components())
    largest, lifted = max(map(len, components), default=1), None
    if largest >= max(LARGE_COMPONENT, len(order) // 2):
        lifted = lifting.solve(chain, order, components, query)
    mean, chances = lifted or elimination.solve(chain, order, components, query)
    endings = dict(zip(labels, chances, strict=True))
    timeline = Transient(chain, labels, has_cycles=largest > 1)
    method: Method = "lifting" if lifted else "elimination"
    return Fight(method, mean, endings, timeline, rounds, query, span)
