"""The functions that compiled rules call. A failure here is located by `module.locate`."""

from collections.abc import Callable, Collection, Iterable, Sequence
from fractions import Fraction
from itertools import islice
from typing import Any, NoReturn

from attrs import field, frozen

from rulelang.diagnostics import Fault, Refusal
from rulelang.dice import building
from rulelang.dice.values import Dice
from rulelang.engine.values import Entry, brief, bulk
from rulelang.limits import Limits, Meter, OverLimit
from rulelang.names import shorten
from rulelang.program.nodes import Slot
from rulelang.program.types import Type, list_of

Number = int | Fraction
Items = tuple[Any, ...]


def digit_guards(limits: Limits) -> dict[str, Callable[[Any], Any]]:
    high = 10**limits.digits
    low = -high

    def fit(whole: int) -> int:
        if low < whole < high:
            return whole
        raise OverLimit(limits, "digits")

    def fit_number(number: Number) -> Number:
        top, bottom = number.as_integer_ratio()
        if low < top < high and bottom < high:
            return top if bottom == 1 else number
        raise OverLimit(limits, "digits")

    return {"fit": fit, "fit_number": fit_number}


# Numbers


def nonzero(divisor: Number) -> Number:
    if not divisor:
        raise Fault("division-by-zero", "This divides by zero.", "Test for zero first, with `if`.")
    return divisor


def clamp(value: Any, low: Any, high: Any) -> Any:
    if low > high:
        raise Fault(
            "backward-clamp",
            "The low end of this `clamp` is above its high end.",
            "It is written `clamp(x, low, high)`. If the ends can cross, use `min` and `max`.",
        )
    return low if value < low else high if value > high else value


def bounded(value: Any, low: Number | None, high: Number | None, slot: Slot) -> Any:
    numbers = [value]
    while numbers and isinstance(numbers[0], tuple):
        numbers = [item for inner in numbers for item in inner]
    for number in numbers:
        if (low is not None and number < low) or (high is not None and number > high):
            allowed = f"at most {high}" if low is None else f"from {low} to {high}"
            raise Fault(
                "out-of-bounds",
                f"`{slot.name.spelling}` must be {f'at least {low}' if high is None else allowed}, "
                f"but it is {number}.",
                "Keep it in range with `max`, `min` or `clamp`, or widen its bounds."
                if slot.role in ("output", "value", "track")
                else f"Give a value in range, or widen its bounds on line {slot.name.span.line}.",
            )
    return value


def times(count: int) -> int:
    if count < 0:
        raise Fault(
            "negative-count",
            f"Nothing can be repeated {count} times.",
            "Hold the number at 0 or more, with `max`.",
        )
    return count


def checked_chance(chance: Number) -> Number:
    if not 0 <= chance <= 1:
        raise Fault(
            "impossible-chance",
            f"A chance runs from 0 to 1, which is 100%, but this one is {chance}.",
        )
    return chance


# Lists. `depth` is how many lists deep the values go.


def size(items: Items, depth: int, most: int) -> int:
    """The number of values at any depth. It stops counting once past `most`."""
    if depth == 1:
        return len(items)
    total = 0
    for inner in items:
        total += size(inner, depth - 1, most) or 1
        if total > most:
            break
    return total


def made(m: Meter, items: Items, depth: int) -> Items:
    """Pays for a new list."""
    most = m.limits.list_length
    count = size(items, depth, most)
    if count > most:
        raise OverLimit(m.limits, "list_length")
    m.spend(2 + int(count * (m.item_cost + (depth > 1))))
    return items


def scanned(m: Meter, items: Items, depth: int, cost: int) -> Items:
    """Pays for going through a list, at `cost` quarter units a value."""
    m.spend(1 + size(items, depth, m.limits.list_length) * cost // 4)
    return items


def writable(m: Meter, items: Items) -> None:
    """A list may hold one long text many times, which costs nothing until it is written out."""
    length = bulk(items, m.limits.file_size)
    m.limits.check("file_size", length)
    m.spend(length // 2)


def counted(m: Meter, low: int, high: int, cost: int) -> range:
    """As `scanned`, for `low to high`."""
    if high - low >= m.limits.list_length:
        raise OverLimit(m.limits, "list_length")
    if low <= high:
        m.spend(1 + (high - low + 1) * cost // 4)
    return range(low, high + 1)


def whole_range(m: Meter, low: int, high: int) -> Items:
    cost = 1 + int(m.item_cost * (16 + low.bit_length() // 16))
    return made(m, tuple(counted(m, low, high, cost)), 1)


def collected(m: Meter, items: Iterable[Any], depth: int) -> Items:
    found = made(m, tuple(islice(items, m.limits.list_length + 1)), depth)
    m.spend(int(len(found) * m.item_cost * 8))
    return found


def item(items: Items, position: int) -> Any:
    if not 1 <= position <= len(items):
        count = len(items)
        raise Fault(
            "no-such-position",
            f"There is no position {position} in a list of {count} value{'s' * (count != 1)}.",
            "Positions run from 1 to the list's `length`.",
        )
    return items[position - 1]


def replaced(items: Items, position: int, value: Any) -> Items:
    item(items, position)
    return swapped(items, position - 1, value)


def swapped(items: Items, ordinal: int, value: Any) -> Items:
    changed = list(items)
    changed[ordinal] = value
    return tuple(changed)


def without(items: Items, value: Any) -> Items:
    if value not in items:
        return items
    position = items.index(value)
    return items[:position] + items[position + 1 :]


def selected(items: Items, count: int, highest: bool) -> Items:
    if count < 0:
        raise Fault(
            "negative-count",
            f"You can't pick {count} values.",
            "Hold the number at 0 or more, with `max`.",
        )
    return tuple(sorted(items, reverse=highest)[:count])


def filled(items: Items) -> Items:
    if not items:
        raise Fault(
            "empty-list",
            "An empty list has no smallest or largest value.",
            "Test for it first, as in `if length(xs) > 0 then ... else 0`.",
        )
    return items


def sum_numbers(fit: Callable[[Number], Number], items: Sequence[Number]) -> Number:
    total: Number = 0
    for value in items:
        total = fit(total + value)
    return total


def in_order(m: Meter, falling: bool, *lists: Collection[Any]) -> list[Any]:
    m.spend(10 * sum(map(len, lists)))
    return sorted(set().union(*lists), reverse=falling)


# Dice, entries and decisions


def as_dice(m: Meter, value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(as_dice(m, inner) for inner in value)
    return building.constant(m, value)


def sum_dice(m: Meter, items: Sequence[Dice]) -> Dice:
    total = building.constant(m, 0)
    for dice in items:
        total = building.add(m, total, dice)
    return total


def entry_position(entry: Entry) -> int:
    if entry.position < 0:
        raise Fault(
            "entry-not-in-file",
            f"`{shorten(entry.spelling)}` isn't one of the file's own entries, so it has no place.",
        )
    return entry.position


def distinct(options: Items) -> Items:
    return tuple(dict.fromkeys(options))


def unlisted(low: int, high: int) -> range:
    """Options that nothing goes through one by one, so there may be any number."""
    return range(low, high + 1)


def not_offered(usual: Any, options: Items, found: Type) -> NoReturn:
    if not options:
        raise Fault(
            "no-options",
            "There is nothing to choose from here.",
            "Always offer something, such as doing nothing, or put the line under an `if`.",
        )
    raise Fault(
        "usually-not-offered",
        f"`usually` gives {brief(usual, found)}, which isn't one of the options: "
        f"{brief(options, list_of(found))}.",
        "Hold it among them, with `min`, `max` or `if`.",
    )


def known(value: Any, name: str) -> Any:
    if value is None:
        raise Fault(
            "maybe-unset",
            f"`{name}` isn't set on every path, so this can't be tested.",
            "Guard it with the condition that it depends on, as in `not hit or ...`.",
        )
    return value


def refuse(message: str) -> NoReturn:
    raise Refusal("refused", message)


@frozen
class Failure:
    """Stands for the result of something that was worked out ahead, and failed. All are equal."""

    fault: Fault = field(eq=False)


def fail(failure: Failure) -> NoReturn:
    raise failure.fault
