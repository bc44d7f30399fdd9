"""Paying for the work around a question, and sharing one limit among several."""

from rulelang.engine.pipeline import Pipeline
from rulelang.limits import Meter, OverLimit


def spend(meter: Meter, units: int, pipeline: Pipeline) -> None:
    """Pays for work done outside the engine."""
    try:
        meter.spend(units)
    except OverLimit as fault:
        raise fault.at(pipeline.procedure.name.span) from None
