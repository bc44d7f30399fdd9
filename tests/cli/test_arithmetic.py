"""Which way each form of answer is worked out, and that large questions get one."""

import json
import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from balance_rules import BLOW, GAMBLE
from click.testing import CliRunner

from rulelang.analysis.balance import arithmetic
from rulelang.cli.group import cli

LARGE = Path(__file__).parents[1] / "benchmarks" / "large_questions"
#: The product of `n` dice has too many values to count within a small limit.
PRODUCT = """
procedure p:
  input n = 1
  input over = 1
  output total: number = 1
  step s:
    repeat n times:
      face = roll(d20)
      total = total * face
    total = total / over
"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    texts = {"blow": BLOW, "gamble": GAMBLE, "product": PRODUCT}
    for name, text in (texts | {f.stem: f.read_text("utf-8") for f in LARGE.iterdir()}).items():
        (tmp_path / f"{name}.rules").write_text(text, "utf-8")


def run(line, status=0):
    result = CliRunner().invoke(cli, line.split(), catch_exceptions=False)
    assert result.exit_code == status, result.stderr
    return result


def text(line, status=0):
    return " ".join(re.sub("[▏▎▍▌▋▊▉█]", "", run(line, status).stdout).split())


def results(line, status=0):
    return json.loads(run(f"{line} --format json", status).stdout)["results"]


def mean_of(shown):
    mean, margin = re.search(r"mean ([\d.]+)(?: ±([\d.]+))?", shown).groups()
    return float(mean), float(margin or 0)


@pytest.mark.parametrize(
    ("name", "is_simulated"),
    [
        *((name, False) for name in ("attack-list", "attack-loop", "dragon", "duel", "party")),
        *((name, True) for name in ("heal", "fractions", "wear-by-location")),
    ],
)
def test_a_large_fight_is_answered_and_agrees_with_other_dice(name, is_simulated):
    shown = text(f"fight {name}.rules")
    assert ("Simulation, not exact" in shown) == ("±" in shown) == is_simulated
    mean, margin = mean_of(shown)
    other, other_margin = mean_of(text(f"fight {name}.rules --trials 2000 --seed 5"))
    assert abs(mean - other) <= 2 * (margin + other_margin)


@pytest.mark.parametrize(
    ("name", "output", "mean"),
    [
        ("attack-list", "total", 10 * Fraction(11, 20) * Fraction(9, 2)),
        ("attack-loop", "total", 10 * Fraction(11, 20) * Fraction(9, 2)),
        ("blow-list", "total", 10 * Fraction(7, 2)),
        ("opposed-pools", "red_hits", Fraction(3876073, 3200000)),
    ],
)
def test_large_odds_are_exact(name, output, mean):
    assert "Simulation" not in text(f"odds {name}.rules")
    assert Fraction(results(f"odds {name}.rules")[0]["outputs"][output]["mean"]) == mean


def test_a_track_that_steps_past_its_ending_is_named():
    result = run("fight until-equals.rules", 1)
    assert "`hp` had gone from 20 to -" in result.stderr
    assert not result.stdout


def test_a_simulation_that_stands_in_is_the_one_that_its_label_names():
    shown = text("fight heal.rules")
    assert "10,000 trials, --seed 0" in shown
    asked = text("fight heal.rules --trials 10000 --seed 0")
    assert shown.replace(" It is too large to work out.", "") == asked


@pytest.mark.parametrize("form", ["--format csv", "--format json", "--exact"])
@pytest.mark.parametrize("question", ["fight heal.rules", "odds product.rules n=9"])
def test_only_what_people_read_is_simulated_unasked(question, form):
    assert "±" in text(f"{question} --limit work=200000 --format markdown")
    error = run(f"{question} --limit work=200000 {form}", 1).stderr
    assert "--trials" in error or f"Leave out `{form}`" in error


def test_json_is_exact_within_the_limit_and_has_an_error_past_it():
    line = "fight duel.rules knight=45 ogre=45 --rounds 5"
    (exact,), (near,) = results(line), results(f"{line} --limit work=4000000")
    assert "error" not in exact
    assert "/" in exact["mean"]
    assert 0 < near["error"] < 2e-9
    assert abs(Fraction(near["mean"]) / Fraction(exact["mean"]) - 1) <= near["error"]
    for label, chance in exact["endings"].items():
        assert abs(Fraction(near["endings"][label]) - Fraction(chance)) <= near["error"]


@pytest.mark.parametrize(
    "line",
    [
        "gamble.rules --rounds 12",
        "gamble.rules trap=yes pace=1/2 --rounds 9",
        "blow.rules armor=bare damage=d2 hp=9",
        "armor-die --by hp=1..6 --rounds 3",
    ],
)
def test_floats_are_right_to_every_digit_shown(line, monkeypatch):
    """Dice often give a chance that lies exactly between two roundings."""
    exact = [
        row.split(",")[1:]
        for row in run(f"fight {line} --format csv --exact").stdout.split("\n")[1:-1]
    ]
    monkeypatch.setattr(arithmetic, "_SMALL", 0)
    rows = run(f"fight {line} --format csv").stdout.split("\n")[1:-1]
    table = [row.split(",")[1:] for row in rows]
    assert len(table[0][0]) > 9
    shown = [
        row.split("|")[2:-1]
        for row in run(f"fight {line} --format markdown").stdout.split("\n")
        if re.match(r"\| +\d+ +\|", row)
    ]
    for form in (table, shown):
        for row, right in zip(form, exact, strict=True):
            for cell, fraction in zip(map(str.strip, row), right, strict=True):
                value, digits = (
                    Fraction(fraction) * (100 if "%" in cell else 1),
                    cell.strip("\\<>%"),
                )
                if "<" in cell or ">" in cell:
                    assert value < Fraction(digits) if "<" in cell else value > Fraction(digits)
                else:
                    half = Fraction(1, 2 * 10 ** len(digits.partition(".")[2]))
                    assert -half <= value - Fraction(digits) < half


def test_long_fractions_give_way_to_floats_round_by_round():
    # It ends 3 times in 4,000, and log(1/2) / log(1 - 3/4000) is 923.8.
    line = "fight gamble.rules pace=1/1000 --limit weight_digits=100"
    assert "mean 1333.33, median 924" in text(line)
    assert "6139+ 1.00%" in text(f"{line} --all")  # and log(1/100) / log(1 - 3/4000) is 6137.9
    (found,) = results(line)
    assert (found["mean"], found["median"]) == ("4000/3", 924)


def test_a_sweep_keeps_its_finished_cells_in_every_form():
    line = "odds product.rules --by n=1,9,2 --by over=0,1 --limit work=200000"
    assert "1 failed 10.50 9 failed" in (shown := text(line, 1))
    assert re.search(r"±[\d.]+ 2 failed 110.25", shown)
    assert "in 1 of 6 cases" in shown
    assert "Too large to work out: n = 9, over = 1." in shown
    result = run(f"{line} --format csv", 1)
    assert result.stdout.split("\n")[1:4] == [
        "1,failed,10.5",
        "9,too large,too large",
        "2,failed,110.25",
    ]
    assert "Case 1 of 6: n = 1, over = 0" in result.stderr
    found = results(line, 1)
    assert "divides by zero" in found[0]["failed"]
    assert "`work` limit" in found[3]["too_large"]
    assert found[5]["outputs"]["total"]["mean"] == "441/4"


@pytest.mark.parametrize("trials", ["", "--trials 5"])
def test_a_series_of_fixed_rolls_need_be_used_up_by_only_one_cell(trials):
    words = ["odds", "product.rules", *trials.split(), "--rolled", "face=2 then 3 then 5"]
    result = CliRunner().invoke(cli, [*words, "--by", "n=1..3", "--format", "csv"])
    assert [row.split(",")[1] for row in result.stdout.splitlines()[1:]] == ["2", "6", "30"]
    result = CliRunner().invoke(cli, [*words, "--by", "n=1..2"])
    assert (result.exit_code, result.stdout) == (1, "")
    assert "`face` has 3 fixed results" in result.stderr


def test_matching_sets_are_exact():
    # All 20 dice show one face. A rerolled 1 leaves a 1 once in 100, and each other face 11 times.
    found = dict(results("odds sets.rules")[0]["outputs"]["width"]["distribution"])
    assert Fraction(found[20]) == Fraction(1 + 9 * 11**20, 100**20)


def test_diff_sees_no_change_in_a_fight_that_floats_would_round_another_way():
    duel = Path("duel.rules").read_text("utf-8").replace("150", "25")
    Path("old.rules").write_text(duel, "utf-8")
    twice = "knight -= attack(damage = 3d8, bonus = 6).taken"
    new = duel.replace(f"repeat 2 times:\n      {twice}", f"{twice}\n    {twice}")
    assert new != duel
    Path("new.rules").write_text(new, "utf-8")
    assert not re.search(r"\d\.\d\d", CliRunner().invoke(cli, "diff old.rules new.rules").stdout)


def test_small_questions_import_neither_numpy_nor_processes():
    code = (
        "import sys; from rulelang.cli.group import cli;"
        "cli('fight armor-value favorable-armor --by hp=10,20'.split(), standalone_mode=False);"
        "sys.exit(' '.join({'numpy', 'multiprocessing'} & set(sys.modules)) or 0)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, stdout=subprocess.DEVNULL)
