"""Asking for best play, and fixing decisions."""

import random
from fractions import Fraction

import pytest

import rulelang

RULES = rulelang.loads("""
choice blade: big, sure
procedure attack:
  track hp = 7
  output dealt = 0
  output used = sure
  until hp <= 0 "down"
  step s:
    attacker chooses used from blade usually sure
    face = roll(d20)
    stop when face < 10
    if used is big:
      dealt = roll(if face == 20 then 2d10 else d10)
    else:
      dealt = roll(if face == 20 then 2d4 else d4) + 3
    hp -= dealt

procedure pennies:
  output won = no
  step s:
    first chooses a from 1 to 2 usually 1
    second chooses b from 1 to 2 usually 2
    won = a + roll(d2) > b + 1

procedure risky:
  output share = 0
  step s:
    me chooses n from 0 to 1 usually 1
    share = round_down(6 / n)

procedure plain:
  output x = 0
""")
ATTACK, PENNIES = RULES["attack"], RULES["pennies"]


@pytest.mark.parametrize("exact", [True, False])
def test_the_fewest_attacks(exact):
    best = ATTACK.fight(least="rounds", of="hp", exact=exact)
    assert abs(best.mean - Fraction(15699, 5324)) <= 3 * best.error
    assert best.tactic.formulas.keys() == {"used"} and best.final["hp"].at_most(0) == 1
    usual = ATTACK.fight()
    assert (usual.mean, usual.tactic) == (Fraction(1495, 484), None)


def test_best_play_from_a_rolled_start():
    each = [ATTACK.fight({"hp": hp}, least="rounds").mean for hp in range(1, 9)]
    assert ATTACK.fight({"hp": "d8"}, least="rounds").mean == sum(each) / 8


def test_a_condition_filters_and_leaves_the_tactic():
    """On a hit the d10 deals 66/11 and the d4 + 3 deals 63/11. Only the d10 can deal 1."""
    assert ATTACK.odds(of="dealt", most="dealt")["dealt"].mean == Fraction(66, 20)
    assert ATTACK.odds(of="dealt", most="dealt", when="dealt == 1").chance == Fraction(1, 20)
    assert ATTACK.odds(of="used", most="dealt", chosen={"used": "sure"})["used"]["sure"] == 1


def test_players_and_opponents():
    def won(**playing):
        return PENNIES.odds(**playing)["won"].mean

    assert (won(), won(most="won", player="first")) == (0, 0.5)
    assert (won(most="won", player="second"), won(least="won", player="second")) == (0.5, 0)
    assert won(most="won", player="second", against="first") == 0.5


def test_a_chosen_value_that_is_not_offered():
    assert PENNIES.odds(chosen={"a": 3}).not_offered == ("a",)
    assert PENNIES.explain(chosen={"a": 3, "b": 1}).not_offered == ("a",)
    assert PENNIES.resolve(chosen={"a": 2, "b": 1})["won"]
    missed = []
    next(PENNIES.sample_odds(chosen={"b": 0}, rng=random.Random(0), not_offered=missed))
    assert missed == ["b"]


@pytest.mark.parametrize(
    ("ask", "asked", "code"),
    [
        (ATTACK.odds, {"most": "dealt", "least": "hp"}, "bad-goal"),
        (ATTACK.odds, {"player": "attacker"}, "bad-goal"),
        (ATTACK.odds, {"most": 3}, "bad-argument"),
        (ATTACK.odds, {"most": "rounds"}, "unknown-output"),
        (ATTACK.odds, {"most": "used"}, "unknown-goal"),
        (ATTACK.odds, {"most": "ending=down"}, "goal-ending"),
        (ATTACK.fight, {"most": "ending"}, "goal-ending"),
        (ATTACK.fight, {"most": "ending=up"}, "unknown-ending"),
        (ATTACK.fight, {"most": "dealt"}, "unknown-goal"),
        (ATTACK.fight, {"most": "hp", "after": 2}, "goal-after"),
        (ATTACK.fight, {"most": "hp", "against": "attacker"}, "against-itself"),
        (PENNIES.odds, {"most": "won"}, "player-needed"),
        (PENNIES.odds, {"most": "won", "player": "frist"}, "unknown-chooser"),
        (RULES["plain"].odds, {"most": "x"}, "no-decisions"),
    ],
)
def test_mistakes(ask, asked, code):
    with pytest.raises(rulelang.RuleError) as caught:
        ask(**asked)
    assert caught.value.diagnostics[0].code == code


@pytest.mark.parametrize(("goal", "meant"), [("round", "rounds"), ("Down", "ending=down")])
def test_a_slip_in_a_fights_goal(goal, meant):
    with pytest.raises(rulelang.RuleError, match=f"Did you mean `{meant}`"):
        ATTACK.fight(most=goal)


def test_a_failure_that_only_best_play_meets_says_so():
    with pytest.raises(rulelang.RuleError, match="tries every option"):
        RULES["risky"].odds(most="share")
