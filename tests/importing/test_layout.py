"""Tables as people save them, and as pages show them."""

import csv
import io
import re
from fractions import Fraction as F
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from imported import imported, refusal

import rulelang
from rulelang.limits import Limits
from rulelang.names import printable

TABLES = Path(__file__).parent / "tables"
CLEAN = {"Épée": {"damage": "d8", "weight": F(3, 2)}, "Club": {"damage": "d4", "weight": 0}}


def test_a_page_of_arms():
    arms = imported((TABLES / "arms.md").read_bytes())
    assert list(arms.entries()) == ["Bow, thorn", "Gilt Maul +1", "Twin Rod (oak)"]
    assert arms.columns() == {
        "group": ["marsh_arms", "marsh_arms", "hill_arms"],
        "cost": [30, 1200, F(1, 2)],
        "damage": ["d8", "2d6", "d6"],
        "damage_type": ["piercing", "crushing", "crushing"],
        "damage_note": ["", "2d6 crushing*", ""],
        "weight": [F(1, 2), 12, 4],
        "crit": [[], [19, 20], []],
        "crit_times": [3, 2, 2],
        "traits": [["two_handed"], ["heavy", "two_handed"], []],
    }
    assert "# * Halved under water." in arms.text


def test_a_bestiary_with_decimal_commas():
    beasts = imported((TABLES / "beasts.csv").read_bytes())
    assert list(beasts.entries()) == ["Mud Imp", "Wight; Fen", "Moorhüter & Hound"]
    assert beasts.columns() == {
        "hd": [2, 4, 1],
        "hd_bonus": [1, 0, 0],
        "hd_note": ["", "4*", ""],
        "ac": [7, 6, 9],
        "ac_2": [12, 13, 10],
        "bite": ["d6", "2d6", "2d4"],
        "speed": [F(3, 2), 3, F(1, 2)],
    }
    assert "2-12 is 2d6" in beasts.guesses


def test_a_table_of_mishaps():
    mishaps = imported((TABLES / "mishaps.md").read_bytes(), lookup="mishap")
    assert mishaps.value("[mishap(n) for n in 1 to 4]") == [
        "Bent Nose: Roll 1d4. Lose that much charm, then rest.",
        *["Dazed: You sit down, blinking. Roll 1d6, and wait so long."] * 2,
        "Torn Boot: Walk slowly, or go barefoot.",
    ]


@pytest.mark.parametrize(
    "table",
    [
        "Name,Damage,Weight\nÉpée,1d8,1.5\nClub,1d4,",
        "\ufeffName;Damage;Weight\r\nE\u0301pée;1d8;1,5\r\nClub;1d4;\r\n;;\r\n",
        "Name\tDamage\tWeight\rÉpée \t1d8\t1,5\rClub\t1d4\r",
        'sep=,\n"Name", "Damage", "Weight"\n"Épée", "1d8", "1,5"\n"Club", "1d4", ""',
        "Name|Damage|Weight\nÉpée|1d8|1.5\nClub|1d4|-",
        ",Arms, 2nd printing,\n\n,Name,Damage,,Weight\n,Épée,1d8,,1.5\n,,,,\n,Club,1d4,,\n",
        "Name,Damage,Weight\nÉpée,1d8,1.5\nName,Damage,Weight\nClub,1d4,\n\nFrom the old book",
        "Name,Damage,Weight\nstring,string,float\nÉpée,1d8,1.5\n# cheap\nClub,1d4,",
        "Name,Damage,Weight,,Name,Damage,Weight\nÉpée,1d8,1.5,,Club,1d4,",
        "```csv\nName,Damage,Weight\n**Épée**,1d8,１．５\nClub,1d4,\nTotal,,1.5\n```",
        "Damage,Name,Weight\n1d8,Épée,1.5\n1d4,Club,",
        "Name | Damage | Weight\n--- | ---\n**Épée** | `1d8` | 1.5\n**Club** | 1d4",
        "|Name|Damage|Weight|\n|[Épée](a_(b).md)|1d8|1.5|\n|[[c|Club]]|1d4|",
        "| | | |\n|-|\n|**Name**|Damage|Weight|\n|&Eacute;pée|1d8|1.5|\n|Club|1d4|&nbsp;|",
        "> | Name | Damage | Weight |\n> |:-|:-:|-:|\n> | _Épée_ | 1d8 | 1.5 |\n> | Club | 1d4 | |",
        "Arms\n\nName  Damage  Weight\n----  ------  ------\nÉpée  1d8        1.5\nClub  1d4\n",
        "---- ------ ------\nName Damage Weight\n\nÉpée 1d8    1.5\n\nClub 1d4\n---- ---",
    ],
)
def test_each_way_of_saving_gives_the_same_entries(table):
    assert imported(table.encode()).entries() == CLEAN


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_named_and_never_guessed(encoding):
    data = "Name\tDamage\tWeight\nÉpée\t1d8\t1.5\nClub\t1d4\t".encode(encoding)
    found = refusal(data)
    assert found.code == "wrong-encoding" and "--encoding" in found.hint
    assert imported(data, encoding=encoding).entries() == CLEAN
    assert "no encoding called" in refusal(data, encoding="rot13").message


PAGE = """\
## Shields
| Name  | Cost |
|-------|------|
| Small | 10   |

## Helmets
| Name  | Cost | Sight |
|-------|------|-------|
| Small | 5    | -1    |
| Great | 15   | -2    |

## Time to dress
| Sort | Minutes |
|------|---------|
| Mail | 5       |
"""


def test_the_like_tables_of_a_page_are_groups():
    page = imported(PAGE)
    assert page.entries() == {
        "Small (Shields)": {"group": "shields", "cost": 10, "sight": 0},
        "Small (Helmets)": {"group": "helmets", "cost": 5, "sight": -1},
        "Great": {"group": "helmets", "cost": 15, "sight": -2},
    }
    assert "Table 3, `Time to dress`, has other columns" in page.guesses
    for wanted in ("3", "time to dress"):
        assert imported(PAGE, table=wanted).entries() == {"Mail": {"minutes": 5}}
    assert "`Helmets`" in refusal(PAGE, table="Boots").hint


@pytest.mark.parametrize(
    "table",
    [
        "Name,Cost,Load\nSwords,,\nSabre,5,1\nBows,,\nLongbow,9,2",
        "Swords,Cost,Load\nSabre,5,1\nBows,Cost,Load\nLongbow,9,2",
        "Swords\nName,Cost,Load\nSabre,5,1\n\nBows\nName,Cost,Load\nLongbow,9,2",
    ],
)
def test_groups_in_one_sheet(table):
    expected = {"group": ["swords", "bows"], "cost": [5, 9], "load": [1, 2]}
    assert imported(table).columns() == expected


def test_a_name_alone_is_an_entry_where_there_are_no_groups():
    found = imported("Name,Cost,Load\nSabre,5,1\nFist,,\nLongbow,9,2")
    assert found.columns() == {"cost": [5, 0, 9], "load": [1, 0, 2]}


def test_a_header_of_two_rows():
    found = imported("Name,Damage,,Cost\n,Small,Large,\nAxe,1d6,1d8,5")
    assert found.entries() == {"Axe": {"damage_small": "d6", "damage_large": "d8", "cost": 5}}


@pytest.mark.parametrize("second", [",Small,Large", "text,int,int"])
def test_only_what_stands_above_the_header_is_a_title(second):
    table = f"Name,Near,Far\n{second}\nAxe,1,2\nBow,3,4"
    assert "under a title" not in imported(table).guesses
    assert imported(table).text.startswith("kind")
    assert imported("Arms\n" + table).text.startswith("# Arms\n\nkind")


def test_headings_become_names_that_load():
    found = imported("Item,A.C.,hitPoints,To,1H,d20,#,Cost (gp),Cost (sp),\nAxe,1,2,3,4,5,6,7,8,9")
    assert list(found.columns()) == [
        *("ac", "hit_points", "column_to", "column_1h", "column_d20", "number"),
        *("cost", "cost_sp", "column_10"),
    ]


def test_a_table_with_no_header_needs_one_given():
    table = "Axe;1d6;5\nClub;1d4;1"
    found = refusal(table)
    assert (found.code, found.line) == ("no-header", 1) and "--header" in found.hint
    assert imported(table, header="name,damage,cost").columns()["cost"] == [5, 1]
    assert imported("Level,1,2\nMage,4,6", header="1").columns() == {
        "column_1": [4],
        "column_2": [6],
    }


def test_two_rows_of_one_name_need_an_option():
    table = "Name,Mode,Damage\nGun,Frag,1\nGun,Krak,2\n,Smoke,0"
    found = refusal(table)
    assert (found.code, found.line) == ("repeated-name", 3) and "line 2" in found.message
    assert "--number-repeats" in found.hint
    assert list(imported(table, number_repeats=True).entries()) == ["Gun", "Gun (2)", "Gun (3)"]
    assert list(imported(table, names=["Name", "Mode"]).entries())[:2] == ["Gun Frag", "Gun Krak"]


def test_a_category_tells_rows_of_one_name_apart():
    rows = [f"{side},{name},{n}" for side in ("Red", "Blue") for n, name in enumerate("ABC")]
    table = "\n".join(["Army,Name,Cost", *rows, "Red,D,7", "Blue,E,8"])
    costs = {name: entry["cost"] for name, entry in imported(table).entries().items()}
    assert (costs["B (Red)"], costs["C (Blue)"], costs["D"], len(costs)) == (1, 2, 7, 8)


def test_a_row_that_is_there_twice_counts_once_unless_repeats_are_numbered():
    table = "Name,Cost\nAxe,5\nBow,9\nAxe,5"
    assert list(imported(table).entries()) == ["Axe", "Bow"] and "Line 4" in imported(table).guesses
    assert list(imported(table, number_repeats=True).entries()) == ["Axe", "Bow", "Axe (2)"]


def test_a_line_in_capitals_is_a_title_and_footnote_marks_are_kept():
    page = (
        "CLUBS\n\n|Name|Cost|\n|-|-|\n|Maul*|1<sup>a</sup>|\n\nBOWS\n\n|Name|Cost|\n|-|-|\n|Yew|2|"
    )
    assert imported(page).entries() == {
        "Maul": {"group": "clubs", "cost": 1, "cost_note": "1[^a]", "full_name": "Maul*"},
        "Yew": {"group": "bows", "cost": 2, "cost_note": "", "full_name": ""},
    }


def test_a_few_long_cells_do_not_pad_a_long_table():
    rows = [f"Item {n},{'remark ' * 12 * (n % 100 == 0)}{n}?" for n in range(1100)]
    assert len(imported("\n".join(["Name,Notes", *rows])).text) < 1100 * 30


def test_one_message_names_all_the_limits_that_a_large_table_needs():
    table = "Name,Damage\n" + "".join(f"Item {n},2d6+{n}\n" for n in range(100))
    tight = {"tokens": 500, "expansion": 200, "file_size": 2000, "run_work": 100}
    raised = re.findall(r"--limit (\w+)=(\d+)", refusal(table, limits=Limits(**tight)).hint)
    limits = Limits(**tight | {name: int(size) for name, size in raised})
    assert len(imported(table, limits=limits).entries()) == 100


def test_names_are_kept_or_else_kept_beside():
    names = ["Chain +1", "Chain -1", '"Lucky" Axe', 'Pike, 12" #2', "44"]
    table = "Name\tCost\n" + "".join(f"{name}\t1\n" for name in names)
    found = imported(table)
    assert list(found.entries())[:3] == names[:3]
    assert found.columns()["full_name"] == ["", "", "", *names[3:]]


def test_cells_that_may_have_slipped_are_never_taken_quietly():
    start = "Name,Cost,Load\nAxe,5,1\nBow,9,2\nCap,1,1\n"
    assert (refusal(f"{start}Rope, silk,3,1").code, refusal(f"{start}a,b,c,d").line) == (
        "ragged-row",
        5,
    )
    assert "See line 5" in imported(f"{start}Rope,3").guesses
    assert refusal(f'{start}"Rope,3,1\nSack,"1",1').code == "open-quote"


def test_stars_between_figures_are_not_emphasis():
    page = "| Name | Loot |\n|-|-|\n| Orc | 2d6*10 or 3d6*10 \\| <gems> |"
    assert imported(page).columns() == {"loot": ["2d6*10 or 3d6*10 | <gems>"]}


def test_an_edited_cell_changes_one_line():
    table = "Name,Cost,Type\nAxe,5 gp,cut\nBow,9 gp,stab\nSaw,2 sp,cut\nAwl,1 sp,stab"
    before, after = (imported(t).text.splitlines() for t in (table, table.replace("9 g", "7 s")))
    assert [new.split()[1] for old, new in zip(before, after, strict=True) if old != new] == ["Bow"]


@pytest.mark.parametrize(
    ("table", "limit"),
    [
        (b"Name,Cost\n" + b"a,1\n" * 1_000_001, "file_size"),
        (b"Name,Cost\n" + b"a,1\n" * 60_000, "tokens"),
        ("Name" + "," * 2000 + "Cost\n" + "a,1\n" * 2000, "file_size"),
    ],
    ids=["bytes", "cells", "empty cells"],
)
def test_an_oversized_table_is_refused(table, limit):
    with pytest.raises(rulelang.LimitError) as error:
        imported(table, limits=Limits())
    assert error.value.limit == limit


AWKWARD = st.lists(
    st.sampled_from([*'|"“”\\#,;[]()=*`\n\x1b\u202e -', "if", "yes", "x", "Axe", "1", "d6", "é"]),
    max_size=6,
).map("".join)


def as_csv(rows):
    file = io.StringIO()
    csv.writer(file).writerows(rows)
    return file.getvalue()


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(AWKWARD, min_size=1, max_size=4))
def test_text_stays_text(cells):
    cells = [f"<{cell.replace(chr(10), '')}>" for cell in cells]
    found = imported(
        as_csv([("Name", "X"), *((f"N{n}", c) for n, c in enumerate(cells))]), separator="comma"
    )
    assert found.columns() == {"x": [printable(" ".join(cell.split())) for cell in cells]}


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.tuples(AWKWARD, AWKWARD, AWKWARD), min_size=2, max_size=4), st.booleans())
def test_any_sheet_loads_or_is_refused_for_a_reason_of_its_own(rows, is_lookup):
    options = {"lookup": "t"} if is_lookup else {"number_repeats": True}
    try:
        found = imported(as_csv(rows), header="1", separator="comma", **options)
    except rulelang.RuleError as error:
        keys = {"key-twice", "keys-overlap", "gap-in-keys", "bad-key", "backward-range"}
        assert error.diagnostics[0].code in {
            "no-table",
            "no-header",
            "no-name",
            "several-tables",
            *keys,
        }
    else:
        assert not {"\x1b", "\u202e"} & set(found.text + found.guesses)


@pytest.mark.parametrize("unseen", ["\x1b[1;32m", "\u200b", "\ufeff\ufeff", "\xa0"])
def test_what_has_no_width_hides_no_bar(unseen):
    found = imported(f"{unseen}| Name | Cost |{unseen}\n|---|---|\n| Axe | 3 |\n| Bow | 4 |")
    assert found.entries() == {"Axe": {"cost": 3}, "Bow": {"cost": 4}}


def test_a_colour_code_hides_no_quote():
    found = imported('Name,Cost\n\x1b[1m"Axe, great",3\x1b[0m\nBow,4')
    assert found.entries() == {"Axe, great": {"cost": 3}, "Bow": {"cost": 4}}
