"""The frozen tree that a file parses to. Trees compare by meaning, not by spans or spelling."""

from __future__ import annotations

import typing
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction

from attrs import field, frozen

from rulelang.diagnostics import Diagnostic, Span


@frozen
class Node:
    span: Span = field(eq=False, repr=False)


def children(node: Node) -> list[Node]:
    found: list[Node] = []
    for name in node.__match_args__:
        part = getattr(node, name)
        if isinstance(part, Node):
            found.append(part)
        elif isinstance(part, tuple):
            found += [item for item in part if isinstance(item, Node)]
    return found


def walk(*roots: Node) -> Iterator[Node]:
    """The nodes and all beneath them, in reading order."""
    pending = list(reversed(roots))
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(children(node))


def assignments_in(body: Iterable[Node]) -> Iterator[Assignment]:
    """As `walk` would find them, without the cost of going into formulas."""
    for node in body:
        if isinstance(node, Assignment):
            yield node
        elif isinstance(node, Statement):
            yield from assignments_in(children(node))


# Expressions


@frozen
class Name(Node):
    key: str
    spelling: str = field(eq=False, repr=False)
    #: In a cell, `chain-mail` is a name if there is one, and otherwise this subtraction.
    formula: Expression | None = field(default=None, eq=False, repr=False)


@frozen
class Path(Name):
    """`aldric.hp` or `hp[head]`. Its key is the whole, as a caller would name it."""

    names: tuple[Name, ...] = ()
    positions: tuple[Name, ...] = ()


@frozen
class Literal(Node):
    #: "whole", "number", "flag" or "text"
    type: str
    value: int | Fraction | bool | str


@frozen
class DiceLiteral(Node):
    count: int
    #: None for Fate dice.
    sides: int | None
    #: Such as `("kh", 3)`, and `("!", 2)` for `!!`, in the order written.
    suffixes: tuple[tuple[str, int], ...]


@frozen
class Unary(Node):
    operator: str
    operand: Expression


@frozen
class Binary(Node):
    left: Expression
    #: In plain ASCII. `is` and `is not` are `==` and `!=`.
    operator: str
    right: Expression


@frozen
class Conditional(Node):
    condition: Expression
    then: Expression
    otherwise: Expression


@frozen
class FieldAccess(Node):
    owner: Expression
    name: Name


@frozen
class Index(Node):
    owner: Expression
    position: Expression


@frozen
class Binding(Node):
    #: The key is `else` in `[head = 4, else = 1]`. After `given`, it may be a `Path`.
    name: Name
    value: Expression


@frozen
class Call(Node):
    name: Name
    arguments: tuple[Expression | Binding, ...]


@frozen
class Collection(Node):
    """`[1, 2]`, or `[head = 4, body = 6]`."""

    items: tuple[Expression | Binding, ...]


@frozen
class Clause(Node):
    """`for name in value`, or with no name, `if value`."""

    name: Name | None
    value: Expression


@frozen
class Comprehension(Node):
    item: Expression
    clauses: tuple[Clause, ...]


@frozen
class OpenKey(Node):
    """The table key `27+`, or with no start, `else`."""

    start: Expression | None = None


@frozen
class Unreadable(Node):
    """Part of a cell that is no formula. A column of text allows that, so the checker decides."""

    text: str
    #: Worded only on demand, since most such cells are prose. It must pickle.
    problem: Callable[[], Diagnostic] = field(eq=False, repr=False)


@frozen
class Decision(Node):
    """The value that `defender chooses blocks usually yes` assigns. It stands nowhere else."""

    chooser: Name
    #: What follows `from`: a list, or a range such as `0 to 3`. None for a flag.
    options: Expression | None
    usually: Expression


Expression = (
    Name
    | Literal
    | DiceLiteral
    | Unary
    | Binary
    | Conditional
    | FieldAccess
    | Index
    | Call
    | Collection
    | Comprehension
    | OpenKey
    | Unreadable
    | Decision
)


@frozen
class TypeName(Node):
    name: Name
    of: TypeName | None = None
    low: Expression | None = None
    high: Expression | None = None
    per: tuple[Name, ...] = ()


# Statements


@frozen
class Assignment(Node):
    target: Name
    positions: tuple[Expression, ...]
    type: TypeName | None
    operator: str
    value: Expression
    #: Whether the value's modifiers follow this statement. None leaves that to their own rules.
    modified: bool | None
    when: Expression | None
    #: The author knows that nothing reads the result, and wants the line only in traces.
    for_the_record: bool
    description: str


@frozen
class Stop(Node):
    when: Expression | None
    description: str


@frozen
class Require(Node):
    condition: Expression
    message: str
    when: Expression | None


@frozen
class If(Node):
    condition: Expression
    then: tuple[Statement, ...]
    otherwise: tuple[Statement, ...]


@frozen
class Loop(Node):
    """`for each name in over:`, or with no name, `repeat over times:`."""

    name: Name | None
    over: Expression
    body: tuple[Statement, ...]


Statement = Assignment | Stop | Require | If | Loop


# Parts of a procedure


SlotRole = typing.Literal["input", "track", "output", "option", "field", "parameter"]


@frozen
class Slot(Node):
    role: SlotRole
    name: Name
    type: TypeName | None
    default: Expression | None = None
    #: When a fight works out the default: "at start", "each round", or "" if it isn't said.
    timing: str = ""
    description: str = ""
    #: Whose input or track it is: "attacker", "defender", or "" if it isn't said.
    combatant: str = ""


@frozen
class Until(Node):
    condition: Expression
    label: str


@frozen
class Place(Node):
    #: "before" or "after"
    side: str
    step: Name


@frozen
class Step(Node):
    name: Name
    place: Place | None
    description: str
    #: None when a house rule only moves the step.
    body: tuple[Statement, ...] | None = None


@frozen
class Modifier(Node):
    name: Name
    group: Name | None
    place: Place | None
    description: str
    body: tuple[Statement, ...]


@frozen
class Change(Node):
    item: Node


@frozen
class Removal(Node):
    #: `step`, `modifier`, `until`, or the name of a kind
    what: Name
    target: Name | Literal


# Declarations


@frozen
class Heading(Node):
    #: `ruleset`, `about`, `source` or `extends`
    word: Name
    text: str


@frozen
class Choice(Node):
    name: Name
    description: str
    members: tuple[Name, ...]


@frozen
class Kind(Node):
    name: Name
    description: str
    fields: tuple[Slot | Change, ...]
    #: In `kind fighter for attack`, whose inputs and tracks are fields too.
    procedure: Name | None = None


@frozen
class Cell(Node):
    """What stands between two pipes: its comma-separated parts, none if it is empty or `-`."""

    parts: tuple[Expression | Binding, ...]
    dash: bool = False

    @property
    def text(self) -> str:
        """The cell read as plain words, with or without quotes."""
        match self.parts:
            case (Literal(type="text", value=str(text)),):
                return text
        return self.span.text


@frozen
class Row(Node):
    cells: tuple[Cell, ...]


@frozen
class EntryTable(Node):
    kind: Name
    description: str
    #: The header comes first. Markdown rule rows are left out.
    rows: tuple[Row, ...]


@frozen
class Entry(Node):
    kind: Name
    name: Name
    like: Name | None
    description: str
    body: tuple[Statement, ...] = ()


@frozen
class Table(Node):
    name: Name
    description: str
    rows: tuple[Row, ...]


@frozen
class Define(Node):
    name: Name
    #: None for a constant.
    parameters: tuple[Slot, ...] | None
    type: TypeName | None
    value: Expression
    description: str


@frozen
class Procedure(Node):
    name: Name
    description: str
    parts: tuple[Slot | Until | Step | Modifier | Change | Removal, ...]


@frozen
class Targeting(Node):
    #: "first", "random", "chosen", "lowest" or "highest"
    how: str
    #: The track or field that is lowest or highest.
    by: Name | None = None


@frozen
class Combatant(Node):
    name: Name
    count: int = 1


@frozen
class Side(Node):
    name: Name
    targeting: Targeting | None
    combatants: tuple[Combatant, ...]


@frozen
class Order(Node):
    #: "written", "random" or "together"
    how: str


@frozen
class Battle(Node):
    name: Name
    description: str
    #: A `Binding` is a `given`.
    lines: tuple[Side | Order | Binding, ...]


@frozen
class FixedRoll(Node):
    #: The names between the dots. The last is a `Path` if it has a position, as in `hp[head]`.
    path: tuple[Name, ...]
    results: tuple[Expression, ...]


@frozen
class FixedChoice(Node):
    #: As in `FixedRoll`.
    path: tuple[Name, ...]
    results: tuple[Expression, ...]


@frozen
class Playing(Node):
    #: "most" or "least"
    aim: str
    goal: Name
    #: The label in `ending = down`. It is a `Literal` if it is in quotes.
    ending: Name | Literal | None
    player: Name | None
    against: Name | None


@frozen
class Sweep(Node):
    name: Name
    values: Expression | None = None


@frozen
class Expectation(Node):
    condition: Expression
    description: str


@frozen
class Example(Node):
    title: str
    procedure: Name | None
    fight: bool
    #: A `Binding` is a `given`.
    lines: tuple[Binding | FixedRoll | FixedChoice | Sweep | Playing | Expectation, ...]


@frozen
class Document(Node):
    declarations: tuple[Node, ...]
    #: Syntax errors. The lines that have them are missing from `declarations`.
    problems: tuple[Diagnostic, ...] = field(default=(), eq=False, repr=False)
    #: The names on those lines.
    lost_names: frozenset[str] = field(default=frozenset(), eq=False, repr=False)

    def headings(self, word: str) -> list[Heading]:
        """Such as its `extends` lines."""
        return [n for n in self.declarations if isinstance(n, Heading) and n.word.key == word]
