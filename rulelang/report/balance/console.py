"""A report as lines for a terminal, with bars, and wide tables cut into blocks that fit."""

import textwrap
from collections.abc import Iterator, Sequence
from fractions import Fraction

from rich.cells import cell_len, chop_cells

from rulelang.analysis.balance.figures import Figure
from rulelang.engine.trace import wrap_parts
from rulelang.names import printable, shorten
from rulelang.report.balance.sheets import Notation, Report, Row, Sheet
from rulelang.report.columns import GAP, header_lines, row_lines, span, split

#: The characters that a terminal must be able to write to get smooth bars.
BLOCKS = "▏▎▍▌▋▊▉█"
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
        yield from _paragraph("note", note, width, GAP)


def _paragraph(sort: str, text: str, width: int, later: str = "") -> Iterator[Line]:
    lines = textwrap.wrap(
        printable(shorten(text, 1000)), width, subsequent_indent=later, break_on_hyphens=False
    )
    return ((sort, part) for line in lines for part in chop_cells(line, width))


def _table(sheet: Sheet, write: Notation, width: int, has_blocks: bool) -> Iterator[Line]:
    width -= len(GAP)
    header = [printable(shorten(heading)) for heading in sheet.header]
    rows = [[printable(write(cell)) for cell in row] for row in sheet.rows]
    right = set(range(sheet.labels, len(header)))
    for n in range(sheet.labels):
        for row in rows:
            row[n] = _fitted(row[n], max(8, (width + len(GAP)) * 5 // 8 // sheet.labels))
        if all(row[n].lstrip("-")[:1].isdigit() for row in rows):
            right.add(n)
    widths = _widths(header, rows, width - (0 if sheet.bars is None else _SHORTEST_BAR + len(GAP)))
    room = min(_LONGEST_BAR, width - span(widths) - len(GAP))
    bars = [""] * len(rows)
    if sheet.bars is not None and room >= _SHORTEST_BAR:
        bars = _bars(sheet.rows, sheet.bars, room, has_blocks)
    for number, part in enumerate(split(widths, sheet.labels, width)):
        if number:
            yield "", ""
        lines = header_lines([_heading(header[n], w) for n, w in part.items()], part, right)
        if sheet.bars is not None and any(bars) and len(part) > sheet.labels + 1:
            lines[-1] += GAP + _fitted(header[sheet.bars], room)
        yield from (("heading", (GAP + line).rstrip()) for line in lines)
        for row, bar in zip(rows, bars, strict=True):
            (line,) = row_lines([[row[n]] for n in part], part, right)
            yield "", f"{GAP}{line}{GAP}{bar}".rstrip()


def _widths(header: Sequence[str], rows: Sequence[Sequence[str]], room: int) -> list[int]:
    """A figure is never cut. Headings get the room that is left, the least needy first."""
    widths = [
        max(1, *(min(cell_len(w), _LONGEST_WORD) for w in heading.split()), *map(cell_len, texts))
        for heading, *texts in zip(header, *rows, strict=True)
    ]
    spare = room - span(widths)
    for wanted, n in sorted((cell_len(h) - widths[n], n) for n, h in enumerate(header)):
        if 0 < wanted <= spare:
            widths[n], spare = widths[n] + wanted, spare - wanted
    return widths


def _heading(text: str, width: int) -> list[str]:
    lines = textwrap.wrap(text, width, break_long_words=False)
    return [part for line in lines for part in chop_cells(line, width)]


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
