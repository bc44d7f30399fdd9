"""Roles, combatants and battles in a diff."""

import json
from fractions import Fraction

import pytest
from click.testing import CliRunner

import rulelang
from rulelang.analysis.diff.compare import compare
from rulelang.cli.group import cli

RULES = """
kind weapon:
  damage: whole
weapon:
  | name | damage |
  | Claw | 1      |
  | Bite | 2      |
  | Club | 3      |
procedure attack:
  attacker input weapon = claw
  attacker input damage = weapon.damage
  attacker input needs = 4
  defender input soak = 0
  attacker input luck = 0
  input dark = no
  track hp = 1
  until hp <= 0 "down"
  step hit:
    stop when roll(d6) + luck < needs + (if dark then 1 else 0)
    hp -= damage - soak
kind fighter for attack
fighter:
  | name   | weapon         | damage | needs | hp |
  | Aldric | bite           |        | 3     |    |
  | Goblin | claw           |        |       |    |
  | Troll  | claw then bite |        |       | 3  |
  | Rat    | claw           |        |       | 2  |
battle duel:
  side heroes: aldric
  side raiders: goblin
battle swarm:
  side men: aldric
  side rats: 2 rat
"""


def edited(old, new):
    assert RULES.count(old) == 1
    return RULES.replace(old, new)


def told(tmp_path, new, *words, old=RULES):
    for name, text in ("a", old), ("b", new):
        (tmp_path / f"{name}.rules").write_text(text)
    paths = (str(tmp_path / f"{name}.rules") for name in "ab")
    result = CliRunner().invoke(cli, ["diff", *paths, *words], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return " ".join(result.stdout.split())


def first_wins(p, q):
    """Either blow drops its target. They land with these chances, in this order."""
    return p / (1 - (1 - p) * (1 - q))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("attacker input luck", "defender input luck", "role attacker -> defender"),
        ("  input dark", "  defender input dark", "role (nothing) -> defender"),
        ("claw then bite", "bite then claw", "weapon claw then bite -> bite then claw"),
        ("claw then bite", "claw then bite then bite", "Changed fighter Troll"),
        ("| 2  |\nbattle", "| d2 |\nbattle", "hp 2 -> d2"),
        ("| Rat    | claw           |        |", "| Rat | claw | 1 |", "Changed fighter Rat"),
        ("raiders: goblin", "raiders: 2 goblin", "side raiders goblin -> 2 goblin"),
        ("side men", "side men targets random", "(targets random)"),
        ("side men", "side men targets lowest hp", "(targets lowest hp)"),
        ("raiders: goblin", "raiders: goblin\n  order together", "order written -> together"),
        ("raiders: goblin", "raiders: goblin\n  given dark = yes", "given dark (nothing) -> yes"),
        ("side heroes", "side knights", "heroes, raiders -> knights, raiders"),
        ("battle duel", "battle brawl", "Removed battle duel"),
    ],
)
def test_each_change_counts_and_is_put_into_words(tmp_path, old, new, words):
    text = told(tmp_path, edited(old, new))
    assert words in text
    assert "None of this can affect play" not in text and "works out differently" not in text


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("raiders: goblin", "raiders targets first: Goblin\n  order written"),
        ("  track hp", "  defender track hp"),
        ("claw then bite", "Claw  then Bite"),
        ("| Goblin | claw           |        |       |    |", "| Goblin | claw | | 4 | 1 |"),
    ],
)
def test_another_way_to_say_it_is_no_change(old, new):
    assert compare(rulelang.loads(RULES), rulelang.loads(edited(old, new))).changes == []


def test_the_chance_to_win_before_and_after(tmp_path):
    new = edited("|        | 3     |", "| | 5 |")
    was, now = (first_wins(Fraction(faces, 6), Fraction(1, 2)) for faces in (4, 2))
    assert f"chance for heroes to win {float(was):.2%} {float(now):.2%}" in told(tmp_path, new)
    battle, _ = json.loads(told(tmp_path, new, "--format", "json"))["battles"]
    assert [Fraction(battle[side]["endings"]["heroes"]) for side in ("old", "new")] == [was, now]


def test_a_setting_reaches_the_battle(tmp_path):
    new = edited("raiders: goblin", "raiders: goblin\n  order random")
    found = told(tmp_path, new, "-p", "duel", "dark=yes", "raiders.needs=5", "--format", "json")
    (battle,) = json.loads(found)["battles"]
    p, q = Fraction(3, 6), Fraction(1, 6)
    both_miss = (1 - p) * (1 - q)
    assert Fraction(battle["old"]["endings"]["heroes"]) == first_wins(p, q)
    assert Fraction(battle["new"]["endings"]["heroes"]) == (p + (1 - q) * p) / 2 / (1 - both_miss)


def test_a_new_battle_has_its_figures_and_one_that_nothing_reaches_is_not_fought():
    new = edited("| 3      |", "| 4      |") + "battle hunt:\n  side a: aldric\n  side b: rat\n"
    (effect,) = compare(rulelang.loads(RULES), rulelang.loads(new)).battles
    assert (effect.battle, effect.old) == ("hunt", None)


def test_a_battle_that_is_too_large_is_simulated_and_says_so(tmp_path):
    old = edited("raiders: goblin", "raiders: rat").replace("track hp = 1", "track hp = 30")
    old = old.replace("| 2  |\nbattle", "| 50 |\nbattle")
    words = old.replace("needs = 4", "needs = 3"), "-p", "duel", "--limit", "states=20"
    assert "simulated fights" in told(tmp_path, *words, old=old)
    (battle,) = json.loads(told(tmp_path, *words, "--format", "json", old=old))["battles"]
    assert "no_answer" in battle["new"]


def test_a_battle_that_fails_is_listed(tmp_path):
    new = edited("  step hit:\n", '  step hit:\n    require needs > 3 else "Too easy."\n')
    assert "duel, in the new rules: Too easy." in told(tmp_path, new)


def test_an_entrys_value_and_rolled_hit_points_can_be_set(tmp_path):
    new = edited("damage - soak", "min(2, damage) - soak")
    words = "-p", "attack", "weapon=claw", "claw.damage=5", "hp=2d2", "--format", "json"
    (case,) = json.loads(told(tmp_path, new, *words))["effects"][0]["moved"]
    # Half of all blows land, on 3 hit points on average.
    assert (case["figures"][0]["old"], case["figures"][0]["new"]) == ("1/2", "2")
