"""Completions, as the protocol has them."""

import os
from collections.abc import Iterator
from pathlib import Path

from lsprotocol import types as lsp
from lsprotocol.types import CompletionItemKind as Kind

from rulelang.analysis.editing.analysis import Analysis
from rulelang.analysis.editing.completion import completions_at
from rulelang.diagnostics import Span
from rulelang.loader import SUFFIX
from rulelang.lsp.buffers import Positions
from rulelang.lsp.lookup import markdown

_KINDS = {
    "choice": Kind.Enum,
    "member": Kind.EnumMember,
    "kind": Kind.Struct,
    "field": Kind.Field,
    "keyword": Kind.Keyword,
    "file": Kind.File,
    **dict.fromkeys(("entry", "combatant"), Kind.Value),
    **dict.fromkeys(("option", "define"), Kind.Constant),
    **dict.fromkeys(("formula", "table", "procedure", "battle", "function"), Kind.Function),
    **dict.fromkeys(("side", "bundled"), Kind.Module),
    **dict.fromkeys(("step", "modifier"), Kind.Event),
}


def completions(analysis: Analysis, offset: int, positions: Positions) -> list[lsp.CompletionItem]:
    start, found = completions_at(analysis, offset, _files_beside(analysis.source.name))
    typed = positions.range(Span(analysis.source, start, offset))
    return [
        lsp.CompletionItem(
            each.label,
            kind=_KINDS.get(each.role, Kind.Variable),
            detail=each.detail or None,
            documentation=_documentation(each.signature, each.description),
            sort_text=f"{rank:06}",
            text_edit=lsp.TextEdit(typed, each.label),
        )
        for rank, each in enumerate(found)
    ]


def _documentation(signature: str, description: str) -> lsp.MarkupContent | str | None:
    if not signature:
        return description or None
    return lsp.MarkupContent(lsp.MarkupKind.Markdown, markdown(signature, description))


def _files_beside(path: str) -> Iterator[str]:
    if os.path.isabs(path):
        own = Path(path)
        yield from (file.name for file in sorted(own.parent.glob(f"*{SUFFIX}")) if file != own)
