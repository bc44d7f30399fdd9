"""A change that the defaults hide is found, and no more is claimed than was tried."""

import json
import re
import shlex

import pytest
from click.testing import CliRunner

import rulelang
from rulelang.analysis.diff.compare import compare
from rulelang.analysis.diff.question import DiffQuestion
from rulelang.cli.group import cli

RULES = """
choice aim: body, head, legs
choice ailment: poisoned, prone, blind
option grim = no
option brutal = no
option cap = 0
define veteran = 15
define is_grave(n) = grim and n > 6
kind armor:
  soak = 0
  vs_fire = 0
armor:
{armors}
kind weapon:
  sides = 6
weapon:
{weapons}
table fury:
  | level | bonus |
{rows}
  | else  | 0     |
procedure scratch:
  input first = no
  input second = no
  output extra = 0
  step tear: extra = 100 when first and second
procedure attack:
  input armor = suit_1
  input weapon = blade_1
  input aim = body
  input level = 1
  input share: number = 1
  input title = "squire"
  input ailments: list of ailment = []
  input damage = d6
{flags}
  track hp = 3
  output taken = 0
  until hp <= 0 "down"
  step strike:
    taken = max(0, roll(damage) + weapon.sides - 5 - armor.soak)
    taken += 1 when aim is legs and level + share > 999 and title is "king" and blind in ailments
    taken += 1 when {all_flags}
    # here
  step wound: hp -= taken
""".format(
    armors="  | name | soak |\n" + "\n".join(f"  | suit_{n} | {n % 2} |" for n in range(1, 13)),
    weapons="  | name | sides |\n" + "\n".join(f"  | blade_{n} | 6 |" for n in range(1, 9)),
    rows="\n".join(f"  | {n} | {n % 3} |" for n in range(20, 60)),
    flags="\n".join(f"  input {flag} = no" for flag in "abcefghijklmnopq"),
    all_flags=" and ".join("abcefghijklmnopq") + " and not a",
)


@pytest.fixture
def diff(tmp_path):
    def run(line, edit, *words):
        old = RULES.replace("# here", line.replace("\n", "\n    "))
        assert edit[0] in old
        (tmp_path / "old.rules").write_text(old)
        (tmp_path / "new.rules").write_text(old.replace(*edit))
        sides = [str(tmp_path / name) for name in ("old.rules", "new.rules")]
        result = CliRunner().invoke(cli, ["diff", *sides, "-p", "attack", *words])
        assert result.exit_code == 0, result.output
        if "json" in words:
            return json.loads(result.stdout)["effects"][0]
        return " ".join(result.stdout.split())

    return run


MORE = ("+= 77", "+= 78")
FEW = ("armor=suit_1", "weapon=blade_1")


@pytest.mark.parametrize(
    ("line", "edit", "expected"),
    [
        ("taken += 77 when a and b", MORE, "a=yes b=yes"),
        ("taken += 77 when a and not b and c and q", MORE, "a=yes c=yes q=yes"),
        ("taken += 77 when aim is head and b", MORE, "aim=head b=yes"),
        ("taken += 77 when grim and brutal and a", MORE, "a=yes brutal=yes grim=yes"),
        ("taken += 77 when cap > 40", MORE, "cap=41"),
        ("taken += 77 when level >= veteran", MORE, "level=15"),
        ("taken += 77 when level * 3 > 100 and c", MORE, "c=yes level=34"),
        ("taken += 77 when level < -6", MORE, "level=-7"),
        ("taken += 77 when share == 1/4", MORE, "share=1/4"),
        ("taken += 77 when is_grave(level)", MORE, "grim=yes level=7"),
        ("taken += 1 when level >= veteran", ("veteran = 15", "veteran = 16"), "level=15"),
        ("taken += fury(level)", ("| 47 | 2 |", "| 47 | 3 |"), "level=47"),
        ('taken += 77 when title is "Sir Kay" and a', MORE, "a=yes title=Sir Kay"),
        ("taken += 77 when prone in ailments and a", MORE, "a=yes ailments=[prone]"),
        ("taken += 77 when damage is 3d4", MORE, "damage=3d4"),
        ("taken += 77 when hp == 50 and a", MORE, "a=yes hp=50"),
        ("if a:\n  if not b:\n    taken += 1\n  else:\n    taken += 77", MORE, "a=yes b=yes"),
        ("ready = a and b\nsure = ready and c\ntaken += 77 when sure", MORE, "a=yes b=yes c=yes"),
        ("more = 0\nmore += 77\ntaken += more when e and f", MORE, "e=yes f=yes"),
        ("hp -= 1\nstop when not (g and h)\ntaken += 77", MORE, "g=yes h=yes"),
        ("taken += scratch(first = i, second = j).extra", ("= 100", "= 99"), "i=yes j=yes"),
        ('require not (a and level > 8) else "No."', ("> 8", "> 9"), "a=yes level=9"),
        ("", ("hp <= 0", "hp <= (if k and l then 1 else 0)"), "k=yes l=yes"),
        (
            "taken += 77 when " + " and ".join("abcefghijklmnopq"),
            MORE,
            " ".join(f"{flag}=yes" for flag in "abcefghijklmnopq"),
        ),
    ],
)
def test_the_settings_that_show_a_change_are_named_and_do_show_it(diff, line, edit, expected):
    found = diff(line, edit, *FEW, "--format", "json")
    assert not found["moved"]
    settings = shlex.split(found["moves_with"][0])
    assert " ".join(sorted(settings)) == expected
    assert diff(line, edit, *FEW, *settings, "--format", "json")["moved"]


@pytest.mark.parametrize(
    ("line", "edit", "expected"),
    [
        (
            "taken += 77 when armor is suit_11 and weapon is blade_7 and a",
            MORE,
            "a=yes armor=suit_11 weapon=blade_7",
        ),
        (
            "taken += armor.vs_fire when a and b",
            ("  | suit_12 | 0 |\n", "armor suit_12: vs_fire = 2\n"),
            "a=yes armor=suit_12 b=yes",
        ),
    ],
)
def test_an_entry_and_a_flag_are_found_together(diff, line, edit, expected):
    (found,) = diff(line, edit, "--format", "json")["moves_with"]
    assert " ".join(sorted(found.split())) == expected


def test_a_flag_that_needs_a_certain_weapon_is_found_among_a_real_systems_inputs():
    house = rulelang.loads(
        'extends "armor-value"\nchange procedure attack:\n'
        "  modifier joust: needed -= 3 when charge and two_hands and aim is head and plus > 2\n"
    )
    (effects,) = compare(
        rulelang.load("armor-value"), house, DiffQuestion(procedure="attack")
    ).effects
    found = effects.search.witnesses[0]
    assert found.pop("weapon") in ("lance", "spear", "pike")
    assert found == {"charge": "yes", "two_hands": "yes", "aim": "head", "plus": "3"}


def test_the_one_changed_entry_is_found_among_thousands():
    text = "kind gear:\n  load = 0\ngear:\n  | name | load |\n"
    text += "".join(f"  | item_{n} | {n} |\n" for n in range(2000))
    text += "procedure p:\n  input gear = item_1\n  input wet = no\n"
    text += "  output x = if wet then gear.load else 0\n"
    (effects,) = compare(*map(rulelang.loads, (text, text.replace("| 1777 |", "| 0 |")))).effects
    assert effects.search.witnesses == [{"wet": "yes", "gear": "item_1777"}]


def test_the_page_names_the_flags_and_does_not_say_that_nothing_moved(diff):
    told = diff("taken += 77 when a and b", MORE, *FEW)
    assert "Results move with a=yes b=yes." in told
    assert not re.search("(nothing|no odds).* moved", told, re.IGNORECASE)


def test_each_member_that_shows_it_is_named(diff):
    told = diff("taken += 77 when aim is not body and a", MORE, *FEW)
    assert "a=yes aim=head or a=yes aim=legs" in told


def test_what_is_already_set_is_not_named_or_undone(diff):
    line = "taken += 77 when a and b"
    assert "Results move with b=yes." in diff(line, MORE, *FEW, "a=yes")
    assert "Results move" not in diff(line, MORE, *FEW, "a=no")


def test_a_search_that_finds_nothing_says_what_it_covered(diff):
    told = diff("taken += 77 when a and level * level == 1369", MORE, *FEW)
    assert re.search(
        r"Nothing moved at the defaults, or in [\d,]+ other settings of a, level.* No others were",
        told,
    )
    assert "depends on a and level, which the figures leave at the default" in told


def test_with_no_work_left_to_search_the_flags_are_still_named(diff):
    told = diff("taken += 77 when a and b", MORE, *FEW, "--limit", "work=1000")
    assert "depends on a and b" in told and "Results move" not in told


def test_a_second_hidden_change_is_not_lost_behind_the_first(diff):
    told = diff("taken += 77 when a\ntaken += 77 when b and level > 5", MORE, *FEW)
    assert "Results move with a=yes." in told and "depends on b and level" in told


def test_a_name_in_a_description_is_not_taken_for_a_read(diff):
    assert diff('taken += 77 "grim"', MORE, *FEW, "--format", "json")["at_default"] == []


def test_a_flag_that_a_formula_reads_is_named_beside_what_moved(diff):
    line = "taken += 77\ntaken += 77 when is_grave(9)"
    assert diff(line, MORE, *FEW, "--format", "json")["at_default"] == ["grim"]


def test_a_procedure_that_the_change_cannot_reach_is_said_to_be_so(diff):
    assert "None of this reaches attack, whatever is set." in diff("", ("= 100", "= 99"))
    added = ("  | suit_12 | 0 |\n", "  | suit_12 | 0 |\n  | suit_13 | 0 |\n")
    assert "whatever is set" not in diff("", added, *FEW)
