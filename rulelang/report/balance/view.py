"""The answer to `odds` or `fight` as a document, or as one table."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Generic

from attrs import frozen

from rulelang.analysis.balance.answers import at_the_end
from rulelang.analysis.balance.asking import Answers
from rulelang.analysis.balance.measures import GAPS, A
from rulelang.analysis.balance.simulation import SEED
from rulelang.analysis.balance.sweep import Sweep
from rulelang.names import listing, shorten
from rulelang.report.document.blocks import (
    Block,
    Cell,
    InlineList,
    Paragraph,
    Run,
    Section,
    Table,
    say,
)
from rulelang.report.numbers import Notation
from rulelang.report.terms import (
    defaults_line,
    fixed_labels,
    not_offered_note,
    order_line,
    side_lines,
)

_MOST_NOTES = 6


@frozen
class View(ABC, Generic[A]):
    answers: Answers[A]
    #: A longer table is shortened.
    most_rows: int | None

    @property
    def sweep(self) -> Sweep:
        return self.answers.sweep

    @property
    def compares(self) -> bool:
        """Whether it has statistics side by side, and not one answer in full."""
        return bool(self.sweep.axes or self.answers.has_stats)

    def table(self, exact: bool) -> Table:
        if self.compares:
            from rulelang.report.balance.comparison import comparison_table

            return comparison_table(self.answers)
        if self.answers.goal:
            from rulelang.report.balance.tactics import tactic_table

            return tactic_table(self.answers.first())
        return self._table(exact)

    def asides(self, exact: bool) -> list[str]:
        """What a table by itself leaves unsaid."""
        lines = [InlineList([line]) for line in self.terms()]
        if self.answers.goal and not self.compares:
            lines += [InlineList([[f"{m.title}:", m.figures[0]]]) for m in self.answers.measures]
        return [line.text(Notation(exact)) for line in lines] + self.notes()

    def document(self, with_hints: bool) -> Section:
        if not self.compares:
            return self.framed([*self._best_play(), *self._sections()], self.notes())
        from rulelang.report.balance.comparison import comparison_sections

        sections = comparison_sections(self.answers)
        return self.framed(sections, self.notes() + self._hints() * with_hints)

    def framed(self, sections: Sequence[Section], notes: Sequence[str]) -> Section:
        """What was asked and how it was worked out, then the sections, then the notes."""
        title, blocks = heading(self.sweep)
        blocks += [InlineList([line]) for line in self.terms()]
        if method := simulation_label(self.answers):
            blocks.append(Paragraph((Run(method, "caution"),)))
        blocks += [*sections, *statements(notes, is_note=True)]
        return Section(title, blocks, "answer")

    def terms(self) -> list[list[Cell]]:
        """A line for each side of a battle, for its order, and for all else that was asked."""
        sweep, answers = self.sweep, self.answers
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
            given = None if sweep.axes else answers.first().given
            only = f"Only when {shorten(answers.when, 200)}"
            found.append([f"{only}, which has a chance of", given] if given else [f"{only}."])
        return found

    def _best_play(self) -> list[Section]:
        if not self.answers.goal:
            return []
        from rulelang.report.balance.tactics import play_sections

        return play_sections(self.answers, self.most_rows)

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
        return [*notes, *map(not_offered_note, dict.fromkeys(missed)), *self._own_notes()]

    @abstractmethod
    def _own_notes(self) -> list[str]: ...

    @abstractmethod
    def _table(self, exact: bool) -> Table: ...

    @abstractmethod
    def _sections(self) -> list[Section]: ...

    def _hints(self) -> list[str]:
        return []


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


def statements(texts: Sequence[str], is_note: bool = False) -> list[Section]:
    lines = [Paragraph(say("{}", shorten(text, 1000)), is_note) for text in texts]
    return [Section("", lines, "answer")] if lines else []
