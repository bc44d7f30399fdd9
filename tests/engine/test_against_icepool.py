"""Exact odds and fights agree with icepool, which works them out in another way."""

from fractions import Fraction

import icepool
import pytest
from icepool import Die, d4, d6, d8, d10, d12, d20

import rulelang


def chances(die):
    return {value: Fraction(weight, die.denominator()) for value, weight in die.items() if weight}


def procedure(ports, statements):
    head = "".join(f"  {line}\n" for line in ports.split("; "))
    body = "".join(f"    {line}\n" for line in statements.split("; "))
    return f"procedure blow:\n{head}  step strike:\n{body}"


def either(first, second, function):
    return icepool.map(function, first, second, star=False)


def attack(roll, damage, again):
    return damage + again if roll == 20 else damage if roll >= 12 else 0


# Each is the statements that set `x`, and the same thing in icepool.
ODDS = {
    "damage less armor": ("x = max(0, roll(2d6 + 1) - 5)", lambda: (2 @ d6 - 4).clip(0, None)),
    "many dice": ("x = roll(30d6)", lambda: 30 @ d6),
    "subtracted dice": ("x = roll(d12 + d4 - 2d6)", lambda: d12 + d4 - 2 @ d6),
    "drop the lowest": ("x = roll(4d6dl1)", lambda: d6.highest(4, 3)),
    "disadvantage": ("x = roll(2d20kl1)", lambda: d20.lowest(2)),
    "keep from a large pool": ("x = roll(12d10kh5)", lambda: d10.highest(12, 5)),
    "keep from a mixed pool": (
        "x = roll(keep_highest(d4 + d8 + d12 + d6, 2))",
        lambda: icepool.Pool([d4, d8, d12, d6]).highest(2).sum(),
    ),
    "the better of two totals": (
        "x = roll(keep_highest(dice(2, 2d6), 1))",
        lambda: (2 @ d6).highest(2),
    ),
    "exploding": ("x = roll(d6!)", lambda: d6.explode(depth=10)),
    "a wild die": (
        "x = max(roll(explode(d8, 3)), roll(explode(d6, 3)))",
        lambda: icepool.highest(d8.explode(depth=3), d6.explode(depth=3)),
    ),
    "roll and keep": (
        "x = roll(keep_highest(explode(4d10, 2), 2))",
        lambda: d10.explode(depth=2).highest(4, 2),
    ),
    "open-ended": (
        "x = roll(explode(d100, 3, on = 96 to 100))",
        lambda: icepool.d100.explode(range(96, 101), depth=3),
    ),
    "nine again": (
        "x = roll(successes(extra_dice(7d10, on = 9 to 10), 8))",
        lambda: (
            7
            @ d10.map(
                lambda n: (n >= 8) + icepool.Again if n >= 9 else int(n >= 8),
                again_depth=10,
                again_end=0,
            )
        ),
    ),
    "the best of added dice": (
        "x = roll(keep_highest(extra_dice(4d6, 3), 3))",
        lambda: d6.explode_to_pool(4, depth=3).highest(3).sum(),
    ),
    "the worst of added dice": (
        "x = sum(lowest(rolls(extra_dice(3d8, 2, on = [1, 8])), 4))",
        lambda: d8.explode_to_pool(3, [1, 8], depth=2).lowest(4).sum(),
    ),
    "added dice less the lowest": (
        "x = roll(drop_lowest(extra_dice(4d6, 2), 1))",
        lambda: d6.explode_to_pool(4, depth=2).lowest(drop=1).sum(),
    ),
    "reroll once": ("x = roll(reroll(2d6, [1, 2]))", lambda: 2 @ d6.reroll([1, 2], depth=1)),
    "successes": ("x = roll(successes(9d10, 8))", lambda: 9 @ d10.map(lambda n: int(n >= 8))),
    "fudge dice": ("x = roll(4dF) + 2", lambda: 4 @ Die([-1, 0, 1]) + 2),
    "uneven faces": (
        "x = roll(dice(3, die([0, 0, 1, 1, 2, 5])))",
        lambda: 3 @ Die([0, 0, 1, 1, 2, 5]),
    ),
    "a rolled number of dice": ("n = roll(d4); x = roll(dice(n, d6))", lambda: d4 @ d6),
    "critical hits": (
        "a = roll(d20); stop when a < 12; x = roll(d8); x += roll(d8) when a == 20",
        lambda: icepool.map(attack, d20, d8, d8, star=False),
    ),
    "halve, then double": (
        "x = 2 * round_down(roll(3d4) / 2)",
        lambda: (3 @ d4).map(lambda n: n // 2 * 2),
    ),
    "the margin adds damage": (
        "a = roll(3d6) - roll(2d8); stop when a <= 0; x = roll(d6) + round_up(a / 3)",
        lambda: either(3 @ d6 - 2 @ d8, d6, lambda a, n: n - (-a // 3) if a > 0 else 0),
    ),
    "a percent chance": (
        "x = if chance(15%) then 0 else roll(d10)",
        lambda: either(icepool.d(100), d10, lambda luck, n: 0 if luck <= 15 else n),
    ),
    "armor stops single dice": (
        "x = sum([n for n in rolls(4d6) if n > 3])",
        lambda: 4 @ d6.map(lambda n: n if n > 3 else 0),
    ),
    "the middle die": ("x = rolls(3d20)[2]", lambda: d20.middle(3)),
    "matching dice": (
        "shown = rolls(5d6); x = max([count([n == face for n in shown]) for face in 1 to 6])",
        lambda: d6.pool(5).largest_count(),
    ),
    "a volley, each arrow against armor": (
        "repeat 6 times:;   x += max(0, roll(d8) - 3) when roll(d20) >= 11",
        lambda: 6 @ either(d20, d8, lambda a, n: max(0, n - 3) if a >= 11 else 0),
    ),
    "opposed pairs of dice": (
        "a = rolls(3d6); b = rolls(2d6); x = count([a[i] > b[i] for i in 1 to 2])",
        lambda: either(
            d6.pool(3).expand(), d6.pool(2).expand(), lambda a, b: (a[2] > b[1]) + (a[1] > b[0])
        ),
    ),
}


@pytest.mark.parametrize("name", ODDS)
def test_odds(name):
    statements, expected = ODDS[name]
    odds = rulelang.loads(procedure("output x = 0", statements)).default.odds()["x"]
    assert dict(odds) == chances(expected())
    assert odds.mean == expected().mean()
    assert odds.variance == expected().variance()


def test_joint_odds():
    text = procedure(
        "output stun = 0; output real = 0",
        "n = roll(2d6); soak = roll(d4); stun = min(n, soak); real = n - stun",
    )
    expected = either(2 @ d6, d4, lambda n, soak: (min(n, soak), n - min(n, soak)))
    assert dict(rulelang.loads(text).default.odds().joint) == chances(expected)


def worn(hp, armor, n):
    return hp - max(0, n - armor), max(0, armor - (n > armor))


def duel(mine, theirs, my_blow, their_blow):
    theirs -= max(0, my_blow - 1)
    return mine - (max(0, their_blow - 2) if theirs > 0 else 0), theirs


def located(head, body, place, n):
    return (head - n, body) if place == 6 else (head, body - max(0, n - 1))


def death_save(passed, failed, n):
    return passed + (3 if n == 20 else n >= 10), failed + (n < 10) + (n == 1)


def shrinking(hp, size, n, soak):
    """A d12 stands in for the d6, d4 or d2, as each of them divides it."""
    soak = soak % size + 1 if size else 0
    return hp - max(0, n - soak), size - 2 * (0 < soak <= 2)


def down(hp, *rest):
    return "down" if hp <= 0 else None


# Each is a procedure; then its start, its dice, one round, and its ending, for icepool.
FIGHTS = {
    "hit points against armor": (
        procedure('track hp = 10; until hp <= 0 "down"', "hp -= max(0, roll(d6) - 3)"),
        ((10,), [d6], lambda hp, n: (hp - max(0, n - 3),), down),
    ),
    "misses and criticals": (
        procedure(
            'track hp = 25; until hp <= 0 "down"',
            "a = roll(d20); stop when a < 12; hp -= roll(d8); hp -= roll(d8) when a == 20",
        ),
        ((25,), [d20, d8, d8], lambda hp, *rolls: (hp - attack(*rolls),), down),
    ),
    "armor that wears": (
        procedure(
            'track hp = 14; track armor = 4; until hp <= 0 "down"',
            "n = roll(d8); hp -= max(0, n - armor); armor -= 1 when n > armor and armor > 0",
        ),
        ((14, 4), [d8], worn, down),
    ),
    "regeneration": (
        procedure('track hp = 9; until hp <= 0 "down"', "hp = min(9, hp + 2 - roll(d4))"),
        ((9,), [d4], lambda hp, n: (min(9, hp + 2 - n),), down),
    ),
    "a tug of war": (
        procedure(
            'track lead = 0; until lead >= 4 "won"; until lead <= -3 "lost"',
            "lead += roll(d4) - roll(d4)",
        ),
        (
            (0,),
            [d4 - d4],
            lambda lead, n: (lead + n,),
            lambda lead: "won" if lead >= 4 else "lost" if lead <= -3 else None,
        ),
    ),
    "a duel by calls": (
        procedure(
            'track mine = 6; track theirs = 7; until theirs <= 0 "won"; until mine <= 0 "lost"',
            "a = swing(damage = d4, armor = 1, hp = theirs); theirs = a.hp; stop when theirs <= 0; "
            "b = swing(damage = d6, armor = 2, hp = mine); mine = b.hp",
        )
        + procedure(
            "input damage: dice; input armor: whole; track hp: whole",
            "hp -= max(0, roll(damage) - armor)",
        ).replace("blow", "swing"),
        (
            (6, 7),
            [d4, d6],
            duel,
            lambda mine, theirs: "won" if theirs <= 0 else "lost" if mine <= 0 else None,
        ),
    ),
    "hit locations": (
        "choice part: head, body\n"
        + procedure(
            "track hp: whole per part = [head = 4, body = 9]; "
            'until hp[head] <= 0 "head"; until hp[body] <= 0 "body"',
            "place = if roll(d6) == 6 then head else body; "
            "hp[place] -= max(0, roll(d4) - (if place is body then 1 else 0))",
        ),
        (
            (4, 9),
            [d6, d4],
            located,
            lambda head, body: "head" if head <= 0 else "body" if body <= 0 else None,
        ),
    ),
    "death saves": (
        procedure(
            'track passed = 0; track failed = 0; until passed >= 3 "up"; until failed >= 3 "dead"',
            "n = roll(d20); passed += (if n == 20 then 3 else 1) when n >= 10; "
            "failed += (if n == 1 then 2 else 1) when n < 10",
        ),
        (
            (0, 0),
            [d20],
            death_save,
            lambda passed, failed: "up" if passed >= 3 else "dead" if failed >= 3 else None,
        ),
    ),
    "a shrinking armor die": (
        procedure(
            'track hp = 10; track size = 6; until hp <= 0 "down"',
            "soak = if size > 0 then roll(die(1 to size)) else 0; "
            "hp -= max(0, roll(d6) - soak); size -= 2 when soak in [1, 2]",
        ),
        ((10, 6), [d6, d12], shrinking, down),
    ),
}


@pytest.mark.parametrize("name", FIGHTS)
def test_fights(name):
    text, (start, dice, play, ending) = FIGHTS[name]
    fight = rulelang.loads(text).default.fight(rounds=8)

    def one_round(state):
        if ending(*state):
            return Die([state])
        return icepool.map(lambda *rolls: play(*state, *rolls), *dice, star=False)

    states, over, ends_on = Die([start]), Fraction(0), {}
    for number in range(1, 9):
        states = states.map(one_round, star=False)
        now = sum(chance for state, chance in chances(states).items() if ending(*state))
        if now > over:
            ends_on[number], over = now - over, now
    assert fight.ends_on == ends_on
    assert fight.unfinished == 1 - over

    last = Die([start]).map(one_round, star=False, repeat="inf")
    assert fight.endings == chances(last.map(ending, star=True))
    assert fight.mean == icepool.mean_time_to_absorb(one_round, Die([start]), star=False)
