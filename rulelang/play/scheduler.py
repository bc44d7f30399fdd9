"""Works out the pages' questions one at a time, the newest first."""

import _thread
import signal
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from types import FrameType
from typing import NoReturn

if sys.platform == "win32":
    _NUDGE = signal.SIGBREAK
else:
    _NUDGE = signal.SIGUSR1
#: In seconds. Windows notices Ctrl+C only between waits.
_LONGEST_WAIT = 0.5
_BETWEEN_NUDGES = 0.01

Work = Callable[[], str]


class _Interrupted(BaseException):
    """Like `KeyboardInterrupt`, it passes through every `except Exception`."""


class Scheduler:
    """Only the main thread can be interrupted, so the work is done there and the server isn't.

    A question that is cancelled stops at once. One that a newer one overtakes starts again later.
    """

    def __init__(self) -> None:
        self._waiting: deque[tuple[Work, Future[str]]] = deque()
        self._arrived, self._is_busy = threading.Event(), threading.Event()
        self._running: Future[str] = Future()

    def submit(self, work: Work) -> Future[str]:
        """May be called from any thread."""
        answer: Future[str] = Future()
        self._waiting.append((work, answer))
        self._arrived.set()
        if self._is_busy.is_set():
            _thread.interrupt_main(_NUDGE)
        return answer

    def work(self) -> NoReturn:
        signal.signal(_NUDGE, self._give_way)
        report = sys.unraisablehook
        sys.unraisablehook = lambda lost: None if lost.exc_type is _Interrupted else report(lost)
        threading.Thread(target=self._watch, daemon=True).start()
        while True:
            self._arrived.clear()
            if self._waiting:
                self._attempt(*self._waiting.pop())
            else:
                self._arrived.wait(_LONGEST_WAIT)

    def _attempt(self, work: Work, answer: Future[str]) -> None:
        if answer.cancelled():
            return
        self._running = answer
        self._is_busy.set()
        try:
            reply = _interruptibly(work)
        except _Interrupted:
            self._waiting.appendleft((work, answer))
        else:
            with suppress(InvalidStateError):  # cancelled at the last moment
                answer.set_result(reply)
        finally:
            self._is_busy.clear()

    def _should_stop(self) -> bool:
        return self._arrived.is_set() or self._running.cancelled()

    def _watch(self) -> None:
        """It keeps on nudging, since Python drops an exception that lands in a finalizer."""
        while self._is_busy.wait():
            if self._should_stop():
                _thread.interrupt_main(_NUDGE)
            time.sleep(_BETWEEN_NUDGES)

    def _give_way(self, number: int, frame: FrameType | None) -> None:
        callers = (caller.f_code for caller, _ in traceback.walk_stack(frame))
        if _interruptibly.__code__ in callers and self._should_stop():
            raise _Interrupted


def _interruptibly(work: Work) -> str:
    return work()
