"""Rolls and decisions whose results the caller has fixed."""

from collections.abc import Sequence
from typing import Any

from rulelang.diagnostics import Fault
from rulelang.dice import weights
from rulelang.engine.values import brief
from rulelang.limits import Meter
from rulelang.names import shorten
from rulelang.program.decisions import CHOSEN
from rulelang.program.nodes import Op


class FixedRollFault(Fault):
    """The fixed result is at fault, and not the rules."""

    def __init__(self, name: str, message: str, hint: str) -> None:
        super().__init__("bad-fixed-roll", message, hint)
        self.name = name


class LooselyFixed(dict[str, Any]):
    """Fixed rolls, as `rolled` takes them, whose series may have results left over."""


class FixedRoll:
    """The next result of a fixed roll. It is part of a run's state, as a value is."""

    __slots__ = ("is_missed", "is_strict", "length", "name", "next", "readings", "roll", "taken")

    def __init__(self, name: str, roll: Op, readings: Sequence[Any], length: int) -> None:
        self.name, self.roll = name, roll
        #: The result, and then what it may mean instead. There is none once a series has run out.
        self.readings = readings
        #: How many results there are from this one on.
        self.length = length
        #: Whether it is an error to leave some of them unused.
        self.is_strict = length > 1
        self.next = self
        #: For a decision, whether it has been reached where this isn't one of the options.
        self.is_missed = False
        #: What it has stood for, by the dice or chance that it was checked against.
        self.taken: dict[Any, Any] = {}

    @property
    def reached(self) -> int:
        """The most results, from this one on, that any run has used."""
        fixed, count = self, 0
        while count < self.length and fixed.taken:
            fixed, count = fixed.next, count + 1
        return count


def fix_results(name: str, roll: Op, results: Sequence[Sequence[Any]]) -> FixedRoll:
    """One result stands for every pass. Several give one a pass."""
    if roll.name == "rolls":
        results = [[tuple(sorted(faces, reverse=True)) for faces in each] for each in results]
    if len(results) == 1:
        return FixedRoll(name, roll, results[0], 1)
    first = FixedRoll(name, roll, (), 0)
    for readings in reversed(results):
        first, following = FixedRoll(name, roll, readings, first.length + 1), first
        first.next = following
    return first


def surplus(fixed: FixedRoll) -> Fault | None:
    """A roll that is never reached is ignored, but one that is mustn't lose some of its results."""
    if (reached := fixed.reached) in (0, fixed.length):
        return None
    verb = "chosen" if fixed.roll.name == "decide" else "rolled"
    hint = f"Give one result for each time that it is {verb}. A fight starts them again each round."
    if fixed.roll.name == "roll" and fixed.roll.type.is_numeric:
        hint += " A result is the total of the dice, such as 11 for a 5 and a 6."
    return Fault(
        "too-many-results",
        f"`{fixed.name.removeprefix(CHOSEN)}` has {fixed.length:,} fixed results, but it is "
        f"{verb} at most {'once' if reached == 1 else f'{reached:,} times'}.",
        hint,
    )


def _run_out(fixed: FixedRoll, verb: str) -> Fault:
    name = fixed.name.removeprefix(CHOSEN)
    return FixedRollFault(
        fixed.name,
        f"`{name}` is {verb} more often than there are fixed results for it.",
        "Give one result for each pass, joined by `then`, or a single result for them all.",
    )


def take_chosen(m: Meter, fixed: FixedRoll, options: Sequence[Any], usual: Any) -> Any:
    if not fixed.readings:
        raise _run_out(fixed, "chosen")
    m.spend(1 if type(options) is range else len(options))
    value = fixed.taken[None] = fixed.readings[0]
    if value in options:
        return value
    fixed.is_missed = True
    return usual


def not_offered(fixed_rolls: Sequence[FixedRoll]) -> tuple[str, ...]:
    """After a question, the fixed decisions for which `usually` sometimes had to hold."""
    found = []
    for fixed in fixed_rolls:
        for _ in range(fixed.length):
            found += [fixed.name.removeprefix(CHOSEN)] * fixed.is_missed
            fixed = fixed.next
    return tuple(dict.fromkeys(found))


def take_fixed(m: Meter, fixed: FixedRoll, operand: Any) -> Any:
    if operand in fixed.taken:
        return fixed.taken[operand]
    if not fixed.readings:
        raise _run_out(fixed, "rolled")
    m.spend(20)
    how, value = fixed.roll.name, fixed.readings[0]
    if how == "chance":
        source, possible = f"A chance of {operand}", operand != (0 if value else 1)
    else:
        can_give = weights.can_show if how == "rolls" else weights.can_total
        source, possible = f"`{shorten(str(operand))}`", can_give(m, operand, value)
        # With a flat bonus the result is a total, and not what the dice show.
        if not (possible or operand.bonus) and len(fixed.readings) > 1:
            value = fixed.readings[1]
            possible = can_give(m, operand, value)
    if not possible:
        hint = "Fix a result that the dice can give."
        if how == "rolls":
            hint = "Fix one result for each die."
        elif how == "roll" and operand.bonus and operand.terms:
            hint = "The fixed result is the whole total, with the flat bonus counted in."
        elif how == "roll" and operand.sides:
            hint = f"Fix a result from 1 to {operand.sides}."
        shown = brief(value, fixed.roll.type)
        raise FixedRollFault(
            fixed.name,
            f"{source} can't give {shown}, the result fixed for `{fixed.name}`.",
            hint,
        )
    fixed.taken[operand] = value
    return value


def refuse_surplus(fixed_rolls: Sequence[FixedRoll]) -> None:
    """After a question that has followed every way that the dice can fall."""
    for fixed in fixed_rolls:
        if fixed.is_strict and (fault := surplus(fixed)):
            raise fault.at(fixed.roll.span)


def has_unused_results(fixed_rolls: Sequence[FixedRoll]) -> bool:
    return any(fixed.reached < fixed.length for fixed in fixed_rolls if fixed.is_strict)
