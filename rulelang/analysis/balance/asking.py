"""What questions about odds and about fights have in common, and what both give.

A question's `over` answers every case of a sweep, which may have only one.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, Generic, NamedTuple, Self, TypeVar

from attrs import evolve, frozen

from rulelang.analysis.balance.answers import Answer
from rulelang.analysis.balance.arithmetic import Arithmetic, Budget
from rulelang.analysis.balance.figures import NOT_APPLICABLE, TOO_LARGE, Figure, chance_figure
from rulelang.analysis.balance.goals import Goal
from rulelang.analysis.balance.measures import (
    BEST,
    A,
    Measure,
    given_measure,
    play_measures,
)
from rulelang.analysis.balance.simulation import MOST_TRIALS, Simulation, Tally
from rulelang.analysis.balance.sweep import Cell, Sweep, T, require_everywhere
from rulelang.analysis.case import Case
from rulelang.diagnostics import Fault, LimitError, RuleError
from rulelang.engine.distributions import Odds
from rulelang.engine.fight.result import Fight
from rulelang.limits import Meter, is_too_large
from rulelang.names import name_key
from rulelang.program.decisions import decisions_of

R = TypeVar("R")
#: Called with the number of cases that are done.
OnProgress = Callable[[int], None]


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
    when: str | None = None
    goal: Goal | None = None
    after: int | None = None
    #: The limit that kept back a figure that was asked for by name. The rest still stand.
    unmet: LimitError | None = None
    shown: Sequence[Shown] = ()

    @property
    def simulated(self) -> list[tuple[Cell[T], int]]:
        """Each cell whose answer was rolled, and how many times."""
        pairs = ((cell, getattr(answer, "attempts", None)) for cell, answer in self.answered())
        return [(cell, trials) for cell, trials in pairs if trials]

    @property
    def asked(self) -> Measure:
        """The first statistic that was asked for."""
        return next(measure for measure in self.measures if not measure.is_extra)

    def answered(self) -> Iterator[tuple[Cell[T], T]]:
        return ((cell, cell.answer) for cell in self.cells if cell.answer)

    @property
    def aim(self) -> str:
        """What best play is for, such as `mean rounds` or `chance of heroes`."""
        return self.measures[0].title.removesuffix(f", {BEST}").replace(": ", " of ", 1)

    def first(self) -> T:
        """The first answer that there is. If there is none, it fails with the reason."""
        for _, answer in self.answered():
            return answer
        raise next(cell.gap.error for cell in self.cells if cell.gap)


@frozen(kw_only=True)
class Question:
    #: The answer takes this condition as given.
    when: str | None = None
    #: Without one, every decision is played as usual.
    goal: Goal | None = None
    #: Whether a case keeps its tactic, which holds much memory.
    _keeps_tactic: bool = False
    #: Whether a ruleset with no decisions is compared as it is, and so isn't a mistake.
    _may_lack_decisions: bool = False

    def _within(self, sweep: Sweep) -> Self:
        chooses = bool(self.goal) and any(decisions_of(p.procedure) for p in sweep.pipelines)
        return evolve(self, keeps_tactic=not sweep.axes, may_lack_decisions=chooses)

    def _fitted(self, case: Case) -> Self:
        is_plain = self._may_lack_decisions and not decisions_of(case.pipeline.procedure)
        return evolve(self, goal=None) if is_plain else self

    def _terms(self, case: Case) -> dict[str, Any]:
        return case.arguments | {"when": self.when} | (self.goal.arguments if self.goal else {})

    def _note(self, answer: Answer, found: Odds | Fight | Tally) -> None:
        answer.not_offered = found.not_offered
        if self._keeps_tactic and not isinstance(found, Tally):
            answer.tactic = answer.tactic or found.tactic
        if self.when is not None:
            error = answer.error * (found.chance != 1)
            answer.given = chance_figure(found.chance, answer.attempts, error)

    def _finished(self, found: Answers[A], measures: list[Measure]) -> Answers[A]:
        """Under best play, the goal is the first measure."""
        if self.goal:
            measures[:1] = play_measures(measures[0], found.cells)
        if self.when is not None and found.sweep.axes:
            measures.append(given_measure(found.cells, self.when, measures[0].subject))
        return evolve(found, measures=measures)


def or_gap(figure: Callable[[], Figure]) -> Figure:
    """Usual play may fail, or never meet the condition, where best play doesn't."""
    try:
        return figure()
    except RuleError as error:
        return TOO_LARGE if isinstance(error, LimitError) else NOT_APPLICABLE


def simulated_instead(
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


def chosen_outputs(sweep: Sweep, of: Sequence[str]) -> list[str]:
    """Those named, or else all the outputs and tracks that every ruleset has."""
    known = [pipeline.outputs for pipeline in sweep.pipelines]
    keys = list(dict.fromkeys(map(name_key, of)))
    for key in keys if len(known) > 1 else ():
        whole = key.partition("[")[0]
        require_everywhere(whole, "output", [(p.ruleset, p.outputs) for p in sweep.pipelines])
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
