"""The one file that the workbench was started on."""

import hashlib
import os
from pathlib import Path

from rulelang.diagnostics import Fault, RuleError, Source
from rulelang.files import write_atomically
from rulelang.limits import Limits
from rulelang.loader import RecordingFinder, beside, load_source, path_from, read_source
from rulelang.names import printable
from rulelang.play.line_endings import plain_lines, with_endings_of
from rulelang.report.data import Data


class ChangedOnDisk(Exception):
    """The file is no longer the version that the page's text was made from."""


class OpenedFile:
    def __init__(self, path: str, limits: Limits) -> None:
        self.path, self.limits = Path(path), limits
        self.name = self.path.name
        #: What a browser files its draft under.
        self.identity = digest(os.fsencode(os.path.realpath(path)))
        self._read()

    def snapshot(self) -> Data:
        """Its `text` and `version` as they are now, or else None for both and the `trouble`."""
        try:
            text = self._read()
        except RuleError as error:
            trouble = "It has been moved or deleted. Save writes it again."
            if self.path.exists():
                trouble = f"{error.diagnostics[0].message} {error.diagnostics[0].hint}".strip()
            return {"text": None, "version": None, "trouble": printable(trouble)}
        return {"text": plain_lines(text), "version": digest(text.encode())}

    def save(self, text: str, version: str | None) -> str:
        """Writes the text over that version and no other, and gives the new version."""
        old = self._read() if self.path.exists() else None
        if old is not None and plain_lines(old) == text:
            return digest(old.encode())
        if old is not None and digest(old.encode()) != version:
            raise ChangedOnDisk
        content = with_endings_of(old or "", text)
        write_atomically(self.path, content.encode())
        return digest(content.encode())

    def find_base(self, target: str, extender: Source) -> Source:
        """Bases are named from this file's folder, so no link or site says where that is."""
        on_disk = Source(str(self.path.parent / extender.name), extender.text)
        text = beside(self.limits)(target, on_disk).text
        return Source(path_from(extender, target), text)

    def bases(self) -> dict[str, str]:
        """The files that it extends. Raises `RuleError` if it doesn't load."""
        finder = RecordingFinder(self.find_base)
        load_source(self.name, Source(self.name, self._read()), finder, self.limits)
        return finder.texts

    def _read(self) -> str:
        try:
            return read_source(str(self.path), self.limits).text
        except Fault as fault:
            raise fault.at(None) from None


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
