"""A sweep's measures as tables: a row for each value of one axis, or a grid of two or more."""

from collections.abc import Sequence
from itertools import product

from rulelang.analysis.balance.measures import Measure
from rulelang.analysis.balance.sweep import Sweep
from rulelang.names import shorten
from rulelang.report.document.blocks import Cell, Section, Table


def comparison_sections(sweep: Sweep, measures: Sequence[Measure]) -> list[Section]:
    if len(sweep.axes) > 1:
        return [Section(_grid_title(sweep, m), [_grid(sweep, m)], "answer") for m in measures]
    title, names = "", [measure.title for measure in measures]
    if not sweep.axes:
        table = Table(["", ""], [(measure.title, measure.figures[0]) for measure in measures])
        return [Section(title, [table], "answer")]
    if len({measure.subject for measure in measures}) == 1 < len(measures):
        title, names = measures[0].subject or "Rounds until the end", [m.label for m in measures]
    return [Section(title, [_listing(sweep, measures, names)], "answer")]


def comparison_table(sweep: Sweep, measures: Sequence[Measure]) -> Table:
    """Several grids go one under another, with a first column that tells them apart."""
    if len(sweep.axes) < 2:
        return _listing(sweep, measures, [measure.title for measure in measures])
    grids = [_grid(sweep, measure) for measure in measures]
    if len(grids) == 1:
        return grids[0]
    rows = [[m.title, *row] for m, grid in zip(measures, grids, strict=True) for row in grid.rows]
    return Table(["measure", *grids[0].header], rows, naming=grids[0].naming + 1)


def _grid_title(sweep: Sweep, measure: Measure) -> str:
    *down, across = (axis.title for axis in sweep.axes)
    title = f"{measure.title}, by {', '.join(down)} (down) and {across} (across)"
    return shorten(title[0].upper() + title[1:], 1000)


def _listing(sweep: Sweep, measures: Sequence[Measure], names: list[str]) -> Table:
    places = product(*(axis.labels for axis in sweep.axes))
    figures = zip(*(measure.figures for measure in measures), strict=True)
    rows = [(*place, *row) for place, row in zip(places, figures, strict=True)]
    header = [*(axis.title for axis in sweep.axes), *names]
    bars = len(sweep.axes) if len({measure.subject for measure in measures}) == 1 else None
    return Table(header, rows, naming=len(sweep.axes), bars=bars)


def _grid(sweep: Sweep, measure: Measure) -> Table:
    *down, across = sweep.axes
    count = len(across.labels)
    rows: list[list[Cell]] = [
        [*place, *measure.figures[number * count : (number + 1) * count]]
        for number, place in enumerate(product(*(axis.labels for axis in down)))
    ]
    return Table([*(axis.title for axis in down), *across.labels], rows, naming=len(down))
