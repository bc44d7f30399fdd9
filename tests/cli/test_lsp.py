import sys

from click.testing import CliRunner

from rulelang.cli.group import cli


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygls", None)
    result = CliRunner().invoke(cli, ["lsp"], catch_exceptions=False)
    assert (result.exit_code, result.stdout) == (1, "")
    assert 'pip install ".[lsp]"' in result.stderr
