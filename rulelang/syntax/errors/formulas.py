"""Mistakes in the punctuation of a formula, and gaps in one."""

import re

from rulelang.diagnostics import Diagnostic, write
from rulelang.syntax.errors.figures import ONE_UNIT
from rulelang.syntax.errors.site import (
    ENDS_FORMULA,
    ENDS_OPERAND,
    OPERATORS,
    SHAPES,
    VALUES,
    ErrorSite,
    touch,
)
from rulelang.syntax.fixes import Advice, across, take_out, write_word
from rulelang.syntax.messages import NO_POWERS
from rulelang.syntax.tokens import CLOSER_OF, RESERVED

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


def _equals_signs(site: ErrorSite) -> Diagnostic | None:
    word, span = site.token.word, site.token.span
    if word in ("==", "is") and site.accepts("EQUAL"):
        message = f"`{word}` asks whether two things are equal."
        return site.say(
            "comparison-for-equals", message, write(span, "=", "To set a value, write {}")
        )
    if word != "=" or not (site.accepts("IS") or site.inside == "cell"):
        return None
    if not site.position:
        return site.say(
            "spreadsheet-formula",
            "A formula in a cell doesn't start with `=`.",
            "Leave it out, and use names in place of cell addresses, as in `soak + 1`.",
        )
    advice: list[Advice] = [write(span, "==", "To compare, write {}")]
    if site.opener == "until" and site.near(1).type == "NUMBER":
        advice = [
            write(span, "<=", "To end there or below, write {}"),
            write(span, ">=", "To end there or above, write {}"),
            write(span, "==", "To end only on exactly that, which a round may jump over, write {}"),
        ]
    return site.say("equals-for-comparison", "A single `=` sets a value.", *advice)


def _brackets(site: ErrorSite) -> Diagnostic | None:
    word, span, position = site.token.word, site.token.span, site.open_bracket
    if position is None:
        if word not in (")", "]"):
            return None
        spare = take_out(span, "If it is spare, take it out")
        hint = "Otherwise add its opening bracket."
        return site.say("unopened-bracket", f"This `{word}` closes nothing.", spare, hint)
    opener = site.line.tokens[position]
    closer = CLOSER_OF[opener.word]
    if word in (")", "]", "") and word != closer:
        message = f"The `{opener.word}` before this is still open."
        advice = write(span, closer) if word else f"Add a `{closer}` where it should end."
        return site.say("unclosed-bracket", message, advice)
    if span.line > site.before.span.line and word != closer:
        return site.say(
            "unclosed-bracket",
            f"This `{opener.word}` is still open on line {span.line}.",
            f"Add a `{closer}` where it should end, or a comma if the list goes on.",
            at=opener.span,
        )
    return None


def _list_without_brackets(site: ErrorSite) -> Diagnostic | None:
    if site.token.word != "," or site.opener in ("given", "rolled") or site.near(1).type == "END":
        return None
    first = site.stretch(-1, ENDS_FORMULA | {"in"}, -1)
    rest = site.stretch(1, ENDS_FORMULA - {","})
    advice: Advice = "Here is an example: `[1, 2]`."
    if first and rest and site.near(len(site.words_in(rest)) + 1).word != "=":
        whole = across(first, rest)
        if site.open_bracket is not None and site.at(site.open_bracket).word == "(":
            bracket = site.open_bracket - site.position
            whole, first = (
                site.between(bracket, len(site.words_in(rest)) + 1),
                site.near(bracket + 1).span,
            )
        advice = write(whole, f"[{across(first, rest).text}]")
    return site.say("list-without-brackets", "A list needs square brackets.", advice)


def _missing_value(site: ErrorSite) -> Diagnostic | None:
    sign = site.before.span
    if site.before.word not in OPERATORS | {"when", "then", "to"}:
        return None
    hint = "Add one after it, or take it out."
    if site.at_end and site.line.block:
        hint = "To carry a formula on to the next line, put brackets around all of it."
    elif site.before.word == "=":
        hint = "Add one after it."
    return site.say("missing-value", f"`{sign.text}` needs a value on its right.", hint, at=sign)


def _two_values(site: ErrorSite) -> Diagnostic | None:
    before, token = site.before, site.token
    is_word = token.type == "NAME" or (token.word in RESERVED and site.near(1).word in (":", "="))
    if not (is_word or token.type in VALUES | {"LPAR"}) or before.type not in VALUES | {"RPAR"}:
        return None
    if (site.position == 1 and before.word in SHAPES) or "TEXT" in (before.type, token.type):
        return None
    in_formula = site.accepts("PLUS") or site.inside == "cell"
    if in_formula and (found := _gap_before_dice(site) or _word_for_sign(site)):
        return found
    if in_formula and (found := _rulebook_word(site)):
        return found
    if before.type == "NAME" and is_word:
        return _two_names(site)
    if not in_formula:
        return None
    advice: list[Advice] = ["Add a sign such as `+` or `*`."]
    is_last = site.near(1).word in ("", ")", "]", ".", *OPERATORS, *ENDS_FORMULA)
    is_label = token.type == "NAME"
    if is_label and site.is_declared(token.word):
        if before.type == "NUMBER":
            times = write(token.span, f"* {token.span.text}", "To multiply, write {}")
            advice = [times, "Otherwise add a sign such as `+`."]
    elif (
        before.type in ("NUMBER", "DICE") and is_label and (is_last or site.near(1).type == "TEXT")
    ):
        label = site.between(0, site.near(1).word == "." and site.near(2).type != "NAME")
        advice = [
            take_out(label, f"If `{label.brief}` is a unit or a label, leave it out"),
            ONE_UNIT if before.type == "NUMBER" else None,
            "Otherwise add a sign such as `+`.",
        ]
    message = f"Something is missing between `{before.span.brief}` and `{token.span.brief}`."
    return site.say("missing-sign", message, *advice)


def _gap_before_dice(site: ErrorSite) -> Diagnostic | None:
    token = site.token
    if site.before.word == "roll" and token.type in ("DICE", "NAME"):
        dice = site.stretch(0, ENDS_OPERAND) or token.span
        after = len(site.words_in(dice))
        while site.near(after).word in ("+", "-") and site.near(after + 1).type == "DICE":
            after += 2
        fix = write(site.between(-1, after - 1), f"roll({site.between(0, after - 1).text})")
        return site.say("roll-without-brackets", "`roll` needs brackets around its dice.", fix)
    count = site.stretch(-1, ENDS_OPERAND, -1)
    if token.type != "DICE" or site.before.type == "DICE" or not count:
        return None
    whole, words = across(count, token.span), site.words_in(count)
    advice: Advice = "Give the number of dice and one die, as in `dice(level, d6)`."
    # A count on the dice, a suffix, or a product before them can each be meant in two ways.
    if re.fullmatch("d[0-9f%]+", token.word) and site.near(-len(words) - 1).word not in ("*", "/"):
        if count.text.isdigit():
            advice = write(whole, count.text + token.span.text)
        elif site.before.type != "NUMBER":
            inside = count.text[1:-1] if words[0] == "(" else count.text
            advice = write(whole, f"dice({inside}, {token.span.text})")
    if touch(site.before, token):
        return site.say("gap-in-dice", "The number of dice can't be a formula here.", advice)
    return site.say("gap-in-dice", "There is a gap in these dice.", advice)


def _word_for_sign(site: ErrorSite) -> Diagnostic | None:
    word, span, after = site.token.word, site.token.span, site.near(1)
    if re.fullmatch("x[0-9]+", word):
        fix = write_word(span.part(0, 1), "*")
    elif word in _SIGN_FOR and after.type in VALUES | {"LPAR"}:
        fix = write_word(span, _SIGN_FOR[word])
    elif word in ("divided", "multiplied") and after.word == "by":
        fix = write(site.between(0, 1), "/" if word == "divided" else "*")
    elif word == "percent" and site.before.type == "NUMBER":
        fix = write(site.between(-1, 0), f"{site.before.word}%")
    elif word == "of" and site.before.word.endswith("%"):
        fix = write(span, "*")
    elif word == "of" and site.before.type == after.type == "NAME" and site.before.word != "half":
        whole, owner = site.between(-1, 1), after.span
        fix = write(whole, f"{owner.text}.{site.before.span.text}")
        return site.say("of-for-dot", "A field is read with a dot.", fix, at=whole)
    else:
        return None
    return site.say("word-for-sign", f"`{span.brief}` isn't a sign of this language.", fix)


def _rulebook_word(site: ErrorSite) -> Diagnostic | None:
    word = next((t for t in (site.token, site.before) if t.word in _RULEBOOK_WORDS), None)
    # `max hp` may be one name with a space in it.
    if not word or site.is_declared(f"{site.before.word}_{site.token.word}"):
        return None
    message = f"`{word.span.brief}` can't be used like this in a formula."
    return site.say("word-for-function", message, _RULEBOOK_WORDS[word.word], at=word.span)


def _two_names(site: ErrorSite) -> Diagnostic:
    last = 0
    while site.near(last + 1).type == "NAME":
        last += 1
    span = site.between(-1, last)
    return site.say(
        "name-with-spaces",
        "Here are names with nothing between them.",
        write(span, "_".join(span.text.split()), "If they are one name, join them: {}"),
        "Otherwise a comma, a colon or a sign such as `+` or `=` is missing.",
        at=span,
    )


def _hyphen_in_name(site: ErrorSite) -> Diagnostic | None:
    if site.token.word != "-" or site.before.type != "NAME" or site.inside == "cell":
        return None
    last = -1
    while site.near(last + 1).word == "-" and site.near(last + 2).word.isalnum():
        last += 2
    span = site.between(-1, last)
    joined = "_".join(site.near(n).span.text for n in range(-1, last + 1, 2))
    advice = write(span, joined) if last > 0 else "Join a name's words with `_`."
    return site.say("hyphen-in-name", "Outside a table, a name can't have a hyphen.", advice)


PUNCTUATION = (_equals_signs, _brackets)
GAPS = (_list_without_brackets, _missing_value, _two_values, _hyphen_in_name)
