"""Checks a battle into an ordinary procedure: what it is given, its round, and its endings."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby

from attrs import evolve

from rulelang.check import messages
from rulelang.check.battles.combatants import Given, NotOwn, Owner
from rulelang.check.battles.fields import field_value, varying
from rulelang.check.battles.roster import Roster, Seat
from rulelang.check.battles.rounds import Round, Team
from rulelang.check.expressions import collections, slots
from rulelang.check.expressions.cells import written_value
from rulelang.check.expressions.dispatch import ExpressionChecker
from rulelang.check.resolution.symbols import SymbolTable
from rulelang.program import merged, types
from rulelang.program.decisions import decisions_of
from rulelang.program.declarations import Battle, Side
from rulelang.program.info import Local, Placement, ProcedureInfo, Result
from rulelang.program.nodes import Ending, Expr, Invoke, Procedure, Set, Slot, Var
from rulelang.program.paths import whole_key
from rulelang.syntax import tree
from rulelang.syntax.glossary import ROLES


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
        self.roster = Roster(symbols, self.sides)
        self.sheet, self.seats = self.roster.sheet, self.roster.seats

    def check(self) -> ProcedureInfo:
        node, sheet, before = self.node, self.sheet, self.context.parts
        self._check_procedure()
        given = self.context.each(self._given, node.given.values())
        given.sort(key=lambda each: len(each.positions))

        def given_to(*names: str) -> list[Given]:
            return [each for name in names for each in given if each.whose == name]

        setting = Owner(self.symbols, sheet, node.name, given_to(""), {})
        owners = [
            Owner(self.symbols, sheet, seat.name, given_to(*seat.names), seat.entry, setting)
            for seat in self.seats
        ]
        seated = list(zip(self.seats, owners, strict=True))
        fixable = {
            key: Invoke(types.NOTHING, (), self.span, sheet.procedure, (), "", site=site)
            for key, site in self.roster.sites.items()
        }
        members = [[owner for seat, owner in seated if seat.side is side] for side in self.sides]
        first, second = map(self._team, self.sides, members, members[::-1])
        untils = {owner: self._untils(owner) for owner in owners}
        one_round = Round(self.context, sheet, untils, self.roster.sites, self.span)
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

    def _check_procedure(self) -> None:
        procedure, node = self.sheet.procedure, self.sheet.info.node
        if not procedure.endings:
            self.fail(messages.battles.no_until(self.span, procedure.name))
        for key, port in node.ports.items():
            if port.role == "track" and key.startswith("attacker_") and not port.combatant:
                self.fail(messages.battles.unmarked_track(self.span, port, node))
        known = *ROLES, *(side.name.key for side in self.sides)
        for decision in decisions_of(procedure):
            if decision.chooser.rpartition(".")[2] not in known:
                self.fail(messages.battles.unknown_chooser(self.span, decision, known))

    # What it is given

    def _given(self, written: merged.Written) -> Given:
        path, source = written.field, written.value
        assert source
        whole = evolve(path, key=whole_key(path.key))
        whose, _, key = whole.key.partition(".") if "." in whole.key else ("", "", whole.key)
        seats = [seat for seat in self.seats if whose in seat.names]
        field = (self.sheet.fields if whose else self.sheet.circumstances).get(key)
        further = next((seat.entry[key].slot for seat in seats if key in seat.entry), None)
        if field and (seats or not whose):
            self.values.note_use(path, field.port.name, field.port.role, field.port.type)
            slot = evolve(field.port, low=field.bounds[0], high=field.bounds[1])
        elif further:
            slot = further
            if any(key in each.entry and each.entry[key].slot.type != slot.type for each in seats):
                self.fail(messages.battles.unlike_fields(path, key))
        else:
            names = list(dict.fromkeys(name for seat in self.seats for name in seat.names[::-1]))
            fields = [*self.sheet.fields, *(key for seat in seats for key in seat.entry)]
            declared, blow = self.symbols.declared, self.sheet.info.node
            self.fail(messages.battles.unknown_setting(whole, names, fields, blow, declared))
        item = slots.item_named(self.values, slot, path)
        read = partial(written_value, self.values, source, what=f"`{path.key.rpartition('.')[2]}`")
        if field and not item.positions:
            value = field_value(self.values, source, field)
        elif slot.role == "track":
            value = slots.start_value(self.values, read, item.slot.type, source.span)
        else:
            value = read(item.slot.type)
        if not varying(value):
            value = item.slot.bounded(value, source.span)
        return Given(path, whose, key, item.positions, value)

    def _team(self, side: tree.Side, members: list[Owner], foes: list[Owner]) -> Team:
        if not side.targeting or not (by := side.targeting.by):
            return Team(side.name, members, side.targeting.how if side.targeting else "first")
        key, ranks = by.key.partition("[")[0], list[Expr]()
        for foe in foes:
            if key not in foe.ports and (cell := foe.cell(key)):
                self.fail(messages.battles.no_one_value(by.span, f"{foe.name.key}.{key}", cell))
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
        self, seated: list[tuple[Seat, Owner]], team: Team, foes: Team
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


def _aliases(seated: list[tuple[Seat, Owner]]) -> dict[str, tuple[str, ...]]:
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
