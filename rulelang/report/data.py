"""Results as JSON data: the shapes that `--format json`, `serve` and the workbench share."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from rulelang.analysis.case import Case, battle_of
from rulelang.engine.api.asking import Run
from rulelang.engine.api.ruleset import Pipeline
from rulelang.engine.values import to_json

if TYPE_CHECKING:
    from rulelang.analysis.resolution import Resolution, Story
    from rulelang.analysis.review import Review

Data = dict[str, Any]


def question_data(pipeline: Pipeline, inputs: Mapping[str, Any] | None) -> Data:
    """What was asked, with every default filled in."""
    return {
        "ruleset": pipeline.ruleset.name,
        "procedure": pipeline.name,
        "options": to_json(pipeline.ruleset.options),
        "inputs": to_json(pipeline.filled(inputs)),
    } | battle_data(pipeline)


def battle_data(pipeline: Pipeline) -> Data:
    if not (battle := battle_of(pipeline)):
        return {}
    sides = [
        {"name": s.name.key, "targets": s.targets, "combatants": [c.key for c in s.combatants]}
        for s in battle.sides
    ]
    return {"battle": {"procedure": battle.blow.name.key, "order": battle.order, "sides": sides}}


def resolution_data(run: Resolution) -> Data:
    asked = question_data(run.case.pipeline, run.case.inputs)
    return run.explanation.to_data() | {"seed": run.seed} | asked


def asking_data(case: Case, run: Run) -> Data:
    needs = run.needs and run.needs.to_data()
    found = {"needs": needs, "answers": run.answers, "unused": run.unused}
    if needs:
        return found | {"trace": run.trace.to_data()}
    return found | run.result.to_data() | question_data(case.pipeline, case.inputs)


def story_data(story: Story) -> Data:
    start, *rounds = (each.to_data() for each in story.rounds)
    told = {"start": start, "rounds": rounds, "ending": story.rounds[-1].ending, "seed": story.seed}
    return told | question_data(story.case.pipeline, story.case.inputs)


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
