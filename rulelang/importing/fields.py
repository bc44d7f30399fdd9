"""A column as the source has it, and a field as the rules will."""

import re

from attrs import frozen

from rulelang.names import printable
from rulelang.syntax.fixes import quoted

#: Footnote marks, but not the star of `2d6*10`.
MARKS = re.compile(r"(?<=[^\s*])(?:\*++(?!\w| ?[0-9(])|[¹²³⁴⁵⁶⁷⁸⁹]+| ?[†‡]+| ?\[\^[^\[\]]{1,12}\])")
_BLANK = re.compile(r"[-−–—‐‑]*|n/a|(?-i:NA)", re.IGNORECASE)


@frozen
class Column:
    heading: str
    key: str
    cells: list[str]


@frozen
class Field:
    key: str
    #: As the language writes it, with `choice` standing for the choice of `members`.
    type: str
    #: As rules text. An empty one takes the default.
    cells: list[str]
    description: str
    #: The column that it is, or is a part of.
    column: Column
    members: tuple[str, ...] = ()

    @property
    def default(self) -> str:
        empty = {"text": '""', "flag": "no", "choice": "none"}
        return "[]" if self.type.startswith("list") else empty.get(self.type, "0")

    @property
    def is_part(self) -> bool:
        """Whether another field has the column's own name."""
        return self.key != self.column.key


def is_blank(cell: str) -> bool:
    return bool(_BLANK.fullmatch(cell))


def unmarked(cell: str) -> str:
    bare = MARKS.sub("", cell)
    return "" if is_blank(bare) else bare


def text_cell(cell: str) -> str:
    """Always quoted, so that no word of it is taken for a name or a formula."""
    return "" if is_blank(cell) else quoted(printable(cell.replace("\n", " / ")))


def as_text(column: Column) -> Field:
    return Field(column.key, "text", list(map(text_cell, column.cells)), column.heading, column)
