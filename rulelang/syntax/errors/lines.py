"""Mistakes in how a line starts, and in which block it stands."""

from rulelang.diagnostics import Diagnostic, Span, write
from rulelang.names import listing, nearest
from rulelang.syntax.errors.conditions import negated
from rulelang.syntax.errors.site import ErrorSite, Guesses
from rulelang.syntax.errors.words import ENDS_FORMULA, OPERATORS, ROLLS, SLOTS
from rulelang.syntax.fixes import Advice, across, end_of, error, new_line, start_of, take_out
from rulelang.syntax.glossary import HEADINGS, SHAPES, STARTERS
from rulelang.syntax.tokens import ASSIGNMENTS

_HOMES = {
    "file": "at the left margin, outside any block",
    "procedure": "directly inside a `procedure`",
    "step": "inside a `step` of a procedure",
    "example": "inside an `example`",
    "battle": "inside a `battle`",
}
_TO_SET = {
    "file": f"The line belongs {_HOMES['step']}.",
    "procedure": "Indent it under a `step`, or start it with `input`, `track` or `output`.",
    "example": "Start it with `given` to set an input, or `rolled` to fix a roll. To test a "
    "result, write `expect {name} == ...`.",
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


def cannot_start(first: Span, advice: Advice) -> Diagnostic:
    return error("unknown-keyword", f"A line can't start with `{first.brief}` here.", first, advice)


def _misspelt_heading(site: ErrorSite) -> Guesses:
    """Any two words and a colon can start an entry, so only its lines show that it isn't one."""
    if site.inside != "entry" or (first := site.line.headers[0][0]).word in STARTERS["procedure"]:
        return
    if site.home == "procedure":
        meant, is_likely = "procedure", first.word != "change"
    else:
        meant, is_likely = "kind", site.second == ":" and bool(nearest(first.word, ["kind"]))
    if is_likely:
        fix = write(first.span, meant, "Above inputs and steps, write {}")
        yield cannot_start(first.span, fix).suggesting([meant])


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
        return write(across(first, condition), f"if {negated(condition)}")
    joint, sign = _SENTENCES.get(words[0], ("", ""))
    if words.count(joint) == 1:
        left = site.stretch(1 - site.position, (joint,))
        right = site.stretch(words.index(joint) + 1 - site.position, ("when",))
        if left and right:
            name, value = (left, right) if sign == "=" else (right, left)
            return write(across(first, right), f"{name.text} {sign} {value.text}")
    return None


def block_after_colon(site: ErrorSite) -> Guesses:
    if site.word in ("if", "for") and site.before.word == ":" and site.opener != "choice":
        move: Advice = "Move it to the next line, indented."
        if not site.line.block and site.opener in SHAPES and site.opener not in SLOTS:
            gap = across(end_of(site.before.span), start_of(site.span))
            move = write(gap, new_line(gap, deeper=True), "Move it to the next line, indented")
        message = f"`{site.word}` starts a block, so it needs a line of its own."
        hint = "For a condition on one line, end it with `when`."
        yield site.say("block-after-colon", message, move, hint)


def _first_word(site: ErrorSite) -> Guesses:
    """One from another language, or from another sort of block."""
    word, span = site.words[0], site.line.first.span
    if word in _BORROWED_WORDS and site.second not in ASSIGNMENTS and site.inside in STARTERS:
        advice = _in_our_words(site) or _BORROWED_WORDS[word]
        yield error("borrowed-word", f"`{word}` isn't a word of this language.", span, advice)
    if (site.position, word, site.inside) == (0, "else", "step"):
        hint = "Line it up exactly under its `if`. A line that ends in `when` can't have an `else`."
        yield error("else-without-if", "This `else` has no `if` just above it.", span, hint)
    if site.home != site.inside:
        in_house_rule = word == "change" and site.home == "procedure"
        where = "inside `change procedure NAME:`" if in_house_rule else _HOMES[site.home]
        hint = f"It belongs {where}. Check how far the line is indented."
        yield error("wrong-block", f"`{site.opener}` can't go here.", span, hint)


def _set_outside_step(site: ErrorSite) -> Guesses:
    if site.second in ASSIGNMENTS and site.position <= 1 and site.inside in _TO_SET:
        name = site.line.first.span
        advice: list[Advice] = [_TO_SET[site.inside].format(name=name.brief)]
        if site.inside == "file" and site.second == "=" and not site.has(*ROLLS):
            advice = [
                write(name, f"define {name.text}", "For a fixed value, write {}"),
                write(name, f"option {name.text}", "If each group may switch it, write {}"),
                "Otherwise the line belongs inside a `step`.",
            ]
        yield error("set-outside-step", "A value can't be set here.", name, *advice)


def _no_colon(site: ErrorSite) -> Guesses:
    if not site.accepts("COLON") or site.opener in (*HEADINGS, "define", *SLOTS):
        return
    ended = site.at_end and (site.line.block or site.opener in SHAPES)
    inline = site.opener in ("if", "else", "modifier", "step") and not site.has(":")
    inline = inline and site.token.type == "NAME" and site.near(1).word in ASSIGNMENTS
    if site.opener == "else" and site.position == 1 and site.has(":"):
        joint = site.between(-1, 0 if site.word == "when" else -1)
        fix = write(joint, "else if", "For another case, write {}")
        yield site.say("else-with-condition", "An `else` takes no condition.", fix)
    elif ended or inline or (site.opener, site.word) == ("if", "stop"):
        yield site.colon_needed()


def _prose(site: ErrorSite) -> Guesses:
    starts_with_words = [word.isalpha() for word in site.words[:3]] == [True] * 3
    is_rule = site.opener in SHAPES or site.inside == "choice" or site.has(":", "==", *ASSIGNMENTS)
    if starts_with_words and not is_rule:
        span, in_step = site.line.span, site.inside == "step"
        fix = write(start_of(span), "# ", "If it is a note for people, start it with {}")
        as_rule = "A rule is a formula, as in `hp -= damage when hit`." if in_step else None
        yield error("prose", "I can't read this line as a rule.", span, as_rule, fix)


def _unknown_opener(site: ErrorSite) -> Guesses:
    first, starters = site.line.first, STARTERS.get(site.inside, {})
    is_unknown = first.type == "NAME" and first.word not in (*starters, "change", "remove")
    is_value = site.inside == "step" and (site.position > 1 or site.word in OPERATORS)
    if starters and is_unknown and not is_value:
        hint = f"Each line here starts with {listing(starters, 'or')}."
        found = cannot_start(first.span, hint).suggesting(starters)
        if found.fixes or site.inside in ("procedure", "example"):
            yield found


def _sets_nothing(site: ErrorSite) -> Guesses:
    if site.inside != "step" or site.position > 1:
        return
    sign, name = site.word if site.position else "", site.before.span
    if sign == ".":
        field = site.near(1).span.brief
        copy = f"Copy it to a value of your own, as in `{field} = {name.brief}.{field}`, and change"
        hint = f"{copy} that. To keep a change from round to round, use a `track`."
        yield site.say("field-changed", "A step can't change a field.", hint)
    if site.opener in SHAPES or not {"==", "is", "when", *ASSIGNMENTS}.isdisjoint(site.words[:2]):
        return
    advice: Advice = (
        "Give the result a name, as in `damage = roll(d6)`, or change a value, as in `hp -= 2`."
    )
    if sign in ("+", "-", "*"):
        if site.before.touches(site.token) and site.has("="):
            return
        title = f"To change `{name.brief}`, write {{}}"
        if site.near(1).word == "=":
            advice = write(site.between(0, 1), f"{sign}=", title)
        elif amount := site.stretch(1, ENDS_FORMULA):
            whole = across(name, amount)
            # `hp -= a + b` is not `hp - a + b`.
            text = f"= {whole.text}" if amount.has("+", "-") else f"{sign}= {amount.text}"
            advice = write(whole, f"{name.text} {text}", title)
    elif site.has(*ASSIGNMENTS):
        return
    yield error("sets-nothing", "This line doesn't set anything.", site.line.span, advice)


RECOGNISERS = (
    _misspelt_heading,
    _first_word,
    _set_outside_step,
    _no_colon,
    _prose,
    _unknown_opener,
    _sets_nothing,
)
