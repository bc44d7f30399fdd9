import gc
import json
from fractions import Fraction

import pytest
from balance_rules import REROLL, SHIELD
from hypothesis import given, settings
from hypothesis import strategies as st

import rulelang
from rulelang.service import Service, cache, methods, texts

SOAK = """
option least = 0
procedure attack:
  input soak = 2
  track hp = 1
  output taken = 0
  until hp <= 0 "down"
  step hurt:
    blow = roll(d8)
    taken = max(least, blow - soak)
    hp -= taken
example "Two are stopped" of attack:
  rolled blow = 5
  expect taken == 3
"""
HOUSE = 'extends "./soak.rules"\nchange option least = 1\n'
SERVICE = Service()


def ask(service=SERVICE, **request):
    return json.loads(service.answer(json.dumps(request).encode()))


def mean_taken(service=SERVICE, **request):
    return ask(service, method="odds", **request)["result"]["results"][0]["outputs"]["taken"][
        "mean"
    ]


def message(reply):
    return reply["error"]["diagnostics"][0]["message"]


def test_list_names_each_bundled_ruleset():
    found = ask(method="list")["result"]["rulesets"]
    assert [each["ruleset"] for each in found] == list(rulelang.bundled())
    assert all(each["procedures"][0] == "attack" and each["about"] for each in found)


def test_schema_describes_all_that_a_form_needs():
    found = ask(method="schema", text=SOAK)["result"]
    assert found["inputs"] == rulelang.loads(SOAK).default.schema()
    assert list(found["options"]["properties"]) == ["least"]
    assert list(found["outputs"]["properties"]) == ["hp", "taken"]
    assert (found["rolls"], found["endings"], found["bases"]) == (["blow"], ["down"], {})


def test_resolve_gives_the_originals_worked_figure():
    reply = ask(
        id="a",
        method="resolve",
        ruleset="armor-value",
        inputs={"armor": "chain mail", "weapon": "mace"},
        rolled={"attack_roll": 15, "damage_roll": 4},
    )
    outputs = reply["result"]["outputs"]
    assert (reply["id"], outputs["blocked"], outputs["stun"], outputs["real"]) == ("a", 1, 2, 1)


def test_the_seed_of_a_reply_repeats_it():
    first = ask(method="resolve", ruleset="armor-value")["result"]
    assert ask(method="resolve", ruleset="armor-value", seed=first["seed"])["result"] == first
    assert ask(method="resolve", text=SOAK, seed=0)["result"]["seed"] == 0


def test_odds_and_options():
    assert mean_taken(text=SOAK) == "21/8"
    assert mean_taken(text=SOAK, options={"least": 1}) == "23/8"
    assert mean_taken(text=SOAK) == "21/8"
    assert "whole number" in message(ask(method="odds", text=SOAK, options={"least": True}))


def test_fight():
    (found,) = ask(method="fight", text=SOAK, rounds=2)["result"]["results"]
    assert (found["mean"], found["median"]) == ("4/3", 1)
    assert found["ends_on"] == [[1, "3/4"], [2, "3/16"]]
    assert Fraction(found["unfinished"]) == Fraction(1, 16)


def test_check_reports_mistakes_as_its_result():
    assert ask(method="check", text=SOAK)["result"]["passed"]
    failed = ask(method="check", text=SOAK.replace("== 3", "== 4"))["result"]
    assert [(each["line"], each["passed"]) for each in failed["examples"]] == [(12, False)]
    typo = ask(method="check", text=SOAK.replace("- soak", "- saok"), name="mine.rules")["result"]
    assert (typo["diagnostics"][0]["file"], typo["diagnostics"][0]["line"]) == ("mine.rules", 10)
    assert ask(method="check")["error"]["kind"] == "request"


def test_highlight():
    spans = ask(method="highlight", text="define x = d6")["result"]["spans"]
    assert spans[0] == [0, 6, "keyword"] and spans[-1] == [11, 13, "dice"]


def test_errors_say_their_kind():
    refused = ask(method="resolve", ruleset="armor-value", inputs={"charge": True})
    assert refused["error"]["kind"] == "refused"
    small = ask(Service(rulelang.Limits(faces=6)), method="odds", text=SOAK)["error"]
    assert (small["kind"], small["limit"]) == ("limit", "faces")
    assert ask(method="odds", text="procedure")["error"]["kind"] == "rules"


def test_no_request_reaches_a_file(tmp_path, monkeypatch):
    path = tmp_path / "soak.rules"
    path.write_text(SOAK)
    monkeypatch.chdir(tmp_path)
    for name in (str(path), "soak.rules", "./soak.rules", "../rulesets/armor-value"):
        assert "no bundled ruleset" in message(ask(method="odds", ruleset=name))
        house = {"text": f'extends "{name}"', "name": str(tmp_path / "house.rules")}
        assert "no rules called" in message(ask(method="odds", **house))


def test_bases_come_with_the_request_and_are_never_remembered_for_another():
    assert mean_taken(text=HOUSE, bases={"soak.rules": SOAK}) == "23/8"
    assert mean_taken(text=HOUSE, bases={"./soak.rules": SOAK.replace("= 2", "= 0")}) == "9/2"
    assert "no rules called" in message(ask(method="odds", text=HOUSE))


def test_a_base_finds_its_own_base_from_its_folder():
    bases = {"old/house.rules": HOUSE, "old/soak.rules": SOAK}
    found = ask(method="schema", text='extends "old/house.rules"', bases=bases)["result"]
    assert found["bases"] == bases
    assert ask(method="schema", text='extends "armor-die"')["result"]["bases"] == {}


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (b"{", "isn't JSON"),
        (b'{"id": 1} {"id": 2}', "isn't JSON"),
        (b'{"id": NaN}', "isn't JSON"),
        (b'{"id": 1e999}', "`id` must be"),
        (b'{"id": [1]}', "`id` must be"),
        (b'{"id": ' + b"9" * 5000 + b"}", "too many digits"),
        (b'{"method": "caf\xe9"}', "isn't UTF-8"),
        (b"[" * 1_000_000, "too many brackets"),
        (b"[]", "JSON object"),
        (b"{}", "must name its `method`"),
        (b'{"method": ["list"]}', "must name its `method`"),
        (b'{"method": "\\ud800"}', "no method called"),
        (b'{"method": "odds", "input": {}}', "takes no `input`"),
        (b'{"method": "odds", "of": [1]}', "`of` must be"),
        (b'{"method": "resolve", "seed": -1}', "`seed` must be"),
        (b'{"method": "resolve", "seed": true}', "`seed` must be"),
        (b'{"method": "odds", "text": "", "bases": {"a": 1}}', "`bases` must be"),
        (b'{"method": "odds", "text": "", "ruleset": "armor-die"}', "either `ruleset` or `text`"),
        (b'{"method": "highlight"}', "needs `text`"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_request_is_told_why(line, said):
    answer = SERVICE.answer(line)
    assert answer.isascii() and "\n" not in answer
    assert json.loads(answer)["error"]["kind"] == "request"
    assert said in message(json.loads(answer))


def test_a_fault_of_our_own_is_a_reply_too(monkeypatch):
    monkeypatch.setattr(texts, "highlight", lambda text, limits: 1 / 0)
    reply = ask(id=3, method="highlight", text="")
    assert (reply["id"], reply["error"]["kind"]) == (3, "internal")


WORDS = st.sampled_from(["soak", "hp", "least", "blow", "taken", "attack", "d6", "soak=0..2", ""])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 30) | st.floats() | st.text(max_size=5) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=300)
@given(st.sampled_from(list(methods.METHODS)), st.data())
def test_any_request_gets_a_result_or_a_plain_error(method, data):
    fields = st.sampled_from(("id", *methods.METHODS[method].fields))
    request = {"text": SOAK} | data.draw(st.dictionaries(fields, VALUES, max_size=2))
    reply = ask(method=method, **request)
    assert "result" in reply or reply["error"]["kind"] != "internal", reply


def _rulesets_alive(name):
    gc.collect()
    return sum(
        isinstance(each, rulelang.Ruleset) and each.name == name for each in gc.get_objects()
    )


def test_only_the_latest_rulesets_stay_loaded():
    service = Service()
    for number in range(3 * cache.MOST_RULESETS):
        text = f"{SOAK}# {number // 3}"
        ask(service, method="schema", text=text, name="many", options={"least": number})
    assert _rulesets_alive("many") <= cache.MOST_RULESETS + 1


def test_large_rulesets_are_dropped_sooner():
    service = Service()
    for number in range(8):
        text = f"{SOAK}# {str(number) * (cache.MOST_CHARACTERS // 3)}"
        ask(service, method="schema", text=text, name="large")
    assert _rulesets_alive("large") == 2


def test_the_same_text_is_loaded_once():
    kept = cache.RulesetCache(rulelang.Limits())
    for request in ({"text": SOAK}, {"text": SOAK, "options": {"least": 1}}):
        assert kept.ruleset(request) is kept.ruleset(dict(request))


def test_sweep_gives_one_figure_a_cell():
    def figures(**request):
        found = ask(method="sweep", text=SOAK, by={"soak": "6..8"}, **request)["result"]
        assert found["axes"] == [{"name": "soak", "values": [6, 7, 8], "labels": ["6", "7", "8"]}]
        return [cell["figure"] for cell in found["cells"]]

    assert figures(of=["taken"]) == ["3/8", "1/8", "0"]
    assert figures(of=["taken"], figure="chance_of_zero") == ["3/4", "7/8", "1"]
    assert figures(figure="rounds") == ["4", "8", None]
    listed = ask(method="sweep", text=SOAK, by={"soak": [6, "8"]}, of=["taken"])["result"]
    assert [cell["figure"] for cell in listed["cells"]] == ["3/8", "0"]
    assert (
        ask(method="sweep", text=SOAK, by={"soak": [{}]}, of=["taken"])["error"]["kind"] == "rules"
    )
    charges = ask(method="sweep", ruleset="armor-value", by={"charge": None}, of=["hit"])
    assert ["refused" in cell for cell in charges["result"]["cells"]] == [False, True]


def test_writing_out_the_odds_counts_as_work():
    text, meter = SOAK.replace("d8", "300d6"), rulelang.Meter(rulelang.Limits())
    assert len(rulelang.loads(text).default.odds(of="taken", meter=meter)["taken"]) == 1501
    limits = rulelang.Limits(work=meter.limits.work - meter.left + 100 * 1501)
    assert ask(Service(limits), method="odds", text=text, of=["taken"])["error"]["limit"] == "work"


def test_an_error_has_a_code_and_the_edits_that_mend_it():
    text = SOAK.replace("max(", "maxx(")
    (found,) = ask(method="odds", text=text)["error"]["diagnostics"]
    (edit,) = found["fixes"][0]["edits"]
    lines = text.split("\n")
    line = lines[edit["line"] - 1]
    lines[edit["line"] - 1] = (
        line[: edit["column"] - 1] + edit["text"] + line[edit["end_column"] - 1 :]
    )
    assert (found["code"], "\n".join(lines)) == ("unknown-function", SOAK)


def test_an_option_among_the_inputs_is_refused():
    reply = ask(method="odds", text=SOAK, options={"least": 1}, inputs={"least": 2})
    assert reply["error"]["diagnostics"][0]["code"] == "unknown-input"


def test_audit():
    found = ask(method="audit", text=SOAK, inputs={"soak": 8})["result"]
    assert "immune" in json.dumps(found)


#: Each blow drops a foe 3 times in 4, unless its soak is 8.
SIDES = {"text": SOAK.replace("input soak", "defender input soak"), "sides": ["1", "1"]}


def test_a_battle_between_sides():
    (found,) = ask(method="fight", order="together", **SIDES)["result"]["results"]
    assert found["endings"] == {"a": "1/5", "b": "1/5", "draw": "3/5"}
    assert found["battle"]["order"] == "together"
    grid = ask(method="sweep", by={"a.soak": [2, 8]}, figure="ending=a", **SIDES)["result"]
    assert [cell["figure"] for cell in grid["cells"]] == ["4/5", "1"]
    assert grid["battle"]["order"] == "written"


def test_a_fight_is_told_from_a_seed():
    first, again = (ask(method="tell", seed=4, **SIDES)["result"] for _ in range(2))
    assert first == again
    assert first["ending"] == first["rounds"][-1]["ending"] in ("a", "b")
    endless = ask(method="tell", text=SOAK, inputs={"soak": 8}, rounds=3)["result"]
    assert (len(endless["rounds"]), endless["ending"]) == (3, None)


def test_what_is_left_and_when():
    asked = {"text": SOAK, "of": ["hp"], "after": 1}
    (found,) = ask(method="fight", when="hp < 1", **asked)["result"]["results"]
    assert (found["chance"], found["final"]["hp"]["mean"]) == ("3/4", "-5/2")
    grid = ask(method="sweep", by={"soak": [2, 8]}, figure="final", **asked)["result"]
    assert [cell["figure"] for cell in grid["cells"]] == ["-13/8", "1"]


def test_decisions():
    assert ask(method="schema", text=REROLL)["result"]["decisions"] == [
        {"name": "again", "chooser": "player"}
    ]
    trace = ask(method="resolve", text=REROLL, chosen={"again": True})["result"]["trace"]
    assert [event["kind"] for event in trace].count("roll") == 2
    (found,) = ask(method="odds", text=REROLL, most="score")["result"]["results"]
    assert (found["best_play"]["best"], found["best_play"]["usual"]) == ("17/4", "7/2")
    assert len(found["tactic"][0]["rows"]) == 6
    asked = {"text": REROLL, "of": ["score"], "by": {"die": ["d2", "d6"]}, "most": "score"}
    assert [cell["figure"] for cell in ask(method="sweep", **asked)["result"]["cells"]] == [
        *("7/4", "17/4")
    ]


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ({"method": "fight", "most": "rounds", "after": 2}, "after"),
        ({"method": "fight", "most": "rounds", "least": "rounds"}, "not both"),
        ({"method": "fight", "sides": "a"}, "a list of two strings"),
        ({"method": "fight", "sides": ["1", "1"], "order": "late"}, "order"),
        ({"method": "sweep", "by": {"hp": [1]}, "of": ["hp"], "after": 1}, "is for fights"),
        ({"method": "sweep", "by": {"hp": [1]}, "figure": "ending=up"}, "`up`"),
    ],
)
def test_mistaken_questions(asked, said):
    assert said in message(ask(text=SHIELD, **asked))


def test_the_question_in_a_battles_reply_gives_the_same_answer_again():
    rules = {"ruleset": "armor-die", "sides": ["hp=d4", "2 hp=2"], "order": "random"}
    asked = {"inputs": {"b.armor": "leather"}, "options": {"leather.class": 4}}
    (first,) = ask(method="fight", **rules, **asked)["result"]["results"]
    filled = {key: first[key] for key in asked}
    assert ask(method="fight", **rules, **filled)["result"]["results"] == [first]
    assert first["endings"] != ask(method="fight", **rules)["result"]["results"][0]["endings"]
