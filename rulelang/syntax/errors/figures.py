"""Numbers as books and other countries write them."""

import re
from fractions import Fraction

from rulelang.diagnostics import Diagnostic, Span, write
from rulelang.syntax.errors.site import ErrorSite
from rulelang.syntax.fixes import Advice
from rulelang.syntax.messages import NO_POWERS, spelled_number, with_fraction_sign

_THOUSANDS = re.compile(
    r"[1-9][0-9]{0,2}([,.'’_ \u00a0\u2009\u202f])[0-9]{3}(?:\1[0-9]{3})*(?![0-9])"
)
_WITH_COMMAS = re.compile(r"[0-9]+(?:,[0-9]+)+")
_MIXED = re.compile(r"([0-9]{1,9}) ([0-9]{1,3})/([0-9]{1,3})(?![\w.%])")
_POWER_OF_TEN = re.compile(r"([0-9]{1,9})(?:e([0-9])|k)")
_RANGE_DOTS = re.compile(r" ?(?:\.\.\.?|…) ?")
#: What is safe to say of any unit: dropping `gp` from one price and `sp` from another is not.
ONE_UNIT = "Numbers have no units, so give those that are compared or added in the same one."


def _from(start: Span, pattern: re.Pattern[str]) -> tuple[Span, re.Match[str]] | None:
    found = pattern.match(start.source.text, start.start)
    return found and (Span(start.source, *found.span()), found)


def _dotted_range(site: ErrorSite) -> Diagnostic | None:
    if site.token.word != "…" and (site.before.word, site.token.word[:1]) != (".", "."):
        return None
    left = site.near(-1 if site.token.word == "…" else -2).span
    dots = _from(Span(left.source, left.end, left.end), _RANGE_DOTS)
    if not dots or dots[0].end >= site.line.span.end:
        return None
    fix = write(dots[0], " to ", "Write {} between its ends")
    return site.say("dotted-range", "A range isn't written with dots.", fix, at=dots[0])


def _comma_in_number(site: ErrorSite) -> Diagnostic | None:
    if site.token.word != "," or site.before.type != "NUMBER":
        return None
    if not (found := _from(site.before.span, _WITH_COMMAS)):
        return None
    span, parts = found[0], found[0].text.split(",")
    is_thousands = _THOUSANDS.fullmatch(span.text)
    is_whole_value = site.near(-2).word in ("=", "in") and span.end == site.line.span.end
    return site.say(
        "comma-in-number",
        "A number can't have a comma in it.",
        write(span, "".join(parts), "For thousands, write {}") if is_thousands else None,
        write(span, ".".join(parts), "For a decimal, write {}") if len(parts) == 2 else None,
        write(span, f"[{', '.join(parts)}]", "For a list, write {}")
        if is_whole_value and not is_thousands
        else "A list has square brackets, as in `[1, 2]`.",
    )


def _number_in_parts(site: ErrorSite) -> Diagnostic | None:
    first = site.token if site.token.type == "NUMBER_AND_LETTERS" else site.before
    if not first.type.startswith("NUMBER") or site.token.word == ",":
        return None
    if (found := _from(first.span, _MIXED)) and int(found[1][2]) < int(found[1][3]):
        whole, top, bottom = map(int, found[1].groups())
        plain = spelled_number(whole + Fraction(top, bottom))
    elif (found := _from(first.span, _THOUSANDS)) and found[0].end > site.token.span.start:
        plain = found[0].text.replace(found[1][1], "")
    else:
        return None
    return _unreadable(site, found[0], write(found[0], plain))


def _unreadable(site: ErrorSite, span: Span, advice: Advice) -> Diagnostic:
    return site.say("number-notation", f"I can't read the number `{span.brief}`.", advice, at=span)


def _number_run_into_letters(site: ErrorSite) -> Diagnostic | None:
    if site.token.type != "NUMBER_AND_LETTERS":
        return None
    span, word = site.token.span, site.token.word
    if site.feeder and not site.accepts("NUMBER"):
        hint = "Spell the number out, or put it last."
        return site.say("name-starts-with-digit", "A name can't start with a digit.", hint)
    rest = word.lstrip("0123456789")
    count = word.removesuffix(rest)
    if plain := with_fraction_sign(word):
        return _unreadable(site, span, write(span, plain))
    if found := _POWER_OF_TEN.fullmatch(word):
        return _unreadable(site, span, write(span, count + "0" * int(found[2] or 3)))
    if rest in ("²", "³"):
        return _unreadable(site, span, NO_POWERS)
    if not rest[0].isalpha():
        return _unreadable(site, span, "A number has only digits, as in `12`, `2.5` or `5/2`.")
    advice: list[Advice] = [f"To multiply, put a `*` after `{count[:20]}`."]
    if re.fullmatch("x[0-9]+", rest):
        advice = [write(span, f"{count} * {rest[1:]}", "To multiply, write {}")]
    elif rest == "x" and site.near(1).type in ("NAME", "NUMBER", "DICE", "LPAR"):
        advice = [write(span, f"{count} *", "To multiply, write {}")]
    elif site.is_declared(rest):
        advice = [write(span, f"{count} * {rest}", "To multiply, write {}")]
    elif rest.isalpha():
        advice[:0] = write(span, count, "If that is a unit or a label, write only {}"), ONE_UNIT
    return site.say("number-with-unit", f"`{span.brief}` runs a number into a word.", *advice)


RECOGNISERS = (_dotted_range, _comma_in_number, _number_in_parts, _number_run_into_letters)
