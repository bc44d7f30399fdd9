"""Mistakes in the rows of a table, and in the heading above them."""

import csv
import re
from itertools import chain, islice, pairwise, takewhile

from rulelang.diagnostics import Diagnostic, Edit, Fix, Span, write
from rulelang.names import shorten
from rulelang.syntax.errors.site import ErrorSite, Guesses
from rulelang.syntax.fixes import Advice, error, write_word
from rulelang.syntax.glossary import SHAPES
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
_IMPORT = (
    "`rulelang import FILE --kind NAME` turns a table from a spreadsheet or a page into rules."
)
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
        pasting = None if separator == "|" and len(edits) == 1 else _IMPORT
        yield error("row-without-pipes", _SEPARATORS[separator], line.span, advice, pasting)


def pasted_table(line: Line, problem: Diagnostic) -> tuple[Diagnostic, int] | None:
    """If a bad line at the margin is a pasted table's header or title: that, and its end."""
    is_title = line.first.word not in (*SHAPES, "change") and not line.block
    if not is_title or any(token.word == "=" for token in line.tokens):
        return None
    source = line.span.source
    found = (row for row in _ROW.finditer(source.text, line.span.start) if row[1].strip())
    rows = list(islice(found, 3))
    for skipped, (header, first) in enumerate(pairwise(rows)):
        if not (separator := _shared_separator(header[1], first[1])):
            continue
        words = [token.word for token in line.tokens if token.type != "ROW"]
        if header[1][0] == "|" and (len(words) < 2 or ":" in words):
            return None  # only its heading is amiss
        rest = takewhile(lambda row: separator in row[1], chain(rows[skipped:], found))
        span = Span(source, header.start(1), header.start(1) + len(header[1].rstrip()))
        if not problem.fixes or problem.code != "row-without-pipes":
            message = "This looks like a table that was pasted in as it came."
            problem = error("pasted-table", message, span, _IMPORT)
        return problem, max(row.end() for row in rest)
    return None


def _shared_separator(header: str, row: str) -> str | None:
    """What splits both lines into as many cells."""
    if re.search("[=:]", header) or max(len(header), len(row)) > _LONGEST_ROW:
        return None
    is_prose = re.search("[,;] ", header)
    signs = (sign for sign in ("|\t" if is_prose else "|\t;,") if sign in header)
    return next((s for s in signs if len(_cells(header, s)) == len(_cells(row, s))), None)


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
        yield site.say("misplaced-rows", "These rows don't belong to a table.", hint, _IMPORT)


RECOGNISERS = (_rows_without_pipes, _misplaced_row)
