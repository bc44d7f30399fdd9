"""Results as JSON data: the shapes that `--format json`, `serve` and the workbench share."""

import random
from collections.abc import Mapping
from typing import Any

from rulelang.engine.odds import Distribution, Odds
from rulelang.engine.pipeline import Explanation, Pipeline
from rulelang.engine.values import to_json

Data = dict[str, Any]


def new_seed() -> int:
    """Small enough to pass through JavaScript unchanged."""
    return random.SystemRandom().getrandbits(53)


def question_data(pipeline: Pipeline, inputs: Mapping[str, Any] | None) -> Data:
    """What was asked, with every default filled in."""
    return {
        "ruleset": pipeline.ruleset.name,
        "procedure": pipeline.name,
        "options": to_json(pipeline.ruleset.options),
        "inputs": to_json(pipeline.filled(inputs)),
    }


def explanation_data(explanation: Explanation, seed: int) -> Data:
    return {
        "outputs": to_json(explanation.outputs),
        "trace": explanation.trace.to_data(),
        "seed": seed,
    }


def distribution_data(distribution: Distribution) -> Data:
    return {
        "mean": to_json(distribution.mean) if distribution.is_numeric else None,
        "distribution": to_json(list(distribution.items())),
    }


def odds_data(odds: Odds) -> Data:
    return {"outputs": {name: distribution_data(found) for name, found in odds.items()}}
