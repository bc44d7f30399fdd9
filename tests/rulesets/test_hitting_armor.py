"""The hitting-armor ruleset against the same system in plain Python."""

from collections import Counter
from fractions import Fraction
from itertools import product
from math import floor
from typing import NamedTuple

import pytest
from armor_systems import D20, Dice, chances, draw_damage, procedure
from hypothesis import given, settings
from hypothesis import strategies as st

import rulelang

SYSTEM = "hitting-armor"
ARMORS = {"unarmored": 0, "leather": 2, "chain_mail": 4, "plate_mail": 6}


class Weapon(NamedTuple):
    dice: Dice
    share_percent: int
    deflection: int
    speed_percent: int


WEAPONS = {
    "unarmed": Weapon(Dice(1, 2), 0, 4, 90),
    "natural_weapon": Weapon(Dice(1, 4), 10, 4, 70),
    "heavy_mace": Weapon(Dice(1, 8), 50, 1, 20),
    "dagger": Weapon(Dice(1, 4), 20, 3, 80),
    "long_sword": Weapon(Dice(1, 8), 20, 3, 50),
    "mace": Weapon(Dice(1, 6), 40, 1, 40),
    "long_bow": Weapon(Dice(1, 8), 30, 2, 30),
    "two_handed_sword": Weapon(Dice(1, 10), 30, 2, 10),
}
ATTACK_DICE = {"d20": Dice(1, 20), "d12": Dice(1, 12), "2d6": Dice(2, 6)}
USUAL = {
    "rule": "armor_hits",
    "attack_die": "d20",
    "ac_raise": 0,
    "concussive_only": False,
    "dodge_wins_ties": False,
    "glancing_damage": "halved",
}


def armor_class(case, options):
    return 10 + ARMORS[case["armor"]] + case["shield"] + case["dodge"] + options["ac_raise"]


def result_of(case, options, natural):
    if options["attack_die"] == "d20" and natural in (1, 20):
        return "miss" if natural == 1 else "full_hit"
    total, ac = natural + case["attack_bonus"], armor_class(case, options)
    if options["rule"] == "glancing_blows":
        return "miss" if total < ac else "glancing" if total == ac else "full_hit"
    if total >= ac:
        return "full_hit"
    lowest = 10 + case["dodge"] + (options["dodge_wins_ties"] and case["dodge"] > 0)
    can_hurt = "mace" in case["weapon"] or not options["concussive_only"]
    return "armor_hit" if total >= lowest and can_hurt else "miss"


def strike(case, options, natural, rolled):
    weapon, result = WEAPONS[case["weapon"]], result_of(case, options, natural)
    full = max(0, rolled)
    shared = floor(full * case.get("share", Fraction(weapon.share_percent, 100)))
    glanced = {
        "halved": full // 2,
        "by_share": shared,
        "less_deflection": max(0, full - weapon.deflection),
    }[options["glancing_damage"]]
    taken = {"miss": 0, "armor_hit": shared, "glancing": glanced, "full_hit": full}[result]
    return result, result in ("glancing", "full_hit"), taken, 20 - taken


@settings(max_examples=120)
@given(
    st.fixed_dictionaries(
        {
            "armor": st.sampled_from(list(ARMORS)),
            "weapon": st.sampled_from(list(WEAPONS)),
            "attack_bonus": st.integers(-6, 14),
            "shield": st.booleans(),
            "dodge": st.integers(-2, 4),
        },
        optional={"share": st.fractions(0, 1, max_denominator=10)},
    ),
    st.fixed_dictionaries(
        {
            "rule": st.sampled_from(["armor_hits", "glancing_blows"]),
            "attack_die": st.sampled_from(list(ATTACK_DICE)),
            "ac_raise": st.sampled_from([0, 2]),
            "concussive_only": st.booleans(),
            "dodge_wins_ties": st.booleans(),
            "glancing_damage": st.sampled_from(["halved", "by_share", "less_deflection"]),
        }
    ),
    st.data(),
)
def test_attack(case, options, data):
    weapon, inputs = WEAPONS[case["weapon"]], dict(case)
    rolled = data.draw(st.sampled_from(draw_damage(data, inputs, weapon.dice).totals()))
    attack = procedure(SYSTEM, "attack", **options)
    for natural in set(ATTACK_DICE[options["attack_die"]].totals()):
        outcome = attack.resolve(inputs, rolled={"attack_roll": natural, "damage_roll": rolled})
        actual = tuple(outcome[name] for name in ("result", "hit", "taken", "hp"))
        assert actual == strike(case, options, natural, rolled)
        assert outcome["ac"] == armor_class(case, options)
        assert outcome["result"] == "glancing" or not outcome["free_attack"]


@pytest.mark.parametrize(
    "changed", [{}, {"rule": "glancing_blows", "glancing_damage": "less_deflection"}]
)
@pytest.mark.parametrize("weapon", WEAPONS)
def test_each_weapon_against_each_armor(weapon, changed):
    attack = procedure(SYSTEM, "attack", **changed)
    for armor in ARMORS:
        inputs = {"armor": armor, "weapon": weapon}
        case = inputs | {"attack_bonus": 0, "shield": False, "dodge": 0}
        assert attack.odds(inputs, of=["result", "hit", "taken", "hp"]).joint == chances(
            strike(case, USUAL | changed, natural, rolled)
            for natural, rolled in product(D20, WEAPONS[weapon].dice.totals())
        )


@pytest.mark.parametrize("weapon", WEAPONS)
def test_a_glancing_blow_gives_a_free_attack_at_the_weapons_speed(weapon):
    odds = procedure(SYSTEM, "attack", rule="glancing_blows").odds(
        {"weapon": weapon}, of=["free_attack"], rolled={"attack_roll": 14}
    )
    assert odds["free_attack"][True] == Fraction(WEAPONS[weapon].speed_percent, 100)


@given(st.lists(st.sampled_from(list(WEAPONS)), max_size=5), st.booleans())
def test_speed(weapons, against_spell):
    def race(percentile):
        quick = tuple(percentile <= WEAPONS[name].speed_percent for name in weapons)
        return (quick, 0, True in quick) if against_spell else (quick, sum(quick), False)

    odds = procedure(SYSTEM, "speed").odds(
        {"weapons": weapons, "against_spell": against_spell},
        of=["quick", "extra_attacks", "interrupted"],
    )
    assert odds.joint == chances(map(race, range(1, 101)))


@pytest.mark.parametrize(("weapon", "hp", "most_free"), [("dagger", 3, 10), ("mace", 20, 1)])
def test_flurry_plays_each_free_attack(weapon, hp, most_free):
    options, speed = USUAL | {"rule": "glancing_blows"}, WEAPONS[weapon].speed_percent
    case = {"armor": "leather", "weapon": weapon, "attack_bonus": 1, "shield": False, "dodge": 0}
    throws = list(product(D20, WEAPONS[weapon].dice.totals()))
    going, ended = {hp: Fraction(1)}, Counter()
    for attacks in range(1, most_free + 2):
        before, going = going, Counter()
        for (left, chance), throw in product(before.items(), throws):
            result, _, taken, _ = strike(case, options, *throw)
            may_go_on = result == "glancing" and left > taken and attacks <= most_free
            again = Fraction(speed, 100) * may_go_on
            going[left - taken] += chance * again / len(throws)
            ended[attacks, hp - left + taken] += chance * (1 - again) / len(throws)
    flurry = procedure(SYSTEM, "flurry", rule="glancing_blows")
    odds = flurry.odds(case | {"hp": hp, "most_free": most_free}, of=["attacks", "taken"])
    assert odds.joint == +ended


def test_with_no_glancing_blows_a_flurry_is_one_attack():
    assert procedure(SYSTEM, "flurry").fight().mean == procedure(SYSTEM, "attack").fight().mean


@pytest.mark.parametrize(
    ("house_rule", "warnings"),
    [
        ("change procedure attack:\n  track dents = 0\n  step d after wound: dents += 1\n", 1),
        ("remove armor chain_mail\nchange procedure attack:\n  change input armor = leather\n", 1),
        ("procedure flurry:\n  output blows = 2\n", 0),
    ],
)
def test_a_house_rule_that_knows_nothing_of_flurry_still_loads(house_rule, warnings):
    rules = rulelang.loads(f'extends "{SYSTEM}"\n{house_rule}')
    assert [each.code for each in rules.warnings] == ["procedure-left-out"] * warnings
    assert ("flurry" in rules) == (not warnings)
