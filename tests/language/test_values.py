"""The types, slots, and dice as recipes."""

from collections import Counter
from fractions import Fraction
from itertools import product

import pytest
from small_rules import load, odds, procedure, refusal, run, value

LOCATION = "choice location: head, body, limb"
D6 = range(1, 7)


def counted(outcome, *dice):
    """The distribution that listing every throw gives."""
    counts = Counter(outcome(*throw) for throw in product(*dice))
    return {result: Fraction(count, counts.total()) for result, count in counts.items()}


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("3", 3),
        ("-1", -1),
        ("+2", 2),
        ("1.5", Fraction(3, 2)),
        ("50%", Fraction(1, 2)),
        ("2/3", Fraction(2, 3)),
        ("0.1 + 0.2", Fraction(3, 10)),
        ("yes", True),
        ("no", False),
        ('"like this"', "like this"),
        (r'"a \"b\""', 'a "b"'),
        ("[1, 2]", (1, 2)),
        ("1 to 3", (1, 2, 3)),
        ("1 to 0", ()),
        ("[[1], [2, 3]]", ((1,), (2, 3))),
        ("[[1], [2, 3]][2][1]", 2),
    ],
)
def test_literals(written, expected):
    found = value(written)
    assert (found, type(found)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("dice", "expected"),
    [
        ("d6", counted(lambda a: a, D6)),
        ("2D6 + 1", counted(lambda a, b: a + b + 1, D6, D6)),
        ("d%", counted(lambda a: a, range(1, 101))),
        ("4dF", counted(lambda *throw: sum(throw), *[(-1, 0, 1)] * 4)),
        ("4d6kh3", counted(lambda *throw: sum(throw) - min(throw), *[D6] * 4)),
        ("4d6dl1", counted(lambda *throw: sum(throw) - min(throw), *[D6] * 4)),
        ("3d6dh1", counted(lambda *throw: sum(throw) - max(throw), *[D6] * 3)),
        ("2d20kl1", counted(min, range(1, 21), range(1, 21))),
        ("2 * d6", counted(lambda a: 2 * a, D6)),
        ("dice(2, d6)", counted(lambda a, b: a + b, D6, D6)),
        ("d6 - d4", counted(lambda a, b: a - b, D6, range(1, 5))),
        ("keep_highest(d6 + d4, 1)", counted(max, D6, range(1, 5))),
        ("keep_highest(dice(2, 2d6), 1)", counted(lambda a, b, c, d: max(a + b, c + d), *[D6] * 4)),
        ("dice_of(2d6 + 1)", counted(lambda a, b: a + b, D6, D6)),
    ],
)
def test_dice(dice, expected):
    assert odds(f"roll({dice})") == expected


def test_an_exploded_die_is_one_member():
    assert odds("length(rolls(2d2!!))") == {2: 1}
    assert odds("roll(d6!)")[7] == Fraction(1, 36)


def test_a_whole_fits_where_a_number_or_dice_do():
    ports = "input harm: dice = 3\noutput half: number = 2\noutput taken = 0"
    assert run(procedure(ports, "taken = roll(harm)\nhalf *= 1/4")) == {
        "half": Fraction(1, 2),
        "taken": 3,
    }


def test_members_are_ordered():
    sizes = "choice size: small, medium, large, huge"
    assert value("[it >= large for it in size]", sizes) == (False, False, True, True)


def test_after_for_in_a_choice_or_kind_is_its_members():
    armor = "kind armor:\n  soak: whole\narmor hide: soak = 1\narmor mail: soak = 4"
    assert value("[it.soak for it in armor]", armor) == (1, 4)
    assert value("[it for it in location]", LOCATION) == ("head", "body", "limb")


def test_one_value_per_member():
    ports = """
        input place = head
        track hp: whole per location = [limb = 5, head = 4, body = 6]
        track soak: whole per location = 2
        output total = 0
    """
    text = procedure(ports, "hp[place] -= 3 - soak[place]\ntotal = sum(hp) + min(hp)")
    assert run(LOCATION, text) == {
        "hp": {"head": 3, "body": 6, "limb": 5},
        "soak": {"head": 2, "body": 2, "limb": 2},
        "total": 17,
    }
    assert run(LOCATION, text, place="limb", hp={"Head": 9, "body": 9, "limb": 2})["total"] == 20


def test_a_slot_may_leave_out_its_type_or_its_default():
    text = procedure(
        "input a: whole\ninput b = 2\ninput location\noutput x = a + b + rank(location)"
    )
    assert run(LOCATION, text, a=1, location="limb") == {"x": 6}


@pytest.mark.parametrize(("given", "allowed"), [(-1, False), (0, True), (20, True), (21, False)])
def test_bounds_are_checked_on_entry(given, allowed):
    text = procedure("input bonus: whole from 0 to 20 = 0\noutput x = bonus")
    if allowed:
        assert run(text, bonus=given) == {"x": given}
    else:
        assert "from 0 to 20" in refusal(run, text, bonus=given)


@pytest.mark.parametrize("role", ["output", "track"])
def test_results_are_held_to_their_bounds_only_at_the_end(role):
    ports = f"{role} x: number from 0 = 1"
    assert run(procedure(ports, "x = -5\nx += 6")) == {"x": 1}
    assert "at least 0" in refusal(run, procedure(ports, "x = -5"))


@pytest.mark.parametrize(
    "line", ["x = 4 / 2", "x += 1 / 2", "x *= 50%", "repeat 4 / 2 times: x = 1"]
)
def test_a_fraction_in_a_whole_is_refused_on_load(line):
    said = refusal(load, procedure("output x = 0", line))
    assert all(name in said for name in ("round_down", "round_up", "round_nearest"))


@pytest.mark.parametrize("formula", ["d6", "max(d6, 2)", "if d6 > 3 then 1 else 0", "abs(d6)"])
def test_dice_for_a_number_suggests_roll(formula):
    assert "`roll(d6)`" in refusal(odds, formula)


@pytest.mark.parametrize("formula", ["roll(20)", "roll(dice(3, 20))", "sum(rolls(20))"])
def test_a_whole_for_dice_asks_if_dice_were_meant(formula):
    assert "write `d20`" in refusal(odds, formula)


def test_dice_can_be_compared_and_be_keys():
    table = "table smaller:\n  | die | next |\n  | d6 | d4 |\n  | 2d6 + 1 | d6 |\n  | else | 0 |"
    assert value("[d6 is 1d6, d6 is d8, 2d6 is not d12]") == (True, False, True)
    assert value("smaller(smaller(2d6 + 1))", table) == "d4"


@pytest.mark.parametrize("pool", ["2d6 + 1", "2d6 - d4", "2 * 2d6"])
@pytest.mark.parametrize(
    "call", ["roll(keep_lowest({}, 1))", "sum(rolls({}))", "roll(successes({}, 4))"]
)
def test_a_pool_has_no_bonus_subtraction_or_product(call, pool):
    assert "isn't a pool" in refusal(odds, call.format(pool))


def test_bonus_of():
    assert value("[bonus_of(2d6 + 1), bonus_of(d4 - 2), bonus_of(d8)]") == (1, -2, 0)


def test_types_functions_and_values_have_separate_names():
    armor = "kind armor:\n  soak: whole\narmor leather: soak = 2"
    ports = "input armor = leather\ninput length = 9\noutput x = armor.soak + length([length])"
    assert run(armor, procedure(ports)) == {"x": 3}


WEIGHTS = "choice weight: light, heavy\nchoice element: dark, light"


def test_the_expected_type_settles_a_shared_name():
    ports = """
        input light = 5
        input burden: weight = light
        input magic: element = light
        output x = [rank(burden), rank(magic), light]
        output same = burden is light and light is magic and light in [heavy, burden]
    """
    assert run(WEIGHTS, procedure(ports)) == {"x": (1, 2, 5), "same": True}


def test_an_unsettled_name_asks_for_a_type():
    assert "giving a type" in refusal(value, "light", WEIGHTS)


def test_a_value_that_is_not_set_yet_never_hides_a_member():
    lines = "light = 1 when burden is heavy\n" + "x += 1 when burden is light\n" * 60
    text = procedure("input burden: weight = light\noutput x = 0", lines)
    assert run(WEIGHTS, text) == {"x": 60}
