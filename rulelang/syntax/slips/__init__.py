"""Works out which slip made the parser stop, and says what to write instead.

Each function in the modules here recognises one slip. The first that does gives the message,
unless the parser turns down all of its fixes.
"""

from rulelang.diagnostics import Diagnostic
from rulelang.syntax.advice import without
from rulelang.syntax.layout import Line
from rulelang.syntax.slips import (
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
from rulelang.syntax.slips.slip import SHAPES, STARTERS, Slip, opener_of
from rulelang.syntax.slips.trial import gets_past
from rulelang.syntax.tokens import Token

__all__ = ["SHAPES", "STARTERS", "Slip", "explain", "explain_cell", "explain_indent", "hidden_slip"]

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


def explain(slip: Slip) -> Diagnostic:
    for recognise in _IN_CELLS if slip.inside == "cell" else _IN_LINES:
        if (found := recognise(slip)) and (found := _with_working_fixes(slip, found)):
            return found
    hint = {
        "kind": "A field is written:\n  soak: whole = 0",
        "entry": "A field is given its value like this:\n  soak = 3",
        "choice": "List its members, with commas or one a line.",
        "cell": "Write a name, a number, dice such as `2d6 + 1`, or a formula.",
    }.get(slip.inside)
    if not hint and slip.inside == "file" and slip.opener not in SHAPES:
        hint = (
            "At the left margin, a line starts a declaration, such as `option least = 0` or "
            "`armor leather:`. A note for people starts with `#`."
        )
    shape = SHAPES.get(slip.opener, "damage = roll(d6) + 1")
    hint = hint or f"A line like this is written:\n  {shape}"
    if slip.at_end:
        return slip.say("unexpected-end", "This ends too soon.", hint)
    return slip.say("unexpected-word", f"I didn't expect `{slip.token.span.brief}` here.", hint)


def _with_working_fixes(slip: Slip, found: Diagnostic) -> Diagnostic | None:
    """If none of its fixes works, this wasn't the slip."""
    failing = [fix for fix in found.fixes if not gets_past(slip, fix)]
    return None if failing and len(failing) == len(found.fixes) else without(found, failing)


def explain_cell(tokens: list[Token], position: int) -> Diagnostic:
    return explain(Slip(Line(tokens, ""), position))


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


def hidden_slip(start: Slip) -> Diagnostic | None:
    """A slip that the grammar would take for something that wasn't meant."""
    return rows.two_word_heading(start.line) or signs.backward_change(start)
