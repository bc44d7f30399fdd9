"""Two sets of files: which is which, and how each pair differs."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal

from attrs import frozen

from rulelang.analysis.diff.compare import Diff
from rulelang.diagnostics import Diagnostic

#: As in git, a file that keeps this share of its lines under another name was renamed.
_RENAMED = 0.5
_LAYOUT = re.compile(r"\s+|--+")


@frozen
class FileDiff:
    #: Its path from the top of the repository, or None on a side that lacks it.
    old: str | None
    new: str | None
    #: An added file is compared with its bases. None if it has none, was deleted, or has errors.
    diff: Diff | None = None
    errors: Sequence[Diagnostic] = ()
    #: False if only its bases were.
    is_edited: bool = True

    @property
    def status(self) -> Literal["added", "deleted", "renamed", "changed"]:
        if not (self.old and self.new):
            return "added" if self.new else "deleted"
        return "changed" if self.old == self.new else "renamed"

    @property
    def differs(self) -> bool:
        return self.status != "changed" or not self.diff or bool(self.diff.changes)


def renames(deleted: Mapping[str, str], added: Mapping[str, str]) -> dict[str, str]:
    """Each new path to its old one, given their texts. Unlike git, it looks past layout."""
    olds, news = ({path: _lines(text) for path, text in s.items()} for s in (deleted, added))
    likeness = {
        (old, new): (before & after).total() / max(before.total(), after.total(), 1)
        for old, before in olds.items()
        for new, after in news.items()
    }
    found: dict[str, str] = {}
    for (old, new), share in sorted(likeness.items(), key=lambda pair: -pair[1]):
        if share >= _RENAMED and new not in found and old not in found.values():
            found[new] = old
    return found


def _lines(text: str) -> Counter[str]:
    """Bases are left out, since a move changes their paths, and unrelated files share them."""
    lines = (_LAYOUT.sub("", line) for line in text.splitlines())
    return Counter(line for line in lines if line and not line.startswith('extends"'))
