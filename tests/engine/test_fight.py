from fractions import Fraction
from pathlib import Path

import pytest

import rulelang


def fight(body, rounds=10, **inputs):
    return rulelang.loads(f"procedure p:\n{body}")["p"].fight(inputs, rounds)


def test_the_tour_file():
    attack = rulelang.load(Path(__file__).parents[1] / "examples" / "dented-armor.rules")["attack"]
    assert attack.odds()["taken"].mean == Fraction(187, 120)
    assert attack.fight().mean == Fraction(1290889500865, 185570694144)


def test_one_chance_a_round_is_geometric():
    found = fight("  track up = yes\n  until not up\n  step s: up = not chance(1%)", rounds=3)
    stay = Fraction(99, 100)
    assert (found.mean, found.unfinished) == (100, stay**3)
    assert found.ends_on == {n: stay ** (n - 1) / 100 for n in (1, 2, 3)}
    assert found.median == next(n for n in range(200) if stay**n <= Fraction(1, 2))


@pytest.mark.parametrize("start", [1, 7, 19])
def test_a_fair_walk_between_two_endings(start):
    """The gambler's ruin: it lasts k(N - k) rounds, and reaches the top k times in N."""
    body = '  track hp = 1\n  until hp == 0 "down"\n  until hp == 20 "well"\n'
    found = fight(body + "  step s: hp += roll(die([-1, 1]))", hp=start)
    assert found.mean == start * (20 - start)
    assert found.endings == {"down": 1 - Fraction(start, 20), "well": Fraction(start, 20)}


def test_a_fight_that_may_never_end():
    body = "  track state = 0\n  until state == 1\n  step s: state = roll(d4) when state == 0"
    found = fight(body)
    assert (found.mean, found.median, found.never) == (None, None, Fraction(3, 4))
    assert (found.endings, found.percentile(25)) == ({"state == 1": Fraction(1, 4)}, 1)


def test_a_fight_that_is_over_before_it_starts():
    found = fight("  track hp = 0\n  until hp <= 0\n  step s: hp -= 1")
    assert (found.mean, found.median, found.ends_on, found.unfinished) == (0, 0, {0: 1}, 0)


def test_a_track_that_cannot_affect_the_end_may_grow_for_ever():
    body = "  track up = yes\n  track tally = 0\n  until not up\n"
    assert fight(body + "  step s:\n    tally += 1\n    up = chance(50%)").mean == 2


def test_a_default_that_reads_a_track_is_worked_out_each_round():
    body = "  track hp = 8\n  input blow = round_up(hp / 2)\n  until hp <= 0\n  step s: hp -= blow"
    assert fight(body).mean == 4  # 8, 4, 2, 1, 0
    assert fight(body, blow=4).mean == 2


def test_a_failure_in_a_later_round_fails_the_fight():
    body = "  track hp = 5\n  until hp <= 0\n  step s:\n"
    body += '    require hp != 2 else "Two"\n    hp -= roll(d2)'
    with pytest.raises(rulelang.RefusedError, match="hp = 2"):
        fight(body)
