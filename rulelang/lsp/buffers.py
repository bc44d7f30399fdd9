"""The editor's open files, and the protocol's way of naming places in them."""

import os
from bisect import bisect_right
from collections.abc import Callable, Mapping
from itertools import accumulate

from lsprotocol import types as lsp
from pygls.uris import from_fs_path, to_fs_path

from rulelang.diagnostics import Fault, Source, Span
from rulelang.limits import Limits
from rulelang.loader import base_path, beside
from rulelang.shipped import RULESETS


def name_of(uri: str) -> str:
    """A saved file's path. Any other buffer goes by its address."""
    return to_fs_path(uri) or uri


def _stamp(path: str) -> tuple[int, ...]:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class Buffers:
    """The open files at one moment, so that a thread can read them while typing goes on."""

    def __init__(self, sources: Mapping[str, Source], limits: Limits) -> None:
        self.limits = limits
        self._open = {os.path.realpath(s.name): (uri, s) for uri, s in sources.items()}
        #: By real path, each base that was asked for, found or not: as what, and in which file.
        self.asked_for: dict[str, tuple[str, str]] = {}
        #: How each base that isn't open stood on disk, just before it was read.
        self._stamps: dict[str, tuple[int, ...]] = {}

    def find_base(self, target: str, extender: Source) -> Source:
        path = base_path(target, extender)
        if not os.path.isabs(extender.name):
            message = "I can't tell where this base is, as this file has no folder."
            raise Fault("no-such-base", message, "Save it.")
        real = os.path.realpath(path)
        self.asked_for.setdefault(real, (target, os.path.realpath(extender.name)))
        if real in self._open:
            return Source(path, self._open[real][1].text)
        self._stamps.setdefault(path, _stamp(path))
        base = beside(self.limits)(target, extender)
        # An editor drops the byte-order mark when it opens a file, and counts columns without it.
        return Source(base.name, base.text.removeprefix("\ufeff"))

    def way_to(self, base: Source, top: Source) -> str:
        """What `top` extends that leads to `base`, or "" if that isn't known."""
        target, path = "", os.path.realpath(base.name)
        for _ in self.asked_for:
            if path == os.path.realpath(top.name) or path not in self.asked_for:
                break
            target, path = self.asked_for[path]
        return target

    def is_stale(self) -> bool:
        """Whether a base has changed on disk since it was read."""
        return any(_stamp(path) != stamp for path, stamp in self._stamps.copy().items())

    def uri_of(self, source: Source) -> str:
        path = os.path.realpath(source.name)
        if path in self._open:
            return self._open[path][0]
        if not os.path.isabs(source.name):
            path = str(RULESETS / source.name)
        return from_fs_path(path) or path


class Positions:
    """Converts between offsets in a source and the editor's lines and columns.

    Pygls's own conversion also ends a line at U+2028 and form feed, which editors don't.
    """

    def __init__(self, source: Source, count_units: Callable[[str], int]) -> None:
        self._text = source.text
        self._starts = [0, *source.line_starts[1:]]
        self._count_units = count_units
        self._columns: dict[int, list[int]] = {}

    def position(self, offset: int) -> lsp.Position:
        line = bisect_right(self._starts, offset) - 1
        columns = self._columns_of(line)
        return lsp.Position(line, columns[min(offset - self._starts[line], len(columns) - 1)])

    def range(self, span: Span) -> lsp.Range:
        return lsp.Range(self.position(span.start), self.position(span.end))

    def offset(self, position: lsp.Position) -> int:
        if position.line >= len(self._starts):
            return len(self._text)
        column = bisect_right(self._columns_of(position.line), position.character) - 1
        return self._starts[position.line] + column

    def _columns_of(self, line: int) -> list[int]:
        """The editor's column for each character of a line, and for its end."""
        if line not in self._columns:
            end = self._starts[line + 1] if line + 1 < len(self._starts) else None
            text = self._text[self._starts[line] : end].rstrip("\r\n")
            self._columns[line] = list(accumulate(map(self._count_units, text), initial=0))
        return self._columns[line]
