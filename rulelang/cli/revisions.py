"""Loads rules as they stood in a git revision, bases and all."""

import os
import re
import subprocess
from pathlib import Path

from rulelang.diagnostics import Diagnostic, Fault, RuleError, Source
from rulelang.engine.api.ruleset import Ruleset
from rulelang.limits import Limits, OverLimit
from rulelang.loader import MOST_BYTES_A_CHARACTER, base_path, decode, load
from rulelang.names import shorten
from rulelang.upgrade import upgrade

#: A colon inside braces belongs to the revision, as in `main@{2026-01-31 18:00}`.
_REVISION_AND_PATH = re.compile(r"((?:[^:{]|\{[^}]*\})*):(.*)", re.DOTALL)
_DRIVE = re.compile(r"[A-Za-z]:[\\/]")


def load_side(name: str, limits: Limits) -> tuple[Ruleset, tuple[Diagnostic, ...]]:
    """Loads `RULES` or `REVISION:PATH`. A file that exists is that file, whatever its name.

    A commit can't be rewritten, so a revision is upgraded in memory. It gives what that mended.
    """
    found = _REVISION_AND_PATH.fullmatch(name)
    is_path = os.path.lexists(name) or _DRIVE.match(name) or name.startswith(("/", "\\", "."))
    if not found or is_path:
        return load(name, limits=limits), ()
    try:
        revision = _Revision(found[1], found[2], limits)
        source = revision.read(revision.path)
    except Fault as fault:
        raise fault.at(None) from None
    name = source.name if revision.is_ambiguous else name
    upgraded = upgrade(name, source, revision.find_base, limits)
    if isinstance(upgraded.outcome, RuleError):
        raise upgraded.outcome
    return upgraded.outcome, upgraded.mended


class _Repository:
    """The one that git would use in the current folder; with none there, the one that has `path`.

    Git is never run in another folder while there is one. In a hook `GIT_DIR` may be set, and git
    then takes whatever folder it runs in for the top; and a submodule has commits of its own.
    """

    def __init__(self, path: Path) -> None:
        self._folder = Path.cwd()
        self.is_here = not self.git("rev-parse", "--git-dir").returncode
        if not self.is_here:
            # The file's folder may have been deleted since.
            self._folder = next(parent for parent in path.parents if os.path.isdir(parent))
            if (found := self.git("rev-parse", "--git-dir")).returncode:
                raise Fault("git-failed", "I can't read from git here.", _complaint(found))
        # A bare repository has no top, and its paths count from wherever git is run.
        top = os.fsdecode(self.git("rev-parse", "--show-toplevel").stdout).removesuffix("\n")
        self.top = Path(top or self._folder).resolve()

    def git(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        try:
            return subprocess.run(
                ["git", "-C", str(self._folder), *arguments],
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

    def inside(self, path: Path) -> Path:
        """The path with links followed as far as the top. Below that, the revision decides."""
        for parent in reversed(path.parents):
            if (real := Path(os.path.realpath(parent))).is_relative_to(self.top):
                return real / path.relative_to(parent)
        return path

    def id_of(self, revision: str) -> str:
        found = self.git("rev-parse", "--verify", "--quiet", "--end-of-options", revision)
        if not found.returncode and found.stdout.strip().isalnum():
            return found.stdout.decode("ascii").strip()
        if not self.git("rev-list", "--max-count=1", "--all").stdout:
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


class _Revision:
    def __init__(self, name: str, path: str, limits: Limits) -> None:
        if not name or not path or name.startswith("-") or "\0" in name + path:
            raise Fault(
                "no-such-file",
                f"`{shorten(name)}:{shorten(path)}` is neither a file nor REVISION:PATH.",
                "Name a commit, branch or tag and then a file, as in `HEAD:house.rules`.",
            )
        self.name, self.limits = name, limits
        self._paths: dict[str, Path] = {}
        path = path.replace("\\", "/")
        from_here = Path(os.path.abspath(path))
        self.repository = _Repository(from_here)
        self.top = self.repository.top
        # From here on, git is given only the id that it answers with.
        self.id = self.repository.id_of(name)
        self.path = self.repository.inside(from_here)
        # Git itself counts a path from the top, unless it starts with `./` or `../`.
        from_top = Path(os.path.normpath(self.top / path))
        #: Whether `git show` would take the same words for another file.
        self.is_ambiguous = False
        is_from_top = self.repository.is_here and not path.startswith(("./", "../"))
        if is_from_top and from_top != self.path and self._listed(from_top):
            self.is_ambiguous = bool(self._listed(self.path))
            self.path = self.path if self.is_ambiguous else from_top

    def find_base(self, target: str, extender: Source) -> Source:
        beside = Source(str(self._paths[extender.name]), "")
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
            raise self._missing(path, shown)
        mode, _, blob, size = listed
        if not mode.startswith("100"):
            raise Fault(
                "not-a-file",
                f"In `{shorten(self.name)}`, `{shorten(shown, 200)}` is a folder or a link.",
                "Name the `.rules` file itself.",
            )
        if size.isdigit() and int(size) > self.limits.file_size * MOST_BYTES_A_CHARACTER:
            raise OverLimit(self.limits, "file_size")
        content = self.repository.git("cat-file", "blob", blob)
        if content.returncode:
            raise Fault(
                "git-failed", f"Git couldn't read `{shorten(shown, 200)}`.", _complaint(content)
            )
        source = decode(f"{self.name}:{shown}", content.stdout)
        self._paths[source.name] = path
        return source

    def _missing(self, path: Path, shown: str) -> Fault:
        message = f"There is no file `{shorten(shown, 200)}` in `{shorten(self.name)}`."
        hint = "It may not have been committed by then, or had another name."
        for folder in reversed(path.relative_to(self.top).parents[:-1]):
            listed = self._listed(self.top / folder)
            if listed[1:2] == ["commit"] or (
                not listed and os.path.lexists(self.top / folder / ".git")
            ):
                at = f" Its commit in `{shorten(self.name)}` is {listed[2][:12]}." if listed else ""
                hint = (
                    f"`{shorten(folder.as_posix(), 200)}` is a submodule, or another repository "
                    f"with commits of its own. Run the command in that folder.{at}"
                )
            if listed[1:2] != ["tree"]:
                break
        return Fault("no-such-file", message, hint)

    def _listed(self, path: Path) -> list[str]:
        """The mode, type, id and size of what stands at a path, if anything does."""
        if path == self.top or not path.is_relative_to(self.top):
            return []
        name = path.relative_to(self.top).as_posix()
        listing = self.repository.git(
            "--literal-pathspecs", "ls-tree", "--full-tree", "-lz", self.id, "--", name
        )
        return listing.stdout.partition(b"\t")[0].decode("ascii").split()


def _complaint(result: subprocess.CompletedProcess[bytes]) -> str:
    return "Git says: " + shorten(result.stderr.decode("utf-8", "replace").strip(), 500)
