"""The one way to ask for odds. The commands, `serve`, the page and `diff` all use it."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from attrs import evolve, frozen

from rulelang.analysis.balance.answers import BestPlay, Outputs
from rulelang.analysis.balance.arithmetic import Arithmetic, Budget
from rulelang.analysis.balance.asking import (
    Answers,
    OnProgress,
    Question,
    chosen_outputs,
    or_gap,
    simulated_instead,
)
from rulelang.analysis.balance.measures import check_odds_stats, odds_measures
from rulelang.analysis.balance.simulation import Simulation
from rulelang.analysis.balance.statistics import MEAN, Stat
from rulelang.analysis.balance.sweep import Sweep
from rulelang.analysis.case import Case
from rulelang.diagnostics import LimitError
from rulelang.limits import Meter
from rulelang.names import name_key

_SMALL_QUESTION = 50_000


@frozen
class OddsQuestion(Question):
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

    def ask(self, case: Case, meter: Meter) -> Outputs:
        """One case, exactly."""
        of = list(case.pipeline.outputs if self.of is None else self.of)
        return self._exact(case, of, meter)

    def over(self, sweep: Sweep, on_progress: OnProgress | None = None) -> Answers[Outputs]:
        aim = [name_key(self.goal.text)] if self.goal else []
        keys = chosen_outputs(sweep, [*aim, *(self.of or ())])
        if self.of and self.stats:
            check_odds_stats(sweep, keys, self.stats)
        usual = keys
        if not (self.of or aim):
            usual = [key for key in keys if sweep.pipelines[0].result(key).role == "output"] or keys
        keys = keys if self.with_tracks else usual

        # Dice that change nothing still move a seed's stream along.
        needed = None if self.simulation or aim else lambda call: call.needed(keys, self.when)
        cells = sweep.run(evolve(self, of=keys)._within(sweep)._case, on_progress, needed)
        found = Answers(sweep, cells, (), bool(self.stats), self.simulation, self.when, self.goal)
        if not (self.stats or sweep.axes or aim) or not any(found.answered()):
            return found
        compared = keys if self.stats else usual[len(aim) :] * bool(sweep.axes)
        measures = odds_measures(sweep, cells, aim, [MEAN] * len(aim))
        return self._finished(found, measures + odds_measures(sweep, cells, compared, self.stats))

    def _case(self, case: Case, budget: Budget) -> Outputs:
        of = self.of or ()

        def roll(simulation: Simulation, meter: Meter) -> Outputs:
            tally = simulation.odds(case, of, meter, self.when)
            found = Outputs(tally.counts)
            found.trials, found.attempts = found[of[0]].total, tally.trials
            self._note(found, tally)
            return found

        if self.goal:
            found = self._best(case, budget)
        elif self.simulation:
            found = roll(self.simulation, budget.inexact)
        else:
            try:
                found = self._exact(case, of, budget.exact)
            except LimitError as error:
                found = simulated_instead(error, self.arithmetic, budget, roll)
        budget.kept = self._cost(found)
        return found

    def _best(self, case: Case, budget: Budget) -> Outputs:
        of, usual = self.of or (), evolve(self, goal=None)
        found = self._fitted(case)._exact(case, of, budget.exact)
        slot = case.pipeline.result(of[0])
        figure = partial(Outputs.figure, stat=MEAN, key=of[0], found=slot.type)
        before = or_gap(lambda: figure(usual._exact(case, of[:1], budget.inexact)))
        found.play = BestPlay(figure(found), before)
        return found

    def _cost(self, found: Outputs) -> int:
        """Answers are kept to the end, so they pay for memory. Reducing a fraction is quadratic."""
        lengths = ((len(odds), 1 + (odds.total.bit_length() >> 8)) for odds in found.values())
        return sum(count * (20 * n + self.in_full * (60 + 3 * n**2)) for count, n in lengths)

    def _exact(self, case: Case, of: Sequence[str], meter: Meter) -> Outputs:
        found = self._each_output(case, of, meter)
        meter.spend(self._cost(found), case.pipeline.compiled.span)
        return found

    def _each_output(self, case: Case, of: Sequence[str], meter: Meter) -> Outputs:
        """Each output's distribution, even where the joint table of them all is too large.

        Outputs that share their dice are cheapest together, and independent ones are cheapest
        apart. So they are tried together, for no more than the first suggests they cost apart.
        """
        found = Outputs()

        def add(names: Sequence[str]) -> Outputs:
            odds = case.pipeline.odds(of=names, meter=meter, **self._terms(case))
            found.update(odds)
            self._note(found, odds)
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
