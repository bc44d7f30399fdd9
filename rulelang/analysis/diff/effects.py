"""What a change does to one procedure's odds and fights."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from math import prod
from typing import Any, NamedTuple, TypeVar

from attrs import Factory, define

from rulelang.analysis.diff.cases import (
    Combination,
    Touched,
    Varied,
    combinations,
    members,
    varied_inputs,
)
from rulelang.analysis.diff.moves import FIGHT, Move, fight_moves, figures, odds_moves
from rulelang.analysis.work import spend, switch
from rulelang.diagnostics import LimitError, RefusedError, RuleError
from rulelang.engine.fight import Fight
from rulelang.engine.pipeline import Pipeline
from rulelang.limits import Meter
from rulelang.names import counted, listing, name_key

T = TypeVar("T")
#: Fights of the same mean length are told apart by the chance of ending on each of these rounds.
ROUNDS_COMPARED = 20
#: What asking one question costs, beyond the engine's own count.
_CASE_WORK = 1_500
#: What trying another option costs, even if the rules don't load with it.
_TRIAL_WORK = 500_000
_MOST_SETTINGS_TRIED = 40
_MOST_CASES_TRIED = 50
_WORD = re.compile(r'"[^"]*"|\w+')


class Trouble(NamedTuple):
    """Why one side has no answer."""

    #: "refused", "fails" or "over a limit"
    sort: str
    message: str


@define
class Case:
    """One combination whose results aren't what they were."""

    values: Combination
    #: Whether it has an entry that the old rules lack.
    is_new: bool
    moves: list[Move] = Factory(list)
    #: Whether its fight was worked out, so that the lack of a move there means something.
    was_fought: bool = False
    #: Set where one side has an answer and the other has none.
    old_trouble: Trouble | None = None
    new_trouble: Trouble | None = None


@define
class Effects:
    procedure: str
    varied: Sequence[Varied] = ()
    #: Each output and track of the new rules, to its spelling and its role.
    results: Mapping[str, tuple[str, str]] = Factory(dict)
    #: Those of them that depend on the dice.
    random: set[str] = Factory(set)
    #: How many combinations both sides have.
    total: int = 0
    cases: list[Case] = Factory(list)
    #: How many combinations a `require` refuses on both sides.
    refused: int = 0
    #: Each thing that was left out, and why.
    not_compared: list[str] = Factory(list)
    #: Settings, as `name=value`, under which results move when they don't by default.
    moves_with: list[str] = Factory(list)
    #: The flags and choices that the changed lines read, and that nothing set or varied.
    at_default: list[str] = Factory(list)


class _OutOfWork(Exception):
    pass


class Comparison:
    """`settings` holds the inputs that are fixed. One that a side lacks isn't given to it."""

    def __init__(
        self, old: Pipeline, new: Pipeline, settings: Mapping[str, Any], touched: Touched
    ) -> None:
        self.old, self.new, self.settings, self.touched = old, new, settings, touched
        self.varied = varied_inputs(old, new, settings)
        self.shared = [key for key in new.outputs if key in old.outputs]
        results = {key: (port.name.spelling, port.role) for key, port in new.outputs.items()}
        total = prod(len(each.values) - len(each.added) for each in self.varied)
        self.effects = Effects(new.name, self.varied, results, total=total)
        self._left_out: Counter[tuple[str, str]] = Counter()
        self._tried: list[Case] = []

    def run(self, meter: Meter, only_touched: bool) -> None:
        effects, limits = self.effects, meter.limits
        given = {*self.settings, *(each.key for each in self.varied)}
        sides = (self.old, self.new)
        needed = {k: None for s in sides for k, port in s.inputs.items() if not port.default}
        if missing := [key for key in needed if key not in given]:
            effects.not_compared.append(
                f"It needs {listing(missing)}. Add {missing[0]}=... to the command."
            )
            return
        wanted = combinations(self.varied, self.touched, only_touched)
        cases = [Case(values, self._is_new(values)) for values in islice(wanted, limits.cases)]
        if next(wanted, None) is not None:
            effects.not_compared.append(
                f"All but the first {limits.cases:,} combinations: that is the `cases` limit. "
                "Raise it with --limit cases=..., or fix an input."
            )
        self._tried = [case for case in cases if not case.is_new]
        # One round is cheap and a fight is dear, so no fight is begun until every round is done.
        answered = self._each("the odds", self._round, cases, meter)
        if self.new.procedure.endings and self.old.procedure.endings:
            self._each("the fights", self._fight, answered, meter)
        elif any(side.procedure.endings for side in sides):
            effects.not_compared.append("The fights: only one side has an `until`.")
        effects.cases = [c for c in cases if c.moves or c.old_trouble or c.new_trouble]
        effects.not_compared += [
            f"{what.capitalize()} of {counted(count, 'combination')}: {why}"
            for (what, why), count in self._left_out.items()
        ]

    def look_further(self, meter: Meter) -> None:
        """Tries other flags and choices, one at a time, for a change that the defaults hide."""
        cases = self._tried[:: -(-len(self._tried) // _MOST_CASES_TRIED) or 1]
        with suppress(_OutOfWork, LimitError):
            for key, value in islice(self._other_settings(), _MOST_SETTINGS_TRIED * bool(cases)):
                if not (other := self._with(key, value, meter)):
                    continue
                for case in cases:
                    trial = Case(case.values, False)
                    other._round(trial, meter)
                    if trial.moves or trial.old_trouble or trial.new_trouble:
                        self.effects.moves_with.append(f"{key}={value}")
                        break

    def note_defaults(self, lines: Iterable[str]) -> None:
        """One change that shows can hide another that waits on a flag or choice."""
        read = {name_key(word) for line in lines for word in _WORD.findall(line)}
        keys = dict.fromkeys(key for key, _ in self._other_settings())
        self.effects.at_default = [key for key in keys if key in read]

    def _other_settings(self) -> Iterator[tuple[str, str]]:
        fixed = {*self.settings, *(each.key for each in self.varied)}
        for key, slot in {**self.new.inputs, **self.new.ruleset.program.options}.items():
            if key not in fixed:
                yield from ((key, value) for value in members(slot))

    def _with(self, key: str, value: str, meter: Meter) -> "Comparison | None":
        """The same comparison under one more setting, if both sides can take it."""
        sides = []
        for side in (self.old, self.new):
            slot = side.inputs.get(key) or side.ruleset.program.options.get(key)
            if slot and value not in members(slot):
                return None
            if slot and slot.role == "option":
                spend(meter, _TRIAL_WORK, side)
                try:
                    side = switch(meter, side, {key: value})
                except RuleError:
                    return None
            sides.append(side)
        return Comparison(sides[0], sides[1], {**self.settings, key: value}, self.touched)

    def _is_new(self, values: Combination) -> bool:
        return any(value in each.added for each, value in zip(self.varied, values, strict=True))

    def _each(
        self, what: str, compare: Callable[[Case, Meter], bool], cases: list[Case], meter: Meter
    ) -> list[Case]:
        """Gives the cases that both sides could answer."""
        answered = []
        for number, case in enumerate(cases):
            try:
                answered += [case] * compare(case, meter)
            except _OutOfWork:
                why = "the `work` limit ran out. Raise it with --limit work=..., or fix an input."
                self._left_out[what, why] += len(cases) - number
                break
        return answered

    def _round(self, case: Case, meter: Meter) -> bool:
        names = None if case.is_new else self.shared
        answers = self._ask(case, meter, "the odds", lambda p, i: p.odds(i, names, meter=meter))
        if answers:
            self.effects.random.update(k for odds in answers for k in odds if len(odds[k]) > 1)
            case.moves += figures(*answers) if case.is_new else odds_moves(*answers)
        return bool(answers)

    def _fight(self, case: Case, meter: Meter) -> bool:
        def ask(side: Pipeline, inputs: dict[str, Any]) -> Fight:
            return side.fight(inputs, ROUNDS_COMPARED, meter=meter)

        answers = self._ask(case, meter, "the fights", ask)
        case.was_fought = bool(answers)
        if answers and case.is_new:
            case.moves.append(Move(FIGHT, "mean", "", None, answers[0].mean))
        elif answers:
            try:
                case.moves += list(fight_moves(*answers))
            except LimitError as error:
                self._left_out["the fights", self._trouble(error, meter).message] += 1
        return bool(answers)

    def _ask(
        self, case: Case, meter: Meter, what: str, ask: Callable[[Pipeline, dict[str, Any]], T]
    ) -> list[T]:
        """Each side's answer. If one has none, that is noted, and there are none at all."""
        given = dict(zip((each.key for each in self.varied), case.values, strict=True))
        given |= self.settings
        answers: list[T] = []
        troubles: list[Trouble | None] = [None] * case.is_new
        for side in (self.old, self.new)[case.is_new :]:
            try:
                spend(meter, _CASE_WORK, side)
                answers.append(ask(side, {k: v for k, v in given.items() if k in side.inputs}))
                troubles.append(None)
            except RuleError as error:
                troubles.append(self._trouble(error, meter))
        old, new = troubles
        if not (old or new):
            return answers
        too_large = next((t for t in troubles if t and t.sort == "over a limit"), None)
        if too_large:
            self._left_out[what, too_large.message] += 1
        elif not (old and new and old.sort == new.sort):
            case.old_trouble, case.new_trouble = old, new
        elif new.sort == "refused" and what == "the odds":
            self.effects.refused += 1
        else:
            self._left_out[what, f"neither side has an answer. {new.message}"] += 1
        return []

    def _trouble(self, error: RuleError, meter: Meter) -> Trouble:
        message = error.diagnostics[0].message
        if not isinstance(error, LimitError):
            return Trouble("refused" if isinstance(error, RefusedError) else "fails", message)
        # A run that broke another limit did work that the meter never saw.
        meter.left -= meter.limits.run_work * (error.limit == "run_work")
        if error.limit == "work":
            raise _OutOfWork
        return Trouble("over a limit", message)
