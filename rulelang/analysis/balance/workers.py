"""Shares a long list of jobs among the machine's cores. Only the command line asks for that."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

J = TypeVar("J")
R = TypeVar("R")
#: In seconds: how long the jobs run before they are judged, how much must then be left for
#: other processes to be worth starting, and how much is sent to one at a time.
_WARMING_UP, _WORTH_SHARING, _BATCH = 0.5, 1.5, 0.2
#: Each may take all the memory that the limits allow.
_MOST_WORKERS = 8


def usable_cores() -> int:
    allowed = getattr(os, "sched_getaffinity", None)
    return min(_MOST_WORKERS, len(allowed(0)) if allowed else os.cpu_count() or 1)


def results_of(work: Callable[[J], R], jobs: Sequence[J], cores: int) -> Generator[R, None, None]:
    """In order. Closing it stops the work. With several cores, all must be picklable."""
    began, done = time.monotonic(), 0
    while done < len(jobs):
        spent, left = time.monotonic() - began, len(jobs) - done
        if min(cores, left) > 1 and done and spent > max(_WARMING_UP, _WORTH_SHARING * done / left):
            size = max(1, min(int(_BATCH * done / spent), left // (4 * cores)))
            batches = [jobs[start : start + size] for start in range(done, len(jobs), size)]
            for result in _in_parallel(work, batches, min(cores, left)):
                done += 1
                yield result
            cores = 1
        else:
            yield work(jobs[done])
            done += 1


def _in_parallel(
    work: Callable[[J], R], batches: Sequence[Sequence[J]], cores: int
) -> Generator[R, None, None]:
    """It ends early if the system won't start the processes, or kills one."""
    import multiprocessing
    from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor

    others, waiting = multiprocessing.active_children(), deque[Future[list[R]]]()
    # A fork is unsafe beside the progress bar's thread.
    context = multiprocessing.get_context("spawn")
    with (
        suppress(OSError, NotImplementedError, BrokenExecutor),
        ProcessPoolExecutor(cores, context, _start_worker) as pool,
    ):
        try:
            # Ctrl-C reaches them all, but only this one should speak. They inherit ignoring it.
            usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
            try:
                waiting.extend(pool.submit(_each, work, batch) for batch in batches[:cores])
            finally:
                signal.signal(signal.SIGINT, usual)
            for batch in batches[cores:]:
                waiting.append(pool.submit(_each, work, batch))
                if len(waiting) > 4 * cores:
                    yield from waiting.popleft().result()
            while waiting:
                yield from waiting.popleft().result()
        finally:
            # The pool would wait for the jobs that it has begun.
            for worker in set(multiprocessing.active_children()).difference(others):
                worker.terminate()


def _each(work: Callable[[J], R], jobs: Sequence[J]) -> list[R]:
    return [work(job) for job in jobs]


def _start_worker() -> None:
    import gc
    from multiprocessing import parent_process

    def end_with(parent: Any) -> None:
        parent.join()
        os._exit(1)

    gc.set_threshold(200_000)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with, args=[parent_process()], daemon=True).start()
