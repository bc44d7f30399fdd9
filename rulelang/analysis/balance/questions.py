"""The one way to ask for odds or a fight. The commands, `serve`, the page and `diff` all use it.

`ask` answers one case, and `over` answers every case of a sweep, which may have only one.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Generic

from attrs import evolve, frozen

from rulelang.analysis.balance.answers import FightAnswer, Outputs
from rulelang.analysis.balance.figures import TOO_LARGE
from rulelang.analysis.balance.measures import (
    Measure,
    check_fight_stats,
    check_odds_stats,
    fight_measures,
    odds_measures,
)
from rulelang.analysis.balance.simulation import Simulation
from rulelang.analysis.balance.statistics import Stat
from rulelang.analysis.balance.sweep import Cell, Sweep, T, require_everywhere
from rulelang.diagnostics import Fault, LimitError
from rulelang.engine.api.ruleset import Pipeline, Values
from rulelang.limits import Meter
from rulelang.names import name_key

#: Called with the number of cases that are done.
OnProgress = Callable[[int], None]
_SMALL_QUESTION = 50_000


@frozen
class Answers(Generic[T]):
    sweep: Sweep
    cells: Sequence[Cell[T]]
    #: The statistics that were asked for, or else those that suit a comparison.
    measures: Sequence[Measure]
    has_stats: bool
    simulation: Simulation | None
    #: The limit that kept back a figure that was asked for by name. The rest still stand.
    unmet: LimitError | None = None

    @property
    def trials(self) -> int | None:
        return self.simulation.trials if self.simulation else None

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
    #: Whether every chance will be written out, which is work too.
    in_full: bool = False
    #: Whether "all of them" includes the tracks, where there are outputs as well.
    with_tracks: bool = True
    #: The work that may go on finding `Outputs.joint`.
    joint_work: int = 0

    def ask(self, pipeline: Pipeline, inputs: Values, rolled: Values, meter: Meter) -> Outputs:
        of = list(pipeline.outputs if self.of is None else self.of)
        return self._ask(of, pipeline, inputs, rolled, meter)

    def over(self, sweep: Sweep, on_progress: OnProgress | None = None) -> Answers[Outputs]:
        keys = _chosen_outputs(sweep, self.of or ())
        if self.of and self.stats:
            check_odds_stats(sweep, keys, self.stats)
        if not (self.of or self.with_tracks):
            keys = [key for key in keys if sweep.pipelines[0].outputs[key].role == "output"] or keys
        cells = sweep.run(partial(self._ask, keys), on_progress)
        found = Answers(sweep, cells, (), bool(self.stats), self.simulation)
        if (self.stats or sweep.axes) and any(found.answered()):
            return evolve(
                found, measures=odds_measures(sweep, cells, keys, self.stats, found.trials)
            )
        return found

    def _ask(
        self, of: list[str], pipeline: Pipeline, inputs: Values, rolled: Values, meter: Meter
    ) -> Outputs:
        if self.simulation:
            return Outputs(self.simulation.odds(pipeline, inputs, of, rolled, meter))
        found = self._exact(pipeline, inputs, of, rolled, meter)
        for odds in found.values():
            # Answers are kept to the end, so they pay for memory. Reducing a fraction is quadratic.
            length = 1 + (odds.total.bit_length() >> 8)
            each = 20 * length + self.in_full * (60 + 3 * length**2)
            meter.spend(len(odds.weights) * each, pipeline.compiled.span)
        return found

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

    #: How many rounds to list. None leaves that until the answer is written.
    rounds: int | None = None
    stats: Sequence[Stat] = ()
    simulation: Simulation | None = None
    #: Whether a sweep without `stats` is wanted in full, and not as the usual figures.
    in_full: bool = False

    def ask(self, pipeline: Pipeline, inputs: Values, rolled: Values, meter: Meter) -> FightAnswer:
        furthest = max([self.rounds or 0, *(stat.last_round for stat in self.stats)])
        if self.simulation:
            return FightAnswer(self.simulation.fight(pipeline, inputs, furthest, rolled, meter))
        return FightAnswer(pipeline.fight(inputs, furthest, rolled, meter=meter))

    def over(self, sweep: Sweep, on_progress: OnProgress | None = None) -> Answers[FightAnswer]:
        check_fight_stats(sweep, self.stats)
        cells = sweep.run(self.ask, on_progress)
        found = Answers(sweep, cells, (), bool(self.stats), self.simulation)
        is_short = False
        if self.stats or (sweep.axes and not self.in_full):
            measures = fight_measures(sweep, cells, self.stats, self.rounds, found.trials)
            found = evolve(found, measures=measures)
            is_short = found.has_stats and any(TOO_LARGE in each.figures for each in measures)
        elif self.rounds is not None and not sweep.axes:
            is_short = not found.first().by_round(self.rounds)
        return evolve(found, unmet=shortfall(found)) if is_short else found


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
