"""A fix must give what the author meant, and not only something that loads."""

from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rulelang
from rulelang.diagnostics import Source, edited
from rulelang.syntax.parsing.parser import parse

BASE = (Path(__file__).parent / "base.rules").read_text("utf-8")


def load(text):
    return rulelang.loads(text, resolver={"./base.rules": BASE}.get)


def fixed(text):
    """The text after each fix of its one mistake."""
    with pytest.raises(rulelang.RuleError) as error:
        load(text)
    (found,) = error.value.diagnostics
    return [edited(found.span.source, fix.edits).text for fix in found.fixes]


def means(text):
    return [load(each).default.odds()["x"].mean for each in fixed(text)]


def throws(count, faces, total=sum):
    """The mean over every throw, each with its dice from low to high."""
    results = [total(sorted(throw)) for throw in product(faces, repeat=count)]
    return Fraction(sum(results), len(results))


def exploding(sides, triggers):
    """A die's mean when so many of its faces roll again, at most ten times."""
    return sum(Fraction(sides + 1, 2) * Fraction(triggers, sides) ** n for n in range(11))


def rerolled(sides, faces):
    pairs = product(range(1, sides + 1), repeat=2)
    return [second if first in faces else first for first, second in pairs]


def best_of_two_compounding_d10():
    chances = {
        10 * tens + face: Fraction(1, 10 ** (tens + 1))
        for tens in range(11)
        for face in range(1, 11 if tens == 10 else 10)
    }
    return sum(max(a, b) * chances[a] * chances[b] for a, b in product(chances, repeat=2))


D6, D10, D20 = range(1, 7), range(1, 11), range(1, 21)
BEST_THREE = throws(4, D6, lambda dice: sum(dice[1:]))
TWO_D6 = [a + b for a, b in product(D6, D6)]
#: Dice, and the mean of each reading in turn. `...` is a reading whose mean isn't checked.
DICE = {
    "4k2": [throws(4, D10, lambda dice: sum(dice[2:])), ...],
    "2K1+3": [throws(2, D10, max) + 3, best_of_two_compounding_d10() + 3],
    "4k4": [22, 4 * exploding(10, 1), 10],
    "3k6": [Fraction(21, 2)],
    "2W10": [11],
    "d6!5": [exploding(6, 1), exploding(6, 2)],
    "2d10!9": [2 * exploding(10, 1), 2 * exploding(10, 2)],
    "d%!100": [exploding(100, 1)],
    "d6!6": [exploding(6, 1)],
    "3d6e5": [3 * exploding(6, 1), 3 * exploding(6, 2)],
    "2d6x": [2 * exploding(6, 1)],
    "1d10x>=8": [exploding(10, 3)],
    "d8 exploding": [exploding(8, 1)],
    "2d10!!10kh1": [best_of_two_compounding_d10()],
    "d20adv": [throws(2, D20, max)],
    "d20dis": [throws(2, D20, min)],
    "1d20adv+5": [throws(2, D20, max) + 5],
    "2d20dis": [throws(2, D20, min)],
    "d20 with advantage": [throws(2, D20, max)],
    "2d6adv": [throws(2, TWO_D6, max), throws(3, D6, lambda dice: sum(dice[1:]))],
    "2d6r1": [2 * throws(1, rerolled(6, [1])), 8],
    "d6r1": [throws(1, rerolled(6, [1])), 4],
    "2d6ro1ro2": [Fraction(25, 3)],
    "2d6rr<=2": [9],
    "4d6r<2": [4 * throws(1, rerolled(6, [1])), 16, Fraction(50, 3), 18],
    "4d6rr1kh3": [throws(4, range(2, 7), lambda dice: sum(dice[1:]))],
    "4d6kh3rr1": [throws(4, range(2, 7), lambda dice: sum(dice[1:]))],
    "4d6b3": [BEST_THREE],
    "4d6 drop lowest": [BEST_THREE],
    "4d6 keep the highest 3": [BEST_THREE],
    "3d6w1": [throws(3, D6, min)],
    "5d10cs>=8": [Fraction(3, 2)],
    "5d10=>8": [Fraction(3, 2)],
    "5d10t8": [Fraction(3, 2)],
    "6d6cs>4": [2, 3],
    "6d6cs<=2": [2],
    "5d10>=8f1": [1],
    "5d10!10>=8": [5 * sum(Fraction(3, 10) / 10**n for n in range(11))],
    "3d6x10": [105],
    "d4x100": [250],
    "2d10x10": [110, 2 * exploding(10, 1)],
    "3d6 x 10": [105],
    "2d": [7],
    "2d 8": [9],
    "3 d4": [Fraction(15, 2)],
    "d66": [Fraction(77, 2), Fraction(67, 2)],
    "2 * d66": [77, 67],
    "2d66": [77, 67],
    "d0": [0],
}
PLACES = {
    "formula": "procedure p:\n  output x = 0\n  step s: x = roll({})\n",
    "cell": "kind arm:\n  harm: dice\narm:\n  | name | harm |\n  | Axe | {} |\n"
    "procedure p:\n  output x = 0\n  step s: x = roll(axe.harm)\n",
}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("typed", DICE)
def test_dice_from_other_rollers(typed, place):
    found = means(PLACES[place].format(typed))
    assert len(found) == len(DICE[typed])
    for mean, expected in zip(found, DICE[typed], strict=True):
        assert expected in (mean, ...)


@pytest.mark.parametrize(
    "typed", ["3d6!p", "4d6r7", "d6!9", "3d6b4", "2d6min2", "2 2d6", "2d66kh1"]
)
def test_dice_with_no_plain_reading_get_no_fix(typed):
    assert fixed(PLACES["formula"].format(typed)) == []


def in_step(lines):
    start = "procedure p:\n  input n = 7\n  output x: number = 10\n  step s:\n    "
    return start + lines.replace("\n", "\n    ") + "\n"


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("x = 2,400", [2400, Fraction(12, 5)]),
        ("x = 1,200,000 + n", [1_200_007]),
        ("x = 1,5 * 2", [3]),
        ("x = 12 000", [12_000]),
        ("x = 1'500", [1500]),
        ("x = 1_000", [1000]),
        ("x = 10k", [10_000]),
        ("x = 1e3", [1000]),
        ("x = 1¼", [Fraction(5, 4)]),
        ("x = 8 / 1⅓", [6]),
        ("x = 6 / ⅔", [9]),
        ("x = 2 * 1 1/2", [3]),
        ("x = -2 1/3", [Fraction(-7, 3)]),
        ("x = 50 percent", [Fraction(1, 2)]),
        ("x = 50% of n", [Fraction(7, 2)]),
        ("x = 2·3", [6]),
        ("x = 2x3", [6]),
        ("x = 2n", [14]),
        ("x = 1/2 n", [Fraction(7, 2)]),
        ("x = 3 feet", [3]),
        ("x = 3 plus n", [10]),
        ("x = n divided by 2", [Fraction(7, 2)]),
        ("x = 1 + 2 * n % 4 + 1", [4]),
        ("x = 1 + n // 2 + 1", [5]),
        ("x = n // the whole lot", [7]),
        ("x /= n - 4", [3, 4]),
        ("x - n + 1", [4]),
        ("x * 2 + 1", [21]),
        ("x - = 2", [8]),
        ("x--", [9]),
        ("subtract n - 2 from x when n > 1", [5]),
        ("let x = 3", [3]),
        ("x = 1 unless n > 9 or n == 7", [10]),
        ("unless n < 1 and n < 9:\n  x = 1", [1]),
        ("x = 1 when 1 < n + 1 < 8", [10]),
        ("x = 1 when n * 2 > 1 and < 14", [10]),
        ("x = 1 when n is at least 7", [1]),
        ("x = 1 when n is not more than 7", [1]),
        ("x = 1 when n is less than or equal to 7", [1]),
        ("x = 1 when n under 7", [10]),
        ("x = 1 when n is not > 7", [1]),
        ("x = 1 when n is 5, 6, 7", [1]),
        ("x = 1 when n in 6, 7", [1]),
        ("x = 1 when n in 1...7", [1]),
        ("x = IF(n > 1, max(2, 3), 0) + 1", [4]),
        ("x = n + 1 if n > 9 else 2", [2]),
        ("x = roll d6 + d4 + 1", [7]),
        ("x = roll((n - 5)d6)", [7]),
        ("x = roll(max(1, n)d4)", [Fraction(35, 2)]),
        ("if n > 9 {\n  x = 1\n}", [10]),
        ("if n > 9 {\n  x = 1\n} else:\n  x = 2", [2]),
        ("if n > 9: x = 1\nelse when n > 8: x = 2", [10]),
    ],
)
def test_a_fixed_step_gives_the_figure_that_was_meant(typed, expected):
    assert means(in_step(typed)) == expected


@pytest.mark.parametrize(
    "typed",
    [
        "x = 1 when 1 < roll(d6) < 5",
        "x = 1 when roll(d6) > 1 and < 5",
        "x = 1 when not 1 < n < 5",
        "x = roll(d6) ^ 2",
        "x = 2 + if n > 1 then 1 else 0 + 3",
        "x = roll(2 * n d6)",
        "x = 5 thousand",
        "x = roll(d20 + 5 adv)",
        "x = half of n",
        "x = n rounded down",
        "x = 2±1",
        "x = 5'10",
    ],
)
def test_no_fix_is_offered_where_the_obvious_one_changes_the_figure(typed):
    assert fixed(in_step(typed)) == []


def test_the_first_fix_for_an_ending_is_one_that_a_blow_cannot_jump_over():
    first, *_ = fixed("procedure p:\n  track hp = 5\n  until hp = 0\n  step s: hp -= 2\n")
    assert load(first).default.fight().mean == 3


ARMOR = "kind armor:\n  soak = 0\n  cost = 0\narmor:\n"


@pytest.mark.parametrize("ending", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize(
    "rows",
    [
        ["name\tsoak\tcost", "Fur\t\t5 # cheap", "Hide\t2\t"],
        ["name,soak,cost", '"Fur",,5', "Hide, 2,"],
        ["name;soak;cost", "Fur;;5", "Hide;2;"],
        ["name | soak | cost", "Fur | | 5", "Hide | 2 |"],
    ],
)
def test_an_empty_cell_keeps_its_column_when_pipes_are_put_in(rows, ending):
    use = "procedure p:\n  output x = fur.soak * 100 + fur.cost * 10 + hide.soak\n"
    text = ARMOR + "".join(f"  {row}\n" for row in rows) + use
    assert means(text.replace("\n", ending)) == [52]


def test_rows_with_only_spaces_get_no_fix_if_a_cell_is_empty():
    assert fixed(ARMOR + "  name  soak  cost\n  Fur         5\n") == []


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ('change procedure attack:\n  remove until "dwon"', 'remove until "down"'),
        ("change procedure attack:\n  remove setp wound", "remove step wound"),
        ("armor leather:\n  soak = 3", "change armor leather:"),
        ("change kind armor:\n  change weight = 1", "\n  weight = 1"),
        ("tabel t:\n  | a | b |\n  | 1 | 2 |", "table t:"),
        ("option x =- 2", "option x = -2"),
        (
            "example A hard blow of attack as a fight:\n  expect mean(rounds) > 0",
            '"A hard blow" of',
        ),
    ],
)
def test_fixes_in_a_house_rule(typed, meant):
    (text,) = fixed(f'extends "./base.rules"\n{typed}\n')
    assert meant in text
    load(text)


def test_a_house_rule_that_breaks_its_base_is_offered_no_edit_to_the_base():
    assert fixed('extends "./base.rules"\nchange choice location: heads, body\n') == []


SCRAPS = (
    "! !! % & && , . .. : ; = => // /= ( ) [ ] { } ' \" | - + < > -- ++ … ½ $ x of if then else "
    "when unless is not and in to for at least roll set add 1 000 2d d6 4k2 2d6r1 \n \n\t \t \0"
)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.integers(0, len(BASE)),
    st.integers(0, 8),
    st.lists(st.sampled_from(SCRAPS.split(" ")), max_size=4),
    st.booleans(),
)
def test_any_fix_takes_the_parser_further(start, length, scraps, spaced):
    text = BASE[:start] + (" " * spaced).join(scraps) + BASE[start + length :]
    for found in parse(Source("a.rules", text)).problems:
        for fix in found.fixes:
            ends = [end for edit in fix.edits for end in (edit.span.start, edit.span.end)]
            assert [0, *ends, len(text)] == sorted([0, *ends, len(text)])
            after = parse(edited(found.span.source, fix.edits)).problems
            again = [each for each in after if each.span.start == found.span.start]
            assert found.message not in [each.message for each in again]


def test_a_fix_is_offered_though_its_line_has_a_later_slip():
    (once,) = fixed(in_step("x = 1 when n > 1 && n > 2 && n > 3"))
    assert means(once) == [1]


@pytest.mark.parametrize("typed", ["x = & 2", "x = 1 … ", "x = over 2"])
def test_a_fix_that_the_parser_would_turn_down_is_not_offered(typed):
    assert fixed(in_step(typed)) == []
