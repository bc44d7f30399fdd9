"""Works out where each assignment of each modifier applies."""

from collections.abc import Iterable
from contextlib import suppress

from rulelang.check import messages
from rulelang.check.resolution.context import Abandoned, Context
from rulelang.program import merged
from rulelang.program.info import Adjustment, Place, Placement, Setter
from rulelang.syntax import tree


def _setters_in(steps: Iterable[tree.Step]) -> dict[str, list[Setter]]:
    found: dict[str, list[Setter]] = {}
    for step in steps:
        for statement in tree.assignments_in(step.body or ()):
            found.setdefault(statement.target.key, []).append(Setter(step, statement))
    return found


def place_modifiers(context: Context, procedure: merged.Procedure) -> Placement:
    placer = _Placer(context, procedure)
    for modifier in procedure.modifiers.values():
        for statement in modifier.declaration.body:
            with suppress(Abandoned):
                placer.add(modifier, statement)
    return placer.placement


class _Placer:
    def __init__(self, context: Context, procedure: merged.Procedure) -> None:
        self.context, self.procedure = context, procedure
        start = "before", procedure.steps[0].name.key if procedure.steps else ""
        self.placement = Placement(start, _setters_in(procedure.steps))
        self._steps = {step.name.key for step in procedure.steps}
        self._setters_then: dict[int, dict[str, list[Setter]]] = {}
        self._groups: dict[tuple[str, str], tuple[list[Place], list[Adjustment]]] = {}

    def add(self, modifier: merged.Modifier, statement: tree.Statement) -> None:
        declaration, fail = modifier.declaration, self.context.fail
        if not isinstance(statement, tree.Assignment):
            fail(messages.modifiers.statement_in_modifier(statement.span))
        places = self._places(modifier, statement.target)
        together = [Adjustment(declaration, statement)]
        if declaration.group:
            if statement.operator not in ("+=", "-=") or statement.positions:
                fail(messages.modifiers.group_only_adds(statement.span, declaration.group))
            key = declaration.group.key, statement.target.key
            first_places, members = self._groups.setdefault(key, (places, together))
            if first_places != places:
                fail(messages.modifiers.group_in_two_places(together[0], members[0].modifier))
            if members is not together:
                members += together
                return
        for place in places:
            self.placement.at.setdefault(place, []).append(together)

    def _places(self, modifier: merged.Modifier, target: tree.Name) -> list[Place]:
        declaration, fail = modifier.declaration, self.context.fail
        if declaration.place:
            if declaration.place.step.key not in self._steps:
                fail(messages.house_rules.no_such_step(declaration.place.step, self._steps))
            return [(declaration.place.side, declaration.place.step.key)]
        ports, steps, known = self.procedure.ports, self.procedure.steps, self.placement.setters
        port, setters = ports.get(target.key), known.get(target.key, [])
        if not port and not setters:
            fail(messages.modifiers.modifies_nothing(target, [*ports, *known]))
        if not self._steps and port:
            return [self.placement.start]
        if port and port.role == "track":
            fail(messages.modifiers.place_needed(declaration, target, True, setters, steps))
        if id(modifier.steps_then) not in self._setters_then:
            self._setters_then[id(modifier.steps_then)] = _setters_in(modifier.steps_then)
        then = self._setters_then[id(modifier.steps_then)].get(target.key, [])
        asking: list[Place] = [s.statement.span for s in setters if s.statement.modified]
        at_start = port and all(setter.statement.modified is False for setter in then)
        then, now = _unmarked(then), _unmarked(setters)
        homes = _successors(then[0], now) if len(then) == 1 else now if then else []
        if len(homes) > 1:
            fail(messages.modifiers.place_needed(declaration, target, False, homes, steps))
        if not homes or homes[0].statement.operator == "=":
            self._note_bypasses(declaration, [s for s in now if not homes or s is not homes[0]])
        places = [home.statement.span for home in homes] + asking
        return [self.placement.start, *places] if at_start or not places else places

    def _note_bypasses(self, modifier: tree.Modifier, setters: list[Setter]) -> None:
        for _, statement in setters:
            if statement.operator == "=" and not statement.positions:
                bypassed = self.placement.bypassed.setdefault(statement.span, {})
                bypassed[modifier.name.key] = modifier.name


def _unmarked(setters: list[Setter]) -> list[Setter]:
    return [setter for setter in setters if setter.statement.modified is None]


def _successors(original: Setter, now: list[Setter]) -> list[Setter]:
    """What stands for a base's statement once a house rule has changed the steps."""
    same_step = [setter for setter in now if setter.step.name == original.step.name]
    alike = [s for s in same_step if s.statement.operator == original.statement.operator]
    same = [setter for setter in alike if setter.statement == original.statement]
    return same or alike or same_step or now
