"""Joins tables into one list of entries."""

from collections import Counter

from attrs import frozen

from rulelang.importing.entry_names import loadable, name_columns, told_apart
from rulelang.importing.fields import Field, is_blank, unmarked
from rulelang.importing.headings import columns_of, fields_for
from rulelang.importing.job import Job, Row, some
from rulelang.importing.layout import Table, which_table
from rulelang.names import name_key


@frozen
class Listing:
    kind: str
    rows: list[Row]
    names: list[str]
    fields: list[Field]


@frozen
class _Part:
    table: Table
    #: The positions of the names.
    names: list[int]
    #: What makes each other column the same as one of another table, to its position.
    others: dict[tuple[str, int], int]


def read_listing(job: Job, tables: list[Table], kind: str) -> Listing:
    parts = _related(job, [_part(job, table) for table in tables])
    headings = {
        identity: part.table.header.cells[at] or f"Column {at + 1}"
        for part in parts
        for identity, at in part.others.items()
    }
    placed = [(part, row) for part in parts for row in part.table.rows]
    job.limits.check("file_size", len(placed) * len(headings))
    groups = _groups(parts)
    records: dict[tuple[int, tuple[str, ...]], Row] = {}
    for n, (part, row) in enumerate(placed):
        name = " ".join(row.cells[at] for at in part.names if not is_blank(row.cells[at]))
        others = (row.cells[part.others[key]] if key in part.others else "" for key in headings)
        cells = (" ".join(name.split()), *(group[n] for group in groups), *others)
        if records.setdefault((n * job.options.number_repeats, cells), row) is not row:
            job.say(f"Line {row.span.line} only repeats an earlier row, and is left out.")
    rows = list(records.values())
    written, *rest = map(list, zip(*(cells for _, cells in records), strict=True))
    found = zip([*["Group", "Subgroup"][: len(groups)], *headings.values()], rest, strict=True)
    names = [loadable(name, kind) for name in written]
    changed = [text * (text != name) for text, name in zip(written, names, strict=True)]
    if any(changed):
        job.say(f"Names can't have some signs of {some(filter(None, changed))}: see `full_name`.")
    columns = columns_of(job, [*found, *[("Full name", changed)] * any(changed)])
    return Listing(kind, rows, told_apart(job, rows, names, columns), fields_for(job, columns))


def _part(job: Job, table: Table) -> _Part:
    part, seen = _Part(table, name_columns(job, table), {}), Counter[str]()
    for at, heading in enumerate(table.header.cells):
        if at not in part.names:
            seen[key := name_key(unmarked(heading))] += 1
            part.others[key, seen[key]] = at
    return part


def _related(job: Job, parts: list[_Part]) -> list[_Part]:
    """Those that share most of their columns with the one that has the most cells."""
    main = max(parts, key=lambda part: len(part.table.rows) * len(part.table.header.cells))
    kept = []
    for number, part in enumerate(parts, 1):
        if len(part.others.keys() & main.others) * 2 >= len(part.others):
            kept.append(part)
        else:
            title = some([part.table.title or part.table.header.filled[0]])
            job.say(f"Table {number}, {title}, has other columns, and is left out. See `--table`.")
    if kept[1:]:
        job.say(f"{len(kept)} tables are joined. {which_table([part.table for part in parts])}")
    return kept


def _groups(parts: list[_Part]) -> list[list[str]]:
    """The table that each row is in, and the group row above it, as far as there are any."""
    corners = [part.table.header.cells[part.names[0]] for part in parts]
    titles = max([part.table.title for part in parts], corners, key=lambda each: len(set(each)))
    by_table = [title for title, part in zip(titles, parts, strict=True) for _ in part.table.rows]
    by_row = [group for part in parts for group in part.table.groups]
    return [by_table] * (len(set(titles)) > 1) + [by_row] * any(by_row)
