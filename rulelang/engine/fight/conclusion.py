"""Makes a `Fight` from what a solver found, without the opening round or the hidden endings."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from math import lcm
from typing import Any, NamedTuple

from rulelang.diagnostics import Fault, Span
from rulelang.engine.distributions import Distribution, Odds, never_holds
from rulelang.engine.fight.model import Model
from rulelang.engine.fight.result import Fight, Figure, Finals, Method, Timeline
from rulelang.limits import Limits, Meter
from rulelang.program.types import Type


def conclude(
    model: Model,
    method: Method,
    mean: Figure | None,
    chances: Sequence[Figure],
    never: Figure,
    timeline: Timeline,
    finals: Finals,
    rounds: int,
    meter: Meter,
) -> Fight:
    """`mean` is of the fights that count, and leaves the opening out. The rest is as solved."""
    counted, span = chances[: model.counted], model.procedure.name.span
    share = sum(counted) if model.is_filtered else 1
    if not share:
        raise never_holds(span)
    if model.is_filtered:
        counted, never = [chance / share for chance in counted], 0 * never
    if model.after is not None:
        never = counted[-1]
    if model.is_filtered or model.is_opened:
        timeline = _Adjusted(timeline, model.is_opened, share)
    endings = dict(zip(model.labels, counted))  # noqa: B905
    fight = Fight(method, None if never else mean, endings, never, timeline, rounds, meter, span)
    fight.after, asked = model.after, model.round.asked
    if model.is_filtered:
        fight.chance = min(share, type(share)(1))
    if asked.of:
        types = {key: expr.type for key, expr in zip(asked.keys, asked.of, strict=True)}
        fight.final = distributions(types, finals, meter.limits, span)
    return fight


def marginals(rows: Iterable[tuple[Sequence[Any], Figure]], width: int) -> Finals:
    finals: Finals = [Counter() for _ in range(width)]
    for row, chance in rows:
        for column, value in zip(finals, row, strict=True):
            column[value] += chance
    return finals


def distributions(
    types: Mapping[str, Type], finals: Finals, limits: Limits, span: Span
) -> dict[str, Distribution]:
    """Each is out of the fights that have an end."""
    found = {}
    for (key, wanted), chances in zip(types.items(), finals, strict=True):
        ratios = {value: chance.as_integer_ratio() for value, chance in chances.items() if chance}
        if not ratios:
            message = "This fight never ends, so it has no final values."
            hint = "Ask what is left after some number of rounds, as in `--after 10`."
            raise Fault("endless-fight", message, hint).at(span)
        scale = lcm(*{bottom for _, bottom in ratios.values()})
        weights = {value: top * (scale // bottom) for value, (top, bottom) in ratios.items()}
        found[key] = Odds({key: wanted}, weights, sum(weights.values()), limits)[key]
    return found


class _Adjusted(NamedTuple):
    solved: Timeline
    #: How many rounds come before the first.
    early: int
    #: The chance of the fights that count.
    share: Figure

    def ends_on(self, meter: Meter, rounds: int, ending: str | None) -> Mapping[int, Figure]:
        chances = self.solved.ends_on(meter, rounds + self.early, ending)
        return {number - self.early: chance / self.share for number, chance in chances.items()}

    def unfinished(self, meter: Meter, rounds: int) -> Figure:
        left = 1 - sum(self.ends_on(meter, rounds, None).values(), Fraction(0))
        return max(left, 0 * left)

    def reaches(self, meter: Meter, share: Fraction, ever: Figure, guess: int) -> int | None:
        share, ever = share * Fraction(self.share), ever * self.share
        found = self.solved.reaches(meter, share, ever, guess + self.early)
        return None if found is None else found - self.early
