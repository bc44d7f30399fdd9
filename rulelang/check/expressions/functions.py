"""The built-in functions: how each is written, what it is for, and its types."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rulelang.check import messages
from rulelang.check.expressions import collections, missing_roll
from rulelang.check.expressions.cells import cell_value
from rulelang.check.expressions.checker import Checker
from rulelang.check.expressions.dice import never_shows
from rulelang.check.expressions.lengths import check_length
from rulelang.diagnostics import Span
from rulelang.dice.values import EXPLOSIONS
from rulelang.program import types
from rulelang.program.nodes import Const, Expr, Length, Op, Roll
from rulelang.program.opcodes import COMPARISONS, OPCODES, Opcode, RollKind
from rulelang.program.types import DICE, FLAG, NUMBER, WHOLE, Type
from rulelang.syntax import tree


class Arguments:
    """One call's arguments, with a method for each sort that a function can ask for."""

    def __init__(self, checker: Checker, node: tree.Call, hint: Type | None) -> None:
        self.checker, self.node, self.hint = checker, node, hint
        self.nodes = [part for part in node.arguments if not isinstance(part, tree.Binding)]
        self.named = {p.name.key: p.value for p in node.arguments if isinstance(p, tree.Binding)}
        self.fail = checker.fail

    def op(self, result: Type, *args: Expr, name: Opcode | None = None) -> Op:
        return Op(name or OPCODES[self.node.name.key], result, args, self.node.span)

    def span(self, position: int) -> Span:
        return self.nodes[position].span

    def typed(self, position: int, wanted: Type) -> Expr:
        return self.checker.expect(self.nodes[position], wanted)

    def number(self, position: int) -> Expr:
        """A whole stays a whole."""
        value = self.checker.check(self.nodes[position], NUMBER)
        return self.checker.require_number(value, self.span(position))

    def items(self, position: int, hint: Type | None = None) -> Expr:
        return collections.items_of(self.checker, self.nodes[position], hint)

    def ordered(self, first: Expr) -> Expr:
        """The first argument, a list or a pool, if its members have an order."""
        if first.type.inner == types.NOTHING:
            self.fail(messages.lists.always_empty(self.span(0)))
        self.checker.require_ordered(first.type.inner, self.span(0))
        return first

    def dice(self, position: int, numeric: bool = False) -> Expr:
        node, hint = self.nodes[position], self.hint
        # The faces in `dice(2, die([head, none]))` are those that the whole pool must have.
        has_faces = hint and hint.form == "dice" and isinstance(node, tree.Call | tree.Binary)
        is_same = has_faces and not numeric and self.node.name.key not in ("roll", "rolls")
        value = self.checker.check(node, hint if is_same else DICE)
        if value.type.is_numeric:
            faces = self.checker.context.limits.faces
            self.fail(messages.dice.number_for_dice(self.node, self.nodes[position], value, faces))
        if value.type.form != "dice" or (numeric and not value.type.inner.is_numeric):
            self.fail(messages.values.wrong_type(self.span(position), value.type, DICE))
        return value

    def faces(self, node: tree.Expression, pool: Expr) -> Expr:
        """A list of the pool's faces, or just one."""
        wanted = types.list_of(pool.type.inner)
        return cell_value(self.checker, tree.Cell(node.span, (node,)), wanted, "")

    def draw(self, kind: RollKind, result: Type, operand: Expr) -> Op:
        if not self.checker.may_roll:
            self.fail(messages.calls.cannot_roll_here(self.node.name))
        return Roll(result, (operand,), self.node.span, kind)


class Function(NamedTuple):
    #: Such as `clamp(x, low, high)`. A `?` marks an optional argument, and `...` any number more.
    #: One that is written `on = faces` is given by its name.
    shape: str
    summary: str
    check: Callable[[Arguments], Expr]


BUILT_IN: dict[str, Function] = {}


def check_call(checker: Checker, node: tree.Call, hint: Type | None) -> Expr:
    shape, _, check = BUILT_IN[node.name.key]
    call, parameters = Arguments(checker, node, hint), shape.partition("(")[2][:-1].split(", ")
    in_order = [part for part in parameters if "=" not in part]
    names = [part.split()[0] for part in parameters if "=" in part]
    check_names(checker, node, [part.rstrip("?") for part in in_order], names)
    least = sum("?" not in part for part in in_order) - 2 * ("..." in shape)
    if len(call.nodes) < least or (len(call.nodes) > len(in_order) and "..." not in shape):
        first = call.nodes[:1] if node.name.key in messages.calls.TAKE_A_LIST else []
        is_list = any(not checker.is_unclear(n) and checker.peek(n).is_sequence for n in first)
        call.fail(messages.calls.argument_count(node, shape.replace("?", ""), is_list))
    return check(call)


def check_names(
    checker: Checker, node: tree.Call, in_order: Sequence[str], names: Sequence[str] = ()
) -> None:
    """The arguments that go `in_order` have no names. Those that have one come last."""
    for position, argument in enumerate(node.arguments):
        if not isinstance(argument, tree.Binding):
            continue
        if argument.name.key not in names:
            is_value = checker.has_value(argument.name.key)
            checker.fail(messages.calls.named_argument(argument, node, in_order, names, is_value))
        if position < len(node.arguments) - len(names):
            checker.fail(messages.calls.name_not_last(argument, node))


def _function(**summaries: str) -> Callable[[Callable[[Arguments], Expr]], None]:
    """Each keyword is a function's name, and its text is `arguments: summary`."""

    def register(check: Callable[[Arguments], Expr]) -> None:
        for name, text in summaries.items():
            arguments, summary = text.split(": ", 1)
            BUILT_IN[name] = Function(f"{name}({arguments})", summary, check)

    return register


@_function(
    round_down="x: The nearest whole number that isn't above x.",
    round_up="x: The nearest whole number that isn't below x.",
    round_nearest="x: The nearest whole number. Halves go up.",
)
def _round(call: Arguments) -> Expr:
    value = call.number(0)
    return value if value.type == WHOLE else call.op(WHOLE, value)


@_function(abs="x: x without its sign.")
def _abs(call: Arguments) -> Expr:
    value = call.number(0)
    return call.op(value.type, value)


@_function(mod="x, divisor: What is left of x after taking out whole divisors.")
def _mod(call: Arguments) -> Expr:
    value, divisor = call.number(0), call.number(1)
    return call.op(WHOLE if value.type == divisor.type == WHOLE else NUMBER, value, divisor)


@_function(
    min="a, b, ...: The smallest of several values, or of one list.",
    max="a, b, ...: The largest of several values, or of one list.",
    clamp="x, low, high: x, but no less than low and no more than high.",
)
def _extreme(call: Arguments) -> Expr:
    if len(call.nodes) == 1:
        items = call.ordered(_only_argument(call))
        return call.op(items.type.inner, items, name=OPCODES[f"{call.node.name.key}_item"])

    def check(node: tree.Node, hint: Type | None) -> Expr:
        value = call.checker.check(node, hint)
        call.checker.require_ordered(value.type, node.span)
        return value

    values = call.checker.alike(call.nodes, call.hint, check)
    return call.op(values[0].type, *values)


def _only_argument(call: Arguments) -> Expr:
    """The list in `max(xs)`. Dice or a number there is a mistake of its own."""
    (node,), checker = call.nodes, call.checker
    if isinstance(node, tree.Name) and node.key in checker.vocabulary.types:
        return call.items(0)
    found = checker.check(node)
    if found.type.is_dice_of_numbers:
        call.fail(messages.dice.extreme_of_dice(call.node, checker.may_roll))
    if found.type.is_numeric:
        call.fail(messages.calls.extreme_of_one(call.node))
    return found if found.type.is_sequence else call.items(0)


@_function(sum="list: The total of a list. An empty list gives 0.")
def _sum(call: Arguments) -> Expr:
    items = call.items(0)
    item = items.type.inner
    if item.is_dice_of_numbers:
        return call.op(item, items, name="sum_dice")
    if not types.fits(item, NUMBER):
        call.fail(messages.calls.cannot_sum(call.node, items.type))
    return call.op(NUMBER if item == NUMBER else WHOLE, items)


@_function(length="list: How many values a list has.")
def _length(call: Arguments) -> Expr:
    items = call.items(0)
    check_length(call.checker.context, call.node, items)
    return Length(WHOLE, (items,), call.node.span, call.node)


@_function(
    count="flags: How many in a list are yes.",
    any="flags: Whether at least one in a list is yes.",
    all="flags: Whether every one in a list is yes.",
)
def _flags(call: Arguments) -> Expr:
    test = call.nodes[0]
    if (
        isinstance(test, tree.Binary)
        and test.operator in COMPARISONS
        and call.checker.peek(test.left).is_sequence
    ):
        call.fail(messages.calls.whole_list_compared(call.node, test))
    items, counts = call.items(0), call.node.name.key == "count"
    if not types.fits(items.type.inner, FLAG):
        call.fail(messages.calls.flags_needed(call.node, items.type))
    return call.op(WHOLE, items, name="sum") if counts else call.op(FLAG, items)


@_function(
    highest="list, n: The n highest values, highest first.",
    lowest="list, n: The n lowest values, lowest first.",
)
def _select(call: Arguments) -> Expr:
    items = call.items(0, call.hint)
    if items.type.is_settled:
        call.ordered(items)
    return call.op(types.list_of(items.type.inner), items, call.typed(1, WHOLE))


@_function(replace="list, position, value: The list with one value swapped for another.")
def _replace(call: Arguments) -> Expr:
    items = call.items(0, call.hint)
    position = collections.position_in(call.checker, items.type, call.nodes[1], call.node.span)
    value = call.typed(2, call.checker.item_type(items, call.span(0)))
    return collections.with_item(items, position, value, call.node.span)


@_function(without="list, value: The list with the first such value taken out, if it has one.")
def _without(call: Arguments) -> Expr:
    items = call.items(0, call.hint)
    item = call.checker.item_type(items, call.span(0))
    value = call.checker.check(call.nodes[1], item)
    missing_roll.check_item(call.checker, call.nodes[1], value, item, call.span(0))
    return call.op(types.list_of(item), items, call.checker.convert(value, item, call.span(1)))


@_function(rank="member: A member's place in its choice, from 1.")
def _rank(call: Arguments) -> Expr:
    member = call.checker.check(call.nodes[0])
    if not member.type.is_named:
        call.fail(messages.calls.no_rank(call.span(0), member.type))
    return call.op(WHOLE, collections.ordinal(member, call.node.span), Const(WHOLE, 1), name="+")


@_function(
    copy_of="x: x as it stands here. It says that a call's changes to a track are meant to be "
    "dropped, or that a modifier is meant to read an output's default."
)
def _copy_of(call: Arguments) -> Expr:
    return call.checker.check(call.nodes[0], call.hint)


@_function(as_dice="x: x as dice, so that a comparison tests the dice and not a roll of them.")
def _as_dice(call: Arguments) -> Expr:
    value = call.checker.check(call.nodes[0], DICE)
    if value.type.leaf.form == "dice":
        return value
    return call.checker.convert(value, DICE, call.span(0))


@_function(dice="n, d: A pool of n members, each a whole d.")
def _dice(call: Arguments) -> Expr:
    count, dice = call.typed(0, WHOLE), call.dice(1)
    match dice:
        case Op(name="dice", args=(each, _)) if not dice.type.inner.is_numeric:
            if not (isinstance(each, Const) and each.value == 1):
                call.fail(messages.dice.group_without_total(call.span(1)))
    return call.op(dice.type, count, dice)


@_function(die="faces: A die with these faces, which may be of any type.")
def _die(call: Arguments) -> Expr:
    hint = call.hint.item if call.hint and call.hint.form == "dice" else None
    faces = call.items(0, hint and types.list_of(hint))
    face = call.checker.item_type(faces, call.span(0))
    call.checker.context.limit("nesting", faces.type.depth, call.node.span)
    return call.op(Type("dice", face), faces)


@_function(
    keep_highest="pool, n: The n highest members of a pool.",
    keep_lowest="pool, n: The n lowest members of a pool.",
    drop_highest="pool, n: A pool without its n highest members.",
    drop_lowest="pool, n: A pool without its n lowest members.",
)
def _keep(call: Arguments) -> Expr:
    pool = call.dice(0)
    return call.op(pool.type, call.ordered(pool), call.typed(1, WHOLE))


@_function(reroll="pool, faces: Each member that shows one of the faces rolls again, once.")
def _reroll(call: Arguments) -> Expr:
    pool = call.dice(0)
    return call.op(pool.type, pool, call.faces(call.nodes[1], pool))


@_function(
    explode="pool, times?, on = faces?: A member that shows its top face, or one of the faces, "
    "rolls again and adds to its result, up to 10 times.",
    extra_dice="pool, times?, on = faces?: A member that shows its top face, or one of the faces, "
    "adds another member to the pool, up to 10 times.",
)
def _explode(call: Arguments) -> Expr:
    pool, on = call.dice(0, numeric=True), call.named.get("on")
    times = call.checker.check(call.nodes[1], WHOLE) if call.nodes[1:] else Const(WHOLE, EXPLOSIONS)
    if call.nodes[1:]:
        if times.type.is_sequence and not on:
            call.fail(messages.dice.faces_need_name(call.span(1)))
        times = call.checker.convert(times, WHOLE, call.span(1))
    if not on:
        return call.op(pool.type, pool, times)
    faces = call.faces(on, pool)
    if never_shows(call.checker.context, pool, faces):
        call.fail(messages.dice.no_such_face(call.span(0), on.span))
    return call.op(pool.type, pool, times, faces)


@_function(successes="pool, at_least: Dice that count the members showing at least so much.")
def _successes(call: Arguments) -> Expr:
    return call.op(DICE, call.dice(0, numeric=True), call.number(1))


@_function(average="d: The exact mean of the dice.")
def _average(call: Arguments) -> Expr:
    return call.op(NUMBER, call.dice(0, numeric=True))


@_function(
    highest_roll="d: The highest total that the dice can give.",
    lowest_roll="d: The lowest total that the dice can give.",
)
def _extreme_roll(call: Arguments) -> Expr:
    dice = call.dice(0, numeric=True)
    return call.op(dice.type.inner, dice)


@_function(
    dice_of="d: The dice without their flat bonus.", bonus_of="d: The flat bonus of the dice."
)
def _part_of(call: Arguments) -> Expr:
    dice = call.dice(0, numeric=True)
    return call.op(dice.type if call.node.name.key == "dice_of" else WHOLE, dice)


@_function(roll="d: Rolls the dice and gives their total.")
def _roll(call: Arguments) -> Expr:
    dice = call.dice(0)
    return call.draw("roll", dice.type.inner, dice)


@_function(rolls="pool: Rolls the pool and gives each member's result, high to low.")
def _rolls(call: Arguments) -> Expr:
    pool = call.dice(0)
    return call.draw("rolls", types.list_of(pool.type.inner), pool)


@_function(chance="p: Yes with this chance, as in `chance(30%)`.")
def _chance(call: Arguments) -> Expr:
    chance = call.number(0)
    if isinstance(chance, Const) and not 0 <= chance.value <= 1:
        call.fail(messages.calls.impossible_chance(call.span(0), chance.value))
    return call.draw("chance", FLAG, chance)
