"""A table's cells and keys as an author would write them, for handouts and diffs."""

from typing import Any

from rulelang.engine.values import brief, number_text
from rulelang.program.nodes import KeyRange
from rulelang.program.types import Type


def value_text(value: Any, found: Type) -> str:
    """As `brief`, but a list is written as a cell has it, without brackets."""
    text = brief(value, found, 500)
    return text.removeprefix("[").removesuffix("]") if found.is_sequence and value else text


def range_text(key: KeyRange) -> str:
    low, high = ("" if end is None else number_text(end) for end in (key.low, key.high))
    if not (low and high):
        return f"{low} or more" if low else f"{high} or less"
    return low if low == high else f"{low} to {high}"
