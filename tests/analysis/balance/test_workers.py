import multiprocessing
import os
import pickle
import signal
import subprocess
import sys

import pytest
from balance_rules import BLOW, SHIELD
from click.testing import CliRunner

import rulelang
from rulelang.analysis.balance import sweep, workers
from rulelang.analysis.balance.fight_question import FightQuestion
from rulelang.analysis.balance.goals import Goal
from rulelang.analysis.case import Subject
from rulelang.cli import balance
from rulelang.cli.group import cli

#: Says when another process has answered, and then has far more to do.
LONG_SWEEP = """
import sys
from rulelang.analysis.balance import workers
from rulelang.cli import balance, main, progress
workers._WARMING_UP = workers._WORTH_SHARING = 0
balance.usable_cores = lambda: 2
progress.Progress.reach = lambda self, done: done == 3 and print("under way", flush=True)
sys.argv[1:] = "fight armor-die --by hp=1..5000 --trials 2000".split()
main()
"""


@pytest.fixture
def eager(monkeypatch):
    monkeypatch.setattr(workers, "_WARMING_UP", 0)
    monkeypatch.setattr(workers, "_WORTH_SHARING", 0)


@pytest.mark.parametrize(
    "line",
    [
        "odds blow.rules --by armor --by charge --by grade=0..1 --format json",
        "fight blow.rules --by least=0..2 --by hp=1..4 --trials 200 --seed 1",
        "fight blow.rules --by hp=1..400 --limit work=5000",
    ],
)
def test_several_cores_give_what_one_does(line, eager, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "blow.rules").write_text(BLOW, "utf-8")
    shared, in_parallel = [], workers._in_parallel

    def watched(*args):
        for result in in_parallel(*args):
            shared.append(result)
            yield result

    def output(cores):
        monkeypatch.setattr(balance, "usable_cores", lambda: cores)
        result = CliRunner().invoke(cli, line, catch_exceptions=False)
        return result.exit_code, result.stdout, result.stderr

    monkeypatch.setattr(workers, "_in_parallel", watched)
    alone = output(1)
    assert alone[1]
    assert not shared
    assert output(2) == alone
    assert len(shared) > 5
    assert not multiprocessing.active_children()


def test_it_goes_on_alone_if_no_process_can_be_started(eager, monkeypatch):
    def refuse(self):
        raise OSError

    monkeypatch.setattr(multiprocessing.process.BaseProcess, "start", refuse)
    assert list(workers.results_of(abs, range(-9, 0), 2)) == list(range(9, 0, -1))


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
@pytest.mark.parametrize("how", ["ctrl-c", "killed"])
def test_no_worker_outlives_the_command(how):
    with subprocess.Popen(
        [sys.executable, "-c", LONG_SWEEP],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as command:
        assert command.stdout.readline() == "under way\n"
        os.killpg(command.pid, signal.SIGINT) if how == "ctrl-c" else command.kill()
        # The workers hold these pipes too, so they close only once all are gone.
        _, errors = command.communicate(timeout=60)
    assert how == "killed" or (command.returncode, errors.strip()) == (130, "Stopped.")


def test_a_battle_under_best_play_can_go_to_another_process(monkeypatch):
    def results_of(work, jobs, cores):
        for job in jobs:
            sent, case = pickle.loads(pickle.dumps((work, job)))
            yield pickle.loads(pickle.dumps(sent(case)))

    def ask():
        cases = sweep.Sweep(
            [rulelang.loads(SHIELD)], {"a.hp": "1,2"}, None, Subject(None, ["1", "1"])
        )
        question = FightQuestion(
            of=["a.hp"], when="b.hp < 9", goal=Goal("ending=a", True, "a", "b")
        )
        return question.over(cases).measures

    here = ask()
    monkeypatch.setattr(sweep, "results_of", results_of)
    assert ask() == here
    assert not any(isinstance(figure.value, str) for each in here for figure in each.figures)
