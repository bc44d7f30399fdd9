"""A report as lines for a terminal, with bars, and wide tables cut into blocks that fit."""

import textwrap
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import zip_longest

from rich.cells import cell_len, chop_cells

from rulelang.analysis.balance.statistics import Figure
from rulelang.engine.trace import wrap_parts
from rulelang.names import printable, shorten
from rulelang.report.balance.sheets import Notation, Report, Row, Sheet

#: The characters that a terminal must be able to write to get smooth bars.
BLOCKS = "▏▎▍▌▋▊▉█"
_GUTTER = "  "
_SHORTEST_BAR, _LONGEST_BAR = 8, 40
_LONGEST_WORD = 24

#: A sort for styling, and the text.
Line = tuple[str, str]


def text_lines(report: Report, write: Notation, width: int, has_blocks: bool) -> Iterator[Line]:
    yield from _paragraph("title", report.title, width)
    yield from (("", line) for line in wrap_parts("", report.settings, "", width))
    yield from _paragraph("method", report.method, width)
    was_brief = False
    for sheet in report.sheets:
        is_brief = not (sheet.rows or sheet.summary)
        if not (is_brief and was_brief):
            yield "", ""
        was_brief = is_brief
        yield from _paragraph("" if is_brief else "title", sheet.title, width)
        summary = [f"{name} {write(figure)}" for name, figure in sheet.summary]
        # A long fraction stays whole, so that it can be copied.
        fits = len(", ".join(summary)) <= width
        yield from (("", line) for line in ([", ".join(summary)] if fits else summary) if line)
        if sheet.rows:
            yield from _table(sheet, write, width, has_blocks)
    if report.notes:
        yield "", ""
    for note in report.notes:
        yield from _paragraph("note", note, width, _GUTTER)


def _paragraph(sort: str, text: str, width: int, later: str = "") -> Iterator[Line]:
    lines = textwrap.wrap(
        printable(shorten(text, 1000)), width, subsequent_indent=later, break_on_hyphens=False
    )
    return ((sort, part) for line in lines for part in chop_cells(line, width))


class _Column:
    def __init__(self, heading: str, texts: list[str], is_left: bool) -> None:
        self.texts, self.is_left = texts, is_left
        words = (min(cell_len(word), _LONGEST_WORD) for word in heading.split())
        self.width = max(1, *words, *map(cell_len, texts))
        self.heading = heading

    def heading_lines(self) -> list[str]:
        lines = textwrap.wrap(self.heading, self.width, break_long_words=False)
        return [part for line in lines for part in chop_cells(line, self.width)]

    def pad(self, text: str) -> str:
        space = " " * (self.width - cell_len(text))
        return text + space if self.is_left else space + text


def _table(sheet: Sheet, write: Notation, width: int, has_blocks: bool) -> Iterator[Line]:
    columns = []
    for number, heading in enumerate(sheet.header):
        texts = [printable(write(row[number])) for row in sheet.rows]
        if is_label := number < sheet.labels:
            texts = [_fitted(text, max(8, width * 5 // 8 // sheet.labels)) for text in texts]
        is_left = is_label and not all(text.lstrip("-")[:1].isdigit() for text in texts)
        columns.append(_Column(printable(shorten(heading)), texts, is_left))
    _unwrap_headings(columns, width - (0 if sheet.bars is None else _SHORTEST_BAR + len(_GUTTER)))
    labels = columns[: sheet.labels]
    blocks = _blocks(columns[sheet.labels :], width - _width(labels))
    room = min(_LONGEST_BAR, width - _width(columns) - len(_GUTTER))
    bars = [""] * len(sheet.rows)
    if sheet.bars is not None and room >= _SHORTEST_BAR:
        bars = _bars(sheet.rows, sheet.bars, room, has_blocks)
    for number, block in enumerate(blocks):
        shown = [*labels, *block]
        if number:
            yield "", ""
        headings = zip_longest(*(reversed(c.heading_lines()) for c in shown), fillvalue="")
        lines = [_joined(shown, parts) for parts in reversed(list(headings))]
        if sheet.bars is not None and any(bars) and len(block) > 1:
            lines[-1] += _GUTTER + _fitted(columns[sheet.bars].heading, room)
        yield from (("heading", line.rstrip()) for line in lines)
        for position, bar in enumerate(bars):
            line = _joined(shown, [column.texts[position] for column in shown])
            yield "", f"{line}{_GUTTER}{bar}".rstrip()


def _unwrap_headings(columns: Sequence[_Column], width: int) -> None:
    """Gives headings the room that is left, the shortest first, so that fewer need wrapping."""
    spare = width - _width(columns)
    for column in sorted(columns, key=lambda column: cell_len(column.heading) - column.width):
        if 0 < (wanted := cell_len(column.heading) - column.width) <= spare:
            column.width, spare = column.width + wanted, spare - wanted


def _blocks(columns: Sequence[_Column], room: int) -> list[list[_Column]]:
    """A column that is too wide by itself is left so: a figure is never cut."""
    blocks: list[list[_Column]] = [[]]
    for column in columns:
        if blocks[-1] and _width([*blocks[-1], column]) > room:
            blocks.append([])
        blocks[-1].append(column)
    return blocks


def _width(columns: Sequence[_Column]) -> int:
    return sum(len(_GUTTER) + column.width for column in columns)


def _joined(columns: Sequence[_Column], texts: Sequence[str]) -> str:
    return "".join(_GUTTER + c.pad(text) for c, text in zip(columns, texts, strict=True))


def _fitted(text: str, most: int) -> str:
    """Cut in the middle, since paths and lists often differ only at the end."""
    if cell_len(text) <= most:
        return text
    half = (most - 3) // 2
    return f"{chop_cells(text[:most], half)[0]}...{chop_cells(text[:-most:-1], half)[0][::-1]}"


def _bars(rows: Sequence[Row], column: int, room: int, has_blocks: bool) -> list[str]:
    cells = [row[column] for row in rows]
    values = [
        Fraction(cell.value if isinstance(cell, Figure) and not isinstance(cell.value, str) else 0)
        for cell in cells
    ]
    most = max(values)
    if min(values) < 0 or not most:
        return [""] * len(rows)
    if not has_blocks:
        return ["#" * round(value / most * room) or "." * bool(value) for value in values]
    eighths = (max(bool(value), round(value / most * room * 8)) for value in values)
    return [BLOCKS[-1] * (n // 8) + BLOCKS[n % 8 - 1] * bool(n % 8) for n in eighths]
