"""What a trace shows beside a statement: its formula, and the values in that."""

import re

from rulelang.diagnostics import Span
from rulelang.program.nodes import Const, Constant, Expr, FieldRef, Note, Op, Var

_MOST_READS = 8
#: Something quoted, or else a run of spaces and comments.
_GAP = re.compile(
    r'("(?:[^"\\\r\n]|\\.)*"|["“”„](?:[^"“”„\\]|\\.)*["“”]|`[^`]*`)|(?:\s|#[^\r\n]*)+'
)


def one_line(formula: Span) -> str:
    """Its text, with no comments or line breaks."""
    return _GAP.sub(lambda found: found[1] or " ", formula.text)


def shown_reads(note: Note) -> list[tuple[str, Expr]]:
    """The named values in a statement's formula. None of them can fail to be read."""
    found: dict[str, Expr] = {}
    pending = list(reversed(note.reads))
    while pending and len(found) < _MOST_READS:
        expr = pending.pop()
        if label := _label(expr):
            found.setdefault(label, expr)
        elif isinstance(expr, Op):
            pending += reversed(expr.args)
    return list(found.items())


def _label(expr: Expr) -> str:
    if isinstance(expr, Var | Constant):
        return expr.name
    if isinstance(expr, FieldRef) and _label(expr.args[0]):
        return expr.span.brief
    if isinstance(expr, Op) and expr.name == "member_item" and _label(expr.args[0]):
        # A comprehension's own values have no name, and don't exist outside it.
        match expr.args[1]:
            case Op(name="same", args=(member,)) if isinstance(member, Const) or _label(member):
                return expr.span.brief
    return ""
