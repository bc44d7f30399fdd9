"""Mistakes in a decision, and in how an example plays one."""

from functools import partial

from rulelang.syntax.errors.patterns import LinePattern, matches_in
from rulelang.syntax.errors.site import ErrorSite, Guesses
from rulelang.syntax.fixes import error
from rulelang.syntax.glossary import EXAMPLE_LINES, SHAPES

_VERBS = ("decides", "picks", "selects")
_MODEL = 'Here is an example:\n  attacker chooses swing from [quick, heavy] usually quick "How?"'
#: Where the `usually` part ends, or would have.
_END = r'(?= when | "|$)'
_opening = partial(
    LinePattern,
    "decision-opening",
    "A decision starts with one word for who chooses, `chooses`, and one word for what.",
)
_options = partial(LinePattern, "options-without-from", "The options of a decision follow `from`.")
_order = partial(
    LinePattern,
    "decision-order",
    "A decision has `from`, `usually`, `when` and its question, in that order.",
)
_usually = partial(
    LinePattern, "misspelt-usually", "The usual play goes straight after the word `usually`."
)
_no_usually = partial(
    LinePattern,
    "missing-usually",
    "This decision doesn't say what is usually chosen.",
    hint="Every command plays the usual choice, unless it is asked for another.",
)

_DECISIONS = (
    _opening(r"^the (WORD chooses)", r"\1"),
    _opening(r"^WORD ?= ?WORD chooses\b", hint=_MODEL),
    _opening(r"^chooses?\b", hint=_MODEL),
    _opening(r"^(WORD) (?:(?:may |can )?choose|decides|picks|selects)\b", r"\1 chooses"),
    _opening(r"\bchooses (?:whether )?to (WORD)", r"chooses \1"),
    _opening(r"\bchooses(?: (?:from|usually)\b(?! from| usually)|$)", hint=_MODEL),
    _opening(r"\b(chooses WORD) ?: ?WORD", r"\1", hint="Its type is that of its options."),
    _options(r"\b(chooses WORD) between (.+?) and\b", r"\1 from \2 to"),
    _options(r"\b(chooses WORD) (?:in|of|among)\b", r"\1 from"),
    _options(r"\b(chooses WORD) ?(?=\[)", r"\1 from "),
    LinePattern(
        "list-without-brackets",
        "A list needs square brackets.",
        rf"\bfrom (\w+(?: ?, ?(?!usually)\w+)+)(?= usually |{_END})",
        r"from [\1]",
    ),
    _order(r'((?:when |").*?) (usually [^"]*?)(?= "|$)', r"\2 \1"),
    _order(rf"\b(usually .*?) (from .*?){_END}", r"\2 \1"),
    _usually(r" ?\((usually .*)\)", r" \1"),
    _usually(r"(?: ?, ?usually\b| usually(?: ?[=:]| when\b| if\b(?!.* then )))", " usually"),
    _usually(r"\b(?:usual|usualy|ussually|default|normally)\b(?! usually)(?: ?=)?", "usually"),
    _usually(r"\b(chooses WORD) ?=", r"\1 usually"),
    _usually(rf"\busually{_END}", hint=_MODEL),
)
_WITHOUT_USUALLY = (
    _no_usually(rf"\b(chooses WORD){_END}", r"\1 usually no", r"\1 usually yes"),
    _no_usually(rf"\b(from ?\[ ?([\w`\"]+) ?,.*?\]){_END}", r"\1 usually \2"),
    _no_usually(rf"\b(from (\w+) to .*?){_END}", r"\1 usually \2"),
    _no_usually(rf"\bchooses WORD from .*?{_END}", hint=_MODEL),
)

_playing = partial(
    LinePattern, "playing-form", "Best play is asked for as in `playing for most hp`."
)
_players = partial(LinePattern, "playing-players", "After the goal come `as` and then `against`.")
_EXAMPLES = (
    _playing(r"^(?:(?:play for|play|playing(?: for the)?) )?(most|least)\b", r"playing for \1"),
    _playing(
        r"^playing for ((?!most|least)[\w.]+)(?= as | against |$)",
        r"playing for most \1",
        r"playing for least \1",
    ),
    _playing(r"\b(most|least) (?:mean|odds)\(([\w.]+)\)", r"\1 \2"),
    LinePattern(
        "playing-goal",
        "A goal is an output, a track, `rounds`, or as in `ending = down`.",
        r"(?<=most|east) [\w.]+ ?(?:[<>]=?|[-+*/(]).*",
        hint="For anything else, work it out in an output, and play for that.",
    ),
    _players(r"\b(?:vs\b\.?|versus\b)", "against"),
    _players(r"\b(against [\w.]+) (as [\w.]+)", r"\2 \1"),
    _players(r"\b((?:most|least) .+) for\b", r"\1 as"),
    LinePattern(
        "chooses-in-example",
        "An example fixes a decision with `chosen`.",
        r"^WORD chooses (WORD)",
        r"chosen \1",
    ),
)


def _decision(site: ErrorSite) -> Guesses:
    if site.inside == "example":
        if site.opener == "playing" or site.opener not in EXAMPLE_LINES:
            yield from matches_in(site.line, _EXAMPLES)
        return
    is_decision = site.has("chooses", "choose", "usually") or site.second in _VERBS
    if not is_decision or site.inside not in ("step", "procedure"):
        return
    if site.inside == "procedure" and site.second == "chooses" and site.opener not in SHAPES:
        hint = "Indent it under a `step`."
        yield error("wrong-block", "A decision can't go here.", site.line.span, hint)
    yield from matches_in(site.line, _DECISIONS)
    if not site.has("usually"):
        yield from matches_in(site.line, _WITHOUT_USUALLY)
    elif site.word == "usually" or site.position <= 3:
        message = f"I didn't expect `{site.span.brief}` in this decision."
        yield site.say("unexpected-word", message, _MODEL)


RECOGNISERS = (_decision,)
