"""Writes one round of a battle as ordinary statements.

Each combatant has tracks of its own, and each blow is a call behind a branch on its target. Nothing
is indexed by the target, so a solver can cut the round into stages that each touch one combatant.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from rulelang.check.battles.combatants import Owner
from rulelang.check.battles.fields import Sheet
from rulelang.check.expressions.collections import joined
from rulelang.check.resolution.context import Context
from rulelang.diagnostics import Span
from rulelang.dice import building
from rulelang.program import nodes, types
from rulelang.program.nodes import Branch, Const, Ending, Expr, Note, Op, Set, Site, Statement, Var
from rulelang.program.opcodes import Opcode, RollKind
from rulelang.program.traversal import measure
from rulelang.program.types import DICE, FLAG, NUMBER, WHOLE, Type
from rulelang.syntax import tree

_YES, _NO, _ZERO, _ONE = Const(FLAG, True), Const(FLAG, False), Const(WHOLE, 0), Const(WHOLE, 1)
Body = list[Statement]
#: Gives the statements of a blow against a foe.
Strike = Callable[[Owner], Body]


def blow_parts(sheet: Sheet) -> int:
    """What one blow counts as. The procedure itself is compiled just once."""
    return 60 + 5 * len(sheet.procedure.ports)


class Team(NamedTuple):
    name: tree.Name
    members: list[Owner]
    #: "first", "random", "chosen", "lowest" or "highest"
    targets: str
    #: For the last two, what each foe is ranked by.
    ranks: Sequence[Expr] = ()
    #: Where its turns are written twice, which these are.
    occasion: str = ""


class Round:
    def __init__(
        self,
        context: Context,
        sheet: Sheet,
        untils: dict[Owner, list[Ending]],
        sites: dict[str, Site],
        span: Span,
    ) -> None:
        self.context, self.sheet, self.untils, self.span = context, sheet, untils, span
        self._sites = sites
        self._down = {
            owner: joined([each.condition for each in endings], span, "or")
            for owner, endings in untils.items()
        }
        #: If falling waits for the round's end, who stood at its start.
        self._stood: dict[Owner, Var] = {}
        self._targets = types.named("choice", "target", tuple(owner.name for owner in untils))

    # Formulas

    def down(self, owner: Owner) -> Expr:
        self.context.count_part(self.span, measure(self._down[owner])[0])
        return self._op("same", FLAG, self._down[owner])

    def standing(self, owner: Owner) -> Expr:
        return self._op("not", FLAG, self.down(owner))

    def count(self, team: Team) -> Expr:
        ones = [self._op("if", WHOLE, self.down(each), _ZERO, _ONE) for each in team.members]
        return joined(ones, self.span, "+")

    def endings(self, first: Team, second: Team) -> tuple[Ending, ...]:
        def ending(label: str, *are_beaten: bool) -> Ending:
            tests = []
            for team, is_beaten in zip((first, second), are_beaten, strict=True):
                test = joined([*map(self.down, team.members)], self.span, "and")
                tests.append(test if is_beaten else self._op("not", FLAG, test))
            return Ending(label, joined(tests, self.span, "and"))

        wins = ending(first.name.key, False, True), ending(second.name.key, True, False)
        return (*wins, ending("draw", True, True))

    def _can_act(self, owner: Owner) -> Expr:
        return self._stood.get(owner) or self.standing(owner)

    def _op(self, name: Opcode, found: Type, *args: Expr) -> Op:
        return Op(name, found, args, self.span)

    def _untold(self, label: str, name: RollKind, found: Type, operand: Expr) -> Op:
        return nodes.Roll(found, (operand,), self.span, name, site=Site(label, is_told=False))

    # Turns

    def body(self, first: Team, second: Team, order: str) -> Body:
        if order == "random":
            return self._in_random_order(first, second)
        if order == "together":
            self._stood = {each: Var(FLAG, f"{each.name.key}.stood") for each in self.untils}
        return [
            *(Set(stood, self.standing(owner)) for owner, stood in self._stood.items()),
            *self._turns(first, second),
            *self._turns(second, first),
            *(Branch(stood, (self._fall(owner),)) for owner, stood in self._stood.items()),
        ]

    def _in_random_order(self, *teams: Team) -> Body:
        """One side's turns are written both before and after the other's: the side with fewer."""
        twice, once = sorted(
            teams, key=lambda team: sum(each.runs for each in team.members) / len(team.members)
        )
        even, leads = Const(NUMBER, Fraction(1, 2)), Var(FLAG, f"{twice.name.key}.went_first")
        told = [nodes.Tell(Note("order", self.span, team.name.spelling)) for team in (twice, once)]
        early, late = (
            self._turns(twice._replace(occasion=f"{team.name.key} went first"), once)
            for team in (twice, once)
        )
        return [
            Set(leads, self._untold("order", "chance", FLAG, even)),
            Branch(leads, (told[0], *early), (told[1],)),
            *self._turns(once, twice),
            Branch(leads, (), tuple(late)),
        ]

    def _turns(self, team: Team, foes: Team) -> Body:
        """With no foe standing there is no blow, so the battle needs no `stop`."""
        return [
            Branch(self._can_act(attacker), tuple(self._attack(team, attacker, foes.members, run)))
            for attacker in team.members
            for run in range(attacker.runs)
        ]

    def _attack(self, team: Team, attacker: Owner, foes: list[Owner], run: int) -> Body:
        occasions = team.occasion, f"it is blow {run + 1}" * (attacker.runs > 1)
        occasion = " and ".join(filter(None, occasions))
        strike = partial(self._blow, attacker, run, occasion)
        if team.targets == "chosen":
            site = Site(f"{attacker.name.key}.target", occasion=occasion)
            return self._at_chosen(team, site, foes, strike)
        if len(foes) == 1:
            return [Branch(self._can_act(foes[0]), tuple(strike(foes[0])))]
        if team.targets == "first":
            return self._at_first(foes, strike)
        if team.targets == "random":
            return self._at_random(foes, strike)
        return self._at_extreme(team, foes, strike)

    # Ways of targeting

    def _at_first(self, foes: list[Owner], strike: Strike) -> Body:
        body: Body = [Set(waiting := Var(FLAG), _YES)]
        for foe in foes:
            is_next = self._op("and", FLAG, waiting, self._can_act(foe))
            body.append(Branch(is_next, (Set(waiting, _NO), *strike(foe))))
        return body

    def _at_random(self, foes: list[Owner], strike: Strike) -> Body:
        """It rolls a die with a face for each foe that stands, and counts along them."""
        count, left, meter = Var(WHOLE), Var(WHOLE), self.context.meter
        body: Body = [Set(count, _ZERO)]
        for foe in foes:
            one_more = Set(count, self._op("+", WHOLE, count, _ONE))
            body.append(Branch(self._can_act(foe), (one_more,)))
        dice = [building.constant(meter, sides) for sides in (0, 1)]
        dice += [building.standard(meter, 1, sides) for sides in range(2, len(foes) + 1)]
        die = self._op("member_item", DICE, Const(types.list_of(DICE), tuple(dice)), count)
        body.append(Set(left, self._untold("target", "roll", WHOLE, die)))
        for foe in foes:
            is_next = self._op("and", FLAG, self._op(">", FLAG, left, _ZERO), self._can_act(foe))
            blow = Branch(self._op("==", FLAG, left, _ZERO), tuple(strike(foe)))
            body.append(Branch(is_next, (Set(left, self._op("-", WHOLE, left, _ONE)), blow)))
        return body

    def _at_extreme(self, team: Team, foes: list[Owner], strike: Strike) -> Body:
        target, best = Var(WHOLE), Var(team.ranks[0].type)
        numbers = [Const(WHOLE, number) for number in range(1, len(foes) + 1)]
        body: Body = [Set(target, _ZERO), Set(best, Const(best.type, 0))]
        for number, foe, rank in zip(numbers, foes, team.ranks, strict=True):
            self.context.count_part(self.span, 2 * measure(rank)[0])
            beats = self._op("<" if team.targets == "lowest" else ">", FLAG, rank, best)
            leads = self._op("or", FLAG, self._op("==", FLAG, target, _ZERO), beats)
            taking = Set(target, number), Set(best, self._op("same", best.type, rank))
            body.append(Branch(self._op("and", FLAG, self._can_act(foe), leads), taking))
        return body + self._at(target, numbers, foes, strike)

    def _at_chosen(self, team: Team, site: Site, foes: list[Owner], strike: Strike) -> Body:
        found, span = self._targets, self.span
        options, target = Var(types.list_of(found)), Var(found, "target")
        members = [Const(found, found.positions[foe.name.key]) for foe in foes]
        body: Body = [Set(options, Const(options.type, ()))]
        for member, foe in zip(members, foes, strict=True):
            longer = self._op("join", options.type, options, Const(options.type, (member.value,)))
            body.append(Branch(self._can_act(foe), (Set(options, longer),)))
        usual = self._op("member_item", found, options, _ZERO)
        choice = nodes.Decide(found, (options, usual), span, team.name.key, site=site)
        scope = tuple(track for owner in self.untils for track in owner.tracks)
        choosing = Set(target, choice, Note("set", span, "target", scope=scope))
        has_any = self._op(">", FLAG, self._op("length", WHOLE, options), _ZERO)
        return [*body, Branch(has_any, (choosing, *self._at(target, members, foes, strike)))]

    def _at(self, target: Var, marks: list[Const], foes: list[Owner], strike: Strike) -> Body:
        pairs = zip(marks, foes, strict=True)
        return [Branch(self._op("==", FLAG, target, at), tuple(strike(foe))) for at, foe in pairs]

    # One blow

    def _blow(self, attacker: Owner, run: int, occasion: str, defender: Owner) -> Body:
        procedure, homes, span = self.sheet.procedure, self.sheet.homes, self.span
        cast = {"attacker": attacker, "defender": defender}
        owners = {"": attacker.setting, **cast}
        self.context.count_part(span, blow_parts(self.sheet))
        args: dict[str, Expr] = {}
        results: dict[str, Var] = {}
        copies: Body = []
        effects: list[Note] = []
        for port in procedure.ports.values():
            if port.role == "output":
                if isinstance(port.default, Const):
                    results[port.key] = output = Var(port.type)
                    effects.append(_compared(span, port.name, "", port.default, output))
                continue
            role, key = homes[port.var]
            owner = owners[role]
            args[port.key] = owner.value(key, cast, run)
            if port.role == "track":
                results[port.key] = track = owner.ports[key].var
                copies.append(Set(before := Var(port.type), track))
                name = owner.fields[key].name
                effects.append(_compared(span, name, owner.name.spelling, before, track))
        roles = {role: self._sites[owner.name.key] for role, owner in cast.items()}
        site = Site(attacker.name.key, roles["attacker"], roles, occasion, is_told=False)
        given = tuple(args.values())
        call = nodes.Invoke(types.NOTHING, given, span, procedure, tuple(args), "", site=site)
        at_risk = [defender, attacker] if self.sheet.has_attacker_track else [defender]
        return [
            self._announcement(attacker, defender, args),
            *copies,
            nodes.Unpack(results, call),
            nodes.Tell(Note("effect", span, members=tuple(effects))),
            *(self._fall(owner) for owner in at_risk if not self._stood),
        ]

    def _announcement(self, attacker: Owner, defender: Owner, args: dict[str, Expr]) -> Statement:
        """What it strikes with is its entries, such as a weapon, or else what `then` varies."""
        own = [field for field in self.sheet.fields.values() if list(field.ports) == ["attacker"]]
        arms = [field for field in own if field.port.type.form == "kind"]
        cells = ((field, attacker.cell(field.name.key)) for field in own if field not in arms)
        arms += [field for field, cell in cells if cell and cell.runs]
        shown = (Note("set", self.span, f.name.spelling, subject=args[f.port.key]) for f in arms)
        striker, target = attacker.name.spelling, defender.name.spelling
        return nodes.Tell(Note("blow", self.span, striker, rule=target, members=tuple(shown)))

    def _fall(self, owner: Owner) -> Statement:
        tests = (Note("if", self.span, e.label, subject=e.condition) for e in self.untils[owner])
        return nodes.Tell(Note("down", self.span, owner.name.spelling, members=tuple(tests)))


def _compared(span: Span, name: tree.Name, owner: str, before: Expr, after: Expr) -> Note:
    both = Op("list", types.list_of(after.type), (before, after), span)
    return Note("set", span, name.spelling, rule=owner, subject=both)
