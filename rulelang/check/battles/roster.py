"""Who is in a battle, and what each is called."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rulelang.check import messages
from rulelang.check.battles.combatants import PARTS_A_PORT
from rulelang.check.battles.fields import sheet_of
from rulelang.check.battles.rounds import blow_parts
from rulelang.check.resolution.symbols import EntryField, SymbolTable
from rulelang.program import merged
from rulelang.program.declarations import Use
from rulelang.program.nodes import Site
from rulelang.syntax import tree


class Seat(NamedTuple):
    """One combatant as it is listed. Repeats share all but their names."""

    name: tree.Name
    #: What it is called before it is numbered.
    listed: str
    side: tree.Side
    entry: dict[str, EntryField]

    @property
    def names(self) -> list[str]:
        """Each name that stands for it, the widest first."""
        return list(dict.fromkeys([self.side.name.key, self.listed, self.name.key]))


class Roster:
    def __init__(self, symbols: SymbolTable, sides: Sequence[tree.Side]) -> None:
        self.symbols, self.sides = symbols, sides
        self.context, self.fail = symbols.context, symbols.context.fail
        listed = [each for side in self.sides for each in side.combatants]
        self.kinds = dict(zip(listed, self.context.each(self._kind, listed), strict=True))
        self.sheet = sheet_of(symbols, self._procedure(listed))
        one, other = (sum(each.count for each in side.combatants) for side in self.sides)
        size = 2 * one * other * blow_parts(self.sheet)
        size += (one + other) * len(self.sheet.fields) * PARTS_A_PORT
        self.context.limit("expansion", size, max(listed, key=lambda each: each.count).span)
        self.seats = list(self._seats(listed))
        self._check_names()
        self.sites = self._sites()

    def _kind(self, listed: tree.Combatant) -> str:
        """It is "" for one that has no entry."""
        if isinstance(listed, merged.Unlisted):
            return ""
        name, declared = listed.name, self.symbols.declared
        kinds = [key for key, kind in declared.kinds.items() if kind.procedure]
        found = [key for key in kinds if name.key in declared.entries[key]]
        if len(found) != 1:
            self.fail(messages.battles.unknown_combatant(name, found, declared))
        entry, owner = declared.entries[found[0]][name.key], self.symbols.vocabulary.types[found[0]]
        self.symbols.context.uses.append(Use(name.span, entry.name, "entry", owner))
        return found[0]

    def _procedure(self, listed: list[tree.Combatant]) -> str:
        def key_of(each: tree.Combatant) -> str:
            if isinstance(each, merged.Unlisted):
                return each.procedure
            procedure = self.symbols.declared.procedure_of(self.kinds[each])
            assert procedure
            return procedure.name.key

        first = key_of(listed[0])
        for each in listed:
            if key_of(each) != first:
                names = each.name, listed[0].name
                self.fail(messages.battles.other_procedure(*names, key_of(each), first))
        return first

    def _seats(self, listed: list[tree.Combatant]) -> Iterator[Seat]:
        totals, numbers = Counter[str](), Counter[str]()
        for each in listed:
            totals[each.name.key] += each.count
        for side in self.sides:
            for each in side.combatants:
                key, spelling, entry = each.name.key, each.name.spelling, {}
                if kind := self.kinds[each]:
                    owner = self.symbols.vocabulary.types[kind]
                    spelling = owner.members[owner.positions[key]].spelling
                    entry = self.symbols.entry(kind, owner.positions[key])
                for _ in range(each.count):
                    numbers[key] += 1
                    number = f" {numbers[key]}" if totals[key] > 1 else ""
                    numbered = key + number.replace(" ", "_"), spelling + number
                    yield Seat(tree.Name(each.name.span, *numbered), key, side, entry)

    def _check_names(self) -> None:
        taken = {"draw": "the ending in which both sides fall"}
        for side in self.sides:
            if side.name.key in taken:
                self.fail(messages.battles.name_clash(side.name, taken[side.name.key]))
            taken[side.name.key] = "a side"
        listed = {each.name.key: each.name for each, kind in self.kinds.items() if kind}
        for key, name in listed.items():
            if key in taken:
                self.fail(messages.battles.name_clash(name, taken[key]))
        for seat in self.seats:
            key = seat.name.key
            if key != seat.listed and key in (*taken, *listed):
                sides = (side.name for side in self.sides if side.name.key == key)
                name = listed.get(key) or next(sides)
                self.fail(messages.battles.name_clash(name, f"one of the `{seat.listed}` repeats"))

    def _sites(self) -> dict[str, Site]:
        """By each name that `rolled` can start with. A combatant is within its groups."""
        sites = {"": Site()}
        sides = Counter(key for key, _ in {(s.listed, s.side.name.key) for s in self.seats})
        for seat in self.seats:
            outer = sites[""]
            for name in seat.names:
                if sides[name] < 2:  # repeats on both sides are no group within one
                    outer = sites.setdefault(name, Site(name, outer))
        return sites
