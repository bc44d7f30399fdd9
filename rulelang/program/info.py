"""What the checker learnt of a procedure's values and modifiers, for lints and tools."""

from collections.abc import Mapping
from typing import NamedTuple

from attrs import Factory, define, frozen

from rulelang.diagnostics import Span
from rulelang.program import merged
from rulelang.program.nodes import Expr, Invoke, Procedure, Role, Set, Unpack, Var
from rulelang.syntax import tree


@define(eq=False)
class Result:
    """What `blow = attack(...)` names: a value for each output and track."""

    procedure: Procedure
    fields: dict[str, Var]


@define(eq=False)
class Local:
    name: tree.Name
    role: Role
    #: None if the line that made it has a mistake.
    holds: Var | Result | None
    #: Its place in a set of values, which is kept as a whole number.
    bit: int
    is_read: bool = False
    #: Whether a statement so far may have set it.
    is_changed: bool = False


class Line(NamedTuple):
    """An assignment as it was written, and as it was checked."""

    node: tree.Assignment
    modifier: tree.Modifier | None
    store: Set | Unpack
    #: What stands after the `=` or `+=`.
    value: Expr
    was_set: bool
    local: Local


#: `("before", step)`, `("after", step)`, or the span of the statement that it follows.
Place = tuple[str, str] | Span


class Adjustment(NamedTuple):
    modifier: tree.Modifier
    assignment: tree.Assignment


class Setter(NamedTuple):
    step: tree.Step
    statement: tree.Assignment


@define(eq=False)
class Placement:
    """Where each assignment of each modifier applies."""

    #: Before the first step, or with no steps, the only place.
    start: Place
    #: The steps' assignments to each value.
    setters: dict[str, list[Setter]]
    #: What applies at each place, in order. A group's members for one value make one list.
    at: dict[Place, list[list[Adjustment]]] = Factory(dict)
    #: By the span of a house rule's statement, the base's modifiers that don't follow it.
    bypassed: dict[Span, dict[str, tree.Name]] = Factory(dict)


@frozen(eq=False)
class ProcedureInfo:
    """How a checked procedure came from its syntax."""

    node: merged.Procedure
    procedure: Procedure
    placement: Placement
    #: In running order. A modifier's line is here once for each place where it applies.
    lines: tuple[Line, ...]
    calls: tuple[Invoke, ...]
    #: The values that are in scope at the end, and the bits of those that are set however it ends.
    locals: Mapping[str, Local]
    set_at_end: int
    loop_items: Mapping[str, tree.Name]
