"""The command, and the same through `serve`."""

import json
import subprocess
import sys
from base64 import b64encode

import pytest
from click.testing import CliRunner
from commands import ask

from rulelang.cli.group import cli
from rulelang.service import Service

TABLE = "Name,Damage,Type\nFlail +1,2-12,Blunt\n"


def served(**request):
    return json.loads(Service().answer(json.dumps({"method": "import", **request}).encode()))


def test_rules_go_to_standard_output_and_guesses_to_standard_error(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "My Arms.csv").write_text(TABLE)
    assert "kind my_arms:" in ask("import 'My Arms.csv'").run().stdout
    result = ask("import 'My Arms.csv' --into armor-value").run()
    assert "2-12 is 2d6" in result.stderr
    (tmp_path / "house.rules").write_text(result.stdout)
    assert "| 2d6" in result.stdout
    assert "weapon = Flail +1" in ask("resolve house.rules 'weapon=Flail +1'").text()
    assert ask("import 'My Arms.csv' --into house.rules").rows()[0] == 'extends "./house.rules"'
    assert "absent.csv" in ask("import absent.csv").error(2)


def test_standard_input_and_serve_give_the_same():
    piped = CliRunner().invoke(cli, ["import", "-", "--into", "armor-value"], input=TABLE).stdout
    for table in ({"content": TABLE}, {"base64": b64encode(TABLE.encode()).decode()}):
        result = served(ruleset="armor-value", **table)["result"]
        assert result["text"] == piped and any("2d6" in guess for guess in result["guesses"])


def test_a_real_pipe_is_read_as_bytes():
    command = [sys.executable, "-m", "rulelang", "import", "-", "--encoding", "cp1252"]
    done = subprocess.run(
        command, input=b"Name,Cost\n\xc9p\xe9e,1", capture_output=True, check=True
    )
    assert "item:\n  | name | cost |\n  | Épée | 1    |" in done.stdout.decode()


def test_serve_fits_a_table_to_rules_that_it_is_sent():
    rules = {"text": "kind weapon:\n  harm: dice\n", "name": "mine.rules"}
    result = served(content=TABLE, rename={"Damage": "harm"}, as_text=["Type"], **rules)["result"]
    assert result["text"].startswith('extends "./mine.rules"') and "| harm |" in result["text"]


@pytest.mark.parametrize(
    "request_",
    [
        {"file": "pyproject.toml"},
        {"base64": "?"},
        {"content": TABLE, "decimal": "dot"},
        {"content": TABLE, "kind": "dice"},
        {"content": TABLE, "kind": "a", "lookup": "b"},
        {"content": TABLE, "rename": {"Damage": 1}},
        {"content": ""},
    ],
)
def test_a_bad_request_is_explained(request_):
    assert served(**request_)["error"]["kind"] in ("request", "rules")
