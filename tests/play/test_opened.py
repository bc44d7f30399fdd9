from unittest.mock import ANY

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulelang import Limits, RuleError
from rulelang.play.line_endings import plain_lines, with_endings_of
from rulelang.play.opened import ChangedOnDisk, OpenedFile


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_saving_keeps_the_line_endings_and_the_mark(tmp_path, mark, ending):
    path = tmp_path / "a.rules"
    path.write_bytes(f"{mark}é{ending}b".encode())
    opened = OpenedFile(str(path), Limits())
    assert opened.snapshot()["text"] == "é\nb"
    version = opened.save("é\nb\nc\n", opened.snapshot()["version"])
    assert path.read_bytes() == f"{mark}é{ending}b{ending}c{ending}".encode()
    assert opened.snapshot()["version"] == version


@pytest.mark.parametrize(
    ("before", "text", "after"),
    [
        ("a\nb\r\nc\r\nd\n", "a\nB\nc\nD\n", "a\nB\r\nc\r\nD\n"),
        ("a\nb\r\nc\r\n", "new\na\nb\nc\n", "new\r\na\nb\r\nc\r\n"),
        ("a\r\nb\nc\rd\n", "b\nc\nd", "b\nc\rd"),
        ("a\nb\r\nc\r\nd", "a\nb\nc\nd\ne", "a\nb\r\nc\r\nd\r\ne"),
        # Next to each other, a CR and an LF would be one line break.
        ("a\rb\n\nc\n", "a\n\nc\n", "a\r\rc\n"),
    ],
)
def test_saving_mixed_endings_changes_only_the_edited_lines(tmp_path, before, text, after):
    path = tmp_path / "a.rules"
    path.write_bytes(before.encode())
    opened = OpenedFile(str(path), Limits())
    opened.save(text, opened.snapshot()["version"])
    assert path.read_bytes() == after.encode()


@settings(derandomize=True, deadline=None)
@given(st.text("ab\r\n"), st.text("ab\n"))
def test_any_endings_read_back_as_the_text_that_was_saved(before, text):
    assert plain_lines(with_endings_of(before, text)) == text
    assert with_endings_of(before, plain_lines(before)) == before


def test_saving_no_change_leaves_mixed_endings_alone(tmp_path):
    path = tmp_path / "a.rules"
    path.write_bytes(b"a\r\nb\nc")
    OpenedFile(str(path), Limits()).save("a\nb\nc", None)
    assert path.read_bytes() == b"a\r\nb\nc"


def test_a_change_on_disk_is_kept_and_a_deleted_file_comes_back(soak):
    opened = OpenedFile(str(soak), Limits())
    version = opened.snapshot()["version"]
    soak.write_text("theirs")
    with pytest.raises(ChangedOnDisk):
        opened.save("mine", version)
    assert soak.read_text() == "theirs"
    soak.unlink()
    assert opened.snapshot() == {"text": None, "version": None, "trouble": ANY}
    opened.save("mine", version)
    assert soak.read_text() == "mine"


def test_bases_are_named_from_the_files_folder(house, soak):
    path = house.parent / "mine" / "top.rules"
    path.parent.mkdir()
    path.write_text('extends "../house.rules"')
    assert OpenedFile(str(path), Limits()).bases() == {
        "../house.rules": house.read_text(),
        "../soak.rules": soak.read_text(),
    }


def test_a_missing_file_is_an_error(tmp_path):
    with pytest.raises(RuleError, match="There is no file"):
        OpenedFile(str(tmp_path / "none.rules"), Limits())
