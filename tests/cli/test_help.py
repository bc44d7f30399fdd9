import re

import pytest
from click.testing import CliRunner

from rulelang.cli.group import cli


def test_no_summary_is_cut_short():
    result = CliRunner().invoke(cli, ["--help"], terminal_width=78)
    summaries = dict(re.findall(r"(?m)^  (\w+) +(.*)", result.stdout.split("Commands:")[1]))
    assert "lsp" in summaries
    assert [name for name, text in summaries.items() if text.endswith("...")] == []


def run(*words):
    return CliRunner().invoke(cli, words, catch_exceptions=False)


def test_help_is_a_word_too():
    assert run("help").stdout == run("--help").stdout != ""
    assert run("help", "fmt").stdout == run("fmt", "--help").stdout != ""


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (["odd"], "Did you mean `odds`?"),
        (["--colour"], "No such option"),
        (["resolve"], "Missing argument"),
        (["odds"], "Name the rules first"),
        (["odds", "armor-die", "--limit", "work=0"], "'--limit': Give a whole number from 1 up."),
        (["odds", "armor-die", "--trials", "1"], "a whole number from 2 to 1,000,000,000,000."),
        (["resolve", "armor-die", "--seed", "x"], "a whole number from 0 up."),
        (["resolve", "armor-die", "\x1b[2J " * 30], "Expected name=value"),
        (["check", "armor-die", "--limit", "\x1b[2J=1"], "isn't one of"),
    ],
)
def test_wrong_usage_looks_like_any_other_error(words, says):
    result = CliRunner().invoke(cli, words, color=True)
    told = re.sub(r"\x1b\[\d+m", "", result.stderr)
    assert (result.exit_code, result.stdout) == (2, "")
    assert told.startswith("error: ") and says in " ".join(told.split()) and "\x1b" not in told
    assert max(map(len, told.splitlines())) <= 80
