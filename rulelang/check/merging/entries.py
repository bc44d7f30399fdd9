"""Reads blocks and tables of entries into the fields that each entry writes out."""

import re
from collections.abc import Container, Iterator
from typing import assert_never

from attrs import evolve

from rulelang.check import messages
from rulelang.check.resolution.context import Context
from rulelang.names import is_name, is_plain_name, name_key
from rulelang.program import merged
from rulelang.program.merged import Declarations
from rulelang.syntax import tree
from rulelang.syntax.literals import named

#: What follows the last cell of a row whose closing pipe has ended up in a comment.
_CUT_SHORT = re.compile(r"\s*#.*\|\s*")
#: A heading that is no name, such as `A.R.` or `Cost (gp)`. A value has digits or commas.
_HEADING = re.compile(r"[^\W\d][^\d,]*")


class EntryReader:
    def __init__(self, declared: Declarations, context: Context) -> None:
        self.declared = declared
        self.report, self.lose, self.drop = context.report, context.lose, context.drop
        #: Each kind's fields that have no default.
        self._required: dict[str, list[tree.Slot]] = {}

    def read(
        self, node: tree.Entry | tree.EntryTable, is_change: bool = False
    ) -> Iterator[merged.Entry]:
        if node.kind.key not in self.declared.kinds:
            self.drop(node, messages.entries.unknown_kind(node, self.declared))
        elif isinstance(node, tree.Entry):
            yield self._block_entry(node)
        elif node.rows:
            yield from self._row_entries(node, is_change)

    def _block_entry(self, node: tree.Entry) -> merged.Entry:
        written: dict[str, merged.Written] = {}
        for line in node.body:
            match line:
                case tree.Assignment(positions=(), type=None, operator="=", when=None) if (
                    not isinstance(line.value, tree.Decision)
                ):
                    name = line.target
                    if name.key in written:
                        self.report(messages.declarations.repeated(name, written[name.key].field))
                    written[name.key] = merged.Written(name, line.value)
                case tree.Assignment() | tree.Stop() | tree.Require() | tree.If() | tree.Loop():
                    self.drop(line, messages.entries.statement_in_entry(line, node.like))
                case _:
                    assert_never(line)
        return merged.Entry(node.name, node.like, node.description, written)

    def _row_entries(self, node: tree.EntryTable, is_change: bool) -> Iterator[merged.Entry]:
        header, *rows = node.rows
        columns = [named(cell.span) for cell in header.cells]
        fields = self.declared.kinds[node.kind.key].fields
        if columns[0].key in fields and columns[0].key != "name":
            self.drop(node, messages.entries.no_name_column(columns[0]))
            return
        last = columns[-1].spelling
        is_heading = is_plain_name(last) or _HEADING.fullmatch(last)
        if last and not is_heading and columns[0].key != "name":
            self.drop(node, messages.entries.no_header(header, ["name", *fields]))
            return
        self._check_columns(node, columns, is_change)
        for row in rows:
            if _CUT_SHORT.fullmatch(row.span.text, row.cells[-1].span.end - row.span.start):
                self.drop(row, messages.entries.hash_in_cell(row.cells[-1].span))
            elif len(row.cells) != len(columns) and not _lost_last_cell(row, header):
                self.drop(row, messages.tables.ragged_row(row, len(columns)))
            elif not row.cells[0].parts:
                self.drop(row, messages.entries.bad_entry_name(row.cells[0].span))
            else:
                if not is_name(row.cells[0].span.text):  # its cells may have mistakes of their own
                    self.report(messages.entries.bad_entry_name(row.cells[0].span))
                    self.lose([name_key(row.cells[0].span.text)])
                yield _row_entry(row, columns, fields)

    def _check_columns(
        self, node: tree.EntryTable, columns: list[tree.Name], is_change: bool
    ) -> None:
        kind = self.declared.kinds[node.kind.key]
        fields = kind.fields
        seen: dict[str, tree.Name] = {}
        for position, column in enumerate(columns[1:], 1):
            if seen.setdefault(column.key, column) is not column and column.key:
                self.report(messages.entries.column_twice(column))
            elif column.key not in fields and column.key != "description":
                procedure = self.declared.procedure_of(node.kind.key)
                self.report(
                    messages.battles.no_role(column, procedure, self.declared)
                    or messages.entries.unknown_column(node, position, kind)
                )
                self.lose(messages.entries.meant_fields(column.span, fields))
        if is_change:
            return
        if node.kind.key not in self._required:
            self._required[node.kind.key] = [slot for slot in fields.values() if not slot.default]
        for field in self._required[node.kind.key]:
            if (key := field.name.key) not in seen and key != columns[0].key:
                self.report(messages.entries.column_missing(columns[0].span, field.name))
                self.lose([key])


def _row_entry(row: tree.Row, columns: list[tree.Name], fields: Container[str]) -> merged.Entry:
    written, description = {}, ""
    for column, cell in zip(columns, row.cells, strict=False):
        if column.key in fields and (cell.parts or cell.dash):
            name = evolve(column, span=cell.span)
            written[column.key] = merged.Written(name, cell if cell.parts else None)
        elif column.key == "description" and cell.parts:
            description = cell.text
    return merged.Entry(named(row.cells[0].span), None, description, written)


def _lost_last_cell(row: tree.Row, header: tree.Row) -> bool:
    """In a table written without closing pipes, an empty last cell leaves no trace."""
    header_end = header.span.start + len(header.span.text.partition("#")[0].rstrip())
    return len(row.cells) == len(header.cells) - 1 and header.cells[-1].span.end == header_end
