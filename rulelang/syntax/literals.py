"""The values of number, dice and text tokens."""

import re
from fractions import Fraction

from rulelang.diagnostics import Span
from rulelang.names import composed
from rulelang.syntax import messages, tree
from rulelang.syntax.fixes import error

_DICE = re.compile(r"([0-9]*)d([0-9]+|%|f)(.*)")
_SUFFIX = re.compile(r"(!+|k[hl]?|d[hl]?)([0-9]*)")
_IN_FULL = {"k": "kh", "d": "dl"}
_ESCAPE = re.compile(r'\\(["“”\\])')


def number(span: Span) -> tree.Literal:
    text = span.text
    if text.isdigit():
        return tree.Literal(span, "whole", int(text))
    value = Fraction(text.rstrip("%"))
    return tree.Literal(span, "number", value / 100 if text.endswith("%") else value)


def dice(span: Span) -> tree.DiceLiteral:
    found = _DICE.fullmatch(span.text.lower())
    assert found, "the grammar's DICE terminal has this shape"
    count, faces, rest = found.groups()
    if faces in ("66", "666"):
        raise messages.digit_dice(span, faces)
    sides = None if faces == "f" else 100 if faces in ("%", "00") else int(faces)
    if sides == 0:
        raise messages.die_without_sides(span)
    if (inner := re.fullmatch(r"d([0-9]+)", rest)) and int(inner[1]) >= int(count):
        raise _drops_every_die(span, len(rest))
    suffixes = tuple(
        ("!", len(suffix)) if "!" in suffix else (_IN_FULL.get(suffix, suffix), int(amount or 1))
        for suffix, amount in _SUFFIX.findall(rest)
    )
    return tree.DiceLiteral(span, int(count or 1), sides, suffixes)


def _drops_every_die(span: Span, suffix: int) -> messages.Miswritten:
    """Some rollers read `1d4d6` as a d4's worth of d6s."""
    number, die = span.text[:-suffix], span.text[-suffix:]
    return messages.Miswritten(
        error(
            "drops-every-die",
            f"The second `d` of `{span.brief}` drops the lowest dice, which here is all of them.",
            span,
            f"Drop fewer, as in `4d6d1`. A rolled number of dice is made in a step, as in "
            f"`dice(roll({number}), {die})`.",
        )
    )


def text(span: Span) -> tree.Literal:
    inside = _ESCAPE.sub(r"\1", span.text[1:-1])
    return tree.Literal(span, "text", composed(inside))
