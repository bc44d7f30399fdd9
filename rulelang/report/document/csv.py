"""A table as CSV."""

import csv
import io
import re
from fractions import Fraction

from rulelang.analysis.balance.simulation import Simulation
from rulelang.engine.values import exact_text
from rulelang.names import printable
from rulelang.report.document.blocks import Cell, Table
from rulelang.report.numbers import Number, certain_decimal, decimal_text

# Where the comma is the decimal sign, spreadsheets also start a new cell at a semicolon.
_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])")
_PLAIN_NUMBER = re.compile(r"-?[0-9]+([./][0-9]+)?(e[+-][0-9]+)?")


def as_csv(table: Table, exact: bool, simulation: Simulation | None) -> str:
    """A simulation has a margin beside each figure, and then its trials and seed."""

    def cells(cell: Cell) -> list[str | Number | None]:
        if isinstance(cell, str):
            return [cell]
        if cell.error:
            return [certain_decimal(cell)]
        value = exact_text(cell.value) if exact and isinstance(cell.value, Fraction) else cell.value
        return [value, cell.margin] if simulation else [value]

    header, last = list(table.header), []
    if simulation:
        figures = [text for name in header[table.naming :] for text in (name, f"{name} margin")]
        header[table.naming :] = [*figures, "trials", "seed"]
        last = [simulation.trials, simulation.seed]
    rows = ([*(part for cell in row for part in cells(cell)), *last] for row in table.rows)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(csv_cell, header))
    writer.writerows(map(csv_cell, row) for row in rows)
    return text.getvalue()


def csv_cell(value: str | Number | None) -> str:
    """A number as a decimal. Text that a spreadsheet would run gets an apostrophe in front."""
    if value is None:
        return ""
    if isinstance(value, str):
        text = printable(value.replace("\n", " "))
        return text if _PLAIN_NUMBER.fullmatch(text) else _FORMULA.sub(r"\1'", text)
    return decimal_text(value)
