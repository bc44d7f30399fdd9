"""Pools as real games read them: against brute force when small, and icepool when large."""

from collections import Counter
from fractions import Fraction
from itertools import product
from math import comb
from pathlib import Path

import icepool
import pytest
from icepool import d4, d6, d8, d10, d12, d20

import rulelang

GAMES = rulelang.load(Path(__file__).with_name("games.rules"), limits=rulelang.Limits(work=10**7))


def sides(*dice):
    return [range(1, die + 1) for die in dice]


def falling(dice):
    return sorted(dice, reverse=True)


def star_wars(a, b, c, wild):
    return (a + b + c + (wild if wild > 1 else -max(a, b, c)),)


def year_zero(*dice):
    final = [die if die in (1, 6) else again for die, again in zip(dice, dice[3:], strict=False)]
    return final.count(6), final.count(1)


def one_roll(*dice):
    width, height = max((dice.count(die), die) for die in dice)
    return (width, height) if width > 1 else (0, 0)


def poker_dice(*dice):
    return max(dice, key=lambda die: (dice.count(die), die)), {*Counter(dice).values()} == {2, 3}


def risk(*dice):
    wins = sum(map(int.__gt__, falling(dice[:3]), falling(dice[3:])))
    return wins, 2 - wins


def infinity(a, b, c):
    mine, theirs = [die for die in (a, b) if die <= 13], c if c <= 11 else 0
    return sum(die > theirs for die in mine), int(theirs > max([0, *mine]))


def neon_city(*dice):
    return (max(Counter(dice[:3]) - Counter(dice[3:]), default=0),)


def pathfinder(first, second, armor, *damage):
    totals = first + 10, second + 8
    dealt = sum(die for total, die in zip(totals, damage, strict=True) if total >= 10 + armor)
    return dealt, sum(total >= 20 + armor for total in totals)


def warhammer(*dice):
    shots = dice[:3], dice[3:]
    return sum(h >= 3 and w >= 4 and s < 5 for h, w, s in shots), dice[::3].count(1)


def ablative(*dice):
    taken, armor = 0, 5
    for blow, wear in zip(falling(dice[:4]), dice[4:], strict=False):
        if blow > armor > 2:
            taken, armor = taken + blow - armor, armor - (wear == 2)
    return taken, armor


def runs(*dice):
    return (max(n for n in range(1, 5) for die in dice if {*range(die, die + n)} <= {*dice}),)


#: For each game: its size, its dice, and its results from them.
BY_HAND = {
    "blades": (4, sides(6, 6, 6, 6), lambda *dice: (max(dice), dice.count(max(dice)))),
    "year_zero": (3, sides(*[6] * 6), year_zero),
    "one_roll": (4, sides(*[10] * 4), one_roll),
    "poker_dice": (5, sides(*[6] * 5), poker_dice),
    "cthulhutech": (4, sides(*[10] * 4), lambda *dice: (max(d * dice.count(d) for d in dice),)),
    "risk": (3, sides(*[6] * 5), risk),
    "infinity": (2, sides(20, 20, 20), infinity),
    "neon_city": (3, sides(*[6] * 5), neon_city),
    "cortex": (
        3,
        sides(6, 8, 10),
        lambda *dice: (sum(falling(die for die in dice if die > 1)[:2]), dice.count(1)),
    ),
    "star_wars": (3, sides(6, 6, 6, 6), star_wars),
    "pathfinder": (2, sides(20, 20, 4, 4, 4), pathfinder),
    "warhammer": (2, sides(*[6] * 6), warhammer),
    "ablative": (3, sides(8, 8, 8, 8, 2, 2, 2), ablative),
    "two_lists": (2, sides(6, 4, 6, 4), lambda a, x, b, y: (x * (a >= 3) + y * (b >= 3),)),
    "runs": (4, sides(*[10] * 4), runs),
    "middle": (3, sides(12, 12, 12), lambda *dice: (sorted(dice)[1], max(dice) - min(dice))),
    "x_wing": (
        3,
        sides(8, 8, 8),
        lambda *dice: (sum(die > 4 for die in dice) + bool({3, 4} & {*dice}), max(dice) <= 2),
    ),
}


@pytest.mark.parametrize("game", BY_HAND)
def test_a_small_pool_agrees_with_brute_force(game):
    n, dice, results = BY_HAND[game]
    ways = Counter(results(*roll) for roll in product(*dice))
    expected = {row: Fraction(count, ways.total()) for row, count in ways.items()}
    assert dict(GAMES[game].odds({"n": n}).joint) == expected


def shadowrun_die(depth):
    sixes = shadowrun_die(depth - 1) + 1 if depth else 1
    return d6.map({1: 0, 2: 0, 3: 0, 4: 0, 5: 1, 6: sixes})


def infinity_hits(n):
    mine, theirs = d20.map(lambda x: x * (x <= 13)), d20.map(lambda x: x * (x <= 11))
    return theirs.highest(n - 1).map(lambda best: n @ (mine > best))


def best_set(n):
    class BestSet(icepool.MultisetEvaluator):
        def next_state(self, state, order, outcome, count):
            return max(state or 0, outcome * count)

    return BestSet()(d10.pool(n))


#: Each is far too large to list. For each game: its size, and `x` in icepool.
BY_ICEPOOL = {
    "shadowrun": (20, lambda n: n @ shadowrun_die(2)),
    "exalted": (30, lambda n: n @ d10.reroll([1], depth=1).map(lambda x: (x > 6) + (x > 9))),
    "blades": (25, lambda n: d6.highest(n)),
    "year_zero": (
        14,
        lambda n: n @ d6.map({1: False, 6: True, **dict.fromkeys((2, 3, 4, 5), d6 == 6)}),
    ),
    "one_roll": (20, lambda n: d10.pool(n).largest_count()),
    "cthulhutech": (12, best_set),
    "risk": (9, lambda n: d6.pool(n).sort_pair(">", d6.pool(n - 1), extra="drop").size()),
    "infinity": (7, infinity_hits),
    "neon_city": (10, lambda n: (d6.pool(n) - d6.pool(n - 1)).highest(1).sum()),
    "cortex": (
        12,
        lambda n: icepool.Pool({d6: n - 2, d8: 1, d10: n - 2}).drop_outcomes([1]).highest(2).sum(),
    ),
    "five_rings": (10, lambda n: d10.explode(depth=2).highest(n, n // 2)),
    "star_wars": (20, lambda n: d6.map(lambda x: n @ d6 + x if x > 1 else d6.lowest(n, n - 1))),
    "warhammer": (40, lambda n: n @ ((d6 >= 3) & (d6 >= 4) & (d6 < 5))),
    "two_lists": (20, lambda n: n @ ((d6 >= 3) * d4)),
    "runs": (14, lambda n: d10.pool(n).largest_straight()),
    "middle": (9, lambda n: d12.middle(n)),
}


@pytest.mark.parametrize("game", BY_ICEPOOL)
def test_a_large_pool_agrees_with_icepool(game):
    n, make = BY_ICEPOOL[game]
    die = make(n)
    expected = {value: Fraction(ways, die.denominator()) for value, ways in die.items() if ways}
    assert dict(GAMES[game].odds({"n": n})["x"]) == expected


def pipeline(*lines, ports=""):
    body = "".join(f"    {line}\n" for line in lines)
    text = f"procedure p:\n  output x = 0\n{ports}  step s:\n{body}"
    return rulelang.loads(text, limits=rulelang.Limits(work=3_000_000)).default


@pytest.mark.parametrize(
    "lines",
    [
        ("blows = [roll(d20) for i in 1 to 10]", "x = count([blow > 10 for blow in blows])"),
        ("for each blow in rolls(10d20):", "  x += roll(d2) - 1 when blow > 0"),
    ],
)
def test_a_round_that_reads_a_pool(lines):
    fight = pipeline(*lines, "hp -= x", ports="  track hp = 20\n  until hp <= 0\n").fight(rounds=3)
    assert fight.endings_on("hp <= 0")[2] == Fraction(1, 2**20)
    by_three = Fraction(sum(comb(30, hits) for hits in range(20, 31)), 2**30)
    assert fight.endings_on("hp <= 0")[3] == by_three - Fraction(1, 2**20)


#: Each pool, with its dice and what is made of their faces.
PAIRED = {
    "3d4": (sides(4, 4, 4), falling),
    "2d3": (sides(3, 3), falling),
    "dice(2, die([0, 2, 2, 2.5]))": ([(0, 2, 2, Fraction(5, 2))] * 2, falling),
    "4d3kh2": (sides(3, 3, 3, 3), lambda dice: falling(dice)[:2]),
    "3d3kl2": (sides(3, 3, 3), lambda dice: falling(dice)[1:]),
    "2d2 + d4": (sides(2, 2, 4), falling),
}


@pytest.mark.parametrize("theirs", PAIRED)
@pytest.mark.parametrize("mine", ["3d4", "4d3kh2", "2d2 + d4"])
def test_two_pools_that_are_compared_place_by_place(mine, theirs):
    clash = pipeline(
        f"a = rolls({mine})",
        f"b = rolls({theirs})",
        "x = count([b[i] < a[i] for i in 1 to n])",
        "for each i in 1 to n:",
        "  y += 5 when a[i] == b[i]",
        "  y -= 2 when a[i] <= b[i]",
        ports="  input n = 2\n  output y = 0\n",
    )
    left, right = (
        [read(r) for r in product(*dice)] for dice, read in map(PAIRED.get, (mine, theirs))
    )
    for n in (0, 1, 2):
        ways = Counter()
        for a, b in product(left, right):
            pairs = list(zip(a[:n], b[:n], strict=True))
            ways[
                sum(q < p for p, q in pairs), sum(5 * (p == q) - 2 * (p <= q) for p, q in pairs)
            ] += 1
        expected = {row: Fraction(count, ways.total()) for row, count in ways.items()}
        assert dict(clash.odds({"n": n}).joint) == expected
    with pytest.raises(rulelang.RuleError, match="There is no position"):
        clash.odds({"n": 4})


def test_two_large_pools_that_are_compared_place_by_place():
    found = pipeline(
        "a = rolls(30d6)", "b = rolls(25d8)", "x = count([a[i] >= b[i] for i in 1 to length(b)])"
    ).odds()["x"]

    def at_least(count, die, place, face):
        """The chance that the die in this place shows the face or more."""
        hit = Fraction(max(0, die - face + 1), die)
        return sum(
            comb(count, n) * hit**n * (1 - hit) ** (count - n) for n in range(place, count + 1)
        )

    assert found.mean == sum(
        at_least(30, 6, place, face)
        * (at_least(25, 8, place, face) - at_least(25, 8, place, face + 1))
        for place, face in product(range(1, 26), range(1, 7))
    )


def test_a_pool_that_depends_on_a_branch():
    found = pipeline(
        "pool = if chance(50%) then rolls(30d10) else rolls(20d10)",
        "pool = pool + rolls(4d10) when chance(25%)",
        "pool = [die for die in pool if die < 10] when chance(50%)",
        "x = count([die >= 7 for die in pool])",
    ).odds()["x"]
    assert found.mean == 26 * Fraction(35, 100)


def test_a_pool_that_is_read_for_each_of_a_few_targets():
    found = pipeline(
        "pool = rolls(15d20)",
        "for each armor_class in [11, 16, 20]:",
        "  x += count([die >= armor_class for die in pool])",
    ).odds()["x"]
    assert (found.mean, found[45]) == (15 * Fraction(10 + 5 + 1, 20), Fraction(1, 20**15))


def test_one_item_of_a_list_that_is_made_for_each_face():
    found = pipeline(
        "pool = rolls(30d6)",
        "counts = [count([die == face for die in pool]) for face in 1 to 6]",
        "sets = [[die for die in pool if die == face] for face in 1 to 6]",
        "x = counts[6] - length(sets[1]) + count([sets[2] == [2]])",
    ).odds()["x"]
    assert found.mean == 30 * Fraction(5**29, 6**30)


def test_a_read_that_the_dice_never_reach_does_not_fail():
    found = pipeline(
        "pool = rolls(20d6)",
        "if min(pool) > 1:",
        "  x = sum([round_down(5 / (die - 1)) for die in pool])",
    ).odds()["x"]
    assert (found[0], found[100]) == (1 - Fraction(5, 6) ** 20, Fraction(1, 6**20))


@pytest.mark.parametrize(
    "read",
    [
        ("found = max(rolls(2d2)) in pool", "x = 1 when found"),
        ("repeat count([max(rolls(2d2)) in pool]) times:", "  x = 1", "  stop"),
    ],
)
def test_a_read_that_may_fail_of_a_pool_that_must_be_held(read):
    assert pipeline("pool = rolls(2d3)", *read).odds()["x"][1] == Fraction(5, 9)


def test_a_face_that_is_always_dropped_does_not_fail():
    pool = "keep_highest(10d6 + dice(3, d2 + 1), 3)"
    found = pipeline(f"x = sum([mod(1, die - 1) for die in rolls({pool})])").odds()["x"]
    assert found[0] == Fraction(1, 3**10 * 2**3)


@pytest.mark.parametrize(
    "read",
    [
        "x = sum([mod(7, die - 1) for die in pool])",
        "x = sum([mod(7, die - 1) for die in pool]) when max(pool) < 6",
        "x = mod(7, count([die > 3 for die in pool]))",
    ],
)
def test_a_failure_in_a_large_pool_is_explained(read):
    with pytest.raises(rulelang.RuleError) as caught:
        pipeline("pool = rolls(20d6)", read).odds()
    assert (caught.value.diagnostics[0].code, caught.value.diagnostics[0].line) == (
        "division-by-zero",
        5,
    )
    assert "Rolls: pool" in str(caught.value)
