"""The page's documents are the commands' own."""

import csv
import io
import json
import shlex

import pytest
from click.testing import CliRunner

import rulelang
from rulelang import Limits
from rulelang.cli.group import cli
from rulelang.diagnostics import Source
from rulelang.play.methods import PAGE_METHODS
from rulelang.service import Service
from rulelang.syntax.style.formatter import format_source

SERVICE = Service(methods=PAGE_METHODS)


def ask(method, **request):
    reply = json.loads(SERVICE.answer(json.dumps({"method": method, **request}).encode()))
    return reply.get("result") or reply["error"]


def printed(*words):
    return CliRunner().invoke(cli, list(map(str, words)), catch_exceptions=False).stdout


@pytest.mark.parametrize(
    ("method", "asked", "words"),
    [
        ("odds", {"of": ["taken"], "inputs": {"hp": "3"}}, "odds --of taken hp=3"),
        ("fight", {"inputs": {"hp": "3"}}, "fight hp=3"),
        (
            "grid",
            {"by": {"armor": None, "hp": "1..2"}, "figure": "rounds"},
            "fight --by armor --by hp=1..2",
        ),
    ],
)
def test_markdown_and_csv_are_as_the_command_gives_them(soak, method, asked, words):
    found = ask(f"{method}_document", text=soak.read_text(), **asked)
    verb, *rest = words.split()
    assert found["markdown"] + "\n" == printed(verb, soak, *rest, "--format", "markdown")
    assert found["csv"] == printed(verb, soak, *rest, "--format", "csv")


def test_an_option_that_is_set_is_named():
    asked = {"ruleset": "armor-die", "options": {"armor_rule": "flat"}, "of": ["taken"]}
    assert "armor_rule = flat" in ask("odds_document", **asked)["markdown"]
    assert ask("grid_card", **asked, by={"armor": None})["fixed"] == ["armor_rule = flat"]
    assert ask("grid_card", **asked, by={"armor_rule": None})["fixed"] == []


def test_an_estimate_keeps_its_margin_in_csv(soak):
    text = soak.read_text().replace("    hp -= taken", "    hp -= taken\n    hp += 1 when hp > 0")
    assert "±" in ask("fight_document", text=text)["csv"].splitlines()[1]


def test_each_finding_shows_what_its_command_prints(soak, monkeypatch):
    text = soak.read_text().replace("| 6 ", "| 8 ").replace("whole\n", "whole\n  cost = 1\n")
    text = text.replace("input armor", "defender input armor").replace("hp <= 0", "hp + will <= 1")
    text = text.replace("  output", "  track will = 1\n  output")
    text = text.replace("    hp -=", "    will -= min(taken, will)\n    hp -=")
    soak.write_text(text.replace("  step", "  modifier idle: taken += 1 when taken < 0\n  step"))
    monkeypatch.chdir(soak.parent)
    rules = {"text": soak.read_text(), "name": soak.name}
    rows = [
        row
        for cost in (None, "cost")
        for row in csv.DictReader(io.StringIO(ask("audit_document", **rules, cost=cost)["csv"]))
    ]
    assert {"immune", "dead-rule", "dominated"} <= {row["code"] for row in rows}
    assert any("idle" in row["finding"] for row in rows)
    assert any("--of hp,will" in row["command"] for row in rows)
    for row in rows:
        shown = ask("finding_document", **rules, command=row["command"])
        if "idle" in row["finding"]:
            assert "idle" in rules["text"].splitlines()[shown["place"]["line"] - 1]
        else:
            words = shlex.split(row["command"])[1:]
            assert shown["markdown"] + "\n" == printed(*words, "--format", "markdown")


@pytest.mark.parametrize("command", [None, "'", "rulelang play x", "rulelang diff x --without y"])
def test_another_command_is_refused(command):
    assert ask("finding_document", ruleset="armor-die", command=command)["kind"] == "request"


def test_the_starter_is_tidy_and_has_a_battle():
    text = ask("begin", title='My "own"')["text"]
    rules = rulelang.loads(text)
    assert (rules.title, list(rules), list(rules.warnings)) == (
        'My "own"',
        ["attack", "ambush"],
        [],
    )
    assert ask("check", text=text)["passed"]
    assert format_source(Source("", text), Limits()) == text


@pytest.mark.parametrize("field", [{"stats": ["mean"]}, {"decimals": True}])
def test_a_card_refuses_what_would_change_its_figures(field):
    assert ask("fight_card", ruleset="armor-die", **field)["kind"] == "request"
