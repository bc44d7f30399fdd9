"""Names for what has no slot of its own: `hp[head]`, `goblin.hp` and `chain_mail.ac`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from attrs import evolve

from rulelang.diagnostics import Fault
from rulelang.names import choices, listing, shorten
from rulelang.program.declarations import Program
from rulelang.program.nodes import Const, Constant, Expr, Op, Slot, Var
from rulelang.program.types import WHOLE, Type
from rulelang.syntax import tree

_ITEM = re.compile(r"([^\[\]]+)((?:\[[^\[\]]+\])+)")


class Item(NamedTuple):
    """A slot's whole value, or the one item of it at these positions."""

    #: It has the item's name and type.
    slot: Slot
    whole: Slot
    positions: tuple[int, ...] = ()

    @property
    def value(self) -> Expr:
        found: Expr = self.whole.var
        for position in self.positions:
            found = member(found, position, self.slot)
        return found


def member(per: Expr, position: int, slot: Slot) -> Expr:
    return Op("member_item", per.type.inner, (per, Const(WHOLE, position)), slot.name.span)


def renamed(slot: Slot, key: str, found: Type | None = None) -> Slot:
    """A slot of its own, but for the same value or a part of it."""
    found = found or slot.type
    name = tree.Name(slot.name.span, key, key)
    return evolve(slot, name=name, type=found, var=Var(found, key))


def whole_key(key: str) -> str:
    """`hp`, from `hp[head]`."""
    return match[1] if key.endswith("]") and (match := _ITEM.fullmatch(key)) else key


def item_of(whole: Slot, key: str) -> Item:
    """The item that the brackets in `key` name, if there are any."""
    found, positions, name = whole.type, [], whole_key(key)
    for part in key[len(name) + 1 : -1].split("][") if name != key else ():
        if not found.keys:
            hint = f"It is {found.in_words()}. Take out `[{shorten(part)}]`."
            message = f"`{shorten(name)}` isn't a `per`, so it has no items by name."
            raise Fault("not-a-per", message, hint).at(whole.name.span)
        if part not in found.keys.positions:
            hint = choices(part, found.keys.positions, "The choices are")
            message = f"There is no {found.keys.name} called `{shorten(part)}`."
            raise Fault("unknown-name", message, hint).at(whole.name.span)
        positions.append(found.keys.positions[part])
        found, name = found.inner, f"{name}[{part}]"
    if not positions:
        return Item(whole, whole)
    item = Item(renamed(whole, key, found), whole, tuple(positions))
    default = whole.default
    for position in positions:
        default = default and member(default, position, whole)
    return item._replace(slot=evolve(item.slot, default=default))


def with_item(whole: Expr, positions: tuple[int, ...], item: Expr, slot: Slot) -> Expr:
    if not positions:
        return item
    at, deeper = positions[0], positions[1:]
    if isinstance(whole, Const | Var) and whole.type.keys:  # so that many items don't nest
        count = len(whole.type.keys.members)
        items = tuple(member(whole, position, slot) for position in range(count))
        whole = Op("list", whole.type, items, slot.name.span)
    if isinstance(whole, Op) and whole.name == "list":  # so that what it replaces isn't rolled
        args = list(whole.args)
        args[at] = with_item(args[at], deeper, item, slot)
        return whole.with_args(tuple(args))
    item = with_item(member(whole, at, slot), deeper, item, slot)
    return Op("replace_member", whole.type, (whole, Const(WHOLE, at), item), slot.name.span)


class Field(NamedTuple):
    """One field of one entry."""

    kind: str
    entry: str
    key: str

    def constant(self, program: Program) -> Constant:
        kind = program.kinds[self.kind]
        return kind.entries[kind.type.positions[self.entry]][list(kind.fields).index(self.key)]


def heirs(program: Program, kind: str, key: str) -> Iterator[tuple[Field, Field]]:
    """Each entry's field that comes from one that it is `like`, after that one and with it."""
    followers: dict[str, list[str]] = {}
    pending = []
    for name, entry in program.declared.entries[kind].items():
        if entry.like and key not in entry.written:
            followers.setdefault(entry.like.key, []).append(name)
        else:
            pending.append(name)
    for name in pending:  # grows as they are followed
        pending += followers.get(name, ())
        for heir in followers.get(name, ()):
            yield Field(kind, heir, key), Field(kind, name, key)


def field_named(program: Program, key: str) -> Field | None:
    """For `chain_mail.ac` or `armor.hide.ac`. None if it starts with no entry or kind."""
    owner, _, field = key.rpartition(".")
    kinds, owners = program.kinds, program.vocabulary.owners.get(owner, ())
    named = [found.name for found in owners if found.name in kinds]
    kind, _, entry = owner.partition(".")
    if not named and kind in kinds and entry:
        if entry not in (known := program.kinds[kind].type.positions):
            hint = choices(entry, known, "The choices are")
            message = f"There is no {kind} called `{shorten(entry)}`."
            raise Fault("unknown-name", message, hint).at(None)
        owner, named = entry, [kind]
    if not named:
        return None
    fitting = [kind for kind in named if field in program.kinds[kind].fields]
    if not fitting:
        fields = [each for kind in named for each in program.kinds[kind].fields]
        message = f"`{shorten(owner)}` has no field called `{shorten(field)}`."
        raise Fault("unknown-field", message, choices(field, fields, "Its fields are")).at(None)
    if len(fitting) > 1:
        hint = f"Write {listing((f'{kind}.{key}' for kind in fitting), 'or')}."
        message = f"More than one kind has an entry called `{shorten(owner)}`."
        raise Fault("ambiguous-name", message, hint).at(None)
    return Field(fitting[0], owner, field)
