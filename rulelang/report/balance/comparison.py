"""Statistics side by side: a listing for one axis, and grids for more."""

from collections.abc import Sequence
from itertools import islice, product
from typing import Any

from rulelang.analysis.balance.asking import Answers, Shown
from rulelang.analysis.balance.figures import Figure
from rulelang.analysis.balance.grids import crossings
from rulelang.analysis.balance.measures import Measure
from rulelang.analysis.balance.sweep import Sweep
from rulelang.names import shorten
from rulelang.report.document.blocks import Block, Cell, Paragraph, Section, Table, say

_MOST_CROSSINGS = 5


def comparison_sections(answers: Answers[Any]) -> list[Section]:
    sweep, measures = answers.sweep, answers.measures
    if len(sweep.axes) > 1:
        return [
            Section(_grid_title(sweep, title), [grid, *notes], "answer")
            for title, grid, notes in _grids(answers)
        ]
    title, names = "", [measure.title for measure in measures]
    if not sweep.axes:
        rows: list[list[Cell]] = [[measure.title, measure.figures[0]] for measure in measures]
        return [Section(title, [Table(["", ""], rows)], "answer")]
    if len({measure.subject for measure in measures}) == 1 < len(measures):
        title, names = measures[0].subject, [m.label for m in measures]
    return [Section(title, [_listing(answers, names)], "answer")]


def comparison_table(answers: Answers[Any]) -> Table:
    """Several grids go one under another, with a first column that tells them apart."""
    if len(answers.sweep.axes) < 2:
        return _listing(answers, [measure.title for measure in answers.measures])
    (_, first, _), *others = grids = _grids(answers)
    if not others:
        return first
    rows = [[title, *row] for title, grid, _ in grids for row in grid.rows]
    return Table(["measure", *first.header], rows, naming=first.naming + 1)


def _grid_title(sweep: Sweep, title: str) -> str:
    *down, across = (axis.title for axis in sweep.axes)
    title = f"{title}, by {', '.join(down)} (down) and {across} (across)"
    return shorten(title[0].upper() + title[1:], 1000)


def _listing(answers: Answers[Any], names: list[str]) -> Table:
    axes, measures, shown = answers.sweep.axes, answers.measures, answers.shown
    rows: list[Sequence[Cell]] = [
        (*place, *(each.cells[n][1] for each in shown), *(m.figures[n] for m in measures))
        for n, place in enumerate(product(*(axis.labels for axis in axes)))
    ]
    naming = [axis.title for axis in axes] + [each.title for each in shown]
    bars = len(naming) if len({measure.subject for measure in measures}) == 1 else None
    full = 1 if measures and measures[0].stat.kind == "ending" else None
    return Table([*naming, *names], rows, naming=len(naming), bars=bars, full_bar=full)


def _grids(answers: Answers[Any]) -> list[tuple[str, Table, list[Block]]]:
    """Each one's title, table and notes.

    What is shown is a column if it belongs to the rows, a row if to the columns, or else a grid.
    """
    sweep, count = answers.sweep, len(answers.sweep.axes[-1].values)
    beside, below, apart = list[Shown](), list[Shown](), list[Shown]()
    for each in answers.shown:
        labels = [label for _, label in each.cells]
        if all(label == labels[n - n % count] for n, label in enumerate(labels)):
            beside.append(each)
        else:
            (below if labels == labels[:count] * (len(labels) // count) else apart).append(each)

    def grid(figures: Sequence[Figure], below: Sequence[Shown]) -> Table:
        *down, across = sweep.axes
        naming = [axis.title for axis in down] + [each.title for each in beside]
        places = zip(range(0, len(figures), count), product(*(a.labels for a in down)), strict=True)
        rows: list[list[Cell]] = [
            [*place, *(each.cells[n][1] for each in beside), *figures[n : n + count]]
            for n, place in places
        ]
        rows += [[each.title, *[""] * (len(naming) - 1), *_words(each)[:count]] for each in below]
        return Table([*naming, *across.labels], rows, naming=len(naming))

    return [(m.title, grid(m.figures, below), _crossings(sweep, m)) for m in answers.measures] + [
        (each.title, grid(_words(each), ()), []) for each in apart
    ]


def _words(shown: Shown) -> list[Figure]:
    return [Figure(label) for _, label in shown.cells]


def _crossings(sweep: Sweep, measure: Measure) -> list[Block]:
    found = list(islice(crossings(sweep, measure), _MOST_CROSSINGS + 1))
    if len(found) > _MOST_CROSSINGS:
        text = "Many change places along {}. To see where, compare fewer."
        return [Paragraph(say(text, shorten(found[0].number)), is_note=True)]
    text = "{} rises above {} between {} {} and {}."
    return [Paragraph(say(text, *map(shorten, each)), is_note=True) for each in found]
