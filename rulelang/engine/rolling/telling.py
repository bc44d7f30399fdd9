"""The driver that explains a run: it rolls as `Run` does, and keeps what each statement did."""

import random
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from rulelang.check.checked import Const, Constant, Expr, Note, Op, Var
from rulelang.dice.values import Dice
from rulelang.engine.rolling.run import Run
from rulelang.limits import Limits

#: No one reads more, and a loop could make millions.
MOST_EVENTS = 5_000
_MOST_READS = 8


class Told(NamedTuple):
    note: Note
    #: What `shown_reads` lists, and then what the sort of note needs.
    values: tuple[Any, ...]
    faces: tuple[str, ...]


def shown_reads(note: Note) -> list[tuple[str, Expr]]:
    """The named values in a statement's formula. None of them can fail to be read."""
    found: dict[str, Expr] = {}
    pending = list(reversed(note.reads))
    while pending and len(found) < _MOST_READS:
        expr = pending.pop()
        if label := _label(expr):
            found.setdefault(label, expr)
        elif isinstance(expr, Op):
            pending += reversed(expr.args)
    return list(found.items())


def _label(expr: Expr) -> str:
    if isinstance(expr, Var | Constant):
        return expr.name
    if isinstance(expr, Op) and expr.name == "field" and _label(expr.args[0]):
        return expr.span.brief
    if isinstance(expr, Op) and expr.name == "member_item" and _label(expr.args[0]):
        # A comprehension's own values have no name, and don't exist outside it.
        match expr.args[1]:
            case Op(name="same", args=(member,)) if isinstance(member, Const) or _label(member):
                return expr.span.brief
    return ""


class Teller(Run):
    __slots__ = ("_events", "_held", "is_cut_short", "shown", "told")

    def __init__(self, limits: Limits, rng: random.Random | None) -> None:
        super().__init__(limits, rng)
        self.shown: list[str] = []
        self.told: list[Told] = []
        self.is_cut_short = False
        self._events = 0
        self._held: tuple[Any, ...] = ()

    def tell(self, note: Note | None, values: tuple[Any, ...]) -> None:
        if note is None:
            self._held = values
            return
        self._events += 1 + len(note.members)
        if self._events <= MOST_EVENTS or not self.told:
            self.told.append(Told(note, self._held + values, tuple(self.shown)))
        else:
            self.is_cut_short = True
        self._held = ()
        self.shown.clear()


class Replay(Teller):
    """Explains a run whose results are known."""

    __slots__ = ("_results",)

    def __init__(self, limits: Limits, results: Iterable[Any]) -> None:
        super().__init__(limits, None)
        self._results: Iterator[Any] = iter(results)

    def roll(self, dice: Dice) -> Any:
        return next(self._results)

    def rolls(self, pool: Dice) -> Any:
        return next(self._results)

    def chance(self, chance: int | Fraction) -> Any:
        return next(self._results)
