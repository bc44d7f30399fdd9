from fractions import Fraction
from pathlib import Path

import pytest
from balance_rules import BLOW, GAMBLE, HOSTILE
from commands import ask

import rulelang

TOUR = Path(__file__).parents[1] / "examples" / "dented-armor.rules"
#: So slow that its median is past the limits, in fractions and in floats.
SLOW = "gamble.rules pace=1/1000000 --limit weight_digits=1000 --limit work=100000"
FILES = {"blow": BLOW, "gamble": GAMBLE, "hostile": HOSTILE, "tour": TOUR.read_text("utf-8")}
pytestmark = pytest.mark.usefixtures("files")


def fight(line, status=0):
    return ask(f"fight {line}").run(status=status)


def rows(line):
    return ask(f"fight {line}").rows()


def table(line):
    return ask(f"fight {line}").table()


def results(line):
    return ask(f"fight {line}").data()["results"]


def test_a_fight_is_listed_until_nearly_all_are_over():
    # Each round ends it three times in four.
    assert rows("gamble.rules --exact")[2:] == [
        *("How it ends", "ending chance", "won 1/3", "lost 2/3", ""),
        *("Rounds until the end", "mean 4/3, median 1", "round ends over by then bars: ends"),
        *("1 3/4 3/4", "2 3/16 15/16", "3 3/64 63/64", "4 3/256 255/256", "5+ 1/256"),
    ]
    assert "3+ 6.25%" in rows("gamble.rules --rounds 2")
    assert table("gamble.rules --rounds 2")[1:] == [
        ["1", "0.75", "0.75"],
        ["2", "0.1875", "0.9375"],
    ]


def test_a_long_fight_is_listed_in_runs_that_add_up():
    text = fight("blow.rules armor=bare hp=400 --exact --format markdown").stdout
    body = [row.replace("|", "").split() for row in text.splitlines()]
    body = [row for row in body if row and row[0].isdigit()]
    assert 4 < len(body) <= 12
    assert body[0][0] == "100"
    assert sum(Fraction(row[-2]) for row in body) == Fraction(body[-1][-1]) > Fraction(9, 10)
    (rest,) = (row.split("|")[2] for row in text.splitlines() if "+ " in row)
    assert Fraction(rest) + Fraction(body[-1][-1]) == 1


@pytest.mark.parametrize("rules", rulelang.bundled())
def test_a_fight_fits_a_screen(rules):
    assert len(rows(rules)) <= 24 < len(rows(f"{rules} --all"))


def test_a_long_fraction_stays_in_one_piece():
    line = "blow.rules armor=bare hp=400 --rounds 1"
    assert f"mean {results(line)[0]['mean']}\n" in fight(f"{line} --exact").stdout


def test_json():
    (found,) = results("gamble.rules --rounds 2")
    assert (found["mean"], found["median"], found["unfinished"]) == ("4/3", 1, "1/16")
    assert found["ends_on"] == [[1, "3/4"], [2, "3/16"]]
    assert found["endings"] == {"won": "1/3", "lost": "2/3"}
    (found,) = results("tour.rules")
    assert (found["mean"], found["rounds"]) == ("1290889500865/185570694144", 50)


def test_a_fight_that_may_never_end():
    text = rows("gamble.rules trap=yes")
    assert {"mean endless, median 1", "(never ends) 25.00%", "2+ 25.00%"} <= set(text)
    (found,) = results("gamble.rules trap=yes")
    assert (found["mean"], found["never"]) == (None, "1/4")


def test_a_fight_that_never_ends_and_one_that_never_starts():
    assert "The fight never ends." in rows("blow.rules armor=plate")
    assert "The fight is over before it starts: it lasts 0 rounds." in rows("gamble.rules state=1")
    (found,) = results("gamble.rules state=1")
    assert (found["mean"], found["median"], found["ends_on"]) == ("0", 0, [[0, "1"]])
    assert table("gamble.rules state=1 --stat by=0 --stat at-least=1")[1] == ["1", "0"]


def test_a_fight_that_never_ends_says_so_once_and_beside_a_table_too():
    assert rows("blow.rules armor=plate") == [
        "Blow: blow",
        "armor = Plate",
        "The fight never ends.",
    ]
    assert fight("blow.rules armor=plate --format csv").stderr == "The fight never ends.\n"


def test_rounds_that_grow_steadily_rarer_are_listed_in_even_runs():
    # It ends on 3 rounds in 16, so the first is the likeliest, and mustn't look less so.
    text = rows("gamble.rules pace=1/4")
    first = text[text.index("round ends over by then bars: ends") + 1]
    assert first.startswith(f"1 to 5 {1 - (13 / 16) ** 5:.2%}")


@pytest.mark.parametrize(
    ("stat", "figure"),
    [
        *[("mean", "4/3"), ("median", "1"), ("p95", "3"), ("p100", "unbounded"), ("never", "0")],
        *[("by=2", "15/16"), ("at-least=2", "1/4"), ("is=2", "3/16"), ("ending=Won", "1/3")],
        ("is=60", f"3/{4**60}"),
    ],
)
def test_statistics(stat, figure):
    assert table(f"gamble.rules --stat {stat} --exact")[1] == [figure]


def test_statistics_keep_their_names_in_json():
    (found,) = results("gamble.rules --stat ending=won --stat mean")
    assert found["stats"] == [{"stat": "won", "value": "1/3"}, {"stat": "mean", "value": "4/3"}]


def test_one_axis_shows_every_ending():
    assert rows("gamble.rules --by trap --rounds 2 --exact")[3:6] == [
        "trap mean median over by round 2 won lost never ends bars: mean",
        "no 4/3 1 15/16 1/3 2/3 0",
        "yes endless 1 3/4 1/4 1/2 1/4",
    ]
    assert table("gamble.rules blow.rules --stat ending=down")[1:] == [
        ["gamble.rules", "n/a"],
        ["blow.rules", "1"],
    ]


def test_a_grid_of_means_follows_no_rounds(monkeypatch):
    for lazy in ("up_to", "percentile", "ends_on", "unfinished"):
        monkeypatch.delattr(rulelang.Fight, lazy)
    # Bare: one round, and a second after a 1. In mail: 2 rounds for a point, or for both at once.
    assert table("blow.rules --by hp=1,2 --by armor --exact")[1:] == [
        ["1", "1", "2", "endless"],
        ["2", "5/4", "3", "endless"],
    ]


def test_the_five_systems_make_one_grid_and_one_chart():
    armors = ["unarmored", "leather", "chain_mail", "plate_mail"]
    line = f"{' '.join(rulelang.bundled())} --by armor={','.join(armors)} weapon=mace"
    grid = [row.split() for row in rows(f"{line} --plot five.png")[5:]]
    assert [row[0] for row in grid] == list(rulelang.bundled())
    for name, *figures in grid:
        attack = rulelang.load(name).default
        means = [float(attack.fight({"armor": armor, "weapon": "mace"}).mean) for armor in armors]
        assert list(map(float, figures)) == pytest.approx(means, abs=0.005)
    assert Path("five.png").read_bytes().startswith(b"\x89PNG")


def test_a_median_past_a_limit_keeps_the_mean():
    result = fight(SLOW)
    assert "mean 1333333.33, median ?" in result.stdout
    assert result.stderr.startswith("warning:")
    assert "`work` limit" in " ".join(result.stderr.split())
    (found,) = results(SLOW)
    assert (found["mean"], found["median"], len(found["ends_on"])) == ("4000000/3", None, 50)
    assert "`work`" in found["incomplete"]


def test_a_dear_median_does_not_starve_later_means():
    found = table("gamble.rules --by pace=1/1000000,1/2 --limit work=50000 --exact")
    assert [row[1] for row in found[1:]] == ["4000000/3", "8/3"]
    assert found[1][2] == "?"


@pytest.mark.parametrize("asked", ["--stat median --stat mean", "--rounds 5000"])
def test_a_figure_asked_for_by_name_fails_past_a_limit(asked):
    result = fight(f"{SLOW} {asked}", status=1)
    assert "1333333.33" in result.stdout
    assert result.stderr.startswith("error:")


def test_a_simulation():
    (found,) = results("gamble.rules --trials 2000 --seed 3")
    assert found["simulation"] == {"trials": 2000, "seed": 3}
    assert abs(Fraction(found["mean"]) - Fraction(4, 3)) < 2 * found["margin"] < 0.07
    text = " ".join(rows("gamble.rules trap=yes --trials 40 --seed 3"))
    assert "mean unfinished" in text
    assert "still going after 1,000 rounds" in text


def test_labels_stay_text():
    assert "\x1b" not in fight("hostile.rules").stdout
    assert "`@down` \\| \\$" in fight("hostile.rules --format markdown").stdout


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("armor-value -p spell", 1, "has no `until`"),
        ("gamble.rules --stat ending=drawn", 1, "The endings are `won` and `lost`"),
        ("gamble.rules --stat spread", 2, "no statistic"),
        ("gamble.rules --stat by=1.5", 2, "number of rounds"),
        ("gamble.rules --rounds -1", 2, "--rounds"),
    ],
)
def test_mistakes(line, status, message):
    assert message in fight(line, status).stderr


def test_a_grid_says_how_to_ask_who_wins():
    grid = "gamble.rules --by pace=1,1/2 --by state=0,4"
    assert "For the chance of `won` or `lost`, add --stat ending=LABEL." in rows(grid)
    assert "add --stat" not in fight(f"{grid} --stat ending=won").stdout


def test_long_endings_that_differ_in_the_middle_are_both_readable(tmp_path):
    label = "after a long struggle on the bridge the {} falls into the river and is swept away"
    text = GAMBLE.replace("won", label.format("ogre")).replace("lost", label.format("knight"))
    (tmp_path / "bridge.rules").write_text(text)
    lines = fight("bridge.rules").stdout.splitlines()
    assert [sum(word in line for line in lines) for word in ("ogre", "knight", "away")] == [1, 1, 2]


def test_a_told_fight_keeps_the_authors_words_whole():
    Path("words.rules").write_text(
        'procedure p:\n  track HP = 1\n  output Place = ""\n  until HP == 0 "down"\n'
        '  step s:\n    Place = roll(die(["hit on head", "hit on head"]))\n    HP -= 1'
    )
    told = rows("words.rules --tell")
    assert {'Round 1 (rolls "hit on head"): HP 1 -> 0', "- HP 0"} <= set(told)


@pytest.mark.parametrize("line", ["luck = roll(d6)", "player chooses luck from 1 to 2 usually 1"])
@pytest.mark.parametrize(("times", "is_cut"), [(8, False), (9, True)])
def test_a_told_round_shows_where_its_rolls_or_choices_are_cut_short(line, times, is_cut):
    Path("long.rules").write_text(
        "procedure p:\n  track hp = 1\n  output luck = 0\n  until hp == 0\n"
        f"  step s:\n    repeat {times} times:\n      {line}\n    hp -= 1"
    )
    assert ("; ...)" in " ".join(rows("long.rules --tell"))) == is_cut
