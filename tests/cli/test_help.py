import re

from click.testing import CliRunner

from rulelang.cli import cli


def test_no_summary_is_cut_short():
    result = CliRunner().invoke(cli, ["--help"], terminal_width=78)
    summaries = dict(re.findall(r"(?m)^  (\w+) +(.*)", result.stdout.split("Commands:")[1]))
    assert "lsp" in summaries
    assert [name for name, text in summaries.items() if text.endswith("...")] == []
