"""Tokens, and the words and signs that several phases know."""

from collections.abc import Iterable

from attrs import define

from rulelang.diagnostics import Span

#: The only words that can never be names.
RESERVED = frozenset(
    {"and", "or", "not", "if", "then", "else", "for", "in", "is", "to", "when"}
    | {"yes", "no", "true", "false"}
)
ASSIGNMENTS = frozenset({"=", "+=", "-=", "*="})
COMPARISONS = frozenset({"<", "<=", ">", ">=", "==", "!="})
QUOTES = frozenset('"“”„')
CLOSER_OF = {"(": ")", "[": "]"}


@define
class Token:
    #: The grammar's name for the terminal.
    type: str
    #: The text in lower case, with typographic signs in ASCII. `span.text` is what was typed.
    word: str
    span: Span

    def touches(self, following: "Token") -> bool:
        return self.span.end == following.span.start and following.type != "END"


def open_brackets(words: Iterable[str]) -> list[int]:
    """The positions of those that are still open after the last word, outermost first."""
    opened: list[int] = []
    for position, word in enumerate(words):
        if word in CLOSER_OF:
            opened.append(position)
        elif word in (")", "]") and opened:
            opened.pop()
    return opened
