import os
import signal
import stat
import subprocess
import sys

import pytest

from rulelang.files import write_atomically

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs modes and links")


def test_bytes_are_written_as_given_and_nothing_else_is_left(tmp_path):
    data = "\ufeffé\r\nb\n".encode()
    write_atomically(tmp_path / "new.rules", data)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"new.rules": data}


@posix_only
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_permissions_are_kept(tmp_path, mode):
    file = tmp_path / "a.rules"
    file.write_bytes(b"old")
    file.chmod(mode)
    write_atomically(file, b"new")
    assert (file.read_bytes(), stat.S_IMODE(file.stat().st_mode)) == (b"new", mode)


def test_a_new_file_has_the_usual_permissions(tmp_path):
    (tmp_path / "usual").write_bytes(b"")
    write_atomically(tmp_path / "new", b"")
    assert (tmp_path / "new").stat().st_mode == (tmp_path / "usual").stat().st_mode


@posix_only
def test_a_link_is_followed(tmp_path):
    (tmp_path / "real").write_bytes(b"old")
    (tmp_path / "link").symlink_to("real")
    write_atomically(tmp_path / "link", b"new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_bytes() == b"new"


@posix_only
def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(PermissionError):
        write_atomically(tmp_path / "pipe", b"new")
    assert (tmp_path / "pipe").is_fifo()


def test_a_read_only_file_is_not_replaced(tmp_path):
    file = tmp_path / "a.rules"
    file.write_bytes(b"old")
    file.chmod(0o444)
    if os.access(file, os.W_OK):
        pytest.skip("root may write anything")
    with pytest.raises(PermissionError):
        write_atomically(file, b"new")
    assert file.read_bytes() == b"old"


def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError("No space left on device")

    (tmp_path / "a.rules").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        write_atomically(tmp_path / "a.rules", b"new")
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"a.rules": b"old"}


KILLED = """import os, signal, sys
from rulelang.files import write_atomically
step, sign, system = sys.argv[1:]
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # under nohup it comes ignored
if system != "linux":
    vars(os).pop("O_TMPFILE", None)
usual = getattr(os, step)
setattr(os, step, lambda *given: (os.kill(os.getpid(), getattr(signal, sign)), usual(*given)))
write_atomically("a.rules", b"new")
"""


def left_after_a_kill(folder, step, sign, system):
    (folder / "a.rules").write_bytes(b"old")
    command = [sys.executable, "-c", KILLED, step, sign, system]
    assert subprocess.run(command, cwd=folder).returncode == -getattr(signal, sign)
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@posix_only
@pytest.mark.parametrize("system", ["linux", "other"])
@pytest.mark.parametrize(("step", "sign"), [("fsync", "SIGTERM"), ("replace", "SIGHUP")])
def test_a_request_to_end_waits_for_the_file(tmp_path, step, sign, system):
    assert left_after_a_kill(tmp_path, step, sign, system) == {"a.rules": b"new"}


@pytest.mark.skipif(sys.platform != "linux", reason="needs files without names")
def test_a_crash_while_writing_leaves_no_draft(tmp_path):
    assert left_after_a_kill(tmp_path, "fsync", "SIGKILL", "linux") == {"a.rules": b"old"}


@posix_only
@pytest.mark.parametrize(("step", "system"), [("replace", "linux"), ("fsync", "other")])
def test_the_next_write_clears_a_draft_that_a_crash_left(tmp_path, step, system):
    assert len(left_after_a_kill(tmp_path, step, "SIGKILL", system)) == 2
    write_atomically(tmp_path / "b.rules", b"")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a.rules", "b.rules"]


def test_two_writers_in_one_folder_keep_to_their_own_drafts(tmp_path, monkeypatch):
    def after_another_write(draft, target):
        monkeypatch.undo()
        write_atomically(tmp_path / "b", b"second")
        os.replace(draft, target)

    monkeypatch.setattr(os, "replace", after_another_write)
    write_atomically(tmp_path / "a", b"first")
    assert {f.name: f.read_bytes() for f in tmp_path.iterdir()} == {"a": b"first", "b": b"second"}
