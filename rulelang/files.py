"""Writing an author's file without ever leaving half of it, or a draft beside it."""

import errno
import os
import secrets
import signal
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_DRAFT = ".rulelang{}.tmp"


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """Afterwards the file holds exactly `data`, or after an `OSError`, exactly what it held before.

    A link stays a link and its target is written. Permissions are kept, and obeyed.
    """
    target = Path(os.path.realpath(path))
    old = target.stat() if target.exists() else None
    # A rename asks only the folder's permission, and would replace a device or a read-only file.
    if old and not (target.is_file() and os.access(target, os.W_OK)):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), os.fspath(path))
    mode = 0o600 if old else 0o666
    with _signals_held(), _draft_in(target.parent) as draft:
        if not _written_unseen(draft, data, mode, old):
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                _fill(file, data, old)
        os.replace(draft, target)


def write_new(path: str | os.PathLike[str], data: bytes) -> None:
    """Raises `FileExistsError` if the name is taken. After any other `OSError` there is no file."""
    with _signals_held(), open(path, "xb") as file:
        try:
            _fill(file, data, None)
        except OSError:
            with suppress(OSError):  # it tries to write again
                file.close()
            os.unlink(path)
            raise


@contextmanager
def _signals_held() -> Iterator[None]:
    """A request to end the process waits until the file is written."""
    with ExitStack() as stack:
        if hasattr(signal, "pthread_sigmask"):
            ending = {signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM}
            before = signal.pthread_sigmask(signal.SIG_BLOCK, ending)
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


@contextmanager
def _draft_in(folder: Path) -> Iterator[Path]:
    """A name that is free before and after.

    Whoever can lock the folder uses the same name, and so clears away what a crash has left.
    """
    draft = folder / _DRAFT.format("-" + secrets.token_hex(8))
    with ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                stack.callback(os.close, lock := os.open(folder, os.O_RDONLY))
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                (usual := folder / _DRAFT.format("")).unlink(missing_ok=True)
                draft = usual
        stack.callback(draft.unlink, missing_ok=True)
        yield draft


def _written_unseen(draft: Path, data: bytes, mode: int, old: os.stat_result | None) -> bool:
    """On Linux a file can be written first and named last, so that even a crash leaves none."""
    if unnamed := getattr(os, "O_TMPFILE", 0):
        flags = unnamed | os.O_WRONLY
        with suppress(OSError), open(os.open(draft.parent, flags, mode), "wb") as file:
            _fill(file, data, old)
            # Python follows the link only if given a descriptor, which a full path then ignores.
            os.link(f"/proc/self/fd/{file.fileno()}", draft, src_dir_fd=file.fileno())
            return True
    return False


def _fill(file: BinaryIO, data: bytes, old: os.stat_result | None) -> None:
    file.write(data)
    file.flush()
    if old and sys.platform != "win32":
        # Only root may give a file away, but anyone may keep a group that they are in.
        with suppress(OSError):
            os.fchown(file.fileno(), old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
        os.fchmod(file.fileno(), stat.S_IMODE(old.st_mode))
    os.fsync(file.fileno())
