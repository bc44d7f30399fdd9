"""Mistakes in the form of one sort of declaration or statement."""

from rulelang.diagnostics import Fix, Span, write
from rulelang.syntax.errors.site import ErrorSite, Guesses
from rulelang.syntax.errors.words import SLOTS, model
from rulelang.syntax.fixes import (
    Advice,
    across,
    end_of,
    error,
    new_line,
    start_of,
    take_out,
    write_word,
)
from rulelang.syntax.glossary import HEADINGS, SHAPES, TYPES
from rulelang.syntax.tokens import QUOTES

_NAMED = ("step", "modifier", "procedure", "kind", "choice", "table", *SLOTS)
_SORTS = {
    ("change", "file"): "`change option`, `change define` or `change armor`",
    ("remove", "file"): "`remove armor leather`",
    ("change", "procedure"): "`change step`, `change modifier` or `change input`",
    ("remove", "procedure"): "`remove step NAME` or `remove modifier NAME`",
}
_SEVERAL_NUMBERS = {
    "given": "A list has brackets, as in `[4, 5]`. A number has no comma, as in `4.5` or `1200`.",
    "rolled": "For one roll of several dice, give their total. For a line that runs several times, "
    "give each result, as in `4 then 5`. For `rolls`, give a list, as in `[4, 5]`.",
}


def _unquoted_text(site: ErrorSite) -> Guesses:
    headed = site.inside == "file" and site.words[0] in HEADINGS
    if headed and site.second in (":", "="):
        sign = site.at(1).span
        message = f"`{site.opener}` takes no `{sign.text}`."
        yield error("sign-after-heading", message, sign, take_out(sign))
        return
    wanted = site.before.word in ("example", "else") and site.accepts("TEXT")
    has_text = any(token.type == "TEXT" for token in site.line.tokens)
    if has_text or not (headed or (wanted and not site.accepts("NAME"))):
        return
    start, end, words = 1 if headed else site.position, len(site.words), site.words
    if site.opener == "example":
        ends = (
            n for n in range(end) if words[n] == ":" or words[n : n + 3] == ["as", "a", "fight"]
        )
        end = next(ends, end)
        end -= 2 * (site.at(end - 2).word == "of")
    elif not headed and "when" in words[start:]:
        end = words.index("when", start)
    advice: Advice = model(site.opener if site.inside == "file" else "require")
    if start < end and not site.has(*QUOTES, "\\"):
        text = across(site.at(start).span, site.at(end - 1).span)
        advice = write(text, f'"{" ".join(text.text.split())}"')
    message = "Some text in double quotes is needed here."
    yield error("unquoted-text", message, site.at(start).span, advice)


def _word_left_out(site: ErrorSite) -> Guesses:
    word, is_outer = site.words[0], site.inside in ("file", "procedure")
    if is_outer and word in _NAMED and site.home == site.inside and site.position <= 1:
        if site.position and site.token.type == "TEXT":
            message = f"This {word} needs a name, without quotes, before its description."
            yield site.say("missing-name", message, model(word))
        if site.second == ":":
            message = f"This {word} needs a name."
            yield error("missing-name", message, site.line.first.span, model(word))
    sorts = _SORTS.get((word, site.inside))
    if sorts and site.position <= 2 and site.opener not in SHAPES.keys() - {"remove"}:
        message = f"`{word}` needs both what sort of thing this is and its name."
        hint = f"Say the sort first, as in {sorts}."
        yield error("missing-sort", message, site.at(1).span, hint)


def _from_before(site: ErrorSite, offset: int = 0) -> Span:
    """A token with the space before it."""
    return across(end_of(site.near(offset - 1).span), site.near(offset).span)


def _choice(site: ErrorSite) -> Guesses:
    if "choice" not in (site.opener, site.inside):
        return
    is_after_name = site.opener == "choice" and site.position == 2
    if is_after_name and site.word == "=":
        fix = write(_from_before(site), ":", "Write {} in its place")
        yield site.say("equals-for-colon", "A choice takes a colon, and not `=`.", fix)
    elif is_after_name and not site.has(":"):
        yield site.colon_needed()
    elif site.token.type in ("NUMBER", "DICE"):
        hint = "For numbers, use a type such as `whole from 1 to 3`. For dice, use the type `dice`."
        yield site.say("member-not-a-name", "The members of a choice are names.", hint)
    elif site.token.type in ("TEXT", "LSQB") or site.before.type == "TEXT":
        marked = site.before if site.before.type == "TEXT" else site.token
        message = "The members of a choice have no quotes or brackets."
        yield error("member-not-a-name", message, marked.span, model("choice"))


def _type_and_value(site: ErrorSite) -> Guesses:
    is_slot, after = site.opener in SLOTS or site.inside == "kind", site.near(1).word
    if is_slot and site.word in ("from", "to") and after not in (":", "=", ""):
        hint = "The type comes first, then its bounds, then any value, as in:\n"
        hint += "  bonus: whole from 0 to 5 = 3"
        yield site.say("misplaced-bounds", "Bounds go straight after a type.", hint)
    if is_slot and site.word in TYPES and after != ":" and site.accepts("COLON"):
        yield site.colon_needed()
    is_value = site.token.type in ("NUMBER", "DICE", "YES", "NO", "LSQB")
    if is_value and site.accepts("EQUAL") and not site.accepts("PLUS"):
        name = site.before.span
        fix = write_word(end_of(name), "=", f"Put {{}} after `{name.brief}`")
        yield site.say("missing-equals", "An `=` is missing here.", fix)


def loose_end(site: ErrorSite) -> Guesses:
    last = site.line.tokens[-1]
    if site.before.type == "TEXT" and site.token.type in ("NAME", "NUMBER"):
        message = "These words come after the closing quote."
        hint = 'Move them inside the quotes, or start them with `#`. A quote within text is `\\"`.'
        yield error("words-after-text", message, across(site.span, last.span), hint)
    if site.at_end and last.word == ".":
        message = "A line doesn't end in a full stop."
        yield error("full-stop", message, last.span, take_out(last.span))
    is_last = site.token is last or site.near(1).type == "TEXT"
    if site.word == ":" and is_last and site.accepts("_NL"):
        message = "This line starts no block, so it takes no colon."
        yield site.say("extra-colon", message, take_out(site.span))


def colon_for_equals(site: ErrorSite) -> Guesses:
    colon = None
    if site.words[0] == "define" and site.has(":") and not site.has("="):
        colon = [token for token in site.line.tokens if token.word == ":"][-1]
    elif site.opener in ("given", "rolled", "chosen") or site.open_bracket is not None:
        colon = site.token if site.word == ":" and site.before.type in ("NAME", "ELSE") else None
    elif site.inside in ("entry", "step") and site.second == ":" and not site.has("="):
        colon = site.at(1)
    elif site.before.word == ":" and (site.opener in SLOTS or site.inside == "kind"):
        colon = site.before
    if not colon or site.opener in ("else", "stop") or (site.at_end and colon is site.before):
        return
    message = "A value is given with `=`, and not a colon."
    fix = write_word(colon.span, "=", "Write {} here")
    if colon is site.token:
        later = range(3, len(site.words) - site.position)
        colons = [n for n in later if (site.near(n - 2).word, site.near(n).word) == (",", ":")]
        more = [write_word(site.near(n).span, "=").edits[0] for n in colons]
        fix = Fix("Write `=` after each name", (*fix.edits, *more)) if more else fix
    yield error("colon-for-equals", message, colon.span, fix)


def _by_opener(site: ErrorSite) -> Guesses:
    """Mistakes that only one sort of line can have."""
    word, before, gap = site.word, site.before, end_of(site.before.span)
    advice: Advice
    match site.opener:
        case "extends" if word in (",", "and") and site.near(1).type == "TEXT":
            between = across(gap, start_of(site.near(1).span))
            advice = write(between, f"{new_line(gap)}extends ", "Start another line with `extends`")
            yield site.say("several-bases", "Each base has a line of its own.", advice)
        case "procedure" if word == "(":
            message = "A procedure has no brackets after its name."
            hint = "List its inputs under it, one a line, as in:\n  procedure attack:\n"
            yield site.say("procedure-with-brackets", message, hint + "    input bonus = 0")
        case "modifier" if word in ("when", "if") and site.accepts("COLON"):
            message = "A modifier's condition goes at the end of its line."
            yield site.say("condition-in-heading", message, model("modifier"))
        case "modifier" if before.word == ":":
            message = "A modifier must say which value it changes."
            yield site.say("modifier-without-target", message, model("modifier"))
        case "repeat" if word in (":", "") and not site.has("times"):
            advice = write(gap, " times", "Put {} after the count")
            if site.position == 1 or before.type not in ("NAME", "NUMBER", "RPAR", "RSQB"):
                advice = model("repeat")
            yield site.say("missing-times", "The word `times` is missing here.", advice)
        case "for" | "every" if word in ("of", "=", "from"):
            advice = write_word(site.span, "in", "Write {} in its place")
            yield site.say("missing-in", f"`{site.opener}` doesn't go with `{word}`.", advice)
        case "require" if site.accepts("ELSE") and word not in ("=", ","):
            message = "A `require` needs a message for when it refuses."
            if site.token.type == "TEXT":
                advice = write(gap, " else", "Put {} before the text")
                yield site.say("require-without-message", message, advice)
            elif site.at_end or not site.has("else"):
                yield site.say("require-without-message", message, model("require"))
        case "given" | "rolled" | "chosen" if word == "=" and site.near(-2).word == "and":
            message = "Settings are separated by commas, and not by `and`."
            advice = write(_from_before(site, -2), ",", "Write {} here")
            yield error("missing-comma", message, site.near(-2).span, advice)
        case "given" | "rolled" | "chosen" if (
            site.near(1).word == "=" and "=" in site.words[: site.position]
        ):
            advice = write(gap, ",", "Put {} between each setting and the next")
            yield site.say("missing-comma", "A comma is missing here.", advice)
        case "given" | "rolled" if before.word == "," and site.token.type == "NUMBER":
            message = "After a comma comes another name, and not a number."
            yield site.say("number-after-comma", message, _SEVERAL_NUMBERS[site.opener])


RECOGNISERS = (
    _unquoted_text,
    _word_left_out,
    _choice,
    _type_and_value,
    loose_end,
    colon_for_equals,
    _by_opener,
)
