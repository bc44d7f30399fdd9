"""The driver that explains a run: it rolls as `Run` does, and keeps what each statement did."""

import random
from collections import deque
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple

from rulelang.dice.values import Dice, Tray
from rulelang.engine.resolve.run import Run
from rulelang.limits import Limits
from rulelang.program.decisions import Decision
from rulelang.program.nodes import Note

#: No one reads more, and a loop could make millions.
MOST_EVENTS = 5_000


class Told(NamedTuple):
    note: Note
    #: What `shown_reads` lists, and then what the sort of note needs.
    values: tuple[Any, ...]
    faces: tuple[str, ...]


class Picked(NamedTuple):
    """Among a run's results, a decision that wasn't left to `usually`."""

    value: Any


class Tracer(Run):
    __slots__ = ("_events", "_held", "is_cut_short", "rolling", "shown", "told")
    #: The roll that is being made.
    rolling: Note

    def __init__(self, limits: Limits, rng: random.Random | None) -> None:
        super().__init__(limits, rng)
        self.shown: Tray = Tray()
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


class Replay(Tracer):
    """Explains a run whose results are known."""

    __slots__ = ("_results",)

    def __init__(self, limits: Limits, results: Iterable[Any]) -> None:
        super().__init__(limits, None)
        self._results = deque(results)

    def roll(self, dice: Dice) -> Any:
        return self._next()

    def rolls(self, pool: Dice) -> Any:
        return self._next()

    def chance(self, chance: int | Fraction) -> Any:
        return self._next()

    def choose(self, decision: Decision, options: tuple[Any, ...], usual: Any) -> Any:
        return self._next().value if self._results and type(self._results[0]) is Picked else usual

    def _next(self) -> Any:
        if not self._results:
            raise StopIteration
        return self._results.popleft()
