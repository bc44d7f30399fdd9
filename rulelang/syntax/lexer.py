"""Text to tokens, comments and line breaks included."""

import re
from collections.abc import Iterator
from functools import cache

from lark.lexer import PatternStr

from rulelang.diagnostics import Source, Span
from rulelang.limits import Limits, OverLimit
from rulelang.syntax.grammar import lark_parser
from rulelang.syntax.tokens import Token

_PLAIN_SIGN = {
    "MINUS": "-",
    "MINUS_EQUAL": "-=",
    "TIMES": "*",
    "TIMES_EQUAL": "*=",
    "DIVIDE": "/",
    "NOT_EQUAL": "!=",
    "AT_MOST": "<=",
    "AT_LEAST": ">=",
}


class Allowance:
    """What is left of the limits while one file, with its cells and bases, is read."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.characters = limits.file_size
        self.tokens = limits.tokens

    def take_text(self, source: Source) -> None:
        self.characters -= len(source.text)
        if self.characters < 0:
            raise OverLimit(self.limits, "file_size").at(Span(source, 0, 0))

    def take_token(self, span: Span, count: int = 1) -> None:
        self.tokens -= count
        if self.tokens < 0:
            raise OverLimit(self.limits, "tokens").at(span)


@cache
def keywords() -> dict[str, str]:
    """Each keyword, to its terminal."""
    return {
        terminal.pattern.value: terminal.name
        for terminal in lark_parser().terminals
        if isinstance(terminal.pattern, PatternStr) and terminal.pattern.value.isalpha()
    }


@cache
def _scanner() -> re.Pattern[str]:
    """The grammar's terminals as one pattern, by priority and then longest first, as in Lark."""
    terminals = [t for t in lark_parser().terminals if t.pattern.value not in keywords()]
    terminals.sort(key=lambda terminal: (-terminal.priority, -terminal.pattern.max_width))
    return re.compile("|".join(f"(?P<{t.name}>{t.pattern.to_regexp()})" for t in terminals))


def tokenize(span: Span, allowance: Allowance | None = None) -> Iterator[Token]:
    """Bad text becomes a `STRAY` token. What has been parsed once needs no allowance."""
    source, offset = span.source, span.start
    terminal_of = keywords()
    for found in _scanner().finditer(span.text):
        terminal = found.lastgroup or ""
        if terminal == "SPACE":
            continue
        word = _PLAIN_SIGN.get(terminal) or found.group().lower()
        place = Span(source, offset + found.start(), offset + found.end())
        if allowance:
            allowance.take_token(place)
        yield Token(terminal_of.get(word, terminal), word, place)
