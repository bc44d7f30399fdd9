"""The one shape that every error and warning has."""

import re
import textwrap
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Literal, Self

from attrs import evolve, field, frozen

from rulelang.names import listing, name_key, nearest, one_line, printable, shorten

_WIDTH = 80
_PLACE = ("file", "line", "column", "end_line", "end_column")
_UPGRADE_NOTE = (
    "An earlier release accepted this. `rulelang upgrade` keeps the figures that it gave."
)
LINE_BREAK = re.compile(r"\r\n?|\n")


@frozen(slots=False, eq=False)
class Source:
    """A file's text, under the name that messages call it."""

    name: str
    text: str = field(repr=False)

    @cached_property
    def line_starts(self) -> list[int]:
        first = 1 if self.text.startswith("\ufeff") else 0
        return [first, *(found.end() for found in LINE_BREAK.finditer(self.text))]

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset, both from 1."""
        line = max(1, bisect_right(self.line_starts, offset))
        return line, max(0, offset - self.line_starts[line - 1]) + 1

    def line(self, number: int) -> str:
        starts = self.line_starts
        end = starts[number] if number < len(starts) else None
        return self.text[starts[number - 1] : end].rstrip("\r\n")


@frozen
class Span:
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.position(self.start)[0]

    @property
    def column(self) -> int:
        return self.source.position(self.start)[1]

    @property
    def brief(self) -> str:
        """The text, short enough to quote in a sentence."""
        return one_line(self.text, 50)

    def part(self, start: int, end: int) -> "Span":
        """Both offsets count from its start."""
        return Span(self.source, self.start + start, self.start + end)

    def to_data(self) -> dict[str, Any]:
        place = (self.source.name, self.line, self.column, *self.source.position(self.end))
        return dict(zip(_PLACE, place, strict=True))

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"


@frozen
class Edit:
    """New text for a span. An empty span inserts it."""

    span: Span
    text: str


@frozen
class Fix:
    """One way to mend a mistake. Its edits don't overlap."""

    title: str
    edits: tuple[Edit, ...]
    #: For text that an earlier release accepted: this gives the figures that it gave then.
    keeps_figures: bool = False

    def to_data(self) -> dict[str, Any]:
        edits = [edit.span.to_data() | {"text": edit.text} for edit in self.edits]
        return {"title": self.title, "keeps_figures": self.keeps_figures, "edits": edits}


def write(span: Span, text: str, title: str = "Write {}") -> Fix:
    """The last `{}` in the title stands for the new text."""
    before, mark, after = title.rpartition("{}")
    shown = f"`{one_line(text)}`" if mark else ""
    return Fix(before + shown + after, (Edit(span, text),))


def edited(source: Source, edits: Iterable[Edit]) -> Source:
    """Makes those edits that are in this source. Insertions at one place keep their order."""
    pieces: list[str] = []
    done = 0
    own = (edit for edit in edits if edit.span.source is source)
    for edit in sorted(own, key=lambda edit: (edit.span.start, edit.span.end)):
        pieces += source.text[done : edit.span.start], edit.text
        done = edit.span.end
    return Source(source.name, "".join(pieces) + source.text[done:])


@frozen
class Diagnostic:
    """What is wrong, where, and what to write instead."""

    #: Names the kind of mistake. Wording may change between releases, but a code doesn't.
    code: str
    message: str
    span: Span | None = None
    hint: str = ""
    #: Lines shown as they are, such as the inputs and rolls that led here.
    notes: tuple[str, ...] = ()
    severity: Literal["error", "warning"] = "error"
    #: The likeliest first.
    fixes: tuple[Fix, ...] = ()
    #: The input, option, roll or decision for which a caller gave something wrong.
    name: str | None = None

    def suggesting(self, known: Iterable[str]) -> Self:
        """If the marked name looks like a misspelling of known ones, offers those as the hint."""
        return self.offering(nearest(name_key(self.span.text), known)) if self.span else self

    def offering(self, names: list[str]) -> Self:
        """With these names, if any, as the hint and as fixes for the marked text."""
        if not (self.span and names):
            return self
        fixes = tuple(write(self.span, name) for name in names)
        return evolve(self, hint=f"Did you mean {listing(names, 'or')}?", fixes=fixes)

    @property
    def upgrade(self) -> Fix | None:
        return next((fix for fix in self.fixes if fix.keeps_figures), None)

    @property
    def advice(self) -> str:
        """The hint, and the command that mends an older file."""
        return f"{self.hint}\n{_UPGRADE_NOTE}" if self.upgrade else self.hint

    @property
    def file(self) -> str | None:
        return self.span.source.name if self.span else None

    @property
    def line(self) -> int | None:
        return self.span.line if self.span else None

    @property
    def column(self) -> int | None:
        return self.span.column if self.span else None

    def to_data(self) -> dict[str, Any]:
        return {
            "severity": self.severity,
            "code": self.code,
            "message": self.message,
            "hint": self.advice,
            "notes": list(self.notes),
            **(self.span.to_data() if self.span else dict.fromkeys(_PLACE)),
            "fixes": [fix.to_data() for fix in self.fixes],
        } | ({} if self.name is None else {"name": self.name})

    def __str__(self) -> str:
        lines = _wrap(f"{self.severity}: {self.message}", later="  ")
        if self.span:
            lines += _excerpt(self.span)
        for paragraph in self.advice.splitlines():
            # An indented line of a hint is something to type, so it stays whole.
            lines += (
                ["  " + paragraph] if paragraph.startswith(" ") else _wrap(paragraph, "  ", "  ")
            )
        for note in self.notes:
            lines += ["  " + note] if note.startswith(" ") else _wrap(note, "  ", "    ")
        return "\n".join(map(printable, lines))


def _wrap(text: str, first: str = "", later: str = "") -> list[str]:
    return textwrap.wrap(
        shorten(text, 2000),
        _WIDTH,
        initial_indent=first,
        subsequent_indent=later,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _excerpt(span: Span) -> list[str]:
    number, start = span.line, span.column - 1
    line = span.source.line(number).rstrip()
    end = start + span.end - span.start
    gutter = " " * len(str(number))
    room = _WIDTH - len(gutter) - 4
    if len(line) > room and end > room - 3 and start > 30:
        cut = min(start - 27, len(line) - room + 3)
        line, start, end = "..." + line[cut:], start - cut + 3, end - cut + 3
    line = shorten(line, room)
    marks = " " * text_width(line[:start].ljust(start)) + "^" * max(1, text_width(line[start:end]))
    return [f" {gutter}--> {span}", f" {gutter} |", f" {number} | {line}", f" {gutter} | {marks}"]


def text_width(text: str) -> int:
    """How wide a terminal draws the text."""
    return sum(
        2 if unicodedata.east_asian_width(char) in "WF" else 1
        for char in text
        if unicodedata.category(char) not in ("Mn", "Me", "Cf") and not "\u1160" <= char <= "\u11ff"
    )


class RuleError(Exception):
    """Any failure in rules, inputs or a run. `diagnostics` says what and where."""

    def __init__(self, diagnostics: Diagnostic | Iterable[Diagnostic]) -> None:
        self.diagnostics = (
            (diagnostics,) if isinstance(diagnostics, Diagnostic) else tuple(diagnostics)
        )
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))

    def about(self, name: str) -> list[Diagnostic]:
        """Its diagnostics, as faults in what a caller gave for this name."""
        return [evolve(each, name=name) for each in self.diagnostics]


class LimitError(RuleError):
    """The rules or the question went past one of the `Limits`, which `limit` names."""

    def __init__(self, diagnostics: Diagnostic | Iterable[Diagnostic], limit: str = "") -> None:
        super().__init__(diagnostics)
        self.limit = limit


class RefusedError(RuleError):
    """A `require` in the rules turned these inputs down."""


class Fault(Exception):
    """A failure in code that doesn't know its place in the file. Its caller locates it."""

    def __init__(self, code: str, message: str, hint: str = "") -> None:
        super().__init__(code, message, hint)
        self.code = code
        self.message = message
        self.hint = hint

    def at(self, span: Span | None, notes: Iterable[str] = ()) -> RuleError:
        return self._error(Diagnostic(self.code, self.message, span, self.hint, tuple(notes)))

    def _error(self, diagnostic: Diagnostic) -> RuleError:
        return RuleError(diagnostic)


class Refusal(Fault):
    """A failed `require`."""

    def _error(self, diagnostic: Diagnostic) -> RuleError:
        return RefusedError(diagnostic)
