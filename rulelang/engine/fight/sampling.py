"""The solver that estimates, by rolling fights and counting them."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

from rulelang.engine.fight.model import Model
from rulelang.engine.fight.result import Fight, Histogram, Sample
from rulelang.engine.resolve.run import Run
from rulelang.limits import Meter
from rulelang.program.nodes import Procedure

#: One fight's length, and its ending if it had one.
Played = tuple[int, str | None]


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
    numbers = {ending.label: number for number, ending in enumerate(procedure.endings)}
    timeline = Histogram(
        ((length, None if label is None else numbers[label]), count)
        for (length, label), count in counts.items()
    )
    lengths = timeline.lengths()
    endings = {
        label: Fraction(sum(timeline.lengths(number).weights.values()), lengths.total)
        for label, number in numbers.items()
    }
    # The mean of only those that ended would be too low.
    mean = lengths.mean if sum(endings.values()) == 1 else None
    span = procedure.name.span
    return Fight("sampling", mean, endings, timeline, rounds, meter, span, Sample(lengths, longest))
