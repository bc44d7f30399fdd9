"""Operators and the built-in functions."""

from fractions import Fraction

import pytest
from small_rules import load, odds, procedure, refusal, run, value

HALF = Fraction(1, 2)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("if yes then no else no or yes", False),
        ("if no then 1 else if no then 2 else 3", 3),
        ("yes or yes and no", True),
        ("not no and no", False),
        ("not 1 == 2", True),
        ("[1 < 1, 1 <= 1, 2 > 1, 1 >= 2, 1 != 1]", (False, True, True, False, False)),
        ("[1 is 1, 1 is not 1, 1 in [1], 1 not in [1]]", (True, False, True, False)),
        ("3 in 1 to 1 + 2", True),
        ("1.5 in 1 to 2", False),
        ("1 + 2 * 3", 7),
        ("10 - 2 - 3", 5),
        ("12 / 2 / 3", 2),
        ("12 / 2 * 3", 18),
        ("2 * -3 - -1", -5),
        ("-[4, 5][2]", -5),
        ("[1] + [2, 3] + []", (1, 2, 3)),
        ("[10 * x + y for x in 1 to 3 for y in 1 to x if x != 2]", (11, 31, 32, 33)),
        ("[round_down(x) for x in [2.5, -2.5]]", (2, -3)),
        ("[round_up(x) for x in [2.1, -2.9]]", (3, -2)),
        ("[round_nearest(x) for x in [0.5, 1.5, 2.5, -2.5, 2.4]]", (1, 2, 3, -2, 2)),
        ("[abs(-3), mod(7, 3), mod(-1, 3)]", (3, 1, 2)),
        ("[clamp(x, 1, 5) for x in [0, 3, 9]]", (1, 3, 5)),
        ("[min(3, 1, 2), max(3, 1, 2), min([4, 5]), max([4, 5])]", (1, 3, 4, 5)),
        ("[sum([1, 2]), sum([]), length([7, 7]), count([yes, no, yes])]", (3, 0, 2, 2)),
        ("[any([no, yes]), any([]), all([no, yes]), all([])]", (True, False, False, True)),
        ("[highest([1, 3, 2], 2), lowest([3, 1, 2], 2)]", ((3, 2), (1, 2))),
        ("highest([1, 3], 5)", (3, 1)),
        ("replace([1, 2, 3], 2, 9)", (1, 9, 3)),
        ("[without([1, 2, 1], 1), without([1], 5)]", ((2, 1), (1,))),
        ("average(2d6 + 1) + average(d4)", Fraction(21, 2)),
    ],
)
def test_formula(formula, expected):
    assert value(formula) == expected


def test_rank_counts_from_one():
    assert value("[rank(small), rank(large)]", "choice size: small, medium, large") == (1, 3)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("n != 0 and 6 / n > 1", False),
        ("n == 0 or 6 / n > 1", True),
        ("if n == 0 then 9 else 6 / n", 9),
    ],
)
def test_only_what_is_needed_is_worked_out(formula, expected):
    assert run(procedure(f"input n = 0\noutput x = {formula}")) == {"x": expected}
    assert value(formula, "define n = 0") == expected


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("roll(dice(0, d6))", {0: 1}),
        ("roll(die([0, 0, 5]))", {0: Fraction(2, 3), 5: Fraction(1, 3)}),
        ("roll(keep_highest(2d2, 1))", {1: HALF / 2, 2: 3 * HALF / 2}),
        ("roll(keep_lowest(2d2, 1))", {1: 3 * HALF / 2, 2: HALF / 2}),
        ("roll(reroll(d2, [1]))", {1: HALF / 2, 2: 3 * HALF / 2}),
        ("roll(reroll(2d2, 1))", {2: Fraction(1, 16), 3: Fraction(6, 16), 4: Fraction(9, 16)}),
        ("roll(successes(2d6, 5))", {0: Fraction(4, 9), 1: Fraction(4, 9), 2: Fraction(1, 9)}),
        ("roll(explode(d2, 1))", {1: HALF, 3: HALF / 2, 4: HALF / 2}),
        ("if chance(30%) then 1 else 0", {0: Fraction(7, 10), 1: Fraction(3, 10)}),
    ],
)
def test_rolling(formula, expected):
    assert odds(formula) == expected


def test_faces_may_be_of_any_type():
    found = odds("roll(die([head, body]))", "choice location: head, body", result="location")
    assert found == {"head": HALF, "body": HALF}


def test_rolls_run_high_to_low():
    found = odds("rolls(2d2)", result="list of whole")
    assert found == {(1, 1): HALF / 2, (2, 1): HALF, (2, 2): HALF / 2}


@pytest.mark.parametrize("dice", ["d1!", "explode(d1)"])
def test_a_die_explodes_at_most_ten_times_whether_rolled_or_counted(dice):
    assert odds(f"roll({dice})") == {11: 1}
    assert run(procedure("output x = 0", f"x = roll({dice})")) == {"x": 11}


@pytest.mark.parametrize(
    "text",
    [
        "option x = roll(d6)",
        "define x = chance(50%)",
        "kind k:\n  x = roll(d6)",
        "table t:\n  | key | x |\n  | 1 | roll(d6) |",
        procedure("input x = rolls(2d6)"),
        procedure("track x = 3\nuntil x < roll(d6)"),
        procedure("output x = 3") + 'example "e":\n  expect x < roll(d6)',
    ],
)
def test_rolling_is_only_for_steps_and_modifiers(text):
    assert "only in a step or a modifier" in refusal(load, text)


def test_a_modifier_may_roll():
    assert run(procedure("output x = 0\nmodifier m: x += roll(d1)", "x = 1")) == {"x": 2}


@pytest.mark.parametrize("formula", ["min([])", "max(1 to 0)"])
def test_an_empty_list_has_no_extreme(formula):
    assert "empty" in refusal(value, formula)


@pytest.mark.parametrize(
    ("formula", "declarations", "expected"),
    [
        ("size[rank(large) - 1] is medium", "", True),
        ("size[rank(size) + 1] is medium", "define size = small", True),
        ("size[2]", "define size = [7, 8]", 8),
        ("size[large]", "define size = [small = 1, medium = 2, large = 4]", 4),
        ("armor[2].soak", "kind armor:\n  soak = 1\narmor a: soak = 2\narmor b: soak = 5", 5),
    ],
)
def test_a_choice_or_kind_is_indexed_unless_a_list_has_its_name(formula, declarations, expected):
    assert value(formula, f"choice size: small, medium, large\n{declarations}") == expected
