"""How long a fight lasts and how it ends, as callers get it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from fractions import Fraction
from functools import cached_property

from rulelang.diagnostics import Diagnostic, RuleError, Span
from rulelang.engine.fight.chain import Chain
from rulelang.limits import Meter, OverLimit


class Fight:
    """`mean` and `endings` cover all rounds. The rest is worked out when it is read."""

    def __init__(
        self, labels: Sequence[str], chain: Chain | int, rounds: int, meter: Meter, span: Span
    ) -> None:
        """A fight that is over before it starts has the number of its ending for a chain."""
        self.rounds = rounds
        self._labels, self.meter, self._span = labels, meter, span
        self._chain = chain if isinstance(chain, Chain) else None
        self._followed: tuple[int, list[list[int]], int] = (0, [], 1)
        #: The mean number of rounds, or None if the fight may never end.
        self.mean: Fraction | None = Fraction(0)
        chances = [Fraction(number == chain) for number in range(len(labels))]
        if self._chain:
            self.mean, chances = self._chain.solve(meter)
        #: The chance of each ending, by its label.
        self.endings: Mapping[str, Fraction] = dict(zip(labels, chances, strict=True))
        #: The chance that it never ends.
        self.never: Fraction = 1 - sum(chances, Fraction(0))

    def __repr__(self) -> str:
        return f"<Fight of {'no end' if self.mean is None else f'{float(self.mean):.4g} rounds'}>"

    @cached_property
    def ends_on(self) -> Mapping[int, Fraction]:
        """The chance of ending on each round up to `rounds`, where it isn't 0."""
        if not self._chain:
            return {0: Fraction(1)}
        ended, total = self._follow(self.rounds)
        return self._chances([sum(weights) for weights in zip(*ended, strict=True)], total)

    @cached_property
    def unfinished(self) -> Fraction:
        """The chance that it is still going after `rounds`."""
        if not self._chain:
            return Fraction(0)
        ended, scale = 0, 1
        for _, ended, scale in self._ended_by(self.rounds):  # noqa: B007
            pass
        return Fraction(scale - ended, scale)

    @cached_property
    def median(self) -> int | None:
        return self.percentile(50)

    def percentile(self, percent: int | Fraction) -> int | None:
        """The first round by which this share of fights is over, or None if that never comes."""
        if not 0 <= percent <= 100:
            raise RuleError(Diagnostic("bad-percentile", "A percentile runs from 0 to 100."))
        if not self._chain:
            return 0
        share = Fraction(percent) / 100
        if share > 1 - self.never or self.never == 1:
            return None
        rounds = max(self._followed[0], 1 + min(int(self.mean or 16), 1000))
        while True:
            for number, ended, scale in self._ended_by(rounds):
                if ended and ended * share.denominator >= scale * share.numerator:
                    return number
            # All that will end must have ended, which is by now or only in the limit.
            if share == 1 - self.never and rounds > len(self._chain.rows):
                return None
            rounds *= 2

    def up_to(self, rounds: int) -> "Fight":
        """The same fight, listing another number of rounds. Nothing is worked out again."""
        same = copy(self)
        same.rounds = rounds
        for name in ("ends_on", "unfinished"):
            vars(same).pop(name, None)
        return same

    def endings_on(self, label: str) -> Mapping[int, Fraction]:
        """As `ends_on`, for one ending."""
        if not self._chain:
            return {0: Fraction(1)} if self.endings[label] else {}
        ended, total = self._follow(self.rounds)
        return self._chances(ended[self._labels.index(label)], total)

    def _ended_by(self, rounds: int) -> Iterator[tuple[int, int, int]]:
        """Each round, with the weight of the fights that are over by then, and the whole."""
        by_ending, total = self._follow(rounds)
        ended, scale = 0, 1
        for number, weights in enumerate(zip(*by_ending, strict=True), 1):
            ended, scale = ended * total + sum(weights), scale * total
            yield number, ended, scale

    def _follow(self, rounds: int) -> tuple[list[list[int]], int]:
        assert self._chain
        if rounds > self._followed[0]:
            with self._located():
                self._followed = (rounds, *self._chain.endings_by_round(self.meter, rounds))
        _, ended, total = self._followed
        return [weights[:rounds] for weights in ended] or [[] for _ in self._labels], total

    def _chances(self, weights: list[int], total: int) -> dict[int, Fraction]:
        chances, scale = {}, 1
        with self._located():
            for number, weight in enumerate(weights, 1):
                scale *= total
                if weight:
                    self.meter.spend(20 + 10 * self.meter.weigh(scale) ** 2)
                    chances[number] = Fraction(weight, scale)
        return chances

    @contextmanager
    def _located(self) -> Iterator[None]:
        try:
            yield
        except OverLimit as fault:
            raise fault.at(self._span) from None
