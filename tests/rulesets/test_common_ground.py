"""What lets one command compare all five systems."""

from itertools import product

import pytest
from armor_systems import COMMON_WEAPONS, procedure

import rulelang
from rulelang.analysis.examples import run_examples

ARMORS = ["unarmored", "leather", "chain_mail", "plate_mail"]

pytestmark = pytest.mark.parametrize(
    "system",
    ["armor-value", "favorable-armor", "personalized-armor", "armor-die", "hitting-armor"],
)


def test_the_worked_figures_hold(system):
    verdicts = list(run_examples(rulelang.load(system)))
    assert verdicts
    assert [verdict.title for verdict in verdicts if not verdict.passed] == []


def test_it_loads_without_warnings(system):
    assert not rulelang.load(system).warnings


def test_the_defaults_are_shared(system):
    attack = procedure(system, "attack")
    spelled_out = {"armor": "chain_mail", "weapon": "long_sword", "attack_bonus": 0, "hp": 20}
    of = ["hit", "taken", "hp"]
    assert attack.odds({}, of=of).joint == attack.odds(spelled_out, of=of).joint


def test_a_natural_1_misses_and_a_natural_20_hits(system):
    attack = procedure(system, "attack")
    for armor, weapon in product(ARMORS, COMMON_WEAPONS):
        inputs = {"armor": armor, "weapon": weapon}
        fumble = attack.resolve({**inputs, "attack_bonus": 50}, rolled={"attack_roll": 1})
        assert (fumble["hit"], fumble["taken"], fumble["hp"]) == (False, 0, 20)
        assert attack.resolve({**inputs, "attack_bonus": -50}, rolled={"attack_roll": 20})["hit"]


def test_better_armor_lasts_longer_against_a_mace(system):
    attack = procedure(system, "attack")
    bare, mail = (
        attack.fight({"armor": armor, "weapon": "mace", "hp": 8}).mean
        for armor in ("unarmored", "chain_mail")
    )
    assert bare < mail
