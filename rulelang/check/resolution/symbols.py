"""The symbol table: what a file and its bases declare at the top level."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from attrs import evolve

from rulelang.check import messages
from rulelang.check.resolution.context import Context
from rulelang.diagnostics import Span
from rulelang.program import types
from rulelang.program.declarations import Vocabulary
from rulelang.program.info import ProcedureInfo
from rulelang.program.merged import Declarations
from rulelang.program.nodes import Constant, Expr, Formula, Slot, Table, Var
from rulelang.program.traversal import measure
from rulelang.program.types import Type
from rulelang.syntax import tree


def vocabulary_of(declared: Declarations) -> Vocabulary:
    named = {
        key: types.named("choice", key, node.members) for key, node in declared.choices.items()
    }
    for key, entries in declared.entries.items():
        named[key] = types.named("kind", key, tuple(entry.name for entry in entries.values()))
    owners: dict[str, list[Type]] = {}
    for owner in named.values():
        for member in owner.members:
            owners.setdefault(member.key, []).append(owner)
    return Vocabulary(named, owners)


class EntryField(NamedTuple):
    slot: Slot
    value: Constant
    #: False if the entry leaves it to the default.
    is_written: bool


class SymbolTable(ABC):
    """A declaration is checked when it is first looked up, by the subclass in `declarations/`."""

    def __init__(self, declared: Declarations, vocabulary: Vocabulary, context: Context) -> None:
        self.declared, self.vocabulary, self.context = declared, vocabulary, context
        self.options: dict[str, Slot] = {}
        #: Each after all that it needs.
        self.constants: list[Constant | Table] = []

    @abstractmethod
    def value(self, key: str) -> Constant: ...

    @abstractmethod
    def table(self, key: str) -> Table: ...

    @abstractmethod
    def formula(self, node: tree.Define, given: tuple[Type, ...], call: Span | None) -> Formula:
        """The formula as it is for arguments of these types."""

    @abstractmethod
    def procedure(self, key: str) -> ProcedureInfo: ...

    @abstractmethod
    def read_field(self, owner: Expr, key: str, span: Span) -> Expr: ...

    @abstractmethod
    def entry(self, kind: str, position: int) -> dict[str, EntryField]: ...

    def resolve_type(self, written: tree.TypeName) -> Type:
        key, named = written.name.key, self.vocabulary.types
        if written.of and key in ("list", "dice"):
            found = Type("list" if key == "list" else "dice", self.resolve_type(written.of))
        else:
            known = types.BUILT_IN.get(key) or named.get(key)
            if written.of or not known:
                self.context.fail(messages.declarations.unknown_type(written, self.vocabulary))
            found = known
        for name in reversed(written.per):
            if not (keys := named.get(name.key)):
                self.context.fail(messages.declarations.per_needs_choice(name, named))
            found = Type("per", found, keys)
            self.context.limit("nesting", found.depth, written.span)
            self.context.limit("list_length", _fixed_size(found), written.span)
        self.context.limit("nesting", found.depth, written.span)
        return found

    def current_type(self, kept: Type) -> Type:
        """A base's type, with the members that its choices and kinds have now."""
        if kept.is_named:
            return self.vocabulary.types[kept.name]
        item, keys = (part and self.current_type(part) for part in (kept.item, kept.keys))
        return evolve(kept, item=item, keys=keys)

    def measured(self, parameters: tuple[Var, ...], body: Expr, span: Span) -> Formula:
        size, height = measure(body)
        self.context.limit("expansion", size, span)
        self.context.limit("depth", height, span)
        return Formula(parameters, body, size, height)


def _fixed_size(found: Type) -> int:
    return len(found.keys.members) * _fixed_size(found.inner) if found.keys else 1
