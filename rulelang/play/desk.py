"""Works out the pages' questions one at a time, the newest first."""

import _thread
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import NoReturn

if sys.platform == "win32":
    _NUDGE = signal.SIGBREAK
else:
    _NUDGE = signal.SIGUSR1
#: Windows notices Ctrl+C only between waits.
_LONGEST_WAIT = 0.5


class _Interrupted(BaseException):
    """Like `KeyboardInterrupt`, it passes through every `except Exception`."""


class Desk:
    """Only the main thread can be interrupted, so the work is done there and the server isn't.

    A question that is cancelled stops at once. One that a newer one overtakes starts again later.
    """

    def __init__(self) -> None:
        self._waiting: deque[tuple[Callable[[], str], Future[str]]] = deque()
        self._arrived = threading.Event()
        self._running: Future[str] | None = None
        signal.signal(_NUDGE, self._give_way)

    def submit(self, work: Callable[[], str]) -> Future[str]:
        """May be called from any thread."""
        answer: Future[str] = Future()
        answer.add_done_callback(lambda _: _thread.interrupt_main(_NUDGE))
        self._waiting.append((work, answer))
        self._arrived.set()
        _thread.interrupt_main(_NUDGE)
        return answer

    def work(self) -> NoReturn:
        while True:
            self._arrived.clear()
            if self._waiting:
                self._attempt(*self._waiting.pop())
            else:
                self._arrived.wait(_LONGEST_WAIT)

    def _attempt(self, work: Callable[[], str], answer: Future[str]) -> None:
        try:
            self._running = answer
            self._give_way()
            reply = work()
            self._running = None
        except _Interrupted:
            if not answer.cancelled():
                self._waiting.appendleft((work, answer))
        else:
            with suppress(InvalidStateError):  # cancelled at the last moment
                answer.set_result(reply)

    def _give_way(self, *signalled: object) -> None:
        if self._running and (self._running.cancelled() or self._arrived.is_set()):
            self._running = None
            raise _Interrupted
