import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from balance_rules import GAMBLE
from click.testing import CliRunner
from markdown_it import MarkdownIt

import rulelang
from rulelang.cli.group import cli
from rulelang.loader import bundled_source

BASE = """kind armor:
  soak = 0
armor:
  |name|soak|
  |Leather|1|
  |Mail|2|
procedure attack:
  input armor=leather
  output taken=0
  step hit:  taken=max(0,roll(d6)-armor.soak)
"""
HOUSE = 'extends "../base.rules"\narmor plate: soak = 4\n'
pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def run(*words):
    return CliRunner().invoke(cli, words, env={"COLUMNS": "80"})


def data(*words):
    result = run("diff", *words, "--format", "json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def git(*words):
    subprocess.run(["git", *words], check=True, capture_output=True)


def commit(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, "utf-8")
    git("add", ".")
    git("commit", "-m", "Rules")


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    (tmp_path / "table").mkdir()
    monkeypatch.chdir(tmp_path / "table")
    git("init", "-b", "main")
    git("config", "user.name", "Test")
    git("config", "user.email", "test@example.invalid")
    commit({"base.rules": BASE, "ours/house.rules": HOUSE})


def test_an_effect_that_two_files_share_is_told_once():
    Path("base.rules").write_text(BASE.replace("|Mail|2|", "|Mail|3|"))
    Path("other.rules").write_text('extends "base.rules"\n')
    git("add", "other.rules")
    git("commit", "-m", "Other")
    text = run("diff").stdout
    # A d6 less 2 has the mean 10/6, and less 3, 6/6. The house rule has one more armor to count.
    assert text.count("As in base.rules.") == 1 and text.count("1.67 -> 1.00") == 2


def test_one_cell_names_its_entry_and_the_weapons_that_moved_and_nothing_else():
    old = bundled_source("armor-value").text
    commit({"av.rules": old})
    new, count = re.subn(r"(\| Leather +\| 8 +\| +\| )-1", r"\g<1>-2", old)
    assert count == 1
    Path("av.rules").write_text(new, "utf-8")
    text = run("diff", "HEAD:av.rules", "av.rules").stdout
    entries = rulelang.load("armor-value").instance.entries
    rows = [re.split(" {2,}", line) for line in text.splitlines() if "->" in line]
    rows = [row for row in rows if row[0] not in ("", "armor")]
    assert "Changed armor Leather: vs_piercing -1 -> -2" in text
    assert {row[0] for row in rows} == {"Leather"}
    # AV 1 becomes 0. Halving had already made it 0 for the weapons that pierce armor.
    assert {row[1] for row in rows} == {
        *("Dagger", "Short Sword", "Spear", "Pike", "Lance", "Short Bow", "Long Bow", "Bite")
    }
    # 11 rolls in 20 hit, for d4 - 1 and then d4: 0.825 and 1.375.
    assert any(row[1:3] == ["Dagger", "0.83 -> 1.38"] for row in rows)
    others = [each.spelling for each in entries["armor"] if each.key != "leather"]
    assert not any(name in text for name in (*others, "spell", "wearing", "Mace"))
    assert max(map(len, text.splitlines())) <= 80


def test_formatting_alone_is_no_change():
    assert run("fmt", "base.rules").exit_code == 0
    assert Path("base.rules").read_text() != BASE
    assert "No change" in run("diff", "HEAD:base.rules", "base.rules").stdout


def test_a_revision_reads_its_own_bases():
    commit({"base.rules": BASE.replace("|2|", "|3|")})
    found = data("HEAD~1:ours/house.rules", "ours/house.rules")
    assert [(change["name"], change["line"]) for change in found["changes"]] == [("mail", 6)]
    (case,) = found["effects"][0]["moved"]
    (figure,) = case["figures"]
    assert case["inputs"] == {"armor": "mail"}
    assert (Fraction(figure["old"]), Fraction(figure["new"])) == (Fraction(10, 6), 1)
    assert data("main:ours/house.rules", "HEAD~1:ours/house.rules")["changes"] != []


def test_a_path_may_be_from_here_from_the_top_or_absolute(monkeypatch):
    whole = Path("ours/house.rules").resolve()
    monkeypatch.chdir("ours")
    for path in (
        "house.rules",
        "./house.rules",
        "..\\ours\\house.rules",
        "ours/house.rules",
        whole,
    ):
        assert data(f"HEAD:{path}", "house.rules")["changes"] == []
    monkeypatch.chdir("../..")
    assert data("HEAD:table/ours/house.rules", str(whole))["changes"] == []


def test_a_revision_may_hold_a_colon_and_its_file_may_be_gone():
    shutil.rmtree("ours")
    changes = data("HEAD@{2099-01-01 10:00}:ours/house.rules", "base.rules")["changes"]
    assert [(change["action"], change["name"]) for change in changes] == [("removed", "plate")]


@pytest.mark.skipif(os.name == "nt", reason="these can't be file names there")
@pytest.mark.parametrize("name", ["HEAD:base.rules", "v2: *[épée].rules", ":(top)x.rules"])
def test_a_file_with_a_colon_in_its_name_is_a_file(name):
    commit({name: BASE.replace("|2|", "|3|")})
    assert len(data(name, "base.rules")["changes"]) == 1
    assert data(f"HEAD:{name}", name)["changes"] == []


@pytest.mark.parametrize(
    ("side", "told"),
    [
        ("nope:base.rules", "no revision called `nope`"),
        ("HEAD:nope.rules", "no file `nope.rules` in `HEAD`"),
        ("HEAD:ours", "folder or a link"),
        ("HEAD:", "REVISION:PATH"),
        (":nope.rules", "no file `nope.rules` in what is staged"),
        ("--output=made:base.rules", "REVISION:PATH"),
        ("HEAD..HEAD:base.rules", "no revision"),
        ("^HEAD:base.rules", "no revision"),
        ("HEAD:../base.rules", "outside the repository"),
        ("C:\\rules\\base.rules", "no file or bundled ruleset"),
        ("C:/rules/base.rules", "no file or bundled ruleset"),
    ],
)
def test_a_side_that_cannot_be_read_is_told(side, told):
    result = run("diff", "--", side, "base.rules")
    assert (result.exit_code, result.stdout) == (1, "")
    assert told in result.stderr
    assert sorted(os.listdir()) == [".git", "base.rules", "ours"]


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ('extends "./later.rules"', "no file `later.rules`"),
        ('extends "../outside.rules"', "outside the repository"),
        ('extends "./bad.rules"', "circle"),
        ("option x = (", "HEAD:bad.rules:1"),
    ],
)
def test_a_mistake_in_a_revision_is_located_there(text, told):
    commit({"bad.rules": text})
    for name in ("later.rules", "../outside.rules"):
        Path(name).write_text(BASE)
    result = run("diff", "HEAD:bad.rules", "base.rules")
    assert result.exit_code == 1
    assert told in " ".join(result.stderr.split()) and "HEAD:bad.rules:1" in result.stderr


def soak_of_mail(side):
    """As that side has it, read off a diff with rules in which it is 99."""
    other = Path(os.environ["GIT_CEILING_DIRECTORIES"], "other.rules")
    other.write_text(BASE.replace("|2|", "|99|"))
    (change,) = data(side, str(other))["changes"]
    return int(change["details"][0]["old"])


def with_mail(soak):
    return BASE.replace("|2|", f"|{soak}|")


@pytest.mark.skipif(os.name == "nt", reason="the hook is a shell script")
def test_in_a_linked_worktrees_hook_the_file_is_the_one_that_git_shows(monkeypatch):
    commit({"house.rules": with_mail(3), "rules/house.rules": with_mail(4)})
    git("worktree", "add", "../linked")
    monkeypatch.chdir("../linked")
    commit({"rules/house.rules": with_mail(5)})
    hook = Path("../table/.git/hooks/pre-commit")
    hook.parent.mkdir(exist_ok=True)
    words = "diff HEAD:rules/house.rules rules/house.rules"
    hook.write_text(f"#!/bin/sh\n{shlex.quote(sys.executable)} -m rulelang {words} > ../told\n")
    hook.chmod(0o755)
    commit({"rules/house.rules": with_mail(6)})
    assert "soak 5 -> 6" in Path("../told").read_text()


@pytest.mark.parametrize(
    ("folder", "variables"),
    [
        ("table", {"GIT_DIR": ".git"}),
        ("table", {"GIT_DIR": "{}/table/.git"}),
        ("table", {"GIT_DIR": ".git", "GIT_WORK_TREE": "."}),
        ("table/ours", {"GIT_DIR": "../.git", "GIT_WORK_TREE": ".."}),
        (".", {"GIT_DIR": "table/.git", "GIT_WORK_TREE": "table"}),
        ("bare.git", {"GIT_DIR": "."}),
        ("bare.git", {}),
    ],
)
def test_gits_own_variables_are_heeded(folder, variables, tmp_path, monkeypatch):
    commit({"house.rules": with_mail(3), "rules/base.rules": with_mail(4)})
    commit({"rules/house.rules": 'extends "./base.rules"\n'})
    git("clone", "--bare", ".", "../bare.git")
    monkeypatch.chdir(tmp_path / folder)
    for name, value in variables.items():
        monkeypatch.setenv(name, value.format(tmp_path))
    assert soak_of_mail("HEAD:rules/house.rules") == 4


@pytest.fixture
def submodule(monkeypatch):
    """The table has `club` as it was when mail stopped 3. Its own last commit says 4."""
    git("clone", ".", "club")
    with monkeypatch.context() as inside:
        inside.chdir("club")
        git("config", "user.name", "Test")
        git("config", "user.email", "test@example.invalid")
        commit({"base.rules": with_mail(3)})
    git("submodule", "add", "./club", "club")
    git("submodule", "absorbgitdirs")
    commit({"house.rules": 'extends "./club/base.rules"\n'})
    with monkeypatch.context() as inside:
        inside.chdir("club")
        commit({"base.rules": with_mail(4)})


@pytest.mark.parametrize("side", ["HEAD:club/base.rules", "HEAD:house.rules"])
def test_a_submodule_is_read_at_the_commit_that_the_revision_records(submodule, side):
    assert soak_of_mail(side) == soak_of_mail(side.removeprefix("HEAD")) == 3
    git("submodule", "deinit", "--force", "club")
    result = run("diff", side, "base.rules")
    assert result.exit_code == 1 and "submodule `club` lacks commit" in result.stderr


def test_in_a_submodule_revisions_are_its_own(submodule):
    os.chdir("club")
    assert soak_of_mail("HEAD:base.rules") == 4
    assert "outside the repository" in run("diff", "HEAD:../base.rules", "base.rules").stderr


def test_a_repository_inside_another_is_not_read_from_the_outer_one():
    git("clone", ".", "inner")
    result = run("diff", "HEAD:inner/base.rules", "base.rules")
    assert result.exit_code == 1 and "another repository" in " ".join(result.stderr.split())


@pytest.mark.skipif(os.name == "nt", reason="links need privileges there")
def test_a_link_on_disk_does_not_redirect_a_revisions_path():
    commit({"rules/base.rules": with_mail(3), "old/base.rules": with_mail(4)})
    shutil.rmtree("rules")
    os.symlink("old", "rules")
    assert soak_of_mail("HEAD:rules/base.rules") == 3
    os.symlink("table", "../shortcut")
    assert soak_of_mail(f"HEAD:{Path('..').resolve()}/shortcut/rules/base.rules") == 3


def test_a_path_that_fits_two_files_is_named_in_full(monkeypatch):
    commit({"ours/base.rules": with_mail(3)})
    monkeypatch.chdir("ours")
    assert data("HEAD:base.rules", "base.rules")["old"] == "HEAD:ours/base.rules"
    assert (soak_of_mail("HEAD:base.rules"), soak_of_mail("HEAD:../base.rules")) == (3, 2)


def test_outside_any_repository_git_is_quoted(monkeypatch):
    (Path("..") / "empty").mkdir()
    monkeypatch.chdir("../empty")
    assert "Git says" in run("diff", "HEAD:a.rules", "armor-die").stderr


def upgrade(*paths):
    assert run("check", *paths).exit_code == 1
    assert run("upgrade", *paths).exit_code == 0


def test_a_revision_that_needs_upgrading_is_read_as_upgraded():
    commit({"base.rules": BASE.replace("d6", "2d6!kh1")})
    upgrade("base.rules")
    told = " ".join(run("diff", "HEAD:base.rules", "base.rules").stdout.split())
    assert "No change" in told and "as rulelang upgrade would rewrite line 10" in told
    (place,) = data("HEAD:base.rules", "base.rules")["upgraded"]
    assert (place["file"], place["line"]) == ("HEAD:base.rules", 10)
    assert data("base.rules", "base.rules")["upgraded"] == []


def test_a_revisions_bases_are_upgraded_too_and_the_change_is_still_shown():
    base, house = BASE.replace("d6", "2d6!kh1"), HOUSE + "define lucky = 3d4!kh2\n"
    commit({"base.rules": base, "ours/house.rules": house})
    upgrade("base.rules", "ours/house.rules")
    Path("base.rules").write_text(Path("base.rules").read_text().replace("|2|", "|3|"))
    found = data("HEAD:ours/house.rules", "ours/house.rules")
    assert {each["file"] for each in found["upgraded"]} == {
        "HEAD:base.rules",
        "HEAD:ours/house.rules",
    }
    assert [(c["name"], c["details"][0]["old"]) for c in found["changes"]] == [("mail", "2")]
    assert len(data("ours/house.rules", "HEAD:ours/house.rules")["upgraded"]) == 2


def test_a_file_on_disk_is_not_upgraded_behind_its_authors_back():
    Path("base.rules").write_text(BASE.replace("d6", "2d6!kh1"))
    result = run("diff", "HEAD:base.rules", "base.rules")
    assert result.exit_code == 1 and "rulelang upgrade" in " ".join(result.stderr.split())


def test_a_revision_is_held_to_the_size_limit():
    result = run("diff", "HEAD:base.rules", "base.rules", "--limit", "file_size=10")
    assert result.exit_code == 1 and "`file_size`" in result.stderr


def test_without_git_it_says_so(monkeypatch):
    monkeypatch.setenv("PATH", "")
    result = run("diff", "HEAD:base.rules", "base.rules")
    assert result.exit_code == 1 and "needs git" in result.stderr


def test_the_largest_moves_come_first_and_the_rest_are_counted():
    old = BASE.replace("  |Mail|2|\n", "".join(f"  |Suit {n}|{n}|\n" for n in range(2, 31)))
    commit({"base.rules": old.replace("max(0,roll(d6)-armor.soak)", "armor.soak")})
    Path("base.rules").write_text(old.replace("max(0,roll(d6)-armor.soak)", "2 * armor.soak"))
    text = run("diff", "HEAD:base.rules", "base.rules").stdout
    assert re.findall(r"Suit (\d+)", text) == [str(n) for n in range(30, 5, -1)]
    assert "30.00 -> 60.00" in text and "And 5 more" in text
    assert "Leather" in run("diff", "HEAD:base.rules", "base.rules", "--all").stdout


def test_a_fight_that_was_left_out_is_not_called_the_same():
    old = BASE.replace("  step", "  track hp = if armor is mail then 3 else 90\n  step")
    old += "  until hp <= 0\n  step wound: hp -= taken\n"
    commit({"base.rules": old})
    Path("base.rules").write_text(old.replace("d6", "d8"))
    text = run("diff", "HEAD:base.rules", "base.rules", "--limit", "states=40").stdout
    assert re.search(r"Leather +2.50 -> 3.50 +not compared", text)
    assert "The fights of 1 combination" in text


def test_a_small_move_is_shown_with_enough_decimals():
    Path("a.rules").write_text("procedure p:\n  output x = 1.0001\n")
    Path("b.rules").write_text("procedure p:\n  output x = 1.0002\n")
    assert "1.0001 -> 1.0002" in run("diff", "a.rules", "b.rules").stdout


def test_a_moved_spread_is_shown():
    Path("base.rules").write_text(BASE.replace("d6", "die([1, 2, 3, 5, 5, 5])"))
    text = run("diff", "HEAD:base.rules", "base.rules").stdout
    assert re.search(r"Leather +chance that taken is 4 \(same mean\) +16.67% -> 50.00%", text)


def test_the_main_table_has_the_total_and_not_one_of_its_parts():
    Path("h.rules").write_text('extends "armor-value"\nchange armor plate_mail: ac = 4\n')
    text = run("diff", "armor-value", "h.rules", "-p", "attack").stdout
    assert re.search("armor +weapon +mean taken +mean rounds", text)


def test_of_picks_the_figure_and_must_exist():
    Path("h.rules").write_text('extends "armor-value"\nchange weapon mace: damage = d8\n')
    text = run("diff", "armor-value", "h.rules", "--of", "real").stdout
    assert re.search("armor +weapon +mean real +mean rounds", text)
    result = run("diff", "armor-value", "h.rules", "--of", "reel")
    assert result.exit_code == 1 and "`real`" in result.stderr


def test_in_markdown_authors_text_stays_text():
    words = "``` <img src=x> [a](b) | `"
    lines = f'hit "{words}":\n    require armor.soak < 2 else "{words}"\n    '
    commit({"base.rules": BASE + f'example "{words}":\n  given armor = mail\n  expect taken < 9\n'})
    Path("base.rules").write_text(BASE.replace("hit:  ", lines))
    text = run("diff", "HEAD:base.rules", "base.rules", "--format", "markdown").stdout
    html = MarkdownIt().enable("table").render(text)
    assert "<img" not in html and "<a " not in html
    assert "<td>refused: ``` &lt;img src=x&gt; [a](b) | `</td>" in html
    assert html.count("<pre>") == 1 and "<h3>Old examples" in html


def changed(text, old, new, *words):
    Path("a.rules").write_text(text)
    Path("b.rules").write_text(text.replace(old, new))
    return " ".join(run("diff", "a.rules", "b.rules", *words).stdout.split())


def test_a_removed_row_is_not_taken_for_a_value():
    text = "choice hurt: none, sore\ntable t:\n  | x | y |\n  | 1 | none |\n  | 2 | sore |\n"
    assert "row 2 sore -> (removed)" in changed(text, "  | 2 | sore |\n", "")


def test_who_wins_is_in_the_main_table():
    # A 1 against a 2 or 3, and then against a 2 alone.
    told = changed(GAMBLE, "in [2, 3]", "in [2]")
    assert 'chance to end "won" mean rounds' in told
    assert "33.33% -> 50.00% 1.33 -> 2.00" in told


def test_a_figure_outside_the_main_table_has_one_row():
    # Only Leather lets damage through, so the three others move in `worn` alone.
    text = BASE.replace("|2|", "|8|\n  |Hide|9|\n  |Plate|10|") + "  output worn = [armor.soak]\n"
    told = changed(text, "armor.soak", "(armor.soak + 1)")
    assert told.count("chance that worn is") == 1
    assert re.search("[23] more combinations moved only in these figures", told)
    assert changed(text, "armor.soak", "(armor.soak + 1)", "--all").count("that worn is") == 4


def test_a_change_that_shows_does_not_hide_one_that_waits_on_a_flag():
    text = BASE + "  input aimed = no\n  modifier aim: taken += 2 when aimed\n"
    Path("a.rules").write_text(text)
    Path("b.rules").write_text(text.replace("+= 2", "+= 3").replace("|2|", "|3|"))
    assert "Set aimed=... to see more" in " ".join(run("diff", "a.rules", "b.rules").stdout.split())
    assert "to see more" not in run("diff", "a.rules", "b.rules", "aimed=yes").stdout


def test_before_the_first_commit(monkeypatch):
    git("init", "../fresh")
    monkeypatch.chdir("../fresh")
    assert "Nothing has been committed" in run("diff", "HEAD:a.rules", "armor-die").stderr


def test_of_takes_commas_as_it_does_for_odds():
    text = BASE + "  output twice = 0\n  step again: twice = 2 * taken\n"
    assert "mean twice mean taken" in changed(text, "|2|", "|3|", "--of", "twice,taken")


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        # A d6 less 4 is 1 or 2, once each in six.
        ("|Mail|2|", "|Mail|2|\n  |Plate|4|", "New, in 1 combination: armor mean taken"),
        ("|Mail|2|", "|Mail|2|\n  |Plate|4|", "Plate 0.50"),
        ("step hit:", 'step hit "Ouch":', "None of this can affect play."),
        ("one, two", "two, one", "members one, two -> two, one"),
        ('"x" when taken > 3', '"x" when taken > 9', 'chance that word is "" 66.67% -> 100%'),
    ],
)
def test_each_sort_of_change_is_put_into_words(old, new, says):
    text = f'choice n: one, two\n{BASE}  output word = ""\n  step say: word = "x" when taken > 3\n'
    assert says in changed(text, old, new)
