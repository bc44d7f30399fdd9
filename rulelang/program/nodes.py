"""Checked expressions and statements, and the declarations that they refer to.

Every name is resolved and every value typed. Nodes compare by identity.
"""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import Any, Literal

from attrs import define, evolve, field, frozen

from rulelang.diagnostics import Span
from rulelang.program.opcodes import Opcode, RollKind
from rulelang.program.types import Type
from rulelang.syntax import tree

#: What a name stands for.
Role = Literal[
    tree.SlotRole, "value", "item", "define", "member", "entry", "formula", "table", "procedure"
]

# Expressions. They are made by the thousand, so they skip the cost of being frozen.


@define(eq=False)
class Const:
    """A value as the engine holds it. A member of a choice is its position, from 0."""

    type: Type
    value: Any


@define(eq=False)
class BareDice(Const):
    """Dice that are written with one `!`."""

    node: tree.DiceLiteral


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
    role: Literal["option", "define", "field"]


@define(eq=False)
class Op:
    """An operator or function. One that needs more than its operands is a subclass."""

    name: Opcode
    type: Type
    args: tuple[Expr, ...]
    span: Span

    def with_args(self, args: tuple[Expr, ...]) -> Op:
        if type(self) is Op:  # several times as quick as `evolve`
            return Op(self.name, self.type, args, self.span)
        return evolve(self, args=args)


Expr = Const | Var | Constant | Op


@define(eq=False)
class Apply(Op):
    name: Opcode = field(default="apply", init=False)
    formula: Formula


@define(eq=False)
class Lookup(Op):
    name: Opcode = field(default="lookup", init=False)
    table: Table


@define(eq=False)
class EntryRef(Op):
    """An entry of a kind, by its position from 0."""

    name: Opcode = field(default="entry", init=False)
    position: int


@define(eq=False)
class FieldRef(Op):
    """A field of its operand, by its position from 0."""

    name: Opcode = field(default="field", init=False)
    position: int


@define(eq=False)
class Bounded(Op):
    """Its operands are a value, and the low and high bounds of the slot."""

    name: Opcode = field(default="bounded", init=False)
    slot: Slot


@define(eq=False)
class Comprehension(Op):
    """Its operands are each clause's list or condition, and last the item."""

    name: Opcode = field(default="build", init=False)
    #: What each `for` names, with None for each `if`.
    variables: tuple[Var | None, ...]


@define(eq=False)
class Length(Op):
    """A `length` that the author wrote."""

    name: Opcode = field(default="length", init=False)
    call: tree.Call


@define(eq=False)
class Known(Op):
    """A value that an example reads, which fails on a path that never set it."""

    name: Opcode = field(default="known", init=False)
    label: str


@define(eq=False)
class Refuse(Op):
    name: Opcode = field(default="refuse", init=False)
    message: str


@define(eq=False)
class Site:
    """One place that rolls, calls or chooses. Copies of its operation share it."""

    #: The value that its statement sets.
    label: str = ""
    #: What fixes a roll in this fixes it here too. In a battle, a blow is within its attacker, and
    #: that within its side.
    within: Site | None = None
    #: For a blow in a battle, the combatant in each role.
    roles: Mapping[str, Site] = field(factory=dict)
    #: For a blow, what tells it from the attacker's others in the round.
    occasion: str = ""
    #: Whether a call is given one role's track for the other's, as a counter-attack is.
    crosses_roles: bool = False
    #: Whether a trace has an event for the roll or the call itself.
    is_told: bool = True

    def outward(self) -> list[Site]:
        """This, and then each that it is within."""
        return [self, *self.within.outward()] if self.within else [self]


@define(eq=False)
class RandomOp(Op):
    site: Site = field(factory=Site, kw_only=True)


@define(eq=False)
class Roll(RandomOp):
    name: RollKind


@define(eq=False)
class Invoke(RandomOp):
    """A call of a procedure."""

    name: Opcode = field(default="invoke", init=False)
    procedure: Procedure
    #: The ports that its arguments are for.
    passed: tuple[str, ...]
    #: For `attack(...).taken`, the port that is read.
    picked: str


@define(eq=False)
class Decide(RandomOp):
    """A decision, which is all of its statement's value. Its operands are options and `usually`."""

    name: Opcode = field(default="decide", init=False)
    chooser: str
    #: Whether it is written with no `from`.
    is_flag: bool = False


@frozen(eq=False)
class Formula:
    """A `define` with parameters, for one combination of their types; or a field's default."""

    parameters: tuple[Var, ...]
    body: Expr
    #: How many operations, and how deep, with the formulas that it uses written out.
    size: int
    height: int


# Statements

#: Lowering adds the notes for rolls, choices and calls.
NoteKind = Literal[
    "step", "set", "modifier", "group", "if", "pass", "stop",
    "call", "enter", "return", "roll", "roll within", "choice",
    "order", "blow", "effect", "down",
]  # fmt: skip


@frozen(eq=False)
class Note:
    """What a trace says when a statement runs."""

    kind: NoteKind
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
    #: In a battle, one for each value that is told.
    members: tuple[Note, ...] = ()
    #: At a decision, every value that a formula can read; and where `usually` and `from` are.
    scope: tuple[Var, ...] = ()
    formulas: tuple[Span, ...] = ()


@define(eq=False)
class Set:
    var: Var
    value: Expr
    note: Note | None = None


@define(eq=False)
class Unpack:
    """`blow = attack(...)`: each of the called procedure's results goes in a value of its own."""

    targets: Mapping[str, Var]
    call: Invoke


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
    """Adds to the trace."""

    note: Note


Statement = Set | Unpack | Check | Branch | Loop | Stop | Tell
Body = tuple[Statement, ...]


# Declarations


@frozen(eq=False)
class Slot:
    """An input, track, output, option or field."""

    role: Role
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

    @property
    def formulas(self) -> list[Expr]:
        """Its default and its bounds."""
        return [part for part in (self.default, self.low, self.high) if part]

    def bounded(self, value: Expr, span: Span | None = None) -> Expr:
        """The value, which fails if it is outside the slot's bounds."""
        if not (self.low or self.high):
            return value
        low, high = (bound or Const(self.type.leaf, None) for bound in (self.low, self.high))
        return Bounded(self.type, (value, low, high), span or self.name.span, self)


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
    fixable: Mapping[str, Roll | Invoke]
    #: The names that it can't, with the number of rolls that each has.
    unfixable: Mapping[str, int]
    size: int
    #: 1, plus the longest chain of calls beneath it.
    call_depth: int
    #: Names that set several inputs or tracks. A later one wins, and a port's own name over all.
    aliases: Mapping[str, tuple[str, ...]] = field(factory=dict, kw_only=True)
    #: Outputs that are, between rounds, just these formulas of the inputs and tracks.
    derived: Mapping[str, Expr] = field(factory=dict, kw_only=True)
    #: Once the condition holds between rounds it always will, and nothing else reads those tracks.
    retired: tuple[tuple[Expr, tuple[Var, ...]], ...] = field(default=(), kw_only=True)
    #: Sets of members, each with its inputs and tracks. Between rounds, two neighbours whose inputs
    #: are equal may swap their tracks.
    alike: tuple[tuple[tuple[Slot, ...], ...], ...] = field(default=(), kw_only=True)

    @property
    def settable(self) -> dict[str, Slot]:
        """Each input and track, and each alias with the first port that it sets."""
        ports = {port.key: port for port in self.with_role("input", "track")}
        return ports | {name: ports[keys[0]] for name, keys in self.aliases.items()}

    def with_role(self, *roles: Role) -> list[Slot]:
        return [port for port in self.ports.values() if port.role in roles]
