from fractions import Fraction
from math import sqrt

import pytest
from balance_rules import BLOW, GAMBLE

import rulelang
from rulelang.analysis.balance.figures import fight_figure
from rulelang.analysis.balance.simulation import Simulation, chance_margin, mean_margin
from rulelang.analysis.balance.statistics import MEAN
from rulelang.analysis.case import Case


def meter(**limits):
    return rulelang.Meter(rulelang.Limits(**limits))


@pytest.mark.parametrize("name", rulelang.bundled())
def test_rolling_agrees_with_counting(name):
    """Twice the margin is four standard errors."""
    pipeline, inputs = rulelang.load(name).default, {"weapon": "mace", "hp": 6}
    simulation = Simulation(3000, seed=1)
    exact = pipeline.odds(inputs, "taken")["taken"]
    rolled = simulation.odds(Case(pipeline, inputs), ["taken"], meter())[0]["taken"]
    assert set(rolled) <= set(exact)
    assert abs(rolled.mean - exact.mean) < 2 * mean_margin(rolled)
    for value, chance in exact.items():
        assert abs(rolled[value] - chance) < 2 * chance_margin(rolled[value], 3000)

    fight, sample = pipeline.fight(inputs, 5), simulation.fight(Case(pipeline, inputs), 5, meter())
    assert abs(sample.mean - fight.mean) < 2 * fight_figure(MEAN, sample).margin
    assert abs(sample.unfinished - fight.unfinished) < 2 * chance_margin(sample.unfinished, 3000)
    for label, chance in sample.endings.items():
        assert abs(chance - fight.endings[label]) < 2 * chance_margin(chance, 3000)


def test_a_margin_holds_about_19_times_in_20():
    pipeline, held = rulelang.loads(BLOW).default, 0
    for seed in range(400):
        found, *_ = Simulation(200, seed).odds(
            Case(pipeline, {"armor": "bare"}), ["taken"], meter()
        )
        held += abs(found["taken"].mean - Fraction(5, 2)) <= mean_margin(found["taken"])
    assert 368 <= held <= 392


def test_what_never_came_up_still_has_a_margin():
    assert chance_margin(Fraction(0), 100) == pytest.approx(1.96**2 / (100 + 1.96**2), rel=1e-3)
    assert chance_margin(Fraction(1, 2), 10**6) == pytest.approx(1.96 * sqrt(0.25e-6), rel=1e-3)


def test_choices_come_in_their_own_order():
    found, *_ = Simulation(100, 0).odds(Case(rulelang.loads(BLOW).default), ["felt"], meter())
    assert list(found["felt"]) == ["small", "large"]


def test_fights_that_were_given_up_leave_the_mean_unknown():
    fight = Simulation(200, 0).fight(
        Case(rulelang.loads(GAMBLE).default, {"trap": True}), 5, meter()
    )
    assert fight.mean is None
    assert abs(fight.never - Fraction(1, 4)) < 2 * chance_margin(fight.never, 200)
    assert (fight.percentile(50), fight.percentile(95)) == (1, None)


def test_trials_that_were_asked_for_are_not_refused_for_work():
    pipeline, simulation = rulelang.loads(BLOW).default, Simulation(5000, 0)
    assert simulation.odds(Case(pipeline), ["taken"], meter(work=5000))[0]["taken"].total == 5000
    assert simulation.fight(Case(pipeline), 5, meter(work=5000)).trials == 5000


def test_other_trials_stop_at_a_round_number_that_the_work_allows():
    pipeline, paid = rulelang.loads(BLOW).default, meter()
    fight = Simulation(10_000, affords=100_000).fight(Case(pipeline), 5, paid)
    assert fight.trials in (200, 500, 1000, 2000, 5000)
    assert 100_000 / 3 < paid.spent <= 110_000
    assert fight.mean == Simulation(fight.trials).fight(Case(pipeline), 5, meter()).mean
