"""Races rulelang against dyce and icepool on exact odds and fights, in time and in memory."""

import gc
import sys
import tracemalloc
import warnings
from collections.abc import Iterator
from functools import cache, partial
from statistics import geometric_mean
from typing import NamedTuple

import attacks
import fights
import pools
import tables
from timing import Plan, Prepare, TooSlow, at_most, best_time, best_times, timed
from workload import Workload, comparable, fresh_call

import rulelang

ODDS = [*attacks.WORKLOADS, *pools.WORKLOADS]
PEERS = ("dyce", "icepool")
#: The seconds after which a peer's formulation is given up.
PATIENCE = 10

warnings.filterwarnings("ignore", message=".*experimental")
sys.setrecursionlimit(20_000)  # for the peers' recursions


class Entry(NamedTuple):
    seconds: float
    formulation: str
    prepare: Prepare


class Race(NamedTuple):
    name: str
    ours: Entry
    #: Each peer's fastest formulation, if any finished.
    peers: dict[str, Entry]
    load: float
    compile: float
    #: Every formulation's first time, or None if it was given up.
    trials: dict[str, float | None]

    @property
    def faster_peer(self) -> str:
        return min(self.peers, key=lambda peer: self.peers[peer].seconds)

    @property
    def ratio(self) -> float:
        return self.peers[self.faster_peer].seconds / self.ours.seconds


@cache
def race(workload: Workload, label: str, plan: Plan) -> Race:
    name, size = f"{workload.name}: {label}", workload.sizes[label]
    rivals: dict[str, Prepare] = {"rulelang": lambda: partial(workload.ask, procedure, **size)}
    procedure = first_procedure(workload)
    expected = comparable(workload.ask(procedure, **size))
    trials: dict[str, float | None] = {}
    for peer, formulations in workload.formulations.items():
        best = float("inf")
        for formulation in formulations:
            rival, prepare = (
                f"{peer} {formulation.__name__}",
                partial(fresh_call, peer, formulation, size),
            )
            try:
                with at_most(min(PATIENCE, 0.2 + 2 * best)):
                    seconds, answer = timed(prepare())
            except TooSlow:
                trials[rival] = None
                continue
            if comparable(answer) != expected:
                raise SystemExit(f"{name}: {rival} and rulelang give different answers.")
            trials[rival], best, rivals[rival] = seconds, min(best, seconds), prepare
    best_of = best_times(rivals, plan)
    peers: dict[str, Entry] = {}
    for rival in sorted(trials.keys() & best_of.keys(), key=best_of.__getitem__):
        peer, formulation_name = rival.split()
        peers.setdefault(peer, Entry(best_of[rival], formulation_name, rivals[rival]))
        trials[rival] = best_of[rival]
    if not peers:
        raise SystemExit(f"{name}: no peer finished in {PATIENCE} s, so the answer is unchecked.")
    ours = Entry(best_of["rulelang"], "", rivals["rulelang"])
    return Race(name, ours, peers, *one_off_costs(workload, plan), trials)


def first_procedure(workload: Workload) -> rulelang.Pipeline:
    return rulelang.loads(workload.rules).default


@cache
def one_off_costs(workload: Workload, plan: Plan) -> tuple[float, float]:
    """Loading, and what the first question takes beyond a later one, which is compiling."""
    small, procedure = next(iter(workload.sizes.values())), first_procedure(workload)
    found = best_times(
        {
            "first": lambda: partial(workload.ask, first_procedure(workload), **small),
            "later": lambda: partial(workload.ask, procedure, **small),
        },
        plan,
    )
    return best_time(partial(first_procedure, workload), plan), found["first"] - found["later"]


def races(workloads: list[Workload], plan: Plan, sizes: slice = slice(None)) -> Iterator[Race]:
    for workload in workloads:
        for label in list(workload.sizes)[sizes]:
            if plan.wants(f"{workload.name}: {label}"):
                yield race(workload, label, plan)


def report_times(workloads: list[Workload], plan: Plan, least: float | None) -> list[Race]:
    tables.header(
        "Workload", "rulelang", *PEERS, "We are faster by", "Target", "Our load + compile, once"
    )
    done = []
    for found in races(workloads, plan):
        slow_peer = found.peers[found.faster_peer].seconds > 0.0005
        tables.row(
            found.name,
            tables.duration(found.ours.seconds),
            *(peer_cell(found, peer) for peer in PEERS),
            tables.times(found.ratio),
            tables.at_least(found.ratio, least or (2 if slow_peer else 1)),
            f"{tables.duration(found.load)} + {tables.duration(found.compile)}",
        )
        done.append(found)
    if plan.each:
        tables.table(
            ("Workload", "Formulation", "Time"),
            [
                (found.name, rival, tables.duration(seconds) if seconds else "given up")
                for found in done
                for rival, seconds in found.trials.items()
            ],
        )
    return done


def peer_cell(found: Race, peer: str) -> str:
    if peer in found.peers:
        return tables.duration(found.peers[peer].seconds)
    tried = any(rival.startswith(peer) for rival in found.trials)
    return f"over {PATIENCE} s" if tried else "no solver"


def report_mean(what: str, done: list[Race], target: float) -> None:
    if done:
        mean = geometric_mean(found.ratio for found in done)
        verdict = tables.at_least(mean, target)
        print(f"\nGeometric mean of {len(done)} {what}: {tables.times(mean)} ({verdict}).")


_odds_done: list[Race] = []


def report_odds(plan: Plan) -> None:
    tables.heading(
        "Exact odds",
        "Each peer's time is that of its fastest formulation, with its caches emptied before each "
        "call.\nThe ratio is to the faster peer. Every side ends with integer weights, or an exact "
        "mean.",
    )
    _odds_done[:] = report_times(ODDS, plan, None)
    report_mean("odds", _odds_done, 10)


def report_fights(plan: Plan) -> None:
    tables.heading("Exact fights", "As for odds. Every side ends with reduced fractions.")
    done = report_times(fights.WORKLOADS, plan, 20)
    report_mean("fights", done, 20)
    if _odds_done:
        report_mean("odds and fights", _odds_done + done, 10)


def peak_memory(entry: Entry) -> int:
    call = entry.prepare()
    gc.collect()
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def report_memory(plan: Plan) -> None:
    tables.heading(
        "Peak memory on the large workloads",
        "The most that one question has allocated at once, by `tracemalloc`, beside the faster peer.",
    )
    tables.header("Workload", "rulelang", "Peer", "Its peak", "Ours to its", "Target")
    for found in races([*ODDS, *fights.WORKLOADS], plan, slice(1, None)):
        ours, theirs = peak_memory(found.ours), peak_memory(found.peers[found.faster_peer])
        tables.row(
            found.name,
            tables.amount(ours),
            found.faster_peer,
            tables.amount(theirs),
            tables.times(ours / theirs),
            tables.no_more_than(ours / theirs, 1),
        )
