"""Mistakes in the rows of a table, and in the heading above them."""

import csv
import re

from rulelang.diagnostics import Edit, Fix, Span, write
from rulelang.names import shorten
from rulelang.syntax.errors.site import ErrorSite, Guesses
from rulelang.syntax.errors.words import SHAPES
from rulelang.syntax.fixes import Advice, error, write_word
from rulelang.syntax.layout import Line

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


def unpiped_row(line: Line) -> Guesses:
    if separator := lacks_pipes(line):
        rule = "Put a `|` before and after each cell, in every row"
        advice: Advice = f"{rule}, as in:\n  | name | soak |"
        if edits := _with_pipes(line.span, separator):
            advice = Fix(f"{rule}: `{shorten(edits[0].text)}`", edits)
        yield error("row-without-pipes", _SEPARATORS[separator], line.span, advice)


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


def _rows_without_pipes(site: ErrorSite) -> Guesses:
    line, block = site.line, site.line.block
    has_pipe = site.token.type == "ROW" and site.span.line == line.span.line
    if site.inside == "entry" or (site.inside == "file" and has_pipe):
        yield from unpiped_row(line)
    if site.inside == "file" and site.at_end and site.before.word == ":":
        if block:
            yield from unpiped_row(block[0])
        if site.words == [site.opener, ":"] and site.opener not in SHAPES:
            advice: Advice = "Put a `|` before and after each cell, in place of any tabs or commas."
            if block and block[0].first.word in SHAPES:
                name = line.first.span
                advice = write(name, f"procedure {name.text}", "For a list of steps, write {}")
            message = "A heading of one word needs the rows of a table under it."
            yield error("heading-without-rows", message, line.span, advice)


def _misplaced_row(site: ErrorSite) -> Guesses:
    if site.token.type != "ROW":
        return
    is_heading = site.inside == "file" and site.opener not in ("ruleset", "about", "source")
    if site.position and site.span.line == site.before.span.line:
        pipes = site.span.part(0, len(site.word) - len(site.word.lstrip("|")))
        advice: Advice = "Each row goes on a line of its own, below its heading."
        if site.accepts("OR"):
            advice = write_word(pipes, "or", "In a condition, write {}")
        elif "choice" in (site.opener, site.inside):
            advice = "The members of a choice have commas between them."
        yield error("borrowed-sign", "`|` is only for the rows of a table.", pipes, advice)
    elif is_heading and site.position and not site.has(":", "=") and site.accepts("COLON"):
        yield site.colon_needed()
    elif "kind" in (site.opener, site.inside):
        message = "A `kind` lists only its fields, such as `soak: whole`."
        hint = "Put the rows below it, under a heading of their own at the left margin: the kind's "
        hint += "name and a colon, as in `armor:`."
        yield site.say("misplaced-rows", message, hint)
    else:
        hint = "Rows go under a heading at the left margin: `armor:` for the entries of a kind, or "
        hint += "`table hit_location:` for a lookup."
        yield site.say("misplaced-rows", "These rows don't belong to a table.", hint)


RECOGNISERS = (_rows_without_pipes, _misplaced_row)
