"""Runs commands in new processes, on this clone's code."""

import os
import resource
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import Failed, Plan

RULELANG = (sys.executable, "-m", "rulelang")


class Shell:
    """A scratch folder to run in. Bytecode is kept there, since an installed package has it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.env = {name: value for name, value in os.environ.items() if name[:6] != "PYTHON"}
        self.env["PYTHONPATH"] = str(Path(__file__).resolve().parents[2])
        self.env["PYTHONPYCACHEPREFIX"] = str(folder / "bytecode")

    def run(self, command: Sequence[str], typed: str = "") -> subprocess.CompletedProcess:
        return subprocess.run(
            command,
            input=typed,
            cwd=self.folder,
            env=self.env,
            capture_output=True,
            encoding="utf-8",
        )

    def output(self, command: Sequence[str], typed: str = "") -> str:
        if (done := self.run(command, typed)).returncode:
            raise Failed(f"`{' '.join(command)}` failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def best_time(
        self, command: Sequence[str], plan: Plan, typed: str = "", check: bool = True
    ) -> float:
        """User and system time. The first turn may write bytecode, so there is one extra."""
        times: list[float] = []
        while len(times) <= plan.rounds and sum(times) < plan.rounds:
            start = _children_time()
            (self.output if check else self.run)(command, typed)
            times.append(_children_time() - start)
        return min(times)

    @contextmanager
    def server(self, *arguments: str) -> Iterator[subprocess.Popen]:
        with subprocess.Popen(
            [*RULELANG, *arguments],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        ) as process:
            try:
                yield process
            finally:
                process.kill()


@contextmanager
def scratch_shell() -> Iterator[Shell]:
    with TemporaryDirectory() as folder:
        yield Shell(Path(folder))


def _children_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
