"""Fixes, as the code actions that an editor offers."""

import os
from collections.abc import Iterable, Iterator
from itertools import groupby

from lsprotocol import types as lsp

from rulelang.diagnostics import Edit, Span
from rulelang.lsp.server import Checked, Server
from rulelang.names import printable
from rulelang.upgrade import upgrade

QUICK_FIX = lsp.CodeActionKind.QuickFix.value
UPGRADE = "source.upgrade"
KINDS = [QUICK_FIX, UPGRADE]


async def code_actions(ls: Server, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    checked = await ls.checked(params.text_document.uri)
    if not checked:
        return []
    actions: list[lsp.CodeAction] = []
    if _is_wanted(QUICK_FIX, params.context):
        actions += _quick_fixes(ls, checked, params.range)
    if _is_wanted(UPGRADE, params.context) and any(found.upgrade for found, _ in checked.problems):
        source, buffers = checked.source, checked.buffers
        new = await ls.in_background(
            lambda: upgrade(source.name, source, buffers.find_base, ls.limits).source
        )
        if new.text != source.text:
            edit = _workspace_edit(ls, checked, [Edit(Span(source, 0, len(source.text)), new.text)])
            title = "Upgrade this file, keeping the figures that it gave"
            actions.append(lsp.CodeAction(title, UPGRADE, edit=edit))
    # A keystroke may have come in meanwhile.
    return actions if await ls.checked(params.text_document.uri) is checked else []


def _is_wanted(kind: str, context: lsp.CodeActionContext) -> bool:
    return not context.only or any(f"{kind}.".startswith(f"{only}.") for only in context.only)


def _quick_fixes(ls: Server, checked: Checked, asked: lsp.Range) -> Iterator[lsp.CodeAction]:
    """Anywhere on a mistake's line will do, since many marks are one character wide."""
    for found, shown in checked.problems:
        if shown.range.start.line > asked.end.line or shown.range.end.line < asked.start.line:
            continue
        for fix in found.fixes:
            if edit := _workspace_edit(ls, checked, fix.edits):
                names = {each.span.source.name for each in fix.edits} - {checked.source.name}
                where = "".join(f"In {os.path.basename(name)}: " for name in sorted(names))
                kept = " (keeps the earlier figures)" * fix.keeps_figures
                title = printable(where + fix.title + kept)
                yield lsp.CodeAction(title, QUICK_FIX, [shown], len(found.fixes) == 1, edit=edit)


def _workspace_edit(
    ls: Server, checked: Checked, edits: Iterable[Edit]
) -> lsp.WorkspaceEdit | None:
    """None if an edit is in a bundled ruleset, which isn't the author's to change."""
    changes: dict[str, list[lsp.TextEdit]] = {}
    for source, own in groupby(edits, lambda edit: edit.span.source):
        if source.name != checked.source.name and not os.path.isabs(source.name):
            return None
        positions, uri = ls.positions(source), checked.buffers.uri_of(source)
        placed = [lsp.TextEdit(positions.range(edit.span), edit.text) for edit in own]
        changes.setdefault(uri, []).extend(placed)
    workspace = ls.client_capabilities.workspace
    if not (workspace and workspace.workspace_edit and workspace.workspace_edit.document_changes):
        return lsp.WorkspaceEdit(changes)
    # With versions, the editor refuses an edit to text that has changed since.
    versioned = lsp.OptionalVersionedTextDocumentIdentifier
    documents = [
        lsp.TextDocumentEdit(versioned(uri, checked.versions.get(uri)), own)
        for uri, own in changes.items()
    ]
    return lsp.WorkspaceEdit(document_changes=documents)
