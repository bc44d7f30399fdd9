"""Rolls ahead of a solver, to see early that a fight is too large for it."""

import random
from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from math import log

from rulelang.diagnostics import Fault
from rulelang.engine.fight.chain import watch_for_runaway
from rulelang.engine.fight.model import Model, State
from rulelang.engine.resolve.run import Run
from rulelang.limits import Meter, OverLimit

#: It stops after so many rounds in a row that lead no further, or after so much work.
_PATIENCE, _MOST_WORK = 2000, 2_000_000
#: A solver is judged once it has spent this share of all that it may.
_TRIAL = 1 / 20
#: A place counts once it has come so far, unless the work grows by this power of its distance.
_LEAST_DISTANCE, _STALLED = 30, 3.5


class Scout:
    def __init__(self, model: Model, meter: Meter) -> None:
        self._model, self._meter, self._start = model, meter, model.places(model.start)
        self._last: tuple[int, list[int]] | None = None

    @cached_property
    def reach(self) -> list[int]:
        """How far each place can get from its start, at least. It fails if one runs away.

        It rolls round after round, and keeps those that lead further without ending the fight.
        """
        model, meter = self._model, self._meter
        run, state, tries = Run(meter.limits, random.Random(0)), model.start, 0
        best = self._distances([state])
        # A failure is the solver's to explain.
        with suppress(Fault), meter.capped(min(_MOST_WORK, meter.left // 8)):
            step, ending = model.step(run), model.ending(run)
            while (tries := tries + 1) < _PATIENCE and max(best, default=0) < 2 * model.horizon:
                found = self._distances([after := step(state)])
                if sum(found) > sum(best) and not ending(after):
                    state, best, tries = after, found, 0
                run.start_again(meter)
                meter.spend(30 + 6 * len(found))
        watch_for_runaway(model, state)
        return best

    def judge(self, spent: int, left: int, furthest: Iterable[State]) -> None:
        """Gives up if the work, as it has been growing with the distance covered, won't get there.

        A solver calls it now and then, with the states that it has come to last.
        """
        now, last = self._distances(furthest), self._last
        self._last = spent, now
        if not last or spent < _TRIAL * (spent + left):
            return
        for before, covered, whole in zip(last[1], now, self.reach, strict=True):
            if _LEAST_DISTANCE <= before < covered < whole / 1.5:
                power = log(spent / last[0]) / log(covered / before)
                more = power * (log(whole) - log(covered))
                if power < _STALLED and more > log(1.2 * (spent + left) / spent):
                    raise OverLimit(self._meter.limits, "work")

    def _distances(self, states: Iterable[State]) -> list[int]:
        """For each place, the greatest from its start. Only numbers have any."""
        columns = zip(self._start, *map(self._model.places, states), strict=True)
        return [
            max(int(abs(value - first)) for value in values)
            if type(first) in (int, Fraction)
            else 0
            for first, *values in columns
        ]
