"""A file's order doesn't matter, so it can't change one thing in two ways."""

import pytest

import rulelang
from rulelang.diagnostics import Source
from rulelang.limits import Limits
from rulelang.upgrade import upgrade

BASE = """
kind armor:
  soak: whole = 1
armor:
  | name    | soak |
  | Rags    |      |
  | Leather | 2    |
  | Mail    | 4    |
armor elven like mail
procedure attack:
  defender input armor = rags
  track hp = 100
  until hp <= 0 "down"
  step hurt: hp -= 10 - armor.soak
procedure shove:
  defender input armor = rags
  track hp = 100
  until hp <= 0 "down"
  step hurt: hp -= armor.soak
kind fighter for attack
fighter:
  | name | hp |
  | Ann  | 9  |
  | Bob  | 9  |
battle duel:
  side left: ann
  side right: bob
battle rematch:
  side left: ann
  side right: bob
"""
KIND = "change kind armor:\n  {}\n"
UNTIL = 'change procedure attack:\n  change until {} "down"\n'
BATTLE = "change battle duel:\n  {}\n"


def house(template, *ways):
    return 'extends "base"\n' + "".join(map(template.format, ways))


def load(text):
    return rulelang.loads(text, resolver=lambda name: BASE)


def upgraded(text):
    base = Source("base", BASE)
    return upgrade("house", Source("house", text), lambda *_: base, Limits()).outcome["attack"]


@pytest.mark.parametrize(
    ("template", "first", "second"),
    [
        (KIND, "soak = 5", "soak = 6"),
        (KIND, "price = 5", "price = 6"),
        (KIND, "soak: whole from 0", "soak: whole from 1"),
        (KIND, "soak: whole to 8", "soak: whole to 9"),
        (UNTIL, "hp <= 10", "hp <= 50"),
        ("change armor elven like {}\n", "rags", "leather"),
        ("change kind fighter for {}\n", "shove", "attack"),
        (BATTLE, "order random", "order together"),
        (BATTLE, "given ann.hp = 1", "given ann.hp = 2"),
        (BATTLE, "side left: 2 ann", "side left: 3 ann"),
    ],
)
def test_the_second_way_is_refused_where_it_stands(template, first, second):
    load(house(template, first))
    load(house(template, second))
    text = house(template, first, second)
    with pytest.raises(rulelang.RuleError) as raised:
        load(text)
    (problem,) = raised.value.diagnostics
    assert "already" in problem.message
    assert problem.span.line == text.count("\n")


@pytest.mark.parametrize(
    ("text", "armor", "rounds"),
    [
        (house(KIND, "soak = 5", "soak = 6"), "rags", 100 / 4),
        (house(KIND, "soak = 5", "soak = 6", "soak = (4 +\n  4)"), "rags", 100 / 2),
        (house(KIND, "soak: whole to 1", "soak: whole to (2 + 2) = 0"), "rags", 100 / 10),
        (house(UNTIL, "(hp <= 10)", "hp <= 55"), "rags", 45 / 9),
        (house("change armor elven like {}\n", "rags", "leather"), "elven", 13),
    ],
)
def test_upgrade_keeps_the_later_one_as_the_first_release_did(text, armor, rounds):
    assert upgraded(text).fight({"armor": armor}).mean == rounds


def test_blocks_that_change_different_things_all_count():
    text = house(KIND, "soak = 5", "soak: whole to 9", "price = 3")
    text += BATTLE.format("given ann.hp = 20") + BATTLE.format("given bob.hp = 30")
    ruleset = load(text + "change battle rematch:\n  given ann.hp = 40\n")
    assert ruleset["attack"].resolve()["hp"] == 95
    assert [ruleset["duel"].resolve()[key] for key in ("ann.hp", "bob.hp")] == [15, 25]
    assert ruleset["rematch"].resolve()["ann.hp"] == 35
