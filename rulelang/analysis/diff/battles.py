"""What a change does to each battle's chances."""

from collections.abc import Iterator, Sequence

from attrs import frozen

from rulelang.analysis.balance.answers import FightAnswer
from rulelang.analysis.balance.fight_question import FightQuestion
from rulelang.analysis.balance.sweep import Gap
from rulelang.analysis.case import Case
from rulelang.analysis.diff.combinations import Reach
from rulelang.analysis.diff.settings import Settings, asked_of, inputs_and_chosen
from rulelang.diagnostics import RuleError
from rulelang.engine.api.ruleset import Pipeline, Ruleset
from rulelang.limits import Limits, Meter

#: One battle may need all of the `work` limit on each side, so together they have several times it.
_ALLOWANCES = 6


@frozen
class Fought:
    order: str
    answer: FightAnswer | Gap


@frozen
class BattleEffect:
    battle: str
    #: None if it is new.
    old: Fought | None
    new: Fought


def battle_effects(
    old: Ruleset,
    new: Ruleset,
    keys: Sequence[str],
    settings: Settings,
    reach: Reach,
    question: FightQuestion,
    meter: Meter,
) -> Iterator[BattleEffect]:
    """Of the new rules' battles with these keys, those that a change may have reached."""
    reached = [
        key
        for key in keys
        if key not in old.program.battles
        or not (reach.misses(key) or (not settings and reach.needs_touched_entry(key, ())))
    ]
    left = sum(1 + (key in old.program.battles) for key in reached)

    def fought(pipeline: Pipeline) -> Fought:
        nonlocal left
        own = Meter(meter.limits, units=max(0, min(meter.limits.work, meter.left // left)))
        inputs, chosen = inputs_and_chosen(pipeline, settings)
        answer: FightAnswer | Gap
        try:
            own.spend(1, pipeline.compiled.span)
            answer = asked_of(pipeline, question).ask(Case(pipeline, inputs, chosen=chosen), own)
        except RuleError as error:
            answer = Gap.of(error)
        meter.charge(own.spent)
        left -= 1
        return Fought(pipeline.ruleset.program.battles[pipeline.name].order, answer)

    for key in reached:
        before = fought(old[key]) if key in old.program.battles else None
        yield BattleEffect(key, before, fought(new[key]))


def battle_meter(limits: Limits) -> Meter:
    return Meter(limits, units=_ALLOWANCES * limits.work)
