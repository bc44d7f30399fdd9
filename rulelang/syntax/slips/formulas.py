"""Slips inside a formula or a condition."""

import re

from rulelang.diagnostics import Diagnostic
from rulelang.syntax.slips.slip import COMPARISONS, OPERATORS, SHAPES, Slip, across, touch
from rulelang.syntax.tokens import CLOSER_OF, RESERVED

_VALUES = frozenset({"NAME", "NUMBER", "DICE", "TEXT"})
_COMPARISON_WORDS = frozenset(
    {"greater", "more", "less", "fewer", "higher", "lower", "above", "below", "over", "under"}
    | {"at", "equal", "equals", "exceeds", "between"}
)


def _equals_signs(slip: Slip) -> Diagnostic | None:
    word = slip.token.word
    if word in ("==", "is") and slip.accepts("EQUAL"):
        return slip.say(
            "equals-signs",
            f"`{word}` asks whether two things are equal.",
            "To set a value, write `=`.",
        )
    if word != "=" or not (slip.accepts("IS") or slip.inside == "cell"):
        return None
    if not slip.position:
        return slip.say(
            "equals-signs",
            "A formula in a cell doesn't start with `=`.",
            "Leave it out, and use names in place of cell addresses, as in `soak + 1`.",
        )
    return slip.say("equals-signs", "A single `=` sets a value.", "To compare, write `==` or `is`.")


def _comma(slip: Slip) -> Diagnostic | None:
    before, after = slip.before, slip.near(1)
    if slip.token.word != "," or slip.opener in ("given", "rolled") or after.type == "END":
        return None
    if re.search(r"\bif \(", " ".join(slip.words)) and slip.open_bracket is not None:
        return slip.say(
            "comma",
            "`if` isn't a function, as it is in a spreadsheet.",
            "Write it like this: `if hit then 2 else 0`.",
        )
    if before.type == after.type == "NUMBER" and touch(slip.token, after):
        return slip.say(
            "comma",
            "A number can't have a comma in it.",
            f"Write `{before.word}.{after.word}` for a decimal, `{before.word}{after.word}` for "
            f"thousands, or `[{before.word}, {after.word}]` for a list.",
        )
    is_condition = slip.opener in ("expect", "until", "if", "require") or "when" in slip.words
    if is_condition and slip.open_bracket is None and "in" not in slip.words:
        return slip.say("comma", "A comma can't join conditions.", "Write `and` or `or`.")
    return slip.say(
        "comma",
        "A list needs square brackets.",
        f"Write it like this: `[{before.span.brief}, {after.span.brief}]`.",
    )


def _comparisons(slip: Slip) -> Diagnostic | None:
    before, token = slip.before, slip.token
    worded = token if token.word in _COMPARISON_WORDS else before
    if worded.word in _COMPARISON_WORDS and token.type in _VALUES and slip.accepts("PLUS"):
        return slip.say(
            "comparisons",
            "A comparison is written with a sign.",
            "Write `>`, `>=`, `<`, `<=` or `==`, with no `is`, as in `damage >= 5`.",
            worded.span,
        )
    if token.word not in COMPARISONS | {"in"} or not slip.position:
        return None
    if before.word in ("and", "or"):
        return slip.say(
            "comparisons",
            f"Each side of `{before.word}` must be a whole comparison.",
            "Name the value again, as in `x > 1 and x < 5`.",
        )
    if "is" in (before.word, slip.near(-2).word if before.word == "not" else ""):
        return slip.say("comparisons", "This is one comparison too many.", "Leave out the `is`.")
    if COMPARISONS.isdisjoint(slip.words[: slip.position]):
        return None
    return slip.say(
        "comparisons",
        "Comparisons can't be chained.",
        "Write `1 < x and x < 5`, or `x in 2 to 4` for a range.",
    )


def _brackets(slip: Slip) -> Diagnostic | None:
    word, position = slip.token.word, slip.open_bracket
    if position is None:
        hint = "Take it out, or add its opening bracket."
        return (
            slip.say("brackets", f"This `{word}` closes nothing.", hint)
            if word in (")", "]")
            else None
        )
    opener = slip.line.tokens[position]
    closer = CLOSER_OF[opener.word]
    if word in (")", "]", "") and word != closer:
        return slip.say(
            "brackets", f"The `{opener.word}` before this is still open.", f"Write `{closer}`."
        )
    if slip.token.span.line > slip.before.span.line and word != closer:
        return slip.say(
            "brackets",
            f"This `{opener.word}` is still open on line {slip.token.span.line}.",
            f"Add a `{closer}` where it should end, or a comma if the list goes on.",
            opener.span,
        )
    return None


def _conditions(slip: Slip) -> Diagnostic | None:
    word = slip.token.word
    if word == "then" and slip.opener in ("if", "else") and slip.accepts("COLON"):
        return slip.say(
            "conditions",
            "An `if` that starts a line takes a colon.",
            "Write `:` in place of `then`.",
        )
    is_backward = "else" in slip.words[slip.position :] and "then" not in slip.words
    if is_backward and slip.before.type in _VALUES | {"RPAR"} and slip.opener != "if":
        return slip.say(
            "conditions",
            "To pick between two values, put the condition first.",
            "Write it like this: `if hit then 2 else 0`.",
        )
    if word in ("if", "unless") and slip.accepts("WHEN"):
        hint = "Write `when not (...)`." if word == "unless" else "Write `when` in place of `if`."
        return slip.say("conditions", "A condition at the end of a line starts with `when`.", hint)
    if word == "when" and slip.position == 0:
        return slip.say(
            "conditions", "`when` goes at the end of a line.", "To start a block, write `if`."
        )
    if word == "if" and slip.accepts("NUMBER"):
        return slip.say(
            "conditions",
            "An `if` inside a longer formula needs brackets.",
            "Write it like this: `2 + (if hit then 1 else 0)`.",
        )
    if (slip.accepts("THEN") and "if" in slip.words) or (slip.accepts("ELSE") and slip.position):
        return slip.say(
            "conditions",
            "An `if` in a formula needs both a `then` and an `else`.",
            "Write it like this: `if hit then 2 else 0`.",
        )
    return None


def _missing_value(slip: Slip) -> Diagnostic | None:
    if slip.before.word not in OPERATORS | {"when", "then", "to"}:
        return None
    hint = "Add one after it, or take it out."
    if slip.at_end and slip.line.block:
        hint = "To carry a formula on to the next line, put brackets around all of it."
    elif slip.before.word == "=":
        hint = "Add one after it."
    return slip.say(
        "missing-value",
        f"`{slip.before.span.text}` needs a value on its right.",
        hint,
        slip.before.span,
    )


def _two_values(slip: Slip) -> Diagnostic | None:
    before, token = slip.before, slip.token
    is_word = token.type == "NAME" or (token.word in RESERVED and slip.near(1).word in (":", "="))
    if not (is_word or token.type in _VALUES | {"LPAR"}) or before.type not in _VALUES | {"RPAR"}:
        return None
    if (slip.position == 1 and before.word in SHAPES) or "TEXT" in (before.type, token.type):
        return None
    left, right = before.span.brief, token.span.brief
    in_formula = slip.accepts("PLUS") or slip.inside == "cell"
    if before.word == "roll" and token.type in ("DICE", "NAME") and in_formula:
        return slip.say(
            "two-values", "`roll` needs brackets around its dice.", f"Write `roll({right})`."
        )
    if re.fullmatch("x[0-9]*", token.word) and in_formula:
        return slip.say("two-values", "`x` doesn't multiply.", "Write `*`.")
    if token.type == "DICE" and before.type == "RPAR" and touch(before, token):
        return slip.say(
            "two-values",
            "The number of dice can't be a formula here.",
            f"Write `dice(n, {right})`.",
        )
    if token.type == "DICE" and before.type in ("NUMBER", "NAME") and in_formula:
        if slip.near(-2).word == "." and slip.near(-3).type == "NAME":
            left = across(slip.near(-3), before).brief
        joined = f"{left}{right}" if before.type == "NUMBER" else f"dice({left}, {right})"
        return slip.say("two-values", "There is a gap in these dice.", f"Write `{joined}`.")
    if token.word == "of" and before.type == slip.near(1).type == "NAME" and in_formula:
        return slip.say(
            "two-values",
            "A field is read with a dot.",
            f"Write `{slip.near(1).span.brief}.{left}`.",
            across(before, slip.near(1)),
        )
    if before.type == "NAME" and is_word:
        return slip.say(
            "two-values",
            "Here are two names with nothing between them.",
            f"If they are one name, join them: `{left}_{right}`. Otherwise a comma, a colon or a "
            "sign such as `+` or `=` is missing.",
            across(before, token),
        )
    if not in_formula:
        return None
    hint = "Add a sign such as `+` or `*`."
    if before.type in ("NUMBER", "DICE") and token.type == "NAME":
        hint = f"If `{right}` is a unit or a label, leave it out. Otherwise add a sign such as `+`."
    return slip.say("two-values", f"Something is missing between `{left}` and `{right}`.", hint)


def _hyphen_in_name(slip: Slip) -> Diagnostic | None:
    if slip.token.word != "-" or slip.before.type != "NAME" or slip.inside == "cell":
        return None
    return slip.say(
        "hyphen-in-name", "Outside a table, a name can't have a hyphen.", "Write `_` in its place."
    )


RECOGNISERS = (
    _equals_signs,
    _comma,
    _comparisons,
    _brackets,
    _conditions,
    _missing_value,
    _two_values,
    _hyphen_in_name,
)
