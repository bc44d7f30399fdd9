"""Standard streams that fail, and Ctrl-C, as the real process meets them."""

import os
import shlex
import subprocess
import sys

import pytest

import rulelang

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a shell and /dev/full")
RULELANG = f"{shlex.quote(sys.executable)} -m rulelang"
INITIALIZE = '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{}}}'


def shell(command, given=""):
    done = subprocess.run(
        f"{RULELANG} {command}", shell=True, input=given, capture_output=True, text=True, timeout=60
    )
    return done.returncode, done.stdout, done.stderr


@pytest.mark.parametrize(
    ("command", "given"),
    [
        ("--help", ""),
        ("show armor-die --format html", ""),
        ("odds armor-die --format json", ""),
        ("serve", '{"method": "list"}\n'),
        ("lsp", f"Content-Length: {len(INITIALIZE)}\r\n\r\n{INITIALIZE}"),
    ],
)
def test_a_full_disk_is_one_plain_error(command, given):
    says = "error: I can't write to standard output: No space left on device.\n"
    assert shell(f"{command} >/dev/full", given) == (1, "", says)


@pytest.mark.parametrize("command", ["resolve armor-die", "fmt -"])
def test_closed_output_is_one_plain_error(command):
    says = "error: I can't write to standard output: Bad file descriptor.\n"
    assert shell(f"{command} >&-", "option x = 1") == (1, "", says)


@pytest.mark.parametrize("command", ["fmt - <&-", "serve <&-", "fmt - 0>/dev/null"])
def test_closed_input_is_one_plain_error(command):
    says = "error: I can't read standard input: Bad file descriptor.\n"
    assert shell(command) == (1, "", says)


@pytest.mark.parametrize("lost", ["2>&-", "2>/dev/full", "<&-"])
def test_a_stream_that_the_answer_does_not_need_may_fail(lost):
    status, answer, _ = shell(f"check no-such.rules armor-die {lost}")
    assert status == 1 and "armor-die: ok" in answer


def test_a_reader_that_has_left_is_no_error():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(f"{RULELANG} show", shell=True, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, b"")


INTERRUPTED = """import runpy, signal, sys
def press(event, details):
    if event == "import" and details[0] == module and not pressed:
        pressed.append(True)
        signal.raise_signal(signal.SIGINT)
module, pressed, sys.argv[1:] = sys.argv[1], [], ["show"]
sys.addaudithook(press)
"""


@pytest.mark.parametrize("start", ["from rulelang.cli import main; main()", "as a module"])
@pytest.mark.parametrize(
    "module", ["rulelang.cli.process", "click", "lark", "rulelang.report.handout.page"]
)
def test_ctrl_c_during_imports(start, module):
    start = start.replace("as a module", "runpy.run_module('rulelang', run_name='__main__')")
    done = subprocess.run([sys.executable, "-c", INTERRUPTED + start, module], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (130, b"", b"\nStopped.\n")


def test_the_package_has_its_public_names_although_it_imports_them_late():
    named = set(rulelang.__all__) - {"__version__"}
    assert all(getattr(rulelang, name).__name__ == name for name in named)
    assert set(rulelang.__all__) <= set(dir(rulelang))
    assert not hasattr(rulelang, "load_source")


INTERRUPTED_WRITER = """
import contextlib, itertools, signal
from rulelang.cli.process import guarded_streams

signal.signal(signal.SIGALRM, signal.default_int_handler)
numbers = itertools.count()
with guarded_streams():
    for _ in range(100):
        with contextlib.suppress(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.0003)
            for number in numbers:
                print(f"{number}\\n", end="", flush=True)
"""


def test_an_interrupt_never_has_a_line_written_twice():
    command = [sys.executable, "-c", INTERRUPTED_WRITER]
    lines = subprocess.check_output(command, text=True, timeout=60).split()
    assert len(lines) == len(set(lines)) > 0


@pytest.mark.parametrize("command", ["resolve", "odds", "fight"])
def test_a_plain_question_imports_only_what_it_uses(command):
    line = [sys.executable, "-X", "importtime", "-m", "rulelang", command, "armor-value"]
    imported = subprocess.run(line, capture_output=True, text=True, check=True).stderr
    assert "rulelang.loader" in imported
    unused = ("analysis.examples", "analysis.review", "charts", "tactic", "story", "grids", "numpy")
    assert [name for name in unused if name in imported] == []
