"""Wording for the syntax mistakes that are found outside the parser proper."""

import re
import unicodedata
from decimal import Decimal
from fractions import Fraction

from rulelang.diagnostics import Diagnostic, RuleError, Span, write
from rulelang.syntax.fixes import Advice, error
from rulelang.syntax.tokens import CLOSER_OF, Token

NO_POWERS = "There is no power sign. Give the value a name, and multiply, as in `x * x`."


class Miswritten(RuleError):
    """Text that the grammar lets through so that it can get a message of its own."""


class TooDeep(Exception):
    """The tree is too tall to go on building, whatever the limits are."""

    def __init__(self, span: Span) -> None:
        self.span = span


def rich_text(span: Span) -> Diagnostic:
    return Diagnostic(
        "rich-text",
        "This file is saved as rich text, and rules must be plain text.",
        span,
        "In TextEdit, choose Format, then Make Plain Text, and save it again. In other editors, "
        "choose Save As, and pick plain text.",
    )


def uneven_indent(span: Span, indent: str, open_indents: list[str]) -> Diagnostic:
    used = set(indent).union(*open_indents)
    if len(used) > 1:
        return Diagnostic(
            "uneven-indent",
            "This block mixes tabs and spaces, so I can't tell how deep this line is.",
            span,
            "Indent all the lines of a block the same way: only spaces, or only tabs.",
        )
    unit = "tabs" if "\t" in used else "spaces"
    widths = sorted((len(known) for known in open_indents), key=lambda n: abs(n - len(indent)))
    return Diagnostic(
        "uneven-indent",
        "This line doesn't line up with any line above it.",
        span,
        f"Its indent is {len(indent)}. Make it {' or '.join(map(str, sorted(widths[:2])))} {unit}, "
        "like the lines that it belongs with.",
    )


def unclosed_bracket(opener: Token) -> Diagnostic:
    return Diagnostic(
        "unclosed-bracket",
        f"This `{opener.word}` is never closed.",
        opener.span,
        f"Add a `{CLOSER_OF[opener.word]}` where it should end.",
    )


def missing_block(span: Span) -> Diagnostic:
    return Diagnostic(
        "missing-block",
        "This line ends in a colon, but nothing is indented under it.",
        span,
        "Start each line that belongs to it two spaces further in.",
    )


def indented_start(span: Span) -> Diagnostic:
    return Diagnostic(
        "indented-start",
        "This line is indented, but there is nothing above for it to belong to.",
        span,
        "Move it to the left margin.",
    )


def empty_part(span: Span) -> Diagnostic:
    return Diagnostic(
        "missing-value", "A value is missing here.", span, "Add it, or take out the extra comma."
    )


def digit_dice(span: Span, faces: str) -> Miswritten:
    digits = "10 * d6 + d6" if faces == "66" else "100 * d6 + 10 * d6 + d6"
    count, _, rest = span.text.lower().partition(f"d{faces}")
    around = (
        span.source.text[span.start - 1 : span.start] + span.source.text[span.end : span.end + 1]
    )
    readings = [digits if around == "()" else f"({digits})", f"die(1 to {faces})"]
    if count not in ("", "1"):
        readings = [f"dice({count}, {die})" for die in (digits, readings[1])]
    advice: list[Advice] = [
        write(span, readings[0], "For one d6 a digit, write {}"),
        write(span, readings[1], f"For a die with {faces} sides, write {{}}"),
    ]
    if rest:
        advice = [f"Say which, as in `{digits}` or `die(1 to {faces})`."]
    message = f"`{span.brief}` means different things in different games."
    return Miswritten(error("digit-dice", message, span, *advice))


def die_without_sides(span: Span) -> Miswritten:
    fix = write(span, "0d6", "For no dice at all, write {}")
    return Miswritten(error("dice-without-sides", "A die needs at least one side.", span, fix))


def odd_name(span: Span) -> Miswritten:
    advice: Advice = "A name is made of letters, digits and `_`."
    if plain := with_fraction_sign(span.text):
        advice = write(span, plain)
    elif span.text[-1] in "²³":
        advice = NO_POWERS
    message = f"I can't read `{span.brief}` as a name or a number."
    return Miswritten(error("unreadable-name", message, span, advice))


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


def bound_given_twice(span: Span) -> Miswritten:
    return Miswritten(
        Diagnostic(
            "bound-given-twice",
            "This type has the same bound twice.",
            span,
            "Give at most one `from` and one `to`, as in `whole from 0 to 20`.",
        )
    )
