"""One question's answer in full, as sheets: an output's distribution, or a fight round by round."""

from fractions import Fraction
from itertools import accumulate

from rulelang.analysis.balance.answers import FightAnswer, Outputs
from rulelang.analysis.balance.figures import Figure, chance_figure, odds_figure, value_label
from rulelang.analysis.balance.simulation import SampledFight
from rulelang.analysis.balance.statistics import MEAN, MEDIAN, SPREAD
from rulelang.check.checked import Slot
from rulelang.engine.fight import Fight
from rulelang.engine.odds import Distribution
from rulelang.engine.pipeline import Pipeline
from rulelang.report.balance.bins import Bin, binned, runs
from rulelang.report.balance.sheets import Row, Sheet
from rulelang.report.markup import csv_cell

#: Longer tables are shortened, unless every row is asked for.
MOST_ROWS = 40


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
        else:
            sheets.append(_odds_sheet(slot, odds, trials, None if every_row else MOST_ROWS))
    return sheets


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
    groups = runs(chances, 1, None if every_row else MOST_ROWS, first=1)
    sums = [sum((chances[number] for number in group), Fraction(0)) for group in groups]
    rows: list[Row] = [
        [Bin(g, str(g[0]), str(g[-1])).label, *(chance_figure(c, trials) for c in both)]
        for g, *both in zip(groups, sums, accumulate(sums), strict=True)
    ]
    return Sheet("", ["round", "ends", "over by then"], rows)


def _odds_sheet(slot: Slot, odds: Distribution, trials: int | None, most: int | None) -> Sheet:
    bins, caption = binned([(slot.type, odds)], most)
    header = ["value", "chance", *["at least"] * slot.type.is_numeric]
    rows: list[Row] = []
    left = odds.total
    for each in bins:
        weights = (weight := each.weight(odds), left)[: len(header) - 1]
        rows.append(
            [each.label, *(chance_figure(Fraction(w, odds.total), trials) for w in weights)]
        )
        left -= weight
    stats = {"mean": MEAN, "spread": SPREAD, "median": MEDIAN} if slot.type.is_numeric else {}
    summary = [(name, odds_figure(stat, odds, slot.type, trials)) for name, stat in stats.items()]
    return Sheet(output_title(slot), header, rows, summary=summary, bars=1, caption=caption)
