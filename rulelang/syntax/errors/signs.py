"""Signs from other languages, and characters that mean nothing here."""

import re
import unicodedata

from attrs import evolve

from rulelang.diagnostics import Diagnostic, Edit, Span, write
from rulelang.syntax.errors.figures import ONE_UNIT
from rulelang.syntax.errors.site import ErrorSite, Guesses
from rulelang.syntax.errors.words import ENDS_FORMULA, ENDS_OPERAND, ENDS_PRODUCT
from rulelang.syntax.fixes import (
    Advice,
    across,
    end_of,
    error,
    new_line,
    start_of,
    take_out,
    write_word,
)
from rulelang.syntax.layout import every_line
from rulelang.syntax.literals import NO_POWERS
from rulelang.syntax.tokens import QUOTES, RESERVED

_OUR_SIGN = {
    "=>": ">=",
    "=<": "<=",
    "<>": "!=",
    "===": "==",
    "!==": "!=",
    "~=": "!=",
    ":=": "=",
    **dict.fromkeys("·∙⋅✕✖", "*"),
    **dict.fromkeys(("&&", "&"), "and"),
}
_NO_SUCH_SIGN = {
    **dict.fromkeys(("^", "**"), NO_POWERS),
    "/*": "A comment starts with `#`, on each of its lines.",
    "//": "A comment starts with `#`. To divide, say how to round, as in `round_down(a / b)`.",
    "/=": "Say how to round, as in `damage = round_down(damage / 2)`.",
    "++": "Add one on a line of its own, as in `hits += 1`.",
    "--": "A comment starts with `#`. Take one away on a line of its own, as in `hp -= 1`.",
    "!": "The opposite of a condition is `not`, and `!=` asks whether two things differ.",
    "%": "A percentage is a number, as in `50%`. A remainder is a function, as in `mod(a, b)`.",
    ";": "Put each statement on a line of its own, with no `;`. Between values, use commas.",
    "{": "A block is a colon and then indented lines. A list has square brackets, as in `[1, 2]`.",
    "}": "A block ends where its indentation does, and a list with `]`.",
    "?": "Pick between two values with `if`, as in `if hit then 2 else 0`.",
    "'": 'Text goes in double quotes, "like this".',
    "\x00": "The file may have been saved as UTF-16. Save it as UTF-8.",
}
_SINGLE_QUOTES = "'‘’`«»"
_CLOSING_BRACE = re.compile(
    r"[^\r\n]*(?:(?P<line>\r?\n[ \t]*}(?= *\r?$))|\r?\n[ \t]*(?P<brace>} *))", re.M
)
_SINGLY_QUOTED = re.compile(rf'[{_SINGLE_QUOTES}]([^"\\\r\n|]*?)[{_SINGLE_QUOTES}](?!\w)')


def _borrowed_pair(site: ErrorSite) -> Guesses:
    for offset in (-1, 0, -2):
        first, second = site.near(offset), site.near(offset + 1)
        sign = first.word + second.word
        if first.touches(second) and (sign in _OUR_SIGN or sign in _NO_SUCH_SIGN):
            yield _borrowed(evolve(site, position=site.position + offset), sign, 2)
            return


def _borrowed(site: ErrorSite, sign: str, length: int) -> Diagnostic:
    """The site stands at the first of the sign's tokens."""
    span = site.between(0, length - 1)
    advice = _instead_of(site, sign, span, length) or [_NO_SUCH_SIGN[sign]]
    return error("borrowed-sign", _meaningless(span.text), span, *advice)


def _meaningless(sign: str) -> str:
    shown = f"`{sign}`" if sign.isprintable() else f"The invisible character U+{ord(sign):04X}"
    return f"{shown} has no meaning here."


def _instead_of(site: ErrorSite, sign: str, span: Span, length: int) -> list[Advice]:
    before, after = site.before, site.near(length)
    spaced = Span(span.source, before.span.end, span.end) if site.position else span
    lists_names = site.inside in ("cell", "choice") and RESERVED.isdisjoint(site.words)
    if sign in ("&", ";") and lists_names and "END" not in (before.type, after.type):
        return [write(spaced, ",", "Between the values of a list, write {}")]
    if sign in _OUR_SIGN:
        return [write_word(span, _OUR_SIGN[sign])]
    starts_note = not site.position or (after.word.isalpha() and site.near(3).type == "NAME")
    if sign in ("//", "--") and starts_note:
        return [write(span, "#", "To start a comment, write {}")]
    if sign in ("++", "--") and site.position == 1 and after.type == "END":
        return [write(spaced, f" {sign[0]}= 1")]
    if sign in ("//", "/=", "%"):
        return _division(site, sign, length)
    if sign == "!" and site.accepts("NOT") and site.accepts("NUMBER"):
        return [write_word(span, "not")]
    if sign in (";", "{") and after.type == "END" and site.line.block and site.accepts("COLON"):
        colon = write(spaced, ":", "To start a block, write {} in its place")
        return [evolve(colon, edits=colon.edits + _without_closing_brace(site))]
    if sign in (";", "}") and after.type == "END" and (sign == ";" or not site.position):
        return [take_out(span)]
    if sign == ";" and site.inside == "step" and ":" not in site.words and site.accepts("_NL"):
        gap = across(end_of(before.span), start_of(after.span))
        return [write(gap, new_line(span), "Put each statement on a line of its own, with no `;`")]
    if sign == "'" and (quoted := _SINGLY_QUOTED.match(span.source.text, span.start)):
        whole = Span(span.source, *quoted.span())
        return [write(whole, f'"{quoted[1]}"', "Text goes in double quotes: {}")]
    return []


def _without_closing_brace(site: ErrorSite) -> tuple[Edit, ...]:
    *_, last = every_line([site.line])
    source = last.span.source
    found = _CLOSING_BRACE.match(source.text, last.span.end)
    if site.word != "{" or not found:
        return ()
    return (Edit(Span(source, *found.span("line" if found["line"] else "brace")), ""),)


def _division(site: ErrorSite, sign: str, length: int) -> list[Advice]:
    left = site.stretch(-1, ENDS_PRODUCT, -1)
    right = site.stretch(length, ENDS_FORMULA if sign == "/=" else ENDS_OPERAND)
    if not left or not right or site.near(length).word in ("-", "+"):
        return []
    whole = across(left, right)
    if sign == "%":
        return [write(whole, f"mod({left.text}, {right.text})", "For a remainder, write {}")]
    if sign == "//":
        quotient = f"round_down({left.text} / {right.text})"
        fix = write(whole, quotient, "To divide and round, write {}")
        return [fix, "A comment starts with `#`."]
    is_one = not right.has(*ENDS_OPERAND)
    quotient = f"{left.text} / {right.text if is_one else f'({right.text})'}"
    return [
        write(whole, f"{left.text} = round_{way}({quotient})", f"To round {way}, write {{}}")
        for way in ("down", "up")
    ]


def _stray_sign(site: ErrorSite) -> Guesses:
    sign, span = site.word, site.span
    if site.token.type != "STRAY":
        return
    if sign in QUOTES:
        hint = 'End it with a `"` on the same line.'
        yield site.say("unclosed-quote", "This text has no closing quote.", hint)
    follows = site.before.type if site.position and site.before.touches(site.token) else ""
    plain, category = unicodedata.normalize("NFKC", sign), unicodedata.category(sign[0])
    advice: list[Advice] = ["It can stand only in quoted text, or in a comment."]
    if sign in "'’" and follows == "NAME":
        field = "A field is read with a dot, as in `armor.soak`."
        advice = [field, "Outside a table, leave the apostrophes out of names."]
    elif category == "Sc" or (sign in "'’′″°" and follows == "NUMBER"):
        is_joining = follows and site.near(1).type == "NUMBER"
        advice = [None if is_joining else take_out(span), ONE_UNIT]
    elif (known := "'" if sign in _SINGLE_QUOTES else sign) in _OUR_SIGN | _NO_SUCH_SIGN:
        yield _borrowed(site, known, 1)
        return
    elif plain != sign and plain.isascii() and plain.strip() and category[0] != "N":
        advice = [write(span, plain, "Write the plain {}")]
    elif category in ("Cc", "Cf") or sign in "†‡":
        advice = [take_out(span)]
    yield site.say("stray-character", _meaningless(sign), *advice)


RECOGNISERS = (_borrowed_pair, _stray_sign)
