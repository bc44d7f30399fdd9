"""Mistakes in comparisons, and in `if` and `when`."""

import re

from rulelang.diagnostics import Edit, Fix, Span, write
from rulelang.syntax.errors.site import ErrorSite, Guesses, Phrase
from rulelang.syntax.errors.words import ENDS_FORMULA, ENDS_SIDE, ROLLS, VALUES
from rulelang.syntax.fixes import Advice, across, end_of, error, start_of, take_out, write_word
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


def _worded_comparison(site: ErrorSite) -> Guesses:
    if site.token.type not in VALUES or not site.in_formula:
        return
    for offset in range(-min(site.position - 1, 3), 1):
        found = _IN_WORDS.match(site.span.source.text, site.near(offset).span.start)
        if found and found.end() >= site.before.span.end:
            span = Span(site.span.source, *found.span())
            advice: Advice = write(span, _sign_for(found))
            if found["between"] or span.end >= site.line.span.end:
                advice = "Say whether the ends count, as in `x >= 1 and x <= 5`, or `x > 5`."
            message = "A comparison is written with a sign."
            yield error("comparison-in-words", message, span, advice)
            return


def _sign_for(words: re.Match[str]) -> str:
    at = (words["at"] or "").lower()
    sign = ">" if words["more"] or at == "least" else "<" if words["less"] or at else "="
    sign += "=" * bool(at or words["or_equal"] or sign == "=")
    return _OPPOSITE[sign] if words["no"] else sign


def _comparison(site: ErrorSite) -> Guesses:
    """One that has no left side, or too many signs."""
    if site.word not in COMPARISONS | {"in"}:
        return
    before, left = site.before.word, site.stretch(-1, ENDS_SIDE, -1)
    advice: Advice
    if before in ("and", "or"):
        advice = "Name the value again, as in `x > 1 and x < 5`."
        if bound := site.stretch(-2, ENDS_SIDE, -1):
            sign = -2 - len(bound.words)
            subject = site.stretch(sign - 1, ENDS_SIDE, -1)
            if subject and site.near(sign).word in COMPARISONS:
                again = f"{subject.text} {site.span.text}"
                fix = write(site.span, again, "Name the value again: {}")
                advice = _NAME_THE_ROLL if subject.has(*ROLLS) else fix
        message = f"Each side of `{before}` must be a whole comparison."
        yield site.say("half-comparison", message, advice)
    elif before == "is" or (site.near(-2).word, before) == ("is", "not"):
        advice = take_out(site.near(-1 if before == "is" else -2).span, "Leave out the `is`")
        if before == "not" and site.word != "in":
            advice = write(site.between(-2, 0), _OPPOSITE[site.word])
        yield site.say("doubled-comparison", "This is one comparison too many.", advice)
    elif left and not COMPARISONS.isdisjoint(site.words[: site.position]):
        advice = write(left, f"{left.text} and {left.text}", "In the middle, write {}")
        if left.has(*ROLLS):
            advice = _NAME_THE_ROLL
        elif site.has("not"):
            advice = "Compare twice, in brackets, as in `not (1 < x and x < 5)`."
        yield site.say("chained-comparison", "Comparisons can't be chained.", advice)


def _spreadsheet_if(site: ErrorSite) -> Guesses:
    bracket = site.open_bracket
    if site.word != "," or not bracket or site.at(bracket - 1).word != "if":
        return
    parts: list[str] = []
    offset = bracket + 1 - site.position
    while len(parts) < 4 and (part := site.stretch(offset, (",",))):
        parts.append(part.text)
        offset += len(part.words) + 1
        if site.near(offset - 1).word != ",":
            break
    advice: Advice = _A_CONDITIONAL
    if len(parts) == 3:
        text = "if {} then {} else {}".format(*parts)
        is_last = site.near(offset).word in ("", ")", ",", "when")
        whole = site.between(bracket - 1 - site.position, offset - 1)
        advice = write(whole, text if is_last else f"({text})")
    yield site.say("spreadsheet-if", "`if` isn't a function, as it is in a spreadsheet.", advice)


def _condition_last(site: ErrorSite) -> Guesses:
    words, follows_value = site.words, site.before.type in VALUES | {"RPAR", "RSQB", "YES", "NO"}
    lacks_then = "else" in words[site.position :] and "then" not in words
    if not (follows_value and lacks_then) or site.opener == "if":
        return
    advice: Advice = _A_CONDITIONAL
    joints = [n for n in range(words.index("else", site.position)) if words[n] in ("if", "when")]
    if joints and words.count("else") == 1:
        value = site.stretch(joints[-1] - site.position - 1, ENDS_FORMULA, -1)
        condition = site.stretch(joints[-1] - site.position + 1, ENDS_FORMULA)
        if value and condition:
            advice = write(across(value, condition), f"if {condition.text} then {value.text}")
    yield site.say("condition-last", "To pick between two values, put the condition first.", advice)


def _if_and_when(site: ErrorSite) -> Guesses:
    word, span = site.word, site.span
    advice: Advice
    if word == "then" and site.opener in ("if", "else") and site.accepts("COLON"):
        joint = across(end_of(site.before.span), site.near(site.near(1).word == ":").span)
        advice = write(joint, ":", "Write {} in place of `then`")
        yield site.say("then-for-colon", "An `if` that starts a line takes a colon.", advice)
    if word in ("if", "unless") and site.accepts("WHEN"):
        advice = write_word(span, "when", "Write {} in place of `if`")
        if word == "unless" and (condition := site.stretch(1, ())):
            advice = write(across(span, condition), f"when {negated(condition)}")
        message = "A condition at the end of a line starts with `when`."
        yield site.say("if-for-when", message, advice)
    if word == "when" and not site.position:
        advice = write(span, "if", "To start a block, write {}")
        if not site.has(":"):
            advice = "Move it to the end of the line that it is for."
        yield site.say("when-for-if", "`when` goes at the end of a line.", advice)
    if word == "if" and site.accepts("NUMBER"):
        advice = "Here is an example: `2 + (if hit then 1 else 0)`."
        whole = site.stretch(0, (",", ":", "when"))
        # With more after its last value, only the author knows where the brackets end.
        if whole and whole.words[-2:-1] == ["else"]:
            edits = Edit(start_of(whole), "("), Edit(end_of(whole), ")")
            advice = Fix("Put brackets around it, from `if` to its last value", edits)
        message = "An `if` inside a longer formula needs brackets."
        yield site.say("if-needs-brackets", message, advice)
    elif (site.accepts("THEN") and site.has("if")) or (site.accepts("ELSE") and site.position):
        message = "An `if` in a formula needs both a `then` and an `else`."
        yield site.say("unfinished-if", message, _A_CONDITIONAL)


def negated(condition: Phrase) -> str:
    text = condition.text
    return f"not ({text})" if condition.has("and", "or", "if") else f"not {text}"


def _joining_comma(site: ErrorSite) -> Guesses:
    is_condition = site.opener in ("expect", "until", "if", "require") or site.has("when")
    if site.word != "," or not is_condition or site.open_bracket is not None:
        return
    left, right = site.stretch(-1, ENDS_FORMULA, -1), site.stretch(1, ENDS_FORMULA)
    if left and right and not left.has("in"):
        fixes = [
            write_word(site.span, "and", "If both must hold, write {}"),
            write_word(site.span, "or", "If one is enough, write {}"),
        ]
        if site.near(-2).word in ("is", "==") and not right.has(*ENDS_SIDE):
            values = site.stretch(-1, ENDS_SIDE - {","}) or right
            listed = across(site.near(-2).span, values)
            fixes = [write(listed, f"in [{values.text}]", "For any of several values, write {}")]
        yield site.say("comma-between-conditions", "A comma can't join conditions.", *fixes)


RECOGNISERS = (
    _spreadsheet_if,
    _joining_comma,
    _worded_comparison,
    _comparison,
    _condition_last,
    _if_and_when,
)
