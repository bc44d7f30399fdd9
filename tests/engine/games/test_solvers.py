"""What a chooser knows, ties and stalls, failures, and the ways between the two solvers."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from engine.games.test_problems import SMALL, STORM, assert_alike, load, picks

import rulelang
from rulelang.engine.fight.floats import builder
from rulelang.engine.games import play, search
from rulelang.engine.games.values import Equations

LARGE = Path(__file__).parents[2] / "benchmarks" / "games"
both_solvers = pytest.mark.parametrize("exact", [True, False])

GUESS = """
procedure guess:
  output said = no
  step say:
    me chooses heads usually no
    stop when not heads
    said = yes

procedure game:
  output right = 0
  step play:
    repeat 2 times:
      {first}
      {second}
      right += 1 when answer == coin
"""
TOSS, ASK = "coin = chance(1/2)", "answer = guess().said"


@pytest.mark.parametrize(("first", "second", "right"), [(TOSS, ASK, 2), (ASK, TOSS, 1)])
def test_a_chooser_in_a_call_sees_the_callers_earlier_rolls_and_no_later_ones(first, second, right):
    game = rulelang.loads(GUESS.format(first=first, second=second))["game"]
    assert game.odds(most="right")["right"].mean == right


SWAP = """
procedure swap:
  track one = 0
  track other = 0
  input first = 0
  step turn:
    me chooses swaps usually no
    if swaps:
      one = other
      other = first - 1

procedure game:
  track x = 3
  track y = 9
  until y <= 0
  step turn:
    swapped = swap(one = x, other = y, first = x)
    x = swapped.one
    y = swapped.other - 1
"""


@both_solvers
def test_a_callee_may_change_a_track_that_it_was_also_given_as_an_input(exact, in_arrays):
    # Swapping takes (3, 9) to (9, 1), and waiting then ends it.
    assert rulelang.loads(SWAP)["game"].fight(least="rounds", exact=exact).mean == pytest.approx(2)


def fight(body, ports='track hp = 6\n  until hp <= 0 "down"'):
    lines = "".join(f"    {line}\n" for line in body.split("\n"))
    return rulelang.loads(f"procedure game:\n  {ports}\n  step turn:\n{lines}").default


def by_hp(answer):
    return {dict(at)["hp"]: pick for (_, at), (pick,) in picks(answer).items()}


@both_solvers
def test_a_stall_gives_way_to_the_first_option_that_is_none(exact, in_arrays):
    game = fight("me chooses dealt from [0, 1, 6] usually (if hp == 3 then 0 else 1)\nhp -= dealt")
    best = game.fight(most="ending=down", exact=exact)
    assert by_hp(best) == dict.fromkeys(range(1, 7), 1)
    assert best.mean == pytest.approx(6)


@both_solvers
def test_a_usual_pick_that_only_leads_to_a_stall_stands(exact, in_arrays):
    game = fight("me chooses rests usually yes\nhp = if rests then min(6, hp + 1) else hp - 9")
    assert by_hp(game.fight({"hp": 3}, of="hp", most="ending=down", exact=exact)) == {
        **dict.fromkeys((3, 4, 5), True),
        6: False,
    }


@both_solvers
def test_a_fight_that_is_played_to_last_for_ever(exact, in_arrays):
    game = fight("me chooses waits usually no\nhp -= roll(d2) when not waits or hp > 2")
    best = game.fight(most="rounds", exact=exact)
    assert (best.mean, best.never, best.endings["down"]) == (None, 1, 0)
    assert game.fight(least="ending=down", exact=exact).endings["down"] == 0
    with pytest.raises(rulelang.RuleError, match="never ends"):
        game.fight(least="hp", exact=exact)


@both_solvers
def test_an_option_that_fails_is_an_error_with_its_situation(exact, in_arrays):
    game = fight(
        'me chooses bold usually no\nrequire hp != 2 or not bold else "Too weak."\nhp -= 1'
    )
    with pytest.raises(rulelang.RuleError, match=r"(?s)Too weak.*hp = 2"):
        game.fight(least="rounds", exact=exact)


@both_solvers
def test_a_track_that_can_run_away_is_named(exact, in_arrays):
    game = fight("me chooses heals usually no\nhp += if heals then 9 else -1")
    with pytest.raises(rulelang.LimitError, match="`hp` had gone from 6"):
        game.fight(least="rounds", exact=exact)


@both_solvers
def test_a_fight_that_is_over_at_once(exact, in_arrays):
    game = fight("me chooses heavy usually no\nhp -= if heavy then 2 else 1")
    best = game.fight({"hp": 0}, least="rounds", exact=exact)
    assert (best.mean, best.endings["down"], picks(best)) == (0, 1, {})


def test_a_track_that_passes_its_fence(in_arrays):
    game = fight(
        "me chooses far usually no\nx += roll(if far then d20 else d6)",
        "track x = 0\n  until x >= 150",
    )
    assert_alike(*(game.fight(least="rounds", exact=exact) for exact in (False, True)))


PARTY = """
extends "armor-value"
kind fighter for attack
fighter:
  | name   | armor   | weapon         | hp |
  | Aldric | leather | mace           | 3  |
  | Brenna | hide    | dagger         | 2  |
  | Troll  | leather | mace then bite | 3  |

battle ambush:
  side heroes: aldric, brenna
  side raiders targets chosen: troll
"""


@pytest.mark.parametrize("most_together", [1000, 1])
def test_a_battle_whose_fighters_have_several_tracks(most_together, in_arrays, monkeypatch):
    monkeypatch.setattr(builder, "_MOST_IN_A_GROUP", most_together)
    battle, asked = (
        rulelang.loads(PARTY)["ambush"],
        {"most": "ending=raiders", "of": ["heroes.standing"]},
    )
    floats, exact = (battle.fight(exact=exact, **asked) for exact in (False, True))
    assert floats.method == "iteration"
    assert_alike(floats, exact)
    assert exact.endings["raiders"] > battle.fight().endings["raiders"]
    found, wanted = picks(floats), picks(exact)
    shared = found.keys() & wanted.keys()
    assert len(shared) > 20 and all(found[key] == wanted[key] for key in shared)


def test_hashed_keys_give_the_same_fight(in_arrays, monkeypatch):
    monkeypatch.setattr(search, "_MOST_DIRECT", 0)
    potions = load(SMALL)["potions"]
    assert_alike(*(potions.fight(most="ending=win", exact=exact) for exact in (False, True)))


def test_keys_keep_their_numbers_as_the_table_grows():
    numbering, rng, wanted = search._Numbering(), np.random.default_rng(0), {}
    for size in (1, 50, 3000, 3000, 20_000):
        keys = rng.integers(0, 9000, size) * (4093 << 30)
        for key, number in zip(keys.tolist(), numbering.number(keys).tolist(), strict=True):
            assert wanted.setdefault(key, number) == number
    assert sorted(wanted.values()) == list(range(numbering.count))


def test_without_numpy_floats_come_from_fractions(in_arrays, monkeypatch):
    monkeypatch.setattr(play, "find_numpy", lambda: None)
    best = load(SMALL)["weapons"].fight({"foe": 1}, least="rounds", exact=False)
    assert best.method == "elimination" and best.mean == pytest.approx(Fraction(20, 16))


def test_a_large_fight_is_refused_early_in_fractions_and_solved_in_floats():
    duel, meter = load(LARGE / "potion-duel.rules").default, rulelang.Meter(rulelang.Limits())
    with pytest.raises(rulelang.LimitError):
        duel.fight(most="ending=win", meter=meter)
    assert meter.spent < meter.granted // 10
    best = duel.fight(most="ending=win", exact=False)
    # From Storm, to within 1e-9.
    assert abs(best.endings["win"] - 0.439868837149207) <= best.error + 1e-9 <= 2e-9


@pytest.mark.parametrize("name", ["rest", "troll"])
def test_an_estimate_that_stops_too_soon_is_not_believed(name, in_arrays, monkeypatch):
    estimate, (way, goal, _) = Equations.estimate, STORM[name]
    monkeypatch.setattr(Equations, "estimate", lambda self, tolerance: estimate(self, 10))
    floats, exact = (load(SMALL)[name].fight(exact=each, **{way: goal}) for each in (False, True))
    assert floats.method != "iteration"
    assert_alike(floats, exact)


@pytest.mark.parametrize(
    ("start", "ending", "change", "named"),
    [
        ("30", "<=", "rage += 1 when waits", "`rage` had gone from 0"),
        ("5d6", "<=", "rage += 1 when waits", "`rage` had gone from 0"),
        ("30", "==", "rage = min(20, rage + 1) when waits", "`foe` had gone from 40"),
    ],
)
def test_a_runaway_is_named_when_other_tracks_make_the_game_too_large(start, ending, change, named):
    ports = f"track hp: whole = {start}\n  track foe = 40\n  track rage = 0\n  until hp <= 0\n"
    blows = "foe -= roll(d8) + rage when not waits\nhp -= roll(d6) when chance(1/2)"
    game = fight(
        f"me chooses waits usually no\n{change}\n{blows}", f"{ports}  until foe {ending} 0"
    )
    with pytest.raises(rulelang.LimitError, match=named):
        game.fight(least="rounds")


def test_an_ending_that_the_picks_never_reach_is_ruled_out(in_arrays):
    ports = 'track hp = 6\n  until hp <= 0 "down"\n  until hp >= 9 "fled"'
    game = fight("me chooses flees usually no\nhp = if flees then 9 else hp - roll(d2)", ports)
    best = game.fight(most="ending=down", exact=False)
    assert (best.method, set(best.ruled_out)) == ("iteration", {"fled"})


@pytest.mark.parametrize("question", ["odds", "fight"])
def test_a_limit_suggests_simulation_only_for_usual_play(question):
    rules = (
        "procedure p:\n  track hp = 900\n  until hp <= 0\n  step s:\n    repeat 20 times:\n"
        "      me chooses wild usually no\n      hp -= roll(if wild then d100 else 2d50)\n"
    )
    ask = getattr(rulelang.loads(rules, limits=rulelang.Limits(work=20_000))["p"], question)
    with pytest.raises(rulelang.LimitError, match="--trials"):
        ask()
    with pytest.raises(rulelang.LimitError, match="can't be simulated") as caught:
        ask(least="hp")
    assert "--trials" not in str(caught.value)
