"""A document as Markdown."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import assert_never

from rulelang.report.document import blocks
from rulelang.report.markup import markdown_block, markdown_code, markdown_table, markdown_text
from rulelang.report.numbers import ROUNDED, Notation


def as_markdown(document: blocks.Section, level: int = 1, notation: Notation = ROUNDED) -> str:
    """`level` is that of the document's own title."""
    return "\n\n".join(_chunks(document, level, notation))


def _chunks(block: blocks.Block, level: int, notation: Notation) -> Iterator[str]:
    match block:
        case blocks.Section():
            if block.title:
                yield f"{'#' * min(level, 6)} {markdown_text(block.title)}"
            for inner in block.blocks:
                yield from _chunks(inner, level + 1, notation)
        case blocks.Paragraph():
            yield _line(block.words)
        case blocks.InlineList():
            yield markdown_text(block.text(notation))
        case blocks.Bullets():
            yield "\n".join(_items(block.items, ""))
        case blocks.Table():
            rows = (list(map(notation, row)) for row in block.rows)
            right = set(filter(block.is_right, range(len(block.header))))
            yield "\n".join(markdown_table(block.header, rows, right))
        case blocks.Patch():
            yield markdown_block(block.lines, "diff")
        case _:
            assert_never(block)


def _items(items: Sequence[blocks.Item], margin: str) -> Iterator[str]:
    for item in items:
        yield f"{margin}- {_line(item.words)}" + "\\" * bool(item.command)
        yield from [f"{margin}  {markdown_code(item.command)}"] if item.command else []
        yield from _items(item.inside, margin + "  ")


def _line(words: blocks.Words) -> str:
    line = ""
    for style, runs in groupby(words, lambda run: run.style):
        text = "".join(run.text for run in runs)
        if style == "code":
            line += markdown_code(text)
        elif mark := {"strong": "**", "term": "*"}.get(style):
            line += f"{mark}{markdown_text(text)}{mark}"
        elif line:
            # Between full stops it keeps its spaces, and isn't taken for the start of a line.
            line += markdown_text(f".{text}.")[1:-1]
        else:
            line = markdown_text(text) + " " * text.endswith(" ")
    return line.strip()
