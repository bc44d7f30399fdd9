"""Which stages lead to which, and which values the situations of each one hold."""

from collections.abc import Sequence

from rulelang.engine.ir.effects import fixed_ticks
from rulelang.engine.ir.nodes import Routine, Statement
from rulelang.engine.ir.operations import units
from rulelang.engine.ir.traversal import all_targets, statements_in
from rulelang.engine.odds.stages import Goto, Stage, cut_into_stages
from rulelang.program.nodes import Expr, Var
from rulelang.program.types import Type


class Layout:
    def __init__(self, routine: Routine) -> None:
        self._results = routine.results
        self.start, *self.stages = cut_into_stages(routine)
        everything = _flattened(self.stages)
        #: What differs between situations. The rest is set once, and stays in plain variables.
        self.varying = {
            var: position
            for position, var in enumerate(var for stage in everything for var in set_by(stage))
        }
        self.sources: dict[Stage | None, list[Stage]] = {}
        for stage in (self.start, *everything):
            for target in successors(stage.body):
                self.sources.setdefault(target, []).append(stage)
            if stage.in_step:
                self.sources[stage.in_step[1]] = [stage]

    def cost(self, stage: Stage) -> tuple[int, int]:
        """The work of one pass, and the width of the situations that it makes."""
        width = max(
            sum(_width(e.type) for e in self.handed(target)) for target in successors(stage.body)
        )
        return units(fixed_ticks(stage.body) + 8 + width + len(self.columns(stage))), width

    def columns(self, stage: Stage) -> tuple[Var, ...]:
        varying = (var for var in stage.live if var in self.varying)
        return tuple(sorted(varying, key=self.varying.__getitem__))

    def handed(self, target: Stage | None) -> tuple[Expr, ...]:
        return self.columns(target) if target else self._results


def _flattened(stages: Sequence[Stage]) -> list[Stage]:
    return [inner for stage in stages for inner in (stage, *_flattened(stage.looped or ()))]


def successors(body: Sequence[Statement]) -> list[Stage | None]:
    return list({goto.stage: None for goto in statements_in(body) if isinstance(goto, Goto)})


def set_by(stage: Stage) -> dict[Var, None]:
    return all_targets([stage.draw, *stage.body] if stage.draw else stage.body)


def _width(found: Type) -> int:
    """Roughly the time that hashing one value takes, and the room that it needs."""
    if found.keys:
        return 1 + len(found.keys.members) * _width(found.inner)
    return 16 if found.form in ("number", "dice") else 1
