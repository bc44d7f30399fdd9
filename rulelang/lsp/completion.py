"""The list that an editor offers as the author types."""

import os
from collections.abc import Iterator
from pathlib import Path

from lsprotocol import types as lsp
from lsprotocol.types import CompletionItemKind as Kind

from rulelang.check.expressions.functions import BUILT_IN
from rulelang.diagnostics import Span
from rulelang.loader import SUFFIX, bundled
from rulelang.lsp import glossary
from rulelang.lsp.analysis import Analysis
from rulelang.lsp.buffers import Positions
from rulelang.lsp.candidates import candidates_at
from rulelang.lsp.cursor import Cursor, cursor_at
from rulelang.lsp.lookup import function_shape, markdown
from rulelang.syntax.fixes import typed_name

_KINDS = {
    "choice": Kind.Enum,
    "member": Kind.EnumMember,
    "kind": Kind.Struct,
    "entry": Kind.Value,
    "field": Kind.Field,
    "option": Kind.Constant,
    "define": Kind.Constant,
    "formula": Kind.Function,
    "table": Kind.Function,
    "procedure": Kind.Function,
    "battle": Kind.Function,
    "side": Kind.Module,
    "combatant": Kind.Value,
    "step": Kind.Event,
    "modifier": Kind.Event,
}


def completions(analysis: Analysis, offset: int, positions: Positions) -> list[lsp.CompletionItem]:
    cursor = cursor_at(analysis, offset)
    start = cursor.word.start
    if cursor.quoted and cursor.line[:1] == ["extends"] and cursor.quoted.text[0] != "#":
        start, items = cursor.quoted.start + 1, _bases(analysis.source.name)
    elif cursor.word.text[:1].isdigit():
        return []
    else:
        items = _names(analysis, cursor)
    typed = positions.range(Span(analysis.source, start, offset))
    distinct: dict[tuple[str, bool], lsp.CompletionItem] = {}
    for rank, item in enumerate(items):
        item.text_edit, item.sort_text = lsp.TextEdit(typed, item.label), f"{rank:06}"
        distinct.setdefault((item.label, item.kind == Kind.Function), item)
    return list(distinct.values())


def _names(analysis: Analysis, cursor: Cursor) -> Iterator[lsp.CompletionItem]:
    is_amending = cursor.before[:1] in (["change"], ["remove"]) and len(cursor.before) < 3
    found = candidates_at(cursor, analysis.base_symbols if is_amending else analysis.symbols)
    for symbol in found.symbols:
        if symbol.name.span != cursor.word:
            detail = f"{symbol.role}: {symbol.type}" if symbol.type else symbol.role
            kind = _KINDS.get(symbol.role, Kind.Variable)
            label = symbol.name.key if cursor.cell else typed_name(symbol.name.key)
            yield _item(label, kind, detail, symbol.signature, symbol.description)
    for word, meaning in found.words.items():
        is_own = word in glossary.OWN_WORDS or meaning in glossary.IN_PLACE
        kind = Kind.Keyword if is_own else Kind.Variable
        yield lsp.CompletionItem(word, kind=kind, documentation=meaning)
    for name, function in BUILT_IN.items() if found.built_in_functions else ():
        shape = function_shape(name)
        yield _item(name, Kind.Function, shape, shape, function.summary)


def _item(label: str, kind: Kind, detail: str, code: str, description: str) -> lsp.CompletionItem:
    about = lsp.MarkupContent(lsp.MarkupKind.Markdown, markdown(code, description))
    return lsp.CompletionItem(label, kind=kind, detail=detail, documentation=about)


def _bases(own_path: str) -> Iterator[lsp.CompletionItem]:
    yield from (lsp.CompletionItem(name, kind=Kind.Module, detail="bundled") for name in bundled())
    if os.path.isabs(own_path):
        own = Path(own_path)
        for file in sorted(own.parent.glob(f"*{SUFFIX}")):
            if file != own and file.name.isprintable() and '"' not in file.name:
                yield lsp.CompletionItem(f"./{file.name}", kind=Kind.File)
