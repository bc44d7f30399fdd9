"""Where modifiers apply, and how groups stack."""

import pytest
from small_rules import load, procedure, refusal, run


def result(parts, lines, **inputs):
    return run(procedure(f"input n = 1\noutput x = 0\n{parts}", lines), **inputs)["x"]


def test_it_applies_straight_after_the_only_statement_that_sets_its_value():
    assert result("modifier m: y += 2", "y = 1\nx = 10 * y") == 30


def test_it_applies_at_any_depth_each_time_that_statement_runs():
    lines = "for each it in 1 to 3:\n  if it > 1:\n    y = it\n    x += y"
    assert result("modifier m: y *= 10", lines) == 50


def test_it_does_not_apply_when_that_statement_does_not_run():
    assert [result("modifier m: x += 5", "x = 1 when n > 1", n=n) for n in (1, 2)] == [0, 6]


def test_for_an_input_that_nothing_sets_it_applies_before_the_first_step():
    assert result("modifier m: n += 2", "x = n") == 3


def test_each_assignment_has_its_own_place():
    assert result("modifier m:\n  y *= 2\n  n += 2", "y = n\nx = y") == 6


@pytest.mark.parametrize(
    ("place", "expected"), [("before t", 11), ("after s", 11), ("after t", 20)]
)
def test_a_given_place(place, expected):
    parts = f"output x = 0\nmodifier m {place}: x *= 10\nstep s: x = 1\nstep t: x += 1"
    assert run(procedure(parts)) == {"x": expected}


@pytest.mark.parametrize(
    ("parts", "lines", "candidates"),
    [
        ("track hp = 5\nmodifier m: hp += 1", "hp -= 2", ["hp -= 2"]),
        ("modifier m: x += 1", "x = 3\nx -= n", ["x = 3", "x -= n"]),
    ],
)
def test_an_unclear_place_lists_the_candidates(parts, lines, candidates):
    said = refusal(result, parts, lines)
    assert "can't tell when" in said
    assert all(f": {line}" in said for line in candidates)


def test_a_bases_modifier_keeps_its_place_when_a_house_rule_adds_statements():
    base = procedure("output x = 0\nmodifier m: x *= 10", "x = 1")
    house = 'extends "base"\nchange procedure p:\n  step t after s: x += 1'
    assert load(house, resolver={"base": base}.get).default.resolve()["x"] == 11


@pytest.mark.parametrize("first", ["", "before s"])
@pytest.mark.parametrize("second", ["", "before s"])
def test_those_at_one_place_apply_in_file_order(first, second):
    assert result(f"modifier z {first}: n += 1\nmodifier a {second}: n *= 5", "x = n") == 10


def test_a_bases_modifiers_come_before_a_house_rules():
    base = procedure("input n = 1\noutput x = 0\nmodifier z before s: n += 1", "x = n")
    house = 'extends "base"\nchange procedure p:\n  modifier a: n *= 5'
    assert load(house, resolver={"base": base}.get).default.resolve()["x"] == 10


def test_in_a_group_only_the_largest_bonus_and_penalty_count():
    changes = ["+= 1", "+= 3", "+= 9 when n > 1", "-= 10", "+= -20", "-= 5"]
    parts = "\n".join(f"modifier m{i} as luck: x {change}" for i, change in enumerate(changes))
    parts += "\nmodifier other as cover: x += 1000"
    assert [result(parts, "x = 100", n=n) for n in (1, 2)] == [1083, 1089]


@pytest.mark.parametrize(
    ("parts", "said"),
    [
        ("modifier m as luck: x = 2", "`+=` or `-=`"),
        ("modifier m as luck: x *= 2", "`+=` or `-=`"),
        ("modifier m as luck: x += 2\nmodifier o as luck after s: x += 1", "different places"),
        ("modifier m: n += y", "after"),
    ],
)
def test_misplaced_modifiers(parts, said):
    assert said in refusal(result, parts, "y = n\nx = y")


def test_the_trace_names_each_that_applied_with_before_and_after():
    parts = "output x = 0\nmodifier rage: x += 2\nmodifier calm: x -= 1 when x > 50"
    told = str(load(procedure(parts, "x = 5")).default.explain().trace)
    assert [line for line in told.splitlines() if "rage" in line and "5 -> 7" in line]
    assert "calm" not in told
