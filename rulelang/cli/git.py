"""Runs git. Nothing here writes to a repository."""

import os
import subprocess
from pathlib import Path

from rulelang.diagnostics import Fault
from rulelang.names import shorten

Result = subprocess.CompletedProcess[bytes]
#: In a hook these say where the repository is, and git then takes any folder for its top.
_LOCATING = "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"


def git(*arguments: str, folder: Path | None = None) -> Result:
    """In the repository that git would use here, or else in the one that has `folder`."""
    try:
        return subprocess.run(
            # A folder from a stranger may name any program as its file monitor.
            ["git", "-c", "core.fsmonitor=", "-C", str(folder or "."), *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
            env={k: v for k, v in os.environ.items() if not (folder and k in _LOCATING)},
        )
    except OSError as error:
        raise Fault(
            "git-failed",
            f"This needs git, which I can't run: {error.strerror}.",
            "Install git, or name the files themselves.",
        ) from None


def fields(result: Result) -> list[str]:
    """What a command wrote under `-z`."""
    return [os.fsdecode(field) for field in result.stdout.split(b"\0") if field]


def complaint(result: Result) -> str:
    return "Git says: " + shorten(result.stderr.decode("utf-8", "replace").strip(), 500)


class Repository:
    def __init__(self, folder: Path | None = None) -> None:
        """As for `git`. Raises a `Fault` if there is none."""
        self.folder = folder
        self.run("rev-parse", "--git-dir")
        # A bare repository has no top, and its paths count from wherever git is run.
        top = os.fsdecode(self.ask("rev-parse", "--show-toplevel").stdout).removesuffix("\n")
        self.top = Path(top or folder or ".").resolve()

    @classmethod
    def near(cls, path: Path) -> "Repository":
        """The current folder's, or with none there, the one that has `path`."""
        if not git("rev-parse", "--git-dir").returncode:
            return cls()
        # The file's folder may have been deleted since.
        return cls(next(folder for folder in (path, *path.parents) if os.path.isdir(folder)))

    def ask(self, *arguments: str) -> Result:
        return git(*arguments, folder=self.folder)

    def run(self, *arguments: str) -> Result:
        if (result := self.ask(*arguments)).returncode:
            raise Fault("git-failed", "I can't read from git here.", complaint(result))
        return result

    def listed(self, *options: str) -> list[str]:
        """`git ls-files` for the whole repository, with paths from its top."""
        return fields(self.run("ls-files", "-z", "--full-name", *options, "--", ":/"))

    def inside(self, path: str | Path) -> Path:
        """The whole path, with links followed as far as the top. Below that, a revision decides."""
        path = Path(os.path.abspath(path))
        for parent in (*reversed(path.parents), path):
            if (real := Path(os.path.realpath(parent))).is_relative_to(self.top):
                return real / path.relative_to(parent)
        return path

    def find(self, revision: str) -> str | None:
        """Its id. From then on git is given only that."""
        found = self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", revision)
        is_one = not found.returncode and found.stdout.strip().isalnum()
        return found.stdout.decode("ascii").strip() if is_one else None

    @property
    def has_commits(self) -> bool:
        return bool(self.ask("rev-list", "--max-count=1", "--all").stdout)

    def id_of(self, revision: str) -> str:
        if found := self.find(revision):
            return found
        if not self.has_commits:
            raise Fault(
                "no-such-revision",
                "Nothing has been committed here yet, so there is no revision to compare.",
                "Save one with `git add` and `git commit`, or compare two files.",
            )
        raise Fault(
            "no-such-revision",
            f"Git has no revision called `{shorten(revision)}`.",
            "`git log --oneline` lists the commits, and `git branch --all` the branches. "
            "If you meant a file, there is none of that name.",
        )
