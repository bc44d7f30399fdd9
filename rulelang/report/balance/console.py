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
from rulelang.report.labels import abridged

#: The characters that a terminal must be able to write to get smooth bars.
BLOCKS = "▏▎▍▌▋▊▉█"
_SHORTEST_BAR, _LONGEST_BAR = 8, 40
_LONGEST_WORD = 24
_GLUE = "\N{NO-BREAK SPACE}"
#: A label is wrapped, and is abridged only if it would take more lines than about this many.
_MOST_LINES = 4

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
        caption = _label(shorten(printable(sheet.caption), 2000), width)
        yield from (("", line) for line in caption if sheet.caption)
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
    header = abridged(sheet.header, _MOST_LINES * _LONGEST_WORD)
    columns = [[write(cell) for cell in column] for column in zip(*sheet.rows, strict=True)]
    right = set(range(sheet.labels, len(header)))
    most = max(8, (width + len(GAP)) * 5 // 8 // sheet.labels)
    cells = [[[printable(text)] for text in column] for column in columns]
    for n, labels in enumerate(columns[: sheet.labels]):
        cells[n] = [_label(label, most) for label in abridged(labels, _MOST_LINES * most)]
        if all(len(lines) == 1 and lines[0].lstrip("-")[:1].isdigit() for lines in cells[n]):
            right.add(n)
    rest = max(8, width - sheet.labels * (most + len(GAP)))
    for n in range(sheet.labels, len(header)):
        # A list, as the likeliest value, is wrapped too. A long fraction stays whole.
        cells[n] = [_label(text, rest) if ", " in text else [text] for (text,) in cells[n]]
        right -= {n} if any(len(lines) > 1 for lines in cells[n]) else set()
    rows = list(zip(*cells, strict=True))
    widths = _widths(header, cells, width - (0 if sheet.bars is None else _SHORTEST_BAR + len(GAP)))
    room = min(_LONGEST_BAR, width - span(widths) - len(GAP))
    bars = [""] * len(rows)
    if sheet.bars is not None and room >= _SHORTEST_BAR:
        bars = _bars(sheet.rows, sheet.bars, room, has_blocks)
    for number, part in enumerate(split(widths, sheet.labels, width)):
        if number:
            yield "", ""
        lines = header_lines([_heading(header[n], w) for n, w in part.items()], part, right)
        if sheet.bars is not None and any(bars) and len(part) > sheet.labels + 1:
            lines[-1] += GAP + chop_cells(shorten(header[sheet.bars], room), room)[0]
        yield from (("heading", (GAP + line).rstrip()) for line in lines)
        for row, bar in zip(rows, bars, strict=True):
            first, *later = row_lines([row[n] for n in part], part, right)
            yield from (("", (GAP + line).rstrip()) for line in (first + GAP + bar, *later))


def _widths(header: Sequence[str], columns: Sequence[Sequence[list[str]]], room: int) -> list[int]:
    """A figure is never cut. Headings get the room that is left, the least needy first."""
    widths = [
        max(
            1,
            *(min(cell_len(word), _LONGEST_WORD) for word in heading.split()),
            *(cell_len(line) for lines in column for line in lines),
        )
        for heading, column in zip(header, columns, strict=True)
    ]
    spare = room - span(widths)
    for wanted, n in sorted((cell_len(h) - widths[n], n) for n, h in enumerate(header)):
        if 0 < wanted <= spare:
            widths[n], spare = widths[n] + wanted, spare - wanted
    return widths


def _heading(text: str, width: int) -> list[str]:
    lines = textwrap.wrap(text, width, break_long_words=False)
    return [part for line in lines for part in chop_cells(line, width)]


def _label(text: str, width: int) -> list[str]:
    """Its lines. A list breaks between its items."""
    if cell_len(text) <= width:
        return [text]
    items = text.split(", ")
    glued = ", ".join(each.replace(" ", _GLUE) if len(each) < width - 2 else each for each in items)
    lines = textwrap.wrap(glued, width, subsequent_indent=" ", break_on_hyphens=False)
    return [part for line in lines for part in chop_cells(line.replace(_GLUE, " "), width)] or [""]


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
