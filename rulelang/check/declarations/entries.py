"""Kinds, and the value of each field of each entry."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from rulelang.check import messages
from rulelang.check.battles.fields import Sheet, count_runs, field_value, sheet_of, varying
from rulelang.check.expressions import percentages, slots
from rulelang.check.expressions.cells import written_value
from rulelang.check.expressions.dispatch import ExpressionChecker
from rulelang.check.resolution.context import Abandoned
from rulelang.check.resolution.symbols import EntryField, SymbolTable
from rulelang.diagnostics import Span
from rulelang.program import merged
from rulelang.program.declarations import Kind, Varying
from rulelang.program.nodes import Apply, Constant, EntryRef, Expr, FieldRef, Formula, Slot, Var
from rulelang.program.traversal import reads, walk
from rulelang.syntax import tree

#: Checking and working out one field of one entry costs about as much as this many parts.
_PARTS_A_VALUE = 3


class _FieldChecker(ExpressionChecker):
    """Names the other fields: as values of one entry, or in a default, as parameters."""

    def __init__(self, entries: Entries, kind: str, field: str, entry: int | None) -> None:
        super().__init__(entries.symbols)
        self.entries, self.kind, self.field, self.entry = entries, kind, field, entry
        self.fields = self.declared.kinds[kind].fields
        self.parameters: dict[str, Var] = {}

    def own_names(self) -> Iterable[str]:
        return self.fields

    def owns(self, key: str) -> bool:
        # A field's own name can only mean something else: an option, say, or a member.
        others = key in self.declared.values or key in self.vocabulary.owners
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
            entry = self.vocabulary.types[self.kind].members[self.entry]
            like = self.declared.entries[self.kind][entry.key].like
            self.context.fail(messages.entries.field_reads_itself(name, like))
        else:
            found = self.entries.read(self.kind, self.entry, name.key, name.span)
        self.note_use(name, self.fields[name.key].name, "field", found.type)
        return found


class Entries:
    def __init__(self, symbols: SymbolTable) -> None:
        self.symbols, self.context, self.declared = symbols, symbols.context, symbols.declared
        self.vocabulary = symbols.vocabulary
        self._defaults: dict[str, dict[str, tuple[Formula, tuple[str, ...]]]] = {}
        self._written: dict[tuple[str, str], dict[str, merged.Written]] = {}
        #: The entries whose `like` leads nowhere, which has been reported.
        self._unlike: set[tuple[str, str]] = set()
        self._field_positions = {
            key: {field: position for position, field in enumerate(kind.fields)}
            for key, kind in self.declared.kinds.items()
        }

    def check_kind(self, key: str) -> Kind:
        each, owner = self.context.each, self.vocabulary.types[key]
        names = self.declared.kinds[key].fields

        def entry(position: int) -> tuple[Constant, ...]:
            self._check_field_names(key, owner.members[position].key)
            values = tuple(each(lambda field: self.value(key, position, field), names))
            count_runs(self.context, values)
            return values

        with suppress(Abandoned):  # the entries' other fields may have mistakes of their own
            each(lambda field: self.field(key, field), names)
        entries = tuple(each(entry, range(len(owner.members))))
        fields = {field: self.field(key, field) for field in names}
        return Kind(owner, fields, self._defaults.get(key, {}), entries)

    def entry(self, kind: str, position: int) -> dict[str, EntryField]:
        written = self._written_fields(kind, self.vocabulary.types[kind].members[position].key)
        return {
            key: EntryField(
                self.field(kind, key),
                self.value(kind, position, key),
                key in written and written[key].value is not None,
            )
            for key in self.declared.kinds[kind].fields
        }

    def field(self, kind: str, key: str) -> Slot:
        node = self.declared.kinds[kind].fields[key]

        def check() -> Slot:
            if node.combatant:
                return self._port_as_field(kind, key)
            checker = _FieldChecker(self, kind, key, None)
            slot = slots.check_slot(checker, node, f"kind {kind}")
            bounds = [bound for bound in (slot.low, slot.high) if bound]
            if any(part in checker.parameters.values() for part in walk(*bounds)):
                self.context.fail(messages.declarations.field_bound_reads_field(node.name))
            if slot.default:
                parameters = checker.parameters
                formula = self.symbols.measured(tuple(parameters.values()), slot.default, node.span)
                self._defaults.setdefault(kind, {})[key] = formula, tuple(parameters)
            return slot

        return self.context.once(("field", kind, key), node.name, check)

    def _sheet(self, kind: str) -> Sheet:
        procedure = self.declared.kinds[kind].procedure
        assert procedure
        return sheet_of(self.symbols, procedure.key)

    def _port_as_field(self, kind: str, key: str) -> Slot:
        """Its default is `Varying` unless it follows from the combatant's other fields."""
        sheet = self._sheet(kind)
        field = sheet.fields[key]
        found, default, (low, high) = field.port.type, field.default, field.bounds
        homes = {var: sheet.homes[var] for var in reads(default)} if default else {}
        is_own = all(role == field.role for role, _ in homes.values())
        if default and is_own and not slots.is_rolled(default):
            needs = tuple(self.field(kind, other).key for _, other in homes.values())
            formula = self.symbols.measured(tuple(homes), default, field.name.span)
            self._defaults.setdefault(kind, {})[key] = formula, needs
        elif default:
            default = Varying(found, None, field.name.span)
        about, var = field.port.description, Var(found, field.name.spelling)
        return Slot("field", field.name, found, default, low, high, about, var)

    def read(self, kind: str, position: int, key: str, span: Span) -> Constant:
        constant = self.value(kind, position, key)
        if found := varying(constant):
            self.context.fail(messages.battles.no_one_value(span, constant.name, found))
        return constant

    def read_field(self, owner: Expr, key: str, span: Span) -> Expr:
        kind = owner.type.name
        if isinstance(owner, EntryRef):
            return self.read(kind, owner.position, key, span)
        slot = self.field(kind, key)
        # It could be any entry, so each one's value must be worked out first.
        entries = range(len(owner.type.members))
        column = partial(self.context.each, lambda at: self.read(kind, at, key, span), entries)
        self.context.once(("column", kind, key), slot.name, column)
        return FieldRef(slot.type, (owner,), span, self._field_positions[kind][key])

    def value(self, kind: str, position: int, key: str) -> Constant:
        entry = self.vocabulary.types[kind].members[position]
        written = self._written_fields(kind, entry.key).get(key)
        label = f"{entry.key}.{key}"
        name = tree.Name(written.field.span if written else entry.span, label, label)

        def check() -> Constant:
            self.context.count_part(name.span, _PARTS_A_VALUE)
            slot = self.field(kind, key)
            checker, what = _FieldChecker(self, kind, key, position), f"`{slot.name.spelling}`"
            source = written and written.value
            if source and self.declared.kinds[kind].fields[key].combatant:
                value = field_value(checker, source, self._sheet(kind).fields[key])
            elif source:
                value = written_value(checker, source, slot.type, what)
            elif isinstance(slot.default, Varying):
                value = slot.default
            elif slot.default:
                formula, needs = self._defaults[kind][key]
                args = tuple(self.value(kind, position, other) for other in needs)
                value = Apply(slot.type, args, name.span, formula)
                if any(map(varying, args)):
                    value = Varying(slot.type, None, name.span)
            else:
                self.context.fail(messages.entries.field_missing(entry, slot.name))
            if source:
                percentages.note_value(self.context, slot.name, source)
            span = source.span if source else entry.span
            value = value if varying(value) else slot.bounded(value, span)
            constant = Constant(slot.type, label, value, span, "field")
            self.symbols.constants.append(constant)
            return constant

        return self.context.once(("entry", kind, position, key), name, check)

    def _check_field_names(self, kind: str, key: str) -> None:
        self._written_fields(kind, key)
        fields = self.declared.kinds[kind].fields
        for written in self.declared.entries[kind][key].written.values():
            if written.field.key not in fields:
                procedure = self.declared.procedure_of(kind)
                self.context.lose(messages.entries.meant_fields(written.field.span, fields))
                self.context.report(
                    messages.battles.no_role(written.field, procedure, self.declared)
                    or messages.values.unknown_field(written.field, kind, fields)
                )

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
                if link not in chain:
                    self.context.fail(messages.entries.unknown_like(entry.like, kind, entries))
                names = [member.name for member in chain.values()]
                self.context.fail(messages.entries.like_cycle(names[names.index(entry.like) :]))
        inherited = known[kind, link] if link else {}
        for name, entry in reversed(chain.items()):
            self.context.count_part(entry.name.span)
            inherited = known[kind, name] = inherited | entry.written
        return inherited
