"""Hints that are made of their fixes, so that the text to write is said once."""

from typing import TypeVar

from attrs import evolve

from rulelang.diagnostics import LINE_BREAK, Diagnostic, Edit, Fix, Span
from rulelang.names import shorten

D = TypeVar("D", bound=Diagnostic)
#: A sentence of a hint, or a fix, whose title is its sentence. None says nothing.
Advice = str | Fix | None


def advised(problem: D, *advice: Advice) -> D:
    said = [f"{part.title}." if isinstance(part, Fix) else part for part in advice if part]
    fixes = tuple(part for part in advice if isinstance(part, Fix))
    return evolve(problem, hint=" ".join(said), fixes=fixes)


def mistake(code: str, message: str, span: Span, *advice: Advice) -> Diagnostic:
    return advised(Diagnostic(code, message, span), *advice)


def write(span: Span, text: str, title: str = "Write {}") -> Fix:
    """The last `{}` in the title stands for the new text."""
    before, mark, after = title.rpartition("{}")
    shown = f"`{shorten(' '.join(text[:400].split()))}`" if mark else ""
    return Fix(before + shown + after, (Edit(span, text),))


def write_word(span: Span, word: str, title: str = "Write {}") -> Fix:
    """As `write`, with a space on each side where there is none."""
    text = span.source.text
    left, right = text[span.start - 1 : span.start], text[span.end : span.end + 1]
    spaced = " " * bool(left.strip(" \t\r\n([\ufeff")) + word + " " * bool(right.strip(" \t\r\n"))
    return write(span, spaced, title)


def take_out(span: Span, title: str = "Take it out") -> Fix:
    """Leaves no doubled space behind, and none at either end of the line."""
    text, start, end = span.source.text, span.start, span.end
    if text[start - 1 : start] in ("", " ", "\t", "\r", "\n") and text[end : end + 1] == " ":
        end += 1
    elif text[start - 1 : start] == " " and text[end : end + 1] in "\r\n),:":
        start -= 1
    return write(Span(span.source, start, end), "", title)


def start_of(span: Span) -> Span:
    return Span(span.source, span.start, span.start)


def end_of(span: Span) -> Span:
    return Span(span.source, span.end, span.end)


def across(first: Span, last: Span) -> Span:
    return Span(first.source, first.start, last.end)


def new_line(span: Span, deeper: bool = False) -> str:
    """The file's own line break, and then the indent of the span's line."""
    found, line = LINE_BREAK.search(span.source.text), span.source.line(span.line)
    indent = line[: len(line) - len(line.lstrip())]
    return (found[0] if found else "\n") + indent + ("\t" if "\t" in indent else "  ") * deeper
