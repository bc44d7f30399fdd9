"""Slips within one word, number or sign."""

import re
import unicodedata
from itertools import takewhile

from rulelang.diagnostics import Diagnostic, Span
from rulelang.names import shorten
from rulelang.syntax.layout import Line
from rulelang.syntax.slips.slip import SLOTS, TYPES, Slip, across, touch
from rulelang.syntax.tokens import ASSIGNMENTS, RESERVED, Token

#: The words that come just before a new name, and those that may follow one.
_NAMING = ("step", "modifier", "procedure", "kind", "choice", "define", *SLOTS)
_AFTER_A_NAME = ("before", "after", "as", "when", "if", "is", "from", "per", *TYPES)
_NO_POWERS = "There is no power sign. Multiply instead, as in `x * x`."
_BORROWED_SIGNS = {
    "&": "Write `and`.",
    "!": "Write `not`. To ask whether two things differ, write `!=`.",
    "%": "A percentage is written `50%`. For a remainder, write `mod(a, b)`.",
    "^": _NO_POWERS,
    ";": "Put each statement on a line of its own, with no `;`. Between values, use commas.",
    "{": "A block is a colon and then indented lines. A list is written `[1, 2]`.",
    "}": "A block ends where its indentation does, so leave this out.",
    "?": "Write `if condition then this else that`.",
    "'": 'Text goes in double quotes, "like this".',
    "\x00": "The file may have been saved as UTF-16. Save it as UTF-8.",
}
_BORROWED_PAIRS = {
    "=>": "Write `>=`.",
    "=<": "Write `<=`.",
    "<>": "Write `!=`, or `is not`.",
    "===": "Write `==`.",
    "!==": "Write `!=`.",
    ":=": "Write `=`.",
    "&&": "Write `and`.",
    "**": _NO_POWERS,
    "//": "A comment starts with `#`. To divide and round, write `round_down(a / b)`.",
    "/*": "A comment starts with `#`.",
    "/=": "Say how to round, as in `damage = round_down(damage / 2)`.",
    "++": "To add one, write `+= 1`.",
    "--": "To take one away, write `-= 1`. A comment starts with `#`.",
}


def backward_change(line: Line) -> Diagnostic | None:
    """`hp =- 2` would set `hp` to -2."""
    for equals, sign, value in zip(line.tokens, line.tokens[1:], line.tokens[2:], strict=False):
        is_pair = equals.word == "=" and sign.word in ("+", "-") and touch(equals, sign)
        if is_pair and not touch(sign, value):
            return Diagnostic(
                "backward-change",
                f"`={sign.word}` has its signs the wrong way round.",
                across(equals, sign),
                f"To {'add to' if sign.word == '+' else 'take from'} a value, write "
                f"`{sign.word}=`. To set it afresh, put a space after the `=`.",
            )
    return None


def _borrowed_operator(slip: Slip) -> Diagnostic | None:
    for offset in (-1, 0, -2):
        first, second = slip.near(offset), slip.near(offset + 1)
        if touch(first, second) and (hint := _BORROWED_PAIRS.get(first.word + second.word)):
            span = across(first, second)
            return slip.say("borrowed-operator", f"`{span.text}` has no meaning here.", hint, span)
    return None


def _dotted_range(slip: Slip) -> Diagnostic | None:
    if slip.before.word != "." or not slip.token.word.startswith("."):
        return None
    dot = slip.before.span
    return slip.say(
        "dotted-range",
        "A range is written with `to`.",
        "Write it like this: `1 to 6`.",
        Span(dot.source, dot.start, slip.token.span.start + 1),
    )


def _stray_sign(slip: Slip) -> Diagnostic | None:
    sign = slip.token.word
    if slip.token.type != "STRAY":
        return None
    if sign in '"“”„':
        return slip.say(
            "stray-sign", "This text has no closing quote.", 'End it with a `"` on the same line.'
        )
    hint = _BORROWED_SIGNS.get("'" if sign in "‘’`«»" else sign)
    if sign == ";" and slip.line.block and slip.accepts("COLON"):
        hint = "Write a colon, `:`, in its place."
    elif sign in "'’" and slip.before.type == "NAME" and touch(slip.before, slip.token):
        hint = "To read a field, write a dot, as in `armor.soak`. Outside a table, leave the "
        hint += "apostrophes out of names."
    elif (plain := unicodedata.normalize("NFKC", sign)) != sign and plain.isascii():
        hint = f"Write the plain `{plain}`."
    shown = f"`{sign}`" if sign.isprintable() else f"The invisible character U+{ord(sign):04X}"
    return slip.say(
        "stray-sign",
        f"{shown} has no meaning here.",
        hint or "Take it out, or put it inside quoted text.",
    )


def _number_run_into_letters(slip: Slip) -> Diagnostic | None:
    if slip.token.type != "NUMBER_AND_LETTERS":
        return None
    word, typed = slip.token.word, slip.token.span.brief
    count, rest = re.split(r"(?<=[0-9])(?=[^0-9])", word, maxsplit=1)
    if rest == "d":
        hint = f"Give the number of sides, as in `{count}d6`."
        if slip.near(1).word == "(":
            hint += " Keep what is in the brackets, such as an armor divisor, as a separate value."
        return slip.say(
            "number-run-into-letters", f"`{typed}` doesn't say which dice to roll.", hint
        )
    if re.fullmatch(r"[wtkкд][0-9]+", rest):
        return slip.say(
            "number-run-into-letters",
            "Dice are written with a `d`.",
            f"Write `{count}d{rest[1:]}`.",
        )
    if re.match(r"d[0-9]", rest):
        return slip.say(
            "number-run-into-letters",
            f"I can't read the dice `{typed}`.",
            "Dice look like `2d6`, `2d6 * 10`, `4d6kh3` (keep the highest 3), `2d20kl1`, `4d6dl1` "
            "(drop the lowest) or `d6!` (exploding). For more, there are `reroll` and `successes`.",
        )
    if not rest[0].isalpha():
        return slip.say(
            "number-run-into-letters",
            f"I can't read the number `{typed}`.",
            "Write only digits, or for a fraction, `2.5` or `5/2`.",
        )
    if slip.feeder and not slip.accepts("NUMBER"):
        return slip.say(
            "number-run-into-letters",
            "A name can't start with a digit.",
            "Spell the number out, or put it last.",
        )
    return slip.say(
        "number-run-into-letters",
        f"`{typed}` runs a number into a word.",
        f"Numbers have no units, so write only the number. To multiply, write `{count} * ...`.",
    )


def _wants_name(slip: Slip) -> bool:
    return slip.accepts("NAME") and not slip.accepts("NUMBER")


def _block_after_colon(slip: Slip) -> Diagnostic | None:
    if slip.token.word not in ("if", "for") or slip.before.word != ":" or slip.opener == "choice":
        return None
    return slip.say(
        "block-after-colon",
        f"`{slip.token.word}` starts a block, so it needs a line of its own.",
        "Move it to the next line, indented. For a condition on one line, end it with `when`.",
    )


def _name_with_spaces(slip: Slip) -> Diagnostic | None:
    """As in `step to hit:`. Two plain words may lack a comma or a sign, so those are left out."""
    start = 0
    if slip.opener in _NAMING and slip.inside in ("file", "procedure"):
        start = slip.words.index(slip.opener) + 1
    elif slip.inside not in ("step", "kind", "entry") or "to" not in slip.words[:2]:
        return None
    name = list(takewhile(_could_be_in_name, slip.line.tokens[start:]))
    words, after = [token.word for token in name], slip.near(start + len(name) - slip.position)
    if len(words) < (3 if RESERVED.isdisjoint(words) else 2) or slip.position >= start + len(name):
        return None
    if after.word not in (":", "(", "before", "after", "as", *ASSIGNMENTS) and after.type != "TEXT":
        return None
    return slip.say(
        "name-with-spaces",
        "A name can't have spaces in it.",
        f"Join its words: `{shorten('_'.join(words))}`.",
        across(name[0], name[-1]),
    )


def _could_be_in_name(token: Token) -> bool:
    return token.word.isidentifier() and token.word not in _AFTER_A_NAME


def _reserved_word(slip: Slip) -> Diagnostic | None:
    named = slip.line.first.word in RESERVED and slip.second in ASSIGNMENTS
    starts_line = not slip.position and slip.inside != "choice"
    is_field = slip.second == ":" and slip.inside == "kind"
    declared = slip.token.word in RESERVED and _wants_name(slip) and (not starts_line or is_field)
    if not named and not declared:
        return None
    token = slip.line.first if named else slip.token
    hint = f"Choose another name, such as `{token.word}_value`."
    if not named and slip.inside == "file" and slip.opener not in ("choice", "option", "define"):
        hint = "Choose another name, or join its words with `_`."
    elif token.word in ("yes", "no") and "choice" in (slip.opener, slip.inside):
        hint = "Choose another name, such as `none`. For a plain yes or no, use the type `flag`."
    return slip.say(
        "reserved-word",
        f"`{token.word}` is a reserved word, so it can't be a name.",
        hint,
        token.span,
    )


def _dice_for_name(slip: Slip) -> Diagnostic | None:
    if slip.token.type != "DICE" or not _wants_name(slip) or slip.before.word == ":":
        return None
    if not slip.position and slip.second not in ("=", ":"):
        return None
    dice = slip.token.span.brief
    hint = "Choose another, such as `attack_roll`."
    if slip.opener == "rolled":
        hint = f"Name the value that the roll sets. For `damage = roll({dice})`, write "
        hint += "`rolled damage = ...`."
    return slip.say("dice-for-name", f"`{dice}` means dice, so it can't be a name.", hint)


RECOGNISERS = (
    _borrowed_operator,
    _dotted_range,
    _stray_sign,
    _number_run_into_letters,
    _block_after_colon,
    _name_with_spaces,
    _reserved_word,
    _dice_for_name,
)
