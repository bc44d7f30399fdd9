"""The solver that estimates, by rolling fights and counting them."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

from rulelang.engine.fight.conclusion import distributions, marginals
from rulelang.engine.fight.model import Model
from rulelang.engine.fight.result import Fight, Histogram, Played, Sample
from rulelang.engine.resolve.run import Run
from rulelang.limits import Meter
from rulelang.program.nodes import Procedure
from rulelang.program.types import Type


def play(model: Model, run: Run, longest: int, meter: Meter) -> Iterator[Played | None]:
    """Fight after fight, until the work runs out. Each is given up after `longest` rounds.

    One that `when` leaves out is None.
    """
    labels, step, ending_of = [None, *model.labels, None], model.step(run), model.ending(run)
    finals = model.finals(run) if model.round.asked.of else None
    while True:
        state, played = model.start, -model.is_opened
        try:
            while not (ending := ending_of(state)) and played < longest:
                state, played = step(state), played + 1
                run.start_again(meter)
            counts = 0 < ending <= model.counted
            row = finals(state) if finals and counts else ()
            run.start_again(meter)
        finally:
            model.current = state
        yield (played, labels[ending], *row) if counts or not model.is_filtered else None


def estimate(
    procedure: Procedure,
    counts: Mapping[Played | None, int],
    longest: int,
    rounds: int,
    meter: Meter,
    types: Mapping[str, Type] | None = None,
) -> Fight:
    """From how often `play` gave each result, not all None. `types` has those of `of`, by name."""
    kept, span = {row: n for row, n in counts.items() if row}, procedure.name.span
    timeline = Histogram()
    for (length, ending, *_), count in kept.items():
        timeline[length, ending] = timeline.get((length, ending), 0) + count
    lengths, labels = timeline.lengths(), [ending.label for ending in procedure.endings]
    endings = {label: sum(timeline.lengths(label).values(), Fraction(0)) for label in labels}
    never = 1 - sum(endings.values())
    # The mean of only those that ended would be too low.
    mean = None if never else lengths.mean
    sample = Sample(lengths, longest)
    fight = Fight("sampling", mean, endings, never, timeline, rounds, meter, span, sample)
    fight.chance = Fraction(lengths.total, sum(counts.values()))
    if types:
        finals = marginals(((row[2:], n) for row, n in kept.items() if row[2:]), len(types))
        fight.final = distributions(types, finals, meter.limits, span)
    return fight
