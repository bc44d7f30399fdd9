import sys
import threading
import time

import pytest

from rulelang.play.scheduler import Scheduler


@pytest.fixture(autouse=True)
def _keep_the_hook(monkeypatch):
    monkeypatch.setattr(sys, "unraisablehook", sys.unraisablehook)


class Finished(Exception):
    pass


def work_while(visitor):
    """Runs a scheduler on this thread, and the visitor on another."""
    scheduler = Scheduler()

    def finish():
        raise Finished

    def visit():
        try:
            visitor(scheduler)
        finally:
            scheduler.submit(finish)

    threading.Thread(target=visit, daemon=True).start()
    with pytest.raises(Finished):
        scheduler.work()


def test_an_overtaken_question_starts_again_and_a_cancelled_one_stops():
    log, started, stopped = [], threading.Semaphore(0), threading.Semaphore(0)

    def endless():
        try:
            log.append("endless")
            started.release()
            while True:
                time.sleep(0.001)
        finally:
            stopped.release()

    def visitor(scheduler):
        slow = scheduler.submit(endless)
        started.acquire(timeout=30)
        log.append(scheduler.submit(lambda: "quick").result(30) and None)
        log.append(stopped.acquire(timeout=30) and started.acquire(timeout=30))
        slow.cancel()
        log.append(stopped.acquire(timeout=30))

    work_while(visitor)
    assert log.count("endless") >= 2 and log.count(None) == 1 and log.count(True) == 2


def test_a_question_stops_even_if_the_first_interruption_lands_in_a_finalizer():
    started, log = threading.Event(), []

    class Slow:
        def __del__(self):
            started.set()
            while True:
                time.sleep(0.001)

    def endless():
        Slow()
        while True:
            time.sleep(0.001)

    def visitor(scheduler):
        slow = scheduler.submit(endless)
        started.wait(30)
        slow.cancel()
        log.append(scheduler.submit(lambda: "quick").result(30))

    work_while(visitor)
    assert log == ["quick"]
