"""Odds and fights as JSON data, with one result a cell: what the commands and `serve` both give."""

from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any

from rulelang.analysis.balance.answers import FightAnswer, Outputs
from rulelang.analysis.balance.figures import Figure
from rulelang.analysis.balance.measures import Measure
from rulelang.analysis.balance.questions import Answers
from rulelang.analysis.balance.simulation import chance_margin, mean_margin
from rulelang.analysis.balance.statistics import MEAN, MEDIAN, NEVER
from rulelang.analysis.balance.sweep import Cell, T
from rulelang.diagnostics import RuleError
from rulelang.engine.api.ruleset import DEFAULT_ROUNDS
from rulelang.engine.distributions import Distribution
from rulelang.engine.values import to_json
from rulelang.report.data import Data, question_data


def odds_data(answers: Answers[Outputs]) -> Data:
    def output(odds: Distribution) -> Data:
        mean = to_json(odds.mean) if odds.is_numeric else None
        found = {"mean": mean, "distribution": to_json(list(odds.items()))}
        return found | ({"margin": _margin(odds)} if answers.simulation else {})

    return results_data(
        answers, lambda answer: {"outputs": {key: output(odds) for key, odds in answer.items()}}
    )


def fight_data(answers: Answers[FightAnswer]) -> Data:
    return results_data(answers, _fight)


def answers_data(answers: Answers[Any]) -> Data:
    return (fight_data if isinstance(answers.first(), FightAnswer) else odds_data)(answers)


def sweep_data(answers: Answers[Any]) -> Data:
    """Only the first statistic of each cell."""
    cells = []
    for number, cell in enumerate(answers.cells):
        if cell.gap:
            cells.append({"at": cell.at, "figure": None, cell.gap.kind: cell.gap.message})
        else:
            figure = _stat(answers.measures[0], number)["value"]
            cells.append({"at": cell.at, "figure": figure} | _error(cell.answer))
    return {
        "axes": [
            {"name": axis.key, "values": to_json(axis.values), "labels": axis.labels}
            for axis in answers.sweep.axes
        ],
        "cells": cells,
    }


def results_data(answers: Answers[T], answer_data: Callable[[T], Data]) -> Data:
    sweep, simulation = answers.sweep, answers.simulation
    results = []
    for number, cell in enumerate(answers.cells):
        result = _question(cell)
        if rolled := sweep.rolled_for(cell.pipeline):
            result["rolled"] = rolled
        if ignored := sweep.ignored(cell.pipeline):
            result["ignored"] = ignored
        if sweep.axes:
            result["at"] = list(cell.at)
        if answers.shown:
            result["shown"] = {each.title: to_json(each.cells[number][0]) for each in answers.shown}
        if cell.gap:
            result[cell.gap.kind] = cell.gap.message
        elif cell.answer:
            result |= answer_data(cell.answer)
            if answers.has_stats:
                result["stats"] = [_stat(each, number) for each in answers.measures]
            if simulation:
                result["simulation"] = {"trials": simulation.trials, "seed": simulation.seed}
        results.append(result)
    axes = [{"name": axis.key or None, "labels": list(axis.labels)} for axis in sweep.axes]
    return {"results": results} | ({"axes": axes} if axes else {})


def _fight(answer: FightAnswer) -> Data:
    """What a limit kept from being worked out is null, and `incomplete` says why."""
    listed, median = answer.listed, answer.figure(MEDIAN).value
    found: Data = {
        "mean": _value(answer.figure(MEAN)),
        "median": None if isinstance(median, str) else median,
        "rounds": DEFAULT_ROUNDS if answer.rounds is None else answer.rounds,
        "ends_on": listed and [[n, _value(listed.figure(c))] for n, c in listed.ends_on.items()],
        "unfinished": listed and _value(listed.figure(listed.unfinished)),
        "endings": {label: _value(chance) for label, chance in answer.endings.items()},
        "never": _value(answer.figure(NEVER)),
    } | _error(answer)
    if answer.trials:
        found["margin"] = answer.figure(MEAN).margin
    if answer.shortfall:
        found["incomplete"] = answer.shortfall.diagnostics[0].message
    return found


def _value(figure: Figure) -> Any:
    """A float with an error is a decimal in a string, to be read as a fraction's string is."""
    if isinstance(figure.value, str):
        return None
    return format(Decimal(repr(figure.value)), "f") if figure.error else to_json(figure.value)


def _error(answer: object) -> Data:
    return {"error": answer.error} if isinstance(answer, FightAnswer) and answer.error else {}


def _question(cell: Cell[Any]) -> Data:
    pipeline = cell.pipeline
    if not cell.gap:
        return question_data(pipeline, cell.inputs)
    if cell.gap.kind == "refused":
        with suppress(RuleError):
            return question_data(pipeline, cell.inputs)
    # What kept it from an answer may keep its defaults from being filled in.
    options = pipeline.ruleset.options
    given = {key: value for key, value in cell.inputs.items() if key in options}
    return {
        "ruleset": pipeline.ruleset.name,
        "procedure": pipeline.name,
        "options": to_json({**options, **given}),
        "inputs": to_json({k: value for k, value in cell.inputs.items() if k not in options}),
    }


def _stat(measure: Measure, cell: int) -> Data:
    figure = measure.figures[cell]
    value = to_json(figure.value) if measure.stat.kind == "mode" else _value(figure)
    found = {"stat": measure.label, "value": value}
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
