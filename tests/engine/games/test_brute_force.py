"""Best play on small random games, full of loops, against trying every pair of tactics."""

import random
from fractions import Fraction
from functools import cache
from itertools import product
from math import inf

import pytest
from engine.games.test_problems import tables

import rulelang

SIZE = 6
WIN, LOSE = SIZE, SIZE + 1
#: A position is kept in two tracks, so that arrays have several axes and no good order.
GAME = rulelang.loads(f"""
procedure game:
  input owners: list of whole = []
  input usuals: list of whole = []
  input onward: list of whole = []
  track row = 0
  track column = 0
  track prize = 0
  until 3 * row + column == {WIN} "win"
  until 3 * row + column == {LOSE} "lose"
  step move:
    at = 3 * row + column
    if owners[at + 1] == 0:
      ann chooses hers from [0, 1] usually usuals[at + 1]
      option = hers
    else:
      bob chooses his from [0, 1] usually usuals[at + 1]
      option = his
    after = onward[4 * at + 2 * option + (if chance(1/3) then 1 else 2)]
    prize = at - 2 when after == {WIN}
    row = round_down(after / 3)
    column = mod(after, 3)
""").default
GOALS = ["ending=win", "rounds", "prize"]


def random_game(seed):
    rng = random.Random(seed)
    onward = []
    for at in [at for at in range(SIZE) for _ in range(2)]:
        # Moves that are sure, and that go nowhere, make ties and stalls.
        first = at if rng.random() < 0.15 * (seed % 3) else rng.randrange(SIZE + 2)
        onward += [first, first if rng.random() < 0.2 * (seed % 4) else rng.randrange(SIZE + 2)]
    owners, usuals = ([rng.randrange(2) for _ in range(SIZE)] for _ in range(2))
    return {"owners": owners, "usuals": usuals, "onward": onward}


@cache
def every_figure(seed):
    """For each tactic of both players together, each goal's figure from each position."""
    onward = random_game(seed)["onward"]
    return {picks: figures(onward, picks) for picks in product((0, 1), repeat=SIZE)}


def figures(onward, picks):
    moves = [
        list(zip(onward[4 * at + 2 * pick :], (Fraction(1, 3), Fraction(2, 3)), strict=False))
        for at, pick in enumerate(picks)
    ]
    reach = [{at} for at in range(SIZE)]
    for _, found in product(range(SIZE), reach):
        found.update([to for at in found if at < SIZE for to, _ in moves[at]])
    live = [max(found) >= SIZE for found in reach]
    rows = []
    for at in range(SIZE):
        row = [Fraction(at == other) for other in range(SIZE)] + [0, live[at], 0]
        for to, chance in moves[at] if live[at] else ():
            if to < SIZE:
                row[to] -= chance
            elif to == WIN:
                row[SIZE] += chance
                row[SIZE + 2] += chance * (at - 2)
        rows.append(row)
    for at in range(SIZE):
        pivot = rows[at] = [each / rows[at][at] for each in rows[at]]
        for row in (row for row in rows if row is not pivot and row[at]):
            row[:] = [a - row[at] * b for a, b in zip(row, pivot, strict=True)]
    ends = [all(live[other] for other in found if other < SIZE) for found in reach]
    return {
        "ending=win": [row[SIZE] for row in rows],
        "rounds": [row[SIZE + 1] if sure else inf for row, sure in zip(rows, ends, strict=True)],
        "prize": [row[SIZE + 2] if sure else None for row, sure in zip(rows, ends, strict=True)],
    }


def check(seed, goal, way, is_opposed, exact):
    game, every = random_game(seed), every_figure(seed)
    hers, his = ([at for at in range(SIZE) if game["owners"][at] == n] for n in (0, 1))
    allowed = [p for p in every if is_opposed or all(p[at] == game["usuals"][at] for at in his)]
    asked = {way: goal, "player": "ann", "against": "bob" if is_opposed else None, "exact": exact}
    if any(every[p][goal][0] is None for p in allowed):
        with pytest.raises(rulelang.RuleError, match="never ends"):
            GAME.fight(game, of=["prize"], **asked)
        return
    better, worse = (max, min) if way == "most" else (min, max)

    def secured(own, among, worst):
        return worst(every[p][goal][0] for p in allowed if all(p[at] == own[at] for at in among))

    best = better(secured(p, hers, worse) for p in allowed)
    fight = GAME.fight(game, of=["prize"] * (goal == "prize"), **asked)
    if goal == "rounds":
        found = inf if fight.mean is None else fight.mean
    else:
        found = fight.final[goal].mean if goal == "prize" else fight.endings["win"]
    assert found == (best if exact else pytest.approx(float(best), rel=1e-9, abs=1e-9))
    # Each player's picks hold the figure against anything that the other may do.
    picks = {}
    for table in tables(fight):
        for row in table.rows:
            seen = {k.var.name: value for k, value in zip(table.known, row.values, strict=True)}
            picks[seen["at"]] = row.pick
    for own, worst in ((hers, worse), (his, better))[: 1 + is_opposed]:
        assert secured(picks, [at for at in own if at in picks], worst) == best
    # Where the usual picks are best everywhere, none changes.
    usual = every[tuple(game["usuals"])][goal]
    if not is_opposed and all(every[p][goal] == usual for p in allowed):
        assert all(pick == game["usuals"][at] for at, pick in picks.items())


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize("is_opposed", [False, True])
@pytest.mark.parametrize("goal", GOALS)
def test_random_games(goal, is_opposed, exact, in_arrays):
    for seed, way in product([*range(16), 46], ("most", "least")):
        check(seed, goal, way, is_opposed, exact)


DUEL = """
procedure blow:
  track hp = 1
  track shields = 0
  until hp <= 0
  step strike:
    attacker chooses heavy usually no
    stop when not chance(if heavy then 1/3 else 3/4)
    damage = roll(if heavy then d6 else d2)
    defender chooses blocks from (if shields > 0 then [no, yes] else [no]) usually no
    shields -= 1 when blocks
    hp -= damage when not blocks

kind fighter for blow
fighter:
  | name | hp | shields |
  | Ann  | 5  | 1       |
  | Bob  | 6  | 1       |

battle duel:
  side left: ann
  side right: bob
"""


@cache
def duel_chance(own, other):
    """The chance that whoever strikes next wins. Each is hit points and shields."""

    def strike(own, other, if_missed):
        def landed(damage):
            hp, shields = other
            after = [(hp - damage, shields), *[(hp, shields - 1)] * shields]
            return min(1 if each[0] <= 0 else 1 - duel_chance(each, own) for each in after)

        return max(
            hits * sum(map(landed, range(1, sides + 1))) / sides + (1 - hits) * if_missed
            for hits, sides in ((1 / 3, 6), (3 / 4, 2))
        )

    chance = 0.0
    for _ in range(60):
        chance = strike(own, other, 1 - strike(other, own, 1 - chance))
    return chance


@pytest.mark.parametrize("exact", [True, False])
def test_both_sides_of_a_battle_choose_in_every_blow(exact, in_arrays):
    goal = {"most": "ending=left", "player": "left", "against": "right"}
    fight = rulelang.loads(DUEL)["duel"].fight(exact=exact, **goal)
    assert float(fight.endings["left"]) == pytest.approx(duel_chance((5, 1), (6, 1)), abs=1e-9)
