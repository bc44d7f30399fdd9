"""A tactic is short, says what it depends on, and gets the figure that is printed beside it."""

import json
import pickle
from fractions import Fraction
from pathlib import Path

import pytest
from tactics import rewritten

import rulelang
from rulelang.engine.games import play
from rulelang.engine.games.tactics import fitting
from rulelang.limits import Meter

PROBLEMS = Path(__file__).parent / "problems"


def procedure(*lines, ports="output x = 0", head="", **settings):
    body = "".join(f"    {line}\n" for line in lines)
    return rulelang.loads(f"{head}\nprocedure p:\n  {ports}\n  step s:\n{body}", **settings)["p"]


def only_plan(pipeline, **asked):
    """For the most `x`. Pasting its formula gets the same."""
    best = pipeline.odds(of="x", most="x", **asked)
    (plan,) = best.tactic.plans
    if plan.formula:
        assert rewritten(pipeline, best.tactic).odds(of="x", **asked)["x"] == best["x"]
    return plan


def rounds(pipeline, **asked):
    fight = pipeline.fight(**asked)
    return fight, fight.mean


def first_wins(pipeline, **asked):
    fight = pipeline.fight(**asked)
    return fight, fight.endings["first"]


def beaten(pipeline, **asked):
    odds = pipeline.odds(of="beaten", **asked)
    return odds, odds["beaten"].mean


def wins(pipeline, **asked):
    odds = pipeline.odds(of="wins", **asked)
    return odds, odds["wins"][True]


OPPOSED = {"most": "ending=first", "player": "ann", "against": "bob"}


@pytest.mark.parametrize(
    ("name", "ask", "inputs", "goal", "figure"),
    [
        ("weapons", rounds, {}, {"least": "rounds"}, "15699/5324"),
        ("ironsworn", beaten, {"stat": 0}, {"most": "beaten"}, "9269/9000"),
        ("ironsworn", beaten, {"stat": 1}, {"most": "beaten"}, "5707/4500"),
        ("ironsworn", beaten, {"stat": 2}, {"most": "beaten"}, "26543/18000"),
        ("ironsworn", beaten, {"stat": 3}, {"most": "beaten"}, "79/48"),
        ("piglet", first_wins, {"target": 2}, OPPOSED, "4/7"),
        ("piglet", first_wins, {"target": 3}, OPPOSED, "6/11"),
        ("two-dice-pig", wins, {}, {"most": "wins"}, "314105249/1088391168"),
    ],
)
def test_following_the_rows_or_pasting_the_formula_gets_the_figure(name, ask, inputs, goal, figure):
    pipeline = rulelang.load(PROBLEMS / f"{name}.rules").default
    best, found = ask(pipeline, inputs=inputs, **goal)
    assert found == Fraction(figure)
    assert all(plan.is_exact for plan in best.tactic.plans), best.tactic
    for from_rows in (False, True):
        assert ask(rewritten(pipeline, best.tactic, from_rows), inputs=inputs)[1] == found


@pytest.mark.parametrize("name", ["shield", "potions", "rest", "sleeper", "two_foes", "stuck"])
def test_a_tactic_that_is_found_in_floats_gets_the_figure_too(name, monkeypatch):
    pipeline = rulelang.load(PROBLEMS.parents[2] / "benchmarks/games/small.rules")[name]
    figure = pipeline.fight(most="ending=win").endings["win"]
    monkeypatch.setattr(play, "SMALL", 0)
    best = pipeline.fight(most="ending=win", exact=False)
    assert best.error
    for from_rows in (False, True):
        found = rewritten(pipeline, best.tactic, from_rows).fight().endings["win"]
        assert found == pytest.approx(figure, abs=1e-9)


def test_one_formula_serves_both_sides_of_a_battle_only_if_both_play_best():
    duel = procedure(
        "attacker chooses wild usually no",
        "hp -= roll(d4) + (if wild then 2 else 0) when roll(d4) >= (if wild then 3 else 2)",
        ports="track hp = 1\n  until hp <= 0",
        head="kind fighter for p\nfighter ann: hp = 9\nfighter bob: hp = 5\n"
        "battle duel:\n  side left: ann\n  side right: bob",
    ).ruleset["duel"]
    best = duel.fight(most="ending=left", player="left", against="right")
    assert rewritten(duel, best.tactic).fight().endings == best.endings
    (alone,) = duel.fight(most="ending=left", player="left").tactic.plans
    assert (alone.name, alone.formula) == ("ann.wild", None) and alone.depends_on


def test_no_two_plans_have_the_same_heading():
    melee = procedure(
        "hp -= roll(weapon)",
        ports="attacker input weapon: dice = d4\n  track hp = 1\n  until hp <= 0",
        head="kind fighter for p\nfighter:\n  | name | weapon | hp |\n  | ogre | d4 then d6 | 9 |\n"
        "  | imp | d2 | 3 |\n  | orc | d4 | 5 |\n"
        "battle melee:\n  side left targets chosen: ogre\n  side right: imp, orc",
    ).ruleset["melee"]
    headings = [str(plan).splitlines()[0] for plan in melee.fight(most="ending=left").tactic.plans]
    assert len(set(headings)) == len(headings) == 2


def test_the_d10_is_for_7_and_1_hit_points():
    tactic = rulelang.load(PROBLEMS / "weapons.rules").default.fight(least="rounds").tactic
    (plan,) = tactic.plans
    picks = {row[0]: row[-2] for row in plan.table.rows()}
    assert plan.table.columns == ("hp", "options", "usually", "best", "loss")
    assert sorted(hp for hp, pick in picks.items() if pick == "d10") == [1, 7]
    assert len(plan.rules) == 2


def test_spending_on_the_armor_die_pays_whenever_it_costs_less_than_the_hit():
    attack = rulelang.load("armor-die")["attack"]
    best = attack.fight({"armor": "leather"}, most="rounds")
    assert best.tactic.formulas.keys() == {"raises_die"}
    assert len(best.tactic.plans[0].rules) == 2
    assert best.mean == attack.fight({"armor": "leather", "spend_up_to": 5}).mean


def test_it_compares_names_and_says_when_to_act():
    plan = only_plan(
        procedure(
            "hp = roll(d20)",
            "damage = roll(d20)",
            "me chooses blocks usually no",
            "later = damage",
            "x = 1 when blocks == (later >= 7 or later >= hp)",
        )
    )
    (when, choice), otherwise = plan.rules
    assert set(when.split(", or ")) == {"damage is at least 7", "damage is at least hp"}
    assert (choice, otherwise, plan.situations) == ("yes", ("", "no"), 400)


def test_it_borrows_the_author_s_own_formulas():
    lines = "n = roll(d100)", "me chooses odd usually no", "x = 1 when odd == (mod(n, 7) == 3)"
    assert only_plan(procedure(*lines)).formula == "mod(n, 7) == 3"


def test_a_pick_can_be_a_formula_of_what_is_known():
    lines = "n = roll(d30)", "me chooses k from 0 to 40 usually 0", "x = -abs(n + 2 - k) - k / 9"
    assert only_plan(procedure(*lines, ports="output x: number = 0")).formula == "n + 2"


def test_ties_stay_as_usual_and_the_plan_says_what_usual_gives_away():
    lines = "n = roll(d12)", "me chooses bold usually mod(n, 2) == 0"
    plan = only_plan(procedure(*lines, "x = n when bold and n > 9"))
    picks = {row[0]: row[-2] for row in plan.table.rows()}
    assert [n for n in range(1, 13) if picks[n]] == [2, 4, 6, 8, 10, 11, 12]
    assert "wrong in 1 of 12 situations" in plan.notes[0]
    assert "the usual choice is no, and yes is better by 11 in the mean x." in plan.notes[0]
    same = only_plan(procedure(*lines, "x = 1 when bold == (mod(n, 2) == 0)"))
    assert same.is_usual and same.rules == (("", "as usual"),)


def test_it_never_stalls_where_waiting_is_as_good():
    pipeline = procedure(
        "me chooses waits usually yes",
        "hp = min(4, hp + 1) when waits",
        "foe -= roll(d2) when not waits",
        "hp -= roll(d3) when not waits and foe > 0",
        ports='track hp = 4\n  track foe = 3\n  until foe <= 0 "won"\n  until hp <= 0 "lost"',
    )
    best = pipeline.fight(most="ending=won")
    for from_rows in (False, True):
        assert rewritten(pipeline, best.tactic, from_rows).fight().endings["won"] == 1


GUESS = """
procedure guess:
  output said = 0
  step s: defender chooses said from 1 to 2 usually 1
"""


def test_with_no_formula_it_says_what_else_matters():
    lines = "secret = roll(d2)", "x = 1 when guess().said == secret"
    plan = only_plan(procedure(*lines, head=GUESS))
    assert (plan.formula, plan.depends_on) == (None, ("secret",))
    assert plan.is_exact and plan.rules == (("", "secret"),)


def test_no_formula_is_given_for_a_line_that_someone_else_plays_as_usual():
    lines = "mine = guess()", "theirs = guess()", "x = mine.said - theirs.said"
    plan = only_plan(procedure(*lines, head=GUESS), player="mine.defender")
    assert (plan.name, plan.rules, plan.formula) == ("mine.said", (("", "2"),), None)
    assert plan.depends_on


@pytest.mark.parametrize(
    ("loop", "depends_on"), [("repeat 2 times:", ("the pass of line 5",)), ("for n in 1 to 2:", ())]
)
def test_a_loop_s_pass_can_be_read_only_if_it_has_a_name(loop, depends_on):
    lines = "  face = roll(d6)", "  me chooses keeps usually no", "  x = face when keeps"
    plan = only_plan(procedure(loop, *lines, "  stop when keeps"))
    assert (plan.depends_on, bool(plan.formula)) == (depends_on, not depends_on)


def test_where_no_rules_are_short_there_is_a_rule_of_thumb_and_still_a_formula():
    lines = "a = roll(d20)", "b = roll(d20)", "me chooses yes_or_no usually no", "c = a * a"
    plan = only_plan(procedure(*lines, "x = 1 when yes_or_no == (mod(c + b * b * b, 11) < 4)"))
    assert not plan.is_exact and plan.formula and len(plan.rules) <= 4
    assert "rule of thumb" in plan.notes[0] and len(list(plan.table.rows())) == plan.situations


@pytest.mark.parametrize(
    ("head", "listed"),
    [
        ("", r'["a\" or yes or \"", "# no", "“curly”", "back\\slash {}"]'),
        ("choice odd: `d6`, `AP +1`, `if`, x, `2-Handed`", "[n for n in odd]"),
        ("kind gear:\n  w = 0\ngear:\n  | name |\n  | 2-Handed |\n  | Chain +1 |\n  | x |", "gear"),
        ("", "[-1/3, 0.25, 2]"),
        ("", "[2d6kh1, d4 - 1, explode(d6, 2), die([1, 1, 5])]"),
        ("", "[[1, 2], [], [1000, 200]]"),
        ("choice side: left, right", "[[left = 1, right = 0], [left = 0, right = 2]]"),
    ],
)
def test_any_value_is_spelt_so_that_it_reads_back(head, listed):
    pipeline = procedure(
        f"every = [each for each in {listed}]",
        "shown = every[roll(die(1 to length(every)))]",
        "me chooses pick from every usually every[1]",
        "place = min([n for n in 1 to length(every) if every[n] == shown])",
        "x = 1 when pick == every[mod(place, length(every)) + 1]",
        head=head,
    )
    assert only_plan(pipeline).formula


def test_text_that_no_file_can_hold_gets_no_formula():
    pipeline = procedure(
        'me chooses word from [part for part in words] usually "a"',
        "x = 1 when word == words[3]",
        ports='input words = ["a"]\n  output x = 0',
    )
    best = pipeline.odds({"words": ["a", "b", "c\n\x1b[2J", "d"]}, most="x")
    assert all(formula.isprintable() for formula in best.tactic.formulas.values())
    assert "\x1b" not in str(best.tactic)


def test_a_hundred_thousand_situations_take_little_work():
    rolls = (f"{name} = roll(d47)" for name in "abc")
    wanted = "x = 1 when bold == (a >= b + 9 or c == 47 and b == 2)"
    pipeline, meter = (
        procedure(*rolls, "me chooses bold usually no", wanted),
        Meter(rulelang.Limits()),
    )
    tactic = pipeline.odds(most="x", meter=meter).tactic
    solving = meter.spent
    (plan,) = tactic.plans
    assert plan.situations == 47**3 and plan.is_exact and len(plan.rules) <= 3
    assert solving < meter.spent < solving + meter.granted // 5


def test_past_the_limit_on_situations_it_claims_no_more_than_it_has_seen():
    lines = "a = roll(d20)", "b = roll(d20)", "me chooses bold usually no", "x = a - b when bold"
    plan = only_plan(procedure(*lines, limits=rulelang.Limits(states=1500)))
    assert not plan.is_exact and not plan.formula and "375 likeliest" in " ".join(plan.notes)


def test_it_is_data_and_can_be_pickled():
    fight = rulelang.load(PROBLEMS / "weapons.rules").default.fight(least="rounds")
    copy = pickle.loads(pickle.dumps(fight)).tactic
    assert (copy.plans, copy.formulas) == (fight.tactic.plans, fight.tactic.formulas)
    (data,) = json.loads(json.dumps(copy.to_data(whole=True)))
    assert len(data["rows"]) == data["situations"] and data["formula"] == copy.formulas["damage"]


def test_a_game_that_took_all_the_work_still_has_a_tactic():
    lines = "a = roll(d60)", "b = roll(d60)", "me chooses bold usually no", "x = a - b when bold"
    meter = Meter(rulelang.Limits())
    procedure(*lines).odds(most="x", meter=meter)
    plan = only_plan(procedure(*lines, limits=rulelang.Limits(work=meter.spent + 1000)))
    assert plan.situations == 60 * 60


def test_the_situations_are_sorted_by_their_columns():
    fight = rulelang.load(PROBLEMS / "weapons.rules").default.fight(least="rounds")
    firsts = [row[0] for row in fight.tactic.plans[0].table.rows()]
    assert len(set(firsts)) > 5 and firsts == sorted(firsts)


def test_a_formula_of_every_case_tests_entries_by_groups(monkeypatch):
    monkeypatch.setattr(fitting, "exact_clauses", lambda *_: None)
    rows = "".join(f"  | {name} | {n % 4} |\n" for n, name in enumerate("abcefghi"))

    def game(usual):
        steps = "t = roll(die(tool))", "n = roll(d4)", f"me chooses go usually {usual}"
        body = "".join(f"    {line}\n" for line in (*steps, "x = 2 * (t.pay - n) + 1 when go"))
        head = f"kind tool:\n  pay: whole\ntool:\n  | name | pay |\n{rows}"
        return rulelang.loads(f"{head}procedure p:\n  output x = 0\n  step s:\n{body}").default

    formula = game("no").odds(most="x").tactic.formulas["go"]
    # Of the 16 pairs of a pay and a die, three gain 1, two gain 3 and one gains 5.
    assert " in [" in formula and game(formula).odds()["x"].mean == Fraction(14, 16)
