"""Measures the memory of `rulelang serve` over 100,000 requests.

    python tests/benchmarks/serve.py

It reads the memory from /proc, so it needs Linux.
"""

import json
import re
import subprocess
import sys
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
    command, sizes = [sys.executable, "-m", "rulelang", "serve"], []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        for number in range(1, REQUESTS + 1):
            sort, asked = request(number)
            server.stdin.write(json.dumps(asked).encode() + b"\n")
            server.stdin.flush()
            reply = server.stdout.readline()
            assert ("error" in json.loads(reply)) == sort.startswith("a bad"), reply
            if number in (REQUESTS // 10, REQUESTS * 7 // 10, REQUESTS):
                sizes.append(f"{megabytes(server):.0f} MB after {number:,}")
    print(f"Over unlike requests through a pipe, memory is {', '.join(sizes)}.")


if __name__ == "__main__":
    main()
