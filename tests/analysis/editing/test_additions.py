"""An import that is folded into a file means what it would as a house rule over that file."""

import pytest

import rulelang
from rulelang import Limits
from rulelang.analysis.editing import additions
from rulelang.analysis.editing.additions import with_addition
from rulelang.diagnostics import Source
from rulelang.importing.importer import import_table
from rulelang.importing.job import Options
from rulelang.report.document.markdown import as_markdown
from rulelang.report.handout.tables import kind_section
from rulelang.report.handout.wording import Wording
from rulelang.syntax.style.formatter import format_source

GEAR = """\
choice metal "What it is made of": iron, bronze

kind armor:
  soak: whole  # per hit
  metal: metal = iron

armor:
  | name    | soak | metal  |
  | Leather | 1    |        |  # boiled
  # The heavy ones
  | Plate   | 6    | bronze |

procedure attack:
  input armor = leather
  track hp = 5

  step hurt:
    hp -= armor.soak

kind fighter for attack
"""
HOUSE = 'extends "armor-value"\n\nchange armor:\n  | name | ac |\n  | Hide | 5  |\n'
ONE_LINE = "kind armor: soak = 0  # per hit\n"
MARKDOWN = "kind armor:\n  soak = 0\n\narmor:\n  | name | soak |\n  |------|-----:|\n"


def folded(text, table, kind):
    rules = rulelang.loads(text, name="own.rules")
    addition = import_table("t.csv", table, Options(kind=kind), Limits(), rules).text
    house = rulelang.loads(addition, resolver=lambda path: text)
    return with_addition(Source("own.rules", text), addition, Limits()), house


def entries(rules, kind):
    """With every value worked out."""
    return as_markdown(kind_section(kind, Wording(rules, False)))


@pytest.mark.parametrize(
    ("text", "table", "kind"),
    [
        (GEAR, "Name,Soak\nHide,2\nMail,4\n", "armor"),
        (GEAR, "Name,Soak,Price\nPlate,7,30 gp\nMail,4,5 gp\n", "armor"),
        (GEAR, "Name,Metal\nLeather,mithral\nPlate,iron\n", "armor"),
        (GEAR, 'Name,Soak,Notes\n"Mail, #1",4,"a | b, and more words here"\n', "armor"),
        (GEAR, "Name,HP,Level\nOrc,7,2\nElf,4,1\n", "fighter"),
        (GEAR.rstrip(), "Name,HP,Level\nOrc,7,2\n", "fighter"),
        (ONE_LINE, "Name,Soak,Price\nMail,4,5\n", "armor"),
        (MARKDOWN + "  | Fur  | 1    |\n", "Name,Soak,Price\nRing Mail,4,5\n", "armor"),
        ("kind armor:\n  soak = 0\n\narmor:\n  |---|\n", "Name,Soak\nMail,4\n", "armor"),
        (GEAR.replace("| name   ", "| Armor  "), "Name,Soak\nPlate,7\nMail,4\n", "armor"),
        (HOUSE, "Name,AC,Price\nHide,4,3\nLeather,7,2\nBone,6,1\n", "armor"),
    ],
)
def test_the_entries_are_the_house_rules_and_the_layout_is_fmts(text, table, kind):
    joined, house = folded(text, table, kind)
    assert entries(rulelang.loads(joined), kind) == entries(house, kind)
    assert format_source(Source("own.rules", joined), Limits()) == joined


def test_a_markdown_rule_stays_under_the_header_and_grows_with_it():
    joined, _ = folded(MARKDOWN, "Name,Soak,Price\nMail,4,50\n", "armor")
    assert joined.endswith(
        "  | name | soak | price |\n  |------|-----:|-------|\n  | Mail | 4    | 50    |\n"
    )


def test_the_work_of_folding_grows_only_as_the_table_does(monkeypatch):
    keyed = []
    monkeypatch.setattr(additions, "name_key", lambda name: keyed.append(name) or name.lower())
    rows = "".join(f"  | mail_{n} | 1 |\n" for n in range(200))
    joined = with_addition(Source("", GEAR), f"armor:\n  | name | soak |\n{rows}", Limits())
    assert joined.count("armor:\n  | name") == 1 and len(keyed) < 200 * 10


def test_rows_change_in_place_and_comments_stay():
    joined, _ = folded(GEAR, "Name,Soak,Price\nLeather,2,5\nMail,4,50\n", "armor")
    assert joined == GEAR.replace("= iron\n", "= iron\n  price: whole = 0\n").replace(
        GEAR[GEAR.index("  | name") : GEAR.index("\nprocedure")],
        "  | name    | soak | metal  | price |\n"
        "  | Leather | 2    |        | 5     |  # boiled\n"
        "  # The heavy ones\n"
        "  | Plate   | 6    | bronze |       |\n"
        "  | Mail    | 4    |        | 50    |\n",
    )
