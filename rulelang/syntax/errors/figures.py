"""Numbers as books and other countries write them."""

import re
from fractions import Fraction

from rulelang.diagnostics import Diagnostic, Span, write
from rulelang.syntax.commas import SplitNumber
from rulelang.syntax.errors.site import ErrorSite, Guesses
from rulelang.syntax.fixes import Advice, end_of, error
from rulelang.syntax.literals import NO_POWERS, spelled_number, with_fraction_sign

_THOUSANDS = re.compile(
    r"[1-9][0-9]{0,2}([,.'’_ \u00a0\u2009\u202f])[0-9]{3}(?:\1[0-9]{3})*(?![0-9])"
)
_WITH_COMMAS = re.compile(r"[0-9]+(?:,[0-9]+)+")
_MIXED = re.compile(r"([0-9]{1,9}) ([0-9]{1,3})/([0-9]{1,3})(?![\w.%])")
_POWER_OF_TEN = re.compile(r"([0-9]{1,9})(?:e([0-9])|k)")
_RANGE_DOTS = re.compile(r" ?(?:\.\.\.?|…) ?")
#: What is safe to say of any unit: dropping `gp` from one price and `sp` from another is not.
ONE_UNIT = "Numbers have no units, so give those that are compared or added in the same one."


def _matched(pattern: re.Pattern[str], start: Span) -> Span | None:
    found = pattern.match(start.source.text, start.start)
    return found and Span(start.source, *found.span())


def _dotted_range(site: ErrorSite) -> Guesses:
    if site.word == "…" or (site.before.word, site.word[:1]) == (".", "."):
        dots = _matched(_RANGE_DOTS, end_of(site.near(-1 if site.word == "…" else -2).span))
        if dots and dots.end < site.line.span.end:
            fix = write(dots, " to ", "Write {} between its ends")
            yield error("dotted-range", "A range isn't written with dots.", dots, fix)


def _comma_in_number(site: ErrorSite) -> Guesses:
    is_between = site.word == "," and site.before.type == "NUMBER"
    if is_between and (span := _matched(_WITH_COMMAS, site.before.span)):
        readings = SplitNumber(span, is_factor=True).readings
        fixes = [write(span, text, f"For {what}, write {{}}") for what, text in readings.items()]
        as_list: Advice = "A list has square brackets, as in `[1, 2]`."
        is_whole_value = site.near(-2).word in ("=", "in") and span.end == site.line.span.end
        if is_whole_value and "thousands" not in readings:
            as_list = write(span, f"[{span.text.replace(',', ', ')}]", "For a list, write {}")
        yield site.say("comma-in-number", "A number can't have a comma in it.", *fixes, as_list)


def _number_in_parts(site: ErrorSite) -> Guesses:
    first = site.token if site.token.type == "NUMBER_AND_LETTERS" else site.before
    if not first.type.startswith("NUMBER") or site.word == ",":
        return
    if span := _matched(_MIXED, first.span):
        whole, top, bottom = map(int, re.split("[ /]", span.text))
        if top < bottom:
            yield _unreadable(span, write(span, spelled_number(whole + Fraction(top, bottom))))
    if (span := _matched(_THOUSANDS, first.span)) and span.end > site.span.start:
        yield _unreadable(span, write(span, re.sub("[^0-9]", "", span.text)))


def _unreadable(span: Span, advice: Advice) -> Diagnostic:
    return error("number-notation", f"I can't read the number `{span.brief}`.", span, advice)


def _number_run_into_letters(site: ErrorSite) -> Guesses:
    if site.token.type != "NUMBER_AND_LETTERS":
        return
    span, rest = site.span, site.word.lstrip("0123456789")
    count = site.word.removesuffix(rest)
    if site.feeder and not site.accepts("NUMBER"):
        hint = "Spell the number out, or put it last."
        yield site.say("name-starts-with-digit", "A name can't start with a digit.", hint)
    elif plain := with_fraction_sign(site.word):
        yield _unreadable(span, write(span, plain))
    elif found := _POWER_OF_TEN.fullmatch(site.word):
        yield _unreadable(span, write(span, count + "0" * int(found[2] or 3)))
    elif rest in ("²", "³"):
        yield _unreadable(span, NO_POWERS)
    elif not rest[0].isalpha():
        yield _unreadable(span, "A number has only digits, as in `12`, `2.5` or `5/2`.")
    else:
        advice: list[Advice] = [f"To multiply, put a `*` after `{count[:20]}`."]
        is_sign = rest == "x" and site.near(1).type in ("NAME", "NUMBER", "DICE", "LPAR")
        if is_sign or re.fullmatch("x[0-9]+", rest):
            advice = [write(span, f"{count} * {rest[1:]}".rstrip(), "To multiply, write {}")]
        elif site.is_declared(rest):
            advice = [write(span, f"{count} * {rest}", "To multiply, write {}")]
        elif rest.isalpha():
            advice[:0] = write(span, count, "If that is a unit or a label, write only {}"), ONE_UNIT
        yield site.say("number-with-unit", f"`{span.brief}` runs a number into a word.", *advice)


RECOGNISERS = (_dotted_range, _comma_in_number, _number_in_parts, _number_run_into_letters)
