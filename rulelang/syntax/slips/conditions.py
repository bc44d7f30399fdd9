"""Slips in comparisons, and in `if` and `when`."""

import re

from rulelang.diagnostics import Diagnostic, Edit, Fix, Span
from rulelang.syntax.advice import Advice, across, end_of, start_of, take_out, write, write_word
from rulelang.syntax.slips.slip import COMPARISONS, ENDS_FORMULA, ENDS_SIDE, VALUES, Slip

_IN_WORDS = re.compile(
    r"(?:is +)?(?P<no>(?:not|no) +)?(?:"
    r"(?:(?P<more>(?:greater|more|higher)(?: +than)?|above|over|exceeds)"
    r"|(?P<less>(?:less|fewer|lower)(?: +than)?|below|under))(?P<or_equal> +or +equal +to)?"
    r"|at +(?P<at>least|most)|equals|equal(?: +to)?|(?P<between>between))\b",
    re.IGNORECASE,
)
_OPPOSITE = {">": "<=", ">=": "<", "<": ">=", "<=": ">", "==": "!=", "!=": "=="}
_NAME_THE_ROLL = (
    "Give the roll a name on the line above, so that it is made once. Then compare that name "
    "twice, as in `x > 1 and x < 5`."
)
_A_CONDITIONAL = "Here is an example: `if hit then 2 else 0`."


def _worded_comparison(slip: Slip) -> Diagnostic | None:
    if slip.token.type not in VALUES or not (slip.accepts("PLUS") or slip.inside == "cell"):
        return None
    for offset in range(-min(slip.position - 1, 3), 1):
        first = slip.near(offset).span
        found = _IN_WORDS.match(first.source.text, first.start)
        if found and found.end() >= slip.before.span.end:
            span = Span(first.source, *found.span())
            advice: Advice = write(span, _sign_for(found))
            if found["between"] or span.end >= slip.line.span.end:
                advice = "Say whether the ends count, as in `x >= 1 and x <= 5`, or `x > 5`."
            message = "A comparison is written with a sign."
            return slip.say("comparison-in-words", message, advice, at=span)
    return None


def _sign_for(words: re.Match[str]) -> str:
    at = (words["at"] or "").lower()
    sign = ">" if words["more"] or at == "least" else "<" if words["less"] or at else "="
    sign += "=" * bool(at or words["or_equal"] or sign == "=")
    return _OPPOSITE[sign] if words["no"] else sign


def _half_comparison(slip: Slip) -> Diagnostic | None:
    if slip.token.word not in COMPARISONS | {"in"} or slip.before.word not in ("and", "or"):
        return None
    advice: Advice = "Name the value again, as in `x > 1 and x < 5`."
    if bound := slip.stretch(-2, ENDS_SIDE, -1):
        sign = -2 - len(slip.words_in(bound))
        subject = slip.stretch(sign - 1, ENDS_SIDE, -1)
        if subject and slip.near(sign).word in COMPARISONS:
            again = write(
                slip.token.span,
                f"{subject.text} {slip.token.span.text}",
                "Name the value again: {}",
            )
            advice = _NAME_THE_ROLL if slip.rolls_in(subject) else again
    message = f"Each side of `{slip.before.word}` must be a whole comparison."
    return slip.say("half-comparison", message, advice)


def _second_comparison(slip: Slip) -> Diagnostic | None:
    word = slip.token.word
    if word not in COMPARISONS | {"in"} or not slip.position:
        return None
    if slip.before.word == "is" or (slip.near(-2).word, slip.before.word) == ("is", "not"):
        fix = take_out(slip.near(-1 if slip.before.word == "is" else -2).span, "Leave out the `is`")
        if slip.before.word == "not" and word != "in":
            fix = write(slip.between(-2, 0), _OPPOSITE[word])
        return slip.say("doubled-comparison", "This is one comparison too many.", fix)
    middle = slip.stretch(-1, ENDS_SIDE, -1)
    if not middle or COMPARISONS.isdisjoint(slip.words[: slip.position]):
        return None
    advice: Advice = write(middle, f"{middle.text} and {middle.text}", "In the middle, write {}")
    if slip.rolls_in(middle):
        advice = _NAME_THE_ROLL
    elif "not" in slip.words:
        advice = "Compare twice, in brackets, as in `not (1 < x and x < 5)`."
    return slip.say("chained-comparison", "Comparisons can't be chained.", advice)


def _spreadsheet_if(slip: Slip) -> Diagnostic | None:
    bracket = slip.open_bracket
    if slip.token.word != "," or not bracket or slip.at(bracket - 1).word != "if":
        return None
    parts: list[str] = []
    offset = bracket + 1 - slip.position
    while len(parts) < 4 and (part := slip.stretch(offset, (",",))):
        parts.append(part.text)
        offset += len(slip.words_in(part)) + 1
        if slip.near(offset - 1).word != ",":
            break
    advice: Advice = _A_CONDITIONAL
    if len(parts) == 3:
        text = "if {} then {} else {}".format(*parts)
        is_last = slip.near(offset).word in ("", ")", ",", "when")
        whole = slip.between(bracket - 1 - slip.position, offset - 1)
        advice = write(whole, text if is_last else f"({text})")
    return slip.say("spreadsheet-if", "`if` isn't a function, as it is in a spreadsheet.", advice)


def _condition_last(slip: Slip) -> Diagnostic | None:
    words = slip.words
    if "else" not in words[slip.position :] or "then" in words or slip.opener == "if":
        return None
    if slip.before.type not in VALUES | {"RPAR", "RSQB", "YES", "NO"}:
        return None
    advice: Advice = _A_CONDITIONAL
    otherwise = words.index("else", slip.position)
    joints = [n for n in range(otherwise) if words[n] in ("if", "when")]
    if joints and words.count("else") == 1:
        value = slip.stretch(joints[-1] - slip.position - 1, ENDS_FORMULA, -1)
        condition = slip.stretch(joints[-1] - slip.position + 1, ENDS_FORMULA)
        if value and condition:
            advice = write(across(value, condition), f"if {condition.text} then {value.text}")
    return slip.say(
        "condition-last", "To pick between two values, put the condition first.", advice
    )


def _wrong_word(slip: Slip) -> Diagnostic | None:
    word, span = slip.token.word, slip.token.span
    if word == "then" and slip.opener in ("if", "else") and slip.accepts("COLON"):
        joint = across(end_of(slip.before.span), slip.near(slip.near(1).word == ":").span)
        fix = write(joint, ":", "Write {} in place of `then`")
        return slip.say("then-for-colon", "An `if` that starts a line takes a colon.", fix)
    if word in ("if", "unless") and slip.accepts("WHEN"):
        fix = write_word(span, "when", "Write {} in place of `if`")
        if word == "unless" and (condition := slip.stretch(1, ())):
            fix = write(across(span, condition), f"when {negated(slip, condition)}")
        message = "A condition at the end of a line starts with `when`."
        return slip.say("if-for-when", message, fix)
    if word == "when" and not slip.position:
        advice: Advice = write(span, "if", "To start a block, write {}")
        if ":" not in slip.words:
            advice = "Move it to the end of the line that it is for."
        return slip.say("when-for-if", "`when` goes at the end of a line.", advice)
    return None


def negated(slip: Slip, condition: Span) -> str:
    is_joined = not {"and", "or", "if"}.isdisjoint(slip.words_in(condition))
    return f"not ({condition.text})" if is_joined else f"not {condition.text}"


def _unfinished_if(slip: Slip) -> Diagnostic | None:
    if slip.token.word == "if" and slip.accepts("NUMBER"):
        advice: Advice = "Here is an example: `2 + (if hit then 1 else 0)`."
        whole = slip.stretch(0, (",", ":", "when"))
        # With more after its last value, only the author knows where the brackets end.
        if whole and slip.words_in(whole)[-2:-1] == ["else"]:
            edits = Edit(start_of(whole), "("), Edit(end_of(whole), ")")
            advice = Fix("Put brackets around it, from `if` to its last value", edits)
        return slip.say(
            "if-needs-brackets", "An `if` inside a longer formula needs brackets.", advice
        )
    if (slip.accepts("THEN") and "if" in slip.words) or (slip.accepts("ELSE") and slip.position):
        message = "An `if` in a formula needs both a `then` and an `else`."
        return slip.say("unfinished-if", message, _A_CONDITIONAL)
    return None


def _comma_between_conditions(slip: Slip) -> Diagnostic | None:
    is_condition = slip.opener in ("expect", "until", "if", "require") or "when" in slip.words
    if slip.token.word != "," or not is_condition or slip.open_bracket is not None:
        return None
    left, right = slip.stretch(-1, ENDS_FORMULA, -1), slip.stretch(1, ENDS_FORMULA)
    if not left or not right or "in" in slip.words_in(left):
        return None
    span = slip.token.span
    advice: list[Advice] = [
        write_word(span, "and", "If both must hold, write {}"),
        write_word(span, "or", "If one is enough, write {}"),
    ]
    if slip.near(-2).word in ("is", "==") and ENDS_SIDE.isdisjoint(slip.words_in(right)):
        values = slip.stretch(-1, ENDS_SIDE - {","}) or right
        listed = across(slip.near(-2).span, values)
        advice = [write(listed, f"in [{values.text}]", "For any of several values, write {}")]
    return slip.say("comma-between-conditions", "A comma can't join conditions.", *advice)


RECOGNISERS = (
    _spreadsheet_if,
    _comma_between_conditions,
    _worded_comparison,
    _half_comparison,
    _second_comparison,
    _condition_last,
    _wrong_word,
    _unfinished_if,
)
