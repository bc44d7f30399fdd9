"""Text to tokens, comments and line breaks included."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from attrs import define
from lark.lexer import PatternStr

from rulelang.diagnostics import Span
from rulelang.limits import Limits, OverLimit
from rulelang.syntax.grammar import lark_parser

#: The only words that can never be names.
RESERVED = frozenset(
    {"and", "or", "not", "if", "then", "else", "for", "in", "is", "to", "when"}
    | {"yes", "no", "true", "false"}
)
ASSIGNMENTS = frozenset({"=", "+=", "-=", "*="})
CLOSER_OF = {"(": ")", "[": "]"}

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


@define
class Token:
    #: The grammar's name for the terminal.
    type: str
    #: The text in lower case, with typographic signs in ASCII. `span.text` is what was typed.
    word: str
    span: Span


class Allowance:
    """What is left of the limits while one file, with its cells and bases, is read."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.characters = limits.file_size
        self.tokens = limits.tokens

    def take_token(self, span: Span) -> None:
        self.tokens -= 1
        if self.tokens < 0:
            raise OverLimit(self.limits, "tokens").at(span)


@cache
def keywords() -> dict[str, str]:
    """Each keyword's terminal, to the word."""
    return {
        terminal.name: terminal.pattern.value
        for terminal in lark_parser().terminals
        if isinstance(terminal.pattern, PatternStr) and terminal.pattern.value.isalpha()
    }


def tokenize(span: Span, allowance: Allowance) -> Iterator[Token]:
    """The tokens in a span. It never fails on bad text: that becomes a `STRAY` token."""
    source, offset = span.source, span.start
    lexer: Any = lark_parser().parse_interactive(span.text, "cell").lexer_thread
    for found in lexer.lex(None):
        start = offset + found.start_pos
        place = Span(source, start, start + len(found))
        allowance.take_token(place)
        yield Token(found.type, _PLAIN_SIGN.get(found.type) or found.lower(), place)
