"""Makes a `Fight` from what any solver in floats found."""

from fractions import Fraction
from itertools import count
from math import fsum
from operator import itemgetter
from typing import NamedTuple

from rulelang.engine.fight.conclusion import conclude
from rulelang.engine.fight.model import Model
from rulelang.engine.fight.result import (
    MOST_ERROR,
    ROUNDING,
    Fight,
    Figure,
    Method,
    Solution,
    Undecided,
)
from rulelang.engine.odds.query import Query
from rulelang.limits import Meter


def float_fight(
    model: Model, query: Query, method: Method, found: Solution, rounds: int, is_unbounded: bool
) -> Fight:
    """`is_unbounded` says that it is plain that no round is the last."""
    error, unit = min(MOST_ERROR, found.error * (MOST_ERROR / model.most_error)), 1.0
    # Sharing out what is unaccounted for makes a certain ending exactly 1.
    whole, is_unbounded = fsum([*found.endings, found.never]), is_unbounded or found.never > 0
    if model.is_filtered:
        whole, unit, is_unbounded = 1.0, fsum(found.endings[: model.counted]), False
    chances, never = [chance / whole for chance in found.endings], found.never / whole
    timeline = _Timeline(model.labels, found, error, unit, is_unbounded)
    fight = conclude(
        model, method, found.mean, chances, never, timeline, found.finals, rounds, query
    )
    fight.error = error
    if found.ruled_out:
        fight.ruled_out = {label for n, label in enumerate(model.labels) if n in found.ruled_out}
    return fight


class _Timeline(NamedTuple):
    labels: list[str]
    found: Solution
    #: As a share of `unit`, the chance of the fights that count.
    error: float
    unit: float
    #: Whether it is plain that no round is the last.
    is_unbounded: bool

    def ends_on(self, meter: Meter, rounds: int, ending: str | None) -> dict[int, float]:
        rows = self._rows(meter, rounds)
        chances = map(fsum if ending is None else itemgetter(self.labels.index(ending)), rows)
        return dict(filter(itemgetter(1), enumerate(chances, 1)))

    def unfinished(self, meter: Meter, rounds: int) -> float:
        return max(0.0, 1 - fsum(map(fsum, self._rows(meter, rounds))))

    def reaches(self, meter: Meter, share: Fraction, ever: Figure, guess: int) -> int | None:
        error = self.error * self.unit
        if (share == 1 and self.is_unbounded) or share > ever + 2 * error:
            return None
        if 0 < share < ever - 2 * error:
            wanted, over = float(share), 0.0
            for number in count(1):
                if not self._has(meter, number, 16):
                    break
                over += fsum(self.found.ended[number - 1][: len(self.labels)])
                doubt = error + 2 * (number + 1) * ROUNDING * self.unit
                if over - doubt > wanted:
                    return number
                if over + doubt >= wanted:
                    break
        raise Undecided

    def _rows(self, meter: Meter, rounds: int) -> list[list[float]]:
        self._has(meter, rounds)
        rows, width = self.found.ended[:rounds], len(self.labels)
        return rows if width == len(self.found.endings) else [row[:width] for row in rows]

    def _has(self, meter: Meter, rounds: int, ahead: int = 0) -> bool:
        """Works out so many rounds, unless the fight is over sooner. It may go a little `ahead`."""
        ended, more = self.found.ended, self.found.more
        while len(ended) < rounds and more and (rows := more(meter, rounds + ahead - len(ended))):
            ended += rows
        return len(ended) >= rounds
