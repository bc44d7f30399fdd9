"""A descent gives what a chain that is written out state by state gives, or stands aside."""

import random
from collections import Counter
from fractions import Fraction
from functools import partial

import pytest
from engine.fight.test_floats import assert_within_error, attempt

import rulelang
from rulelang.engine.fight import descent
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
    lines = [f"track {track}" for track in tracks]
    lines += [f'until {test} "end {n}"' for n, test in enumerate(ends)]
    changes = [rng.choice(TRACKS[track][1]) for track in rng.sample(tracks, len(tracks))]
    changes = [c.format(roll=rng.choice(ROLLS), test=rng.choice(tests)) for c in changes]
    return "\n  ".join(["", *lines, "\n    ".join(["step s:", *changes])])[1:]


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

    def counted(*args):
        tally[bool(found := descent.descend(*args))] += 1
        return found

    for seed in seeds:
        rng = random.Random(seed)
        main = rulelang.loads(f"{HEAD}{make(rng)}\n").default
        asked = {"inputs": {"edge": rng.randint(0, 2)}, "rounds": 12}
        asked |= rng.choice(({}, {}, {}, {"after": 3}, {"when": "edge < 2"}))
        monkeypatch.setattr(exact, "descend", lambda *_: None)
        meter = rulelang.Meter(main.compiled.limits, units=300_000)
        wanted = attempt(partial(main.fight, **asked, meter=meter))
        if isinstance(wanted, rulelang.LimitError):
            continue
        meter.left = rulelang.Limits().work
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
