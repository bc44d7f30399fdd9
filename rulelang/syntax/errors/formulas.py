"""Mistakes in the punctuation of a formula, and gaps in one."""

import re
from itertools import chain, count

from rulelang.diagnostics import Fix, write
from rulelang.syntax.errors.figures import ONE_UNIT
from rulelang.syntax.errors.site import ErrorSite, Guesses
from rulelang.syntax.errors.words import ENDS_FORMULA, ENDS_OPERAND, OPERATORS, VALUES
from rulelang.syntax.fixes import Advice, across, error, take_out, write_word
from rulelang.syntax.glossary import SHAPES
from rulelang.syntax.literals import NO_POWERS
from rulelang.syntax.tokens import CLOSER_OF, RESERVED

_ENDINGS = {
    "<=": "To end there or below",
    ">=": "To end there or above",
    "==": "To end only on exactly that, which a round may jump over",
}
_SIGN_FOR = {"plus": "+", "minus": "-", "times": "*", "x": "*"}
#: A rulebook's words that change a figure, and so can't be left out as a unit can.
_RULEBOOK_WORDS = {
    word: hint
    for words, hint in {
        "twice doubled": "Multiply, as in `2 * damage`. Twice the dice are `2d6`.",
        "half halved": "Divide, and say how to round, as in `round_down(damage / 2)`.",
        "round rounded rounding": "Rounding is a function, as in `round_up(damage / 2)`.",
        "min minimum": "For a least value, take the larger, as in `max(1, damage)`.",
        "max maximum": "For a greatest value, take the smaller, as in `min(10, damage)`.",
        "adv advantage dis disadvantage": "Roll two dice and keep one, as in `2d20kh1 + 5` for "
        "advantage, or `2d20kl1 + 5`.",
        "reroll rerolling": "Rerolling is a function, as in `reroll(2d6, [1, 2])`.",
        "averaged": "The mean of dice is a function, as in `average(3d6)`.",
        "per": "Multiply a number, as in `2 * level`. Count dice, as in `dice(level, d6)`.",
        "squared": NO_POWERS,
        "dozen hundred thousand": "A number has only digits, as in `5000`.",
    }.items()
    for word in words.split()
}


def _equals_signs(site: ErrorSite) -> Guesses:
    word, span = site.word, site.span
    if word in ("==", "is") and site.accepts("EQUAL"):
        fix = write(span, "=", "To set a value, write {}")
        yield site.say("comparison-for-equals", f"`{word}` asks whether two things are equal.", fix)
    elif word == "=" and site.inside == "cell" and not site.position:
        hint = "Leave it out, and use names in place of cell addresses, as in `soak + 1`."
        yield site.say("spreadsheet-formula", "A formula in a cell doesn't start with `=`.", hint)
    elif word == "=" and (site.accepts("IS") or site.inside == "cell"):
        is_ending = site.opener == "until" and site.near(1).type == "NUMBER"
        purposes = _ENDINGS if is_ending else {"==": "To compare"}
        fixes = [write(span, sign, f"{purpose}, write {{}}") for sign, purpose in purposes.items()]
        yield site.say("equals-for-comparison", "A single `=` sets a value.", *fixes)


def _brackets(site: ErrorSite) -> Guesses:
    word, span = site.word, site.span
    if site.open_bracket is not None:
        opener = site.at(site.open_bracket)
        closer = CLOSER_OF[opener.word]
        if word in (")", "]", "") and word != closer:
            message = f"The `{opener.word}` before this is still open."
            advice = write(span, closer) if word else f"Add a `{closer}` where it should end."
            yield site.say("unclosed-bracket", message, advice)
        elif span.line > site.before.span.line and word != closer:
            message = f"This `{opener.word}` is still open on line {span.line}."
            hint = f"Add a `{closer}` where it should end, or a comma if the list goes on."
            yield error("unclosed-bracket", message, opener.span, hint)
    elif word in (")", "]"):
        spare = take_out(span, "If it is spare, take it out")
        hint = "Otherwise add its opening bracket."
        yield site.say("unopened-bracket", f"This `{word}` closes nothing.", spare, hint)


def _list_without_brackets(site: ErrorSite) -> Guesses:
    if site.word != "," or site.opener in ("given", "rolled") or site.near(1).type == "END":
        return
    first, rest = site.stretch(-1, ENDS_FORMULA | {"in"}, -1), site.stretch(1, ENDS_FORMULA - {","})
    advice: Advice = "Here is an example: `[1, 2]`."
    if first and rest and (after := site.near(len(rest.words) + 1)).word != "=":
        whole = items = across(first, rest)
        if (bracket := site.open_bracket) is not None and site.at(bracket).word == "(":
            whole = across(site.at(bracket).span, after.span)
            items = across(site.at(bracket + 1).span, rest)
        advice = write(whole, f"[{items.text}]")
    yield site.say("list-without-brackets", "A list needs square brackets.", advice)


def _missing_value(site: ErrorSite) -> Guesses:
    if site.before.word in OPERATORS | {"when", "then", "to"}:
        sign, hint = site.before.span, "Add one after it, or take it out."
        if site.at_end and site.line.block:
            hint = "To carry a formula on to the next line, put brackets around all of it."
        elif site.before.word == "=":
            hint = "Add one after it."
        yield error("missing-value", f"`{sign.text}` needs a value on its right.", sign, hint)


def _two_values(site: ErrorSite) -> Guesses:
    before, token = site.before, site.token
    is_word = token.type == "NAME" or (token.word in RESERVED and site.near(1).word in (":", "="))
    if not (is_word or token.type in VALUES | {"LPAR"}) or before.type not in VALUES | {"RPAR"}:
        return
    if (site.position == 1 and before.word in SHAPES) or "TEXT" in (before.type, token.type):
        return
    if site.in_formula and (guess := next(chain(_gap_before_dice(site), _in_words(site)), None)):
        yield guess
    elif before.type == "NAME" and is_word:
        span = site.between(-1, next(n for n in count() if site.near(n + 1).type != "NAME"))
        fix = write(span, "_".join(span.text.split()), "If they are one name, join them: {}")
        message = "Here are names with nothing between them."
        hint = "Otherwise a comma, a colon or a sign such as `+` or `=` is missing."
        yield error("name-with-spaces", message, span, fix, hint)
    elif site.in_formula:
        message = f"Something is missing between `{before.span.brief}` and `{token.span.brief}`."
        yield site.say("missing-sign", message, *_between_values(site))


def _between_values(site: ErrorSite) -> list[Advice]:
    before, after, otherwise = site.before.type, site.near(1), "Otherwise add a sign such as `+`."
    if site.token.type == "NAME" and before in ("NUMBER", "DICE"):
        is_declared = site.is_declared(site.word)
        is_last = after.word in ("", ")", "]", ".", *OPERATORS, *ENDS_FORMULA)
        if is_declared and before == "NUMBER":
            return [write(site.span, f"* {site.span.text}", "To multiply, write {}"), otherwise]
        if not is_declared and (is_last or after.type == "TEXT"):
            label = site.between(0, after.word == "." and site.near(2).type != "NAME")
            fix = take_out(label, f"If `{label.brief}` is a unit or a label, leave it out")
            return [fix, ONE_UNIT if before == "NUMBER" else None, otherwise]
    return ["Add a sign such as `+` or `*`."]


def _gap_before_dice(site: ErrorSite) -> Guesses:
    token, before = site.token, site.before
    if before.word == "roll" and token.type in ("DICE", "NAME"):
        after = len(dice.words) if (dice := site.stretch(0, ENDS_OPERAND)) else 1
        while site.near(after).word in ("+", "-") and site.near(after + 1).type == "DICE":
            after += 2
        fix = write(site.between(-1, after - 1), f"roll({site.between(0, after - 1).text})")
        yield site.say("roll-without-brackets", "`roll` needs brackets around its dice.", fix)
    number = site.stretch(-1, ENDS_OPERAND, -1)
    if number and token.type == "DICE" and before.type != "DICE":
        whole, sign = across(number, token.span), site.near(-len(number.words) - 1).word
        advice: Advice = "Give the number of dice and one die, as in `dice(level, d6)`."
        # A count on the dice, a suffix, or a product before them can each be meant in two ways.
        if re.fullmatch("d[0-9f%]+", token.word) and sign not in ("*", "/"):
            if number.text.isdigit():
                advice = write(whole, number.text + token.span.text)
            elif before.type != "NUMBER":
                inside = number.text[1:-1] if number.words[0] == "(" else number.text
                advice = write(whole, f"dice({inside}, {token.span.text})")
        if before.touches(token):
            yield site.say("gap-in-dice", "The number of dice can't be a formula here.", advice)
        yield site.say("gap-in-dice", "There is a gap in these dice.", advice)


def _in_words(site: ErrorSite) -> Guesses:
    """A word where this language has a sign or a function."""
    word, span, before, after = site.word, site.span, site.before, site.near(1)
    if fix := _sign_for_word(site):
        yield site.say("word-for-sign", f"`{span.brief}` isn't a sign of this language.", fix)
    if word == "of" and before.type == after.type == "NAME" and before.word != "half":
        whole = site.between(-1, 1)
        fix = write(whole, f"{after.span.text}.{before.span.text}")
        yield error("of-for-dot", "A field is read with a dot.", whole, fix)
    for token in (site.token, before):
        # `max hp` may be one name with a space in it.
        if token.word in _RULEBOOK_WORDS and not site.is_declared(f"{before.word}_{word}"):
            message = f"`{token.span.brief}` can't be used like this in a formula."
            yield error("word-for-function", message, token.span, _RULEBOOK_WORDS[token.word])


def _sign_for_word(site: ErrorSite) -> Fix | None:
    word, before, after = site.word, site.before, site.near(1)
    if re.fullmatch("x[0-9]+", word):
        return write_word(site.span.part(0, 1), "*")
    if word in _SIGN_FOR and after.type in VALUES | {"LPAR"}:
        return write_word(site.span, _SIGN_FOR[word])
    if word in ("divided", "multiplied") and after.word == "by":
        return write(site.between(0, 1), "/" if word == "divided" else "*")
    if word == "percent" and before.type == "NUMBER":
        return write(site.between(-1, 0), f"{before.word}%")
    return write(site.span, "*") if word == "of" and before.word.endswith("%") else None


def _hyphen_in_name(site: ErrorSite) -> Guesses:
    if site.word == "-" and site.before.type == "NAME" and site.inside != "cell":
        last = -1
        while site.near(last + 1).word == "-" and site.near(last + 2).word.isalnum():
            last += 2
        joined = "_".join(site.near(n).span.text for n in range(-1, last + 1, 2))
        fix = write(site.between(-1, last), joined)
        advice = fix if last > 0 else "Join a name's words with `_`."
        yield site.say("hyphen-in-name", "Outside a table, a name can't have a hyphen.", advice)


PUNCTUATION = (_equals_signs, _brackets)
GAPS = (_list_without_brackets, _missing_value, _two_values, _hyphen_in_name)
