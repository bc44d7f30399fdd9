"""Merging, grouping and lumping a battle's states change none of its figures."""

from fractions import Fraction
from itertools import product

import pytest
from engine.fight.test_finals import WAYS, distance, solved
from engine.fight.test_floats import assert_within_error
from plain_battles import Battle, Fighter, written

import rulelang
from rulelang.engine.fight.chain import Explorer
from rulelang.engine.fight.floats import builder, iteration
from rulelang.engine.fight.model import Model
from rulelang.engine.fight.round import Asked
from rulelang.engine.odds.query import Query

ALDRIC, BRENNA = Fighter("aldric", 2), Fighter("brenna", 1, needs=1)
GOBLIN, BRAMBLE = Fighter("goblin", 2, needs=3), Fighter("bramble", 3, needs=4, thorns=1)
PARTY = """
extends "armor-value"
kind fighter for attack
fighter:
  | name   | armor      | weapon           | hp | size  |
  | Aldric | plate_mail | long_sword       | {} |       |
  | Brenna | chain_mail | mace             | {} |       |
  | Cade   | leather    | short_bow        | {} |       |
  | Ogre   | hide       | two_handed_sword | {} | large |
battle fray:
  side heroes: aldric, brenna, cade
  side monsters targets {}: ogre
  order {}
"""


@pytest.mark.parametrize(
    ("order", "targets"),
    [("written", "random"), ("random", "first"), ("together", "first"), ("together", "lowest hp")],
)
def test_who_is_left_agrees_with_plain_python(order, targets, monkeypatch):
    foes = [BRAMBLE] if targets == "first" else [GOBLIN, GOBLIN]
    battle = ([ALDRIC, BRENNA], foes), (targets, targets), order
    plain, fray = Battle(*battle), rulelang.loads(written(*battle))["fray"]
    plain.floor, foe = -99, "bramble" if targets == "first" else "goblin_1"
    measures = {
        "aldric.hp": lambda hp: hp[0],
        "brenna.hp": lambda hp: hp[1],
        f"{foe}.hp": lambda hp: hp[2],
        f"{foe}.standing": lambda hp: hp[2] > 0,
        "them.standing": lambda hp: sum(each > 0 for each in hp[2:]),
    }
    ends = plain.finals(plain.start, lambda hp: hp)
    won = {hp: chance for hp, chance in ends.items() if plain.ending(hp) == "us"}
    questions = [(list(measures), None), (["them.standing"], None), ([f"{foe}.standing"], None)]
    questions.append((["aldric.hp"], 'ending is "us"'))
    for (of, when), way in product(questions, ["exact", "arrays"]):
        fight, rows = solved(fray, way, monkeypatch, of=of, when=when), won if when else ends
        assert list(fight.final) == of and abs(fight.chance - sum(rows.values())) <= fight.error
        for name, final in fight.final.items():
            wanted = dict.fromkeys(map(measures[name], rows), Fraction(0))
            for hp, chance in rows.items():
                wanted[measures[name](hp)] += chance / sum(rows.values())
            assert distance(final, wanted) <= fight.error


def states(pipeline, **rolled):
    call, query = pipeline.call({}, rolled), Query(rulelang.Limits())
    model = Model(call.compiled.round(call.fixed, (), Asked()), call.values)
    (explorer := Explorer(model, query, model.start)).run()
    return len(explorer.chain.rows) - explorer.chain.endings


def test_the_fallen_and_like_combatants_stop_costing_states():
    wall = Fighter("wall", 1, dice=(3,), needs=2)
    sides = [wall], [Fighter("goblin", 2, dice=(1,))] * 3
    # Goblins fall in turn: 2 values for each. Picked at random, they are any 3 of 0, 1 and 2.
    assert states(rulelang.loads(written(sides))["fray"]) == 6
    assert states(rulelang.loads(written(sides, ("random", "first")))["fray"]) == 9


@pytest.mark.parametrize(("targets", "order"), [("first", "together"), ("random", "random")])
@pytest.mark.parametrize("most", [6000, 3])
def test_groups_of_any_width_give_the_exact_figures(targets, order, most, monkeypatch):
    monkeypatch.setattr(builder, "_MOST_IN_A_GROUP", most)
    fray = rulelang.loads(PARTY.format(2, 1, 1, "d2 + 1", targets, order))["fray"]
    asked = {"rounds": 12, "of": ["brenna.standing_stun", "heroes.standing"]}
    exact, found = (solved(fray, way, monkeypatch, **asked) for way in list(WAYS)[::2])
    assert_within_error(found, exact)
    assert all(distance(found.final[key], exact.final[key]) <= found.error for key in exact.final)


def test_a_side_that_is_struck_in_turn_takes_one_short_axis(monkeypatch):
    """In armor-value, all that matters of a combatant is its hit points less its stun."""
    lengths, follow = [], iteration._follow

    def watched(builder, flow, *rest):
        lengths.extend(len(axis.values) for axis in flow.axes)
        return follow(builder, flow, *rest)

    monkeypatch.setattr(iteration, "_follow", watched)
    rulelang.loads(PARTY.format(20, 16, 14, 30, "first", "written"))["fray"].fight(exact=False)
    assert lengths == [1, 30 + 1, 20 + 16 + 14 + 1]
