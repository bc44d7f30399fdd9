import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

import rulelang
from rulelang.cli.group import cli


def show(*words):
    return CliRunner().invoke(cli, ["show", *words], env={"COLUMNS": "80"})


def test_with_no_argument_it_lists_the_bundled_rulesets():
    starts = [line.split()[0] for line in show().stdout.splitlines() if line]
    assert set(rulelang.bundled()) <= set(starts)


def test_options_reach_the_tables():
    def chain_mail(*options):
        lines = show("armor-value", "-p", "wearing", *options).stdout.splitlines()
        return next(line for line in lines if line.startswith("Chain Mail")).split()[2:7]

    assert chain_mail() == ["5", "5", "0", "-2", "-2"]
    assert chain_mail("mail_values=as_listed") == ["5", "5", "1", "-1", "-1"]


@pytest.mark.parametrize(
    ("words", "status", "told"),
    [
        (["armour-value"], 1, "armor-value"),
        (["armor-die", "armor_rules=flat"], 1, "armor_rule"),
        (["armor-die", "armor_rule=flit"], 1, "flat"),
        (["armor-die", "-p", "atack"], 1, "attack"),
        (["armor-die", "flat"], 2, "name=value"),
        (["-p", "attack"], 2, "RULES"),
    ],
)
def test_mistakes_are_told(words, status, told):
    result = show(*words)
    assert (result.exit_code, result.stdout) == (status, "")
    assert told in result.stderr


def test_an_empty_file_has_a_handout(tmp_path):
    (tmp_path / "empty.rules").write_text("")
    for form in ("text", "markdown", "html"):
        assert show(str(tmp_path / "empty.rules"), "--format", form).exit_code == 0


def test_a_page_is_utf8_whatever_the_locale(tmp_path):
    (tmp_path / "a.rules").write_text('ruleset "Броня"\n', "utf-8")
    command = [sys.executable, "-m", "rulelang", "show", "a.rules", "--format", "html"]
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    page = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, check=True).stdout
    assert "<h1>Броня</h1>" in page.decode("utf-8")


LONG = f'define word = "{"x" * 5000}"\n'


def test_a_list_of_gigabytes_is_only_counted(tmp_path):
    path = tmp_path / "a.rules"
    path.write_text(LONG + "define all_of = [[word for a in 1 to 90] for b in 1 to 80]\n", "utf-8")
    assert "all_of is a long list of 80." in show(str(path)).stdout


def test_a_long_default_is_paid_for_in_every_row(tmp_path):
    path = tmp_path / "a.rules"
    rows = "".join(f"  | a{n} |\n" for n in range(1000))
    path.write_text(f"{LONG}kind item:\n  note = word\nitem:\n  | name |\n{rows}", "utf-8")
    result = show(str(path))
    assert (result.exit_code, result.stdout) == (1, "")
    assert "--limit work=" in result.stderr


def test_an_input_is_told_apart_from_an_option():
    result = show("armor-die", "armor=leather")
    assert result.exit_code == 1 and "`armor` is an input or track" in result.stderr


def test_a_value_for_each_member_is_labelled(tmp_path):
    text = "choice place: head, body\n"
    text += "procedure p:\n  track hp: whole per place = [head = 4, body = 6]\n"
    (tmp_path / "a.rules").write_text(text, "utf-8")
    assert "[head: 4, body: 6]" in show(str(tmp_path / "a.rules")).stdout
