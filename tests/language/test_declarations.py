"""Options, kinds, entries, tables and defines."""

import random
import re
from fractions import Fraction
from pathlib import Path

import pytest
from small_rules import failures, load, procedure, refusal, run, value

ARMOR = """
    choice harm: slashing, piercing, blunt
    option thick = no
    kind armor:
      penalty = round_down(soak / 3) + (if thick then 1 else 0)
      soak: whole
      weak_to: list of harm = [blunt]
      note = "plain"
    armor:
      | name    | soak      | weak_to         | penalty | note               |
      |---------|----------:|-----------------|:-------:|--------------------|
      | Leather | 2         |                 | -       | Thick              |
      | Mail    | 6         | piercing, blunt |         | Loud, and it's 5%! |
      | Plate   | (2 * 4 + 1) | slashing        | 0       | "a | b"            |
    armor mithral like mail:
      soak = 9
    armor gilded like plate
"""


def test_the_order_of_declarations_does_not_matter():
    text = (Path(__file__).parents[1] / "examples/dented-armor.rules").read_text("utf-8")
    declarations = re.split(r"\n(?=\w)", text)
    for seed in range(8):
        random.Random(seed).shuffle(declarations)
        assert load(*declarations).default.odds()["taken"].mean == Fraction(187, 120)
    assert not failures(*declarations)


@pytest.mark.parametrize(
    ("text", "cycle"),
    [
        ("define a = b\noption b = c\ndefine c = a", "a -> b -> c -> a"),
        ("define f(x) = g(x)\ndefine g(x) = f(x)\ndefine y = f(1)", "f -> g -> f"),
        ("kind k:\n  a = b\n  b = a", "a -> b -> a"),
        ("table t:\n  | key | x |\n  | 1 | a |\ndefine a = t(1)", "a -> t -> a"),
        ("kind k:\n  x = 1\nk a like b\nk b like a", "a -> b -> a"),
    ],
)
def test_a_cycle_is_named(text, cycle):
    assert cycle in refusal(load, text)


def test_title_summary_and_credit():
    rules = load('source "A book"\nruleset "Mine"\nabout "What for"\nabout "And more"')
    book = rules.program.declared
    assert (rules.title, book.about, book.sources) == (
        "Mine",
        ("What for", "And more"),
        ("A book",),
    )


def test_an_option_is_set_when_loading():
    text = procedure("output x = [leather.penalty, mithral.penalty, plate.penalty]")
    assert load(ARMOR, text).default.resolve()["x"] == (0, 3, 0)
    assert load(ARMOR, text, options={"thick": "yes"}).default.resolve()["x"] == (1, 4, 0)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("[it.soak for it in armor]", (2, 6, 9, 9, 9)),
        ("[it.penalty for it in armor]", (0, 2, 0, 3, 0)),
        ("leather.weak_to", ("blunt",)),
        ("mail.weak_to", ("piercing", "blunt")),
        ("plate.weak_to", ("slashing",)),
        ("mithral.weak_to", ("piercing", "blunt")),
        ("[leather.note, mail.note, plate.note]", ("Thick", "Loud, and it's 5%!", "a | b")),
    ],
)
def test_entries(formula, expected):
    assert value(formula, ARMOR) == expected


def test_a_name_field_is_filled_from_the_first_column():
    text = "kind armor:\n  name: text\narmor:\n  | name |\n  | Chain Mail |"
    assert value("chain_mail.name", text) == "Chain Mail"


def test_a_description_column_needs_no_field():
    text = (
        "kind armor:\n  soak = 1\narmor:\n  | name | description | soak |\n  | Hide | Furry | 2 |"
    )
    assert value("hide.soak", text) == 2


@pytest.mark.parametrize(
    "name",
    ["Cloak of Shadows", "No Armor", "Sword and Board", "Mark 2", "10 Foot Pole", "D20 Suit"],
)
def test_an_entry_may_have_any_words_in_its_name(name):
    text = f"kind item:\n  x: whole\nitem:\n  | name | x |\n  | {name} | 4 |\n"
    text += f"table t:\n  | item | y |\n  | {name} | 3 |"
    ports = "input item\noutput z = item.x + t(item)"
    assert run(text, procedure(ports), item=name) == {"z": 7}


def test_an_entry_may_hold_other_entries_and_a_value_per_member():
    text = """
        choice location: head, body
        kind metal:
          hardness: whole
        kind armor:
          metal
          soak: whole per location = metal.hardness
        metal cold iron: hardness = 3
        armor:
          | name | metal     | soak               |
          | Mail | Cold Iron |                    |
          | Helm | cold-iron | head = 5, body = 0 |
    """
    assert value("[mail.soak[body], helm.soak[head], helm.metal.hardness]", text) == (3, 5, 3)


def test_keys_of_a_lookup():
    table = """
        option top = 9
        table t:
          | roll      | result  |
          | 0 or less | 0       |
          | 1-3       | 1       |
          | 4, 6      | 2       |
          | 27+       | top + 1 |
          | else      | 5       |
    """
    found = value("[t(x) for x in [-9, 0, 1, 3, 4, 5, 6, 26, 27, 99]]", table)
    assert found == (0, 0, 1, 1, 2, 5, 2, 5, 10, 10)


def test_with_several_value_columns_the_header_is_a_second_key():
    table = """
        choice size: small, large
        table t:
          | size  | 1-2 | 3 or more |
          | small | d4  | d6        |
          | large | 1   | 2d6 + 1   |
    """
    assert value("[t(small, 2), t(small, 3), t(large, 9)]", table) == ("d4", "d6", "2d6 + 1")


@pytest.mark.parametrize(
    ("cells", "key", "expected"),
    [
        (("1", "1/2"), 2, Fraction(1, 2)),
        (("yes", "No"), 2, False),
        (('"a"', '"b"'), 2, "b"),
        (("head", "head, body"), 1, ("head",)),
        (("-", "head, body"), 1, ()),
        (("[]", "[3]"), 2, (3,)),
    ],
)
def test_a_cell_may_be_of_any_type(cells, key, expected):
    table = "table t:\n  | key | x |\n  | 1 | {} |\n  | 2 | {} |".format(*cells)
    assert value(f"t({key})", f"choice location: head, body\n{table}") == expected


def test_flags_and_text_can_be_keys():
    table = 'table t:\n  | a / b | "x" | "y" |\n  | yes | 1 | 2 |\n  | no | 3 | 4 |'
    assert value('[t(yes, "y"), t(no, "x")]', table) == (2, 3)


@pytest.mark.parametrize(
    ("first", "second", "said"),
    [
        ("1-3", "3-5", "both cover 3"),
        ("4+", "9", "both cover 9"),
        ("1-3", "5", "No row covers 4"),
        ("7+", "2 or less", "No row covers 3 to 6"),
    ],
)
def test_overlaps_and_gaps_are_errors_on_load(first, second, said):
    assert said in refusal(load, f"table t:\n | key | x |\n | {first} | 1 |\n | {second} | 2 |")


def test_an_untyped_parameter_takes_its_arguments_type():
    ports = "output a: whole = twice(LEVEL)\noutput b = twice(1/4)\noutput c = twice(d6)"
    found = run("define twice(x) = x + x\ndefine LEVEL = 3", procedure(ports))
    assert found == {"a": 6, "b": Fraction(1, 2), "c": "2d6"}


def test_the_first_procedure_is_the_default():
    rules = load("procedure z:\n  output x = 1\nprocedure a:\n  output x = 2")
    assert (rules.default.resolve()["x"], rules["a"].resolve()["x"]) == (1, 2)
