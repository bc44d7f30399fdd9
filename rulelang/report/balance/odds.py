"""Each output's distribution in full: after one run, or at the end of a fight."""

from collections.abc import Iterable, Iterator

from rulelang.analysis.balance.answers import Outputs
from rulelang.analysis.balance.figures import Figure, value_label
from rulelang.analysis.balance.statistics import MEAN, MEDIAN, SPREAD
from rulelang.engine.api.ruleset import Pipeline
from rulelang.names import shorten
from rulelang.program.nodes import Slot
from rulelang.report.balance.bins import binned
from rulelang.report.document.blocks import Block, Cell, InlineList, Section, Table, statements
from rulelang.report.numbers import decimal_text


def output_title(slot: Slot, then: str = "") -> str:
    name = f"{slot.name.spelling} {then}".rstrip()
    return f"{name}: {slot.description}" if slot.description else name


def outputs_table(outputs: Outputs, pipeline: Pipeline, exact: bool) -> Table:
    rows: list[list[Cell]] = []
    for key, odds in outputs.items():
        slot = pipeline.result(key)
        # A spreadsheet would take 1/3 for a date.
        is_decimal = slot.type.is_numeric and not exact
        for value, chances in zip(
            odds, _chances(outputs, slot, odds.weights.values()), strict=True
        ):
            label = decimal_text(value) if is_decimal else value_label(value, slot.type)
            rows.append([key, label, *chances, *[Figure("")] * (2 - len(chances))])
    return Table(["output", "value", "chance", "at least"], rows, naming=2)


def output_sections(
    outputs: Outputs, pipeline: Pipeline, most_rows: int | None, then: str = ""
) -> list[Section]:
    """The outputs that vary, and then a line for each that doesn't. `then` says when they are."""
    sections, fixed = [], []
    for key, odds in outputs.items():
        slot = pipeline.result(key)
        if len(odds) > 1:
            title = shorten(output_title(slot, then), 1000)
            sections.append(Section(title, _distribution(outputs, slot, most_rows), "answer"))
            continue
        value = value_label(next(iter(odds)), slot.type)
        how_often = f"{value} in every trial" if outputs.trials else f"always {value}"
        fixed.append(f"{slot.name.spelling} is {how_often} {then}".rstrip())
    return sections + statements(fixed)


def _distribution(outputs: Outputs, slot: Slot, most_rows: int | None) -> list[Block]:
    odds = outputs[slot.key]
    bins, caption = binned([(slot.type, odds)], most_rows)
    chances = _chances(outputs, slot, (each.weight(odds) for each in bins))
    rows: list[list[Cell]] = [[each.label, *row] for each, row in zip(bins, chances, strict=True)]
    blocks: list[Block] = [InlineList([[shorten(caption, 2000)]])] if caption else []
    if slot.type.is_numeric:
        stats = {"mean": MEAN, "spread": SPREAD, "median": MEDIAN}.items()
        blocks = [InlineList([(name, outputs.figure(s, slot.key, slot.type)) for name, s in stats])]
    return [*blocks, Table(["value", "chance", *["at least"] * slot.type.is_numeric], rows, bars=1)]


def _chances(outputs: Outputs, slot: Slot, weights: Iterable[int]) -> Iterator[list[Figure]]:
    """Each row's chance; and for numbers, that of it or any later row."""
    left = outputs[slot.key].total
    for weight in weights:
        shown = (weight, left) if slot.type.is_numeric else (weight,)
        yield [outputs.chance(each, slot.key) for each in shown]
        left -= weight
