"""The counting shortcuts agree with rolling every sequence of faces."""

from collections import Counter
from fractions import Fraction
from itertools import product
from math import comb

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import rulelang
from rulelang.dice import building, sums, weights
from rulelang.dice.extremes import extremes
from rulelang.limits import Limits, Meter


def meter():
    return Meter(Limits())


class Face:
    """Stands in for a random number, and finds out how many sides it is scaled to."""

    def __init__(self, script, sides):
        self.script, self.sides = script, sides

    def __mul__(self, sides):
        self.sides.append(sides)
        if len(self.script) < len(self.sides):
            self.script.append(0)
        return self.script[len(self.sides) - 1]


def every_roll(sample):
    """Runs the sampler on every sequence of faces, like an odometer."""
    found, script = Counter(), []
    for _ in range(4000):
        sides = []
        result = sample(lambda sides=sides: Face(script, sides))
        chance = Fraction(1)
        for count in sides:
            chance /= count
        found[result] += chance
        while script and script[-1] == sides[len(script) - 1] - 1:
            script.pop()
        if not script:
            return dict(found)
        script[-1] += 1
    return assume(False)


def chances(found):
    assert len(dict(found.outcomes)) == len(found.outcomes)
    return {value: Fraction(weight, found.total) for value, weight in found.outcomes}


small = st.integers(0, 3)
faces = st.lists(st.sampled_from([-2, 0, 1, 2, 3, 90, Fraction(1, 2)]), min_size=1, max_size=3)
plain = st.builds(
    lambda n, s: building.standard(meter(), n, s), small, st.sampled_from([2, 3, None])
)
custom = st.builds(lambda n, f: building.copies(meter(), n, building.die(meter(), f)), small, faces)
unkept = st.one_of(
    plain,
    custom,
    st.builds(lambda d, f: building.reroll(meter(), d, f), plain | custom, faces),
    st.builds(
        lambda chain, d, n, on: chain(meter(), d, n, on),
        st.sampled_from([building.explode, building.extra_dice, building.extra_dice]),
        plain | custom,
        st.integers(0, 2),
        st.none() | faces,
    ),
)
pools = st.recursive(
    unkept,
    lambda inner: st.one_of(
        st.builds(lambda a, b: building.add(meter(), a, b), inner, inner),
        st.builds(
            lambda select, d, n, high: select(meter(), d, n, high),
            st.sampled_from([building.keep, building.drop]),
            inner,
            small,
            st.booleans(),
        ),
        st.builds(lambda n, d: building.copies(meter(), n, d), st.integers(0, 2), inner),
        st.builds(lambda d, n: building.successes(meter(), d, n), inner, small),
    ),
    max_leaves=3,
)
any_dice = st.one_of(
    pools,
    st.builds(lambda d, n: building.add_bonus(meter(), d, n), pools, st.integers(-3, 3)),
    st.builds(lambda d, n: building.scale(meter(), d, n), pools, st.integers(-3, 3)),
    st.builds(lambda a, b: building.multiply(meter(), a, b), plain, pools),
)


@settings(max_examples=250)
@given(any_dice)
def test_totals(dice):
    expected = every_roll(dice.sample)
    found = weights.total_weights(meter(), dice)
    assert chances(found) == expected
    assert list(found.outcomes) == sorted(found.outcomes)
    assert weights.average(meter(), dice) == sum(v * p for v, p in expected.items())
    assert extremes(meter(), dice) == (min(expected), max(expected))
    for result in range(-4, 8):
        assert weights.can_total(meter(), dice, result) == (result in expected)


@settings(max_examples=200)
@given(pools)
def test_members(pool):
    expected = every_roll(pool.sample_each)
    assert chances(weights.member_weights(meter(), pool)) == expected
    assert all(weights.can_show(meter(), pool, members) for members in list(expected)[:5])
    some = next(iter(expected))
    for members in ((77, *some[1:]), some[1:], some[:1] + some):
        assert weights.can_show(meter(), pool, members) == (members in expected)
    sizes = set(map(len, expected))
    assert pool.fewest <= min(sizes) and max(sizes) <= pool.members


@pytest.mark.parametrize("highest", [True, False])
@pytest.mark.parametrize("kept", [1, 2, 3])
def test_keeping_some_of_unlike_dice(kept, highest):
    pool = building.die(meter(), [0, 4, 4, 7])
    for count, sides in ((2, 3), (1, 4), (1, 6)):
        pool = building.add(meter(), pool, building.standard(meter(), count, sides))
    dice = building.keep(meter(), pool, kept, highest)
    assert chances(weights.total_weights(meter(), dice)) == every_roll(dice.sample)


@pytest.mark.parametrize(("count", "sides"), [(100, 6), (7, 20), (31, 2), (2, 100)])
def test_large_sums_match_inclusion_exclusion(count, sides):
    found = weights.total_weights(meter(), building.standard(meter(), count, sides))
    assert dict(found.outcomes) == {
        total: sum(
            (-1) ** k * comb(count, k) * comb(total - sides * k - 1, count - 1)
            for k in range((total - count) // sides + 1)
        )
        for total in range(count, count * sides + 1)
    }


@pytest.mark.parametrize("each", [0, 2])
def test_faces_that_are_not_numbers_make_no_member_of_several_dice(each):
    rules = rulelang.loads("""
choice place: head, body
procedure p:
  input each = 1
  output struck: list of place
  step s:
    group = dice(each, die(place))
    struck = rolls(dice(2, group))
""")
    assert rules.default.odds()["struck"]["body", "head"] == Fraction(1, 2)
    for ask in (rules.default.odds, rules.default.resolve):
        with pytest.raises(rulelang.RuleError, match=f"{each} such dice have no total"):
            ask({"each": each})


def pair_by_pair(*dice):
    """Each die is its faces' weights."""
    found = {0: 1}
    for die in dice:
        before, found = found, Counter()
        for (x, v), (y, w) in product(before.items(), die.items()):
            found[x + y] += v * w
    total = sum(found.values())
    return {value: Fraction(weight, total) for value, weight in found.items()}


@pytest.mark.parametrize(("first", "second"), [(3, 2), (12, 9), (60, 45)])
def test_long_multiplication_matches_pair_by_pair(first, second):
    left = weights.total_weights(meter(), building.standard(meter(), first, 6))
    right = weights.total_weights(meter(), building.standard(meter(), second, 8))
    expected = pair_by_pair(dict(left.outcomes), dict(right.outcomes))
    assert chances(sums.add(meter(), left, right)) == expected


def exploding(sides, times):
    die = building.explode(meter(), building.standard(meter(), 1, sides), times)
    return dict(weights.total_weights(meter(), die).outcomes)


runs = st.builds(
    lambda low, n, w: dict.fromkeys(range(low, low + n), w),
    small,
    st.integers(1, 9),
    st.integers(1, 3),
)
uneven = st.dictionaries(st.integers(-3, 6), st.integers(1, 50), min_size=1, max_size=5)
one_die = st.one_of(
    runs,
    uneven,
    st.builds(dict.__or__, runs, uneven),
    st.builds(exploding, st.integers(2, 5), st.integers(2, 5)),
)


@settings(max_examples=60, deadline=None)
@given(st.lists(st.tuples(one_die, st.integers(2, 25)), min_size=1, max_size=3), st.integers(1, 2))
def test_many_dice_of_several_sorts_match_pair_by_pair(sorts, stride):
    sorts = [({face * stride: w for face, w in die.items()}, count) for die, count in sorts]
    groups = [(sums.Weights(sorted(die.items()), sum(die.values())), n) for die, n in sorts]
    expected = pair_by_pair(*(die for die, count in sorts for _ in range(count)))
    assert chances(sums.add_all(meter(), groups)) == expected
