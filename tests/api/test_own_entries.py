"""A host's own entry stays the same item, wherever it comes back."""

import copy
import json
import pickle
from fractions import Fraction

import pytest

import rulelang
from rulelang.engine.values import to_json
from rulelang.service import Service

TEXT = """
choice place: head, body
kind armor:
  soak = 0
  lining: list of armor = []
  layers = 0
  all_over: list of list of armor = [lining for layer in 1 to layers]
armor:
  | name    | soak |
  | Leather | 1    |
option issued = leather
procedure attack:
  track worn = issued
  input spare = worn
  track pieces: armor per place = worn
  output picked = worn
  output soak = worn.soak
  output is_same = worn is spare
  step pick: picked = spare when chance(1/4)
"""
RULES = rulelang.loads(TEXT)
ATTACK = RULES.default
OWN = [{"name": "Leather", "soak": 5}, {"name": "Troll Hide", "soak": 5}, {"soak": 5}]
TRIPS = [
    lambda value: value,
    copy.deepcopy,
    lambda value: pickle.loads(pickle.dumps(value)),
    lambda value: json.loads(json.dumps(to_json(value))),
]


@pytest.mark.parametrize("trip", TRIPS)
@pytest.mark.parametrize("own", OWN)
def test_it_can_be_passed_back(own, trip):
    outcome = ATTACK.resolve({"worn": own})
    returned = [
        outcome["worn"],
        outcome["picked"],
        outcome["pieces"]["head"],
        ATTACK.explain({"worn": own})["worn"],
        ATTACK.odds({"worn": own})["picked"].median,
        ATTACK.filled({"worn": own})["spare"],
        RULES.with_options({"issued": own}).options["issued"],
    ]
    assert [ATTACK.resolve({"worn": trip(each)})["soak"] for each in returned] == [5] * 7
    assert ATTACK.resolve(trip(ATTACK.filled({"worn": own}))) == outcome
    assert outcome["is_same"]


def test_it_is_its_name_unless_the_file_has_that_name():
    taken, named, unnamed = (ATTACK.resolve({"worn": own})["worn"] for own in OWN)
    assert (named, unnamed, named.title()) == ("troll_hide", "custom", "Troll_Hide")
    assert taken != "leather"
    assert json.loads(json.dumps(taken))["soak"] == 5


@pytest.mark.parametrize(
    ("worn", "spare"), [("leather", OWN[0]), ({"soak": 1}, {"soak": 2}), (OWN[1], OWN[2])]
)
def test_odds_keep_different_items_apart(worn, spare):
    odds = ATTACK.odds({"worn": worn, "spare": spare})
    assert sorted(odds["picked"].values()) == [Fraction(1, 4), Fraction(3, 4)]
    assert list(odds["is_same"]) == [False]


def test_one_can_stand_for_every_member_of_a_per():
    pieces = ATTACK.resolve({"pieces": OWN[1]})["pieces"]
    assert pieces == {"head": "troll_hide", "body": "troll_hide"}


def test_the_echo_from_serve_asks_the_same_question():
    def answer(inputs):
        request = {"method": "resolve", "ruleset": "armor-value", "inputs": inputs, "seed": 1}
        request["rolled"] = {"attack_roll": 20}
        return json.loads(Service().answer(json.dumps(request).encode()))["result"]

    first = answer({"armor": {"name": "Leather", "ac": 2}, "damage": 9})
    assert answer(first["inputs"]) == first
    assert first["outputs"] != answer({"armor": "leather", "damage": 9})["outputs"]


def test_a_die_with_one_for_a_face_is_never_read_as_the_files_own():
    pipeline = rulelang.loads(TEXT + "  track lot = die([worn])").default
    with pytest.raises(rulelang.RuleError):
        pipeline.resolve(pipeline.filled({"worn": OWN[0]}))


def test_one_that_would_take_too_long_to_write_is_refused():
    own = {}
    for _ in range(4):
        own = {"lining": [own], "layers": 1000}
    with pytest.raises(rulelang.LimitError):
        ATTACK.filled({"worn": own})


def test_one_can_be_the_result_of_a_fixed_roll():
    pipeline = rulelang.loads(
        TEXT.replace("spare when chance(1/4)", "roll(die([worn, spare]))")
    ).default
    inputs = {"worn": "leather", "spare": OWN[1]}
    spare = pipeline.filled(inputs)["spare"]
    assert to_json(pipeline.resolve(inputs, {"picked": spare})["picked"])["soak"] == 5


def test_a_missing_field_follows_this_entry_and_these_options_alone():
    rules = rulelang.loads("""
option scale = 2
kind armor:
  soak = 0
  weight = soak * scale
  bulk = soak + 1
armor:
  | name    | soak |
  | Leather | 1    |
procedure attack:
  input worn = leather
  output load = [worn.weight, worn.bulk]
""")
    for scale in (2, 10):
        attack = rules.with_options({"scale": scale}).default
        for soak in (3, 0, 4, 3):
            assert attack.resolve({"worn": {"soak": soak}})["load"] == (soak * scale, soak + 1)
