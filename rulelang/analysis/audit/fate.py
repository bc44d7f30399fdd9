"""How a fight goes for the defender, and which of two fights is the better."""

from math import inf, isclose
from typing import Any, NamedTuple

from rulelang.analysis.balance.figures import Figure

#: Floats that are this close may stand for equal fractions.
_DOUBT = 1e-8


class Fate(NamedTuple):
    falls: Figure
    rounds: Figure
    never: Figure

    def compared(self, other: "Fate") -> int:
        """1 if this is the better for the defender, -1 if it is the worse, and otherwise 0."""
        return -_sign(self.falls, other.falls) or _sign(self.rounds, other.rounds)

    def beside(self, other: "Fate") -> tuple[str, Figure, Figure, float]:
        """The measure that tells them apart, each one's figure, and how far apart they are."""
        by_chance = _sign(self.falls, other.falls)
        ours, theirs = (fate.falls if by_chance else fate.rounds for fate in (self, other))
        low, high = sorted(map(number_of, (ours, theirs)))
        gap = 1 - float(low / high) if 0 < high != inf else 1
        return "chance to fall" if by_chance else "mean rounds", ours, theirs, gap


def number_of(figure: Figure) -> Any:
    return inf if isinstance(figure.value, str) else figure.value


def _sign(first: Figure, second: Figure) -> int:
    a, b = number_of(first), number_of(second)
    if (first.error or second.error) and isclose(a, b, rel_tol=_DOUBT, abs_tol=_DOUBT):
        return 0
    return int(a > b) - int(a < b)
