"""Calls that would give a wrong figure without a word, and the fixes for those that can't load."""

from fractions import Fraction

import pytest
from small_rules import load, procedure, value

import rulelang
from rulelang.diagnostics import Source, edited
from rulelang.syntax.style.formatter import format_source


def out(formula, lines=""):
    return procedure("input damage = 4\noutput out: number = 0", f"{lines}\nout = {formula}")


def problem_in(text):
    with pytest.raises(rulelang.RuleError) as caught:
        load(text)
    (problem,) = caught.value.diagnostics
    return problem


def mean_after(problem, fix):
    return rulelang.loads(edited(problem.span.source, fix.edits).text).default.odds()["out"].mean


@pytest.mark.parametrize(
    ("dice", "lowest", "highest"),
    [
        ("d12", 1, 12),
        ("2d6 - d4 + 1", -1, 12),
        ("4d6kh3", 3, 18),
        ("d6!", 1, 66),
        ("4dF * d6", -24, 24),
        ("10000d100000", 10_000, 1_000_000_000),
        ("5000d1000kh2500", 2500, 2_500_000),
        ("successes(extra_dice(900d10), 8)", 0, 9900),
        ("keep_highest(extra_dice(900d6), 3)", 3, 18),
        ("explode(dice(1, 5000d6kl1), 1)", 1, 12),
        ("die([1/2, 3])", Fraction(1, 2), 3),
    ],
)
def test_the_ends_of_a_roll(dice, lowest, highest):
    assert value(f"[lowest_roll({dice}), highest_roll({dice})]") == (lowest, highest)


@pytest.mark.parametrize(
    ("formula", "meant"),
    [
        ("max(d12)", 12),
        ("min(2d6 + 1)", 3),
        ("max(damage - 9)", 0),
        ("roll(0)", 0),
        ("roll(-1)", -1),
        ("roll(1000000)", 1_000_000),
        ("roll(66)", Fraction(67, 2)),
        ("2 * roll(damage + 1)", 10),
        ("roll(dice(2, 0))", 0),
        ("roll(d(damage + 2))", Fraction(7, 2)),
        ("damage(1 + 2)", 12),
        ("floor(7 / 2)", 3),
        ("abs(damage * 1,5)", 6),
        ("abs(1,200)", 1200),
        ("sum(1, 2, damage)", 7),
        ("count(yes, no)", 1),
        ("roll(successes(die(1, 4), 2))", Fraction(3, 4)),
        ("count([4, 4, 1], damage)", 2),
        ("count([4, 4, 1] >= damage - 1)", 2),
        ("clamp(high = 3, low = 1, x = damage)", 3),
        ("highest_roll(explode(d6, times = 1))", 12),
        ("highest_roll(explode(d6, on = 6, 1))", 12),
        ("lowest_roll(explode(d6, 1 to 2))", 3),
        ("lowest_roll(explode(d6, faces = 1))", 2),
        ("if chance(12.5) then 8 else 0", 1),
    ],
)
def test_the_first_fix_is_what_was_meant(formula, meant):
    problem = problem_in(out(formula))
    assert mean_after(problem, problem.fixes[0]) == meant


def test_unnamed_values_go_to_the_inputs_that_they_are_called_after():
    callee = (
        "procedure hit:\n  input bonus = 0\n  input damage = 0\n  output dealt = damage - bonus"
    )
    problem = problem_in(out("hit(damage, (1)).dealt") + callee)
    assert mean_after(problem, problem.fixes[0]) == 3


TESTS = "[x >= 5 for x in rolls(3d6)]"


@pytest.mark.parametrize(
    ("text", "meant", "before"),
    [
        (out(f"length({TESTS})"), 1, 3),
        (out("length([x >= least for x in rolls(3d6)])", "least = 5"), 1, 3),
        (out("length([roll(d6) > 3 for x in 1 to 4 if x > 1])"), Fraction(3, 2), 3),
        (out("length([damage > 1, damage > 9])"), 1, 2),
        (out("length(hits)", f"hits = {TESTS}"), 1, 3),
        (out("length(hits)", "hits = [yes]\nhits += [damage > 9]"), 1, 2),
        (out("length(hits(1 to 6))") + "define hits(xs) = [x >= 5 for x in xs]", 2, 6),
        (out("max(0, damage * 1,5)"), 6, 5),
        (out("max(0,damage*1,5)"), 6, 5),
        (out("min(9, 2,5 * damage)"), 9, 2),
        (out("min(damage * 500, 1,200)"), 1200, 1),
        (out("max(damage, 1,000,000)"), 1_000_000, 4),
        (out("max(1, damage * 12,5%)"), 1, 48),
        (out("sum([damage * 0,5, 1])"), 3, 6),
    ],
)
def test_both_readings_are_offered(text, meant, before):
    problem = problem_in(text)
    assert mean_after(problem, problem.fixes[0]) == meant
    assert mean_after(problem, problem.upgrade) == before


@pytest.mark.parametrize(
    ("formula", "lines", "result"),
    [
        ("length([x for x in 1 to 6 if x >= 5])", "", 2),
        ("length([x >= 5 for x in 1 to 6 if x >= 5])", "", 2),
        ("length([yes for x in 1 to 6])", "", 6),
        ("count(hits) / length(hits)", "hits = [x >= 5 for x in 1 to 6]", Fraction(1, 3)),
        ("max(1,5)", "", 5),
        ("max(0,damage,2,3)", "", 4),
        ("max(0, 1.5,2)", "", 2),
        ("max(damage, 1,2,3)", "", 4),
        ("clamp(damage, 1,3)", "", 3),
        ("sum([1,1, 2,2])", "", 6),
    ],
)
def test_what_has_one_reading_is_accepted(formula, lines, result):
    assert dict(load(out(formula, lines)).default.odds()["out"]) == {result: 1}


def test_formatting_leaves_a_doubtful_comma_for_the_author():
    source = Source("test.rules", out("max(0,damage*1,5)+max(1,5)"))
    assert "max(0, damage * 1,5) + max(1, 5)" in format_source(source)
