"""The meaning of each operator and function, as a Python template. Every driver uses these.

In a template, `{0}`, `{1}`... are the operands, `{data}` is the operation's own constant and
`{depth}` is how many lists deep its list is. `m` is the meter. `@` opens a call that can raise, so
that the failure can be traced to its place in the file.
"""

from functools import partial
from typing import Any, NamedTuple

from rulelang.engine.ir.nodes import ApplyFunction, InSet
from rulelang.engine.values import literal
from rulelang.program.nodes import (
    Bounded,
    Comprehension,
    Const,
    Expr,
    FieldRef,
    Known,
    Op,
    Refuse,
    Var,
)
from rulelang.program.types import Type


class Operation(NamedTuple):
    template: str
    #: Whether the rules can make it fail. Limits don't count.
    fails: bool = False
    #: Its fixed cost, in quarter units of work.
    ticks: int = 1


_SCAN = "scanned(@m, {0}, {depth}, %d)"
_OPERATIONS: dict[str, Operation] = {
    **{sign: Operation(f"({{0}} {sign} {{1}})") for sign in ("and", "or", "+", "-", "*")},
    **{sign: Operation(f"({{0}} {sign} {{1}})") for sign in ("==", "!=", "<", "<=", ">", ">=")},
    "not": Operation("(not {0})"),
    "if": Operation("({1} if {0} else {2})"),
    "between": Operation("({1} <= {0} <= {2})"),
    "negate": Operation("(-{0})"),
    "nonzero": Operation("nonzero(@{0})", True, 3),
    "/": Operation("Fraction({0}, {1})"),
    "//": Operation("({0} // {1})"),
    "mod": Operation("({0} % {1})"),
    "abs": Operation("abs({0})"),
    "min": Operation("min({all})", ticks=3),
    "max": Operation("max({all})", ticks=3),
    "clamp": Operation("clamp(@{0}, {1}, {2})", True, 3),
    "bounded": Operation("bounded(@{0}, {1}, {2}, {data})", True, 12),
    "writable": Operation("writable(@m, {0})", True, 12),
    "times": Operation("times(@{0})", True, 3),
    # Lists
    "list": Operation("({all})"),
    "fill": Operation("made(@m, ({0},) * {data}, {depth})", ticks=8),
    "range": Operation("whole_range(@m, {0}, {1})", ticks=16),
    "join": Operation("made(@m, {0} + {1}, {depth})", ticks=8),
    "in": Operation(f"({{0}} in {_SCAN.replace('{0}', '{1}') % 4})", ticks=8),
    "in_set": Operation("({0} in {data})"),
    "item": Operation("item(@{0}, {1})", True, 4),
    "member_item": Operation("{0}[{1}]"),
    "replace": Operation("made(@m, replaced(@{0}, {1}, {2}), {depth})", True, 20),
    "replace_member": Operation("swapped({0}, {1}, {2})", ticks=6),
    "without": Operation(f"made(@m, without({_SCAN % 4}, {{1}}), {{depth}})", ticks=20),
    "length": Operation("len({0})"),
    "sum": Operation(f"fit(@sum({_SCAN % 1}))", ticks=12),
    "any": Operation(f"any({_SCAN % 1})", ticks=8),
    "all": Operation(f"all({_SCAN % 1})", ticks=8),
    "min_item": Operation(f"min(filled(@{_SCAN % 1}))", True, 12),
    "max_item": Operation(f"max(filled(@{_SCAN % 1}))", True, 12),
    "highest": Operation(f"made(@m, selected(@{_SCAN % 8}, {{1}}, True), 1)", True, 24),
    "lowest": Operation(f"made(@m, selected(@{_SCAN % 8}, {{1}}, False), 1)", True, 24),
    # Entries and tables
    "field": Operation("{0}.values[{data}]"),
    "entry_position": Operation("entry_position(@{0})", True, 3),
    "row": Operation("(@{0})[{1}]", True, 6),
    # Dice
    "as_dice": Operation("as_dice(@m, {0})"),
    "add_dice": Operation("building.add(@m, {0}, {1})"),
    "add_bonus": Operation("building.add_bonus(@m, {0}, {1})"),
    "scale_dice": Operation("building.scale(@m, {0}, {1})"),
    "multiply_dice": Operation("building.multiply(@m, {0}, {1})"),
    "sum_dice": Operation("sum_dice(@m, {0})"),
    "dice": Operation("building.copies(@m, {0}, {1})", True),
    "die": Operation("building.die(@m, {0}, {data})", True),
    "keep_highest": Operation("building.keep(@m, {0}, {1}, True)", True),
    "keep_lowest": Operation("building.keep(@m, {0}, {1}, False)", True),
    "drop_highest": Operation("building.drop(@m, {0}, {1}, True)", True),
    "drop_lowest": Operation("building.drop(@m, {0}, {1}, False)", True),
    "reroll": Operation("building.reroll(@m, {0}, {1}, {data} or str)", True),
    "explode": Operation("building.explode(@m, {all})", True),
    "extra_dice": Operation("building.extra_dice(@m, {all})", True),
    "successes": Operation("building.successes(@m, {0}, {1})", True),
    "average": Operation("fit_number(@average(@m, {0}))"),
    "lowest_roll": Operation("fit_number(@extremes(@m, {0})[0])"),
    "highest_roll": Operation("fit_number(@extremes(@m, {0})[1])"),
    "dice_of": Operation("building.dice_of(@m, {0})"),
    "bonus_of": Operation("{0}.bonus"),
    # What each sort of draw asks of its operand
    "for_roll": Operation("building.require_total(@{0})", True, 3),
    "for_rolls": Operation("building.require_pool(@{0})", True, 3),
    "for_chance": Operation("checked_chance(@{0})", True, 30),
    # Pools that are dealt
    "copies": Operation("building.grouped(@m, {0}, {1})"),
    "faces_of": Operation("possible_faces(@m, {0})"),
    "most_dice": Operation("{0}.members"),
    "in_order": Operation("in_order(@m, {all})", ticks=16),
    "can_contest": Operation("can_contest({all})", ticks=60),
    "net_dice": Operation("building.net(@m, {0}, {1}, {2})"),
    "all_dealt": Operation("(not any(({all})))"),
    "run": Operation("made(@m, ({0},) * {1}, 1)", ticks=8),
    "has_failed": Operation("(type({0}) is Failure)"),
    "unless_failed": Operation("(fail(@{0}) if type({0}) is Failure else {1})", True),
    # Decisions. The options are listed only if the test that `usually` is among them fails.
    "offered": Operation("({0} or not_offered(@{1}, {2}, {data}))", True),
    "distinct": Operation(f"distinct({_SCAN % 8})", ticks=8),
    "unlisted": Operation("unlisted({0}, {1})", ticks=8),
    "take_chosen": Operation("take_chosen(@m, {0}, {1}, {2})", True, 8),
    # Fixed rolls, examples and `require`
    "take_fixed": Operation("take_fixed(@m, {0}, {1})", True, 8),
    "next_fixed": Operation("{0}.next"),
    "known": Operation("known(@{0}, {data})", True, 3),
    "refuse": Operation("refuse(@{data})", True),
}

#: Arithmetic on fractions is this many times slower than on wholes.
_FRACTION_TICKS = 70
#: A `per` this small costs no more than its fixed ticks.
_SMALL = 16


def list_depth(found: Type) -> int:
    return list_depth(found.inner) + 1 if found.is_sequence else 0


def operation(op: Op) -> Operation:
    """The operation as it is for these operands' types."""
    name, args = op.name, op.args
    if isinstance(op, ApplyFunction):
        return Operation("{data}(m, {all})", op.function.fails, op.function.ticks + 3)
    if isinstance(op, Comprehension):
        return Operation("m", ticks=16)
    found = _OPERATIONS[name]
    first = args[0].type if args else op.type
    if name in ("==", "!=") and (first.is_sequence or first.form == "dice"):
        left = _SCAN % 12 if first.is_sequence else "{0}"
        return Operation(f"({left} {name} {{1}})", ticks=12)
    is_bulky = op.type.keys and len(op.type.keys.members) > _SMALL
    if name in ("list", "replace_member") and (list_depth(op.type) > 1 or is_bulky):
        return Operation(f"made(@m, {found.template}, {{depth}})", ticks=12)
    members = len(first.keys.members) if first.keys and first.inner.form == "whole" else 0
    if name in ("min_item", "max_item") and 0 < members <= _SMALL:
        return Operation(f"{name[:3]}({{0}})", ticks=8 + members)
    if name == "bounded" and first.is_sequence:
        return found._replace(template=found.template.replace("{0}", _SCAN % 40))
    if name == "bounded" and all(isinstance(arg, Var | Const) for arg in args):
        low, high = (not isinstance(arg, Const) or arg.value is not None for arg in args[1:])
        within = "{1} <= " * low + "{0}" + " <= {2}" * high
        found = Operation(f"({{0}} if {within} else {found.template})", True, 2)
    if name in ("highest", "lowest") and _is_a_count(args[1]):
        found = found._replace(fails=False)
    if name == "clamp" and isinstance(args[1], Const) and isinstance(args[2], Const):
        found = found._replace(fails=args[1].value > args[2].value)
    if name == "item" and all(isinstance(arg, Var | Const) for arg in args):
        return found._replace(
            template=f"({{0}}[{{1}} - 1] if 0 < {{1}} <= len({{0}}) else {found.template})"
        )
    if name == "sum" and op.type.form == "number":
        return Operation(f"sum_numbers(@fit_number, {_SCAN % 100})", ticks=12)
    if name == "/" or any(arg.type.form == "number" for arg in args):
        return found._replace(ticks=found.ticks + _FRACTION_TICKS * max(1, len(args) - 1))
    if (
        args
        and first.is_sequence
        and args[0].type.leaf.form in ("number", "dice")
        and "scanned" in found.template
    ):
        return found._replace(template=found.template.replace("{depth}, ", "{depth}, 20 * ", 1))
    return found


def _is_a_count(expr: Expr) -> bool:
    """Whether it is plainly 0 or more."""
    if isinstance(expr, Op):
        return expr.name == "length" or (expr.name == "max" and any(map(_is_a_count, expr.args)))
    return isinstance(expr, Const) and expr.value >= 0


def constant_of(op: Op) -> Any:
    """What `{data}` stands for."""
    data: object
    if op.name == "fill":
        assert op.type.keys
        return len(op.type.keys.members)
    if op.name == "offered":
        return op.args[1].type
    if op.name in ("die", "reroll"):
        face = op.type.inner
        return None if face.is_numeric else partial(literal, found=face)
    match op:
        case (
            FieldRef(position=data)
            | Bounded(slot=data)
            | InSet(members=data)
            | Known(label=data)
            | Refuse(message=data)
        ):
            return data
    return None


def depth_of(op: Op) -> int:
    """What `{depth}` stands for."""
    listed = op.args[1] if op.name == "in" else op if op.type.is_sequence else op.args[0]
    return list_depth(listed.type)


def ticks(expr: Expr) -> int:
    """The fixed cost of an expression. What depends on its values is paid as it runs."""
    if not isinstance(expr, Op):
        return 0
    return operation(expr).ticks + len(expr.args) // 2 + sum(map(ticks, expr.args))


def units(quarters: int) -> int:
    return 1 + quarters // 4


def can_fail(expr: Expr) -> bool:
    return isinstance(expr, Op) and (operation(expr).fails or any(map(can_fail, expr.args)))
