import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

SERVE = [sys.executable, "-m", "rulelang", "serve"]
HOST = Path(__file__).parents[2] / "docs" / "hosts" / "serve.mjs"


def good(identity):
    return json.dumps({"id": identity, "method": "highlight", "text": "é"}, ensure_ascii=False)


def test_every_bad_line_gets_a_reply_and_the_next_is_served():
    bad = [b"nonsense", b"\xff\xfe\x00", b"[" * 100_000, b"x" * 3_000_000, b" " * 3_000_000 + b"x"]
    lines = [part for n, line in enumerate(bad) for part in (line, good(n).encode() + b"\r", b"")]
    done = subprocess.run(
        [*SERVE, "--limit", "file_size=1000"],
        input=b"\n".join(lines) + good("unended").encode(),
        capture_output=True,
        env=os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"},
    )
    replies = [json.loads(line) for line in done.stdout.splitlines()]
    assert (done.returncode, done.stderr) == (0, b"")
    assert [reply["id"] for reply in replies if "result" in reply] == [0, 1, 2, 3, 4, "unended"]
    assert ["error" in reply for reply in replies] == [True, False] * len(bad) + [False]


def test_a_reply_comes_before_the_input_ends_and_a_closed_pipe_is_quiet():
    pipe = subprocess.PIPE
    with subprocess.Popen(SERVE, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0) as server:
        server.stdin.write(good(1).encode() + b"\n")
        assert json.loads(server.stdout.readline())["id"] == 1
        server.stdout.close()
        server.stdin.write(good(2).encode() + b"\n")
        server.stdin.close()
        assert server.stderr.read() == b""


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_the_node_host():
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    done = subprocess.run(
        ["node", HOST], capture_output=True, text=True, env=os.environ | {"PATH": path}, timeout=60
    )
    # Chain mail's penalty of 2 makes 8 enough: 13 faces of the d20.
    assert done.stdout.splitlines() == [
        "1 blocked, 2 stun, 1 real",
        "The chance to hit is 13/20",
        "`attack` has no input or track called `armour`.",
    ]
