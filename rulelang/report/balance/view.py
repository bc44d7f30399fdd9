"""The answer to `odds` or `fight` in each form: a document, one table, JSON data and charts."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic

from attrs import frozen

from rulelang.analysis.balance.questions import Answers
from rulelang.analysis.balance.sweep import Sweep, T
from rulelang.names import listing, shorten
from rulelang.report.balance import grids
from rulelang.report.balance.charts import Chart
from rulelang.report.data import Data
from rulelang.report.document.blocks import Block, InlineList, Paragraph, Run, Section, Table, say

_MOST_NOTES = 6


@frozen
class View(ABC, Generic[T]):
    """A fight's dearer figures are worked out only as a form needs them."""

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
            return grids.comparison_table(self.sweep, self.answers.measures)
        return self._table(exact)

    def document(self, with_hints: bool) -> Section:
        if not self.compares:
            return self.framed(self._sections(), self.notes())
        sections = grids.comparison_sections(self.sweep, self.answers.measures)
        return self.framed(sections, self.notes() + self._hints() * with_hints)

    def framed(self, sections: Sequence[Section], notes: Sequence[str]) -> Section:
        """What was asked and how it was worked out, then the sections, then the notes."""
        sweep, simulation = self.sweep, self.answers.simulation
        pipelines = sweep.pipelines
        procedures = ", ".join(dict.fromkeys(p.procedure.name.spelling for p in pipelines))
        rules = shorten(pipelines[0].ruleset.title)
        title = f"{rules if len(pipelines) == 1 else f'{len(pipelines)} rulesets'}: {procedures}"
        rolls = [f"{name} rolled {result}" for name, result in sweep.rolled.items()]
        settings = [[shorten(text, 200)] for text in (*sweep.setting_labels(), *rolls)]
        blocks: list[Block] = [InlineList(settings)] if settings else []
        if simulation:
            method = (
                f"Simulation, not exact: {simulation.trials:,} trials"
                f"{' a case' * bool(sweep.axes)}, --seed {simulation.seed}. "
                "Each margin of error holds 19 times in 20."
            )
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
        for kind, word in (("refused", "refused"), ("missing", "n/a")):
            messages = list(dict.fromkeys(gap.message for gap in gaps if gap.kind == kind))
            notes += [f"{word}: {shorten(message, 300)}" for message in messages[:_MOST_NOTES]]
            if len(messages) > _MOST_NOTES:
                notes.append(f"{word}: and {len(messages) - _MOST_NOTES:,} more.")
        return notes + self._own_notes()

    @abstractmethod
    def data(self) -> Data: ...

    @abstractmethod
    def charts(self) -> Sequence[Chart]: ...

    @abstractmethod
    def _own_notes(self) -> list[str]: ...

    @abstractmethod
    def _table(self, exact: bool) -> Table: ...

    @abstractmethod
    def _sections(self) -> list[Section]: ...

    def _hints(self) -> list[str]:
        return []


def statements(texts: Sequence[str], is_note: bool = False) -> list[Section]:
    lines = [Paragraph(say("{}", shorten(text, 1000)), is_note) for text in texts]
    return [Section("", lines, "answer")] if lines else []
