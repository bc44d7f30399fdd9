"""Runs of members, such as `thorax to hip`, and names with spaces inside a cell's brackets."""

from fractions import Fraction

import pytest
from small_rules import load, odds, procedure, refusal, run, value

BODY = """\
choice location: skull, thorax, abdomen, groin, hip, left_leg, right_leg
choice joint: hip, knee
"""
ARMOR = """\
kind armor:
  soak = 1
armor:
  | name            |
  | Chain Mail      |
  | Hide            |
  | Knight's Plate  |
  | Half-Plate      |
  | Sword and Board |
"""
TRUNK = ("thorax", "abdomen", "groin", "hip")


def in_cell(field, cell):
    table = f"kind piece:\n  x: {field}\npiece:\n  | name | x |\n  | Tunic | {cell} |"
    return value("tunic.x", BODY + ARMOR + table)


def typed(field, text):
    return run(BODY, ARMOR, procedure(f"input x: {field}\noutput y = x"), x=text)["y"]


def table(*rows):
    return "table t:\n" + "".join(f"  | {row} |\n" for row in rows)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("thorax to hip", TRUNK),
        ("hip to knee", ("hip", "knee")),
        ("groin to groin", ("groin",)),
        ("[groin in thorax to hip, skull in thorax to hip]", (True, False)),
        ("[rank(x) for x in abdomen to hip]", (3, 4, 5)),
        ("[skull] + (groin to hip)", ("skull", "groin", "hip")),
    ],
)
def test_a_run_in_a_formula(formula, expected):
    assert value(formula, BODY) == expected


def test_an_end_may_vary_and_is_rolled_once():
    lengths = odds("length(roll(die([skull, groin, right_leg])) to hip)", BODY)
    assert lengths == dict.fromkeys((5, 2, 0), Fraction(1, 3))
    within = odds("roll(die(location)) in thorax to hip", BODY, "flag")
    assert within == {True: Fraction(4, 7), False: Fraction(3, 7)}


def test_a_run_takes_in_a_house_rules_new_member():
    base = BODY + procedure("output trunk = thorax to hip")
    house = 'extends "./base.rules"\nchange choice location: thorax, ribs, hip'
    assert load(house, resolver=lambda _: base).default.resolve()["trunk"] == (
        "thorax",
        "ribs",
        "hip",
    )


@pytest.mark.parametrize("read", [in_cell, typed])
@pytest.mark.parametrize(
    ("field", "text", "expected"),
    [
        ("list of location", "thorax to hip", TRUNK),
        ("list of location", "Skull, Groin TO Left Leg", ("skull", "groin", "hip", "left_leg")),
        (
            "list of location",
            "skull to thorax, left-leg to right-leg",
            ("skull", "thorax", "left_leg", "right_leg"),
        ),
        ("list of location", "[Skull, Hip to Left Leg]", ("skull", "hip", "left_leg")),
        ("list of location", "[Left Leg, Hip]", ("left_leg", "hip")),
        ("list of armor", "[Chain Mail, Hide]", ("chain_mail", "hide")),
        ("list of armor", "[Half-Plate, Sword and Board]", ("half_plate", "sword_and_board")),
        ("list of list of armor", "[[], [Knight's Plate]]", ((), ("knights_plate",))),
        ("armor per joint", "hip = Chain Mail, knee = Hide", {"hip": "chain_mail", "knee": "hide"}),
        (
            "armor per joint",
            "[Hip = Hide, Knee = Half-Plate]",
            {"hip": "hide", "knee": "half_plate"},
        ),
        ("list of armor", "[x for x in [hide]]", ("hide",)),
        ("list of text", "[see page 4]", ("[see page 4]",)),
        (
            "list of dice of joint",
            "[0, die([hip]) + die([knee])]",
            ("0", "die([hip]) + die([knee])"),
        ),
    ],
)
def test_members_in_a_cell(read, field, text, expected):
    assert read(field, text) == expected


def test_a_name_with_to_in_it_is_still_one_name():
    grips = "choice grip: hand, foot, hand_to_foot\n"
    rules = (
        grips + "kind move:\n  x: list of grip\nmove:\n  | name | x |\n  | Flip | Hand to Foot |"
    )
    assert value("flip.x", rules) == ("hand_to_foot",)


def test_runs_as_the_keys_of_rows_and_columns():
    rows = table("location | x", "skull | 3", "thorax to hip | 2", "Left Leg to Right Leg | 1")
    assert value("[t(x) for x in location]", BODY + rows) == (3, 2, 2, 2, 2, 1, 1)
    columns = table("d6 | skull to groin | else", "1+ | 5 | 6")
    assert value("[t(1, abdomen), t(1, hip)]", BODY + columns) == (5, 6)


def test_runs_as_the_values_of_a_lookup():
    rows = table("d6 | covers", "1 | skull", "2 | thorax to hip", "3 | skull, groin to hip")
    assert value("[t(n) for n in 1 to 3]", BODY + rows) == (
        ("skull",),
        TRUNK,
        ("skull", "groin", "hip"),
    )
    assert value("t(1)", ARMOR + table("d6 | x", "1 | [Chain Mail, Hide]")) == (
        "chain_mail",
        "hide",
    )
    assert value("t(1)", table("d6 | x", "1 | 1 to 2, 3 to 4")) == ((1, 2), (3, 4))


@pytest.mark.parametrize(
    ("cell", "said"),
    [
        ("hip to thorax", "`thorax to hip`"),
        ("thorax–hip", "write `thorax to hip`"),
        ("thorax to hipp", "Did you mean `hip`?"),
    ],
)
def test_a_slip_in_a_run(cell, said):
    assert said in refusal(in_cell, "list of location", cell)
    assert said in refusal(load, BODY + table("location | x", f"{cell} | 1", "else | 0"))


def test_runs_may_not_overlap():
    rows = table("location | x", "skull to groin | 1", "abdomen to hip | 2")
    assert "`abdomen` is already a key, on line 5" in refusal(load, BODY + rows)


def test_entries_make_no_run():
    assert "have no order" in refusal(in_cell, "list of armor", "Chain Mail to Hide")
