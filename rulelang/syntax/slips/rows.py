"""Slips in the rows of a table, and in the heading above them."""

import csv
import re

from rulelang.diagnostics import Diagnostic, Edit, Fix, Span
from rulelang.names import shorten
from rulelang.syntax.advice import Advice, across, mistake, write, write_word
from rulelang.syntax.layout import Line
from rulelang.syntax.slips.slip import SHAPES, Slip

#: What may stand between cells in place of pipes, and what to say of it.
_SEPARATORS = {
    "|": "This row needs a `|` at its start.",
    "\t": "These cells are separated by tabs, as a spreadsheet copies them.",
    ";": "These cells are separated as in a CSV file.",
    ",": "These cells are separated as in a CSV file.",
    "  ": "These cells are separated only by spaces.",
}
#: A line's text, after its indent and before any comment.
_ROW = re.compile(r"[ \t]*([^#\r\n]*)(?:#[^\r\n]*)?(?:\r\n?|\n|$)")
_MOST_ROWS, _LONGEST_ROW = 2000, 2000


def lacks_pipes(line: Line) -> str | None:
    """What separates the cells, if the line looks like a row."""
    text = line.span.text.splitlines()[0]
    if line.first.type == "ROW" or "=" in text or ":" in text:
        return None
    return next((sign for sign in _SEPARATORS if sign in text[:400].strip(" |")), None)


def unpiped_row(line: Line) -> Diagnostic | None:
    separator = lacks_pipes(line)
    if not separator:
        return None
    rule = "Put a `|` before and after each cell, in every row"
    edits = _with_pipes(line.span, separator)
    advice: Advice = f"{rule}, as in:\n  | name | soak |"
    if edits:
        advice = Fix(f"{rule}: `{shorten(edits[0].text)}`", edits)
    return mistake("row-without-pipes", _SEPARATORS[separator], line.span, advice)


def _with_pipes(first: Span, separator: str) -> tuple[Edit, ...]:
    """For this row and those like it below, if it is plain which column each cell is in."""
    rows: list[Span] = []
    for found in _ROW.finditer(first.source.text, first.start):
        text = found[1].rstrip(" ")
        if separator not in text or text[0] == "|" or text[-1] == ":":
            break
        if len(rows) == _MOST_ROWS or len(text) > _LONGEST_ROW or text.count('"') % 2:
            return ()
        rows.append(Span(first.source, found.start(1), found.start(1) + len(text)))
    if separator == "|":
        return tuple(Edit(row, f"| {row.text}") for row in rows)
    table = [_cells(row.text, separator) for row in rows]
    if len(set(map(len, table))) != 1 or any("|" in row.text for row in rows):
        return ()
    return tuple(
        Edit(row, f"| {' | '.join(cell.strip() for cell in cells)} |")
        for row, cells in zip(rows, table, strict=True)
    )


def _cells(text: str, separator: str) -> list[str]:
    if separator == "  ":
        return re.split(r"\s{2,}", text)
    return next(csv.reader([text], delimiter=separator, skipinitialspace=True))


def two_word_heading(line: Line) -> Diagnostic | None:
    """The grammar takes any word where `table` belongs, so that `table` stays a free name."""
    if line.tokens[-1].type != "ROW":
        return None
    tokens = [token for token in line.tokens if token.type != "TEXT"]
    words = [token.word for token in tokens]
    heading = tokens[words[0] == "change" : words.index(":")] if ":" in words else []
    if len(heading) < 2 or heading[0].word in SHAPES:
        return None
    message = "Rows can't go under this heading."
    misspelt = mistake("misplaced-rows", message, heading[0].span).suggesting(["table"])
    if misspelt.fixes:
        return misspelt
    return mistake(
        "misplaced-rows",
        message,
        across(heading[0].span, heading[-1].span),
        "Above entries goes only the name of their kind, as in `armor:`. Above a lookup table go "
        f"`table` and its name, as in:\n  table {shorten(heading[-1].word)}:",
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
    name, block = slip.line.first.span, slip.line.block
    advice: Advice = "Put a `|` before and after each cell, in place of any tabs or commas."
    if block and block[0].first.word in SHAPES:
        advice = write(name, f"procedure {name.text}", "For a list of steps, write {}")
    message = "A heading of one word needs the rows of a table under it."
    return slip.say("heading-without-rows", message, advice, at=slip.line.span)


def _misplaced_row(slip: Slip) -> Diagnostic | None:
    if slip.token.type != "ROW":
        return None
    span = slip.token.span
    if slip.position and span.line == slip.before.span.line:
        pipes = Span(span.source, span.start, span.end - len(span.text.lstrip("|")))
        advice: Advice = "Each row goes on a line of its own, below its heading."
        if slip.accepts("OR"):
            advice = write_word(pipes, "or", "In a condition, write {}")
        elif "choice" in (slip.opener, slip.inside):
            advice = "The members of a choice have commas between them."
        return slip.say("borrowed-sign", "`|` is only for the rows of a table.", advice, at=pipes)
    if slip.position and slip.inside == "file" and {":", "="}.isdisjoint(slip.words):
        is_heading = slip.accepts("COLON") and slip.opener not in ("ruleset", "about", "source")
        if is_heading:
            return slip.colon_needed()
    if slip.opener == "kind" or slip.inside == "kind":
        return slip.say(
            "misplaced-rows",
            "A `kind` lists only its fields, such as `soak: whole`.",
            "Put the rows below it, under a heading of their own at the left margin: the kind's "
            "name and a colon, as in `armor:`.",
        )
    return slip.say(
        "misplaced-rows",
        "These rows don't belong to a table.",
        "Rows go under a heading at the left margin: `armor:` for the entries of a kind, or "
        "`table hit_location:` for a lookup.",
    )


RECOGNISERS = (_rows_without_pipes, _heading_without_rows, _misplaced_row)
