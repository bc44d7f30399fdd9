"""Measures `rulelang serve`: its time for a request, and its memory over 100,000 of them.

    python tests/benchmarks/serve.py

It reads the memory from /proc, so it needs Linux.
"""

import json
import re
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

REQUESTS = 100_000
RULES = "procedure attack:\n  output taken = 0\n  step hurt:\n    taken = roll(d6) + {}\n"


def request(number):
    """Its sort, and its line. The values and texts never repeat, so a cache can only fill."""
    inputs = {"attack_bonus": number, "damage": f"d8+{number}"}
    on_bundled = {"ruleset": "armor-value", "inputs": inputs}
    match number % 20:
        case 0:
            return "odds, of a new small file", {"method": "odds", "text": RULES.format(number)}
        case 1:
            return "a bad line", {"method": f"method {number}"}
        case 2:
            return "a bad input", on_bundled | {"method": "resolve", "inputs": {f"n{number}": 1}}
        case 3:
            return "fight", on_bundled | {"method": "fight"}
        case 4 | 5 | 6 | 7:
            return "odds", on_bundled | {"method": "odds", "of": ["taken"]}
    return "resolve", on_bundled | {"method": "resolve", "seed": number}


def megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1024


def main():
    command, times = [sys.executable, "-m", "rulelang", "serve"], defaultdict(list)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        for number in range(1, REQUESTS + 1):
            sort, asked = request(number)
            started = time.perf_counter()
            server.stdin.write(json.dumps(asked).encode() + b"\n")
            server.stdin.flush()
            reply = server.stdout.readline()
            times[sort].append(time.perf_counter() - started)
            assert ("error" in json.loads(reply)) == sort.startswith("a bad"), reply
            if number % (REQUESTS // 10) == 0:
                print(f"after {number:7,} requests: {megabytes(server):.1f} MB", flush=True)
    for sort, taken in times.items():
        print(f"{sort}: median {statistics.median(taken) * 1000:.2f} ms")


if __name__ == "__main__":
    main()
