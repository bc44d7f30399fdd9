"""Odds of attacks: one blow, a grid of them, and volleys."""

from fractions import Fraction

import icepool
from dyce import H, P, expand
from workload import Workload, exact_mean, in_order


def power(die, count):
    """`count @ die` by squaring, where icepool adds one die at a time."""
    if count == 1:
        return die
    half = power(die, count // 2)
    return half + half + die if count % 2 else half + half


single = Workload(
    "one attack, joint odds",
    """
procedure attack:
  input needed = 11
  input damage: dice = d8
  input soak = 3
  output hit = no
  output taken = 0
  step strike:
    hit = roll(d20) >= needed
    stop when not hit
    taken = max(0, roll(damage) - soak)
""",
    lambda attack, count, sides, soak: in_order(
        attack.odds({"needed": 9, "damage": f"{count}d{sides}", "soak": soak}).joint
    ),
    {
        "d8": {"count": 1, "sides": 8, "soak": 3},
        "20d12": {"count": 20, "sides": 12, "soak": 100},
    },
)


@single.dyce
def apply(d, count, sides, soak):
    damage = count @ d[sides] if count > 1 else d[sides]
    return d[20].ge(9).apply(lambda hit, dealt: (hit, max(0, dealt - soak) if hit else 0), damage)


@single.dyce
def apply_to_d20(d, count, sides, soak):
    damage = count @ d[sides] if count > 1 else d[sides]
    return d[20].apply(lambda r, x: (True, max(0, x - soak)) if r >= 9 else (False, 0), damage)


@single.icepool
def if_else(d, count, sides, soak):
    landed = (count @ d[sides]).map(lambda dealt: (True, max(0, dealt - soak)))
    return (d[20] >= 9).if_else(landed, (False, 0))


@single.icepool
def mapped(d, count, sides, soak):
    def blow(hit, dealt):
        return hit, max(0, dealt - soak) if hit else 0

    return icepool.map(blow, d[20] >= 9, count @ d[sides], star=False)


located = Workload(
    "attack with advantage, criticals and location",
    """
choice location: head, body, limb
table struck:
  | roll | location |
  | 1-2  | limb     |
  | 3-5  | body     |
  | 6    | head     |
table cover:
  | location | soak |
  | head     | 2    |
  | body     | 5    |
  | limb     | 3    |
procedure attack:
  input damage: dice = d8
  output taken = 0
  output stunned = no
  step to_hit:
    attack_roll = roll(2d20kh1)
    stop when attack_roll + 4 < 15
  step wound:
    place = struck(roll(d6))
    dealt = roll(damage)
    dealt += roll(damage) when attack_roll == 20
    taken = max(0, dealt - cover(place))
    stunned = place is head and taken >= 5
""",
    lambda attack, count, sides: in_order(attack.odds({"damage": f"{count}d{sides}"}).joint),
    {"d8": {"count": 1, "sides": 8}, "12d10": {"count": 12, "sides": 10}},
)
COVER = {"head": 2, "body": 5, "limb": 3}
PLACES = {"limb": 2, "body": 3, "head": 1}


def wound(dealt, place):
    taken = max(0, dealt - COVER[place])
    return taken, place == "head" and taken >= 5


def grade(attack_roll):
    return 2 if attack_roll == 20 else 1 if attack_roll + 4 >= 15 else 0


@located.dyce
def expand_grades(d, count, sides):
    damage = count @ d[sides]
    by_grade = (0, damage, damage + damage)
    dealt = expand(lambda it: by_grade[it.outcome], (2 @ P(d[20])).at(-1).apply(grade))
    return dealt.apply(wound, H(PLACES))


@located.dyce
def mixed_counts(d, count, sides):
    damage = count @ d[sides]
    grades = d[20].apply(grade)
    grades, total = grades.apply(max, grades), damage.total
    dealt = H.from_counts(
        {0: grades[0] * total * total},
        {value: weight * grades[1] * total for value, weight in damage.items()},
        {value: weight * grades[2] for value, weight in (damage + damage).items()},
    )
    return dealt.apply(wound, H(PLACES))


@located.icepool
def dice_by_grade(d, count, sides):
    dealt = d[20].highest(2).map(grade) @ (count @ d[sides])
    return icepool.map(wound, dealt, icepool.Die(PLACES), star=False)


KINDS = ("slashing", "piercing", "blunt")
#: Count, sides, bonus and kind. No two are alike, and nor are any two armors.
WEAPONS = {
    f"weapon_{n}": (1 + n % 2, (4, 6, 8, 10, 12)[n % 5], n // 10, KINDS[n % 3]) for n in range(24)
}
#: The d20 roll that hits, the soak, and the kind that halves the soak.
ARMORS = {f"armor_{n}": (8 + n % 7, n // 2, KINDS[n % 3]) for n in range(17)}
grid = Workload(
    "grid of mean damage",
    """
choice damage_type: slashing, piercing, blunt
kind weapon:
  damage: dice
  type: damage_type
kind armor:
  needed: whole
  soak: whole
  weak_to: damage_type
procedure attack:
  input weapon: weapon
  input armor: armor
  output taken = 0
  step strike:
    stop when roll(d20) < armor.needed
    soak = armor.soak
    soak = round_down(soak / 2) when weapon.type is armor.weak_to
    taken = max(0, roll(weapon.damage) - soak)
weapon:
  | name | damage | type |
"""
    + "".join("  | {} | {}d{} + {} | {} |\n".format(name, *row) for name, row in WEAPONS.items())
    + "armor:\n  | name | needed | soak | weak_to |\n"
    + "".join("  | {} | {} | {} | {} |\n".format(name, *row) for name, row in ARMORS.items()),
    lambda attack, weapons, armors: {
        (weapon, armor): attack.odds({"weapon": weapon, "armor": armor})["taken"].mean
        for weapon in weapons
        for armor in armors
    },
    {
        "3 by 4": {"weapons": list(WEAPONS)[:3], "armors": list(ARMORS)[:16:4]},
        "24 by 17": {"weapons": list(WEAPONS), "armors": list(ARMORS)},
    },
)


def grid_of_means(d, weapons, armors, chance, mean_through):
    """Each weapon's damage and each armor's chance are worked out once for the whole grid."""
    hit = {armor: chance(ARMORS[armor][0]) for armor in armors}
    means = {}
    for weapon in weapons:
        count, sides, bonus, kind = WEAPONS[weapon]
        damage = count @ d[sides] + bonus
        for armor in armors:
            _, soak, weak_to = ARMORS[armor]
            soak = soak // 2 if kind == weak_to else soak
            means[weapon, armor] = hit[armor] * mean_through(damage, soak)
    return means


@grid.dyce
def chance_times_mean(d, weapons, armors):
    return grid_of_means(
        d,
        weapons,
        armors,
        lambda needed: exact_mean(d[20].ge(needed)),
        lambda damage, soak: exact_mean(damage.apply(lambda dealt: max(0, dealt - soak))),
    )


@grid.icepool
def chance_times_clipped_mean(d, weapons, armors):
    return grid_of_means(
        d,
        weapons,
        armors,
        lambda needed: d[20].probability(">=", needed),
        lambda damage, soak: Fraction(damage.clip(soak).mean()) - soak,
    )


volley = Workload(
    "volley",
    """
procedure volley:
  input arrows = 4
  output taken = 0
  step shoot:
    repeat arrows times:
      if roll(d20) + 3 >= 14:
        taken += max(0, roll(d8 + 1) - 3)
""",
    lambda volley, arrows: in_order(volley.odds({"arrows": arrows})["taken"]),
    {"4 arrows": {"arrows": 4}, "100 arrows": {"arrows": 100}},
)


@volley.dyce
def repeated(d, arrows):
    arrow = d[20].ge(11).apply(lambda hit, dealt: max(0, dealt + 1 - 3) if hit else 0, d[8])
    return arrows @ arrow.lowest_terms()


@volley.icepool
def one_by_one(d, arrows):
    return arrows @ (d[20] >= 11).if_else((d[8] - 2).clip(0), 0).simplify()


@volley.icepool
def by_squaring(d, arrows):
    return power((d[20] >= 11).if_else((d[8] - 2).clip(0), 0).simplify(), arrows)


wearing = Workload(
    "volley that wears armor",
    """
procedure volley:
  input blows = 3
  track soak = 6
  output taken = 0
  step batter:
    repeat blows times:
      if roll(d20) >= 9:
        through = max(0, roll(d10) - soak)
        taken += through
        soak -= 1 when through > 0 and soak > 0
""",
    lambda volley, blows, soak: in_order(
        volley.odds({"blows": blows, "soak": soak}, ["taken", "soak"]).joint
    ),
    {"3 blows": {"blows": 3, "soak": 4}, "30 blows": {"blows": 30, "soak": 8}},
)


def batter(state, dealt):
    taken, soak = state
    return (taken + dealt - soak, soak - 1 if soak else 0) if dealt > soak else state


@wearing.dyce
def apply_each_blow(d, blows, soak):
    blow, states = (d[20].ge(9) * d[10]).lowest_terms(), H({(0, soak): 1})
    for _ in range(blows):
        states = states.apply(batter, blow)
    return states


@wearing.icepool
def map_repeat(d, blows, soak):
    blow = (d[20] >= 9).if_else(d[10], 0).simplify()
    return icepool.map(batter, icepool.Die([(0, soak)]), blow, star=False, repeat=blows)


WORKLOADS = [single, located, grid, volley, wearing]
