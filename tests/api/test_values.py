"""What goes in and comes out of a pipeline."""

from decimal import Decimal
from fractions import Fraction
from types import MappingProxyType

import jsonschema
import pytest

import rulelang
from rulelang.engine.values import exact_text, to_json

ECHO = rulelang.loads("""
choice place: head, Left_Arm
kind armor:
  soak: whole from 0
  weak: list of place = []
  penalty = round_down(soak / 3)
armor:
  | name          | soak |
  | Ogre's Hide   | 3    |
  | Chain Mail    | 7    |
procedure echo:
  track count: whole from -5 to 50 = 0 "How many"
  track share: number = 1
  track on = no
  track label = ""
  track damage = d6
  track where = head
  track worn = chain_mail
  track held: list of whole = []
  track hp: whole per place = 5
  output penalty = 0
  step read: penalty = worn.penalty
""")["echo"]


@pytest.mark.parametrize(
    ("name", "given", "expected"),
    [
        ("count", 3, 3),
        ("count", "+3", 3),
        ("count", 3.0, 3),
        ("count", Fraction(6, 2), 3),
        ("share", 2, Fraction(2)),
        ("share", 0.1, Fraction(1, 10)),
        ("share", Decimal("0.25"), Fraction(1, 4)),
        ("share", "30%", Fraction(3, 10)),
        ("share", "53/3", Fraction(53, 3)),
        ("share", "50/100", Fraction(1, 2)),
        ("on", True, True),
        ("on", "Yes", True),
        ("label", "a, b | # c", "a, b | # c"),
        ("damage", "2D6+1", "2d6 + 1"),
        ("damage", 4, "4"),
        ("where", "left arm", "left_arm"),
        ("worn", "OGRES-HIDE", "ogres_hide"),
        ("worn", "Ogre’s Hide", "ogres_hide"),
        ("held", [6, "4"], (6, 4)),
        ("held", "6,4,3", (6, 4, 3)),
        ("held", "", ()),
        ("hp", 2, {"head": 2, "left_arm": 2}),
        ("hp", {"Left Arm": 1, "head": 9}, {"head": 9, "left_arm": 1}),
        ("hp", "left_arm = 1, head = 9", {"head": 9, "left_arm": 1}),
    ],
)
def test_accepted(name, given, expected):
    for outcome in (ECHO.resolve({name: given}), ECHO.explain({name.upper(): given})):
        assert outcome[name] == expected
        assert isinstance(outcome[name], type(expected))
    assert dict(ECHO.odds({name: given})[name]) == {outcome[name]: 1}


@pytest.mark.parametrize(
    ("inputs", "words"),
    [
        ({"cont": 1}, ["`cont`", "Did you mean `count`?"]),
        ({"count": True}, ["`count`", "whole number"]),
        ({"count": 1.5}, ["`count`", "whole number"]),
        ({"count": None}, ["`count`", "leave it out"]),
        ({"count": 51}, ["`count`", "from -5 to 50", "51"]),
        ({"count": 1, "COUNT": 2}, ["given twice"]),
        ({"share": float("nan")}, ["`share`"]),
        ({"on": 1}, ["`on`", "yes or no"]),
        ({"where": "leg"}, ["`leg`", "`head` and `left_arm`"]),
        ({"where": 0}, ["`where`", "`head` and `left_arm`"]),
        ({"damage": "roll(d6)"}, ["only in a step"]),
        ({"hp": {"head": 1}}, ["`left_arm`"]),
        ({"worn": {}}, ["`soak`"]),
        ({"worn": {"soak": -1}}, ["`soak`", "at least 0"]),
        ({"worn": {"soak": 1, "penalti": 2}}, ["Did you mean `penalty`?"]),
        (["count"], ["mapping"]),
    ],
)
def test_refused(inputs, words):
    for ask in (ECHO.resolve, ECHO.explain, ECHO.odds):
        with pytest.raises(rulelang.RuleError) as caught:
            ask(inputs)
        (diagnostic,) = caught.value.diagnostics
        assert all(word in f"{diagnostic.message} {diagnostic.hint}" for word in words)


def test_a_host_brings_its_own_entry():
    assert ECHO.resolve({"worn": {"soak": 9}})["penalty"] == 3
    outcome = ECHO.resolve(MappingProxyType({"worn": {"name": "My Coat", "soak": 9, "penalty": 1}}))
    assert (outcome["worn"], outcome["penalty"]) == ("my_coat", 1)


def test_an_outcome_is_read_only_and_can_be_fed_back():
    outcome = ECHO.resolve({"damage": "4d6kh3 - 1", "share": "1/3"})
    with pytest.raises(TypeError):
        outcome["count"] = 1
    tracks = {name: outcome[name] for name in ECHO.inputs}
    assert ECHO.resolve(tracks) == ECHO.resolve(to_json(tracks)) == outcome


def test_json_follows_the_declared_type():
    assert to_json(ECHO.resolve({"share": 18, "held": [1]})) == {
        "count": 0,
        "share": "18",
        "on": False,
        "label": "",
        "damage": "d6",
        "where": "head",
        "worn": "chain_mail",
        "held": [1],
        "hp": {"head": 5, "left_arm": 5},
        "penalty": 2,
    }


def test_exact_text_has_no_digit_limit():
    assert exact_text(Fraction(-1, 10**5000)) == "-1/1" + "0" * 5000


def test_the_schema_accepts_what_the_pipeline_does():
    schema = ECHO.schema()
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    assert schema["properties"]["count"]["description"] == "How many"
    defaults = {name: found["default"] for name, found in schema["properties"].items()}
    assert defaults == to_json(ECHO.filled())
    for good in (defaults, {"worn": {"soak": 2, "weak": ["head"]}}, {"hp": 3}, {"share": 0.5}):
        assert validator.is_valid(good)
        assert ECHO.resolve(good).keys() == ECHO.outputs.keys()
    for bad in ({"count": 51}, {"where": "leg"}, {"other": 1}, {"worn": {}}, {"hp": {"head": 1}}):
        assert not validator.is_valid(bad)


def test_options(dented):
    rolled = {"attack_roll": 20, "place_roll": 1, "damage": 2}
    assert dented["attack"].resolve(rolled=rolled)["taken"] == 0
    harsher = dented.with_options({"Least Damage": "3"})
    assert harsher["attack"].resolve(rolled=rolled)["taken"] == 3
    assert (dented.options, harsher.options) == ({"least_damage": 0}, {"least_damage": 3})
    with pytest.raises(rulelang.RuleError, match="Did you mean `least_damage`"):
        dented.with_options({"least_damag": 1})
    with pytest.raises(rulelang.RuleError, match="It is an option"):
        dented["attack"].resolve({"least_damage": 1})


def test_a_ruleset_is_a_mapping_of_pipelines(dented):
    assert list(dented) == ["attack"]
    assert [step.name for step in dented["Attack"].steps] == ["to_hit", "absorb", "wear"]
    assert "defend" not in dented
    with pytest.raises(rulelang.RuleError, match="Did you mean `attack`"):
        dented["atack"]
