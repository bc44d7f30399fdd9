"""The protocol's messages, and what answers each."""

from lsprotocol import types as lsp

from rulelang.analysis.editing.analysis import Analysis
from rulelang.diagnostics import RuleError, Span
from rulelang.limits import Limits
from rulelang.lsp.actions import KINDS, code_actions
from rulelang.lsp.buffers import Positions
from rulelang.lsp.completion import completions
from rulelang.lsp.lookup import meaning_at
from rulelang.lsp.semantic_tokens import LEGEND, semantic_tokens
from rulelang.lsp.server import Server
from rulelang.syntax.style.formatter import format_source


def create_server(limits: Limits) -> Server:
    server = Server(limits)
    feature = server.feature
    feature(lsp.INITIALIZED)(lambda params: server.watch_bases())
    feature(lsp.TEXT_DOCUMENT_DID_OPEN)(lambda params: server.edited(params.text_document.uri))
    feature(lsp.TEXT_DOCUMENT_DID_CHANGE)(lambda params: server.edited(params.text_document.uri))
    feature(lsp.TEXT_DOCUMENT_DID_CLOSE)(lambda params: server.closed(params.text_document.uri))
    feature(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions(KINDS))(code_actions)
    feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions([".", '"']))(_complete)
    feature(lsp.TEXT_DOCUMENT_HOVER)(_hover)
    feature(lsp.TEXT_DOCUMENT_DEFINITION)(_definition)
    feature(lsp.TEXT_DOCUMENT_FORMATTING)(_format)
    feature(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, LEGEND)(_paint)
    return server


async def _at_cursor(ls: Server, uri: str, at: lsp.Position) -> tuple[Analysis, Positions, int]:
    analysis = await ls.analysis(uri)
    positions = ls.positions(analysis.source)
    return analysis, positions, positions.offset(at)


async def _complete(ls: Server, params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
    analysis, positions, offset = await _at_cursor(ls, params.text_document.uri, params.position)
    return await ls.in_background(lambda: completions(analysis, offset, positions))


async def _hover(ls: Server, params: lsp.HoverParams) -> lsp.Hover | None:
    analysis, positions, offset = await _at_cursor(ls, params.text_document.uri, params.position)
    meaning = await ls.in_background(lambda: meaning_at(analysis, offset))
    if not meaning or not meaning.markdown:
        return None
    text = lsp.MarkupContent(lsp.MarkupKind.Markdown, meaning.markdown)
    return lsp.Hover(text, positions.range(meaning.span))


async def _definition(ls: Server, params: lsp.DefinitionParams) -> lsp.Location | None:
    analysis, _, offset = await _at_cursor(ls, params.text_document.uri, params.position)
    meaning = await ls.in_background(lambda: meaning_at(analysis, offset))
    return ls.location(meaning.declared) if meaning and meaning.declared else None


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
