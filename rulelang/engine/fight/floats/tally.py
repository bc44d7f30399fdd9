"""Adds up what the rounds of an iterated fight come to, and bounds its error."""

from collections import Counter
from math import fsum

from rulelang.engine.fight.floats.arrays import Flow, Piece
from rulelang.engine.fight.floats.builder import Builder
from rulelang.engine.fight.model import Model
from rulelang.engine.fight.result import ROUNDING, Finals


class Tally:
    """The chance of the fights that count, and the sum of their lengths, from the rounds so far.

    Where figures will be divided by that chance, it is what errors are a share of.
    """

    def __init__(self, model: Model, longest: float, may_stall: bool) -> None:
        self._model, self._longest = model, longest
        self._is_relative = model.is_filtered or (may_stall and bool(model.round.asked.of))
        self.ended: list[list[float]] = []
        #: What each round adds to the chance and to the lengths.
        self._chances, self._lengths = list[float](), list[float]()
        self.chance, self.rounds = float(not self._is_relative), 0.0
        #: The rounds of all fights.
        self.followed = 0.0

    def add(self, alive: float, endings: list[float]) -> None:
        self.ended.append(endings)
        self.followed += alive
        played = len(self.ended) - self._model.is_opened
        counted = fsum(endings[: self._model.counted]) if self._is_relative else 0.0
        self._chances.append(counted)
        self._lengths.append(counted * played if self._is_relative else alive * (played > 0))
        self.chance += counted
        self.rounds += self._lengths[-1]

    def weight(self, delay: float = 0) -> float:
        """Whether a fight counts is known only at its end, so one that is lost takes its past."""
        return 1 + (len(self.ended) + delay) / self._longest if self._is_relative else 1.0

    def allowed(self, later: float = 0) -> float:
        """How much may go unaccounted for."""
        chance, rounds = self._with_tail(self.chance, self.rounds, later)
        return self._model.most_error / 2 * min(chance, rounds / self._longest)

    def mean_and_error(self, left: float, later: float, flow: Flow) -> tuple[float, float]:
        whole = fsum(self._chances) if self._is_relative else 1.0
        chance, rounds = self._with_tail(whole, fsum(self._lengths), later)
        if not chance:
            return 0.0, ROUNDING
        # The mean round of what makes up each figure, with all the tail in the last.
        ages = [self.followed]
        for terms, total in ((self._chances, chance * self._is_relative), (self._lengths, rounds)):
            early = fsum((len(terms) - n) * term for n, term in enumerate(terms, 1))
            ages += [len(terms) - early / total] if total else []
        sums = 2 * flow.summing + (len(self.ended) if self._model.round.asked.of else 0)
        rounding = (max(ages) * 2 * (flow.roundings + 8) + sums) * ROUNDING
        dropped = left / min(chance, rounds / self._longest) if left else 0.0
        return rounds / chance, 1.01 * (dropped + rounding)

    def _with_tail(self, chance: float, rounds: float, later: float) -> tuple[float, float]:
        """With the last round `later` times more. Those come 1 + `later` rounds on, on average."""
        more = self._chances[-1] * later
        return chance + more, rounds + self._lengths[-1] * later + more * (1 + later)


class FinalValues:
    """The final values come from one pass over the sum of what all the rounds started from."""

    def __init__(self, builder: Builder, flow: Flow) -> None:
        self._builder, self._flow, self._model = builder, flow, builder.model
        self._found: Finals = [Counter() for _ in self._model.round.asked.of]
        self._sum: Piece | None = None

    def add(self, piece: Piece) -> None:
        if self._found:
            pieces = filter(None, (self._sum, piece._replace(is_own=False)))
            self._sum = self._flow.summed(list(pieces))
            if self._model.after is not None:  # no two rounds share a cell
                self.result()

    def result(self) -> Finals:
        if self._sum:
            totals = self._flow.report(self._sum, range(1, self._model.counted + 1))
            for node, chance in totals.items():
                if report := self._builder.report(node):
                    self._found[report[0]][report[1]] += chance
            self._sum = None
        return self._found
