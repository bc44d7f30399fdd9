"""Decisions, from the command line."""

from fractions import Fraction
from pathlib import Path

import pytest
from balance_rules import BLOW, REROLL, SHIELD
from commands import ask

import rulelang
from rulelang.engine.games.tactics.tactic import Tactic
from rulelang.limits import OverLimit

#: Neller's Piglet, to 2: heads adds a point to the turn, and tails loses the turn.
PIGLET = """
procedure turn:
  track own = 0
  track other = 0
  track pot = 0
  track is_first = yes
  until own >= 2 "first"
  until other >= 2 "second"
  step play:
    if is_first:
      ann chooses holds usually pot > 0
      own += pot when holds
      ends = holds
    else:
      bob chooses stays usually pot > 0
      other += pot when stays
      ends = stays
    ends = chance(1/2) when not ends
    pot = if ends then 0 else min(2, pot + 1)
    is_first = not is_first when ends
"""
FILES = {"reroll": REROLL, "shield": SHIELD, "piglet": PIGLET, "blow": BLOW}
pytestmark = pytest.mark.usefixtures("files")


def test_nothing_is_optimised_unasked():
    assert ask("odds reroll.rules").result()["outputs"]["score"]["mean"] == "7/2"


def test_a_decision_can_be_fixed():
    assert ask("fight shield.rules --chosen blocks=no --rolled damage=3").result()["mean"] == "1"
    assert ask("fight shield.rules --chosen blocks=yes --rolled damage=3").result()["mean"] == "2"
    assert ask("resolve reroll.rules --chosen again=yes").data()["trace"][2]["after"] is True


def test_a_value_that_is_not_offered_is_noted():
    for command in ("fight", "fight --trials 50 --seed 1", "resolve", "fight --tell"):
        line = f"{command} shield.rules has_shield=no --chosen blocks=yes"
        assert "played as usual" in ask(line).text(), command
    assert ask("odds shield.rules has_shield=no --chosen blocks=yes").result()["not_offered"]


def test_the_best_figure_is_beside_the_usual_one():
    # Keep a 4, 5 or 6, and otherwise expect 3.5.
    found = ask("odds reroll.rules --most score --exact")
    rows = found.rows()
    assert {"best play 17/4", "usual play 7/2"} <= set(rows)
    assert "The usual tactic gives away 3/4 in the mean score." in rows
    play = found.result()["best_play"]
    assert (play["most"], play["best"], play["usual"]) == ("score", "17/4", "7/2")
    assert ask("odds reroll.rules --least score").result()["best_play"]["best"] == "11/4"


@pytest.mark.parametrize(
    ("name", "usual", "line"),
    [
        ("reroll", "usually no", "odds {} --most score"),
        ("shield", "usually has_shield", "fight {} hp=5 --most rounds"),
    ],
)
def test_the_formula_that_is_printed_gives_the_figure_that_is_printed(name, usual, line):
    found = ask(line.format(f"{name}.rules"))
    rows, play = found.rows(), found.result()["best_play"]
    formula = rows[1 + next(n for n, row in enumerate(rows) if 'after "usually"' in row)]
    Path("pasted.rules").write_text(FILES[name].replace(usual, f"usually {formula}"))
    pasted = ask(line.format("pasted.rules"))
    assert play["usual"] != play["best"] == pasted.result()["best_play"]["usual"]
    assert "The usual tactic is already the best." in pasted.rows()


def test_best_play_gives_its_figure_once_and_no_foregone_ending():
    text = ask("fight shield.rules hp=5 --most rounds").text()
    assert "rounds on average." in text and "Rounds until the end median" in text
    assert "How it ends" not in text
    assert "How it ends" in ask("fight shield.rules hp=5").text()


def test_the_whole_tactic_is_in_csv_and_json():
    found = ask("odds reroll.rules --most score")
    header, *rows = found.table()
    picks = {int(row[header.index("score")]): row[header.index("best")] for row in rows}
    assert picks == {face: "yes" if face < 4 else "no" for face in range(1, 7)}
    assert "4.25" in found.run("--format", "csv").stderr
    assert "again" in str(found.result()["tactic"])


def test_a_condition_filters_the_answer_and_not_the_tactic():
    # A 1, 2 or 3 is rolled again, and stays low half the time.
    found = ask("odds reroll.rules --most score --when 'score < 4'").result()
    assert (found["chance"], found["outputs"]["score"]["mean"]) == ("1/4", "2")


def test_two_opposed_players():
    found = ask("fight piglet.rules --most ending=first --for ann --against bob")
    assert found.result()["best_play"]["best"] == "4/7"
    assert "Best play by ann against bob, for the greatest chance of first." in found.rows()
    assert "gives away" not in found.text().partition("chooses")[0]


def test_fighters_with_one_tactic_are_told_together():
    line = "fight armor-die --side hp=4 --side hp=4 --most ending=a --for a --against b"
    assert ask(line).text().count("To play it") == 1


def test_a_loss_is_a_decimal_in_csv():
    line = "fight shield.rules hp=2 --most rounds"
    # Blocking a 1 lasts 1 + 4/3 rounds, and taking it 1 + 2.
    assert "0.666666666667" in {row[-1] for row in ask(line).table()}
    assert "2/3" in {row[-1] for row in ask(f"{line} --exact").table()}


def test_a_sweep_has_both_figures():
    found = ask("odds reroll.rules --most score --by die=d2,d6 --exact").table()
    assert found[1:] == [["d2", "7/4", "3/2", "1/4"], ["d6", "17/4", "7/2", "3/4"]]


def test_a_grid_has_both_figures():
    found = ask("fight shield.rules --most rounds --by hp=1,2 --by has_shield --exact").table()
    # Any blow drops 1 hit point, and a shield stops one.
    assert found[1] == ["mean rounds, best play", "1", "1", "2"]
    best, usual = (Fraction(found[row][-1]) for row in (2, 4))
    # With 2, it is best to take a 1 and keep the shield. Without one it lasts 4/3 rounds.
    assert (best, usual) == ((3 + 2 * (1 + Fraction(4, 3))) / 3, 1 + Fraction(4, 3))


def test_a_ruleset_without_decisions_is_compared_as_it_is():
    found = ask("fight shield.rules blow.rules hp=1 --most rounds --exact").table()
    assert found[2] == ["blow.rules", "2", "2", "0"]


@pytest.mark.parametrize("more", ["", "--by hp=1,2", "--by hp=1..6", "--by hp=1,2 --by has_shield"])
def test_pictures(more):
    ask(f"fight shield.rules --most rounds {more} --plot best.svg").run()
    drawn = Path("best.svg").read_text("utf-8")
    assert "best play" in drawn
    assert "usual play" in drawn


def test_past_fractions_both_figures_have_a_bound():
    line = "fight shield.rules hp=150 --most rounds"
    exact = ask(line).result()["best_play"]
    found = ask(f"{line} --limit weight_digits=20").result()["best_play"]
    for play in ("best", "usual"):
        assert abs(Fraction(found[play]) - Fraction(exact[play])) <= found["error"] < 1e-6


def test_a_tactic_past_a_limit_keeps_the_figures(monkeypatch):
    def refuse(tactic):
        raise OverLimit(rulelang.Limits(), "work").at(None)

    monkeypatch.setattr(Tactic, "plans", property(refuse))
    found = ask("odds reroll.rules --most score")
    assert "gives away 0.75 in the mean score. The tactic is too large" in found.text()
    assert (found.result()["best_play"]["best"], found.result()["tactic"]) == ("17/4", None)


def test_best_play_is_never_simulated():
    line = "fight shield.rules hp=3000 --limit work=300000"
    assert "can't be simulated" in ask(f"{line} --most rounds").error()


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("fight shield.rules --most rounds --trials 100", 2, "never simulated"),
        ("fight shield.rules --most rounds --after 2", 2, "can't go with --after"),
        ("fight shield.rules --most rounds --least hp", 2, "not both"),
        ("fight shield.rules --for defender", 2, "no goal"),
        ("fight shield.rules --most hq", 1, "`hp`"),
        ("fight shield.rules --most ending=dead", 1, "`down`"),
        ("fight shield.rules --chosen block=yes", 1, "`blocks`"),
        ("fight piglet.rules --most ending=first", 1, "`ann`"),
        ("odds reroll.rules --most scor", 1, "`score`"),
        ("fight blow.rules --most rounds", 1, "decision"),
    ],
)
def test_mistakes(line, status, message):
    assert message in ask(line).error(status)
