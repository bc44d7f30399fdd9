"""`--of`, `--after` and `--when`, and what `name=value` can set besides inputs."""

from fractions import Fraction
from pathlib import Path

import pytest
from balance_rules import BLOW, GAMBLE
from commands import ask

PARTS = """
choice part: head, body
kind armor:
  soak = 0
armor:
  | name        | soak |
  | Mail, Elven | 1    |
  | Hide        | 2    |

procedure blow:
  input armor = hide
  track hp: whole per part = 3
  until hp[head] <= 0 "stunned"
  step strike: hp[head] -= 3 - armor.soak
"""
FILES = {"blow": BLOW, "gamble": GAMBLE, "parts": PARTS}
pytestmark = pytest.mark.usefixtures("files")
# Bare, with 2 hit points against a d4: a first 1 leaves 1, and any second blow ends it.
BARE = "fight blow.rules armor=bare"
LEFT = {-3: Fraction(1, 16), -2: Fraction(5, 16), -1: Fraction(5, 16), 0: Fraction(5, 16)}


def test_what_is_left_at_the_end():
    found = ask(f"{BARE} --of hp --exact")
    assert found.result()["final"]["hp"] == {
        "mean": "-9/8",
        "distribution": [[value, str(chance)] for value, chance in LEFT.items()],
    }
    assert {"hp at the end", "-3 1/16 1"} <= set(found.rows())
    assert found.table()[1] == ["hp", "-3", "1/16", "1"]


def test_after_some_rounds():
    found = ask(f"{BARE} --of hp --after 1 --exact")
    assert {"hp after 1 round", "(still going) 1/4", "1 1/4 1/4"} <= set(found.rows())
    assert "endless" not in found.text()
    assert (found.result()["after"], found.result()["final"]["hp"]["mean"]) == (1, "-1/2")
    compared = ask(f"{BARE} --after 1 --by hp=1,2").rows()
    assert {
        "Called off after 1 round.",
        "hp down still going bars: down",
        "2 75.00% 25.00%",
    } <= set(compared)


def test_no_round_is_given_past_the_last():
    rows = ask("fight gamble.rules --after 2 --rounds 5").rows()
    assert "(still going) 6.25%" in rows and rows[-1] == "2 18.75% 93.75%"
    assert ask("fight gamble.rules --after 3 --rounds 2").rows()[-1] == "3+ 6.25%"
    assert "Rounds until the end" not in ask("fight blow.rules hp=99 --after 2").rows()
    assert ask("fight gamble.rules --rounds 0").rows()[-1] == "mean 1.33, median 1"
    assert "called off before round 5" in ask("fight gamble.rules --after 2 --stat by=5").error()


def test_statistics_are_of_the_track_or_of_endings():
    found = ask("fight blow.rules --by armor=bare --of hp --stat zero --stat ending=down --exact")
    assert found.table() == [
        ["armor", "chance that hp is 0 at the end", "chance: down"],
        ["Bare", "5/16", "1"],
    ]


def test_only_when_something_holds():
    # Chain mail stops a 1 or a 2.
    found = ask("odds blow.rules --of taken --when hurt --exact")
    assert "Only when hurt, which has a chance of 1/2" in found.rows()
    assert (found.result()["chance"], found.result()["outputs"]["taken"]["mean"]) == ("1/2", "3/2")
    swept = ask("odds blow.rules --of taken --stat mean --when hurt --by armor --exact")
    assert swept.run("--format", "csv", status=1).stdout.splitlines()[1:] == [
        *("Bare,5/2,1", "Chain Mail,3/2,1/2", "Plate,failed,failed")
    ]


def test_a_fight_only_when_it_ends_one_way():
    found = ask("""fight gamble.rules --of state --when 'ending is "lost"'""").result()
    assert (found["chance"], found["final"]["state"]["mean"]) == ("2/3", "5/2")


@pytest.mark.parametrize(
    ("line", "read", "mean", "chance"),
    [
        ("odds blow.rules --of taken --when hurt", ("outputs", "taken"), 3 / 2, 1 / 2),
        (f"{BARE} --of hp --when 'hp < 0'", ("final", "hp"), -18 / 11, 11 / 16),
        (f"{BARE} --of hp --after 1 --when 'hp >= 0'", ("final", "hp"), 1 / 2, 1 / 2),
    ],
)
def test_a_simulation_agrees(line, read, mean, chance):
    asked = ask(f"{line} --trials 4000 --seed 1")
    found = asked.result()
    output = found[read[0]][read[1]]
    assert abs(Fraction(output["mean"]) - mean) < 2 * output["margin"] < 0.06
    assert Fraction(found["chance"]) == pytest.approx(chance, abs=0.03)
    assert "Simulation, not exact: 4,000 trials" in asked.text()


def test_too_few_trials_meet_the_condition():
    line = "odds blow.rules damage=d1000 --when 'taken == 5' --trials 10 --seed 1"
    assert "too few to estimate from" in ask(line).error()


def test_floats_show_only_digits_that_are_certain():
    line = f"{BARE} hp=300 --of hp"
    exact = dict(ask(line).result()["final"]["hp"]["distribution"])
    found = ask(f"{line} --limit weight_digits=20")
    result = found.result()
    assert 0 < result["error"] <= 1e-9
    for value, chance in result["final"]["hp"]["distribution"]:
        assert abs(Fraction(chance) - Fraction(exact[value])) <= result["error"]
    for _, value, chance, _ in found.table()[1:]:
        places = len(chance.partition(".")[2])
        assert Fraction(chance) == round(Fraction(exact[int(value)]), places)


def test_rolled_hit_points():
    # The mean of the fights at 1 and at 2 hit points.
    assert ask(f"{BARE} hp=d2").result()["mean"] == "9/8"
    assert ask(f"{BARE} --by hp=1,d2 --stat mean --exact").table()[1:] == [
        ["1", "1"],
        ["d2", "9/8"],
    ]
    assert "hp = d2" in ask("resolve blow.rules hp=d2").rows()


def test_an_entrys_field():
    assert ask("odds blow.rules chain_mail.soak=3").result()["outputs"]["taken"]["mean"] == "1/4"
    found = ask("odds blow.rules --of taken --stat mean --by chain_mail.soak=0,3 --show armor.soak")
    assert found.table()[1:] == [["0", "0", "2.5"], ["3", "3", "0.25"]]
    told = ask("resolve blow.rules chain_mail.soak=1 --rolled blow=4").data()
    assert told["outputs"]["taken"] == 3


def test_one_item_of_a_per():
    found = ask("fight parts.rules 'hp[head]=2' --of 'hp[head]' --of 'hp[body]'").result()
    assert found["mean"] == "2"
    assert [each["mean"] for each in found["final"].values()] == ["0", "3"]
    assert ask("fight parts.rules --by 'hp[head]=1,5' --stat mean").table()[2] == ["5", "5"]


def test_a_per_is_told():
    told = ask("fight parts.rules 'hp[head]=1' --tell").rows()
    assert "Round 1: hp[head] 1 -> 0" in told


def test_a_name_with_a_comma_can_be_tried():
    found = ask("fight parts.rules --by 'armor=Hide, Mail, Elven' --stat mean").table()
    assert found[1:] == [["Hide", "3"], ["Mail, Elven", "2"]]


def test_resolve_says_when_a_blow_ends_the_fight():
    assert "That ends the fight: down." in ask("resolve blow.rules --rolled blow=4").rows()
    assert ask("resolve blow.rules --rolled blow=4").data()["ending"] == "down"
    assert "ends the fight" not in ask("resolve blow.rules --rolled blow=3").text()


def test_a_plain_fight_is_told_a_round_to_a_line():
    told = ask("fight blow.rules --rolled blow=3 --tell").rows()
    assert told[3:7] == [
        *("Round 1 (rolls 3): hp 2 -> 1", "Round 2 (rolls 3): hp 1 -> 0"),
        *("", "After 2 rounds: down."),
    ]


@pytest.mark.parametrize("more", ["", "--by hp=1..5", "--by hp=1,2 --by bonus=0,1"])
def test_pictures(more):
    ask(f"{BARE} --of hp --after 2 {more} --plot left.svg").run()
    assert "hp after 2 rounds" in Path("left.svg").read_text("utf-8")
