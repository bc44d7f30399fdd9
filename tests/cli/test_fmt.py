import errno
import os
import random
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from rulelang.cli.group import cli
from rulelang.loader import bundled, bundled_source

UNTIDY, TIDY = "\ufeffoption é=1\r\n".encode(), "\ufeffoption é = 1\r\n".encode()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.rules").write_bytes(UNTIDY)


def fmt(*words, stdin=None):
    return CliRunner().invoke(cli, ["fmt", *words], input=stdin, catch_exceptions=False)


def test_a_folder_is_formatted_all_the_way_down():
    Path("inner").mkdir()
    for name in ("inner/b.rules", "notes.txt"):
        Path(name).write_bytes(UNTIDY)
    result = fmt(".")
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (0, "2 files formatted")
    assert Path("a.rules").read_bytes() == Path("inner/b.rules").read_bytes() == TIDY
    assert Path("notes.txt").read_bytes() == UNTIDY


@pytest.mark.parametrize("flag", ["--check", "--diff"])
def test_checking_writes_nothing(flag):
    result = fmt(flag, "a.rules")
    assert (result.exit_code, Path("a.rules").read_bytes()) == (1, UNTIDY)
    assert "a.rules: not formatted" in result.stdout
    assert ("option é = 1" in result.stdout) == (flag == "--diff")
    fmt("a.rules")
    assert fmt(flag, "a.rules").exit_code == 0


def test_a_tidy_file_is_not_rewritten():
    Path("a.rules").write_bytes(TIDY)
    os.utime("a.rules", (1, 1))
    assert fmt("a.rules").stdout == "1 file already formatted\n"
    assert Path("a.rules").stat().st_mtime == 1


@pytest.mark.parametrize("data", [b"option x=1\noption y=(", b"option x=1\n# caf\xe9"])
def test_a_bad_file_is_left_alone_and_the_rest_go_on(data):
    Path("0.rules").write_bytes(data)
    result = fmt(".")
    assert result.exit_code == 1
    assert "0.rules:2:" in result.stderr
    assert (Path("0.rules").read_bytes(), Path("a.rules").read_bytes()) == (data, TIDY)


def test_standard_input():
    assert fmt("-", stdin=UNTIDY).stdout_bytes == TIDY
    assert fmt("--check", "-", stdin=UNTIDY).exit_code == 1
    broken = fmt("-", stdin="option (")
    assert (broken.exit_code, broken.stdout) == (1, "")
    assert fmt("-", "a.rules").exit_code == 2


@pytest.mark.parametrize(
    ("path", "says"), [("b.rules", "no file"), ("armor-value", "is a bundled")]
)
def test_no_such_file(path, says):
    result = fmt(path)
    assert result.exit_code == 1
    assert says in result.stderr


def test_a_failed_write_is_explained(monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    result = fmt("a.rules")
    assert (result.exit_code, Path("a.rules").read_bytes()) == (1, UNTIDY)
    assert "I can't write `a.rules`: No space left on device." in result.stderr


def patched(text, shown):
    """The text, once the hunks that `--diff` showed are applied where they say."""
    old, new, at = text.split("\n"), [], 0
    for line in shown.split("\n")[1:-2]:
        if hunk := re.match(r"@@ -(\d+)\S* \+(\d+)", line):
            new, at = new + old[at : int(hunk[1]) - 1], int(hunk[1]) - 1
            assert len(new) == int(hunk[2]) - 1
            continue
        if line[0] != "+":
            assert old[at] == line[1:]
            at += 1
        new += [line[1:]] * (line[0] != "-")
    return "\n".join(new + old[at:])


@pytest.mark.parametrize("name", bundled())
def test_the_diff_leads_to_the_formatted_text_and_has_only_the_untidy_lines(name):
    rng, lines = random.Random(name), bundled_source(name).text.splitlines()
    untidy = [line + rng.choice(("", "", " ", " \n" * (not line))) for line in lines]
    untidy = [re.sub(r" +\|$", "|", line) if rng.random() < 0.3 else line for line in untidy]
    text = "\n".join(untidy) + "\n"
    shown = fmt("--diff", "-", stdin=text).stdout
    assert patched(text, shown) == fmt("-", stdin=text).stdout
    removed = [line[1:] for line in shown.splitlines() if line[0] == "-" and line[1:].strip()]
    assert removed == [new for new, old in zip(untidy, lines, strict=True) if old and new != old]


@pytest.mark.parametrize("tidy", ["# note {}", "# the same note"])
def test_a_long_file_with_every_other_line_untidy_is_compared_line_for_line(tidy):
    text = "".join(f"{tidy}\n{tidy} \n".format(n, n) for n in range(6_000))
    signs = "".join(line[0] for line in fmt("--diff", "-", stdin=text).stdout.splitlines()[2:])
    assert signs == " -+" * 6_000
