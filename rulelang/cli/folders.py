"""The rule files that a command's paths stand for."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePath

from rulelang.cli.git import fields, git
from rulelang.diagnostics import Fault, Source
from rulelang.limits import Limits
from rulelang.loader import SUFFIX, bundled, read_source


def rule_files(paths: Iterable[str]) -> Iterator[str]:
    """Each path. A folder stands for the rule files below it that aren't hidden or ignored."""
    for path in paths:
        if path in bundled() or not os.path.isdir(path):
            yield path
        elif found := sorted(map(str, _below(Path(path), is_named=True))):
            yield from found
        else:
            hint = "Hidden files, and those that git ignores, are left out unless you name them."
            raise Fault("no-rule-files", f"There are no `{SUFFIX}` files in `{path}`.", hint)


def is_hidden(path: PurePath) -> bool:
    return any(part.startswith(".") for part in path.parts)


def _below(folder: Path, is_named: bool = False) -> Iterator[Path]:
    names = _unignored(folder) if is_named or os.path.lexists(folder / ".git") else None
    if names is None:
        names = []
        with suppress(OSError):
            names = os.listdir(folder)
    for name in dict.fromkeys(names):
        path = folder / name
        if is_hidden(PurePath(name)):
            continue
        # Git lists a submodule, or any other repository inside, as one name.
        if os.path.isdir(path) and not os.path.islink(path):
            yield from _below(path)
        elif name.endswith(SUFFIX) and os.path.isfile(path):
            yield path


def _unignored(folder: Path) -> list[str] | None:
    """None if git has no say: outside a repository, or in a folder that it ignores whole."""
    with suppress(Fault):
        found = git("ls-files", "-z", "--cached", "--others", "--exclude-standard", folder=folder)
        names = [name for name in fields(found) if name != "./"]
        if names or not (found.returncode or found.stdout or _is_ignored(folder)):
            return names
    return None


def _is_ignored(folder: Path) -> bool:
    whole = folder.resolve()
    return not git("check-ignore", "--quiet", "--", str(whole), folder=whole.parent).returncode


def own_file(path: str, limits: Limits) -> Source:
    """For commands that rewrite what they are given."""
    try:
        if path in bundled() and not os.path.isfile(path):
            raise Fault(
                "not-a-file",
                f"`{path}` is a bundled ruleset, and this command takes only files and folders.",
                f"For a folder of that name, write `./{path}`.",
            )
        return read_source(path, limits)
    except Fault as fault:
        raise fault.at(None) from None
