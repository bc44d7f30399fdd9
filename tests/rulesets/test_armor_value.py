"""The armor-value ruleset against the same system in plain Python."""

from fractions import Fraction
from itertools import product
from math import ceil

import pytest
from armor_systems import D20, Dice, chances, draw_damage, lands, mean_rounds, naturals, procedure
from hypothesis import given, settings
from hypothesis import strategies as st

import rulelang

SYSTEM = "armor-value"
ARMOR_CLASS = {
    name: ac
    for ac, names in {
        10: "unarmored",
        8: "padded leather cord",
        7: "studded_leather ring_mail",
        6: "brigandine scale_mail hide",
        5: "chain_mail",
        4: "improved_mail splint_mail banded_mail bronze_plate",
        3: "plate_mail",
        2: "field_plate",
        1: "full_plate",
    }.items()
    for name in names.split()
}
AGAINST_PIERCING = {"field_plate": 1, "full_plate": 2} | dict.fromkeys(
    ["padded", "leather", "cord", "ring_mail", "scale_mail", "hide"], -1
)
MAIL = {
    "as_worked": {"slashing": 0, "piercing": -2, "blunt": -2},
    "as_listed": {"slashing": 1, "piercing": -1, "blunt": -1},
}
HANDBOOK = {"brigandine": 2, "scale_mail": 2, "hide": 3, "bronze_plate": 3, "field_plate": 3}
WEAPONS = {
    "dagger": (Dice(1, 4), "piercing", "one"),
    "short_sword": (Dice(1, 6), "piercing", "one"),
    "long_sword": (Dice(1, 8), "slashing", "one"),
    "battle_axe": (Dice(1, 8), "slashing", "one"),
    "bastard_sword": (Dice(1, 8), "slashing", "either"),
    "two_handed_sword": (Dice(1, 10), "slashing", "two"),
    "halberd": (Dice(1, 10), "slashing", "two"),
    "mace": (Dice(1, 6), "blunt", "one"),
    "warhammer": (Dice(1, 4, 1), "blunt", "one"),
    "quarterstaff": (Dice(1, 6), "blunt", "two"),
    "pick": (Dice(1, 6, 1), "piercing", "one ap"),
    "spear": (Dice(1, 6), "piercing", "either charge"),
    "pike": (Dice(1, 6), "piercing", "two charge"),
    "lance": (Dice(1, 8, 1), "piercing", "one charge"),
    "short_bow": (Dice(1, 6), "piercing", ""),
    "long_bow": (Dice(1, 8, 1), "piercing", ""),
    "short_bow_bodkin": (Dice(1, 6), "piercing", "ap"),
    "long_bow_bodkin": (Dice(1, 6, 1), "piercing", "ap"),
    "heavy_crossbow": (Dice(1, 8, 1), "piercing", "ap"),
    "claw": (Dice(1, 4), "slashing", ""),
    "grab": (Dice(1, 6), "slashing", "seize"),
    "bite": (Dice(1, 8), "piercing", "seize"),
    "constriction": (Dice(2, 4), "crush", ""),
}
SIZES = ["tiny", "small", "medium", "large", "huge", "gargantuan"]
# One ladder of sizes: the six named ones, then three steps beyond gargantuan.
SIZE_BONUS = [0, 0, 0, 1, 2, 4, 6, 8, 10]
MEDIUM, GARGANTUAN = 2, 5
USUAL = {"mail_values": "as_worked", "penalties": "quick_rule"}
PLAIN = {
    "attack_bonus": 0,
    "plus": 0,
    "natural_av": 0,
    "proficient": False,
    "ac_bonus": 0,
    "two_hands": False,
    "charge": False,
    "aim": "body",
    "critical": 1,
}

armors = st.sampled_from(list(ARMOR_CLASS))
rungs = st.just(MEDIUM) | st.integers(0, len(SIZE_BONUS) - 1)
options = st.fixed_dictionaries(
    {
        "mail_values": st.sampled_from(list(MAIL)),
        "penalties": st.sampled_from(["quick_rule", "fighters_handbook"]),
    }
)


def penalty(armor, plus, proficient, penalties):
    points = ceil((10 - ARMOR_CLASS[armor]) / 2) - 1 - (armor in ("field_plate", "full_plate"))
    if penalties == "fighters_handbook":
        points = HANDBOOK.get(armor, points)
    return max(0, points - proficient - (plus > 0))


def needed(case, options):
    hindrance = penalty(case["armor"], case["plus"], case["proficient"], options["penalties"])
    aiming = {"body": 0, "head": 8, "weak_spot": 4, "exposed": 4}[case["aim"]]
    return 10 - hindrance + case["ac_bonus"] + aiming


def harm(case, options, rolled, attacker=MEDIUM, defender=MEDIUM, toughness=0):
    """Blocked, stun and real damage, found by lining up the points of armor one by one."""
    _, kind, traits = WEAPONS[case["weapon"]]
    traits, armor = traits.split(), case["armor"]
    if "seize" in traits and attacker - defender >= 2:
        kind = "crush"
    av = 10 - ARMOR_CLASS[armor] + case["plus"] + case["natural_av"]
    if armor in ("chain_mail", "improved_mail"):
        av += MAIL[options["mail_values"]].get(kind, 0)
    elif kind == "piercing":
        av += AGAINST_PIERCING.get(armor, 0)
    av = max(av, 0)
    av = {"exposed": 0, "weak_spot": av // 2}.get(case["aim"], av)
    if "ap" in traits or case["charge"]:
        av, toughness = av // 2, toughness // 2
    elif kind == "crush":
        av //= 2

    points = ["stun" if kind == "blunt" and n >= av // 2 else "blocked" for n in range(av)]
    both_hands = "two" in traits or ("either" in traits and case["two_hands"])
    for _ in range(both_hands + SIZE_BONUS[attacker] + 2 * (case["aim"] == "head")):
        if "blocked" in points:
            points[points.index("blocked")] = "stun"
    restored = min(toughness, points.count("stun"))
    for _ in range(restored):
        points[points.index("stun")] = "blocked"
    points = sorted(points + ["stun"] * (toughness - restored))

    damage = max(0, rolled + (case["two_hands"] and bool({"one", "either"} & set(traits))))
    met = points[:damage]
    real = (damage - len(met)) * (case["critical"] + case["charge"])
    return met.count("blocked"), met.count("stun"), real


def suffer(state, stun, real, toughness):
    hp, standing, total = state
    for point in range(total + 1, total + stun + 1):
        if point % (4 + toughness) == 0:
            hp -= 1
        else:
            standing += 1
    return hp - real, standing, total + stun


def sized(side, rung):
    steps = max(0, rung - GARGANTUAN)
    return {f"{side}_size": SIZES[rung - steps], f"{side}_steps": steps}


@st.composite
def cases(draw):
    weapon = draw(st.sampled_from(list(WEAPONS)))
    return {
        "armor": draw(armors),
        "weapon": weapon,
        "attack_bonus": draw(st.integers(-3, 14)),
        "plus": draw(st.integers(-3, 4)),
        "natural_av": draw(st.integers(0, 4)),
        "proficient": draw(st.booleans()),
        "ac_bonus": draw(st.integers(-2, 4)),
        "two_hands": draw(st.booleans()),
        "charge": "charge" in WEAPONS[weapon][2] and draw(st.booleans()),
        "aim": draw(st.sampled_from(["body", "head", "weak_spot", "exposed"])),
        "critical": draw(st.integers(1, 3)),
    }


@settings(max_examples=600)
@given(cases(), options, rungs, rungs, st.none() | st.integers(0, 7), naturals, st.data())
def test_attack(case, options, attacker, defender, toughness, natural, data):
    state = data.draw(st.tuples(st.integers(1, 30), st.integers(0, 9), st.integers(0, 20)))
    tracks = ("hp", "standing_stun", "stun_total")
    inputs = case | sized("attacker", attacker) | sized("defender", defender)
    inputs |= zip(tracks, state, strict=True)
    if toughness is None:
        toughness = SIZE_BONUS[defender]
    else:
        inputs["toughness"] = toughness
    rolled = data.draw(
        st.sampled_from(draw_damage(data, inputs, WEAPONS[case["weapon"]][0]).totals())
    )

    outcome = procedure(SYSTEM, "attack", **options).resolve(
        inputs, rolled={"attack_roll": natural, "damage_roll": rolled}
    )

    hit = lands(natural, case["attack_bonus"], needed(case, options))
    blocked, stun, real = (
        harm(case, options, rolled, attacker, defender, toughness) if hit else (0, 0, 0)
    )
    assert dict(outcome) == {
        "hit": hit,
        "blocked": blocked,
        "stun": stun,
        "real": real,
        "taken": stun + real,
        "knockdown_bonus": 2 if hit and case["aim"] == "head" else 0,
        "critical_counted": case["critical"] > 1 and real > 0,
    } | dict(zip(tracks, suffer(state, stun, real, toughness), strict=True))


@pytest.mark.parametrize("mail_values", MAIL)
@pytest.mark.parametrize("weapon", WEAPONS)
def test_each_weapon_against_each_armor(weapon, mail_values):
    options = USUAL | {"mail_values": mail_values}
    attack = procedure(SYSTEM, "attack", **options)
    for armor in ARMOR_CLASS:
        inputs = {"armor": armor, "weapon": weapon}
        case = PLAIN | inputs
        assert attack.odds(inputs, of=["blocked", "stun", "real"]).joint == chances(
            harm(case, options, rolled) if lands(natural, 0, needed(case, options)) else (0, 0, 0)
            for natural, rolled in product(D20, WEAPONS[weapon][0].totals())
        )


@pytest.mark.parametrize("weapon", ["grab", "bite", "claw"])
def test_only_a_much_bigger_grab_or_bite_crushes(weapon):
    attack = procedure(SYSTEM, "attack", **USUAL)
    case = PLAIN | {"armor": "full_plate", "weapon": weapon, "natural_av": 9}
    for attacker, defender in product(range(len(SIZE_BONUS)), repeat=2):
        inputs = case | sized("attacker", attacker) | sized("defender", defender)
        outcome = attack.resolve(inputs | {"damage": 40}, rolled={"attack_roll": 20})
        expected = harm(case, USUAL, 40, attacker, defender, SIZE_BONUS[defender])
        assert (outcome["blocked"], outcome["stun"], outcome["real"]) == expected


@pytest.mark.parametrize("weapon", [name for name in WEAPONS if "charge" not in WEAPONS[name][2]])
def test_other_weapons_cannot_charge(weapon):
    with pytest.raises(rulelang.RefusedError, match="can't be used in a charge"):
        procedure(SYSTEM, "attack").resolve({"weapon": weapon, "charge": True})


@pytest.mark.parametrize("side", ["attacker", "defender"])
def test_steps_are_only_for_the_gargantuan(side):
    with pytest.raises(rulelang.RefusedError, match="Steps need gargantuan size"):
        procedure(SYSTEM, "attack").resolve({f"{side}_size": "huge", f"{side}_steps": 1})


@pytest.mark.parametrize(("armor", "toughness"), [("leather", 0), ("plate_mail", 1)])
def test_a_fight_ends_when_standing_stun_reaches_hit_points(armor, toughness):
    case = PLAIN | {"armor": armor, "weapon": "mace"}
    blows = [
        harm(case, USUAL, rolled, toughness=toughness)[1:]
        if lands(natural, 0, needed(case, USUAL))
        else (0, 0)
        for natural, rolled in product(D20, range(1, 7))
    ]
    expected = mean_rounds(
        (9, 0, 0),
        lambda state: [suffer(state, stun, real, toughness) for stun, real in blows],
        lambda state: state[1] >= state[0],
    )
    fight = procedure(SYSTEM, "attack").fight(case | {"hp": 9, "toughness": toughness})
    assert fight.mean == expected


@settings(max_examples=200)
@given(
    armors,
    st.integers(-3, 4),
    st.integers(0, 4),
    st.integers(0, 5),
    st.builds(Dice, st.integers(0, 1), st.just(6), st.integers(-3, 25)),
    st.integers(1, 3),
    st.booleans(),
    st.sampled_from(["none", "made", "failed"]),
)
def test_spell(armor, plus, natural_av, toughness, dice, missiles, ignores_armor, save):
    av = 0 if ignores_armor else max(0, 10 - ARMOR_CLASS[armor] + plus + natural_av)

    def one_missile(damage):
        absorbed = min(damage, av)
        converted = min(toughness, damage - absorbed)
        rest = damage - absorbed - converted
        if save == "made":
            return ceil(rest / 2), converted
        return rest, max(ceil(absorbed / 2) - toughness, converted)

    each = [one_missile(max(0, total)) for total in dice.totals()]
    inputs = {"armor": armor, "plus": plus, "natural_av": natural_av, "toughness": toughness}
    inputs |= {"damage": str(dice), "missiles": missiles}
    inputs |= {"ignores_armor": ignores_armor, "save": save}
    assert procedure(SYSTEM, "spell").odds(inputs, of=["real", "stun"]).joint == chances(
        tuple(map(sum, zip(*volley, strict=True))) for volley in product(each, repeat=missiles)
    )


@pytest.mark.parametrize("penalties", ["quick_rule", "fighters_handbook"])
def test_wearing(penalties):
    wearing = procedure(SYSTEM, "wearing", penalties=penalties)
    for armor, plus, proficient in product(ARMOR_CLASS, [-1, 0, 1, 3], [False, True]):
        points = penalty(armor, plus, proficient, penalties)
        outcome = wearing.resolve({"armor": armor, "plus": plus, "proficient": proficient})
        assert dict(outcome) == {
            "penalty": points,
            "ac": 10 + points,
            "dexterity_checks": -points,
            "initiative_penalty": points,
        }


@settings(max_examples=300)
@given(
    st.integers(-10, 10),
    st.sampled_from(SIZES),
    st.sampled_from([0, 25, 49, 50, 74, 75, 100, 124]),
    st.sampled_from(["biped", "quadruped"]),
    st.integers(0, 40),
    st.integers(-3, 9),
)
def test_creature(ac, size, length, legs, move, strength_to_hit):
    rung = SIZES.index(size)
    if rung == GARGANTUAN:
        rung += len(range(50, length + 1, 25))
    fast = range(15, move + 1, 3) if legs == "biped" else range(24, move + 1, 6)
    dodge = min(max(0, MEDIUM - rung) + len(fast), 10 - ac)
    inputs = {"ac": ac, "size": size, "length": length, "legs": legs, "move": move}
    outcome = procedure(SYSTEM, "creature").resolve(inputs | {"strength_to_hit": strength_to_hit})
    assert dict(outcome) == {
        "dodge": dodge,
        "av": 10 - ac - dodge,
        "base_ac": 10 - dodge,
        "toughness": max(SIZE_BONUS[rung], strength_to_hit // 2),
        "reduction": SIZE_BONUS[rung],
    }


@given(st.integers(0, 8), st.booleans(), st.integers(1, 20))
def test_recover(stun, resting, save_needed):
    inputs = {"standing_stun": stun, "resting": resting, "save_needed": save_needed}
    rounds_a_point = 1 if resting else Fraction(20, 21 - save_needed)
    assert procedure(SYSTEM, "recover").fight(inputs).mean == stun * rounds_a_point


def test_a_short_house_rule_adds_mithral_and_makes_maces_pierce():
    rules = rulelang.loads(
        'extends "armor-value"\n'
        "armor Mithral like Chain Mail:\n"
        "  ac = 2\n"
        "change weapon Mace:\n"
        "  type = piercing\n"
    )
    outcome = rules["attack"].resolve(
        {"armor": "mithral", "weapon": "mace", "damage": 10}, rolled={"attack_roll": 15}
    )
    # AV 8, less mail's 2 against piercing, and none of it is cushion.
    assert (outcome["blocked"], outcome["stun"], outcome["real"]) == (6, 0, 4)
