"""Mistakes that share their wording with one in tests/mistakes, but are found by another rule."""

import pytest
from small_rules import load, procedure

import rulelang

DECLARED = """\
choice place: head, body
kind armor:
  soak = 1
armor hide: soak = 2
armor mail: soak = 4
procedure blow:
  input power = 1
  output taken = power
"""


def refusals(*parts):
    with pytest.raises(rulelang.RuleError) as caught:
        load(DECLARED, *parts)
    return [(problem.code, problem.span.text) for problem in caught.value.diagnostics]


@pytest.mark.parametrize(
    ("formula", "code", "marked"),
    [
        ("length([1 for n in []])", "empty-list", "[]"),
        ("length(without([], 1))", "empty-list", "[]"),
        ("roll(die([]))", "empty-list", "[]"),
        ("max([yes, no])", "no-order", "[yes, no]"),
        ("roll(d6 + head)", "wrong-type", "head"),
        ("length([1] + [yes])", "unlike-types", "[yes]"),
        ("count([1 in [yes]])", "wrong-type", "1"),
        ("sum([head = 1, tail = 2])", "unknown-name", "tail"),
        ("sum([tail = 2])", "unknown-name", "tail"),
        ("blow(power = 1, power = 2).taken", "given-twice", "power"),
        ("blow().dealt", "unknown-port", "dealt"),
    ],
)
def test_in_a_formula(formula, code, marked):
    assert refusals(procedure("output result = 0", f"result = {formula}")) == [(code, marked)]


@pytest.mark.parametrize(
    ("text", "code", "marked"),
    [
        ("define twice(n: whole, n: whole) = n", "given-twice", "n"),
        ("define unused(n) = halve(n)", "unknown-function", "halve"),
        ("armor plate:\n  soak = 1\n  soak = 2", "declared-twice", "soak"),
        ("remove armor hide", "nothing-extended", "remove"),
        ("table t:\n  | key | value |\n  | 1 | 2 | 3 |", "ragged-row", "| 1 | 2 | 3 |"),
        ("table t:\n  | armor | value |\n  | hide to mail | 2 |", "no-order", "hide to mail"),
        ('example "e":\n  expect mean(1, 2) == 1', "argument-count", "mean(1, 2)"),
        ('example "e":\n  expect mean(head) == 1', "wrong-type", "head"),
        ('example "e":\n  every n in []\n  expect taken == n', "empty-list", "n in []"),
    ],
)
def test_in_a_declaration(text, code, marked):
    assert refusals(text) == [(code, marked)]
