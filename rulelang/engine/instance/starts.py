"""How inputs and tracks get their values, when some are dice or are given an item at a time.

A value is late if it is rolled or reads one that is. The binder works out the rest. The opening is
the statements that then set the late ones, in order.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from attrs import evolve

from rulelang.engine.instance.instance import Instance
from rulelang.engine.ir.lowering import has_draw
from rulelang.program import nodes
from rulelang.program.nodes import Const, Expr, Note, Op, Procedure, Roll, Site, Slot, Statement
from rulelang.program.paths import Item, member, renamed, with_item
from rulelang.program.traversal import expressions_of, measure, reads, substituted, walk
from rulelang.program.types import WHOLE, Type
from rulelang.syntax import tree

#: Setting more items one by one would only be slow, as no solver could follow so many.
_MOST_APART = 100


class Starts(NamedTuple):
    #: Has a port for each value that the binder gives, and no body.
    binding: Procedure
    #: Where each of the procedure's own inputs and tracks is among those, and then each of `extra`.
    positions: tuple[int, ...]
    #: What was given for the late values, such as their dice.
    extra: tuple[Slot, ...]
    #: Has the opening as its body, and no ports.
    opening: Procedure


def plan_starts(instance: Instance, procedure: Procedure, given: Sequence[Item]) -> Starts:
    """Each of `given` has the slot that its value is read with."""
    parts: dict[Slot, list[Item]] = {}
    for item in sorted(given, key=lambda item: len(item.positions)):
        parts.setdefault(item.whole, []).append(item)
    own, stand_ins, late = list[Slot](), list[Slot](), set[nodes.Var]()
    bound: list[Slot] = []
    body: list[Statement] = []
    parts_made = 0
    for port in procedure.with_role("input", "track"):
        start = port.default and _without_flat_rolls(instance.fold(port.default))
        items = parts.get(port, [])
        if [item.slot for item in items] == [port]:
            start, items = None, []
        for item in items if start or (items and not items[0].positions) else ():
            slot = evolve(renamed(item.slot, item.slot.key), default=None, low=None, high=None)
            stand_ins.append(slot)
            bound.append(slot)
            wanted = port.type
            for _ in item.positions:
                wanted = wanted.inner
            value = slot.var if slot.type == wanted else _rolled(slot.var, wanted, slot)
            start = with_item(start or value, item.positions, value, port)
            size, depth = measure(start)
            instance.limits.check("depth", depth)
            instance.limits.check("expansion", parts_made := parts_made + size // 10)
        made = evolve(port, default=None) if port.default and has_draw(port.default) else port
        if start:
            # The caller's value under this key, if there is one, is for its stand-in.
            hidden = tree.Name(port.name.span, f" {port.key}", port.name.spelling)
            made = evolve(port, name=hidden if items else port.name, default=start)
        if start and (has_draw(start) or not late.isdisjoint(reads(start))):
            late.add(port.var)
            body += _set(instance, port, start)
            made = evolve(made, default=Const(port.type, None))
        if (port.low or port.high) and not late.isdisjoint(reads(port.bounded(port.var))):
            body.append(nodes.Check(port.bounded(port.var)))
            made = evolve(made, low=None, high=None)
        own.append(made)
        bound.append(made)
    read = reads(*(expr for statement in body for expr in expressions_of(statement)))
    extra = tuple(slot for slot in stand_ins if slot.var in read)
    places = {slot: position for position, slot in enumerate(bound)}
    return Starts(
        _bare(procedure, {slot.key: slot for slot in bound}, ()),
        tuple(places[slot] for slot in (*own, *extra)),
        extra,
        _bare(procedure, {}, tuple(body)),
    )


def _bare(procedure: Procedure, ports: Mapping[str, Slot], body: nodes.Body) -> Procedure:
    return Procedure(procedure.name, "", ports, (), body, {}, {}, procedure.size, 1)


def _without_flat_rolls(start: Expr) -> Expr:
    """A column of dice may have a plain number in it."""
    flat: dict[Expr, Expr] = {
        part: Const(part.type, dice.value.bonus)
        for part in walk(start)
        if isinstance(part, Roll) and part.name == "roll"
        if isinstance(dice := part.args[0], Const) and not dice.value.terms
    }
    return substituted(start, flat) if flat else start


def _rolled(dice: Expr, wanted: Type, slot: Slot) -> Expr:
    if not wanted.keys:
        return Roll(
            name="roll", type=wanted, args=(dice,), span=slot.name.span, site=Site(slot.key)
        )
    count = len(wanted.keys.members)
    items = (_rolled(member(dice, n, slot), wanted.inner, slot) for n in range(count))
    return Op("list", wanted, tuple(items), slot.name.span)


def _set(instance: Instance, port: Slot, start: Expr) -> Iterator[Statement]:
    """A `per` is rolled an item at a time, so that no solver need hold all the rolls at once."""
    span, var, keys = port.name.span, port.var, port.type.keys
    note = Note("set", span, port.name.spelling, subject=var)
    if isinstance(start, Roll):
        start = evolve(start, site=Site(port.name.spelling))
    is_listed = isinstance(start, Op) and start.name == "list" and port.type.inner.is_numeric
    if not (keys and is_listed and isinstance(start, Op) and len(start.args) <= _MOST_APART):
        yield nodes.Set(var, start, note)
        return
    yield nodes.Set(var, Const(port.type, (0,) * len(start.args)))
    for position, item in enumerate(start.args):
        at = Const(keys, instance.members[keys.name][position])
        told = evolve(note, subject=member(var, position, port), positions=(at,))
        args = var, Const(WHOLE, position), item
        yield nodes.Set(var, Op("replace_member", port.type, args, span), told)
