"""Who makes a battle's decisions, and how their tactics are told apart."""

from fractions import Fraction

import rulelang
from rulelang.program.decisions import choosers_of

RULES = """
procedure blow:
  track hp = 1
  step strike:
    defender chooses ducks usually no
    hp -= 1 when chance(if ducks then 1/4 else 1/2)

procedure attack:
  attacker input reach = 1
  track hp = 1
  attacker track attacker_hp = 1
  until hp <= 0
  step strike:
    first = blow(hp = hp)
    hp = first.hp

kind fighter for attack

fighter:
  | name | reach |
  | Ann  | 1     |
  | Bob  | 1     |

battle duel:
  side good: ann
  side bad: bob
"""
RIPOSTE = "    hp = first.hp\n    back = blow(hp = attacker_hp)\n    attacker_hp = back.hp\n"


def test_a_role_that_chooses_in_a_call_is_its_combatants_side():
    duel = rulelang.loads(RULES)["duel"]
    own, foe = Fraction(1, 2), Fraction(1, 4)
    wins = own / (1 - (1 - own) * (1 - foe))
    assert duel.fight(most="ending=good", player="good").endings["good"] == wins
    assert duel.fight(chosen={"ann.first.ducks": True}).endings["good"] == wins


def test_a_counter_attack_has_choosers_of_its_own():
    duel = rulelang.loads(RULES.replace("    hp = first.hp\n", RIPOSTE))["duel"]
    assert set(choosers_of(duel.procedure)) == {
        "good",
        "bad",
        "ann.back.defender",
        "bob.back.defender",
    }


def test_plans_say_who_went_first():
    rules = """
procedure attack:
  track hp = 8
  attacker track attacker_hp = 8
  attacker track potions = 0
  until hp <= 0
  step act:
    if potions > 0:
      attacker chooses drinks usually no
      if drinks:
        potions -= 1
        attacker_hp = min(8, attacker_hp + 4)
        stop
    hp -= roll(d4) when chance(1/2)
kind fighter for attack
fighter:
  | name | potions |
  | Ann  | 2       |
  | Bob  | 0       |
battle duel:
  side good: ann
  side bad: bob
  order random
"""
    fight = rulelang.loads(rules)["duel"].fight(most="ending=good", player="good", exact=False)
    assert [plan.context for plan in fight.tactic.plans] == [
        f"ann attacks bob and {side} went first" for side in ("good", "bad")
    ]
