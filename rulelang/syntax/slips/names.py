"""Words that can't be names."""

from itertools import takewhile

from rulelang.diagnostics import Diagnostic
from rulelang.syntax.advice import across, write
from rulelang.syntax.slips.slip import SLOTS, TYPES, Slip
from rulelang.syntax.tokens import ASSIGNMENTS, RESERVED, Token

#: The words that come just before a new name, and those that may follow one.
_NAMING = ("step", "modifier", "procedure", "kind", "choice", "define", *SLOTS)
_AFTER_A_NAME = ("before", "after", "as", "when", "if", "is", "from", "per", *TYPES)


def _name_with_spaces(slip: Slip) -> Diagnostic | None:
    """As in `step to hit:`. Two plain words may lack a comma or a sign, so those are left out."""
    start = 0
    if slip.opener in _NAMING and slip.inside in ("file", "procedure"):
        start = slip.words.index(slip.opener) + 1
    elif slip.inside not in ("step", "kind", "entry") or "to" not in slip.words[:2]:
        return None
    name = list(takewhile(_could_be_in_name, slip.line.tokens[start:]))
    words, after = [token.word for token in name], slip.at(start + len(name))
    if len(words) < (3 if RESERVED.isdisjoint(words) else 2) or slip.position >= start + len(name):
        return None
    if after.word not in (":", "(", "before", "after", "as", *ASSIGNMENTS) and after.type != "TEXT":
        return None
    span = across(name[0].span, name[-1].span)
    fix = write(span, "_".join(words), "Join its words: {}")
    return slip.say("name-with-spaces", "A name can't have spaces in it.", fix, at=span)


def _could_be_in_name(token: Token) -> bool:
    return token.word.isidentifier() and token.word not in _AFTER_A_NAME


def _reserved_word(slip: Slip) -> Diagnostic | None:
    named = slip.line.first.word in RESERVED and slip.second in ASSIGNMENTS
    starts_line = not slip.position and slip.inside != "choice"
    is_field = slip.second == ":" and slip.inside == "kind"
    declared = slip.token.word in RESERVED and slip.wants_name and (not starts_line or is_field)
    if not named and not declared:
        return None
    token = slip.line.first if named else slip.token
    hint = f"Choose another name, such as `{token.word}_value`."
    if not named and slip.inside == "file" and slip.opener not in ("choice", "option", "define"):
        hint = "Choose another name, or join its words with `_`."
    elif token.word in ("yes", "no") and "choice" in (slip.opener, slip.inside):
        hint = "Choose another name, such as `none`. For a plain yes or no, use the type `flag`."
    message = f"`{token.word}` is a reserved word, so it can't be a name."
    return slip.say("reserved-word", message, hint, at=token.span)


def _dice_for_name(slip: Slip) -> Diagnostic | None:
    if slip.token.type != "DICE" or not slip.wants_name or slip.before.word == ":":
        return None
    if not slip.position and slip.second not in ("=", ":"):
        return None
    dice = slip.token.span.brief
    hint = "Choose another, such as `attack_roll`."
    if slip.opener == "rolled":
        hint = f"Name the value that the roll sets. For `damage = roll({dice})`, write "
        hint += "`rolled damage = ...`."
    return slip.say("dice-for-name", f"`{dice}` means dice, so it can't be a name.", hint)


RECOGNISERS = (_name_with_spaces, _reserved_word, _dice_for_name)
