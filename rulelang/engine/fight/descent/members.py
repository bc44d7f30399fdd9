"""Solves a fight in which a round wounds one member of a `per`, and that ends on the lowest.

If a member's chance of a wound never changes, the members have nothing to do with one another. So
each is followed alone, and their wounds are shuffled together: the work is their sum, and not their
product.
"""

from collections.abc import Sequence
from typing import Any

from rulelang.engine.fight.model import Model
from rulelang.engine.fight.result import Moves, Unsuited
from rulelang.engine.fight.steps import Members
from rulelang.engine.odds.query import Query

#: The most values that a member may go through.
_MOST_LEVELS = 1000
#: For each value of one member, the weight of each lower one that a round may leave.
_Wounds = dict[int, dict[int, int]]


def count_moves(members: Members, model: Model, query: Query) -> Moves:
    start, steady = model.start, model.steady
    wounds, total = _wounds(members, query, steady, start)
    falls = {value for own in wounds for row in own.values() for value in row}
    ending_at = {
        value: members.until(query, *steady, (value,) * len(start))
        for value in falls.difference(wounds[0])
    }
    if not ending_at or not all(ending_at.values()):
        raise Unsuited
    # What doesn't last, and has no other ending, has the first.
    first, *others = set(ending_at.values())
    lasting, leaving, ended = [1], 0, {ending: [0] for ending in others}
    for own, value in zip(wounds, start, strict=True):
        own_lasting, own_leaving, own_ended = _alone(query, own, value, ending_at, others)
        for ending in others:
            before = _shuffled(query, ended[ending], own_lasting)
            now = _shuffled(query, lasting, own_ended[ending])
            ended[ending] = list(map(sum, zip(before, now, strict=True)))
        lasting, leaving = _shuffled(query, lasting, own_lasting), leaving + own_leaving
    if not leaving:
        raise Unsuited
    query.limits.check("weight_digits", len(lasting) * (leaving.bit_length() - 1) * 3 // 10)
    ended[first] = [
        leaving * before - after - sum(rest)
        for before, after, *rest in zip(lasting, [*lasting[1:], 0], *ended.values(), strict=True)
    ]
    never = [0] * len(lasting)
    return Moves([ended.get(n, never) for n in range(1, model.endings + 1)], leaving, total)


def _wounds(
    members: Members, query: Query, steady: Sequence[Any], start: Any
) -> tuple[list[_Wounds], int]:
    """Each member's, from rounds in which they all have the same value; and the total."""
    size, top, totals = len(start), max(start), set()
    wounds: list[_Wounds] = [{} for _ in start]
    level = top
    while not members.until(query, *steady, (level,) * size):
        if top - level > _MOST_LEVELS:
            raise Unsuited
        after, total = members.odds(query, *steady, (level,) * size)
        query.spend(len(after) * (6 + size))
        totals.add(total)
        for own in wounds:
            own[level] = {}
        others = level * (size - 1)
        for values, weight in after.items():
            if (value := sum(values) - others) > level:
                raise Unsuited
            if value < level:
                wounds[values.index(value)][level][value] = weight
        level -= 1
    if level >= min(start) or len(totals) > 1:
        raise Unsuited
    return wounds, total


def _alone(
    query: Query, wounds: _Wounds, start: int, ending_at: dict[int, int], endings: list[int]
) -> tuple[list[int], int, dict[int, list[int]]]:
    """The weight of lasting 0, 1, 2... wounds; of a wound; and of each ending on the next one."""
    leaving, front = sum(wounds[start].values()), {start: 1}
    lasting, ended = list[int](), {ending: list[int]() for ending in endings}
    while front:
        lasting.append(sum(front.values()))
        reached, fallen = dict[int, int](), dict[int, int]()
        cost = 2 + query.weigh(lasting[-1])
        for value, weight in front.items():
            if sum((row := wounds[value]).values()) != leaving:
                raise Unsuited
            query.spend(6 + len(row) * cost)
            for after, share in row.items():
                if after in wounds:
                    reached[after] = reached.get(after, 0) + weight * share
                elif endings:
                    fallen[ending_at[after]] = fallen.get(ending_at[after], 0) + weight * share
        for ending in endings:
            ended[ending].append(fallen.get(ending, 0))
        front = reached
    return lasting, leaving, ended


def _shuffled(query: Query, one: list[int], other: list[int]) -> list[int]:
    """From weights by the number of wounds on each of two parts, those by the number on both."""
    size = len(one) + len(other) - 1
    long = (1 + query.weigh(max(one))) * (1 + query.weigh(max(other) << size))
    query.spend(len(one) * len(other) * 6 * long)
    both = [0] * size
    for few, weight in enumerate(other):
        for many, share in enumerate(one):
            both[few + many] += weight * share
            weight = weight * (few + many + 1) // (many + 1)  # times the orders they may come in
    return both
