"""`resolve --ask`, `resolve --state`, and the tracker in the docs."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from rulelang.cli.group import cli

TRACKER = Path(__file__).parents[2] / "docs" / "hosts" / "tracker.py"
HIT = ("--rolled", "attack_roll=15", "--rolled", "damage_rolls=[5]", "armor=unarmored")


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "orc.json"


def resolve(*words, typed="", status=0):
    result = CliRunner().invoke(
        cli, ["resolve", "armor-die", *words], typed, catch_exceptions=False
    )
    assert result.exit_code == status, result.output
    return result


def test_it_asks_again_after_a_slip_and_keeps_prompts_out_of_the_result():
    typed = "21\n15\n5\n2, 3\n4\nmaybe\nyes\n"
    done = resolve("armor=leather", "damage=2d6", "--ask", "--format", "json", typed=typed)
    found = json.loads(done.stdout)
    assert (found["outputs"]["spent"], found["state"], found["seed"]) == (2, {"hp": 18}, None)
    assert "can't show `21`" in done.stderr and "needs 2 faces" in done.stderr
    assert done.stderr.count("defender: raises_die (no, yes) [no]") == 2


def test_enter_takes_the_usual_choice():
    done = resolve("armor=leather", "--ask", typed="15\n5\n4\n\n")
    assert "hp = 15" in done.stdout and "--seed" not in done.stdout


def test_tracks_are_kept_between_blows_with_all_else_in_the_file(state):
    resolve(*HIT, "--state", "orc.json")
    resolve(*HIT, "--state", "orc.json")
    assert json.loads(state.read_text()) == {"hp": 10}
    state.write_text('{"armor": "plate mail", "held": [6], "HP": 30}')
    resolve(*HIT, "--state", "orc.json")
    assert json.loads(state.read_text()) == {"armor": "plate mail", "held": [6], "hp": 25}
    resolve(*HIT, "hp=8", "--state", "orc.json")
    assert json.loads(state.read_text())["hp"] == 3


@pytest.mark.parametrize(
    "text",
    [b"", b"{", b"[]", b"\xff", b'{"hp": "x"}', b'{"hq": 1}', b'{"hp": 1, "hp": 2}', b"[" * 9999],
    ids=len,
)
def test_a_bad_file_is_named_and_left_alone(state, text):
    state.write_bytes(text)
    assert "orc.json" in resolve("--state", "orc.json", status=1).stderr
    assert state.read_bytes() == text


def test_a_missing_folder_is_told_before_any_die_is_asked_for():
    assert "attack_roll" not in resolve("--ask", "--state", "no/orc.json", status=1).stderr


@pytest.mark.parametrize("event", ["interrupt", "end", "edit"])
def test_an_unfinished_blow_changes_nothing(state, event):
    state.write_text('{"hp": 9}')
    command = [sys.executable, "-m", "rulelang", "resolve", "armor-die", "--ask", "--state", state]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stderr.read(len("attack_roll: roll d20: ")) == b"attack_roll: roll d20: "
        if event == "interrupt":
            process.send_signal(signal.SIGINT)
            process.wait()
        elif event == "edit":
            state.write_text('{"hp": 7}')
        process.communicate(b"2\n" if event == "edit" else b"")
    assert process.returncode == (130 if event == "interrupt" else 1)
    assert state.read_text() == ('{"hp": 7}' if event == "edit" else '{"hp": 9}')
    assert list(state.parent.iterdir()) == [state]


def test_the_tracker_replays_its_log_under_edited_rules():
    def track(*names, typed=""):
        command = [sys.executable, TRACKER, "house.rules", "game.db", *names]
        return subprocess.run(command, input=typed, capture_output=True, text=True).stdout

    rules = Path("house.rules")
    rules.write_text('extends "armor-die"\n')
    # A 4 is two short of leather's 6, and Brenna pays them to stop 5 damage.
    said = track("aldric", "brenna", typed="12\n9 9\n2 3\n4\nyes\n")
    assert "can't show" in said and "raises_die" in said and said.endswith('{"hp": 18}\n')
    assert track("aldric", "brenna", typed="12\n6 6\n1\nno\n").endswith('{"hp": 6}\n')
    assert track("brenna", "aldric", typed="9\n").endswith('{"hp": 20}\n')
    assert [line[-3:-1].strip() for line in track().splitlines()] == ["18", "6", "20"]

    # Now the 4 is enough, and Brenna's 9 hits, so it needs dice that were never rolled.
    edits = "change armor leather:\n  class = 4\nchange procedure attack:\n  modifier easy:\n"
    rules.write_text(f'extends "armor-die"\n{edits}    hit = yes when attack_roll == 9\n')
    track()  # the answers end in mid-replay, which must lose nothing
    assert track(typed="3\n1\nno\n").splitlines()[:3] == [
        "The rules have changed.",
        'aldric attacks brenna: {"hp": 20}',
        'aldric attacks brenna: {"hp": 8}',
    ]
    assert track().splitlines()[-1] == 'brenna attacks aldric: {"hp": 17}'


def test_the_tracker_is_short():
    assert len(TRACKER.read_text().splitlines()) < 80
