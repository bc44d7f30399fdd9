"""Gives each row a name that loads, and that no other row has."""

import re
from collections import Counter, defaultdict

from rulelang.importing.fields import MARKS, Column
from rulelang.importing.figures import read_figures
from rulelang.importing.headings import key_for, position
from rulelang.importing.job import Job, Row, refuse, some
from rulelang.importing.layout import Table
from rulelang.names import composed, is_name, name_key, one_line, printable

_NAME_HEADING = re.compile("name|nom|nombre|nome|naam|nazwa|название|имя|名前|名称")


def name_columns(job: Job, table: Table) -> list[int]:
    if job.options.names:
        return [position(name, table.header.cells) for name in job.options.names]
    keys = [name_key(heading) for heading in table.header.cells]

    def rank(at: int) -> tuple[bool, ...]:
        cells = [row.cells[at] for row in table.rows]
        words = {cell for cell in cells if any(map(str.isalpha, cell))}
        are_words = sum(not read_figures(cell, "point") for cell in words) * 2 > len(cells)
        is_called_so = key_for(table.header.cells[at]).rpartition("_")[2] == "name"
        is_short = sum(map(len, cells)) < 40 * len(cells)
        is_id = keys[at].rpartition("_")[2] == "id"
        is_exact = bool(_NAME_HEADING.fullmatch(keys[at]))
        return is_exact, is_called_so, are_words and is_short and not is_id, bool(words)

    best = max(range(min(len(keys), 12)), key=rank)
    if any(row.cells[at] for at in range(best) for row in table.rows):
        job.say(f"The names are in {some([table.header.cells[best]])}. See `--name`.")
    return [best]


def loadable(written: str, kind: str) -> str:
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


def told_apart(job: Job, rows: list[Row], names: list[str], columns: list[Column]) -> list[str]:
    """Rows of one name gain the group or category that they differ in, or if asked, a number."""
    places = defaultdict(list)
    for at, name in enumerate(names):
        places[name_key(name)].append(at)
    categories = (column for column in columns if len(set(column.cells)) * 4 <= len(rows))
    groups = [column for column in columns if column.key in ("group", "subgroup")]
    groups += (column for column in categories if all(c[:1].isalpha() for c in column.cells))
    names, shared = names.copy(), defaultdict(list)
    for same in (each for key, each in places.items() if key and each[1:]):
        differ = (g for g in groups if len({name_key(g.cells[at]) for at in same}) == len(same))
        if group := next(differ, None):
            shared[group.heading].append(names[same[0]])
            for at in (at for at in same if group.cells[at]):
                names[at] = loadable(f"{names[at]} ({group.cells[at]})", "")
    for heading, told in shared.items():
        job.say(f"{some([heading])} is added to names that repeat: {some(told)}. See `--name`.")
    return _numbered(job, rows, names)


def _numbered(job: Job, rows: list[Row], names: list[str]) -> list[str]:
    """A row with no name repeats the one above."""
    first, counts = dict[str, Row](), Counter[str]()
    taken, above, unique = set(map(name_key, names)), "", []
    for row, name in zip(rows, names, strict=True):
        if not name and not (above and job.options.number_repeats):
            hint = "`--number-repeats` names it after the row above, and `--name` picks a column."
            refuse("no-name", "This row has no name.", row.span, hint)
        name = above = name or above
        earlier = first.setdefault(key := name_key(name), row)
        if earlier is not row and not job.options.number_repeats:
            message = f"`{one_line(name)}` is also the name of the row on line {earlier.span.line}."
            hint = "`--number-repeats` numbers the later ones, or `--name` twice joins two columns."
            refuse("repeated-name", message, row.span, hint)
        while earlier is not row and name_key(name) in taken:
            counts[key] += 1
            name = f"{above} ({counts[key] + 1})"
        taken.add(name_key(name))
        unique.append(name)
    return unique
