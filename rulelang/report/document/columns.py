"""A table laid out for a terminal. One that is too wide is split into parts that fit."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import zip_longest

from rich.cells import cell_len

from rulelang.analysis.balance.figures import Figure
from rulelang.names import printable, shorten
from rulelang.report.document.blocks import Cell, Table
from rulelang.report.document.wrapping import chop, wrap
from rulelang.report.labels import abridged
from rulelang.report.numbers import Notation

#: The characters that a terminal must be able to write to get smooth bars.
BLOCKS = "▏▎▍▌▋▊▉█"
_GAP = "  "
_SHORTEST_BAR, _LONGEST_BAR = 8, 40
#: A cell up to this wide is wrapped only to leave room for the other columns.
_KEPT_WHOLE = 22
_NARROWEST = 4
#: A value that labels a figure is abridged if it would take more lines than about this many.
_MOST_LINES = 4


def table_parts(
    table: Table, room: int, notation: Notation, has_blocks: bool
) -> Iterator[tuple[list[str], list[str]]]:
    """The lines of each part's header and body."""
    titles = (
        abridged(table.header, _MOST_LINES * _KEPT_WHOLE) if table.has_figures else table.header
    )
    columns = [_Column(table, n, title, room, notation) for n, title in enumerate(titles)]
    bar_room = 0 if table.bars is None else _SHORTEST_BAR + len(_GAP)
    for widths in split([column.least for column in columns], table.naming, room):
        is_whole = len(widths) == len(columns)
        widths = _fitted(widths, columns, room, bar_room * is_whole)
        cells = {n: columns[n].wrapped(width) for n, width in widths.items()}
        right = {n for n, width in widths.items() if columns[n].aligns_right(width)}
        header = header_lines([columns[n].heading(w) for n, w in widths.items()], widths, right)
        bars, width = [""] * len(table.rows), _span(widths.values())
        length = min(_LONGEST_BAR, room - width - len(_GAP))
        if table.bars is not None and is_whole and length >= _SHORTEST_BAR:
            bars = _bars(
                [row[table.bars] for row in table.rows], table.full_bar, length, has_blocks
            )
            if any(bars) and len(widths) > table.naming + 1 and columns[table.bars].title.strip():
                title = shorten(f"bars: {columns[table.bars].title}", length)
                header[-1] += _GAP + next(chop(title, length))
        body = []
        for bar, *row in zip(bars, *cells.values(), strict=True):
            first, *later = row_lines(row, widths, right)
            body += [first + _GAP + bar, *later]
        yield header, body


class _Column:
    """Beside figures, the text is values: lists break between items, and long ones are abridged."""

    def __init__(
        self, table: Table, number: int, title: str, room: int, notation: Notation
    ) -> None:
        self.has_values, is_naming = table.has_figures, number < table.naming
        self.is_right = table.is_right(number)
        texts = [notation(row[number]) for row in table.rows]
        most = room // (min(table.naming, 3) + 1) - len(_GAP)
        if self.has_values:
            most = max(8, (room + len(_GAP)) * 5 // 8 // table.naming)
        if self.has_values and is_naming:
            texts = abridged(texts, _MOST_LINES * most)
            self.is_right = all(text.lstrip("-")[:1].isdigit() for text in texts if text)
        self.title, self.texts = printable(title), list(map(printable, texts))
        self.lengths = list(map(cell_len, self.texts))
        longest = max(self.lengths, default=1)
        words = self.title.split()
        if longest > _KEPT_WHOLE and not self.has_values:
            words += (word for text in self.texts for word in text.split())
        #: A figure is never cut, though a list that stands for one may be wrapped.
        self.narrowest = _NARROWEST
        if self.has_values and not is_naming:
            self.narrowest = max((cell_len(t) for t in self.texts if ", " not in t), default=8)
        least = min(most, max([1, min(_KEPT_WHOLE, longest), *map(cell_len, words)]))
        self.least = max(least, min(longest, self.narrowest))

    def wrapped(self, width: int) -> list[list[str]]:
        hang = int(self.has_values)
        return [wrap(text, width, hang, is_list=self.has_values) for text in self.texts]

    def aligns_right(self, width: int) -> bool:
        return self.is_right and not (self.has_values and max(self.lengths) > width)

    def heading(self, width: int) -> list[str]:
        return wrap(self.title, width) if self.title else []


def split(widths: Sequence[int], naming: int, room: int) -> Iterator[dict[int, int]]:
    """The columns of each part of a table, with their widths, as many to a part as fit.

    The first `naming` columns are in every part. One that is too wide by itself is left so.
    """
    part = dict(enumerate(widths[:naming]))
    for column, width in enumerate(widths[naming:], naming):
        if len(part) > naming and _span([*part.values(), width]) > room:
            yield part
            part = dict(enumerate(widths[:naming]))
        part[column] = width
    yield part


def _fitted(
    widths: dict[int, int], columns: Sequence[_Column], room: int, kept: int
) -> dict[int, int]:
    """Hands out all but `kept` of the spare room: first to cells, and then to headings."""
    for _ in range(room - kept - _span(widths.values())):
        wrapped = {n: sum(length > widths[n] for length in columns[n].lengths) for n in widths}
        if not any(wrapped.values()):
            break
        widths[max(wrapped, key=wrapped.__getitem__)] += 1
    wanted = sorted((max(0, cell_len(columns[n].title) - widths[n]), n) for n in widths)
    spare = room - kept - _span(widths.values())
    # In a part of a table, headings that are all wrapped look better than a mixture.
    if len(widths) == len(columns) or sum(more for more, _ in wanted) <= spare:
        for more, n in wanted:
            if more <= spare:
                widths[n], spare = widths[n] + more, spare - more
    # The columns that name a row can leave too little room for even one more.
    if _span([min(widths[n], columns[n].narrowest) for n in widths]) <= room:
        for _ in range(_span(widths.values()) - room):
            widths[max(widths, key=lambda n: widths[n] - columns[n].narrowest)] -= 1
    return widths


def row_lines(
    cells: Sequence[Sequence[str]], widths: Mapping[int, int], right: Collection[int]
) -> Iterator[str]:
    """One row. `cells` has the lines of a cell for each column in `widths`."""
    for texts in zip_longest(*cells, fillvalue=""):
        yield _GAP.join(
            _padded(text, width, column in right)
            for text, (column, width) in zip(texts, widths.items(), strict=True)
        )


def header_lines(
    cells: Sequence[Sequence[str]], widths: Mapping[int, int], right: Collection[int]
) -> list[str]:
    """As `row_lines`, but each cell stands at the bottom, over its column."""
    return list(row_lines([cell[::-1] for cell in cells], widths, right))[::-1]


def _span(widths: Collection[int]) -> int:
    return sum(widths) + len(_GAP) * (len(widths) - 1)


def _padded(text: str, width: int, is_right: bool) -> str:
    space = " " * (width - cell_len(text))
    return space + text if is_right else text + space


def _bars(cells: Sequence[Cell], full: int | None, room: int, has_blocks: bool) -> list[str]:
    values = [
        Fraction(cell.value if isinstance(cell, Figure) and not isinstance(cell.value, str) else 0)
        for cell in cells
    ]
    most = full or max(values, default=0)
    if not any(values) or min(values) < 0:
        return [""] * len(cells)
    if not has_blocks:
        return ["#" * round(value / most * room) or "." * bool(value) for value in values]
    eighths = (max(bool(value), round(value / most * room * 8)) for value in values)
    return [BLOCKS[-1] * (n // 8) + BLOCKS[n % 8 - 1] * bool(n % 8) for n in eighths]
