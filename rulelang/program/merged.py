"""A file's declarations merged over those of its bases, still as syntax."""

from __future__ import annotations

from copy import copy

from attrs import Factory, astuple, define, field, frozen

from rulelang.program.types import Type
from rulelang.syntax import tree


@frozen
class Written:
    """One field that an entry gives a value."""

    field: tree.Name
    #: None for `-`, which asks for the default.
    value: tree.Expression | tree.Cell | None


@frozen
class Entry:
    name: tree.Name
    like: tree.Name | None
    description: str
    written: dict[str, Written]


@frozen
class Kind:
    name: tree.Name
    description: str
    #: Those that come from the procedure's ports are first, and only they have a `combatant`.
    fields: dict[str, tree.Slot]
    #: What follows `for`, in a kind of combatant.
    procedure: tree.Name | None = None


@frozen
class Modifier:
    declaration: tree.Modifier
    #: The steps as they stood in the file that declared it, which is what fixes its place.
    steps_then: tuple[tree.Step, ...] = field(eq=False, repr=False)


@frozen
class Procedure:
    name: tree.Name
    description: str = ""
    ports: dict[str, tree.Slot] = Factory(dict)
    untils: tuple[tree.Until, ...] = ()
    steps: tuple[tree.Step, ...] = ()
    modifiers: dict[str, Modifier] = Factory(dict)

    @property
    def statements(self) -> list[tree.Statement]:
        """The outermost ones of its steps, and then of its modifiers."""
        modifiers = [modifier.declaration.body for modifier in self.modifiers.values()]
        return [each for body in (*(s.body or () for s in self.steps), *modifiers) for each in body]


@frozen
class Battle(Procedure):
    """It has no ports or steps of its own."""

    sides: dict[str, tree.Side] = Factory(dict)
    order: tree.Order | None = None
    #: By path, such as `dark` or `aldric.hp`.
    given: dict[str, Written] = Factory(dict)


@frozen
class Unlisted(tree.Combatant):
    """A combatant that a caller describes. It has no entry, and is called as its side is."""

    procedure: str = ""


@define
class Declarations:
    """Every dict is keyed by the name's key, in the order declared. Only `merge` changes one."""

    title: str = ""
    about: tuple[str, ...] = ()
    #: The credits of the file and of its bases.
    sources: tuple[str, ...] = ()
    choices: dict[str, tree.Choice] = Factory(dict)
    kinds: dict[str, Kind] = Factory(dict)
    entries: dict[str, dict[str, Entry]] = Factory(dict)
    #: Options, and defines without parameters.
    values: dict[str, tree.Slot | tree.Define] = Factory(dict)
    #: Tables, and defines with parameters.
    functions: dict[str, tree.Table | tree.Define] = Factory(dict)
    #: The battles come last.
    procedures: dict[str, Procedure] = Factory(dict)
    #: Only the top file's: a base's examples run against the base.
    examples: tuple[tree.Example, ...] = ()
    #: The types that changed slots had in the base, by owner ("" at the top level) and name.
    kept_types: dict[tuple[str, str], Type] = Factory(dict)

    def procedure_of(self, kind: str) -> Procedure | None:
        """What a kind of combatant is for."""
        name = self.kinds[kind].procedure
        return self.procedures[name.key] if name else None

    def copy(self) -> Declarations:
        made = Declarations(*map(copy, astuple(self, recurse=False)))
        made.entries = {kind: dict(entries) for kind, entries in self.entries.items()}
        return made


def ending_label(until: tree.Until) -> str:
    return until.label or " ".join(until.condition.span.text.split())
