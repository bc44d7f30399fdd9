"""The protocol's messages, and what answers each."""

from lsprotocol import types as lsp

from rulelang.diagnostics import RuleError, Span
from rulelang.limits import Limits
from rulelang.lsp.actions import KINDS, code_actions
from rulelang.lsp.analysis import Analysis
from rulelang.lsp.completion import completions
from rulelang.lsp.lookup import Meaning, meaning_at
from rulelang.lsp.semantic_tokens import LEGEND, semantic_tokens
from rulelang.lsp.server import Server
from rulelang.syntax.style.formatter import format_source


def create_server(limits: Limits) -> Server:
    server = Server(limits)
    feature = server.feature
    feature(lsp.INITIALIZED)(_started)
    feature(lsp.TEXT_DOCUMENT_DID_OPEN)(_opened)
    feature(lsp.TEXT_DOCUMENT_DID_CHANGE)(_edited)
    feature(lsp.TEXT_DOCUMENT_DID_CLOSE)(_closed)
    feature(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions(KINDS))(code_actions)
    feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions([".", '"']))(_complete)
    feature(lsp.TEXT_DOCUMENT_HOVER)(_hover)
    feature(lsp.TEXT_DOCUMENT_DEFINITION)(_definition)
    feature(lsp.TEXT_DOCUMENT_FORMATTING)(_format)
    feature(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, LEGEND)(_paint)
    return server


def _started(ls: Server, params: lsp.InitializedParams) -> None:
    ls.watch_bases()


def _opened(ls: Server, params: lsp.DidOpenTextDocumentParams) -> None:
    ls.edited(params.text_document.uri)


def _edited(ls: Server, params: lsp.DidChangeTextDocumentParams) -> None:
    ls.edited(params.text_document.uri)


def _closed(ls: Server, params: lsp.DidCloseTextDocumentParams) -> None:
    ls.closed(params.text_document.uri)


async def _complete(ls: Server, params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
    analysis = await ls.analysis(params.text_document.uri)
    positions = ls.positions(analysis.source)
    offset = positions.offset(params.position)
    return await ls.in_background(lambda: completions(analysis, offset, positions))


async def _meaning(ls: Server, analysis: Analysis, position: lsp.Position) -> Meaning | None:
    offset = ls.positions(analysis.source).offset(position)
    return await ls.in_background(lambda: meaning_at(analysis, offset))


async def _hover(ls: Server, params: lsp.HoverParams) -> lsp.Hover | None:
    analysis = await ls.analysis(params.text_document.uri)
    meaning = await _meaning(ls, analysis, params.position)
    if not meaning or not meaning.markdown:
        return None
    text = lsp.MarkupContent(lsp.MarkupKind.Markdown, meaning.markdown)
    return lsp.Hover(text, ls.positions(analysis.source).range(meaning.span))


async def _definition(ls: Server, params: lsp.DefinitionParams) -> lsp.Location | None:
    analysis = await ls.analysis(params.text_document.uri)
    meaning = await _meaning(ls, analysis, params.position)
    return ls.location(meaning.declared, analysis.buffers) if meaning and meaning.declared else None


async def _format(ls: Server, params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit] | None:
    source = ls.source(params.text_document.uri)
    try:
        text = await ls.in_background(lambda: format_source(source, ls.limits))
    except RuleError:  # the file's diagnostics say why
        return None
    whole = ls.positions(source).range(Span(source, 0, len(source.text)))
    return [] if text == source.text else [lsp.TextEdit(whole, text)]


async def _paint(ls: Server, params: lsp.SemanticTokensParams) -> lsp.SemanticTokens:
    source = ls.source(params.text_document.uri)
    return await ls.in_background(lambda: semantic_tokens(source, ls.positions(source), ls.limits))
