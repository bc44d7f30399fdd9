"""A checked program as hash-consed terms, so that two programs can be compared by identity.

A term holds all that its meaning depends on: the defines, tables, columns of fields and procedures
that it reads are among its parts. It holds no position, description or declaration order.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from typing import Any

import attrs

from rulelang.diagnostics import Span
from rulelang.engine.api.ruleset import Ruleset
from rulelang.engine.values import display
from rulelang.names import name_key
from rulelang.program import nodes
from rulelang.program.declarations import Battle, Varying
from rulelang.program.roles import role_of
from rulelang.program.traversal import attributes, walk
from rulelang.program.types import NUMBER, Type
from rulelang.syntax import tree

#: An entry, as the keys of its kind and of itself.
EntryKey = tuple[str, str]


class Term:
    __slots__ = ("detail", "number", "parts", "reads_option", "size", "sort")

    def __init__(self, sort: str, detail: Any, parts: tuple["Term", ...], number: int) -> None:
        self.sort, self.detail, self.parts = sort, detail, parts
        #: Higher than that of any of its parts.
        self.number = number
        #: No fewer than the terms that it holds.
        self.size: int = 1 + min(number, sum(part.size for part in parts))
        self.reads_option: bool = sort in ("option", "some option") or any(
            part.reads_option for part in parts
        )


class Interner:
    """Makes each distinct term once. Both sides of a comparison must share one."""

    def __init__(self) -> None:
        self._terms: dict[Hashable, Term] = {}
        #: Each value is kept too, so that its id stays its own.
        self._values: dict[tuple[int, int], tuple[Term, Any, Type]] = {}

    def term(self, sort: str, detail: Hashable = None, parts: Iterable[Term] = ()) -> Term:
        key = sort, detail, tuple(parts)
        if key not in self._terms:
            self._terms[key] = Term(*key, len(self._terms))
        return self._terms[key]

    def unordered(self, sort: str, parts: Iterable[Term]) -> Term:
        return self.term(sort, None, sorted(parts, key=lambda part: part.number))

    def value(self, value: Any, found: Type) -> Term:
        """Rules that load quickly can hold gigabytes by sharing, so each part is read only once."""
        if (key := (id(value), id(found))) not in self._values:
            self._values[key] = self._value(value, found), value, found
        return self._values[key][0]

    def _value(self, value: Any, found: Type) -> Term:
        if value is None or found.is_numeric:
            return self.term("number" if value is not None else "no bound", value)
        if found.is_sequence:
            keys = tuple(found.keys.positions) if found.keys and value else None
            return self.term("items", keys, (self.value(item, found.inner) for item in value))
        if found.form == "kind":
            return self.term("entry", (found.name, value.key))
        if found.form == "text":
            return self.term("text", value)
        return self.term(found.form, display(value, found, as_formula=True))


def subterms(roots: Iterable[Term], toward_options: bool = False) -> Iterator[Term]:
    """Each once, a term before its parts."""
    seen: set[Term] = set()
    pending = list(roots)[::-1]
    while pending:
        if (term := pending.pop()) not in seen and (term.reads_option or not toward_options):
            seen.add(term)
            yield term
            pending += reversed(term.parts)


class Terms:
    """One side's terms. Reading a field of whichever entry leaves out those in `omitted`."""

    def __init__(
        self, rules: Ruleset, interner: Interner, omitted: Collection[EntryKey] = ()
    ) -> None:
        self.rules, self.program, self.interner = rules, rules.program, interner
        self._term, self._omitted = interner.term, omitted
        self._known: dict[Any, Term] = {}
        self._names: Counter[Hashable] = Counter()
        self._folder = rules.instance.folder()
        # Each comes after all that it needs, so a long chain of them takes no deep stack.
        procedures = sorted(self.program.procedures.values(), key=lambda each: each.call_depth)
        for declaration in (*self.program.constants, *procedures):
            self.of(declaration)

    def without(self, entries: Collection[EntryKey]) -> "Terms":
        return Terms(self.rules, self.interner, entries) if entries else self

    def procedure(self, key: str) -> Term:
        return self.of(self.program.procedures[key])

    def declarations(self) -> dict[tuple[str, str], Term]:
        """The whole program, by each declaration's sort and key."""
        program = self.program
        found = {("ruleset", ""): self._term("first", next(iter(program.procedures), ""))}
        found |= {(value.role, key): self.of(value) for key, value in program.values.items()}
        found |= {("table", key): self.of(table) for key, table in program.tables.items()}
        found |= {
            ("choice", k): self.of(program.vocabulary.types[k]) for k in program.declared.choices
        }
        for key, each in program.procedures.items():
            sort = "battle" if key in program.battles else "procedure"
            found[sort, key] = self._term("with roles", self._roles(key), [self.of(each)])
        for key, kind in program.kinds.items():
            parts = [*map(self.of, kind.fields.values()), *self.entries(key).values()]
            found["kind", key] = self.interner.unordered("kind", [*parts, *self._combatants(key)])
        return found

    def _roles(self, procedure: str) -> Hashable:
        """No run shows them, but a battle that a caller sets up would."""
        ports = self.program.declared.procedures[procedure].ports.items()
        return frozenset((key, role_of(port)) for key, port in ports if role_of(port))

    def _combatants(self, kind: str) -> Iterator[Term]:
        """In a battle, a cell that reads other fields follows them, so its formula counts."""
        if procedure := self.program.declared.kinds[kind].procedure:
            found = self.program.kinds[kind]
            yield self.of(procedure)
            for entry, values in zip(found.type.positions, found.entries, strict=True):
                for field, cell in zip(found.fields, values, strict=True):
                    if any(part in values for part in walk(cell.value)):
                        yield self._term("follows", (entry, field), [self.of(cell.value)])

    def entries(self, kind: str) -> dict[str, Term]:
        found = self.program.kinds[kind]
        return {
            key: self._term("fields", key, [self.of(dict(zip(found.fields, values, strict=True)))])
            for key, values in zip(found.type.positions, found.entries, strict=True)
        }

    def run(self, procedure: nodes.Procedure, given: Collection[str]) -> Term:
        """One run of it in which these ports are given, so that their defaults don't count."""
        ports = [
            self.of(attrs.evolve(port, default=None, each_round=False) if key in given else port)
            for key, port in sorted(procedure.ports.items())
        ]
        return self._term("run", None, [*ports, self.of(procedure).parts[-1]])

    def endings(self, procedure: nodes.Procedure) -> Term:
        # One without a label is called by its own text, whose layout doesn't count.
        untils = self.program.declared.procedures[procedure.name.key].untils
        named = procedure.endings if isinstance(procedure, Battle) else untils
        labels = tuple(each.label for each in named)
        return self._term("endings", labels, (self.of(e.condition) for e in procedure.endings))

    def of(self, node: Any) -> Term:
        """Any part of the checked program."""
        match node:
            case Varying():
                return self._term(
                    "varying", None, map(self.of, (node.runs, node.rolled, node.type))
                )
            case nodes.Const():
                return self._constant(node.value, node.type)
            case nodes.Op():
                return self._operation(node)
            case nodes.Var():
                return self._variable(node)
            case nodes.Constant() | nodes.Table() | nodes.Formula() | nodes.Procedure() | Type():
                return self._known.get(node) or self._declaration(node)
            case nodes.Slot(role="field"):
                return self._known.get(node) or self._declaration(node)
            case nodes.Set(var=nodes.Var(name="")) if node.var not in self._known:
                self._variable(node.var, self.of(node.value))
            case tree.Name():
                return self._term("name", node.key)
            case tuple():
                parts = (self.of(each) for each in node if not isinstance(each, nodes.Tell))
                return self._term("sequence", None, parts)
            case Mapping():
                keys = tuple(sorted(node))
                return self._term("mapping", keys, (self.of(node[key]) for key in keys))
        if attrs.has(type(node)):
            return self._record(node)
        return self._term("data", (type(node).__name__, node))

    def _record(self, node: Any) -> Term:
        # A field that the checker gains later counts until it is known not to.
        parts = (
            self.of(part)
            for name, part in attrs.asdict(node, recurse=False).items()
            if name not in ("description", "note") and not isinstance(part, Span | nodes.Note)
        )
        return self._term(type(node).__name__, None, parts)

    def _variable(self, var: nodes.Var, *origin: Term) -> Term:
        """One with no name goes by where its value comes from, so that no other renumbers it."""
        if var not in self._known:
            name = name_key(var.name)
            self._names[name, origin] += 1
            detail = name, self._names[name, origin]
            self._known[var] = self._term("variable", detail, [self.of(var.type), *origin])
        return self._known[var]

    def _constant(self, value: Any, found: Type) -> Term:
        return self._term("constant", None, [self.interner.value(value, found), self.of(found)])

    def _operation(self, op: nodes.Op) -> Term:
        if isinstance(op, nodes.EntryRef):
            return self._constant(self.rules.instance.entries[op.type.name][op.position], op.type)
        args = []
        for position, arg in enumerate(op.args):
            args.append(self.of(arg))
            if (
                isinstance(op, nodes.Comprehension)
                and position < len(op.variables)
                and (var := op.variables[position])
            ):
                self._variable(var, args[-1])
        if isinstance(op, nodes.FieldRef):
            data = self._column(op.args[0].type.name, op.position)
        elif op.name in ("members", "entry_position"):
            data = self._in_order(op.args[0].type if op.args else op.type.inner)
        elif isinstance(op, nodes.Invoke):
            data = self._term("call", (op.passed, op.picked), [self._callee(op)])
        elif isinstance(op, nodes.Bounded | nodes.Refuse | nodes.Length):
            data = self.of(())  # they hold only the words of their errors
        else:
            data = self.of(attributes(op))
        return self._term("operation", op.name, [*args, data, self.of(op.type)])

    def _callee(self, call: nodes.Invoke) -> Term:
        if (key := (call.procedure, frozenset(call.passed))) not in self._known:
            self._known[key] = self.run(call.procedure, call.passed)
        return self._known[key]

    def _declaration(self, node: Any) -> Term:
        """Its variables are numbered apart from those of whatever reads it."""
        outer, self._names = self._names, Counter()
        self._known[node] = self._definition(node)
        self._names = outer
        return self._known[node]

    def _definition(self, node: Any) -> Term:
        match node:
            case nodes.Constant():
                formula = self.of(node.value)
                value = self._constant(self.rules.instance.values[node], node.type)
                if node.role == "option":
                    return self._term("option", name_key(node.name), [value, formula])
                return formula if formula.reads_option or formula.sort == "varying" else value
            case nodes.Table():
                return self._table(node)
            case Type():
                return self._type(node)
            case nodes.Formula():
                return self._term("formula", None, [self.of(node.parameters), self.of(node.body)])
            case nodes.Procedure():
                parts = [self.of(node.ports), self.endings(node), self.of(node.body)]
                return self._term("procedure", None, parts)
        return self._record(node)

    def _type(self, found: Type) -> Term:
        if found.form == "choice":
            return self._in_order(found)
        parts = [self.of(found.item)]
        # A `per` is laid out, and dice are sorted, in the order of the entries.
        if ranked := found.keys or (found.form == "dice" and found.inner.is_named and found.inner):
            parts.append(self._in_order(ranked))
        return self._term("type", (found.form, found.name), parts)

    def _in_order(self, owner: Type) -> Term:
        if (key := ("in order", owner)) not in self._known:
            sort = "entry" if owner.form == "kind" else "member"
            members = (self._term(sort, (owner.name, name)) for name in owner.positions)
            self._known[key] = self._term("in order", (owner.form, owner.name), members)
        return self._known[key]

    def _column(self, key: str, position: int) -> Term:
        if (key, position) not in self._known:
            kind = self.program.kinds[key]
            cells = {
                name.key: self._term("cell", name.key, [self.of(values[position])])
                for name, values in zip(kind.type.members, kind.entries, strict=True)
            }
            kept = (cell for name, cell in cells.items() if (key, name) not in self._omitted)
            parts = [self.interner.unordered("cells", kept)]
            # Even an omitted cell keeps what reads the column from being taken for a constant.
            parts += [self._term("some option")] * any(c.reads_option for c in cells.values())
            self._known[key, position] = self._term("column", list(kind.fields)[position], parts)
        return self._known[key, position]

    def _table(self, table: nodes.Table) -> Term:
        """A key's row or column is known by all the keys that share it."""
        heads = []
        for axis in table.axes:
            keys: dict[int, list[Term]] = {}
            for key, position in axis.keys:
                keys.setdefault(position, []).append(self._key(key, table))
            if axis.otherwise is not None:
                keys.setdefault(axis.otherwise, []).append(self._term("else"))
            heads.append({at: self.interner.unordered("keys", each) for at, each in keys.items()})
        columns = heads[1] if heads[1:] else {0: self._term("keys")}
        cells = (
            self._term("cell", None, [row, column, self._cell(table.cells[down][across], table)])
            for down, row in heads[0].items()
            for across, column in columns.items()
        )
        types = (self.of(axis.type) for axis in table.axes)
        return self._term("table", None, [self.interner.unordered("cells", cells), *types])

    def _key(self, key: nodes.Expr | nodes.KeyRange, table: nodes.Table) -> Term:
        if not isinstance(key, nodes.KeyRange):
            return self._cell(key, table)
        ends = (self.interner.value(end, NUMBER) for end in (key.low, key.high))
        return self._term("range", None, ends)

    def _cell(self, cell: nodes.Expr, table: nodes.Table) -> Term:
        if (formula := self.of(cell)).reads_option:
            return formula
        return self.interner.value(self._folder.evaluate(cell, table.name.span), cell.type)
