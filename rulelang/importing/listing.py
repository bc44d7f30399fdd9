"""Joins tables into one list of columns, and gives each row and column a name that loads."""

import re
from collections import Counter
from collections.abc import Container, Iterable

from attrs import evolve, frozen

from rulelang.importing.columns import MARKS, Column, Field, fields_of, is_blank
from rulelang.importing.figures import read_figures
from rulelang.importing.job import Decimal, Job, Row, refuse, some
from rulelang.importing.layout import Table, which_table
from rulelang.names import composed, is_name, listing, name_key, one_line, printable
from rulelang.syntax.fixes import is_free_name

_NAME_HEADINGS = (
    "name",
    "nom",
    "nombre",
    "nome",
    "naam",
    "nazwa",
    "название",
    "имя",
    "名前",
    "名称",
)


@frozen
class Listing:
    """The entries of one kind."""

    rows: list[Row]
    names: list[str]
    fields: list[Field]
    #: For each row, the cells whose footnote marks no field keeps.
    comments: list[str]


def key_for(heading: str, taken: Container[str] = (), otherwise: str = "column") -> str:
    """`A.C.` is `ac`, and `Cost (gp)` is `cost` unless that is taken."""
    spaced = re.sub("(?<=[a-z]{2})(?=[A-Z])", " ", MARKS.sub("", heading)[:60])
    spaced = re.sub(r"(?<=\b\w)\.(?=\w\b)", "", spaced.replace("#", " number "))
    keys = []
    for words in (re.sub(r" ?[(\[].*", "", spaced, flags=re.DOTALL), spaced):
        letters = (char if f"_{char}".isidentifier() else " " for char in name_key(words))
        key = "_".join("".join(letters).replace("_", " ").split())
        if key:
            keys.append(key if is_free_name(key) else f"{otherwise}_{key}")
    keys = keys or [otherwise]
    return next((key for key in keys if key not in taken), None) or unused(keys[-1], taken)


def unused(key: str, taken: Container[str]) -> str:
    number = 1
    while (found := key if number == 1 else f"{key}_{number}") in taken:
        number += 1
    return found


def read_listing(job: Job, tables: list[Table], kind: str, decimal: Decimal) -> Listing:
    named = {id(table): _name_columns(job, table, kind) for table in tables}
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
    names = _unique(job, rows, [_loadable(name, kind) for name in written], groups)
    shown = (" ".join(MARKS.sub("", name).split()) for name in written)
    changed = [text if text != _loadable(text, kind) else "" for text in shown]
    if any(changed):
        job.say(f"Names can't have some signs of {some(filter(None, changed))}: see `full_name`.")
    columns = columns_of(job, [*titled, *cells.values(), ("Full name", changed)])
    fields = with_unique_keys(field for each in columns for field in fields_of(job, each, decimal))
    parsed = {id(field.column): field.column for field in fields if field.type != "text"}
    marked = [*(column.cells for column in parsed.values()), written]
    comments = ["; ".join(filter(MARKS.search, row)) for row in zip(*marked, strict=True)]
    if any(comments):
        job.say(f"The footnote marks of {some(filter(None, comments))} are kept only in comments.")
    return Listing(rows, names, fields, comments)


def columns_of(job: Job, found: Iterable[tuple[str, list[str]]]) -> list[Column]:
    """Those that hold anything, under the keys that the headings or the options give them."""
    found = list(found)
    renamed = {name_key(heading): name for heading, name in job.options.rename.items()}
    headings = [heading for heading, cells in found if any(cells)]
    for asked in (*job.options.rename, *job.options.as_text):
        if name_key(asked) not in map(name_key, headings):
            _no_such_column(asked, headings)
    columns, taken = [], {"name", *map(key_for, renamed.values())}
    for heading, cells in found:
        if not all(map(is_blank, cells)):
            stated = renamed.pop(name_key(heading), None)
            taken.add(key := key_for(stated) if stated else key_for(heading, taken))
            columns.append(Column(" ".join(heading.split()), key, cells))
    return columns


def with_unique_keys(fields: Iterable[Field]) -> list[Field]:
    """A column's own key comes before the key of another's part."""
    fields = list(fields)
    taken = {field.column.key for field in fields}
    for at, field in enumerate(fields):
        if field.key != field.column.key:
            fields[at] = evolve(field, key=unused(field.key, taken))
            taken.add(fields[at].key)
    return fields


def _no_such_column(asked: str, headings: Iterable[str]) -> None:
    hint = f"The columns are {listing(filter(None, headings))}."
    refuse("no-such-column", f"There is no column headed `{one_line(asked)}`.", None, hint)


def _name_columns(job: Job, table: Table, kind: str) -> list[int]:
    keys = [name_key(heading) for heading in table.header.cells]
    if stated := [keys.index(key) for key in map(name_key, job.options.names) if key in keys]:
        if len(stated) < len(job.options.names):
            missing = next(name for name in job.options.names if name_key(name) not in keys)
            _no_such_column(missing, table.header.cells)
        return stated
    if job.options.names:
        _no_such_column(job.options.names[0], table.header.cells)

    def rank(at: int) -> tuple[bool, ...]:
        cells = [row.cells[at] for row in table.rows]
        words = {cell for cell in cells if any(map(str.isalpha, cell))}
        are_words = sum(not read_figures(cell, "point") for cell in words) * 2 > len(cells)
        is_called_so = key_for(table.header.cells[at]).rpartition("_")[2] == "name"
        is_short = sum(map(len, cells)) < 40 * len(cells)
        is_id = keys[at].rpartition("_")[2] == "id"
        return (
            keys[at] in _NAME_HEADINGS,
            is_called_so,
            are_words and is_short and not is_id,
            bool(words),
        )

    best = max(range(min(len(keys), 12)), key=rank)
    if any(row.cells[at] for at in range(best) for row in table.rows):
        job.say(f"The names are in {some([table.header.cells[best]])}. See `--name`.")
    return [best]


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


def _loadable(written: str, kind: str) -> str:
    name = " ".join(MARKS.sub("", written).split())
    if not name or _is_writable(name):
        return name
    kept = (char if f"_{char}".isidentifier() or char in "+-" else " " for char in name)
    name = composed(" ".join("".join(kept).split()))
    return name if _is_writable(name) else f"{kind} {name}".strip()


def _is_writable(name: str) -> bool:
    """An open quotation mark would swallow the bars after it."""
    is_closed = not re.search('["“”„`]', re.sub('"[^"]*"|[“„][^“”"]*[“”]', "", name))
    return is_name(name) and printable(name) == name and is_closed


def _unique(job: Job, rows: list[Row], names: list[str], groups: list[list[str]]) -> list[str]:
    for group in groups:
        places = set(zip(map(name_key, names), group, strict=True))
        counts = Counter(key for key, _ in places)
        shared = [bool(name) and counts[name_key(name)] > 1 for name in names]
        if told := [name for name, is_shared in zip(names, shared, strict=True) if is_shared]:
            job.say(f"Where groups share a name, as with {some(told)}, the group is added to it.")
        names = [
            _loadable(f"{name} ({title})", "") if is_shared and title else name
            for name, title, is_shared in zip(names, group, shared, strict=True)
        ]
    first: dict[str, Row] = {}
    taken, counts, above, unique = set(map(name_key, names)), Counter(), "", []
    for row, name in zip(rows, names, strict=True):
        above = name or above
        earlier = first.setdefault(key := name_key(above), row)
        if not above or (earlier is not row and not job.options.number_repeats):
            _refuse_repeat(row, name, earlier)
        while earlier is not row and name_key(name or above) in taken:
            counts[key] += 1
            name = f"{above} ({counts[key] + 1})"
        taken.add(name_key(name))
        unique.append(name)
    return unique


def _refuse_repeat(row: Row, name: str, earlier: Row) -> None:
    message = f"`{one_line(name)}` is also the name of the row on line {earlier.span.line}."
    hint = (
        f"`--number-repeats` {'numbers the later ones' if name else 'names it after the row above'}"
        f". `--name COLUMN` takes the names from another column, or given twice, from two."
    )
    code = "repeated-name" if name else "no-name"
    refuse(code, message if name else "This row has no name.", row.span, hint)
