"""Finds the tables in sheets: their headers, titles, groups and footnotes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from attrs import Factory, define, evolve

from rulelang.diagnostics import RuleError
from rulelang.importing.figures import read_figures
from rulelang.importing.job import Job, Row, Sheet, refuse, some
from rulelang.names import counted, listing, name_key, one_line

_FOOTNOTE = re.compile(r"[*†‡¹²³#(]|\[\^|.*(?::|\.$)|(?:\S+ ){6}")
_TOTAL = re.compile(r"(totals?|sum|summe|gesamt):?", re.IGNORECASE)
_TYPE = re.compile(r"int(eger)?|str(ing)?|float|double|bool(ean)?|text|number", re.IGNORECASE)
_ROWS_SAMPLED = 50


@define
class Table:
    title: str
    header: Row
    #: Each is as wide as the header.
    rows: list[Row] = Factory(list)
    #: For each row, the group row that it is under, if any.
    groups: list[str] = Factory(list)


def find_tables(job: Job, sheets: list[Sheet]) -> list[Table]:
    """All of them, or the one that was asked for."""
    wanted = job.options.table
    if wanted and not wanted.isdecimal():  # the other sheets may be anything
        sheets = [sheet for sheet in sheets if _is_titled(sheet.title, wanted)] or sheets
    tables, headless = list[Table](), list[RuleError]()
    for sheet in sheets:
        try:
            tables += [table for table in _tables_in(job, sheet) if table.rows]
        except RuleError as error:
            if error.diagnostics[0].code != "no-header":
                raise
            headless.append(error)
            job.say(f"The table at {sheet.rows[0].span} has no header, and is left out.")
    if headless and not tables:
        raise headless[0]
    if not tables:
        hint = "It needs a header, a row and two columns. `--separator` says what divides them."
        refuse("no-table", "I can't find a table here.", None, hint)
    if not wanted:
        return tables
    numbered = enumerate(tables, 1)
    chosen = [each for n, each in numbered if wanted == str(n) or _is_titled(each.title, wanted)]
    if not chosen:
        refuse("no-table", f"There is no table `{one_line(wanted)}`.", None, which_table(tables))
    return chosen


def which_table(tables: list[Table]) -> str:
    titles = list(dict.fromkeys(table.title for table in tables if table.title))
    by_title = f", or a title: {listing(titles, 'or', most=12)}" if titles else ""
    return f"`--table` takes a number from 1 to {len(tables)}{by_title}."


def _is_titled(title: str, wanted: str) -> bool:
    return name_key(title) == name_key(wanted)


def _tables_in(job: Job, sheet: Sheet) -> Iterator[Table]:
    rows = sheet.rows
    if not any(len(row.filled) > 1 for row in rows):
        return
    header, start = _first_header(job, sheet)
    earlier = (row for row in rows[:start] if row.span.line < header.span.line)
    above = [" ".join(row.filled) for row in earlier if row.filled]
    job.remarks += above
    if above:
        job.say(f"The header is on line {header.span.line}, under a title. See `--header`.")
    title, body = sheet.title or "".join(above[-1:]), list[Row]()
    for at in range(start, len(rows)):
        if body and _is_next_header(header, rows, at):
            lone = next((row for row in body[:-3:-1] if row.filled), None)
            next_title = lone.filled[0] if lone and len(lone.filled) == 1 else ""
            body = [row for row in body if not next_title or row is not lone]
            yield from _table(job, title, header, body, sheet.may_slip)
            header, title, body = rows[at], next_title or title, []
        else:
            body.append(rows[at])
    yield from _table(job, title, header, body, sheet.may_slip)


def _first_header(job: Job, sheet: Sheet) -> tuple[Row, int]:
    """The header, and the position of the row after it."""
    rows, stated = sheet.rows, job.options.header
    if stated and stated.isdecimal():
        for at, row in enumerate(rows):
            if str(row.span.line) == stated and row.filled:
                return row, at + 1
        if sheet.has_header:
            return rows[0], 1
        hint = "`--header` takes the number of the line or row that names the columns."
        refuse("no-header", f"There is nothing on line {one_line(stated)}.", None, hint)
    sizes = Counter(len(row.filled) for row in rows[:_ROWS_SAMPLED] if len(row.filled) > 1)
    usual = max(sizes, key=lambda size: (sizes[size], size), default=2)
    wide = [at for at, row in enumerate(rows) if len(row.filled) > max(1, usual / 2)]
    at = next(at for n, at in enumerate(wide) if not _is_title(*(rows[i] for i in wide[n : n + 3])))
    if stated:
        return evolve(rows[at], cells=tuple(each.strip() for each in stated.split(","))), at
    if sheet.has_header and len(rows[0].filled) > 1:
        return rows[0], 1
    header, below = rows[at], [row for row in rows[at + 1 : at + _ROWS_SAMPLED] if row.filled]
    if _is_data(job, header, below):
        hint = 'Name them, as in `--header "name,damage,cost"`. If this is the header, add '
        message = "This looks like a row of values, so the columns have no names."
        refuse("no-header", message, header.span, f"{hint}`--header {header.span.line}`.")
    if below and below[0] is rows[at + 1] and all(map(_TYPE.fullmatch, below[0].filled)):
        job.say(f"Line {below[0].span.line} gives the columns' types, and is left out.")
        return header, at + 2
    if below[1:] and below[0] is rows[at + 1] and _is_second_line(header, *below[:2]):
        return _joined(header, below[0]), at + 2
    return header, at + 1


def _is_title(row: Row, below: Row | None = None, third: Row | None = None) -> bool:
    """Whether a fuller row of words follows it, and then figures."""
    if not (below and third) or len(row.filled) >= len(below.filled):
        return False
    return not _is_second_line(row, below, third) and not _figures(below) and bool(_figures(third))


def _figures(row: Row) -> set[int]:
    """The positions of the cells that hold figures, in either decimal mark."""
    cells = enumerate(row.cells)
    return {at for at, cell in cells if read_figures(cell, "point") or read_figures(cell, "comma")}


def _is_data(job: Job, header: Row, below: Sequence[Row]) -> bool:
    own = _figures(header)
    if job.options.lookup:  # the other headings may be a second key
        return 0 in own and not re.fullmatch(r"[0-9]*[dDwW][0-9%]+", header.cells[0])
    usual = Counter(at for row in below for at in _figures(row))
    return bool(own) and len(own) * 2 > sum(count * 2 > len(below) for count in usual.values())


def _is_second_line(header: Row, row: Row, below: Row) -> bool:
    """As `S` and `L` are, under a `Damage` that spans them."""
    pairs = list(zip(header.cells, row.cells, strict=False))
    has_no_name = next((low in ("", top) for top, low in pairs if top), False)
    return has_no_name and len(row.filled) > 1 and not _figures(row) and bool(_figures(below))


def _joined(header: Row, row: Row) -> Row:
    cells, spanning = [], ""
    for at in range(max(len(header.cells), len(row.cells))):
        top, low = ("".join(each.cells[at : at + 1]) for each in (header, row))
        spanning = top or (spanning if low else "")
        cells.append(top if top == low else f"{spanning} {low}".strip())
    return evolve(header, cells=tuple(cells))


def _is_next_header(header: Row, rows: list[Row], at: int) -> bool:
    row = rows[at]
    if len(row.filled) < 2:
        return False
    if len(set(row.filled) & set(header.cells)) * 2 > len(row.filled):
        return not _figures(row) or row.cells[1:] == header.cells[1:]
    # After a gap and perhaps a title, a row of words that stand over figures.
    before = [len(each.filled) for each in rows[max(0, at - 2) : at]]
    if 0 not in before or before[-1] > 1 or at + 1 == len(rows):
        return False
    if any(char.isdigit() for char in "".join(row.cells)):
        return False
    figures = _figures(rows[at + 1])
    headings = ("".join(row.cells[column : column + 1]) for column in figures)
    return bool(figures) and all(heading[:1].isalpha() for heading in headings)


def _table(job: Job, title: str, header: Row, body: list[Row], may_slip: bool) -> Iterator[Table]:
    width = len(header.cells)
    for row in body:
        if len(row.filled) > 1 and any(row.cells[width:]):
            if not may_slip:
                width = len(row.cells)
                continue
            message = f"This row has {counted(len(row.cells), 'cell')}, but the header has {width}."
            hint = "Put quotes around a cell that holds the separator, or add a heading."
            refuse("ragged-row", message, row.span, hint)
    while body and (not body[-1].filled or _is_footnote(body)):
        job.remarks += body.pop().filled
    if body[1:] and _TOTAL.fullmatch(body[-1].filled[0]):
        job.say(f"The totals on line {body[-1].span.line} are kept only in a comment.")
        job.remarks.append(" ".join(body.pop().filled))
    job.remarks += (cell for row in filter(_is_remark, body) for cell in row.filled)
    body = [row for row in body if row.filled and not _is_remark(row)]
    table, group = Table(title, _padded(header, width)), ""
    lone = [] if job.options.lookup else [row for row in body[:-1] if len(row.filled) == 1]
    # Where the first rows have no group, a name alone is more likely an entry with empty cells.
    has_groups = bool(lone) and lone[0] is body[0] and len(header.filled) > 2
    are_stressed = all(row.is_stressed for row in body)
    marked = {id(row) for row in lone if has_groups or (row.is_stressed and not are_stressed)}
    for row in body:
        if id(row) in marked:
            job.remarks += [group] if group and group not in table.groups[-1:] else []
            group = row.filled[0]
        else:
            table.rows.append(_padded(row, width))
            table.groups.append(group)
    if alone := [row.filled[0] for row in table.rows if len(row.filled) == 1]:
        job.say(f"Nothing stands beside {some(alone)}. Each is taken for a row with empty cells.")
    if may_slip:
        _note_short_rows(job, header, [row for row in body if len(row.filled) > 1])
    yield from _side_by_side(table)


def _note_short_rows(job: Job, header: Row, rows: list[Row]) -> None:
    """A row may leave off its last cells, but one that lacks a middle cell looks the same."""
    ends = sorted(max(at for at, cell in enumerate(row.cells) if cell) for row in rows)
    usual = ends[len(ends) // 4] if ends else 0
    if short := [str(row.span.line) for row in rows if len(row.cells) <= usual < len(header.cells)]:
        last, lines = some([header.cells[usual]]), ", ".join(short[:8])
        job.say(f"Some rows end before {last}, so their cells may have slipped. See line {lines}.")


def _is_remark(row: Row) -> bool:
    return len(row.filled) == 1 and row.filled[0].startswith(("#", "* ", "//"))


def _is_footnote(body: list[Row]) -> bool:
    """Whether the last row is one."""
    if len(body[-1].filled) > 1:
        return False
    before = next((row for row in body[-2:-12:-1] if len(row.filled) != 1), None)
    return bool(_FOOTNOTE.match(body[-1].filled[0])) or bool(before and not before.filled)


def _padded(row: Row, width: int) -> Row:
    return evolve(row, cells=(row.cells + ("",) * width)[:width])


def _side_by_side(table: Table) -> Iterator[Table]:
    """To save paper, books print `Item | Cost | Item | Cost`."""
    headings = table.header.cells
    starts = [at for at, cell in enumerate(headings) if cell == table.header.filled[0]]
    size = len(table.header.filled) // len(starts)
    if len(starts) > 1 and size > 1 and len({headings[at : at + size] for at in starts}) == 1:
        taken = {at + step for at in starts for step in range(size)}
        if all(at in taken for row in table.rows for at, cell in enumerate(row.cells) if cell):
            parts = [
                (evolve(row, cells=row.cells[at : at + size]), group)
                for at in starts
                for row, group in zip(table.rows, table.groups, strict=True)
                if any(row.cells[at : at + size])
            ]
            header = evolve(table.header, cells=headings[starts[0] :][:size])
            table = Table(table.title, header, [row for row, _ in parts], [g for _, g in parts])
    yield table
