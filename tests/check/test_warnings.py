"""Where a warning stays quiet. tests/mistakes/warnings has the wording."""

from pathlib import Path

import pytest
from small_rules import load, procedure

import rulelang

ROOT = Path(__file__).parents[2]
SHIPPED = [
    path
    for folder in ("rulesets", "docs", "tests/examples")
    for path in sorted((ROOT / folder).rglob("*.rules"))
]
WOUNDS = """\
table wounds:
  | d6  | wounds |
  | 1-3 | 0      |
  | 4-5 | 1      |
  | 6   | 2      |
procedure attack:
  output taken = wounds(6)
"""


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_shipped_rules_have_no_warnings(path):
    assert not rulelang.load(path).warnings


@pytest.mark.parametrize(
    ("ports", "lines"),
    [
        ("input most = 9\ntrack harm = 0\nuntil harm >= most", "harm += 1"),
        ("input naked = no\ntrack hp = 9\nuntil naked\nuntil hp <= 0", "hp -= 1"),
        ("track hp = 9\ntrack least = 0\nuntil hp <= least", "hp -= 1"),
        ("track hp = 9\nuntil hp <= 0\nmodifier bleed after s: hp -= 1", "stop when hp > 20"),
        # The step's `most` is a value of its own.
        ("input most = 9\ntrack hp = 0\nuntil hp > most", "most: whole = 2\nhp += most"),
    ],
)
def test_an_until_that_can_end_the_fight(ports, lines):
    assert not load(procedure(ports, lines)).warnings


def test_each_until_of_a_duel_is_looked_at():
    ports = "track red = 9\ntrack blue = 9\nuntil red <= 0\nuntil blue <= 0"
    (warning,) = load(procedure(ports, "red -= 1")).warnings
    assert warning.span.text == "blue <= 0"


@pytest.mark.parametrize(
    ("ports", "lines"),
    [
        ("output out = 0\nmodifier m: x += out", "out = 1\nx = 2\nout += x"),
        ("output out = 0\nmodifier m: x += out", "repeat 2 times:\n  x = 2\n  out += x"),
        ("output out = 0\nmodifier m before s: out = out + 1", "out *= 2"),
        ("input n = 1\noutput out = n\nmodifier m: x += out", "x = 2\nout = x"),
        ("output base = 3\noutput out = 0\nmodifier m: x += base", "x = 2\nout = x"),
    ],
)
def test_a_modifier_that_has_reason_to_read_an_output(ports, lines):
    assert not load(procedure(ports, lines)).warnings


def changed_table(*rows):
    table = "".join(f"  | {key} | 1 |\n" for key in ("d6", *rows))
    return load(f'extends "./base.rules"\nchange table wounds:\n{table}', resolver=lambda _: WOUNDS)


def test_a_changed_table_with_only_some_of_the_old_rows():
    (warning,) = changed_table("6").warnings
    assert "no longer has a row for `1-3` or `4-5`" in warning.message


@pytest.mark.parametrize("rows", [("1-3", "4-5", "6"), ("6", "else"), ("1-5", "6")])
def test_a_table_that_is_written_anew(rows):
    assert not changed_table(*rows).warnings


@pytest.mark.parametrize(
    "formula",
    [
        "n * (1 + 50%)",
        "n / 2 - 10%",
        "n / 9 <= 30%",
        "n + 50/100",
        "n <= skill * 100",
        "n / 9 <= skill",
    ],
)
def test_a_percentage_among_fractions(formula):
    assert not load(procedure(f"input n = 3\ninput skill = 45%\noutput out = {formula}")).warnings
