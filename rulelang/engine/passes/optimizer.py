"""Every pass, in the order that they run."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from attrs import frozen

from rulelang.engine.ir.effects import has_effect
from rulelang.engine.ir.nodes import Routine
from rulelang.engine.ir.uses import Uses
from rulelang.engine.passes.convolution import mark_convolutions
from rulelang.engine.passes.dead_code import eliminate_dead_code
from rulelang.engine.passes.fusion.schedule import fuse_lists
from rulelang.engine.passes.independence import separate_rolls
from rulelang.engine.passes.loops import outline_loops, outline_round
from rulelang.engine.passes.sinking import sink_draws
from rulelang.engine.passes.symmetry import find_symmetry
from rulelang.engine.passes.thresholds import split_at_thresholds

#: "program" is once for a whole question, whether it is rolled or solved. "round" is once for a
#: round of a fight that is solved. "routine" is for each routine that the odds reach.
Phase = Literal["program", "round", "routine"]


class Pass(NamedTuple):
    name: str
    phase: Phase
    run: Callable[[Routine, Uses], Routine]


PASSES = (
    Pass("dead code", "program", eliminate_dead_code),
    Pass("list fusion", "round", fuse_lists),
    Pass("round outlining", "round", outline_round),
    Pass("symmetry", "round", find_symmetry),
    Pass("list fusion", "routine", fuse_lists),
    Pass("loop outlining", "routine", outline_loops),
    Pass("independence", "routine", separate_rolls),
    Pass("thresholds", "routine", split_at_thresholds),
    Pass("sinking", "routine", sink_draws),
    Pass("convolution", "routine", mark_convolutions),
)


@frozen
class Optimizer:
    #: The names of the passes that are switched off.
    off: frozenset[str] = frozenset()
    #: Is shown each pass's name, with the routine before and after it.
    watch: Callable[[str, Routine, Routine], None] | None = None

    def run(self, phase: Phase, routine: Routine) -> Routine:
        """Only dead code leaves a routine with an open decision.

        The other passes reorder draws and blur values, which would change what the chooser knows.
        They have their turn once a game is cut into the pieces between its decisions.
        """
        if phase != "program" and has_effect(routine.body, "barrier"):
            return routine
        uses = Uses(routine)
        for each in PASSES:
            if each.phase == phase and each.name not in self.off:
                made = each.run(routine, uses)
                if self.watch:
                    self.watch(each.name, routine, made)
                if made is not routine:
                    routine, uses = made, Uses(made)
        return routine


NO_PASSES = Optimizer(frozenset(each.name for each in PASSES))
