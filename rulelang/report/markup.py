"""Authors' text made safe for Markdown and CSV, and exact numbers made short."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Sequence
from decimal import MAX_EMAX, MIN_EMIN, ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

from rulelang.engine.values import exact_text
from rulelang.names import printable

Number = int | Fraction

# An underscore inside a word, and the sign in "<0.01%", mean nothing to Markdown.
_INLINE_MARK = re.compile(r"[\\`*\[\]|&~$]|<(?![\d.]+%(?:\s|$))|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_MARK = re.compile(r"^[#>=:+-]|(?<=\s)#(?=#*$)")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?=\s|$)")
# Where the comma is the decimal sign, spreadsheets also start a new cell at a semicolon.
_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])")
_PLAIN_NUMBER = re.compile(r"-?[0-9]+([./][0-9]+)?(e[+-][0-9]+)?")
_SPREADSHEET_DIGITS = 12
_LARGEST_IN_FULL = 10**12


def short_number(
    value: Number | float, *, chance: bool = False, places: int = 2, trim: bool = False
) -> str:
    """Such as `17.67`, or for a chance `52.64%`. `trim` drops zeros after the point.

    Only 0 is shown as zero, and only a certainty as 100%.
    """
    top, bottom = value.as_integer_ratio()
    sign, top = "-" * (top < 0), abs(top) * (100 if chance else 1)
    unit = 10**places
    units = (2 * top * unit + bottom) // (2 * bottom)
    if chance:
        if top in (0, 100 * bottom):
            return f"{sign}{top // bottom}%"
        if units == 0:
            return f"{'>-' if sign else '<'}{_fixed(1, places, trim)}%"
        if units == 100 * unit:
            return f"{'<-' if sign else '>'}{_fixed(units - 1, places, trim)}%"
        return f"{sign}{_fixed(units, places, trim)}%"
    if top and not 0 < units < _LARGEST_IN_FULL * unit:
        near = _rounded(top, bottom, 3 if units else 1)
        return sign + format(near, "f" if -5 < near.adjusted() < 0 else "e")
    return sign + _fixed(units, places, trim)


def markdown_text(text: str) -> str:
    """One line that shows as written, whether it starts a paragraph, a heading or a list item."""
    return _LIST_NUMBER.sub(r"\1\\\2", _BLOCK_MARK.sub(r"\\\g<0>", _inline(text)))


def markdown_code(text: str) -> str:
    """The text as a code span, outside a table."""
    text = printable(text.replace("\n", " ")).strip()
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text or not text else f"`{text}`"


def markdown_table(
    header: Sequence[str], rows: Iterable[Sequence[str]], right: Collection[int] = ()
) -> list[str]:
    """The lines of a table of plain text. `right` holds the columns to align right, from 0."""
    cells = [[_inline(cell) for cell in row] for row in (header, *rows)]
    # One long cell shouldn't pad out every other row.
    widths = [min(40, max(3, *map(len, column))) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * (w - 1) + (":" if n in right else "-") for n, w in enumerate(widths)])
    aligns = [f"{'>' if n in right else '<'}{w}" for n, w in enumerate(widths)]
    return [f"| {' | '.join(map(format, row, aligns))} |" for row in cells]


def csv_cell(value: str | Number | float | None) -> str:
    """A number as a decimal. Text that a spreadsheet would run gets an apostrophe in front."""
    if value is None:
        return ""
    if isinstance(value, str):
        text = printable(value.replace("\n", " "))
        return text if _PLAIN_NUMBER.fullmatch(text) else _FORMULA.sub(r"\1'", text)
    top, bottom = value.as_integer_ratio()
    if bottom == 1:
        return exact_text(top)
    near = _rounded(top, bottom, _SPREADSHEET_DIGITS)
    if near == 1 and top < bottom:
        return "0." + "9" * _SPREADSHEET_DIGITS
    return format(near, "f" if -10 < near.adjusted() < 20 else "e")


def csv_table(rows: Iterable[Iterable[str | Number | float | None]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(csv_cell, row) for row in rows)
    return text.getvalue()


def _inline(text: str) -> str:
    return _INLINE_MARK.sub(r"\\\g<0>", printable(text.replace("\n", " ")).strip())


def _fixed(units: int, places: int, trim: bool) -> str:
    whole, rest = divmod(units, 10**places)
    tail = f"{rest:0{places}}" if places else ""
    tail = tail.rstrip("0") if trim else tail
    return f"{exact_text(whole)}.{tail}" if tail else exact_text(whole)


def _rounded(top: int, bottom: int, digits: int) -> Decimal:
    """To so many significant digits. A float can't hold the smallest chances."""
    context = Context(prec=digits, rounding=ROUND_HALF_UP, Emin=MIN_EMIN, Emax=MAX_EMAX)
    return context.divide(Decimal(top), Decimal(bottom)).normalize(context)
