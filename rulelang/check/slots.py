"""Slots: a name with a type, a default and bounds."""

from attrs import evolve

from rulelang.check import percentages
from rulelang.check.mistakes import declarations as mistakes
from rulelang.check.mistakes.procedures import timing_misplaced
from rulelang.check.scope import Scope
from rulelang.program.nodes import Expr, Slot, Var
from rulelang.program.types import NUMBER, Type
from rulelang.syntax import tree


def stated_type(scope: Scope, node: tree.Slot | tree.Define, owner: str) -> Type | None:
    """The type that is written, or kept from a base. None if the value must tell."""
    catalog = scope.catalog
    if node.type:
        return catalog.resolve_type(node.type)
    if kept := catalog.declared.kept_types.get((owner, node.name.key)):
        return catalog.current_type(kept)
    if isinstance(node, tree.Slot) and not node.default:
        if node.name.key not in catalog.vocabulary.types:
            scope.session.fail(mistakes.slot_needs_type(node))
        return catalog.vocabulary.types[node.name.key]
    return None


def first_value(scope: Scope, name: tree.Name, value: tree.Node, stated: Type | None) -> Expr:
    """A value that also settles its name's type, if none is stated."""
    found = scope.expect(value, stated, f"`{name.spelling}`") if stated else scope.check(value)
    if not found.type.is_settled:
        scope.session.fail(mistakes.empty_list_needs_type(name))
    percentages.note_value(scope.session, name, value)
    return found


def check_slot(scope: Scope, node: tree.Slot, owner: str) -> Slot:
    stated = stated_type(scope, node, owner)
    default = first_value(scope, node.name, node.default, stated) if node.default else None
    found = default.type if default else stated
    assert found, "stated_type fails on a slot with neither"
    var = Var(found, node.name.spelling)
    if node.timing and not (node.role == "input" and default):
        scope.session.fail(timing_misplaced(node))
    each_round = node.timing == "each round"
    slot = Slot(node.role, node.name, found, default, None, None, node.description, var, each_round)
    return with_bounds(scope, slot, node.type)


def with_bounds(scope: Scope, slot: Slot, written: tree.TypeName | None) -> Slot:
    if not written or not (written.low or written.high):
        return slot
    if not slot.type.leaf.is_numeric:
        scope.session.fail(mistakes.bounds_on_non_number(written.span, slot.type))
    low, high = (scope.expect(end, NUMBER) if end else None for end in (written.low, written.high))
    return evolve(slot, low=low, high=high)


def bounded_value(
    scope: Scope, name: tree.Name, written: tree.TypeName | None, value: Expr
) -> Expr:
    """A parameter, define or step's value, held to the bounds that its type gives."""
    slot = Slot("value", name, value.type, None, None, None, "", Var(value.type))
    return with_bounds(scope, slot, written).bounded(value)
