"""Lays one file's declarations over its base."""

from collections.abc import Mapping, Sequence
from typing import Any

from attrs import evolve

from rulelang.check import messages
from rulelang.check.merging.bases import Joined
from rulelang.check.merging.battles import BattleMerger, derive_fields
from rulelang.check.merging.entries import EntryReader
from rulelang.check.merging.procedures import merge_procedure, restated
from rulelang.check.messages.base import DECLARED_WITH
from rulelang.check.resolution.context import Context
from rulelang.program import types
from rulelang.program.declarations import Program
from rulelang.program.merged import Declarations, Entry, Kind
from rulelang.syntax import tree
from rulelang.syntax.glossary import HEADINGS

#: A kind with one of these names couldn't start a line.
_DECLARING_WORDS = frozenset(
    {"change", "remove", "choice", "option", "kind", "define", "procedure", "example"}
)


def merge(document: tree.Document, base: Program | None, context: Context) -> Declarations:
    """Removals go first and additions last, so that the order in the file doesn't matter."""
    merger = _Merger(base, context)
    battles = BattleMerger(merger.declared, context)
    nodes = battles.take(document.declarations)
    merger.read_headings([node for node in nodes if isinstance(node, tree.Heading)])
    merger.declared.examples = tuple(node for node in nodes if isinstance(node, tree.Example))
    for node in nodes:
        if isinstance(node, tree.Removal):
            merger.remove(node)
    merger.apply([node for node in nodes if not _has_entries(node)])
    derive_fields(merger.declared, context)
    merger.apply([node for node in nodes if _has_entries(node)])
    battles.finish()
    if isinstance(base, Joined):
        for conflict in base.conflicts:
            if not conflict.is_settled(base.declared, merger.declared):
                context.report(messages.house_rules.bases_disagree(*conflict, document))
    return merger.declared


def _has_entries(node: tree.Node) -> bool:
    item = node.item if isinstance(node, tree.Change) else node
    return isinstance(item, tree.Entry | tree.EntryTable)


class _Merger:
    def __init__(self, base: Program | None, context: Context) -> None:
        self.base = base
        self._programs = base.programs if isinstance(base, Joined) else [base] if base else []
        self.declared = base.declared.copy() if base else Declarations()
        self.entries = EntryReader(self.declared, context)
        self.context, self.is_new, self.is_in_base = context, context.is_new, context.is_in_base
        self.report, self.lose, self.drop = context.report, context.lose, context.drop
        self.changed: dict[tuple[str, ...], tree.Name] = {}

    def read_headings(self, headings: list[tree.Heading]) -> None:
        texts: dict[str, list[str]] = {word: [] for word in HEADINGS}
        for heading in headings:
            word = heading.word.key
            if word not in texts:
                self.report(messages.declarations.unknown_heading(heading.word, HEADINGS))
            elif texts[word] and word == "ruleset":
                self.report(messages.declarations.second_heading(heading.word))
            else:
                texts[word].append(heading.text)
        self.declared.title = "".join(texts["ruleset"]) or self.declared.title
        self.declared.about = tuple(texts["about"]) or self.declared.about
        self.declared.sources += tuple(texts["source"])

    def remove(self, removal: tree.Removal) -> None:
        what, target = removal.what, removal.target
        entries = self.declared.entries.get(what.key)
        if not self.base:
            self.report(messages.house_rules.nothing_extended(removal.span, "remove"))
        elif entries is None or not isinstance(target, tree.Name):
            self.report(messages.house_rules.cannot_remove(what, self.declared.kinds))
        elif self.is_in_base(target, what.key, entries, is_removal=True):
            del entries[target.key]

    def apply(self, nodes: list[tree.Node]) -> None:
        for node in nodes:
            if isinstance(node, tree.Change):
                self.change(node)
        for node in nodes:
            self.add(node)

    def add(self, node: tree.Node) -> None:
        declared = self.declared
        match node:
            case tree.Choice(name=name) if self._is_new_type(name):
                declared.choices[name.key] = self._distinct_members(node)
            case tree.Kind(name=name) if name.key in _DECLARING_WORDS:
                self.drop(node, messages.declarations.kind_named_like_keyword(name))
            case tree.Kind(name=name) if self._is_new_type(name):
                declared.kinds[name.key] = self._merge_kind(Kind(name, "", {}), node)
                declared.entries[name.key] = {}
            case tree.Slot(name=name) | tree.Define(name=name, parameters=None):
                if self.is_new(name, declared.values):
                    declared.values[name.key] = node
            case tree.Table(name=name) | tree.Define(name=name):
                if self.is_new(name, declared.functions, declared.procedures):
                    declared.functions[name.key] = node
            case tree.Procedure(name=name):
                if self.is_new(name, declared.functions, declared.procedures):
                    declared.procedures[name.key] = merge_procedure(None, node, self.context)
            case tree.Entry() | tree.EntryTable():
                for entry in self.entries.read(node):
                    if self.is_new(entry.name, declared.entries[node.kind.key]):
                        declared.entries[node.kind.key][entry.name.key] = entry

    def change(self, change: tree.Change) -> None:
        node, declared = change.item, self.declared
        if not self.base:
            self.drop(change, messages.house_rules.nothing_extended(change.span, "change"))
            return
        match node:
            case tree.Choice(name=name) if self._replaces(name, "choice", declared.choices):
                choice = restated(declared.choices[name.key], node)
                declared.choices[name.key] = self._distinct_members(choice)
            case tree.Slot(name=name) | tree.Define(name=name, parameters=None):
                if self._replace_declaration(node, declared.values):
                    self._keep_type("", name.key, [base.values for base in self._programs])
            case tree.Table() | tree.Define():
                before = declared.functions.get(node.name.key)
                self._replace_declaration(node, declared.functions)
                if isinstance(node, tree.Table) and (dropped := _dropped_keys(before, node)):
                    self.report(messages.warnings.rows_dropped(node.name, dropped))
            case tree.Kind(name=name) if self.is_in_base(name, "kind", declared.kinds):
                declared.kinds[name.key] = self._merge_kind(declared.kinds[name.key], node)
            case tree.Procedure(name=name) if self.is_in_base(
                name, "procedure", declared.procedures
            ):
                old = declared.procedures[name.key]
                new = declared.procedures[name.key] = merge_procedure(old, node, self.context)
                checked = (base.procedures.get(name.key) for base in self._programs)
                ports = [procedure.ports for procedure in checked if procedure]
                for key, port in old.ports.items():
                    if new.ports[key] is not port:
                        self._keep_type(f"procedure {name.key}", key, ports)
            case tree.Entry() | tree.EntryTable():
                for entry in self.entries.read(node, is_change=True):
                    self._change_entry(node.kind.key, entry)

    def _replace_declaration(self, node: Any, names: dict[str, Any]) -> bool:
        what = DECLARED_WITH[type(node)]
        old = names.get(node.name.key)
        if old and type(old) is not type(node):
            self.report(messages.house_rules.wrong_role(node.name, DECLARED_WITH[type(old)]))
            return False
        alike = {key: old for key, old in names.items() if type(old) is type(node)}
        if not self._replaces(node.name, what, alike):
            return False
        names[node.name.key] = restated(names[node.name.key], node)
        return True

    def _change_entry(self, kind: str, entry: Entry) -> None:
        entries = self.declared.entries[kind]
        if not self.is_in_base(entry.name, kind, entries):
            return
        old = entries[entry.name.key]
        for key, written in entry.written.items():
            self._changes_once((kind, entry.name.key, key), written.field)
        self.context.agree(f"the `like` of `{old.name.spelling}`", old.like, entry.like)
        like, description = entry.like or old.like, entry.description or old.description
        entries[entry.name.key] = Entry(old.name, like, description, old.written | entry.written)

    def _merge_kind(self, old: Kind, node: tree.Kind) -> Kind:
        fields = dict(old.fields)
        checked = [kind.fields for base in self._programs if (kind := base.kinds.get(old.name.key))]
        seen: dict[str, tree.Slot] = {}
        for line in node.fields:
            slot = line.item if isinstance(line, tree.Change) else line
            assert isinstance(slot, tree.Slot)
            key = slot.name.key
            if line is not slot and not self.is_in_base(slot.name, "field", old.fields):
                continue
            if self.is_new(slot.name, seen):
                seen[key] = slot
                fields[key] = self._restated_field(fields[key], slot) if key in fields else slot
            self._keep_type(f"kind {old.name.key}", key, checked)
        self.context.agree(f"the `for` of `{old.name.spelling}`", old.procedure, node.procedure)
        about, procedure = node.description or old.description, node.procedure or old.procedure
        return Kind(old.name, about, fields, procedure)

    def _restated_field(self, old: tree.Slot, new: tree.Slot) -> tree.Slot:
        agree, name = self.context.agree, f"`{new.name.spelling}`"
        agree(f"the default of {name}", old.default, new.default)
        if old.type and new.type:
            agree(f"the least {name}", old.type.low, new.type.low)
            agree(f"the greatest {name}", old.type.high, new.type.high)
        return restated(old, new)  # type: ignore[no-any-return]

    def _keep_type(self, owner: str, key: str, in_bases: Sequence[Mapping[str, Any]]) -> None:
        if found := next((slots[key] for slots in in_bases if key in slots), None):
            self.declared.kept_types[owner, key] = found.type

    def _distinct_members(self, choice: tree.Choice) -> tree.Choice:
        members: dict[str, tree.Name] = {}
        for member in choice.members:
            if members.setdefault(member.key, member) is not member:
                self.report(messages.declarations.repeated(member, members[member.key]))
        return evolve(choice, members=tuple(members.values()))

    def _is_new_type(self, name: tree.Name) -> bool:
        if name.key in types.BUILT_IN or name.key == "list":
            self.report(messages.declarations.built_in_type_name(name))
            self.lose([name.key])
            return False
        return self.is_new(name, self.declared.choices, self.declared.kinds)

    def _replaces(self, name: tree.Name, what: str, names: Mapping[str, Any]) -> bool:
        return self.is_in_base(name, what, names) and self._changes_once((what, name.key), name)

    def _changes_once(self, thing: tuple[str, ...], name: tree.Name) -> bool:
        first = self.changed.setdefault(thing, name)
        if first is not name:
            self.report(messages.house_rules.changed_twice(name, first))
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
