"""What a column's cells become."""

from fractions import Fraction as F

import pytest
from imported import imported, refusal


def sheet(heading, cells):
    rows = [f'Item {n}\t"{cell.replace(chr(34), chr(34) * 2)}"' for n, cell in enumerate(cells)]
    return "\n".join([f"Name\t{heading}", *rows])


def fields(heading, *cells, **options):
    return imported(sheet(heading, cells), **options).columns()


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (("$90", "$1,200.50", "-"), [90, F(2401, 2), 0]),
        (
            ("½ lb.", "1½ lbs", "2-1/2 lb", "1 1/4 lb", "1/4 lb"),
            [F(n, 4) for n in (2, 6, 10, 5, 1)],
        ),
        (("1/8", "1/2", "3"), [F(1, 8), F(1, 2), 3]),
        (("1/3", "2"), [F(1, 3), 2]),
        (("+2", "−1", "–3", "0"), [2, -1, -3, 0]),
        (("5%", "12.5 %", "0"), [F(1, 20), F(1, 8), 0]),
        (("2 gp", "5 sp", "5 c.p.", "1 pp", "1 gp 5 sp"), [2, F(1, 2), F(1, 20), 10, F(3, 2)]),
        (("5 sp", "3 cp"), [5, F(3, 10)]),
        (("50m", "1km", "0"), [50, 1000, 0]),
        (("60’", "30 ft."), [60, 30]),
        (("Cr50", "Cr. 1,000", "MCr2"), [50, 1000, 2_000_000]),
        (("1 200 €", "1\u202f200,5 €", "0,25 €"), [1200, F(2401, 2), F(1, 4)]),
        (("1.200,50", "3"), [F(2401, 2), 3]),
        (("1'200", "1.5E+03", "75.0"), [1200, 1500, 75]),
        (("Str 13", "—", "Str 15"), [13, 0, 15]),
        (("3+", "5+", "N/A", "None"), [3, 5, 0, 0]),
        (("×2", "x3"), [2, 3]),
        (("05", "15", "00"), [5, 15, 0]),
        (("Slow, loud,", "None", "Slow", "Loud"), [["slow", "loud"], [], ["slow"], ["loud"]]),
        (("1D6", "2W6+1", "1d 8", "d%", "+1d4"), ["d6", "2d6 + 1", "d8", "d100", "d4"]),
        (("5+1d10", "1d4 – 1", "1d6+1d8", "3"), ["d10 + 5", "d4 - 1", "d6 + d8", "3"]),
        (("1-6", "2–12", "3-12", "2-7", "2-4"), ["d6", "2d6", "3d4", "d6 + 1", "d3 + 1"]),
        (("1", "1-2", "2-3"), [[1], [1, 2], [2, 3]]),
        (("19-20", "18-20", "20"), [[19, 20], [18, 19, 20], [20]]),
        (("1", "3, 4", ""), [[1], [3, 4], []]),
        (("Yes", "no", "TRUE", "x", ""), [True, False, True, True, False]),
        (("Noisy", "—", "Ｎｏｉｓｙ"), ["noisy", "none", "noisy"]),
        (("Two-handed", "Light", "light", ""), ["two_handed", "light", "light", "none"]),
        (("Common", "N/A", "Common", "Common"), ["common", "none", "common", "common"]),
        (("P/S", "S", "B, P"), [["p", "s"], ["s"], ["b", "p"]]),
        (("Ranged (Light)", "Ranged (Light)"), ["ranged_light", "ranged_light"]),
    ],
)
def test_a_column_becomes_one_field(cells, values):
    assert fields("Value", *cells) == {"value": values}


@pytest.mark.parametrize(
    ("cells", "parts"),
    [
        (("12C", "8P", "3C"), {"x": [12, 8, 3], "x_type": ["c", "p", "c"]}),
        (("3", "1/5R"), {"x": [3, 1], "x_2": [0, 5], "x_type": ["none", "r"]}),
        (("5/11", "1/2"), {"x": [5, 1], "x_2": [11, 2]}),
        (("1/2", "2/3"), {"x": [1, 2], "x_2": [2, 3]}),
        (("20/60 ft.", "80/320 ft."), {"x": [20, 80], "x_2": [60, 320]}),
        (("120' (40')", "90' (30')"), {"x": [120, 90], "x_2": [40, 30]}),
        (("11 (2d8+2)", "7 (2d6)"), {"x": [11, 7], "x_2": ["2d8 + 2", "2d6"]}),
        (("1d6+1/1d8+1", "1d4/1d6"), {"x": ["d6 + 1", "d4"], "x_2": ["d8 + 1", "d6"]}),
        (("2+1", "1-1", "4"), {"x": [2, 1, 4], "x_bonus": [1, -1, 0]}),
        (("1\n200", "2\n300"), {"x": [1, 2], "x_2": [200, 300]}),
        (("4*", "5 †", "6²", "7"), {"x": [4, 5, 6, 7], "x_note": ["4*", "5 †", "6²", ""]}),
        (("1d6 cut", "1d8 cut"), {"x": ["d6", "d8"], "x_type": ["cut", "cut"]}),
        (
            ("1d6 cut (held)", "2d4 stab"),
            {"x": ["d6", "2d4"], "x_type": ["cut", "stab"], "x_note": ["1d6 cut (held)", ""]},
        ),
        (("1d6+1+½db", "1d8"), {"x": ["d6 + 1", "d8"], "x_note": ["1d6+1+½db", ""]}),
        (("5zl (cheap)", "90zl"), {"x": [5, 90], "x_note": ["5zl (cheap)", ""]}),
        (("1 gp", "2-12 gp", "5 sp"), {"x": [1, 0, F(1, 2)], "x_note": ["", "2-12 gp", ""]}),
        (("1d6", "19-20", "1"), {"x": ["d6", "0", "1"], "x_note": ["", "19-20", ""]}),
        (
            ('Burst 3", Loud', "Burst(2)", "Loud"),
            {
                "x": [["burst", "loud"], ["burst"], ["loud"]],
                "x_note": ['Burst 3", Loud', "Burst(2)", ""],
            },
        ),
        (("2 lb", "1 kg", "3 ft"), {"x": [2, 1, 3], "x_unit": ["lb", "kg", "ft"]}),
        (("2 lb", "1 kg", "3"), {"x": [2, 1, 3], "x_unit": ["lb", "kg", ""]}),
        (
            ("12 (hide)", "11 + Dex", "9"),
            {"x": [12, 11, 9], "x_note": ["12 (hide)", "11 + Dex", ""]},
        ),
        (
            ("Light, thrown (20/60)", "Light", "Thrown (30/120)"),
            {
                "x": [["light", "thrown"], ["light"], ["thrown"]],
                "x_note": ["Light, thrown (20/60)", "", "Thrown (30/120)"],
            },
        ),
    ],
)
def test_a_column_becomes_a_field_for_each_part(cells, parts):
    assert fields("X", *cells) == parts


@pytest.mark.parametrize(
    "odd",
    [
        *("varies", "xx gp", "*", "*2", "<1", "007", "10k", "1:30", "1 or 2", "#DIV/0!"),
        *("2-Dec", "01-Jul", "5/11/2024", "2024-01-06", "1.5-2", "1.2.3", "12,34,5"),
        *(
            "100-5000",
            "w263",
            "1-4: burns",
            "d66",
            "1d0",
            "d4-d8",
            "1-5d6",
            "2d6*10",
            "Str+d6",
            "2x2cm frags",
        ),
        *(
            "2 x 1d6",
            "1d6 x 10",
            "1d6/2",
            "1d6+1/2db",
            "50%",
            "(4)",
            "5 million",
            "16/-",
            "2 × claw (1d4)",
        ),
    ],
)
def test_an_odd_cell_is_left_empty_and_kept_beside(odd):
    assert fields("X", "1", "2", odd) == {"x": [1, 2, 0], "x_note": ["", "", odd]}


@pytest.mark.parametrize(
    "cells", [("1", "varies"), ("3D", "2d+1"), ("4dF", "1"), ("90-700", "11-500")]
)
def test_a_column_with_too_few_plain_figures_is_text(cells):
    found = imported(sheet("X", cells))
    assert found.columns() == {"x": list(cells)} and "is text" in found.guesses


def test_the_odd_cell_is_named():
    assert "left empty for `Special`" in imported(sheet("X", ["1d6", "2", "Special"])).guesses
    assert "because of `varies`" in imported(sheet("X", ["1", "varies"])).guesses
    assert "makes dates of `1-6`" in imported(sheet("X", ["1", "06-Jan"])).guesses


def test_a_gap_can_mean_another_figure():
    assert '`--empty "Wits=10"`' in imported(sheet("Wits", ["14", "—"])).guesses
    assert fields("Wits", "14", "—", "", empty=["wits=10"]) == {"wits": [14, 10, 10]}
    assert refusal(sheet("Wits", ["14"]), empty=["luck=1"]).code == "no-such-column"


def test_the_rules_state_the_rate_and_never_mix_two_games_coins():
    assert '"Cost, in gp, at 1 gp = 10 sp"' in imported(sheet("Cost", ["2 gp", "5 sp"])).text
    found = fields("Cost", "2 gp", "5 cp", rates="gp=20,sp=1")
    assert found == {"cost": [2, 5], "cost_unit": ["gp", "cp"]}


def test_a_heading_can_say_that_figures_are_not_rolled_or_are_only_words():
    assert fields("Range", "1-4", "1-6") == {"range": [[1, 2, 3, 4], [1, 2, 3, 4, 5, 6]]}
    assert fields("Price", "1-4", "2-8")["price"][0] == [1, 2, 3, 4]
    assert fields("Ammo", "9mm", ".45 ACP") == {"ammo": ["9mm", ".45 ACP"]}
    assert fields("Notes", "2 hands", "") == {"notes": ["2 hands", ""]}


def test_the_heading_names_the_unit_and_rates_can_be_given():
    assert fields("Cost (sp)", "2 gp", "7") == {"cost": [20, 7]}
    assert fields("Hit (%)", "45") == {"hit": [45]}
    assert fields("Cost", "2 gp", "5 sp", rates="gp=200,sp=10") == {"cost": [2, F(1, 4)]}
    assert 'whole "Weight, in lb"' in imported(sheet("Weight", ["2 lb."])).text
    assert refusal(sheet("Cost", ["2 gp", "5 sp"]), rates="gp").code == "bad-argument"


def test_sizes_keep_their_order_whatever_the_rows():
    sizes = imported(sheet("Size", ["Large", "Small", "Large", "Tiny", "Small"]))
    assert sizes.value("large > small and small > tiny")


def test_a_column_can_be_kept_whole_and_a_part_renamed():
    assert fields("AC", "6 [13]", as_text=["ac"]) == {"ac": ["6 [13]"]}
    assert fields("A.C.", "6 [13]", rename={"ac_2": "ac"}) == {"ac_1": [6], "ac": [13]}
    assert "`AC`" in refusal(sheet("AC", ["6"]), as_text=["AV"]).hint
    assert refusal(sheet("AC", ["6"]), rename={"AV": "x"}).code == "no-such-column"


@pytest.mark.parametrize(
    ("table", "point", "comma"),
    [
        ("Name;A;B\nAxe;1,500;0,5", 1500, F(3, 2)),
        ("Name;A;B\nAxe;1,500;2", 1500, F(3, 2)),
        ("Name\tA\tB\nAxe\t1.500 gp\t2", F(3, 2), 1500),
    ],
)
def test_a_number_that_reads_both_ways_needs_the_decimal_mark(table, point, comma):
    found = refusal(table)
    assert (found.code, found.line) == ("unclear-number", 2)
    assert "1.5 or 1500" in found.message and "--decimal" in found.hint
    assert imported(table, decimal="point").columns()["a"] == [point]
    assert imported(table, decimal="comma").columns()["a"] == [comma]


def test_the_rest_of_the_sheet_settles_a_comma():
    assert fields("X", "1.125", "0.5") == {"x": [F(9, 8), F(1, 2)]}
    assert fields("Reach", "1", "1,2") == {"reach": ["1", "1,2"]}
    assert fields("X", "1,5", "2.5") == {"x": ["1,5", "2.5"]}


def test_rates_are_not_suggested_once_they_are_given():
    table = "Name,Cost\nAxe,2 gp\nBow,5 sp"
    assert "--rates" in imported(table).guesses
    assert "--rates" not in imported(table, rates="gp=20,sp=1").guesses


def test_a_heading_loses_what_no_name_can_have():
    found = imported("Name,\u2694\ufe0f Damage,Cost · gp\nAxe,d6,3\nBow,d8,4")
    assert list(found.columns()) == ["damage", "cost_gp"]
