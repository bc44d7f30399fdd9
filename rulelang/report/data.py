"""Results as JSON data: the shapes that `--format json`, `serve` and the workbench share."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from rulelang.engine.api.ruleset import Pipeline
from rulelang.engine.values import to_json

if TYPE_CHECKING:
    from rulelang.analysis.resolution import Resolution
    from rulelang.analysis.review import Review

Data = dict[str, Any]


def question_data(pipeline: Pipeline, inputs: Mapping[str, Any] | None) -> Data:
    """What was asked, with every default filled in."""
    return {
        "ruleset": pipeline.ruleset.name,
        "procedure": pipeline.name,
        "options": to_json(pipeline.ruleset.options),
        "inputs": to_json(pipeline.filled(inputs)),
    }


def resolution_data(run: Resolution) -> Data:
    return {
        "outputs": to_json(run.explanation.outputs),
        "trace": run.explanation.trace.to_data(),
        "seed": run.seed,
    } | question_data(run.pipeline, run.inputs)


def review_data(review: Review) -> Data:
    return {
        "passed": review.passed,
        "diagnostics": [diagnostic.to_data() for diagnostic in review.diagnostics],
        "examples": [
            {
                "title": verdict.title,
                "line": verdict.span.line,
                "passed": verdict.passed,
                "diagnostics": [diagnostic.to_data() for diagnostic in verdict.diagnostics],
            }
            for verdict in review.verdicts
        ],
    }
