"""Writing an author's file without ever leaving half of it."""

import errno
import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """Afterwards the file holds exactly `data`, or after an `OSError`, exactly what it held before.

    A link stays a link and its target is written. Permissions are kept, and obeyed.
    """
    target = Path(os.path.realpath(path))
    exists = target.exists()
    # A rename asks only the folder's permission, and would replace a device or a read-only file.
    if exists and not (target.is_file() and os.access(target, os.W_OK)):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), os.fspath(path))
    draft = target.with_name(f".rulelang-{secrets.token_hex(8)}.tmp")
    try:
        with open(draft, "xb", opener=_open_privately if exists else None) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if exists:
            _keep_owner(target, draft)
            shutil.copymode(target, draft)
        os.replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def _open_privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _keep_owner(target: Path, draft: Path) -> None:
    if hasattr(os, "chown"):
        old = target.stat()
        # Only root may give a file away, but anyone may keep a group that they are in.
        with suppress(OSError):
            os.chown(draft, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
