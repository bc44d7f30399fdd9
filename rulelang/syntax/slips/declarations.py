"""Slips in the form of one sort of declaration or statement."""

from rulelang.diagnostics import Diagnostic, Fix, Span
from rulelang.syntax.advice import Advice, across, end_of, take_out, write, write_word
from rulelang.syntax.slips.slip import SHAPES, SLOTS, TYPES, Slip, model
from rulelang.syntax.tokens import HEADINGS


def _unquoted_text(slip: Slip) -> Diagnostic | None:
    headed = slip.inside == "file" and slip.words[0] in HEADINGS
    if headed and slip.second in (":", "="):
        sign = slip.at(1).span
        message = f"`{slip.opener}` takes no `{sign.text}`."
        return slip.say("sign-after-heading", message, take_out(sign), at=sign)
    wanted = slip.accepts("TEXT") and not slip.accepts("NAME")
    if not (headed or (wanted and slip.before.word in ("example", "else"))):
        return None
    if any(token.type == "TEXT" for token in slip.line.tokens):
        return None
    start, words = 1 if headed else slip.position, slip.words
    end = len(words)
    if slip.opener == "example":
        ends = (
            n for n in range(end) if words[n] == ":" or words[n : n + 3] == ["as", "a", "fight"]
        )
        end = next(ends, end)
        end -= 2 * (slip.at(end - 2).word == "of")
    elif not headed and "when" in words[start:]:
        end = words.index("when", start)
    advice: Advice = model(slip.opener if slip.inside == "file" else "require")
    if start < end and not {'"', "“", "”", "„", "\\"} & set(words):
        text = across(slip.at(start).span, slip.at(end - 1).span)
        advice = write(text, f'"{" ".join(text.text.split())}"')
    message = "Some text in double quotes is needed here."
    return slip.say("unquoted-text", message, advice, at=slip.at(start).span)


def _name_left_out(slip: Slip) -> Diagnostic | None:
    named = ("step", "modifier", "procedure", "kind", "choice", "table")
    if slip.words[0] not in (*named, *SLOTS) or slip.home != slip.inside or slip.position > 1:
        return None
    if slip.inside not in ("file", "procedure"):
        return None
    if slip.position and slip.token.type == "TEXT":
        message = f"This {slip.opener} needs a name, without quotes, before its description."
        return slip.say("missing-name", message, model(slip.opener))
    if slip.second != ":":
        return None
    message = f"This {slip.opener} needs a name."
    return slip.say("missing-name", message, model(slip.opener), at=slip.line.first.span)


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
        "missing-sort",
        f"`{word}` needs both what sort of thing this is and its name.",
        f"Say the sort first, as in {sorts}.",
        at=slip.at(1).span,
    )


def _from_before(slip: Slip, offset: int = 0) -> Span:
    """A token with the space before it."""
    return across(end_of(slip.near(offset - 1).span), slip.near(offset).span)


def _choice_members(slip: Slip) -> Diagnostic | None:
    if "choice" not in (slip.opener, slip.inside):
        return None
    if slip.opener == "choice" and slip.position == 2:
        if slip.token.word == "=":
            fix = write(_from_before(slip), ":", "Write {} in its place")
            return slip.say("equals-for-colon", "A choice takes a colon, and not `=`.", fix)
        if ":" not in slip.words:
            return slip.colon_needed()
    if slip.token.type in ("NUMBER", "DICE"):
        return slip.say(
            "member-not-a-name",
            "The members of a choice are names.",
            "For numbers, use a type such as `whole from 1 to 3`. For dice, use the type `dice`.",
        )
    if slip.token.type in ("TEXT", "LSQB") or slip.before.type == "TEXT":
        marked = slip.before if slip.before.type == "TEXT" else slip.token
        message = "The members of a choice have no quotes or brackets."
        return slip.say("member-not-a-name", message, model("choice"), at=marked.span)
    return None


def _slot(slip: Slip) -> Diagnostic | None:
    if slip.opener not in SLOTS and slip.inside != "kind":
        return None
    if slip.token.word in ("from", "to") and slip.near(1).word not in (":", "=", ""):
        return slip.say(
            "misplaced-bounds",
            "Bounds go straight after a type.",
            "The type comes first, then its bounds, then any value, as in:\n"
            "  bonus: whole from 0 to 5 = 3",
        )
    is_type = slip.token.word in TYPES and slip.near(1).word != ":"
    return slip.colon_needed() if is_type and slip.accepts("COLON") else None


def _no_equals(slip: Slip) -> Diagnostic | None:
    if slip.token.type not in ("NUMBER", "DICE", "YES", "NO", "LSQB"):
        return None
    if not slip.accepts("EQUAL") or slip.accepts("PLUS"):
        return None
    name = slip.before.span
    fix = write_word(end_of(name), "=", f"Put {{}} after `{name.brief}`")
    return slip.say("missing-equals", "An `=` is missing here.", fix)


def loose_end(slip: Slip) -> Diagnostic | None:
    last = slip.line.tokens[-1]
    if slip.before.type == "TEXT" and slip.token.type in ("NAME", "NUMBER"):
        return slip.say(
            "words-after-text",
            "These words come after the closing quote.",
            'Move them inside the quotes, or start them with `#`. A quote within text is `\\"`.',
            at=across(slip.token.span, last.span),
        )
    if slip.at_end and last.word == ".":
        message = "A line doesn't end in a full stop."
        return slip.say("full-stop", message, take_out(last.span), at=last.span)
    is_last = slip.token is last or slip.near(1).type == "TEXT"
    if slip.token.word == ":" and is_last and slip.accepts("_NL"):
        message = "This line starts no block, so it takes no colon."
        return slip.say("extra-colon", message, take_out(slip.token.span))
    return None


def colon_for_equals(slip: Slip) -> Diagnostic | None:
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
    message = "A value is given with `=`, and not a colon."
    fix = write_word(colon.span, "=", "Write {} here")
    if colon is slip.token:
        later = range(3, len(slip.words) - slip.position)
        colons = [n for n in later if (slip.near(n - 2).word, slip.near(n).word) == (",", ":")]
        more = [write_word(slip.near(n).span, "=").edits[0] for n in colons]
        fix = Fix("Write `=` after each name", (*fix.edits, *more)) if more else fix
    return slip.say("colon-for-equals", message, fix, at=colon.span)


def _procedure_with_brackets(slip: Slip) -> Diagnostic | None:
    if slip.opener != "procedure" or slip.token.word != "(":
        return None
    return slip.say(
        "procedure-with-brackets",
        "A procedure has no brackets after its name.",
        "List its inputs under it, one a line, as in:\n  procedure attack:\n    input bonus = 0",
    )


def _modifier(slip: Slip) -> Diagnostic | None:
    if slip.opener != "modifier":
        return None
    if slip.token.word in ("when", "if") and slip.accepts("COLON"):
        message = "A modifier's condition goes at the end of its line."
        return slip.say("condition-in-heading", message, model("modifier"))
    if slip.before.word == ":":
        message = "A modifier must say which value it changes."
        return slip.say("modifier-without-target", message, model("modifier"))
    return None


def _loops(slip: Slip) -> Diagnostic | None:
    word = slip.token.word
    if slip.opener == "repeat" and "times" not in slip.words and word in (":", ""):
        advice: Advice = write(end_of(slip.before.span), " times", "Put {} after the count")
        if slip.position == 1 or slip.before.type not in ("NAME", "NUMBER", "RPAR", "RSQB"):
            advice = model("repeat")
        return slip.say("missing-times", "The word `times` is missing here.", advice)
    if slip.opener in ("for", "every") and word in ("of", "=", "from"):
        fix = write_word(slip.token.span, "in", "Write {} in its place")
        return slip.say("missing-in", f"`{slip.opener}` doesn't go with `{word}`.", fix)
    return None


def _example_lines(slip: Slip) -> Diagnostic | None:
    if slip.opener not in ("given", "rolled"):
        return None
    if slip.token.word == "=" and slip.near(-2).word == "and":
        message = "Settings are separated by commas, and not by `and`."
        fix = write(_from_before(slip, -2), ",", "Write {} here")
        return slip.say("missing-comma", message, fix, at=slip.near(-2).span)
    if slip.near(1).word == "=" and "=" in slip.words[: slip.position]:
        fix = write(end_of(slip.before.span), ",", "Put {} between each setting and the next")
        return slip.say("missing-comma", "A comma is missing here.", fix)
    if slip.before.word == "," and slip.token.type == "NUMBER":
        hint = "A list has brackets, as in `[4, 5]`. A number has no comma, as in `4.5` or `1200`."
        if slip.opener == "rolled":
            hint = "For one roll of several dice, give their total. For a line that runs several "
            hint += "times, give each result, as in `4 then 5`. For `rolls`, give a list, as in "
            hint += "`[4, 5]`."
        message = "After a comma comes another name, and not a number."
        return slip.say("number-after-comma", message, hint)
    return None


def _require_without_message(slip: Slip) -> Diagnostic | None:
    if slip.opener != "require" or not slip.accepts("ELSE") or slip.token.word in ("=", ","):
        return None
    advice: Advice = model("require")
    if slip.token.type == "TEXT":
        advice = write(end_of(slip.before.span), " else", "Put {} before the text")
    elif not slip.at_end and "else" in slip.words:
        return None
    message = "A `require` needs a message for when it refuses."
    return slip.say("require-without-message", message, advice)


RECOGNISERS = (
    _unquoted_text,
    _name_left_out,
    _sort_left_out,
    _choice_members,
    _slot,
    _no_equals,
    loose_end,
    colon_for_equals,
    _procedure_with_brackets,
    _modifier,
    _loops,
    _example_lines,
    _require_without_message,
)
