import errno
import ntpath
import os
import re
import shlex
from fractions import Fraction
from pathlib import Path

import pytest
from click.testing import CliRunner

import rulelang
from rulelang.analysis.diff.compare import compare
from rulelang.cli.group import cli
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
    usual, tried = odds_of("hp", text), list(with_each_suggestion(text))
    assert len(tried) == 3
    assert all(odds_of("hp", each) != usual for each in tried)


def odds_of(name, text, **inputs):
    Path("tried.rules").write_text(text, "utf-8")
    return dict(rulelang.load("tried.rules").default.odds(inputs, name)[name])


def with_each_suggestion(text):
    for change in re.findall(r"(?m)^# change .*\n(?:#  .*\n)*", text):
        yield text.replace(change, re.sub(r"(?m)^# ", "", change))


OWN = """option decorated = no
option brutal = no
kind armor:
  cost: whole
  soak: whole
armor:
  | name | cost | soak |
  | Rags | 1    | 0    |
  | Mail | 30   | 3    |
procedure attack:
  input armor = mail
  input bonus = 0
  track hp = 10
  output fee = 0
  output taken = 0
  until hp <= 0
  step strike:
    taken = max(0, roll(d8) + bonus - armor.soak)
    taken += 2 when brutal
    fee = armor.cost + 1 when decorated
  step wound: hp -= taken
"""


@pytest.mark.parametrize(
    ("base", "watched", "inputs"),
    [
        (OWN, "hp", {}),
        (OWN.replace("= mail", "").replace("bonus = 0", "bonus: whole to 2"), "hp", {"bonus": 0}),
        (OWN + "  step tally: taken = 0\n", "hp", {}),
        (OWN + "  modifier house_rule after wound: hp += 1\n", "hp", {}),
        (OWN.replace("track hp = 10", "output hp = 10").replace("until hp <= 0", ""), None, {}),
    ],
    ids=["idle option and field", "required inputs", "a later step", "name taken", "no track"],
)
def test_each_suggestion_changes_play_in_a_users_own_rules(base, watched, inputs):
    Path("own.rules").write_text(base, "utf-8")
    assert run("new", "house", "--extends", "own.rules").exit_code == 0
    text = Path("house.rules").read_text("utf-8")

    def play(text):
        names = [watched] if watched else ["hp", "fee", "taken"]
        return [odds_of(n, text, armor=a, **inputs) for n in names for a in ("rags", "mail")]

    tried = list(with_each_suggestion(text))
    assert len(tried) == 3
    assert all(play(each) != play(text) for each in tried)


def test_a_base_on_another_drive_is_named_by_its_whole_path(monkeypatch):
    run("new", "base")
    # What Windows says, from its own module, when asked the way from one drive to another.
    monkeypatch.setattr(os.path, "relpath", lambda *_: ntpath.relpath("D:/base", "C:/house"))
    assert run("new", "house", "--extends", "base.rules").exit_code == 0
    whole = Path("base.rules").resolve().as_posix()
    assert f'extends "{whole}"\n' in Path("house.rules").read_text("utf-8")
    assert run("check", "house.rules").exit_code == 0


def test_a_full_disk_leaves_no_file_to_be_in_the_way_of_the_next_try(monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    result = run("new", "mine")
    assert (result.exit_code, os.listdir()) == (1, [])
    assert "No space left" in result.stderr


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


@pytest.mark.parametrize("system", rulelang.bundled())
def test_a_copy_stands_alone_and_means_the_same(system, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(cli, ["new", "mine", "--copy", system]).exit_code == 0
    original, copy = rulelang.load(system), rulelang.load("mine.rules")
    (change,) = compare(original, copy).changes
    assert [(detail.part, detail.new) for detail in change.details] == [("title", '"mine"')]
    assert len(copy.documents) == 1


def test_a_copy_in_another_folder_keeps_its_bases(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sub").mkdir()
    (tmp_path / "base.rules").write_text("define x = 1\n")
    (tmp_path / "top.rules").write_text('extends "./base.rules"\nextends "armor-die"\n')
    assert CliRunner().invoke(cli, ["new", "sub/mine", "--copy", "top.rules"]).exit_code == 0
    lines = 'ruleset "mine"', 'extends "../base.rules"', 'extends "armor-die"'
    assert tuple((tmp_path / "sub/mine.rules").read_text().splitlines()) == lines
