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
    # The hero needs two blows. By then the imp has rolled two d6, which miss 4 in 3 ways of 36.
    assert fight.endings["fens"] == Fraction(33, 36)


def test_a_combatant_takes_rolled_hit_points_several_blows_and_one_part_of_a_cell():
    table = "Name,Hit Points,AC,Weapon,Dark\nOgre,2d8,6 [13],Dagger then dagger,yes"
    text = imported(table, into=BATTLE, rename={"ac_2": "ac"}).text
    header, row = ([cell.strip() for cell in line.split("|")] for line in text.splitlines()[-2:])
    cells = dict(zip(header, row, strict=True))
    assert (cells["hp"], cells["ac"], cells["weapon"]) == ("2d8", "13", "dagger then dagger")
    assert "dark" not in cells
