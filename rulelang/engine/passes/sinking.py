"""Puts off each independent draw until it is read, so that the draws between needn't carry it.

In `place = struck(roll(d6))`, the roll and its formula go together, as a call whose results merge.
"""

from collections import Counter
from collections.abc import Sequence

from attrs import evolve

from rulelang.engine.ir.effects import has_effect
from rulelang.engine.ir.liveness import routine_of
from rulelang.engine.ir.nodes import AnyDraw, Body, Call, Draw, Loop, Routine, Set, Statement
from rulelang.engine.ir.traversal import (
    all_reads,
    all_targets,
    expressions_of,
    map_blocks,
    targets_of,
)
from rulelang.engine.ir.uses import Uses
from rulelang.program.traversal import reads, walk

_MOST_WAITING = 8


def sink_draws(routine: Routine, uses: Uses) -> Routine:
    if sum(isinstance(statement, Draw | Loop) for statement in uses.positions) < 2:
        return routine
    sinker = _Sinker(uses)
    body = sinker.block(routine.body)
    return evolve(routine, body=body) if sinker.has_moved else routine


class _Group:
    """A draw that reads nothing rolled, and the assignments that follow from it alone."""

    def __init__(self, draw: AnyDraw) -> None:
        self.span = draw.span
        self.body: list[Statement] = [draw]
        self.reads, self.targets = set(reads(*draw.args)), set(draw.targets)
        self.is_overtaken = False


class _Sinker:
    def __init__(self, uses: Uses) -> None:
        self.uses, self.has_moved = uses, False

    def block(self, body: Sequence[Statement]) -> Body:
        out: list[Statement] = []
        waiting: list[_Group] = []
        for statement in (map_blocks(each, self.block) for each in body):
            read, written = all_reads([statement]).keys(), all_targets([statement]).keys()
            stops = waiting and has_effect([statement], "stops")
            due = [
                group
                for group in waiting
                if stops or group.targets & read or (group.targets | group.reads) & written
            ]
            rolled = self.uses.rolled & read
            if isinstance(statement, Set) and due and not due[1:]:
                (group,) = due
                if rolled and rolled <= group.targets:
                    group.body.append(statement)
                    group.reads |= read
                    group.targets |= written
                    continue
            for group in due or waiting[_MOST_WAITING:]:
                self._release(group, waiting, out)
            if isinstance(statement, Draw) and not rolled:
                waiting.append(_Group(statement))
                continue
            out.append(statement)
            if waiting and has_effect([statement], "draws"):
                for group in waiting:
                    group.is_overtaken = True
        while waiting:
            self._release(waiting[0], waiting, out)
        return tuple(out)

    def _release(self, group: _Group, waiting: list[_Group], out: list[Statement]) -> None:
        for earlier in waiting[: waiting.index(group)]:
            earlier.is_overtaken = True
        waiting.remove(group)
        self.has_moved |= group.is_overtaken
        out += self._merged(group) if group.is_overtaken else group.body

    def _merged(self, group: _Group) -> Body:
        """As a call, if nothing else reads the draw itself."""
        users, body = self.uses.users, tuple(group.body)
        inside = Counter(walk(*(expr for each in body for expr in expressions_of(each))))
        results = tuple(
            var
            for var in all_targets(body)
            if len(users.get(var, ())) > inside[var] or not self.uses.is_set_once(var)
        )
        if not body[1:] or set(targets_of(body[0])) <= set(results):
            return body
        routine = routine_of(body, results, group.span)
        return (Call(results, routine.parameters, group.span, routine),)
