"""Runs commands in new processes, as an installed copy would run."""

import os
import resource
import subprocess
import sysconfig
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import Failed, Plan

RULELANG = str(Path(sysconfig.get_path("scripts"), "rulelang"))


class Shell:
    """A scratch folder to run in. Bytecode is kept there, since an installed package has it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.env = {name: value for name, value in os.environ.items() if name[:6] != "PYTHON"}
        self.env["PYTHONPYCACHEPREFIX"] = str(folder / "bytecode")

    def output(self, command: Sequence[str], typed: str = "") -> str:
        done = subprocess.run(
            command,
            input=typed,
            cwd=self.folder,
            env=self.env,
            capture_output=True,
            encoding="utf-8",
        )
        if done.returncode:
            raise Failed(f"`{' '.join(command)}` failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def best_times(
        self, commands: dict[str, Sequence[str]], plan: Plan, typed: str = ""
    ) -> dict[str, float]:
        """User and system time. The first turn also writes the bytecode, so there is one extra."""
        best = dict.fromkeys(commands, float("inf"))
        for _ in range(1 + plan.rounds):
            for name, command in commands.items():
                start = _children_time()
                self.output(command, typed)
                best[name] = min(best[name], _children_time() - start)
        return best

    @contextmanager
    def server(self, *arguments: str) -> Iterator[subprocess.Popen]:
        with subprocess.Popen(
            [RULELANG, *arguments],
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
