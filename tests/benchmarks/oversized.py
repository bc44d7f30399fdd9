"""Times the oversized cases of tests/limits at the default limits, and prints the worst.

Each runs in a process of its own, under a 1 GB cap on address space, so it needs Linux. Names given
as arguments pick some cases. Those, and any that are slow, are listed on standard error. A wrong
answer, a crash or a hang gives exit status 1.
"""

import multiprocessing
import resource
import sys
from pathlib import Path

import rulelang

sys.path.insert(0, str(Path(__file__).parent.parent))

from limits.cases import CASES
from limits.trials import SECONDS, attempt, procedure

MEMORY_CAP = 1 << 30
#: A case has hung once it has had this many times its stated time.
PATIENCE = {"load": 8, "run": 8, "odds": 2}


def run_case(case, pipe):
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    seconds = 2 + SECONDS[case.stage] * PATIENCE[case.stage]
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
    try:
        found = attempt(case.make(case.size), rulelang.Limits())
    except Exception as error:
        found = f"FAILED: {type(error).__name__}: {' '.join(str(error).split())[:200]}", 0, 0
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
        return "FAILED: it hung or crashed", 0, 0, 0
    finally:
        process.join()


def main(names):
    rulelang.loads(procedure("out = 1"))  # builds the parser, which a process does once
    cases = [CASES[name] for name in names or CASES]
    worst, failed = dict.fromkeys(("load", "run", "odds", "memory"), 0), False
    for case in cases:
        ending, loading, asking, peak = measured(case)
        for measure, found in (("load", loading), (case.stage, asking), ("memory", peak)):
            worst[measure] = max(worst[measure], found)
        failed |= "FAILED" in ending
        if names or "FAILED" in ending or loading > SECONDS["load"] or asking > SECONDS[case.stage]:
            figures = f"{loading:.2f} s to load, {asking:.2f} s to ask, {peak:.0f} MB"
            print(f"{case.name}: {ending}; {figures}", file=sys.stderr)
    print(
        f"The worst of {len(cases)} cases take {worst['load']:.1f} s to load, {worst['run']:.1f} s "
        f"for one run, {worst['odds']:.1f} s for odds, a fight\nor a file's examples, and "
        f"{worst['memory']:.0f} MB."
    )
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
