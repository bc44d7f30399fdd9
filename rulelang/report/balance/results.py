"""Odds and fights as JSON data, with one result a cell: what the commands and `serve` both give."""

from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any

from rulelang.analysis.balance.answers import Answer, FightAnswer, Outputs
from rulelang.analysis.balance.asking import Answers
from rulelang.analysis.balance.figures import Figure
from rulelang.analysis.balance.measures import Measure
from rulelang.analysis.balance.simulation import chance_margin, mean_margin
from rulelang.analysis.balance.statistics import MEAN, MEDIAN, NEVER
from rulelang.analysis.balance.sweep import Cell
from rulelang.diagnostics import LimitError, RuleError
from rulelang.engine.api.ruleset import DEFAULT_ROUNDS
from rulelang.engine.distributions import Distribution
from rulelang.engine.values import to_json
from rulelang.report.data import Data, battle_data, question_data


def sweep_data(answers: Answers[Any]) -> Data:
    """Only the first statistic of each cell."""
    cells = []
    for number, cell in enumerate(answers.cells):
        if cell.gap:
            cells.append({"at": cell.at, "figure": None, cell.gap.kind: cell.gap.message})
        elif cell.answer:
            figure = _stat(answers.asked, number)["value"]
            found = {"at": cell.at, "figure": figure} | _terms(answers, cell.answer)
            cells.append(found | _error(cell.answer))
    return {
        "axes": [
            {"name": axis.key, "values": to_json(axis.values), "labels": axis.labels}
            for axis in answers.sweep.axes
        ],
        "cells": cells,
    } | battle_data(answers.sweep.pipelines[0])


def answers_data(answers: Answers[Any]) -> Data:
    sweep, simulation = answers.sweep, answers.simulation
    results = []
    for number, cell in enumerate(answers.cells):
        result = _question(cell)
        case = sweep.case(cell)
        result |= {k: v for k, v in (("rolled", case.rolled), ("chosen", case.chosen)) if v}
        if ignored := sweep.ignored(cell.pipeline):
            result["ignored"] = ignored
        if sweep.axes:
            result["at"] = list(cell.at)
        if answers.shown:
            result["shown"] = {each.title: to_json(each.cells[number][0]) for each in answers.shown}
        if cell.gap:
            result[cell.gap.kind] = cell.gap.message
        elif answer := cell.answer:
            is_fight = isinstance(answer, FightAnswer)
            result |= _fight(answer) if is_fight else {"outputs": _outputs(answer)}
            result |= _terms(answers, answer)
            if answers.has_stats:
                result["stats"] = [
                    _stat(each, number) for each in answers.measures if not each.is_extra
                ]
            if simulation:
                result["simulation"] = {"trials": simulation.trials, "seed": simulation.seed}
        results.append(result)
    axes = [{"name": axis.key or None, "labels": list(axis.labels)} for axis in sweep.axes]
    return {"results": results} | ({"axes": axes} if axes else {})


def _outputs(outputs: Outputs) -> Data:
    def output(key: str, odds: Distribution) -> Data:
        mean = to_json(odds.mean) if odds.is_numeric else None
        if not outputs.error:
            found = {"mean": mean, "distribution": to_json(list(odds.items()))}
            return found | ({"margin": _margin(odds)} if outputs.trials else {})
        chances = [[to_json(v), _value(outputs.chance(w, key))] for v, w in odds.weights.items()]
        return {"mean": mean and _decimal(float(odds.mean)), "distribution": chances}

    return {key: output(key, odds) for key, odds in outputs.items()}


def _terms(answers: Answers[Any], answer: Answer) -> Data:
    found: Data = {"not_offered": list(answer.not_offered)} if answer.not_offered else {}
    if answer.given:
        found |= {"when": answers.when, "chance": _value(answer.given)}
    if answers.goal and answer.play:
        figures = {"best": _value(answer.play.best), "usual": _value(answer.play.usual)}
        found["best_play"] = answers.goal.arguments | figures
        if bound := max(figure.error for figure in answer.play):
            found["best_play"]["error"] = bound
    try:
        return found | ({"tactic": answer.tactic.to_data(whole=True)} if answer.tactic else {})
    except LimitError as error:
        return found | {"tactic": None, "incomplete": error.diagnostics[0].message}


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
    if answer.after is not None:
        found["after"] = answer.after
    if final := _outputs(answer.final) | _outputs(answer.standing):
        found["final"] = final
    if answer.trials:
        found["margin"] = answer.figure(MEAN).margin
    if answer.shortfall:
        found["incomplete"] = answer.shortfall.diagnostics[0].message
    return found


def _value(figure: Figure) -> Any:
    """A float with an error is a decimal in a string, to be read as a fraction's string is."""
    if isinstance(figure.value, str):
        return None
    return _decimal(float(figure.value)) if figure.error else to_json(figure.value)


def _decimal(value: float) -> str:
    return format(Decimal(repr(value)), "f")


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
    } | battle_data(pipeline)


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
