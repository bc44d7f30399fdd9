"""Every result that a caller fixes is used, or the question is refused."""

import json
import random
from fractions import Fraction

import pytest
from click.testing import CliRunner

import rulelang
from rulelang.analysis.examples import run_examples
from rulelang.cli.group import cli
from rulelang.service import Service

TEXT = """
procedure flurry:
  input blows = 2
  input odds: number = 1
  input damage = 2d6
  track hp = 20
  until hp <= 0
  step strike:
    repeat blows times:
      if chance(odds):
        harm = roll(damage)
        hp -= harm

procedure twice:
  track hp = 20
  until hp <= 0
  step strike:
    repeat 2 times:
      blow = flurry(blows = 1, hp = hp)
      hp = blow.hp

procedure percentile:
  input thrown = d100
  output result = 0
  output each: list of whole = []
  step throw:
    result = roll(thrown)
    each = rolls(2d100)
"""
RULES = rulelang.loads(TEXT)
FLURRY = RULES["flurry"]
QUESTIONS = ["resolve", "explain", "odds", "fight", "sample_odds", "sample_fights"]


def code_of(ask, *args, **kwargs):
    with pytest.raises(rulelang.RuleError) as caught:
        ask(*args, **kwargs)
    (diagnostic,) = caught.value.diagnostics
    assert diagnostic.line
    return diagnostic.code


def failures(example):
    (verdict,) = run_examples(rulelang.loads(f'{TEXT}\nexample "It"{example}'))
    return [diagnostic.code for diagnostic in verdict.diagnostics]


@pytest.mark.parametrize("question", QUESTIONS)
@pytest.mark.parametrize(
    ("procedure", "inputs", "rolled"),
    [
        ("flurry", {"blows": 1}, {"harm": [5, 6]}),
        ("flurry", {"blows": 1}, {"harm": "5 then 6"}),
        ("flurry", {"blows": 1, "odds": "1/1000"}, {"harm": [5, 6]}),
        ("flurry", {}, {"harm": [5, 6, 7]}),
        ("twice", {}, {"blow.harm": [5, 6, 7]}),
    ],
)
def test_more_results_than_rolls_are_refused(question, procedure, inputs, rolled):
    ask = getattr(RULES[procedure], question)
    assert code_of(ask, inputs, rolled=rolled) == "too-many-results"


def test_the_faces_of_one_roll_are_not_taken_for_a_series():
    rolled = {"attack_roll": 20, "damage_roll": [5, 6]}
    attack = rulelang.load("armor-value")["attack"]
    assert code_of(attack.resolve, {"damage": "2d6"}, rolled) == "too-many-results"

    request = {"method": "resolve", "ruleset": "armor-value", "inputs": {"damage": "2d6"}}
    reply = json.loads(Service().answer(json.dumps(request | {"rolled": rolled}).encode()))
    assert reply["error"]["diagnostics"][0]["code"] == "too-many-results"

    for command in ("resolve", "odds", "fight"):
        words = [command, "armor-value", "damage=2d6", "--rolled", "damage_roll=5 then 6"]
        result = CliRunner().invoke(cli, words)
        assert result.exit_code == 1 and "at most once" in result.output


def test_a_result_that_only_other_dice_would_reach_is_no_mistake():
    rolled, half = {"harm": [5, 6]}, {"odds": "1/2"}
    seen = {FLURRY.resolve(half, rolled, random.Random(seed))["hp"] for seed in range(30)}
    assert seen == {20, 15, 9}
    quarter = Fraction(1, 4)
    assert dict(FLURRY.odds(half, rolled=rolled)["hp"]) == {
        9: quarter,
        15: 2 * quarter,
        20: quarter,
    }
    assert FLURRY.resolve({"odds": "1/100000"}, rolled, random.Random(0))["hp"] == 20


def test_a_series_that_is_never_reached_is_ignored():
    assert FLURRY.resolve({"blows": 0}, {"harm": [5, 6]})["hp"] == 20


def test_a_surplus_is_found_where_exact_odds_are_out_of_reach():
    flurry = rulelang.loads(TEXT, limits=rulelang.Limits(states=2))["flurry"]
    inputs = {"odds": "1/2", "hp": 500}
    assert code_of(flurry.sample_fights, inputs, rolled={"harm": [5, 6, 7]}) == "too-many-results"
    assert next(flurry.sample_fights(inputs, rolled={"harm": [5, 6]}, rng=random.Random(0)))[1]


def test_an_example_uses_all_its_results_in_some_combination():
    series = "\n  rolled harm = 5 then 6\n  expect hp <= 15"
    assert failures(f":\n  given blows = 1{series}") == ["too-many-results"]
    assert failures(f":\n  every blows in 1 to 2{series}") == []


@pytest.mark.parametrize(("procedure", "name"), [("flurry", "harm"), ("twice", "blow.harm")])
def test_a_series_starts_again_each_round(procedure, name):
    pipeline, rolled = RULES[procedure], {name: "5 then 2"}
    assert dict(pipeline.fight(rolled=rolled).ends_on) == {3: 1}  # 13, 6, -1
    assert next(pipeline.sample_fights(rolled=rolled))[0] == 3
    lines = f" of {procedure} as a fight:\n  rolled {name} = 5 then 2\n  expect mean(rounds) == 3"
    assert failures(lines) == []


def test_a_series_starts_again_after_a_round_that_used_only_part_of_it():
    # A round does 0, 5 or 7, so 6 hit points take one round of 7, or else any two that hit.
    from_one = Fraction(4, 3)
    expected = (1 + from_one / 2) / Fraction(3, 4)
    assert FLURRY.fight({"odds": "1/2", "hp": 6}, rolled={"harm": [5, 2]}).mean == expected


def test_a_series_is_not_spread_over_the_rounds_of_a_fight():
    lines = " as a fight:\n  given blows = 1\n  rolled harm = 12 then 8\n  expect mean(rounds) == 2"
    assert failures(lines) == ["too-many-results"]


@pytest.mark.parametrize(
    ("thrown", "expected"),
    [("d100", 100), ("d%", 100), ("2d100kl1", 100), ("die(0 to 99)", 0), ("d100 - 10", 0)],
)
def test_double_zero_is_what_the_dice_mean_by_it(thrown, expected):
    assert RULES["percentile"].resolve({"thrown": thrown}, {"result": "00"})["result"] == expected


@pytest.mark.parametrize(("thrown", "given"), [("d100", "0"), ("d20", "00"), ("d100 + 5", "00")])
def test_no_other_zero_is_a_hundred(thrown, given):
    ask = RULES["percentile"].resolve
    assert code_of(ask, {"thrown": thrown}, {"result": given}) == "bad-fixed-roll"


def test_double_zero_in_pools_series_and_examples():
    for given in ("07, 00", "[07, 00]", ["07", "00"]):
        assert RULES["percentile"].resolve(rolled={"each": given})["each"] == (100, 7)
    assert FLURRY.resolve({"damage": "d100", "hp": 200}, {"harm": "00 then 05"})["hp"] == 95
    assert failures(" of percentile:\n  rolled result = 00\n  expect result == 100") == []
