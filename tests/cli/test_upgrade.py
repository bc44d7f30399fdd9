from pathlib import Path

import pytest
from click.testing import CliRunner

import rulelang
from rulelang.cli.group import cli

BASE = """\ufeff# Our club's rules\r
procedure attack:\r
\ttrack hp = 10\r
\tinput first   = hp   "At the start"  # keep me\r
\tuntil hp <= first / 2\r
\tmodifier strong: damage += 1\r
\tstep strike:\r
\t\tdamage = 1\r
\t\thp -= damage\r
"""
HOUSE = """extends "./base.rules"
change procedure attack:
  change step strike:
    damage = 1
    damage = 4 when hp == 10  # an ambush
    hp -= damage
"""
UPGRADED_BASE = BASE.replace("= hp  ", "= hp each round  ")
UPGRADED_HOUSE = HOUSE.replace("= 4", "= 4 without modifiers")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("base.rules").write_bytes(BASE.encode())
    Path("house.rules").write_bytes(HOUSE.encode())


def run(*words):
    return CliRunner().invoke(cli, words, catch_exceptions=False)


def texts():
    return [Path(name).read_bytes().decode() for name in ("base.rules", "house.rules")]


@pytest.mark.parametrize("paths", [["."], ["house.rules", "base.rules"]])
def test_only_the_refused_places_change_and_the_figures_stay(paths):
    assert "rulelang upgrade" in run("check", "house.rules").stderr
    done = run("upgrade", *paths)
    assert done.exit_code == 0
    assert texts() == [UPGRADED_BASE, UPGRADED_HOUSE]
    assert "`at start`" in done.stdout and "`with modifiers`" in done.stdout
    assert rulelang.load("house.rules").default.fight().mean == 4  # 10, 6, 4, 2, 0
    assert run("upgrade", *paths).stdout.count("needs no upgrade") == 2


def test_a_base_that_was_not_named_is_only_reported():
    done = run("upgrade", "house.rules")
    assert (done.exit_code, texts()) == (1, [BASE, UPGRADED_HOUSE])
    assert "base.rules: a base that must change too" in done.stdout


def test_a_base_that_only_a_house_rule_makes_unclear():
    base = "procedure p:\n  track hp = 4\n  input half = round_up(hp / 2)\n  step s: hp -= half\n"
    Path("base.rules").write_text(base)
    Path("house.rules").write_text('extends "./base.rules"\nchange procedure p: until hp <= 0\n')
    assert "name both" in run("upgrade", "house.rules").stdout
    assert run("upgrade", "base.rules", "house.rules").exit_code == 0
    assert rulelang.load("house.rules").default.fight().mean == 3  # 4, 2, 1, 0


def test_a_base_that_two_paths_lead_to_is_rewritten_once():
    Path("club").mkdir()
    Path("club/more.rules").write_text('extends "../base.rules"\n')
    Path("both.rules").write_text('extends "./club/more.rules"\nextends "./base.rules"\n')
    assert "base.rules: 1 place rewritten" in run("upgrade", "both.rules", "base.rules").stdout
    assert texts() == [UPGRADED_BASE, HOUSE]


def test_a_bundled_name_is_no_file():
    assert "bundled ruleset" in run("upgrade", "armor-value").stderr


def test_check_writes_nothing():
    result = run("upgrade", "--check", ".")
    assert (result.exit_code, texts()) == (1, [BASE, HOUSE])
    assert "would read" in result.stdout and "now reads" not in result.stdout


def test_a_file_with_a_mistake_of_its_own_is_left_whole():
    broken = BASE + "\t\thp -= nothing\r\n"
    Path("base.rules").write_bytes(broken.encode())
    done = run("upgrade", "base.rules")
    assert (done.exit_code, texts()[0]) == (1, broken)
    assert "`nothing`" in done.stderr


def test_more_places_than_one_load_reports():
    inputs = "".join(f"  input i{n} = hp\n" for n in range(120))
    text = f"procedure p:\n  track hp = 3\n{inputs}  until hp <= 0\n  step s: hp -= 1\n"
    Path("many.rules").write_text(text)
    assert "120 places rewritten" in run("upgrade", "many.rules").stdout
    assert Path("many.rules").read_text() == text.replace("= hp\n", "= hp each round\n")
