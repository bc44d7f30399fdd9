"""Finds members that a fight treats alike, such as arms or goblins, so mirror images merge."""

from collections.abc import Callable, Container, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from attrs import evolve

from rulelang.dice.sums import Weights
from rulelang.engine.ir.nodes import Call, Check, Routine, Set, Symmetry
from rulelang.engine.ir.uses import Uses
from rulelang.program.nodes import Const, Expr, Op, Procedure, Slot, Var
from rulelang.program.traversal import reads

_WHATEVER_THE_ORDER = frozenset({"min_item", "max_item", "sum", "any", "all", "length"})


def find_symmetry(one_round: Routine, uses: Uses) -> Routine:
    assert one_round.until
    state = list(reads(*one_round.results))
    head = one_round.body[0] if one_round.body else None
    if not isinstance(head, Call) or any(arg in state or isinstance(arg, Op) for arg in head.args):
        return one_round
    ending = Uses(one_round.until)
    for track in state:
        keys = track.type.keys
        if (
            not keys
            or keys.form != "choice"
            or track.type.inner.form not in ("whole", "number", "flag")
        ):
            continue
        for column, member in enumerate(head.targets):
            if member.type != keys or not uses.is_set_once(member):
                continue
            named = _named_members(track, member, uses, ending)
            if named is not None:
                position = state.index(track) if len(state) > 1 else None
                found = Symmetry(head, column, position, len(keys.members), named)
                return evolve(one_round, symmetry=found)
    return one_round


def _named_members(track: Var, member: Var, uses: Uses, ending: Uses) -> frozenset[int] | None:
    """None if the order of the track's values matters in any other way."""
    named, picks, changes = set(), 0, 0
    for within in (uses, ending):
        for user in filter(None, within.users.get(track, ())):
            if not isinstance(user, Op) or user.args[0] is not track:
                return None
            outer = within.users[user]
            if user.name in ("member_item", "replace_member"):
                index = user.args[1]
                if isinstance(index, Const):
                    named.add(index.value)
                elif index is not member or within is ending:
                    return None
                picks += index is member
            if user.name == "replace_member":
                if not all(isinstance(use, Set) and use.var is track for use in outer):
                    return None
                changes += 1
            elif user.name == "bounded":
                if not all(isinstance(use, Check) for use in outer):
                    return None
            elif user.name != "member_item" and user.name not in _WHATEVER_THE_ORDER:
                return None
    is_only_use = (
        picks == len(uses.users.get(member, ())) and changes == len(uses.setters[track]) - 1
    )
    return frozenset(named) if is_only_use else None


def merger(symmetry: Symmetry, drawn: Weights) -> Callable[[Any], Any] | None:
    """Gives one situation for all those that differ only by swapping alike members."""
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
    groups = [group for group in alike.values() if len(group) > 1]
    if not groups:
        return None
    ordered, track = _sorter(groups, symmetry.members), symmetry.track
    if track is None:
        return ordered
    return lambda state: (*state[:track], ordered(state[track]), *state[track + 1 :])


def _sorter(groups: list[list[int]], members: int) -> Callable[[tuple[Any, ...]], tuple[Any, ...]]:
    pickers = [itemgetter(*group) for group in groups]
    places = list(range(members))
    for place, member in enumerate((member for group in groups for member in group), members):
        places[member] = place
    back = itemgetter(*places)

    def ordered(values: tuple[Any, ...]) -> tuple[Any, ...]:
        extended = list(values)
        for pick in pickers:
            extended += sorted(pick(values))
        return back(extended)  # type: ignore[no-any-return]

    return ordered


def swapper(
    procedure: Procedure, state: Sequence[Var], given: Mapping[Expr, Any], asked: Container[Var]
) -> Callable[[Any], Any] | None:
    """As `merger`, for the members that a procedure says are `alike`. It keeps `asked` tracks."""
    places = {var: place for place, var in enumerate(state)}

    def sort_of(member: tuple[Slot, ...]) -> object:
        if any(port.var in asked for port in member):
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

    def ordered(values: tuple[Any, ...]) -> tuple[Any, ...]:
        swapped = list(values)
        for group in groups:
            held = sorted([values[place] for place in member] for member in group)
            for member, own in zip(group, held, strict=True):
                for place, value in zip(member, own, strict=True):
                    swapped[place] = value
        return tuple(swapped)

    return ordered
