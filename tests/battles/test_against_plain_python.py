"""Each order and way of targeting, thorns and several blows give the figures of plain Python."""

from collections import Counter
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plain_battles import Battle, Fighter, written

import rulelang

ORDERS = "written", "random", "together"
TARGETS = "first", "random", "chosen", "lowest hp", "highest hp", "lowest rank", "highest rank"
ALDRIC, BRENNA = Fighter("aldric", 4, rank=1), Fighter("brenna", 2, needs=1, dice=(3,), rank=2)
GOBLIN, CHIEF = Fighter("goblin", 2, needs=3, rank=1), Fighter("chief", 3, rank=5)
TROLL = Fighter("troll", 4, needs=3, dice=(1, 1, 3))
BRAMBLE = Fighter("bramble", 3, needs=4, thorns=2)


def assert_agrees(*battle):
    plain, fray = Battle(*battle), rulelang.loads(written(*battle))["fray"]
    exact, rough = fray.fight(), fray.fight(exact=False)
    assert dict(exact.endings) == plain.endings()
    assert exact.mean == plain.rounds(plain.start)
    assert dict(rough.endings) == pytest.approx(plain.endings(), abs=1e-9)
    tracks = [key for key in fray.outputs if key.endswith(".hp")]
    assert dict(fray.odds(of=tracks).joint) == plain.one_round(plain.start)
    return plain.endings()


@pytest.mark.parametrize(("order", "targets"), list(product(ORDERS, TARGETS)))
def test_each_order_with_each_way_of_targeting(order, targets):
    assert_agrees(([ALDRIC, BRENNA], [GOBLIN, GOBLIN, CHIEF]), (targets, targets), order)


def test_each_order_and_way_of_targeting_matters():
    sides = [ALDRIC, BRENNA], [GOBLIN, CHIEF, GOBLIN._replace(name="imp", hp=1, rank=0)]
    ways = [how for how in TARGETS if how != "chosen"]
    chances = Counter(Battle(sides, (how, "first")).endings()["us"] for how in ways)
    chances.update(Battle(sides, order=order).endings()["us"] for order in ORDERS[1:])
    assert len(chances) >= 7


@pytest.mark.parametrize("order", ORDERS)
def test_thorns_can_fell_the_attacker_and_draw_the_battle(order):
    endings = assert_agrees(([ALDRIC, BRENNA], [BRAMBLE, BRAMBLE]), ("random", "first"), order)
    assert endings["draw"] > 0


@pytest.mark.parametrize(("order", "targets"), list(product(ORDERS, ["first", "random"])))
def test_claw_claw_bite_picks_a_target_for_each(order, targets):
    assert_agrees(([BRENNA, ALDRIC], [TROLL]), ("first", targets), order)


def test_thorns_stop_a_turn_of_several_blows():
    assert_agrees(([TROLL], [BRAMBLE, BRENNA]))


fighters = st.builds(
    Fighter,
    name=st.just(""),
    hp=st.integers(0, 3),
    needs=st.integers(1, 4),
    dice=st.lists(st.integers(1, 2), min_size=1, max_size=2).map(tuple),
    thorns=st.sampled_from([0, 0, 0, 1]),
    rank=st.integers(0, 1),
)


@settings(max_examples=25)
@given(
    st.lists(fighters, min_size=2, max_size=2),
    st.tuples(*[st.lists(st.integers(0, 1), min_size=1, max_size=n) for n in (2, 3)]),
    st.tuples(*[st.sampled_from(TARGETS)] * 2),
    st.sampled_from(ORDERS),
)
def test_any_small_battle(entries, picks, targets, order):
    entries = [each._replace(name=f"kin{n}", hp=each.hp or n) for n, each in enumerate(entries)]
    sides = [[entries[pick] for pick in side] for side in picks]
    assert_agrees(sides, targets, order)


@pytest.mark.parametrize("targets", ["random", "lowest hp"])
@pytest.mark.parametrize(
    ("inputs", "rolled"), [({"goblin_2.needs": 1}, {}), ({}, {"goblin_2.attack_roll": 4})]
)
def test_a_repeat_that_is_singled_out_doesnt_merge_with_the_rest(targets, inputs, rolled):
    fray = rulelang.loads(written(([ALDRIC], [GOBLIN] * 3), (targets, "first")))["fray"]
    plain = Battle(([ALDRIC], [GOBLIN, GOBLIN._replace(needs=1), GOBLIN]), (targets, "first"))
    assert dict(fray.fight(inputs, rolled=rolled).endings) == plain.endings()


def test_like_combatants_merge_and_the_fallen_cost_no_states():
    """Eight goblins are unhurt, hurt or down in 45 ways. Kept apart, they would have 4 ** 8."""
    hero = Fighter("hero", 1, needs=1, dice=(2,))
    sides = [hero], [GOBLIN._replace(needs=5)] * 8
    limits = rulelang.Limits(states=1000)
    fight = rulelang.loads(written(sides, ("random", "first")), limits=limits)["fray"].fight()
    assert fight.mean == 8 * Fraction(3, 2)
