"""One question, put to both sides."""

from typing import Any

from attrs import Factory, define

from rulelang.analysis.balance.answers import Outputs
from rulelang.analysis.balance.fight_question import FightQuestion
from rulelang.analysis.balance.goals import Goal
from rulelang.analysis.balance.odds_question import OddsQuestion
from rulelang.analysis.balance.sweep import Gap
from rulelang.analysis.case import Case
from rulelang.analysis.diff.moves import FIGHT, Move, fight_moves, figures, mean_rounds, odds_moves
from rulelang.analysis.diff.settings import Settings, asked_of, inputs_and_chosen
from rulelang.diagnostics import LimitError, RuleError
from rulelang.engine.api.ruleset import Pipeline
from rulelang.limits import Cost, Meter
from rulelang.names import name_key

#: Fights of the same mean length are told apart by the chance of ending on each of these rounds.
_ROUNDS_COMPARED = 20


class OutOfWork(Exception):
    pass


@define
class Outcome:
    #: Whether each side that was asked had an answer.
    is_answered: bool = False
    moves: list[Move] = Factory(list)
    #: Set where the sides differ in having an answer, or in why they have none.
    old_failure: Gap | None = None
    new_failure: Gap | None = None
    #: Whether a `require` refuses it on both sides.
    is_refused: bool = False
    #: Why it wasn't compared, or not in full.
    left_out: str = ""
    #: The outputs and tracks that depend on the dice.
    random: set[str] = Factory(set)

    @property
    def differs(self) -> bool:
        return bool(self.moves or self.old_failure or self.new_failure)


class Pair:
    """A procedure on each side; with no old one, the new one's figures stand alone.

    Only running out of `work` raises anything.
    """

    def __init__(
        self, old: Pipeline | None, new: Pipeline, meter: Meter, goal: Goal | None = None
    ) -> None:
        self.sides, self.meter, self.goal = [old, new] if old else [new], meter, goal
        before = self.sides[0].outputs
        self.shared = {k: (p.type, before[k].type) for k, p in new.outputs.items() if k in before}
        if goal:  # the others would only show how ties were broken
            self.shared = {k: types for k, types in self.shared.items() if k == name_key(goal.text)}

    def round(self, inputs: Settings, joint_work: int = 0) -> Outcome:
        """`joint_work` may go on how the outputs go together, if each alone is as it was."""

        def ask(work: int) -> tuple[Outcome, list[Outputs]]:
            return self._ask(
                OddsQuestion(list(self.shared), joint_work=work, goal=self.goal), inputs
            )

        # Any work at all gets the joint odds of a small question.
        outcome, answers = ask(1)
        if not answers:
            return outcome
        outcome.random = {key for odds in answers for key in odds if len(odds[key]) > 1}
        if len(answers) == 1:
            outcome.moves = list(figures(*answers))
            return outcome
        outcome.moves = odds_moves(answers[0], answers[1], self.shared)
        if outcome.moves or len(outcome.random) < 2 or _are_joint(answers):
            return outcome
        answers = ask(joint_work)[1] if joint_work else []
        if _are_joint(answers):
            outcome.moves = odds_moves(answers[0], answers[1], self.shared)
        else:
            outcome.left_out = "each result alone is as it was, but together they are too many."
        return outcome

    def fight(self, inputs: Settings, should_move: bool = False) -> Outcome:
        """Rounds are dear to list, and needed only if the means are equal."""
        rounds = None if should_move or self.goal or not self.sides[1:] else _ROUNDS_COMPARED
        outcome, answers = self._ask(FightQuestion(rounds, goal=self.goal), inputs)
        if should_move and answers[1:] and mean_rounds(answers[0]) == mean_rounds(answers[1]):
            return self.fight(inputs)
        if len(answers) == 1:
            outcome.moves = [Move(FIGHT, "mean", "", None, mean_rounds(*answers))]
        elif answers:
            outcome.moves = list(fight_moves(*answers))
            shortfall = answers[0].shortfall or answers[1].shortfall
            if shortfall and not outcome.moves:
                outcome.left_out = self._failure(shortfall).message
        return outcome

    def _ask(
        self, question: OddsQuestion | FightQuestion, inputs: Settings
    ) -> tuple[Outcome, list[Any]]:
        """Each side's answer. If one has none, the outcome says why, and there are none at all."""
        answers = []
        failures: list[Gap | None] = [None] * (2 - len(self.sides))
        for side in self.sides:
            given, chosen = inputs_and_chosen(side, inputs)
            try:
                self.meter.spend(Cost.QUESTION, side.compiled.span)
                answers.append(
                    asked_of(side, question).ask(Case(side, given, chosen=chosen), self.meter)
                )
                failures.append(None)
            except RuleError as error:
                failures.append(self._failure(error))
        old, new = failures
        if not (old or new):
            return Outcome(is_answered=True), answers
        if too_large := next((t for t in failures if t and t.kind == "too_large"), None):
            return Outcome(left_out=too_large.message), []
        if not (old and new and old.kind == new.kind):
            return Outcome(old_failure=old, new_failure=new), []
        why = f"neither side has an answer. {new.message}"
        return Outcome(is_refused=new.kind == "refused", left_out=why), []

    def _failure(self, error: RuleError) -> Gap:
        if isinstance(error, LimitError):
            if error.limit == "work":
                raise OutOfWork
            # A run that broke another limit did work that the meter never saw.
            self.meter.charge(self.meter.limits.run_work * (error.limit == "run_work"))
        return Gap.of(error)


def _are_joint(answers: list[Outputs]) -> bool:
    return bool(answers) and all(odds.joint is not None for odds in answers)
