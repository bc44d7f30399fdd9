"""Works out where each assignment of each modifier applies."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from rulelang.check.mistakes import modifiers as mistakes
from rulelang.check.mistakes.house_rules import no_such_step
from rulelang.check.session import Abandoned, Session
from rulelang.program import merged
from rulelang.syntax import tree

#: `("before", step)`, `("after", step)`, or the `id` of the statement that it follows.
Place = Hashable


class Adjustment(NamedTuple):
    modifier: tree.Modifier
    assignment: tree.Assignment


class Setter(NamedTuple):
    step: tree.Step
    statement: tree.Assignment


def setters_in(steps: Iterable[tree.Step]) -> dict[str, list[Setter]]:
    found: dict[str, list[Setter]] = {}
    for step in steps:
        pending = list(reversed(step.body or ()))
        while pending:
            match pending.pop():
                case tree.Assignment() as statement:
                    found.setdefault(statement.target.key, []).append(Setter(step, statement))
                case tree.If(then=then, otherwise=otherwise):
                    pending += reversed(then + otherwise)
                case tree.Loop(body=body):
                    pending += reversed(body)
    return found


class Placement:
    def __init__(self, session: Session, procedure: merged.Procedure) -> None:
        self.session, self.procedure = session, procedure
        self.setters = setters_in(procedure.steps)
        #: Before the first step, or with no steps, the only place.
        self.start: Place = "before", procedure.steps[0].name.key if procedure.steps else ""
        self._steps = {step.name.key for step in procedure.steps}
        self._setters_then: dict[int, dict[str, list[Setter]]] = {}
        #: What applies at each place, in order. A group's members for one value make one list.
        self.at: dict[Place, list[list[Adjustment]]] = {}
        self._groups: dict[tuple[str, str], tuple[list[Place], list[Adjustment]]] = {}
        #: By the `id` of a house rule's statement, the base's modifiers that don't follow it.
        self.bypassed: dict[int, dict[str, tree.Name]] = {}
        for modifier in procedure.modifiers.values():
            for statement in modifier.declaration.body:
                try:
                    self._add(modifier, statement)
                except Abandoned:
                    continue

    def _add(self, modifier: merged.Modifier, statement: tree.Statement) -> None:
        declaration, fail = modifier.declaration, self.session.fail
        if not isinstance(statement, tree.Assignment):
            fail(mistakes.statement_in_modifier(statement.span))
        places = self._places(modifier, statement.target)
        together = [Adjustment(declaration, statement)]
        if declaration.group:
            if statement.operator not in ("+=", "-=") or statement.positions:
                fail(mistakes.group_only_adds(statement.span, declaration.group))
            key = declaration.group.key, statement.target.key
            first_places, members = self._groups.setdefault(key, (places, together))
            if first_places != places:
                fail(
                    mistakes.group_in_two_places(declaration, members[0].modifier, statement.target)
                )
            if members is not together:
                members += together
                return
        for place in places:
            self.at.setdefault(place, []).append(together)

    def _places(self, modifier: merged.Modifier, target: tree.Name) -> list[Place]:
        declaration, fail = modifier.declaration, self.session.fail
        if declaration.place:
            if declaration.place.step.key not in self._steps:
                fail(no_such_step(declaration.place.step, self._steps))
            return [(declaration.place.side, declaration.place.step.key)]
        port, setters = self.procedure.ports.get(target.key), self.setters.get(target.key, [])
        if not port and not setters:
            fail(mistakes.modifies_nothing(target, [*self.procedure.ports, *self.setters]))
        if not self._steps and port:
            return [self.start]
        if port and port.role == "track":
            fail(mistakes.place_needed(declaration, target, True, setters, self.procedure.steps))
        if id(modifier.steps_then) not in self._setters_then:
            self._setters_then[id(modifier.steps_then)] = setters_in(modifier.steps_then)
        then = self._setters_then[id(modifier.steps_then)].get(target.key, [])
        asking: list[Place] = [id(s.statement) for s in setters if s.statement.modified]
        at_start = port and all(setter.statement.modified is False for setter in then)
        then, now = _unmarked(then), _unmarked(setters)
        homes = _successors(then[0], now) if len(then) == 1 else now if then else []
        if len(homes) > 1:
            fail(mistakes.place_needed(declaration, target, False, homes, self.procedure.steps))
        if not homes or homes[0].statement.operator == "=":
            self._note_bypasses(declaration, [s for s in now if not homes or s is not homes[0]])
        places = [id(home.statement) for home in homes] + asking
        return [self.start, *places] if at_start or not places else places

    def _note_bypasses(self, modifier: tree.Modifier, setters: list[Setter]) -> None:
        for _, statement in setters:
            if statement.operator == "=" and not statement.positions:
                self.bypassed.setdefault(id(statement), {})[modifier.name.key] = modifier.name


def _unmarked(setters: list[Setter]) -> list[Setter]:
    return [setter for setter in setters if setter.statement.modified is None]


def _successors(original: Setter, now: list[Setter]) -> list[Setter]:
    """What stands for a base's statement once a house rule has changed the steps."""
    same_step = [setter for setter in now if setter.step.name == original.step.name]
    alike = [s for s in same_step if s.statement.operator == original.statement.operator]
    same = [setter for setter in alike if setter.statement == original.statement]
    return same or alike or same_step or now
