import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from rulelang.cli.group import cli

MACE = ["armor-value", "armor=chain mail", "weapon=mace", "damage=4", "--rolled", "attack_roll=15"]


def resolve(*words):
    return CliRunner().invoke(cli, ["resolve", *words])


def test_the_worked_example_is_told_with_each_rule_that_acted():
    result = resolve(*MACE)
    assert result.exit_code == 0
    told = " ".join(result.stdout.split())
    assert "blocked = 1 Damage that the armor stopped stun = 2 Damage cushioned" in told
    assert "real = 1 Damage that went clean through" in told
    assert "by weapon_type" in result.stdout
    assert "by blunt_force" in result.stdout
    assert max(map(len, result.stdout.splitlines())) <= 80


def test_json_and_options():
    found = json.loads(resolve(*MACE, "mail_values=as_listed", "--format", "json").stdout)
    # As listed, chain has AV 4 against blunt: 2 block and 2 cushion.
    assert [found["outputs"][name] for name in ("blocked", "stun", "real")] == [2, 2, 0]
    assert found["options"]["mail_values"] == "as_listed"
    assert 0 <= found["seed"] < 2**53


def test_the_printed_seed_repeats_the_run():
    first = resolve("armor-value", "damage=9d100").stdout
    assert resolve("armor-value", "damage=9d100", "--seed", first.split()[-1]).stdout == first


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["armour-value"], 1, "Did you mean `armor-value`"),
        (["armor-value", "armor=chain"], 1, "`chain_mail`"),
        (["armor-value", "-p", "spel"], 1, "Did you mean `spell`"),
        (["armor-value", "--rolled", "attack_roll=21"], 1, "can't give 21"),
        (["armor-value", "--rolled", "hit=yes"], 1, "`attack_roll`"),
        (["armor-value", "damage=20d6", "--limit", "dice=10"], 1, "`dice` limit"),
        (["armor-value", "armor=chain", "mail"], 2, "quote"),
        (["armor-value", "--limit", "speed=1"], 2, "file_size"),
    ],
)
def test_faults(words, status, message):
    result = resolve(*words)
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr


@pytest.mark.parametrize("saved", ["bronze.rules", "bronse.rules.txt"])
def test_a_file_with_a_near_name_is_suggested(tmp_path, monkeypatch, saved):
    monkeypatch.chdir(tmp_path)
    for name in (saved, "x.rules"):
        (tmp_path / name).touch()
    assert f"Did you mean `{saved}`?" in resolve("bronse.rules").stderr


def test_a_locale_that_cannot_write_the_authors_letters(tmp_path):
    (tmp_path / "a.rules").write_text("procedure 攻撃:\n  output урон = 3\n", "utf-8")
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "rulelang", "resolve", tmp_path / "a.rules"]
    done = subprocess.run(command, env=environment, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert b" = 3" in done.stdout


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "rulelang", "resolve", "armor-value"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.stderr == b""
