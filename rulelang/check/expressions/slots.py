"""Slots: a name with a type, a default and bounds."""

from collections.abc import Callable
from functools import partial

from attrs import evolve

from rulelang.check import messages
from rulelang.check.expressions import percentages
from rulelang.check.expressions.checker import Checker
from rulelang.check.resolution.context import Abandoned
from rulelang.diagnostics import RuleError, Span
from rulelang.program.nodes import Const, Expr, Op, Roll, Slot, Var
from rulelang.program.paths import Item, item_of
from rulelang.program.traversal import measure, walk
from rulelang.program.types import DICE, NUMBER, WHOLE, Type
from rulelang.syntax import tree


def stated_type(checker: Checker, node: tree.Slot | tree.Define, owner: str) -> Type | None:
    """The type that is written, or kept from a base. None if the value must tell."""
    symbols = checker.symbols
    if node.type:
        return symbols.resolve_type(node.type)
    if kept := symbols.declared.kept_types.get((owner, node.name.key)):
        return symbols.current_type(kept)
    if isinstance(node, tree.Slot) and not node.default:
        if node.name.key not in symbols.vocabulary.types:
            checker.fail(messages.declarations.slot_needs_type(node))
        return symbols.vocabulary.types[node.name.key]
    return None


def first_value(checker: Checker, name: tree.Name, value: tree.Node, stated: Type | None) -> Expr:
    """A value that also settles its name's type, if none is stated."""
    found = checker.expect(value, stated, f"`{name.spelling}`") if stated else checker.check(value)
    if not found.type.is_settled:
        checker.fail(messages.declarations.empty_list_needs_type(name))
    percentages.note_value(checker.context, name, value)
    return found


def start_value(checker: Checker, read: Callable[[Type], Expr], wanted: Type, span: Span) -> Expr:
    """A track's start. Where wholes are wanted, dice are rolled, once for each item of a `per`."""
    found = value_or_dice(checker, read, wanted)
    return found if found.type == wanted else _rolled(checker, found, wanted, span)


def value_or_dice(checker: Checker, read: Callable[[Type], Expr], wanted: Type) -> Expr:
    """Reads it as the wanted type, or failing that, with dice in place of wholes."""
    context = checker.context
    reported, found = len(context.problems), context.found
    try:
        return read(wanted)
    except Abandoned:
        problems, as_dice = context.problems[reported:], with_dice(wanted)
        if not as_dice or [p.code for p in problems] not in (["unrolled-dice"], ["wrong-type"]):
            raise
    try:
        dice = read(as_dice)
    except Abandoned:
        del context.problems[reported + len(problems) :]
        raise
    del context.problems[reported:]
    context.found = found
    return dice


def item_named(checker: Checker, whole: Slot, path: tree.Name) -> Item:
    """What a `given` sets: all of a slot, or the item in its brackets."""
    try:
        return item_of(whole, path.key)
    except RuleError as error:
        checker.fail(evolve(error.diagnostics[0], span=path.span))


def with_dice(wanted: Type) -> Type | None:
    if not wanted.keys:
        return DICE if wanted == WHOLE else None
    inner = with_dice(wanted.inner)
    return inner and evolve(wanted, item=inner)


def _rolled(checker: Checker, dice: Expr, wanted: Type, span: Span) -> Expr:
    if not wanted.keys:
        checker.context.count_part(span, measure(dice)[0])
        return Roll(WHOLE, (dice,), span, "roll")
    places = (Const(WHOLE, position) for position in range(len(wanted.keys.members)))
    items = (Op("member_item", dice.type.inner, (dice, place), span) for place in places)
    return Op("list", wanted, tuple(_rolled(checker, i, wanted.inner, span) for i in items), span)


def is_rolled(start: Expr) -> bool:
    return any(isinstance(part, Roll) for part in walk(start))


def check_slot(checker: Checker, node: tree.Slot, owner: str) -> Slot:
    stated = stated_type(checker, node, owner)
    default: Expr | None = None
    if written := node.default:
        read = partial(first_value, checker, node.name, written)
        if stated and node.role == "track":
            default = start_value(checker, read, stated, written.span)
        else:
            default = read(stated)
    found = default.type if default else stated
    assert found, "stated_type fails on a slot with neither"
    var = Var(found, node.name.spelling)
    if node.timing and not (node.role == "input" and default):
        checker.fail(messages.procedures.timing_misplaced(node))
    each_round = node.timing == "each round"
    slot = Slot(node.role, node.name, found, default, None, None, node.description, var, each_round)
    return with_bounds(checker, slot, node.type)


def with_bounds(checker: Checker, slot: Slot, written: tree.TypeName | None) -> Slot:
    if not written or not (written.low or written.high):
        return slot
    if not slot.type.leaf.is_numeric:
        checker.fail(messages.declarations.bounds_on_non_number(written.span, slot.type))
    ends = written.low, written.high
    low, high = (checker.expect(end, NUMBER) if end else None for end in ends)
    return evolve(slot, low=low, high=high)


def bounded_value(
    checker: Checker, name: tree.Name, written: tree.TypeName | None, value: Expr
) -> Expr:
    """A parameter, define or step's value, held to the bounds that its type gives."""
    if not written:
        return value
    slot = Slot("value", name, value.type, None, None, None, "", Var(value.type))
    return with_bounds(checker, slot, written).bounded(value)
