"""Whatever options are put together, there is an answer or a plain error."""

import shlex

import pytest
from balance_rules import GAMBLE, HOSTILE, SHIELD
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from rulelang.cli.group import cli

PARTY = """
kind fighter for blow
fighter:
  | name | hp |
  | Ann  | d2 |
  | Imp  | 1  |
battle raid:
  side heroes: ann
  side imps: 2 imp
"""
FILES = {"shield": SHIELD, "party": SHIELD + PARTY, "gamble": GAMBLE, "hostile": HOSTILE}
SHARED = [
    *("--exact", "--all", "--sort", "--trials 20 --seed 1", "--limit work=40000"),
    *(f"--format {form}" for form in ("csv", "json", "markdown")),
    *("--stat mean", "--stat median", "--stat zero", "--stat spread", "--stat mode"),
]
FIGHTS = ["--after 0", "--after 2", "--rounds 0", "--rounds 3", "--tell", "--stat never"]
OWN = {
    "shield.rules": [
        *("hp=0", "hp=d2", "--by hp=0..2", "--by has_shield", "--show hp", "--of hp"),
        *("--of has_shield", "--when 'hp == 0'", "--when 'hp > 9'", "--chosen blocks=yes"),
        *("--most rounds", "--least hp", "--most has_shield", "--most ending=down"),
        *("--side 1 --side 2", "gamble.rules", "party.rules", "--rolled damage=1"),
    ],
    "party.rules": [
        *("-p raid", "ann.hp=0", "imp.hp=0", "--by imp.hp=1,d2", "--by ann.has_shield"),
        *("--of ann.hp", "--of imps.standing", "--when ann.standing", "--show ann.hp"),
        *("--most ending=heroes --for heroes", "--least ann.hp --for imps --against heroes"),
        *("--order together", "--order random", "--chosen blocks=no", "--stat ending=draw"),
    ],
    "gamble.rules": [
        *("trap=yes", "pace=0", "state=1", "--by trap", "--by pace=0,1", "--of state"),
        *("--when 'state == 1'", "--when 'state == 4'", "--stat ending=won", "--stat by=2"),
    ],
    "hostile.rules": [
        *("--of word", "--of hp", "--of part", "--by note=a,b", "--by sign=1,2", "--show note"),
        *("--side 1 --side 1", "--when 'word is \"\x1b[2J\" or hp < 9'"),
    ],
}


@st.composite
def lines(draw):
    command = draw(st.sampled_from(["fight", "fight", "odds"]))
    rules = draw(st.sampled_from(list(OWN)))
    own = st.lists(st.sampled_from(OWN[rules]), max_size=3, unique=True)
    shared = st.lists(st.sampled_from(SHARED + FIGHTS * (command == "fight")), max_size=2)
    return " ".join([command, rules, *draw(own), *draw(shared)])


@pytest.mark.usefixtures("files")
@settings(max_examples=120)
@given(lines())
def test_any_options(line):
    result = CliRunner().invoke(cli, shlex.split(line), catch_exceptions=False)
    assert result.stdout if result.exit_code == 0 else "error: " in result.stderr
    assert "\x1b" not in result.output
