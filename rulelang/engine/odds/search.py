"""Finds rolls that lead to a result or a failure, with paths in place of weights."""

from fractions import Fraction
from typing import Any

from rulelang.dice.sums import Weights
from rulelang.dice.values import Dice
from rulelang.engine.odds.query import Query
from rulelang.engine.odds.tables import Share


class Path:
    """Stands in for a weight, and holds one series of results that leads to the situation."""

    __slots__ = ("parts",)

    def __init__(self, *parts: Any) -> None:
        #: Two paths, or one result.
        self.parts = parts

    def __mul__(self, later: "Path | int") -> "Path":
        return Path(self, later) if isinstance(later, Path) else self

    def __rmul__(self, one: int) -> "Path":
        return self

    def __add__(self, other: "Path | int") -> "Path":
        return self

    __radd__ = __add__


def results_along(path: Path | int) -> list[Any]:
    found, pending = [], [path]
    while pending:
        if isinstance(step := pending.pop(), Path):
            if len(step.parts) == 1:
                found.append(step.parts[0])
            else:
                pending += reversed(step.parts)
    return found


class Search(Query):
    """Runs the same code as a `Query`, to find rolls that give a result or a failure."""

    failure: Path | int = 1

    def failed_after(self, path: Path | int) -> None:
        self.failure = path * self.failure

    def roll(self, dice: Dice) -> Weights:
        return _as_paths(super().roll(dice))

    def rolls(self, pool: Dice) -> Weights:
        return _as_paths(super().rolls(pool))

    def chance(self, chance: int | Fraction) -> Weights:
        return _as_paths(super().chance(chance))

    def weights_of(self, share: Share) -> Weights:
        return Weights(list(share[0].items()), 1)


def _as_paths(found: Weights) -> Weights:
    outcomes: list[Any] = [(value, Path(value)) for value, _ in found[0]]
    return Weights(outcomes, 1)
