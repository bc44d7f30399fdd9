"""Mistakes in comparisons, and in `if` and `when`."""

import re

from rulelang.diagnostics import Diagnostic, Edit, Fix, Span, write
from rulelang.syntax.errors.site import ENDS_FORMULA, ENDS_SIDE, VALUES, ErrorSite
from rulelang.syntax.fixes import Advice, across, end_of, start_of, take_out, write_word
from rulelang.syntax.tokens import COMPARISONS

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


def _worded_comparison(site: ErrorSite) -> Diagnostic | None:
    if site.token.type not in VALUES or not (site.accepts("PLUS") or site.inside == "cell"):
        return None
    for offset in range(-min(site.position - 1, 3), 1):
        first = site.near(offset).span
        found = _IN_WORDS.match(first.source.text, first.start)
        if found and found.end() >= site.before.span.end:
            span = Span(first.source, *found.span())
            advice: Advice = write(span, _sign_for(found))
            if found["between"] or span.end >= site.line.span.end:
                advice = "Say whether the ends count, as in `x >= 1 and x <= 5`, or `x > 5`."
            message = "A comparison is written with a sign."
            return site.say("comparison-in-words", message, advice, at=span)
    return None


def _sign_for(words: re.Match[str]) -> str:
    at = (words["at"] or "").lower()
    sign = ">" if words["more"] or at == "least" else "<" if words["less"] or at else "="
    sign += "=" * bool(at or words["or_equal"] or sign == "=")
    return _OPPOSITE[sign] if words["no"] else sign


def _half_comparison(site: ErrorSite) -> Diagnostic | None:
    if site.token.word not in COMPARISONS | {"in"} or site.before.word not in ("and", "or"):
        return None
    advice: Advice = "Name the value again, as in `x > 1 and x < 5`."
    if bound := site.stretch(-2, ENDS_SIDE, -1):
        sign = -2 - len(site.words_in(bound))
        subject = site.stretch(sign - 1, ENDS_SIDE, -1)
        if subject and site.near(sign).word in COMPARISONS:
            again = write(
                site.token.span,
                f"{subject.text} {site.token.span.text}",
                "Name the value again: {}",
            )
            advice = _NAME_THE_ROLL if site.rolls_in(subject) else again
    message = f"Each side of `{site.before.word}` must be a whole comparison."
    return site.say("half-comparison", message, advice)


def _second_comparison(site: ErrorSite) -> Diagnostic | None:
    word = site.token.word
    if word not in COMPARISONS | {"in"} or not site.position:
        return None
    if site.before.word == "is" or (site.near(-2).word, site.before.word) == ("is", "not"):
        fix = take_out(site.near(-1 if site.before.word == "is" else -2).span, "Leave out the `is`")
        if site.before.word == "not" and word != "in":
            fix = write(site.between(-2, 0), _OPPOSITE[word])
        return site.say("doubled-comparison", "This is one comparison too many.", fix)
    middle = site.stretch(-1, ENDS_SIDE, -1)
    if not middle or COMPARISONS.isdisjoint(site.words[: site.position]):
        return None
    advice: Advice = write(middle, f"{middle.text} and {middle.text}", "In the middle, write {}")
    if site.rolls_in(middle):
        advice = _NAME_THE_ROLL
    elif "not" in site.words:
        advice = "Compare twice, in brackets, as in `not (1 < x and x < 5)`."
    return site.say("chained-comparison", "Comparisons can't be chained.", advice)


def _spreadsheet_if(site: ErrorSite) -> Diagnostic | None:
    bracket = site.open_bracket
    if site.token.word != "," or not bracket or site.at(bracket - 1).word != "if":
        return None
    parts: list[str] = []
    offset = bracket + 1 - site.position
    while len(parts) < 4 and (part := site.stretch(offset, (",",))):
        parts.append(part.text)
        offset += len(site.words_in(part)) + 1
        if site.near(offset - 1).word != ",":
            break
    advice: Advice = _A_CONDITIONAL
    if len(parts) == 3:
        text = "if {} then {} else {}".format(*parts)
        is_last = site.near(offset).word in ("", ")", ",", "when")
        whole = site.between(bracket - 1 - site.position, offset - 1)
        advice = write(whole, text if is_last else f"({text})")
    return site.say("spreadsheet-if", "`if` isn't a function, as it is in a spreadsheet.", advice)


def _condition_last(site: ErrorSite) -> Diagnostic | None:
    words = site.words
    if "else" not in words[site.position :] or "then" in words or site.opener == "if":
        return None
    if site.before.type not in VALUES | {"RPAR", "RSQB", "YES", "NO"}:
        return None
    advice: Advice = _A_CONDITIONAL
    otherwise = words.index("else", site.position)
    joints = [n for n in range(otherwise) if words[n] in ("if", "when")]
    if joints and words.count("else") == 1:
        value = site.stretch(joints[-1] - site.position - 1, ENDS_FORMULA, -1)
        condition = site.stretch(joints[-1] - site.position + 1, ENDS_FORMULA)
        if value and condition:
            advice = write(across(value, condition), f"if {condition.text} then {value.text}")
    return site.say(
        "condition-last", "To pick between two values, put the condition first.", advice
    )


def _wrong_word(site: ErrorSite) -> Diagnostic | None:
    word, span = site.token.word, site.token.span
    if word == "then" and site.opener in ("if", "else") and site.accepts("COLON"):
        joint = across(end_of(site.before.span), site.near(site.near(1).word == ":").span)
        fix = write(joint, ":", "Write {} in place of `then`")
        return site.say("then-for-colon", "An `if` that starts a line takes a colon.", fix)
    if word in ("if", "unless") and site.accepts("WHEN"):
        fix = write_word(span, "when", "Write {} in place of `if`")
        if word == "unless" and (condition := site.stretch(1, ())):
            fix = write(across(span, condition), f"when {negated(site, condition)}")
        message = "A condition at the end of a line starts with `when`."
        return site.say("if-for-when", message, fix)
    if word == "when" and not site.position:
        advice: Advice = write(span, "if", "To start a block, write {}")
        if ":" not in site.words:
            advice = "Move it to the end of the line that it is for."
        return site.say("when-for-if", "`when` goes at the end of a line.", advice)
    return None


def negated(site: ErrorSite, condition: Span) -> str:
    is_joined = not {"and", "or", "if"}.isdisjoint(site.words_in(condition))
    return f"not ({condition.text})" if is_joined else f"not {condition.text}"


def _unfinished_if(site: ErrorSite) -> Diagnostic | None:
    if site.token.word == "if" and site.accepts("NUMBER"):
        advice: Advice = "Here is an example: `2 + (if hit then 1 else 0)`."
        whole = site.stretch(0, (",", ":", "when"))
        # With more after its last value, only the author knows where the brackets end.
        if whole and site.words_in(whole)[-2:-1] == ["else"]:
            edits = Edit(start_of(whole), "("), Edit(end_of(whole), ")")
            advice = Fix("Put brackets around it, from `if` to its last value", edits)
        return site.say(
            "if-needs-brackets", "An `if` inside a longer formula needs brackets.", advice
        )
    if (site.accepts("THEN") and "if" in site.words) or (site.accepts("ELSE") and site.position):
        message = "An `if` in a formula needs both a `then` and an `else`."
        return site.say("unfinished-if", message, _A_CONDITIONAL)
    return None


def _comma_between_conditions(site: ErrorSite) -> Diagnostic | None:
    is_condition = site.opener in ("expect", "until", "if", "require") or "when" in site.words
    if site.token.word != "," or not is_condition or site.open_bracket is not None:
        return None
    left, right = site.stretch(-1, ENDS_FORMULA, -1), site.stretch(1, ENDS_FORMULA)
    if not left or not right or "in" in site.words_in(left):
        return None
    span = site.token.span
    advice: list[Advice] = [
        write_word(span, "and", "If both must hold, write {}"),
        write_word(span, "or", "If one is enough, write {}"),
    ]
    if site.near(-2).word in ("is", "==") and ENDS_SIDE.isdisjoint(site.words_in(right)):
        values = site.stretch(-1, ENDS_SIDE - {","}) or right
        listed = across(site.near(-2).span, values)
        advice = [write(listed, f"in [{values.text}]", "For any of several values, write {}")]
    return site.say("comma-between-conditions", "A comma can't join conditions.", *advice)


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
