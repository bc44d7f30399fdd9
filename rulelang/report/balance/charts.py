"""Which charts suit an answer, and what goes in them. `plots` draws them."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, product
from typing import Any

from attrs import evolve, frozen

from rulelang.analysis.balance.answers import FightAnswer, Outputs, Rounds, at_the_end
from rulelang.analysis.balance.asking import Answers
from rulelang.analysis.balance.axes import Axis
from rulelang.analysis.balance.figures import Figure, chance_figure
from rulelang.analysis.balance.measures import BEST, USUAL, Measure, are_battles
from rulelang.analysis.balance.statistics import MEAN, NEVER
from rulelang.analysis.balance.sweep import Cell, Sweep
from rulelang.diagnostics import Fault
from rulelang.engine.api.ruleset import Pipeline
from rulelang.engine.distributions import Distribution
from rulelang.engine.fight.result import ROUNDING
from rulelang.program.nodes import Slot
from rulelang.report.balance.bins import binned
from rulelang.report.balance.fights import ending_chances, endings_title, standing_chances
from rulelang.report.balance.odds import output_title
from rulelang.report.labels import abridged
from rulelang.report.numbers import ROUNDED, short_number

#: More lines than this can't be told apart.
_MOST_CURVES = 8
_MOST_CHARTS = 12
_MOST_NAMED_BARS = 24
_MOST_COLUMNS = 400
#: Beyond this, floats can't tell neighbouring whole numbers apart.
_LARGEST_PLACE = 2**53
#: In bits.
_LONG = 500


@frozen
class Histogram:
    title: str
    x_label: str
    #: Each value and its chance.
    points: Sequence[tuple[float, float]]
    mean: Figure


@frozen
class Curves:
    title: str
    x_label: str
    y_label: str
    #: Each line's label and points.
    lines: Sequence[tuple[str, Sequence[tuple[float, float]]]]
    #: What tells the lines apart.
    by: str = ""
    is_chance: bool = True
    #: Each point's height holds from the point before it.
    is_stepped: bool = False


@frozen
class Bars:
    title: str
    x_label: str
    labels: Sequence[str]
    figures: Sequence[Figure]
    #: How to read the labels.
    caption: str = ""
    #: With these, each bar is of best play, and has the usual one under it.
    usual: Sequence[Figure] = ()


@frozen
class HeatMap:
    title: str
    scale_label: str
    down: str
    across: str
    rows: Sequence[str]
    columns: Sequence[str]
    #: Row by row.
    figures: Sequence[Figure]
    #: Those of another map, whose colours must mean the same.
    alongside: Sequence[Figure] = ()


Chart = Histogram | Curves | Bars | HeatMap


def charts_of(answers: Answers[Any]) -> list[Chart]:
    return (_fight_charts if isinstance(answers.first(), FightAnswer) else _odds_charts)(answers)


def _odds_charts(answers: Answers[Outputs]) -> list[Chart]:
    sweep, has_stats = answers.sweep, answers.has_stats
    answered = list(answers.answered())
    pipeline, first = answered[0][0].pipeline, answered[0][1]
    if not sweep.axes:
        return _few([*_best_play(answers), *_distributions(first, pipeline)])
    key = next(iter(first))
    slot = pipeline.result(key)
    are_numbers = all(each.result(key).type.is_numeric for each in sweep.pipelines)
    is_one_number = len(first) == 1 and are_numbers
    if not (is_one_number and _suits_curves(sweep, bool(has_stats or answers.goal))):
        return _comparisons(answers, is_summary=is_one_number and not has_stats)
    places = sorted({value for _, found in answered for value in found[key]})
    if max(map(abs, places)) >= _LARGEST_PLACE:
        return _comparisons(answers, is_summary=True)
    # Between whole numbers that are next to one another, a straight line misleads nobody.
    is_dense = places[-1] - places[0] <= _MOST_COLUMNS and all(type(p) is int for p in places)
    places = list(range(places[0], places[-1] + 1)) if is_dense else places
    means = [each.figure(MEAN, key, slot.type) for _, each in answered]
    lines = [
        (_key_label(sweep, cell, mean), _at_least(found[key], places))
        for (cell, found), mean in zip(answered, means, strict=True)
    ]
    name, by = slot.name.spelling, sweep.axes[0].title
    title = f"Chance that {name} is at least this much, by {by}"
    return [Curves(title, output_title(slot), "chance", lines, by, is_stepped=not is_dense)]


def _fight_charts(found: Answers[FightAnswer]) -> list[Chart]:
    sweep, answers = found.sweep, list(found.answered())
    fights = [answer.charted for _, answer in answers if answer.charted]
    if sweep.axes:
        if len(fights) < len(answers):
            return _comparisons(found, is_summary=not found.has_stats)
        return [_survival(found, fights)]
    ((cell, answer),) = answers
    chances = ending_chances(answer, cell.pipeline)
    title = endings_title(answer, cell.pipeline)
    charts = _best_play(found)
    if not fights or all(each.value != 1 for each in chances.values()):
        charts.append(Bars(title, "chance", list(chances), list(chances.values())))
    charts += _distributions(answer.final, cell.pipeline, at_the_end(answer.after))
    if standing := standing_chances(answer, cell.pipeline):
        charts.append(Bars("Who is left", "chance", list(standing), list(standing.values())))
    if fights and not (answer.final or found.goal):
        charts.append(curves := _survival(found, fights))
        ends = [(x, float(fights[0].ends_on.get(int(x), 0))) for x, _ in curves.lines[0][1]]
        if any(fights[0].ends_on) and not standing:
            charts.append(Histogram("The round that ends it", "round", ends, answer.figure(MEAN)))
    return _few(charts)


def _survival(found: Answers[FightAnswer], fights: Sequence[Rounds]) -> Curves:
    sweep, answers = found.sweep, list(found.answered())
    longest = max(max(each.ends_on, default=0) for each in fights)
    last = min(max(each.count for each in fights), max(_MOST_COLUMNS, longest))
    lines = []
    for (cell, answer), rounds in zip(answers, fights, strict=True):
        # Each line stops where nearly all of its fights are over, unless it is flat from there.
        is_flat = rounds.unfinished == answer.figure(NEVER).value
        going = still_going(rounds, last if is_flat else min(last, rounds.count))
        label = _key_label(sweep, cell, answer.figure(MEAN)) if sweep.axes else ""
        lines.append((label, [(float(n), float(each.value)) for n, each in enumerate(going)]))
    title, by = "Chance that the fight is still going", sweep.axes[0].title if sweep.axes else ""
    return Curves(f"{title}, by {by}" if by else title, "rounds fought", "chance", lines, by)


def still_going(rounds: Rounds, last: int) -> list[Figure]:
    """The chance that it goes on after each round from 0. None may end after round `last`."""
    ends_on, unfinished = rounds.ends_on, rounds.unfinished
    if unfinished.as_integer_ratio()[1].bit_length() > _LONG and not rounds.error:
        # Adding long fractions is slow.
        ends_on, unfinished = {n: float(c) for n, c in ends_on.items()}, float(unfinished)
        rounds = evolve(rounds, error=2 * ROUNDING * (len(ends_on) + 1))
    later = (ends_on.get(number, 0) for number in range(last, 0, -1))
    going = [rounds.figure(chance) for chance in accumulate(later, initial=unfinished)][::-1]
    return [Figure(1, True), *going[1:]] if 0 not in ends_on else going


def margin_notes(charts: Sequence[Chart], trials: int) -> list[str]:
    """For the simulated charts that have no room for each margin."""
    figures = [f for chart in charts if isinstance(chart, HeatMap) for f in chart.figures]
    if any(isinstance(chart, Histogram | Curves) for chart in charts):
        figures.append(chance_figure(Fraction(1, 2), trials))
    widest = {f.is_chance: f.margin for f in sorted(figures, key=lambda f: f.margin or 0)}
    margins = [f"±{short_number(m, chance=is_chance)}" for is_chance, m in widest.items() if m]
    return [f"The widest margin is {' or '.join(margins)}."] if margins else []


def plotted(value: object) -> float | None:
    """None for a word, or a number too large to draw."""
    return (
        float(value)
        if isinstance(value, int | Fraction | float) and -1e300 < value < 1e300
        else None
    )


def draws_rounds(sweep: Sweep, is_about_more: bool) -> bool:
    """Whether a fight's picture has its rounds. Battles are compared by who wins."""
    return not sweep.axes or _suits_curves(sweep, is_about_more or are_battles(sweep))


def _suits_curves(sweep: Sweep, is_about_more: bool) -> bool:
    return len(sweep.axes) == 1 and len(sweep) <= _MOST_CURVES and not is_about_more


def _few(charts: list[Chart]) -> list[Chart]:
    if len(charts) > _MOST_CHARTS:
        message = f"That would be {len(charts):,} charts, and a picture holds {_MOST_CHARTS}."
        hint = "Choose what to draw with `--of` or `--stat`."
        raise Fault("too-many-charts", message, hint).at(None)
    return charts


def _distributions(outputs: Outputs, pipeline: Pipeline, then: str = "") -> list[Chart]:
    varying = [key for key, odds in outputs.items() if len(odds) > 1] or list(outputs)
    return [_distribution(outputs, pipeline.result(key), then) for key in varying]


def _distribution(outputs: Outputs, slot: Slot, then: str) -> Chart:
    odds, title = outputs[slot.key], output_title(slot, then)
    if slot.type.is_numeric and max(map(abs, odds)) < _LARGEST_PLACE:
        points = [(float(value), weight / odds.total) for value, weight in odds.weights.items()]
        if len(points) > _MOST_COLUMNS:
            tallest = max(chance for _, chance in points)
            points = [point for point in points if point[1] > tallest / 10_000]
        mean = outputs.figure(MEAN, slot.key, slot.type)
        return Histogram(title, slot.name.spelling, points, mean)
    bins, caption = binned([(slot.type, odds)], _MOST_NAMED_BARS)
    figures = [outputs.chance(each.weight(odds), slot.key) for each in bins]
    return Bars(title, "chance", [each.label for each in bins], figures, caption)


def _at_least(odds: Distribution, places: Sequence[Any]) -> list[tuple[float, float]]:
    below = accumulate((odds.weights.get(place, 0) for place in places), initial=0)
    return [(float(p), 1 - weight / odds.total) for p, weight in zip(places, below, strict=False)]


def _key_label(sweep: Sweep, cell: Cell[Any], mean: Figure) -> str:
    lead = "" if isinstance(mean.value, str) else "mean "
    return f"{abridged(sweep.axes[0].labels, 40)[cell.at[0]]} ({lead}{ROUNDED(mean)})"


def _best_play(answers: Answers[Any]) -> list[Chart]:
    """The goal's figure with best play, beside the usual one."""
    if not answers.goal:
        return []
    sweep, (best, usual, *_) = answers.sweep, answers.measures
    if len(sweep.axes) > 1:
        return [_comparison(sweep, best, usual.figures), _comparison(sweep, usual, best.figures)]
    scale = "chance" if best.is_chance else best.subject.lower()
    if not sweep.axes:
        return [Bars(best.subject, scale, [BEST, USUAL], [*best.figures, *usual.figures])]
    (axis,) = sweep.axes
    title = f"{best.subject}, by {axis.title}"
    if all(points := [_points(axis, each) for each in (best, usual)]):
        lines = list(zip((BEST, USUAL), points, strict=True))
        return [Curves(title, axis.title, scale, lines, "with", best.is_chance)]
    return [Bars(title, scale, axis.labels, best.figures, usual=usual.figures)]


def _comparisons(answers: Answers[Any], is_summary: bool) -> list[Chart]:
    """A summary has only the first figure."""
    asked = [measure for measure in answers.measures if not measure.is_extra]
    drawn = (_comparison(answers.sweep, each) for each in (asked[:1] if is_summary else asked))
    return _few([*_best_play(answers), *drawn])


def _comparison(sweep: Sweep, measure: Measure, alongside: Sequence[Figure] = ()) -> Chart:
    *down, across = sweep.axes
    title = f"{measure.title[0].upper()}{measure.title[1:]}"
    title += f", by {' and '.join(axis.title for axis in sweep.axes)}"
    scale = "chance" if measure.is_chance else measure.title
    if down:
        rows = [", ".join(place) for place in product(*(axis.labels for axis in down))]
        names = ", ".join(axis.title for axis in down)
        return HeatMap(
            title, scale, names, across.title, rows, across.labels, measure.figures, alongside
        )
    if points := _points(across, measure):
        return Curves(title, across.title, scale, [("", points)], is_chance=measure.is_chance)
    return Bars(title, scale, across.labels, measure.figures)


def _points(axis: Axis, measure: Measure) -> list[tuple[float, float]]:
    """None unless a line suits them. It would hide a simulation's margins."""
    places = [plotted(value) for value in axis.values] if axis.is_numeric else []
    heights = [plotted(figure.value) for figure in measure.figures]
    points = [
        (x, y) for x, y in zip(places, heights, strict=False) if x is not None and y is not None
    ]
    is_line = len(points) == len(heights) > 3 and all(f.margin is None for f in measure.figures)
    return sorted(points) if is_line else []
