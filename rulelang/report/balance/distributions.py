"""One question's answer in full: an output's distribution, or a fight round by round."""

from fractions import Fraction
from itertools import accumulate

from attrs import evolve

from rulelang.analysis.balance.answers import FightAnswer, Outputs
from rulelang.analysis.balance.figures import Figure, chance_figure, odds_figure, value_label
from rulelang.analysis.balance.questions import Answers
from rulelang.analysis.balance.statistics import MEAN, MEDIAN, SPREAD
from rulelang.engine.distributions import Distribution
from rulelang.engine.fight.result import Fight
from rulelang.names import shorten
from rulelang.program.nodes import Slot
from rulelang.report.balance.bins import Bin, binned, runs
from rulelang.report.document.blocks import Block, Cell, InlineList, Paragraph, Section, Table, say
from rulelang.report.markup import csv_cell

#: Longer tables are shortened, unless every row is asked for.
MOST_ROWS = 40


def output_title(slot: Slot) -> str:
    return slot.name.spelling + (f": {slot.description}" if slot.description else "")


def odds_sections(answers: Answers[Outputs], every_row: bool) -> list[Section]:
    """The outputs that vary, and then a line for each that doesn't."""
    pipeline, answer, trials = answers.cells[0].pipeline, answers.first(), answers.trials
    sections, fixed = [], []
    for key, odds in answer.items():
        slot = pipeline.outputs[key]
        if len(odds) == 1:
            value = value_label(next(iter(odds)), slot.type)
            how_often = f"{value} in every trial" if trials else f"always {value}"
            fixed.append(f"{slot.name.spelling} is {how_often}")
        else:
            sections.append(_odds_section(slot, odds, trials, None if every_row else MOST_ROWS))
    return sections + [_statements(*fixed)] * bool(fixed)


def odds_table(answers: Answers[Outputs], exact: bool) -> Table:
    pipeline, answer, trials = answers.cells[0].pipeline, answers.first(), answers.trials
    rows: list[list[Cell]] = []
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
    return Table(["output", "value", "chance", "at least"], rows, naming=2)


def fight_table(answers: Answers[FightAnswer], rounds: int | None) -> Table:
    answer = answers.first()
    if followed := answer.by_round(answer.natural_length() if rounds is None else rounds):
        return _round_table(followed, answers.trials, every_row=True)
    assert answer.shortfall
    raise answer.shortfall


def fight_sections(
    answers: Answers[FightAnswer], rounds: int | None, every_row: bool
) -> list[Section]:
    answer, trials = answers.first(), answers.trials
    fight = answer.fight
    endings = list(ending_chances(answer).items())
    table = Table(["ending", "chance"], endings, bars=1 if len(endings) > 1 else None)
    how = Section("How it ends", [table], "answer")
    if fight.mean == 0:
        return [_statements("The fight is over before it starts: it lasts 0 rounds."), how]
    if fight.never == 1:
        return [_statements("No rolled fight ended." if trials else "The fight never ends."), how]
    followed = answer.by_round(answer.natural_length() if rounds is None else rounds)
    summary = [("mean", answer.figure(MEAN)), ("median", answer.figure(MEDIAN))]
    blocks: list[Block] = [InlineList(summary)]
    if followed:
        table = _round_table(followed, trials, every_row or rounds is not None)
        later = f"{followed.rounds + 1}+", chance_figure(followed.unfinished, trials), ""
        blocks.append(evolve(table, rows=[*table.rows, later]) if followed.unfinished else table)
    return [Section("Rounds until the end", blocks, "answer"), how]


def ending_chances(answer: FightAnswer) -> dict[str, Figure]:
    fight = answer.fight
    trials = fight.trials
    chances = {label: chance_figure(chance, trials) for label, chance in fight.endings.items()}
    if fight.never:
        chances["(unfinished)" if trials else "(never ends)"] = chance_figure(fight.never, trials)
    return chances


def _round_table(fight: Fight, trials: int | None, every_row: bool) -> Table:
    chances = fight.ends_on
    groups = runs(chances, 1, None if every_row else MOST_ROWS, first=1)
    sums = [sum((chances[number] for number in group), Fraction(0)) for group in groups]
    rows: list[list[Cell]] = [
        [Bin(g, str(g[0]), str(g[-1])).label, *(chance_figure(c, trials) for c in both)]
        for g, *both in zip(groups, sums, accumulate(sums), strict=True)
    ]
    return Table(["round", "ends", "over by then"], rows, bars=1)


def _odds_section(slot: Slot, odds: Distribution, trials: int | None, most: int | None) -> Section:
    bins, caption = binned([(slot.type, odds)], most)
    header = ["value", "chance", *["at least"] * slot.type.is_numeric]
    rows: list[list[Cell]] = []
    left = odds.total
    for each in bins:
        weights = (weight := each.weight(odds), left)[: len(header) - 1]
        rows.append(
            [each.label, *(chance_figure(Fraction(w, odds.total), trials) for w in weights)]
        )
        left -= weight
    stats = {"mean": MEAN, "spread": SPREAD, "median": MEDIAN} if slot.type.is_numeric else {}
    summary = [(name, odds_figure(stat, odds, slot.type, trials)) for name, stat in stats.items()]
    blocks: list[Block] = [InlineList(summary)] if summary else []
    blocks += [InlineList([[shorten(caption, 2000)]])] if caption else []
    title = shorten(output_title(slot), 1000)
    return Section(title, [*blocks, Table(header, rows, bars=1)], "answer")


def _statements(*texts: str) -> Section:
    return Section("", [Paragraph(say("{}", shorten(text, 1000))) for text in texts], "answer")
