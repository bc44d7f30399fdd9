"""Fights: by icepool's solvers, or by a loop or recursion around either peer's dice.

Both peers weigh outcomes in integers. So to work in floats, a formulation takes one round's chances
from dyce, which is the quicker at small dice, and does the rest in plain Python.
"""

from fractions import Fraction
from functools import cache

import icepool
from dyce import H
from workload import Workload

ATTRITION = """
procedure attack:
  track hp = 60
  until hp <= 0
  step strike:
    stop when roll(d20) < 11
    hp -= max(0, roll(d8) - 2)
"""


def dyce_blow(d):
    return d[20].ge(11).apply(lambda hit, dealt: max(0, dealt - 2) * hit, d[8]).lowest_terms()


def icepool_blow(d):
    return (d[20] >= 11).if_else((d[8] - 2).clip(0), 0).simplify()


def hurt(hp, taken):
    return hp - taken if hp > taken else 0


def solve(start, following, ended, each_round):
    """A mean by recursion, for fights that never go back to an earlier state."""

    @cache
    def value(state):
        if (final := ended(state)) is not None:
            return final
        after = following(state)
        total = sum(after.values())
        onward = sum(weight * value(other) for other, weight in after.items() if other != state)
        return Fraction(onward + each_round * total, total - after.get(state, 0))

    return value(start)


def chances(histogram):
    total = histogram.total
    return [(outcome, weight / total) for outcome, weight in histogram.items()]


def solve_in_floats(start, histogram, step, ended, each_round):
    blows = chances(histogram)

    @cache
    def value(state):
        if (final := ended(state)) is not None:
            return final
        onward, moving = each_round, 0.0
        for blow, chance in blows:
            if (after := step(state, blow)) != state:
                onward += chance * value(after)
                moving += chance
        return onward / moving

    return value(start)


by_round = Workload(
    "rounds to lose hit points",
    ATTRITION,
    lambda fight, hp, rounds: fight({"hp": hp}, rounds=rounds).ends_on,
    {"12, up to 20": {"hp": 12, "rounds": 20}, "60, up to 200": {"hp": 60, "rounds": 200}},
)


def chances_by_round(states, step, rounds):
    chances, before = {}, 0
    for number in range(1, rounds + 1):
        states = step(states)
        down = Fraction(states.get(0, 0), sum(states.values()))
        if down != before:
            chances[number], before = down - before, down
    return chances


@by_round.dyce
def apply_each_round(d, hp, rounds):
    blow = dyce_blow(d)
    return chances_by_round(H({hp: 1}), lambda states: states.apply(hurt, blow), rounds)


@by_round.icepool
def subtract_each_round(d, hp, rounds):
    blow = icepool_blow(d)
    return chances_by_round(icepool.Die([hp]), lambda states: (states - blow).clip(0), rounds)


@by_round.icepool
def time_to_sum(d, hp, rounds):
    times = icepool_blow(d).time_to_sum(hp, rounds, dnf=0)
    return {time: Fraction(weight, times.denominator()) for time, weight in times.items() if time}


@by_round.floats
def list_of_chances(d, hp, rounds):
    blows, ends_on, standing = chances(dyce_blow(d)), {}, [0.0] * hp + [1.0]
    for number in range(1, rounds + 1):
        after = [0.0] * (hp + 1)
        for left in range(1, hp + 1):
            if here := standing[left]:
                for taken, chance in blows:
                    after[left - taken if left > taken else 0] += here * chance
        standing, ends_on[number] = after, after[0]
    return ends_on


mean_rounds = Workload(
    "mean rounds",
    ATTRITION,
    lambda fight, hp: fight({"hp": hp}).mean,
    {"20 hit points": {"hp": 20}, "1,000 hit points": {"hp": 1000}},
)


@mean_rounds.dyce
def recursion(d, hp):
    blow = dyce_blow(d)
    return solve(hp, lambda left: left - blow, lambda left: 0 if left <= 0 else None, 1)


@mean_rounds.icepool
def mean_time_to_sum(d, hp):
    return icepool_blow(d).mean_time_to_sum(hp)


@mean_rounds.floats
def recursion_in_floats(d, hp):
    return solve_in_floats(hp, dyce_blow(d), hurt, {0: 0}.get, 1)


wear = Workload(
    "armor wear, mean rounds",
    """
procedure attack:
  track hp = 12
  track soak = 4
  until hp <= 0
  step strike:
    stop when roll(d20) < 9
    taken = max(0, roll(d10) - soak)
    hp -= taken
    soak -= 1 when taken > 0 and soak > 0
""",
    lambda fight, **tracks: fight(tracks).mean,
    {
        "12 hit points, soak 4": {"hp": 12, "soak": 4},
        "150 hit points, soak 9": {"hp": 150, "soak": 9},
    },
)


def dent(state, dealt):
    hp, soak = state
    if dealt <= soak or not hp:
        return state
    return (hp - dealt + soak, soak - 1 if soak else 0) if hp > dealt - soak else (0, 0)


def fallen(state):
    return None if state[0] else 0


@wear.dyce
def recursion_on_apply(d, hp, soak):
    blow = (d[20].ge(9) * d[10]).lowest_terms()
    return solve((hp, soak), lambda state: blow.apply(lambda x: dent(state, x)), fallen, 1)


@wear.icepool
def recursion_on_map(d, hp, soak):
    blow = (d[20] >= 9).if_else(d[10], 0).simplify()
    return solve(
        (hp, soak), lambda state: blow.map(lambda x: dent(state, x), star=False), fallen, 1
    )


@wear.icepool
def mean_time_to_absorb(d, hp, soak):
    blow = (d[20] >= 9).if_else(d[10], 0).simplify()
    return icepool.mean_time_to_absorb(dent, icepool.Die([(hp, soak)]), blow, star=False)


@wear.floats
def dents_in_floats(d, hp, soak):
    return solve_in_floats((hp, soak), d[20].ge(9) * d[10], dent, fallen, 1)


duel = Workload(
    "duel, chance to win",
    """
procedure duel:
  track knight = 10
  track ogre = 12
  until ogre <= 0 "knight wins"
  until knight <= 0 "ogre wins"
  step knight_strikes:
    ogre -= roll(d8) when roll(d20) >= 9
    stop when ogre <= 0
  step ogre_strikes:
    knight -= roll(d6) when roll(d20) >= 11
""",
    lambda fight, **tracks: fight(tracks).endings["knight wins"],
    {"10 against 12": {"knight": 10, "ogre": 12}, "50 against 60": {"knight": 50, "ogre": 60}},
)
WON, LOST = (1, 0), (0, 1)


def exchange(state, blows):
    knight, ogre = state
    if not knight or not ogre:
        return state
    thrust, swing = blows
    return WON if thrust >= ogre else LOST if swing >= knight else (knight - swing, ogre - thrust)


def dyce_exchanges(d):
    thrust, swing = d[20].ge(9) * d[8], d[20].ge(11) * d[6]
    return thrust.apply(lambda *both: both, swing).lowest_terms()


def icepool_exchanges(d):
    thrust, swing = (d[20] >= 9).if_else(d[8], 0), (d[20] >= 11).if_else(d[6], 0)
    return icepool.tupleize(thrust, swing).simplify()


@duel.dyce
def apply_until_over(d, knight, ogre):
    """A round in which both miss changes nothing, and without those the duel has a last round."""
    blows = H({both: weight for both, weight in dyce_exchanges(d).items() if any(both)})
    states = H({(knight, ogre): 1})
    while any(all(state) for state in states):
        states = states.apply(exchange, blows)
    return Fraction(states[WON], states.total)


@duel.dyce
def recursion_on_exchanges(d, knight, ogre):
    blows = dyce_exchanges(d)
    return solve(
        (knight, ogre),
        lambda state: blows.apply(lambda x: exchange(state, x)),
        {WON: 1, LOST: 0}.get,
        0,
    )


@duel.icepool
def map_repeat(d, knight, ogre):
    blows, start = icepool_exchanges(d).reroll([(0, 0)], depth="inf"), icepool.Die([(knight, ogre)])
    return icepool.map(exchange, start, blows, star=False, repeat=knight + ogre).probability(WON)


@duel.icepool
def recursion_on_mapped_exchanges(d, knight, ogre):
    blows = icepool_exchanges(d)
    return solve(
        (knight, ogre),
        lambda state: blows.map(lambda x: exchange(state, x), star=False),
        {WON: 1, LOST: 0}.get,
        0,
    )


@duel.floats
def exchanges_in_floats(d, knight, ogre):
    return solve_in_floats((knight, ogre), dyce_exchanges(d), exchange, {WON: 1, LOST: 0}.get, 0)


healing = Workload(
    "regeneration, mean rounds",
    """
procedure attack:
  input most = 15
  track hp = most
  until hp <= 0
  step strike:
    hp -= roll(d10) when roll(d20) >= 9
  step regenerate:
    hp = min(most, hp + 2) when hp > 0
""",
    lambda fight, most: fight({"most": most}).mean,
    {"15 hit points": {"most": 15}, "120 hit points": {"most": 120}},
)


# States come round again here, which takes a linear solver, and dyce has none.
@healing.icepool
def absorbing_chain(d, most):
    def one_round(hp, dealt):
        return min(most, hp - dealt + 2) if hp > dealt else 0

    blow = (d[20] >= 9).if_else(d[10], 0).simplify()
    return icepool.mean_time_to_absorb(one_round, most, blow, star=False)


@healing.floats
def gauss_seidel(d, most):
    """Sweeps until the mean settles, which proves no bound."""
    blows = chances(d[20].ge(9) * d[10])
    moves = [
        (hp, [(min(most, hp - dealt + 2), chance) for dealt, chance in blows if dealt < hp])
        for hp in range(1, most + 1)
    ]
    means, before = [0.0] * (most + 1), -1.0
    while means[most] - before > 1e-10 * before:
        before = means[most]
        for hp, onward in moves:
            mean = 1.0
            for after, chance in onward:
                mean += chance * means[after]
            means[hp] = mean
    return means[most]


locations = Workload(
    "hit locations, mean rounds",
    """
choice location: right_leg, left_leg, abdomen, chest, right_arm, left_arm, head
table struck:
  | roll  | location  |
  | 1-3   | right_leg |
  | 4-6   | left_leg  |
  | 7-9   | abdomen   |
  | 10-12 | chest     |
  | 13-15 | right_arm |
  | 16-18 | left_arm  |
  | 19-20 | head      |
procedure attack:
  input armor = 3
  track hp: whole per location = 5
  until min(hp) <= 0
  step wound:
    place = struck(roll(d20))
    hp[place] -= max(0, roll(d8) - armor)
""",
    lambda fight, hp: fight({"hp": dict(zip(LOCATIONS, hp, strict=True))}).mean,
    {
        "seven, 288 states": {"hp": (2, 2, 3, 3, 2, 2, 2)},
        "seven, 84,000 states": {"hp": (5, 5, 6, 7, 4, 4, 5)},
    },
)
LOCATIONS = ("right_leg", "left_leg", "abdomen", "chest", "right_arm", "left_arm", "head")


def strike(hp, blow):
    """Six locations are hit equally often, so sorting them merges most of the states."""
    place, taken = blow
    if not hp or taken >= hp[place]:
        return ()
    after = list(hp)
    after[place] -= taken
    return (*sorted(after[:6]), after[6])


def locate(place_roll, dealt):
    return ((place_roll - 1) // 3, dealt - 3) if dealt > 3 else (0, 0)


@locations.dyce
def recursion_on_sorted_states(d, hp):
    blow = d[20].apply(locate, d[8])
    return solve(
        strike(hp, (0, 0)),
        lambda state: blow.apply(lambda x: strike(state, x)),
        lambda state: None if state else 0,
        1,
    )


@locations.icepool
def recursion_on_sorted_map(d, hp):
    blow = icepool.map(locate, d[20], d[8])
    return solve(
        strike(hp, (0, 0)),
        lambda state: blow.map(lambda x: strike(state, x), star=False),
        lambda state: None if state else 0,
        1,
    )


@locations.icepool
def time_to_disable(d, hp):
    """Counts only the blows that wound, since those have a last one."""
    blow = icepool.map(locate, d[20], d[8])
    start, wounding = icepool.Die([strike(hp, (0, 0))]), blow.reroll([(0, 0)], depth="inf")
    ends = icepool.map_and_time(strike, start, wounding, star=False, repeat=sum(hp))
    return ends.marginals[1].mean() / (1 - blow.probability((0, 0)))


@locations.floats
def sorted_states_in_floats(d, hp):
    return solve_in_floats(strike(hp, (0, 0)), d[20].apply(locate, d[8]), strike, {(): 0}.get, 1)


WORKLOADS = [by_round, mean_rounds, wear, duel, healing, locations]
