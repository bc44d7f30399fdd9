"""A fight, round by round."""

from fractions import Fraction
from itertools import accumulate

from rulelang.analysis.balance.answers import FightAnswer, Rounds
from rulelang.analysis.balance.measures import ending_labels
from rulelang.analysis.balance.statistics import MEAN, MEDIAN, NEVER
from rulelang.names import listing
from rulelang.report.balance.bins import Bin, ending_chances, runs
from rulelang.report.balance.view import View, statements
from rulelang.report.document.blocks import Block, Cell, InlineList, Section, Table

#: With the rest of the answer, so many rows of rounds fit a screen.
_MOST_ROUNDS = 10


class FightView(View[FightAnswer]):
    def _own_notes(self) -> list[str]:
        stalls = [each for _, each in self.answers.answered() if each.figure(NEVER).value]
        stats = [measure.stat for measure in self.answers.measures]
        is_shown = not stats or any(stat == MEAN or stat.kind == "percentile" for stat in stats)
        if not stalls or not is_shown or (not stats and _never_ends(stalls[0])):
            return []
        notes = (
            f"unfinished: some fights were still going after {each.longest:,} rounds, "
            "so the mean is unknown. A larger --rounds follows them further."
            if each.trials
            else "endless: the fight may never end, so it has no mean length."
            for each in stalls
        )
        return list(dict.fromkeys(notes))

    def _hints(self) -> list[str]:
        """A grid has only the mean, and in a duel what matters is who wins."""
        each = [{ending.label for ending in p.procedure.endings} for p in self.sweep.pipelines]
        shared = [label for label in ending_labels(self.sweep) if all(label in own for own in each)]
        if self.answers.has_stats or len(self.sweep.axes) < 2 or len(shared) < 2:
            return []
        return [f"For the chance of {listing(shared, 'or', 6)}, add --stat ending=LABEL."]

    def _table(self, exact: bool) -> Table:
        if listed := self.answers.first().listed:
            return _round_table(listed, None)
        raise self.answers.first().shortfall or AssertionError("only a limit cuts it short")

    def _sections(self) -> list[Section]:
        answer = self.answers.first()
        endings = list(ending_chances(answer).items())
        table = Table(["ending", "chance"], endings, bars=1 if len(endings) > 1 else None)
        how = Section("How it ends", [table], "answer")
        if answer.figure(MEAN).value == 0:
            return [*statements(["The fight is over before it starts: it lasts 0 rounds."]), how]
        if _never_ends(answer):
            verdict = "No rolled fight ended." if answer.trials else "The fight never ends."
            return [*statements([verdict]), how]
        summary = [("mean", answer.figure(MEAN)), ("median", answer.figure(MEDIAN))]
        blocks: list[Block] = [InlineList(summary)]
        if listed := answer.listed:
            is_whole = self.most_rows is None or answer.rounds is not None
            blocks.append(_round_table(listed, None if is_whole else _MOST_ROUNDS, with_rest=True))
        return [how, Section("Rounds until the end", blocks, "answer")]


def _never_ends(answer: FightAnswer) -> bool:
    never = answer.figure(NEVER)
    return never.value == 1 and not never.error


def _round_table(listed: Rounds, most: int | None, with_rest: bool = False) -> Table:
    groups = runs(listed.ends_on, 1, most, first=1)
    sums = [sum((listed.ends_on[number] for number in group), Fraction(0)) for group in groups]
    rows: list[list[Cell]] = [
        [Bin(g, str(g[0]), str(g[-1])).label, *map(listed.figure, both)]
        for g, *both in zip(groups, sums, accumulate(sums), strict=True)
    ]
    if with_rest and listed.unfinished:
        first, rest = listed.count + 1, listed.unfinished
        # A last run that is cut short would look like a sudden drop.
        usual = len(groups[len(groups) // 2]) if groups else 0
        while rows and len(groups[-1]) < usual:
            first, rest = groups.pop()[0], rest + sums.pop()
            rows.pop()
        rows.append([f"{first}+", listed.figure(rest), ""])
    return Table(["round", "ends", "over by then"], rows, bars=1)
