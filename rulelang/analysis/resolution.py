"""The one way to ask for a single run. The command, `serve` and the page all use it."""

import random

from attrs import frozen

from rulelang.engine.api.ruleset import Pipeline, Values
from rulelang.engine.trace import Explanation


@frozen
class Resolution:
    pipeline: Pipeline
    inputs: Values
    explanation: Explanation
    #: Rolls the same dice again.
    seed: int


def resolve(pipeline: Pipeline, inputs: Values, rolled: Values, seed: int | None) -> Resolution:
    seed = seed_or_new(seed)
    return Resolution(pipeline, inputs, pipeline.explain(inputs, rolled, random.Random(seed)), seed)


def seed_or_new(seed: int | None) -> int:
    """A spreadsheet shows a longer number rounded, and saves it to CSV as it is shown."""
    return random.SystemRandom().randrange(10**11) if seed is None else seed
