"""Slips in how a line starts, and in which block it stands."""

from rulelang.diagnostics import Diagnostic
from rulelang.names import listing, nearest
from rulelang.syntax.advice import Advice, across, end_of, new_line, start_of, take_out, write
from rulelang.syntax.slips.conditions import negated
from rulelang.syntax.slips.slip import ENDS_FORMULA, OPERATORS, SHAPES, SLOTS, STARTERS, Slip, touch
from rulelang.syntax.tokens import ASSIGNMENTS, HEADINGS

_HOMES = {
    "file": "at the left margin, outside any block",
    "procedure": "directly inside a `procedure`",
    "step": "inside a `step` of a procedure",
    "example": "inside an `example`",
}
#: By the sort of block, the words that have one of ours to go in their place.
_OUR_WORD = {
    "file": dict.fromkeys(("import", "include"), "extends"),
    "step": dict.fromkeys(("elif", "elseif", "elsif"), "else if") | {"otherwise": "else"},
    "example": {"assert": "expect"},
}
_BORROWED_WORDS = {
    **dict.fromkeys(("elif", "elseif", "elsif", "otherwise"), "A step's `if` may have an `else`."),
    **dict.fromkeys(("let", "var", "set"), "A step sets a value with `=`, as in `damage = 3`."),
    **dict.fromkeys(("end", "endif"), "A block ends where its indentation does."),
    **dict.fromkeys(
        ("def", "function"), "A formula starts with `define`, and steps with `procedure`."
    ),
    **dict.fromkeys(("import", "include"), 'Build on other rules as in `extends "armor-value"`.'),
    "unless": "Turn the condition round, as in `if not hit:`.",
    "while": "Every run has to end. Choose the most passes that can be needed, as in `repeat 100 "
    "times:`, and put an `if` inside. For the rounds of a fight, use `until`.",
    "return": "Set an `output`. To end early, there is `stop`.",
    "break": "Put the rest of the loop under an `if`. `stop` would skip every later step too.",
    "add": "Change a value as in `damage += 2`.",
    "subtract": "Change a value as in `hp -= 2`.",
    "print": "`rulelang resolve` shows every value, so leave this out.",
    "assert": "An example tests with `expect`, and a step refuses inputs with `require`.",
}
#: The word between a statement's two halves, and the sign that they take.
_SENTENCES = {"set": ("to", "="), "add": ("to", "+="), "subtract": ("from", "-=")}


def _cannot_start(slip: Slip, *advice: Advice, in_heading: bool = False) -> Diagnostic:
    first = (slip.parents[0] if in_heading else slip.line).first.span
    message = f"A line can't start with `{first.brief}` here."
    return slip.say("unknown-keyword", message, *advice, at=first)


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
    fix = write(first.span, meant, "Above inputs and steps, write {}")
    return _cannot_start(slip, fix, in_heading=True).suggesting([meant])


def _borrowed_word(slip: Slip) -> Diagnostic | None:
    first = slip.line.first
    if first.word not in _BORROWED_WORDS or slip.second in ASSIGNMENTS:
        return None
    if slip.inside not in STARTERS:
        return None
    advice = _in_our_words(slip) or _BORROWED_WORDS[first.word]
    message = f"`{first.word}` isn't a word of this language."
    return slip.say("borrowed-word", message, advice, at=first.span)


def _in_our_words(slip: Slip) -> Advice:
    words, first = slip.words, slip.line.first.span
    ours = _OUR_WORD.get(slip.inside, {}).get(words[0])
    if ours and (ours != "extends" or slip.at(1).type == "TEXT"):
        return write(first, ours)
    if words in (["end"], ["endif"], ["end", "if"]):
        return take_out(slip.line.span, "A block ends where its indentation does, so leave it out")
    if slip.inside != "step":
        return None
    if words[0] in ("let", "var", "set") and slip.at(2).word == "=":
        return take_out(first, "Leave it out")
    if words[0] == "unless" and (condition := slip.stretch(1 - slip.position, (":",))):
        return write(across(first, condition), f"if {negated(slip, condition)}")
    joint, sign = _SENTENCES.get(words[0], ("", ""))
    if words.count(joint) == 1:
        left = slip.stretch(1 - slip.position, (joint,))
        right = slip.stretch(words.index(joint) + 1 - slip.position, ("when",))
        if left and right:
            name, value = (left, right) if sign == "=" else (right, left)
            return write(across(first, right), f"{name.text} {sign} {value.text}")
    return None


def block_after_colon(slip: Slip) -> Diagnostic | None:
    if slip.token.word not in ("if", "for") or slip.before.word != ":" or slip.opener == "choice":
        return None
    span = slip.token.span
    gap = across(end_of(slip.before.span), start_of(span))
    advice: Advice = "Move it to the next line, indented."
    if not slip.line.block and slip.opener in SHAPES and slip.opener not in SLOTS:
        advice = write(gap, new_line(span, deeper=True), "Move it to the next line, indented")
    return slip.say(
        "block-after-colon",
        f"`{slip.token.word}` starts a block, so it needs a line of its own.",
        advice,
        "For a condition on one line, end it with `when`.",
    )


def _lonely_else(slip: Slip) -> Diagnostic | None:
    if slip.position or slip.token.word != "else" or slip.inside != "step":
        return None
    return slip.say(
        "else-without-if",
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
        at=slip.line.first.span,
    )


def _set_outside_step(slip: Slip) -> Diagnostic | None:
    if slip.second not in ASSIGNMENTS or slip.position > 1:
        return None
    name = slip.line.first.span
    advice: list[Advice]
    if slip.inside == "file" and slip.second == "=" and not slip.rolls_in(slip.line.span):
        advice = [
            write(name, f"define {name.text}", "For a fixed value, write {}"),
            write(name, f"option {name.text}", "If each group may switch it, write {}"),
            "Otherwise the line belongs inside a `step`.",
        ]
    elif slip.inside == "file":
        advice = [f"The line belongs {_HOMES['step']}."]
    elif slip.inside == "procedure":
        advice = ["Indent it under a `step`, or start it with `input`, `track` or `output`."]
    elif slip.inside == "example":
        advice = [
            "Start it with `given` to set an input, or `rolled` to fix a roll. To test a result, "
            f"write `expect {name.brief} == ...`."
        ]
    else:
        return None
    return slip.say("set-outside-step", "A value can't be set here.", *advice, at=name)


def _no_colon(slip: Slip) -> Diagnostic | None:
    takes_none = (*HEADINGS, "define", *SLOTS)
    if not slip.accepts("COLON") or slip.opener in takes_none:
        return None
    if slip.opener == "else" and slip.position == 1 and ":" in slip.words:
        joint = slip.between(-1, 0 if slip.token.word == "when" else -1)
        fix = write(joint, "else if", "For another case, write {}")
        return slip.say("else-with-condition", "An `else` takes no condition.", fix)
    ended = slip.at_end and (slip.line.block or slip.opener in SHAPES)
    inline = slip.opener in ("if", "else", "modifier", "step") and ":" not in slip.words
    inline = inline and slip.token.type == "NAME" and slip.near(1).word in ASSIGNMENTS
    is_stop = slip.opener == "if" and slip.token.word == "stop"
    return slip.colon_needed() if ended or inline or is_stop else None


def _prose(slip: Slip) -> Diagnostic | None:
    starts_with_words = [word.isalpha() for word in slip.words[:3]] == [True] * 3
    if slip.opener in SHAPES or not starts_with_words:
        return None
    if slip.inside == "choice" or not {":", "==", *ASSIGNMENTS}.isdisjoint(slip.words):
        return None
    span = slip.line.span
    fix = write(start_of(span), "# ", "If it is a note for people, start it with {}")
    as_rule = (
        "A rule is a formula, as in `hp -= damage when hit`." if slip.inside == "step" else None
    )
    return slip.say("prose", "I can't read this line as a rule.", as_rule, fix, at=span)


def _unknown_opener(slip: Slip) -> Diagnostic | None:
    first, starters = slip.line.first, STARTERS.get(slip.inside)
    if not starters or first.type != "NAME" or first.word in (*starters, "change", "remove"):
        return None
    if slip.inside == "step" and (slip.position > 1 or slip.token.word in OPERATORS):
        return None
    hint = f"Each line here starts with {listing(starters, 'or')}."
    found = _cannot_start(slip, hint).suggesting(starters)
    return found if found.fixes or slip.inside in ("procedure", "example") else None


def _field_set(slip: Slip) -> Diagnostic | None:
    if (slip.position, slip.token.word, slip.inside) != (1, ".", "step"):
        return None
    owner, field = slip.before.span.brief, slip.near(1).span.brief
    return slip.say(
        "field-changed",
        "A step can't change a field.",
        f"Copy it to a value of your own, as in `{field} = {owner}.{field}`, and change that. To "
        "keep a change from round to round, use a `track`.",
    )


def _idle_formula(slip: Slip) -> Diagnostic | None:
    if slip.inside != "step" or slip.position > 1 or slip.opener in SHAPES:
        return None
    if not {"==", "is", "when", *ASSIGNMENTS}.isdisjoint(slip.words[:2]):
        return None
    advice: Advice = (
        "Give the result a name, as in `damage = roll(d6)`, or change a value, as in `hp -= 2`."
    )
    sign, name = slip.token, slip.before.span
    if slip.position and sign.word in ("+", "-", "*"):
        if touch(slip.before, sign) and "=" in slip.words:
            return None
        title = f"To change `{name.brief}`, write {{}}"
        if slip.near(1).word == "=":
            advice = write(slip.between(0, 1), f"{sign.word}=", title)
        elif amount := slip.stretch(1, ENDS_FORMULA):
            # `hp -= a + b` is not `hp - a + b`.
            is_one = {"+", "-"}.isdisjoint(slip.words_in(amount))
            whole = across(name, amount)
            text = f"{sign.word}= {amount.text}" if is_one else f"= {whole.text}"
            advice = write(whole, f"{name.text} {text}", title)
    elif not ASSIGNMENTS.isdisjoint(slip.words):
        return None
    return slip.say("sets-nothing", "This line doesn't set anything.", advice, at=slip.line.span)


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
