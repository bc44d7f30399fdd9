"""The checked tree: every name resolved and every value typed. Nodes compare by identity."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from attrs import define, field, frozen

from rulelang.check.book import Book
from rulelang.check.types import Type
from rulelang.diagnostics import Diagnostic, Span
from rulelang.syntax import tree

# Expressions. They are made by the thousand, so they skip the cost of being frozen.


@define(eq=False)
class Const:
    """A value as the engine holds it. A member of a choice is its position, from 0."""

    type: Type
    value: Any


@define(eq=False)
class Var:
    type: Type
    #: The author's spelling; empty for a value that only the compiler knows of.
    name: str = ""


@define(eq=False)
class Constant:
    """An option, a define, or one field of one entry. Its value is fixed on load."""

    type: Type
    name: str
    value: Expr
    span: Span
    role: str


@define(eq=False)
class Op:
    """An operator or function. `engine/operations.py` gives each name its meaning."""

    name: str
    type: Type
    args: tuple[Expr, ...]
    span: Span
    #: What the operation needs to know that isn't a value, such as a field's position.
    data: Any = None


Expr = Const | Var | Constant | Op

#: Operations whose result is random. Their `data` is a `Site`.
DRAWS = frozenset({"roll", "rolls", "chance", "invoke"})


def walk(*roots: Expr) -> Iterator[Expr]:
    pending = list(reversed(roots))
    while pending:
        expr = pending.pop()
        yield expr
        if isinstance(expr, Op):
            pending += reversed(expr.args)


def measure(expr: Expr) -> tuple[int, int]:
    """An expression's size and height, with the formulas that it uses written out."""
    if not isinstance(expr, Op):
        return 1, 0
    size, height = (expr.data.size, expr.data.height) if expr.name == "apply" else (0, 0)
    for arg in expr.args:
        more, tall = measure(arg)
        size, height = size + more, max(height, tall)
    return size + 1, height + (expr.name != "same")


@define(eq=False)
class Site:
    """One place that rolls dice or calls a procedure."""

    #: The value that its statement sets.
    label: str = ""
    procedure: Procedure | None = None
    #: The ports that a call's arguments are for.
    passed: tuple[str, ...] = ()
    #: For `attack(...).taken`, the port that is read.
    picked: str = ""


@frozen(eq=False)
class Formula:
    """A `define` with parameters, for one combination of their types; or a field's default."""

    parameters: tuple[Var, ...]
    body: Expr
    #: How many operations, and how deep, with the formulas that it uses written out.
    size: int
    height: int


# Statements


@frozen(eq=False)
class Note:
    """What a trace says when a statement runs."""

    #: "step", "set", "modifier", "group", "if", "pass", "stop", "call" or "roll"
    kind: str
    span: Span
    name: str = ""
    description: str = ""
    #: The name of the modifier or group that acts.
    rule: str = ""
    #: The formula and condition whose values are worth showing.
    reads: tuple[Expr, ...] = ()
    #: The value, or the one item of it, that changes; and the positions that lead to that item.
    subject: Expr | None = None
    positions: tuple[Expr, ...] = ()
    was_set: bool = False
    #: In a group, each modifier's own note, whose `subject` is the amount it offers.
    members: tuple[Note, ...] = ()


@define(eq=False)
class Set:
    var: Var
    value: Expr
    note: Note | None = None


@define(eq=False)
class Unpack:
    """`blow = attack(...)`: each of the called procedure's results goes in a value of its own."""

    targets: Mapping[str, Var]
    call: Op


@define(eq=False)
class Check:
    """Works out an expression only because it may fail."""

    test: Expr


@define(eq=False)
class Branch:
    condition: Expr
    then: tuple[Statement, ...]
    otherwise: tuple[Statement, ...] = ()
    note: Note | None = None


@define(eq=False)
class Loop:
    #: None when `over` is a number of times.
    item: Var | None
    over: Expr
    body: tuple[Statement, ...]
    span: Span
    note: Note | None = None


@define(eq=False)
class Stop:
    note: Note | None = None


@define(eq=False)
class Tell:
    """Adds to the trace. With no note, it holds its values back for the next one."""

    note: Note | None
    values: tuple[Expr, ...] = ()


@define(eq=False)
class Draw:
    """The one statement at which drivers differ. Only the engine makes these."""

    targets: tuple[Var, ...]
    #: "roll", "rolls", "chance", "call" or "repeat"
    how: str
    args: tuple[Expr, ...]
    span: Span
    #: For a call or repeat, the routine. For a roll that is only compared, the thresholds.
    data: Any = None


Statement = Set | Unpack | Check | Branch | Loop | Stop | Tell | Draw


# Declarations


@frozen(eq=False)
class Slot:
    """An input, track, output, option or field."""

    role: str
    name: tree.Name
    type: Type
    default: Expr | None
    low: Expr | None
    high: Expr | None
    description: str
    #: What formulas read it through.
    var: Var
    #: Whether a fight works out this input's default anew for each round, if no value is given.
    each_round: bool = False

    @property
    def key(self) -> str:
        return self.name.key

    def bounded(self, value: Expr, span: Span | None = None) -> Expr:
        """The value, which fails if it is outside the slot's bounds."""
        if not (self.low or self.high):
            return value
        low, high = (bound or Const(self.type.leaf, None) for bound in (self.low, self.high))
        return Op("bounded", self.type, (value, low, high), span or self.name.span, self)


@frozen(eq=False)
class Kind:
    type: Type
    #: In the order written, which is the order of an entry's values.
    fields: Mapping[str, Slot]
    #: Each field's default as a formula over the fields named, in an order that can be worked out.
    defaults: Mapping[str, tuple[Formula, tuple[str, ...]]]
    #: For each entry, each field's value.
    entries: tuple[tuple[Constant, ...], ...]


@frozen(eq=False)
class KeyRange:
    """Both ends count. None is an open end."""

    low: int | Fraction | None
    high: int | Fraction | None


@frozen(eq=False)
class Axis:
    """The rows or the columns of a table."""

    type: Type
    #: Each key with its row or column, from 0.
    keys: tuple[tuple[Expr | KeyRange, int], ...]
    otherwise: int | None


@frozen(eq=False)
class Table:
    name: tree.Name
    type: Type
    axes: tuple[Axis, ...]
    cells: tuple[tuple[Expr, ...], ...]


@frozen(eq=False)
class Ending:
    label: str
    condition: Expr


@frozen(eq=False)
class Procedure:
    name: tree.Name
    description: str
    #: Inputs, tracks and outputs, in the order written.
    ports: Mapping[str, Slot]
    endings: tuple[Ending, ...]
    body: tuple[Statement, ...]
    #: The rolls and calls that `rolled` can name.
    fixable: Mapping[str, Op]
    #: The names that it can't, with the number of rolls that each has.
    unfixable: Mapping[str, int]
    size: int
    #: 1, plus the longest chain of calls beneath it.
    call_depth: int

    def with_role(self, *roles: str) -> list[Slot]:
        return [port for port in self.ports.values() if port.role in roles]


@frozen(eq=False)
class Probe:
    """`mean(x)` or `odds(condition)`. The expectation reads the answer from `var`."""

    var: Var
    how: str
    subject: Expr
    span: Span
    #: In a fight, the values that `rounds` is compared with.
    horizons: tuple[Expr, ...] = ()


@frozen(eq=False)
class Expectation:
    span: Span
    description: str
    probes: tuple[Probe, ...]
    condition: Expr


@frozen(eq=False)
class Example:
    title: str
    span: Span
    procedure: Procedure
    #: For a fight, the values that stand for `rounds` and `ending`.
    fight: tuple[Var, Var] | None
    #: Each name that `every` varies, with the list of its values.
    sweeps: tuple[tuple[str, Var, Expr], ...]
    given: tuple[tuple[tree.Name, Expr], ...]
    rolled: tuple[tuple[str, tuple[Expr, ...], Span], ...]
    expectations: tuple[Expectation, ...]
    #: Where it says `expect refused`, if it does.
    refusal: Span | None


@frozen(eq=False)
class Vocabulary:
    """The names of types, and of their members."""

    types: Mapping[str, Type]
    #: Each member's key, to the choices and kinds that have it.
    owners: Mapping[str, list[Type]]


@frozen(eq=False)
class Program:
    """A file and its bases, checked. It is the same whatever the options are set to."""

    book: Book = field(repr=False)
    vocabulary: Vocabulary
    options: Mapping[str, Slot]
    #: Options and defines without parameters.
    values: Mapping[str, Constant]
    kinds: Mapping[str, Kind]
    tables: Mapping[str, Table]
    #: Everything that is worked out on load, each after all that it needs.
    constants: tuple[Constant | Table, ...]
    procedures: Mapping[str, Procedure]
    examples: tuple[Example, ...]
    warnings: tuple[Diagnostic, ...]
    #: Each name that a formula or assignment uses, for editors.
    uses: tuple[Use, ...] = field(repr=False)


@frozen(eq=False)
class Use:
    span: Span
    #: The name where it is declared or first set.
    declared: tree.Name
    #: Such as "input", "value", "option", "member", "entry", "field", "formula" or "table".
    role: str
    type: Type | None
