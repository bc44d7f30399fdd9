"""A sweep of odds or fights as JSON data: one result a cell, built on the shapes in `data`."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from rulelang.analysis.balance.figures import Figure
from rulelang.analysis.balance.measures import Measure
from rulelang.analysis.balance.questions import FightAnswer, Outputs
from rulelang.analysis.balance.simulation import (
    SampledFight,
    Simulation,
    chance_margin,
    mean_margin,
)
from rulelang.analysis.balance.statistics import MEAN, MEDIAN
from rulelang.analysis.balance.sweep import Cell, Sweep, T
from rulelang.engine.odds import Distribution
from rulelang.engine.values import to_json
from rulelang.report import data
from rulelang.report.data import Data


def results_data(
    sweep: Sweep,
    cells: Sequence[Cell[T]],
    answer_data: Callable[[T], Data],
    measures: Sequence[Measure],
    simulation: Simulation | None,
) -> Data:
    results = []
    for number, cell in enumerate(cells):
        result = _question(cell)
        if rolled := sweep.rolled_for(cell.pipeline):
            result["rolled"] = rolled
        if ignored := sweep.ignored(cell.pipeline):
            result["ignored"] = ignored
        if sweep.axes:
            result["at"] = list(cell.at)
        if cell.gap:
            result[cell.gap.kind] = cell.gap.message
        elif cell.answer:
            result |= answer_data(cell.answer)
            if measures:
                result["stats"] = [_stat(measure, measure.figures[number]) for measure in measures]
            if simulation:
                result["simulation"] = {"trials": simulation.trials, "seed": simulation.seed}
        results.append(result)
    axes = [{"name": axis.key or None, "labels": list(axis.labels)} for axis in sweep.axes]
    return {"results": results} | ({"axes": axes} if axes else {})


def outputs_data(answer: Outputs, trials: int | None) -> Data:
    found = {key: data.distribution_data(odds) for key, odds in answer.items()}
    for key, odds in answer.items() if trials else ():
        found[key]["margin"] = _margin(odds)
    return {"outputs": found}


def fight_answer_data(answer: FightAnswer, rounds: int) -> Data:
    """What a limit kept from being worked out is null, and `incomplete` says why."""
    fight, followed, median = answer.fight, answer.by_round(rounds), answer.figure(MEDIAN).value
    found: Data = {
        "mean": to_json(fight.mean),
        "median": None if isinstance(median, str) else median,
        "rounds": rounds,
        "ends_on": followed and to_json(list(followed.ends_on.items())),
        "unfinished": followed and to_json(followed.unfinished),
        "endings": to_json(fight.endings),
        "never": to_json(fight.never),
    }
    if isinstance(fight, SampledFight):
        found["margin"] = answer.figure(MEAN).margin
    if answer.shortfall:
        found["incomplete"] = answer.shortfall.diagnostics[0].message
    return found


def _question(cell: Cell[Any]) -> Data:
    pipeline = cell.pipeline
    if not (cell.gap and cell.gap.kind == "missing"):
        return data.question_data(pipeline, cell.inputs)
    # With a name that the ruleset lacks, the defaults can't be filled in.
    options = pipeline.ruleset.options
    given = {key: value for key, value in cell.inputs.items() if key in options}
    return {
        "ruleset": pipeline.ruleset.name,
        "procedure": pipeline.name,
        "options": to_json({**options, **given}),
        "inputs": to_json({k: value for k, value in cell.inputs.items() if k not in options}),
    }


def _stat(measure: Measure, figure: Figure) -> Data:
    value = figure.value
    is_word = isinstance(value, str) and measure.stat.kind != "mode"
    found = {"stat": measure.label, "value": None if is_word else to_json(value)}
    return (
        ({"output": measure.output} if measure.output else {})
        | found
        | ({} if figure.margin is None else {"margin": _inexact(figure.margin)})
    )


def _inexact(margin: int | Fraction | float) -> int | float:
    return float(margin) if isinstance(margin, Fraction) else margin


def _margin(sample: Distribution) -> float | None:
    if isinstance(next(iter(sample)), bool):
        return chance_margin(sample.mean, sample.total)
    return mean_margin(sample) if sample.is_numeric else None
