"""What goes between two tokens on one line."""

import re

from rulelang.diagnostics import Span
from rulelang.syntax import tree
from rulelang.syntax.commas import doubtful_numbers
from rulelang.syntax.tokens import Token

_VALUE_ENDS = frozenset(
    {"NAME", "QUOTED_NAME", "NUMBER", "DICE", "TEXT", "RPAR", "RSQB", "YES", "NO", "TRUE", "FALSE"}
)
_SIGNS = ("+", "-")


def naming_conditions(nodes: list[tree.Node]) -> list[Span]:
    """An `until` with no label goes by its condition's text, which other lines may quote."""
    return [n.condition.span for n in nodes if isinstance(n, tree.Until) and not n.label]


class Spacing:
    """It takes all of a file's nodes, and its tokens but for comments and line breaks."""

    def __init__(self, nodes: list[tree.Node], tokens: list[Token]) -> None:
        self._tokens = tokens
        self._positions = {token.span.start: at for at, token in enumerate(tokens)}
        kept = naming_conditions(nodes)
        # A space after its comma would settle what `damage * 1,5` means, and hide the mistake.
        lists = (node for node in nodes if isinstance(node, tree.Call | tree.Collection))
        kept += (number.span for node in lists for number in doubtful_numbers(node))
        self._as_typed = {offset for span in kept for offset in range(span.start + 1, span.end)}

    def between(self, left: Token, right: Token) -> str:
        if right.span.start in self._as_typed:
            return re.sub(r"\s+", " ", left.span.source.text[left.span.end : right.span.start])
        if right.type == "COMMENT":
            return "  "
        at = self._positions[right.span.start]
        is_tight = (
            right.word in (",", ":", ".", ")", "]")
            or left.word in (".", "(", "[")
            or (right.word in ("(", "[") and self._ends_value(at - 1))
            or self._is_sign(at - 1)
            or self._is_fraction_bar(at)
            or self._is_fraction_bar(at - 1)
        )
        return "" if is_tight else " "

    def _ends_value(self, at: int) -> bool:
        return self._tokens[at].type in _VALUE_ENDS

    def _is_sign(self, at: int) -> bool:
        return self._tokens[at].word in _SIGNS and not self._ends_value(at - 1)

    def _is_fraction_bar(self, at: int) -> bool:
        """`2/3` reads as one number, which it isn't in `x / 2 / 3`."""
        tokens = self._tokens
        if tokens[at].span.text != "/":
            return False
        before = at - 2
        while self._is_sign(before):
            before -= 1
        top, bottom = tokens[at - 1].word, tokens[at + 1].word
        return top.isdigit() and bottom.isdigit() and tokens[before].word != "/"
