"""A document as text for a terminal."""

import io
from collections.abc import Iterator, Sequence

from rich.box import Box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from rulelang.names import printable
from rulelang.report.document.blocks import (
    Block,
    Bullets,
    Item,
    Paragraph,
    Patch,
    Section,
    Table,
    Words,
)

#: Only a rule under the header, in ASCII so that any locale can write it.
_RULED = Box("    \n    \n -- \n    \n    \n    \n    \n    \n", ascii=True)
_GAP = 2
#: The blocks that have no blank line between them.
_SET_CLOSE = {(Paragraph, Bullets), (Bullets, Patch), (Patch, Bullets)}
#: A cell up to this wide is never wrapped.
_KEPT_WHOLE = 22


def as_text(document: Section, width: int) -> str:
    """With terminal styles in it, which `click.echo` drops when it writes to a file."""
    file = io.StringIO()
    console = Console(
        file=file, width=width, height=25, color_system="standard", legacy_windows=False
    )
    _Writer(console).section(document, 0)
    return "\n".join(line.rstrip() for line in file.getvalue().strip("\n").split("\n"))


class _Writer:
    def __init__(self, console: Console) -> None:
        self.console = console

    def section(self, section: Section, depth: int) -> None:
        title = printable(section.title)
        self._wrapped(Text(title, "bold"), "", "")
        if depth < 2:
            self._wrapped(Text("=-"[depth] * min(cell_len(title), self.console.width)), "", "")
        above: Block | None = None
        for block in section.blocks:
            follows_on = not above or (type(above), type(block)) in _SET_CLOSE
            if isinstance(block, Section | Table) or not follows_on:
                self.console.line()
            self._block(block, depth)
            above = block

    def _block(self, block: Block, depth: int) -> None:
        match block:
            case Section():
                self.section(block, depth + 1)
            case Paragraph():
                self._wrapped(_styled(block.words), "", "")
            case Bullets():
                self._items(block.items, "  ")
            case Patch():
                for line in map(printable, block.lines):
                    colour = {"+": "green", "-": "red"}.get(line[0], "")
                    code = line[1:].lstrip()
                    margin = "      " + line[: len(line) - len(code)][:20]
                    self._wrapped(Text(code, colour), margin, margin + "    ")
            case Table():
                self._table(block)

    def _items(self, items: Sequence[Item], margin: str) -> None:
        for item in items:
            self._wrapped(_styled(item.words), margin + "-*"[item.is_rule] + " ", margin + "  ")
            self._items(item.inside, (margin + "  ")[: self.console.width // 2])

    def _wrapped(self, text: Text, first: str, later: str) -> None:
        for number, line in enumerate(text.wrap(self.console, self.console.width - len(later))):
            line.rstrip()
            self.console.print(Text(later if number else first) + line, soft_wrap=True)

    def _table(self, table: Table) -> None:
        rows = [[printable(cell) for cell in row] for row in (table.header, *table.rows)]
        columns = list(zip(*rows, strict=True))
        most = self.console.width // (min(table.naming, 3) + 1) - _GAP
        least = [min(most, _least_width(column)) for column in columns]
        for number, shown in enumerate(_split(least, table.naming, self.console.width)):
            widths = _widened({n: least[n] for n in shown}, columns, self.console.width)
            grid = Grid(box=_RULED, show_edge=False, padding=(0, 0, 0, 1), pad_edge=False)
            for n, width in widths.items():
                grid.add_column(
                    Text(rows[0][n]),
                    justify="right" if n in table.figures else "left",
                    overflow="fold",
                    width=width,
                )
            grid.header_style = "none"
            for row in rows[1:]:
                grid.add_row(*(Text(row[n]) for n in shown))
            self.console.line(min(number, 1))
            self.console.print(grid)


def _styled(words: Words) -> Text:
    styles = {"strong": "bold", "term": "cyan"}
    return Text.assemble(*((printable(run.text), styles.get(run.style, "")) for run in words))


def _least_width(column: Sequence[str]) -> int:
    longest_word = max((cell_len(word) for cell in column for word in cell.split()), default=1)
    return max([longest_word, *(min(_KEPT_WHOLE, cell_len(cell)) for cell in column[1:])])


def _widened(widths: dict[int, int], columns: Sequence[Sequence[str]], room: int) -> dict[int, int]:
    """Hands out the spare room, each time to the column that has the most cells to wrap."""
    lengths = {n: [cell_len(cell) for cell in columns[n]] for n in widths}
    for _ in range(room + _GAP - sum(width + _GAP for width in widths.values())):
        wrapped = {n: sum(length > widths[n] for length in lengths[n]) for n in widths}
        if not any(wrapped.values()):
            break
        widths[max(wrapped, key=wrapped.__getitem__)] += 1
    return widths


def _split(widths: Sequence[int], naming: int, room: int) -> Iterator[list[int]]:
    """The columns of each part of a table, as many to a part as fit."""
    shown = list(range(naming))
    for column in range(naming, len(widths)):
        if len(shown) > naming and sum(widths[n] + _GAP for n in shown) + widths[column] > room:
            yield shown
            shown = list(range(naming))
        shown.append(column)
    yield shown
