import json
from fractions import Fraction

import pytest
from balance_rules import BLOW, GAMBLE

from rulelang.play.cards import CARDS
from rulelang.service import Service

SERVICE = Service(methods=CARDS)


def card(method, text=BLOW, **request):
    line = json.dumps({"method": f"{method}_card", "text": text, **request})
    return json.loads(SERVICE.answer(line.encode()))["result"]


def texts(rows):
    return [(row["label"], *(chance["text"] for chance in row["chances"])) for row in rows]


def test_a_baseline_shares_the_rows_even_where_only_one_side_has_the_value():
    found = card("odds", of=["taken"], baseline={"text": BLOW, "inputs": {"bonus": 2}})
    assert texts(found["bars"]["at least"]) == [
        ("≥ 0", "100%", "100%"),
        ("≥ 1", "50.0%", "100%"),
        ("≥ 2", "25.0%", "75.0%"),
        ("≥ 3", "0%", "50.0%"),
        ("≥ 4", "0%", "25.0%"),
    ]
    assert texts(found["bars"]["at most"])[2] == ("≤ 2", "100%", "50.0%")


def test_many_values_become_runs_that_cover_both_sides():
    inputs = {"armor": "bare", "damage": "d1000"}
    baseline = {"text": BLOW, "inputs": inputs | {"bonus": 1000}}
    rows = texts(card("odds", of=["taken"], inputs=inputs, baseline=baseline)["bars"]["exactly"])
    assert (len(rows), rows[1], rows[-2]) == (
        101,
        ("20 to 39", "2.0%", "0%"),
        ("1980 to 1999", "0%", "2.0%"),
    )


def test_only_what_is_certain_is_shown_as_certain():
    rows = texts(card("odds", of=["taken"], inputs={"damage": "500d6"})["bars"]["at least"])
    assert (rows[0][1], rows[1][1], rows[-1][1]) == ("100%", ">99.9%", "<0.1%")
    going = card("fight", inputs={"armor": "bare", "hp": 4, "damage": "d2"})["going"]
    assert [each["text"] for each in going] == ["100%", "100%", "75.0%", "12.5%", "0%", "0%"]


@pytest.mark.parametrize(
    ("baseline", "why"),
    [
        ({"text": BLOW.replace("taken", "lost")}, "no output or track called `taken`"),
        ({"text": "procedure p:\n  output taken = no\n  step s:\n    taken = yes"}, "There, "),
        ({"text": BLOW, "inputs": {"armor": "plate", "charge": True}}, "No charging"),
        ({"text": 3}, "`text` must be"),
    ],
)
def test_a_baseline_with_no_answer_leaves_the_rest(baseline, why):
    found = card("odds", of=["taken"], baseline=baseline)
    assert why in found["no_baseline"]
    assert [each["exact"] for each in found["headlines"][0]["figures"]] == ["3/4"]


@pytest.mark.parametrize("pace", [Fraction(1, 10), Fraction(1, 300), Fraction(1, 2000)])
def test_the_median_is_found_however_long_the_fight(pace):
    median = card("fight", GAMBLE, inputs={"pace": str(pace)})["median"]["size"]
    goes_on = 1 - pace * 3 / 4
    assert goes_on ** int(median) <= 0.5 < goes_on ** (int(median) - 1)


def test_a_fight_that_may_never_end_has_a_median_if_half_do():
    found = card("fight", GAMBLE, inputs={"trap": True})
    assert [found[key]["text"] for key in ("mean", "median")] == ["no end", "round 1"]
    assert dict(found["endings"])["(never ends)"]["text"] == "25.0%"
    assert card("fight", inputs={"armor": "plate"})["median"]["text"] == "never"


def test_a_grid_marks_each_cell_that_has_no_exact_figure():
    text = BLOW.replace("    hp -= taken", "    hp -= taken\n    hp += grade - 1 when hp > 0")
    found = card("grid", text=text, by={"grade": "0..2"}, figure="rounds", inputs={"armor": "bare"})
    failed, exact, rolled = found["cells"]
    assert (failed["figure"]["text"], exact["figure"]["text"]) == ("!", "1.25")
    assert "`grade` must" in failed["failed"]
    assert (found["simulation"], rolled["figure"]["text"]) == ("", "1.00")
    inputs = {"grade": 2, "damage": "d6"}
    found = card("grid", text=text, by={"hp": "9..10"}, figure="rounds", inputs=inputs)
    assert "Simulation, not exact" in found["simulation"]
    assert all(c["figure"]["text"][0] == "≈" and "±" in c["detail"] for c in found["cells"])
