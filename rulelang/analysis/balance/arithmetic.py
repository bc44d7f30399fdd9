"""Which way a question is worked out: in fractions, in floats, or by rolling."""

from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto
from typing import TypeVar

from rulelang.diagnostics import LimitError
from rulelang.engine.fight.result import Fight
from rulelang.limits import Limits, Meter, is_too_large

T = TypeVar("T")
#: Up to this much work, fractions are as quick as floats, and they leave no digit in doubt.
_SMALL = 1_000_000


class Arithmetic(Enum):
    #: Fractions, or a `LimitError`.
    EXACT = auto()
    #: Fractions within the limits, and floats with a proven bound past them.
    FRACTIONS_FIRST = auto()
    #: Whichever of those two is quicker.
    QUICKEST = auto()
    #: As `QUICKEST`, and a simulation if both are too large.
    ANY = auto()
    #: Floats alone, for figures that are compared and never shown.
    FLOATS = auto()


class Budget:
    """One case's work. Each method has its own, so that one that fails leaves the next some."""

    def __init__(self, limits: Limits, share: int | None = None) -> None:
        """`share` is this case's part of all that its sweep may spend."""
        self.exact, self.inexact = Meter(limits), Meter(limits)
        #: What a simulation that nobody asked for aims to stay within.
        self.rolling = min(limits.work // 2, share or limits.work)
        #: What the answer pays for the memory that it holds.
        self.kept = 0


class FightSolver:
    """One fight, in fractions and in floats. Each is worked out only if it is needed."""

    def __init__(self, arithmetic: Arithmetic, solve: Callable[..., Fight], budget: Budget) -> None:
        """`solve` is `Pipeline.fight`, with all but `exact` and `meter` given."""
        self._arithmetic, self._solve, self._budget = arithmetic, solve, budget
        self._exact: Fight | None = None
        self._floats: Fight | LimitError | None = None
        self._is_exact_slow = False

    def solve(self) -> Fight:
        """The fight to take the mean and the endings from.

        Floats give up early on what is too large, and forecast the work that fractions would take.
        """
        arithmetic, meter = self._arithmetic, self._budget.exact
        if arithmetic is Arithmetic.EXACT:
            return self._in_fractions(meter)
        if arithmetic is Arithmetic.FLOATS:
            return self._in_floats()
        try:
            # It is paid for only if it is used, so that the fractions still have all of the limit.
            trial = Meter(meter.limits)
            with trial.capped(min(_SMALL, meter.left)):  # a tactic goes on spending from it
                self._in_fractions(trial).meter = meter
            meter.charge(trial.spent)
        except LimitError as error:
            if not is_too_large(error):
                raise
            self._budget.inexact.charge(trial.spent // 2)
        if self._exact:
            return self._exact
        try:
            floats = self._in_floats()
        except LimitError as error:
            if arithmetic is Arithmetic.ANY or not is_too_large(error):
                raise
            return self._in_fractions(meter)  # a forecast may be wrong, and nothing else is left
        if arithmetic is Arithmetic.FRACTIONS_FIRST and floats.exact_work <= meter.left:
            with suppress(LimitError):
                return self._in_fractions(meter)
        return floats

    def read(self, reading: Callable[[Fight], T]) -> T:
        """A round-by-round figure, whose fractions can be long even where the mean's are short."""
        if not self._exact:
            return reading(self._in_floats())
        if self._arithmetic is Arithmetic.EXACT:
            return reading(self._exact)
        is_patient, meter = self._arithmetic is Arithmetic.FRACTIONS_FIRST, self._budget.exact
        if is_patient or not self._is_exact_slow:
            with suppress(LimitError), meter.capped(meter.left if is_patient else _SMALL):
                return reading(self._exact)
        self._is_exact_slow = True
        return reading(self._in_floats())

    def _in_fractions(self, meter: Meter) -> Fight:
        self._exact = self._solve(meter=meter)
        return self._exact

    def _in_floats(self) -> Fight:
        if self._floats is None:
            try:
                self._floats = self._solve(exact=False, meter=self._budget.inexact)
            except LimitError as error:
                self._floats = error
        if isinstance(self._floats, LimitError):
            raise self._floats
        return self._floats
