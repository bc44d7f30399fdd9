"""Dice written in notation, such as `4d6kh3`."""

from rulelang.check import messages
from rulelang.check.resolution.context import Context
from rulelang.dice import building
from rulelang.dice.weights import possible_faces
from rulelang.limits import OverLimit
from rulelang.program.nodes import BareDice, Const, Expr, Op
from rulelang.program.traversal import unwrapped
from rulelang.program.types import DICE
from rulelang.syntax import tree


def dice_literal(context: Context, node: tree.DiceLiteral) -> Expr:
    meter = context.meter
    marks = [amount for suffix, amount in node.suffixes if suffix == "!"]
    selections = [(suffix, amount) for suffix, amount in node.suffixes if suffix != "!"]
    try:
        dice = building.standard(meter, node.count, node.sides)
        if marks:
            dice = building.explode(meter, dice)
        for suffix, amount in selections:
            select = building.keep if suffix[0] == "k" else building.drop
            dice = select(meter, dice, amount, highest=suffix[1] == "h")
    except OverLimit as fault:
        raise fault.at(node.span) from None
    if max(marks, default=0) != 1 or not node.count:
        return Const(DICE, dice)
    if selections:
        function = messages.dice.SELECTIONS[selections[0][0]]
        context.report(messages.dice.bare_explosion(node, function, node.span))
        return Const(DICE, dice)
    context.used.add(("built-in", "!"))  # a lint follows where it goes
    return BareDice(DICE, dice, node)


def never_shows(context: Context, pool: Expr, faces: Expr) -> bool:
    """Whether dice and faces are both written out, and no die has any of the faces."""
    faces = unwrapped(faces)
    if not (isinstance(pool, Const) and isinstance(faces, Op) and faces.name in ("list", "range")):
        return False
    named = [arg.value for arg in faces.args if isinstance(arg, Const)]
    if not named or len(named) < len(faces.args):
        return False
    shown = possible_faces(context.meter, pool.value)
    if faces.name == "range":
        return bool(shown) and not any(named[0] <= face <= named[1] for face in shown)
    return bool(shown) and shown.isdisjoint(named)
