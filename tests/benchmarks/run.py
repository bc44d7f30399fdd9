"""Times rulelang beside its peers, checks that the answers agree, and prints Markdown.

It needs Python 3.12 or newer on Linux, and `pip install -e ".[bench]"`.
Answers that differ, or an error, give exit status 1.
"""

import argparse
import os
import platform
import subprocess
import sys
from importlib import import_module, metadata
from pathlib import Path

from timing import Failed, Plan

HERE = Path(__file__).parent
#: Each section's module and function.
SECTIONS = {
    "resolve": ("resolution", "report"),
    "odds": ("peers", "report_odds"),
    "fights": ("peers", "report_fights"),
    "storm": ("storm", "report"),
    "large": ("questions", "report"),
    "features": ("features", "report"),
}
#: Sections that are whole scripts, and take no settings, with their headings.
SCRIPTS = {"serve": "Serve", "workbench": "The workbench", "oversized": "At the limits"}
PACKAGES = (
    *("lark", "numpy", "scipy", "dyce", "icepool", "stormpy"),
    *("zen-engine", "datalogic-py", "cel-expr-python", "starlark-pyo3"),
)


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return models[0] if models else platform.processor()


def describe_machine() -> None:
    installed = {found.name.replace("_", "-"): found.version for found in metadata.distributions()}
    versions = ", ".join(f"{name} {installed[name]}" for name in PACKAGES if name in installed)
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    print(
        f"# Benchmarks\n\n{processor()} ({platform.machine()}), {os.cpu_count()} cores of which "
        f"one is used, {memory:.0f} GiB, {platform.system()}, load {os.getloadavg()[0]:.1f}.\n"
        f"{platform.python_implementation()} {platform.python_version()}; {versions}."
    )


def main() -> None:
    known = [*SECTIONS, *SCRIPTS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(known))
    parser.add_argument("--only", default="", metavar="SUBSTRING", help="rows whose name has this")
    parser.add_argument("--quick", action="store_true", help="fewer repeats")
    parser.add_argument("--each", action="store_true", help="list every formulation's time too")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.sections if name not in known]:
        parser.error(f"no section is called {unknown[0]}; there are {', '.join(known)}")
    plan = Plan(arguments.only, arguments.quick, arguments.each)
    describe_machine()
    failures = []
    for name in arguments.sections or known:
        if name in SECTIONS:
            module, function = SECTIONS[name]
            try:
                getattr(import_module(module), function)(plan)
            except Failed as failure:
                failures.append(str(failure))
        elif arguments.sections or not plan.only:
            print(f"\n## {SCRIPTS[name]}\n", flush=True)
            if name == "workbench" and not os.environ.get("RULELANG_PYODIDE"):
                print("Not run: it needs a browser and RULELANG_PYODIDE. See workbench.py.")
            elif status := subprocess.call([sys.executable, HERE / f"{name}.py"]):
                failures.append(f"{name}.py ended with status {status}.")
    if failures:
        sys.exit("\n".join(["", *failures]))


if __name__ == "__main__":
    main()
