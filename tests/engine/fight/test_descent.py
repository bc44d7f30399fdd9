"""A descent gives what a chain that is written out state by state gives, or stands aside."""

import random
from collections import Counter
from fractions import Fraction
from functools import partial
from math import comb

import pytest
from engine.fight.test_floats import assert_within_error, attempt

import rulelang
from rulelang.engine.fight.descent import lines
from rulelang.engine.fight.descent import solver as descent
from rulelang.engine.fight.exact import solver as exact

#: Each track, with the ways to end on it and to change it.
TRACKS = {
    "hp = 7": (
        ["hp <= 0", "hp < edge"],
        ["hp -= {roll}", "hp -= max(0, {roll} - edge) when {test}", "hp += roll(d3) - 3"],
    ),
    "foe: whole from -9 to 9 = 4": (["foe <= 0"], ["foe -= {roll}\n    stop when foe <= 0"]),
    "wounds = -1": (["wounds >= 3"], ["wounds += {roll} when {test}", "wounds += roll(d3) - 2"]),
    "soak = 2": (["soak < 1"], ["soak -= 1 when soak > 0 and {test}", "soak = roll(d2)"]),
    "dazed = no": (["dazed and edge > 1"], ["dazed = yes when {test}", "dazed = {test}"]),
    "side: limb = leg": (["side is arm"], ["side = arm when {test}"]),
    "gold = 990": (["gold > 1010", "gold > 3000"], ["gold += 8", "gold += 2500 when {test}"]),
}
TESTS = {"soak": "roll(d4) > soak", "dazed": "dazed", "side": "side is leg", "foe": "foe > 2"}
ROLLS = ("1", "roll(d4)", "roll(2d3 - 2)", "roll(d2 - 1) * edge", "round_down(2 / roll(d3 - edge))")
HEAD = "choice limb: arm, wing, leg, head\nprocedure main:\n  input edge = 0\n"


def tracks_fight(rng):
    tracks = rng.sample(list(TRACKS)[1:], rng.randint(0, 3))
    tracks.insert(rng.randint(0, len(tracks)), "hp = 7")
    tests = ["chance(2/3)", *(test for name, test in TESTS.items() if name in str(tracks))]
    ends = [rng.choice(TRACKS[t][0]) for t in tracks if t.startswith("hp") or rng.random() < 0.5]
    rows = [f"track {track}" for track in tracks]
    rows += [f'until {test} "end {n}"' for n, test in enumerate(ends)]
    changes = [rng.choice(TRACKS[track][1]) for track in rng.sample(tracks, len(tracks))]
    changes = [c.format(roll=rng.choice(ROLLS), test=rng.choice(tests)) for c in changes]
    return "\n  ".join(["", *rows, "\n    ".join(["step s:", *changes])])[1:]


def members_fight(rng):
    values = ", ".join(f"{m} = {rng.randint(2, 4)}" for m in ("arm", "wing", "leg", "head"))
    ends = ("min(hp) <= 0", "min(hp) == 1", "min(hp) < edge", "sum(hp) <= 8", "hp[head] <= 0")
    blows = ("-= {}", "-= {}", "-= {} when hp[place] > 1", "+= 1 - {}", "-= min({}, hp[place])")
    return f"""  track hp: whole per limb from -{rng.randint(1, 4)} to 5 = [{values}]
  until min(hp) < -1 "maimed"
  until {rng.choice(ends[:3] * 2 + ends)} "down"
  step s:
    place = roll(die([arm, wing, leg, {rng.choice(("head", "head, head", "leg"))}]))
    dealt = {rng.choice(ROLLS)}
    hp[place] {rng.choice(blows).format("dealt")}"""


@pytest.mark.parametrize("make", [tracks_fight, members_fight])
def test_made_up_fights_agree_with_a_chain(make, monkeypatch, seeds=range(60)):
    tally = Counter()

    def counted(*args, **named):
        tally[bool(found := descent.descend(*args, **named))] += 1
        return found

    for seed in seeds:
        rng = random.Random(seed)
        main = rulelang.loads(f"{HEAD}{make(rng)}\n").default
        asked = {"inputs": {"edge": rng.randint(0, 2)}, "rounds": 12}
        when = rng.choice(("edge < 2", "hp > 0" if make is tracks_fight else 'ending is "down"'))
        asked |= rng.choice(({}, {}, {}, {"after": 3}, {"when": when}))
        monkeypatch.setattr(exact, "descend", lambda *_, **__: None)
        meter = rulelang.Meter(main.compiled.limits, units=300_000)
        wanted = attempt(partial(main.fight, **asked, meter=meter))
        if isinstance(wanted, rulelang.LimitError):
            continue
        meter.left = rulelang.Limits().work
        monkeypatch.setattr(lines, "_FEW_MOVES", rng.choice((0, 24)))
        monkeypatch.setattr(exact, "descend", counted)
        found = attempt(partial(main.fight, **asked))
        floats = attempt(partial(main.fight, **asked, exact=False))
        if isinstance(wanted, rulelang.RuleError):
            assert str(found) == str(wanted) and isinstance(floats, rulelang.RuleError), seed
            continue
        for name in ("mean", "endings", "never", "ends_on", "unfinished"):
            assert getattr(found, name) == getattr(wanted, name), seed
        assert_within_error(floats, wanted)
    assert min(tally[True], tally[False]) >= 10


def test_a_fight_that_seldom_moves_keeps_its_bound():
    text = "procedure p:\n  track hp = 3\n  until hp <= 0\n  step s: hp -= 1 when chance(1/5000)"
    fight = rulelang.loads(text).default.fight(rounds=20_000, exact=False)
    hit = Fraction(1, 5000)
    third_hit_last = 19_999 * 19_998 // 2 * hit**3 * (1 - hit) ** 19_997
    assert abs(fight.mean - 15_000) <= 15_000 * fight.error
    assert abs(Fraction(fight.ends_on[20_000]) - third_hit_last) <= fight.error


DUEL = """procedure p:
  track a = 1
  track b = 1
  until {}
  until {}
  step s:
    b -= 1 when chance(1/2)
    stop when b <= 0
    a -= roll(d2) - 1
"""


@pytest.mark.parametrize("order", [1, -1])
def test_the_fallen_strike_no_more_whichever_ending_is_listed_first(order):
    duel = rulelang.loads(DUEL.format(*['b <= 0 "won"', 'a <= 0 "lost"'][::order])).default
    assert duel.fight().endings == {"won": Fraction(2, 3), "lost": Fraction(1, 3)}
    assert duel.fight(when="a > 0").chance == Fraction(2, 3)


def test_members_with_far_too_many_states_together():
    """It is the birthday problem: the fight ends when one of 200 is struck twice."""
    members = ", ".join(f"m{n}" for n in range(200))
    text = f"""choice part: {members}
procedure p:
  track hp: whole per part = 2
  until min(hp) <= 0
  step s:
    place = roll(die(part))
    hp[place] -= 1
"""
    all_unlike, mean = Fraction(1), Fraction(0)
    for number in range(201):
        mean, all_unlike = mean + all_unlike, all_unlike * (200 - number) / 200
    exact, floats = (rulelang.loads(text).default.fight(exact=each) for each in (True, False))
    assert (exact.mean, exact.ends_on[2]) == (mean, Fraction(1, 200))
    assert_within_error(floats, exact)


def test_two_members_that_last_long():
    """It is Banach's problem, with a box that is found empty on its 61st draw."""
    text = """choice part: left, right
procedure p:
  track hp: whole per part = 61
  until min(hp) <= 0
  step s:
    place = roll(die(part))
    hp[place] -= 1
"""
    fight = rulelang.loads(text).default.fight(rounds=200)
    assert fight.ends_on == {n: Fraction(2 * comb(n - 1, 60), 2**n) for n in range(61, 122)}
