"""The flaws that a change adds or removes, and a diff with one rule left out."""

import json
import shlex
import subprocess
from fractions import Fraction
from pathlib import Path

import pytest
from click.testing import CliRunner

from rulelang.cli import cli

SOUND = """kind armor:
  soak: whole
  cost = 0
armor:
  | name    | soak |
  | Leather | 1    |
  | Mail    | 2    |
procedure attack:
  defender input armor = leather
  track hp = 5
  output taken = 0
  until hp <= 0
  modifier keen: taken += 2 when damage == 6
  step hit:
    damage = roll(d6)
    taken = max(0, damage - armor.soak)
    hp -= taken
"""
IMMUNE = SOUND.replace("| 2    |", "| 9    |").replace("+= 2", "*= 2")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sound.rules").write_text(SOUND)
    Path("immune.rules").write_text(IMMUNE)


def run(*words):
    return CliRunner().invoke(cli, words, catch_exceptions=False)


def data(*words):
    return json.loads(run("diff", *words, "--format", "json").stdout)


def immunities(findings):
    return [each for each in findings if each["code"] == "immune"]


def test_a_flaw_is_added_one_way_and_removed_the_other():
    (added,) = immunities(data("sound.rules", "immune.rules")["findings"]["added"])
    assert "mail" in added["about"] and run(*shlex.split(added["command"])[1:]).exit_code == 0
    assert immunities(data("immune.rules", "sound.rules")["findings"]["removed"]) == [added]
    text = run("diff", "sound.rules", "immune.rules").stdout
    assert "Flaws added" in text and "Flaws removed" not in text
    assert data("sound.rules", "immune.rules", "--no-audit")["findings"] is None


def test_a_flaw_that_both_sides_have_goes_unsaid():
    Path("more.rules").write_text(IMMUNE.replace("hp = 5", "hp = 6"))
    assert "Flaws" not in run("diff", "immune.rules", "more.rules").stdout


def test_a_setting_that_one_side_lacks_does_not_stop_the_audit():
    Path("more.rules").write_text(IMMUNE.replace("  track", "  input luck = 0\n  track"))
    found = data("sound.rules", "more.rules", "luck=1", "hp=2d4", "leather.soak=0")["findings"]
    assert immunities(found["added"])


def test_a_flaw_in_a_revision_has_no_command():
    subprocess.run("git init -q && git add immune.rules", shell=True, check=True)
    (removed,) = immunities(data(":immune.rules", "sound.rules")["findings"]["removed"])
    assert not removed["command"]


def test_without_one_rule():
    found = data("sound.rules", "--without", "13", "armor=mail")
    (case,) = found["effects"][0]["moved"]
    (taken,) = (each for each in case["figures"] if each["of"] == "taken")
    assert (Fraction(taken["old"]), Fraction(taken["new"])) == (Fraction(12, 6), Fraction(10, 6))
    text = run("diff", "sound.rules", "--without", "13").stdout
    assert text.startswith("sound.rules without the modifier keen") and "What changed" not in text
    result = run("diff", "sound.rules", "--without", "2")
    assert result.exit_code == 1 and "No rule that can be left out" in result.stderr
