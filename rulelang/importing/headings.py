"""Gives each column, and each of its parts, the name of a field."""

import re
from collections.abc import Container, Sequence

from attrs import evolve

from rulelang.importing.columns import fields_of
from rulelang.importing.fields import MARKS, Column, Field, is_blank
from rulelang.importing.job import Job, refuse
from rulelang.names import listing, name_key, one_line
from rulelang.syntax.fixes import is_free_name

_MOST_COLUMNS = 500


def key_for(heading: str, taken: Container[str] = (), otherwise: str = "column") -> str:
    """`A.C.` is `ac`, and `Cost (gp)` is `cost` unless that is taken."""
    spaced = re.sub("(?<=[a-z]{2})(?=[A-Z])", " ", MARKS.sub("", heading)[:60])
    spaced = re.sub(r"(?<=\b\w)\.(?=\w\b)", "", spaced.replace("#", " number "))
    keys = []
    for words in (re.sub(r" ?[(\[].*", "", spaced, flags=re.DOTALL), spaced):
        letters = (char if is_free_name(f"_{char}") else " " for char in name_key(words))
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


def columns_of(job: Job, found: list[tuple[str, list[str]]]) -> list[Column]:
    """Those that hold anything, under the keys that the headings or the options give them."""
    renamed = {name_key(heading): key_for(name) for heading, name in job.options.rename.items()}
    fills = dict(each.partition("=")[::2] for each in job.options.empty)
    headings = [heading for heading, _ in found]
    for asked in job.options.as_text:
        position(asked, headings)
    fill_at = {position(asked, headings): value for asked, value in fills.items()}
    columns, stated = list[Column](), set(renamed.values())
    taken = {"name", *stated}
    for at, (heading, cells) in enumerate(found):
        if at in fill_at:
            cells = [fill_at[at] if is_blank(cell) else cell for cell in cells]
        if all(map(is_blank, cells)):
            continue
        if len(columns) == _MOST_COLUMNS:
            message = f"This table has more than {_MOST_COLUMNS} columns."
            refuse("too-many-columns", message, None, "Each entry must be a row.")
        own = key_for(heading)
        own = unused(f"{own}_1", taken) if own in stated else key_for(heading, taken)
        taken.add(key := renamed.pop(name_key(heading), own))
        columns.append(Column(" ".join(heading.split()), key, cells))
    return columns


def fields_for(job: Job, columns: list[Column]) -> list[Field]:
    """A column's own key comes before the key of another's part."""
    headings = {name_key(column.heading): column.heading for column in columns}
    renamed = {name_key(old): key_for(new) for old, new in job.options.rename.items()}
    renamed = {old: new for old, new in renamed.items() if old not in headings}
    fields, taken = [], {column.key for column in columns}
    for column in columns:
        for field in fields_of(job, column):
            if field.is_part:
                own = key_for(column.heading) + field.key.removeprefix(column.key)
                taken.add(key := unused(renamed.pop(own, field.key), taken))
                field = evolve(field, key=key)
            fields.append(field)
    for asked in renamed:
        position(asked, list(headings.values()))
    return fields


def position(asked: str, headings: Sequence[str]) -> int:
    """Of the column that an option names."""
    if name_key(asked) in (keys := list(map(name_key, headings))):
        return keys.index(name_key(asked))
    hint = f"The columns are {listing(filter(None, headings))}."
    refuse("no-such-column", f"There is no column headed `{one_line(asked)}`.", None, hint)
