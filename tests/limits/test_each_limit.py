"""Each field of `Limits`, from both sides, and the ordinary sizes that the defaults must allow."""

from fractions import Fraction

import attrs
import pytest
from fuzz.exercise import ROOT
from limits.trials import each, fight_length, mean, procedure, resolving, verdicts

import rulelang
from rulelang import LimitError, Limits

run = resolving()


def padded(size):
    return procedure("out = 1").ljust(size, "#")


def loops(depth):
    heads = "\n".join(f"{' ' * level}repeat 1 times:" for level in range(depth))
    return procedure(f"{heads}\n{' ' * depth}out += 1")


def doubling(levels):
    defines = "define f0(x) = x\n" + each("define f{n}(x) = f{m}(x) + f{m}(x)", levels)
    return procedure(f"out = f{levels}(x)", "input x = 1", defines)


def sweep(count):
    example = f'example "e" of main:\n  every x in 1 to {count}\n  expect out == x'
    return procedure("out = x", "input x = 0", example)


def bases(name):
    """`extends "3"` has three files under it."""
    return procedure("out = 1") if name == "1" else f'extends "{int(name) - 1}"'


def adding(times):
    return procedure(f"repeat {times} times: out += 1")


def two_rolls(sides):
    return procedure(f"a = roll(d{sides})\nout = a * 1000 + roll(d{sides})")


def coins(count):
    return procedure(f"repeat {count} times: out = 1 - out when chance(10%)")


#: A limit's value; a file within it, with a question and its answer; and a file past it.
#: Where the limit counts something that an author can count too, the two files differ by one.
SIDES = {
    "file_size": (200, padded(200), run, 1, padded(201)),
    # Lines of 3, 4, 3 and 3 words and signs, and 4 line ends.
    "tokens": (17, procedure("out = 1"), run, 1, procedure("out = -1")),
    "nesting": (3, loops(3), run, 1, loops(4)),
    "depth": (
        20,
        procedure(f"out = {each('1', 15, ' + ')}"),
        run,
        15,
        procedure(f"out = {each('1', 21, ' + ')}"),
    ),
    "extends": (3, 'extends "3"', run, 1, 'extends "4"'),
    "expansion": (1000, doubling(6), run, 64, doubling(10)),
    "dice": (7, procedure("out = roll(7d1)"), run, 7, procedure("out = roll(4d1 + 4d1)")),
    "faces": (9, procedure("out = roll(d9)"), mean, 5, procedure("out = roll(d10)")),
    "list_length": (
        9,
        procedure("out = sum(1 to 9)"),
        run,
        45,
        procedure("out = sum((1 to 5) + (1 to 5))"),
    ),
    "digits": (
        6,
        procedure("out = (x - 1) * (x + 1)", "input x = 1000"),
        run,
        999_999,
        procedure("out = x * x", "input x = 1000"),
    ),
    "weight_digits": (200, coins(190), mean, (1 - Fraction(4, 5) ** 190) / 2, coins(210)),
    "run_work": (10_000, adding(1000), run, 1000, adding(10_001)),
    "states": (400, two_rolls(19), mean, 10_010, two_rolls(21)),
    "work": (10_000, two_rolls(19), mean, 10_010, two_rolls(101)),
    "cases": (5, sweep(5), verdicts, {True}, sweep(6)),
}


def test_every_limit_is_covered():
    assert SIDES.keys() == attrs.fields_dict(Limits).keys()


@pytest.mark.parametrize("limit", SIDES)
def test_within_the_limit(limit):
    value, text, ask, answer, _ = SIDES[limit]
    assert ask(rulelang.loads(text, limits=Limits(**{limit: value}), resolver=bases)) == answer


@pytest.mark.parametrize("limit", SIDES)
def test_past_the_limit(limit):
    value, _, ask, _, text = SIDES[limit]
    ask(rulelang.loads(text, resolver=bases))
    with pytest.raises(LimitError, match=f"`{limit}` limit") as caught:
        ask(rulelang.loads(text, limits=Limits(**{limit: value}), resolver=bases))
    assert caught.value.limit == limit
    assert caught.value.diagnostics[0].line
    assert ("--trials" in str(caught.value)) == (ask is mean and limit != "faces")


def test_a_file_of_5000_lines():
    body = each("extra{n} = bonus + {n}\nout += extra{n} when bonus > 0", 2500)
    assert run(rulelang.loads(procedure(body, "input bonus = 1"))) == sum(range(2, 2502))


def test_a_table_of_150_by_20():
    rows = ["| key | " + each("{n}", 20, " | ")]
    rows += [f"| {row} | " + each(f"{row}d6 + {{n}}", 20, " | ") for row in range(1, 151)]
    table = "\n  ".join(["table hurt:", *rows])
    rules = rulelang.loads(procedure("out = bonus_of(hurt(roll(d150), roll(d20)))", top=table))
    assert mean(rules) == Fraction(21, 2)


def test_a_roll_of_1000_dice():
    assert 1000 <= run(rulelang.loads(procedure("out = roll(1000d6)"))) <= 6000


def test_the_exact_odds_of_100d6():
    odds = rulelang.loads(procedure("out = roll(100d6)")).default.odds()["out"]
    assert (len(odds), odds.mean, odds[101]) == (501, 350, Fraction(100, 6**100))


def test_1000_hit_points_against_a_d8():
    means = [Fraction(0)] * 8
    for _ in range(1000):
        means.append(1 + sum(means[-8:]) / 8)
    rules = rulelang.loads(procedure("hp -= roll(d8)", "track hp = 1000\nuntil hp <= 0"))
    assert fight_length(rules) == means[-1]


def test_a_fight_over_seven_hit_locations():
    """The published figure, 5.1823 hits, is the recipe's own example. It has 84,000 states."""
    rules = rulelang.load(ROOT / "docs/cookbook/hit-locations.rules")
    assert abs(fight_length(rules) - Fraction("5.1823")) < Fraction("0.00005")
