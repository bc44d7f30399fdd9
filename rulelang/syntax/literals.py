"""The values of name, number, dice and text tokens."""

import re
import unicodedata
from decimal import Decimal
from fractions import Fraction

from rulelang.diagnostics import Diagnostic, RuleError, Span, write
from rulelang.names import composed, is_name, name_key, shown_name
from rulelang.syntax import tree
from rulelang.syntax.fixes import Advice, error

NO_POWERS = "There is no power sign. Give the value a name, and multiply, as in `x * x`."
NAME_SIGNS = "A name has a letter, and may have digits, spaces and punctuation."
_DICE = re.compile(r"([0-9]*)d([0-9]+|%|f)(.*)")
_SUFFIX = re.compile(r"(!+|k[hl]?|d[hl]?)([0-9]*)")
_IN_FULL = {"k": "kh", "d": "dl"}
_ESCAPE = re.compile(r'\\(["“”\\])')


class Miswritten(RuleError):
    """Text that the grammar lets through so that it can get a message of its own."""


def name(span: Span, spelling: str) -> tree.Name:
    if spelling[0] == "`":
        if is_name(spelling[1:-1]):
            return named(span)
        message = "I can't read what is between these backticks as a name."
        raise Miswritten(error("unreadable-name", message, span, NAME_SIGNS))
    if spelling.isascii() or spelling.replace(" ", "_").isidentifier():
        return tree.Name(span, name_key(spelling), spelling)
    advice: Advice = "A name is made of letters, digits and `_`."
    if plain := with_fraction_sign(span.text):
        advice = write(span, plain)
    elif span.text[-1] in "²³":
        advice = NO_POWERS
    message = f"I can't read `{span.brief}` as a name or a number."
    raise Miswritten(error("unreadable-name", message, span, advice))


def named(span: Span) -> tree.Name:
    """The whole text as one name, whatever spaces and signs it has."""
    return tree.Name(span, name_key(span.text), shown_name(span.text))


def number(span: Span) -> tree.Literal:
    text = span.text
    if text.isdigit():
        return tree.Literal(span, "whole", int(text))
    value = Fraction(text.rstrip("%"))
    return tree.Literal(span, "number", value / 100 if text.endswith("%") else value)


def with_fraction_sign(text: str) -> str | None:
    """`2½` or `⅓`, as a formula has it."""
    whole, parts = text[:-1] or "0", unicodedata.normalize("NFKC", text[-1]).split("⁄")
    if len(parts) != 2 or not parts[1] or not re.fullmatch("[0-9]{1,9}", whole):
        return None
    return spelled_number(int(whole) + Fraction(int(parts[0]), int(parts[1])))


def spelled_number(number: Fraction) -> str:
    if 10**6 % number.denominator:
        return f"({number})"
    return str(Decimal(number.numerator) / number.denominator)


def dice(span: Span) -> tree.DiceLiteral:
    found = _DICE.fullmatch(span.text.lower())
    assert found, "the grammar's DICE terminal has this shape"
    count, faces, rest = found.groups()
    if faces in ("66", "666"):
        raise Miswritten(_digit_dice(span, faces))
    sides = None if faces == "f" else 100 if faces in ("%", "00") else int(faces)
    if sides == 0:
        fix = write(span, "0d6", "For no dice at all, write {}")
        raise Miswritten(error("dice-without-sides", "A die needs at least one side.", span, fix))
    if (inner := re.fullmatch(r"d([0-9]+)", rest)) and int(inner[1]) >= int(count):
        raise Miswritten(_drops_every_die(span, len(rest)))
    suffixes = tuple(
        ("!", len(suffix)) if "!" in suffix else (_IN_FULL.get(suffix, suffix), int(amount or 1))
        for suffix, amount in _SUFFIX.findall(rest)
    )
    return tree.DiceLiteral(span, int(count or 1), sides, suffixes)


def _digit_dice(span: Span, faces: str) -> Diagnostic:
    message = f"`{span.brief}` means different things in different games."
    digits = "10 * d6 + d6" if faces == "66" else "100 * d6 + 10 * d6 + d6"
    die = f"die(1 to {faces})"
    count, _, rest = span.text.lower().partition(f"d{faces}")
    if rest:
        return error("digit-dice", message, span, f"Say which, as in `{digits}` or `{die}`.")
    text = span.source.text
    if count not in ("", "1"):
        digits, die = f"dice({count}, {digits})", f"dice({count}, {die})"
    elif text[span.start - 1 : span.start] + text[span.end : span.end + 1] != "()":
        digits = f"({digits})"
    by_digit = write(span, digits, "For one d6 a digit, write {}")
    one_die = write(span, die, f"For a die with {faces} sides, write {{}}")
    return error("digit-dice", message, span, by_digit, one_die)


def _drops_every_die(span: Span, suffix: int) -> Diagnostic:
    """Some rollers read `1d4d6` as a d4's worth of d6s."""
    number, die = span.text[:-suffix], span.text[-suffix:]
    message = f"The second `d` of `{span.brief}` drops the lowest dice, which here is all of them."
    hint = f"A rolled number of dice is made in a step, as in `dice(roll({number}), {die})`."
    return error("drops-every-die", message, span, "Drop fewer, as in `4d6d1`.", hint)


def string(span: Span) -> str:
    return composed(_ESCAPE.sub(r"\1", span.text[1:-1]))
