import json
from pathlib import Path

from click.testing import CliRunner

from rulelang.cli.group import cli

ROOT = Path(__file__).parents[2]
RULES = """procedure p:
  input bonus = 0
  output total = 0
  step s:
    face = roll(d6)
    total = face + bonus
example "Small" of p:
  every bonus in 0 to 2
  expect total <= {}
"""


def check(*words):
    return CliRunner().invoke(cli, ["check", *map(str, words)])


def test_the_shipped_files_pass_without_warnings():
    result = check(ROOT / "rulesets", ROOT / "tests" / "examples", "armor-die")
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout.count(": ok, ") == 8


def test_a_failure_shows_the_inputs_and_rolls_and_the_other_files_go_on(tmp_path):
    (tmp_path / "bad.rules").write_text(RULES.format(7))
    (tmp_path / "broken.rules").write_text("procedure p\n")
    (tmp_path / "good.rules").write_text(RULES.format(8))
    result = check(tmp_path)
    assert result.exit_code == 1
    assert [line.split(": ", 1)[1] for line in result.stdout.splitlines()] == [
        "FAILED, 1 of 1 example failed",
        "FAILED, 1 error",
        "ok, 1 example passed",
    ]
    for words in ("`total` is 8", "bonus = 2", "face = 6 on d6"):
        assert words in result.stderr


def test_the_dice_are_blamed_only_when_other_rolls_would_pass(tmp_path):
    for expected, is_blamed in (("total == 3", True), ("bonus == 9", False)):
        (tmp_path / "a.rules").write_text(RULES.replace("total <= {}", expected))
        assert ("however the dice fall" in check(tmp_path).stderr) == is_blamed


def test_a_failed_run_under_every_and_mean_is_reported(tmp_path):
    """The same output is then asked for twice: with the swept value, and without it."""
    rules = RULES.replace("face + bonus", "round_down(face / bonus)")
    (tmp_path / "a.rules").write_text(rules.replace("total <= {}", "mean(total) > 0"))
    result = check(tmp_path)
    assert result.exit_code == 1
    assert "divides by zero" in result.stderr
    assert "bonus = 0" in result.stderr


def test_a_warning_does_not_fail(tmp_path):
    (tmp_path / "a.rules").write_text("option spare = 1\n")
    result = check(tmp_path, "--format", "json")
    (found,) = json.loads(result.stdout)["results"][0]["diagnostics"]
    assert (result.exit_code, found["severity"], found["line"], found["column"]) == (
        0,
        "warning",
        1,
        8,
    )


def test_an_empty_folder_is_not_a_pass(tmp_path):
    assert check(tmp_path).exit_code == 1


def test_expect_refused(tmp_path):
    rules = 'procedure p:\n  input n = 0\n  step s: require n < 8 else "Heavy"\nexample "x":\n'
    for weight, status in ((8, 0), (7, 1)):
        (tmp_path / "a.rules").write_text(f"{rules}  given n = {weight}\n  expect refused\n")
        assert check(tmp_path).exit_code == status
