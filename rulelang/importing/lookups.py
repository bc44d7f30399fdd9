"""Writes lookup tables, whose first column holds the keys."""

import re
from collections.abc import Sequence

from attrs import evolve

from rulelang.importing.columns import MARKS, Column, Field, as_text, fields_of, text_cell
from rulelang.importing.figures import PLAIN, Dice, read_figures
from rulelang.importing.headings import columns_of, fields_for, key_for, unused
from rulelang.importing.job import Decimal, Job, refuse
from rulelang.importing.kinds import with_choices
from rulelang.importing.layout import Table, which_table
from rulelang.importing.writing import Writer
from rulelang.names import is_name, listing, name_key, printable
from rulelang.syntax.fixes import quoted, typed_name
from rulelang.syntax.literals import spelled_number

_N = "([-+]?[0-9]{1,9})%?"
#: How books write a key, to the language's way. `{under}` and `{over}` are one past the number.
_KEYS = {
    _N: "{0}",
    f"{_N} ?(?:-|to|\\.\\.) ?{_N}": "{0}-{1}",
    f"{_N} ?(?:\\+|(?:or|and) (?:more|higher|up|over|above|greater))": "{0}+",
    f"(?:>=|≥|at least) ?{_N}": "{0}+",
    f"(?:>|over|above|more than) ?{_N}": "{over}+",
    f"{_N} ?(?:-|(?:or|and) (?:less|lower|under|below|fewer))": "{0} or less",
    f"(?:<=|≤|up to|at most) ?{_N}": "{0} or less",
    f"(?:<|under|below|less than) ?{_N}": "{under} or less",
}
_WORDS_FOR_ELSE = ("else", "other", "otherwise")


def write_lookup(job: Job, out: Writer, name: str, tables: list[Table], decimal: Decimal) -> None:
    table = tables[0]
    if any(other.header.cells != table.header.cells for other in tables):
        message = "There are several tables here, and a lookup table is made of one."
        refuse("several-tables", message, tables[1].header.span, which_table(tables))
    rows = [row for each in tables for row in each.rows]
    found = [
        (heading or f"Column {at + 1}", [row.cells[at] for row in rows])
        for at, heading in enumerate(table.header.cells)
        if any(row.cells[at] for row in rows)
    ]
    (caption, written), *others = found
    columns = columns_of(job, others)
    if not columns:
        refuse("no-table", "This table has keys, and nothing else.", table.header.span, "")
    taken = {f"{name}_row", f"{name}_column"}
    corner, keys = _axis(out, f"{name}_row", written, decimal)
    # A caption such as `1` or `1-2` would look like a row of values.
    corner = corner or (caption if re.fullmatch("[0-9]*d[0-9%]+", caption) else key_for(caption))

    if grid := _grid(job, columns, decimal):
        (grid,) = with_choices(out, name, [grid], taken)
        across, headings = _axis(out, f"{name}_column", [each.heading for each in columns], decimal)
        cells, size = _filled(job, grid), len(rows)
        body = ([key, *cells[at::size]] for at, key in enumerate(keys))
        header = [f"{corner} / {across}" if across else corner, *headings]
        out.table(f"table {name}:", [header, *body], rows)
        job.say(f"The headings are a second key, as in `{name}(row, column)`.")
        return
    fields = fields_for(job, columns, decimal)
    if len(columns) == 1 and any(f.type == "text" for f in fields):
        fields = [as_text(columns[0])]
    fields = with_choices(out, name, fields, taken)
    names = [f"{name}_{field.key}" for field in fields]
    if len(columns) == 1:
        names[0] = name
    if fields[1:]:
        job.say(f"Each column or part is a table of its own: {listing(names, most=8)}.")
    for own, field in zip(names, fields, strict=True):
        says_more = name_key(field.description) != field.key
        opening = f"table {own} {text_cell(field.description) * says_more}".rstrip() + ":"
        header = [corner, field.choice or unused(field.key, [corner])]
        out.table(opening, [header, *zip(keys, _filled(job, field), strict=True)], rows)


def _grid(job: Job, columns: list[Column], decimal: Decimal) -> Field | None:
    """All the cells as one field, if the headings are figures, or the cells are all of one sort."""
    if len(columns) < 2 or job.options.as_text or job.options.rename:
        return None
    are_keys = all(_figure_key(column.heading, decimal) for column in columns)
    whole = Column("value", "value", [cell for column in columns for cell in column.cells])
    trial = evolve(job, guesses=[])
    first, *more = fields_of(trial, whole, decimal)
    is_plain = not more and first.description == whole.heading
    if not are_keys and not (is_plain and first.type in ("whole", "number", "dice")):
        return None
    job.guesses += trial.guesses * (not more)
    return as_text(whole) if more else first


def _filled(job: Job, field: Field) -> list[str]:
    """A lookup table has no defaults, and nothing but its cells to say that they are lists."""
    if not all(field.cells):
        job.say(f"An empty cell of `{field.key}` is `{field.default}`.")
    if field.type.startswith("list"):
        return [cell if " to " in cell else f"[{cell}]" for cell in field.cells]
    return [cell or field.default for cell in field.cells]


def _axis(
    out: Writer, choice: str, cells: Sequence[str], decimal: Decimal
) -> tuple[str, list[str]]:
    """The name of the choice that it declares for the keys, if any, and the keys."""
    plain = [" ".join(MARKS.sub("", cell).split()) for cell in cells]
    figures = [_figure_key(cell, decimal) for cell in plain]
    if sum(map(bool, figures)) * 2 > len(cells):  # loading marks the odd ones
        return "", [key or text_cell(cell) for key, cell in zip(figures, cells, strict=True)]
    are_names = all(is_name(cell) and not re.search('["`]', cell) for cell in plain)
    if are_names and len(set(map(name_key, plain))) == len(plain):
        keys = [key if typed_name(key := name_key(cell)) == key else "" for cell in plain]
        if all(keys):
            out.choice(choice, keys)
            return choice, keys
    return "", [quoted(printable(cell.replace("\n", " "))) for cell in cells]


def _figure_key(cell: str, decimal: Decimal) -> str:
    text = cell.translate(PLAIN).lower()
    if text in _WORDS_FOR_ELSE:
        return "else"
    reading = read_figures(cell, decimal)
    if reading and len(reading.figures) == 1 and not reading.rest:
        mark, value, unit = reading.figures[0]
        if not mark and not unit and not isinstance(value, tuple):
            return spelled_number(value).strip("()")
        if isinstance(value, Dice):
            return value.text
    keys = []
    for part in text.split(","):
        shapes = ((re.fullmatch(shape, part.strip()), form) for shape, form in _KEYS.items())
        found, form = next((each for each in shapes if each[0]), (None, ""))
        if not found:
            return ""
        ends = [end.lstrip("+") for end in found.groups()]
        keys.append(form.format(*ends, under=int(ends[0]) - 1, over=int(ends[0]) + 1))
    return ", ".join(keys)
