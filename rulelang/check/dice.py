"""Dice written in notation, such as `4d6kh3`."""

from rulelang.check.checked import Const, Expr
from rulelang.check.session import Session
from rulelang.check.types import DICE
from rulelang.dice import building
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
