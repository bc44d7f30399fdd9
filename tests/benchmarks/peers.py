"""Races rulelang against dyce and icepool, on odds and on fights."""

import sys
import warnings
from collections.abc import Callable
from functools import partial
from statistics import geometric_mean
from typing import NamedTuple

import attacks
import fights
import pools
import tables
from timing import PRECISION, Failed, Plan, TooSlow, at_most, best_times, timed
from workload import FLOATS, Workload, agrees, comparable, fresh_call

import rulelang

warnings.filterwarnings("ignore", message=".*experimental")
sys.setrecursionlimit(20_000)  # for the peers' recursions


class Result(NamedTuple):
    seconds: float
    #: The fastest peer, and how many times as long it takes.
    peer: str
    ratio: float

    def __str__(self) -> str:
        return f"{tables.duration(self.seconds)}, {tables.times(self.ratio)} {self.peer}"


def checked_rivals(workload: Workload, label: str, expected: object, plan: Plan) -> dict:
    """Runs each formulation once, giving up on those that can no longer be their peer's best."""
    rivals = {}
    for peer, formulations in workload.formulations.items():
        best = float("inf")
        for formulation in formulations:
            prepare = partial(fresh_call, peer, formulation, workload.sizes[label])
            try:
                with at_most(min(3 if plan.quick else 10, 0.2 + 2 * best)):
                    seconds, answer = timed(prepare())
            except TooSlow:
                continue
            if not agrees(comparable(answer), expected, PRECISION * (peer == FLOATS)):
                raise Failed(
                    f"{workload.name}: {label}: rulelang's answer differs from that of "
                    f"{peer}, `{formulation.__name__}`."
                )
            rivals[peer, formulation.__name__] = prepare
            best = min(best, seconds)
    if all(peer == FLOATS for peer, _ in rivals):
        raise Failed(f"{workload.name}: {label}: no exact peer finished, so nothing is checked.")
    return rivals


def race(workload: Workload, label: str, ours: dict[str, Callable], plan: Plan) -> dict:
    """A `Result` for each of our ways. Only our floats are held against the peers' floats."""
    rivals = checked_rivals(workload, label, comparable(ours["Exact"]()), plan)
    times = best_times({way: lambda ask=ask: ask for way, ask in ours.items()} | rivals, plan)
    if plan.each:
        for key in rivals:
            print(f"{label}: {', '.join(key)}: {tables.duration(times[key])}", file=sys.stderr)
    results = {}
    for way in ours:
        best = min((key for key in rivals if way == "Floats" or key[0] != FLOATS), key=times.get)
        results[way] = Result(times[way], best[0].split()[0], times[best] / times[way])
    return results


def odds_of(workload: Workload, size: dict) -> dict[str, Callable]:
    return {"Exact": partial(workload.ask, rulelang.loads(workload.rules).default, **size)}


def fights_of(workload: Workload, size: dict) -> dict[str, Callable]:
    fight, seen = rulelang.loads(workload.rules).default.fight, []
    exact = partial(workload.ask, fight, **size)

    def watched(*inputs, **settings):
        seen.append(fight(*inputs, **settings, exact=False))
        return seen[0]

    answer = comparable(workload.ask(watched, **size))
    if not (seen[0].error <= PRECISION and agrees(answer, comparable(exact()), seen[0].error)):
        raise Failed(f"{workload.name}: the floats aren't within {seen[0].error} of the fractions.")
    return {"Floats": partial(workload.ask, partial(fight, exact=False), **size), "Exact": exact}


def report(
    title: str, workloads: list[Workload], ways: tuple[str, ...], ours: Callable, plan: Plan
) -> None:
    """One row for each workload: its small size, and then its large one."""
    ratios: dict[str, list[float]] = {way: [] for way in ways}
    wanted = [w for w in workloads if any(plan.wants(f"{w.name}: {label}") for label in w.sizes)]
    if not wanted:
        return
    tables.heading(title)
    tables.header("Workload", "Small", *ways, "Large", *ways)
    for workload in wanted:
        cells = []
        for label, size in workload.sizes.items():
            results = {}
            if plan.wants(f"{workload.name}: {label}"):
                results = race(workload, label, ours(workload, size), plan)
            cells += [label, *(str(results.get(way, "")) for way in ways)]
            for way, result in results.items():
                ratios[way].append(result.ratio)
        tables.row(workload.name, *cells)
    means = (f"{way.lower()} {tables.times(geometric_mean(ratios[way]))}" for way in ways)
    print(f"\nGeometric mean: {', '.join(means)}.")


report_odds = partial(report, "Odds", [*attacks.WORKLOADS, *pools.WORKLOADS], ("Exact",), odds_of)
report_fights = partial(report, "Fights", fights.WORKLOADS, ("Floats", "Exact"), fights_of)
