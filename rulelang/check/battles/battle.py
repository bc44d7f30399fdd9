"""Checks a battle into an ordinary procedure: who is in it, what it is given, and how it ends."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from attrs import evolve

from rulelang.check import messages
from rulelang.check.battles.combatants import PARTS_A_PORT, NotOwn, Owner
from rulelang.check.battles.fields import field_value, sheet_of
from rulelang.check.battles.rounds import Round, Team, blow_parts
from rulelang.check.expressions import collections
from rulelang.check.expressions.cells import written_value
from rulelang.check.expressions.dispatch import ExpressionChecker
from rulelang.check.resolution.symbols import EntryField, SymbolTable
from rulelang.program import merged, types
from rulelang.program.decisions import ROLES, decisions_of
from rulelang.program.declarations import Battle, Side
from rulelang.program.info import Local, Placement, ProcedureInfo, Result
from rulelang.program.nodes import Ending, Expr, Invoke, Procedure, Set, Site, Slot, Var
from rulelang.syntax import tree


class _Seat(NamedTuple):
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


def check_battle(symbols: SymbolTable, node: merged.Battle) -> ProcedureInfo:
    if len(node.sides) < 2:
        symbols.context.fail(messages.battles.side_missing(node))
    return _BattleChecker(symbols, node).check()


class _BattleChecker:
    def __init__(self, symbols: SymbolTable, node: merged.Battle) -> None:
        self.symbols, self.node, self.span = symbols, node, node.name.span
        self.context, self.fail = symbols.context, symbols.context.fail
        self.sides = list(node.sides.values())
        self.values = ExpressionChecker(symbols)
        listed = [each for side in self.sides for each in side.combatants]
        self.kinds = dict(zip(listed, self.context.each(self._kind, listed), strict=True))
        self.sheet = sheet_of(symbols, self._procedure(listed))
        one, other = (sum(each.count for each in side.combatants) for side in self.sides)
        size = 2 * one * other * blow_parts(self.sheet)
        size += (one + other) * len(self.sheet.fields) * PARTS_A_PORT
        self.context.limit("expansion", size, max(listed, key=lambda each: each.count).span)
        self.seats = list(self._seats(listed))

    def check(self) -> ProcedureInfo:
        node, sheet, before = self.node, self.sheet, self.context.parts
        self._check_procedure()
        self._check_names()
        given = dict(self.context.each(self._given, node.given.values()))

        def given_to(*names: str) -> dict[str, Expr]:
            pairs = ((name, *each) for name in names for each in given.items())
            return {key: value for name, (whose, key), value in pairs if whose == name}

        setting = Owner(self.symbols, sheet, node.name, given_to(""), {})
        owners = [
            Owner(self.symbols, sheet, seat.name, given_to(*seat.names), seat.entry, setting)
            for seat in self.seats
        ]
        seated = list(zip(self.seats, owners, strict=True))
        fixable = self._name_sites(seated)
        members = [[owner for seat, owner in seated if seat.side is side] for side in self.sides]
        first, second = map(self._team, self.sides, members, members[::-1])
        one_round = Round(self.context, sheet, {o: self._untils(o) for o in owners}, self.span)
        order = node.order.how if node.order else "written"
        body = one_round.body(first, second, order)
        ports = {port.key: port for owner in (setting, *owners) for port in owner.ports.values()}
        derived = {}
        for name, value, about in self._standing(one_round, first, second):
            if (key := f"{name.key}.standing") not in ports:
                var, path = Var(value.type, key), tree.Name(name.span, key, key)
                ports[key] = Slot("output", path, value.type, None, None, None, about, var)
                body.append(Set(var, value))
                derived[key] = value
        battle = Battle(
            node.name,
            node.description,
            ports,
            one_round.endings(first, second),
            tuple(body),
            fixable,
            {},
            self.context.parts - before + sheet.procedure.size,
            sheet.procedure.call_depth + 1,
            aliases={key: paths for key, paths in _aliases(seated).items() if key not in ports},
            derived=derived,
            retired=tuple((one_round.down(owner), owner.tracks) for owner in owners),
            alike=(*self._alike(seated, first, second), *self._alike(seated, second, first)),
            blow=sheet.procedure,
            sides=tuple(map(_described, self.sides, members)),
            order=order,
        )
        self.context.limit("nesting", battle.call_depth, self.span)
        readable = _locals(battle, [setting, *owners])
        return ProcedureInfo(node, battle, Placement(("before", ""), {}), (), (), readable, -1, {})

    # Who is in it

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
        self.values.note_use(name, entry.name, "entry", owner)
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

    def _seats(self, listed: list[tree.Combatant]) -> Iterator[_Seat]:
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
                    yield _Seat(tree.Name(each.name.span, *numbered), key, side, entry)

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

    def _check_procedure(self) -> None:
        procedure = self.sheet.procedure
        if not procedure.endings:
            self.fail(messages.battles.no_until(self.span, procedure.name))
        known = *ROLES, *(side.name.key for side in self.sides)
        for decision in decisions_of(procedure):
            if decision.chooser.rpartition(".")[2] not in known:
                self.fail(messages.battles.unknown_chooser(self.span, decision, known))

    def _name_sites(self, seated: list[tuple[_Seat, Owner]]) -> dict[str, Invoke]:
        """Puts each combatant within its groups, and gives what `rolled` can name."""
        sites = {"": Site()}
        sides = Counter(key for key, _ in {(s.listed, s.side.name.key) for s in self.seats})
        for seat, owner in seated:
            outer = sites[""]
            for name in seat.names:
                if sides[name] < 2:  # repeats on both sides are no group within one
                    outer = sites.setdefault(name, Site(name, outer))
            owner.site = outer
        procedure = self.sheet.procedure
        return {
            key: Invoke(types.NOTHING, (), self.span, procedure, (), "", site=site)
            for key, site in sites.items()
        }

    # What it is given

    def _given(self, written: merged.Written) -> tuple[tuple[str, str], Expr]:
        """Whose field it is for, with "" for a circumstance; which field; and the value."""
        path, source = written.field, written.value
        assert source
        whose, _, key = path.key.partition(".") if "." in path.key else ("", "", path.key)
        seats = [seat for seat in self.seats if whose in seat.names]
        field = (self.sheet.fields if whose else self.sheet.circumstances).get(key)
        further = next((seat.entry[key].slot for seat in seats if key in seat.entry), None)
        if field and (seats or not whose):
            self.values.note_use(path, field.port.name, field.port.role, field.port.type)
            return (whose, key), field_value(self.values, source, field)
        if not further:
            names = list(dict.fromkeys(name for seat in self.seats for name in seat.names[::-1]))
            fields = [*self.sheet.fields, *(key for seat in seats for key in seat.entry)]
            declared, blow = self.symbols.declared, self.sheet.info.node
            self.fail(messages.battles.unknown_setting(path, names, fields, blow, declared))
        for seat in seats:
            if key in seat.entry and seat.entry[key].slot.type != further.type:
                self.fail(messages.battles.unlike_fields(path, key))
        if isinstance(source, tree.Cell):
            return (whose, key), written_value(self.values, source, further.type, f"`{key}`")
        return (whose, key), self.values.expect(source, further.type, f"`{key}`")

    def _team(self, side: tree.Side, members: list[Owner], foes: list[Owner]) -> Team:
        if not side.targeting or not (by := side.targeting.by):
            return Team(side.name, members, side.targeting.how if side.targeting else "first")
        key, ranks = by.key.partition("[")[0], list[Expr]()
        for foe in foes:
            if key not in foe.ports:
                self.fail(messages.battles.unknown_rank(by, foe.name, foe.ports))
            try:
                rank = foe.value(key)
            except NotOwn as other:
                self.fail(messages.battles.rank_not_own(by, other.name))
            for position in by.positions if isinstance(by, tree.Path) else ():
                at = collections.position_in(self.values, rank.type, position, by.span)
                rank = collections.item_at(rank, at, by.span)
            if not rank.type.is_ordered:
                self.fail(messages.battles.rank_unordered(by, rank.type))
            if ranks and not types.common(rank.type, ranks[0].type):
                self.fail(messages.battles.unlike_fields(by, key))
            ranks.append(rank)
        if any(rank.type == types.NUMBER for rank in ranks):
            ranks = [self.values.convert(rank, types.NUMBER, by.span) for rank in ranks]
        return Team(side.name, members, side.targeting.how, ranks)

    # How it ends

    def _untils(self, owner: Owner) -> list[Ending]:
        """Each holds for a combatant in whichever role it reads."""
        found = []
        for ending, until in zip(
            self.sheet.procedure.endings, self.sheet.info.node.untils, strict=True
        ):
            strangers = []
            for role in ROLES:
                try:
                    found.append(evolve(ending, condition=owner.formula(ending.condition, role)))
                    break
                except NotOwn as other:
                    strangers.append(other.name)
            else:
                self.fail(messages.battles.until_not_own(self.span, until, strangers))
        return found

    def _standing(self, one_round: Round, *teams: Team) -> Iterator[tuple[tree.Name, Expr, str]]:
        for team in teams:
            yield team.name, one_round.count(team), "How many of the side aren't down"
        for owner in one_round.untils:
            yield owner.name, one_round.standing(owner), ""

    def _alike(
        self, seated: list[tuple[_Seat, Owner]], team: Team, foes: Team
    ) -> Iterator[tuple[tuple[Slot, ...], ...]]:
        """Repeats that act in a row, strike alike however hurt, and are picked by no place."""
        tracks = [field for field in self.sheet.fields.values() if field.port.role == "track"]
        by_sole_track = len(tracks) == 1 and all(
            rank in owner.tracks for rank, owner in zip(foes.ranks, team.members, strict=False)
        )
        is_fair = foes.targets == "random" or (foes.ranks and by_sole_track)
        if is_fair and not any("attacker" in field.ports for field in tracks):
            own = [(seat.listed, owner) for seat, owner in seated if owner in team.members]
            for _, row in groupby(own, key=lambda pair: pair[0]):
                members = tuple(tuple(o.ports[k] for k in sorted(o.ports)) for _, o in row)
                if len(members) > 1:
                    yield members


def _aliases(seated: list[tuple[_Seat, Owner]]) -> dict[str, tuple[str, ...]]:
    """Those of sides come first, since a narrower name wins."""
    found: dict[str, dict[str, Slot]] = {}
    names = [(seat.side.name.key, owner) for seat, owner in seated]
    for name, owner in (*names, *((seat.listed, owner) for seat, owner in seated)):
        for key, port in owner.ports.items():
            found.setdefault(f"{name}.{key}", {})[port.key] = port
    return {
        alias: tuple(ports)
        for alias, ports in found.items()
        if len({port.type for port in ports.values()}) == 1
    }


def _described(side: tree.Side, members: list[Owner]) -> Side:
    how, by = (side.targeting.how, side.targeting.by) if side.targeting else ("first", None)
    return Side(side.name, f"{how} {by.key}" if by else how, tuple(each.name for each in members))


def _locals(battle: Battle, owners: list[Owner]) -> dict[str, Local]:
    """What an example can read. A combatant or a side has fields, as a call's result does."""
    late = {owner.ports[key] for owner in owners for key in owner.late}
    found: dict[str, Local] = {}
    fields: dict[str, dict[str, Slot]] = {}
    for port in battle.ports.values():
        whose, _, key = port.key.rpartition(".")
        if port in late:
            continue
        if whose:
            fields.setdefault(whose, {})[key] = evolve(
                port, name=tree.Name(port.name.span, key, key)
            )
        else:
            found[key] = Local(port.name, port.role, port.var, 1)
    for whose, ports in fields.items():
        name = tree.Name(next(iter(ports.values())).name.span, whose, whose)
        holder = Procedure(name, "", ports, (), (), {}, {}, 0, 0)
        result = Result(holder, {key: port.var for key, port in ports.items()})
        found[whose] = Local(name, "value", result, 1)
    return found
