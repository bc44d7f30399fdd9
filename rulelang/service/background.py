"""Works out slow questions in other processes, where they can be stopped at once."""

import multiprocessing
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain
from multiprocessing.connection import Connection

from rulelang.diagnostics import Diagnostic
from rulelang.limits import Limits
from rulelang.report.data import Data
from rulelang.service import Service, failure_line
from rulelang.service.requests import bad_request, request_id

MOST_WORKERS = 4


class _Worker:
    def __init__(self, limits: Limits) -> None:
        # A fork would copy locks that other threads hold.
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_work, args=(theirs, limits), daemon=True)
        self.process.start()
        theirs.close()


def _work(pipe: Connection, limits: Limits) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server ends it
    service = Service(limits)
    with suppress(EOFError, OSError):
        while True:
            pipe.send(service.answer(pipe.recv()))


class Background:
    """Each request that is submitted gets just one reply, through `send`, from any thread."""

    def __init__(self, limits: Limits, send: Callable[[str], None]) -> None:
        self._limits, self._send = limits, send
        self._threads, self._lock = ThreadPoolExecutor(MOST_WORKERS), threading.Lock()
        self._idle: list[_Worker] = []
        #: By each open request's id, a list of its own, which has its worker once it has begun.
        self._open: dict[object, list[_Worker]] = {}

    def submit(self, request: Data, line: bytes) -> None:
        identity, job = request_id(request), list[_Worker]()
        if identity is None or identity in self._open:
            raise bad_request("A `background` request needs an `id` that no open one has.")
        self._open[identity] = job
        self._threads.submit(self._run, identity, job, line)

    def cancel(self, identity: object) -> bool:
        """Whether it was still open."""
        with self._lock:
            if (job := self._open.pop(identity, None)) is None:
                return False
            for worker in job:
                worker.process.kill()
        cancelled = Diagnostic("cancelled", "The question was cancelled.")
        self._send(failure_line(identity, "cancelled", cancelled))
        return True

    def wait(self) -> None:
        self._threads.shutdown()

    def stop(self) -> None:
        """What is still open gets no reply."""
        with self._lock:
            for worker in chain(self._idle, *self._open.values()):
                worker.process.kill()
            self._open.clear()

    def _run(self, identity: object, job: list[_Worker], line: bytes) -> None:
        try:
            with self._lock:
                if self._open.get(identity) is not job:
                    return
                job.append(self._idle.pop() if self._idle else _Worker(self._limits))
            job[0].pipe.send(line)
            reply, alive = job[0].pipe.recv(), job
        except (EOFError, OSError):
            lost = Diagnostic("internal-error", "The process that had this question has ended.")
            reply, alive = failure_line(identity, "internal", lost), []
        with self._lock:
            if self._open.get(identity) is not job:
                return
            del self._open[identity]
            self._idle += alive
        self._send(reply)
