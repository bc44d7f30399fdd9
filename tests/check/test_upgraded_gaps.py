"""Files that had no true answer on some path still open, after `upgrade`."""

from fractions import Fraction

import pytest

import rulelang
from rulelang.diagnostics import edited

PLACES = "choice place: head, body\n"


def upgraded(text):
    with pytest.raises(rulelang.RuleError) as raised:
        rulelang.loads(text)
    (problem,) = raised.value.diagnostics
    return rulelang.loads(edited(problem.span.source, problem.upgrade.edits).text).default


def test_each_pair_of_named_dice_keeps_its_higher_face():
    pipeline = upgraded(f"""{PLACES}procedure p:
  output struck: list of place
  step s: struck = rolls(dice(2, dice(2, die(place))))
""")
    assert pipeline.odds()["struck"]["body", "body"] == Fraction(3, 4) ** 2


def test_a_pair_that_comes_through_a_name_is_told_how_to_keep_its_higher_face():
    text = f"""{PLACES}procedure p:
  input pair = dice(2, die(place))
  output struck: list of place
  step s: struck = rolls(dice(2, pair))
"""
    with pytest.raises(rulelang.RuleError, match="keep_highest"):
        rulelang.loads(text).default.odds()
    mended = rulelang.loads(text.replace("2, pair", "2, keep_highest(pair, 1)")).default
    assert mended.odds()["struck"]["body", "body"] == Fraction(3, 4) ** 2


@pytest.mark.parametrize(
    ("declared", "value", "expected"),
    [
        ("flag", "yes", True),
        ('whole from 1 to (2 + 3) "A note"', "4", 4),
        ("place", "body", "body"),
        ("text", '"cut"', "cut"),
        ("list of whole", "[2]", (2,)),
        ("flag per place", "yes", {"head": True, "body": True}),
    ],
)
def test_an_output_that_a_loop_hides_gets_a_default(declared, value, expected):
    pipeline = upgraded(f"""{PLACES}procedure p:
  input early = no
  output result: {declared}
  step s:
    for each result in [1, 2]:
      stop when early and result > 1
    result = {value}
""")
    assert pipeline.resolve()["result"] == expected
