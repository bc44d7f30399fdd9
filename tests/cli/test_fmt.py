import errno
import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from rulelang.cli import cli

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
