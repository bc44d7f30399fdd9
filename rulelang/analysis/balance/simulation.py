"""Estimates by rolling, for questions that are too large to work out."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import islice
from math import isqrt, sqrt
from typing import Any, NamedTuple, TypeVar

from attrs import field, frozen

from rulelang.analysis.case import Case
from rulelang.diagnostics import Fault
from rulelang.engine.api.ruleset import Pipeline
from rulelang.engine.distributions import Distribution, Odds
from rulelang.engine.fight.result import Fight
from rulelang.limits import Meter, OverLimit, hinting

T = TypeVar("T")
#: The true figure is within this many standard errors 19 times in 20.
SURE = 1.959964
#: A rolled fight is given up after this many rounds, unless more were asked for.
LONGEST_FIGHT = 1000
_BATCH = 100
#: A simulation that stands in for an answer has this seed, and the most trials that it can afford.
SEED = 0
_SIZES = (100, 200, 500, 1_000, 2_000, 5_000, 10_000)
FEWEST_TRIALS, MOST_TRIALS = _SIZES[0], _SIZES[-1]
_UNLIMITED = 1 << 200


class Tally(NamedTuple):
    #: How often each value of each output came up, where `when` held; and how often that was.
    counts: dict[str, Distribution]
    chance: Fraction
    trials: int
    not_offered: tuple[str, ...]


@frozen
class Simulation:
    """Every question starts from the same seed, so a sweep's cell matches that case run alone."""

    trials: int
    seed: int = SEED
    #: Called with the share of one question's trials that each batch adds.
    on_progress: Callable[[float], None] = field(default=lambda share: None, eq=False)
    #: It stops short of `trials` to stay within this much work. Without it, rolling is free.
    affords: int | None = None
    #: Whether all the trials must be paid for.
    is_metered: bool = False

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process has no bar to move."""
        return Simulation, (self.trials, self.seed)

    @hinting("Ask for fewer trials")
    def odds(self, case: Case, of: Sequence[str], meter: Meter, when: str | None = None) -> Tally:
        pipeline, rolling, trials, held = case.pipeline, self._rolling(meter), 0, 0
        rng, missed = random.Random(self.seed), list[str]()
        rows = pipeline.sample_odds(
            of=of, rng=rng, when=when, not_offered=missed, meter=rolling, **case.arguments
        )
        counts: list[Counter[Any]] = [Counter() for _ in of]
        for batch in self._batches(rows, rolling):
            kept = [row for row in batch if row is not None]
            trials, held = trials + len(batch), held + len(kept)
            for count, column in zip(counts, zip(*kept, strict=True), strict=False):
                _tally(count, column, pipeline, meter)
        _require_enough(held, trials)
        found = {
            name: Odds({name: pipeline.result(name).type}, count, held)[name]
            for name, count in zip(of, counts, strict=True)
        }
        return Tally(found, Fraction(held, trials), trials, tuple(missed))

    @hinting("Ask for fewer trials")
    def fight(
        self, case: Case, rounds: int, meter: Meter, of: Sequence[str] = (), **asked: Any
    ) -> Fight:
        """`asked` may have `when` and `after`."""
        from rulelang.engine.fight import sampling

        pipeline, rolling, counts = case.pipeline, self._rolling(meter), Counter[Any]()
        longest, rng, missed = max(rounds, LONGEST_FIGHT), random.Random(self.seed), list[str]()
        fights = pipeline.sample_fights(
            rounds=longest,
            rng=rng,
            of=of,
            not_offered=missed,
            meter=rolling,
            **asked,
            **case.arguments,
        )
        for batch in self._batches(fights, rolling):
            if of:
                _tally(counts, batch, pipeline, meter)
            else:
                counts.update(batch)
        _require_enough(counts.total() - counts[None], counts.total())
        types = {key: pipeline.result(key).type for key in of}
        fight = sampling.estimate(pipeline.procedure, counts, longest, rounds, meter, types)
        fight.not_offered = tuple(missed)
        return fight

    def _rolling(self, meter: Meter) -> Meter:
        is_free = self.affords is None and not self.is_metered
        return Meter(meter.limits, units=_UNLIMITED) if is_free else meter

    def _batches(self, results: Iterator[T], meter: Meter) -> Iterator[list[T]]:
        before = meter.left
        for done in range(0, self.trials, _BATCH):
            if self.affords is not None and done in _SIZES:
                more = _SIZES[_SIZES.index(done) + 1]
                if (before - meter.left) * more > self.affords * done:
                    return
            batch = list(islice(results, min(_BATCH, self.trials - done)))
            yield batch
            self.on_progress(len(batch) / self.trials)


def _tally(count: Counter[Any], values: Sequence[Any], pipeline: Pipeline, meter: Meter) -> None:
    """What is kept pays for its memory."""
    known = len(count)
    count.update(values)
    meter.spend((len(count) - known) * (20 + 10 * _size(values[0])), pipeline.compiled.span)
    if len(count) > meter.limits.states:
        raise OverLimit(meter.limits, "states").at(pipeline.procedure.name.span)


def _require_enough(held: int, trials: int) -> None:
    if held < 2:
        message = f"The condition held in {held} of {trials:,} trials, too few to estimate from."
        raise Fault("too-rare", message, "Roll more of them, with `--trials`.").at(None)


def spread_of(odds: Distribution) -> float | int:
    """A whole number only if it is too large for a float."""
    root = isqrt(int(odds.variance))
    return odds.spread if root < 1e300 else root


def mean_margin(sample: Distribution) -> float | int:
    """It takes two trials or more."""
    spread, factor = spread_of(sample), SURE / sqrt(sample.total - 1)
    return spread * factor if isinstance(spread, float) else int(spread * Fraction(factor))


def chance_margin(chance: Fraction | float, trials: int) -> float:
    """The longer side of Wilson's interval, which stays honest for what never came up."""
    share, slack = float(chance), SURE**2 / trials
    middle = (share + slack / 2) / (1 + slack)
    reach = sqrt(slack * share * (1 - share) + slack**2 / 4) / (1 + slack)
    return abs(middle - share) + reach


def _size(value: Any) -> int:
    return 1 + sum(map(_size, value)) if isinstance(value, tuple) else 1
