"""Programs that once gave a wrong result, with the right one worked out by hand."""

from fractions import Fraction

import rulelang


def odds(text):
    return dict(rulelang.loads(text).default.odds()["out"])


def test_modifiers_before_the_first_step_apply_in_file_order():
    text = """
procedure attack:
  input x = 1
  output out = 0
  modifier add before act: x += 1
  modifier double: x *= 2
  modifier subtract before act: x -= 3
  step act: out = x
"""
    assert odds(text) == {(1 + 1) * 2 - 3: 1}


def test_both_keys_of_a_table_may_be_rolled():
    text = """
table hurt:
  | key | 1  | 2  |
  | 1   | 10 | 20 |
  | 2   | 20 | 30 |
procedure attack:
  output out = 0
  step act: out = hurt(roll(d2), roll(d2))
"""
    assert odds(text) == {10: Fraction(1, 4), 20: Fraction(1, 2), 30: Fraction(1, 4)}


def test_explaining_a_comprehension_that_reads_a_value_for_each_member():
    text = """
choice element: fire, cold
procedure attack:
  input damage: whole per element = [fire = 3, cold = 4]
  output out = 0
  step act: out = sum([damage[type] for type in element])
"""
    assert rulelang.loads(text).default.explain()["out"] == 7
