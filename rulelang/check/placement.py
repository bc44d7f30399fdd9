"""Works out where each assignment of each modifier applies."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from rulelang.check import book
from rulelang.check.mistakes import modifiers as mistakes
from rulelang.check.mistakes.house_rules import no_such_step
from rulelang.check.session import Abandoned, Session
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
    def __init__(self, session: Session, procedure: book.Procedure) -> None:
        self.session, self.procedure = session, procedure
        self.setters = setters_in(procedure.steps)
        #: Before the first step, or with no steps, the only place.
        self.start: Place = "before", procedure.steps[0].name.key if procedure.steps else ""
        self._steps = {step.name.key for step in procedure.steps}
        self._setters_then: dict[int, dict[str, list[Setter]]] = {}
        #: What applies at each place, in order. A group's members for one value make one list.
        self.at: dict[Place, list[list[Adjustment]]] = {}
        self._groups: dict[tuple[str, str], tuple[Place, list[Adjustment]]] = {}
        for modifier in procedure.modifiers.values():
            for statement in modifier.declaration.body:
                try:
                    self._add(modifier, statement)
                except Abandoned:
                    continue

    def _add(self, modifier: book.Modifier, statement: tree.Statement) -> None:
        declaration, fail = modifier.declaration, self.session.fail
        if not isinstance(statement, tree.Assignment):
            fail(mistakes.statement_in_modifier(statement.span))
        place = self._place(modifier, statement.target)
        together = [Adjustment(declaration, statement)]
        if declaration.group:
            if statement.operator not in ("+=", "-=") or statement.positions:
                fail(mistakes.group_only_adds(statement.span, declaration.group))
            key = declaration.group.key, statement.target.key
            first_place, members = self._groups.setdefault(key, (place, together))
            if first_place != place:
                fail(
                    mistakes.group_in_two_places(declaration, members[0].modifier, statement.target)
                )
            if members is not together:
                members += together
                return
        self.at.setdefault(place, []).append(together)

    def _place(self, modifier: book.Modifier, target: tree.Name) -> Place:
        declaration, fail = modifier.declaration, self.session.fail
        if declaration.place:
            if declaration.place.step.key not in self._steps:
                fail(no_such_step(declaration.place.step, self._steps))
            return declaration.place.side, declaration.place.step.key
        port, now = self.procedure.ports.get(target.key), self.setters.get(target.key, [])
        if not port and not now:
            fail(mistakes.modifies_nothing(target, [*self.procedure.ports, *self.setters]))
        if not self._steps and port:
            return self.start
        if port and port.role == "track":
            fail(mistakes.place_needed(declaration, target, True, now, self.procedure.steps))
        if id(modifier.steps_then) not in self._setters_then:
            self._setters_then[id(modifier.steps_then)] = setters_in(modifier.steps_then)
        then = self._setters_then[id(modifier.steps_then)].get(target.key, [])
        if not then and port:
            return self.start
        candidates = _successors(then[0], now) if len(then) == 1 else now
        if len(candidates) > 1:
            fail(
                mistakes.place_needed(declaration, target, False, candidates, self.procedure.steps)
            )
        return id(candidates[0].statement) if candidates else self.start


def _successors(original: Setter, now: list[Setter]) -> list[Setter]:
    """What stands for a base's statement once a house rule has changed the steps."""
    same_step = [setter for setter in now if setter.step.name == original.step.name]
    alike = [s for s in same_step if s.statement.operator == original.statement.operator]
    same = [setter for setter in alike if setter.statement == original.statement]
    return same or alike or same_step or now
