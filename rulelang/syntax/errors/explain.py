"""Asks each recogniser in turn for its guesses at the mistake.

The first guess gives the message, unless the parser turns down all of its fixes: a mistake that is
recognised by its look may be another.
"""

from attrs import evolve

from rulelang.diagnostics import LINE_BREAK, Diagnostic, Fix, RuleError, Span, edited
from rulelang.syntax.errors import (
    battles,
    conditions,
    decisions,
    declarations,
    dice,
    figures,
    formulas,
    lines,
    names,
    rows,
    signs,
)
from rulelang.syntax.errors.site import ErrorSite, missing_colon
from rulelang.syntax.errors.words import opener_of
from rulelang.syntax.feeder import Unexpected
from rulelang.syntax.fixes import error
from rulelang.syntax.glossary import SHAPES
from rulelang.syntax.layout import Line
from rulelang.syntax.lexer import tokenize

_SPELLING = (dice.recognise, *figures.RECOGNISERS, *signs.RECOGNISERS)
_FORMULAS = (*formulas.PUNCTUATION, *conditions.RECOGNISERS, *formulas.GAPS)
_IN_LINES = (
    *battles.RECOGNISERS,
    *decisions.RECOGNISERS,
    *rows.RECOGNISERS,
    names.signed_name,
    *_SPELLING,
    lines.block_after_colon,
    *names.RECOGNISERS,
    *lines.RECOGNISERS,
    *declarations.RECOGNISERS,
    *_FORMULAS,
)
_IN_CELLS = (*_SPELLING, declarations.loose_end, declarations.colon_for_equals, *_FORMULAS)
#: By the sort of block, the hint for a mistake that no recogniser knows.
_HINTS = {
    "kind": "A field is written:\n  soak: whole = 0",
    "entry": "A field is given its value like this:\n  soak = 3",
    "choice": "List its members, with commas or one a line.",
    "cell": "Write a name, a number, dice such as `2d6 + 1`, or a formula.",
}


def explain(site: ErrorSite) -> Diagnostic:
    for recognise in _IN_CELLS if site.inside == "cell" else _IN_LINES:
        for guess in recognise(site):
            working = tuple(fix for fix in guess.fixes if _gets_past(site, fix))
            if working or not guess.fixes:
                return _with_only(guess, working)
    shape = SHAPES.get(site.opener, "damage = roll(d6) + 1")
    hint = _HINTS.get(site.inside, f"A line like this is written:\n  {shape}")
    if site.inside == "battle" and site.opener not in SHAPES:
        hint = f"A line here starts with `side`, `order` or `given`, as in:\n  {SHAPES['side']}"
    elif site.inside == "file" and site.opener not in SHAPES:
        hint = "At the left margin, a line starts a declaration, such as `option least = 0` or "
        hint += "`armor leather:`. A note for people starts with `#`."
    if site.at_end:
        return site.say("unexpected-end", "This ends too soon.", hint)
    return site.say("unexpected-word", f"I didn't expect `{site.span.brief}` here.", hint)


def _with_only(guess: Diagnostic, fixes: tuple[Fix, ...]) -> Diagnostic:
    hint = guess.hint
    for fix in guess.fixes:
        if fix not in fixes:
            hint = hint.replace(f"{fix.title}.", "").replace(".  ", ". ").strip()
    return evolve(guess, hint=hint, fixes=fixes)


def _gets_past(site: ErrorSite, fix: Fix) -> bool:
    """Whether the parser takes the new text and the word after it. Later mistakes don't count."""
    feeder, line = site.feeder, site.line.span
    edits = [e for e in fix.edits if line.start <= e.span.start <= e.span.end <= line.end]
    # New lines and rows can't be judged from this line alone.
    adds_lines = any(LINE_BREAK.search(e.text) or e.text[:1] == "|" for e in edits)
    if adds_lines or not (edits and feeder and site.line_start):
        return True
    source = edited(line.source, edits)
    growth = len(source.text) - len(line.source.text)
    end, stopped = edits[-1].span.end + growth, feeder.save()
    feeder.restore(site.line_start)
    try:
        found = tokenize(Span(source, line.start, line.end + growth))
        if tokens := [token for token in found if token.type not in ("_NL", "COMMENT")]:
            feeder.feed(tokens, "_NL")
    except Unexpected as stop:
        return any(token.span.start >= end for token in tokens[: stop.position])
    except RuleError as refusal:
        return all(each.span and each.span.start >= end for each in refusal.diagnostics)
    finally:
        feeder.restore(stopped)
    return True


def is_fallout(site: ErrorSite, failed: Line) -> bool:
    """A line that can't start here, just after a bad one, is most likely the same mistake."""
    both = site.line, failed
    are_rows = all(line.first.word not in SHAPES and rows.lacks_pipes(line) for line in both)
    return not site.position or site.home != site.inside or are_rows


def explain_indent(above: Line) -> Diagnostic:
    """For a line that takes no block, and has one."""
    line = above.block[0]
    if above.tokens[-1].type == "ROW" and (row := next(rows.unpiped_row(line), None)):
        return row
    message = "This line is indented further than the one above, which doesn't start a block."
    hint = "Line it up with the line above. To carry a long formula on to a second line, put "
    hint += "brackets around it."
    if opener_of(above.tokens) == "kind":
        return missing_colon(above.span, "before its fields")
    if opener_of(above.tokens) == "choice":
        hint = "To list members on several lines, put all of them below the colon, indented."
    return error("unexpected-indent", message, line.first.span, hint)
