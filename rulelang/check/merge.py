"""Lays one file's declarations over its base."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from attrs import evolve

from rulelang.check import book, types
from rulelang.check.book import Book
from rulelang.check.checked import Program
from rulelang.check.merge_procedure import merge_procedure, restated
from rulelang.check.mistakes import entries as mistakes
from rulelang.check.mistakes.declarations import (
    DECLARED_WITH,
    built_in_type_name,
    kind_named_like_keyword,
    repeated,
    second_heading,
    unknown_heading,
)
from rulelang.check.mistakes.house_rules import (
    cannot_remove,
    changed_twice,
    not_in_base,
    nothing_extended,
    wrong_role,
)
from rulelang.check.mistakes.idle import rows_dropped
from rulelang.check.mistakes.tables import ragged_row
from rulelang.check.session import Session
from rulelang.diagnostics import Diagnostic
from rulelang.names import name_key, nearest
from rulelang.syntax import tree
from rulelang.syntax.cells import is_label

#: What follows the last cell of a row whose closing pipe has ended up in a comment.
_CUT_SHORT = re.compile(r"\s*#.*\|\s*")
_HEADINGS = ("ruleset", "about", "source", "extends")
#: A kind with one of these names couldn't start a line.
_DECLARING_WORDS = frozenset(
    {"change", "remove", "choice", "option", "kind", "define", "procedure", "example"}
)


def merge(document: tree.Document, base: Program | None, session: Session) -> Book:
    """Removals go first and additions last, so that the order in the file doesn't matter."""
    merger = _Merger(base, session)
    nodes = document.declarations
    merger.read_headings([node for node in nodes if isinstance(node, tree.Heading)])
    merger.book.examples = tuple(node for node in nodes if isinstance(node, tree.Example))
    for node in nodes:
        if isinstance(node, tree.Removal):
            merger.remove(node)
    for node in nodes:
        if isinstance(node, tree.Change):
            merger.change(node)
    for node in sorted(nodes, key=lambda node: isinstance(node, tree.Entry | tree.EntryTable)):
        merger.add(node)
    return merger.book


class _Merger:
    def __init__(self, base: Program | None, session: Session) -> None:
        self.base = base
        self.book = base.book.copy() if base else Book()
        self.report, self.lose, self.warn = session.report, session.lose, session.warnings.append
        #: Each kind's fields that have no default.
        self._required: dict[str, dict[str, tree.Slot]] = {}
        self.changed: dict[tuple[str, ...], tree.Name] = {}

    def drop(self, node: tree.Node, problem: Diagnostic) -> None:
        """Leaves a declaration out, with no further complaints that what it has is missing."""
        self.report(problem)
        parts = list(tree.walk(node))
        self.lose(part.key for part in parts if isinstance(part, tree.Name))
        self.lose(name_key(part.span.text) for part in parts if isinstance(part, tree.Cell))

    def read_headings(self, headings: list[tree.Heading]) -> None:
        texts: dict[str, list[str]] = {word: [] for word in _HEADINGS}
        for heading in headings:
            word = heading.word.key
            if word not in texts:
                self.report(unknown_heading(heading.word, _HEADINGS))
            elif texts[word] and word in ("ruleset", "extends"):
                self.report(second_heading(heading.word))
            else:
                texts[word].append(heading.text)
        self.book.title = "".join(texts["ruleset"]) or self.book.title
        self.book.about = tuple(texts["about"]) or self.book.about
        self.book.sources += tuple(texts["source"])

    def remove(self, removal: tree.Removal) -> None:
        what, target = removal.what, removal.target
        if not self.base:
            self.report(nothing_extended(removal.span, "remove"))
        elif what.key not in self.book.kinds or not isinstance(target, tree.Name):
            self.report(cannot_remove(what, self.book.kinds))
        elif target.key not in self.book.entries[what.key]:
            self.report(not_in_base(target, what.key, self.book.entries[what.key], ""))
        else:
            del self.book.entries[what.key][target.key]

    def add(self, node: tree.Node) -> None:
        merged = self.book
        match node:
            case tree.Choice(name=name) if self._is_new_type(name):
                merged.choices[name.key] = self._distinct_members(node)
            case tree.Kind(name=name) if name.key in _DECLARING_WORDS:
                self.drop(node, kind_named_like_keyword(name))
            case tree.Kind(name=name) if self._is_new_type(name):
                merged.kinds[name.key] = self._merge_kind(book.Kind(name, "", {}), node)
                merged.entries[name.key] = {}
            case tree.Slot(name=name) | tree.Define(name=name, parameters=None):
                if self._is_new(name, merged.values):
                    merged.values[name.key] = node
            case tree.Table(name=name) | tree.Define(name=name):
                if self._is_new(name, merged.functions, merged.procedures):
                    merged.functions[name.key] = node
            case tree.Procedure(name=name) if self._is_new(
                name, merged.functions, merged.procedures
            ):
                merged.procedures[name.key] = merge_procedure(None, node, self.report)
            case tree.Entry() | tree.EntryTable():
                for entry in self._entries(node):
                    if self._is_new(entry.name, merged.entries[node.kind.key]):
                        merged.entries[node.kind.key][entry.name.key] = entry

    def change(self, change: tree.Change) -> None:
        node, merged = change.item, self.book
        if not self.base:
            self.drop(change, nothing_extended(change.span, "change"))
            return
        match node:
            case tree.Choice(name=name) if self._replaces(name, "choice", merged.choices):
                description = node.description or merged.choices[name.key].description
                merged.choices[name.key] = self._distinct_members(
                    evolve(node, description=description)
                )
            case tree.Slot(name=name) | tree.Define(name=name, parameters=None):
                if self._replace_declaration(node, merged.values):
                    merged.kept_types["", name.key] = self.base.values[name.key].type
            case tree.Table() | tree.Define():
                before = merged.functions.get(node.name.key)
                self._replace_declaration(node, merged.functions)
                if isinstance(node, tree.Table) and (dropped := _dropped_keys(before, node)):
                    self.warn(rows_dropped(node.name, dropped))
            case tree.Kind(name=name) if self._exists(name, "kind", merged.kinds):
                merged.kinds[name.key] = self._merge_kind(merged.kinds[name.key], node)
            case tree.Procedure(name=name) if self._exists(name, "procedure", merged.procedures):
                old, ports = merged.procedures[name.key], self.base.procedures[name.key].ports
                new = merged.procedures[name.key] = merge_procedure(old, node, self.report)
                for key, port in ports.items():
                    if new.ports[key] is not old.ports[key]:
                        merged.kept_types[f"procedure {name.key}", key] = port.type
            case tree.Entry() | tree.EntryTable():
                for entry in self._entries(node, is_change=True):
                    self._change_entry(node.kind.key, entry)

    def _replace_declaration(self, node: Any, shelf: dict[str, Any]) -> bool:
        what = DECLARED_WITH[type(node)]
        old = shelf.get(node.name.key)
        if old and type(old) is not type(node):
            self.report(wrong_role(node.name, DECLARED_WITH[type(old)]))
            return False
        alike = {key: old for key, old in shelf.items() if type(old) is type(node)}
        if not self._replaces(node.name, what, alike):
            return False
        shelf[node.name.key] = restated(shelf[node.name.key], node)
        return True

    def _change_entry(self, kind: str, entry: book.Entry) -> None:
        entries = self.book.entries[kind]
        if not self._exists(entry.name, kind, entries):
            return
        old = entries[entry.name.key]
        for key, written in entry.written.items():
            self._changes_once((kind, entry.name.key, key), written.field)
        entries[entry.name.key] = book.Entry(
            old.name,
            entry.like or old.like,
            entry.description or old.description,
            old.written | entry.written,
        )

    def _merge_kind(self, old: book.Kind, node: tree.Kind) -> book.Kind:
        fields = dict(old.fields)
        seen: dict[str, tree.Slot] = {}
        for line in node.fields:
            slot = line.item if isinstance(line, tree.Change) else line
            assert isinstance(slot, tree.Slot)
            key = slot.name.key
            if line is not slot and not self._exists(slot.name, "field", old.fields):
                continue
            if self._is_new(slot.name, seen):
                seen[key] = slot
                fields[key] = restated(fields[key], slot) if key in fields else slot
            if self.base and key in old.fields and old.name.key in self.base.kinds:
                known = self.base.kinds[old.name.key].fields.get(key)
                if known:
                    self.book.kept_types[f"kind {old.name.key}", key] = known.type
        return book.Kind(old.name, node.description or old.description, fields)

    def _entries(
        self, node: tree.Entry | tree.EntryTable, is_change: bool = False
    ) -> Iterator[book.Entry]:
        if node.kind.key not in self.book.kinds:
            self.drop(node, mistakes.unknown_kind(node, self.book))
        elif isinstance(node, tree.Entry):
            yield self._block_entry(node)
        elif node.rows:
            yield from self._row_entries(node, is_change)

    def _block_entry(self, node: tree.Entry) -> book.Entry:
        written: dict[str, book.Written] = {}
        for line in node.body:
            match line:
                case tree.Assignment(positions=(), type=None, operator="=", when=None):
                    if line.target.key in written:
                        self.report(repeated(line.target, written[line.target.key].field))
                    written[line.target.key] = book.Written(line.target, line.value)
                case _:
                    self.drop(line, mistakes.statement_in_entry(line.span))
        return book.Entry(node.name, node.like, node.description, written)

    def _row_entries(self, node: tree.EntryTable, is_change: bool) -> Iterator[book.Entry]:
        header, *rows = node.rows
        columns = [_cell_name(cell) for cell in header.cells]
        fields = self.book.kinds[node.kind.key].fields
        if columns[0].key in fields and columns[0].key != "name":
            self.drop(node, mistakes.no_name_column(columns[0]))
            return
        if not is_label(columns[-1].spelling) and columns[0].key != "name" and columns[-1].key:
            self.drop(node, mistakes.no_header(header, ["name", *fields]))
            return
        self._check_columns(node.kind.key, columns, is_change)
        for row in rows:
            if _CUT_SHORT.fullmatch(row.span.text, row.cells[-1].span.end - row.span.start):
                self.drop(row, mistakes.hash_in_cell(row.cells[-1].span))
                continue
            if len(row.cells) != len(columns) and not _lost_last_cell(row, header):
                self.drop(row, ragged_row(row, len(columns)))
                continue
            if not is_label(row.cells[0].span.text):
                self.drop(row, mistakes.bad_entry_name(row.cells[0].span))
                continue
            written, description = {}, ""
            for column, cell in zip(columns, row.cells, strict=False):
                if column.key in fields and (cell.parts or cell.dash):
                    name = evolve(column, span=cell.span)
                    written[column.key] = book.Written(name, cell if cell.parts else None)
                elif column.key == "description" and cell.parts:
                    description = cell_text(cell)
            yield book.Entry(_cell_name(row.cells[0]), None, description, written)

    def _check_columns(self, kind: str, columns: list[tree.Name], is_change: bool) -> None:
        fields = self.book.kinds[kind].fields
        seen: dict[str, tree.Name] = {}
        for column in columns[1:]:
            if seen.setdefault(column.key, column) is not column and column.key:
                self.report(mistakes.column_twice(column))
            elif column.key not in fields and column.key != "description":
                self.report(mistakes.unknown_column(column, kind, fields))
                self.lose(nearest(column.key, fields))
        if is_change:
            return
        if kind not in self._required:
            self._required[kind] = {key: slot for key, slot in fields.items() if not slot.default}
        for key, field in self._required[kind].items():
            if key not in seen and key != columns[0].key:
                self.report(mistakes.column_missing(columns[0].span, field.name))
                self.lose([key])

    def _distinct_members(self, choice: tree.Choice) -> tree.Choice:
        members: dict[str, tree.Name] = {}
        for member in choice.members:
            if members.setdefault(member.key, member) is not member:
                self.report(repeated(member, members[member.key]))
        return evolve(choice, members=tuple(members.values()))

    def _is_new_type(self, name: tree.Name) -> bool:
        if name.key in types.BUILT_IN or name.key == "list":
            self.report(built_in_type_name(name))
            self.lose([name.key])
            return False
        return self._is_new(name, self.book.choices, self.book.kinds)

    def _is_new(self, name: tree.Name, *shelves: Mapping[str, Any]) -> bool:
        for shelf in shelves:
            if name.key in shelf:
                self.report(repeated(name, shelf[name.key].name))
                return False
        return True

    def _exists(self, name: tree.Name, what: str, shelf: Mapping[str, Any]) -> bool:
        if name.key not in shelf:
            self.report(not_in_base(name, what, shelf))
        return name.key in shelf

    def _replaces(self, name: tree.Name, what: str, shelf: Mapping[str, Any]) -> bool:
        return self._exists(name, what, shelf) and self._changes_once((what, name.key), name)

    def _changes_once(self, thing: tuple[str, ...], name: tree.Name) -> bool:
        first = self.changed.setdefault(thing, name)
        if first is not name:
            self.report(changed_twice(name, first))
        return first is name


def _dropped_keys(old: tree.Node | None, new: tree.Table) -> list[tree.Cell]:
    """What a table loses if it lists just some of the old rows, as if the rest would stay."""
    if not isinstance(old, tree.Table):
        return []
    had, has = ([row.cells[0] for row in table.rows[1:]] for table in (old, new))
    kept, parts = set(has), [part for cell in has for part in cell.parts]
    # A member with no row has a warning of its own.
    are_members = all(isinstance(part, tree.Name) and part.key[0].isalpha() for part in parts)
    has_else = any(isinstance(part, tree.OpenKey) and not part.start for part in parts)
    if are_members or has_else or not kept < set(had):
        return []
    return [cell for cell in had if cell not in kept]


def cell_text(cell: tree.Cell) -> str:
    """A cell read as plain words, with or without quotes."""
    match cell.parts:
        case (tree.Literal(type="text", value=str(text)),):
            return text
    return cell.span.text


def _cell_name(cell: tree.Cell) -> tree.Name:
    return tree.Name(cell.span, name_key(cell.span.text), " ".join(cell.span.text.split()))


def _lost_last_cell(row: tree.Row, header: tree.Row) -> bool:
    """In a table written without closing pipes, an empty last cell leaves no trace."""
    return (
        len(row.cells) == len(header.cells) - 1
        and header.cells[-1].span.end
        == len(header.span.text.partition("#")[0].rstrip()) + header.span.start
    )
