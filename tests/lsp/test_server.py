"""Drives `rulelang lsp` with pygls's client, over standard input and output."""

import asyncio
import sys
from pathlib import Path

import pytest
from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient
from pygls.uris import to_fs_path

BASE = """\
choice größe: klein, groß
option bonus = 1 "Added 🎲 to *all*"
procedure attack:
  input size = klein
  output total = 0
  step throw:
    face = roll(d6)
    total = face + bonus
"""
ENDLESS = """\
procedure p:
  output total = 1
  step s:
    repeat 10000 times:
      total = mod(total * total + roll(d1000), 99991)
example "slow":
  expect mean(total) > 0
"""
PATIENCE = 60


class Editor:
    def __init__(self, runner, folder, *words, encoding="utf-16"):
        self.runner, self.folder, self.encoding = runner, folder, encoding
        self.client = LanguageClient("tests", "1")
        self.published, self.versions, self.complaints = {}, {}, []
        feature = self.client.feature
        feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda p: self.published.update({p.uri: p}))
        feature(lsp.WINDOW_SHOW_MESSAGE)(lambda p: self.complaints.append(p.message))
        command = (sys.executable, "-P", "-m", "rulelang", "lsp", "--stdio", *words)
        runner.run(self.client.start_io(*command, cwd=folder))
        general = lsp.GeneralClientCapabilities(position_encodings=[encoding])
        hello = lsp.InitializeParams(lsp.ClientCapabilities(general=general))
        self.capabilities = self.wait(self.client.initialize_async(hello)).capabilities
        self.tell(self.client.initialized, lsp.InitializedParams())

    def wait(self, answer):
        return self.runner.run(asyncio.wait_for(answer, PATIENCE))

    def tell(self, send, params):
        async def sending():
            send(params)

        self.wait(sending())

    def quit(self):
        self.wait(self.client.shutdown_async(None))
        self.tell(self.client.exit, None)
        self.wait(self.client.stop())
        assert not self.complaints

    def uri(self, name):
        return name if ":" in name else (self.folder / name).as_uri()

    def document(self, name):
        return lsp.TextDocumentIdentifier(self.uri(name))

    def write(self, name, text):
        uri = self.uri(name)
        version = self.versions[uri] = self.versions.get(uri, 0) + 1
        if version == 1:
            opened = lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(uri, "rules", 1, text))
            self.tell(self.client.text_document_did_open, opened)
        else:
            changed = lsp.DidChangeTextDocumentParams(
                lsp.VersionedTextDocumentIdentifier(version, uri),
                [lsp.TextDocumentContentChangeWholeDocument(text)],
            )
            self.tell(self.client.text_document_did_change, changed)

    def close(self, name):
        del self.versions[self.uri(name)]
        closed = lsp.DidCloseTextDocumentParams(self.document(name))
        self.tell(self.client.text_document_did_close, closed)

    def diagnostics(self, name, count):
        """Waits until the latest version has this many."""
        uri = self.uri(name)

        async def settled():
            while True:
                last = self.published.get(uri)
                is_current = last and last.version == self.versions.get(uri)
                if is_current and len(last.diagnostics) == count:
                    return last.diagnostics
                await asyncio.sleep(0.01)

        return self.wait(settled())

    def ask(self, method, marked, name="house.rules"):
        """Writes the file, and asks about the place that `‸` marks."""
        self.write(name, marked.replace("‸", ""))
        *above, before = marked.partition("‸")[0].split("\n")
        position = lsp.Position(len(above), len(before.encode("utf-16-le")) // 2)
        params = getattr(lsp, f"{method.title()}Params")(self.document(name), position)
        return self.wait(getattr(self.client, f"text_document_{method}_async")(params))

    def formatting(self, name):
        params = lsp.DocumentFormattingParams(self.document(name), lsp.FormattingOptions(8, False))
        return self.wait(self.client.text_document_formatting_async(params))


@pytest.fixture(scope="module")
def runner():
    with asyncio.Runner() as runner:
        yield runner


@pytest.fixture(scope="module")
def running(runner, tmp_path_factory):
    editor = Editor(runner, tmp_path_factory.mktemp("tables"))
    yield editor
    editor.quit()


@pytest.fixture
def editor(running, tmp_path):
    running.folder = tmp_path / "Würfel & co"
    running.folder.mkdir()
    (running.folder / "base.rules").write_text(BASE, "utf-8")
    yield running
    for uri in list(running.versions):
        running.close(uri)


def place(found):
    start, end = found.range.start, found.range.end
    return start.line, start.character, end.line, end.character


def test_an_error_is_marked_in_utf_16_and_goes_when_it_is_mended(editor):
    text = '# \u2028\x0c\r\nprocedure p:\r\n  output x = length(["🎲é"]) + {}\r\n'
    editor.write("a.rules", text.format("bonsu"))
    (found,) = editor.diagnostics("a.rules", 1)
    assert (place(found), found.severity) == ((2, 31, 2, 36), lsp.DiagnosticSeverity.Error)
    assert "`bonsu`" in found.message
    editor.write("a.rules", text.format("1"))
    editor.diagnostics("a.rules", 0)


def test_warnings_and_failing_examples(editor):
    editor.write("a.rules", BASE + 'option spare = 1\nexample "Low":\n  expect total <= 6\n')
    warning, failure = editor.diagnostics("a.rules", 2)
    assert (place(warning), warning.severity) == ((8, 7, 8, 12), lsp.DiagnosticSeverity.Warning)
    assert place(failure)[0] == 10
    assert "Expected `total <= 6`" in failure.message
    editor.close("a.rules")
    editor.diagnostics("a.rules", 0)


def test_an_open_base_counts_before_it_is_saved(editor):
    editor.write("house.rules", '\nextends "./base.rules"\nchange option bonus = 2\n')
    editor.diagnostics("house.rules", 0)
    editor.write("base.rules", BASE.replace("+ bonus", "+ bonsu"))
    (found,) = editor.diagnostics("house.rules", 1)
    assert place(found) == (1, 0, 1, 22)
    assert found.message.startswith("In base.rules, line 8: ")
    link = found.related_information[0].location
    assert (link.uri, place(link)) == (editor.uri("base.rules"), (7, 19, 7, 24))
    editor.close("base.rules")
    editor.diagnostics("house.rules", 0)


def test_a_base_that_appears_on_disk_is_noticed(editor):
    editor.write("house.rules", 'extends "./later.rules"\n')
    editor.diagnostics("house.rules", 1)
    (editor.folder / "later.rules").write_text(BASE, "utf-8")
    event = lsp.FileEvent(editor.uri("later.rules"), lsp.FileChangeType.Created)
    editor.tell(
        editor.client.workspace_did_change_watched_files, lsp.DidChangeWatchedFilesParams([event])
    )
    editor.diagnostics("house.rules", 0)


def test_an_unsaved_file_extends_only_bundled_rules(editor):
    editor.write("untitled:1", 'extends "./base.rules"\n')
    assert "has no folder" in editor.diagnostics("untitled:1", 1)[0].message
    editor.write("untitled:1", 'extends "hitting-armor"\n')
    editor.diagnostics("untitled:1", 0)


def test_completion_in_a_half_typed_file(editor):
    text = 'extends "./base.rules"\nchange procedure attack:\n  step "🎲\n  step b after throw:\n'
    first, *_ = editor.ask("completion", text + '    stop when "🎲" == "" and (size is k‸')
    assert (first.label, first.detail) == ("klein", "member: größe")
    assert place(first.text_edit) == (4, 38, 4, 39)


def test_completion_of_bases(editor):
    labels = [item.label for item in editor.ask("completion", 'extends "arm‸"')]
    assert {"armor-value", "./base.rules"} <= set(labels)


def test_hover_gives_the_type_and_the_description_as_text(editor):
    found = editor.ask("hover", 'extends "./base.rules"\noption (\ndefine x = ["🎲", bon‸us]')
    assert place(found) == (2, 18, 2, 23)
    expected = "```rulelang\noption bonus: whole = 1\n```\n\nAdded 🎲 to \\*all\\*"
    assert found.contents.value == expected
    assert editor.ask("hover", "# bon‸us") is None


def test_definition_in_a_base(editor):
    found = editor.ask("definition", 'extends "./base.rules"\ndefine x = gr‸oß')
    assert (found.uri, place(found)) == (editor.uri("base.rules"), (0, 21, 0, 25))


def test_definition_in_a_bundled_base(editor):
    found = editor.ask("definition", 'extends "hitting-armor"\narmor x like chain_‸mail')
    line, start, _, end = place(found)
    lines = Path(to_fs_path(found.uri)).read_text("utf-8").splitlines()
    assert lines[line][start:end] == "Chain Mail"


def test_formatting(editor):
    editor.write("a.rules", 'option a=1\r\nabout  "🎲"')
    (edit,) = editor.formatting("a.rules")
    assert (place(edit), edit.new_text) == ((0, 0, 1, 11), 'option a = 1\r\nabout "🎲"\r\n')
    editor.write("a.rules", "option a=(")
    assert editor.formatting("a.rules") is None


def test_semantic_tokens(editor):
    editor.write("a.rules", 'about "🎲" # é\n  option x = (d6')
    params = lsp.SemanticTokensParams(editor.document("a.rules"))
    data = editor.wait(editor.client.text_document_semantic_tokens_full_async(params)).data
    names = editor.capabilities.semantic_tokens_provider.legend.token_types
    assert [(*data[at : at + 3], names[data[at + 3]]) for at in range(0, len(data), 5)] == [
        *((0, 0, 5, "keyword"), (0, 6, 4, "string"), (0, 5, 3, "comment")),
        *((1, 2, 6, "keyword"), (0, 7, 1, "variable"), (0, 2, 1, "operator"), (0, 3, 2, "number")),
    ]


def test_another_encoding_and_other_limits(runner, tmp_path):
    # The examples' process must not import what lies in the editor's folder.
    (tmp_path / "lark.py").write_text("raise SystemExit(1)")
    editor = Editor(runner, tmp_path, "--limit", "work=1000", encoding="utf-8")
    editor.write("a.rules", 'about "🎲é" ?')
    assert place(editor.diagnostics("a.rules", 1)[0]) == (0, 15, 0, 16)
    editor.write("a.rules", ENDLESS)
    assert "`work` limit of 1,000" in editor.diagnostics("a.rules", 1)[0].message
    editor.quit()


def test_an_example_that_would_never_end_holds_nothing_up(runner, tmp_path):
    editor = Editor(runner, tmp_path, "--limit", f"work={10**15}")
    for _ in range(3):
        editor.write("house.rules", ENDLESS)
        editor.diagnostics("house.rules", 0)
    assert "whole" in editor.ask("hover", ENDLESS.replace("total", "to‸tal", 1)).contents.value
    editor.write("house.rules", BASE + 'example "e":\n  expect total == 0\n')
    editor.diagnostics("house.rules", 1)
    editor.write("house.rules", ENDLESS)
    editor.diagnostics("house.rules", 0)
    editor.quit()
