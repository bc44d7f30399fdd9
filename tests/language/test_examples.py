"""What examples can give, fix and expect. Each passing one has a failing twin."""

from textwrap import indent

import pytest
from balance_rules import SHIELD
from small_rules import failures, load, refusal

import rulelang
from rulelang.analysis.examples import run_examples

RULES = """
    choice size: small, large
    option least = 0
    procedure attack:
      input size = small
      input bonus = 0
      input blows = 1
      track hp = 2
      output taken = 0
      until hp <= 0 "down"
      step to_hit:
        require bonus < 10 else "Too strong"
        hit = chance(50%)
        stop when not hit
      step harm:
        repeat blows times:
          damage = roll(d2)
          taken += max(least, damage + bonus)
        hp -= taken
    procedure volley:
      output total = 0
      step fire:
        blow = attack(hp = 5)
        pool = rolls(2d6)
        both = roll(d4) + roll(d4)
        total = blow.taken + pool[1] + 0 * both
        total += roll(d1)
"""


def example(lines, heading="of attack"):
    return f'example "It holds" {heading}:\n' + indent(lines, "  ")


@pytest.mark.parametrize(
    ("setup", "true", "false"),
    [
        ("given bonus = 2, hp = 9\nrolled hit = yes, damage = 1", "hp == 6", "hp == 8"),
        ("given least = 7\nrolled hit = yes", "taken == 7", "taken < 3"),
        ("given blows = 3\nrolled hit = yes, damage = 2", "taken == 6", "taken == 2"),
        ("given blows = 2\nrolled hit = yes, damage = 2 then 1", "taken == 3", "taken == 4"),
        ("every size\nevery bonus in -2 to 5", "taken <= 7", "size is small or bonus < 5"),
        ("every least in [0, 4]", "not hit or taken >= least", "taken <= 2"),
        ("every n in 1 to 3\ngiven bonus = 2 * n", "bonus == n + n", "bonus < 6"),
        ("", "not hit or damage <= 2", "damage <= 2"),
        ("", "taken <= 2", "taken <= 1"),
        ("", "mean(taken) == 3/4", "mean(taken) == 3/2"),
        ("", "odds(taken == 2) == 25%", "odds(taken == 2) > 25%"),
        ("rolled hit = yes", "mean(taken) == 1.5", "mean(taken) == 3/4"),
    ],
)
def test_expectations(setup, true, false):
    assert not failures(RULES, example(f"{setup}\nexpect {true}"))
    assert failures(RULES, example(f"{setup}\nexpect {false}"))


def test_a_roll_inside_a_call_and_the_dice_of_a_pool_can_be_fixed():
    lines = "rolled blow.hit = yes, blow.damage = 2, pool = [3, 5]\nexpect total == "
    assert not failures(RULES, example(lines + "8", "of volley"))
    assert failures(RULES, example(lines + "6", "of volley"))


@pytest.mark.parametrize("name", ["total", "both", "blow", "nothing"])
def test_a_name_that_is_no_single_roll_lists_those_that_are(name):
    said = refusal(load, RULES, example(f"rolled {name} = 1\nexpect total > 0", "of volley"))
    assert all(f"`{known}`" in said for known in ("blow.hit", "blow.damage", "pool"))


def test_a_result_that_the_dice_cannot_give_is_an_error():
    (said,) = failures(RULES, example("rolled hit = yes, damage = 3\nexpect taken == 3"))
    assert "can't give 3" in said


def test_a_roll_that_is_never_reached_fails_an_example_but_nothing_else():
    (said,) = failures(RULES, example("rolled hit = no, damage = 2\nexpect taken == 0"))
    assert "never rolled" in said
    assert load(RULES).default.resolve(rolled={"hit": False, "damage": 2})["taken"] == 0


def test_expect_refused():
    assert not failures(RULES, example("given bonus = 10\nexpect refused"))
    assert failures(RULES, example("given bonus = 9\nexpect refused"))
    assert "Too strong" in failures(RULES, example("given bonus = 10\nexpect taken >= 0"))[0]


# From 2 hit points, a hit comes every 2 rounds, and half the time a second one is needed.
@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("mean(rounds) == 3", "mean(rounds) == 2"),
        ("odds(rounds <= 1) == 1/4", "odds(rounds <= 2) == 1/4"),
        ('odds(ending is "down") == 1', 'odds(ending is "down") < 1'),
    ],
)
def test_a_fight_runs_to_the_end(true, false):
    assert not failures(RULES, example(f"expect {true}", "of attack as a fight"))
    assert failures(RULES, example(f"expect {false}", "of attack as a fight"))


def test_a_failure_shows_what_was_expected_what_happened_and_how():
    (said,) = failures(RULES, example("given bonus = 3\nexpect taken <= 4"))
    for part in ("taken <= 4", "`taken` is 5", "bonus = 3", "damage = 2", "to_hit", "hp: 2 -> -3"):
        assert part in said


@pytest.mark.parametrize(
    ("lines", "failure"),
    [
        ("chosen again = yes\nrolled first = 1, second = 5\nexpect score == 5", None),
        ("chosen again = no\nrolled first = 1\nexpect score == 5", "`score` is 1"),
        ("every may\nchosen again = yes\nexpect mean(score) == 7/2", None),
        ("given may = no\nchosen again = yes\nexpect mean(score) == 0", "played as usual"),
        ("chosen again = yes\nrolled first = 6\nexpect score == 6", "never chosen"),
        # Keep a 4, 5 or 6, and otherwise expect 3.5. A 6 is never rolled again.
        ("playing for most score\nexpect mean(score) == 17/4 and odds(score < 4) == 1/4", None),
        ("playing for least score\nexpect mean(score) == 19/6", None),
        ("playing for most score\nexpect mean(score) == 7/2", "is 17/4"),
        ("playing for most score\nrolled first = 2, second = 6\nexpect score == 6", None),
        ("playing for most score\nrolled first = 2, second = 6\nexpect score == 2", "`score` is 6"),
    ],
)
def test_decisions(lines, failure):
    rules = """
procedure throw:
  input may = yes
  output score = 0
  step throw:
    first = roll(d6)
    score = first
    stop when first == 6
    player chooses again from [no, may] usually no
    if again:
      second = roll(d6)
      score = second
example "e" of throw:
"""
    if "every may" in lines:
        rules = rules.replace("    stop when first == 6\n", "")
    (verdict,) = run_examples(rulelang.loads(rules + indent(lines, "  ")))
    said = " ".join(" ".join(map(str, verdict.diagnostics)).split())
    assert failure in said if failure else verdict.passed, said


def test_a_fight_is_played_for_its_goal():
    example = 'example "e" of blow as a fight:\n  given hp = 2\n  {}\n  expect mean(rounds) == {}\n'
    # It is best to take a 1 and keep the shield. Without one, 2 hit points last 4/3 rounds.
    played = example.format("playing for most rounds", "23/9"), example.format("", "7/3")
    wrong = example.format("playing for most rounds", "7/3")
    verdicts = run_examples(rulelang.loads(SHIELD + "".join(played) + wrong))
    assert [each.passed for each in verdicts] == [True, True, False]


def test_rounds_may_be_compared_with_a_fraction():
    # Three hit points outlast two d2 only when both show 1.
    fight = "procedure p:\n  track hp = 3\n  until hp <= 0\n  step s: hp -= roll(d2)"
    assert not failures(fight, 'example "e" as a fight:\n  expect odds(rounds <= 2.5) == 3/4')
