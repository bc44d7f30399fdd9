"""What each statement does besides reading and setting values, and what it costs.

A pass may drop a statement only if its one effect is to draw, and may move nothing across a `stop`.
An open decision is a barrier: its chooser sees exactly the earlier draws.
"""

from collections.abc import Sequence
from typing import Literal, assert_never
from weakref import WeakKeyDictionary

from rulelang.engine.ir import nodes as ir
from rulelang.engine.ir.nodes import Routine, Statement
from rulelang.engine.ir.operations import can_fail, ticks
from rulelang.engine.ir.traversal import blocks_of, expressions_of, statements_in

Effect = Literal["draws", "stops", "fails", "tells", "barrier"]
_of_calls: WeakKeyDictionary[Routine, tuple[Effect, ...]] = WeakKeyDictionary()


def effects_of(statement: Statement) -> tuple[Effect, ...]:
    """Its own and its callee's, but not those of its blocks or its expressions."""
    match statement:
        case ir.Set() | ir.Branch() | ir.Loop():
            return ()
        case ir.Sample() | ir.Split() | ir.Deal():
            return ("draws",)
        case ir.Invocation():
            return _of_call(statement.routine)
        case ir.Check():
            return ("fails",)
        case ir.Stop():
            return ("stops",)
        case ir.Tell():
            return ("tells",)
        case ir.Choose():
            return ("draws", "barrier")
        case _:
            assert_never(statement)


def _of_call(routine: Routine) -> tuple[Effect, ...]:
    if routine not in _of_calls:
        inside = list(statements_in(routine.body + routine.finish))
        found: set[Effect] = {"draws", *(effect for each in inside for effect in effects_of(each))}
        if "fails" not in found and any(map(may_fail, inside)):
            found.add("fails")
        _of_calls[routine] = tuple(found - {"stops"})
    return _of_calls[routine]


def has_effect(body: Sequence[Statement], *effects: Effect) -> bool:
    """Whether a statement at any depth has one of them."""
    for statement in body:
        for effect in effects_of(statement):
            if effect in effects:
                return True
        for block in blocks_of(statement):
            if has_effect(block, *effects):
                return True
    return False


def may_fail(statement: Statement) -> bool:
    """Leaving out its blocks."""
    return "fails" in effects_of(statement) or any(map(can_fail, expressions_of(statement)))


def fixed_ticks(body: Sequence[Statement]) -> int:
    """The most that one pass costs, leaving out loops and calls, which pay for themselves."""
    total = 0
    for statement in body:
        match statement:
            case ir.Set() | ir.Check() | ir.Loop() | ir.Stop():
                pass
            case ir.Branch():
                total += max(fixed_ticks(statement.then), fixed_ticks(statement.otherwise))
            case ir.Draw():
                total += 12 + len(statement.args) + len(statement.targets)
            case ir.Tell():
                continue
            case _:
                assert_never(statement)
        total += 1 + sum(map(ticks, expressions_of(statement)))
    return total
