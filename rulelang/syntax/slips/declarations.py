"""Slips in the form of one sort of declaration or statement."""

from rulelang.diagnostics import Diagnostic
from rulelang.syntax.slips.slip import SHAPES, SLOTS, TYPES, Slip, across
from rulelang.syntax.tokens import HEADINGS


def _model(opener: str) -> str:
    return f"Write it like this:\n  {SHAPES[opener]}"


def _unquoted_text(slip: Slip) -> Diagnostic | None:
    headed = slip.inside == "file" and slip.words[0] in HEADINGS
    if headed and slip.second in (":", "="):
        sign = slip.line.tokens[1].span
        return slip.say(
            "unquoted-text", f"`{slip.opener}` takes no `{sign.text}`.", _model(slip.opener), sign
        )
    wanted = slip.accepts("TEXT") and not slip.accepts("NAME")
    if not (headed or (wanted and slip.before.word in ("example", "else"))):
        return None
    if any(token.type == "TEXT" for token in slip.line.tokens):
        return None
    return slip.say(
        "unquoted-text",
        "Some text in double quotes is needed here.",
        _model(slip.opener if slip.inside == "file" else "require"),
        slip.near(1 - slip.position).span if headed else None,
    )


def _name_left_out(slip: Slip) -> Diagnostic | None:
    named = ("step", "modifier", "procedure", "kind", "choice", "table")
    if slip.words[0] not in (*named, *SLOTS) or slip.home != slip.inside or slip.position > 1:
        return None
    if slip.inside not in ("file", "procedure"):
        return None
    if slip.position and slip.token.type == "TEXT":
        return slip.say(
            "name-left-out",
            f"This {slip.opener} needs a name, without quotes, before its description.",
            _model(slip.opener),
        )
    if slip.second != ":":
        return None
    return slip.say(
        "name-left-out",
        f"This {slip.opener} needs a name.",
        _model(slip.opener),
        slip.line.first.span,
    )


def _sort_left_out(slip: Slip) -> Diagnostic | None:
    word = slip.words[0]
    if word not in ("change", "remove") or slip.opener in SHAPES.keys() - {"remove"}:
        return None
    if slip.position > 2 or slip.inside not in ("file", "procedure"):
        return None
    sorts = {
        ("change", "file"): "`change option`, `change define` or `change armor`",
        ("remove", "file"): "`remove armor leather`",
        ("change", "procedure"): "`change step`, `change modifier` or `change input`",
        ("remove", "procedure"): "`remove step NAME` or `remove modifier NAME`",
    }[word, slip.inside]
    return slip.say(
        "sort-left-out",
        f"`{word}` needs both what sort of thing this is and its name.",
        f"Say the sort first, as in {sorts}.",
        slip.near(1 - slip.position).span,
    )


def _choice_members(slip: Slip) -> Diagnostic | None:
    if "choice" not in (slip.opener, slip.inside):
        return None
    if slip.opener == "choice" and slip.position == 2:
        if slip.token.word == "=":
            return slip.say(
                "choice-members", "A choice takes a colon, and not `=`.", _model("choice")
            )
        if ":" not in slip.words:
            return slip.colon_needed()
    if slip.token.type in ("NUMBER", "DICE"):
        return slip.say(
            "choice-members",
            "The members of a choice are names.",
            "For numbers, use a type such as `whole from 1 to 3`. For dice, use the type `dice`.",
        )
    if slip.token.type in ("TEXT", "LSQB") or slip.before.type == "TEXT":
        marked = slip.before if slip.before.type == "TEXT" else slip.token
        message = "The members of a choice have no quotes or brackets."
        return slip.say("choice-members", message, _model("choice"), marked.span)
    return None


def _slot(slip: Slip) -> Diagnostic | None:
    if slip.opener not in SLOTS and slip.inside != "kind":
        return None
    if slip.token.word in ("from", "to") and slip.near(1).word not in (":", "=", ""):
        return slip.say(
            "slot",
            "Bounds go straight after a type.",
            "Write the type, its bounds and then any value:\n  bonus: whole from 0 to 5 = 3",
        )
    is_type = slip.token.word in TYPES and slip.near(1).word != ":"
    return slip.colon_needed() if is_type and slip.accepts("COLON") else None


def _no_equals(slip: Slip) -> Diagnostic | None:
    if slip.token.type not in ("NUMBER", "DICE", "YES", "NO", "LSQB"):
        return None
    if not slip.accepts("EQUAL") or slip.accepts("PLUS"):
        return None
    return slip.say(
        "no-equals", "An `=` is missing here.", f"Put one after `{slip.before.span.brief}`."
    )


def _loose_end(slip: Slip) -> Diagnostic | None:
    last = slip.line.tokens[-1]
    if slip.before.type == "TEXT" and slip.token.type in ("NAME", "NUMBER"):
        return slip.say(
            "loose-end",
            "These words come after the closing quote.",
            'Move them inside the quotes, or start them with `#`. A quote within text is `\\"`.',
            across(slip.token, last),
        )
    if slip.at_end and last.word == ".":
        return slip.say(
            "loose-end", "A line doesn't end in a full stop.", "Take it out.", last.span
        )
    is_last = slip.token is last or slip.near(1).type == "TEXT"
    if slip.token.word == ":" and is_last and slip.accepts("_NL"):
        return slip.say(
            "loose-end", "This line starts no block, so it takes no colon.", "Take it out."
        )
    return None


def _colon_for_equals(slip: Slip) -> Diagnostic | None:
    if slip.words[0] == "define" and "=" not in slip.words and ":" in slip.words:
        colon = slip.line.tokens[len(slip.words) - 1 - slip.words[::-1].index(":")]
    elif slip.opener in ("given", "rolled") or slip.open_bracket is not None:
        if slip.token.word != ":" or slip.before.type != "NAME":
            return None
        colon = slip.token
    elif slip.inside in ("entry", "step") and slip.second == ":" and "=" not in slip.words:
        colon = slip.line.tokens[1]
    elif slip.before.word == ":" and (slip.opener in SLOTS or slip.inside == "kind"):
        colon = slip.before
    else:
        return None
    if slip.opener in ("else", "stop") or (slip.at_end and colon is slip.before):
        return None
    return slip.say(
        "colon-for-equals",
        "A value is given with `=`, and not a colon.",
        "Write `=` here.",
        colon.span,
    )


def _procedure_with_brackets(slip: Slip) -> Diagnostic | None:
    if slip.opener != "procedure" or slip.token.word != "(":
        return None
    return slip.say(
        "procedure-with-brackets",
        "A procedure has no brackets after its name.",
        "List its inputs under it, one a line:\n  procedure attack:\n    input bonus = 0",
    )


def _modifier(slip: Slip) -> Diagnostic | None:
    if slip.opener != "modifier":
        return None
    if slip.token.word in ("when", "if") and slip.accepts("COLON"):
        return slip.say(
            "modifier", "A modifier's condition goes at the end of its line.", _model("modifier")
        )
    if slip.before.word == ":":
        return slip.say(
            "modifier", "A modifier must say which value it changes.", _model("modifier")
        )
    return None


def _loops(slip: Slip) -> Diagnostic | None:
    if slip.opener == "repeat" and "times" not in slip.words and slip.token.word in (":", ""):
        return slip.say("loops", "The word `times` is missing here.", _model("repeat"))
    if slip.opener in ("for", "every") and slip.token.word in ("of", "=", "from"):
        return slip.say(
            "loops", f"Write `in` here, and not `{slip.token.word}`.", _model(slip.opener)
        )
    return None


def _example_lines(slip: Slip) -> Diagnostic | None:
    if slip.opener not in ("given", "rolled"):
        return None
    if slip.token.word == "=" and slip.near(-2).word == "and":
        return slip.say(
            "example-lines",
            "Settings are separated by commas, and not by `and`.",
            "Write `,` here.",
            slip.near(-2).span,
        )
    if slip.near(1).word == "=" and "=" in slip.words[: slip.position]:
        return slip.say(
            "example-lines",
            "A comma is missing here.",
            "Put one between each setting and the next.",
        )
    if slip.before.word == "," and slip.token.type == "NUMBER":
        hint = "For a list, write `[4, 5]`. For a decimal, write `4.5`."
        if slip.opener == "rolled":
            hint = "For a roll that is made several times, write `4 then 5`. For the dice of "
            hint += "`rolls`, write `[4, 5]`."
        return slip.say(
            "example-lines", "After a comma comes another name, and not a number.", hint
        )
    return None


def _require_without_message(slip: Slip) -> Diagnostic | None:
    if slip.opener != "require" or not slip.accepts("ELSE") or slip.token.word in ("=", ","):
        return None
    return slip.say(
        "require-without-message",
        "A `require` needs a message for when it refuses.",
        _model("require"),
    )


RECOGNISERS = (
    _unquoted_text,
    _name_left_out,
    _sort_left_out,
    _choice_members,
    _slot,
    _no_equals,
    _loose_end,
    _colon_for_equals,
    _procedure_with_brackets,
    _modifier,
    _loops,
    _example_lines,
    _require_without_message,
)
