"""A repository's rule files, bases and all: in a revision, as staged, or on disk."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from rulelang.cli.folders import is_hidden
from rulelang.cli.git import Repository, fields
from rulelang.diagnostics import Fault, Source
from rulelang.limits import Limits, OverLimit
from rulelang.loader import MOST_BYTES_A_CHARACTER, SUFFIX, base_path, beside, decode, read_source
from rulelang.names import shorten

#: A colon inside braces belongs to the revision, as in `main@{2026-01-31 18:00}`.
_REVISION_AND_PATH = re.compile(r"((?:[^:{]|\{[^}]*\})*):(.*)", re.DOTALL)
_DRIVE = re.compile(r"[A-Za-z]:[\\/]")
_LINK, _SUBMODULE = "120000", "160000"
_MOST_LINKS = 20


class Snapshot(ABC):
    """All the files at one time. Paths are whole ones."""

    def __init__(self, repository: Repository, name: str, limits: Limits) -> None:
        self.repository, self.top, self.name, self.limits = repository, repository.top, name, limits
        #: Where each source stands, by its name.
        self.paths: dict[str, Path] = {}

    @abstractmethod
    def files(self) -> Iterable[Path]: ...

    @abstractmethod
    def read(self, path: Path) -> Source: ...

    @abstractmethod
    def find_base(self, target: str, extender: Source) -> Source: ...

    def rule_files(self, within: Sequence[Path]) -> list[Path]:
        """Those of these paths, and below them."""
        return sorted(
            path
            for path in self.files()
            if path.name.endswith(SUFFIX)
            and any(path.is_relative_to(p) and not is_hidden(path.relative_to(p)) for p in within)
        )


class WorkingTree(Snapshot):
    def __init__(self, repository: Repository, limits: Limits) -> None:
        super().__init__(repository, "the working tree", limits)

    def files(self) -> Iterable[Path]:
        names = self.repository.listed("--cached", "--others", "--exclude-standard")
        paths = {self.top / name for name in names if name.endswith(SUFFIX)}
        return (path for path in paths if os.path.isfile(path) and not os.path.islink(path))

    def read(self, path: Path) -> Source:
        return read_source(os.path.relpath(path), self.limits)

    def find_base(self, target: str, extender: Source) -> Source:
        path = os.path.relpath(self.paths.get(extender.name, extender.name))
        return beside(self.limits)(target, Source(path, ""))


class _Entry(NamedTuple):
    mode: str
    id: str


class Stored(Snapshot):
    """A revision, or with the name "", what is staged."""

    def __init__(self, repository: Repository, revision: str, limits: Limits) -> None:
        super().__init__(repository, revision or "what is staged", limits)
        self.revision = revision
        #: Whether a base outside the repository, which no commit could hold, is read from disk.
        self.reads_outside = True
        self.entries = self._committed() if revision else self._staged()
        self._blob = cache(self._read_blob)

    def _committed(self) -> dict[Path, _Entry]:
        tree = self.repository.id_of(self.revision)
        lines = fields(self.repository.run("ls-tree", "--full-tree", "-rz", tree))
        rows = (line.split("\t", 1) for line in lines)
        return {self.top / name: _Entry(*about.split()[::2]) for about, name in rows}

    def _staged(self) -> dict[Path, _Entry]:
        # After `git add --intent-to-add` a file is listed, but no commit would have it.
        options = "--name-only", "-z", "--diff-filter=A", "--no-relative"
        intended = set(fields(self.repository.run("diff-files", *options)))
        found = {}
        for about, name in (line.split("\t", 1) for line in self.repository.listed("--stage")):
            mode, blob, stage = about.split()
            if stage != "0" and name.endswith(SUFFIX):
                message = f"`{shorten(name, 200)}` is in the middle of a merge."
                raise Fault("unmerged", message, "Settle its conflicts, and `git add` it.")
            if name not in intended:
                found[self.top / name] = _Entry(mode, blob)
        return found

    def files(self) -> Iterable[Path]:
        return (path for path, each in self.entries.items() if each.mode not in (_LINK, _SUBMODULE))

    def label(self, path: Path) -> str:
        return f"{self.revision}:{self._shown(path)}"

    def read(self, path: Path) -> Source:
        source = decode(self.label(path), self._content(path, _MOST_LINKS))
        self.paths[source.name] = path
        return source

    def find_base(self, target: str, extender: Source) -> Source:
        folder = Source(str(self.paths[extender.name]), "")
        return self.read(Path(os.path.normpath(base_path(target, folder))))

    def _shown(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.top)).as_posix()

    def _content(self, path: Path, links_left: int) -> bytes:
        if not path.is_relative_to(self.top):
            if self.reads_outside:
                return beside(self.limits)(str(path), Source("", "")).text.encode()
            message = f"`{shorten(str(path), 200)}` is outside the repository, so git lacks it."
            raise Fault("outside-repository", message)
        at = next((part for part in (path, *path.parents) if part in self.entries), None)
        if not at:
            raise self._missing(path)
        mode, blob = self.entries[at]
        if mode == _LINK and links_left:
            target = at.parent / os.fsdecode(self._blob(blob)) / path.relative_to(at)
            return self._content(Path(os.path.normpath(target)), links_left - 1)
        if mode == _SUBMODULE and at != path:
            return self._submodule(at, blob)._content(path, links_left)
        if at != path or mode in (_LINK, _SUBMODULE):
            raise self._missing(path)
        return self._blob(blob)

    def _read_blob(self, blob: str) -> bytes:
        size = int(self.repository.run("cat-file", "-s", blob).stdout)
        if size > self.limits.file_size * MOST_BYTES_A_CHARACTER:
            raise OverLimit(self.limits, "file_size")
        return self.repository.run("cat-file", "blob", blob).stdout

    def _submodule(self, folder: Path, commit: str) -> "Stored":
        inner = Repository(folder) if os.path.lexists(folder / ".git") else None
        if not (inner and inner.find(f"{commit}^{{commit}}")):
            raise Fault(
                "no-such-file",
                f"The submodule `{shorten(self._shown(folder), 200)}` lacks commit {commit[:12]}.",
                "Fetch it, as with `git submodule update --init`.",
            )
        found = Stored(inner, commit, self.limits)
        found.reads_outside = False
        return found

    def _missing(self, path: Path) -> Fault:
        shown = shorten(self._shown(path), 200)
        where = f"`{shorten(self.revision)}`" if self.revision else self.name
        if any(each.is_relative_to(path) for each in self.entries):
            message = f"In {where}, `{shown}` is a folder or a link that leads nowhere."
            return Fault("not-a-file", message, f"Name the `{SUFFIX}` file itself.")
        hint = "It may not have been committed by then, or had another name."
        if not self.revision:
            hint = "Add it with `git add`, so that the commit has it." * os.path.lexists(path)
        for folder in path.relative_to(self.top).parents[:-1]:
            if os.path.lexists(self.top / folder / ".git"):
                hint = f"`{shorten(folder.as_posix(), 200)}` is another repository, "
                hint += "with commits of its own. Run the command in that folder."
        return Fault("no-such-file", f"There is no file `{shown}` in {where}.", hint)


def stored_file(name: str, limits: Limits) -> tuple[str, Source, Stored] | None:
    """What `REVISION:PATH` or `:PATH` names, and what to call it. A file that exists is neither."""
    found = _REVISION_AND_PATH.fullmatch(name)
    if not found or os.path.lexists(name) or _DRIVE.match(name) or name[0] in "/\\.":
        return None
    revision, written = found[1], found[2].replace("\\", "/")
    if not written or revision.startswith("-") or "\0" in name:
        raise Fault(
            "no-such-file",
            f"`{shorten(revision)}:{shorten(written)}` is neither a file nor REVISION:PATH.",
            "Name a commit, branch or tag and then a file, as in `HEAD:house.rules`.",
        )
    repository = Repository.near(Path(os.path.abspath(written)).parent)
    stored, path = Stored(repository, revision, limits), repository.inside(written)
    stored.reads_outside = False
    # Git itself counts a path from the top, unless it starts with `./` or `../`.
    from_top = Path(os.path.normpath(repository.top / written))
    is_from_top = not repository.folder and not written.startswith(("./", "../"))
    if is_from_top and from_top != path and from_top in stored.entries:
        # `git show` would take these words for the other file, so the name must say which.
        name, path = (stored.label(path), path) if path in stored.entries else (name, from_top)
    return name, stored.read(path), stored
