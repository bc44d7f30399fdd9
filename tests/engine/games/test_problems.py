"""Best play on problems whose answers come from elsewhere."""

from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest

import rulelang

PROBLEMS = Path(__file__).parent / "problems"
SMALL = Path(__file__).parents[2] / "benchmarks" / "games" / "small.rules"
#: From Storm's exact engine, on the models of tests/benchmarks/prism_games.py.
STORM = {
    "weapons": ("least", "rounds", 7.867156964389024),
    "luck": ("least", "rounds", 3.7448505642591092),
    "troll": ("least", "rounds", 8.999818522492331),
    "aim": ("least", "rounds", 14.489991426300548),
    "pig": ("least", "rounds", 10.101974462512278),
    "mana": ("least", "rounds", 6.163642305536268),
    "volley": ("least", "rounds", 5.7996034211183245),
    "called_shot": ("least", "rounds", 5.161403128916239),
    "shield": ("most", "ending=win", 0.5906555411037212),
    "potions": ("most", "ending=win", 0.9413305592458159),
    "rest": ("most", "ending=win", 0.5686403302627413),
    "sleeper": ("most", "ending=win", 0.3300594225482898),
    "two_foes": ("most", "ending=win", 0.8964527870283578),
    "gambler": ("most", "ending=win", 0.31541544073209554),
    "stuck": ("most", "ending=win", 0.6421268164361921),
    "flight": ("least", "ending=lose", 0.3369732491846662),
    "hiding": ("least", "ending=lose", 0.39763554571485016),
    "slots": ("most", "rounds", 5.630210562947455),
    "parry": ("most", "rounds", 4.938243203332548),
    "power": ("most", "hero", 4.293393791785087),
}


@cache
def load(path):
    return rulelang.load(path)


def problem(name):
    return load(PROBLEMS / f"{name}.rules").default


def tables(answer):
    limits = rulelang.Limits()
    return answer.tactic._policy(rulelang.Meter(limits), limits.states)


def picks(answer):
    """Each situation's pick, with merged values written out."""
    found = {}
    for table in tables(answer):
        names = [known.var.name for known in table.known]
        for row in table.rows:
            situations = [()]
            for known, value in zip(table.known, row.values, strict=True):
                alike = table.alike.get(known, {}).get(value, [value])
                situations = [(*each, other) for each in situations for other in alike]
            for values in situations:
                named = frozenset(pair for pair in zip(names, values, strict=True) if pair[0])
                found.setdefault((table.decision.name, named), set()).add(row.pick)
    return found


def test_the_better_weapon_depends_on_the_hit_points():
    attack = problem("weapons")
    fight = attack.fight(least="rounds")
    assert fight.mean == Fraction(15699, 5324)
    with_d10 = [dict(at)["hp"] for (_, at), (pick,) in picks(fight).items() if str(pick) == "d10"]
    assert sorted(with_d10) == [1, 7]
    assert attack.fight(chosen={"damage": "d4 + 3"}).mean == Fraction(1495, 484)


@pytest.mark.parametrize(
    ("stat", "beaten"), list(enumerate(["9269/9000", "5707/4500", "26543/18000", "79/48"]))
)
def test_ironsworn_rerolls(stat, beaten):
    odds = problem("ironsworn").odds({"stat": stat}, most="beaten")
    assert odds["beaten"].mean == Fraction(beaten)


@pytest.mark.parametrize(("target", "chance"), [(2, "4/7"), (3, "6/11")])
def test_piglet(target, chance, in_arrays):
    goal = {"most": "ending=first", "player": "ann", "against": "bob"}
    assert problem("piglet").fight({"target": target}, **goal).endings["first"] == Fraction(chance)
    fight = problem("piglet").fight({"target": target}, exact=False, **goal)
    assert abs(fight.endings["first"] - Fraction(chance)) <= fight.error <= 1e-9


def test_two_dice_pig():
    odds = problem("two-dice-pig").odds(most="wins")
    assert odds["wins"][True] == Fraction(314105249, 1088391168)


@pytest.mark.parametrize("name", STORM)
def test_both_solvers_agree_with_storm_and_on_the_whole_fight(name, in_arrays):
    way, goal, optimum = STORM[name]
    procedure = load(SMALL)[name]
    of = [key for key in procedure.outputs if key in ("hero", "foe")]
    exact, floats = (procedure.fight(of=of, exact=e, **{way: goal}) for e in (True, False))
    if goal.startswith("ending="):
        assert float(exact.endings[goal.removeprefix("ending=")]) == optimum
    else:
        assert float(exact.mean if goal == "rounds" else exact.final[goal].mean) == optimum
    assert floats.method == "iteration" and 0 < floats.error <= 1e-9
    assert_alike(floats, exact)
    found, wanted = picks(floats), picks(exact)
    # Fractions leave out a track that is about to be set, and arrays may list values never met.
    assert all(
        any(one == other and at <= more and pick == same for (other, more), same in found.items())
        for (one, at), pick in list(wanted.items())[::7]
    )


def assert_alike(floats, exact):
    def near(wanted):
        return pytest.approx({key: float(p) for key, p in wanted.items()}, abs=floats.error)

    assert floats.endings == near(exact.endings)
    assert {"never": floats.never, "when": floats.chance} == near(
        {"never": exact.never, "when": exact.chance}
    )
    assert floats.mean == (exact.mean and pytest.approx(float(exact.mean), rel=floats.error))
    for label in exact.endings:
        ours, wanted = (fight.up_to(12).endings_on(label) for fight in (floats, exact))
        assert {n: ours.get(n, 0) for n in range(13)} == near(
            {n: wanted.get(n, 0) for n in range(13)}
        )
    assert floats.final.keys() == exact.final.keys()
    for key, wanted in exact.final.items():
        assert {value: float(p) for value, p in floats.final[key].items()} == near(wanted)


@pytest.mark.parametrize("when", ['ending is "lose"', "foe < -2 or hero > 9", "hero < 0"])
@pytest.mark.parametrize("start", [{}, {"foe": "2d6"}])
def test_when_filters_the_answer_and_leaves_the_picks_alone(when, start, in_arrays):
    shield, goal = load(SMALL)["shield"], {"most": "ending=win", "of": ["hero"]}
    whole, exact = shield.fight(start, **goal), shield.fight(start, when=when, **goal)
    assert picks(exact) == picks(whole)
    if "lose" in when:
        assert exact.chance == whole.endings["lose"]
    assert_alike(shield.fight(start, when=when, exact=False, **goal), exact)
