"""A document that can be written as text, Markdown or HTML. Nothing in one is ever markup."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from attrs import frozen

from rulelang.analysis.balance.figures import Figure
from rulelang.names import shorten
from rulelang.report.numbers import Notation


class Run(NamedTuple):
    text: str
    style: Literal["plain", "strong", "term", "code", "caution"] = "plain"


Words = tuple[Run, ...]
#: A figure is rounded, or not, only as it is written.
Cell = str | Figure


def say(template: str, *parts: Words | Run | str) -> Words:
    """The template with a part at each `{}`. Authors' text goes only in the parts."""
    first, *rest = template.split("{}")
    runs = [Run(first)]
    for part, after in zip(parts, rest, strict=True):
        runs += [Run(part)] if isinstance(part, str) else [part] if isinstance(part, Run) else part
        runs.append(Run(after))
    return tuple(run for run in runs if run.text)


def series(items: Sequence[Words | Run | str], joiner: str = "and") -> Words:
    """Such as `a, b and c`."""
    if len(items) < 2:
        return say("{}" * len(items), *items)
    return say(", ".join(["{}"] * (len(items) - 1)) + f" {joiner} {{}}", *items)


def with_code(message: str) -> Words:
    """A message, with what it has in backticks as code."""
    pieces = enumerate(message.split("`"))
    return tuple(Run(text, "code" if n % 2 else "plain") for n, text in pieces if text.strip())


def plain(words: Words) -> str:
    return "".join(run.text for run in words)


@frozen
class Paragraph:
    words: Words
    #: Small print, such as a credit.
    is_note: bool = False


@frozen
class InlineList:
    """Short items with commas between, such as `mean 3.50, median 3`."""

    items: Sequence[Sequence[Cell]]

    def text(self, notation: Notation) -> str:
        return ", ".join(" ".join(map(notation, item)) for item in self.items)


@frozen
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    #: The columns of text that line up as figures do, from 0.
    figures: frozenset[int] = frozenset()
    #: How many columns name a row. They are repeated when a table is too wide and is split.
    naming: int = 1
    #: The column of figures to draw as bars.
    bars: int | None = None
    #: What a bar of full length stands for, if not the largest figure.
    full_bar: int | None = None

    @property
    def has_figures(self) -> bool:
        return any(isinstance(cell, Figure) for row in self.rows[:1] for cell in row)

    def is_right(self, column: int) -> bool:
        return column in self.figures or any(isinstance(r[column], Figure) for r in self.rows[:1])


@frozen
class Item:
    words: Words
    inside: Sequence[Item] = ()
    #: A named rule, which a page sets off from the rest.
    is_rule: bool = False
    #: A line to paste, which goes under it and is never wrapped.
    command: str = ""


@frozen
class Bullets:
    items: Sequence[Item]
    #: Small print, such as the key to a table.
    is_note: bool = False


@frozen
class Patch:
    """Lines that each start with `+`, `-` or a space."""

    lines: Sequence[str]


@frozen
class Section:
    """A whole document is one too. One with no title only keeps its blocks together."""

    title: str
    blocks: Sequence[Block]
    #: Lets a writer lay it out. An answer is set close in a terminal.
    role: Literal["part", "step", "table", "answer", "sheet"] = "part"


Block = Paragraph | InlineList | Table | Bullets | Patch | Section


def statements(texts: Sequence[str], is_note: bool = False) -> list[Section]:
    """A line for each, kept together in an answer."""
    lines = [Paragraph(say("{}", shorten(text, 1000)), is_note) for text in texts]
    return [Section("", lines, "answer")] if lines else []
