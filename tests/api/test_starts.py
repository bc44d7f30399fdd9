"""Starts that are rolled, items of a `per`, and other values in entries."""

import pickle
import random
from collections import Counter
from fractions import Fraction
from itertools import islice, product

import pytest

import rulelang
from rulelang.engine.values import to_json

RULES = rulelang.loads("""
choice limb: head, body
option ward: whole per limb = 1
kind armor:
  ac: whole to 10
  av = 10 - ac
  soak: whole per limb = 0
kind beast:
  ac = 9
armor:
  | name  | ac |
  | Hide  | 6  |
  | Chain | 5  |
armor elven like chain:
  soak = 1
armor dwarven like elven:
  ac = 3
beast:
  | name |
  | Hide |
define best = chain.av + ward[head]

procedure blow:
  input armor = chain
  input frail = no
  track hp: whole to 30 = 4
  input most = hp at start
  track parts: whole per limb = 2
  track size = d8
  output lost = 0
  output av = 0
  until hp <= 0 "dead"
  until frail and 2 * hp <= most "fled"
  step s:
    av = armor.av
    harm = roll(d2)
    hp -= harm
    most += 9
    lost = most - 9 - hp

procedure rolled:
  track hp: whole = 2d4
  track parts: whole per limb = d3
  until hp <= 0
  step s: hp -= 1

procedure spell:
  input school = 1
  output top = best
""")
BLOW, ROLLED = RULES["blow"], RULES["rolled"]


def problem(action, *args, **named):
    with pytest.raises(rulelang.RuleError) as caught:
        action(*args, **named)
    return caught.value.diagnostics[0]


def test_a_rolled_fight_is_the_fights_at_each_total_weighted():
    attack = rulelang.load("armor-value").default
    totals = Counter(map(sum, product(range(1, 9), repeat=3)))
    mean = sum(attack.fight({"hp": hp}).mean * ways for hp, ways in totals.items()) / 512
    assert attack.fight({"hp": "3d8"}).mean == mean
    rough = attack.fight({"hp": "3d8"}, exact=False)
    assert abs(rough.mean - mean) <= rough.error * mean


def test_it_is_rolled_once_before_later_defaults_and_until():
    assert dict(BLOW.odds({"hp": "d6 + 9"}, "lost")["lost"]) == {1: 0.5, 2: 0.5}
    each = [BLOW.fight({"hp": hp, "frail": True}, of="lost") for hp in range(1, 7)]
    for exact in (True, False):
        fight = BLOW.fight({"hp": "d6", "frail": True}, of="lost", exact=exact)
        assert abs(fight.endings["fled"] - sum(f.endings["fled"] for f in each) / 6) <= fight.error
        assert abs(fight.final["lost"][3] - sum(f.final["lost"][3] for f in each) / 6) < 1e-9


def test_each_item_rolls_separately():
    for pipeline, inputs in ((BLOW, {"parts": "d3"}), (ROLLED, {})):
        joint = pipeline.odds(inputs, ["parts[head]", "parts[Body]"]).joint
        assert dict(joint) == dict.fromkeys(product((1, 2, 3), repeat=2), Fraction(1, 9))
    mixed = BLOW.odds({"parts": {"head": "d2", "body": 7}}, "parts")["parts"]
    assert [dict(value) for value in mixed] == [{"head": 1, "body": 7}, {"head": 2, "body": 7}]


def test_resolve_and_explain_roll_it_alike():
    seen = set()
    for seed in range(60):
        for pipeline, inputs in ((BLOW, {"hp": "2d4"}), (ROLLED, {})):
            outcome = pipeline.resolve(inputs, rng=random.Random(seed))
            told = pipeline.explain(inputs, rng=random.Random(seed))
            assert outcome == told.outputs and outcome.ending == told.ending
            assert (told.trace[0].name, told.trace[0].dice) == ("hp", "2d4")
        seen.add(outcome["hp"])
    assert seen == set(range(1, 8))
    assert ROLLED.resolve({"hp": 5, "parts": 1}) == {"hp": 4, "parts": {"head": 1, "body": 1}}
    assert BLOW.resolve({"hp": "d1 + 8"}, {"harm": 2})["hp"] == 7


def test_a_number_takes_the_place_of_a_rolled_default():
    assert dict(ROLLED.odds({"hp": 7}, "hp")["hp"]) == {6: 1}
    assert ROLLED.fight({"hp": 7}).mean == 7 and ROLLED.fight().mean == 5


def test_only_a_track_of_wholes_is_rolled():
    assert BLOW.resolve({"size": "2d6"})["size"] == "2d6"
    assert problem(BLOW.resolve, {"most": "2d6"}).code == "unrolled-dice"


@pytest.mark.parametrize("question", ["odds", "fight"])
def test_a_roll_past_a_bound_is_an_error_that_shows_it(question):
    found = problem(getattr(BLOW, question), {"hp": "d31"})
    assert found.code == "out-of-bounds" and "hp = d31" in found.notes[0]
    assert "hp = 31" in found.notes[1]


def test_filled_inputs_give_the_same_answers():
    for pipeline, inputs in (BLOW, {"hp": "2d4", "parts[head]": "d3"}), (ROLLED, {}):
        filled = to_json(pipeline.filled(inputs))
        assert filled["hp"] == "2d4" and "most" not in filled
        assert pipeline.odds(filled).joint == pipeline.odds(inputs).joint


def test_one_item_of_a_per():
    assert BLOW.resolve({"parts[Head]": 9})["parts"] == {"head": 9, "body": 2}
    assert BLOW.resolve({"parts[head]": 9, "parts": 5})["parts"] == {"head": 9, "body": 5}
    assert list(ROLLED.odds({"parts[head]": 9}, "parts[head]")["parts[head]"]) == [9]
    assert BLOW.setting("parts[head]").type.form == BLOW.result("parts[head]").type.form == "whole"
    assert problem(BLOW.resolve, {"parts[haed]": 1}).hint == "Did you mean `head`?"
    assert problem(BLOW.odds, of="hp[head]").code == "not-a-per"


def av(options, armor="chain"):
    return RULES.with_options(options)["blow"].resolve({"armor": armor})["av"]


def test_another_value_in_an_entry_changes_what_depends_on_it():
    assert [av({"Chain.AC": 2}, armor) for armor in ("chain", "elven", "dwarven")] == [8, 8, 7]
    assert av({"elven.ac": 1, "chain.ac": 2}, "elven") == av({"armor.hide.ac": 1}, "hide") == 9
    changed = RULES.with_options({"chain.ac": 2, "ward[head]": 3, "elven.soak[body]": 4})
    assert changed["spell"].resolve()["top"] == 11 and RULES["spell"].resolve()["top"] == 6
    assert pickle.loads(pickle.dumps(changed)).options == {
        "ward": {"head": 3, "body": 1},
        "chain.ac": 2,
        "elven.soak": {"head": 1, "body": 4},
    }
    assert BLOW.setting("chain.ac").role == "option" and BLOW.setting("nothing") is None


@pytest.mark.parametrize(
    ("name", "value", "code", "hint"),
    [
        ("hide.ac", 1, "ambiguous-name", "`armor.hide.ac` or `beast.hide.ac`"),
        ("chain.avv", 1, "unknown-field", "Did you mean `av`?"),
        ("chian.ac", 1, "unknown-option", "Did you mean `chain.ac`?"),
        ("armor.hid.ac", 1, "unknown-name", "Did you mean `hide`?"),
        ("chain.ac", 11, "out-of-bounds", ""),
        ("chain.ac", True, "wrong-type", ""),
    ],
)
def test_mistakes_in_an_entrys_value(name, value, code, hint):
    found = problem(RULES.with_options, {name: value})
    assert found.code == code and hint in found.hint


def test_an_input_that_belongs_elsewhere_says_where():
    assert "It belongs to `spell`" in problem(BLOW.resolve, {"school": 1}).hint
    assert "goes in `options`" in problem(BLOW.resolve, {"chain.ac": 1}).hint


def test_an_outcome_has_the_state_and_the_ending():
    hurt = BLOW.resolve({"hp": 3}, {"harm": 2})
    assert hurt.state == {"hp": 1, "parts": {"head": 2, "body": 2}, "size": "d8"}
    assert (hurt.ending, BLOW.resolve(hurt.state).ending) == (None, "dead")
    # `until` reads `most` as it was given, and not as the step left it.
    fled = BLOW.resolve({"hp": 3, "frail": True}, {"harm": 2})
    copy = pickle.loads(pickle.dumps(fled))
    assert (fled.ending, copy.ending, copy.state, copy) == ("fled", "fled", hurt.state, hurt)
    assert RULES["spell"].resolve().ending is None


def test_a_told_fight_is_a_fight():
    lengths, rng = Counter(), random.Random(0)
    for _ in range(300):
        start, *rounds = BLOW.explain_fight({"hp": "d4 + 2", "frail": True}, rng=rng)
        assert start["hp"] == start.trace[0].after and rounds[-1].ending
        assert not any(each.ending for each in (start, *rounds[:-1]))
        harms = [event.after for each in rounds for event in each.trace if event.name == "harm"]
        assert start["hp"] - sum(harms) == rounds[-1]["hp"]
        lengths[len(rounds)] += 1
    exact = BLOW.fight({"hp": "d4 + 2", "frail": True}).ends_on
    assert all(abs(lengths[n] / 300 - chance) < 0.08 for n, chance in exact.items())
    assert [each.ending for each in BLOW.explain_fight({"hp": 0})] == ["dead"]


def test_odds_under_a_condition():
    odds = BLOW.odds({"hp": "d4"}, ["hp", "lost"], when='ending is "dead" and armor.av < best')
    assert odds.chance == Fraction(3, 8) == pickle.loads(pickle.dumps(odds)).chance
    assert dict(odds.joint) == dict.fromkeys([(-1, 2), (0, 1), (0, 2)], Fraction(1, 3))
    assert BLOW.odds(of=[], when="lost == 2").chance == 0.5 and BLOW.odds().chance == 1
    rows = islice(BLOW.sample_odds(of="hp", when="lost == 2", rng=random.Random(0)), 20)
    assert set(rows) == {None, (2,)}


@pytest.mark.parametrize(
    ("when", "code"),
    [
        ("lost > 2", "never-holds"),
        ("lots > 2", "unknown-name"),
        ("lost", "wrong-type"),
        ("", "bad-condition"),
        (3, "bad-argument"),
        ('ending is "daed"', "unknown-ending"),
        ("1 / (lost - 1) > 0", "division-by-zero"),
    ],
)
@pytest.mark.parametrize("question", ["odds", "fight"])
def test_mistakes_in_a_condition(question, when, code):
    assert problem(getattr(BLOW, question), {"hp": 1}, when=when).code == code


def test_a_condition_rolls_nothing():
    assert problem(BLOW.odds, when="roll(d6) > 2").span.text.startswith("roll")
    assert problem(BLOW.odds, when="blow().lost > 2").span.text.startswith("blow")


def test_an_each_round_default_follows_the_tracks_wherever_it_is_read():
    pipeline = rulelang.loads("""
procedure p:
  track hp = 3
  input is_weak = hp <= 1 each round
  until is_weak "weak"
  step s: hp -= 1
""").default
    assert [each.ending for each in pipeline.explain_fight()] == [None, None, "weak"]
    assert pipeline.resolve({"hp": 2}).ending == pipeline.explain({"hp": 2}).ending == "weak"
    assert pipeline.resolve({"hp": 2, "is_weak": False}).ending is None
    assert pipeline.fight({"hp": "d3"}, when="is_weak").mean == 1


def test_a_name_for_several_combatants():
    fray = rulelang.loads("""
procedure blow:
  track hp = 3
  until hp <= 0
  step s: hp -= 0
kind fighter for blow
fighter:
  | name   | hp |
  | Hero   | 9  |
  | Goblin | d2 |
battle fray:
  side us: hero
  side them: 2 goblin
""")["fray"]
    goblins = ["goblin_1.hp", "goblin_2.hp"]
    assert len(fray.odds(of=goblins).joint) == 4
    assert len(fray.odds({"Goblin.hp": "d3"}, goblins).joint) == 9
    assert list(fray.odds({"goblin_2.hp": 1, "goblin.hp": 5}, goblins).joint) == [(5, 1)]
    changed = fray.ruleset.with_options({"goblin.hp": 7})["fray"]
    assert list(changed.odds(of=goblins).joint) == [(7, 7)]
    assert "`hero.hp`" in problem(fray.resolve, {"hp": 1}).hint
