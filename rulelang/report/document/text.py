"""A document as text for a terminal."""

import io
from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from rulelang.names import printable
from rulelang.report.columns import GAP, header_lines, row_lines, span, split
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

#: The blocks that have no blank line between them.
_SET_CLOSE = {(Paragraph, Bullets), (Bullets, Patch), (Patch, Bullets)}
#: A cell up to this wide is never wrapped.
_KEPT_WHOLE = 22
_NARROWEST = 4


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
        room = self.console.width
        most = room // (min(table.naming, 3) + 1) - len(GAP)
        least = [min(most, _least_width(column)) for column in columns]
        for number, part in enumerate(split(least, table.naming, room)):
            widths = _fitted(part, columns, room)
            header, *body = ([self._cell(row[n], w) for n, w in widths.items()] for row in rows)
            lines = [""] * bool(number) + header_lines(header, widths, table.figures)
            lines.append("-" * span(widths.values()))
            lines += (line for row in body for line in row_lines(row, widths, table.figures))
            self.console.file.write("\n".join(lines) + "\n")

    def _cell(self, text: str, width: int) -> list[str]:
        if cell_len(text) <= width:
            return [text]
        return [line.plain.rstrip() for line in Text(text).wrap(self.console, width)]


def _styled(words: Words) -> Text:
    styles = {"strong": "bold", "term": "cyan"}
    return Text.assemble(*((printable(run.text), styles.get(run.style, "")) for run in words))


def _least_width(column: Sequence[str]) -> int:
    longest_word = max((cell_len(word) for cell in column for word in cell.split()), default=1)
    return max([longest_word, *(min(_KEPT_WHOLE, cell_len(cell)) for cell in column[1:])])


def _fitted(widths: dict[int, int], columns: Sequence[Sequence[str]], room: int) -> dict[int, int]:
    """Hands out the spare room, each time to the column that has the most cells to wrap."""
    lengths = {n: [cell_len(cell) for cell in columns[n]] for n in widths}
    for _ in range(room - span(widths.values())):
        wrapped = {n: sum(length > widths[n] for length in lengths[n]) for n in widths}
        if not any(wrapped.values()):
            break
        widths[max(wrapped, key=wrapped.__getitem__)] += 1
    # Many columns that name a row can be too wide before any figure is added.
    while span(widths.values()) > room and max(widths.values()) > _NARROWEST:
        widths[max(widths, key=widths.__getitem__)] -= 1
    return widths
