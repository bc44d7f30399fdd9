"""Lays a file's battles over its base's, and gives each `kind … for` its procedure's fields."""

from collections.abc import Iterable

from attrs import evolve

from rulelang.check import messages
from rulelang.check.messages.base import ANYTHING
from rulelang.check.resolution.context import Context
from rulelang.program import merged
from rulelang.program.merged import Declarations
from rulelang.program.roles import field_of, ports_by_field, role_of, shared_default
from rulelang.syntax import tree


def derive_fields(declared: Declarations, context: Context) -> None:
    """Runs once the kinds and procedures are merged, and before any entry is read."""
    for key, kind in list(declared.kinds.items()):
        if not kind.procedure:
            continue
        if not (procedure := declared.procedures.get(kind.procedure.key)):
            context.report(messages.battles.unknown_procedure(kind.procedure, declared.procedures))
            context.lose([key])
            del declared.kinds[key], declared.entries[key]
            continue
        fields = {}
        for name, ports in ports_by_field(procedure).items():
            port, default = ports[0], shared_default(procedure, ports)
            field = evolve(
                port, role="field", name=field_of(port), default=default, combatant=role_of(port)
            )
            # Joining bases tells what a file has touched by identity.
            old = kind.fields.get(name)
            fields[name] = old if old and (old, old.span) == (field, field.span) else field
        for name, slot in kind.fields.items():
            if not slot.combatant and fields.setdefault(name, slot) is not slot:
                context.report(messages.battles.field_is_a_port(slot.name, procedure.name))
        declared.kinds[key] = evolve(kind, fields=fields)


class BattleMerger:
    """It keeps the battles out of the procedures until `finish`, so that they come last."""

    def __init__(self, declared: Declarations, context: Context) -> None:
        self.declared, self.context, self.report = declared, context, context.report
        self.battles = {
            key: node
            for key, node in declared.procedures.items()
            if isinstance(node, merged.Battle)
        }
        for key in self.battles:
            del declared.procedures[key]
        #: This file's lines, by their battle and what they set.
        self._said: dict[tuple[str, type, str], tree.Node] = {}

    def take(self, nodes: Iterable[tree.Node]) -> list[tree.Node]:
        """Merges those that are about battles, and gives back the rest."""
        rest, added = [], []
        for node in nodes:
            match node:
                case tree.Battle():
                    added.append(node)
                case tree.Change(item=tree.Battle(name=name) as battle):
                    if self.context.is_in_base(name, "battle", self.battles):
                        self.battles[name.key] = self._merged(self.battles[name.key], battle)
                case tree.Change(item=tree.Procedure(name=name)) if name.key in self.battles:
                    self.report(messages.battles.changed_as_procedure(name))
                case tree.Removal(what=tree.Name(key="battle"), target=tree.Name() as name) if (
                    name.key in self.battles or "battle" not in self.declared.kinds
                ):
                    if self.context.is_in_base(name, "battle", self.battles, is_removal=True):
                        del self.battles[name.key]
                case _:
                    rest.append(node)
        for node in added:
            if self.context.is_new(node.name, self.battles):
                self.battles[node.name.key] = self._merged(merged.Battle(node.name), node)
        return rest

    def finish(self) -> None:
        declared = self.declared
        for key, battle in self.battles.items():
            if self.context.is_new(battle.name, declared.functions, declared.procedures):
                declared.procedures[key] = battle

    def _merged(self, old: merged.Battle, node: tree.Battle) -> merged.Battle:
        """A side replaces the one of its name, and keeps its way of targeting unless it has one."""
        sides, given, order = dict(old.sides), dict(old.given), old.order
        for line in node.lines:
            key = "" if isinstance(line, tree.Order) else line.name.key
            if self._said.setdefault((old.name.key, type(line), key), line) is not line:
                self.context.drop(line, messages.battles.said_twice(line))
                self.context.lose([ANYTHING] if isinstance(line, tree.Side) else [])
            elif isinstance(line, tree.Order):
                order = line
            elif isinstance(line, tree.Binding):
                given[key] = merged.Written(line.name, line.value)
            elif key in sides:
                sides[key] = evolve(line, targeting=line.targeting or sides[key].targeting)
            elif len(sides) < 2:
                sides[key] = line
            else:
                self.context.drop(line, messages.battles.third_side(line.name, sides))
        about = node.description or old.description
        return merged.Battle(old.name, about, sides=sides, order=order, given=given)
