"""A procedure's decisions, with those of the procedures that it calls."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

from attrs import evolve, frozen

from rulelang.names import name_key
from rulelang.program.nodes import Decide, Invoke, Note, Procedure, Set, Site
from rulelang.program.traversal import expressions_of, statements_in, walk
from rulelang.syntax.glossary import ROLES

#: A fixed decision goes among the fixed rolls, with this before its name.
CHOSEN = "chosen "


@frozen(eq=False)
class Decision:
    """One `chooses` line, as one chain of calls reaches it."""

    #: The calls' sites, and last its own.
    path: tuple[Site, ...]
    #: Both have the calls' names before them, as in `blow.blocks` and `blow.defender`.
    name: str
    chooser: str
    op: Decide
    note: Note | None
    #: The key of the procedure that the line is in.
    procedure: str
    #: The outermost procedure's role that chooses, if one does.
    role: str
    #: Its other names. In a battle, `goblin_1.blocks` is `goblin.blocks` and `raiders.blocks` too.
    aliases: tuple[str, ...] = ()

    def is_called(self, name: str) -> bool:
        """`blocks` stands for `blow.blocks` too."""
        own = f"{self.chooser}.{self.name.rpartition('.')[2]}"
        return any(f".{each}".endswith(f".{name}") for each in (self.name, own, *self.aliases))


_known: WeakKeyDictionary[Procedure, tuple[Decision, ...]] = WeakKeyDictionary()


def decisions_of(procedure: Procedure) -> tuple[Decision, ...]:
    """In the order written."""
    if procedure not in _known:
        _known[procedure] = tuple(_find(procedure))
    return _known[procedure]


def choosers_of(procedure: Procedure) -> list[str]:
    return list(dict.fromkeys(each.chooser for each in decisions_of(procedure)))


def decisions_named(procedure: Procedure, name: str) -> list[Decision]:
    return [each for each in decisions_of(procedure) if each.is_called(name)]


def _find(procedure: Procedure) -> Iterator[Decision]:
    for statement in statements_in(procedure.body):
        for part in walk(*expressions_of(statement)):
            if isinstance(part, Decide):
                note = statement.note if isinstance(statement, Set) else None
                name = name_key(part.site.label)
                role, key = part.chooser * (part.chooser in ROLES), procedure.name.key
                yield Decision((part.site,), name, part.chooser, part, note, key, role)
            elif isinstance(part, Invoke):
                yield from (_through(part, each) for each in decisions_of(part.procedure))


def _through(call: Invoke, inner: Decision) -> Decision:
    site, chooser = call.site, inner.chooser
    owners = site.roles.get(inner.role, site).outward()
    labels = [name_key(each.label) for each in owners if each.label] or [call.procedure.name.key]
    if inner.role in site.roles:
        chooser = labels[-1]
    elif chooser.rpartition(".")[2] in ROLES:
        chooser = f"{labels[0]}.{chooser}"
    name, *aliases = (f"{label}.{inner.name}" for label in labels)
    path, role = (site, *inner.path), "" if site.crosses_roles else inner.role
    return evolve(inner, path=path, name=name, chooser=chooser, role=role, aliases=tuple(aliases))
