"""The answer to `odds` or `fight` in each form: a document, one table, JSON data and charts."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Generic

from attrs import frozen

from rulelang.analysis.balance.answers import FightAnswer, Outputs
from rulelang.analysis.balance.measures import ending_labels
from rulelang.analysis.balance.questions import Answers
from rulelang.analysis.balance.statistics import MEAN
from rulelang.analysis.balance.sweep import Sweep, T
from rulelang.names import listing, shorten
from rulelang.report.balance import distributions, grids, results
from rulelang.report.data import Data
from rulelang.report.document.blocks import Block, InlineList, Paragraph, Run, Section, Table, say

if TYPE_CHECKING:
    from rulelang.report.balance.charts import Chart

_MOST_NOTES = 6


@frozen
class View(ABC, Generic[T]):
    """A fight's dearer figures are worked out only as a form needs them."""

    answers: Answers[T]
    every_row: bool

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
        blocks += sections
        if notes:
            small = [Paragraph(say("{}", shorten(note, 1000)), is_note=True) for note in notes]
            blocks.append(Section("", small, "answer"))
        return Section(shorten(title, 1000), blocks, "answer")

    @abstractmethod
    def data(self) -> Data: ...

    @abstractmethod
    def charts(self) -> "list[Chart]":
        """Imported only for a plot, as the other forms start sooner without it."""

    @abstractmethod
    def notes(self) -> list[str]: ...

    @abstractmethod
    def _table(self, exact: bool) -> Table: ...

    @abstractmethod
    def _sections(self) -> list[Section]: ...

    def _hints(self) -> list[str]:
        return []


@frozen
class OddsView(View[Outputs]):
    #: The outputs that were asked for by name.
    of: Sequence[str]

    def data(self) -> Data:
        return results.odds_data(self.answers)

    def charts(self) -> "list[Chart]":
        from rulelang.report.balance.charts import odds_charts

        return odds_charts(self.answers)

    def notes(self) -> list[str]:
        known = [pipeline.outputs for pipeline in self.sweep.pipelines]
        names = {key: None for keys in known for key in keys if any(key not in k for k in known)}
        notes = _sweep_notes(self.answers)
        if names and not self.of:
            notes.append(f"Left out, as only some of the rulesets have them: {listing(names)}.")
        return notes

    def _table(self, exact: bool) -> Table:
        return distributions.odds_table(self.answers, exact)

    def _sections(self) -> list[Section]:
        return distributions.odds_sections(self.answers, self.every_row)


@frozen
class FightView(View[FightAnswer]):
    rounds: int | None

    def data(self) -> Data:
        return results.fight_data(self.answers, self.rounds)

    def charts(self) -> "list[Chart]":
        from rulelang.report.balance.charts import fight_charts

        return fight_charts(self.answers, self.rounds)

    def notes(self) -> list[str]:
        return _sweep_notes(self.answers) + _endless_notes(self.answers)

    def _table(self, exact: bool) -> Table:
        return distributions.fight_table(self.answers, self.rounds)

    def _sections(self) -> list[Section]:
        return distributions.fight_sections(self.answers, self.rounds, self.every_row)

    def _hints(self) -> list[str]:
        return [] if self.answers.has_stats else _ending_hint(self.sweep)


def _ending_hint(sweep: Sweep) -> list[str]:
    """A grid has only the mean, and in a duel what matters is who wins."""
    each = [{ending.label for ending in p.procedure.endings} for p in sweep.pipelines]
    shared = [label for label in ending_labels(sweep) if all(label in own for own in each)]
    if len(sweep.axes) < 2 or len(shared) < 2:
        return []
    return [f"For the chance of {listing(shared, 'or', 6)}, add --stat ending=LABEL."]


def _sweep_notes(answers: Answers[Any]) -> list[str]:
    """Which rulesets took a name that not all of them have, and why some cells have no figure."""
    sweep, notes = answers.sweep, []
    ignored = {pipeline.ruleset.name: sweep.ignored(pipeline) for pipeline in sweep.pipelines}
    for key in dict.fromkeys(key for keys in ignored.values() for key in keys):
        taking = listing(name for name, keys in ignored.items() if key not in keys)
        lacking = [name for name, keys in ignored.items() if key in keys]
        notes.append(
            f"`{shorten(key)}` applies only to {taking}, as {listing(lacking)} "
            f"{'has' if len(lacking) == 1 else 'have'} nothing of that name."
        )
    gaps = [cell.gap for cell in answers.cells if cell.gap]
    for kind, word in (("refused", "refused"), ("missing", "n/a")):
        messages = list(dict.fromkeys(gap.message for gap in gaps if gap.kind == kind))
        notes += [f"{word}: {shorten(message, 300)}" for message in messages[:_MOST_NOTES]]
        if len(messages) > _MOST_NOTES:
            notes.append(f"{word}: and {len(messages) - _MOST_NOTES:,} more.")
    return notes


def _endless_notes(answers: Answers[FightAnswer]) -> list[str]:
    fight = next((each.fight for _, each in answers.answered() if each.fight.never), None)
    measures = answers.measures
    is_shown = not measures or any(m.stat == MEAN or m.stat.kind == "percentile" for m in measures)
    if not fight or not is_shown or (not measures and fight.never == 1):
        return []
    if fight.sample:
        return [
            f"unfinished: some fights were still going after {fight.sample.longest:,} rounds, so "
            "the mean is unknown. A larger --rounds follows them further."
        ]
    return ["endless: the fight may never end, so it has no mean length."]
