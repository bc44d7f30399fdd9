"""A question with an exact answer: our rules for it, and the peers' ways to work it out.

A peer's formulation leaves the dice to its library, and glues the steps with plain Python. It gets
plain dice ready made as `d[6]`, and the size's values as keywords.
"""

import gc
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, partial
from typing import Any

import icepool
from dyce import H
from icepool.evaluator.multiset_evaluator_base import MultisetEvaluatorBase

from rulelang.engine.distributions import Distribution

SIDES = (4, 6, 8, 10, 12, 20)
FLOATS = "dyce in floats"
_CACHED_FUNCTION = type(cache(len))


@dataclass(eq=False)
class Workload:
    name: str
    rules: str
    #: Takes the first procedure, or its `fight`, and the size's values. It reads all of the answer.
    ask: Callable[..., Any]
    #: The small size and then the large one, each by its description.
    sizes: dict[str, dict[str, Any]]
    formulations: dict[str, list[Callable[..., Any]]] = field(default_factory=dict)

    def dyce(self, formulation: Callable[..., Any]) -> Callable[..., Any]:
        self.formulations.setdefault("dyce", []).append(formulation)
        return formulation

    def icepool(self, formulation: Callable[..., Any]) -> Callable[..., Any]:
        self.formulations.setdefault("icepool", []).append(formulation)
        return formulation

    def floats(self, formulation: Callable[..., Any]) -> Callable[..., Any]:
        self.formulations.setdefault(FLOATS, []).append(formulation)
        return formulation


def fresh_call(peer: str, formulation: Callable[..., Any], size: dict) -> Callable[[], Any]:
    """Both peers keep answers on their dice, and icepool keeps more in its modules."""
    if peer in ("dyce", FLOATS):
        return partial(formulation, {sides: H(sides) for sides in SIDES}, **size)
    for forget in _icepool_caches():
        forget()
    return partial(formulation, {sides: icepool.d(sides) for sides in SIDES}, **size)


@cache
def _icepool_caches() -> list[Callable[[], Any]]:
    found: list[Callable[[], Any]] = [icepool.math.comb_row_cache.clear]
    for thing in gc.get_objects():
        if isinstance(thing, _CACHED_FUNCTION) and thing.__module__.startswith("icepool"):
            found.append(thing.cache_clear)
        elif issubclass(type(thing), MultisetEvaluatorBase):
            found.append(partial(vars(thing).pop, "_cache", None))
    return found


def comparable(answer: Any) -> Any:
    """Each side's integer weights as exact chances. This is done outside the timing."""
    if isinstance(answer, Distribution):
        return dict(answer)
    if isinstance(answer, H | icepool.Die):
        total = sum(answer.values())
        return {value: Fraction(weight, total) for value, weight in answer.items() if weight}
    if isinstance(answer, Mapping):
        return {key: comparable(value) for key, value in answer.items()}
    return answer


def agrees(answer: Any, exact: Any, error: float) -> bool:
    """The error is absolute on a chance, and relative on a mean. With none, floats won't do."""
    if not error:
        return answer == exact and not isinstance(answer, float)
    if isinstance(exact, dict):
        return all(agrees(answer.get(key, 0), exact.get(key, 0), error) for key in answer | exact)
    return abs(Fraction(answer) - exact) <= error * max(1, exact)


def in_order(found: Distribution) -> Distribution:
    """Ours are sorted when they are first read, and that belongs inside the timing."""
    _ = found.weights
    return found


def exact_mean(histogram: H) -> Fraction:
    """dyce's own mean is a float."""
    return Fraction(sum(value * count for value, count in histogram.items()), histogram.total)
