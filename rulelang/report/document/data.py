"""A document as JSON data, for a page to draw. Every figure is already in words."""

from typing import assert_never

from rulelang.report.data import Data
from rulelang.report.document import blocks
from rulelang.report.numbers import ROUNDED


def as_data(block: blocks.Block) -> Data:
    """Its `words` are pairs of a text and a style."""
    match block:
        case blocks.Section():
            inside = list(map(as_data, block.blocks))
            return {"kind": "section", "title": block.title, "blocks": inside}
        case blocks.Paragraph():
            return {"kind": "paragraph", "words": block.words, "is_note": block.is_note}
        case blocks.InlineList():
            return {"kind": "paragraph", "words": [(block.text(ROUNDED), "plain")]}
        case blocks.Bullets():
            return {"kind": "bullets", "items": list(map(_item, block.items))}
        case blocks.Patch():
            return {"kind": "lines", "lines": list(block.lines)}
        case blocks.Table():
            return {
                "kind": "table",
                "header": list(block.header),
                "rows": [list(map(ROUNDED, row)) for row in block.rows],
                "right": list(map(block.is_right, range(len(block.header)))),
            }
        case _:
            assert_never(block)


def _item(item: blocks.Item) -> Data:
    return {"words": item.words, "command": item.command, "items": list(map(_item, item.inside))}
