"""The operators and functions, as plain Python."""

import math
import operator
from fractions import Fraction

from generated import naive_dice
from generated.naive_dice import Failure, TooBig


def unless(is_wrong, value):
    if is_wrong:
        raise Failure
    return value


def index_of(items, position):
    return unless(not 1 <= position <= len(items), position - 1)


def swapped(items, index, value):
    return (*items[:index], value, *items[index + 1 :])


def _without(items, value):
    found = list(items)
    if value in found:
        found.remove(value)
    return tuple(found)


def _extreme(pick):
    return lambda *values: pick(values if values[1:] else unless(not values[0], values[0]))


def whole_range(low, high):
    if high - low > 40:
        raise TooBig
    return tuple(range(low, high + 1))


OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: Fraction(a) / unless(b == 0, b),
    "==": operator.eq,
    "is": operator.eq,
    "!=": operator.ne,
    "is not": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": lambda item, items: item in items,
    "not in": lambda item, items: item not in items,
    "to": whole_range,
}
FUNCTIONS = naive_dice.FUNCTIONS | {
    "round_down": math.floor,
    "round_up": math.ceil,
    "round_nearest": lambda x: math.floor(x + Fraction(1, 2)),
    "abs": abs,
    "mod": lambda x, by: x - by * math.floor(OPERATORS["/"](x, by)),
    "clamp": lambda x, low, high: unless(low > high, max(low, min(x, high))),
    "min": _extreme(min),
    "max": _extreme(max),
    "sum": sum,
    "length": len,
    "count": lambda flags: len([flag for flag in flags if flag]),
    "any": any,
    "all": all,
    "highest": lambda items, n: tuple(sorted(items, reverse=True)[: unless(n < 0, n)]),
    "lowest": lambda items, n: tuple(sorted(items)[: unless(n < 0, n)]),
    "replace": lambda items, at, value: swapped(items, index_of(items, at), value),
    "without": _without,
    "rank": lambda member: member + 1,
}
