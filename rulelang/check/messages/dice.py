"""Mistakes with dice."""

import re

from rulelang.check.messages.base import where
from rulelang.diagnostics import Diagnostic, Edit, Fix, Span, write
from rulelang.names import shorten
from rulelang.program.nodes import Const, Expr
from rulelang.program.types import WHOLE
from rulelang.syntax import tree
from rulelang.syntax.fixes import Advice, error, keeping, operand

_PLAIN_DICE = re.compile(r"([0-9]*d(?:[0-9]+|%|f)).*", re.IGNORECASE)
#: The function that each suffix of dice stands for.
SELECTIONS = {"kh": "keep_highest", "kl": "keep_lowest", "dh": "drop_highest", "dl": "drop_lowest"}


def bare_explosion(
    node: tree.DiceLiteral, function: str, use: Span, in_file: bool = True
) -> Diagnostic:
    """`use` is the call of `function` that tells the dice apart."""
    span, mark = node.span, node.span.text.index("!")
    marked = span.part(mark, mark + 1)
    doubled = span.text.replace("!", "!!", 1)
    title = f"To add the new roll to the same die, write `{shorten(doubled)}`"
    compounding = Fix(title, (Edit(marked, "!!"),), keeps_figures=in_file)
    added = _PLAIN_DICE.sub(r"extra_dice(\1)", span.text)
    for suffix, amount in node.suffixes:
        added = f"{SELECTIONS[suffix]}({added}, {amount})" if suffix in SELECTIONS else added
    adding = write(span, added, "To count it as another die, write {}")
    fixes = [adding, compounding]
    if function in ("explode", "extra_dice"):
        fixes = [compounding]
    elif function == "keep_highest":  # games that keep the best dice let each die grow
        fixes.reverse()
    is_near = use.source is span.source and use.line == span.line
    place = "" if is_near else f" on {where(use, span)}"
    message = f"`{span.brief}` can be read two ways, which differ " + (
        "once dice are kept or dropped." if use == span else f"under `{function}`{place}."
    )
    return error("bare-explosion", message, span, *fixes)


def number_for_dice(call: tree.Call, node: tree.Node, value: Expr, most_sides: int) -> Diagnostic:
    span, function = node.span, call.name.key
    advice: list[Advice] = []
    sides = value.value if isinstance(value, Const) else None
    if function == "roll":
        when = "If it is rolled already" if sides is None else "For that number itself"
        advice.append(write(call.span, operand(node.span), when + ", write {}"))
    if sides == 0:
        advice.append(write(span, "0d6", "For no dice, write {}"))
    elif value.type == WHOLE and (sides is None or 1 < sides <= most_sides):
        die = f"die(1 to {operand(node.span)})" if sides in (None, 66, 666) else f"d{sides}"
        fix = write(span, die, "For a die with that many sides, write {}")
        advice.insert(len(advice) if sides is None else 0, fix)
    if sides is None and isinstance(node, tree.Name | tree.FieldAccess):
        advice.append("If it should hold dice, give it the type `dice`.")
    message = f"`{span.brief}` is a number, but dice are needed here."
    return error("number-for-dice", message, span, *advice or ["Give it dice, such as `d6`."])


def extreme_of_dice(call: tree.Call, may_roll: bool) -> Diagnostic:
    dice, name = call.arguments[0].span, call.name
    end = "highest" if name.key == "max" else "lowest"
    one_die = f"{name.spelling}(rolls({dice.text}))"
    message = f"`{name.key}` needs a list or several values, but `{dice.brief}` is dice."
    fix = write(call.span, f"{end}_roll({dice.text})", f"For their {end} total, write {{}}")
    rolled = write(call.span, one_die, f"To roll them and take the {end} die, write {{}}")
    pool = call.arguments[0]
    is_several = may_roll and isinstance(pool, tree.DiceLiteral) and pool.count > 1
    return error("extreme-of-dice", message, dice, fix, rolled if is_several else None)


def faces_need_name(span: Span) -> Diagnostic:
    message = "The value in this place is how many times a die may roll again."
    fix = write(span, f"on = {span.text}", "For the faces that make it do so, write {}")
    return error("faces-need-name", message, span, fix)


def no_such_face(pool: Span, faces: Span) -> Diagnostic:
    message = f"No die of `{pool.brief}` can show `{faces.brief}`, so none would roll again."
    hint = "Name faces that the dice have, as in `explode(d100, on = 96 to 100)`."
    return error("no-such-face", message, faces, hint)


def group_without_total(span: Span) -> Diagnostic:
    message = "These faces aren't numbers, so several such dice can't count as one."
    highest = write(span, f"keep_highest({span.text}, 1)", "To take the last in order, write {}")
    hint = "To roll them all, write one `dice` with the whole number."
    return error("faces-have-no-total", message, span, hint, keeping(highest))
