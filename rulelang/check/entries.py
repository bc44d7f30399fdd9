"""Kinds, and the value of each field of each entry."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from rulelang.check import percentages, slots
from rulelang.check.cells import written_value
from rulelang.check.mistakes import entries as mistakes
from rulelang.check.mistakes.declarations import field_bound_reads_field
from rulelang.check.mistakes.values import unknown_field
from rulelang.check.scope import Scope
from rulelang.check.session import Abandoned
from rulelang.diagnostics import Span
from rulelang.program import merged
from rulelang.program.declarations import Kind
from rulelang.program.nodes import Apply, Constant, EntryRef, Expr, FieldRef, Formula, Slot, Var
from rulelang.program.traversal import walk
from rulelang.program.types import Type
from rulelang.syntax import tree

if TYPE_CHECKING:
    from rulelang.check.catalog import Catalog

#: Checking and working out one field of one entry costs about as much as this many parts.
_PARTS_A_VALUE = 3


class _FieldScope(Scope):
    """Names the other fields: as values of one entry, or in a default, as parameters."""

    def __init__(self, entries: Entries, kind: str, field: str, entry: int | None) -> None:
        super().__init__(entries.catalog)
        self.entries, self.kind, self.field, self.entry = entries, kind, field, entry
        self.fields = self.catalog.declared.kinds[kind].fields
        self.parameters: dict[str, Var] = {}

    def own_names(self) -> Iterable[str]:
        return self.fields

    def owns(self, key: str) -> bool:
        # A field's own name can only mean something else: an option, say, or a member.
        others = key in self.catalog.declared.values or key in self.catalog.vocabulary.owners
        return key in self.fields and not (key == self.field and others)

    def holds_text(self, name: tree.Node) -> bool:
        is_own = isinstance(name, tree.Name) and name.key == self.field and self.owns(name.key)
        return not is_own and super().holds_text(name)

    def own_value(self, name: tree.Name) -> Expr:
        found: Expr
        if self.entry is None:
            field_type = self.entries.field(self.kind, name.key).type
            found = self.parameters.setdefault(name.key, Var(field_type, name.spelling))
        elif name.key == self.field:
            entry = self.catalog.vocabulary.types[self.kind].members[self.entry]
            like = self.catalog.declared.entries[self.kind][entry.key].like
            self.session.fail(mistakes.field_reads_itself(name, like))
        else:
            found = self.entries.value(self.kind, self.entry, name.key)
        self.note_use(name, self.fields[name.key].name, "field", found.type)
        return found


class Entries:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog, self.session, self.declared = catalog, catalog.session, catalog.declared
        self._defaults: dict[str, dict[str, tuple[Formula, tuple[str, ...]]]] = {}
        self._written: dict[tuple[str, str], dict[str, merged.Written]] = {}
        #: The entries whose `like` leads nowhere, which has been reported.
        self._unlike: set[tuple[str, str]] = set()
        self._field_positions = {
            key: {field: position for position, field in enumerate(kind.fields)}
            for key, kind in self.declared.kinds.items()
        }

    def check_kind(self, key: str) -> Kind:
        each, owner = self.session.each, self._type(key)
        names = self.declared.kinds[key].fields

        def entry(position: int) -> tuple[Constant, ...]:
            self._check_field_names(key, owner.members[position].key)
            return tuple(each(lambda field: self.value(key, position, field), names))

        with suppress(Abandoned):  # the entries' other fields may have mistakes of their own
            each(lambda field: self.field(key, field), names)
        entries = tuple(each(entry, range(len(owner.members))))
        fields = [self.field(key, field) for field in names]
        by_key = {field.key: field for field in fields}
        return Kind(owner, by_key, self._defaults.get(key, {}), entries)

    def field(self, kind: str, key: str) -> Slot:
        node = self.declared.kinds[kind].fields[key]

        def check() -> Slot:
            scope = _FieldScope(self, kind, key, None)
            slot = slots.check_slot(scope, node, f"kind {kind}")
            bounds = [bound for bound in (slot.low, slot.high) if bound]
            if any(part in scope.parameters.values() for part in walk(*bounds)):
                self.session.fail(field_bound_reads_field(node.name))
            if slot.default:
                parameters = scope.parameters
                formula = self.catalog.measured(tuple(parameters.values()), slot.default, node.span)
                self._defaults.setdefault(kind, {})[key] = formula, tuple(parameters)
            return slot

        return self.session.once(("field", kind, key), node.name, check)

    def read_field(self, owner: Expr, key: str, span: Span) -> Expr:
        kind = owner.type.name
        if isinstance(owner, EntryRef):
            return self.value(kind, owner.position, key)
        slot = self.field(kind, key)
        # It could be any entry, so each one's value must be worked out first.
        self.session.once(
            ("column", kind, key),
            slot.name,
            lambda: self.session.each(
                lambda position: self.value(kind, position, key), range(len(owner.type.members))
            ),
        )
        return FieldRef(slot.type, (owner,), span, self._field_positions[kind][key])

    def value(self, kind: str, position: int, key: str) -> Constant:
        entry = self._type(kind).members[position]
        written = self._written_fields(kind, entry.key).get(key)
        label = f"{entry.key}.{key}"
        name = tree.Name(written.field.span if written else entry.span, label, label)

        def check() -> Constant:
            self.session.count_part(name.span, _PARTS_A_VALUE)
            slot = self.field(kind, key)
            scope, what = _FieldScope(self, kind, key, position), f"`{slot.name.spelling}`"
            source = written and written.value
            if isinstance(source, tree.Cell):
                value = written_value(scope, source, slot.type, what)
            elif source:
                value = scope.expect(source, slot.type, what)
            elif slot.default:
                formula, needs = self._defaults[kind][key]
                args = tuple(self.value(kind, position, other) for other in needs)
                value = Apply(slot.type, args, name.span, formula)
            else:
                self.session.fail(mistakes.field_missing(entry, slot.name))
            if source:
                percentages.note_value(self.session, slot.name, source)
            span = source.span if source else entry.span
            constant = Constant(slot.type, label, slot.bounded(value, span), span, "field")
            self.catalog.constants.append(constant)
            return constant

        return self.session.once(("entry", kind, position, key), name, check)

    def _type(self, kind: str) -> Type:
        return self.catalog.vocabulary.types[kind]

    def _check_field_names(self, kind: str, key: str) -> None:
        self._written_fields(kind, key)
        fields = self.declared.kinds[kind].fields
        for written in self.declared.entries[kind][key].written.values():
            if written.field.key not in fields:
                self.session.fail(unknown_field(written.field, kind, fields))

    def _written_fields(self, kind: str, key: str) -> dict[str, merged.Written]:
        """An entry's own fields, over those of the entries that it is `like`."""
        entries, known = self.declared.entries[kind], self._written
        chain: dict[str, merged.Entry] = {}
        link: str | None = key
        while link and (kind, link) not in known:
            if (kind, link) in self._unlike:
                raise Abandoned
            entry = chain[link] = entries[link]
            link = entry.like.key if entry.like else None
            if entry.like and (link in chain or link not in entries):
                self._unlike.update((kind, name) for name in chain)
                names = [member.name for member in chain.values()]
                self.session.fail(
                    mistakes.like_cycle(names[list(chain).index(entry.like.key) :])
                    if link in chain
                    else mistakes.unknown_like(entry.like, kind, entries)
                )
        inherited = known[kind, link] if link else {}
        for name, entry in reversed(chain.items()):
            self.session.count_part(entry.name.span)
            inherited = known[kind, name] = inherited | entry.written
        return inherited
