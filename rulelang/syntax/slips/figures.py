"""Numbers as books and other countries write them."""

import re
from fractions import Fraction

from rulelang.diagnostics import Diagnostic, Span
from rulelang.syntax.advice import Advice, write
from rulelang.syntax.mistakes import NO_POWERS, as_operand, with_fraction_sign
from rulelang.syntax.slips.slip import Slip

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


def _dotted_range(slip: Slip) -> Diagnostic | None:
    if slip.token.word != "…" and (slip.before.word, slip.token.word[:1]) != (".", "."):
        return None
    left = slip.near(-1 if slip.token.word == "…" else -2).span
    dots = _from(Span(left.source, left.end, left.end), _RANGE_DOTS)
    if not dots or dots[0].end >= slip.line.span.end:
        return None
    fix = write(dots[0], " to ", "Write {} between its ends")
    return slip.say("dotted-range", "A range isn't written with dots.", fix, at=dots[0])


def _comma_in_number(slip: Slip) -> Diagnostic | None:
    if slip.token.word != "," or slip.before.type != "NUMBER":
        return None
    if not (found := _from(slip.before.span, _WITH_COMMAS)):
        return None
    span, parts = found[0], found[0].text.split(",")
    is_thousands = _THOUSANDS.fullmatch(span.text)
    is_whole_value = slip.near(-2).word in ("=", "in") and span.end == slip.line.span.end
    return slip.say(
        "comma-in-number",
        "A number can't have a comma in it.",
        write(span, "".join(parts), "For thousands, write {}") if is_thousands else None,
        write(span, ".".join(parts), "For a decimal, write {}") if len(parts) == 2 else None,
        write(span, f"[{', '.join(parts)}]", "For a list, write {}")
        if is_whole_value and not is_thousands
        else "A list has square brackets, as in `[1, 2]`.",
    )


def _number_in_parts(slip: Slip) -> Diagnostic | None:
    first = slip.token if slip.token.type == "NUMBER_AND_LETTERS" else slip.before
    if not first.type.startswith("NUMBER") or slip.token.word == ",":
        return None
    if (found := _from(first.span, _MIXED)) and int(found[1][2]) < int(found[1][3]):
        whole, top, bottom = map(int, found[1].groups())
        plain = as_operand(whole + Fraction(top, bottom))
    elif (found := _from(first.span, _THOUSANDS)) and found[0].end > slip.token.span.start:
        plain = found[0].text.replace(found[1][1], "")
    else:
        return None
    return _unreadable(slip, found[0], write(found[0], plain))


def _unreadable(slip: Slip, span: Span, advice: Advice) -> Diagnostic:
    return slip.say("number-notation", f"I can't read the number `{span.brief}`.", advice, at=span)


def _number_run_into_letters(slip: Slip) -> Diagnostic | None:
    if slip.token.type != "NUMBER_AND_LETTERS":
        return None
    span, word = slip.token.span, slip.token.word
    if slip.feeder and not slip.accepts("NUMBER"):
        hint = "Spell the number out, or put it last."
        return slip.say("name-starts-with-digit", "A name can't start with a digit.", hint)
    rest = word.lstrip("0123456789")
    count = word.removesuffix(rest)
    if plain := with_fraction_sign(word):
        return _unreadable(slip, span, write(span, plain))
    if found := _POWER_OF_TEN.fullmatch(word):
        return _unreadable(slip, span, write(span, count + "0" * int(found[2] or 3)))
    if rest in ("²", "³"):
        return _unreadable(slip, span, NO_POWERS)
    if not rest[0].isalpha():
        return _unreadable(slip, span, "A number has only digits, as in `12`, `2.5` or `5/2`.")
    advice: list[Advice] = [f"To multiply, put a `*` after `{count[:20]}`."]
    if re.fullmatch("x[0-9]+", rest):
        advice = [write(span, f"{count} * {rest[1:]}", "To multiply, write {}")]
    elif rest == "x" and slip.near(1).type in ("NAME", "NUMBER", "DICE", "LPAR"):
        advice = [write(span, f"{count} *", "To multiply, write {}")]
    elif slip.is_declared(rest):
        advice = [write(span, f"{count} * {rest}", "To multiply, write {}")]
    elif rest.isalpha():
        advice[:0] = write(span, count, "If that is a unit or a label, write only {}"), ONE_UNIT
    return slip.say("number-with-unit", f"`{span.brief}` runs a number into a word.", *advice)


RECOGNISERS = (_dotted_range, _comma_in_number, _number_in_parts, _number_run_into_letters)
