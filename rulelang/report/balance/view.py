"""The answer to `odds` or `fight` as a document, or as one table."""

from collections.abc import Sequence
from typing import Any

from attrs import frozen

from rulelang.analysis.balance.answers import FightAnswer, at_the_end
from rulelang.analysis.balance.asking import Answers
from rulelang.analysis.balance.measures import GAPS, ending_labels
from rulelang.analysis.balance.simulation import SEED
from rulelang.analysis.balance.statistics import MEAN, NEVER
from rulelang.analysis.balance.sweep import Sweep
from rulelang.names import listing, shorten
from rulelang.report.balance.fights import fight_sections, fight_table, never_ends, verdict
from rulelang.report.balance.odds import output_sections, outputs_table
from rulelang.report.document.blocks import (
    Block,
    Cell,
    InlineList,
    Paragraph,
    Run,
    Section,
    Table,
    statements,
)
from rulelang.report.numbers import Notation
from rulelang.report.terms import (
    defaults_line,
    fixed_labels,
    not_offered_note,
    order_line,
    side_lines,
)

_MOST_ROWS, _MOST_NOTES = 40, 6


@frozen
class View:
    """Comparisons and tactics are imported when needed, so that other answers come sooner."""

    answers: Answers[Any]
    #: Whether long tables and formulas are left so.
    is_whole: bool = False
    #: The outputs that were asked for by name.
    of: Sequence[str] = ()

    @property
    def sweep(self) -> Sweep:
        return self.answers.sweep

    @property
    def compares(self) -> bool:
        """Whether it has statistics side by side, and not one answer in full."""
        return bool(self.sweep.axes or self.answers.has_stats)

    def table(self, exact: bool) -> Table:
        answer, pipeline = self.answers.first(), self.answers.cells[0].pipeline
        if self.compares:
            from rulelang.report.balance.comparison import comparison_table

            return comparison_table(self.answers)
        if self.answers.goal:
            from rulelang.report.balance.tactics import tactic_table

            return tactic_table(answer)
        if isinstance(answer, FightAnswer):
            return fight_table(answer, pipeline, exact)
        return outputs_table(answer, pipeline, exact)

    def asides(self, exact: bool) -> list[str]:
        """What a table by itself leaves unsaid."""
        lines = self._lead()
        if self.answers.goal and not self.compares:
            lines += [InlineList([[f"{m.title}:", m.figures[0]]]) for m in self.answers.measures]
        return [line.text(Notation(exact)) for line in lines] + self.notes()

    def document(self, with_hints: bool) -> Section:
        return self.framed(self._sections(), self.notes() + self._hints() * with_hints)

    def _sections(self) -> list[Section]:
        if self.compares:
            from rulelang.report.balance.comparison import comparison_sections

            return comparison_sections(self.answers)
        answer, pipeline = self.answers.first(), self.answers.cells[0].pipeline
        if isinstance(answer, FightAnswer):
            sections = fight_sections(answer, pipeline, self.answers.goal, self.is_whole)
        else:
            sections = output_sections(answer, pipeline, None if self.is_whole else _MOST_ROWS)
        if not self.answers.goal:
            return sections
        from rulelang.report.balance.tactics import play_sections

        return play_sections(self.answers, self.is_whole) + sections

    def framed(self, sections: Sequence[Section], notes: Sequence[str]) -> Section:
        """What was asked and how it was worked out, then the sections, then the notes."""
        title, blocks = heading(self.sweep)
        blocks += self._lead()
        if method := simulation_label(self.answers):
            blocks.append(Paragraph((Run(method, "caution"),)))
        blocks += [*sections, *statements(notes, is_note=True)]
        return Section(title, blocks, "answer")

    def _lead(self) -> list[InlineList]:
        """A line for each side of a battle, its order, all else that was asked, and any verdict."""
        sweep, answers, first = self.sweep, self.answers, self.answers.first()
        lines = battle_lines(sweep)
        if goal := answers.goal:
            players = {"by": goal.player, "against": goal.against}
            who = "".join(f" {word} {name}" for word, name in players.items() if name)
            end = "greatest" if goal.is_most else "least"
            lines.append(f"Best play{who}, for the {end} {answers.aim}.")
        if self.compares and answers.after is not None:
            lines.append(f"Called off {at_the_end(answers.after)}.")
        found: list[list[Cell]] = [[shorten(line, 1000)] for line in lines]
        if answers.when is not None:
            given = None if sweep.axes else first.given
            only = f"Only when {shorten(answers.when, 200)}"
            found.append([f"{only}, which has a chance of", given] if given else [f"{only}."])
        if isinstance(first, FightAnswer) and not self.compares and (text := verdict(first)):
            found.append([text])
        return [InlineList([line]) for line in found]

    def notes(self) -> list[str]:
        """Which rulesets took a name that others lack, and why some cells have no figure."""
        sweep, notes = self.sweep, []
        ignored = {pipeline.ruleset.name: sweep.ignored(pipeline) for pipeline in sweep.pipelines}
        for key in dict.fromkeys(key for keys in ignored.values() for key in keys):
            taking = listing(name for name, keys in ignored.items() if key not in keys)
            lacking = [name for name, keys in ignored.items() if key in keys]
            notes.append(
                f"`{shorten(key)}` applies only to {taking}, as {listing(lacking)} "
                f"{'has' if len(lacking) == 1 else 'have'} nothing of that name."
            )
        gaps = [cell.gap for cell in self.answers.cells if cell.gap]
        for kind, figure in GAPS.items():
            word = figure.value
            messages = list(dict.fromkeys(gap.message for gap in gaps if gap.kind == kind))
            notes += [f"{word}: {shorten(message, 300)}" for message in messages[:_MOST_NOTES]]
            if len(messages) > _MOST_NOTES:
                notes.append(f"{word}: and {len(messages) - _MOST_NOTES:,} more.")
        missed = (name for _, each in self.answers.answered() for name in each.not_offered)
        notes += map(not_offered_note, dict.fromkeys(missed))
        is_fight = isinstance(self.answers.first(), FightAnswer)
        return notes + (self._stalls() if is_fight else self._left_out())

    def _left_out(self) -> list[str]:
        known = [pipeline.outputs for pipeline in self.sweep.pipelines]
        outputs = (key for slots in known for key, slot in slots.items() if slot.role == "output")
        names = dict.fromkeys(key for key in outputs if any(key not in slots for slots in known))
        note = f"Left out, as only some of the rulesets have them: {listing(names)}."
        return [note] if names and not (self.of or self.answers.goal) else []

    def _stalls(self) -> list[str]:
        """What it means for the figures that some fights don't end."""
        stalls = [each for _, each in self.answers.answered() if each.figure(NEVER).value]
        if not stalls or self.answers.after is not None:
            return []
        if self.compares:
            kinds = {measure.stat.kind for measure in self.answers.measures if not measure.output}
            has_length = bool(kinds & {"mean", "percentile"})
        else:
            has_length = not never_ends(stalls[0])
        notes = [
            f"unfinished: some fights were still going after {each.longest:,} rounds, "
            "so the mean is unknown. A larger --rounds follows them further."
            if each.trials
            else "endless: the fight may never end, so it has no mean length."
            for each in stalls
            if has_length
        ]
        if any(each.final or each.standing for each in stalls):
            notes.append("What is left counts only the fights that end.")
        return list(dict.fromkeys(notes))

    def _hints(self) -> list[str]:
        """A grid of fights has only the mean, though it may matter more how they end."""
        is_mean = [(m.output, m.stat) for m in self.answers.measures] == [("", MEAN)]
        if self.answers.has_stats or not is_mean or len(self.sweep.axes) < 2:
            return []
        each = [{ending.label for ending in p.procedure.endings} for p in self.sweep.pipelines]
        shared = [label for label in ending_labels(self.sweep) if all(label in own for own in each)]
        hint = f"For the chance of {listing(shared, 'or', 6)}, add --stat ending=LABEL."
        return [hint] if len(shared) > 1 else []


def heading(sweep: Sweep) -> tuple[str, list[Block]]:
    """The title, and what is set or fixed."""
    pipelines = sweep.pipelines
    names = ", ".join(dict.fromkeys(p.procedure.name.spelling for p in pipelines))
    rules = shorten(pipelines[0].ruleset.title)
    title = f"{rules if len(pipelines) == 1 else f'{len(pipelines)} rulesets'}: {names}"
    labels = (*sweep.setting_labels(), *fixed_labels(sweep.rolled, sweep.chosen))
    settings = [[shorten(text, 200)] for text in labels]
    return shorten(title, 1000), [InlineList(settings)] if settings else []


def battle_lines(sweep: Sweep) -> list[str]:
    """The sides, if they are the same in every ruleset, and the order."""
    typed = sweep.subject.sides
    casts = {tuple(side_lines(each, typed)) for each in sweep.pipelines}
    orders = {each.ruleset.name: order_line(each) for each in sweep.pipelines}
    said = [f"{name}. {line}" for name, line in orders.items() if line]
    if len(set(orders.values())) == 1:
        said = list(filter(None, set(orders.values())))
    unset = defaults_line(sweep.pipelines, typed) if typed else []
    return [*(casts.pop() if len(casts) == 1 else ()), *unset, *said]


def simulation_label(answers: Answers[Any], with_seed: bool = True) -> str:
    """Says which figures were rolled, and why. It is empty if none was."""
    sweep, asked, rolled = answers.sweep, answers.simulation, answers.simulated
    if not rolled:
        return ""
    counts = [trials for _, trials in rolled]
    trials = " to ".join(dict.fromkeys(f"{count:,}" for count in (min(counts), max(counts))))
    seed = f", --seed {asked.seed if asked else SEED}" * with_seed
    where, why = "", "" if asked else " It is too large to work out."
    if len(rolled) < len(list(answers.answered())):
        places = [sweep.place(cell.at) for cell, _ in rolled[:_MOST_NOTES]]
        more = [f"and {len(rolled) - len(places):,} more"] * (len(rolled) > len(places))
        where = f", in {len(rolled):,} of {len(sweep):,} cases"
        why = f" Too large to work out: {'; '.join(places + more)}."
    return (
        f"Simulation, not exact{where}: {trials} trials{' a case' * bool(sweep.axes)}{seed}. "
        f"Each margin of error holds 19 times in 20.{why}"
    )
