"""The one way to ask about a fight. The commands, `serve`, the page and `diff` all use it."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from copy import copy
from functools import cache, partial
from typing import Any, TypeVar

from attrs import evolve, frozen

from rulelang.analysis.balance.answers import (
    BestPlay,
    FightAnswer,
    Outputs,
    Rounds,
    at_the_end,
    natural_length,
    who_stands,
)
from rulelang.analysis.balance.arithmetic import Arithmetic, Budget, FightSolver
from rulelang.analysis.balance.asking import (
    Answers,
    OnProgress,
    Question,
    chosen_outputs,
    or_gap,
    simulated_instead,
)
from rulelang.analysis.balance.figures import (
    NOT_APPLICABLE,
    TOO_LARGE,
    Figure,
    ending_figures,
    fight_figure,
)
from rulelang.analysis.balance.measures import (
    Measure,
    check_fight_stats,
    check_odds_stats,
    fight_measures,
    odds_measures,
    usual_fight_stats,
)
from rulelang.analysis.balance.simulation import FEWEST_TRIALS, Simulation
from rulelang.analysis.balance.statistics import MEAN, MEDIAN, NEVER, Stat
from rulelang.analysis.balance.sweep import Cell, Sweep
from rulelang.analysis.case import Case
from rulelang.diagnostics import LimitError, RuleError
from rulelang.engine.api.call import Call
from rulelang.engine.api.ruleset import DEFAULT_ROUNDS
from rulelang.engine.fight.result import Fight
from rulelang.limits import Meter
from rulelang.program.nodes import Var

R = TypeVar("R")
_FEWEST_CHARTED = 5


@frozen
class FightQuestion(Question):
    """How a fight ends, how long it lasts, and what is left."""

    #: How many rounds to list. None is until nearly all fights are over.
    rounds: int | None = None
    #: With `of`, they are of those tracks, apart from the chances of endings.
    stats: Sequence[Stat] = ()
    simulation: Simulation | None = None
    arithmetic: Arithmetic = Arithmetic.EXACT
    #: Whether every case has its median and its rounds, which by default are then a fixed number.
    in_full: bool = False
    #: Whether each case's rounds will be drawn.
    is_charted: bool = False
    #: The tracks and outputs to give as they are at the end.
    of: Sequence[str] = ()
    #: The round after which it is called off.
    after: int | None = None

    def ask(self, case: Case, meter: Meter) -> FightAnswer:
        """One case, with no rounds listed unless asked for. The meter pays for all its work."""
        budget = Budget(meter.limits)
        budget.exact = budget.inexact = meter
        return self._case(self.rounds is not None, case, budget)

    def over(self, sweep: Sweep, on_progress: OnProgress | None = None) -> Answers[FightAnswer]:
        track, aim = self.goal.in_a_fight() if self.goal else ("", MEAN)
        named = chosen_outputs(sweep, self.of) if self.of else []
        own = [stat for stat in self.stats if not named or stat.kind in ("ending", "never")]
        others = [stat for stat in self.stats if stat not in own]
        check_fight_stats(sweep, [*own, aim], self.after)
        check_odds_stats(sweep, named, others)
        compares = bool(self.stats or sweep.axes)
        is_usual = not (self.stats or ((named or self.goal) and compares))
        stats = usual_fight_stats(sweep, self.rounds) if is_usual else own
        question = evolve(self, of=named, stats=[*stats, *[MEDIAN] * self.in_full])
        ask = partial(question._within(sweep)._case, self.in_full or not compares)

        def needed(call: Call) -> Collection[Var]:
            return call.needed_in_fight(named, self.when)

        cells = sweep.run(ask, on_progress, None if self.simulation or self.goal else needed)
        found = Answers(sweep, cells, (), bool(self.stats), self.simulation, self.when, self.goal)
        found = evolve(found, after=self.after)
        if (compares or self.goal) and any(found.answered()):
            measures = self._final_measures(found, [track], [MEAN]) if track else []
            if self.goal and not track:
                measures = fight_measures(sweep, cells, [aim])
            if compares and named and (others or not own):
                measures += self._final_measures(found, named, others)
            if compares and (own or is_usual):
                measures += fight_measures(sweep, cells, own)
            found = self._finished(found, measures)
        if compares:
            is_short = found.has_stats and any(TOO_LARGE in m.figures for m in found.measures)
        else:
            is_short = self.rounds is not None and not found.first().listed
        return evolve(found, unmet=shortfall(found)) if is_short else found

    def _final_measures(
        self, found: Answers[FightAnswer], of: Sequence[str], stats: Sequence[Stat]
    ) -> list[Measure]:
        cells = [
            Cell(c.at, c.pipeline, c.inputs, c.answer.final if c.answer else None, c.gap)
            for c in found.cells
        ]
        then = at_the_end(self.after)
        return [
            evolve(each, subject=f"{each.subject} {then}", title=f"{each.title} {then}")
            for each in odds_measures(found.sweep, cells, of, stats)
        ]

    def _case(self, is_listed: bool, case: Case, budget: Budget) -> FightAnswer:
        if self.goal:
            answer = self._best(is_listed, case, budget)
        else:
            answer = self._solved(is_listed, case, budget)
        for rounds in filter(None, (answer.listed, answer.charted)):
            length = 1 + (rounds.unfinished.as_integer_ratio()[1].bit_length() >> 8)
            budget.kept += 20 * length * len(rounds.ends_on)
        budget.kept += sum(20 * len(odds) for odds in answer.final.values())
        return answer

    def _best(self, is_listed: bool, case: Case, budget: Budget) -> FightAnswer:
        assert self.goal
        track, stat = self.goal.in_a_fight()
        arithmetic = Arithmetic.QUICKEST if self.arithmetic is Arithmetic.ANY else self.arithmetic

        def figure(answer: FightAnswer) -> Figure:
            if track not in answer.final:
                return NOT_APPLICABLE if track else answer.figure(stat)
            return answer.final.figure(stat, track, case.pipeline.result(track).type)

        usual = FightQuestion(arithmetic=arithmetic, of=[track] * bool(track), when=self.when)
        of = list(dict.fromkeys([*usual.of, *self.of]))
        best = evolve(self._fitted(case), arithmetic=arithmetic, of=of)
        answer = best._solved(is_listed, case, budget)
        own = Budget(budget.exact.limits)
        before = or_gap(lambda: figure(usual._solved(False, case, own)))
        budget.inexact.charge(own.exact.spent + own.inexact.spent)
        answer.play = BestPlay(figure(answer), before)
        return answer

    def _solved(self, is_listed: bool, case: Case, budget: Budget) -> FightAnswer:
        if standing := [] if self.of or not is_listed else who_stands(case.pipeline):
            try:
                return self._asking(standing, is_listed, case, budget)
            except RuleError as error:
                if error.diagnostics[0].code != "endless-fight":  # then nobody is ever left
                    raise
        return self._asking((), is_listed, case, budget)

    def _asking(
        self, standing: Sequence[str], is_listed: bool, case: Case, budget: Budget
    ) -> FightAnswer:
        furthest = max([self.rounds or 0, *(stat.last_round for stat in self.stats)])
        asked: dict[str, Any] = {"of": [*self.of, *standing], "after": self.after}

        def roll(simulation: Simulation, meter: Meter) -> Fight:
            return simulation.fight(case, furthest, meter, when=self.when, **asked)

        solve = partial(case.pipeline.fight, rounds=0, **asked, **self._terms(case))
        solver = FightSolver(self.arithmetic, solve, budget)
        try:
            fight = roll(self.simulation, budget.inexact) if self.simulation else solver.solve()
        except LimitError as error:
            if self.simulation:
                raise
            # A track that runs away and keeps fights from ending is a slip, and needs no estimate.
            instead = partial(simulated_instead, error, self.arithmetic, budget, roll)
            if error.diagnostics[0].code == "track-runs-away" and instead(FEWEST_TRIALS).never:
                raise
            fight = instead()
        answer = self._answer(fight, None if fight.sample else solver, is_listed)
        answer.final, answer.standing = (_finals(fight, keys) for keys in (self.of, standing))
        return answer

    def _answer(self, fight: Fight, solver: FightSolver | None, is_listed: bool) -> FightAnswer:
        answer = FightAnswer(ending_figures(fight), rounds=self.rounds, after=self.after)
        answer.error, answer.trials = fight.error, fight.trials
        if fight.sample and fight.trials:
            answer.longest = fight.sample.longest
            answer.attempts = round(fight.trials / fight.chance)
        self._note(answer, fight)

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

        def rounds(count: int) -> Rounds | None:
            last = count if self.after is None else min(count, self.after)
            return read(partial(Rounds.of, count=last))

        answer.figures = {stat: fight_figure(stat, fight) for stat in (MEAN, NEVER)}
        if is_listed:
            count = self.rounds
            if count is None:
                count = DEFAULT_ROUNDS if self.in_full else length()
            answer.listed = rounds(count)
        for stat in self.stats:
            if stat not in answer.figures and stat.kind != "ending":
                answer.figures[stat] = read(partial(_timed_figure, stat)) or TOO_LARGE
        if self.is_charted:
            count = max(length(), _FEWEST_CHARTED) if self.rounds is None else self.rounds
            answer.charted = rounds(count)
        return answer


def _finals(fight: Fight, keys: Sequence[str]) -> Outputs:
    """A fight that never ends has none."""
    found = Outputs({key: fight.final[key] for key in keys if fight.final.get(key)})
    found.error = fight.error
    found.trials = next((odds.total for odds in found.values() if fight.trials), None)
    return found


def _timed_figure(stat: Stat, fight: Fight) -> Figure:
    if stat.kind == "percentile":
        return fight_figure(stat, fight)
    return Rounds.of(fight, stat.last_round).chance_of(stat)


def shortfall(answers: Answers[FightAnswer]) -> LimitError | None:
    """The first limit that has kept a figure from being worked out."""
    return next((each.shortfall for _, each in answers.answered() if each.shortfall), None)
