"""The place where the parser stopped, and what a recogniser can ask about it."""

import re
from collections.abc import Collection, Iterator

from attrs import define, field, frozen

from rulelang.diagnostics import Diagnostic, Span, write
from rulelang.syntax.errors.words import ENDS_OPERAND, block_sort, opener_of
from rulelang.syntax.feeder import Feeder, Saved
from rulelang.syntax.fixes import Advice, across, end_of, error
from rulelang.syntax.glossary import PHRASES, SHAPES, STARTERS
from rulelang.syntax.layout import Line
from rulelang.syntax.tokens import ASSIGNMENTS, Token, open_brackets

_BEFORE_VALUE = ENDS_OPERAND | {"(", "["}
_CLAUSES = {tuple(phrase.split()[:2]) for phrase in PHRASES}
#: What a recogniser yields: each mistake that this may be, the likeliest first.
Guesses = Iterator[Diagnostic]


@frozen
class Phrase(Span):
    """Some whole tokens of a line."""

    words: list[str] = field(eq=False)

    def has(self, *words: str) -> bool:
        return not set(words).isdisjoint(self.words)


@define(slots=False)
class ErrorSite:
    """Where the parser stopped: at `line.tokens[position]`, or at the end of the line."""

    line: Line
    position: int
    #: None in a table cell.
    feeder: Feeder | None = None
    #: The feeder as it stood before this line.
    line_start: Saved | None = None

    def __attrs_post_init__(self) -> None:
        self.token, self.before = self.near(0), self.near(-1)
        self.word, self.span = self.token.word, self.token.span
        self.at_end = self.position >= len(self.line.tokens)
        self.words = [token.word for token in self.line.tokens]
        self.opener, self.second = opener_of(self.line.tokens), self.at(1).word
        self.inside = block_sort(self.line) if self.feeder else "cell"
        #: The position of the innermost bracket that is still open.
        self.open_bracket = max(open_brackets(self.words[: self.position]), default=None)

    def near(self, offset: int) -> Token:
        """A token counted from the one at fault. Past either end of the line it is an empty one."""
        if 0 <= self.position + offset < len(self.line.tokens):
            return self.line.tokens[self.position + offset]
        return Token("END", "", end_of(self.line.tokens[-1].span))

    def at(self, position: int) -> Token:
        """A token counted from the start of the line."""
        return self.near(position - self.position)

    def between(self, first: int, last: int) -> Span:
        """From one token to another, both counted from the one at fault."""
        return across(self.near(first).span, self.near(last).span)

    def stretch(self, offset: int, ends: Collection[str], step: int = 1) -> Phrase | None:
        """The text from a token on, or back, as far as one of `ends` or an enclosing bracket."""
        inward, outward = (("(", "["), (")", "]"))[::step]
        depth, edge = 0, offset
        while (token := self.near(edge)).type not in ("END", "ROW"):
            depth += (token.word in inward) - (token.word in outward)
            is_opener = not self.position + edge and token.word in SHAPES and step < 0
            is_description = token.type == "TEXT" and self.near(edge - 1).word not in _BEFORE_VALUE
            is_clause = (token.word, self.near(edge + 1).word) in _CLAUSES
            is_end = token.word in ends or is_opener or is_description or is_clause
            if depth < 0 or (is_end and not depth):
                break
            edge += step
        if edge == offset:
            return None
        first, last = (offset, edge - step)[::step]
        span, words = self.between(first, last), [self.near(n).word for n in range(first, last + 1)]
        return Phrase(span.source, span.start, span.end, words)

    def has(self, *words: str) -> bool:
        """Whether any of these is on the line."""
        return not set(words).isdisjoint(self.words)

    @property
    def home(self) -> str:
        """The sort of block that the line's first word belongs in."""
        homes = (block for block, starters in STARTERS.items() if self.opener in starters)
        is_name = self.inside == "cell" or self.second in ASSIGNMENTS or self.second == ":"
        is_edit = self.opener == "remove" and self.inside == "procedure"
        is_at_home = self.opener in STARTERS.get(self.inside, ())
        return self.inside if is_name or is_edit or is_at_home else next(homes, self.inside)

    def is_declared(self, word: str) -> bool:
        """A guess from the text alone. It isn't made for cells, of which there may be thousands."""
        declaration = rf"(?i)\b{re.escape(word)}[ \t]*[=:]"
        return bool(self.feeder and re.search(declaration, self.span.source.text))

    def accepts(self, terminal: str) -> bool:
        return bool(self.feeder and self.feeder.accepts(terminal))

    @property
    def in_formula(self) -> bool:
        return self.accepts("PLUS") or self.inside == "cell"

    @property
    def wants_name(self) -> bool:
        return self.accepts("NAME") and not self.accepts("NUMBER")

    def say(self, code: str, message: str, *advice: Advice) -> Diagnostic:
        """An error that marks the token at fault."""
        return error(code, message, self.span, *advice)

    def colon_needed(self) -> Diagnostic:
        return missing_colon(self.before.span, f"after `{self.before.span.brief}`")


def missing_colon(after: Span, where: str) -> Diagnostic:
    fix = write(end_of(after), ":", f"Put a {{}} {where}")
    return error("missing-colon", "A colon is missing here.", end_of(after), fix)
