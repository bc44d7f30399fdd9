"""Dice come back from a run as text. Given as an input, that text is the same dice again."""

import random
from contextlib import suppress

import pytest
from generated.expressions import Expressions
from generated.naive import Naive
from generated.naive_dice import TooBig, totals
from generated.pieces import Scope
from generated.trees import Program, text_of

import rulelang

RULES = """
choice size: small, medium, large
choice place: head, none
choice decoy: head, none
procedure echo:
  input given: {type} = {dice}
  output made: {type} = {dice}
  output same = no
  step compare: same = given is made
procedure total:
  input given: {type}
  output out: {face}
  step act: out = roll(given)
"""


def read_back(dice, face="whole"):
    rules = rulelang.loads(RULES.format(dice=dice, type=f"dice of {face}", face=face))
    notation = rules["echo"].resolve()["made"]
    assert rules["echo"].resolve({"given": notation})["same"], f"{dice} is written {notation}"
    return rules["total"], {"given": notation}


def check_dice(seed):
    program = Program()
    expression = Expressions(random.Random(seed), program).any("dice", Scope(), 3)
    with suppress(TooBig):
        expected = dict(totals(Naive(program).value(expression, {})))
        pipeline, inputs = read_back(text_of(expression))
        assert dict(pipeline.odds(inputs)["out"]) == expected, inputs


def test_generated_dice_read_back():
    for seed in range(120):
        check_dice(seed)


@pytest.mark.parametrize(
    ("dice", "face"),
    [
        *((dice, "whole") for dice in ("-d4", "0", "-3", "d%", "4dF", "die(1 to 66)", "d6!!kh1")),
        ("dice(2, die(1 to 666))", "whole"),
        ("keep_lowest(keep_highest(4d6!!, 3), 2)", "whole"),
        ("keep_lowest(keep_highest(extra_dice(3d6), 3), 2)", "whole"),
        ("drop_highest(keep_lowest(extra_dice(d6, on = 1 to 2), 3), 1)", "whole"),
        ("explode(die([1 / 2, 3 / 2, 2]), on = [3 / 2, 2])", "number"),
        ("reroll(die([0 / 1, 7 / 1]) + die([1 / 2, 1]), [1 / 2, 7])", "number"),
        ("explode(4dF, on = -1 to 0)", "whole"),
        ("keep_highest(dice(3, die(0 to 9)), 2)", "whole"),
        ("explode(explode(d2))", "whole"),
        ("explode(4dF)", "whole"),
        ("reroll(d6, 1 to 0)", "whole"),
        ("2 * (d4 * d6) - d4 * d6 - d4 * d6", "whole"),
        ("successes(dice(0, d6), 1)", "whole"),
        ("dice(2, dice(0, d6) + 3)", "whole"),
        ("dice(2, 4d6kh3)", "whole"),
        ("successes(3d6, 7 / 2)", "whole"),
        ("die([1 / 2, -1.5, 2]) + 1", "number"),
        ("die([1 / 2, 1]) * die([1 / 3, 2])", "number"),
        ("reroll(dice(2, die(size)), [small])", "size"),
        ("keep_highest(dice(3, die([small, large])), 1)", "size"),
        ("keep_lowest(reroll(dice(2, die([head, none])), [head]), 1)", "place"),
        ("die([yes, no, no])", "flag"),
        (r'die(["a, b", "say \"hi\"", "back\\slash", "a | b # c", "“curly”", ""])', "text"),
        ("die([d4, 2d6 + 1])", "dice"),
        ("die([[1, 2], [3]])", "list of whole"),
    ],
)
def test_awkward_dice_read_back(dice, face):
    read_back(dice, face)
