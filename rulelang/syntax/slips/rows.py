"""Slips in the rows of a table, and in the heading above them."""

import re

from rulelang.diagnostics import Diagnostic, Span
from rulelang.names import shorten
from rulelang.syntax.layout import Line
from rulelang.syntax.slips.slip import SHAPES, Slip, across

#: What may stand between cells in place of pipes, and what to say of it.
_SEPARATORS = {
    r"\s*\|\s*": "This row needs a `|` at its start.",
    r" *\t\s*": "These cells are separated by tabs, as a spreadsheet copies them.",
    r"\s*[,;]\s*": "These cells are separated as in a CSV file.",
    r"\s{2,}": "These cells are separated only by spaces.",
}


def unpiped_row(line: Line) -> Diagnostic | None:
    text = line.span.text.splitlines()[0]
    if line.first.type == "ROW" or "=" in text or ":" in text:
        return None
    for separator, message in _SEPARATORS.items():
        cells = re.split(separator, text[:400].strip(" |"))
        if len(cells) > 1:
            model = shorten(f"| {' | '.join(cells)} |", 76)
            hint = f"Put a `|` before and after each cell, in every row:\n  {model}"
            return Diagnostic("unpiped-row", message, line.span, hint)
    return None


def two_word_heading(line: Line) -> Diagnostic | None:
    """The grammar takes any word where `table` belongs, so that `table` stays a free name."""
    if line.tokens[-1].type != "ROW":
        return None
    tokens = [token for token in line.tokens if token.type != "TEXT"]
    words = [token.word for token in tokens]
    heading = tokens[words[0] == "change" : words.index(":")] if ":" in words else []
    if len(heading) < 2 or heading[0].word in SHAPES:
        return None
    return Diagnostic(
        "two-word-heading",
        "Rows can't go under this heading.",
        across(heading[0], heading[-1]),
        "Above entries, write only the name of their kind, as in `armor:`. Above a lookup table, "
        f"write `table` and its name:\n  table {shorten(heading[-1].word)}:",
    )


def _rows_without_pipes(slip: Slip) -> Diagnostic | None:
    if slip.inside == "entry":
        return unpiped_row(slip.line)
    if slip.inside != "file":
        return None
    if slip.at_end and slip.before.word == ":" and slip.line.block:
        return unpiped_row(slip.line.block[0])
    has_pipe = slip.token.type == "ROW" and slip.token.span.line == slip.line.first.span.line
    return unpiped_row(slip.line) if has_pipe else None


def _heading_without_rows(slip: Slip) -> Diagnostic | None:
    if slip.inside != "file" or not slip.at_end or slip.words != [slip.opener, ":"]:
        return None
    if slip.opener in SHAPES:
        return None
    return slip.say(
        "heading-without-rows",
        "A heading of one word needs the rows of a table under it.",
        "Put a `|` before and after each cell, in place of any tabs or commas. For a list of "
        f"steps, write `procedure {slip.line.first.span.brief}:`.",
        slip.line.span,
    )


def _misplaced_row(slip: Slip) -> Diagnostic | None:
    if slip.token.type != "ROW":
        return None
    span = slip.token.span
    if slip.position and span.line == slip.before.span.line:
        return slip.say(
            "misplaced-row",
            "`|` is only for the rows of a table.",
            "In a condition, write `or`.",
            Span(span.source, span.start, span.start + 1),
        )
    if slip.position and slip.inside == "file" and {":", "="}.isdisjoint(slip.words):
        is_heading = slip.accepts("COLON") and slip.opener not in ("ruleset", "about", "source")
        if is_heading:
            return slip.colon_needed()
    if slip.opener == "kind" or slip.inside == "kind":
        return slip.say(
            "misplaced-row",
            "A `kind` lists only its fields, such as `soak: whole`.",
            "Put the rows below it, under a heading of their own at the left margin: the kind's "
            "name and a colon, as in `armor:`.",
        )
    return slip.say(
        "misplaced-row",
        "These rows don't belong to a table.",
        "Rows go under a heading at the left margin: `armor:` for the entries of a kind, or "
        "`table hit_location:` for a lookup.",
    )


RECOGNISERS = (_rows_without_pipes, _heading_without_rows, _misplaced_row)
