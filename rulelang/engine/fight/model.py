"""One fight as a Markov process: where it starts, what a round does, and when it is over.

Solvers know a fight only through this.
"""

import random
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from itertools import islice
from math import prod
from typing import TYPE_CHECKING, Any

from rulelang.diagnostics import RuleError
from rulelang.engine.fight import merging
from rulelang.engine.fight.result import MOST_ERROR
from rulelang.engine.odds.query import Query
from rulelang.engine.odds.tables import Share
from rulelang.engine.resolve.run import Run
from rulelang.engine.values import Entry
from rulelang.limits import Meter
from rulelang.program.nodes import Const, Expr, Slot, Var

if TYPE_CHECKING:
    from rulelang.engine.fight.round import CompiledRound

#: The values of the tracks that can affect the answer. One stands alone, and others make a tuple.
State = Any
#: How many times a solver's error a ratio of its figures may be out by.
RATIO_ERROR = 4


def magnitude(value: Any) -> int:
    """How far from 0 a number is. Anything else is 0."""
    return abs(int(value)) if isinstance(value, int | Fraction) else 0


class Model:
    def __init__(self, compiled: "CompiledRound", values: Sequence[Any], after: int = 0) -> None:
        """`values` has one for each of `compiled.given`. `after` is for a fight that is timed."""
        self.round, self.procedure, asked = compiled, compiled.procedure, compiled.asked
        self.labels = compiled.labels
        self.after = after if asked.is_timed else None
        #: Whether `when` leaves some fights out, and whether the first round only rolls the starts.
        self.is_filtered, self.is_opened = asked.when is not None, compiled.begun is not None
        #: How many endings there are with the clock's, and with that of the fights left out too.
        self.counted = len(self.labels) + asked.is_timed
        self.endings = self.counted + self.is_filtered
        #: What a solver in floats may be out by, as a share of the chance of the counted endings.
        self.most_error = MOST_ERROR / (RATIO_ERROR if asked.of or self.is_filtered else 1)
        self.given: dict[Expr, Any] = dict(zip(compiled.given, values, strict=True))
        if compiled.clock:
            self.given[compiled.clock] = after
        if compiled.begun:
            self.given |= dict.fromkeys(compiled.kept.values())
            self.given[compiled.begun] = False
        elif compiled.kept:
            known = self._with_defaults(self.given, self.procedure.with_role("output"))
            self.given |= {var: known[port.var] for port, var in compiled.kept.items()}
        self.steady = [self.given[var] for var in compiled.steady]
        self.start = self.state_of(self.given)
        #: A solver leaves here the state that it was playing from, to explain a failure.
        self.current = self.start
        if compiled.begun:
            # Nothing reads the tracks yet, but solvers size things up by them, and sort them.
            rolled = self.tracks(self.step(Run(compiled.limits, random.Random(0)))(self.start))
            self.current = self.start = self.state_of(rolled | {compiled.begun: False})

    def ending(self, meter: Meter) -> Callable[[State], int]:
        """Gives the number of the ending that a state is at, from 1, or else 0."""
        return self._of_state(self.round.until, meter)

    def finals(self, meter: Meter) -> Callable[[State], tuple[Any, ...]]:
        """Gives the values that `of` asks for."""
        row = self._of_state(self.round.finals, meter)
        return (lambda state: (row(state),)) if len(self.round.asked.of) == 1 else row

    def transitions(self, query: Query) -> Callable[[State], Share]:
        """Gives the weights of the states after one round, as `query.numbers` numbers them."""
        play = self._of_state(self.round.odds, query)
        if not self.is_opened:
            return play
        roll, start = self._of_state(self.round.opening_odds, query), self.start
        return lambda state: (roll if state == start else play)(state)

    def step(self, run: Run) -> Callable[[State], State]:
        """Rolls one round."""
        return self._of_state(self.round.rolling, run)

    def canonical(self, query: Query) -> Callable[[State], State] | None:
        return merging.canonical(self.round, self.given, query)

    def tracks(self, state: State) -> dict[Var, Any]:
        tracks = self.round.state
        return dict(zip(tracks, (state,) if len(tracks) == 1 else state, strict=True))

    def state_of(self, tracks: Mapping[Any, Any]) -> State:
        state = self.round.state
        return tracks[state[0]] if len(state) == 1 else tuple([tracks[var] for var in state])

    def places(self, state: State) -> list[Any]:
        """Each track's value, or for a `per`, each of its members' values."""
        pairs = self.tracks(state).items()
        return [each for var, value in pairs for each in (value if var.type.keys else (value,))]

    def size(self) -> int:
        """A guess at how many states it has, since most tracks run from their start to 0."""
        return prod([magnitude(value) or 1 for value in self.places(self.start)[:30]])

    @cached_property
    def horizon(self) -> int:
        """Far past every number that the fight is given. A track that gets there has run away."""
        pending, largest = [self.start, *self.given.values(), *self.round.constants], 0
        for value in islice(pending, 10_000):  # grows as lists and entries are opened
            largest = max(largest, magnitude(value))
            if isinstance(value, tuple | Entry) and len(pending) < 10_000:
                pending += value.values if isinstance(value, Entry) else value
        return 1000 + 10 * largest

    def values_in(self, state: State) -> tuple[Any, ...]:
        """The caller's values, as they are when a round starts in this state."""
        known = self.given | self.tracks(state)
        # A default that fails is what is being explained.
        with suppress(RuleError):
            known = self._with_defaults(known, self.round.renewed)
        return tuple(known[var] for var in self.round.given)

    def _with_defaults(self, values: dict[Expr, Any], ports: Sequence[Slot]) -> dict[Expr, Any]:
        known, folder = dict(values), self.round.folder()
        given = {v: Const(v.type, value) for v, value in known.items() if isinstance(v, Var)}
        for port in ports:
            if port.default:
                known[port.var] = folder.evaluate(port.default, port.name.span, given)
                given[port.var] = Const(port.type, known[port.var])
        return known

    def _of_state(self, function: Callable[..., Any], meter: Meter) -> Callable[[State], Any]:
        bound = partial(function, meter, *self.steady)
        return bound if len(self.round.state) == 1 else lambda state: bound(*state)
