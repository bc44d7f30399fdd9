"""Reads CSV, and the tab-separated text that a spreadsheet puts on the clipboard."""

import csv
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

from rulelang.diagnostics import Source
from rulelang.importing.job import Job, Row, Sheet, line_spans, refuse

#: Those that are rarer inside a cell come first, and win a tie.
SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ","}
#: Around text that was copied from a chat or a page.
_FENCE = re.compile(r"```\w*\s*")
_ROWS_SAMPLED = 200


def read_delimited(job: Job, source: Source) -> Sheet:
    spans = line_spans(source)
    lines = ["\n" if _FENCE.fullmatch(span.text) else span.text + "\n" for span in spans]
    separator = SEPARATORS.get(job.options.separator or "")
    if declared := re.fullmatch(r'"?sep=([^"\s]|\t)"?\n', lines[0]):  # Excel's own convention
        separator, lines[0] = separator or declared[1], "\n"
    separator = separator or max(SEPARATORS.values(), key=lambda each: _fit(lines, each))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, first = [], 0
    while first < len(lines):
        try:
            cells = _as_quoted(next(reader), lines[first : reader.line_num], separator)
        except csv.Error:
            hint = 'Close it, and write a quotation mark inside a quoted cell as `""`.'
            message = "A cell in this row opens a quotation mark that isn't closed, or is too long."
            refuse("open-quote", message, spans[first], hint)
        rows.append(Row(spans[first], tuple(cells)))
        first = reader.line_num
    return Sheet("", rows, "comma" if separator == ";" else None)


def _fit(lines: list[str], separator: str) -> int:
    """Counts the rows that this splits, and again those that it splits alike."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        widths.update(len(row) for row in islice(rows, _ROWS_SAMPLED) if len(row) > 1)
    return widths.total() + max(widths.values(), default=0)


def _as_quoted(cells: list[str], lines: list[str], separator: str) -> list[str]:
    """A lenient reading swallows rows after a stray quote, and drops those of `"Lucky" Axe`."""
    if '"' in lines[0]:
        try:
            next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error:
            if any("\n" in cell for cell in cells):
                raise
            if len(plain := lines[0].split(separator)) == len(cells):
                return plain
    return cells
