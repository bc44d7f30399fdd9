"""The one way to ask for odds or a fight. The commands, `serve`, the page and `diff` all use it.

`over` answers every case of a sweep, which may have only one.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from functools import cache, partial
from typing import Any, Generic, NamedTuple, TypeVar

from attrs import evolve, frozen

from rulelang.analysis.balance.answers import FightAnswer, Outputs, Rounds, natural_length
from rulelang.analysis.balance.arithmetic import Arithmetic, Budget, FightSolver, is_too_large
from rulelang.analysis.balance.figures import TOO_LARGE, Figure, ending_figures, fight_figure
from rulelang.analysis.balance.measures import (
    Measure,
    check_fight_stats,
    check_odds_stats,
    fight_measures,
    odds_measures,
    usual_fight_stats,
)
from rulelang.analysis.balance.simulation import FEWEST_TRIALS, MOST_TRIALS, Simulation
from rulelang.analysis.balance.statistics import MEAN, MEDIAN, NEVER, Stat
from rulelang.analysis.balance.sweep import Cell, Sweep, T, require_everywhere
from rulelang.diagnostics import Fault, LimitError
from rulelang.engine.api.call import Call
from rulelang.engine.api.ruleset import DEFAULT_ROUNDS, Pipeline, Values
from rulelang.engine.fight.result import Fight
from rulelang.limits import Meter
from rulelang.names import name_key
from rulelang.program.nodes import Var

R = TypeVar("R")
#: Called with the number of cases that are done.
OnProgress = Callable[[int], None]
_SMALL_QUESTION = 50_000
_FEWEST_CHARTED = 5


class Shown(NamedTuple):
    """Something to set beside the figures, such as `armor.cost`."""

    title: str
    #: Its value in each cell, as callers get it, with its label.
    cells: Sequence[tuple[Any, str]]


@frozen
class Answers(Generic[T]):
    sweep: Sweep
    cells: Sequence[Cell[T]]
    #: The statistics that were asked for, or else those that suit a comparison.
    measures: Sequence[Measure]
    has_stats: bool
    #: The simulation that was asked for. Without one, a case may still have been simulated.
    simulation: Simulation | None
    #: The limit that kept back a figure that was asked for by name. The rest still stand.
    unmet: LimitError | None = None
    shown: Sequence[Shown] = ()

    @property
    def simulated(self) -> list[tuple[Cell[T], int]]:
        """Each cell whose answer was rolled, and how many times."""
        pairs = ((cell, getattr(answer, "trials", None)) for cell, answer in self.answered())
        return [(cell, trials) for cell, trials in pairs if trials]

    def answered(self) -> Iterator[tuple[Cell[T], T]]:
        return ((cell, cell.answer) for cell in self.cells if cell.answer)

    def first(self) -> T:
        """The first answer that there is. If there is none, it fails with the reason."""
        for _, answer in self.answered():
            return answer
        raise next(cell.gap.error for cell in self.cells if cell.gap)


@frozen
class OddsQuestion:
    """The odds of one run."""

    #: Outputs and tracks. None is all of them.
    of: Sequence[str] | None = None
    stats: Sequence[Stat] = ()
    simulation: Simulation | None = None
    arithmetic: Arithmetic = Arithmetic.EXACT
    #: Whether every chance will be written out, which is work too.
    in_full: bool = False
    #: Whether "all of them" includes the tracks, where there are outputs as well.
    with_tracks: bool = True
    #: The work that may go on finding `Outputs.joint`.
    joint_work: int = 0

    def ask(self, pipeline: Pipeline, inputs: Values, rolled: Values, meter: Meter) -> Outputs:
        """One case, exactly."""
        of = list(pipeline.outputs if self.of is None else self.of)
        found = self._exact(pipeline, inputs, of, rolled, meter)
        meter.spend(self._cost(found), pipeline.compiled.span)
        return found

    def over(self, sweep: Sweep, on_progress: OnProgress | None = None) -> Answers[Outputs]:
        keys = _chosen_outputs(sweep, self.of or ())
        if self.of and self.stats:
            check_odds_stats(sweep, keys, self.stats)
        ports = sweep.pipelines[0].outputs
        usual = keys if self.of else [key for key in keys if ports[key].role == "output"] or keys
        keys = keys if self.with_tracks else usual

        def needed(call: Call) -> Sequence[Var]:
            return call.compiled.needed(call.fixed, call.compiled.results(tuple(keys))[1])

        # Dice that change nothing still move a seed's stream along.
        ask = evolve(self, of=keys)._case
        cells = sweep.run(ask, on_progress, None if self.simulation else needed)
        found = Answers(sweep, cells, (), bool(self.stats), self.simulation)
        if (self.stats or sweep.axes) and any(found.answered()):
            compared = keys if self.stats else usual
            return evolve(found, measures=odds_measures(sweep, cells, compared, self.stats))
        return found

    def _case(self, pipeline: Pipeline, inputs: Values, rolled: Values, budget: Budget) -> Outputs:
        def roll(simulation: Simulation, meter: Meter) -> Outputs:
            found = Outputs(simulation.odds(pipeline, inputs, self.of or (), rolled, meter))
            found.trials = next(iter(found.values())).total
            return found

        if self.simulation:
            found = roll(self.simulation, budget.inexact)
        else:
            try:
                found = self.ask(pipeline, inputs, rolled, budget.exact)
            except LimitError as error:
                found = _simulated(error, self.arithmetic, budget, roll)
        budget.kept = self._cost(found)
        return found

    def _cost(self, found: Outputs) -> int:
        """Answers are kept to the end, so they pay for memory. Reducing a fraction is quadratic."""
        lengths = ((len(odds), 1 + (odds.total.bit_length() >> 8)) for odds in found.values())
        return sum(count * (20 * n + self.in_full * (60 + 3 * n**2)) for count, n in lengths)

    def _exact(
        self, pipeline: Pipeline, inputs: Values, of: Sequence[str], rolled: Values, meter: Meter
    ) -> Outputs:
        """Each output's distribution, even where the joint table of them all is too large.

        Outputs that share their dice are cheapest together, and independent ones are cheapest
        apart. So they are tried together, for no more than the first suggests they cost apart.
        """
        found = Outputs()

        def add(names: Sequence[str]) -> Outputs:
            odds = pipeline.odds(inputs, names, rolled, meter=meter)
            for name in odds.types:
                found[name] = odds[name]
            if self.joint_work and len(names) == len(of):
                found.joint = odds.joint
            return found

        # With nothing asked for, the run may still be refused, or fail.
        if len(of) < 2:
            return add(of)
        budget = max(_SMALL_QUESTION, self.joint_work)
        for done, name in enumerate(of):
            rest = of[done:]
            if done < 2 and len(rest) > 1:
                with suppress(LimitError), meter.capped(budget):
                    return add(rest)
            before = meter.left
            add([name])
            budget = (before - meter.left) * len(rest)
        return found


@frozen
class FightQuestion:
    """How long a fight lasts, and how it ends."""

    #: How many rounds to list. None is until nearly all fights are over.
    rounds: int | None = None
    stats: Sequence[Stat] = ()
    simulation: Simulation | None = None
    arithmetic: Arithmetic = Arithmetic.EXACT
    #: Whether every case has its median and its rounds, which by default are then a fixed number.
    in_full: bool = False
    #: Whether each case's rounds will be drawn.
    is_charted: bool = False

    def ask(self, pipeline: Pipeline, inputs: Values, rolled: Values, meter: Meter) -> FightAnswer:
        """One case, with no rounds listed unless asked for. The meter pays for all its work."""
        budget = Budget(meter.limits)
        budget.exact = budget.inexact = meter
        return self._case(self.stats, self.rounds is not None, pipeline, inputs, rolled, budget)

    def over(self, sweep: Sweep, on_progress: OnProgress | None = None) -> Answers[FightAnswer]:
        check_fight_stats(sweep, self.stats)
        compares = bool(self.stats or sweep.axes)
        stats = [*(self.stats or usual_fight_stats(sweep, self.rounds)), *[MEDIAN] * self.in_full]
        ask = partial(self._case, stats, self.in_full or not compares)
        cells = sweep.run(ask, on_progress, None if self.simulation else _needed_in_a_fight)
        found = Answers(sweep, cells, (), bool(self.stats), self.simulation)
        if compares:
            found = evolve(found, measures=fight_measures(sweep, cells, self.stats, self.rounds))
            is_short = found.has_stats and any(TOO_LARGE in m.figures for m in found.measures)
        else:
            is_short = self.rounds is not None and not found.first().listed
        return evolve(found, unmet=shortfall(found)) if is_short else found

    def _case(
        self,
        stats: Sequence[Stat],
        is_listed: bool,
        pipeline: Pipeline,
        inputs: Values,
        rolled: Values,
        budget: Budget,
    ) -> FightAnswer:
        furthest = max([self.rounds or 0, *(stat.last_round for stat in stats)])

        def roll(simulation: Simulation, meter: Meter) -> Fight:
            return simulation.fight(pipeline, inputs, furthest, rolled, meter)

        solver = FightSolver(self.arithmetic, pipeline, inputs, rolled, budget)
        try:
            fight = roll(self.simulation, budget.inexact) if self.simulation else solver.solve()
        except LimitError as error:
            if self.simulation:
                raise
            # A track that runs away and keeps fights from ending is a slip, and needs no estimate.
            instead = partial(_simulated, error, self.arithmetic, budget, roll)
            if error.diagnostics[0].code == "track-runs-away" and instead(FEWEST_TRIALS).never:
                raise
            fight = instead()
        answer = self._answer(fight, None if fight.sample else solver, stats, is_listed)
        for rounds in filter(None, (answer.listed, answer.charted)):
            length = 1 + (rounds.unfinished.as_integer_ratio()[1].bit_length() >> 8)
            budget.kept += 20 * length * len(rounds.ends_on)
        return answer

    def _answer(
        self, fight: Fight, solver: FightSolver | None, stats: Sequence[Stat], is_listed: bool
    ) -> FightAnswer:
        answer = FightAnswer(ending_figures(fight), trials=fight.trials, error=fight.error)
        answer.rounds, answer.longest = self.rounds, fight.sample and fight.sample.longest

        def read_from(reading: Callable[[Fight], R]) -> R:
            return solver.read(reading) if solver else reading(fight)

        @cache
        def length() -> int:
            with suppress(LimitError):
                return read_from(natural_length)
            return DEFAULT_ROUNDS

        def read(reading: Callable[[Fight], R]) -> R | None:
            try:
                found = read_from(reading)
            except LimitError as error:
                answer.shortfall = answer.shortfall or copy(error)
                return None
            answer.error = max(answer.error, getattr(found, "error", 0))
            return found

        answer.figures = {stat: fight_figure(stat, fight) for stat in (MEAN, NEVER)}
        if is_listed:
            count = self.rounds
            if count is None:
                count = DEFAULT_ROUNDS if self.in_full else length()
            answer.listed = read(partial(Rounds.of, count=count))
        for stat in stats:
            if stat not in answer.figures and stat.kind != "ending":
                answer.figures[stat] = read(partial(_timed_figure, stat)) or TOO_LARGE
        if self.is_charted:
            count = max(length(), _FEWEST_CHARTED) if self.rounds is None else self.rounds
            answer.charted = read(partial(Rounds.of, count=count))
        return answer


def _needed_in_a_fight(call: Call) -> Sequence[Var]:
    compiled = call.compiled.round(call.fixed, call.compiled.renewed(call.given))
    return compiled.steady + compiled.state


def _timed_figure(stat: Stat, fight: Fight) -> Figure:
    if stat.kind == "percentile":
        return fight_figure(stat, fight)
    return Rounds.of(fight, stat.last_round).chance_of(stat)


def _simulated(
    error: LimitError,
    arithmetic: Arithmetic,
    budget: Budget,
    roll: Callable[[Simulation, Meter], R],
    trials: int = MOST_TRIALS,
) -> R:
    """An estimate in place of the answer that hit this limit. Failing that, the error stands."""
    if arithmetic is Arithmetic.ANY and is_too_large(error):
        meter = Meter(budget.inexact.limits)
        try:
            with suppress(LimitError):
                return roll(Simulation(trials, affords=budget.rolling), meter)
        finally:
            budget.inexact.charge(meter.spent)
    raise error


def shortfall(answers: Answers[FightAnswer]) -> LimitError | None:
    """The first limit that has kept a figure from being worked out."""
    return next((each.shortfall for _, each in answers.answered() if each.shortfall), None)


def _chosen_outputs(sweep: Sweep, of: Sequence[str]) -> list[str]:
    """Those named, or else all the outputs and tracks that every ruleset has."""
    known = [pipeline.outputs for pipeline in sweep.pipelines]
    keys = list(dict.fromkeys(map(name_key, of)))
    for key in keys if len(known) > 1 else ():
        require_everywhere(key, "output", [(p.ruleset, p.outputs) for p in sweep.pipelines])
    keys = keys or [key for key in known[0] if all(key in outputs for outputs in known)]
    if not keys and len(known) > 1:
        raise Fault(
            "no-outputs", "These rulesets have no output or track in common to compare."
        ).at(None)
    if not keys:
        name = sweep.pipelines[0].procedure.name
        hint = "Add one, such as `output taken = 0`."
        raise Fault("no-outputs", f"`{name.spelling}` has no output or track.", hint).at(name.span)
    return keys
