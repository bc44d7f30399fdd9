"""A fight, round by round."""

from fractions import Fraction
from itertools import accumulate

from rulelang.analysis.balance.answers import FightAnswer, Rounds, at_the_end
from rulelang.analysis.balance.measures import ending_labels
from rulelang.analysis.balance.statistics import MEAN, MEDIAN, NEVER
from rulelang.analysis.case import battle_of
from rulelang.names import listing
from rulelang.report.balance.bins import Bin, ending_chances, endings_title, runs, standing_chances
from rulelang.report.balance.odds import output_sections, outputs_table
from rulelang.report.balance.view import View, statements
from rulelang.report.document.blocks import Block, Cell, InlineList, Section, Table

#: With the rest of the answer, so many rows of rounds fit a screen.
_MOST_ROUNDS, _MOST_LEFT = 10, 20


class FightView(View[FightAnswer]):
    def _own_notes(self) -> list[str]:
        stalls = [each for _, each in self.answers.answered() if each.figure(NEVER).value]
        measures = self.answers.measures if self.compares else ()
        lengths = [m for m in measures if not m.output and m.stat.kind in ("mean", "percentile")]
        if not stalls or stalls[0].after is not None or (not measures and _never_ends(stalls[0])):
            return []
        left = ["What is left counts only the fights that end."] * any(
            each.final or each.standing for each in stalls
        )
        if measures and not lengths:
            return left
        notes = (
            f"unfinished: some fights were still going after {each.longest:,} rounds, "
            "so the mean is unknown. A larger --rounds follows them further."
            if each.trials
            else "endless: the fight may never end, so it has no mean length."
            for each in stalls
        )
        return [*dict.fromkeys(notes), *left]

    def _hints(self) -> list[str]:
        """A grid has only the mean, and in a duel what matters is who wins."""
        each = [{ending.label for ending in p.procedure.endings} for p in self.sweep.pipelines]
        shared = [label for label in ending_labels(self.sweep) if all(label in own for own in each)]
        is_mean = [(m.output, m.stat) for m in self.answers.measures] == [("", MEAN)]
        if self.answers.has_stats or not is_mean or len(self.sweep.axes) < 2 or len(shared) < 2:
            return []
        return [f"For the chance of {listing(shared, 'or', 6)}, add --stat ending=LABEL."]

    def _table(self, exact: bool) -> Table:
        answer, pipeline = self.answers.first(), self.answers.cells[0].pipeline
        if answer.final:
            return outputs_table(answer.final, pipeline, exact)
        if battle_of(pipeline) and answer.rounds is None:
            return Table(["ending", "chance"], list(ending_chances(answer, pipeline).items()))
        if answer.listed:
            return _round_table(answer.listed, None)
        raise answer.shortfall or AssertionError("only a limit cuts it short")

    def _sections(self) -> list[Section]:
        """How it ends, how long it takes, and what is left."""
        answer, pipeline = self.answers.first(), self.answers.cells[0].pipeline
        battle = battle_of(pipeline)
        endings = list(ending_chances(answer, pipeline).items())
        bars = 1 if len(endings) > 1 else None
        table = Table(["side" if battle else "ending", "chance"], endings, bars=bars, full_bar=1)
        how = Section(endings_title(answer, pipeline), [table], "answer")
        then = at_the_end(answer.after)
        left = output_sections(answer.final, pipeline, self.most_rows and _MOST_LEFT, then)
        if standing := list(standing_chances(answer, pipeline).items()):
            table = Table(["standing", "chance"], standing, bars=1, full_bar=1)
            left.append(Section("Who is left", [table], "answer"))
        if answer.figure(MEAN).value == 0:
            verdict = "The fight is over before it starts: it lasts 0 rounds."
            return [*statements([verdict]), how, *left]
        if _never_ends(answer) and answer.after is None:
            verdict = "No rolled fight ended." if answer.trials else "The fight never ends."
            return [*statements([verdict]), how]
        blocks: list[Block] = []
        goal = self.answers.goal
        if answer.after is None:
            summary = [("mean", answer.figure(MEAN)), ("median", answer.figure(MEDIAN))]
            is_mean_given = goal is not None and goal.in_a_fight() == ("", MEAN)
            blocks.append(InlineList(summary[is_mean_given:]))
        # The rounds give way to whatever else was asked for, so that the answer fits a screen.
        is_whole = self.most_rows is None or answer.rounds is not None
        if answer.listed and (is_whole or not (left or goal)):
            most = None if is_whole else _MOST_ROUNDS
            blocks.append(_round_table(answer.listed, most, with_rest=True))
        length = [Section("Rounds until the end", blocks, "answer")] * bool(blocks)
        # No tactic changes how a fight with one ending ends.
        is_foregone = goal and len(endings) == 1 and answer.after is None
        return [*length, *left] if is_foregone else [how, *length, *left]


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
