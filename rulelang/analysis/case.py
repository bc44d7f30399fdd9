"""What a question is about: a procedure, and what is set or fixed in it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from rulelang.engine.api.ruleset import Pipeline, Ruleset, Values
from rulelang.program.declarations import Battle
from rulelang.program.nodes import Slot


class Case(NamedTuple):
    #: With its options in force.
    pipeline: Pipeline
    inputs: Values = None
    rolled: Values = None
    chosen: Values = None

    @property
    def arguments(self) -> dict[str, Any]:
        """As each of the pipeline's methods takes them."""
        return {"inputs": self.inputs, "rolled": self.rolled, "chosen": self.chosen}


class Subject(NamedTuple):
    """Which procedure or battle of a ruleset to run."""

    procedure: str | None = None
    #: Each as `--side` takes it. With these, `procedure` is what they strike with.
    sides: Sequence[str] = ()
    order: str | None = None
    #: Whether a file's own first battle goes before its procedures.
    prefers_battle: bool = False

    def of(self, ruleset: Ruleset) -> Pipeline:
        name = self.procedure
        if name is None and self.prefers_battle and not self.sides:
            own, battles = ruleset.documents[-1].span.source, ruleset.program.battles
            name = next((k for k, each in battles.items() if each.name.span.source is own), None)
        if not self.sides and not self.order:
            return ruleset.default if name is None else ruleset[name]
        from rulelang.engine.api.sides import with_sides

        return with_sides(ruleset, self.sides, self.order, name)


def battle_of(pipeline: Pipeline) -> Battle | None:
    return pipeline.procedure if isinstance(pipeline.procedure, Battle) else None


def side_names(pipeline: Pipeline) -> dict[str, str]:
    """By the ending that is its win, each side of a battle as it is spelled."""
    battle = battle_of(pipeline)
    return {side.name.key: side.name.spelling for side in battle.sides} if battle else {}


def title_of(key: str, slot: Slot) -> str:
    """A setting in the author's spelling, unless it is a path."""
    return slot.name.spelling if slot.key == key and "." not in key else key


def with_settings(pipeline: Pipeline, settings: Mapping[str, Any]) -> Case:
    """A command mixes options and entries' fields with its inputs."""
    slots = {key: pipeline.setting(key) for key in settings}
    options = {key: settings[key] for key, slot in slots.items() if slot and slot.role == "option"}
    inputs = {key: value for key, value in settings.items() if key not in options}
    return Case(pipeline.ruleset.with_options(options)[pipeline.name], inputs)
