"""Writes entries with a kind of their own."""

from collections.abc import Iterable

from attrs import evolve

from rulelang.importing.columns import Field, as_text
from rulelang.importing.headings import unused
from rulelang.importing.job import Job, refuse
from rulelang.importing.listing import Listing
from rulelang.importing.writing import Writer
from rulelang.names import listing


def write_kind(job: Job, out: Writer, kind: str, found: Listing) -> None:
    fields = with_choices(out, kind, with_description(found.fields), {kind})
    declared = [field for field in fields if field.key != "description"] or fields
    if not declared:
        hint = "`--separator` says what stands between the columns."
        refuse("no-table", "This table has names, and nothing else.", None, hint)
    if empty := [f.key for f in declared if f.default == "0" and not all(f.cells)]:
        job.say(f"Where the table gives no figure for {listing(empty, 'or', most=6)}, it is 0.")
    out.fields(f"kind {kind}:", declared)
    out.entries(f"{kind}:", found, fields, range(len(found.rows)))


def with_choices(out: Writer, owner: str, fields: Iterable[Field], taken: set[str]) -> list[Field]:
    """Declares the choices. The owner's name in theirs lets several imports share a file."""
    named = []
    for field in fields:
        if field.members:
            taken.add(name := unused(f"{owner}_{field.key}", taken))
            out.choice(name, field.members)
            field = evolve(field, choice=name)
        named.append(field)
    return named


def with_description(fields: Iterable[Field]) -> list[Field]:
    """A column of descriptions needs no field, and is text whatever it holds."""
    return [
        as_text(field.column) if field.key == "description" else field
        for field in fields
        if field.column.key != "description" or field.key == "description"
    ]
