"""Exact odds, as callers get them."""

import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import accumulate
from typing import Any

from rulelang.diagnostics import Fault, RuleError, Span
from rulelang.dice.sums import exact_mean
from rulelang.engine.values import exporter
from rulelang.limits import Limits, OverLimit
from rulelang.names import name_key
from rulelang.program.types import Type

if sys.version_info >= (3, 12):
    from math import sumprod
else:
    from operator import mul

    def sumprod(left: Iterable[int], right: Iterable[int]) -> Any:
        return sum(map(mul, left, right))


Number = int | Fraction
_NUMBERS = (int, Fraction)
_USUAL = Limits()


class Distribution(Mapping[Any, Fraction]):
    """Each possible value, in order, to its chance. Any other value has the chance 0."""

    __slots__ = ("_is_sorted", "_is_whole", "_limits", "_weights", "total")

    def __init__(
        self,
        weights: dict[Any, int],
        total: int,
        convert: Callable[[Any], Any] | None = None,
        limits: Limits = _USUAL,
        is_whole: bool = False,
    ) -> None:
        """`convert` turns the engine's values, which sort as they should, into the caller's."""
        self._weights, self.total = weights, total
        self._limits, self._is_whole, self._is_sorted = limits, is_whole, False
        if convert:
            self._weights, self._is_sorted = {}, True
            for value in sorted(weights):
                key = convert(value)
                self._weights[key] = self._weights.get(key, 0) + weights[value]

    @property
    def weights(self) -> dict[Any, int]:
        """Each value's chance, times `total`. A mean needs no order, so it is sorted only now."""
        if not self._is_sorted:
            weights = self._weights
            if (values := sorted(weights)) != list(weights):
                self._weights = {value: weights[value] for value in values}
            self._is_sorted = True
        return self._weights

    def __getitem__(self, value: Any) -> Fraction:
        return Fraction(self._weights.get(value, 0), self.total)

    def __contains__(self, value: object) -> bool:
        return value in self._weights

    def get(self, value: Any, default: Any = None) -> Any:
        return self[value] if value in self._weights else default

    def __iter__(self) -> Iterator[Any]:
        return iter(self.weights)

    def __len__(self) -> int:
        return len(self._weights)

    def __repr__(self) -> str:
        return f"<Distribution of {len(self)} values>"

    @property
    def is_numeric(self) -> bool:
        """A flag counts, as 1 for yes."""
        return isinstance(next(iter(self.weights)), _NUMBERS)

    @property
    def mean(self) -> Fraction:
        if self._is_whole:
            weights = self._weights
            return Fraction(sumprod(weights, weights.values()), self.total)
        return self._mean_of(self._numbers())

    @property
    def variance(self) -> Fraction:
        return self._mean_of([value * value for value in self._numbers()]) - self.mean**2

    @property
    def spread(self) -> float:
        """The standard deviation, which is seldom a fraction."""
        top, bottom = self.variance.as_integer_ratio()
        return float((Decimal(top) / Decimal(bottom)).sqrt())

    @property
    def median(self) -> Any:
        return self.percentile(50)

    def percentile(self, percent: Number) -> Any:
        """The first value with at least this share of the results at or below it."""
        wanted, running = share_of(percent) * self.total, accumulate(self.weights.values())
        return next(value for value, upto in zip(self, running, strict=True) if upto >= wanted)

    def at_least(self, least: Number) -> Fraction:
        return Fraction(sum(self.weights[v] for v in self._numbers() if v >= least), self.total)

    def at_most(self, most: Number) -> Fraction:
        return Fraction(sum(self.weights[v] for v in self._numbers() if v <= most), self.total)

    def _numbers(self) -> Any:
        if not self.is_numeric:
            raise Fault(
                "not-numeric", "These results aren't numbers, so they have only chances."
            ).at(None)
        return self.weights

    def _mean_of(self, values: Collection[Any]) -> Fraction:
        try:
            return exact_mean(values, self.weights.values(), self.total, self._limits)
        except OverLimit as fault:
            raise fault.at(None) from None


class Answer:
    """What odds and fights have in common."""

    #: The chance of `when`. Every other figure takes it as given.
    chance: Any = Fraction(1)
    #: Under `most` or `least`, how to play.
    tactic: Any = None
    #: The names in `chosen` whose value wasn't always offered, so that `usually` had to hold.
    not_offered: tuple[str, ...] = ()


class Odds(Answer, Mapping[str, Distribution]):
    """Each output or track that was asked for, to its distribution."""

    _joint: Distribution | None = None

    def __init__(
        self, types: Mapping[str, Type], table: dict[Any, int], total: int, limits: Limits = _USUAL
    ) -> None:
        """The table's keys are rows of engine values, or with one type, the values alone."""
        self.types = types
        self._table, self._total, self._limits = table, total, limits
        self._found: dict[str, Distribution] = {}

    @classmethod
    def given(
        cls,
        types: Mapping[str, Type],
        table: dict[Any, int],
        total: int,
        limits: Limits,
        span: Span,
    ) -> "Odds":
        """Each row of the table has one more value, last: whether the condition holds."""
        rows = table.items() if types else (((row,), weight) for row, weight in table.items())
        kept = {row[0] if len(row) == 2 else row[:-1]: w for row, w in rows if row[-1]}
        if not kept:
            raise never_holds(span)
        odds = cls(types, kept, sum(kept.values()), limits)
        odds.chance = Fraction(odds._total, total)
        return odds

    def __getitem__(self, name: str) -> Distribution:
        if name in self._found:
            return self._found[name]
        types, weights = self.types, self._table
        key = name if name in types else name_key(name)
        is_whole = types[key].form == "whole"
        if len(types) > 1:
            position, weights = list(types).index(key), {}
            for row, weight in self._table.items():
                value = row[position]
                weights[value] = weights.get(value, 0) + weight
        convert = None if is_whole else exporter(types[key])
        self._found[name] = made = Distribution(
            weights, self._total, convert, self._limits, is_whole
        )
        return made

    def __iter__(self) -> Iterator[str]:
        return iter(self.types)

    def __len__(self) -> int:
        return len(self.types)

    def __repr__(self) -> str:
        return f"<Odds of {', '.join(self.types)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        extras = {name: value for name, value in vars(self).items() if hasattr(Answer, name)}
        return _unpickled, (dict(self), self.joint), extras

    @property
    def joint(self) -> Distribution:
        """The chance of each combination of values, as a tuple in the order asked for."""
        if self._joint is None:
            converts, table = list(map(exporter, self.types.values())), self._table
            if len(converts) == 1:
                table = {(value,): weight for value, weight in table.items()}
            convert = _row_exporter(converts) if any(converts) else None
            self._joint = Distribution(table, self._total, convert)
        return self._joint


def never_holds(span: Span) -> RuleError:
    hint = "Loosen it, or change the inputs."
    return Fault("never-holds", "The `when` condition never holds.", hint).at(span)


def share_of(percent: Number) -> Fraction:
    if not 0 <= percent <= 100:
        raise Fault("bad-percentile", "A percentile runs from 0 to 100.").at(None)
    return Fraction(percent) / 100


def _row_exporter(converts: Sequence[Callable[[Any], Any] | None]) -> Callable[[Any], Any]:
    return lambda row: tuple(
        f(value) if f else value for f, value in zip(converts, row, strict=True)
    )


def _unpickled(found: dict[str, Distribution], joint: Distribution) -> Odds:
    """Types hold their files' text, so a pickle has the finished distributions instead."""
    odds = Odds(dict.fromkeys(found, Type("nothing")), {}, joint.total)
    odds._found, odds._joint = found, joint
    return odds
