"""Results as JSON data: the shapes that `--format json`, `serve` and the workbench share."""

import random
from collections.abc import Mapping
from typing import Any

from rulelang.engine.api.pipeline import Explanation, Pipeline
from rulelang.engine.values import to_json

Data = dict[str, Any]


def new_seed() -> int:
    """A spreadsheet shows a longer number rounded, and saves it to CSV as it is shown."""
    return random.SystemRandom().randrange(10**11)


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
