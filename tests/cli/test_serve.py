import json
import os
import shutil
import signal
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


ENDLESS = {"method": "odds", "ruleset": "armor-die", "trials": 10**12, "background": True}
QUICK = {"method": "odds", "ruleset": "armor-die", "of": ["hit"]}


@pytest.fixture
def server():
    command, pipe = [*SERVE, "--limit", f"work={10**15}"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0) as process:

        def exchange(*requests, replies):
            process.stdin.writelines(json.dumps(each).encode() + b"\n" for each in requests)
            return [json.loads(process.stdout.readline()) for _ in range(replies)]

        process.exchange = exchange
        yield process
        process.send_signal(signal.SIGINT)


def test_a_slow_question_holds_up_no_other_and_can_be_cancelled(server):
    others = QUICK | {"id": 2}, QUICK | {"id": 3, "background": True}
    quick = server.exchange(ENDLESS | {"id": 1}, *others, replies=2)
    assert [reply["id"] for reply in quick] == [2, 3] and quick[0]["result"] == quick[1]["result"]
    assert server.exchange(ENDLESS | {"id": 1}, replies=1)[0]["error"]["kind"] == "request"
    cancel = {"id": 4, "method": "cancel", "request": 1}
    stopped, first, second = server.exchange(cancel, cancel, replies=3)
    assert (stopped["id"], stopped["error"]["kind"]) == (1, "cancelled")
    assert (first["result"], second["result"]) == ({"cancelled": True}, {"cancelled": False})
    # The end of the input waits for what is open. A worker that lived on would hold the pipe.
    server.exchange(QUICK | {"id": 1, "background": True}, replies=0)
    out, errors = server.communicate(timeout=60)
    assert (json.loads(out)["result"], errors, server.returncode) == (quick[0]["result"], b"", 0)


def test_an_interrupt_ends_the_workers_too(server):
    server.exchange(ENDLESS | {"id": 1}, QUICK | {"id": 2, "background": True}, replies=1)
    server.send_signal(signal.SIGINT)
    assert server.stderr.read().strip() == b"Stopped."


def test_other_replies_keep_their_order(server):
    slow = QUICK | {"id": 1, "trials": 50_000}
    assert [reply["id"] for reply in server.exchange(slow, QUICK | {"id": 2}, replies=2)] == [1, 2]
