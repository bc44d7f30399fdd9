"""Decisions in a diff."""

import json
from fractions import Fraction

import pytest
from click.testing import CliRunner

from rulelang.cli.group import cli

RULES = """
choice swing: quick, heavy, wild
procedure attack:
  track hp = 1
  output dealt = 0
  until hp <= 0
  step strike:
    attacker chooses swing from [quick, heavy] usually quick
    if swing is heavy:
      dealt = roll(d10) - 2
    else:
      dealt = roll(d6) - 2
    hp -= 1 when dealt > 0
procedure twice:
  output total = 0
  step both:
    blow = attack(hp = 1)
    total = 2 * blow.dealt
"""


@pytest.fixture
def diff(tmp_path):
    def run(old, new, *words, fails=False):
        assert RULES.count(old) == 1
        for name, text in ("a", RULES), ("b", RULES.replace(old, new)):
            (tmp_path / f"{name}.rules").write_text(text)
        paths = (str(tmp_path / f"{name}.rules") for name in "ab")
        result = CliRunner().invoke(cli, ["diff", *paths, *words], catch_exceptions=False)
        assert result.exit_code == fails, result.output
        return " ".join((result.stderr if fails else result.stdout).split())

    return run


def figures(text):
    (case,) = json.loads(text)["effects"][0]["moved"]
    return {f["of"]: (Fraction(f["old"]), Fraction(f["new"])) for f in case["figures"]}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("attacker chooses", "defender chooses"),
        ("[quick, heavy]", "[quick]"),
        ("[quick, heavy]", "[quick, heavy, wild]"),
        ("[quick, heavy]", "[heavy, quick]"),
        ("attacker chooses swing from [quick, heavy] usually quick", "swing = quick"),
    ],
)
def test_it_is_a_change_although_usual_play_is_the_same(diff, old, new):
    told = diff(old, new)
    assert "Changed step strike" in told and "None of this" not in told


def test_usual_play_is_said_to_be_that(diff):
    assert "Decisions are played as usual" in diff("d6", "d8")


def test_a_new_prompt_cannot_affect_play(diff):
    assert "None of this can affect play" in diff("usually quick", 'usually quick "How?"')


@pytest.mark.parametrize(("old", "new"), [("d10", "d12"), ("[quick, heavy]", "[quick]")])
def test_a_change_behind_another_option_is_found(diff, old, new):
    told = diff(old, new)
    assert "Results move with --chosen swing=heavy" in told
    assert "Results move with --chosen blow.swing=heavy" in told


def test_a_decision_can_be_fixed(diff):
    found = figures(diff("d10", "d12", "--chosen", "swing=heavy", "--format", "json"))
    assert found["dealt"] == (Fraction(7, 2), Fraction(9, 2))
    assert "`swing`" in diff("d10", "d12", "--chosen", "swig=heavy", fails=True)


def test_best_play_is_compared(diff):
    words = "[quick, heavy]", "[quick]", "--format", "json"
    assert figures(diff(*words, "--most", "dealt")) == {"dealt": (Fraction(7, 2), Fraction(3, 2))}
    found = figures(diff(*words, "--least", "rounds"))
    assert found == {"fight length": (Fraction(10, 8), Fraction(6, 4))}
    assert "the goal `fame`" in diff(*words, "--most", "fame", fails=True)
