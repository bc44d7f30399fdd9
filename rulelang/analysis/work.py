"""Paying for the work around a question, and sharing one limit among several."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from rulelang.engine.api.pipeline import Pipeline
from rulelang.limits import Meter, OverLimit

#: The work of switching an option, for each character of the rules: they are compiled anew.
_SWITCH_COST = 10


def spend(meter: Meter, units: int, pipeline: Pipeline) -> None:
    """Pays for work done outside the engine."""
    try:
        meter.spend(units)
    except OverLimit as fault:
        raise fault.at(pipeline.procedure.name.span) from None


@contextmanager
def allowance(meter: Meter, units: int) -> Iterator[None]:
    """Work inside may spend only this much, so that if it fails, the rest is still there."""
    kept = max(0, meter.left - units)
    meter.left -= kept
    try:
        yield
    finally:
        meter.left = max(0, meter.left) + kept


def switch(meter: Meter, pipeline: Pipeline, options: Mapping[str, Any]) -> Pipeline:
    """The pipeline under other options, for which every constant is worked out again."""
    size = sum(len(document.span.source.text) for document in pipeline.ruleset.documents)
    spend(meter, size * _SWITCH_COST, pipeline)
    switched = pipeline.ruleset.with_options(options)
    spend(meter, switched.instance.work_done, pipeline)
    return switched[pipeline.name]
