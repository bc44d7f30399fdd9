"""Times the oversized cases of tests/limits at the default limits, and prints Markdown.

Each runs in a process of its own, under a 1 GB cap on address space, so it needs Linux. Names given
as arguments pick some cases, or `scaling`. A missed time is marked in its row. A wrong answer, a
crash or a hang gives exit status 1.
"""

import gc
import multiprocessing
import resource
import sys
from pathlib import Path
from time import process_time

import rulelang

sys.path.insert(0, str(Path(__file__).parent.parent))

from limits.cases import CASES
from limits.trials import SECONDS, attempt, each, procedure

MEMORY_CAP = 1 << 30
#: A case has hung once it has had this many times its stated time.
PATIENCE = {"load": 8, "run": 8, "odds": 2}
#: Ten times the size may cost this many times as much.
FAIR_RATIO = 15


def run_case(case, pipe):
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    seconds = 2 + SECONDS[case.stage] * PATIENCE[case.stage]
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
    try:
        found = attempt(case.make(case.size), rulelang.Limits())
    except Exception as error:
        found = f"**FAILED** {type(error).__name__}: {' '.join(str(error).split())[:200]}", 0, 0
    pipe.send((*found, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024))


def measured(case):
    """How it ended, the seconds of loading and of the question, and the peak megabytes."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(target=run_case, args=(case, theirs))
    process.start()
    theirs.close()
    try:
        return ours.recv()
    except EOFError:
        return "**FAILED** it hung or crashed", 0, 0, 0
    finally:
        process.join()


def seconds_against(taken, stated):
    return f"{taken:.2f}" if taken <= stated else f"**{taken:.2f} (over {stated})**"


def report_cases(cases):
    print("| Case | Ends in | Loading, s | Question, s | Peak, MB |\n|---|---|--:|--:|--:|")
    failed = late = 0
    for case in cases:
        ending, loading, asking, peak = measured(case)
        times = (loading, SECONDS["load"]), (asking, SECONDS[case.stage])
        cells = " | ".join(seconds_against(*time) for time in times)
        print(f"| {case.name.replace('_', ' ')} | {ending} | {cells} | {peak:.0f} |", flush=True)
        failed += "FAILED" in ending
        late += any(taken > stated for taken, stated in times)
    print(f"\n{len(cases)} cases: {failed} failed, and {late} took longer than stated.\n")
    return failed


def file_of(lines):
    text = procedure(each("out += x + {n}", lines), "input x = 0")
    return lambda: rulelang.loads(text).default.resolve()


def table_of(rows):
    row = "  | {n} | " + each("{n}", 20, " | ")
    text = procedure("out = t(1, 20)", top=f"table t:\n  | key | {each('{n}', 20, ' | ')}")
    text += each(row, rows)
    return lambda: rulelang.loads(text).default.resolve()


def fight_of(rounds):
    """Its chances stay short. Otherwise each round adds digits, and the answer itself grows."""
    text = procedure("hp -= 1", f"track hp = {rounds}\nuntil hp <= 0")
    pipeline = rulelang.loads(text).default
    return lambda: pipeline.fight(rounds=rounds).ends_on


def rounds_listed(rounds):
    pipeline = rulelang.loads(
        procedure("hp -= roll(d2) - 1", "track hp = 5\nuntil hp <= 0")
    ).default
    return lambda: pipeline.fight(rounds=rounds).ends_on


def best_time(action):
    readings = []
    for _ in range(5):
        gc.collect()
        start = process_time()
        action()
        readings.append(process_time() - start)
    return min(readings)


def report_scaling():
    print("| Ten times the | From | Before, ms | After, ms | Ratio |\n|---|--:|--:|--:|--:|")
    for name, make, size in (
        ("lines in a file", file_of, 500),
        ("rows in a table", table_of, 150),
        ("rounds in a fight", fight_of, 1000),
        ("rounds listed", rounds_listed, 50),
    ):
        before, after = best_time(make(size)), best_time(make(size * 10))
        ratio = f"{after / before:.1f}"
        ratio = ratio if after <= FAIR_RATIO * before else f"**{ratio} (over {FAIR_RATIO})**"
        print(f"| {name} | {size} | {before * 1000:.1f} | {after * 1000:.1f} | {ratio} |")


def main(names):
    rulelang.loads(procedure("out = 1"))  # builds the parser, which a process does once
    cases = [CASES[name] for name in names if name != "scaling"] if names else CASES.values()
    failed = report_cases(cases) if cases else 0
    if not names or "scaling" in names:
        report_scaling()
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
