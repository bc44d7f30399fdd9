"""The statements that passes rewrite and drivers compile. Nodes compare by identity.

Expressions are those of the checked program, folded and pure: each roll and call is a `Draw`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal

from attrs import Factory, define, field, frozen

from rulelang.diagnostics import Span
from rulelang.limits import Limits
from rulelang.program.decisions import Decision
from rulelang.program.nodes import Expr, Note, Op, Var
from rulelang.program.opcodes import Opcode, RollKind
from rulelang.program.types import NOTHING

#: The type of what only the engine handles, such as a fixed roll.
OPAQUE = NOTHING

# The operations that only the engine makes


@define(eq=False)
class Function:
    """A formula with its constants folded in."""

    parameters: tuple[Var, ...]
    body: Expr
    ticks: int
    fails: bool
    #: Made if it is ever called on load.
    compiled: dict[Limits, Callable[..., Any]] = Factory(dict)


@define(eq=False)
class ApplyFunction(Op):
    name: Opcode = field(default="function", init=False)
    function: Function


@define(eq=False)
class InSet(Op):
    name: Opcode = field(default="in_set", init=False)
    members: frozenset[object]


@define(eq=False)
class UncheckedAdd(Op):
    """A sum that can't grow far, so that its digits needn't be checked."""

    name: Opcode = field(default="+", init=False)


# The statements that every driver runs alike


@define(eq=False)
class Set:
    var: Var
    value: Expr
    #: Whether it adds or subtracts two rolled wholes that nothing reads again.
    is_convolution: bool = False


@define(eq=False)
class Check:
    """Works out an expression only because it may fail."""

    test: Expr


@define(eq=False)
class Branch:
    condition: Expr
    then: Body
    otherwise: Body = ()


@define(eq=False)
class Loop:
    #: None when `over` is a number of times.
    item: Var | None
    over: Expr
    body: Body
    span: Span


@define(eq=False)
class Stop:
    """Goes to the routine's `finish`."""


@define(eq=False)
class Tell:
    """Adds to the trace. With no note, it holds its values back for the next one."""

    note: Note | None
    values: tuple[Expr, ...]


# The statements at which drivers differ


@define(eq=False)
class Draw:
    """Sets its targets to a random result."""

    targets: tuple[Var, ...]
    args: tuple[Expr, ...]
    span: Span


@define(eq=False)
class Sample(Draw):
    """Rolls its argument."""

    kind: RollKind
    #: What to call it, in a run that is explained.
    note: Note | None = None


@define(eq=False)
class Split(Draw):
    """Rolls its first argument, only to see how it compares with the others."""

    #: So many of those, the first, are lines that it may be below. It may be above the rest.
    below: int


@define(eq=False)
class Deal(Draw):
    """One step through a pool: the hand that it starts as, or a hand's next face or die."""

    kind: Literal["hand", "face", "die"]


@define(eq=False)
class Choose(Draw):
    """A decision that is left open. Its arguments are the distinct options, and the usual one."""

    decision: Decision


@define(eq=False)
class Invocation(Draw):
    """Draws on the odds of a routine. Its last arguments are passed to that."""

    routine: Routine


@define(eq=False)
class Call(Invocation):
    pass


@define(eq=False)
class Attempt(Invocation):
    """A call that doesn't fail. If the routine does, the last target holds the failure."""


@define(eq=False)
class Given(Invocation):
    """A call's later results, given that its first ones are the first arguments."""


@define(eq=False)
class Repeat(Invocation):
    """The totals of several calls. The first argument says how many."""


@define(eq=False)
class Iterate(Repeat):
    """As `Repeat`, for one total. A call's other results are the next one's last arguments."""


@define(eq=False)
class Tally(Invocation):
    """The totals of a call for each die of the first argument. The face is the last parameter."""


@define(eq=False)
class Contest(Tally):
    """As `Tally`, for two pools and how many of their places are compared.

    The last parameter is 1, 0 or -1, as the first pool's die is higher, equal or lower.
    """


AnyDraw = Sample | Split | Deal | Choose | Invocation
Statement = Set | Check | Branch | Loop | Stop | Tell | AnyDraw
Body = tuple[Statement, ...]


@frozen(eq=False)
class Routine:
    parameters: tuple[Var, ...]
    body: Body
    #: Runs last, even after a `stop`. It has no draws.
    finish: Body
    results: tuple[Expr, ...]
    span: Span
    #: For a round of a fight, whose results are its tracks: what tests whether the fight is over.
    until: Routine | None = None
    symmetry: Symmetry | None = None


@frozen
class Symmetry:
    """A round that first draws a member, and uses it only to pick its value of a track."""

    head: Call
    #: Which of the head's results the member is.
    column: int
    #: Which part of the situation the track is, or None if it is all of it.
    track: int | None
    members: int
    #: The members that the rules single out by name.
    named: frozenset[int]
