"""The server's state: the open files, and the checks that follow each change to them."""

import asyncio
import os
import re
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.metadata import version
from typing import TypeVar

from attrs import define, frozen
from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

from rulelang.analysis.editing.analysis import Analysis
from rulelang.diagnostics import Diagnostic, RuleError, Source, Span
from rulelang.engine.api.ruleset import Ruleset
from rulelang.limits import Limits
from rulelang.loader import load_source
from rulelang.lsp.buffers import Buffers, Positions, name_of
from rulelang.lsp.examples import failures_of
from rulelang.names import printable

T = TypeVar("T")
_PAUSE_IN_TYPING = 0.15
_PAUSE_IN_WATCHING = 0.5
_EXTENDS = re.compile(r'(?im)^\ufeff?[ \t]*(extends[ \t]*["“”„][^\r\n]*)')
_SEVERITIES = {"error": lsp.DiagnosticSeverity.Error, "warning": lsp.DiagnosticSeverity.Warning}


@frozen
class Checked:
    """What loading one version of a file found."""

    source: Source
    buffers: Buffers
    #: The version of each file that was open.
    versions: dict[str, int]
    #: Each problem, and how the editor is shown it.
    problems: list[tuple[Diagnostic, lsp.Diagnostic]]


@define
class _OpenFile:
    source: Source
    version: int
    #: None from a change until the file has been loaded again.
    checked: Checked | None = None
    loading: asyncio.Task[None] | None = None
    examples: asyncio.Task[None] | None = None
    analysis: asyncio.Future[Analysis] | None = None

    def forget(self) -> None:
        for task in (self.loading, self.examples):
            if task:
                task.cancel()
        self.checked = self.loading = self.examples = self.analysis = None


class Server(LanguageServer):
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

    def location(self, span: Span, buffers: Buffers | None = None) -> lsp.Location:
        uri = (buffers or self._buffers()).uri_of(span.source)
        return lsp.Location(uri, self.positions(span.source).range(span))

    def in_background(self, work: Callable[[], T]) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(self._worker, work)

    def analysis(self, uri: str) -> asyncio.Future[Analysis]:
        file, buffers = self._files.get(uri) or _OpenFile(self.source(uri), 0), self._buffers()
        analyse = partial(Analysis, file.source, buffers.find_base, self.limits)
        file.analysis = file.analysis or self.in_background(analyse)
        # Other requests may be waiting for it too, so cancelling this one mustn't cancel it.
        return asyncio.shield(file.analysis)

    async def checked(self, uri: str) -> Checked | None:
        """Waits for the check of the latest text, over the bases as they are now."""
        self._check_stale()
        while (file := self._files.get(uri)) and file.loading and not file.loading.done():
            await asyncio.wait([file.loading])
        return file.checked if file else None

    def edited(self, uri: str) -> None:
        document = self.workspace.get_text_document(uri)
        source = Source(name_of(uri), document.source)
        file = self._files.setdefault(uri, _OpenFile(source, 0))
        file.source, file.version = source, document.version or 0
        self._check_again(uri)
        self._base_changed(uri)

    def closed(self, uri: str) -> None:
        if file := self._files.pop(uri, None):
            file.forget()
        self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))
        self._base_changed(uri)

    def watch_bases(self) -> None:
        """A base can change on disk, as in a `git pull`. Not every editor says so."""
        self._check_stale()
        asyncio.get_running_loop().call_later(_PAUSE_IN_WATCHING, self.watch_bases)

    def _check_stale(self) -> None:
        for uri, file in self._files.items():
            if file.checked and file.checked.buffers.is_stale():
                self._check_again(uri)

    def _base_changed(self, uri: str) -> None:
        path = os.path.realpath(name_of(uri))
        for other, file in self._files.items():
            # A check under way may not have got as far as this base yet.
            if other != uri and (not file.checked or path in file.checked.buffers.asked_for):
                self._check_again(other)

    def _buffers(self) -> Buffers:
        return Buffers({uri: file.source for uri, file in self._files.items()}, self.limits)

    def _check_again(self, uri: str) -> None:
        file = self._files[uri]
        file.forget()
        file.loading = asyncio.create_task(self._load(uri, file))

    async def _load(self, uri: str, file: _OpenFile) -> None:
        await asyncio.sleep(_PAUSE_IN_TYPING)
        source, buffers = file.source, self._buffers()
        versions = {address: each.version for address, each in self._files.items()}
        ruleset = None
        try:
            ruleset = await self.in_background(
                lambda: load_source(source.name, source, buffers.find_base, self.limits)
            )
            found = ruleset.warnings
        except RuleError as error:
            found = error.diagnostics
        file.checked = checked = Checked(source, buffers, versions, [])
        self._publish(uri, checked, found)
        if ruleset is not None and ruleset.program.examples:
            file.examples = asyncio.create_task(self._run_examples(uri, checked, ruleset))

    async def _run_examples(self, uri: str, checked: Checked, ruleset: Ruleset) -> None:
        async with self._example_runs:
            self._publish(uri, checked, await failures_of(ruleset))

    def _publish(self, uri: str, checked: Checked, more: Iterable[Diagnostic]) -> None:
        positions = self.positions(checked.source)
        checked.problems.extend((found, self._shown(found, checked, positions)) for found in more)
        shown = [shown for _, shown in checked.problems]
        self.text_document_publish_diagnostics(
            lsp.PublishDiagnosticsParams(uri, shown, checked.versions[uri])
        )

    def _shown(self, found: Diagnostic, checked: Checked, positions: Positions) -> lsp.Diagnostic:
        """What lies in a base is marked on the `extends` line, with a link to its own place."""
        source, buffers = checked.source, checked.buffers
        span, message, related = found.span or Span(source, 0, 0), found.message, None
        if span.source.name != source.name:
            related = [lsp.DiagnosticRelatedInformation(self.location(span, buffers), message)]
            message = f"In {os.path.basename(span.source.name)}, line {span.line}: {message}"
            way, lines = buffers.way_to(span.source, source), _EXTENDS.finditer(source.text)
            line = max(lines, key=lambda line: way in re.split('["“”„]', line[0]), default=None)
            span = Span(source, *line.span(1)) if line else Span(source, 0, 0)
        said = [message, *found.advice.splitlines(), *found.notes]
        return lsp.Diagnostic(
            positions.range(span),
            "\n".join(map(printable, said)),
            _SEVERITIES[found.severity],
            code=found.code,
            source="rulelang",
            related_information=related,
        )
