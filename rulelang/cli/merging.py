"""Git's merge of a rule file, with tables merged cell by cell, however they were aligned."""

import re
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from rulelang.check.merging.order import is_reordered, merged_order
from rulelang.cli.git import complaint, git
from rulelang.diagnostics import LINE_BREAK, Fault, Source, Span
from rulelang.syntax.parsing.cells import cell_spans, is_rule_row
from rulelang.syntax.style.alignment import align_rows

T = TypeVar("T")
#: Cells by their column's heading. What stands above a row, and after it, are cells too.
_Row = dict[str, str]
#: Rows by their first cell, and by how many before them have the same.
_Table = dict[tuple[str, int], _Row]
_ABOVE, _AFTER, _HEADER = "\n", "#", ("", -1)
_ROW = r"(?!\|{7} )[ \t]*\|.*\n"
#: A comment, a blank line, or one of git's conflict markers.
_BETWEEN = r"(?:[ \t]*(?:#.*)?|[<=>|]{7}.*)\n"
_TABLE = re.compile(rf"^(.*\n)({_ROW}(?:(?:(?!{_ROW}){_BETWEEN})*{_ROW})*)", re.MULTILINE)


def merge_files(old: str, ours: str, theirs: str) -> tuple[str, bool]:
    """The merged text, and whether it is free of conflict markers."""
    texts = [LINE_BREAK.sub("\n", text).removesuffix("\n") + "\n" for text in (old, ours, theirs)]
    versions: dict[str, list[list[str]]] = {}
    for side, text in enumerate(texts):
        for heading, table in _TABLE.findall(text):
            versions.setdefault(heading, [[], [], []])[side].append(table)
    replaced: list[dict[tuple[str, str], str]] = [{}, {}, {}]
    for heading, sides in versions.items():
        is_matched = len(set(map(len, sides))) == 1 and all(len(set(s)) == len(s) for s in sides)
        for tables in zip(*sides, strict=True) if is_matched else ():
            for side, table in enumerate(_merge_tables(tables)):
                replaced[side][heading, tables[side]] = table
    with tempfile.TemporaryDirectory() as folder:
        for name, text, new in zip(("base", "ours", "theirs"), texts, replaced, strict=True):
            Path(folder, name).write_bytes(_without_padding(text, new).encode())
        labels = "-Lours", "-Lbase", "-Ltheirs"
        done = git("merge-file", "-p", *labels, *(str(Path(folder, s[2:])) for s in labels))
    if not 0 <= done.returncode < 128:
        raise Fault("git-failed", "Git couldn't merge this file.", complaint(done)).at(None)
    text = _TABLE.sub(lambda found: found[1] + _aligned(found[2]), done.stdout.decode())
    ending = LINE_BREAK.search(ours)
    return text.replace("\n", ending[0] if ending else "\n"), not done.returncode


def _without_padding(text: str, merged: Mapping[tuple[str, str], str]) -> str:
    def table(heading: str, rows: str) -> str:
        return merged.get((heading, rows)) or _written(list(_read(rows).values()), rows) or rows

    return _TABLE.sub(lambda found: found[1] + table(*found.groups()), text)


def _merge_tables(texts: Sequence[str]) -> Sequence[str]:
    """All three with every change made, so that they differ only where two changes conflict.

    None at all if these aren't versions of one table, or the lines will merge more safely.
    """
    old, ours, theirs = tables = [_read(text) for text in texts]
    if not all(len(old.keys() & table) > 1 for table in tables):
        return ()
    headers = [table[_HEADER] for table in tables]
    lost = {column for header in headers[1:] for column in headers[0].keys() - header}
    is_lost_edited = any(
        row[column] != old.get(key, {}).get(column, "")
        for table in (ours, theirs)
        for key, row in table.items()
        for column in lost & row.keys()
    )
    # A row that both sides lack may have been renamed, and both names mustn't be kept.
    if old.keys() - ours - theirs.keys() and ours.keys() - old != theirs.keys() - old:
        return ()
    if is_lost_edited or (is_reordered(old, ours) and is_reordered(old, theirs)):
        return ()
    columns = [column for column in merged_order(*headers) if column not in lost]
    merged: list[list[_Row]] = [[], [], []]
    for key in merged_order(old, ours, theirs):
        rows = [table.get(key) and {c: table[key].get(c, "") for c in columns} for table in tables]
        if all(rows):
            cells = [_settled(*(row[column] for row in rows if row)) for column in columns]
            rows = [dict(zip(columns, side, strict=True)) for side in zip(*cells, strict=True)]
        for side, row in zip(merged, _settled(*rows), strict=True):
            side += [row] if row else []
    return [_written(rows, texts[1]) for rows in merged]


def _settled(old: T, ours: T, theirs: T) -> tuple[T, T, T]:
    if theirs in (old, ours):
        return ours, ours, ours
    return (theirs, theirs, theirs) if ours == old else (old, ours, theirs)


def _read(text: str) -> _Table:
    """Empty if its rows are uneven, or two columns have one heading."""
    table: _Table = {}
    columns, above, seen = list[str](), "", Counter[str]()
    for line in text.split("\n")[:-1]:
        if not line.lstrip().startswith("|"):
            above += line + "\n"
            continue
        spans, comment = cell_spans(_span(line))
        cells = [span.text for span in spans]
        if is_rule_row(spans):
            cells = [re.sub("[^:]+", "-", cell) for cell in cells]
        columns = columns or cells
        if not cells or not len(cells) == len(columns) == len(set(columns)):
            return {}
        row = dict(zip(columns, cells, strict=True))
        row |= {_ABOVE: above, _AFTER: comment.text if comment else ""}
        table[(cells[0], seen[cells[0]]) if table else _HEADER] = row
        seen[cells[0]] += 1
        above = ""
    return table


def _written(rows: Sequence[_Row], like: str) -> str:
    def line(row: _Row) -> str:
        cells = " | ".join(cell for column, cell in row.items() if column not in (_ABOVE, _AFTER))
        return f"{row[_ABOVE]}{_indent(like)}| {cells} | {row[_AFTER]}".rstrip() + "\n"

    return "".join(map(line, rows))


def _aligned(text: str) -> str:
    lines = text.split("\n")
    rows = [at for at, line in enumerate(lines) if re.match(_ROW, line + "\n")]
    for at, row in zip(rows, align_rows([_span(lines[at]) for at in rows]), strict=True):
        lines[at] = _indent(text) + row
    return "\n".join(lines)


def _indent(text: str) -> str:
    return text[: text.index("|")]


def _span(line: str) -> Span:
    return Span(Source("", line), line.index("|"), len(line.rstrip()))
