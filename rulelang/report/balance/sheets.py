"""A report as titled tables of figures, and that as Markdown or CSV."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from attrs import frozen

from rulelang.analysis.balance.figures import Figure
from rulelang.engine.values import exact_text
from rulelang.report.markup import csv_table, markdown_table, markdown_text
from rulelang.report.numbers import short_number

Row = Sequence[str | Figure]


@frozen
class Sheet:
    title: str
    header: Sequence[str] = ()
    #: Each starts with its labels, and goes on with figures.
    rows: Sequence[Row] = ()
    labels: int = 1
    #: Figures that sum it up, each after its name.
    summary: Sequence[tuple[str, Figure]] = ()
    #: The column to draw as bars.
    bars: int | None = None
    #: How to read the rows.
    caption: str = ""


@frozen
class Report:
    title: str
    #: The inputs, options and rolls that were set.
    settings: Sequence[str]
    sheets: Sequence[Sheet]
    notes: Sequence[str] = ()
    #: How it was simulated, or "" if it is exact.
    method: str = ""


@frozen
class Notation:
    exact: bool = False
    plus_minus: str = "±"

    def __call__(self, cell: str | Figure) -> str:
        if isinstance(cell, str):
            return cell
        value, is_chance = cell.value, cell.is_chance
        if isinstance(value, str):
            return value
        if self.exact and not isinstance(value, float):
            return exact_text(value)
        trim = isinstance(value, int)
        text = short_number(value, chance=is_chance, trim=trim)
        if cell.margin is None:
            return text
        return f"{text} {self.plus_minus}{short_number(cell.margin, chance=is_chance, trim=trim)}"


def markdown_lines(report: Report, write: Notation) -> Iterator[str]:
    yield f"## {markdown_text(report.title)}"
    for paragraph in filter(None, (", ".join(report.settings), report.method)):
        yield from ("", markdown_text(paragraph))
    for sheet in report.sheets:
        if sheet.title:
            yield from ("", f"### {markdown_text(sheet.title)}")
        if sheet.summary:
            summary = ", ".join(f"{name} {write(figure)}" for name, figure in sheet.summary)
            yield from ("", markdown_text(summary))
        if sheet.caption:
            yield from ("", markdown_text(sheet.caption))
        if sheet.rows:
            header = sheet.header
            rows = ([write(cell) for cell in row] for row in sheet.rows)
            yield from ("", *markdown_table(header, rows, range(sheet.labels, len(header))))
    for note in report.notes:
        yield from ("", markdown_text(note))


def csv_text(sheet: Sheet, exact: bool, simulated: tuple[int, int] | None) -> str:
    """One plain table. A simulation has a margin beside each figure, then its trials and seed."""

    def cells(cell: str | Figure) -> list[str | int | Fraction | float | None]:
        if isinstance(cell, str):
            return [cell]
        value = exact_text(cell.value) if exact and isinstance(cell.value, Fraction) else cell.value
        return [value, cell.margin] if simulated else [value]

    header = list(sheet.header)
    if simulated:
        figures = [text for name in header[sheet.labels :] for text in (name, f"{name} margin")]
        header[sheet.labels :] = [*figures, "trials", "seed"]
    rows = (
        [*(part for cell in row for part in cells(cell)), *(simulated or ())] for row in sheet.rows
    )
    return csv_table([header, *rows])
