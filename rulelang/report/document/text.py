"""A document as text for a terminal."""

from collections.abc import Iterator, Sequence
from typing import assert_never

from attrs import frozen
from rich.cells import cell_len

from rulelang.names import printable
from rulelang.report.document import blocks
from rulelang.report.document.columns import table_parts
from rulelang.report.document.wrapping import line_slices, wrap
from rulelang.report.numbers import ROUNDED, Notation

#: The blocks that have no blank line between them.
_SET_CLOSE = {
    (blocks.Paragraph, blocks.Bullets),
    (blocks.Bullets, blocks.Patch),
    (blocks.Patch, blocks.Bullets),
}
_INDENT = "  "
#: A terminal's code for each style.
_CODES = {"strong": 1, "dim": 2, "removed": 31, "added": 32, "caution": 33, "term": 36}


def as_text(
    document: blocks.Section, width: int, notation: Notation = ROUNDED, has_blocks: bool = True
) -> str:
    """With terminal styles in it, which `click.echo` drops when it writes to a file."""
    return "\n".join(_Writer(width, notation, has_blocks).section(document, 0)).strip("\n")


@frozen
class _Writer:
    width: int
    notation: Notation
    has_blocks: bool

    def section(self, section: blocks.Section, depth: int) -> Iterator[str]:
        title, is_compact = printable(section.title), section.role == "answer"
        if title:
            yield from self._wrapped((blocks.Run(title, "strong"),))
        if title and depth < 2 and not is_compact:
            yield "=-"[depth] * min(cell_len(title), self.width)
        above: blocks.Block | None = None
        for block in section.blocks:
            follows_on = not above or (type(above), type(block)) in _SET_CLOSE
            is_close = is_compact or (follows_on and not isinstance(block, blocks.Table))
            if isinstance(block, blocks.Section) or not is_close:
                yield ""
            yield from self._block(block, depth, is_compact)
            above = block

    def _block(self, block: blocks.Block, depth: int, is_compact: bool) -> Iterator[str]:
        match block:
            case blocks.Section():
                yield from self.section(block, depth + 1)
            case blocks.Paragraph():
                yield from self._wrapped(block.words, "", _INDENT * (is_compact and block.is_note))
            case blocks.InlineList():
                text = printable(block.text(self.notation))
                yield from wrap(text, self.width, len(_INDENT), is_list=True)
            case blocks.Bullets():
                yield from self._items(block.items, _INDENT)
            case blocks.Patch():
                yield from self._patch(block)
            case blocks.Table():
                yield from self._table(block, _INDENT * is_compact)
            case _:
                assert_never(block)

    def _items(self, items: Sequence[blocks.Item], margin: str) -> Iterator[str]:
        for item in items:
            inner = margin + _INDENT
            yield from self._wrapped(item.words, margin + "-*"[item.is_rule] + " ", inner)
            yield from [inner + _styled(printable(item.command), "dim")] * bool(item.command)
            yield from self._items(item.inside, inner[: self.width // 2])

    def _patch(self, patch: blocks.Patch) -> Iterator[str]:
        for line in map(printable, patch.lines):
            code, style = line[1:].lstrip(), {"+": "added", "-": "removed"}.get(line[0], "")
            margin = "      " + line[: len(line) - len(code)][:20]
            lines = wrap(code, self.width - len(margin), 4)
            yield from ((margin + _styled(each, style)).rstrip() for each in lines)

    def _table(self, table: blocks.Table, margin: str) -> Iterator[str]:
        """It is set off by a margin, or else by a rule."""
        parts = table_parts(table, self.width - len(margin), self.notation, self.has_blocks)
        for number, (header, body) in enumerate(parts):
            yield from [""] * bool(number)
            yield from (_styled((margin + line).rstrip(), "dim") for line in header)
            yield from ["-" * cell_len(line) for line in header[-1:] if not margin]
            yield from ((margin + line).rstrip() for line in body)

    def _wrapped(self, words: blocks.Words, first: str = "", later: str = "") -> Iterator[str]:
        words = tuple(blocks.Run(printable(run.text), run.style) for run in words)
        slices = line_slices(blocks.plain(words), self.width - len(first), len(later) - len(first))
        runs, start = list(reversed(words)), 0
        for number, line in enumerate(slices):
            text = later if number else first
            while runs and start < line.stop:
                run = runs[-1]
                text += _styled(run.text[max(0, line.start - start) : line.stop - start], run.style)
                if start + len(run.text) > line.stop:
                    break
                start += len(runs.pop().text)
            yield text.rstrip()


def _styled(text: str, style: str) -> str:
    return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if text and style in _CODES else text
