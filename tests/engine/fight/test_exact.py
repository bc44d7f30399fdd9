from fractions import Fraction
from pathlib import Path

import pytest

import rulelang


def fight(body, rounds=10, **inputs):
    return rulelang.loads(f"procedure p:\n{body}")["p"].fight(inputs, rounds)


def test_the_tour_file():
    attack = rulelang.load(Path(__file__).parents[2] / "examples" / "dented-armor.rules")["attack"]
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


HALVING = """
  track hp = 8
  input blow = round_up(hp / 2) {}
  until hp <= 0
  step s:
    require blow != 3 else "Three"
    hp -= blow
"""


@pytest.mark.parametrize(
    ("timing", "inputs", "rounds"),
    [("each round", {}, 4), ("each round", {"Blow": 4}, 2), ("at start", {}, 2)],
)
def test_a_default_follows_a_track_only_if_it_says_so(timing, inputs, rounds):
    pipeline = rulelang.loads("procedure p:" + HALVING.format(timing)).default
    for given in (inputs, pipeline.filled(inputs)):
        assert pipeline.fight(given).mean == rounds  # 8, 4, 2, 1, 0; or 8, 4, 0
        assert next(pipeline.sample_fights(given))[0] == rounds
        assert pipeline.resolve(given)["hp"] == 4


def test_a_failure_gives_the_default_of_its_own_round():
    with pytest.raises(rulelang.RefusedError, match="hp = 6, blow = 3"):
        fight(HALVING.format("each round"), hp=12)


def test_a_failure_in_a_later_round_fails_the_fight():
    body = "  track hp = 5\n  until hp <= 0\n  step s:\n"
    body += '    require hp != 2 else "Two"\n    hp -= roll(d2)'
    with pytest.raises(rulelang.RefusedError, match="hp = 2"):
        fight(body)


@pytest.mark.parametrize("top", [30, 150])
def test_a_walk_that_leans_one_way(top):
    """The same ruin, with 2 chances in 3 of going up. The larger is solved by lifting."""
    body = f'  track hp = 9\n  until hp == 0 "down"\n  until hp == {top} "well"\n'
    found = fight(body + "  step s: hp += roll(die([-1, 1, 1]))")
    well = (1 - Fraction(1, 2) ** 9) / (1 - Fraction(1, 2) ** top)
    assert found.endings == {"down": 1 - well, "well": well}
    assert found.mean == 3 * (top * well - 9)


def test_a_large_cycle_with_a_trap():
    body = '  track hp = 40\n  until hp == 0 "down"\n'
    found = fight(body + "  step s: hp += roll(die([-1, 1])) when hp < 100")
    assert (found.mean, found.endings, found.never) == (
        None,
        {"down": Fraction(3, 5)},
        Fraction(2, 5),
    )


def test_a_large_cycle_with_no_way_out():
    found = fight("  track at = 0\n  until at < 0\n  step s: at = mod(at + roll(d2), 100)")
    assert (found.mean, found.never) == (None, 1)


def test_a_large_cycle_whose_weights_are_multiples_of_the_lifting_prime():
    body = "  track hp = 40\n  until hp == 0 or hp == 80\n  step s:\n"
    body += f"    hp += if chance(1/{2**127 - 1}) then 1 else -1"
    up = Fraction(1, 2**127 - 1)
    ratio = (1 - up) / up
    top = (1 - ratio**40) / (1 - ratio**80)
    assert fight(body).mean == (80 * top - 40) / (2 * up - 1)


def test_a_duel_in_which_both_sides_heal():
    """Both strike at once and alike, so each wins as often as the other."""
    found = fight("""
  track a = 20
  track b = 20
  until a <= 0 and b <= 0 "both"
  until a <= 0 "a falls"
  until b <= 0 "b falls"
  step strike:
    a = min(20, a + 1) - (if chance(50%) then roll(d8) else 0)
    b = min(20, b + 1) - (if chance(50%) then roll(d8) else 0)
""")
    assert found.endings["a falls"] == found.endings["b falls"] == (1 - found.endings["both"]) / 2
    assert found.mean > sum(rounds * chance for rounds, chance in found.ends_on.items()) > 0


def test_a_track_that_slips_past_its_ending_is_named():
    text = "procedure p:\n  track hp = 5\n  until hp == 0\n  step s: hp -= roll(d6)"
    with pytest.raises(rulelang.LimitError, match="`hp` had gone from 5 to -"):
        rulelang.loads(text, limits=rulelang.Limits(states=5000))["p"].fight()


def test_a_round_with_no_dice_is_held_to_the_limit_on_states():
    text = "procedure p:\n  track hp = 1\n  until hp < 0\n  step s: hp += 1"
    with pytest.raises(rulelang.LimitError) as raised:
        rulelang.loads(text, limits=rulelang.Limits(states=5000))["p"].fight()
    assert raised.value.limit == "states"
