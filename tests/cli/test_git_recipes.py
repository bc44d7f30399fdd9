"""Real git and real pre-commit run each recipe, as docs/git.md gives it."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from rulelang.cli.group import cli

ROOT = Path(__file__).parents[2]
BLOCKS = re.findall(r"(?ms)^```(?:sh|yaml)\n(.*?)^```", (ROOT / "docs/git.md").read_text("utf-8"))
BASE = """kind armor:
  soak = 0

armor:
  | name    | soak |
  |---------|------|
  | Leather | 1    |
  | Mail    | 2    |

procedure attack:
  input armor = leather
  output taken = 0

  step hit:
    taken = max(0, roll(d6) - armor.soak)
"""
HOUSE = 'extends "../base.rules"\n\narmor Plate:\n  soak = 4\n\narmor Hide like leather\n'
WARNED = BASE + "\noption unread = 1\n"
pytestmark = pytest.mark.skipif(
    not shutil.which("git") or os.name == "nt", reason="needs git and sh"
)


def sh(script, succeeds=True):
    done = subprocess.run(
        ["sh", "-ec", script], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    )
    assert (done.returncode == 0) == succeeds, done.stdout
    return done.stdout


def recipe(word):
    (block,) = [block for block in BLOCKS if word in block]
    return block


def run(*words):
    return CliRunner().invoke(cli, words, env={"COLUMNS": "100"})


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, "utf-8")


def commit(files):
    write(files)
    sh("git add . && git commit -qm Rules")


def changed(*words):
    """Each file's status and paths, and the names that changed in it."""
    result = run("diff", "--format", "json", *words)
    assert result.exit_code == 0, result.output
    return [
        (f["status"], f["old"], f["new"], f["diff"] and [c["name"] for c in f["diff"]["changes"]])
        for f in json.loads(result.stdout)["files"]
    ]


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("GIT_", "XDG_", "PRE_COMMIT"))]:
        monkeypatch.delenv(name)
    variables = {
        "HOME": tmp_path,
        "GIT_CONFIG_NOSYSTEM": 1,
        "GIT_CEILING_DIRECTORIES": tmp_path,
        "GIT_ALLOW_PROTOCOL": "file",
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        **{f"GIT_{role}_NAME": "Test" for role in ("AUTHOR", "COMMITTER")},
        **{f"GIT_{role}_EMAIL": "test@example.invalid" for role in ("AUTHOR", "COMMITTER")},
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    (tmp_path / "table").mkdir()
    monkeypatch.chdir(tmp_path / "table")
    sh("git init -qb main")
    commit({"base.rules": BASE, "ours/house.rules": HOUSE, ".gitignore": "drafts/\n*.tmp.rules\n"})


def test_two_revisions_with_a_renamed_an_added_and_a_deleted_file(monkeypatch):
    commit({"gone.rules": "define x = 1\n", "same.rules": "define y = 2\n"})
    sh("git mv ours/house.rules thursday.rules && git rm -q gone.rules")
    renamed = HOUSE.replace("../", "./").replace("4", "5")
    commit({"thursday.rules": renamed, "new.rules": 'extends "./base.rules"\nremove armor mail\n'})
    write({"base.rules": "broken on disk"})
    os.makedirs("ours", exist_ok=True)
    monkeypatch.chdir("ours")
    assert (
        changed("HEAD~1", "HEAD")
        == changed("HEAD~1..")
        == [
            ("deleted", "gone.rules", None, None),
            ("added", None, "new.rules", ["mail"]),
            ("renamed", "ours/house.rules", "thursday.rules", ["plate"]),
        ]
    )
    assert [file[2] for file in changed("HEAD~1", "HEAD", ".")] == ["thursday.rules"]


def test_a_base_shows_in_the_files_that_it_reaches_and_layout_does_not():
    write({"base.rules": BASE.replace("| 1 ", "| 3 ")})
    assert changed() == [
        ("changed", "base.rules", "base.rules", ["leather"]),
        ("changed", "ours/house.rules", "ours/house.rules", ["leather", "hide"]),
    ]
    assert "ours/house.rules, through its bases" in run("diff").stdout
    assert len(changed("ours/house.rules")) == len(changed("HEAD", "ours")) == 1
    write({"base.rules": BASE.replace("    |", "|")})
    assert changed() == [("changed", "base.rules", "base.rules", [])]
    Path("base.rules").write_bytes(BASE.replace("\n", "\r\n").encode())
    assert changed() == []


def test_a_file_moved_without_git_and_realigned_is_followed():
    os.remove("ours/house.rules")
    commit({})
    os.remove("base.rules")
    write({"core.rules": BASE.replace(" = ", "=").replace("| ", "|"), "drafts/a.rules": "x"})
    assert changed() == [("renamed", "base.rules", "core.rules", [])]


def test_the_staged_side():
    write({"ours/house.rules": HOUSE.replace("4", "5"), "later.rules": BASE})
    sh("git add ours && git add --intent-to-add later.rules")
    write({"ours/house.rules": HOUSE.replace("4", "6")})
    assert [file[2] for file in changed("--staged")] == ["ours/house.rules"]
    assert "soak 4 -> 5" in run("diff", "--staged", "HEAD").stdout
    assert "soak 5 -> 6" in run("diff", ":ours/house.rules", "ours/house.rules").stdout


@pytest.mark.parametrize("sides", [(), ("HEAD:base.rules", "base.rules")])
@pytest.mark.parametrize(
    ("text", "plain", "asked"),
    [(BASE, 0, 0), ("# Ours\n" + BASE, 0, 0), (BASE.replace("d6", "d8"), 0, 1), ("?", 1, 2)],
)
def test_exit_codes(sides, text, plain, asked):
    write({"base.rules": text})
    assert run("diff", *sides).exit_code == plain
    assert run("diff", *sides, "--exit-code").exit_code == asked


def test_a_broken_file_hides_no_other_and_counts_only_if_it_changed():
    commit({"broken.rules": "?"})
    write({"ours/house.rules": HOUSE.replace("4", "5")})
    assert len(changed()) == 1
    write({"broken.rules": "??"})
    result = run("diff")
    assert result.exit_code == 1 and "soak 4 -> 5" in result.stdout
    assert "broken.rules:1" in result.stderr


def test_a_setting_goes_to_the_files_that_have_it():
    write({"base.rules": BASE.replace("d6", "d8"), "other.rules": "define x = 1\n"})
    assert len(changed("armor=mail", "-p", "attack")) == 3
    for words, told in [
        (["armour=mail"], "`armor`"),
        (["-p", "atack"], "`attack`"),
        (["mian"], "no revision called `mian`"),
        (["armor-valu", "base.rules"], "`armor-value`"),
        (["HEAD", "nope.rules"], "Neither side"),
    ]:
        result = run("diff", *words)
        assert result.exit_code == 1 and told in result.stderr


@pytest.mark.parametrize(
    ("to", "link", "target"), [("base.rules", "a.rules", "a.rules"), (".", "lib", "lib/base.rules")]
)
def test_a_link_in_a_revision_is_followed_there(to, link, target):
    os.symlink(to, link)
    commit({"linked.rules": f'extends "./{target}"\n'})
    write({"base.rules": BASE.replace("| 2 ", "| 3 ")})
    assert changed("linked.rules") == [("changed", "linked.rules", "linked.rules", ["mail"])]


def test_the_pull_request_recipe():
    sh("git clone -q . ../clone")
    commit({"ours/house.rules": HOUSE.replace("4", "9")})
    os.chdir("../clone")
    commit({"base.rules": BASE.replace("| 2 ", "| 3 ")})
    sh("git fetch -q\n" + recipe("effect.md"))
    told = Path("effect.md").read_text("utf-8")
    assert "**Mail**" in told and "Plate" not in told
    write({"base.rules": WARNED})
    assert run("check", ".").exit_code == 0
    assert "base.rules: FAILED, no examples, 1 warning" in sh(recipe("effect.md"), succeeds=False)


def test_folders_are_walked_without_what_git_ignores():
    write(dict.fromkeys(["drafts/a.rules", "new/b.tmp.rules", "new/c.rules", ".d.rules"], BASE))
    write({"inner/.gitignore": "e.rules", "inner/e.rules": BASE, "inner/f.rules": BASE})
    write({"kept.tmp.rules": BASE})
    sh("git init -q inner && git add --force kept.tmp.rules")

    def walked(path):
        return re.findall(r"(?m)^(\S+): ok", run("check", path).stdout)

    everything = ["base", "inner/f", "kept.tmp", "new/c", "ours/house"]
    assert walked(".") == [f"{name}.rules" for name in everything]
    assert walked("..") == [f"../table/{name}.rules" for name in everything]
    assert walked("new") == ["new/c.rules"]
    assert walked("drafts") == ["drafts/a.rules"]
    os.remove("new/c.rules")
    assert "no `.rules` files" in run("check", "new").stderr


def test_without_git_a_folder_is_walked_whole(monkeypatch):
    write({"drafts/a.rules": BASE})
    monkeypatch.setenv("PATH", "")
    assert run("check", ".").stdout.count(": ok") == 3


def test_git_diff():
    commit({"old.rules": "define gone = 1\n"})
    sh(recipe("diff.rulelang.command"))
    write({"ours/house.rules": HOUSE.replace("4", "5"), "-new.rules": "define x = (\n"})
    told = sh("rm old.rules && git add -N -- -new.rules && cd ours && git diff")
    assert "soak 4 -> 5" in told and "0.50 -> 0.17" in told
    assert "Deleted old.rules" in told and "can't be compared" in told
    assert "+  soak = 5" in sh("git diff --no-ext-diff")


def test_git_show_after_the_base_has_moved():
    commit({"ours/house.rules": HOUSE.replace("4", "5")})
    sh("git mv base.rules core.rules && git mv ours/house.rules house.rules")
    commit({"house.rules": HOUSE.replace("4", "6").replace("../base", "./core")})
    sh(recipe("diff.rulelang.command"))
    assert "soak 4 -> 5" in sh("git show --ext-diff HEAD~1")
    told = sh("git show --ext-diff -M30")
    assert "Renamed ours/house.rules to house.rules" in told and "soak 5 -> 6" in told


def test_git_difftool():
    write({"ours/house.rules": HOUSE.replace("4", "5")})
    assert "soak 4 -> 5" in sh("cd ours\n" + recipe("difftool"))


def merged(ours, theirs, succeeds=True):
    sh(recipe("merge.rulelang.driver") + "git checkout -qb theirs")
    commit({"base.rules": theirs})
    sh("git checkout -q main && git checkout -q theirs .gitattributes")
    commit({"base.rules": ours})
    sh("git merge -m Merge theirs", succeeds)
    return Path("base.rules").read_text("utf-8")


def with_rows(*rows, header="name | soak", rule="-|-"):
    table = "".join(f"  | {row} |\n" for row in (header, rule, *rows))
    text = re.sub(r"(?m)(^  \|.*\n)+", table, BASE)
    return CliRunner().invoke(cli, ["fmt", "-"], input=text).stdout


def test_git_merges_a_realigned_table():
    ours = with_rows("Leather | 1", "Mail | 3", "Dragon Scale Hauberk | 5")
    theirs = with_rows("Leather | 0", "Mail | 2", "Plate | 4")
    both = with_rows("Leather | 0", "Mail | 3", "Dragon Scale Hauberk | 5", "Plate | 4")
    assert merged(ours, theirs.replace("d6", "d8")) == both.replace("d6", "d8")


def test_git_leaves_a_conflict_on_just_its_row():
    ours = with_rows("Leather | 1", "Mail | 3", "Dragon Scale Hauberk | 5")
    told = merged(ours, with_rows("Leather | 0", "Mail | 4"), succeeds=False)
    taking_theirs = re.sub(
        r"<<<<<<< ours\n.*Mail.*3.*\n=======\n(.*\n)>>>>>>> theirs\n", r"\1", told
    )
    assert taking_theirs == with_rows("Leather | 0", "Mail | 4", "Dragon Scale Hauberk | 5")


def by_driver(ours, theirs):
    write({"O": BASE, "A": ours, "B": theirs})
    result = run("fmt", "--merge", "O", "A", "B")
    return result.exit_code, Path("A").read_text("utf-8")


def test_a_new_column_merges_with_a_changed_cell_and_a_comment():
    wide = {"header": "name | cost | soak", "rule": "-|-|-"}
    ours = with_rows("Leather | 5 | 1", "Mail | 40 | 2", **wide)
    theirs = with_rows("Leather | 1", "Mail | 3", "Hide | 1")
    both = with_rows("Leather | 5 | 1", "Mail | 40 | 3", "Hide | | 1", **wide)
    theirs, both = (
        text.replace("  | Hide", "  # Ours | only\n  | Hide") for text in (theirs, both)
    )
    assert by_driver(ours, theirs) == by_driver(theirs, ours) == (0, both)


@pytest.mark.parametrize(
    "ours",
    [
        with_rows("Leather | 1"),
        with_rows("Leather", "Mail", header="name", rule="-"),
        with_rows("Leather | 1", "Chain Mail | 2"),
    ],
)
def test_no_change_is_lost_to_a_deleted_row_or_column(ours):
    theirs = with_rows("Leather | 1", "Mail | 77")
    for code, text in by_driver(ours, theirs), by_driver(theirs, ours):
        assert code == 1 and "77" in text


@pytest.mark.parametrize("path", sorted((ROOT / "rulesets").glob("*.rules")), ids=lambda p: p.stem)
def test_a_merge_with_nothing_to_do_keeps_every_byte(path):
    text = path.read_bytes().replace(b"\n", b"\r\n")
    for name in "OAB":
        Path(name).write_bytes(text)
    assert run("fmt", "--merge", "O", "A", "B").exit_code == 0
    assert Path("A").read_bytes() == text


def install_pre_commit():
    pytest.importorskip("pre_commit")
    write({"../hooks/.pre-commit-hooks.yaml": (ROOT / ".pre-commit-hooks.yaml").read_text()})
    rev = sh("cd ../hooks; git init -q; git add .; git commit -qm Hooks; git rev-parse HEAD")
    config = recipe("repos:").replace("/path/to/rulelang", os.path.abspath("../hooks"))
    # Pre-commit would install rulelang from the network. This runs the one that is being tested.
    config = re.sub(r"( +)- id: .*\n", r"\g<0>\1  language: system\n", config)
    commit({".pre-commit-config.yaml": config.replace("COMMIT", f'"{rev.strip()}"')})
    sh("pre-commit install")


@pytest.mark.parametrize("install", [install_pre_commit, lambda: sh(recipe(".git/hooks"))])
def test_the_hooks_judge_the_commit(install):
    install()
    write({"top.rules": 'extends "./lib.rules"\n', "lib.rules": BASE})
    write({"drafts/a.rules": "?", "untracked.rules": "?", "ours/house.rules": "not staged"})
    told = sh("git add top.rules && git commit -m Top", succeeds=False)
    assert "no file `lib.rules` in what is staged" in told and "`git add`" in told
    sh("git add lib.rules && git commit -m Top")
    assert "top.rules:1" in sh("git rm -q --cached lib.rules && git commit -m Gone", succeeds=False)


def test_pre_commit_formats_what_is_committed():
    install_pre_commit()
    write({"new.rules": BASE.replace(" = ", "=")})
    assert "new.rules: formatted" in sh("git add . && git commit -m New", succeeds=False)
    assert Path("new.rules").read_text() == BASE


def test_the_check_sees_what_commit_all_adds_and_passes_with_no_rules():
    sh(recipe(".git/hooks"))
    write({"base.rules": "?"})
    sh("git commit -am Broken", succeeds=False)
    sh("git rm -qrf base.rules ours && git commit -m Empty")


def test_before_the_first_commit_everything_is_added():
    sh("git checkout -q --orphan fresh")
    assert [file[0] for file in changed("--staged")] == ["added", "added"]
    sh("git commit -qm Fresh")
    assert "share no commit" in run("diff", "main...fresh").stderr


def test_a_file_that_neither_side_can_read_is_not_called_unchanged():
    Path("latin.rules").write_bytes(b"# \xe9")
    commit({})
    Path("latin.rules").write_bytes(b"# \xe8")
    assert "UTF-8" in run("diff").stderr
