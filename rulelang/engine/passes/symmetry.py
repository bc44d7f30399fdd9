"""Finds the members of a `per` that a round may treat alike, so that mirror images can merge."""

from attrs import evolve

from rulelang.engine.ir.nodes import Call, Check, Routine, Set, Symmetry
from rulelang.engine.ir.uses import Uses
from rulelang.program.nodes import Const, Op, Var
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
