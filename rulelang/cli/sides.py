"""The two sides that `diff` is given: single files, whole repositories, or git's own copies."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rulelang.analysis.diff.files import renames
from rulelang.cli.git import Repository, fields
from rulelang.cli.revisions import Snapshot, Stored, WorkingTree, stored_file
from rulelang.diagnostics import Diagnostic, Fault, RuleError, Source
from rulelang.engine.api.ruleset import Ruleset
from rulelang.limits import Limits
from rulelang.loader import SUFFIX, RecordingFinder, bundled, load, load_source, read_source
from rulelang.names import nearest, shorten
from rulelang.upgrade import upgrade


class Side(NamedTuple):
    #: The rules, or why they don't load.
    outcome: Ruleset | RuleError
    #: A commit can't be rewritten, so it is upgraded in memory. These are what that mended.
    mended: tuple[Diagnostic, ...] = ()
    #: The lines of the file, and then of each base. Git may have changed how they end.
    lines: Sequence[list[str]] = ()

    @property
    def rules(self) -> Ruleset:
        if isinstance(self.outcome, RuleError):
            raise self.outcome
        return self.outcome

    @property
    def is_on_disk(self) -> bool:
        """Whether its name would give another command these rules."""
        return self.rules.name in bundled() or os.path.isfile(self.rules.name)


class Versions(NamedTuple):
    """One file, by its paths from the top. A side that lacks it has None for both."""

    old_path: str | None
    new_path: str | None
    old: Side | None
    new: Side | None

    @property
    def errors(self) -> list[Diagnostic]:
        outcomes = (side.outcome for side in (self.old, self.new) if side)
        return [d for each in outcomes if isinstance(each, RuleError) for d in each.diagnostics]


def error_of(problem: Fault | RuleError) -> RuleError:
    return problem.at(None) if isinstance(problem, Fault) else problem


def load_side(name: str, limits: Limits) -> Side:
    """`RULES`, `REVISION:PATH` or `:PATH`."""
    found = stored_file(name, limits)
    return _loaded(*found) if found else Side(load(name, limits=limits))


def bases_alone(rules: Ruleset, snapshot: Snapshot) -> Side | None:
    """What there was before a file was added: its bases, or the first if they conflict."""
    document = rules.documents[-1]
    lines = [line.span.text for line in document.headings("extends")]
    texts = filter(None, ("\n".join(lines), *lines[:1]))
    tries = (_loaded("its bases", Source(document.span.source.name, t), snapshot) for t in texts)
    return next((side for side in tries if isinstance(side.outcome, Ruleset)), None)


def names_files(words: Sequence[str]) -> bool:
    """Whether these start with a side of their own, and not with a revision."""
    first = words[0]
    if first in bundled() or first.endswith(SUFFIX) or os.path.isfile(first):
        return True
    if ":" in re.sub(r"@\{.*?\}", "", first):
        return True
    try:
        # A name that is neither gets the message of what it comes nearer to.
        return not Repository().find(_ends(first)[0]) and bool(nearest(first, bundled()))
    except Fault:
        return len(words) > 1


def snapshots(
    words: Sequence[str], is_staged: bool, limits: Limits
) -> tuple[Snapshot, Snapshot, list[Path]]:
    """The old and new sides, and the paths to keep to, from up to two revisions and then paths."""
    try:
        repository, rest = Repository(), list(words)
    except Fault as fault:
        fault.hint += "\nOutside a repository, give two sides: rulelang diff old.rules new.rules"
        raise
    names: list[str] = []
    while rest and len(names) < 2 and not _is_path(rest[0], repository):
        word = rest.pop(0)
        names += _ends(word)
        if "..." in word:
            fork = repository.ask("merge-base", *map(repository.id_of, names[-2:])).stdout
            if not fork:
                message = f"The two ends of `{shorten(word)}` share no commit."
                raise Fault("no-such-revision", message, "If this clone is shallow, fetch more.")
            names[-2] = fork.decode("ascii")[:12]
    if len(names) + is_staged > 2:
        raise Fault("usage", "That makes three sides.", "With `--staged`, give one revision.")
    if not (names or repository.find("HEAD")):  # the first commit is yet to be made
        empty = repository.run("hash-object", "-t", "tree", "--stdin").stdout
        old = Stored(repository, empty.decode("ascii").strip(), limits)
        old.name = "nothing"
    else:
        old = Stored(repository, names[0] if names else "HEAD", limits)
    new: Snapshot = WorkingTree(repository, limits)
    if is_staged or names[1:]:
        new = Stored(repository, "" if is_staged else names[1], limits)
    paths = [repository.inside(word) for word in rest]
    for word, path in zip(rest, paths, strict=True):
        if not (old.rule_files([path]) or new.rule_files([path])):
            raise Fault("no-rule-files", f"Neither side has a rule file at `{shorten(word, 200)}`.")
    return old, new, paths or [repository.top]


def _ends(word: str) -> list[str]:
    """One revision, or the two of `A..B` or `A...B`."""
    return [end or "HEAD" for end in word.replace("...", "..").split("..", 1)]


def _is_path(word: str, repository: Repository) -> bool:
    if word.endswith(SUFFIX) or word in (".", "..") or word.startswith(("./", "../")):
        return True
    return os.path.lexists(word) and not repository.find(word)


def changed_files(old: Snapshot, new: Snapshot, within: Sequence[Path]) -> Iterator[Versions]:
    """Each file at or below these paths whose text, or whose bases' text, isn't what it was."""
    olds, news = (
        {
            path.relative_to(side.top).as_posix(): path
            for path in side.rule_files([side.top, *within])
        }
        for side in (old, new)
    )
    deleted = {name: _text(old, path) for name, path in olds.items() if name not in news}
    added = {name: _text(new, path) for name, path in news.items() if name not in olds}
    moved = renames(deleted, added)
    pairs: list[tuple[str | None, str | None]] = [
        (name if name in olds else moved.get(name), name) for name in news
    ]
    pairs += [(name, None) for name in deleted if name not in moved.values()]
    for was, now in sorted(pairs, key=lambda pair: pair[1] or pair[0] or ""):
        paths = [old.top / name for name in (was, now) if name]
        if any(path.is_relative_to(wanted) for path in paths for wanted in within):
            before = _read(old, olds[was]) if was else None
            after = _read(new, news[now]) if now else None
            if was != now or not (
                before and after and before.lines and before.lines == after.lines
            ):
                yield Versions(was, now, before, after)


def copies_from_git(words: Sequence[str], limits: Limits) -> tuple[Versions, Snapshot]:
    """Takes what git gives a diff driver, or a difftool's path and two files.

    Git doesn't say which revisions they are from, so both are read over the bases on disk.
    One that doesn't load there is read over the bases that it was committed with.
    """
    repository = Repository()
    disk, path = WorkingTree(repository, limits), words[0]
    files = words[1:] if len(words) == 3 else words[1:5:3]
    paths = path, words[7] if words[7:] else path

    def side(file: str, at: str, prefix: str) -> Side | None:
        if file in (os.devnull, "/dev/null"):
            return None
        source = Source(prefix + at, read_source(file, limits).text)
        disk.paths[source.name] = repository.inside(at if os.path.isabs(file) else file)
        found = _loaded(source.name, source, disk, is_upgraded=os.path.isabs(file))
        if isinstance(found.outcome, RuleError):
            origins = (_read(*origin) for origin in _origins(repository, file, at, limits))
            return next((each for each in origins if isinstance(each.outcome, Ruleset)), found)
        return found

    old, new = side(files[0], paths[0], "a/"), side(files[1], paths[1], "b/")
    return Versions(old and paths[0], new and paths[1], old, new), disk


def _origins(
    repository: Repository, file: str, path: str, limits: Limits
) -> Iterator[tuple[Stored, Path]]:
    """The newest commit that gave this content to a file, and that file."""
    blob = repository.run("hash-object", f"--path={path}", "--", file).stdout.decode().strip()
    options = "--all", "--max-count=2", "--format=%h", "-z", "--no-patch", f"--find-object={blob}"
    for commit in fields(repository.ask("log", *options)):
        stored = Stored(repository, commit.strip(), limits)
        yield from ((stored, at) for at, entry in stored.entries.items() if entry.id == blob)


def _text(snapshot: Snapshot, path: Path) -> str:
    try:
        return snapshot.read(path).text
    except (Fault, RuleError):  # loading it will say why
        return ""


def _read(snapshot: Snapshot, path: Path) -> Side:
    try:
        source = snapshot.read(path)
    except (Fault, RuleError) as problem:
        return Side(error_of(problem))
    return _loaded(source.name, source, snapshot, isinstance(snapshot, Stored))


def _loaded(name: str, source: Source, snapshot: Snapshot, is_upgraded: bool = True) -> Side:
    finder, limits = RecordingFinder(snapshot.find_base), snapshot.limits
    if is_upgraded:
        upgraded = upgrade(name, source, finder, limits)
        side = Side(upgraded.outcome, upgraded.mended)
    else:
        try:
            side = Side(load_source(name, source, finder, limits))
        except RuleError as error:
            side = Side(error)
    texts = source.text, *dict.fromkeys(finder.texts.values())
    return side._replace(lines=[text.splitlines() for text in texts])
