"""Tries each recogniser in turn. Each knows one mistake.

The first that finds its own gives the message, unless the parser turns down all of its fixes.
"""

from rulelang.diagnostics import Diagnostic
from rulelang.syntax.errors import (
    conditions,
    declarations,
    dice,
    figures,
    formulas,
    lines,
    names,
    rows,
    signs,
)
from rulelang.syntax.errors.site import SHAPES, ErrorSite, opener_of
from rulelang.syntax.errors.trial import gets_past
from rulelang.syntax.fixes import without
from rulelang.syntax.layout import Line
from rulelang.syntax.tokens import Token

_SPELLING = (*dice.RECOGNISERS, *figures.RECOGNISERS, *signs.RECOGNISERS)
_FORMULAS = (*formulas.PUNCTUATION, *conditions.RECOGNISERS, *formulas.GAPS)
_IN_LINES = (
    *rows.RECOGNISERS,
    *_SPELLING,
    lines.block_after_colon,
    *names.RECOGNISERS,
    *lines.RECOGNISERS,
    *declarations.RECOGNISERS,
    *_FORMULAS,
)
_IN_CELLS = (*_SPELLING, declarations.loose_end, declarations.colon_for_equals, *_FORMULAS)


def explain(site: ErrorSite) -> Diagnostic:
    for recognise in _IN_CELLS if site.inside == "cell" else _IN_LINES:
        if (found := recognise(site)) and (found := _with_working_fixes(site, found)):
            return found
    hint = {
        "kind": "A field is written:\n  soak: whole = 0",
        "entry": "A field is given its value like this:\n  soak = 3",
        "choice": "List its members, with commas or one a line.",
        "cell": "Write a name, a number, dice such as `2d6 + 1`, or a formula.",
    }.get(site.inside)
    if not hint and site.inside == "file" and site.opener not in SHAPES:
        hint = (
            "At the left margin, a line starts a declaration, such as `option least = 0` or "
            "`armor leather:`. A note for people starts with `#`."
        )
    shape = SHAPES.get(site.opener, "damage = roll(d6) + 1")
    hint = hint or f"A line like this is written:\n  {shape}"
    if site.at_end:
        return site.say("unexpected-end", "This ends too soon.", hint)
    return site.say("unexpected-word", f"I didn't expect `{site.token.span.brief}` here.", hint)


def _with_working_fixes(site: ErrorSite, found: Diagnostic) -> Diagnostic | None:
    """If none of its fixes works, this wasn't the mistake."""
    failing = [fix for fix in found.fixes if not gets_past(site, fix)]
    return None if failing and len(failing) == len(found.fixes) else without(found, failing)


def explain_cell(tokens: list[Token], position: int) -> Diagnostic:
    return explain(ErrorSite(Line(tokens, ""), position))


def explain_indent(above: Line) -> Diagnostic:
    """For a line that takes no block, and has one."""
    line = above.block[0]
    hint = "Line it up with the line above. To carry a long formula on to a second line, put "
    hint += "brackets around it."
    if opener_of(above) == "choice":
        hint = "To list members on several lines, put all of them below the colon, indented."
    row = rows.unpiped_row(line) if above.tokens[-1].type == "ROW" else None
    return row or Diagnostic(
        "unexpected-indent",
        "This line is indented further than the one above, which doesn't start a block.",
        line.first.span,
        hint,
    )
