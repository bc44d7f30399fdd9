"""Rolls whose results the caller has fixed."""

from collections.abc import Sequence
from typing import Any

from rulelang.check.types import Type
from rulelang.diagnostics import Fault
from rulelang.dice import weights
from rulelang.engine.values import brief
from rulelang.limits import Meter
from rulelang.names import shorten


class PinFault(Fault):
    """The fixed result is at fault, and not the rules."""

    def __init__(self, name: str, message: str, hint: str) -> None:
        super().__init__("bad-fixed-roll", message, hint)
        self.name = name


class Pin:
    """The next result of a fixed roll. It is part of a run's state, like a track."""

    __slots__ = ("how", "name", "next", "possible_with", "type", "value")

    def __init__(self, name: str, how: str, found: Type, value: Any) -> None:
        self.name, self.how, self.type = name, how, found
        #: None once a series of results has run out.
        self.value = value
        self.next = self
        #: The dice, or chances, that it has been checked against.
        self.possible_with: set[Any] = set()

    @property
    def was_reached(self) -> bool:
        return bool(self.possible_with)


def pin_results(name: str, how: str, found: Type, results: Sequence[Any]) -> Pin:
    """One result stands for every pass. Several give one a pass."""
    if how == "rolls":
        results = [tuple(sorted(result, reverse=True)) for result in results]
    chain = [Pin(name, how, found, result) for result in results]
    if len(chain) > 1:
        for pin, following in zip(chain, [*chain[1:], Pin(name, how, found, None)], strict=True):
            pin.next = following
    return chain[0]


def pinned(m: Meter, pin: Pin, operand: Any) -> Any:
    value = pin.value
    if operand in pin.possible_with:
        return value
    if value is None:
        raise PinFault(
            pin.name,
            f"`{pin.name}` is rolled more often than there are fixed results for it.",
            "Give one result for each pass, joined by `then`, or a single result for them all.",
        )
    m.spend(20)
    if pin.how == "chance":
        source, possible = f"A chance of {operand}", operand != (0 if value else 1)
    else:
        can_give = weights.can_show if pin.how == "rolls" else weights.can_total
        source, possible = f"`{shorten(str(operand))}`", can_give(m, operand, value)
    if not possible:
        hint = "Fix a result that the dice can give."
        if pin.how == "rolls":
            hint = "Fix one result for each die."
        elif pin.how == "roll" and operand.bonus and operand.terms:
            hint = "The fixed result is the whole total, with the flat bonus counted in."
        elif pin.how == "roll" and operand.sides:
            hint = f"Fix a result from 1 to {operand.sides}."
        raise PinFault(
            pin.name,
            f"{source} can't give {brief(value, pin.type)}, the result fixed for `{pin.name}`.",
            hint,
        )
    pin.possible_with.add(operand)
    return value
