"""Numbers made short, and right to every digit that is shown."""

from decimal import MAX_EMAX, MIN_EMIN, ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import partial

from attrs import frozen

from rulelang.analysis.balance.figures import Figure
from rulelang.engine.values import exact_text

Number = int | Fraction | float
_SPREADSHEET_DIGITS = 12
_LARGEST_IN_FULL = 10**12
_TINY = Fraction(1, 10**30)


def short_number(
    value: Number, *, chance: bool = False, places: int = 2, trim: bool = False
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


def short_figure(figure: Figure, places: int = 2) -> str:
    """Without its margin. A float that may round either way gets one more place, or else fewer."""
    value = figure.value
    if isinstance(value, str):
        return value
    short = partial(short_number, chance=figure.is_chance, trim=isinstance(value, int))
    if not figure.error:
        return short(value, places=places)
    low, high = _bounds(figure)
    if figure.is_chance and high > 0:  # it isn't known to be impossible or certain
        low, high = max(low, _TINY), min(high, 1 - _TINY)
    elif low <= 0 <= high and (high - low) * 10**places < 1:
        return f"<{_fixed(1, places, trim=False)}"
    for tried in (places, places + 1, *reversed(range(places))):
        if short(low, places=tried) == (text := short(high, places=tried)):
            return text
    return certain_decimal(figure)


def brief_figure(figure: Figure, places: int) -> str:
    """For a grid with no room for margins, where a simulated figure only has a mark."""
    return "≈" * (figure.margin is not None) + short_figure(figure, places)


@frozen
class Notation:
    """How figures are written."""

    exact: bool = False
    plus_minus: str = "±"

    def __call__(self, cell: str | Figure, places: int = 2) -> str:
        if isinstance(cell, str):
            return cell
        value, margin = cell.value, cell.margin
        if isinstance(value, str):
            return value
        if self.exact and not isinstance(value, float):
            return exact_text(value)
        if margin is None:
            return short_figure(cell, places)
        reach = short_number(
            margin, chance=cell.is_chance, places=places, trim=isinstance(value, int)
        )
        return f"{short_figure(cell, places)} {self.plus_minus}{reach.lstrip('<')}"


ROUNDED = Notation()


def decimal_text(value: Number) -> str:
    """For a spreadsheet. Only a certainty is written as 1."""
    top, bottom = value.as_integer_ratio()
    if bottom == 1:
        return exact_text(top)
    near = _rounded(top, bottom, _SPREADSHEET_DIGITS)
    if near == 1 and top < bottom:
        return "0." + "9" * _SPREADSHEET_DIGITS
    return format(near, "f" if -10 < near.adjusted() < 20 else "e")


def certain_decimal(figure: Figure) -> str:
    """As many places as a float's error allows. Zeros at the end are kept, to show how many."""
    low, high = _bounds(figure)
    places = _SPREADSHEET_DIGITS - len(str(int(high)).lstrip("0"))
    while len(ends := {round(end * Fraction(10) ** places) for end in (low, high)}) > 1:
        places -= 1
    return format(Decimal(ends.pop()).scaleb(-places), "f" if places >= 0 else "e")


def _bounds(figure: Figure) -> tuple[Fraction, Fraction]:
    value, error = Fraction(figure.value), Fraction(figure.error)
    return value - error, value + error


def _fixed(units: int, places: int, trim: bool) -> str:
    whole, rest = divmod(units, 10**places)
    tail = f"{rest:0{places}}" if places else ""
    tail = tail.rstrip("0") if trim else tail
    return f"{exact_text(whole)}.{tail}" if tail else exact_text(whole)


def _rounded(top: int, bottom: int, digits: int) -> Decimal:
    """To so many significant digits. A float can't hold the smallest chances."""
    context = Context(prec=digits, rounding=ROUND_HALF_UP, Emin=MIN_EMIN, Emax=MAX_EMAX)
    return context.divide(Decimal(top), Decimal(bottom)).normalize(context)
