"""What can happen to the process under any command: Ctrl-C, and a standard stream that fails."""

import io
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

_INTERRUPTED = 130
#: What to exit with, once a stream has failed.
_failures: list[int | str] = []


def say_stopped() -> int:
    """Gives the exit status."""
    print("\nStopped.", file=sys.stderr, flush=True)
    return _INTERRUPTED


@contextmanager
def stopping_at_once() -> Iterator[None]:
    """For imports, where Python may wrap a `KeyboardInterrupt`, or print it and go on."""
    usual = signal.getsignal(signal.SIGINT)
    if usual is signal.default_int_handler:
        signal.signal(signal.SIGINT, lambda *_: os._exit(say_stopped()))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)


@contextmanager
def guarded_streams() -> Iterator[None]:
    """Whichever code uses a standard stream, its failure is one plain error."""
    sys.stdin = _guarded(sys.stdin, 0, None)
    sys.stdout = _guarded(sys.stdout, 1, _Output)
    sys.stderr = _guarded(sys.stderr, 2, _Messages)
    try:
        yield
    finally:
        sys.stdout.flush()
        if _failures:  # said here, since a library may have caught the `SystemExit`
            sys.exit(_failures[0])


def _guarded(stream: Any, descriptor: int, writer: type[io.BufferedWriter] | None) -> Any:
    is_input = writer is None
    if stream is None:
        # It is closed. Opened the wrong way round it fails as it should, and no file can take it.
        os.dup2(os.open(os.devnull, os.O_WRONLY if is_input else os.O_RDONLY), descriptor)
    elif not isinstance(stream, io.TextIOWrapper):
        return stream
    elif not isinstance(getattr(stream.buffer, "raw", stream.buffer), io.FileIO):
        stream.reconfigure(errors="backslashreplace")  # a Windows console
        return stream
    raw = (_Input if is_input else io.FileIO)(descriptor, "r" if is_input else "w", closefd=False)
    return io.TextIOWrapper(
        writer(raw) if writer else io.BufferedReader(raw),
        stream.encoding if stream else "utf-8",
        "backslashreplace",  # authors' text may have letters that the locale can't write
        line_buffering=bool(stream and (stream.line_buffering or stream.write_through)),
    )


def _fail(what: str, error: OSError) -> NoReturn:
    """`SystemExit` gets past the code that would log an `OSError` and go on."""
    is_quiet = isinstance(error, BrokenPipeError)  # the reader has seen enough, as `head` does
    _failures.append(1 if is_quiet else f"error: I can't {what}: {error.strerror}.")
    sys.exit(_failures[0])


class _Input(io.FileIO):
    def readinto(self, buffer: Any, /) -> Any:
        try:
            return super().readinto(buffer)
        except OSError as error:
            _fail("read standard input", error)

    def readall(self) -> bytes:
        try:
            return super().readall()
        except OSError as error:
            _fail("read standard input", error)


class _Output(io.BufferedWriter):
    """The guard is above the buffer. Below it, Ctrl-C after a write would have that repeated."""

    def write(self, data: Any, /) -> int:
        self._attempt(super().write, data)
        return len(data)

    def flush(self) -> None:
        self._attempt(super().flush)

    def _attempt(self, action: Callable[..., object], *args: Any) -> None:
        if not _failures:  # Python flushes once more as it ends
            try:
                action(*args)
            except OSError as error:
                _fail("write to standard output", error)


class _Messages(_Output):
    def _attempt(self, action: Callable[..., object], *args: Any) -> None:
        with suppress(OSError):  # there is nowhere to say so, and the answer may still get out
            action(*args)
