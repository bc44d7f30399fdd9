"""Loops that a chooser can stay in for ever. Both solvers deal with them here, by sets of nodes.

One player needs the fight to end: whoever wants an ending's chance high, or the rounds low. The
other is content with a loop. Between equally good options, the first must be kept moving.
"""

from collections.abc import Collection, Mapping
from typing import Any, Literal, Protocol

from rulelang.diagnostics import Fault
from rulelang.engine.fight.components import components
from rulelang.engine.games.policy import MAX, MIN

#: Which of a chooser's options must lead into a set: any, all, the one picked; or the one picked,
#: which may be changed for another that is as good if it would never get there.
Rule = Literal["any", "all", "picked", "steered"]
#: A `set`, or an array of flags. They are combined with `^` and `&`.
Nodes = Any
_TRIES = 4


class Arena(Protocol):
    ends: Nodes

    @property
    def everything(self) -> Nodes: ...

    def count(self, nodes: Nodes) -> int: ...

    def attract(self, goal: Nodes, rules: Mapping[int, Rule], barred: Nodes = None) -> Nodes:
        """The nodes from which there is some chance of coming to the goal, past none `barred`."""

    def leave_loops(self, nodes: Nodes) -> bool:
        """Moves MAX's picks on, out of the closed loops among these. It says whether any moved."""

    def switch(self, nodes: Nodes, mover: int, into: Nodes) -> Nodes:
        """Has the mover's picks at these nodes lead `into` a set, where they can."""


def endless(arena: Arena) -> Nodes:
    """Where MAX can leave some chance of no end, whatever MIN does. Its picks there now do so."""
    found = arena.ends ^ arena.ends
    # The usual picks go first, so that they stand wherever they are enough.
    rules: tuple[tuple[Rule, Rule], ...] = ("picked", "picked"), ("all", "steered")
    for staying, going in rules:
        while True:
            trap = arena.everything ^ arena.attract(arena.ends, {MIN: "any", MAX: staying}, found)
            if arena.count(trap) == arena.count(found):
                break
            if staying == "all":
                arena.switch(trap ^ found, MAX, trap)
            found = arena.attract(trap, {MAX: going, MIN: "all"})
    return found


def keep_moving(arena: Arena, wins: Nodes, hopeful: Nodes) -> None:
    """Changes MAX's picks where they could stall for ever, though there is hope of a win.

    A pick that only leads to a stall may stand. So first, each in a closed loop gives way to the
    next option that leaves it. That is nearly always enough.
    """
    for _ in range(_TRIES):
        moving = arena.attract(wins, {MAX: "picked", MIN: "all"})
        if not arena.count(stuck := hopeful ^ (hopeful & moving)):
            return
        if not arena.leave_loops(stuck):
            break
    arena.attract(moving, {MAX: "steered", MIN: "all"})


def closed_loops(onward: Mapping[int, Collection[int]]) -> dict[int, int]:
    """Of these nodes, those that all later ones lead back to, each with a number for its loop."""
    nodes, numbers = [-1, -1, *onward], {node: n for n, node in enumerate(onward, 2)}
    # Node 0 stands for all that is outside, and node 1 leads to each of the others.
    successors = [[], list(numbers.values())]
    successors += [[numbers.get(to, 0) for to in each] for each in onward.values()]
    return {
        nodes[number]: loop
        for loop, component in enumerate(map(set, components(successors, 1)), 1)
        if all(component.issuperset(successors[number]) for number in component)
        for number in component
    }


def require_an_end(arena: Arena) -> None:
    ending = arena.attract(arena.ends, {MAX: "all", MIN: "all"})
    if arena.count(ending) < arena.count(arena.everything):
        raise Fault(
            "endless-goal",
            "This fight can be played so that it never ends, and then no track has a last value.",
            "Play for an ending, as in `ending=LABEL`, or for `rounds`. Or see that it ends: "
            "limit how often a chooser may pass or heal.",
        )
