"""Wording for the syntax mistakes that are found outside the parser proper."""

from rulelang.diagnostics import Diagnostic, RuleError, Span
from rulelang.syntax.tokens import CLOSER_OF, Token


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
        "empty-part", "A value is missing here.", span, "Add it, or take out the extra comma."
    )


def digit_dice(span: Span, faces: str) -> Miswritten:
    digits = "10 * d6 + d6" if faces == "66" else "100 * d6 + 10 * d6 + d6"
    return Miswritten(
        Diagnostic(
            "digit-dice",
            f"`{span.brief}` means different things in different games.",
            span,
            f"For one d6 a digit, write `{digits}`. For a die with {faces} sides, write "
            f"`die(1 to {faces})`.",
        )
    )


def die_without_sides(span: Span) -> Miswritten:
    return Miswritten(
        Diagnostic(
            "die-without-sides",
            "A die needs at least one side.",
            span,
            "For no dice at all, write `0`.",
        )
    )


def odd_name(span: Span) -> Miswritten:
    return Miswritten(
        Diagnostic(
            "odd-name",
            f"I can't read `{span.brief}` as a name or a number.",
            span,
            "A name is made of letters, digits and `_`. A fraction is written `1/2` or `0.5`.",
        )
    )


def bound_given_twice(span: Span) -> Miswritten:
    return Miswritten(
        Diagnostic(
            "bound-given-twice",
            "This type has the same bound twice.",
            span,
            "Give at most one `from` and one `to`, as in `whole from 0 to 20`.",
        )
    )
