"""Finds commas between values that may be meant as part of a number, as in `damage * 1,5`."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from rulelang.diagnostics import Span
from rulelang.syntax import tree
from rulelang.syntax.fixes import across

_DECIMAL = re.compile(r"[0-9]+,[0-9]+\s?%?")
_PADDED = re.compile("0[0-9]")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?")


class SplitNumber(NamedTuple):
    """Digits with commas and no spaces between them, which are read as several values."""

    span: Span
    #: Whether it follows a `*` or a `/`.
    is_factor: bool

    @property
    def is_telling(self) -> bool:
        """No one multiplies by 0 or 1 on purpose, nor follows a plain number with `05`."""
        first, second, *_ = self.span.text.split(",")
        is_padded = _PADDED.match(second) and not _PADDED.match(first)
        return bool(is_padded) or (self.is_factor and first in ("0", "1"))

    @property
    def commas(self) -> int:
        return self.span.text.count(",")

    @property
    def readings(self) -> dict[str, str]:
        """What the commas may stand for, the likelier first, to the one number that it then is."""
        text = self.span.text
        found = {"thousands": text.replace(",", "")} if _THOUSANDS.fullmatch(text) else {}
        if _DECIMAL.fullmatch(text) and (self.is_factor or not found):
            found["a decimal"] = text.replace(",", ".")
        return found


def doubtful_numbers(node: tree.Call | tree.Collection) -> list[SplitNumber]:
    """Those that a reader would take for one number, though the values fit as they are."""
    values = node.arguments if isinstance(node, tree.Call) else node.items
    found = split_numbers(values)
    # These take any number of values, so only the spacing of the other commas tells.
    if found and isinstance(node, tree.Call) and node.name.key in ("min", "max"):
        text = node.span.source.text
        if any(text[value.span.start - 1].isspace() for value in values[1:]):
            return found
    return [number for number in found if number.is_telling]


def split_numbers(values: Sequence[tree.Node]) -> list[SplitNumber]:
    runs: list[SplitNumber] = []
    for before, after in pairwise(values):
        if after.span.start != before.span.end + 1:
            continue
        (left, sign), (right, _) = _edge(before, -1), _edge(after, 0)
        if not (left and right and right.start == left.end + 1):
            continue
        if runs and runs[-1].span.end == left.end:
            runs[-1] = runs[-1]._replace(span=across(runs[-1].span, right))
        else:
            runs.append(SplitNumber(across(left, right), sign in ("*", "/")))
    return [number for number in runs if number.readings]


def _edge(node: tree.Node, side: int) -> tuple[Span | None, str]:
    """The number at one end of a value, if there is one, and the operator beside it."""
    sign = ""
    while isinstance(node, tree.Binary | tree.Unary | tree.Conditional | tree.Binding):
        sign = node.operator if isinstance(node, tree.Binary) else sign
        node = tree.children(node)[side]
    is_number = isinstance(node, tree.Literal) and node.type in ("whole", "number")
    return node.span if is_number else None, sign
