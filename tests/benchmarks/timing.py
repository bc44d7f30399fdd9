"""Clocks. They count CPU time and keep a low reading, so a busy machine does little harm."""

import gc
import re
import signal
import time
import timeit
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

#: How near an answer in floats must be: absolute on a chance, and relative on a mean.
PRECISION = 1e-9


class Plan(NamedTuple):
    """What to run, and how hard to try."""

    only: str = ""
    quick: bool = False
    each: bool = False

    def wants(self, name: str) -> bool:
        return self.only.lower() in name.lower()

    @property
    def rounds(self) -> int:
        """How many times the rivals take turns."""
        return 2 if self.quick else 5

    @property
    def turn(self) -> float:
        """The seconds that one rival spends repeating itself before the next has its turn."""
        return 0.02 if self.quick else 0.06


class Failed(Exception):
    """A wrong answer or an error, which leaves nothing worth timing."""


class TooSlow(BaseException):
    """Not an `Exception`, so that no library swallows it."""


@contextmanager
def at_most(seconds: float) -> Iterator[None]:
    def give_up(*_: object) -> None:
        raise TooSlow

    signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    # The thread's clock, since Linux coarsens the process's clock while a CPU timer is set.
    start = time.thread_time_ns()
    result = call()
    return (time.thread_time_ns() - start) / 1e9, result


CLOCK_COST = min(timed(lambda: None)[0] for _ in range(1000))
#: Makes the call to time. Whatever it does first, such as emptying caches, isn't timed.
Prepare = Callable[[], Callable[[], Any]]


def best_times(rivals: dict[Any, Prepare], plan: Plan) -> dict[Any, float]:
    """The rivals take turns, so that a slow spell of the machine falls on all of them.

    The clock now and then reads too little, so the lowest tenth of the readings is left out.
    """
    readings: dict[Any, list[float]] = {name: [] for name in rivals}
    for number in range(plan.rounds):
        for name, prepare in rivals.items():
            if number >= plan.rounds // 2 and min(readings[name]) > 0.5:
                continue
            gc.collect()
            end = time.thread_time() + plan.turn
            while True:
                readings[name].append(timed(prepare())[0] - CLOCK_COST)
                if time.thread_time() > end:
                    break
    return {name: sorted(times)[len(times) // 10] for name, times in readings.items()}


def best_time(call: Callable[[], Any], plan: Plan) -> float:
    return best_times({"": lambda: call}, plan)[""]


def best_per_call(statements: dict[str, str], names: dict[str, Any], plan: Plan) -> dict:
    """For calls too short to time one by one. Each statement runs on every `hit` in `hits`."""
    timers = {
        name: timeit.Timer(f"for hit in hits: {statement}", timer=time.thread_time, globals=names)
        for name, statement in statements.items()
    }
    best = dict.fromkeys(timers, float("inf"))
    for _ in range(plan.rounds * 10):
        for name, timer in timers.items():
            best[name] = min(best[name], timer.timeit(1) / len(names["hits"]))
    return best


def peak_memory() -> int:
    """`ru_maxrss` won't do, as it starts from the parent's."""
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])
