"""What all of one import shares: what was asked for, and the guesses made so far."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NoReturn

from attrs import Factory, define, frozen

from rulelang.diagnostics import Diagnostic, RuleError, Source, Span
from rulelang.limits import Limits
from rulelang.names import listing, one_line, printable

Decimal = Literal["point", "comma"]


@frozen(kw_only=True)
class Options:
    """Each is the command's option of that name. Columns are named by their headings."""

    kind: str | None = None
    lookup: str | None = None
    table: str | None = None
    header: str | None = None
    names: Sequence[str] = ()
    number_repeats: bool = False
    rename: Mapping[str, str] = Factory(dict)
    as_text: Sequence[str] = ()
    empty: Sequence[str] = ()
    decimal: Decimal | None = None
    rates: str | None = None
    separator: str | None = None
    encoding: str | None = None


@frozen
class Row:
    span: Span
    cells: tuple[str, ...]
    #: Whether its first cell was bold or in italics.
    is_stressed: bool = False

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


@frozen
class Sheet:
    """A file of separated values, a Markdown table or a worksheet, before it is understood."""

    title: str
    rows: list[Row]
    #: The decimal mark that its format makes likely.
    decimal: Decimal | None = None
    #: Whether its format says that the first row is the header.
    has_header: bool = False
    #: Whether a stray or missing separator can put a cell in the wrong column.
    may_slip: bool = True


@define
class Job:
    options: Options
    limits: Limits
    guesses: list[str] = Factory(list)
    #: Titles and footnotes, which the rules keep as comments.
    remarks: list[str] = Factory(list)
    decimal: Decimal = "point"

    def say(self, guess: str) -> None:
        self.guesses.append(printable(guess))


def line_spans(source: Source) -> list[Span]:
    starts = enumerate(source.line_starts, 1)
    return [Span(source, start, start + len(source.line(number))) for number, start in starts]


def refuse(code: str, message: str, span: Span | None, hint: str) -> NoReturn:
    raise RuleError(Diagnostic(code, message, span, hint))


def some(cells: Iterable[str]) -> str:
    """The first few that differ, for a message."""
    return listing((one_line(cell, 40) for cell in dict.fromkeys(cells)), most=3)


def option(flag: str, value: str, otherwise: str = "COLUMN") -> str:
    """To be typed, so whatever a shell would act on is left for the reader to fill in."""
    is_plain = all(char.isalnum() or char in " .,=()/+-_:" for char in value) and len(value) < 60
    shown = value if value.isalnum() else f'"{value}"' if is_plain else otherwise
    return f"`--{flag} {shown}`"
