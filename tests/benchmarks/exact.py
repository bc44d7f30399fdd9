"""Races rulelang against dyce and icepool on exact odds and fights, in time and in memory."""

import gc
import sys
import tracemalloc
import warnings
from functools import cache, partial
from statistics import geometric_mean
from typing import NamedTuple

import attacks
import fights
import pools
import tables
from timing import Failed, Plan, Prepare, TooSlow, at_most, best_time, best_times, timed
from workload import SOLVER, Workload, comparable, fresh_call

import rulelang

ODDS = [*attacks.WORKLOADS, *pools.WORKLOADS]
PEERS = ("dyce", "icepool")

warnings.filterwarnings("ignore", message=".*experimental")
sys.setrecursionlimit(20_000)  # for the peers' recursions


class Entry(NamedTuple):
    #: None if it was given up.
    seconds: float | None
    prepare: Prepare


class Race(NamedTuple):
    name: str
    ours: Entry
    #: By peer, and then by formulation.
    entries: dict[str, dict[str, Entry]]
    load: float
    compile: float

    def best(self, *peers: str) -> tuple[str, Entry] | None:
        """The fastest formulation that finished among these peers, or among them all."""
        finished = [
            (peer, entry)
            for peer in peers or self.entries
            for entry in self.entries.get(peer, {}).values()
            if entry.seconds
        ]
        return min(finished, key=lambda found: found[1].seconds, default=None)

    def ratio(self, *peers: str) -> float | None:
        found = self.best(*peers)
        return found and found[1].seconds / self.ours.seconds


def checked_trials(workload: Workload, label: str, expected: object, plan: Plan) -> dict:
    """Runs each formulation once, giving up on those that can no longer be their peer's best."""
    trials = {}
    for peer, formulations in workload.formulations.items():
        best = float("inf")
        for formulation in formulations:
            prepare = partial(fresh_call, peer, formulation, workload.sizes[label])
            try:
                with at_most(min(patience(plan), 0.2 + 2 * best)):
                    seconds, answer = timed(prepare())
            except TooSlow:
                trials[peer, formulation.__name__] = Entry(None, prepare)
                continue
            if comparable(answer) != expected:
                raise Failed(
                    f"{workload.name}: {label}: rulelang's answer differs from that of "
                    f"{peer}, `{formulation.__name__}`."
                )
            trials[peer, formulation.__name__] = Entry(seconds, prepare)
            best = min(best, seconds)
    if not any(entry.seconds for entry in trials.values()):
        raise Failed(f"{workload.name}: {label}: no peer finished, so nothing is checked.")
    return trials


def patience(plan: Plan) -> int:
    """The seconds after which a peer's formulation is given up."""
    return 3 if plan.quick else 10


@cache
def race(workload: Workload, label: str, plan: Plan) -> Race:
    ask = partial(workload.ask, first_procedure(workload), **workload.sizes[label])
    trials = checked_trials(workload, label, comparable(ask()), plan)
    rivals = {key: entry.prepare for key, entry in trials.items() if entry.seconds}
    best_of = best_times({"rulelang": lambda: ask} | rivals, plan)
    entries: dict[str, dict[str, Entry]] = {}
    for (peer, name), entry in trials.items():
        seconds = entry.seconds and min(entry.seconds, best_of[peer, name])
        entries.setdefault(peer, {})[name] = Entry(seconds, entry.prepare)
    ours = Entry(best_of["rulelang"], lambda: ask)
    return Race(f"{workload.name}: {label}", ours, entries, *one_off_costs(workload, plan))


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


def chosen(
    workloads: list[Workload], plan: Plan, large: bool = False
) -> list[tuple[Workload, str]]:
    return [
        (workload, label)
        for workload in workloads
        for label in list(workload.sizes)[large:]
        if plan.wants(f"{workload.name}: {label}")
    ]


def report_times(workloads: list[Workload], plan: Plan, fighting: bool) -> list[Race]:
    peers = (*PEERS, SOLVER) if fighting else PEERS
    ratios = ("We are faster by", "Target", *(["Faster than the solver by"] if fighting else []))
    tables.header("Workload", "rulelang", *peers, *ratios, "Our load + compile, once")
    done = []
    for workload, label in chosen(workloads, plan):
        found = race(workload, label, plan)
        target = 20 if fighting else 2 if found.best()[1].seconds > 0.0005 else 1
        tables.row(
            found.name,
            tables.duration(found.ours.seconds),
            *(peer_cell(found, peer, plan) for peer in peers),
            tables.times(found.ratio()),
            tables.at_least(found.ratio(), target),
            *([solver_cell(found, plan)] if fighting else []),
            f"{tables.duration(found.load)} + {tables.duration(found.compile)}",
        )
        done.append(found)
    if plan.each:
        tables.header("Workload", "Peer", "Formulation", "Time")
        for found in done:
            for peer, entries in found.entries.items():
                for name, (seconds, _) in entries.items():
                    time = tables.duration(seconds) if seconds else "given up"
                    tables.row(found.name, peer, name, time)
    return done


def peer_cell(found: Race, peer: str, plan: Plan) -> str:
    if best := found.best(peer):
        return tables.duration(best[1].seconds)
    return f"over {patience(plan)} s" if peer in found.entries else "-"


def solver_cell(found: Race, plan: Plan) -> str:
    if ratio := found.ratio(SOLVER):
        return tables.times(ratio)
    return f"over {tables.times(patience(plan) / found.ours.seconds)}"


def report_mean(what: str, done: list[Race], target: float) -> None:
    if done:
        mean = geometric_mean(found.ratio() for found in done)
        verdict = tables.at_least(mean, target)
        print(f"\nGeometric mean of {len(done)} {what}: {tables.times(mean)} ({verdict}).")


_odds_done: list[Race] = []


def report_odds(plan: Plan) -> None:
    if not chosen(ODDS, plan):
        return
    tables.heading(
        "Exact odds",
        "A peer's time is that of its fastest formulation, with its caches emptied for each call.\n"
        "The ratio is to the faster peer. Every side ends with integer weights, or an exact mean.",
    )
    _odds_done[:] = report_times(ODDS, plan, fighting=False)
    report_mean("odds", _odds_done, 10)


def report_fights(plan: Plan) -> None:
    if not chosen(fights.WORKLOADS, plan):
        return
    tables.heading(
        "Exact fights",
        "Under dyce and icepool, a loop or recursion in plain Python steps the peer's dice.\n"
        "The ratio is to the fastest of the three. Every side ends with reduced fractions.",
    )
    done = report_times(fights.WORKLOADS, plan, fighting=True)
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
    if not (large := chosen([*ODDS, *fights.WORKLOADS], plan, large=True)):
        return
    tables.heading(
        "Peak memory on the large workloads",
        "The most that one question holds at once, by `tracemalloc`, beside the fastest peer.",
    )
    tables.header("Workload", "rulelang", "Peer", "Its peak", "Ours to its", "Target")
    for workload, label in large:
        found = race(workload, label, plan)
        peer, entry = found.best()
        ours, theirs = peak_memory(found.ours), peak_memory(entry)
        tables.row(
            found.name,
            tables.amount(ours),
            peer,
            tables.amount(theirs),
            tables.times(ours / theirs),
            tables.no_more_than(ours / theirs, 1),
        )
