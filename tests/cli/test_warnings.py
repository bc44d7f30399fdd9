import json

import pytest
from click.testing import CliRunner

from rulelang.cli.group import cli

RULES = """procedure attack:
  track hp = 1
  until hp <= 0
  step strike:
    hp -= 1
"""


def unused(count):
    return "".join(f"define spare_{n} = 1\n" for n in range(count))


def run(line, text, folder):
    (folder / "a.rules").write_text(text, "utf-8")
    words = [str(folder / word) if word == "a.rules" else word for word in line.split()]
    result = CliRunner().invoke(cli, words, catch_exceptions=False)
    assert result.exit_code == 0
    return result


@pytest.mark.parametrize("command", ["resolve", "odds", "fight", "show", "diff a.rules"])
def test_every_answer_comes_with_the_warnings(command, tmp_path):
    result = run(f"{command} a.rules", RULES + unused(1), tmp_path)
    assert result.stderr.count("warning:") == 1 and "warning" not in result.stdout.split()
    assert not run(f"{command} a.rules", RULES, tmp_path).stderr


def test_many_warnings_are_counted_and_leave_the_data_alone(tmp_path):
    result = run("odds a.rules --format json", RULES + unused(5), tmp_path)
    assert result.stderr.count("warning:") == 3 and "2 more warnings" in result.stderr
    assert json.loads(result.stdout)["results"][0]["outputs"]["hp"]["mean"] == "0"
