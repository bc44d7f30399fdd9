"""A table as CSV."""

from fractions import Fraction

from rulelang.analysis.balance.simulation import Simulation
from rulelang.engine.values import exact_text
from rulelang.report.document.blocks import Cell, Table
from rulelang.report.markup import csv_table
from rulelang.report.numbers import Number


def as_csv(table: Table, exact: bool, simulation: Simulation | None) -> str:
    """A simulation has a margin beside each figure, and then its trials and seed."""

    def cells(cell: Cell) -> list[str | Number | None]:
        if isinstance(cell, str):
            return [cell]
        value = exact_text(cell.value) if exact and isinstance(cell.value, Fraction) else cell.value
        return [value, cell.margin] if simulation else [value]

    header, last = list(table.header), []
    if simulation:
        figures = [text for name in header[table.naming :] for text in (name, f"{name} margin")]
        header[table.naming :] = [*figures, "trials", "seed"]
        last = [simulation.trials, simulation.seed]
    rows = ([*(part for cell in row for part in cells(cell)), *last] for row in table.rows)
    return csv_table([header, *rows])
