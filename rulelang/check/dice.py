"""Dice written in notation, such as `4d6kh3`."""

from rulelang.check.checked import Const, Expr, Op
from rulelang.check.session import Session
from rulelang.check.types import DICE
from rulelang.dice import building
from rulelang.dice.weights import possible_faces
from rulelang.limits import OverLimit
from rulelang.syntax import tree


def dice_literal(session: Session, node: tree.DiceLiteral) -> Expr:
    meter = session.meter
    try:
        dice = building.standard(meter, node.count, node.sides)
        if any(suffix == "!" for suffix, _ in node.suffixes):
            dice = building.explode(meter, dice)
        for suffix, amount in node.suffixes:
            if suffix != "!":
                select = building.keep if suffix[0] == "k" else building.drop
                dice = select(meter, dice, amount, highest=suffix[1] == "h")
    except OverLimit as fault:
        raise fault.at(node.span) from None
    return Const(DICE, dice)


def never_shows(session: Session, pool: Expr, faces: Expr) -> bool:
    """Whether dice and faces are both written out, and no die has any of the faces."""
    while isinstance(faces, Op) and faces.name == "same":
        (faces,) = faces.args
    if not (isinstance(pool, Const) and isinstance(faces, Op) and faces.name in ("list", "range")):
        return False
    named = [arg.value for arg in faces.args if isinstance(arg, Const)]
    if not named or len(named) < len(faces.args):
        return False
    shown = possible_faces(session.meter, pool.value)
    if faces.name == "range":
        return bool(shown) and not any(named[0] <= face <= named[1] for face in shown)
    return bool(shown) and shown.isdisjoint(named)
