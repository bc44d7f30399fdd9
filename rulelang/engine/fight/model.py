"""One fight as a Markov process: where it starts, what a round does, and when it is over.

Solvers know a fight only through this.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING, Any

from rulelang.diagnostics import RuleError
from rulelang.engine.odds.query import Query, Share
from rulelang.engine.passes.symmetry import merger
from rulelang.engine.resolve.run import Run
from rulelang.engine.values import Entry
from rulelang.limits import Meter
from rulelang.program.nodes import Const, Expr

if TYPE_CHECKING:
    from rulelang.engine.fight.round import CompiledRound

#: The values of the tracks that can affect the ending. One stands alone, and others make a tuple.
State = Any


def magnitude(value: Any) -> int:
    """How far from 0 a number is. Anything else is 0."""
    return abs(int(value)) if isinstance(value, int | Fraction) else 0


class Model:
    def __init__(self, compiled: "CompiledRound", values: Sequence[Any]) -> None:
        """`values` has each input and track, and then each fixed roll."""
        self.round, self.procedure = compiled, compiled.procedure
        self.labels = [ending.label for ending in self.procedure.endings]
        self.given = dict[Expr, Any](zip(compiled.given, values, strict=True))
        start = tuple([self.given[var] for var in compiled.state])
        self.start: State = start[0] if len(start) == 1 else start
        #: A solver leaves here the state that it was playing from, to explain a failure.
        self.current = self.start

    def ending(self, meter: Meter) -> Callable[[State], int]:
        """Gives the number of the first `until` that holds, from 1, or else 0."""
        return self._of_state(self.round.until, meter)

    def transitions(self, query: Query) -> Callable[[State], Share]:
        """Gives the weights of the states after one round, as `query.numbers` numbers them."""
        return self._of_state(self.round.odds, query)

    def step(self, run: Run) -> Callable[[State], State]:
        """Rolls one round."""
        return self._of_state(self.round.rolling, run)

    def canonical(self, query: Query) -> Callable[[State], State] | None:
        """Gives the state that stands for all of one's mirror images, if it can have any."""
        if not self.round.symmetry:
            return None
        symmetry, head = self.round.symmetry
        args = (a.value if isinstance(a, Const) else self.given[a] for a in symmetry.head.args)
        return merger(symmetry, query.weights_of(head(query, *args)))

    def places(self, state: State) -> list[Any]:
        """Each track's value, or for a `per`, each of its members' values."""
        tracks = self.round.state
        pairs = zip(tracks, (state,) if len(tracks) == 1 else state, strict=True)
        return [each for var, value in pairs for each in (value if var.type.keys else (value,))]

    def state_of(self, places: Sequence[Any]) -> State:
        rest = iter(places)
        state = tuple(
            tuple(islice(rest, len(var.type.keys.members))) if var.type.keys else next(rest)
            for var in self.round.state
        )
        return state[0] if len(state) == 1 else state

    @cached_property
    def horizon(self) -> int:
        """Far past every number that the fight is given. A track that gets there has run away."""
        pending, largest = [*self.given.values(), *self.round.constants], 0
        for value in islice(pending, 10_000):  # grows as lists and entries are opened
            largest = max(largest, magnitude(value))
            if isinstance(value, tuple | Entry) and len(pending) < 10_000:
                pending += value.values if isinstance(value, Entry) else value
        return 1000 + 10 * largest

    def values_in(self, state: State) -> tuple[Any, ...]:
        """The caller's values, as they are when a round starts in this state."""
        compiled = self.round
        tracks = zip(compiled.state, (state,) if len(compiled.state) == 1 else state, strict=True)
        known = {var: self.given[var] for var in compiled.given} | dict(tracks)
        # A default that fails is what is being explained.
        with suppress(RuleError):
            for port in compiled.renewed:
                assert port.default
                given = {var: Const(var.type, value) for var, value in known.items()}
                known[port.var] = compiled.folder().evaluate(port.default, port.name.span, given)
        return tuple(known.values())

    def _of_state(self, function: Callable[..., Any], meter: Meter) -> Callable[[State], Any]:
        bound = partial(function, meter, *(self.given[var] for var in self.round.steady))
        return bound if len(self.round.state) == 1 else lambda state: bound(*state)
