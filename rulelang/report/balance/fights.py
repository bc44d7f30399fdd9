"""A fight, round by round."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate

from attrs import evolve, frozen

from rulelang.analysis.balance.answers import FightAnswer
from rulelang.analysis.balance.figures import chance_figure
from rulelang.analysis.balance.measures import ending_labels
from rulelang.analysis.balance.statistics import MEAN, MEDIAN
from rulelang.engine.fight.result import Fight
from rulelang.names import listing
from rulelang.report.balance import charts, results
from rulelang.report.balance.bins import Bin, ending_chances, runs
from rulelang.report.balance.view import View, statements
from rulelang.report.data import Data
from rulelang.report.document.blocks import Block, Cell, InlineList, Section, Table


@frozen
class FightView(View[FightAnswer]):
    #: How many to list. None is until nearly all fights are over.
    rounds: int | None

    def data(self) -> Data:
        return results.fight_data(self.answers, self.rounds)

    def charts(self) -> Sequence[charts.Chart]:
        return charts.fight_charts(self.answers, self.rounds)

    def _own_notes(self) -> list[str]:
        fight = next((each.fight for _, each in self.answers.answered() if each.fight.never), None)
        stats = [measure.stat for measure in self.answers.measures]
        is_shown = not stats or any(stat == MEAN or stat.kind == "percentile" for stat in stats)
        if not fight or not is_shown or (not stats and fight.never == 1):
            return []
        if fight.sample:
            return [
                f"unfinished: some fights were still going after {fight.sample.longest:,} rounds, "
                "so the mean is unknown. A larger --rounds follows them further."
            ]
        return ["endless: the fight may never end, so it has no mean length."]

    def _hints(self) -> list[str]:
        """A grid has only the mean, and in a duel what matters is who wins."""
        each = [{ending.label for ending in p.procedure.endings} for p in self.sweep.pipelines]
        shared = [label for label in ending_labels(self.sweep) if all(label in own for own in each)]
        if self.answers.has_stats or len(self.sweep.axes) < 2 or len(shared) < 2:
            return []
        return [f"For the chance of {listing(shared, 'or', 6)}, add --stat ending=LABEL."]

    def _table(self, exact: bool) -> Table:
        if followed := self._followed():
            return _round_table(followed, None)
        raise self.answers.first().shortfall or AssertionError("only a limit cuts it short")

    def _sections(self) -> list[Section]:
        answer, trials = self.answers.first(), self.answers.trials
        endings = list(ending_chances(answer).items())
        table = Table(["ending", "chance"], endings, bars=1 if len(endings) > 1 else None)
        how = Section("How it ends", [table], "answer")
        if answer.fight.mean == 0:
            return [*statements(["The fight is over before it starts: it lasts 0 rounds."]), how]
        if answer.fight.never == 1:
            return [
                *statements(["No rolled fight ended." if trials else "The fight never ends."]),
                how,
            ]
        followed = self._followed()
        summary = [("mean", answer.figure(MEAN)), ("median", answer.figure(MEDIAN))]
        blocks: list[Block] = [InlineList(summary)]
        if followed:
            table = _round_table(followed, self.most_rows if self.rounds is None else None)
            later = f"{followed.rounds + 1}+", chance_figure(followed.unfinished, trials), ""
            blocks.append(
                evolve(table, rows=[*table.rows, later]) if followed.unfinished else table
            )
        return [Section("Rounds until the end", blocks, "answer"), how]

    def _followed(self) -> Fight | None:
        answer = self.answers.first()
        return answer.by_round(answer.natural_length() if self.rounds is None else self.rounds)


def _round_table(fight: Fight, most: int | None) -> Table:
    groups = runs(fight.ends_on, 1, most, first=1)
    sums = [sum((fight.ends_on[number] for number in group), Fraction(0)) for group in groups]
    rows: list[list[Cell]] = [
        [Bin(g, str(g[0]), str(g[-1])).label, *(chance_figure(c, fight.trials) for c in both)]
        for g, *both in zip(groups, sums, accumulate(sums), strict=True)
    ]
    return Table(["round", "ends", "over by then"], rows, bars=1)
