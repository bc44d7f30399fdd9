"""Builds fixes, and hints that are made of them, so that the text to write is said once."""

import re
from collections.abc import Iterable
from typing import TypeVar

from attrs import evolve

from rulelang.diagnostics import LINE_BREAK, Diagnostic, Fix, Span, write
from rulelang.names import nearest, shown_name
from rulelang.syntax.tokens import RESERVED

#: Python's identifiers take a few characters that the grammar's words don't, such as `·`.
_NOT_IN_A_WORD = re.compile(r"[^\w\u0300-\u1fff\u200c\u200d\u3099\u309a\ua800-\uabff]")
D = TypeVar("D", bound=Diagnostic)
#: A sentence of a hint, or a fix, whose title is its sentence. None says nothing.
Advice = str | Fix | None
USUAL_SIDES = (4, 6, 8, 10, 12, 20, 100)
_CLOSERS = re.compile(r"(?:(?:\s|#[^\r\n]*+)*+\))*")
_INNERMOST = re.compile(r"""[(\[][^()\[\]]*[)\]]|"[^"]*"|`[^`]*`""")


def advised(problem: D, *advice: Advice) -> D:
    said = [f"{part.title}." if isinstance(part, Fix) else part for part in advice if part]
    fixes = tuple(part for part in advice if isinstance(part, Fix))
    return evolve(problem, hint=" ".join(said), fixes=fixes)


def error(code: str, message: str, span: Span, *advice: Advice) -> Diagnostic:
    return advised(Diagnostic(code, message, span), *advice)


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


def suggesting_label(problem: D, label: str, known: Iterable[str]) -> D:
    """As `Diagnostic.suggesting`, for quoted text that stands somewhere in the marked span."""
    span, close = problem.span, nearest(label, known)
    found = span and re.search(f'(?<=["“„]){re.escape(label)}(?=["“”])', span.text)
    if not span or not found or not close:
        return problem
    inside = span.part(*found.span())
    fixes = tuple(write(inside, re.sub(r'["“”\\]', r"\\\g<0>", text)) for text in close)
    return evolve(problem.offering(close), fixes=fixes)


def word_before(span: Span) -> Span | None:
    """The word that stands just before a span on its line, as a keyword does before a name."""
    start = span.start - min(span.column - 1, 200)
    found = re.search(r"(\w+)[^\S\r\n]+$", span.source.text[start : span.start])
    return found and Span(span.source, start + found.start(), start + found.end(1))


def start_of(span: Span) -> Span:
    return Span(span.source, span.start, span.start)


def end_of(span: Span) -> Span:
    return Span(span.source, span.end, span.end)


def margin_of(span: Span) -> Span:
    """The start of the line that it starts on."""
    return span.part(1 - span.column, 1 - span.column)


def line_end(span: Span) -> Span:
    """The end of the line that it ends on."""
    found = LINE_BREAK.search(span.source.text, span.end)
    end = found.start() if found else len(span.source.text)
    return Span(span.source, end, end)


def across(first: Span, last: Span) -> Span:
    return Span(first.source, first.start, last.end)


def new_line(span: Span, deeper: bool = False) -> str:
    """The file's own line break, and then the indent of the span's line."""
    found, line = LINE_BREAK.search(span.source.text), span.source.line(span.line)
    indent = line[: len(line) - len(line.lstrip())]
    return (found[0] if found else "\n") + indent + ("\t" if "\t" in indent else "  ") * deeper


def keeping(fix: Fix) -> Fix:
    """Marks the spelling of what the text meant before it was refused."""
    return evolve(fix, keeps_figures=True)


def after_formula(span: Span) -> Span:
    """The place after a line's formula. Its span leaves out any brackets around the whole."""
    closers = _CLOSERS.match(span.source.text, span.end)
    end = closers.end() if closers else span.end
    return Span(span.source, end, end)


def called(function: str, span: Span, title: str = "Write {}") -> Fix:
    return write(span, f"{function}({span.text})", title)


def operand(span: Span) -> str:
    """The text, in brackets unless a sign or `[` after it would apply to all of it."""
    outside = span.text
    for _ in range(3):
        outside = _INNERMOST.sub("", outside)
    return span.text if re.fullmatch(r"(?!not\b)[\w.%!]*", outside) else f"({span.text})"


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def is_free_name(key: str) -> bool:
    """Whether something new could be called this, as far as the syntax goes."""
    is_dice = re.fullmatch(r"d([0-9]+|f)([kd][hl]?[0-9]*)*", key)
    is_word = key.isidentifier() and not _NOT_IN_A_WORD.search(key)
    return is_word and key not in RESERVED and not is_dice


def typed_name(spelling: str) -> str:
    """An entry's or a member's name, as a formula or a `choice` line has it."""
    return spelling if is_free_name(spelling.lower()) else f"`{shown_name(spelling)}`"
