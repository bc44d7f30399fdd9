"""The solver that estimates, by rolling fights and counting them."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

from rulelang.engine.fight.model import Model
from rulelang.engine.fight.result import Fight, Histogram, Played, Sample
from rulelang.engine.resolve.run import Run
from rulelang.limits import Meter
from rulelang.program.nodes import Procedure


def play(model: Model, run: Run, longest: int, meter: Meter) -> Iterator[Played]:
    """Fight after fight, until the work runs out. Each is given up after `longest` rounds."""
    labels, step, ending_of = [None, *model.labels], model.step(run), model.ending(run)
    while True:
        state, played = model.start, 0
        try:
            while not (ending := ending_of(state)) and played < longest:
                state, played = step(state), played + 1
                run.start_again(meter)
            run.start_again(meter)
        finally:
            model.current = state
        yield played, labels[ending]


def estimate(
    procedure: Procedure, counts: Mapping[Played, int], longest: int, rounds: int, meter: Meter
) -> Fight:
    """From how often `play` gave each result."""
    timeline = Histogram(counts)
    lengths, labels = timeline.lengths(), [ending.label for ending in procedure.endings]
    endings = {label: sum(timeline.lengths(label).values(), Fraction(0)) for label in labels}
    # The mean of only those that ended would be too low.
    mean = lengths.mean if sum(endings.values()) == 1 else None
    span = procedure.name.span
    return Fight("sampling", mean, endings, timeline, rounds, meter, span, Sample(lengths, longest))
