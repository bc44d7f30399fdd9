"""Puts an audit's questions to one procedure, and keeps the answers."""

import shlex
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from math import gcd
from operator import mul
from random import Random
from typing import Any

from attrs import frozen

from rulelang.analysis.audit.fate import Fate, number_of
from rulelang.analysis.audit.harm import harm_signs
from rulelang.analysis.audit.space import Settings, Space, as_typed, values_in
from rulelang.analysis.audit.work import Work
from rulelang.analysis.balance.arithmetic import Arithmetic
from rulelang.analysis.balance.fight_question import FightQuestion
from rulelang.analysis.balance.figures import chance_figure
from rulelang.analysis.balance.odds_question import OddsQuestion
from rulelang.analysis.balance.statistics import MEAN, NEVER
from rulelang.analysis.balance.sweep import Gap
from rulelang.analysis.case import Case
from rulelang.analysis.diff.outcomes import OutOfWork
from rulelang.diagnostics import RuleError
from rulelang.engine.api.ruleset import Pipeline, Ruleset
from rulelang.engine.distributions import Distribution
from rulelang.limits import Cost, Meter
from rulelang.program.traversal import reads
from rulelang.program.types import Type

#: The work that any question may have.
_SMALL = 20_000
_LOOKING_UP = 50
#: `like armor.ac`, last in a case, sets a field in a copy of the entry, which compiles nothing.
LIKE = "like "


@frozen(eq=False, slots=False)
class Blow:
    """One run's odds. Cases that have the same odds share one of these."""

    odds: Mapping[str, Distribution]
    #: None if the results are too many together.
    joint: Distribution | None
    #: Equal for equal odds.
    mark: Hashable
    #: Each track's value beforehand.
    start: Mapping[str, Any]
    _trials: "Trials"

    @cached_property
    def changed(self) -> set[str]:
        """The tracks that it can change."""
        return {key for key, value in self.start.items() if list(self.odds[key]) != [value]}

    @cached_property
    def harm(self) -> dict[str, Distribution]:
        """The odds of each track that matters, as a number that is higher for a worse defender."""
        found = {}
        for key in self._trials.signs:
            levels = Counter[Any]()
            for value, weight in self.odds[key].weights.items():
                levels[self._trials.level(key, value)] += weight
            found[key] = Distribution(levels, self.odds[key].total)
        return found

    @cached_property
    def mean_harm(self) -> Fraction:
        means = (
            Fraction(sum(map(mul, d, d.weights.values())), d.total) for d in self.harm.values()
        )
        return sum(means, Fraction(0))


class Trials:
    def __init__(self, space: Space, work: Work, variant: Pipeline | None = None) -> None:
        self.space, self.work, pipeline = space, work, variant or space.pipeline
        self.pipeline, procedure = pipeline, pipeline.procedure
        self.tracks = {port.key: port for port in procedure.with_role("track")}
        own = {k: port for k, port in self.tracks.items() if space.parties[k] != "attacker"}
        self.defenders_tracks = list(own)
        self.signs = {key: sign for key, sign in harm_signs(procedure).items() if key in own}
        theirs = {port.var for key, port in self.tracks.items() if key not in own}
        self._falls = {e.label for e in procedure.endings if theirs.isdisjoint(reads(e.condition))}
        #: Whether anything says what is better, and for whom.
        self.has_direction = space.has_roles and bool(self._falls)
        self._question = OddsQuestion(list(pipeline.outputs), joint_work=10 * _SMALL)
        self._switched: dict[Hashable, Pipeline | Gap] = {frozenset(): pipeline}
        self._is_option: dict[str, bool] = {}
        self._starts_vary = any(reads(*port.formulas) for port in self.tracks.values())
        is_given = not self.tracks.keys().isdisjoint(space.base)
        self._may_roll = procedure.endings and (is_given or pipeline.compiled.has_rolled_defaults)
        self._starts: dict[Hashable, dict[str, Any]] = {}
        #: The most that each sort of question has cost at the defaults.
        self._costs: dict[str, int] = {}
        self._alike: dict[Hashable, Blow] = {}
        self.blows: dict[frozenset[tuple[str, str]], Blow | Gap] = {}
        self.fights: dict[frozenset[tuple[str, str]], Fate | Gap] = {}
        self._rough: dict[Hashable, Fate | Gap] = {}

    def level(self, track: str, value: Any) -> Any:
        return self.signs[track] * _amount(value, self.tracks[track].type)

    def blow(self, case: Settings) -> Blow | Gap:
        self.work.spend(_LOOKING_UP)
        if (key := frozenset(case.items())) not in self.blows:
            self.blows[key] = self._asked(self._blow, case)
        return self.blows[key]

    def fight(self, case: Settings) -> Fate | Gap:
        if (key := frozenset(case.items())) not in self.fights:
            self.fights[key] = self._asked(self._fight, case, Arithmetic.QUICKEST)
        return self.fights[key]

    def rough_fight(self, case: Settings) -> Fate | Gap:
        """Quicker, and good only for comparing."""
        if (key := frozenset(case.items())) not in self._rough:
            self._rough[key] = self.fights.get(key) or self._asked(
                self._fight, case, Arithmetic.FLOATS
            )
        return self._rough[key]

    def _asked(self, ask: Any, case: Settings, *more: Any) -> Any:
        """Away from the defaults, a question may cost only ten times what one does at them."""
        meter, inputs, options = self.work.meter, dict[str, Any](), Settings()
        self.work.spend(Cost.TRIAL)
        for key, value in (self.space.base | case).items():
            if key.startswith(LIKE):
                owner, _, field = key.removeprefix(LIKE).partition(".")
                inputs[owner] = {"like": case[owner], field: value}
                continue
            if key not in self._is_option:
                slot = self.pipeline.setting(key)
                self._is_option[key] = bool(slot and slot.role == "option")
            (options if self._is_option[key] else inputs)[key] = value
        is_plain, left = case.keys() <= self.space.home.keys(), meter.left
        usual = self._costs.get(ask.__name__, 0)
        most = meter.limits.work // 8
        most = most if is_plain else min(most, _SMALL + 10 * usual)
        is_last = meter.left <= most
        try:
            if isinstance(pipeline := self._with_options(options), Gap):
                return pipeline
            with Meter(meter.limits).under(meter, most) as share:
                return ask(pipeline, inputs, share, *more)
        except RuleError as error:
            gap = Gap.of(error)
        finally:
            if is_plain:
                self._costs[ask.__name__] = max(usual, left - meter.left)
        meter.charge(Cost.QUESTION)
        if gap.kind == "too_large":
            # A run that broke another limit did work that the meter never saw.
            meter.charge(meter.limits.run_work * (getattr(gap.error, "limit", "") != "work"))
            if is_last:
                raise OutOfWork
        return gap

    def _with_options(self, options: Settings) -> Pipeline | Gap:
        if (key := frozenset(options.items())) not in self._switched:
            try:
                self._switched[key] = self.pipeline.with_options(options, self.work.meter)
            except RuleError as error:
                self.work.spend(0)
                self._switched[key] = Gap.of(error)
        return self._switched[key]

    def _blow(self, pipeline: Pipeline, inputs: Settings, meter: Meter) -> Blow:
        # As text, since a caller's values may have no hash.
        setting = pipeline, str([inputs.get(key) for key in self.tracks])
        if self._starts_vary or setting not in self._starts:
            self._starts[setting] = self._start(pipeline, inputs, meter)
        start = self._starts[setting]
        inputs = inputs | start if self._may_roll else inputs
        if self._are_apart:
            odds: Any = self._question.ask(Case(pipeline, inputs), meter)
            joint = None
        else:  # unlike the question, this works out no output's own odds until they are read
            odds = pipeline.odds(inputs, meter=meter)
            joint = odds.joint
        mark = _reduced(joint) if joint else tuple(map(_reduced, odds.values()))
        if (key := (mark, *start.values())) not in self._alike:
            self._alike[key] = Blow(odds, joint, mark, start, self)
        return self._alike[key]

    def _start(self, pipeline: Pipeline, inputs: Settings, meter: Meter) -> dict[str, Any]:
        """A start that is rolled is held still, so that what a blow changes can be seen."""
        if self._may_roll:
            return dict(next(pipeline.explain_fight(inputs, rng=Random(0), meter=meter)).state)
        given = pipeline.filled(inputs)
        return {key: given.get(key) for key in self.tracks}

    @cached_property
    def _are_apart(self) -> bool:
        """Whether the results are too many to work out together. Each is then taken alone."""
        inputs = self.space.base | self.space.home
        with suppress(RuleError):
            return not self._question.ask(Case(self.pipeline, inputs), self.work.meter).joint
        return False

    def variant(self, rules: Ruleset) -> "Trials":
        """The same questions, for rules that take the same inputs."""
        other = Trials(self.space, self.work, rules[self.pipeline.name])
        other._costs, other._are_apart = self._costs, self._are_apart
        return other

    def _fight(self, pipeline: Pipeline, inputs: Settings, meter: Meter, how: Arithmetic) -> Fate:
        question = FightQuestion(stats=[MEAN], arithmetic=how)
        answer = question.ask(Case(pipeline, inputs), meter)
        falls = sum(number_of(answer.endings[label]) for label in self._falls)
        return Fate(chance_figure(falls, None, answer.error), *map(answer.figure, (MEAN, NEVER)))

    def command(
        self, verb: str, case: Settings, by: Mapping[str, Iterable[str]] = {}, *more: str
    ) -> str:
        """With no values, `by` takes them all."""
        rules = self.pipeline.ruleset
        words = command_for(verb, rules)
        if self.pipeline is not rules.default or (verb == "fight" and rules.program.battles):
            words += "-p", self.pipeline.name
        settings = {**rules.given_options, **self.space.base, **case}
        words += [f"{key}={as_typed(value)}" for key, value in settings.items() if key not in by]
        for key, values in by.items():
            if not values and (slot := self.pipeline.setting(key)) and slot.type.is_sequence:
                values = values_in(slot)  # `--by` can't list these by itself
            words += "--by", "=".join(filter(None, (key, ",".join(values))))
        return shlex.join([*words, *more])


def command_for(verb: str, rules: Ruleset) -> list[str]:
    return ["rulelang", verb, f"./{rules.name}" if rules.name[:1] == "-" else rules.name]


def _reduced(odds: Distribution) -> Hashable:
    common = gcd(*odds.weights.values())
    return tuple(odds.weights), tuple([weight // common for weight in odds.weights.values()])


def _amount(value: Any, found: Type) -> Any:
    if found.is_sequence:
        return sum(_amount(item, found.inner) for item in (value.values() if found.keys else value))
    return value if isinstance(value, int | Fraction) else found.positions.get(value, 0)
