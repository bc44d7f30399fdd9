"""A roll to hit and then for damage has short cuts of its own. Each is held to a plain count."""

from collections import Counter
from fractions import Fraction
from itertools import product
from operator import ge, gt, le, lt

import pytest

import rulelang

RULES = """
procedure attack:
  input needed: number
  input damage: dice
  output taken = 0
  step strike:
    stop when not (roll(2d4) {sign} needed)
    taken = max(0, roll(damage) - 2)
"""
LINES = (-3, 2, Fraction(9, 2), 5, 8, 9)
DICE = [*product((1, 2, 3), (1, 2, 6), (-4, 0, 20, 21)), *product((1, 2), (20, 21), (0, 20))]


@pytest.mark.parametrize(("sign", "holds"), [(">=", ge), (">", gt), ("<=", le), ("<", lt)])
def test_the_odds_are_those_of_every_way_that_the_dice_can_fall(sign, holds):
    attack = rulelang.loads(RULES.format(sign=sign)).default
    for needed, (count, sides, bonus) in product(LINES, DICE):
        ways = Counter(
            max(0, sum(faces) + bonus - 2) if holds(first + second, needed) else 0
            for first, second in product(range(1, 5), repeat=2)
            for faces in product(range(1, sides + 1), repeat=count)
        )
        found = attack.odds({"needed": needed, "damage": f"{count}d{sides}{bonus:+}"})["taken"]
        assert found.mean == Fraction(sum(ways.elements()), ways.total())
        assert list(found.items()) == [(n, Fraction(ways[n], ways.total())) for n in sorted(ways)]
