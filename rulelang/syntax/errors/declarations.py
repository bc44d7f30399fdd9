"""Mistakes in the form of one sort of declaration or statement."""

from rulelang.diagnostics import Diagnostic, Fix, Span, write
from rulelang.syntax.errors.site import SHAPES, SLOTS, TYPES, ErrorSite, model
from rulelang.syntax.fixes import Advice, across, end_of, take_out, write_word
from rulelang.syntax.tokens import HEADINGS


def _unquoted_text(site: ErrorSite) -> Diagnostic | None:
    headed = site.inside == "file" and site.words[0] in HEADINGS
    if headed and site.second in (":", "="):
        sign = site.at(1).span
        message = f"`{site.opener}` takes no `{sign.text}`."
        return site.say("sign-after-heading", message, take_out(sign), at=sign)
    wanted = site.accepts("TEXT") and not site.accepts("NAME")
    if not (headed or (wanted and site.before.word in ("example", "else"))):
        return None
    if any(token.type == "TEXT" for token in site.line.tokens):
        return None
    start, words = 1 if headed else site.position, site.words
    end = len(words)
    if site.opener == "example":
        ends = (
            n for n in range(end) if words[n] == ":" or words[n : n + 3] == ["as", "a", "fight"]
        )
        end = next(ends, end)
        end -= 2 * (site.at(end - 2).word == "of")
    elif not headed and "when" in words[start:]:
        end = words.index("when", start)
    advice: Advice = model(site.opener if site.inside == "file" else "require")
    if start < end and not {'"', "“", "”", "„", "\\"} & set(words):
        text = across(site.at(start).span, site.at(end - 1).span)
        advice = write(text, f'"{" ".join(text.text.split())}"')
    message = "Some text in double quotes is needed here."
    return site.say("unquoted-text", message, advice, at=site.at(start).span)


def _name_left_out(site: ErrorSite) -> Diagnostic | None:
    named = ("step", "modifier", "procedure", "kind", "choice", "table")
    if site.words[0] not in (*named, *SLOTS) or site.home != site.inside or site.position > 1:
        return None
    if site.inside not in ("file", "procedure"):
        return None
    if site.position and site.token.type == "TEXT":
        message = f"This {site.opener} needs a name, without quotes, before its description."
        return site.say("missing-name", message, model(site.opener))
    if site.second != ":":
        return None
    message = f"This {site.opener} needs a name."
    return site.say("missing-name", message, model(site.opener), at=site.line.first.span)


def _sort_left_out(site: ErrorSite) -> Diagnostic | None:
    word = site.words[0]
    if word not in ("change", "remove") or site.opener in SHAPES.keys() - {"remove"}:
        return None
    if site.position > 2 or site.inside not in ("file", "procedure"):
        return None
    sorts = {
        ("change", "file"): "`change option`, `change define` or `change armor`",
        ("remove", "file"): "`remove armor leather`",
        ("change", "procedure"): "`change step`, `change modifier` or `change input`",
        ("remove", "procedure"): "`remove step NAME` or `remove modifier NAME`",
    }[word, site.inside]
    return site.say(
        "missing-sort",
        f"`{word}` needs both what sort of thing this is and its name.",
        f"Say the sort first, as in {sorts}.",
        at=site.at(1).span,
    )


def _from_before(site: ErrorSite, offset: int = 0) -> Span:
    """A token with the space before it."""
    return across(end_of(site.near(offset - 1).span), site.near(offset).span)


def _choice_members(site: ErrorSite) -> Diagnostic | None:
    if "choice" not in (site.opener, site.inside):
        return None
    if site.opener == "choice" and site.position == 2:
        if site.token.word == "=":
            fix = write(_from_before(site), ":", "Write {} in its place")
            return site.say("equals-for-colon", "A choice takes a colon, and not `=`.", fix)
        if ":" not in site.words:
            return site.colon_needed()
    if site.token.type in ("NUMBER", "DICE"):
        return site.say(
            "member-not-a-name",
            "The members of a choice are names.",
            "For numbers, use a type such as `whole from 1 to 3`. For dice, use the type `dice`.",
        )
    if site.token.type in ("TEXT", "LSQB") or site.before.type == "TEXT":
        marked = site.before if site.before.type == "TEXT" else site.token
        message = "The members of a choice have no quotes or brackets."
        return site.say("member-not-a-name", message, model("choice"), at=marked.span)
    return None


def _slot(site: ErrorSite) -> Diagnostic | None:
    if site.opener not in SLOTS and site.inside != "kind":
        return None
    if site.token.word in ("from", "to") and site.near(1).word not in (":", "=", ""):
        return site.say(
            "misplaced-bounds",
            "Bounds go straight after a type.",
            "The type comes first, then its bounds, then any value, as in:\n"
            "  bonus: whole from 0 to 5 = 3",
        )
    is_type = site.token.word in TYPES and site.near(1).word != ":"
    return site.colon_needed() if is_type and site.accepts("COLON") else None


def _no_equals(site: ErrorSite) -> Diagnostic | None:
    if site.token.type not in ("NUMBER", "DICE", "YES", "NO", "LSQB"):
        return None
    if not site.accepts("EQUAL") or site.accepts("PLUS"):
        return None
    name = site.before.span
    fix = write_word(end_of(name), "=", f"Put {{}} after `{name.brief}`")
    return site.say("missing-equals", "An `=` is missing here.", fix)


def loose_end(site: ErrorSite) -> Diagnostic | None:
    last = site.line.tokens[-1]
    if site.before.type == "TEXT" and site.token.type in ("NAME", "NUMBER"):
        return site.say(
            "words-after-text",
            "These words come after the closing quote.",
            'Move them inside the quotes, or start them with `#`. A quote within text is `\\"`.',
            at=across(site.token.span, last.span),
        )
    if site.at_end and last.word == ".":
        message = "A line doesn't end in a full stop."
        return site.say("full-stop", message, take_out(last.span), at=last.span)
    is_last = site.token is last or site.near(1).type == "TEXT"
    if site.token.word == ":" and is_last and site.accepts("_NL"):
        message = "This line starts no block, so it takes no colon."
        return site.say("extra-colon", message, take_out(site.token.span))
    return None


def colon_for_equals(site: ErrorSite) -> Diagnostic | None:
    if site.words[0] == "define" and "=" not in site.words and ":" in site.words:
        colon = site.line.tokens[len(site.words) - 1 - site.words[::-1].index(":")]
    elif site.opener in ("given", "rolled") or site.open_bracket is not None:
        if site.token.word != ":" or site.before.type != "NAME":
            return None
        colon = site.token
    elif site.inside in ("entry", "step") and site.second == ":" and "=" not in site.words:
        colon = site.line.tokens[1]
    elif site.before.word == ":" and (site.opener in SLOTS or site.inside == "kind"):
        colon = site.before
    else:
        return None
    if site.opener in ("else", "stop") or (site.at_end and colon is site.before):
        return None
    message = "A value is given with `=`, and not a colon."
    fix = write_word(colon.span, "=", "Write {} here")
    if colon is site.token:
        later = range(3, len(site.words) - site.position)
        colons = [n for n in later if (site.near(n - 2).word, site.near(n).word) == (",", ":")]
        more = [write_word(site.near(n).span, "=").edits[0] for n in colons]
        fix = Fix("Write `=` after each name", (*fix.edits, *more)) if more else fix
    return site.say("colon-for-equals", message, fix, at=colon.span)


def _procedure_with_brackets(site: ErrorSite) -> Diagnostic | None:
    if site.opener != "procedure" or site.token.word != "(":
        return None
    return site.say(
        "procedure-with-brackets",
        "A procedure has no brackets after its name.",
        "List its inputs under it, one a line, as in:\n  procedure attack:\n    input bonus = 0",
    )


def _modifier(site: ErrorSite) -> Diagnostic | None:
    if site.opener != "modifier":
        return None
    if site.token.word in ("when", "if") and site.accepts("COLON"):
        message = "A modifier's condition goes at the end of its line."
        return site.say("condition-in-heading", message, model("modifier"))
    if site.before.word == ":":
        message = "A modifier must say which value it changes."
        return site.say("modifier-without-target", message, model("modifier"))
    return None


def _loops(site: ErrorSite) -> Diagnostic | None:
    word = site.token.word
    if site.opener == "repeat" and "times" not in site.words and word in (":", ""):
        advice: Advice = write(end_of(site.before.span), " times", "Put {} after the count")
        if site.position == 1 or site.before.type not in ("NAME", "NUMBER", "RPAR", "RSQB"):
            advice = model("repeat")
        return site.say("missing-times", "The word `times` is missing here.", advice)
    if site.opener in ("for", "every") and word in ("of", "=", "from"):
        fix = write_word(site.token.span, "in", "Write {} in its place")
        return site.say("missing-in", f"`{site.opener}` doesn't go with `{word}`.", fix)
    return None


def _example_lines(site: ErrorSite) -> Diagnostic | None:
    if site.opener not in ("given", "rolled"):
        return None
    if site.token.word == "=" and site.near(-2).word == "and":
        message = "Settings are separated by commas, and not by `and`."
        fix = write(_from_before(site, -2), ",", "Write {} here")
        return site.say("missing-comma", message, fix, at=site.near(-2).span)
    if site.near(1).word == "=" and "=" in site.words[: site.position]:
        fix = write(end_of(site.before.span), ",", "Put {} between each setting and the next")
        return site.say("missing-comma", "A comma is missing here.", fix)
    if site.before.word == "," and site.token.type == "NUMBER":
        hint = "A list has brackets, as in `[4, 5]`. A number has no comma, as in `4.5` or `1200`."
        if site.opener == "rolled":
            hint = "For one roll of several dice, give their total. For a line that runs several "
            hint += "times, give each result, as in `4 then 5`. For `rolls`, give a list, as in "
            hint += "`[4, 5]`."
        message = "After a comma comes another name, and not a number."
        return site.say("number-after-comma", message, hint)
    return None


def _require_without_message(site: ErrorSite) -> Diagnostic | None:
    if site.opener != "require" or not site.accepts("ELSE") or site.token.word in ("=", ","):
        return None
    advice: Advice = model("require")
    if site.token.type == "TEXT":
        advice = write(end_of(site.before.span), " else", "Put {} before the text")
    elif not site.at_end and "else" in site.words:
        return None
    message = "A `require` needs a message for when it refuses."
    return site.say("require-without-message", message, advice)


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
