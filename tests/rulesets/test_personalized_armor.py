"""The personalized-armor ruleset against the same system in plain Python."""

from fractions import Fraction
from itertools import product

import pytest
from armor_systems import COMMON_WEAPONS, D20, chances, draw_damage, lands, naturals, procedure
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import rulelang

SYSTEM = "personalized-armor"
WEIGHTS = {"unarmored": 0, "leather": 2, "chain_mail": 4, "plate_mail": 6}

options = st.fixed_dictionaries(
    {
        "dex_rule": st.sampled_from(["scaled", "full_in_medium", "always_full", "no_categories"]),
        "free_bonus": st.sampled_from(["anyone", "unarmored_only"]),
    }
)


@st.composite
def characters(draw):
    strength = draw(st.integers(3, 24))
    # Twelfths of Strength land exactly on every boundary.
    twelfths = st.integers(0, 7).map(lambda n: Fraction(n * strength, 12))
    return draw(
        st.fixed_dictionaries(
            {
                "strength": st.just(strength),
                "dex_bonus": st.integers(-4, 5),
                "armor": st.sampled_from(list(WEIGHTS)),
                "gear": twelfths | st.integers(0, 20),
            },
            optional={"weight": twelfths | st.integers(0, 9)},
        )
    )


def loadout(character, dex_rule="scaled", free_bonus="anyone"):
    """The expected outputs, or None if the armor is too heavy to wear."""
    strength, dexterity = character["strength"], character["dex_bonus"]
    weight = character.get("weight", WEIGHTS[character["armor"]])
    if 2 * weight >= strength and dex_rule != "no_categories":
        return None
    category = (weight > 0) + (4 * weight >= strength) + (3 * weight >= strength)
    load = weight + character["gear"]
    burden = (3 * load >= strength) + (2 * load >= strength) + (load > strength)
    if dexterity > 0 and category == 2 and dex_rule == "scaled":
        dexterity *= Fraction(2, 3)
    if dexterity > 0 and category == 3 and dex_rule in ("scaled", "full_in_medium"):
        dexterity *= Fraction(1, 2)
    return {
        "category": ["unarmored", "light", "medium", "heavy"][category],
        "encumbrance": ["none", "light", "medium", "heavy"][burden],
        "ac": 10 + weight + dexterity + (burden == 0 and (free_bonus == "anyone" or weight == 0)),
        "spells_hindered": burden >= 1,
        "sneaking_hindered": burden >= 2,
        "slowed": burden == 3,
    }


@settings(max_examples=600)
@given(characters(), options)
def test_loadout(character, options):
    expected = loadout(character, **options)
    if expected:
        assert dict(procedure(SYSTEM, "loadout", **options).resolve(character)) == expected
    else:
        with pytest.raises(rulelang.RefusedError, match="less than half"):
            procedure(SYSTEM, "loadout", **options).resolve(character)


def test_an_attack_refuses_armor_that_is_too_heavy():
    with pytest.raises(rulelang.RefusedError, match="less than half"):
        procedure(SYSTEM, "attack").resolve({"weight": 8})


@settings(max_examples=400)
@given(
    characters(),
    options,
    st.booleans(),
    st.sampled_from(list(COMMON_WEAPONS)),
    naturals,
    st.integers(-5, 15),
    st.data(),
)
def test_attack(character, options, criticals, weapon, natural, bonus, data):
    worn = loadout(character, **options)
    assume(worn)
    inputs = character | {"weapon": weapon, "attack_bonus": bonus}
    rolled = data.draw(st.sampled_from(draw_damage(data, inputs, COMMON_WEAPONS[weapon]).totals()))

    outcome = procedure(SYSTEM, "attack", criticals=criticals, **options).resolve(
        inputs, rolled={"attack_roll": natural, "damage_roll": rolled}
    )

    hit = lands(natural, bonus, worn["ac"])
    critical = hit and criticals and natural + bonus - worn["ac"] >= 10
    taken = max(0, rolled) * (hit + critical)
    assert dict(outcome) == {
        "ac": worn["ac"],
        "hit": hit,
        "critical": critical,
        "taken": taken,
        "hp": 20 - taken,
    }


@pytest.mark.parametrize(("armor", "weapon"), list(product(WEIGHTS, COMMON_WEAPONS)))
def test_each_weapon_against_each_armor(armor, weapon):
    ac = loadout({"strength": 15, "dex_bonus": 0, "armor": armor, "gear": 0})["ac"]
    odds = procedure(SYSTEM, "attack").odds({"armor": armor, "weapon": weapon}, of=["taken"])
    assert dict(odds["taken"]) == chances(
        rolled * lands(natural, 0, ac)
        for natural, rolled in product(D20, COMMON_WEAPONS[weapon].totals())
    )
