"""Mistakes that are told by the look of a line, in forms that read like sentences."""

import re
from collections.abc import Iterable, Iterator

from rulelang.diagnostics import Diagnostic, write
from rulelang.syntax.fixes import Advice, error, new_line
from rulelang.syntax.layout import Line

#: No one types a longer line, and patterns backtrack.
_LONGEST = 300
_WORD = r"\b[^\W\d]\w*\b"


class LinePattern:
    """In a pattern, `WORD` is any one name and a space is any run of spaces.

    Up to two rewrites are fixes for the text that matches. They may use groups, and break the line.
    """

    def __init__(self, code: str, message: str, pattern: str, *rewrites: str, hint: str = ""):
        self.code, self.message, self.hint, self.rewrites = code, message, hint, rewrites
        self.pattern = pattern.replace("WORD", _WORD).replace(" ?", r"\s*+").replace(" ", r"\s++")

    def advice(self, line: Line, found: re.Match[str]) -> Iterator[Advice]:
        yield self.hint
        span = line.span
        for rewrite, verb in zip(self.rewrites, ("Write", "Or write"), strict=False):
            text = re.sub(
                r"\\([0-9])",
                lambda group: span.text[slice(*found.span(int(group[1])))],
                rewrite.replace("\n", new_line(span)),
            )
            title = f"{verb} it on two lines" if "\n" in rewrite else f"{verb} {{}}"
            yield write(span.part(*found.span()), text, title)


def matches_in(line: Line, patterns: Iterable[LinePattern]) -> Iterator[Diagnostic]:
    span = line.span
    if span.end - span.start > _LONGEST:
        return
    letters = list(span.text)
    for token in line.tokens:
        if token.type in ("TEXT", "QUOTED_NAME"):  # what is quoted is no part of the form
            start, end = token.span.start - span.start, token.span.end - span.start
            mark = '"' if token.type == "TEXT" else "`"
            letters[start:end] = mark + "_" * (end - start - 2) + mark
    for each in patterns:
        if found := re.search(each.pattern, "".join(letters), re.IGNORECASE):
            marked = span.part(*found.span())
            yield error(each.code, each.message, marked, *each.advice(line, found))
