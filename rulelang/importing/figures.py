"""Reads the numbers, dice and ranges in a cell, as rulebooks write them."""

import re
import unicodedata
from collections.abc import Iterable
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from rulelang.check.messages.notation import dice_for_range
from rulelang.importing.job import Decimal, Job, Row, refuse, some
from rulelang.importing.units import CURRENCY, UNIT, unit_key

#: Typographic and full-width signs and digits, each to one plain character.
PLAIN = str.maketrans("−–—‐‑‒×⁄’″０１２３４５６７８９．＋－／％", "------x/'\"0123456789.+-/%")
_VULGAR = "¼½¾⅓⅔⅕⅙⅛⅜⅝⅞⅒"
#: Any other pair of numbers around a slash is two figures.
_FRACTION = r"(?:1/(?:10|16|[234568])|2/3|3/4|[357]/8)(?![0-9/]|[A-Z]\b)"
#: `W6` is German, but `w263` is only a code.
_DIE = r"(?:[1-9][0-9]{0,2})?(?:[dD]|[wW](?=(?:[3468]|1[02]0?|20)\b)|(?<=[0-9])d )(?!66+\b)"
_DIE += r"(?:[1-9][0-9]{0,2}|%)(?:!|k[hl][0-9])?(?![0-9])"
_BONUS = r"(?!1/[24](?![dD][0-9]))[0-9]{1,4}(?![0-9dD%]|[.,][0-9])"
_DICE = rf"(?:[-+]|[0-9]{{1,4}} ?\+ ?)?{_DIE}(?: ?\+ ?{_DIE}| ?[-+] ?{_BONUS})*"
_MONTH = "jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz]"
#: What a spreadsheet makes of `1-6` or `5/11`.
DATE = re.compile(
    rf"[0-9]{{1,2}}[-. ]+(?:{_MONTH})\.?(?:[- ][0-9]+)?|(?:{_MONTH})[- ][0-9]+"
    r"|[0-9]{4}-[0-9]{2}-[0-9]{2}.*|[0-9]{1,2}([/.-])[0-9]{1,2}\1(?:19|20)[0-9]{2}",
    re.IGNORECASE,
)
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
#: After a number, these change its size. `16/-` is in shillings, and `2 × claw` no bonus.
_SCALING = re.compile(r"(?i)(k|dozen|hundred|thousand|[mb]illion|mil|mio|bn)\b|/\W|[x×] |:")
_MARKED_NUMBER = re.compile(r"[^\w.,]{0,3}(?:Cr ?)?([0-9]+(?:[.,][0-9]+)+)(?![0-9]) ?[^0-9]{0,8}")


class Range(NamedTuple):
    low: int
    high: int


class Figure(NamedTuple):
    #: What sets it off from the figure before: one of `/([x+`, or nothing.
    mark: str
    #: Dice are their text.
    value: Fraction | str | Range
    unit: str = ""


class Reading(NamedTuple):
    figures: tuple[Figure, ...]
    #: The words after them.
    rest: str

    @property
    def words(self) -> str:
        """The rest, without any remark in brackets."""
        return re.split(r"[(\[]", self.rest)[0].strip()

    @property
    def stands_alone(self) -> bool:
        """Whether the figures mean the same without the words."""
        return not _SCALING.match(self.rest) and len(self.words.split()) <= 3

    @property
    def sort(self) -> tuple[type, bool]:
        return type(self.figures[0].value), self.figures[0].unit == "%"


def decimal_mark(job: Job, rows: Iterable[Row], likely: Decimal | None) -> Decimal:
    """Judges by all the numbers, and refuses one that could still be read both ways."""
    if job.options.decimal:
        return job.options.decimal
    proofs: dict[Decimal, list[str]] = {"point": [], "comma": []}
    doubts: dict[Decimal, tuple[str, Row]] = {}
    for row in rows:
        for found in filter(None, map(_MARKED_NUMBER.fullmatch, row.cells)):
            *before, mark, _ = re.split("([.,])", number := found[1])
            last: Decimal = "point" if mark == "." else "comma"
            if re.fullmatch("[1-9][0-9]{0,2}[.,][0-9]{3}", number):
                doubts.setdefault(last, (number, row))
            # A reach of `1,2` is one or two, unless semicolons say otherwise.
            elif mark not in before and (likely == "comma" or number not in ("1,2", "2,3", "3,4")):
                proofs[last].append(number)
    has_points = bool(proofs["point"]) or likely == "point"
    has_commas = bool(proofs["comma"]) or (likely == "comma" and not has_points)
    for last, (number, row) in doubts.items():
        if has_commas or (last == "point" and not has_points):
            small = number.replace(",", ".").rstrip("0").rstrip(".")
            large, other = re.sub(r"\D", "", number), "comma" if last == "point" else "point"
            cause = "".join(f", since `{each}` has a decimal comma" for each in proofs["comma"][:1])
            message = f"`{number}` could be {small} or {large}{cause}."
            hint = f"Add `--decimal {last}` for {small}, or `--decimal {other}` for {large}."
            refuse("unclear-number", message, row.span, hint)
    if has_commas and (not has_points or likely == "comma"):
        if proofs["comma"]:
            job.say(f"The comma in {some(proofs['comma'])} is a decimal mark. See `--decimal`.")
        return "comma"
    if "comma" in doubts:
        job.say(f"The comma in `{doubts['comma'][0]}` marks thousands. See `--decimal`.")
    return "point"


@cache
def _pattern(decimal: Decimal, has_fractions: bool) -> re.Pattern[str]:
    point, group = (r"\.", ",") if decimal == "point" else (",", r"\.")
    number = (
        rf"(?:[0-9]{{1,9}}[ -]?)?[{_VULGAR}]|[0-9]{{1,9}}[ -]{_FRACTION}"
        + f"|{_FRACTION}" * has_fractions
        + rf"|(?:[1-9][0-9]{{0,2}}(?:[{group} '][0-9]{{3}}){{1,4}}|[1-9][0-9]{{0,14}}|0[0-9]?)"
        + rf"(?:{point}[0-9]{{1,18}})?(?:E[-+]0?[0-9])?|{point}[0-9]{{1,18}}"
    )
    return re.compile(
        rf" ?(?P<mark>/ ?[xX]|[/\n(\[xX]|(?<=[0-9])(?= ?[-+] ?[0-9]))? ?(?:(?P<dice>{_DICE})"
        rf"|(?P<low>[1-9][0-9]{{0,5}}|0)(?: ?[-~] ?| to )(?P<high>[1-9][0-9]{{0,5}})"
        rf"(?![0-9dD]|[.,][0-9]|(?<=-[1-3])/[2-8])"
        rf"|(?P<sign>[-+])? ?(?P<currency>{CURRENCY})? ?(?P<number>{number})(?![0-9]|[.,][0-9]))"
        rf"(?: ?(?P<unit>{UNIT}))?(?P<close>[)\]])?"
    )


def read_figures(cell: str, decimal: Decimal, has_fractions: bool = True) -> Reading | None:
    """None unless the cell starts with a figure, and has no others among its words."""
    text, pattern = cell.translate(PLAIN), _pattern(decimal, has_fractions)
    if DATE.fullmatch(text):
        return None
    figures: list[Figure] = []
    at = 0
    while len(figures) < 8 and (found := pattern.match(text, at)):
        mark = (found["mark"] or "")[-1:].lower().replace("\n", "/")
        unit = unit_key(found["currency"] or found["unit"] or "")
        is_closed = bool(found["close"]) == (mark in ("(", "["))
        if not is_closed or (found["currency"] and found["unit"]):
            break
        value: Fraction | str | Range
        if found["dice"]:
            value = _dice(found["dice"])
        elif found["number"]:
            value = _number(found["number"], decimal) * (-1 if found["sign"] == "-" else 1)
        else:
            value = Range(int(found["low"]), int(found["high"]))
        if figures and not mark:
            if found["mark"] is None and not (unit and figures[-1].unit):  # as in `1 gp 5 sp`
                break
            mark = "+"
        figure = Figure(mark, value, unit)
        if not _may_follow(figures[-1] if figures else None, figure, found[0]):
            return None
        if isinstance(value, Range) and value.low >= value.high:  # hit dice of `1-1`
            figures.append(Figure(mark, Fraction(value.low)))
            figure = Figure("+", Fraction(-value.high), unit)
        figures.append(figure)
        at = found.end()
    rest = cell[at:].strip(" ,;\n")
    words = re.sub(r"^\+ ?½(?=[^\W\d])", "", _BRACKETED.sub("", rest))  # as in `1d6+½db`
    if not figures or any(map(str.isnumeric, words)):
        return None
    return Reading(tuple(figures), rest)


def _may_follow(last: Figure | None, figure: Figure, text: str) -> bool:
    """Whether these are separate figures, and not one calculation, as `1d6/2` and `2 x 1d6` are."""
    is_number = isinstance(figure.value, Fraction)
    if not last:
        return figure.mark in ("", "x")
    if figure.mark == "+":
        return is_number and isinstance(last.value, Fraction) and "-" not in text
    if figure.mark == "x":
        return is_number and ("/" in text or isinstance(last.value, Range))
    return not (figure.mark == "/" and is_number and isinstance(last.value, str))


def _number(text: str, decimal: Decimal) -> Fraction:
    if text[-1] in _VULGAR:
        text = f"{text[:-1]} {unicodedata.normalize('NFKC', text[-1]).translate(PLAIN)}"
    if "/" in text:
        return sum(map(Fraction, text.replace("-", " ").split()), Fraction())
    digits = re.sub("[, ']" if decimal == "point" else "[. ']", "", text)
    return Fraction(digits.replace(",", "."))


def _dice(text: str) -> str:
    terms = re.findall("([-+]?)([^-+]+)", text.replace(" ", "").lower().replace("w", "d"))
    spelled = " ".join(f"{sign or '+'} {re.sub('^1d', 'd', term)}" for sign, term in terms)
    return spelled[2:] if spelled[0] == "+" else f"-{spelled[2:]}"


def dice_spanning(span: Range) -> str:
    """The dice that older books mean by `2-12` or `2-7`. There are none for `19-20`."""
    dice = dice_for_range(*span)
    return dice if re.fullmatch(r"[0-9]*d[0-9]+( \+ [1-4])?", dice) else ""
