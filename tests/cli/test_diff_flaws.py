"""The flaws that a change adds or removes, and a diff with one rule left out."""

import json
import shlex
import subprocess
from fractions import Fraction
from pathlib import Path

import pytest
from click.testing import CliRunner

from rulelang.cli.group import cli
from rulelang.service import Service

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


def changed_flaws(old, new, *words):
    """The codes of those that are added, and of those that are removed."""
    Path("old.rules").write_text(old)
    Path("new.rules").write_text(new)
    found = data("old.rules", "new.rules", *words)["findings"] or {"added": [], "removed": []}
    return [[each["code"] for each in found[sort]] for sort in ("added", "removed")]


def with_armor(*names):
    return SOUND.replace(
        "procedure", "".join(f"  | {name} | 2 |\n" for name in names) + "procedure"
    )


def test_another_procedure_neither_adds_nor_removes_a_dead_rule():
    dead = SOUND.replace("damage == 6", "damage == 7")
    assert changed_flaws(SOUND, dead)[0] == ["dead-rule"]
    more = dead + "procedure rest:\n  output gain = 1\n"
    assert changed_flaws(dead, more) == changed_flaws(more, dead) == [[], []]


def test_an_entry_that_one_side_lacks_is_no_flaw_of_that_side():
    assert changed_flaws(SOUND, with_armor("Scale"), "armor=scale") == [[], []]
    better = changed_flaws(SOUND, with_armor("Scale"), "armor.scale.soak=9")
    assert better == [["dominated"], []]


@pytest.mark.parametrize("words", ["defender ", "  until hp <= 0\n"])
def test_marking_a_role_or_an_ending_adds_no_flaw(words):
    without = IMMUNE.replace(words, "")
    assert changed_flaws(without, IMMUNE) == changed_flaws(IMMUNE, without) == [[], []]


def test_fewer_twins_are_not_new_twins():
    assert changed_flaws(with_armor("Scale", "Ring"), with_armor("Scale")) == [[], ["twins"]]


def test_a_new_failure_does_not_mend_a_dominated_entry():
    failing = SOUND.replace("taken = 0", "taken: whole from 0 to 6 = 0")  # Leather lets 7 through
    assert changed_flaws(SOUND, failing) == [["fails"], []]
    assert changed_flaws(failing, SOUND) == [[], ["fails"]]


def test_an_audit_in_full_that_runs_out_names_the_limit():
    text = run("diff", "sound.rules", "immune.rules", "--audit", "--limit", "work=10000").stdout
    assert "The rest of the audit: the work limit" in text and "--audit" not in text


def test_a_flaw_in_a_revision_has_no_command():
    subprocess.run("git init -q && git add immune.rules", shell=True, check=True)
    (removed,) = immunities(data(":immune.rules", "sound.rules")["findings"]["removed"])
    assert not removed["command"]


def test_serve_reads_the_outputs_to_rank_by_as_the_command_does():
    def reply(name):
        request = {"method": "diff", "old": {"text": SOUND}, "new": {"text": IMMUNE}, "of": [name]}
        return json.loads(Service().answer(json.dumps(request).encode()))

    assert "| armor | mean hp |" in " ".join(reply("HP")["result"]["markdown"].split())
    assert "Did you mean `taken`?" in json.dumps(reply("takn")["error"])


def test_without_one_rule():
    found = data("sound.rules", "--without", "13", "armor=mail")
    (case,) = found["effects"][0]["moved"]
    (taken,) = (each for each in case["figures"] if each["of"] == "taken")
    assert (Fraction(taken["old"]), Fraction(taken["new"])) == (Fraction(12, 6), Fraction(10, 6))
    text = run("diff", "sound.rules", "--without", "13").stdout
    assert text.startswith("sound.rules without the modifier keen") and "What changed" not in text
    assert run("diff", "sound.rules", "--without", "sound.rules:13").stdout == text
    result = run("diff", "sound.rules", "--without", "2")
    assert result.exit_code == 1 and "No rule that can be left out" in result.stderr
