"""`!!` and `explode` compound, `extra_dice` adds dice, and a bare `!` is only for totals."""

import random
from fractions import Fraction

import pytest
from small_rules import load, odds, procedure, refusal, value

import rulelang
from rulelang.diagnostics import edited

SIX = Fraction(1, 6)


def mean(chances):
    return sum(result * chance for result, chance in chances.items())


def problems(*parts):
    with pytest.raises(rulelang.RuleError) as caught:
        load(*parts)
    return caught.value.diagnostics


def test_added_dice_can_succeed_too():
    # Each roll succeeds a third of the time, and leads to another a sixth of the time.
    expected = 18 * sum(SIX**again for again in range(11)) / 3
    assert mean(odds("roll(successes(extra_dice(18d6), 5))")) == expected
    assert mean(odds("count([x >= 5 for x in rolls(extra_dice(18d6))])")) == expected
    assert round(float(expected), 2) == 7.2


def test_a_compounded_die_succeeds_once():
    assert mean(odds("roll(successes(18d6!!, 5))")) == 6


def test_the_highest_of_added_dice_is_that_of_plain_ones():
    assert odds("roll(keep_highest(extra_dice(2d6), 1))") == odds("roll(2d6kh1)")


def test_both_readings_have_one_total():
    assert odds("roll(3d4!)") == odds("roll(3d4!!)") == odds("roll(extra_dice(3d4))")


def test_an_open_ended_percentile_roll():
    chances = odds("roll(explode(d100, 1, on = 96 to 100))")
    assert chances[95] == Fraction(1, 100) and 96 not in chances
    assert chances[101] == Fraction(5, 100**2) and max(chances) == 200


@pytest.mark.parametrize(
    ("dice", "written"),
    [
        ("d6!", "d6!!"),
        ("explode(3d6, on = 6)", "3d6!!"),
        ("explode(d6, on = [])", "d6"),
        ("explode(d6 + d10, 2, on = [10, 9])", "d6 + explode(d10, 2, on = 9 to 10)"),
        ("dice(3, extra_dice(d6, on = [1, 6]))", "extra_dice(3d6, on = [1, 6])"),
        ("reroll(extra_dice(2d6), 1)", "extra_dice(reroll(2d6, [1]))"),
        ("drop_lowest(extra_dice(4d6), 1)", "drop_lowest(extra_dice(4d6), 1)"),
        ("drop_highest(4d6, 1)", "4d6kl3"),
        ("4d6d1", "4d6kh3"),
        ("4D6!!D1", "4d6!!kh3"),
    ],
)
def test_how_dice_are_written(dice, written):
    assert value(dice) == written
    assert value(f"{dice} is {written}")


def test_a_name_that_looks_like_a_drop_is_still_a_name():
    assert value("d6d8 + 1", "define d6d8 = 2") == 3


def test_a_trace_shows_each_added_die():
    rules = load(procedure("output hits = 0", "hits = roll(successes(extra_dice(2d1, 1), 1))"))
    trace = str(rules.default.explain(rng=random.Random(1)).trace)
    assert "hits = 4 on successes(extra_dice(2d1, 1), 1) (1, 1, 1, 1)" in trace


def test_fixed_results_have_one_more_die_for_each_trigger():
    rules = load(procedure("output pool: list of whole", "pool = rolls(extra_dice(18d6))")).default
    fallen = [6, 6, *[3] * 18]
    assert rules.resolve(rolled={"pool": fallen})["pool"] == tuple(fallen)
    assert "can't give" in refusal(rules.resolve, rolled={"pool": fallen[:-1]})
    assert "can't give" in refusal(rules.resolve, rolled={"pool": [*fallen, 2]})


def test_dice_that_may_be_added_count_towards_the_limit():
    assert "`dice` limit" in refusal(value, "extra_dice(1000d6)")


def out(formula, ports="", lines=""):
    return procedure(f"{ports}\noutput out = 0", f"{lines}\nout = {formula}")


WEAPONS = """
kind weapon:
  damage: dice
  best = {default}
weapon:
  | name | damage |
  | club | 2d4    |
  | axe  | 2d4!   |
"""
HELPER = """
procedure helper:
  input first: dice
  input second: dice = d4
  output same: dice = first
  output other: dice = second
"""
REFUSED = {
    "keep": out("roll(2d4!kh1)"),
    "keep, with the mark last": out("roll(2d4kh1!)"),
    "drop": out("roll(3d4!dl1)"),
    "successes": out("roll(successes(3d4!, 3))"),
    "rolls": out("length(rolls(2d4!))"),
    "reroll": out("roll(reroll(d4!, 1))"),
    "a sum of pools": out("roll(keep_lowest(d4! + d6, 1))"),
    "a pool of a given size": out("roll(successes(dice(n, d4!), 3))", "input n = 2"),
    "without its bonus": out("roll(successes(dice_of(2d4! + 1), 3))"),
    "a name": out("roll(successes(pool, 3))", lines="pool = 2d4!"),
    "an input": out("max(rolls(pool))", "input pool = 2d4!"),
    "an option": "option pool = 2d4!\n" + out("max(rolls(pool))"),
    "a define": "define one = d4!\ndefine two = one + one\n" + out("max(rolls(two))"),
    "a field": WEAPONS.format(default=0) + out("max(rolls(weapon.damage))", "input weapon = club"),
    "a field's default": WEAPONS.format(default="keep_highest(damage, 1)") + out("roll(axe.best)"),
    "a table": "table size:\n  | n | pool |\n  | 1 | d4 |\n  | 2 | 2d4! |\n"
    + out("max(rolls(size(roll(d2))))"),
    "into a formula": "define best(pool) = keep_highest(pool, 1)\n" + out("roll(best(2d4!))"),
    "through a formula": "define twice(d) = d + d\n" + out("max(rolls(twice(d4!)))"),
    "out of a formula": "define pool(n) = dice(n, d4!)\n" + out("max(rolls(pool(2)))"),
    "through a call": out("max(rolls(helper(first = 2d4!).same))") + HELPER,
    "through a named call": out("max(rolls(got.same))", lines="got = helper(first = d4!)") + HELPER,
    "a list": out("sum([max(rolls(d)) for d in [d4, d4!]])"),
    "a loop's item": out("out", lines="for each d in [d4, d4!]:\n  out += max(rolls(d))"),
    "one branch": out("max(rolls(pool))", lines="pool = d4\nif chance(1/2): pool = d4!"),
    "a later pass": out(
        "out", lines="pool = d4\nrepeat 2 times:\n  out += max(rolls(pool))\n  pool = d4!"
    ),
    "a later round": procedure(
        "track pool = d4\ntrack hp = 3\nuntil hp <= 0", "hp -= max(rolls(pool))\npool = d4!"
    ),
    "a modifier": out("max(rolls(pool))", "input pool = d4\nmodifier fiery: pool += d4!"),
    "a die of dice": out("max(rolls(roll(die([d4, d4!]))))"),
    "an example's input": out("max(rolls(pool))", "input pool = d4")
    + 'example "e":\n  given pool = d4!\n  expect out > 0',
    "an example's sweep": out("max(rolls(pool))", "input pool = d4")
    + 'example "e":\n  every pool in [d4, d4!]\n  expect out > 0',
}


@pytest.mark.parametrize("text", REFUSED.values(), ids=REFUSED)
def test_a_bare_mark_is_refused_where_the_readings_differ(text):
    (problem,) = problems(text)
    assert problem.code == "bare-explosion" and "!" in problem.span.text
    source = problem.span.source
    (adding,) = (fix for fix in problem.fixes if not fix.keeps_figures)
    assert edited(source, problem.upgrade.edits).text == source.text.replace("!", "!!")
    assert "extra_dice(" in edited(source, adding.edits).text
    for fix in problem.fixes:
        rulelang.loads(edited(source, fix.edits).text).default.odds()


ACCEPTED = {
    "a total": out("roll(3d4! + 1)"),
    "figures of the total": out("highest_roll(d4!) + round_down(average(d4!))"),
    "the better of two totals": out("roll(keep_highest(dice(2, 2d4!), 1))"),
    "the better of two sums": "define twice(d) = dice(2, d)\n" + out("max(rolls(twice(d4! + 1)))"),
    "beside a pool": out("roll(keep_highest(2d4, 1) + d4!)"),
    "added after keeping": out(
        "roll(pool)", "input pool = 2d4", "pool = keep_highest(pool, 1)\npool += d4!"
    ),
    "replaced before keeping": out(
        "out + max(rolls(pool))", lines="pool = d4!\nout = roll(pool)\npool = 2d4"
    ),
    "another call of a formula": "define twice(d) = d + d\n"
    + out("max(rolls(twice(d4))) + roll(twice(d4!))"),
    "another output": out("max(rolls(helper(first = d4!).other))") + HELPER,
    "another entry": WEAPONS.format(default=0) + out("max(rolls(club.damage)) + roll(axe.damage)"),
    "a condition": out("max(rolls(if held is d4! then 2d4 else d4))", "input held = d4!"),
}


@pytest.mark.parametrize("text", ACCEPTED.values(), ids=ACCEPTED)
def test_a_bare_mark_stays_where_only_the_total_counts(text):
    doubled = load(text.replace("!", "!!")).default.odds()["out"]
    assert dict(load(text).default.odds()["out"]) == dict(doubled)


def test_a_house_rule_that_counts_the_dice_of_its_base_is_mended_in_the_base():
    base = out("roll(pool)", "input pool = 2d4!")
    house = 'extends "./base.rules"\nchange procedure p:\n  change step s: out = max(rolls(pool))\n'
    with pytest.raises(rulelang.RuleError) as caught:
        rulelang.loads(house, resolver={"./base.rules": base}.get)
    (edit,) = caught.value.diagnostics[0].upgrade.edits
    assert (edit.span.source.text, edit.span.text, edit.text) == (base, "!", "!!")


HOSTED = """
option spare = d4
kind weapon:
  damage: dice
  flourish: dice = 0
  counted = damage
weapon:
  | name | damage |
  | club | d4     |
procedure p:
  input total = d4
  input pool = d4
  input pools: list of dice = [d4]
  input each = d4
  input weapon = club
  output out = 0
  step s:
    out = roll(total + weapon.flourish) + max(rolls(dice(2, each)))
    out += max(rolls(pool + pools[1] + weapon.counted + spare))
"""


@pytest.mark.parametrize(
    "inputs",
    [
        {"pool": "2d4!"},
        {"pools": ["2d4!"]},
        {"pools": "d4, 2d4!"},
        {"each": "d4!"},
        {"weapon": {"damage": "2d4!"}},
        {"total": "successes(2d4!, 3)"},
        {"total": "2d4!kh1"},
    ],
    ids=str,
)
def test_a_hosts_bare_mark_is_refused_too(inputs):
    rules = load(HOSTED).default
    rules.resolve({"total": "2d4!", "each": "2d4!", "weapon": {"damage": "d4", "flourish": "d4!"}})
    for ask in (rules.resolve, rules.odds):
        said = refusal(ask, inputs)
        assert "can be read two ways" in said and "upgrade" not in said


def test_so_is_one_in_an_option():
    assert "two ways" in refusal(load, HOSTED, options={"spare": "d4!"})
    load(HOSTED, options={"spare": "d4!!"})
