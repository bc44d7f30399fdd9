"""The server's state: the open files, and the checks that follow each change to them."""

import asyncio
import os
import re
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from typing import TypeVar

from attrs import Factory, define
from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

from rulelang.diagnostics import Diagnostic, RuleError, Source, Span
from rulelang.limits import Limits
from rulelang.loader import load_source
from rulelang.lsp.analysis import Analysis
from rulelang.lsp.buffers import Buffers, Positions, name_of
from rulelang.lsp.examples import failures_of
from rulelang.names import printable

T = TypeVar("T")
_PAUSE_IN_TYPING = 0.15
_EXTENDS = re.compile(r'(?im)^\ufeff?[ \t]*(extends[ \t]*["“”„][^\r\n]*)')
_SEVERITIES = {"error": lsp.DiagnosticSeverity.Error, "warning": lsp.DiagnosticSeverity.Warning}


@define
class _OpenFile:
    source: Source
    version: int
    #: The real paths of its bases, as far as the last check got.
    bases: set[str] = Factory(set)
    is_loading: bool = True
    checking: asyncio.Task[None] | None = None
    analysis: asyncio.Future[Analysis] | None = None


class Session(LanguageServer):
    """Its event loop only passes messages. Checks run in a thread, and examples in a process."""

    def __init__(self, limits: Limits) -> None:
        super().__init__("rulelang", version("rulelang"), lsp.TextDocumentSyncKind.Full)
        self.limits = limits
        self._files: dict[str, _OpenFile] = {}
        self._worker = ThreadPoolExecutor(1)
        self._example_runs = asyncio.Semaphore(2)

    def source(self, uri: str) -> Source:
        return self._files[uri].source if uri in self._files else Source(name_of(uri), "")

    def positions(self, source: Source) -> Positions:
        return Positions(source, self.workspace.position_codec.client_num_units)

    def location(self, span: Span, buffers: Buffers) -> lsp.Location:
        return lsp.Location(buffers.uri_of(span.source), self.positions(span.source).range(span))

    def in_background(self, work: Callable[[], T]) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(self._worker, work)

    def analysis(self, uri: str) -> asyncio.Future[Analysis]:
        file, buffers = self._files.get(uri) or _OpenFile(self.source(uri), 0), self._buffers()
        source = file.source
        file.analysis = file.analysis or self.in_background(lambda: Analysis(source, buffers))
        # Other requests may be waiting for it too, so cancelling this one mustn't cancel it.
        return asyncio.shield(file.analysis)

    def edited(self, uri: str) -> None:
        document = self.workspace.get_text_document(uri)
        source = Source(name_of(uri), document.source)
        file = self._files.setdefault(uri, _OpenFile(source, 0))
        file.source, file.version = source, document.version or 0
        self._check_again(uri)
        self.base_changed(uri)

    def closed(self, uri: str) -> None:
        file = self._files.pop(uri, None)
        if file and file.checking:
            file.checking.cancel()
        self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))
        self.base_changed(uri)

    def base_changed(self, uri: str) -> None:
        path = os.path.realpath(name_of(uri))
        for other, file in self._files.items():
            # A check under way may not have got as far as this base yet.
            if other != uri and (path in file.bases or file.is_loading):
                self._check_again(other)

    def _buffers(self) -> Buffers:
        return Buffers({uri: file.source for uri, file in self._files.items()}, self.limits)

    def _check_again(self, uri: str) -> None:
        file = self._files[uri]
        if file.checking:
            file.checking.cancel()
        file.analysis, file.is_loading = None, True
        file.checking = asyncio.create_task(self._check(uri, file))

    async def _check(self, uri: str, file: _OpenFile) -> None:
        await asyncio.sleep(_PAUSE_IN_TYPING)
        source, buffers = file.source, self._buffers()
        ruleset = None
        try:
            ruleset = await self.in_background(
                lambda: load_source(source.name, source, buffers.find_base, self.limits)
            )
            found = list(ruleset.warnings)
        except RuleError as error:
            found = list(error.diagnostics)
        file.bases, file.is_loading = buffers.asked_for, False
        self._publish(uri, file, found, buffers)
        if ruleset is not None and ruleset.program.examples:
            async with self._example_runs:
                self._publish(uri, file, found + await failures_of(ruleset), buffers)

    def _publish(
        self, uri: str, file: _OpenFile, found: Iterable[Diagnostic], buffers: Buffers
    ) -> None:
        positions = self.positions(file.source)
        shown = [self._shown(each, file.source, positions, buffers) for each in found]
        self.text_document_publish_diagnostics(
            lsp.PublishDiagnosticsParams(uri, shown, file.version)
        )

    def _shown(
        self, found: Diagnostic, source: Source, positions: Positions, buffers: Buffers
    ) -> lsp.Diagnostic:
        """What lies in a base is marked on the `extends` line, with a link to its own place."""
        span, message, related = found.span or Span(source, 0, 0), found.message, None
        if span.source.name != source.name:
            related = [lsp.DiagnosticRelatedInformation(self.location(span, buffers), message)]
            message = f"In {os.path.basename(span.source.name)}, line {span.line}: {message}"
            span = _extends_line(source)
        lines = [message, *found.hint.splitlines(), *found.notes]
        return lsp.Diagnostic(
            positions.range(span),
            "\n".join(map(printable, lines)),
            _SEVERITIES[found.severity],
            source="rulelang",
            related_information=related,
        )


def _extends_line(source: Source) -> Span:
    found = _EXTENDS.search(source.text)
    return Span(source, *found.span(1)) if found else Span(source, 0, 0)
