"""A document as Markdown."""

from collections.abc import Iterator, Sequence
from itertools import groupby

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
from rulelang.report.markup import markdown_block, markdown_code, markdown_table, markdown_text


def as_markdown(document: Section, level: int = 1) -> str:
    """`level` is that of the document's own title."""
    return "\n\n".join(_chunks(document, level))


def _chunks(block: Block, level: int) -> Iterator[str]:
    match block:
        case Section():
            yield f"{'#' * min(level, 6)} {markdown_text(block.title)}"
            for inner in block.blocks:
                yield from _chunks(inner, level + 1)
        case Paragraph():
            yield _line(block.words)
        case Bullets():
            yield "\n".join(_items(block.items, ""))
        case Table():
            yield "\n".join(markdown_table(block.header, block.rows, block.figures))
        case Patch():
            yield markdown_block(block.lines, "diff")


def _items(items: Sequence[Item], margin: str) -> Iterator[str]:
    for item in items:
        yield f"{margin}- {_line(item.words)}"
        yield from _items(item.inside, margin + "  ")


def _line(words: Words) -> str:
    line = ""
    for style, runs in groupby(words, lambda run: run.style):
        text = "".join(run.text for run in runs)
        if style == "code":
            line += markdown_code(text)
        elif style != "plain":
            mark = "**" if style == "strong" else "*"
            line += f"{mark}{markdown_text(text)}{mark}"
        elif line:
            # Between full stops it keeps its spaces, and isn't taken for the start of a line.
            line += markdown_text(f".{text}.")[1:-1]
        else:
            line = markdown_text(text) + " " * text.endswith(" ")
    return line.strip()
