"""The rows in which a distribution is shown: tables, plots and the workbench all use these."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate, groupby
from math import floor, log10
from typing import Any

from attrs import frozen

from rulelang.analysis.balance.figures import value_label
from rulelang.engine.distributions import Distribution
from rulelang.program.types import Type

#: A tail with a chance of one in this many is one row of a shortened table.
_THIN_TAIL = 20_000
#: A tail of so few rows is no reason to shorten one.
_SHORT_TAIL = 5
#: A longer value that has a part for each member is shown by its unusual parts.
_LONGEST_IN_FULL = 40


@frozen
class Bin:
    values: Sequence[Any]
    #: The labels of its least and greatest values, which are the same unless it is a run.
    low: str
    high: str

    @property
    def label(self) -> str:
        return self.low if self.low == self.high else f"{self.low} to {self.high}"

    def weight(self, odds: Distribution) -> int:
        return sum(odds.weights.get(value, 0) for value in self.values)


def binned(sides: Sequence[tuple[Type, Distribution]], most: int | None) -> tuple[list[Bin], str]:
    """About `most` rows at most, which suit every side; and what a reader must know to read them.

    Too many numbers become runs. Of too many other values, the least likely become one row.
    """
    types = {value: found for found, odds in reversed(sides) for value in odds}
    weights, total = sides[0][1].weights, sides[0][1].total
    if len(sides) > 1:
        weights, total = Counter(), len(sides) << 64
        for _, odds in sides:
            weights.update({v: (weight << 64) // odds.total for v, weight in odds.weights.items()})
    if sides[0][0].is_numeric:
        groups = runs(dict(sorted(weights.items())), total, most, first=0)
        return [Bin(g, *(value_label(v, types[v]) for v in (g[0], g[-1]))) for g in groups], ""
    values, rest = list(weights), []
    if most is not None and len(values) > most:
        values.sort(key=lambda value: -weights[value])
        values, rest = values[: most // 2], values[most // 2 :]
    labels, caption = [value_label(value, types[value]) for value in values], ""
    if len(values) > 1 and all(t.keys for t, _ in sides) and len(labels[0]) > _LONGEST_IN_FULL:
        labels, caption = _unusual_parts({v: types[v] for v in values}, weights)
    bins = [Bin([value], label, label) for value, label in zip(values, labels, strict=True)]
    return bins + [Bin(rest, *[f"{len(rest):,} others"] * 2)] * bool(rest), caption


def _unusual_parts(types: Mapping[Any, Type], weights: Mapping[Any, int]) -> tuple[list[str], str]:
    """Hit points in seven locations differ in only one or two, which is what is worth reading."""
    parts = {value: list(_parts(value, found)) for value, found in types.items()}
    usual = dict.fromkeys(parts[max(parts, key=weights.__getitem__)])
    labels = [", ".join(part for part in own if part not in usual) for own in parts.values()]
    caption = f"Each row shows how it differs from the likeliest: [{', '.join(usual)}]"
    return [label or "the likeliest" for label in labels], caption


def _parts(value: Mapping[str, Any], found: Type) -> Iterable[str]:
    assert found.keys
    for member, inner in zip(found.keys.members, value.values(), strict=True):
        yield f"{member.spelling} = {value_label(inner, found.inner)}"


def runs(weights: Mapping[Any, Any], total: int, most: int | None, first: int) -> list[list[Any]]:
    """Ordered numbers, in runs of one width from `first` if need be. A thin tail is one run."""
    values = list(weights)

    def tail(ordered: Iterable[Any]) -> int:
        running = accumulate(weights[value] for value in ordered)
        return next((n for n, seen in enumerate(running) if seen * _THIN_TAIL > total), len(values))

    def stands_out(end: Any, neighbour: Any) -> bool:
        return bool(weights[end] * 10 > total and weights[end] > 2 * weights[neighbour])

    if most is None or (
        len(values) <= most and max(tail(values), tail(reversed(values))) <= _SHORT_TAIL
    ):
        return [[value] for value in values]
    # A spike at either end, such as a miss's 0, would hide in a run.
    lowest = [values.pop(0)] if stands_out(*values[:2]) else []
    highest = [values.pop()] if stands_out(*values[:-3:-1]) else []
    start, end = tail(values), len(values) - tail(reversed(values))
    body = values[start:end]
    found = [[value] for value in body]
    if len(body) > most:
        least = Fraction(body[-1] - body[0], most)
        power = Fraction(10) ** floor(log10(least.numerator) - log10(least.denominator))
        step = next(power * n for n in (1, 2, 5, 10, 20) if power * n >= least)
        found = [list(run) for _, run in groupby(body, lambda value: (value - first) // step)]
    return list(filter(None, (lowest, values[:start], *found, values[max(start, end) :], highest)))
