"""Answers laid out for the workbench's cards, so that the page has nothing to work out.

A figure is its `text`, its `size` for drawing, and its `exact` fraction if that is short.
A card's `simulation` says how it was estimated, and is empty unless it was.
Its `order` says who acts first, in a battle.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate
from math import nextafter
from typing import Any

from rulelang.analysis.balance.answers import FightAnswer, Outputs
from rulelang.analysis.balance.asking import Answers
from rulelang.analysis.balance.figures import ENDLESS, Figure, chance_figure, odds_figure
from rulelang.analysis.balance.statistics import MEAN, MEDIAN, SPREAD, ZERO
from rulelang.engine.distributions import Distribution
from rulelang.engine.values import exact_text
from rulelang.program.types import Type
from rulelang.report.balance.bins import binned
from rulelang.report.balance.charts import plotted, still_going
from rulelang.report.balance.fights import ending_chances, standing_chances
from rulelang.report.balance.results import sweep_data
from rulelang.report.balance.view import simulation_label
from rulelang.report.data import Data
from rulelang.report.labels import abridged
from rulelang.report.numbers import ROUNDED, brief_figure
from rulelang.report.terms import fixed_labels, order_line, side_lines

_MOST_BARS = 120
_LONGEST_LABEL = 200
_LARGEST_EXACT = 10**40
_GAP_MARKS = {"refused": "–", "too_large": "?", "failed": "!"}


def odds_card(answers: Sequence[Answers[Outputs]]) -> Data:
    """One output, and then its baseline if there is one. Each list of figures is in that order."""
    sides = [
        (cell.pipeline.outputs[key].type, odds)
        for each in answers
        for cell, outputs in each.answered()
        for key, odds in outputs.items()
    ]
    trials = [each.first().trials for each in answers]
    bins, caption = binned(sides, _MOST_BARS)
    labels = abridged((each.label for each in bins), _LONGEST_LABEL)
    weights = [[each.weight(odds) for each in bins] for _, odds in sides]

    def rows(labels: Sequence[str], weights: Sequence[Sequence[int]]) -> list[Data]:
        return [
            {
                "label": label,
                "chances": list(map(_share, row, (odds.total for _, odds in sides), trials)),
            }
            for label, *row in zip(labels, *weights, strict=True)
        ]

    bars = {"exactly": rows(labels, weights)}
    if sides[0][0].is_numeric:
        above = [list(accumulate(reversed(side)))[::-1] for side in weights]
        bars["at least"] = rows([f"≥ {each.low}" for each in bins], above)
        below = [list(accumulate(side)) for side in weights]
        bars["at most"] = rows([f"≤ {each.high}" for each in bins], below)
    found = {"headlines": _headlines(sides, trials), "bars": bars, "caption": caption}
    return found | _method(next((each for each in answers if each.simulated), answers[0]))


def fight_card(answers: Answers[FightAnswer]) -> Data:
    """`going` has the chance that it goes on after each round from 0, until nearly all are over."""
    answer = answers.first()
    mean, median, rounds = answer.figure(MEAN), answer.figure(MEDIAN), answer.charted
    words = {"?": "?", "unfinished": "?", "endless": "never", "unbounded": "never"}
    half = words.get(str(median.value)) or f"round {ROUNDED(median)}"
    pipeline = answers.cells[0].pipeline
    endings, left = ending_chances(answer, pipeline), standing_chances(answer, pipeline)
    return {
        "mean": _figure(Figure("no end") if mean == ENDLESS else mean),
        "median": _figure(median) | {"text": half},
        "going": [_figure(each, 1) for each in still_going(rounds, rounds.count)] if rounds else [],
        "endings": [[label, _figure(chance, 1)] for label, chance in endings.items()],
        "sides": side_lines(pipeline),
        "standing": [[label, _figure(chance, 1)] for label, chance in left.items()],
        "incomplete": answer.shortfall and answer.shortfall.diagnostics[0].message,
    } | _method(answers)


def grid_card(answers: Answers[Any], options: Sequence[str] = ()) -> Data:
    """`options` has the labels of those that are set."""
    found, sweep = sweep_data(answers), answers.sweep
    fixed = [*sweep.setting_labels(), *options, *fixed_labels(sweep.rolled, sweep.chosen)]
    found["fixed"] = abridged(fixed, _LONGEST_LABEL)
    for axis in found["axes"]:
        axis["labels"] = abridged(axis["labels"], 40)
    for number, cell in enumerate(found["cells"]):
        gap = answers.cells[number].gap
        figure = Figure(_GAP_MARKS[gap.kind]) if gap else answers.asked.figures[number]
        if gap and gap.error.diagnostics[0].code == "bad-fixed-roll":
            figure, cell["unrolled"] = Figure(""), cell.pop(gap.kind)
        cell["is_endless"] = figure == ENDLESS
        size = abs(plotted(figure.value) or 0)
        places = 0 if figure.is_chance or not 0 < size < 99.95 else 1 if size >= 9.995 else 2
        figure = Figure("∞") if figure == ENDLESS else figure
        cell["figure"] = _figure(figure) | {"text": brief_figure(figure, places)}
        cell["detail"] = gap.message if gap else figure.margin and ROUNDED(figure)
    return found | _method(answers)


def _method(answers: Answers[Any]) -> Data:
    order = order_line(answers.sweep.pipelines[0])
    return {"simulation": simulation_label(answers, with_seed=False), "order": order}


def _headlines(
    sides: Sequence[tuple[Type, Distribution]], trials: Sequence[int | None]
) -> list[Data]:
    stats = {"Chance of yes": MEAN} if sides[0][0].form == "flag" else {}
    if sides[0][0].is_numeric:
        stats = {"Mean": MEAN, "Spread": SPREAD}
        stats |= {"Chance of 0": ZERO} if any(0 in odds for _, odds in sides) else {}
    headlines = []
    for label, stat in stats.items():
        figures = (
            odds_figure(stat, odds, found, n)
            for (found, odds), n in zip(sides, trials, strict=True)
        )
        sign = "±" * (stat == SPREAD)
        written = [_figure(each, 1 if each.is_chance else 2, sign) for each in figures]
        headlines.append({"label": label, "figures": written})
    return headlines


def _share(weight: int, total: int, trials: int | None) -> Data:
    """Putting a long fraction in its lowest terms is slow, and nobody would read it."""
    if total < _LARGEST_EXACT or weight in (0, total):
        return _figure(chance_figure(Fraction(weight, total), trials), 1)
    # It is neither impossible nor certain, whatever rounding makes of it.
    chance = min(max(weight / total, nextafter(0, 1)), nextafter(1, 0))
    return _figure(Figure(chance, True), 1)


def _figure(figure: Figure, places: int = 2, sign: str = "") -> Data:
    value = figure.value
    if isinstance(value, str):
        return {"text": value, "size": None, "exact": None}
    is_short = isinstance(value, Fraction) and 1 < value.denominator < _LARGEST_EXACT
    return {
        "text": sign + ROUNDED(figure, places),
        "size": plotted(value),
        "exact": exact_text(Fraction(value)) if is_short and figure.margin is None else None,
    }
