"""Writes lookup tables, whose first column holds the keys."""

import re
from collections.abc import Sequence
from fractions import Fraction

from attrs import evolve

from rulelang.importing.columns import fields_of
from rulelang.importing.fields import Column, Field, as_text, text_cell, unmarked
from rulelang.importing.figures import PLAIN, read_figures
from rulelang.importing.headings import columns_of, fields_for, key_for, unused
from rulelang.importing.job import Decimal, Job, refuse
from rulelang.importing.layout import Table, which_table
from rulelang.importing.writing import Writer
from rulelang.names import is_name, listing, name_key, printable
from rulelang.program.types import Type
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


def write_lookup(job: Job, out: Writer, name: str, tables: list[Table], known: list[Type]) -> None:
    """`known` are the choices and kinds of the rules that it is for."""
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

    def choice(wanted: str, members: Sequence[str]) -> str:
        owners = (each.name for each in known if each.positions.keys() >= set(members))
        return next(owners, "") or out.new_choice(wanted, members)

    def axis(suffix: str, cells: Sequence[str]) -> tuple[str, list[str]]:
        are_names, keys = _keys(cells, job.decimal)
        return choice(f"{name}_{suffix}", keys) if are_names else "", keys

    corner, keys = axis("row", written)
    # A caption such as `1` or `1-2` would look like a row of values.
    corner = corner or (caption if re.fullmatch("[0-9]*d[0-9%]+", caption) else key_for(caption))
    across: list[str] = []
    whole = Column("value", "value", [cell for column in columns for cell in column.cells])
    if _is_grid(job, columns, whole):
        second, across = axis("column", [column.heading for column in columns])
        corner, columns = f"{corner} / {second}".removesuffix(" / "), [whole]
        job.say(f"The headings are a second key, as in `{name}(row, column)`.")
    told, fields = len(job.guesses), fields_for(job, columns)
    if len(columns) == 1 and any(_is_varied(field) for field in fields[1:]):
        del job.guesses[told:]
        fields = [as_text(columns[0])]
    own = columns[0].key * (len(columns) == 1)
    names = [name + (f.key.removeprefix(own) if own else f"_{f.key}") for f in fields]
    if fields[1:]:
        job.say(f"Each column or part is a table of its own: {listing(names, most=8)}.")
    for each, field in zip(names, fields, strict=True):
        says_more = name_key(field.description) != field.key
        opening = f"table {each} {text_cell(field.description) * says_more}".rstrip() + ":"
        heading = field.members and choice(f"{name}_{field.key}", field.members)
        header = [corner, *(across or [heading or unused(field.key, [corner])])]
        cells = _filled(job, field)
        body = ([key, *cells[at :: len(keys)]] for at, key in enumerate(keys))
        out.table(opening, [header, *body], rows)


def _is_grid(job: Job, columns: list[Column], whole: Column) -> bool:
    """Whether the headings are figures, or the cells are all figures of one sort."""
    if len(columns) < 2 or job.options.as_text or job.options.rename:
        return False
    first, *more = fields_of(evolve(job, guesses=[]), whole)
    is_plain = not more and first.description == whole.heading
    are_keys = all(_figure_key(column.heading, job.decimal) for column in columns)
    return are_keys or (is_plain and first.type in ("whole", "number", "dice"))


def _is_varied(part: Field) -> bool:
    """Whether most cells have words of their own, as `1d4 goblins` and `2d6 wolves` do."""
    return part.type in ("text", "choice") and len(set(part.cells) - {""}) * 2 > len(part.cells)


def _filled(job: Job, field: Field) -> list[str]:
    """A lookup table has no defaults, and nothing but its cells to say that they are lists."""
    if not all(field.cells):
        job.say(f"An empty cell of `{field.key}` is `{field.default}`.")
    if field.type.startswith("list"):
        return [cell if " to " in cell else f"[{cell}]" for cell in field.cells]
    return [cell or field.default for cell in field.cells]


def _keys(cells: Sequence[str], decimal: Decimal) -> tuple[bool, list[str]]:
    """Whether they are names, and the keys."""
    plain = [" ".join(unmarked(cell).split()) for cell in cells]
    figures = [_figure_key(cell, decimal) for cell in plain]
    if sum(map(bool, figures)) * 2 > len(cells):  # loading marks the odd ones
        return False, [key or text_cell(cell) for key, cell in zip(figures, cells, strict=True)]
    keys = list(map(name_key, plain))
    are_names = all(is_name(cell) and not re.search('["`]', cell) for cell in plain)
    if are_names and len(set(keys)) == len(keys) and list(map(typed_name, keys)) == keys:
        return True, keys
    return False, [quoted(printable(cell.replace("\n", " "))) for cell in cells]


def _figure_key(cell: str, decimal: Decimal) -> str:
    text = cell.translate(PLAIN).lower()
    if text in ("else", "other", "otherwise"):
        return "else"
    reading = read_figures(cell, decimal)
    if reading and len(reading.figures) == 1 and not reading.rest:
        mark, value, unit = reading.figures[0]
        if not mark and not unit and isinstance(value, Fraction):
            return spelled_number(value)
        if isinstance(value, str):
            return value
    keys = []
    for part in text.split(","):
        shapes = ((re.fullmatch(shape, part.strip()), form) for shape, form in _KEYS.items())
        found, form = next((each for each in shapes if each[0]), (None, ""))
        if not found:
            return ""
        ends = [end.lstrip("+") for end in found.groups()]
        keys.append(form.format(*ends, under=int(ends[0]) - 1, over=int(ends[0]) + 1))
    return ", ".join(keys)
