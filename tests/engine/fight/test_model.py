"""Each solver reads one model, and gives one type of result."""

import random
from fractions import Fraction

import pytest

import rulelang
from rulelang.engine.fight import sampling
from rulelang.engine.fight.chain import Explorer
from rulelang.engine.fight.exact import solver as exact
from rulelang.engine.fight.model import Model
from rulelang.engine.fight.round import Asked
from rulelang.engine.odds.query import Query
from rulelang.engine.resolve.run import Run

LIMITS = rulelang.Limits()
RUIN = rulelang.loads("""
procedure p:
  track hp = 1
  until hp == 0 "down"
  until hp == 3 "well"
  step s: hp += roll(die([-1, 1]))
""").default


def model(**inputs):
    return Model(RUIN.compiled.round((), (), Asked()), RUIN.call(inputs).values)


def test_a_chain_keeps_the_state_of_each_row():
    (explorer := Explorer(model(), Query(LIMITS), 1)).run()
    chain = explorer.chain
    names = ["down", "well", *chain.states[2:]]
    leads_to = {names[n]: {names[t] for t in chain.rows[n][0]} for n in range(2, len(names))}
    assert leads_to == {1: {"down", 2}, 2: {1, "well"}}
    assert list(map(sorted, chain.components())) == [[2, 3]]


@pytest.mark.parametrize(("large", "method"), [(60, "elimination"), (2, "lifting")])
def test_both_exact_methods_solve_the_gamblers_ruin(monkeypatch, large, method):
    monkeypatch.setattr(exact, "LARGE_COMPONENT", large)
    found = exact.solve(model(), Query(LIMITS), 2)
    assert (found.method, found.sample, found.trials) == (method, None, None)
    assert (found.mean, found.endings) == (2, {"down": Fraction(2, 3), "well": Fraction(1, 3)})
    assert found.endings_on("well") == {2: Fraction(1, 4)}


def test_the_same_model_can_be_rolled():
    fights = sampling.play(model(), Run(LIMITS, random.Random(0)), 2, rulelang.Meter(LIMITS))
    assert {next(fights) for _ in range(100)} == {(1, "down"), (2, "well"), (2, None)}


def test_an_estimate_has_every_figure_that_an_exact_fight_has():
    counts = {(1, "down"): 5, (2, "well"): 2, (3, "down"): 2, (9, None): 1}
    found = sampling.estimate(RUIN.procedure, counts, 9, 2, rulelang.Meter(LIMITS))
    tenth = Fraction(1, 10)
    assert type(found) is rulelang.Fight
    assert (found.trials, found.sample.longest, found.mean, found.never) == (10, 9, None, tenth)
    assert found.endings == {"down": 7 * tenth, "well": 2 * tenth}
    assert (found.ends_on, found.unfinished) == ({1: 5 * tenth, 2: 2 * tenth}, 3 * tenth)
    assert found.up_to(3).endings_on("down") == {1: 5 * tenth, 3: 2 * tenth}
    assert [found.percentile(p) for p in (50, 51, 90, 91)] == [1, 2, 3, None]


def test_a_fight_that_is_over_before_it_starts():
    found = exact.solve(model(hp=3), Query(LIMITS), 5)
    assert (found.mean, found.median, found.ends_on, found.unfinished) == (0, 0, {0: 1}, 0)
    assert (found.endings_on("well"), found.endings_on("down")) == ({0: 1}, {})
