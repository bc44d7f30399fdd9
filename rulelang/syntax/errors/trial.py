"""Tries a fix on the parser, since a mistake that is recognised by its look may be another."""

from rulelang.diagnostics import LINE_BREAK, Fix, RuleError, Span, edited
from rulelang.syntax.errors.site import ErrorSite
from rulelang.syntax.feeder import Unexpected
from rulelang.syntax.lexer import Allowance, tokenize


def gets_past(site: ErrorSite, fix: Fix) -> bool:
    """Whether the parser takes the new text and the word after it. Later mistakes don't count."""
    feeder, line = site.feeder, site.line.span
    edits = [
        edit for edit in fix.edits if line.start <= edit.span.start <= edit.span.end <= line.end
    ]
    # New lines and rows can't be judged from this line alone.
    if (
        not feeder
        or not site.line_start
        or not edits
        or any(LINE_BREAK.search(e.text) or e.text[:1] == "|" for e in edits)
    ):
        return True
    source = edited(line.source, edits)
    growth = len(source.text) - len(line.source.text)
    end, stopped = edits[-1].span.end + growth, feeder.save()
    feeder.restore(site.line_start)
    try:
        found = tokenize(Span(source, line.start, line.end + growth), Allowance(feeder.limits))
        if tokens := [token for token in found if token.type not in ("_NL", "COMMENT")]:
            feeder.feed(tokens, "_NL")
    except Unexpected as stop:
        return any(token.span.start >= end for token in tokens[: stop.position])
    except RuleError as error:
        return all(each.span and each.span.start >= end for each in error.diagnostics)
    finally:
        feeder.restore(stopped)
    return True
