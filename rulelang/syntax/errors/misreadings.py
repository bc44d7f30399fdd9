"""Lines that the grammar would take for something that wasn't meant. Each is tried for these."""

from rulelang.diagnostics import Diagnostic, Span, write
from rulelang.names import shorten
from rulelang.syntax.errors.site import SHAPES, ErrorSite, touch
from rulelang.syntax.fixes import across, error
from rulelang.syntax.layout import Line


def misreading(start: ErrorSite) -> Diagnostic | None:
    return _two_word_heading(start.line) or _backward_change(start)


def _two_word_heading(line: Line) -> Diagnostic | None:
    """The grammar takes any word where `table` belongs, so that `table` stays a free name."""
    if line.tokens[-1].type != "ROW":
        return None
    tokens = [token for token in line.tokens if token.type != "TEXT"]
    words = [token.word for token in tokens]
    heading = tokens[words[0] == "change" : words.index(":")] if ":" in words else []
    if len(heading) < 2 or heading[0].word in SHAPES:
        return None
    message = "Rows can't go under this heading."
    misspelt = error("misplaced-rows", message, heading[0].span).suggesting(["table"])
    if misspelt.fixes:
        return misspelt
    return error(
        "misplaced-rows",
        message,
        across(heading[0].span, heading[-1].span),
        "Above entries goes only the name of their kind, as in `armor:`. Above a lookup table go "
        f"`table` and its name, as in:\n  table {shorten(heading[-1].word)}:",
    )


def _backward_change(start: ErrorSite) -> Diagnostic | None:
    """`hp =- 2` would set `hp` to -2."""
    tokens = start.line.tokens
    for equals, sign, value in zip(tokens, tokens[1:], tokens[2:], strict=False):
        is_pair = equals.word == "=" and sign.word in ("+", "-") and touch(equals, sign)
        if is_pair and not touch(sign, value):
            pair, verb = (
                across(equals.span, sign.span),
                {"+": "add to", "-": "take from"}[sign.word],
            )
            can_change = start.inside == "step" or start.opener in ("step", "modifier")
            gap = Span(pair.source, pair.start, value.span.start)
            return start.say(
                "signs-reversed",
                f"`={sign.word}` has its signs the wrong way round.",
                write(pair, f"{sign.word}=", f"To {verb} a value, write {{}}")
                if can_change
                else None,
                write(gap, f"= {sign.word}", "To set it afresh, write {}"),
                at=pair,
            )
    return None
