"""The odds of one run, in full."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from attrs import frozen

from rulelang.analysis.balance.answers import Outputs
from rulelang.analysis.balance.figures import Figure, chance_figure, odds_figure, value_label
from rulelang.analysis.balance.statistics import MEAN, MEDIAN, SPREAD
from rulelang.engine.distributions import Distribution
from rulelang.names import listing, shorten
from rulelang.program.nodes import Slot
from rulelang.report.balance.bins import binned, output_title
from rulelang.report.balance.view import View, statements
from rulelang.report.document.blocks import Block, Cell, InlineList, Section, Table
from rulelang.report.numbers import decimal_text


@frozen
class OddsView(View[Outputs]):
    #: The outputs that were asked for by name.
    of: Sequence[str]

    def _own_notes(self) -> list[str]:
        known = [pipeline.outputs for pipeline in self.sweep.pipelines]
        names = {key: None for keys in known for key in keys if any(key not in k for k in known)}
        note = f"Left out, as only some of the rulesets have them: {listing(names)}."
        return [note] if names and not self.of else []

    def _table(self, exact: bool) -> Table:
        rows: list[list[Cell]] = []
        for slot, odds in self._outputs():
            # A spreadsheet would take 1/3 for a date.
            is_decimal = slot.type.is_numeric and not exact
            for value, chances in zip(
                odds, self._chances(slot, odds, odds.weights.values()), strict=True
            ):
                label = decimal_text(value) if is_decimal else value_label(value, slot.type)
                rows.append([slot.key, label, *chances, *[Figure("")] * (2 - len(chances))])
        return Table(["output", "value", "chance", "at least"], rows, naming=2)

    def _sections(self) -> list[Section]:
        """The outputs that vary, and then a line for each that doesn't."""
        sections, fixed = [], []
        for slot, odds in self._outputs():
            if len(odds) > 1:
                sections.append(self._section(slot, odds))
                continue
            value = value_label(next(iter(odds)), slot.type)
            how_often = (
                f"{value} in every trial" if self.answers.first().trials else f"always {value}"
            )
            fixed.append(f"{slot.name.spelling} is {how_often}")
        return sections + statements(fixed)

    def _section(self, slot: Slot, odds: Distribution) -> Section:
        bins, caption = binned([(slot.type, odds)], self.most_rows)
        chances = self._chances(slot, odds, (each.weight(odds) for each in bins))
        rows: list[list[Cell]] = [
            [each.label, *row] for each, row in zip(bins, chances, strict=True)
        ]
        blocks: list[Block] = [InlineList([[shorten(caption, 2000)]])] if caption else []
        if slot.type.is_numeric:
            stats = {"mean": MEAN, "spread": SPREAD, "median": MEDIAN}.items()
            trials = self.answers.first().trials
            blocks = [InlineList([(n, odds_figure(s, odds, slot.type, trials)) for n, s in stats])]
        table = Table(["value", "chance", *["at least"] * slot.type.is_numeric], rows, bars=1)
        return Section(shorten(output_title(slot), 1000), [*blocks, table], "answer")

    def _outputs(self) -> list[tuple[Slot, Distribution]]:
        slots = self.answers.cells[0].pipeline.outputs
        return [(slots[key], odds) for key, odds in self.answers.first().items()]

    def _chances(
        self, slot: Slot, odds: Distribution, weights: Iterable[int]
    ) -> Iterator[list[Figure]]:
        """Each row's chance; and for numbers, that of it or any later row."""
        left, trials = odds.total, self.answers.first().trials
        for weight in weights:
            shown = (weight, left) if slot.type.is_numeric else (weight,)
            yield [chance_figure(Fraction(each, odds.total), trials) for each in shown]
            left -= weight
