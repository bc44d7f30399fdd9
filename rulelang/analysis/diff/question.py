"""What a diff is asked. One question may be put to many pairs of rulesets."""

from collections.abc import Sequence
from typing import Self

from attrs import Factory, evolve, frozen

from rulelang.analysis.balance.arithmetic import Arithmetic
from rulelang.analysis.balance.goals import Goal
from rulelang.analysis.diff.settings import Settings, can_seek, check_settings, owners
from rulelang.diagnostics import Fault
from rulelang.engine.api.ruleset import Ruleset
from rulelang.names import choices, name_key, shorten


@frozen
class DiffQuestion:
    settings: Settings = Factory(dict)
    #: The only procedure or battle to compare.
    procedure: str | None = None
    #: Without one, decisions are played as usual.
    goal: Goal | None = None
    #: The keys of the outputs and tracks to rank by.
    of: Sequence[str] = ()
    #: For the battles.
    arithmetic: Arithmetic = Arithmetic.FRACTIONS_FIRST

    def procedures(self, old: Ruleset, new: Ruleset) -> list[str]:
        """Of those that both sides have, and of the new side's battles, the ones that it is for."""
        only, goal = self.procedure and name_key(self.procedure), self.goal
        return [
            key
            for key in new
            if (key in old or key in new.program.battles) and only in (None, key)
            if not goal or any(can_seek(goal, rules[key]) for rules in (old, new) if key in rules)
        ]

    def fitted(self, old: Ruleset, new: Ruleset) -> Self:
        """With only the settings that these have."""
        names = self.procedures(old, new)
        own = {key: v for key, v in self.settings.items() if owners(key, (old, new), names)}
        check_settings(own, (old, new), names)
        return evolve(self, settings=own)

    def check(self, pairs: Sequence[tuple[Ruleset, Ruleset]]) -> None:
        """Whatever it names must be in one of these pairs at least."""
        pipelines = [new[key] for old, new in pairs for key in self.procedures(old, new)]
        if self.procedure is not None and not pipelines:
            old, new = pairs[0]
            if new[self.procedure].name not in new.program.battles:
                _ = old[self.procedure]  # a side that lacks it says what it has
        if self.goal and not pipelines:
            message = f"Nothing here has both a decision and the goal `{shorten(self.goal.text)}`."
            hint = "A goal is an output, a track, `rounds` or `ending=LABEL`."
            raise Fault("bad-goal", message, hint).at(None)
        rulesets = [rules for pair in pairs for rules in pair]
        check_settings(self.settings, rulesets, [*dict.fromkeys(each.name for each in pipelines)])
        if not self.procedure:
            pipelines = [pipeline for _, new in pairs for pipeline in new.values()]
        known = {key: None for pipeline in pipelines for key in pipeline.outputs}
        for key in self.of:
            if key not in known:
                message = f"There is no output or track called `{shorten(key)}`."
                hint = choices(key, known, "The new rules have")
                raise Fault("unknown-output", message, hint).at(None)
