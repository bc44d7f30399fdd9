"""Gives each row a name that loads, and that no other row has."""

import re
from collections import Counter
from collections.abc import Iterable

from rulelang.importing.columns import MARKS
from rulelang.importing.figures import read_figures
from rulelang.importing.headings import key_for, no_such_column
from rulelang.importing.job import Job, Row, option, refuse, some
from rulelang.importing.layout import Table
from rulelang.names import composed, is_name, name_key, one_line, printable

_NAME_HEADING = re.compile("name|nom|nombre|nome|naam|nazwa|название|имя|名前|名称")


def name_columns(job: Job, table: Table) -> list[int]:
    keys = [name_key(heading) for heading in table.header.cells]
    if stated := [keys.index(key) for key in map(name_key, job.options.names) if key in keys]:
        if len(stated) < len(job.options.names):
            missing = next(name for name in job.options.names if name_key(name) not in keys)
            no_such_column(missing, table.header.cells)
        return stated
    if job.options.names:
        no_such_column(job.options.names[0], table.header.cells)

    def rank(at: int) -> tuple[bool, ...]:
        cells = [row.cells[at] for row in table.rows]
        words = {cell for cell in cells if any(map(str.isalpha, cell))}
        are_words = sum(not read_figures(cell, "point") for cell in words) * 2 > len(cells)
        is_called_so = key_for(table.header.cells[at]).rpartition("_")[2] == "name"
        is_short = sum(map(len, cells)) < 40 * len(cells)
        is_id = keys[at].rpartition("_")[2] == "id"
        return (
            bool(_NAME_HEADING.fullmatch(keys[at])),
            is_called_so,
            are_words and is_short and not is_id,
            bool(words),
        )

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


def with_groups(job: Job, names: list[str], groups: list[list[str]]) -> list[str]:
    for group in groups:
        places = set(zip(map(name_key, names), group, strict=True))
        counts = Counter(key for key, _ in places)
        shared = [bool(name) and counts[name_key(name)] > 1 for name in names]
        if told := [name for name, is_shared in zip(names, shared, strict=True) if is_shared]:
            job.say(f"Where groups share a name, as with {some(told)}, the group is added to it.")
        names = [
            loadable(f"{name} ({title})", "") if is_shared and title else name
            for name, title, is_shared in zip(names, group, shared, strict=True)
        ]
    return names


def refuse_repeats(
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


def numbered(rows: list[Row], names: list[str]) -> list[str]:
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
