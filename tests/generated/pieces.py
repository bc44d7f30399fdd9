"""The smallest expressions, and the names that one may read."""

from dataclasses import dataclass, field, replace
from fractions import Fraction

from generated import naive_dice
from generated.trees import SIZES


def literal(value):
    if isinstance(value, bool):
        return ("literal", value, "yes" if value else "no")
    if isinstance(value, Fraction):
        return ("literal", value, str(float(value)))
    return ("literal", value, f'"{value}"' if isinstance(value, str) else str(value))


def percentage(amount):
    return ("literal", Fraction(amount, 100), f"{amount}%")


def member(position):
    return ("literal", position, SIZES[position])


def plain_dice(number, sides):
    one = naive_dice.die(range(-1, 2) if sides == "F" else range(1, sides + 1))
    return ("literal", naive_dice.copies(number, one), f"{number if number > 1 else ''}d{sides}")


def call(function, *arguments):
    return ("call", function, *arguments)


def binary(sign, left, right):
    return ("binary", sign, left, right)


@dataclass
class Scope:
    #: Each name that may be read, to its type. A call's result has its procedure's name, and a
    #: roll that is only ever compared has "compared".
    names: dict = field(default_factory=dict)
    may_roll: bool = False
    #: Whether it may hold an operation that can fail.
    may_fail: bool = False

    def including(self, **names):
        return replace(self, names=self.names | names)

    def of_type(self, *types):
        return [name for name, found in self.names.items() if found in types]
