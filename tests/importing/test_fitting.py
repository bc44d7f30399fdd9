"""`--into`"""

from fractions import Fraction
from pathlib import Path

import pytest
from imported import imported, refusal

import rulelang

ARMS = """\
choice edge: slashing, piercing, blunt

kind weapon:
  damage: dice
  type: edge
  reach: whole to 3 = 1

weapon dagger:
  damage = d4
  type = piercing
  reach = 0
"""
BATTLE = f"""\
{ARMS}
procedure attack:
  attacker input damage: dice = 0
  attacker input weapon = dagger
  defender input ac = 0
  input dark = no
  track hp = 4
  until hp <= 0

  step blow:
    hp -= max(0, roll(damage) + weapon.reach - ac) when not dark

kind fighter for attack

fighter hero:
  damage = 10
"""


def test_columns_are_fitted_by_name_by_synonym_and_by_their_words():
    found = imported("Weapon,Dmg,Cost\nMaul,2d6 bludgeoning,10 gp\nDagger,1d6 P,2 gp", into=ARMS)
    assert found.entries("weapon") == {
        "dagger": {"damage": "d6", "type": "piercing", "reach": 0, "cost": 2},
        "Maul": {"damage": "2d6", "type": "blunt", "reach": 1, "cost": 10},
    }
    assert "`bludgeoning` for `blunt`" in found.guesses and "already have `Dagger`" in found.guesses


def test_a_new_word_joins_its_choice():
    found = imported("Name,Damage,Type\nTorch,1,Fire", into=ARMS)
    assert found.entries("weapon")["Torch"]["type"] == "fire" and "gains `fire`" in found.guesses


def test_another_games_types_of_damage_join_the_choice():
    found = imported("Name,Damage\nLaser,1d10 E\nShell,2d10 X", into=ARMS)
    assert found.columns("weapon")["type"] == ["piercing", "e", "x"]


def test_a_likeness_that_is_only_chance_fills_nothing():
    found = imported("Name,Damage,Type\nPin,1,Pierce\nPie,1,Pier", into=ARMS)
    assert found.columns("weapon")["type"] == ["piercing", "piercing", "pier"]
    rules = "kind foe:\n  attack_bonus = 1\n"
    assert imported("Name,Attack\nImp,1d6", into=rules).entries("foe") == {
        "Imp": {"attack_bonus": 1, "attack": "d6"}
    }


def test_a_field_with_no_column_needs_one_named():
    table = "Name,Hurt,Type\nAxe,1d8,S"
    assert "--column HEADING=damage" in refusal(table, into=ARMS).hint
    assert imported(table, into=ARMS, rename={"Hurt": "damage"}).value("axe.damage") == "d8"


@pytest.mark.parametrize(
    ("row", "code"), [("Net,special,S,1", "wrong-type"), ("Pike,1d8,P,4", "out-of-bounds")]
)
def test_a_cell_that_does_not_fit_is_shown_in_the_source(row, code):
    found = refusal(f"Name,Damage,Type,Reach\nAxe,1d8,S,1\n{row}", into=ARMS)
    assert (found.code, found.file, found.line) == (code, "table", 3)


def test_an_entry_that_the_rules_lack_is_named():
    found = refusal("Name,Weapon\nImp,Dagger\nOgre,Dager", into=BATTLE, kind="fighter")
    assert (found.code, found.line) == ("unknown-name", 3) and "`dagger`" in found.hint


def test_the_kind_must_exist():
    assert "`weapon`" in refusal("Name,Damage\nAxe,1", into=ARMS, kind="wepon").hint


def test_a_bestiary_fights_at_once():
    table = (Path(__file__).parent / "tables" / "beasts.csv").read_bytes()
    found = imported(table, into=BATTLE, kind="fighter")
    battle = "battle bout:\n  side fens: mud_imp\n  side town: hero\n"
    fight = rulelang.loads(found.text + battle, resolver=found.resolver)["bout"].fight()
    # The imp has 2d8 + 1 hit points and loses 3 a blow, so the hero needs one, two or three
    # blows in 1, 9 and 18 ways of 64. The hero wins if that many d6 come to less than 4.
    hero = (1 * Fraction(3, 6) + 9 * Fraction(3, 36) + 18 * Fraction(1, 216)) / 64
    assert fight.endings["town"] == hero


def column(text, key):
    rows = [line.split("|") for line in text.split("\n\n")[-1].splitlines()[1:]]
    at = [cell.strip() for cell in rows[0]].index(key)
    return [row[at].strip() for row in rows[1:]]


@pytest.mark.parametrize(
    ("heading", "cells", "rolls"),
    [
        ("HD", "1;3**;2+1;1-1;½", "d8;3d8;2d8 + 1;d8 - 1;d4"),
        ("HD", "2;5-12;1 hp;4", "2d8;;1;4d8"),
        ("HD (d6)", "2;1+3", "2d6;d6 + 3"),
        ("Hit Dice", "2d10+2 (13 hp);1d4", "2d10 + 2;d4"),
        ("HP", "7 (2d6);11 (2d8+2)", "7;11"),
    ],
)
def test_hit_dice_are_rolled_for_hit_points(heading, cells, rolls):
    rows = [f"Beast {n},{cell}" for n, cell in enumerate(cells.split(";"))]
    found = imported("\n".join([f"Name,{heading}", *rows]), into=BATTLE, kind="fighter")
    assert column(found.text, "hp") == rolls.split(";")


@pytest.mark.parametrize("kind", [None, "beast"])
def test_rules_with_no_kind_of_combatant_gain_one(kind):
    rules = BATTLE.partition("kind fighter")[0]
    found = imported("Name,HP,Damage\nImp,2,1d4\nOgre,3 (1d6),2", into=rules, kind=kind)
    battle = "battle bout:\n  side a: imp\n  side b: ogre\n"
    fight = rulelang.loads(found.text + battle, resolver=found.resolver)["bout"].fight()
    assert fight.endings["a"] == Fraction(1, 2)  # a 3 or a 4, before the ogre's one blow


def test_what_does_no_damage_still_loads():
    table = "Name,Damage\nAxe,1d8 slashing\nSaw,1d4 slashing\nNet,—\nWand,Special"
    found = imported(table, into=ARMS).columns("weapon")
    assert found["damage"][1:] == ["d8", "d4", "0", "0"]
    assert found["type"][1:] == ["slashing", "slashing", "none", "none"]
    assert found["damage_note"][-1] == "Special"


def test_a_combatant_takes_rolled_hit_points_several_blows_and_one_part_of_a_cell():
    table = "Name,Hit Points,AC,Weapon,Dark\nOgre,2d8,6 [13],Dagger then dagger,yes"
    text = imported(table, into=BATTLE, rename={"ac_2": "ac"}).text
    assert [column(text, key) for key in ("hp", "ac", "weapon")] == [
        ["2d8"],
        ["13"],
        ["dagger then dagger"],
    ]
    assert "| dark |" not in text


def test_a_column_whose_words_would_confuse_the_rules_is_text():
    base = (
        "choice size: small, medium\nkind armor:\n  ac: whole\narmor hide:\n  ac = 1\n"
        "procedure p:\n  output x = rank(medium)\n"
    )
    classes = ["Light", "Medium"] * 3
    rows = "".join(f"Suit {n},{n},{each},Iron\n" for n, each in enumerate(classes))
    found = imported(f"Name,AC,Class,Metal\n{rows}", into=base)
    assert found.columns("armor")["class"] == ["", *classes]
    assert found.columns("armor")["metal"] == ["none", *["iron"] * 6]
    assert "already use `medium`" in found.guesses
