"""Writes declarations as `fmt` would, and keeps which row of the source each line came from."""

import textwrap
from collections.abc import Iterable, Sequence

from attrs import Factory, define, evolve

from rulelang.diagnostics import Source, Span
from rulelang.importing.fields import Field, text_cell
from rulelang.importing.headings import unused
from rulelang.importing.job import Row, line_spans
from rulelang.importing.listing import Listing
from rulelang.names import printable
from rulelang.syntax.style.alignment import align_rows

_WIDTH = 100


@define
class Writer:
    #: The names that a new choice can't have.
    types: set[str]
    lines: list[str] = Factory(list)
    #: By the number of a line.
    origins: dict[int, Span] = Factory(dict)
    #: The fields that it has declared.
    fields: list[Field] = Factory(list)

    @property
    def text(self) -> str:
        return "".join(f"{line}\n" for line in self.lines)

    def block(self, *lines: str) -> None:
        self.lines += [""] * bool(self.lines and lines) + list(lines)

    def comments(self, remarks: Iterable[str]) -> None:
        wrapped = (textwrap.wrap(printable(" ".join(each.split())), _WIDTH - 2) for each in remarks)
        self.block(*(f"# {line}" for lines in wrapped for line in lines))

    def choice(self, opening: str, members: Sequence[str]) -> None:
        listed = ", ".join(members)
        if len(opening + listed) < _WIDTH:
            self.block(f"{opening} {listed}")
        else:
            lines = textwrap.wrap(listed, _WIDTH - 2, break_long_words=False)
            self.block(opening, *(f"  {line.rstrip(',')}" for line in lines))

    def new_choice(self, wanted: str, members: Sequence[str]) -> str:
        self.types.add(name := unused(wanted, self.types))
        self.choice(f"choice {name}:", members)
        return name

    def kind(self, opening: str, name: str, fields: list[Field], are_optional: bool) -> None:
        """The kind's name in those of its choices lets several imports share a file."""
        self.fields += fields
        lines = []
        for field in fields:
            has_default = are_optional or not all(field.cells)
            if field.type == "choice" and has_default and "none" not in field.members:
                field = evolve(field, members=("none", *field.members))
            choice = self.new_choice(f"{name}_{field.key}", field.members) if field.members else ""
            line = f"  {field.key}: {field.type.replace('choice', choice)}"
            says_more = field.description.lower().replace(" ", "_") != field.key
            line += f" = {field.default}" * has_default
            lines.append(f"{line} {text_cell(field.description) * says_more}".rstrip())
        self.block(opening + ":" * bool(lines), *lines)

    def table(self, opening: str, grid: Iterable[Sequence[str]], origins: Sequence[Row]) -> None:
        """The grid starts with its header, which has no origin."""
        text = "\n".join(f"|{'|'.join(cells)}|" for cells in grid)
        rows = align_rows(line_spans(Source("", text)))
        self.block(opening, *(f"  {row}" for row in rows))
        first = len(self.lines) - len(origins) + 1
        self.origins.update((line, row.span) for line, row in enumerate(origins, first))

    def entries(self, opening: str, found: Listing, positions: Sequence[int]) -> None:
        if positions:
            body = ([found.names[at], *(f.cells[at] for f in found.fields)] for at in positions)
            header = ["name", *(field.key for field in found.fields)]
            self.table(opening, [header, *body], [found.rows[at] for at in positions])
