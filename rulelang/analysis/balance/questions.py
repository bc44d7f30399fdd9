"""The two balance questions, odds and fights, answered for every cell of a sweep."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from fractions import Fraction
from math import ceil
from typing import Any

from attrs import define, field

from rulelang.analysis.balance.figures import TOO_LARGE, Figure, fight_figure
from rulelang.analysis.balance.simulation import SampledFight, Simulation
from rulelang.analysis.balance.statistics import Stat
from rulelang.analysis.balance.sweep import Ask, Cell, Sweep, T, require_everywhere
from rulelang.analysis.work import allowance, spend
from rulelang.diagnostics import Diagnostic, LimitError, RuleError
from rulelang.engine.fight import Fight
from rulelang.engine.odds import Distribution
from rulelang.engine.pipeline import DEFAULT_ROUNDS, Pipeline, Values
from rulelang.limits import Meter
from rulelang.names import name_key

Outputs = Mapping[str, Distribution]
_SMALL_QUESTION = 50_000
#: Unless told how far to go, a fight is followed until this share of those that end has ended.
_NEARLY_ALL = Fraction(99)


def chosen_outputs(sweep: Sweep, of: Sequence[str]) -> list[str]:
    """Those named, or else all the outputs and tracks that every ruleset has."""
    known = [pipeline.outputs for pipeline in sweep.pipelines]
    keys = list(dict.fromkeys(map(name_key, of)))
    for key in keys:
        require_everywhere(key, "output", [(p.ruleset, p.outputs) for p in sweep.pipelines])
    keys = keys or [key for key in known[0] if all(key in outputs for outputs in known)]
    if not keys and len(known) > 1:
        raise RuleError(
            Diagnostic("no-outputs", "These rulesets have no output or track in common to compare.")
        )
    if not keys:
        name = sweep.pipelines[0].procedure.name
        hint = "Add one, such as `output taken = 0`."
        raise RuleError(
            Diagnostic("no-outputs", f"`{name.spelling}` has no output or track.", name.span, hint)
        )
    return keys


def ask_odds(
    sweep: Sweep, of: Sequence[str], simulation: Simulation | None, *, in_full: bool = False
) -> Ask[Outputs]:
    """`in_full` says that every chance will be written out, which is work too."""

    def ask(pipeline: Pipeline, inputs: dict[str, Any], meter: Meter) -> Outputs:
        if not set(of) <= pipeline.outputs.keys():
            pipeline.odds(inputs, of)  # fails, naming the outputs that there are
        rolled = sweep.rolled_for(pipeline)
        if simulation:
            return simulation.odds(pipeline, inputs, of, rolled, meter)
        found = separate_odds(pipeline, inputs, of, rolled, meter)
        for odds in found.values():
            # Answers are kept to the end, so they pay for memory. Reducing a fraction is quadratic.
            length = 1 + (odds.total.bit_length() >> 8)
            spend(meter, len(odds) * (20 * length + in_full * (60 + 3 * length**2)), pipeline)
        return found

    return ask


def separate_odds(
    pipeline: Pipeline, inputs: Values, of: Sequence[str], rolled: Values, meter: Meter
) -> Outputs:
    """Each output's distribution, even where the joint table of them all is too large.

    Outputs that share their dice are cheapest together, and independent ones are cheapest apart.
    So they are tried together, for no more work than the first alone suggests they cost apart.
    """
    found: dict[str, Distribution] = {}
    budget = _SMALL_QUESTION
    for done, name in enumerate(of):
        rest = of[done:]
        if done < 2 and len(rest) > 1:
            with suppress(LimitError), allowance(meter, budget):
                return found | dict(pipeline.odds(inputs, rest, rolled, meter=meter))
        before = meter.left
        found |= pipeline.odds(inputs, name, rolled, meter=meter)
        budget = (before - meter.left) * len(rest)
    return found


def ask_fight(
    sweep: Sweep, rounds: int | None, stats: Sequence[Stat], simulation: Simulation | None
) -> Ask["FightAnswer"]:
    furthest = max(rounds or 0, _furthest(stats))

    def ask(pipeline: Pipeline, inputs: dict[str, Any], meter: Meter) -> FightAnswer:
        rolled = sweep.rolled_for(pipeline)
        if simulation:
            return FightAnswer(simulation.fight(pipeline, inputs, furthest, rolled, meter))
        return FightAnswer(pipeline.fight(inputs, furthest, rolled, meter=meter))

    return ask


@define
class FightAnswer:
    """A fight whose dearer figures may each hit a limit without losing the others.

    Ask for those only once the whole sweep has run, as they draw on the same meter.
    """

    fight: Fight | SampledFight
    #: The first limit that was hit.
    shortfall: LimitError | None = None
    _figures: dict[Stat, Figure] = field(factory=dict)

    def figure(self, stat: Stat) -> Figure:
        if stat not in self._figures:
            self._figures[stat] = TOO_LARGE
            with self._trying():
                if rounds := _furthest([stat]):
                    self.fight = self.fight.up_to(rounds)
                self._figures[stat] = fight_figure(stat, self.fight)
        return self._figures[stat]

    def by_round(self, rounds: int) -> Fight | SampledFight | None:
        """The fight with `ends_on` and `unfinished` worked out for so many rounds."""
        with self._trying():
            fight = self.fight.up_to(rounds)
            _ = fight.ends_on, fight.unfinished
            return fight
        return None

    def natural_length(self) -> int:
        """How many rounds show nearly all that happens."""
        if self.fight.never == 1:
            return 0
        meter = self.fight.meter if isinstance(self.fight, Fight) else None
        with suppress(LimitError), allowance(meter, meter.left // 3) if meter else nullcontext():
            # Following it far enough at once is cheaper than the percentile's own search.
            if mean := self.fight.mean:
                self.fight = self.fight.up_to(min(ceil(4 * mean), ceil(mean) + 50, 1000))
                _ = self.fight.unfinished
            return self.fight.percentile(_NEARLY_ALL * (1 - self.fight.never)) or 0
        return DEFAULT_ROUNDS

    @contextmanager
    def _trying(self) -> Iterator[None]:
        try:
            yield
        except LimitError as error:
            self.shortfall = self.shortfall or error.with_traceback(None)


def answer_all(sweep: Sweep, ask: Ask[T], on_cell: Callable[[int], None]) -> list[Cell[T]]:
    """Fails if no cell at all has an answer."""
    cells = []
    for cell in sweep.run(ask):
        cells.append(cell)
        on_cell(len(cells))
    if all(cell.gap for cell in cells) and cells[0].gap:
        raise cells[0].gap.error
    return cells


def _furthest(stats: Sequence[Stat]) -> int:
    counts = [stat.argument for stat in stats if stat.kind in ("atleast", "atmost", "is")]
    return int(max(counts, default=0))
