"""Highlighting, as the protocol's semantic tokens."""

from lsprotocol import types as lsp

from rulelang.diagnostics import Source
from rulelang.limits import Limits
from rulelang.lsp.buffers import Positions
from rulelang.syntax.style.highlight import Category, highlight

#: Only the protocol's standard types, so that every colour scheme knows them.
_TOKEN_TYPES: dict[Category, str] = {
    "keyword": "keyword",
    "name": "variable",
    "function": "function",
    "type": "type",
    "number": "number",
    "dice": "number",
    "text": "string",
    "comment": "comment",
    "operator": "operator",
    "pipe": "operator",
    "column": "property",
    "cell": "enumMember",
}
LEGEND = lsp.SemanticTokensLegend(list(dict.fromkeys(_TOKEN_TYPES.values())), [])


def semantic_tokens(source: Source, positions: Positions, limits: Limits) -> lsp.SemanticTokens:
    data: list[int] = []
    last = lsp.Position(0, 0)
    for start, end, category in highlight(source.text, limits):
        first = positions.position(start)
        data += (
            first.line - last.line,
            first.character - (last.character if first.line == last.line else 0),
            positions.position(end).character - first.character,
            LEGEND.token_types.index(_TOKEN_TYPES[category]),
            0,
        )
        last = first
    return lsp.SemanticTokens(data)
