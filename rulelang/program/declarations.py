"""A whole checked program: its kinds, its examples, and all that it declares."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

from attrs import define, field, frozen

from rulelang.diagnostics import Diagnostic, Span
from rulelang.program.info import ProcedureInfo
from rulelang.program.merged import Declarations
from rulelang.program.nodes import Const, Constant, Expr, Formula, Procedure, Role, Slot, Table, Var
from rulelang.program.types import Type
from rulelang.syntax import tree


@frozen(eq=False)
class Kind:
    type: Type
    #: In the order written, which is the order of an entry's values.
    fields: Mapping[str, Slot]
    #: Each field's default as a formula over the fields named, in an order that can be worked out.
    defaults: Mapping[str, tuple[Formula, tuple[str, ...]]]
    #: For each entry, each field's value.
    entries: tuple[tuple[Constant, ...], ...]


@define(eq=False)
class Varying(Const):
    """A combatant's field that has no one value, and so holds None.

    With neither `runs` nor `rolled`, it is a default that only a battle can work out.
    """

    span: Span
    #: For `claw then bite`, its value in each blow of a turn.
    runs: tuple[Expr, ...] = ()
    #: What rolls a track's start.
    rolled: Expr | None = None


@frozen(eq=False)
class Side:
    name: tree.Name
    #: As it is written after `targets`.
    targets: str
    combatants: tuple[tree.Name, ...]


@frozen(eq=False)
class Battle(Procedure):
    """One round. It runs as any procedure does, and has these only for reports."""

    #: What each blow runs.
    blow: Procedure
    sides: tuple[Side, ...]
    order: str


@frozen(eq=False)
class Probe:
    """`mean(x)` or `odds(condition)`. The expectation reads the answer from `var`."""

    var: Var
    how: Literal["mean", "odds"]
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


@frozen
class Playing:
    """`playing for most GOAL as PLAYER against OTHER`, as `odds` and `fight` take it."""

    aim: str
    goal: str
    player: str | None
    against: str | None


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
    #: As `rolled`, for decisions.
    chosen: tuple[tuple[str, tuple[Expr, ...], Span], ...] = ()
    playing: Playing | None = None

    @property
    def expected(self) -> list[Expr]:
        """All that its expectations work out."""
        subjects = [probe.subject for each in self.expectations for probe in each.probes]
        return [each.condition for each in self.expectations] + subjects


@frozen(eq=False)
class Vocabulary:
    """The names of types, and of their members."""

    types: Mapping[str, Type]
    #: Each member's key, to the choices and kinds that have it.
    owners: Mapping[str, list[Type]]


@frozen(eq=False)
class Program:
    """A file and its bases, checked. It is the same whatever the options are set to."""

    declared: Declarations = field(repr=False)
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
    info: Mapping[str, ProcedureInfo] = field(repr=False)
    #: The ("value", key), ("function", key) and ("built-in", name) that something refers to.
    used: frozenset[tuple[str, str]] = field(repr=False)
    #: Each name that a formula or assignment uses, for editors.
    uses: tuple[Use, ...] = field(repr=False)
    warnings: tuple[Diagnostic, ...] = ()

    @property
    def battles(self) -> dict[str, Battle]:
        return {key: each for key, each in self.procedures.items() if isinstance(each, Battle)}


@frozen(eq=False)
class Use:
    span: Span
    #: The name where it is declared or first set.
    declared: tree.Name
    role: Role
    type: Type | None
