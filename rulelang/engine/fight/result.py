"""How long a fight lasts and how it ends. Every solver gives this one type."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from copy import copy
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, NamedTuple, Protocol, TypeVar

from rulelang.diagnostics import Span
from rulelang.engine.distributions import Answer, Distribution, share_of
from rulelang.limits import Meter, OverLimit

T = TypeVar("T")
#: One fight's length, its ending if it had one, and then its final values.
Played = tuple[Any, ...]
#: For each thing that `of` asks for, each value's chance.
Finals = list[Counter[Any]]
More = Callable[[Meter, int], list[list[float]]]
Method = Literal["elimination", "lifting", "iteration", "sampling"]
#: A `Fraction`; or where a fight has an `error`, a float.
Figure = Any
#: The most that a fight in floats may be out by.
MOST_ERROR = 1e-9
#: The most that one operation on floats is out by, as a share of its result.
ROUNDING = 2.0**-53
#: A chance too small for a float is raised to this, so that what can happen still can.
TINY = 1e-300


class Undecided(Exception):
    """The error leaves a percentile in doubt, as it does at a tie."""


class Unsuited(Exception):
    """A quick way to solve a fight turns out not to fit it."""


class Moves(NamedTuple):
    """A move is a round that changes something. Here each has `leaving` chances in `total`."""

    #: For each ending, its weight on move 1, 2... Move n's is out of leaving**n.
    ended: list[list[int]]
    leaving: int
    total: int

    @property
    def may_stay(self) -> bool:
        return self.leaving < self.total


class Timeline(Protocol):
    """When fights end. That costs more than how they end, so it is worked out only when read."""

    def ends_on(self, meter: Meter, rounds: int, ending: str | None) -> Mapping[int, Figure]:
        """The chance of this ending, or of any, on each round up to `rounds` where it isn't 0."""

    def unfinished(self, meter: Meter, rounds: int) -> Figure:
        """The chance that it is still going after `rounds`."""

    def reaches(self, meter: Meter, share: Fraction, ever: Figure, guess: int) -> int | None:
        """The first round by which this share is over. `ever` is the share that ends at all."""


class Solution(NamedTuple):
    """What a solver in floats finds. Its `mean` is as `conclude` takes it."""

    mean: float | None
    endings: list[float]
    never: float
    error: float
    #: For each round from 1, the chance of each ending, until what is left is within the error.
    ended: list[list[float]]
    finals: Finals
    #: If those aren't all there yet, it works out more: at most so many, and none only at the end.
    more: More | None = None
    #: The positions of the endings that plainly can't happen.
    ruled_out: Collection[int] = ()


class Sample(NamedTuple):
    """The rolled fights that an estimate comes from."""

    #: Of the fights that ended, out of all.
    lengths: Distribution
    #: A fight was given up after this many rounds, and counts as never ending.
    longest: int


class Fight(Answer):
    """`mean` and `endings` cover all rounds. The rest is worked out when it is read."""

    #: A proven bound on how far off each chance is, and the mean as a share of itself.
    error: float = 0
    #: The number of rounds after which it was called off, if it was.
    after: int | None = None
    #: In floats, the endings whose chance is known to be 0, and not just within the error of it.
    ruled_out: Collection[str] = ()
    #: At least so much work would go into the exact answer.
    exact_work = 0
    #: Gives the exact fight, given a `meter`, to settle what the error leaves in doubt.
    exactly: Callable[..., "Fight"]

    def __init__(
        self,
        method: Method,
        mean: Figure | None,
        endings: Mapping[str, Figure],
        never: Figure,
        timeline: Timeline,
        rounds: int,
        meter: Meter,
        span: Span,
        sample: Sample | None = None,
    ) -> None:
        self.method, self.sample, self.rounds = method, sample, rounds
        #: The mean number of rounds, or None if the fight may never end.
        self.mean = mean
        #: The chance of each ending, by its label.
        self.endings = endings
        #: The chance that it never ends.
        self.never = never
        #: What is left at the end, of each name in `of`.
        self.final: Mapping[str, Distribution] = {}
        #: Pays for what is worked out later.
        self.meter = meter
        self._timeline, self._span = timeline, span

    def __repr__(self) -> str:
        return f"<Fight of {'no end' if self.mean is None else f'{float(self.mean):.4g} rounds'}>"

    @property
    def trials(self) -> int | None:
        return self.sample.lengths.total if self.sample else None

    @cached_property
    def ends_on(self) -> Mapping[int, Figure]:
        """The chance of ending on each round up to `rounds`, where it isn't 0."""
        return self._read(self._timeline.ends_on, self.rounds, None)

    def endings_on(self, label: str) -> Mapping[int, Figure]:
        """As `ends_on`, for one ending."""
        return self._read(self._timeline.ends_on, self.rounds, label)

    @cached_property
    def unfinished(self) -> Figure:
        """The chance that it is still going after `rounds`."""
        return self._read(self._timeline.unfinished, self.rounds)

    @cached_property
    def median(self) -> int | None:
        return self.percentile(50)

    def percentile(self, percent: int | Fraction) -> int | None:
        """The first round by which this share of fights is over, or None if that never comes."""
        guess = 1 + min(int(self.mean or 16), 1000)
        try:
            return self._read(self._timeline.reaches, share_of(percent), 1 - self.never, guess)
        except Undecided:
            self._exact.meter = self.meter
            return self._exact.percentile(percent)

    def up_to(self, rounds: int) -> "Fight":
        """The same fight, listing another number of rounds. Nothing is worked out again."""
        same = copy(self)
        same.rounds = rounds
        for name in ("ends_on", "unfinished"):
            vars(same).pop(name, None)
        return same

    @cached_property
    def _exact(self) -> "Fight":
        return self.exactly(meter=self.meter)

    def _read(self, figure: Callable[..., T], *args: Any) -> T:
        try:
            return figure(self.meter, *args)
        except OverLimit as fault:
            raise fault.at(self._span) from None


class Histogram(dict[tuple[int, str | None], int]):
    """The timeline of fights that can be counted: how many had each length and ending."""

    def lengths(self, ending: str | None = None) -> Distribution:
        """Of the fights with this ending, or with any, out of all."""
        counts: dict[int, int] = {}
        for (length, found), count in self.items():
            if found is not None and ending in (None, found):
                counts[length] = counts.get(length, 0) + count
        return Distribution(counts, sum(self.values()))

    def ends_on(self, meter: Meter, rounds: int, ending: str | None) -> Mapping[int, Figure]:
        return {n: chance for n, chance in self.lengths(ending).items() if n <= rounds}

    def unfinished(self, meter: Meter, rounds: int) -> Figure:
        return 1 - sum(self.ends_on(meter, rounds, None).values(), Fraction(0))

    def reaches(self, meter: Meter, share: Fraction, ever: Figure, guess: int) -> int | None:
        return int(self.lengths().percentile(100 * share)) if ever and share <= ever else None
