"""Joins tables into one list of columns, and gives each row and column a name that loads."""

import re
from collections import Counter
from collections.abc import Container, Iterable

from attrs import evolve, frozen

from rulelang.importing.columns import MARKS, Column, Field, fields_of, is_blank
from rulelang.importing.figures import read_figures
from rulelang.importing.job import Decimal, Job, Row, option, refuse, some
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
_MOST_COLUMNS = 500


@frozen
class Listing:
    """The entries of one kind."""

    rows: list[Row]
    names: list[str]
    fields: list[Field]
    #: For each row, the cells of which no field keeps all, such as a footnote mark.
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
    names = _with_groups(job, [_loadable(name, kind) for name in written], groups)
    if not job.options.number_repeats:
        headings = [tables[0].header.cells[at] for at in named[id(tables[0])]]
        _refuse_repeats(rows, names, headings, cells.values())
    names = _numbered(rows, names)
    shown = (" ".join(MARKS.sub("", name).split()) for name in written)
    changed = [text if text != _loadable(text, kind) else "" for text in shown]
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


def columns_of(job: Job, found: Iterable[tuple[str, list[str]]]) -> list[Column]:
    """Those that hold anything, under the keys that the headings or the options give them."""
    found = list(found)
    renamed = {name_key(heading): name for heading, name in job.options.rename.items()}
    headings = [heading for heading, cells in found if any(cells)]
    for asked in job.options.as_text:
        if name_key(asked) not in map(name_key, headings):
            _no_such_column(asked, headings)
    columns, taken = list[Column](), {"name", *map(key_for, renamed.values())}
    for heading, cells in found:
        if not all(map(is_blank, cells)):
            if len(columns) == _MOST_COLUMNS:
                message = f"This table has more than {_MOST_COLUMNS} columns."
                refuse("too-many-columns", message, None, "Each entry must be a row.")
            stated = renamed.pop(name_key(heading), None)
            is_displaced = key_for(heading) in map(key_for, job.options.rename.values())
            own = (
                unused(f"{key_for(heading)}_1", taken) if is_displaced else key_for(heading, taken)
            )
            taken.add(key := key_for(stated) if stated else own)
            columns.append(Column(" ".join(heading.split()), key, cells))
    return columns


def fields_for(job: Job, columns: list[Column], decimal: Decimal) -> list[Field]:
    """A column's own key comes before the key of another's part."""
    headings = {name_key(column.heading): column.heading for column in columns}
    renamed = {name_key(old): new for old, new in job.options.rename.items()}
    fields, taken = [], {column.key for column in columns}
    for column in columns:
        for field in fields_of(job, column, decimal):
            own = key_for(column.heading) + field.key.removeprefix(column.key)
            if field.key != column.key:
                stated = renamed.pop(own, None) if own not in headings else None
                taken.add(key := unused(key_for(stated) if stated else field.key, taken))
                field = evolve(field, key=key)
            fields.append(field)
    for asked in sorted(renamed.keys() - headings.keys()):
        _no_such_column(asked, headings.values())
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
    return is_name(name) and printable(name) == name and is_closed and bool(name.strip("_ "))


def _with_groups(job: Job, names: list[str], groups: list[list[str]]) -> list[str]:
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
    return names


def _refuse_repeats(
    rows: list[Row], names: list[str], headings: list[str], others: Iterable[tuple[str, list[str]]]
) -> None:
    first: dict[str, Row] = {}
    for row, name in zip(rows, names, strict=True):
        if not name:
            hint = "`--number-repeats` names it after the row above, and `--name` picks a column."
            refuse("no-name", "This row has no name.", row.span, hint)
        if (earlier := first.setdefault(name_key(name), row)) is not row:
            message = f"`{one_line(name)}` is also the name of the row on line {earlier.span.line}."
            hint = "`--number-repeats` numbers the later ones."
            for heading, cells in others:
                pairs = set(zip(map(name_key, names), map(name_key, cells), strict=True))
                if len(pairs) == len(rows) and all(cell[:1].isalpha() for cell in cells):
                    both = " ".join(option("name", each)[1:-1] for each in (*headings, heading))
                    hint += f" `{both}` adds a column that tells them apart."
                    break
            refuse("repeated-name", message, row.span, hint)


def _numbered(rows: list[Row], names: list[str]) -> list[str]:
    """A row with no name repeats the one above."""
    if not names[0]:
        refuse("no-name", "This row has no name.", rows[0].span, "`--name` picks a column.")
    counts: Counter[str] = Counter()
    taken, above, unique = set(map(name_key, names)), "", []
    for name in names:
        name = above = name or above
        is_repeat = bool(counts[key := name_key(above)])
        counts[key] = counts[key] or 1
        while is_repeat and name_key(name) in taken:
            counts[key] += 1
            name = f"{above} ({counts[key]})"
        taken.add(name_key(name))
        unique.append(name)
    return unique
