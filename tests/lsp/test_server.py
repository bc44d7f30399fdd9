"""Drives `rulelang lsp` with pygls's client, over standard input and output."""

import asyncio
import os
import re
import signal
import subprocess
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
    def __init__(self, runner, folder, *words, encoding="utf-16", versioned=True):
        self.runner, self.folder, self.encoding = runner, folder, encoding
        self.client = LanguageClient("tests", "1")
        self.published, self.versions, self.complaints = {}, {}, []
        feature = self.client.feature
        feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda p: self.published.update({p.uri: p}))
        feature(lsp.WINDOW_SHOW_MESSAGE)(lambda p: self.complaints.append(p.message))
        command = (sys.executable, "-P", "-m", "rulelang", "lsp", "--stdio", *words)
        runner.run(self.client.start_io(*command, cwd=folder))
        general = lsp.GeneralClientCapabilities(position_encodings=[encoding])
        workspace = lsp.WorkspaceClientCapabilities(
            workspace_edit=lsp.WorkspaceEditClientCapabilities(document_changes=versioned)
        )
        hello = lsp.InitializeParams(lsp.ClientCapabilities(workspace, general=general))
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

    def actions(self, name, line, only=None):
        cursor, context = lsp.Position(line, 0), lsp.CodeActionContext([], only)
        params = lsp.CodeActionParams(self.document(name), lsp.Range(cursor, cursor), context)
        return list(self.wait(self.client.text_document_code_action_async(params)))

    def applied(self, action, name, text):
        """The text after an action, which must be for the latest version of that file alone."""
        (change,) = action.edit.document_changes
        target = change.text_document
        assert (target.uri, target.version) == (self.uri(name), self.versions.get(self.uri(name)))
        lines = [line.encode("utf-16-le") for line in re.findall(r"[^\n]*\n?", text)]
        data = b"".join(lines)
        for edit in sorted(change.edits, key=place)[::-1]:
            start, end = (
                len(b"".join(lines[: at.line])) + 2 * at.character
                for at in (edit.range.start, edit.range.end)
            )
            data = data[:start] + edit.new_text.encode("utf-16-le") + data[end:]
        return data.decode("utf-16-le")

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


def test_a_mistake_is_marked_on_the_extends_line_that_leads_to_it(editor):
    editor.write("broken.rules", "option x = nonsense\n")
    editor.write("between.rules", 'extends "./broken.rules"\n')
    editor.write("top.rules", 'extends "./base.rules"\nextends "./between.rules"\n')
    (found,) = editor.diagnostics("top.rules", 1)
    assert found.message.startswith("In broken.rules") and place(found)[0] == 1
    for name in ("top.rules", "between.rules", "broken.rules"):
        editor.close(name)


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


def test_bases_on_disk_are_followed_with_no_word_from_the_editor(editor):
    middle, far = editor.folder / "middle.rules", editor.folder.parent / "far.rules"
    editor.write("house.rules", 'extends "./middle.rules"\nchange option bonus = 2\n')
    assert "middle.rules" in editor.diagnostics("house.rules", 1)[0].message
    far.write_text(BASE, "utf-8")
    middle.write_text('extends "../far.rules"\n', "utf-8")
    editor.diagnostics("house.rules", 0)

    # The same size and time, as `cp -p` or an unpacked archive can leave it.
    before = far.stat()
    far.write_text(BASE.replace("+ bonus", "+ bonsu"), "utf-8")
    os.utime(far, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "`bonsu`" in editor.diagnostics("house.rules", 1)[0].message
    far.with_name("new").write_text(BASE, "utf-8")
    far.with_name("new").replace(far)
    editor.diagnostics("house.rules", 0)
    far.unlink()
    editor.diagnostics("house.rules", 1)


@pytest.mark.parametrize("ending", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["plain", "BOM"])
def test_quick_fixes_mend_the_text(editor, mark, ending):
    lines = [
        'define a = ["🎲"] <> []',
        "procedure p:",
        "  output x = a",
        "  step s: if a: x = no",
        "",
    ]
    text = mark + ending.join(lines)
    editor.write("a.rules", text)
    first, _ = editor.diagnostics("a.rules", 2)
    action, *_ = editor.actions("a.rules", 0)
    assert (action.title, action.kind) == ("Write `!=`", "quickfix")
    assert (first.code, *action.diagnostics) == ("borrowed-sign", first)
    assert editor.actions("a.rules", 1) == []
    for line in (0, 3):
        text = editor.applied(editor.actions("a.rules", line)[0], "a.rules", text)
        editor.write("a.rules", text)
    lines[0], lines[3:4] = 'define a = ["🎲"] != []', ["  step s:", "    if a: x = no"]
    assert text == mark + ending.join(lines)


def test_each_near_name_is_a_fix_and_neither_is_preferred(editor):
    editor.write(
        "a.rules", BASE + 'procedure attach:\n  output x = 1\nexample "e" of attac:\n  expect yes\n'
    )
    offered = {(action.title, action.is_preferred) for action in editor.actions("a.rules", 10)}
    assert offered == {("Write `attack`", False), ("Write `attach`", False)}
    assert editor.actions("a.rules", 10, only=["refactor"]) == []


def test_fixes_are_for_the_latest_text_before_its_diagnostics_are_out(editor):
    editor.write("a.rules", "option a := 1\n")
    editor.diagnostics("a.rules", 1)
    editor.write("a.rules", "option longer := 1\n")
    (action,) = editor.actions("a.rules", 0)
    assert editor.applied(action, "a.rules", "option longer := 1\n") == "option longer = 1\n"
    editor.write("a.rules", "option longer = 1\n")
    assert editor.actions("a.rules", 0) == []
    assert editor.actions("never-opened.rules", 0) == []


def test_a_fix_for_a_base_edits_the_base(editor):
    broken, base = BASE.replace("choice", "choise"), editor.folder / "base.rules"
    base.write_text(broken, "utf-8-sig")
    editor.write("house.rules", 'extends "./base.rules"\n')
    (action,) = editor.actions("house.rules", 0)
    assert action.title == "In base.rules: Write `choice`"
    assert editor.applied(action, "base.rules", broken) == BASE

    base.write_text("# moved down\n" + broken, "utf-8")
    (action,) = editor.actions("house.rules", 0)
    assert (
        editor.applied(action, "base.rules", "# moved down\n" + broken) == "# moved down\n" + BASE
    )
    editor.write("base.rules", "\n\n" + broken)
    (action,) = editor.actions("house.rules", 0)
    assert editor.applied(action, "base.rules", "\n\n" + broken) == "\n\n" + BASE


def test_one_action_upgrades_the_whole_file(editor):
    old = "\ufeffdefine a = 4d6!kh3  # 🎲\r\ndefine b = 2d6!kl1\r\ndefine c = nothing\r\n"
    editor.write("a.rules", old)
    first, *_ = editor.diagnostics("a.rules", 3)
    assert "`rulelang upgrade`" in first.message
    kept = [each for each in editor.actions("a.rules", 0) if "earlier figures" in each.title]
    assert [editor.applied(each, "a.rules", old) for each in kept] == [old.replace("!", "!!", 1)]
    (action,) = editor.actions("a.rules", 2, only=["source"])
    assert editor.applied(action, "a.rules", old) == old.replace("!", "!!")
    editor.write("a.rules", old.replace("!", "!!"))
    assert editor.actions("a.rules", 2, only=["source"]) == []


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
    editor = Editor(runner, tmp_path, "--limit", "work=1000", encoding="utf-8", versioned=False)
    editor.write("a.rules", 'about "🎲é" ?')
    assert place(editor.diagnostics("a.rules", 1)[0]) == (0, 15, 0, 16)
    editor.write("a.rules", 'define a = "🎲é" <> ""')
    (edit,) = editor.actions("a.rules", 0)[0].edit.changes[editor.uri("a.rules")]
    assert (place(edit), edit.new_text) == ((0, 20, 0, 22), "!=")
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


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize("unfinished", [b"", b"Content-Le", b"Content-Length: 99\r\n\r\n{"])
def test_ctrl_c_stops_it_while_its_input_is_open(unfinished):
    hello = b'{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}}'
    pipe = subprocess.PIPE
    with subprocess.Popen(
        (sys.executable, "-P", "-m", "rulelang", "lsp"),
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        # A test run in the background would pass on that it ignores the signal.
    ) as server:
        server.stdin.write(b"Content-Length: %d\r\n\r\n%s%s" % (len(hello), hello, unfinished))
        server.stdin.flush()
        assert server.stdout.readline().startswith(b"Content-Length")
        server.send_signal(signal.SIGINT)
        assert (server.wait(PATIENCE), server.stderr.read().strip()) == (130, b"Stopped.")
