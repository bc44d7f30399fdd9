"""Merges the states that play alike.

A procedure's `retired` and `alike` say which do, and so may the symmetry of its round.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cache, partial
from itertools import compress, groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from rulelang.dice.sums import Weights
from rulelang.engine.fixed_rolls import FixedRoll
from rulelang.engine.ir.nodes import Symmetry
from rulelang.engine.odds.query import Query
from rulelang.limits import Meter
from rulelang.program.nodes import Const, Expr, Slot, Var
from rulelang.program.traversal import reads

if TYPE_CHECKING:
    from rulelang.engine.fight.round import CompiledRound

Values = tuple[Any, ...]


def canonical(
    compiled: "CompiledRound", given: Mapping[Expr, Any], query: Query
) -> Callable[[Any], Any] | None:
    """Gives the state that stands for all that play like one, if there can be any others."""
    if len(compiled.state) > 1 and (merge := merger(compiled, given, compiled.state, query)):
        return merge
    if not compiled.symmetry:
        return None
    symmetry, head = compiled.symmetry
    args = (arg.value if isinstance(arg, Const) else given[arg] for arg in symmetry.head.args)
    if not (groups := _alike_members(symmetry, query.weights_of(head(query, *args)))):
        return None
    ordered, track = _sorter(groups, symmetry.members), symmetry.track
    if track is None:
        return ordered
    return lambda state: (*state[:track], ordered(state[track]), *state[track + 1 :])


def merger(
    compiled: "CompiledRound", given: Mapping[Expr, Any], tracks: Sequence[Var], meter: Meter
) -> Callable[[Values], Values] | None:
    """For these tracks' values between rounds, gives those that stand for all like them."""
    steady, families = [given[var] for var in compiled.steady], _families(compiled, given)
    firsts: dict[Hashable, Values] = {}

    def stand_in(own: tuple[Var, ...], test: Callable[..., bool], values: Values) -> Values | None:
        """The first retired values that it saw, among those that the question can't tell apart."""
        if not test(meter, *steady, *values):
            return None
        named = [var in compiled.named for var in own]
        family = own if any(named) else families.get(own[0], own)
        return firsts.setdefault((family, *compress(values, named)), values)

    retiring = [
        ([*map(tracks.index, own)], cache(partial(stand_in, own, test)))
        for own, test in compiled.retiring
        if set(own).issubset(tracks)
    ]
    swap = _swapper(compiled, given, tracks)
    cost = 6 + 6 * len(retiring) + 6 * len(tracks) * bool(swap)

    def merged(state: Values) -> Values:
        meter.left -= cost
        values = list(state)
        for places, find in retiring:
            if found := find(tuple([state[place] for place in places])):
                for place, value in zip(places, found, strict=True):
                    values[place] = value
        return swap(tuple(values)) if swap else tuple(values)

    return merged if retiring or swap else None


def _families(compiled: "CompiledRound", given: Mapping[Expr, Any]) -> dict[Var, Hashable]:
    """For each track of a member that is like others, what is equal for just those."""
    return {
        port.var: (members, *[given[each.var] for each in member if each.role == "input"])
        for members in compiled.procedure.alike
        for member in members
        for port in member
    }


def _swapper(
    compiled: "CompiledRound", given: Mapping[Expr, Any], tracks: Sequence[Var]
) -> Callable[[Values], Values] | None:
    """Sorts the combatants that are alike, unless the question tells them apart."""
    procedure = compiled.procedure
    if not procedure.alike or any(type(v) is FixedRoll and "." in v.name for v in given.values()):
        return None
    singled_out = {*compiled.named, *(var for var in compiled.state if var not in tracks)}
    for key, formula in procedure.derived.items():
        read = reads(formula).keys()
        is_of_one = sum(not read.isdisjoint(own) for _, own in procedure.retired) == 1
        if is_of_one and procedure.ports[key].var in compiled.named:
            singled_out |= read
    places = {var: place for place, var in enumerate(tracks)}

    def sort_of(member: tuple[Slot, ...]) -> object:
        if any(port.var in singled_out for port in member):
            return member
        return [given[p.var] if p.role == "input" else p.var in places for p in member]

    rows = [
        [[places[port.var] for port in member if port.var in places] for member in row]
        for members in procedure.alike
        for _, row in groupby(members, sort_of)
    ]
    groups = [row for row in rows if len(row) > 1 and row[0]]
    if not groups:
        return None

    def ordered(values: Values) -> Values:
        swapped = list(values)
        for group in groups:
            held = sorted([values[place] for place in member] for member in group)
            for member, own in zip(group, held, strict=True):
                for place, value in zip(member, own, strict=True):
                    swapped[place] = value
        return tuple(swapped)

    return ordered


def _alike_members(symmetry: Symmetry, drawn: Weights) -> list[list[int]]:
    """The sets of a `per`'s members that the dice give the same blows."""
    blows: dict[int, set[Any]] = {
        n: set() for n in range(symmetry.members) if n not in symmetry.named
    }
    for result, weight in drawn.outcomes:
        row = list(result) if len(symmetry.head.targets) > 1 else [result]
        if (member := row.pop(symmetry.column)) in blows:
            blows[member].add((*row, weight))
    alike: dict[frozenset[Any], list[int]] = {}
    for member, seen in blows.items():
        alike.setdefault(frozenset(seen), []).append(member)
    return [group for group in alike.values() if len(group) > 1]


def _sorter(groups: list[list[int]], members: int) -> Callable[[Values], Values]:
    pickers = [itemgetter(*group) for group in groups]
    places = list(range(members))
    for place, member in enumerate((member for group in groups for member in group), members):
        places[member] = place
    back = itemgetter(*places)

    def ordered(values: Values) -> Values:
        extended = list(values)
        for pick in pickers:
            extended += sorted(pick(values))
        return back(extended)  # type: ignore[no-any-return]

    return ordered
