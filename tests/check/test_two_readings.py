"""Text that a rulebook means one way and arithmetic another is refused, with both spellings."""

from fractions import Fraction as F

import pytest
from small_rules import load, procedure

import rulelang
from rulelang.diagnostics import edited

GEAR = """\
kind weapon:
  damage: dice
  parry = 45%
weapon:
  | name    | damage |
  | Sword   | d8     |
  | Blowgun | 1      |
table smaller:
  | die  | next |
  | d8   | d6   |
  | d6   | d4   |
  | else | 0    |
table odds_at:
  | level | chance |
  | 1+    | 20%    |
define wounds(n) = successes(dice(n, d6), 5)
"""
PORTS = """\
input weapon = sword
input size = d4
input bonus = 0
input skill = 45%
output out: number = 0
"""


def in_step(lines):
    *before, last = lines.split("; ")
    if not last.startswith("out"):
        last = f"out = 1 when {last}"
    return GEAR + procedure(PORTS, "\n".join([*before, last]))


def in_entry(field, cell, reading):
    rows = f"kind thing:\n  x: {field}\nthing:\n  | name | x |\n  | It | {cell} |\n"
    return rows + procedure("output out: number = 0", f"x = it.x\nout = {reading}")


def in_lookup(cell, other, reading):
    rows = f"table t:\n  | n | x |\n  | 1 | {cell} |\n  | 2 | {other} |\n"
    return rows + procedure("output out: number = 0", f"x = t(1)\nout = {reading}")


def as_key(key, other, looked_up):
    rows = f"table t:\n  | n | x |\n  | {key} | 1 |\n  | {other} | 2 |\n  | else | 0 |\n"
    return rows + procedure(f"output out = t({looked_up})")


def mean(text):
    return sum(value * chance for value, chance in dict(load(text).default.odds()["out"]).items())


def mistake_in(text):
    with pytest.raises(rulelang.RuleError) as caught:
        load(text)
    (found,) = caught.value.diagnostics
    return found


def mean_after(found, fix):
    return mean(edited(found.span.source, fix.edits).text)


#: The rules; the mean of `out` as the author meant it; and its mean as arithmetic has it.
DICE = [
    (in_step("attack_roll = d20; attack_roll == 20"), F(1, 20), 0),
    (in_step("attack_roll = d20 + bonus; attack_roll is not 1"), F(19, 20), 1),
    (in_step("successes(5d6, 5) == 0"), F(2, 3) ** 5, 0),
    (in_step("hits = successes(dice(2 + bonus, d6), 5); hits == 0"), F(4, 9), 0),
    (in_step("wounds(2) == 0"), F(4, 9), 0),
    (in_step("fate = dF; 0 == fate"), F(1, 3), 0),
    (in_step("weapon.damage - 2 == 0"), F(1, 8), 0),
    (in_step("size -= 1; size == 0"), F(1, 4), 0),
    (in_step("weapon.damage == 8"), F(1, 8), 0),
    (in_step("smaller(d8) == 6"), F(1, 6), 0),
    (in_step("roll(d4) == size"), F(1, 4), 0),
    (in_step("d6 == d6"), F(1, 6), 1),
    (in_step("d6 is d8"), F(1, 8), 0),
    (in_step("mine = d20 + bonus; theirs = d20; mine == theirs"), F(1, 20), 1),
    (in_step("successes(1d6, 5) != successes(1d6, 5)"), F(4, 9), 0),
    (in_step("dice(1 + bonus, d6) == dice(1, d6)"), F(1, 6), 1),
    (in_step("6 in [d6, d6]"), F(11, 36), 0),
    (in_step("d6 in [d6, d6]"), F(11, 36), 1),
    (in_step("[d6, d6] == [1, 1]"), F(1, 36), 0),
    (in_step("out = average(smaller(roll(weapon.damage)))"), F(7, 2), 0),
    (in_step("out = average(smaller(6))"), F(5, 2), 0),
    (in_step("out = length(without([d6, d8], 6))"), 1, 2),
    (in_step("pool = [size, d8]; out = length(without(pool, roll(size)))"), 1, 2),
]
CELLS = [
    (in_entry("number", "6/3", "x"), 6, 2),
    (in_entry("number", "25/75", "x"), 25, F(1, 3)),
    (in_entry("number", "2-1/2", "x"), F(5, 2), F(3, 2)),
    (in_entry("number", "1–1/3", "x"), F(4, 3), F(2, 3)),
    (in_entry("number", "10/20/40", "x"), 10, F(1, 80)),
    (in_entry("whole", "2+1", "x"), 2, 3),
    (in_entry("whole", "3-1", "x"), 3, 2),
    (in_entry("dice", "d4–d8", "average(x)"), F(5, 2), -2),
    (in_entry("dice", "1d6 - 2d6", "average(x)"), F(7, 2), F(-7, 2)),
    (in_entry("dice", "d6+1-d6+3", "average(x)"), F(7, 2), 4),
    (in_entry("dice", "2×d6", "if roll(x) == 2 then 1 else 0"), F(1, 36), F(1, 6)),
    (in_entry("list of whole", "1,500", "sum(x)"), 1500, 501),
    (in_entry("list of whole", "5, 2,000", "sum(x)"), 2005, 7),
    (in_entry("list of whole", "19 – 20", "sum(x)"), 39, -1),
    (in_entry("list of whole", "1, 18 - 20", "sum(x)"), 58, -1),
    (in_entry("list of whole", "96-00", "sum(x)"), 490, 96),
    (in_entry("list of number", "6/3", "sum(x)"), 9, 2),
    (in_entry("list of dice", "d4-d8", "average(sum(x))"), F(21, 2), -2),
    (
        "choice side: left, right\n"
        + in_entry("number per side", "left = 6/3, right = 1", "sum(x)"),
        7,
        3,
    ),
    (in_lookup("6/3", "1", "x"), 6, 2),
    (in_lookup("2-1/2", "1", "x"), F(5, 2), F(3, 2)),
    (in_lookup("d4–d8", "d6", "average(x)"), F(5, 2), -2),
    (in_lookup("1,500", "2, 3", "sum(x)"), 1500, 501),
    (in_lookup("1, 18-20", "2", "sum(x)"), 58, -1),
    (as_key("6/3", "9", "2"), 0, 1),
    (as_key("18/01", "9", "18"), 1, 1),
    (as_key("d4-d8", "d10", "d6"), 1, 0),
]
RANGES = [
    (in_step("roll(d100) in 96 to 00"), F(5, 100), 0),
    (in_step("roll(d20) not in 20 to 19"), F(18, 20), 1),
    (in_step("out = sum(-1 to -3)"), -6, 0),
    (in_step("roll(d100) == 00"), F(1, 100), 0),
    (in_step("roll(d100) in [99, 00]"), F(2, 100), F(1, 100)),
    (in_entry("list of whole", "96 to 00", "length(x)"), 5, 0),
    (in_step("roll(d6) is 1-3"), F(1, 2), 0),
    (in_step("roll(d6) != 5–6"), F(2, 3), 1),
    (in_step("roll(d20) is 19 – 20"), F(1, 10), 0),
    (in_step("roll(d100) is 96-00"), F(5, 100), F(1, 100)),
    (in_step("roll(d6) in [1-3]"), F(1, 2), 0),
    (in_step("roll(d6) in [1-3, 6]"), F(2, 3), F(1, 6)),
    (in_step("harm: dice = 2-12; out = average(harm)"), 7, -10),
]
PERCENTAGES = [
    (in_step("roll(d100) <= 30%"), F(30, 100), 0),
    (in_step("100% >= roll(d100)"), 1, F(1, 100)),
    (in_step("roll(d100) <= skill"), F(45, 100), 0),
    (in_step("roll(d100) <= weapon.parry"), F(45, 100), 0),
    (in_step("roll(d100) <= odds_at(3)"), F(20, 100), 0),
    (in_step("roll(d100) <= skill + 10%"), F(55, 100), 0),
    (in_step("hard = skill / 5; roll(d100) <= hard"), F(9, 100), 0),
    (in_step("skill -= 5%; roll(d100) > max(5%, skill)"), F(60, 100), 1),
    (in_step("damage = 10; out = round_down(damage - 50%)"), 5, 9),
    (in_step("damage = 10; out = damage + 2 + 12.5%"), F(27, 2), F(97, 8)),
    (in_step("damage = 20; out = round_down(damage - weapon.parry)"), 11, 19),
    (in_step("level = 3; out = skill + level"), F(48, 100), F(345, 100)),
]
CASES = DICE + CELLS + RANGES + PERCENTAGES


@pytest.mark.parametrize(("text", "meant", "arithmetic"), CASES, ids=range(len(CASES)))
def test_both_spellings_are_offered(text, meant, arithmetic):
    found = mistake_in(text)
    assert found.fixes[0] is not found.upgrade
    assert mean_after(found, found.fixes[0]) == meant
    assert mean_after(found, found.upgrade) == arithmetic


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        (in_step("d20 == 20"), F(1, 20)),
        (in_step("attack_roll = d20; attack_roll in [19, 20]"), F(1, 10)),
        (in_step("roll(d6) in 1-3"), F(1, 2)),
        (in_step("hits = 8d6>4; out = hits"), F(8, 3)),
        (in_step("out = roll(6d10 >= 8)"), F(9, 5)),
        (in_step("2d6 >= 6"), F(26, 36)),
        (in_step("hit = 2d6 >= 7; hit"), F(21, 36)),
        (in_entry("dice", "8d6>4", "average(x)"), F(8, 3)),
        (in_entry("dice", "1d6/1d8", "average(x)"), F(7, 2)),
        (in_entry("number", "2,400", "x"), 2400),
        (in_entry("whole", "1,200,000", "x"), 1_200_000),
        (in_entry("number", "0,125", "x"), F(1, 8)),
        (in_entry("whole", "6/3", "x"), 6),
        (in_entry("list of whole", "18-20", "sum(x)"), 57),
        (in_lookup("2,400", "1", "x"), 2400),
        (in_lookup("2-12", "d6", "average(x)"), 7),
    ],
)
def test_what_never_loaded_has_no_figures_to_keep(text, meant):
    found = mistake_in(text)
    assert not found.upgrade
    assert mean_after(found, found.fixes[0]) == meant


@pytest.mark.parametrize(
    ("written", "dice"),
    [
        *[("1-6", "d6"), ("2-12", "2d6"), ("2-8", "2d4"), ("3-18", "3d6"), ("4-24", "4d6")],
        *[("2-7", "d6 + 1"), ("4-14", "2d6 + 2"), ("0-3", "d4 - 1"), ("2-20", "2d10")],
        *[("1-3", "d3"), ("1-100", "d100"), ("1-10", "d10"), ("3-7", "die(3 to 7)")],
    ],
)
def test_a_range_of_damage_is_the_dice_that_books_mean(written, dice):
    (fix,) = mistake_in(in_entry("dice", written, "roll(x)")).fixes
    assert fix.edits[0].text == dice


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("size is d4", 1),
        ("size == d6", 0),
        ("size is 0", 0),
        ("size in [d4, d6]", 1),
        ("0 in [size, 0]", 1),
        ("size is not weapon.damage", 1),
        ("smaller(size) is 0", 1),
        ("smaller(smaller(0)) is 0", 1),
        ("dice_of(blowgun.damage) is 0", 1),
        ("pool = dice(bonus, d6); pool is 0", 1),
        ("pool = dice(bonus + 3, d6); pool is 3d6", 1),
        ("extra = d4; extra = 0 when bonus == 0; extra is 0", 1),
        ("extra = d4; extra += d4 when bonus == 0; extra is 2d4", 1),
        ("extra = if bonus > 0 then d6 else 0; extra is d6", 0),
        ("extra: dice = d6; extra is d6", 1),
        ("keep_highest(4d6, 3) is 4d6kh3", 1),
        ("blowgun.damage is as_dice(1)", 1),
        ("as_dice(d6 + bonus) == d6", 1),
        ("length(without([size, 0], 0)) == 1", 1),
        ("length(without([size, 1], as_dice(1))) == 1", 1),
        ("length(1 to 0) + length(3 to bonus) == 0", 1),
        ("bonus - 2 is 1 - 3", 1),
        ("2 * (1-3) == -4", 1),
        ("4 * (1 + 50%) == 6", 1),
        ("times = 2; 20 * (times + skill) == 49", 1),
        ("bonus / 9 <= 30% and bonus / 9 <= skill", 1),
        ("bonus + 45 == skill * 100", 1),
        ("half = 50%; half *= 12; bonus < half", 1),
    ],
)
def test_what_has_one_reading_loads(lines, expected):
    assert mean(in_step(lines)) == expected


@pytest.mark.parametrize(
    ("field", "cell", "expected"),
    [
        *[("number", "1/2", F(1, 2)), ("number", "-2/3", F(-2, 3)), ("number", "+1.5", F(3, 2))],
        *[("number", "(6/3)", 2), ("whole", "(1-6)", -5), ("whole", "2 * (3 + 1)", 8)],
        *[
            ("dice", "d8 - d4", 2),
            ("dice", "d6-d6", 0),
            ("dice", "2d6–1", 6),
            ("dice", "1+d4", 3.5),
        ],
        *[("dice", "2 * d6", 7), ("dice", "3d6×10", 105), ("dice", "10 * d6 + d6", 38.5)],
        *[("list of whole", "19,20", 39), ("list of whole", "5,10,100", 115)],
        *[("list of whole", "1, 500", 501), ("list of whole", "1, 18 to 20", 58)],
    ],
)
def test_a_cell_with_one_reading_loads(field, cell, expected):
    reading = {"dice": "average(x)", "list of whole": "sum(x)"}.get(field, "x")
    assert mean(in_entry(field, cell, reading)) == expected


def test_the_fix_for_two_ratings_loses_neither():
    found = mistake_in(in_entry("whole", "6/3", "x"))
    assert "| It | 6 |  # 6/3\n" in edited(found.span.source, found.fixes[0].edits).text


def test_notation_in_a_column_of_text_is_text():
    assert mean(in_entry("text", "6/3", 'if x is "6/3" then 1 else 0')) == 1


def test_a_formula_is_no_cell():
    assert mean(in_step("out = average(reroll(d2, 2-1)) + 6/3")) == F(7, 4) + 2


def typed(field, text):
    rules = load(procedure(f"input x: {field}\noutput out = x"))
    return rules.default.resolve({"x": text})["out"]


@pytest.mark.parametrize(
    ("field", "text", "expected"),
    [
        ("list of number", "7/2, -7/3", (F(7, 2), F(-7, 3))),
        ("list of whole", "6,4,3", (6, 4, 3)),
        ("list of whole", "100,200", (100, 200)),
        ("whole", "2 + 1", 3),
        ("dice", "d4 - d8", "d4 - d8"),
        ("dice", "-2 * d6 + 1", "-2 * d6 + 1"),
    ],
)
def test_a_caller_may_type_a_sum_or_what_is_printed(field, text, expected):
    assert typed(field, text) == expected


@pytest.mark.parametrize(
    ("field", "text"),
    [("number", "2-1/2"), ("dice", "d4–d8"), ("list of whole", "1,500"), ("list of number", "6/3")],
)
def test_a_caller_may_not_type_notation(field, text):
    with pytest.raises(rulelang.RuleError) as caught:
        typed(field, text)
    (found,) = caught.value.diagnostics
    assert found.fixes and not found.upgrade


@pytest.mark.parametrize(
    ("line", "as_arithmetic"),
    [
        ("bonus < bonus + 40%", 1),
        ("bonus == bonus + 40%", 0),
        ("bonus in [bonus + 40%]", 0),
        ("out = max(bonus, bonus + 40%)", F(2, 5)),
        ("out = if bonus > 0 then bonus else bonus + 40%", F(2, 5)),
        ("out = sum([bonus, bonus + 40%])", F(2, 5)),
        ("out = sum([bonus] + [bonus + 40%])", F(2, 5)),
    ],
)
def test_a_percentage_beside_a_whole_number_can_be_upgraded(line, as_arithmetic):
    with pytest.raises(rulelang.RuleError) as raised:
        load(in_step(line))
    (problem,) = raised.value.diagnostics
    assert mean(edited(problem.span.source, problem.upgrade.edits).text) == as_arithmetic


TWO_DICE = "input mine = d6\ninput theirs = d6\noutput out = 0"


@pytest.mark.parametrize("test", ["mine == theirs", "theirs is mine"])
def test_two_inputs_of_dice_that_are_only_compared_get_a_warning(test):
    (found,) = load(procedure(TWO_DICE, f"out = 1 when {test}")).warnings
    assert [mean_after(found, fix) for fix in found.fixes] == [F(1, 6), 1]
    assert not any(load(edited(found.span.source, fix.edits).text).warnings for fix in found.fixes)


@pytest.mark.parametrize("other", ["roll(mine)", "roll(theirs)", "highest_roll(mine)"])
def test_they_get_none_if_anything_else_reads_one(other):
    assert not load(procedure(TWO_DICE, f"out = {other} when mine is theirs")).warnings
