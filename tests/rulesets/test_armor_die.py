"""The armor-die ruleset against the same system in plain Python."""

from itertools import product

import pytest
from armor_systems import (
    COMMON_WEAPONS,
    D20,
    Dice,
    chances,
    draw_damage,
    lands,
    mean_rounds,
    naturals,
    procedure,
)
from hypothesis import given, settings
from hypothesis import strategies as st

import rulelang

SYSTEM = "armor-die"
CLASSES = {
    "unarmored": None,
    "leather": 6,
    "hide": 6,
    "chain_mail": 5,
    "scale_mail": 5,
    "lamellar": 4,
    "plate_mail": 3,
}
WEAPONS = dict.fromkeys(COMMON_WEAPONS, Dice(1, 6)) | {"two_handed_sword": Dice(2, 6)}
D6 = range(1, 7)


def with_bonus(throw, bonus):
    highest, *others = throw or [0]
    return [highest + bonus, *others]


def defend(inputs, dice, armor_roll, armor_rule="armor_die", over_six="whole_hit"):
    """What is prevented, spent and taken on a hit."""
    armor_class, total = CLASSES[inputs["armor"]], max(0, sum(dice))
    rating = inputs.get("rating", 8 - armor_class if armor_class else 0)
    spent, taken = 0, total
    if armor_rule == "flat":
        taken = max(0, total - rating)
    elif armor_rule == "threshold":
        taken = min(total, sum(die for die in dice if die >= rating))
    elif armor_class:
        if_saved = {
            "whole_hit": total if total > 6 else 0,
            "excess": max(0, total - 6),
            "each_die": min(total, sum(die for die in dice if die > 6)),
        }[over_six]
        price = max(0, armor_class - armor_roll)
        budget = min(inputs.get("spend_up_to", 0), total - if_saved - 1, inputs.get("hp", 20) - 1)
        if price == 0 or price <= budget:
            spent, taken = price, if_saved
    return total - taken, spent, taken


@settings(max_examples=800)
@given(
    st.fixed_dictionaries(
        {
            "armor": st.sampled_from(list(CLASSES)),
            "weapon": st.sampled_from(list(WEAPONS)),
            "attack_bonus": st.integers(-3, 9),
            "spend_up_to": st.integers(0, 5),
            "hp": st.integers(1, 8),
        },
        optional={"rating": st.integers(0, 8)},
    ),
    st.fixed_dictionaries(
        {
            "armor_rule": st.just("armor_die") | st.sampled_from(["threshold", "flat"]),
            "over_six": st.sampled_from(["whole_hit", "excess", "each_die"]),
        }
    ),
    naturals,
    st.sampled_from(D6),
    st.data(),
)
def test_attack(inputs, options, natural, armor_roll, data):
    dice = draw_damage(data, inputs, WEAPONS[inputs["weapon"]])
    throw = data.draw(st.sampled_from(dice.throws()))

    outcome = procedure(SYSTEM, "attack", **options).resolve(
        inputs, rolled={"attack_roll": natural, "damage_rolls": throw, "armor_roll": armor_roll}
    )

    hit = lands(natural, inputs["attack_bonus"])
    prevented, spent, taken = (
        defend(inputs, with_bonus(throw, dice.bonus), armor_roll, **options) if hit else (0, 0, 0)
    )
    assert dict(outcome) == {
        "hit": hit,
        "prevented": prevented,
        "spent": spent,
        "taken": taken,
        "hp": inputs["hp"] - spent - taken,
    }


@pytest.mark.parametrize("spending", [{}, {"spend_up_to": 2}, {"spend_up_to": 5, "hp": 3}])
@pytest.mark.parametrize("weapon", WEAPONS)
def test_each_weapon_against_each_armor(weapon, spending):
    for armor in CLASSES:
        inputs = {"armor": armor, "weapon": weapon} | spending
        odds = procedure(SYSTEM, "attack").odds(inputs, of=["prevented", "spent", "taken"])
        assert odds.joint == chances(
            defend(inputs, throw, armor_roll) if lands(natural, 0) else (0, 0, 0)
            for natural, throw, armor_roll in product(D20, WEAPONS[weapon].throws(), D6)
        )


@given(st.sampled_from([6, 20]), st.integers(0, 8), st.integers(1, 8))
def test_push(sides, spend, hp):
    push = procedure(SYSTEM, "push")
    inputs = {"base_die": f"d{sides}", "spend": spend, "hp": hp}
    if spend > hp:
        with pytest.raises(rulelang.RefusedError, match="more hit points than you have"):
            push.resolve(inputs)
    else:
        assert push.odds(inputs, of=["total", "hp"]).joint == chances(
            (face + 1 + spend, hp - spend) for face in range(sides)
        )


def left_standing(held, dice, assign, threshold=0):
    loads = [0] * len(held)
    for die, position in zip(dice, assign, strict=True):
        if die >= threshold:
            loads[position - 1] += die
    return tuple(hit_die for hit_die, load in zip(held, loads, strict=True) if load < hit_die)


def best_play(held, dice, threshold=0):
    """Tries every assignment."""
    for assign in product(range(1, len(held) + 1), repeat=len(dice)):
        if len(left_standing(held, dice, assign, threshold)) == len(held):
            return tuple(held)
    return tuple(held[:-1])


def throws(count):
    faces = st.lists(st.integers(1, 3) | st.sampled_from(D6), min_size=count, max_size=count)
    return faces.map(lambda throw: sorted(throw, reverse=True))


@settings(max_examples=600)
@given(
    st.lists(st.sampled_from(D6), max_size=4),
    st.integers(0, 3),
    st.integers(0, 3),
    st.builds(Dice, st.integers(0, 5), st.just(6), st.sampled_from([0, 0, 0, 1, 3, -1])),
    st.sampled_from([0, 0, 2, 3, 5]),
    st.data(),
)
def test_hit_dice(held, reserve, fresh, dice, threshold, data):
    new, throw = data.draw(throws(min(fresh, reserve))), data.draw(throws(dice.count))
    inputs = {"held": held, "reserve": reserve, "fresh": fresh}
    inputs |= {"damage": str(dice), "threshold": threshold}
    in_hand, blows = sorted(held + new, reverse=True)[:3], with_bonus(throw, dice.bonus)
    if in_hand and data.draw(st.booleans(), label="assigns"):
        inputs["assign"] = [data.draw(st.integers(1, len(in_hand))) for _ in blows]
        standing = left_standing(in_hand, blows, inputs["assign"], threshold)
    else:
        standing = best_play(in_hand, blows, threshold)

    outcome = procedure(SYSTEM, "hit_dice").resolve(
        inputs, rolled={"fresh_rolls": new, "damage_rolls": throw}
    )

    assert dict(outcome) == {
        "held": standing,
        "reserve": reserve - len(new),
        "defeated": len(in_hand) - len(standing),
    }


def test_best_play_copes_with_many_small_dice():
    hit_dice = procedure(SYSTEM, "hit_dice")
    # Three sixes can bear five points each, and no more.
    for count, defeated in [(15, 0), (16, 1)]:
        inputs = {"held": [6, 6, 6], "damage": f"{count}d6"}
        outcome = hit_dice.resolve(inputs, rolled={"damage_rolls": [1] * count})
        assert outcome["defeated"] == defeated


@pytest.mark.parametrize(
    ("assign", "message"),
    [
        ([1], "one position for each"),
        ([1, 2, 3], "one position for each"),
        ([1, 4], "No hit die is held there"),
        ([0, 1], "No hit die is held there"),
    ],
)
def test_a_missing_position_is_refused(assign, message):
    with pytest.raises(rulelang.RefusedError, match=message):
        procedure(SYSTEM, "hit_dice").resolve({"damage": "2d6", "assign": assign})


def test_a_fight_lasts_until_no_hit_die_is_held_or_in_reserve():
    def next_states(state):
        held, reserve = state
        return [
            (best_play(sorted([*held, *new], reverse=True)[:3], throw), reserve - len(new))
            for new, throw in product(Dice(min(1, reserve), 6).throws(), Dice(2, 6).throws())
        ]

    expected = mean_rounds(((4,), 3), next_states, lambda state: state == ((), 0))
    fight = procedure(SYSTEM, "hit_dice").fight({"held": [4], "reserve": 3, "damage": "2d6"})
    assert fight.mean == expected
