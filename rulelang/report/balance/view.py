"""The answer to `odds` or `fight` as a document, or as one table."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Generic

from attrs import frozen

from rulelang.analysis.balance.measures import GAPS
from rulelang.analysis.balance.questions import Answers
from rulelang.analysis.balance.simulation import SEED
from rulelang.analysis.balance.sweep import Sweep, T
from rulelang.names import listing, shorten
from rulelang.report.document.blocks import (
    Block,
    InlineList,
    Paragraph,
    Run,
    Section,
    Table,
    say,
)

_MOST_NOTES = 6


@frozen
class View(ABC, Generic[T]):
    answers: Answers[T]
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
        return self._table(exact)

    def document(self, with_hints: bool) -> Section:
        if not self.compares:
            return self.framed(self._sections(), self.notes())
        from rulelang.report.balance.comparison import comparison_sections

        sections = comparison_sections(self.answers)
        return self.framed(sections, self.notes() + self._hints() * with_hints)

    def framed(self, sections: Sequence[Section], notes: Sequence[str]) -> Section:
        """What was asked and how it was worked out, then the sections, then the notes."""
        sweep = self.sweep
        pipelines = sweep.pipelines
        procedures = ", ".join(dict.fromkeys(p.procedure.name.spelling for p in pipelines))
        rules = shorten(pipelines[0].ruleset.title)
        title = f"{rules if len(pipelines) == 1 else f'{len(pipelines)} rulesets'}: {procedures}"
        rolls = [f"{name} rolled {result}" for name, result in sweep.rolled.items()]
        settings = [[shorten(text, 200)] for text in (*sweep.setting_labels(), *rolls)]
        blocks: list[Block] = [InlineList(settings)] if settings else []
        if method := simulation_label(self.answers):
            blocks.append(Paragraph((Run(method, "caution"),)))
        blocks += [*sections, *statements(notes, is_note=True)]
        return Section(shorten(title, 1000), blocks, "answer")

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
        return notes + self._own_notes()

    @abstractmethod
    def _own_notes(self) -> list[str]: ...

    @abstractmethod
    def _table(self, exact: bool) -> Table: ...

    @abstractmethod
    def _sections(self) -> list[Section]: ...

    def _hints(self) -> list[str]:
        return []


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
