"""Gives each column, and each of its parts, the name of a field."""

import re
from collections.abc import Container, Iterable

from attrs import evolve

from rulelang.importing.columns import MARKS, Column, Field, fields_of, is_blank
from rulelang.importing.job import Decimal, Job, refuse
from rulelang.names import listing, name_key, one_line
from rulelang.syntax.fixes import is_free_name

_MOST_COLUMNS = 500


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


def columns_of(job: Job, found: Iterable[tuple[str, list[str]]]) -> list[Column]:
    """Those that hold anything, under the keys that the headings or the options give them."""
    found = list(found)
    renamed = {name_key(heading): name for heading, name in job.options.rename.items()}
    headings = [heading for heading, cells in found if any(cells)]
    for asked in job.options.as_text:
        if name_key(asked) not in map(name_key, headings):
            no_such_column(asked, headings)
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
        no_such_column(asked, headings.values())
    return fields


def no_such_column(asked: str, headings: Iterable[str]) -> None:
    hint = f"The columns are {listing(filter(None, headings))}."
    refuse("no-such-column", f"There is no column headed `{one_line(asked)}`.", None, hint)
