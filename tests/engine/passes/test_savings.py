"""Each question here is far past this `work` limit unless its pass applies."""

from fractions import Fraction
from functools import cache
from math import comb

import pytest

import rulelang

LIMITS = rulelang.Limits(work=3_000_000)


def pipeline(text):
    return rulelang.loads(text, limits=LIMITS).default


def odds(*lines):
    body = "".join(f"    {line}\n" for line in lines)
    return pipeline(f"procedure p:\n  output x = 0\n  step s:\n{body}").odds()["x"]


def test_a_roll_that_is_only_compared():
    found = odds("mine = roll(d5000)", "theirs = roll(d5000)", "x = 1 when mine > theirs + 1")
    assert found[1] == Fraction(comb(4999, 2), 5000**2)


def test_a_loop_that_only_adds():
    found = odds("repeat 2000 times:", "  x += 1 when roll(d20) > 10 and roll(d6) > 3")
    assert found[500] == Fraction(comb(2000, 500) * 3**1500, 4**2000)


def test_named_rolls_that_meet_in_one_sum():
    rolls = [f"{name} = roll(d400)" for name in "abc"]
    found = odds(*rolls, "x = round_down(a / 2) + max(0, b - 200) + c")
    assert found.mean == 100 + Fraction(200 * 201, 2 * 400) + Fraction(401, 2)


def test_two_pools_whose_totals_are_subtracted():
    found = pipeline("""
procedure p:
  input n = 700
  output x = 0
  step s:
    hits = roll(successes(dice(n, d10), 7))
    blocks = roll(dice(n, d2) + 1)
    x = hits - blocks
""").odds()["x"]
    assert (found.mean, found.variance) == (280 - 1051, 168 + 175)
    assert found[-1401] == Fraction(3, 10) ** 700


def test_a_pool_that_is_only_counted():
    sixes, ones = (f"count([face == {n} for face in faces])" for n in (6, 1))
    found = odds("faces = rolls(60d6)", f"x = {sixes} - {ones}")
    assert (found[60], found.mean, found.variance) == (Fraction(1, 6**60), 0, 20)


def test_a_loop_over_each_die_of_a_pool():
    found = odds("for each face in rolls(40d8):", "  over = face - 3", "  x += over when over > 0")
    assert (found.mean, found[0]) == (40 * Fraction(15, 8), Fraction(3, 8) ** 40)


def test_a_pool_of_which_only_one_end_is_read():
    assert odds("x = max(rolls(30d20))")[19] == Fraction(19**30 - 18**30, 20**30)
    assert odds("faces = rolls(30d20)", "x = faces[2]").at_most(1) == Fraction(1 + 30 * 19, 20**30)
    assert odds("x = sum(lowest(rolls(20d10), 10))")[100] == Fraction(1, 10**20)


def test_a_round_whose_rolls_do_not_read_the_track():
    fight = pipeline("""
procedure p:
  track hp = 1000
  until hp <= 0
  step s: hp -= 1 when mod(roll(d5000), 4) == 0
""").fight()
    assert fight.mean == 4000


def test_locations_that_are_struck_alike():
    fight = pipeline("""
choice place: p1, p2, p3, p4, p5, p6, p7, p8, p9
procedure p:
  track hp: whole per place = 5
  until min(hp) <= 0
  step s:
    struck = roll(die(place))
    hp[struck] -= 1
""").fight()

    @cache
    def unbroken(places, blows):
        """The orders of blows that give no place five."""
        if not places:
            return int(not blows)
        return sum(
            comb(blows, n) * unbroken(places - 1, blows - n) for n in range(min(4, blows) + 1)
        )

    assert fight.mean == sum(Fraction(unbroken(9, blows), 9**blows) for blows in range(37))


def test_a_total_beside_a_value_that_wears_down():
    found = pipeline("""
procedure p:
  output x = 0
  step s:
    edge = 3
    repeat 70 times:
      x += roll(d20) + edge
      edge -= 1 when edge > 2
""").odds()["x"]
    assert (found.mean, found[70 + 3 + 2 * 69]) == (735 + 3 + 2 * 69, Fraction(1, 20**70))


def test_a_draw_that_depends_on_nothing_costs_a_question_no_more_than_its_results():
    def spent(dice, inputs=None):
        text = "procedure p:\n  input pool: dice = d2\n  output high = no\n"
        pipeline = rulelang.loads(f"{text}  step s: high = roll({dice}) > 17").default
        meter = rulelang.Meter(rulelang.Limits())
        assert pipeline.odds(inputs, meter=meter)["high"][True] == 1 - Fraction(17, 20) ** 2
        return meter.spent

    assert 4 * spent("2d20kh1") < spent("pool", {"pool": "2d20kh1"})


@pytest.mark.parametrize("term", ["round_down(6 / roll(d6 - 1))", "abs(roll(9000d1000))"])
def test_such_a_draw_fails_only_where_it_is_reached(term):
    text = "procedure p:\n  input bold = no\n  output out = 0\n"
    pipeline = rulelang.loads(f"{text}  step s: out = {term} * roll(d2) when bold").default
    assert dict(pipeline.odds()["out"]) == {0: 1}
    with pytest.raises(rulelang.RuleError):
        pipeline.odds({"bold": True})


def test_a_roll_that_is_not_read_until_others_are_done():
    found = odds(
        "late = roll(d300)", "a = roll(d300)", "b = mod(a * roll(d300), 2)", "x = late * b"
    )
    assert found.mean == Fraction(301, 2) * Fraction(1, 4)


def test_such_a_roll_is_merged_by_its_formula_before_it_meets_the_others():
    found = odds(
        "odd = mod(roll(d3000), 2)", "a = roll(d3000)", "b = roll(dice(1, d2) + a)", "x = odd * b"
    )
    assert found.mean == Fraction(3001 + 3, 4)
