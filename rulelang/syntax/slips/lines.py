"""Slips in how a line starts, and in which block it stands."""

from rulelang.diagnostics import Diagnostic
from rulelang.names import listing, nearest
from rulelang.syntax.slips.slip import OPERATORS, SHAPES, SLOTS, STARTERS, Slip, touch
from rulelang.syntax.tokens import ASSIGNMENTS, HEADINGS

_HOMES = {
    "file": "at the left margin, outside any block",
    "procedure": "directly inside a `procedure`",
    "step": "inside a `step` of a procedure",
    "example": "inside an `example`",
}
_BORROWED_WORDS = {
    **dict.fromkeys(("elif", "elseif", "elsif"), "Write `else if`."),
    **dict.fromkeys(("let", "var"), "Leave it out: `damage = 3` is enough."),
    **dict.fromkeys(("end", "endif"), "A block ends where its indentation does, so leave it out."),
    **dict.fromkeys(("def", "function"), "Write `define` for a formula, or `procedure` for steps."),
    **dict.fromkeys(("import", "include"), 'To build on other rules: `extends "armor-value"`.'),
    "otherwise": "Write `else:`.",
    "unless": "Write `if not (...):`.",
    "while": "Every run has to end, so write `repeat 10 times:` with an `if` inside it.",
    "return": "Set an `output`, and write `stop` to end early.",
    "break": "Write `stop` to end the procedure, or put the rest under an `if`.",
    "set": "Write the name, `=` and the value: `damage = 3`.",
    "add": "To add to a value, write `damage += 2`.",
    "subtract": "To take from a value, write `hp -= 2`.",
    "print": "`rulelang resolve` shows every value, so leave this out.",
    "assert": "Write `expect` in an example, or `require` in a step.",
}


def _misspelt_heading(slip: Slip) -> Diagnostic | None:
    """Any two words and a colon can start an entry, so only its lines show that it isn't one."""
    if slip.inside != "entry":
        return None
    first = slip.parents[0].first
    meant = "procedure" if slip.home == "procedure" else "kind"
    is_like = nearest(first.word, [meant])
    if not ((is_like and slip.second == ":") if meant == "kind" else first.word != "change"):
        return None
    if first.word in STARTERS["procedure"]:
        return None
    return slip.say(
        "misspelt-heading",
        f"A line can't start with `{first.span.brief}` here.",
        f"Did you mean `{meant}`?" if is_like else "Above inputs and steps, write `procedure`.",
        first.span,
    )


def _borrowed_word(slip: Slip) -> Diagnostic | None:
    first = slip.line.first
    if first.word not in _BORROWED_WORDS or slip.second in ASSIGNMENTS:
        return None
    if slip.inside not in STARTERS:
        return None
    return slip.say(
        "borrowed-word",
        f"`{first.word}` isn't a word of this language.",
        _BORROWED_WORDS[first.word],
        first.span,
    )


def _lonely_else(slip: Slip) -> Diagnostic | None:
    if slip.position or slip.token.word != "else" or slip.inside != "step":
        return None
    return slip.say(
        "lonely-else",
        "This `else` has no `if` just above it.",
        "Line it up exactly under its `if`. A line that ends in `when` can't have an `else`.",
    )


def _wrong_block(slip: Slip) -> Diagnostic | None:
    if slip.home == slip.inside:
        return None
    in_house_rule = slip.words[0] == "change" and slip.home == "procedure"
    where = "inside `change procedure NAME:`" if in_house_rule else _HOMES[slip.home]
    return slip.say(
        "wrong-block",
        f"`{slip.opener}` can't go here.",
        f"It belongs {where}. Check how far the line is indented.",
        slip.line.first.span,
    )


def _set_outside_step(slip: Slip) -> Diagnostic | None:
    if slip.second not in ASSIGNMENTS or slip.position > 1:
        return None
    name = slip.line.first.span
    hint = {
        "file": f"For a fixed value, write `define {name.brief} = ...`, or `option {name.brief} = "
        "...` if each group may switch it. Otherwise the line belongs inside a `step`.",
        "procedure": "Indent it under a `step`, or start it with `input`, `track` or `output`.",
        "example": "Start it with `given` to set an input, or `rolled` to fix a roll. To test a "
        f"result, write `expect {name.brief} == ...`.",
    }.get(slip.inside)
    return slip.say("set-outside-step", "A value can't be set here.", hint, name) if hint else None


def _no_colon(slip: Slip) -> Diagnostic | None:
    takes_none = (*HEADINGS, "define", *SLOTS)
    if not slip.accepts("COLON") or slip.opener in takes_none:
        return None
    if slip.opener == "else" and slip.position == 1 and ":" in slip.words:
        return slip.say(
            "no-colon", "An `else` takes no condition.", "For another case, write `else if`."
        )
    ended = slip.at_end and (slip.line.block or slip.opener in SHAPES)
    inline = slip.opener in ("if", "else", "modifier", "step") and ":" not in slip.words
    inline = inline and slip.token.type == "NAME" and slip.near(1).word in ASSIGNMENTS
    is_stop = slip.opener == "if" and slip.token.word == "stop"
    return slip.colon_needed() if ended or inline or is_stop else None


def _prose(slip: Slip) -> Diagnostic | None:
    starts_with_words = [word.isalpha() for word in slip.words[:3]] == [True] * 3
    if slip.inside == "cell" or slip.opener in SHAPES or not starts_with_words:
        return None
    if slip.inside == "choice" or not {":", "==", *ASSIGNMENTS}.isdisjoint(slip.words):
        return None
    return slip.say(
        "prose",
        "I can't read this line as a rule.",
        "If it is a note for people, start it with `#`.",
        slip.line.span,
    )


def _unknown_opener(slip: Slip) -> Diagnostic | None:
    first, starters = slip.line.first, STARTERS.get(slip.inside)
    if not starters or first.type != "NAME" or first.word in (*starters, "change", "remove"):
        return None
    if slip.inside == "step" and (slip.position > 1 or slip.token.word in OPERATORS):
        return None
    if close := nearest(first.word, starters):
        hint = f"Did you mean `{close[0]}`?"
    elif slip.inside in ("procedure", "example"):
        hint = f"Each line here starts with {listing(starters, 'or')}."
    else:
        return None
    return slip.say(
        "unknown-opener", f"A line can't start with `{first.span.brief}` here.", hint, first.span
    )


def _field_set(slip: Slip) -> Diagnostic | None:
    if (slip.position, slip.token.word, slip.inside) != (1, ".", "step"):
        return None
    owner, field = slip.before.span.brief, slip.near(1).span.brief
    return slip.say(
        "field-set",
        "A step can't change a field.",
        f"Copy it to a value of your own, as in `{field} = {owner}.{field}`, and change that. To "
        "keep a change from round to round, use a `track`.",
    )


def _idle_formula(slip: Slip) -> Diagnostic | None:
    if slip.inside != "step" or slip.position > 1 or slip.opener in SHAPES:
        return None
    if not {"==", "is", "when", *ASSIGNMENTS}.isdisjoint(slip.words[:2]):
        return None
    hint = "Give the result a name, as in `damage = roll(d6)`, or change a value, as in `hp -= 2`."
    if slip.position and slip.token.word in ("+", "-", "*"):
        if touch(slip.before, slip.token) and "=" in slip.words:
            return None
        hint = f"To change `{slip.before.span.brief}`, write `{slip.token.word}=`."
    elif not ASSIGNMENTS.isdisjoint(slip.words):
        return None
    return slip.say("idle-formula", "This line doesn't set anything.", hint, slip.line.span)


RECOGNISERS = (
    _misspelt_heading,
    _borrowed_word,
    _lonely_else,
    _wrong_block,
    _set_outside_step,
    _no_colon,
    _prose,
    _unknown_opener,
    _field_set,
    _idle_formula,
)
