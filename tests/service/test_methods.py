"""The methods and fields that match the commands."""

import json
from pathlib import Path

import pytest
from commands import ask as command

import rulelang
from rulelang.cli.group import cli
from rulelang.service import Service
from rulelang.service.methods import METHODS

SERVICE = Service(rulelang.Limits(work=50_000_000))
HOUSE = 'extends "armor-die"\n\nchange armor leather:\n  class = 4\n'


def ask(method, **fields):
    reply = json.loads(SERVICE.answer(json.dumps({"method": method, **fields}).encode()))
    return reply.get("result") or reply["error"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("house.rules").write_text(HOUSE)


def test_every_command_but_the_servers_is_a_method():
    assert set(cli.list_commands(None)) - set(METHODS) == {"play", "serve", "lsp"}


@pytest.mark.parametrize("method", ["start", "resolve"])
def test_a_run_asks_without_state(method):
    asked, answers = [], []
    run = {"ruleset": "armor-die", "inputs": {"armor": "leather"}}
    for answer in ([15], [5], [4], True):
        reply = ask(method, **run, answers=answers)
        asked.append(reply["needs"]["name"])
        answers = [*reply["answers"], answer]
    reply = ask(method, **run, answers=answers)
    assert asked == ["attack_roll", "damage_rolls", "armor_roll", "raises_die"]
    assert (reply["needs"], reply["state"], reply["unused"]) == (None, {"hp": 18}, [])
    assert ask(method, **run, answers=[[21]])["diagnostics"][0]["name"] == "attack_roll"


def test_diff_show_and_new_give_what_the_commands_do():
    found = ask("diff", old={"ruleset": "armor-die"}, new={"text": HOUSE, "name": "house.rules"})
    assert "leather" in found.pop("markdown").lower()
    assert found == command("diff armor-die house.rules").data()
    for brief in (False, True):
        page = command(f"show house.rules --format markdown {'--brief' * brief}").run().stdout
        assert ask("show", text=HOUSE, name="house.rules", brief=brief)["markdown"] + "\n" == page
    ways = {"": {}, "--extends armor-die": {"extends": "armor-die"}}
    ways["--copy armor-die"] = {"ruleset": "armor-die"}
    for flags, fields in ways.items():
        command(f"new mine {flags}").run()
        assert ask("new", title="mine", **fields)["text"] == Path("mine.rules").read_text()
        Path("mine.rules").unlink()


def test_no_method_reads_a_file():
    for reply in (
        ask("new", title="x", extends="./house.rules"),
        ask("diff", old={"ruleset": "house.rules"}, new={"text": HOUSE}),
        ask("show", text='extends "./house.rules"'),
    ):
        assert reply["kind"] in ("rules", "request")


def test_fmt_upgrade_entries_and_version():
    assert ask("fmt", text=HOUSE.replace("  class = ", "     class="))["text"] == HOUSE
    assert ask("upgrade", text=HOUSE) == {"text": HOUSE, "bases": {}, "changes": []}
    assert ask("entries", text=HOUSE, kind="armor")["entries"]["leather"]["class"] == 4
    found = ask("version")
    assert (found["version"], found["limits"]["work"]) == (rulelang.__version__, 50_000_000)


def test_trials_and_stats_match_the_command_and_are_held_to_the_limit():
    asked = {"ruleset": "armor-die", "of": ["taken"], "seed": 3, "stats": ["zero"]}
    line = "odds armor-die --of taken --trials 200 --seed 3 --stat zero"
    assert ask("odds", **asked, trials=200) == command(line).data()
    assert ask("odds", **asked, trials=10**9, limits={"work": 10**5})["limit"] == "work"


def test_decimals_stand_beside_the_fractions():
    rules = {"ruleset": "armor-die", "decimals": True}
    (result,) = ask("odds", **rules, of=["hit"])["results"]
    hit = result["outputs"]["hit"]
    assert hit["mean"] == "11/20"
    assert hit["decimals"] == {"mean": 0.55, "distribution": [[False, 0.45], [True, 0.55]]}
    (fight,) = ask("fight", **rules, inputs={"hp": 1, "armor": "unarmored"}, rounds=1)["results"]
    assert fight["decimals"] == {
        "mean": 20 / 11,
        "ends_on": [[1, 0.55]],
        "unfinished": 0.45,
        "endings": {"out of hit points": 1},
        "never": 0,
    }
    cells = ask("sweep", **rules, by={"attack_bonus": [0, 1]}, of=["hit"])["cells"]
    assert [cell["decimals"] for cell in cells] == [{"figure": 0.55}, {"figure": 0.6}]
    diff = ask("diff", old={"ruleset": "armor-die"}, new={"text": HOUSE}, decimals=True)
    figure = diff["effects"][0]["moved"][0]["figures"][0]
    assert figure["decimals"]["old"] != figure["decimals"]["new"] and "decimals" not in diff


def test_a_requests_limits_are_its_own_and_never_above_the_servers():
    fight = {"ruleset": "armor-die"}
    assert "results" in ask("fight", **fight)
    assert ask("fight", **fight, limits={"work": 100})["limit"] == "work"
    assert ask("fight", **fight, limits={"file_size": 100})["limit"] == "file_size"
    assert "results" in ask("fight", **fight)
    for bad in ({"work": 50_000_001}, {"work": 0}, {"work": True}, {"wrok": 5}):
        assert ask("fight", **fight, limits=bad)["kind"] == "request"
