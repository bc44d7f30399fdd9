"""A sweep's measures as sheets: a row for each value of one axis, or a grid of two or more."""

from collections.abc import Sequence
from itertools import product
from typing import Any

from rulelang.analysis.balance.measures import Measure
from rulelang.analysis.balance.sweep import Cell, Sweep
from rulelang.names import listing, shorten
from rulelang.report.balance.sheets import Row, Sheet

_MOST_NOTES = 6


def comparison_sheets(sweep: Sweep, measures: Sequence[Measure]) -> list[Sheet]:
    if not sweep.axes:
        rows: list[Row] = [[measure.title, measure.figures[0]] for measure in measures]
        return [Sheet("", ["", ""], rows)]
    if len(sweep.axes) > 1:
        return [_grid(sweep, measure) for measure in measures]
    if len({measure.subject for measure in measures}) > 1 or len(measures) == 1:
        return [_listing(sweep, measures, "", [measure.title for measure in measures])]
    title = measures[0].subject or "Rounds until the end"
    return [_listing(sweep, measures, title, [measure.label for measure in measures])]


def comparison_csv_sheet(sweep: Sweep, measures: Sequence[Measure]) -> Sheet:
    """Several grids go one under another, with a first column that tells them apart."""
    if len(sweep.axes) < 2:
        return _listing(sweep, measures, "", [measure.title for measure in measures])
    grids = [_grid(sweep, measure) for measure in measures]
    if len(grids) == 1:
        return grids[0]
    rows = [[m.title, *row] for m, grid in zip(measures, grids, strict=True) for row in grid.rows]
    return Sheet("", ["measure", *grids[0].header], rows, grids[0].labels + 1)


def sweep_notes(sweep: Sweep, cells: Sequence[Cell[Any]]) -> list[str]:
    return _ignored_notes(sweep) + _gap_notes(cells)


def _ignored_notes(sweep: Sweep) -> list[str]:
    """Which rulesets took a name that not all of them have."""
    ignored = {pipeline.ruleset.name: sweep.ignored(pipeline) for pipeline in sweep.pipelines}
    notes = []
    for key in dict.fromkeys(key for keys in ignored.values() for key in keys):
        taking = listing(name for name, keys in ignored.items() if key not in keys)
        lacking = [name for name, keys in ignored.items() if key in keys]
        notes.append(
            f"`{shorten(key)}` applies only to {taking}, as {listing(lacking)} "
            f"{'has' if len(lacking) == 1 else 'have'} nothing of that name."
        )
    return notes


def _gap_notes(cells: Sequence[Cell[Any]]) -> list[str]:
    """Why some cells have no figure."""
    refusals = dict.fromkeys(c.gap.message for c in cells if c.gap and c.gap.kind == "refused")
    lacking = dict.fromkeys(c.gap.message for c in cells if c.gap and c.gap.kind == "missing")
    notes = []
    for word, messages in (("refused", list(refusals)), ("n/a", list(lacking))):
        notes += [f"{word}: {shorten(message, 300)}" for message in messages[:_MOST_NOTES]]
        if len(messages) > _MOST_NOTES:
            notes.append(f"{word}: and {len(messages) - _MOST_NOTES:,} more.")
    return notes


def _grid_title(sweep: Sweep, measure: Measure) -> str:
    *down, across = (axis.title for axis in sweep.axes)
    title = measure.title
    return f"{title[0].upper()}{title[1:]}, by {', '.join(down)} (down) and {across} (across)"


def _listing(sweep: Sweep, measures: Sequence[Measure], title: str, names: list[str]) -> Sheet:
    places = product(*(axis.labels for axis in sweep.axes))
    figures = zip(*(measure.figures for measure in measures), strict=True)
    rows: list[Row] = [[*place, *row] for place, row in zip(places, figures, strict=True)]
    header = [*(axis.title for axis in sweep.axes), *names]
    bars = len(sweep.axes) if len({measure.subject for measure in measures}) == 1 else None
    return Sheet(title, header, rows, len(sweep.axes), bars=bars)


def _grid(sweep: Sweep, measure: Measure) -> Sheet:
    *down, across = sweep.axes
    count = len(across.labels)
    rows: list[Row] = [
        [*place, *measure.figures[number * count : (number + 1) * count]]
        for number, place in enumerate(product(*(axis.labels for axis in down)))
    ]
    header = [*(axis.title for axis in down), *across.labels]
    return Sheet(_grid_title(sweep, measure), header, rows, len(down))
