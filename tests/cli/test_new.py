import os
import re
import shlex
from fractions import Fraction
from pathlib import Path

import pytest
from click.testing import CliRunner

import rulelang
from rulelang.cli import cli
from rulelang.loader import bundled

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and odd file names")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*words):
    return CliRunner().invoke(cli, words, catch_exceptions=False)


def test_the_starter_works_and_so_do_the_commands_that_it_suggests():
    suggested = run("new", "My Rules").stdout.splitlines()[1:]
    assert [run(*shlex.split(line)[1:]).exit_code for line in suggested] == [0, 0, 0]
    assert run("check", ".").stdout == "My Rules.rules: ok, 2 examples passed\n"
    assert run("fmt", "--check", ".").exit_code == 0
    taken = rulelang.load("My Rules.rules").default.odds({})["taken"]
    assert taken.mean == Fraction(1, 2) * Fraction(sum(range(8)), 8)


@pytest.mark.parametrize("base", bundled())
def test_house_rules_pass_and_so_does_each_suggestion(base):
    run("new", "house", "--extends", base)
    assert run("check", "house.rules").stdout == "house.rules: ok, 1 example passed\n"
    text = Path("house.rules").read_text("utf-8")
    switched_on = rulelang.loads(re.sub(r"(?m)^# (?=change|  )", "", text))
    assert switched_on.default.steps[-1].name == "house_rule"
    assert switched_on.options != rulelang.load(base).options


def test_a_base_is_named_from_the_new_files_folder():
    Path("inner").mkdir()
    run("new", "base.rules")
    run("new", "inner/house", "--extends", "base.rules")
    assert 'extends "../base.rules"\n' in Path("inner/house.rules").read_text("utf-8")
    assert run("check", "inner").exit_code == 0


@posix_only
@pytest.mark.parametrize("name", ['a" extends "b', "a\\", "a\noption x = 1", "“{é}” # $x", "-p"])
def test_the_name_stays_text(name):
    assert run("new", "--", name).exit_code == 0
    rules = rulelang.load(f"{name}.rules")
    assert (rules.title, dict(rules.options)) == (name.replace("\n", "\ufffd"), {})


def test_nothing_is_overwritten():
    Path("mine.rules").write_text("precious")
    result = run("new", "mine")
    assert (result.exit_code, Path("mine.rules").read_text()) == (1, "precious")
    assert "already exists" in result.stderr


@posix_only
def test_a_dangling_link_is_not_followed():
    Path("mine.rules").symlink_to("elsewhere")
    assert run("new", "mine").exit_code == 1
    assert not Path("elsewhere").exists()


@pytest.mark.parametrize(
    ("words", "status", "says"),
    [
        (["x", "--extends", "armor-valu"], 1, "Did you mean `armor-value`?"),
        (["missing/x"], 1, "I can't write"),
        ([""], 2, "Give the rules a name"),
        ([".."], 2, "Give the rules a name"),
    ],
)
def test_a_mistake_writes_nothing(words, status, says):
    result = run("new", *words)
    assert (result.exit_code, os.listdir()) == (status, [])
    assert says in result.stderr


@pytest.mark.parametrize("base", [*bundled(), "base.rules"])
def test_the_example_outlasts_the_suggestions_or_says_that_it_will_not(base):
    run("new", "base")
    run("new", "house", "--extends", base)
    text = Path("house.rules").read_text("utf-8")
    Path("house.rules").write_text(re.sub(r"(?m)^# (?=change|  )", "", text), "utf-8")
    assert run("check", "house.rules").exit_code == ("alter its figures" in text)
