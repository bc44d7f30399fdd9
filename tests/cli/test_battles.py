"""Battles, from the command line."""

from fractions import Fraction
from pathlib import Path

import pytest
from commands import ask

import rulelang

#: Any hit drops a fighter who has 1 hit point.
BRAWL = """
ruleset "Brawl"

procedure punch:
  attacker input skill: number = 1/2
  defender input guard = 0
  track hp: whole = 1
  output hit = no
  until hp <= 0 "down"
  step swing:
    hit = chance(skill)
    hp -= max(0, 1 - guard) when hit

kind fighter for punch

fighter:
  | name   | skill |
  | Aldric | 1/2   |
  | Brenna | 1/2   |
  | Ogre   | 1/4   |

battle duel:
  side hero: aldric
  side brute: ogre

battle ambush:
  side heroes: aldric, brenna
  side brute: ogre
"""
FILES = {"brawl": BRAWL, "house": 'extends "./brawl.rules"\n'}
pytestmark = pytest.mark.usefixtures("files")


def test_a_full_bar_is_a_certainty():
    # The hero wins 4 times in 5, and the longest bar is 40 wide.
    lines = ask("fight brawl.rules").run().stdout.splitlines()
    assert [line.count("█") for line in lines if "█" in line][:2] == [32, 8]


def first_wins(one, other):
    """With these chances to hit, and one blow enough."""
    return one / (1 - (1 - one) * (1 - other))


def test_a_files_own_first_battle_is_run_and_the_answer_comes_first():
    # A round ends it 5 times in 8.
    assert ask("fight brawl.rules --exact").rows()[:12] == [
        *("Brawl: duel", "hero: Aldric", "brute: Ogre", "Order: hero first, in every round."),
        *("", "Who wins", "side chance", "hero 4/5", "brute 1/5"),
        *("", "Rounds until the end", "mean 8/5, median 1"),
    ]
    assert ask("fight brawl.rules -p punch").result()["endings"] == {"down": "1"}
    assert ask("fight house.rules").result()["procedure"] == "punch"


def test_described_sides_say_that_the_rest_is_default():
    line = "What isn't set has its default, such as hp = 1."
    assert line in ask("fight brawl.rules --side guard=1 --side skill=1/3").rows()
    assert line not in ask("fight brawl.rules --side aldric --side ogre").rows()


def test_an_ending_needs_no_quotes_and_is_then_certain():
    found = ask(
        "fight brawl.rules --side 'hp=12' --side '3 hp=6' --order random --when 'ending is a'"
    )
    assert {"A 100%", "B 0%"} <= set(found.rows())
    assert ask("fight brawl.rules --when 'ending is hero'").result()["chance"] == "4/5"


def test_a_condition_on_rounds_says_what_to_ask_instead():
    assert "--stat at-least=3" in ask("fight brawl.rules --when 'rounds > 2'").error()


def test_a_battle_too_large_for_fractions_says_to_do_without():
    line = "fight brawl.rules --side hp=40 --side '3 hp=9' --limit work=100000"
    assert "Leave out `--exact`" in ask(f"{line} --exact").error()


def test_who_is_left():
    # With both up, they win a round 3 times in 4, and lose Aldric once in 16.
    both = Fraction(3, 4) / (Fraction(3, 4) + Fraction(1, 16))
    one = (1 - both) * first_wins(Fraction(1, 2), Fraction(1, 4))
    found = ask("fight brawl.rules -p ambush --exact")
    assert {f"Aldric {both}", f"Brenna {both + one}"} <= set(found.rows())
    assert f"Ogre {1 - both - one}" in found.rows()
    assert found.result()["final"]["aldric.standing"]["mean"] == str(both)
    twins = ask("fight brawl.rules --side '2 aldric' --side ogre --exact")
    lone = ask("fight brawl.rules --side '2 aldric' --side skill=1/4 --exact").rows()
    assert [row for row in lone if " B " in f" {row}"] == [f"B {1 - both - one}"] * 2
    assert {f"2 of 2 A {both}", f"1 of 2 A {one}"} <= set(twins.rows())


@pytest.mark.parametrize(
    ("order", "endings"),
    [
        ("written", {"hero": "4/5", "brute": "1/5", "draw": "0"}),
        ("random", {"hero": "7/10", "brute": "3/10", "draw": "0"}),
        ("together", {"hero": "3/5", "brute": "1/5", "draw": "1/5"}),
    ],
)
def test_each_order(order, endings):
    found = ask(f"fight brawl.rules --order {order}")
    assert (found.result()["endings"], found.result()["battle"]["order"]) == (endings, order)
    assert ("draw" in found.text()) == (order == "together")


@pytest.mark.parametrize(
    "line",
    [
        *(f"fight brawl.rules --format {form}" for form in ("text", "markdown", "csv")),
        *("fight brawl.rules --tell", "fight brawl.rules --by aldric.hp=1,2 --by ogre.hp=1,2"),
        *("odds brawl.rules -p duel", "resolve brawl.rules -p duel"),
    ],
)
def test_every_answer_states_the_order(line):
    assert "Order: hero first" in ask(line).run().output


@pytest.mark.parametrize("more", ["", "--trials 3 --seed 1"])
def test_a_party_that_can_never_win_or_lose(more):
    said = ask(f"fight brawl.rules -p ambush heroes.guard=1 ogre.guard=1 {more}").text()
    assert ("No rolled fight ended." if more else "The fight never ends.") in said


def test_sides_by_name_or_by_value():
    assert ask("fight brawl.rules --side ogre --side aldric").result()["endings"]["a"] == "2/5"
    found = ask("fight brawl.rules --side skill=1/3 --side 'skill=1/2 hp=1'").result()
    assert found["endings"]["a"] == str(first_wins(Fraction(1, 3), Fraction(1, 2)))


def test_a_grid_has_chances_to_win():
    skills = [Fraction(1, 4), Fraction(1, 2)]
    line = "fight brawl.rules --side ogre --side ogre --by a.skill=1/4,1/2 --by b.skill=1/4,1/2"
    found = ask(f"{line} --exact")
    assert [row[1:] for row in found.table()[1:]] == [
        [str(first_wins(a, b)) for b in skills] for a in skills
    ]
    assert "Chance to win for A, by a.skill (down) and b.skill (across)" in found.rows()


def test_the_five_systems_give_five_chances_to_win():
    sides = '--side "armor=plate_mail weapon=mace" --side "armor=leather weapon=two_handed_sword"'
    lines = ask(f"fight {' '.join(rulelang.bundled())} {sides}").rows()
    header, *rows = (line.split() for line in lines[lines.index("Who wins") + 1 :])
    assert header[:3] == ["ruleset", "A", "B"]
    assert [row[0] for row in rows] == list(rulelang.bundled())
    for name, wins, *_ in rows:
        # Neither blow changes the other, so `a` wins if it needs no more rounds than `b` does.
        attack = rulelang.load(name).default
        own, other = (
            attack.fight({"weapon": weapon, "armor": armor}, 600, exact=False).ends_on
            for weapon, armor in (("mace", "leather"), ("two_handed_sword", "plate_mail"))
        )
        expected = sum(c * (1 - sum(o for m, o in other.items() if m < n)) for n, c in own.items())
        assert float(wins.rstrip("%")) == pytest.approx(100 * expected, abs=0.005)


def test_each_format_has_its_own_arithmetic():
    line = "fight brawl.rules -p ambush heroes.hp=4 ogre.hp=12"
    exact = Fraction(ask(line).result()["endings"]["heroes"])
    floats = ask(f"{line} --limit weight_digits=20")
    found = floats.result()
    assert 0 < abs(Fraction(found["endings"]["heroes"]) - exact) <= found["error"] <= 1e-9
    assert f"heroes {float(exact):.2%}" in floats.rows()
    assert float(floats.table()[1][1]) == pytest.approx(exact, abs=1e-8)
    assert "`weight_digits`" in ask(f"{line} --limit weight_digits=20 --exact").error()
    too_large = "fight brawl.rules -p ambush heroes.hp=9 ogre.hp=20 --limit states=300"
    assert "Simulation, not exact" in ask(too_large).text()
    assert "Who is left" in ask(too_large).rows()
    for form in ("csv", "json"):
        assert "`states`" in ask(f"{too_large} --format {form}").error()


def test_a_story_has_blows_and_no_plumbing():
    told = ask(
        "fight brawl.rules -p ambush aldric.skill=0 brenna.skill=1 ogre.hp=2 ogre.skill=1 --tell"
    )
    text = told.text()
    assert text.index("Round 1") < text.index("Aldric is down") < text.index("Round 2")
    assert text.count("strikes") == 4
    assert "After 2 rounds: a win for heroes. - Brenna is left with hp 1" in text
    assert "standing" not in text and "down: down" not in text
    data = told.data()
    assert (len(data["rounds"]), data["ending"]) == (2, "heroes")


def test_a_story_is_seeded():
    told = [ask(f"fight brawl.rules aldric.hp=3d6 --tell --seed {n}").text() for n in (1, 1, 2)]
    assert told[0] == told[1] != told[2].replace("--seed 2", "--seed 1")
    assert "At the start - Aldric: hp " in told[0]


def test_a_story_names_only_the_parts_that_change(tmp_path):
    rules = tmp_path / "limbs.rules"
    rules.write_text(
        "choice part: head, legs\nprocedure attack:\n  track hp: whole per part = 3\n"
        "  until hp[legs] <= 0\n  step s:\n    hp[legs] -= 3\n"
    )
    assert "Round 1: hp[legs] 3 -> 0" in ask(f"fight {rules} --tell").rows()


def test_an_endless_story_is_bounded():
    line = "fight brawl.rules aldric.guard=1 ogre.guard=1 --tell"
    assert "After 100 rounds: still going." in ask(line).rows()
    assert "After 3 rounds: still going." in ask(f"{line} --rounds 3").rows()
    assert "`work`" in ask(f"{line} --rounds 1000000000 --limit work=500000").error()


@pytest.mark.parametrize("more", ["", "--by ogre.hp=1..5", "--by ogre.hp=1,2 --by aldric.hp=1,2"])
def test_pictures(more):
    ask(f"fight brawl.rules {more} --plot battle.svg").run()
    drawn = Path("battle.svg").read_text("utf-8")
    assert "Order: hero first" in drawn
    assert ("Chance to win for hero" if more else "Who wins") in drawn


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("--side aldric", 2, "two sides"),
        ("--side aldrik --side ogre", 1, "Did you mean `aldric`?"),
        ("aldric.hq=3", 1, "`guard` and `hp`"),
        ("--tell --after 0", 2, "takes no --after"),
        ("--tell --format csv", 2, "text, markdown or json"),
        ("house.rules --tell", 2, "one ruleset"),
    ],
)
def test_mistakes(line, status, message):
    assert message in ask(f"fight brawl.rules {line}").error(status)
