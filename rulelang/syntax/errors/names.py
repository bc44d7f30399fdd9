"""Words that can't be names."""

import re
from itertools import groupby, takewhile

from rulelang.diagnostics import Edit, Fix, write
from rulelang.names import is_name, is_plain_name
from rulelang.syntax.errors.site import ErrorSite, Guesses
from rulelang.syntax.errors.words import SLOTS
from rulelang.syntax.fixes import across, error, typed_name
from rulelang.syntax.glossary import SHAPES, TYPES
from rulelang.syntax.tokens import ASSIGNMENTS, RESERVED, Token

#: The words that come just before a new name, and those that may follow one.
_NAMING = ("step", "modifier", "procedure", "kind", "choice", "define", *SLOTS)
_AFTER_A_NAME = ("before", "after", "as", "when", "if", "is", "from", "per", *TYPES)


def _name_with_spaces(site: ErrorSite) -> Guesses:
    """As in `step to hit:`. Two plain words may lack a comma or a sign, so those are left out."""
    start = 0
    if site.opener in _NAMING and site.inside in ("file", "procedure"):
        start = site.words.index(site.opener) + 1
    elif site.inside not in ("step", "kind", "entry") or "to" not in site.words[:2]:
        return
    name = list(takewhile(_could_be_in_name, site.line.tokens[start:]))
    words, after = [token.word for token in name], site.at(start + len(name))
    if len(words) < (3 if RESERVED.isdisjoint(words) else 2) or site.position >= start + len(name):
        return
    if after.word not in (":", "(", "before", "after", "as", *ASSIGNMENTS) and after.type != "TEXT":
        return
    span = across(name[0].span, name[-1].span)
    fix = write(span, "_".join(words), "Join its words: {}")
    yield error("name-with-spaces", "A name can't have spaces in it.", span, fix)


def signed_name(site: ErrorSite) -> Guesses:
    """As in `armor Chain +1:`, or among a choice's members."""
    if site.token.type == "QUOTED_NAME":
        hint = "Any other name is one word, with `_` in place of spaces."
        yield site.say("quoted-name", "Only an entry or a member has a name in backticks.", hint)
    if site.word == "`" and site.words.count("`") == 1:
        yield site.say(
            "unclosed-name", "This backtick has no partner.", "End the name with another."
        )
    is_choice = "choice" in (site.opener, site.inside)
    is_entry = site.inside == "file" and (site.opener not in SHAPES or site.opener == "remove")
    start = site.words.index(":") + 1 if site.opener == "choice" and site.has(":") else 0
    if is_entry and (site.has(":", "like") or site.opener == "remove") and not site.has("="):
        start, ends = site.words.index(site.opener) + 1 + (site.opener == "remove"), (":", "like")
    elif is_choice and (start or site.inside == "choice"):
        ends = (":", ",")
    else:
        return
    names = [
        across(run[0].span, run[-1].span)
        for is_end, tokens in groupby(
            site.line.tokens[start:], lambda t: t.word in ends or t.type in ("TEXT", "ROW")
        )
        if not is_end and (run := list(tokens))[1:]
    ]
    signed = [span for span in names if is_name(span.text) and not is_plain_name(span.text)]
    for span in signed:
        if span.start <= site.span.start < span.end and not re.search("[;/]", span.text):
            edits = tuple(
                Edit(each, typed_name(each.text)) for each in (names if is_choice else signed)
            )
            fix = Fix("Put it between backticks", edits)
            yield error("name-with-signs", "Outside a table, this name needs quoting.", span, fix)


def _could_be_in_name(token: Token) -> bool:
    return token.word.isidentifier() and token.word not in _AFTER_A_NAME


def _reserved_word(site: ErrorSite) -> Guesses:
    named = site.line.first.word in RESERVED and site.second in ASSIGNMENTS
    starts_line = not site.position and site.inside != "choice"
    is_field = site.second == ":" and site.inside == "kind"
    declared = site.word in RESERVED and site.wants_name and (not starts_line or is_field)
    if not named and not declared:
        return
    token = site.line.first if named else site.token
    hint = f"Choose another name, such as `{token.word}_value`."
    if not named and site.inside == "file" and site.opener not in ("choice", "option", "define"):
        hint = "Choose another name, or join its words with `_`."
    elif token.word in ("yes", "no") and "choice" in (site.opener, site.inside):
        hint = "Choose another name, such as `none`. For a plain yes or no, use the type `flag`."
    message = f"`{token.word}` is a reserved word, so it can't be a name."
    yield error("reserved-word", message, token.span, hint)


def _dice_for_name(site: ErrorSite) -> Guesses:
    is_naming = site.before.word != ":" if site.position else site.second in ("=", ":")
    if site.token.type == "DICE" and site.wants_name and is_naming:
        dice, hint = site.span.brief, "Choose another, such as `attack_roll`."
        if site.opener == "rolled":
            hint = f"Name the value that the roll sets. For `damage = roll({dice})`, write "
            hint += "`rolled damage = ...`."
        yield site.say("dice-for-name", f"`{dice}` means dice, so it can't be a name.", hint)


RECOGNISERS = (_name_with_spaces, _reserved_word, _dice_for_name)
