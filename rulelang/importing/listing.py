"""Joins tables into one list of entries."""

from collections import Counter

from attrs import frozen

from rulelang.importing.columns import MARKS, Field, is_blank
from rulelang.importing.entry_names import (
    loadable,
    name_columns,
    numbered,
    refuse_repeats,
    with_groups,
)
from rulelang.importing.headings import columns_of, fields_for
from rulelang.importing.job import Decimal, Job, Row, some
from rulelang.importing.layout import Table, which_table
from rulelang.names import name_key


@frozen
class Listing:
    """The entries of one kind."""

    rows: list[Row]
    names: list[str]
    fields: list[Field]
    #: For each row, the cells of which no field keeps all, such as a footnote mark.
    comments: list[str]


def read_listing(job: Job, tables: list[Table], kind: str, decimal: Decimal) -> Listing:
    named = {id(table): name_columns(job, table) for table in tables}
    tables = _related(job, tables, named)
    rows = [row for table in tables for row in table.rows]
    written = [
        " ".join(row.cells[at] for at in named[id(table)] if not is_blank(row.cells[at]))
        for table in tables
        for row in table.rows
    ]
    cells: dict[tuple[str, int], tuple[str, list[str]]] = {}
    start = 0
    for table in tables:
        for identity, at in _identities(table, named[id(table)]).items():
            if identity not in cells:
                job.limits.check("file_size", len(rows) * len(cells))
                cells[identity] = table.header.cells[at] or f"Column {at + 1}", [""] * len(rows)
            cells[identity][1][start : start + len(table.rows)] = [r.cells[at] for r in table.rows]
        start += len(table.rows)
    groups = _groups(tables, named)
    titled = zip(("Group", "Subgroup"), groups, strict=False)
    names = with_groups(job, [loadable(name, kind) for name in written], groups)
    if not job.options.number_repeats:
        headings = [tables[0].header.cells[at] for at in named[id(tables[0])]]
        refuse_repeats(rows, names, headings, cells.values())
    names = numbered(rows, names)
    shown = (" ".join(MARKS.sub("", name).split()) for name in written)
    changed = [text if text != loadable(text, kind) else "" for text in shown]
    if any(changed):
        job.say(f"Names can't have some signs of {some(filter(None, changed))}: see `full_name`.")
    columns = columns_of(job, [*titled, *cells.values(), ("Full name", changed)])
    fields = fields_for(job, columns, decimal)
    parsed = {id(field.column): field.column for field in fields if field.type != "text"}
    marked = [*(column.cells for column in parsed.values()), written]
    emptied = set(map(str.lower, job.options.empty))
    comments = [
        "; ".join(cell for cell in row if MARKS.search(cell) or cell.lower() in emptied)
        for row in zip(*marked, strict=True)
    ]
    if any(comments):
        job.say(f"Only a comment keeps the whole of {some(filter(None, comments))}.")
    return Listing(rows, names, fields, comments)


def _identities(table: Table, names: list[int]) -> dict[tuple[str, int], int]:
    """What makes a column the same as one of another table, to its position."""
    seen: Counter[str] = Counter()
    found = {}
    for at, heading in enumerate(table.header.cells):
        if at not in names:
            seen[key := name_key(MARKS.sub("", heading))] += 1
            found[key, seen[key]] = at
    return found


def _related(job: Job, tables: list[Table], named: dict[int, list[int]]) -> list[Table]:
    """Those that share most of their columns with the one that has the most cells."""
    own = {id(table): _identities(table, named[id(table)]).keys() for table in tables}
    main = own[id(max(tables, key=lambda table: len(table.rows) * len(table.header.cells)))]
    kept = []
    for number, table in enumerate(tables, 1):
        if len(own[id(table)] & main) * 2 >= len(own[id(table)]):
            kept.append(table)
        else:
            title = some([table.title or table.header.filled[0]])
            job.say(f"Table {number}, {title}, has other columns, and is left out. See `--table`.")
    if len(kept) > 1:
        job.say(f"{len(kept)} tables are joined. {which_table(tables)}")
    return kept


def _groups(tables: list[Table], named: dict[int, list[int]]) -> list[list[str]]:
    """The table that each row is in, and the group row above it, as far as there are any."""
    titles = [table.title for table in tables]
    corners = [table.header.cells[named[id(table)][0]] for table in tables]
    titles = max(titles, corners, key=lambda each: len(set(each)))
    by_table = [title for title, table in zip(titles, tables, strict=True) for _ in table.rows]
    by_row = [group for table in tables for group in table.groups]
    return [by_table] * (len(set(titles)) > 1) + [by_row] * any(by_row)
