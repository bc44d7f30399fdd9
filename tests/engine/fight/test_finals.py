"""Final values, `when`, `after` and rolled starts, against plain Python and between solvers."""

import pickle
import random
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import islice, product

import pytest
from engine.fight.made_up import make_fight
from engine.fight.test_floats import AS_IF_LARGE, LIMITS, assert_within_error, attempt

import rulelang
from rulelang.engine.fight import sampling
from rulelang.engine.fight.exact import solver as exact_solver

DUEL = rulelang.loads("""
procedure duel:
  track knight = 6
  track ogre = 5
  track swings = 0
  output dealt = 0
  until ogre <= 0 "won"
  until knight <= 0 "lost"
  step blows:
    dealt = roll(d4) - 1
    ogre -= dealt
    swings = min(3, swings + 1)
    knight -= roll(d3) when ogre > 0
""").default
WAYS = {"exact": None, "chain": [], "arrays": AS_IF_LARGE[:1], "large arrays": AS_IF_LARGE}


@cache
def ends(knight, ogre, left=None, swings=0, dealt=0):
    """The chance of each (rounds, ending, knight, ogre, swings, dealt)."""
    if ogre <= 0 or knight <= 0 or left == 0:
        ending = "won" if ogre <= 0 else "lost" if knight <= 0 else ""
        return {(0, ending, knight, ogre, swings, dealt): Fraction(1)}
    found = Counter()
    for blow, back in product(range(4), (1, 2, 3)):
        after = knight - back * (ogre > blow), ogre - blow, left and left - 1, min(3, swings + 1)
        for (rounds, *rest), chance in ends(*after, blow).items():
            found[rounds + 1, *rest] += chance / 12
    return found


def dice(count, sides):
    totals = Counter(map(sum, product(range(1, sides + 1), repeat=count)))
    return {total: Fraction(ways, sides**count) for total, ways in totals.items()}


def column(rows, position):
    found, whole = Counter(), sum(rows.values())
    for row, chance in rows.items():
        found[row[position]] += chance / whole
    return found


def solved(pipeline, way, monkeypatch, *args, **asked):
    with monkeypatch.context() as patch:
        for setting in WAYS[way] or ():
            patch.setattr(*setting)
        return pipeline.fight(*args, exact=way == "exact", **asked)


def distance(ours, theirs):
    """The most that any set of values is out by."""
    return sum(max(0, Fraction(ours.get(value, 0)) - theirs.get(value, 0)) for value in ours)


CONDITIONS = {
    None: lambda row: True,
    'ending is "won"': lambda row: row[1] == "won",
    "dealt == 3 and knight > 1": lambda row: row[5] == 3 and row[2] > 1,
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("after", [None, 2])
@pytest.mark.parametrize("when", CONDITIONS)
@pytest.mark.parametrize("is_rolled", [False, True])
def test_a_duel_agrees_with_plain_python(way, after, when, is_rolled, monkeypatch):
    inputs, starts = {}, {(6, 5): 1}
    if is_rolled:  # the ogre may be down before it starts
        inputs = {"knight": "2d3", "ogre": "d6 - 1"}
        starts = {(k, o): chance / 6 for k, chance in dice(2, 3).items() for o in range(6)}
    rows = Counter()
    for start, share in starts.items():
        for row, chance in ends(*start, after).items():
            rows[row] += share * chance * CONDITIONS[when](row)
    rows = +rows
    names = ["knight", "ogre", "swings", "dealt"]
    fight = solved(DUEL, way, monkeypatch, inputs, of=names, after=after, when=when)
    error, endings = fight.error, column(rows, 1)
    assert (error > 0) == (way != "exact") and error <= 1e-9
    assert (fight.method == "iteration") == ("arrays" in way)
    assert abs(fight.chance - sum(rows.values())) <= error
    for position, name in enumerate(names, 2):
        assert distance(fight.final[name], column(rows, position)) <= error
    assert distance({**fight.endings, "": fight.never}, endings) <= error
    lengths = column(rows, 0)
    if endings[""]:
        assert fight.mean is None
        lengths[after] -= endings[""]
    else:
        mean = sum(n * chance for n, chance in lengths.items())
        assert abs(fight.mean - mean) <= error * mean
    assert fight.ends_on.keys() == (+lengths).keys()
    assert distance(fight.ends_on, lengths) <= error
    assert abs(fight.unfinished - endings[""]) <= error + 1e-15
    for percent in (1, 30, 100):
        reached = (n for n in range(9) if sum(lengths[k] for k in range(n + 1)) * 100 >= percent)
        assert fight.percentile(percent) == next(reached, None)


def test_simulation_serves_the_same_questions():
    asked = {"of": ["knight", "dealt"], "after": 3, "when": 'ending is not "lost"'}
    inputs = {"knight": "2d3"}
    exact = DUEL.fight(inputs, **asked)
    counts = Counter(islice(DUEL.sample_fights(inputs, rng=random.Random(0), **asked), 8000))
    types = {name: DUEL.result(name).type for name in asked["of"]}
    found = sampling.estimate(DUEL.procedure, counts, 3, 3, rulelang.Meter(LIMITS), types)
    assert abs(found.chance - exact.chance) < 0.02 and abs(found.never - exact.never) < 0.03
    assert distance(found.ends_on, exact.ends_on) < 0.03
    assert all(distance(found.final[name], exact.final[name]) < 0.04 for name in types)


@pytest.mark.parametrize("way", WAYS)
def test_a_condition_that_never_holds_is_an_error(way, monkeypatch):
    for when in ("knight > 6", 'ending is "lost" and ogre <= 0', "knight == 6 and swings == 3"):
        error = attempt(lambda: solved(DUEL, way, monkeypatch, when=when))  # noqa: B023
        assert error.diagnostics[0].code == "never-holds"


RUIN = rulelang.loads("""
procedure ruin:
  input top = 9
  input trap = 0
  track hp = 4
  until hp <= 0 "down"
  until hp >= top "well"
  step s: hp += roll(die([-1, 1])) when hp != trap
""").default


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("large", [2, 60])
def test_the_gamblers_ruin_given_that_he_wins(way, large, monkeypatch):
    """From k, he reaches n with the chance k / n, in (n * n - k * k) / 3 rounds if he does."""
    monkeypatch.setattr(exact_solver, "LARGE_COMPONENT", large)
    fight = solved(RUIN, way, monkeypatch, of="hp", when="hp > 0")
    assert abs(fight.chance - Fraction(4, 9)) <= fight.error
    assert abs(fight.mean - Fraction(81 - 16, 3)) <= 22 * fight.error
    assert (dict(fight.final["hp"]), fight.endings) == ({9: 1}, {"down": 0, "well": 1})
    won = solved(RUIN, way, monkeypatch, when='ending is "well"')
    assert way == "exact" or won.ruled_out == {"down"}


@pytest.mark.parametrize("way", [way for way in WAYS if way != "exact"])
def test_an_ending_that_needs_more_rounds_is_ruled_out(way, monkeypatch):
    """No blow deals more than 3, so each side needs two."""
    assert solved(DUEL, way, monkeypatch, after=1).ruled_out == {"won", "lost"}
    assert not solved(DUEL, way, monkeypatch, after=2).ruled_out


@pytest.mark.parametrize("way", WAYS)
def test_fights_that_never_end_have_no_final_values(way, monkeypatch):
    fight = solved(RUIN, way, monkeypatch, {"trap": 1}, of="hp")
    assert (fight.mean, dict(fight.final["hp"])) == (None, {9: 1})
    assert abs(fight.never - Fraction(5, 8)) <= fight.error
    given = solved(RUIN, way, monkeypatch, {"trap": 1}, when="yes")
    assert given.never == 0 and abs(given.mean - Fraction(64 - 9, 3)) <= 19 * given.error
    error = attempt(lambda: solved(RUIN, way, monkeypatch, {"trap": 4}, of="hp"))
    assert error.diagnostics[0].code == "endless-fight"
    assert solved(RUIN, way, monkeypatch, {"trap": 4}, of="hp", after=3).final["hp"][4] == 1


@pytest.mark.parametrize("way", WAYS)
def test_a_rare_condition_keeps_the_bound(way, monkeypatch):
    text = """
procedure p:
  track a = 12
  track b = 12
  until a <= 0 "rare"
  until b <= 0 "usual"
  step s:
    a -= 1 when chance(1/20)
    b -= 1 when chance(9/10)
"""
    pipeline, asked = rulelang.loads(text).default, {"of": "b", "when": 'ending is "rare"'}
    exact, found = pipeline.fight(**asked), solved(pipeline, way, monkeypatch, **asked)
    assert exact.chance < 1e-12
    assert_within_error(found, exact)
    assert distance(found.final["b"], exact.final["b"]) <= found.error


def test_a_fight_that_is_over_at_once():
    fight = DUEL.fight({"ogre": 0}, of=["knight", "dealt"])
    assert (fight.final["knight"][6], fight.final["dealt"][0], fight.mean) == (1, 1, 0)
    fight = DUEL.fight(of="ogre", after=0)
    assert (fight.final["ogre"][5], fight.never, fight.mean, fight.ends_on) == (1, 1, None, {})


def test_a_track_with_no_bound_can_be_followed_for_some_rounds():
    text = "procedure p:\n  track hp = 3\n  until hp <= 0\n  step s: hp += roll(dF)\n"
    final = rulelang.loads(text).default.fight(of="hp", after=2).final["hp"]
    assert [9 * chance for chance in final.values()] == [1, 2, 3, 2, 1]


def test_it_can_be_pickled():
    fight = DUEL.fight({"ogre": "d4"}, of="knight", when="knight < 6")
    copy = pickle.loads(pickle.dumps(fight))
    assert (copy.final, copy.chance, copy.ends_on) == (fight.final, fight.chance, fight.ends_on)


def test_made_up_fights(monkeypatch):
    tally = Counter()
    for seed in range(70):
        rng, pipeline = random.Random(seed), rulelang.loads(make_fight(seed), limits=LIMITS)["main"]
        tracks = pipeline.outputs
        wholes = [name for name in ("a", "b", "fuse") if name in tracks]
        wholes += ["hp[leg]"] * ("hp" in tracks)
        inputs = {name: "d3" for name in wholes if rng.random() < 0.4}
        when = rng.choice([None, 'ending is "end 0"', *(f"{name} > 0" for name in wholes)])
        asked = {"of": [*tracks, *wholes], "when": when, "after": rng.choice([None, None, 3])}
        exact = attempt(lambda: pipeline.fight(inputs, 12, **asked))  # noqa: B023
        for way in () if isinstance(exact, rulelang.LimitError) else list(WAYS)[1:]:
            found = attempt(lambda: solved(pipeline, way, monkeypatch, inputs, 12, **asked))  # noqa: B023
            if isinstance(exact, rulelang.RuleError):
                assert type(found) is rulelang.RuleError, seed
                continue
            if isinstance(found, Exception):
                raise found
            assert_within_error(found, exact)
            assert abs(found.chance - exact.chance) <= found.error
            for name, final in exact.final.items():
                assert distance(found.final[name], final) <= found.error, (seed, name)
            tally[found.method, bool(inputs), bool(when)] += 1
    assert len(tally) == 8, tally
