"""Which stages lead to which, and which values the situations of each one hold."""

from collections import Counter
from collections.abc import Sequence

from rulelang.engine.ir.effects import fixed_ticks
from rulelang.engine.ir.nodes import Body, Draw, Routine, Split, Statement
from rulelang.engine.ir.operations import units
from rulelang.engine.ir.traversal import all_targets, map_blocks, statements_in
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
        bodies = (stage.body for stage in (self.start, *everything))
        self._ways_in = Counter(goto.stage for body in bodies for goto in _gotos(body))
        *plain, last = self.start.body
        first = last.stage if isinstance(last, Goto) and not successors(plain) else None
        #: The first draw, if only the start leads to it. With one situation, it needs no table.
        self.first = first if first and self._has_one_way_in(first) else None
        #: The stages that are written inside the first, by their draws.
        self.nested: dict[Draw, Stage] = {}
        if self.first and _is_two_way(self.first):
            self.first.body = self._with_next_draws(self.first.body)
            everything = [stage for stage in everything if stage.draw not in self.nested]
        self.sources: dict[Stage | None, list[Stage]] = {}
        for stage in (self.start, *everything):
            for target in successors(stage.body):
                self.sources.setdefault(target, []).append(stage)
            if stage.in_step:
                self.sources[stage.in_step[1]] = [stage]

    def _has_one_way_in(self, stage: Stage) -> bool:
        return stage.looped is None and self._ways_in[stage] == 1

    def _with_next_draws(self, body: Body) -> Body:
        """A hit and a miss have nothing to merge, so each can go straight on to its next draw."""
        out: list[Statement] = []
        for statement in body:
            stage = statement.stage if isinstance(statement, Goto) else None
            if stage and stage.draw and self._has_one_way_in(stage):
                self.nested[stage.draw] = stage
                out += (stage.draw, *stage.body)
            else:
                out.append(map_blocks(statement, self._with_next_draws))
        return tuple(out)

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


def _is_two_way(stage: Stage) -> bool:
    """Whether its draw only falls on one side of a line or the other."""
    return isinstance(stage.draw, Split) and len(stage.draw.args) == 2


def _flattened(stages: Sequence[Stage]) -> list[Stage]:
    return [inner for stage in stages for inner in (stage, *_flattened(stage.looped or ()))]


def successors(body: Sequence[Statement]) -> list[Stage | None]:
    return list({goto.stage: None for goto in _gotos(body)})


def _gotos(body: Sequence[Statement]) -> list[Goto]:
    return [each for each in statements_in(body) if isinstance(each, Goto)]


def set_by(stage: Stage) -> dict[Var, None]:
    return all_targets([stage.draw, *stage.body] if stage.draw else stage.body)


def _width(found: Type) -> int:
    """Roughly the time that hashing one value takes, and the room that it needs."""
    if found.keys:
        return 1 + len(found.keys.members) * _width(found.inner)
    return 16 if found.form in ("number", "dice") else 1
