"""What best play is asked for, and what it finds: a pick for each situation of each decision."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from rulelang.limits import Meter
from rulelang.program.decisions import Decision
from rulelang.program.nodes import Expr, Var

#: Who moves at a node: one who wants the goal's figure high, one who wants it low, or the dice.
MAX, MIN, CHANCE = 1, -1, 0


class Goal(NamedTuple):
    """The mean of a `value` at the end, the chance of an `ending`, or with neither, the rounds."""

    is_most: bool
    #: For each open decision, whether its chooser seeks the goal, and not the opposite.
    players: Mapping[Decision, bool]
    value: Expr | None = None
    #: Its position among the procedure's endings.
    ending: int | None = None

    @property
    def is_rounds(self) -> bool:
        return self.value is None and self.ending is None

    def mover(self, decision: Decision) -> int:
        return MAX if self.players[decision] == self.is_most else MIN


class Known(NamedTuple):
    """A value that a chooser can see."""

    var: Var
    #: How many calls down the decision's path it belongs.
    depth: int


class Row(NamedTuple):
    values: tuple[Any, ...]
    options: tuple[Any, ...]
    usual: Any
    pick: Any
    #: What the usual option gives away here, in the goal's units.
    loss: Fraction | float
    #: About how many times best play meets it. That is 0 if only an opponent's slip leads there.
    reach: float


class Table(NamedTuple):
    """The situations that a chooser can meet at one decision, if it keeps to its picks."""

    decision: Decision
    known: tuple[Known, ...]
    #: What is the same for the whole question.
    steady: Mapping[Known, Any]
    rows: list[Row]
    #: The values that stand for several, which all play alike.
    alike: Mapping[Known, Mapping[Any, tuple[Any, ...]]]
    #: How many more situations there are, each met less often than those in `rows`.
    omitted: int = 0


#: Lists the tables, with at most so many rows in each. That can cost more than solving the game.
Policy = Callable[[Meter, int], list[Table]]
