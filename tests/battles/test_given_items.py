"""`given` and `--side` take one item of a `per`, as inputs do."""

from fractions import Fraction

import pytest

import rulelang
from rulelang.analysis.examples import run_examples
from rulelang.engine.api.sides import with_sides

RULES = """
choice part: head, body
option toll: whole per part = 1
procedure attack:
  track hp: whole per part = 5
  defender input soak: whole per part = 0
  defender input guard: whole per part = hp each round
  until min(hp) <= 0
  step strike: hp[head] -= toll[head] - soak[head] when guard[body] > 0
kind fighter for attack
fighter:
  | name   | hp                 |
  | Aldric |                    |
  | Ogre   | head = 4, body = 9 |
"""


def fray(given):
    sides = "side us: aldric\n  side them: ogre"
    return rulelang.loads(f"{RULES}battle fray:\n  {sides}\n  given {given}")["fray"]


@pytest.mark.parametrize(
    ("given", "head", "body"),
    [
        ("ogre.hp[head] = 7", 6, 9),
        ("ogre.hp[body] = 2, ogre.hp = 8", 7, 2),
        ("them.hp[head] = 7, ogre.hp[body] = 2", 6, 2),
        ("them.hp[head] = 7, ogre.hp = 3", 2, 3),
        ("ogre.soak[head] = 1", 4, 9),
    ],
)
def test_a_battle_changes_one_item_and_the_narrowest_prevails(given, head, body):
    assert fray(given).resolve()["ogre.hp"] == {"head": head, "body": body}


def test_an_item_may_start_from_dice():
    left = fray("ogre.hp[body] = d6").odds(of=["ogre.hp[body]"])["ogre.hp[body]"]
    assert left.mean == Fraction(7, 2)


def test_a_side_takes_an_item():
    battle = with_sides(rulelang.loads(RULES), ["aldric", "ogre hp[head]=2 hp[body]=3"])
    assert battle.resolve()["ogre.hp"] == {"head": 1, "body": 3}


@pytest.mark.parametrize(
    ("given", "code"),
    [
        ("ogre.hp[tail] = 1", "unknown-name"),
        ("ogre.hp[head][body] = 1", "not-a-per"),
        ("ogre.guard[head] = 1", "no-one-value"),
    ],
)
def test_a_mistake_is_shown_where_it_is_written(given, code):
    with pytest.raises(rulelang.RuleError) as error:
        fray(given)
    (found,) = error.value.diagnostics
    assert (found.code, found.span.text) == (code, given.partition(" =")[0])


@pytest.mark.parametrize(
    ("lines", "passes"),
    [
        ("given hp[head] = 9; expect hp == [head = 8, body = 5]", True),
        ("given hp[head] = 9; expect hp[head] == 4", False),
        ("given toll[head] = 3; expect hp[head] == 2", True),
        ("every hp[body] in [1, 2]; expect hp[body] <= 2", True),
        ("given hp[body] = d4; expect mean(hp[body]) == 5/2", True),
    ],
)
def test_an_example_gives_an_item(lines, passes):
    body = "".join(f"  {line}\n" for line in lines.split("; "))
    rules = rulelang.loads(f'{RULES}example "One" of attack:\n{body}')
    (result,) = run_examples(rules)
    assert result.passed == passes
