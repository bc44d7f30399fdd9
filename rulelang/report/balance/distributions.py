"""One question's answer in full, as sheets: an output's distribution, or a fight round by round."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import accumulate, groupby
from math import floor, log10
from typing import Any

from rulelang.analysis.balance.answers import FightAnswer, Outputs
from rulelang.analysis.balance.figures import Figure, chance_figure, odds_figure, value_label
from rulelang.analysis.balance.simulation import SampledFight
from rulelang.analysis.balance.statistics import MEAN, MEDIAN, SPREAD
from rulelang.check.checked import Slot
from rulelang.engine.fight import Fight
from rulelang.engine.odds import Distribution
from rulelang.engine.pipeline import Pipeline
from rulelang.report.balance.sheets import Row, Sheet
from rulelang.report.markup import csv_cell

#: Longer tables are shortened, unless every row is asked for.
MOST_ROWS = 40
#: A tail with a chance of one in this many is one row of a shortened table.
_THIN_TAIL = 20_000


def output_title(slot: Slot) -> str:
    return slot.name.spelling + (f": {slot.description}" if slot.description else "")


def odds_sheets(
    pipeline: Pipeline, answer: Outputs, trials: int | None, every_row: bool
) -> list[Sheet]:
    """The outputs that vary, and then a line for each that doesn't."""
    sheets = []
    for key, odds in sorted(answer.items(), key=lambda pair: len(pair[1]) == 1):
        slot = pipeline.outputs[key]
        if len(odds) == 1:
            value = value_label(next(iter(odds)), slot.type)
            how_often = f"{value} in every trial" if trials else f"always {value}"
            sheets.append(Sheet(f"{slot.name.spelling} is {how_often}"))
        elif slot.type.is_numeric:
            sheets.append(_number_sheet(slot, odds, trials, every_row))
        else:
            chances: list[Row] = [
                [label, chance_figure(Fraction(weight, odds.total), trials)]
                for label, weight in named_weights(slot, odds, None if every_row else MOST_ROWS)
            ]
            sheets.append(Sheet(output_title(slot), ["value", "chance"], chances, bars=1))
    return sheets


def named_weights(slot: Slot, odds: Distribution, most: int | None) -> list[tuple[str, int]]:
    """Each value's label and weight. If there are too many, the likeliest and then the others."""
    pairs = list(odds.weights.items())
    if most is None or len(pairs) <= most:
        return [(value_label(value, slot.type), weight) for value, weight in pairs]
    pairs.sort(key=lambda pair: -pair[1])
    rest = pairs[most // 2 :]
    return [
        *((value_label(value, slot.type), weight) for value, weight in pairs[: most // 2]),
        (f"{len(rest):,} others", sum(weight for _, weight in rest)),
    ]


def odds_csv_sheet(pipeline: Pipeline, answer: Outputs, trials: int | None, exact: bool) -> Sheet:
    rows: list[Row] = []
    for key, odds in answer.items():
        slot, left = pipeline.outputs[key], odds.total
        for value, weight in odds.weights.items():
            chance, at_least = (
                chance_figure(Fraction(w, odds.total), trials) for w in (weight, left)
            )
            # A spreadsheet would take 1/3 for a date.
            is_decimal = slot.type.is_numeric and not exact
            label = csv_cell(value) if is_decimal else value_label(value, slot.type)
            rows.append([key, label, chance, at_least if slot.type.is_numeric else Figure("")])
            left -= weight
    return Sheet("", ["output", "value", "chance", "at least"], rows, labels=2)


def fight_sheets(
    answer: FightAnswer, followed: Fight | SampledFight | None, trials: int | None, every_row: bool
) -> list[Sheet]:
    fight = answer.fight
    endings = list(ending_chances(answer).items())
    how = Sheet("How it ends", ["ending", "chance"], endings, bars=1 if len(endings) > 1 else None)
    if fight.mean == 0:
        return [Sheet("The fight is over before it starts: it lasts 0 rounds."), how]
    if fight.never == 1:
        return [Sheet("No rolled fight ended." if trials else "The fight never ends."), how]
    summary = [("mean", answer.figure(MEAN)), ("median", answer.figure(MEDIAN))]
    rows = round_sheet(followed, trials, every_row).rows if followed else []
    if followed and followed.unfinished:
        rows = [*rows, [f"{followed.rounds + 1}+", chance_figure(followed.unfinished, trials), ""]]
    header = ["round", "ends", "over by then"]
    return [Sheet("Rounds until the end", header, rows, summary=summary, bars=1), how]


def ending_chances(answer: FightAnswer) -> dict[str, Figure]:
    fight = answer.fight
    trials = fight.trials if isinstance(fight, SampledFight) else None
    chances = {label: chance_figure(chance, trials) for label, chance in fight.endings.items()}
    if fight.never:
        chances["(unfinished)" if trials else "(never ends)"] = chance_figure(fight.never, trials)
    return chances


def round_sheet(fight: Fight | SampledFight, trials: int | None, every_row: bool) -> Sheet:
    chances = fight.ends_on
    if every_row or len(chances) <= MOST_ROWS:
        groups = [[number] for number in chances]
    else:
        groups = _grouped(chances, 1, first=1)
    sums = [sum((chances[number] for number in group), Fraction(0)) for group in groups]
    rows: list[Row] = [
        [_span(map(str, group)), chance_figure(chance, trials), chance_figure(over, trials)]
        for group, chance, over in zip(groups, sums, accumulate(sums), strict=True)
    ]
    return Sheet("", ["round", "ends", "over by then"], rows)


def _number_sheet(slot: Slot, odds: Distribution, trials: int | None, every_row: bool) -> Sheet:
    if every_row or len(odds) <= MOST_ROWS:
        groups = [[value] for value in odds]
    else:
        groups = _grouped(odds.weights, odds.total, first=0)
    rows: list[Row] = []
    left = odds.total
    for group in groups:
        weight = sum(odds.weights[value] for value in group)
        label = _span(value_label(value, slot.type) for value in (group[0], group[-1]))
        rows.append(
            [label, *(chance_figure(Fraction(w, odds.total), trials) for w in (weight, left))]
        )
        left -= weight
    stats = {"mean": MEAN, "spread": SPREAD, "median": MEDIAN}
    summary = [(name, odds_figure(stat, odds, slot.type, trials)) for name, stat in stats.items()]
    return Sheet(output_title(slot), ["value", "chance", "at least"], rows, summary=summary, bars=1)


def _grouped(weights: Mapping[Any, Any], total: int, first: int) -> list[list[Any]]:
    """Ordered numbers in runs of one width, counted from `first`. Each thin tail is one run."""
    values = list(weights)
    # A likely value at either end, such as a miss's 0, would hide in a run.
    lowest = [values.pop(0)] if weights[values[0]] * 10 > total else []
    highest = [values.pop()] if weights[values[-1]] * 10 > total else []

    def tail(ordered: list[Any]) -> int:
        running = accumulate(weights[value] for value in ordered)
        return next((n for n, seen in enumerate(running) if seen * _THIN_TAIL > total), len(values))

    start, end = tail(values), len(values) - tail(values[::-1])
    body = values[start:end]
    runs = [[value] for value in body]
    if len(body) > MOST_ROWS:
        least = Fraction(body[-1] - body[0], MOST_ROWS)
        power = Fraction(10) ** floor(log10(least.numerator) - log10(least.denominator))
        step = next(power * n for n in (1, 2, 5, 10, 20) if power * n >= least)
        runs = [list(run) for _, run in groupby(body, lambda value: (value - first) // step)]
    return list(filter(None, (lowest, values[:start], *runs, values[max(start, end) :], highest)))


def _span(labels: Iterable[str]) -> str:
    first, *rest = labels
    return f"{first} to {rest[-1]}" if rest and rest[-1] != first else first
