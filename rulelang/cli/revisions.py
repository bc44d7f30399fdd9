"""Loads rules as they stood in a git revision, bases and all."""

import os
import re
import subprocess
from pathlib import Path

from rulelang.diagnostics import Fault, Source
from rulelang.engine.ruleset import Ruleset
from rulelang.limits import Limits, OverLimit
from rulelang.loader import MOST_BYTES_A_CHARACTER, base_path, decode, load, load_source
from rulelang.names import shorten

#: A colon inside braces belongs to the revision, as in `main@{2026-01-31 18:00}`.
_REVISION_AND_PATH = re.compile(r"((?:[^:{]|\{[^}]*\})*):(.*)", re.DOTALL)
_DRIVE = re.compile(r"[A-Za-z]:[\\/]")


def load_side(name: str, limits: Limits) -> Ruleset:
    """Loads `RULES` or `REVISION:PATH`. A file that exists is that file, whatever its name."""
    found = _REVISION_AND_PATH.fullmatch(name)
    is_path = os.path.lexists(name) or _DRIVE.match(name) or name.startswith(("/", "\\", "."))
    if not found or is_path:
        return load(name, limits=limits)
    try:
        revision = _Revision(found[1], found[2], limits)
        source = revision.read(revision.path)
    except Fault as fault:
        raise fault.at(None) from None
    return load_source(name, source, revision.find_base, limits)


class _Revision:
    def __init__(self, name: str, path: str, limits: Limits) -> None:
        if not name or not path or name.startswith("-") or "\0" in name + path:
            raise Fault(
                "no-such-file",
                f"`{shorten(name)}:{shorten(path)}` is neither a file nor REVISION:PATH.",
                "Name a commit, branch or tag and then a file, as in `HEAD:house.rules`.",
            )
        self.name, self.limits = name, limits
        self._paths: dict[Source, Path] = {}
        written = Path(os.path.abspath(path.replace("\\", "/")))
        # The file's folder may have been deleted since.
        folder = next(parent for parent in written.parents if os.path.isdir(parent))
        top = _git(folder, "rev-parse", "--show-toplevel")
        if top.returncode:
            raise Fault(
                "git-failed", f"I can't read `{shorten(name)}` from git here.", _complaint(top)
            )
        self.top = Path(os.fsdecode(top.stdout).removesuffix("\n")).resolve()
        # From here on, git is given only the id that it answers with.
        commit = _git(self.top, "rev-parse", "--verify", "--quiet", "--end-of-options", name)
        if commit.returncode or not commit.stdout.strip().isalnum():
            if not _git(self.top, "rev-list", "--max-count=1", "--all").stdout:
                raise Fault(
                    "no-such-revision",
                    "Nothing has been committed here yet, so there is no revision to compare.",
                    "Save one with `git add` and `git commit`, or compare two files.",
                )
            raise Fault(
                "no-such-revision",
                f"Git has no revision called `{shorten(name)}`.",
                "`git log --oneline` lists the commits, and `git branch --all` the branches. "
                "If you meant a file, there is none of that name.",
            )
        self.id = commit.stdout.decode("ascii").strip()
        self.path = folder.resolve() / written.relative_to(folder)
        from_top = Path(os.path.normpath(self.top / path))
        # Git itself counts a path from the top of the repository, so people will type that too.
        if not path.startswith(".") and not self._listed(self.path) and self._listed(from_top):
            self.path = from_top

    def find_base(self, target: str, extender: Source) -> Source:
        beside = Source(str(self._paths[extender]), "")
        return self.read(Path(os.path.normpath(base_path(target, beside))))

    def read(self, path: Path) -> Source:
        if not path.is_relative_to(self.top):
            raise Fault(
                "outside-repository",
                f"`{shorten(str(path), 200)}` is outside the repository, so git lacks it.",
            )
        shown = path.relative_to(self.top).as_posix()
        listed = self._listed(path)
        if not listed:
            raise Fault(
                "no-such-file",
                f"There is no file `{shorten(shown, 200)}` in `{shorten(self.name)}`.",
                "It may not have been committed by then, or had another name.",
            )
        mode, _, blob, size = listed
        if not mode.startswith("100"):
            raise Fault(
                "not-a-file",
                f"In `{shorten(self.name)}`, `{shorten(shown, 200)}` is a folder or a link.",
                "Name the `.rules` file itself.",
            )
        if size.isdigit() and int(size) > self.limits.file_size * MOST_BYTES_A_CHARACTER:
            raise OverLimit(self.limits, "file_size")
        content = _git(self.top, "cat-file", "blob", blob)
        if content.returncode:
            raise Fault(
                "git-failed", f"Git couldn't read `{shorten(shown, 200)}`.", _complaint(content)
            )
        source = decode(f"{self.name}:{shown}", content.stdout)
        self._paths[source] = path
        return source

    def _listed(self, path: Path) -> list[str]:
        """The mode, type, id and size of what stands at a path, if anything does."""
        if path == self.top or not path.is_relative_to(self.top):
            return []
        name = path.relative_to(self.top).as_posix()
        listing = _git(self.top, "--literal-pathspecs", "ls-tree", "-lz", self.id, "--", name)
        return listing.stdout.partition(b"\t")[0].decode("ascii").split()


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            ["git", "-C", str(folder), *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
    except OSError as error:
        raise Fault(
            "git-failed",
            f"REVISION:PATH needs git, which I can't run: {error.strerror}.",
            "Install git, or compare two files.",
        ) from None


def _complaint(result: subprocess.CompletedProcess[bytes]) -> str:
    return "Git says: " + shorten(result.stderr.decode("utf-8", "replace").strip(), 500)
