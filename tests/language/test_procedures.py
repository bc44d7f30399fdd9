"""Inputs, tracks, endings, statements and calls."""

from fractions import Fraction

import pytest
from small_rules import failures, load, procedure, refusal, run

import rulelang


def test_a_default_may_use_earlier_inputs():
    text = procedure("input level = 2\ninput bonus = level + 1\noutput x = bonus")
    assert [run(text, **given)["x"] for given in ({}, {"level": 5}, {"bonus": 0})] == [3, 6, 0]


def test_an_input_without_a_default_is_required():
    assert "`level`" in refusal(run, procedure("input level: whole\noutput x = level"))


def test_tracks_carry_over_and_inputs_start_afresh():
    text = procedure("input harm = 1\ntrack hp = 6\nuntil hp <= 0", "harm += 1\nhp -= harm")
    assert run(text, hp=3) == {"hp": 1}
    assert load(text).default.fight().mean == 3


def test_until_is_tested_at_the_start_and_the_first_true_one_counts():
    ports = 'input limit = 2\ntrack hp = 4\nuntil hp <= 0 "dead"\nuntil hp <= limit "fled"'
    fight = load(procedure(ports, "hp -= 1")).default.fight
    assert (fight().mean, fight().endings["fled"]) == (2, 1)
    assert (fight({"hp": 0}).mean, fight({"hp": 0}).endings["dead"]) == (0, 1)
    assert fight({"limit": 0}).endings["dead"] == 1


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("x = 5\nx += 2\nx -= 1\nx *= 3", 18),
        ("y: number = 1\ny *= 1/2\nx = round_up(y)", 1),
        ("if x > 0:\n  x = 1\nelse if x == 0:\n  x = 2\nelse:\n  x = 3", 2),
        ("if x > 0:\n  if yes: x = 1\nelse:\n  x = 3", 3),
        ("repeat 3 times: x += 2", 6),
        ("repeat 0 times: x += 2", 0),
        ("x = 2\nrepeat x times: x += 1", 4),
        ("for each y in [1, 2, 3]: x = 10 * x + y", 123),
        ("x = 1 when no\nx += 2 when yes", 2),
        ("repeat 5 times:\n  x += 1\n  stop when x == 2\nx = 99", 2),
        ("if x > 0:\n  y = 1\nelse:\n  y = 2\nx = y", 2),
        ("if x > 0:\n  stop\nelse:\n  y = 2\nx = y", 2),
        ('require no else "Never" when x > 0\nx = 1', 1),
        ("y = yes\nx = 1 when y\ny: whole = 4\nx += y", 5),
    ],
)
def test_statements(lines, expected):
    assert run(procedure("output x = 0", lines)) == {"x": expected}


def test_steps_run_from_the_top_until_one_stops():
    steps = "output x = 1\nstep b: x += 1\nstep a: x *= 10\nstep c: stop\nstep d: x = 0"
    assert run(procedure(steps)) == {"x": 20}


def test_require_refuses_inputs():
    text = procedure("input weight = 1\noutput x = 1", 'require weight < 8 else "Too heavy"')
    assert run(text, weight=7) == {"x": 1}
    with pytest.raises(rulelang.RefusedError, match="Too heavy"):
        run(text, weight=8)


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("y = 1 when x > 0\nx = y", "doesn't always have a value"),
        ("repeat x times: y = 1\nx = y", "doesn't always have a value"),
        ("y = 1\ny = yes\nx = y", "must be a whole number"),
        ("least = 1", "is an option"),
        ("most += 1", "is a define"),
        ("sheild = no", "Did you mean `shield`?"),
        ("y = 1\ny += 1", "nothing ever reads it"),
    ],
)
def test_misused_values(lines, said):
    text = procedure("output x = 0\ntrack shield = yes", lines)
    assert said in refusal(load, "option least = 0\ndefine most = 9", text)


def test_an_example_counts_as_reading_a_value():
    assert not failures(procedure("output x = 0", "y = 4"), 'example "e":\n  expect y == 4')


def test_a_file_is_judged_without_what_extends_it():
    base = procedure("output x = 0", "y = 4")
    house = 'extends "base"\nchange procedure p:\n  step t after s: x = y'
    assert "nothing ever reads it" in refusal(load, house, resolver={"base": base}.get)


ATTACK = """
    procedure attack:
      input soak = 0
      track hp = 10
      output taken = 0
      until hp <= 100
      step harm:
        stop when soak > 4
        taken = 4 - soak
        hp -= taken
"""


def test_a_call_names_inputs_and_reads_results_as_fields():
    lines = (
        "blow = attack(hp = 9, soak = 1)\nblow = attack(hp = blow.hp)\nx = [blow.hp, blow.taken]"
    )
    assert run(procedure("output x = [0]", lines), ATTACK) == {"x": (2, 4)}


def test_a_called_stop_ends_only_its_own_procedure():
    text = procedure("output x = 0", "blow = attack(hp = 9, soak = 5)\nx = blow.hp + 1")
    assert run(text, ATTACK) == {"x": 10}


def test_a_call_must_pass_every_track():
    assert "leaves out `hp`" in refusal(load, procedure("output x = 0", "x = attack().hp"), ATTACK)


@pytest.mark.parametrize("question", ["odds", "fight"])
@pytest.mark.parametrize(
    ("line", "said"),
    [('require r < 20 else "Fumble"', "Fumble"), ("hp -= round_up(1 / (20 - r))", "by zero")],
)
def test_a_failure_that_the_dice_can_reach_fails_the_whole_question(question, line, said):
    rules = load(procedure("track hp = 3\nuntil hp <= 0", f"r = roll(d20)\n{line}\nhp -= 1"))
    assert said in refusal(getattr(rules.default, question))
    assert rules.default.resolve(rolled={"r": 1})["hp"] < 3


def test_a_failure_that_the_dice_cannot_reach_does_no_harm():
    rules = load(procedure("output x = 0", 'x = roll(d2)\nrequire x < 3 else "Never"'))
    assert rules.default.odds()["x"].mean == Fraction(3, 2)


def test_a_loop_over_a_run_of_members_surely_sets_its_values():
    lines = "for each part in head to leg:\n  last = rank(part)\nx = last"
    assert run("choice place: head, leg, foot", procedure("output x = 0", lines)) == {"x": 2}
