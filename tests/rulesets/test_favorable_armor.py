"""The favorable-armor ruleset against the same system in plain Python."""

from itertools import product

import pytest
from armor_systems import D20, Dice, chances, draw_damage, lands, mean_rounds, naturals, procedure
from hypothesis import given, settings
from hypothesis import strategies as st

SYSTEM = "favorable-armor"
ARMORS = {
    "unarmored": (0, set()),
    "leather": (1, {"impact"}),
    "hide": (1, {"slashing"}),
    "brigandine": (1, {"missile"}),
    "chain_mail": (2, {"slashing"}),
    "plate_mail": (3, {"slashing", "piercing", "missile"}),
}
WEAPONS = {
    name: kind
    for kind, names in {
        "piercing": "dagger spear",
        "slashing": "long_sword throwing_axe two_handed_sword",
        "impact": "mace",
        "missile": "short_bow long_bow crossbow javelin dart",
    }.items()
    for name in names.split()
}
D6 = range(1, 7)


def usual_dice(weapon):
    return Dice(2 if weapon == "two_handed_sword" else 1, 6)


def harm(armor, weapon, natural, rolled, extra, bonus=0, use_wounds=True, halving="down"):
    """Damage to hit points, to Wounds and as subdual."""
    if not lands(natural, bonus):
        return 0, 0, 0
    armor_class, favorable = ARMORS[armor]
    ordinary, wounds, subdual = max(0, rolled), extra if natural == 20 else 0, 0
    if not use_wounds:
        ordinary, wounds = ordinary + wounds, 0
    if WEAPONS[weapon] in favorable:
        ordinary, wounds = ((amount + (halving == "up")) // 2 for amount in (ordinary, wounds))
    for _ in range(armor_class):
        if wounds:
            wounds, subdual = wounds - 1, subdual + 1
        elif ordinary:
            ordinary -= 1
    return ordinary, wounds, subdual


@settings(max_examples=500)
@given(
    st.sampled_from(list(ARMORS)),
    st.sampled_from(list(WEAPONS)),
    st.just(20) | naturals,
    st.integers(-12, 12),
    st.sampled_from(D6),
    st.booleans(),
    st.sampled_from(["down", "up"]),
    st.data(),
)
def test_attack(armor, weapon, natural, bonus, extra, use_wounds, halving, data):
    inputs = {"armor": armor, "weapon": weapon, "attack_bonus": bonus}
    inputs |= {"hp": 15, "wounds": 2, "subdual": 1}
    rolled = data.draw(st.sampled_from(draw_damage(data, inputs, usual_dice(weapon)).totals()))

    outcome = procedure(SYSTEM, "attack", use_wounds=use_wounds, halving=halving).resolve(
        inputs, rolled={"attack_roll": natural, "damage_roll": rolled, "critical_roll": extra}
    )

    lost, wounds, subdual = harm(armor, weapon, natural, rolled, extra, bonus, use_wounds, halving)
    assert dict(outcome) == {
        "hit": lands(natural, bonus),
        "critical": natural == 20,
        "hp_damage": lost,
        "wound_damage": wounds,
        "subdual_damage": subdual,
        "taken": lost + wounds + subdual,
        "initiative": -ARMORS[armor][0],
        "hp": 15 - lost,
        "wounds": 2 + wounds,
        "subdual": 1 + subdual,
    }


def all_blows(armor, weapon):
    return [harm(armor, weapon, *dice) for dice in product(D20, usual_dice(weapon).totals(), D6)]


@pytest.mark.parametrize("weapon", WEAPONS)
def test_each_weapon_against_each_armor(weapon):
    of = ["hp_damage", "wound_damage", "subdual_damage"]
    for armor in ARMORS:
        odds = procedure(SYSTEM, "attack").odds({"armor": armor, "weapon": weapon}, of=of)
        assert odds.joint == chances(all_blows(armor, weapon))


@pytest.mark.parametrize("max_wounds", [None, 0, 3])
def test_a_fight_ends_when_wounds_and_subdual_pass_the_maximum(max_wounds):
    inputs = {"weapon": "mace", "hp": 8} | (
        {} if max_wounds is None else {"max_wounds": max_wounds}
    )
    most, blows = inputs.get("max_wounds", 10), all_blows("chain_mail", "mace")
    expected = mean_rounds(
        (8, 0),
        lambda state: [(state[0] - lost, state[1] + sum(rest)) for lost, *rest in blows],
        lambda state: state[0] <= 0 or state[1] > most,
    )
    assert procedure(SYSTEM, "attack").fight(inputs).mean == expected
