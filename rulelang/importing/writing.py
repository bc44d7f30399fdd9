"""Writes declarations as `fmt` would, and keeps which row of the source each line came from."""

import textwrap
from collections.abc import Iterable, Sequence

from attrs import Factory, define

from rulelang.diagnostics import Source, Span
from rulelang.importing.columns import Field, text_cell
from rulelang.importing.job import Row
from rulelang.importing.listing import Listing
from rulelang.names import printable
from rulelang.syntax.style.alignment import align_rows

_WIDTH = 100


@define
class Writer:
    lines: list[str] = Factory(list)
    #: By the number of a line.
    origins: dict[int, Span] = Factory(dict)

    @property
    def text(self) -> str:
        return "".join(f"{line}\n" for line in self.lines)

    def block(self, *lines: str) -> None:
        self.lines += [""] * bool(self.lines and lines) + list(lines)

    def comments(self, remarks: Iterable[str]) -> None:
        wrapped = (textwrap.wrap(printable(" ".join(each.split())), _WIDTH - 2) for each in remarks)
        self.block(*(f"# {line}" for lines in wrapped for line in lines))

    def choice(self, name: str, members: Sequence[str], lead: str = "") -> None:
        opening, listed = f"{lead}choice {name}:", ", ".join(members)
        lines = textwrap.wrap(listed, _WIDTH - 2, break_long_words=False)
        if len(opening + listed) < _WIDTH:
            self.block(f"{opening} {listed}")
        else:
            self.block(opening, *(f"  {line.rstrip(',')}" for line in lines))

    def fields(self, opening: str, fields: Iterable[Field], all_optional: bool = False) -> None:
        lines = []
        for field in fields:
            default = f" = {field.default}" if all_optional or not all(field.cells) else ""
            says_more = field.description.lower().replace(" ", "_") != field.key
            description = f" {text_cell(field.description)}".rstrip() * says_more
            lines.append(f"  {field.key}: {field.declared_type}{default}{description}")
        self.block(opening, *lines)

    def table(
        self,
        opening: str,
        grid: Iterable[Sequence[str]],
        origins: Sequence[Row],
        comments: Sequence[str] = (),
    ) -> None:
        """The grid starts with its header, which has no origin or comment."""
        lines = [f"|{'|'.join(cells)}|" for cells in grid]
        source = Source("", "\n".join(lines))
        starts = zip(source.line_starts, lines, strict=True)
        rows = list(align_rows([Span(source, at, at + len(line)) for at, line in starts]))
        for at, comment in enumerate(comments, 1):
            # A bar in it would look like the row's last one.
            rows[at] += f"  # {printable(' '.join(comment.replace('|', '/').split()))}" * bool(
                comment
            )
        self.block(opening, *(f"  {row}" for row in rows))
        first = len(self.lines) - len(origins) + 1
        self.origins.update((line, row.span) for line, row in enumerate(origins, first))

    def entries(
        self, opening: str, listing: Listing, fields: Sequence[Field], positions: Sequence[int]
    ) -> None:
        if positions:
            body = ([listing.names[at], *(each.cells[at] for each in fields)] for at in positions)
            grid = [["name", *(field.key for field in fields)], *body]
            rows = [listing.rows[at] for at in positions]
            self.table(opening, grid, rows, [listing.comments[at] for at in positions])
