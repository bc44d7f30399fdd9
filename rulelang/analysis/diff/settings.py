"""What a diff fixes on both sides. Each side takes the settings that it has."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from attrs import evolve

from rulelang.analysis.balance.asking import Question
from rulelang.analysis.balance.axes import read_value
from rulelang.analysis.balance.goals import Goal
from rulelang.diagnostics import Fault, RuleError
from rulelang.engine.api.ruleset import Pipeline, Ruleset
from rulelang.names import choices, name_key, shorten
from rulelang.program.decisions import CHOSEN, decisions_named, decisions_of
from rulelang.program.nodes import Slot, Var
from rulelang.syntax import tree

Q = TypeVar("Q", bound=Question)
#: Inputs, tracks, options and entries' values; and decisions, with `CHOSEN` before their names.
Settings = Mapping[str, Any]


def with_decisions(settings: Settings, chosen: Settings) -> dict[str, Any]:
    return {**settings, **{CHOSEN + key: value for key, value in chosen.items()}}


def slot_of(side: Pipeline, key: str) -> Slot | None:
    if key.startswith(CHOSEN):
        for decision in decisions_named(side.procedure, key.removeprefix(CHOSEN)):
            name, found = tree.Name(decision.op.span, key, key), decision.op.type
            return Slot("input", name, found, None, None, None, "", Var(found))
        return None
    with suppress(RuleError):  # the other side may have that entry or field
        return side.inputs.get(key) or side.setting(key)
    return None


def option_of(rules: Ruleset, key: str) -> Slot | None:
    """An option, or a value in an entry. A battle's `aldric.hp` is the battle's alone."""
    if not any(key in battle.settable for battle in rules.program.battles.values()):
        with suppress(RuleError):
            return rules.instance.reader.option(key)
    return None


def switched(rules: Ruleset, settings: Settings) -> Ruleset:
    return rules.with_options({k: value for k, value in settings.items() if option_of(rules, k)})


def inputs_and_chosen(side: Pipeline, settings: Settings) -> tuple[Settings, Settings]:
    own = {k: v for k, v in settings.items() if (s := slot_of(side, k)) and s.role != "option"}
    chosen = {key.removeprefix(CHOSEN): own.pop(key) for key in list(own) if key.startswith(CHOSEN)}
    return own, chosen


def owners(
    key: str, rulesets: Sequence[Ruleset], names: Sequence[str]
) -> list[tuple[Ruleset, Slot]]:
    """What a setting stands for, in each of these procedures that has it."""
    return [
        (rules, slot)
        for rules in rulesets
        for slot in (option_of(rules, key), *(slot_of(rules[n], key) for n in names if n in rules))
        if slot
    ]


def check_settings(settings: Settings, rulesets: Sequence[Ruleset], names: Sequence[str]) -> None:
    for key, value in settings.items():
        if not (found := owners(key, rulesets, names)):
            raise _unknown(key, rulesets, names).at(None)
        # Two procedures may each have an input of this name, with different types.
        errors = []
        for owner in found:
            try:
                read_value([owner], value)
            except RuleError as error:
                errors.append(error)
        if len(errors) == len(found):
            raise errors[-1]


def _unknown(key: str, rulesets: Sequence[Ruleset], names: Sequence[str]) -> Fault:
    procedures = [rules[name].procedure for rules in rulesets for name in names if name in rules]
    what, known = "an input, track or option", [k for r in rulesets for k in r.program.options]
    known += [name for procedure in procedures for name in procedure.settable]
    if key.startswith(CHOSEN):
        what, key = "a decision", key.removeprefix(CHOSEN)
        known = [decision.name for each in procedures for decision in decisions_of(each)]
    hint = choices(key, dict.fromkeys(known), "They have")
    return Fault("unknown-input", f"Neither side has {what} called `{shorten(key)}`.", hint)


def asked_of(side: Pipeline, question: Q) -> Q:
    """A side with nothing to decide is played as it is."""
    return question if decisions_of(side.procedure) else evolve(question, goal=None)


def is_of_a_fight(goal: Goal) -> bool:
    return not goal.in_a_fight()[0]


def can_seek(goal: Goal, side: Pipeline) -> bool:
    """Whether it has this goal, and a decision to reach it by."""
    has_goal = (
        side.procedure.endings if is_of_a_fight(goal) else name_key(goal.text) in side.outputs
    )
    return bool(has_goal and decisions_of(side.procedure))
