"""Merges the states that play alike, as a procedure's `retired` and `alike` say that they do."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cache, partial
from itertools import compress
from typing import TYPE_CHECKING, Any

from rulelang.engine.fixed_rolls import FixedRoll
from rulelang.engine.passes.symmetry import swapper
from rulelang.limits import Meter
from rulelang.program.nodes import Expr, Var
from rulelang.program.traversal import reads

if TYPE_CHECKING:
    from rulelang.engine.fight.round import CompiledRound

Values = tuple[Any, ...]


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
    procedure = compiled.procedure
    if not procedure.alike or any(type(v) is FixedRoll and "." in v.name for v in given.values()):
        return None
    singled_out = {*compiled.named, *(var for var in compiled.state if var not in tracks)}
    for key, formula in procedure.derived.items():
        read = reads(formula).keys()
        is_of_one = sum(not read.isdisjoint(own) for _, own in procedure.retired) == 1
        if is_of_one and procedure.ports[key].var in compiled.named:
            singled_out |= read
    return swapper(procedure, tracks, given, singled_out)
