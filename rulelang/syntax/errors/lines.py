"""Mistakes in how a line starts, and in which block it stands."""

from rulelang.diagnostics import Diagnostic, write
from rulelang.names import listing, nearest
from rulelang.syntax.errors.conditions import negated
from rulelang.syntax.errors.site import (
    ENDS_FORMULA,
    OPERATORS,
    SHAPES,
    SLOTS,
    STARTERS,
    ErrorSite,
    touch,
)
from rulelang.syntax.fixes import Advice, across, end_of, new_line, start_of, take_out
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


def _cannot_start(site: ErrorSite, *advice: Advice, in_heading: bool = False) -> Diagnostic:
    first = (site.parents[0] if in_heading else site.line).first.span
    message = f"A line can't start with `{first.brief}` here."
    return site.say("unknown-keyword", message, *advice, at=first)


def _misspelt_heading(site: ErrorSite) -> Diagnostic | None:
    """Any two words and a colon can start an entry, so only its lines show that it isn't one."""
    if site.inside != "entry":
        return None
    first = site.parents[0].first
    meant = "procedure" if site.home == "procedure" else "kind"
    is_like = nearest(first.word, [meant])
    if not ((is_like and site.second == ":") if meant == "kind" else first.word != "change"):
        return None
    if first.word in STARTERS["procedure"]:
        return None
    fix = write(first.span, meant, "Above inputs and steps, write {}")
    return _cannot_start(site, fix, in_heading=True).suggesting([meant])


def _borrowed_word(site: ErrorSite) -> Diagnostic | None:
    first = site.line.first
    if first.word not in _BORROWED_WORDS or site.second in ASSIGNMENTS:
        return None
    if site.inside not in STARTERS:
        return None
    advice = _in_our_words(site) or _BORROWED_WORDS[first.word]
    message = f"`{first.word}` isn't a word of this language."
    return site.say("borrowed-word", message, advice, at=first.span)


def _in_our_words(site: ErrorSite) -> Advice:
    words, first = site.words, site.line.first.span
    ours = _OUR_WORD.get(site.inside, {}).get(words[0])
    if ours and (ours != "extends" or site.at(1).type == "TEXT"):
        return write(first, ours)
    if words in (["end"], ["endif"], ["end", "if"]):
        return take_out(site.line.span, "A block ends where its indentation does, so leave it out")
    if site.inside != "step":
        return None
    if words[0] in ("let", "var", "set") and site.at(2).word == "=":
        return take_out(first, "Leave it out")
    if words[0] == "unless" and (condition := site.stretch(1 - site.position, (":",))):
        return write(across(first, condition), f"if {negated(site, condition)}")
    joint, sign = _SENTENCES.get(words[0], ("", ""))
    if words.count(joint) == 1:
        left = site.stretch(1 - site.position, (joint,))
        right = site.stretch(words.index(joint) + 1 - site.position, ("when",))
        if left and right:
            name, value = (left, right) if sign == "=" else (right, left)
            return write(across(first, right), f"{name.text} {sign} {value.text}")
    return None


def block_after_colon(site: ErrorSite) -> Diagnostic | None:
    if site.token.word not in ("if", "for") or site.before.word != ":" or site.opener == "choice":
        return None
    span = site.token.span
    gap = across(end_of(site.before.span), start_of(span))
    advice: Advice = "Move it to the next line, indented."
    if not site.line.block and site.opener in SHAPES and site.opener not in SLOTS:
        advice = write(gap, new_line(span, deeper=True), "Move it to the next line, indented")
    return site.say(
        "block-after-colon",
        f"`{site.token.word}` starts a block, so it needs a line of its own.",
        advice,
        "For a condition on one line, end it with `when`.",
    )


def _lonely_else(site: ErrorSite) -> Diagnostic | None:
    if site.position or site.token.word != "else" or site.inside != "step":
        return None
    return site.say(
        "else-without-if",
        "This `else` has no `if` just above it.",
        "Line it up exactly under its `if`. A line that ends in `when` can't have an `else`.",
    )


def _wrong_block(site: ErrorSite) -> Diagnostic | None:
    if site.home == site.inside:
        return None
    in_house_rule = site.words[0] == "change" and site.home == "procedure"
    where = "inside `change procedure NAME:`" if in_house_rule else _HOMES[site.home]
    return site.say(
        "wrong-block",
        f"`{site.opener}` can't go here.",
        f"It belongs {where}. Check how far the line is indented.",
        at=site.line.first.span,
    )


def _set_outside_step(site: ErrorSite) -> Diagnostic | None:
    if site.second not in ASSIGNMENTS or site.position > 1:
        return None
    name = site.line.first.span
    advice: list[Advice]
    if site.inside == "file" and site.second == "=" and not site.rolls_in(site.line.span):
        advice = [
            write(name, f"define {name.text}", "For a fixed value, write {}"),
            write(name, f"option {name.text}", "If each group may switch it, write {}"),
            "Otherwise the line belongs inside a `step`.",
        ]
    elif site.inside == "file":
        advice = [f"The line belongs {_HOMES['step']}."]
    elif site.inside == "procedure":
        advice = ["Indent it under a `step`, or start it with `input`, `track` or `output`."]
    elif site.inside == "example":
        advice = [
            "Start it with `given` to set an input, or `rolled` to fix a roll. To test a result, "
            f"write `expect {name.brief} == ...`."
        ]
    else:
        return None
    return site.say("set-outside-step", "A value can't be set here.", *advice, at=name)


def _no_colon(site: ErrorSite) -> Diagnostic | None:
    takes_none = (*HEADINGS, "define", *SLOTS)
    if not site.accepts("COLON") or site.opener in takes_none:
        return None
    if site.opener == "else" and site.position == 1 and ":" in site.words:
        joint = site.between(-1, 0 if site.token.word == "when" else -1)
        fix = write(joint, "else if", "For another case, write {}")
        return site.say("else-with-condition", "An `else` takes no condition.", fix)
    ended = site.at_end and (site.line.block or site.opener in SHAPES)
    inline = site.opener in ("if", "else", "modifier", "step") and ":" not in site.words
    inline = inline and site.token.type == "NAME" and site.near(1).word in ASSIGNMENTS
    is_stop = site.opener == "if" and site.token.word == "stop"
    return site.colon_needed() if ended or inline or is_stop else None


def _prose(site: ErrorSite) -> Diagnostic | None:
    starts_with_words = [word.isalpha() for word in site.words[:3]] == [True] * 3
    if site.opener in SHAPES or not starts_with_words:
        return None
    if site.inside == "choice" or not {":", "==", *ASSIGNMENTS}.isdisjoint(site.words):
        return None
    span = site.line.span
    fix = write(start_of(span), "# ", "If it is a note for people, start it with {}")
    as_rule = (
        "A rule is a formula, as in `hp -= damage when hit`." if site.inside == "step" else None
    )
    return site.say("prose", "I can't read this line as a rule.", as_rule, fix, at=span)


def _unknown_opener(site: ErrorSite) -> Diagnostic | None:
    first, starters = site.line.first, STARTERS.get(site.inside)
    if not starters or first.type != "NAME" or first.word in (*starters, "change", "remove"):
        return None
    if site.inside == "step" and (site.position > 1 or site.token.word in OPERATORS):
        return None
    hint = f"Each line here starts with {listing(starters, 'or')}."
    found = _cannot_start(site, hint).suggesting(starters)
    return found if found.fixes or site.inside in ("procedure", "example") else None


def _field_set(site: ErrorSite) -> Diagnostic | None:
    if (site.position, site.token.word, site.inside) != (1, ".", "step"):
        return None
    owner, field = site.before.span.brief, site.near(1).span.brief
    return site.say(
        "field-changed",
        "A step can't change a field.",
        f"Copy it to a value of your own, as in `{field} = {owner}.{field}`, and change that. To "
        "keep a change from round to round, use a `track`.",
    )


def _sets_nothing(site: ErrorSite) -> Diagnostic | None:
    if site.inside != "step" or site.position > 1 or site.opener in SHAPES:
        return None
    if not {"==", "is", "when", *ASSIGNMENTS}.isdisjoint(site.words[:2]):
        return None
    advice: Advice = (
        "Give the result a name, as in `damage = roll(d6)`, or change a value, as in `hp -= 2`."
    )
    sign, name = site.token, site.before.span
    if site.position and sign.word in ("+", "-", "*"):
        if touch(site.before, sign) and "=" in site.words:
            return None
        title = f"To change `{name.brief}`, write {{}}"
        if site.near(1).word == "=":
            advice = write(site.between(0, 1), f"{sign.word}=", title)
        elif amount := site.stretch(1, ENDS_FORMULA):
            # `hp -= a + b` is not `hp - a + b`.
            is_one = {"+", "-"}.isdisjoint(site.words_in(amount))
            whole = across(name, amount)
            text = f"{sign.word}= {amount.text}" if is_one else f"= {whole.text}"
            advice = write(whole, f"{name.text} {text}", title)
    elif not ASSIGNMENTS.isdisjoint(site.words):
        return None
    return site.say("sets-nothing", "This line doesn't set anything.", advice, at=site.line.span)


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
    _sets_nothing,
)
