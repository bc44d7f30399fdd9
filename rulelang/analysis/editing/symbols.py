"""Everything that a checked file names, with what there is to say about each."""

from collections.abc import Iterator

from attrs import evolve, frozen

from rulelang.diagnostics import Span
from rulelang.names import shorten
from rulelang.program import merged
from rulelang.program.declarations import Program
from rulelang.program.roles import role_of
from rulelang.program.types import BUILT_IN, Type, list_of
from rulelang.syntax import tree

PORTS = ("input", "track", "output")
_MOST_LINES = 12


@frozen
class Symbol:
    name: tree.Name
    #: The keyword that declares it, or "member", "entry", "field", "formula", "value" and so on.
    role: str
    #: The key of the choice, kind or procedure that it belongs to.
    owner: str = ""
    type: Type | None = None
    description: str = ""
    #: A declaration to show, where it says more than the role, name and type do.
    declaration: str = ""
    #: The procedure that a kind of combatant is for, or that a battle's blows run.
    procedure: str = ""
    #: Whether it is an input or track that each combatant has for itself.
    is_personal: bool = False

    @property
    def signature(self) -> str:
        plain = f"{self.role} {self.name.key}" + (f": {self.type}" if self.type else "")
        return self.declaration or plain


def symbols_of(program: Program) -> list[Symbol]:
    """The program may have mistakes. What couldn't be checked is listed with no type."""
    return list(_Lister(program).all())


class _Lister:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.types: dict[Span, Type] = {u.declared.span: u.type for u in program.uses if u.type}
        for key, constant in program.values.items():
            self.types[program.declared.values[key].name.span] = constant.type
        for kind in program.kinds.values():
            self.types |= {field.name.span: field.type for field in kind.fields.values()}
        self.types |= {table.name.span: table.type for table in program.tables.values()}

    def all(self) -> Iterator[Symbol]:
        rules, types = self.program.declared, self.program.vocabulary.types
        for key, choice in rules.choices.items():
            members = ", ".join(member.spelling for member in choice.members)
            line = shorten(f"choice {key}: {members}", 400)
            yield Symbol(choice.name, "choice", "", types.get(key), choice.description, line)
            yield from (Symbol(m, "member", key, types.get(key)) for m in choice.members)
        for key, kind in rules.kinds.items():
            fields = [self._slot(slot, key) for slot in kind.fields.values()]
            played = kind.procedure.key if kind.procedure else ""
            heading = f"kind {key} for {played}" if played else f"kind {key}"
            lines = _block(heading, [field.signature for field in fields])
            yield Symbol(kind.name, "kind", "", types.get(key), kind.description, lines, played)
            yield from fields
            yield from (_entry(key, entry, types.get(key)) for entry in rules.entries[key].values())
        for node in (*rules.values.values(), *rules.functions.values()):
            yield self._slot(node) if isinstance(node, tree.Slot) else self._definition(node)
        for procedure in rules.procedures.values():
            if isinstance(procedure, merged.Battle):
                yield from self._battle(procedure)
            else:
                yield from self._procedure(procedure)

    def _slot(self, slot: tree.Slot, owner: str = "") -> Symbol:
        found = self.types.get(slot.name.span) or self._written(slot.type)
        keywords = "" if slot.role == "field" else f"{slot.combatant} {slot.role}"
        line = f"{keywords} {slot.name.key}".lstrip()
        if slot.type or found:
            line += f": {slot.type.span.brief if slot.type else found}"
        if slot.default:
            line += f" = {slot.default.span.brief}"
        return Symbol(
            slot.name, slot.role, owner, found, slot.description, line, "", bool(role_of(slot))
        )

    def _written(self, written: tree.TypeName | None) -> Type | None:
        """One half-typed row leaves its whole kind unchecked, just when its types are wanted."""
        if written and written.of:
            item = self._written(written.of)
            return item and list_of(item)
        known = {**BUILT_IN, **self.program.vocabulary.types}
        return known.get(written.name.key) if written and not written.per else None

    def _definition(self, node: tree.Table | tree.Define) -> Symbol:
        found = self.types.get(node.name.span)
        if isinstance(node, tree.Table):
            lines = _block(f"table {node.name.key}", [row.span.text for row in node.rows])
            return Symbol(node.name, "table", "", found, node.description, lines)
        line = f"define {node.name.key}"
        if node.parameters is not None:
            line += f"({', '.join(parameter.span.brief for parameter in node.parameters)})"
        line += f"{f': {found}' if found else ''} = {node.value.span.brief}"
        role = "define" if node.parameters is None else "formula"
        return Symbol(node.name, role, "", found, node.description, line)

    def _procedure(self, procedure: merged.Procedure) -> Iterator[Symbol]:
        owner = procedure.name.key
        ports = [self._slot(slot, owner) for slot in procedure.ports.values()]
        lines = _block(f"procedure {owner}", [port.signature for port in ports])
        yield Symbol(procedure.name, "procedure", "", None, procedure.description, lines)
        yield from ports
        modifiers = [modifier.declaration for modifier in procedure.modifiers.values()]
        for role, nodes in (("step", procedure.steps), ("modifier", modifiers)):
            yield from (Symbol(node.name, role, owner, None, node.description) for node in nodes)
        known = set(procedure.ports) | set(self.program.declared.values)
        for node in tree.walk(*procedure.steps):
            if isinstance(node, tree.Assignment) and isinstance(node.value, tree.Decision):
                found, line = self.types.get(node.target.span), node.value.span.text
                yield Symbol(node.target, "decision", owner, found, node.description, line)
                yield Symbol(node.value.chooser, "chooser", owner)
            if isinstance(node, tree.Assignment) and node.target.key not in known:
                known.add(node.target.key)
                found = self.types.get(node.target.span) or self._result_of(node.value)
                yield Symbol(node.target, "value", owner, found, node.description)
            elif isinstance(node, tree.Loop) and node.name and node.name.key not in known:
                known.add(node.name.key)
                yield Symbol(node.name, "value", owner, self.types.get(node.name.span))

    def _battle(self, battle: merged.Battle) -> Iterator[Symbol]:
        owner, rules = battle.name.key, self.program.declared
        checked = self.program.battles.get(owner)
        lines = [line.span.text for line in (*battle.sides.values(), battle.order) if line]
        blow, text = checked.blow.name.key if checked else "", _block(f"battle {owner}", lines)
        yield Symbol(battle.name, "battle", "", None, battle.description, text, blow)
        sides = battle.sides.values()
        yield from (Symbol(side.name, "side", owner, declaration=side.span.text) for side in sides)
        listed = {each.name.span: each.name for side in sides for each in side.combatants}
        # A repeat such as `goblin_2` has the span of the name that it is listed under.
        seated = [name for side in checked.sides for name in side.combatants] if checked else []
        for name in (*listed.values(), *seated):
            for key, kind in rules.kinds.items():
                if kind.procedure and (entry := rules.entries[key].get(listed[name.span].key)):
                    found = _entry(key, entry, self.program.vocabulary.types.get(key))
                    called = evolve(name, span=entry.name.span)
                    yield evolve(found, name=called, role="combatant", owner=owner)

    def _result_of(self, value: tree.Expression) -> Type | None:
        """The language has no type for what `blow = attack(...)` holds, but `blow.` needs one."""
        if isinstance(value, tree.Call) and value.name.key in self.program.declared.procedures:
            return Type("procedure", name=value.name.key)
        return None


def _entry(kind: str, entry: merged.Entry, found: Type | None) -> Symbol:
    heading = f"{kind} {entry.name.key}" + (f" like {entry.like.key}" if entry.like else "")
    fields = [f"{key} = {w.value.span.brief}" for key, w in entry.written.items() if w.value]
    return Symbol(entry.name, "entry", kind, found, entry.description, _block(heading, fields))


def _block(heading: str, lines: list[str]) -> str:
    shown = [shorten(line, 120) for line in lines[:_MOST_LINES]]
    if len(lines) > _MOST_LINES:
        shown.append(f"# and {len(lines) - _MOST_LINES:,} more")
    return "\n  ".join([heading + ":" * bool(shown), *shown])
