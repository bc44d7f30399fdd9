"""What a host can count on: seeds, threads, pickling, a light import, and no reach."""

import os
import pickle
import random
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import rulelang

ROLLS = """
procedure p:
  output first = 0
  output pool: list of whole = []
  output lucky = no
  step s:
    first = roll(d20)
    pool = rolls(3d6)
    lucky = chance(50%)
"""


def python(code):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout


@pytest.mark.parametrize("seed", range(20))
def test_dice_come_from_the_one_method_that_python_keeps_stable(seed):
    number = random.Random(seed).random
    expected = {
        "first": int(number() * 20) + 1,
        "pool": tuple(sorted((int(number() * 6) + 1 for _ in range(3)), reverse=True)),
        "lucky": number() < 0.5,
    }
    pipeline = rulelang.loads(ROLLS)["p"]
    assert pipeline.resolve(rng=random.Random(seed)) == expected
    assert pipeline.explain(rng=random.Random(seed)).outputs == expected


def test_a_seed_in_place_of_a_generator_is_explained(dented):
    for run in (dented["attack"].resolve, dented["attack"].explain):
        with pytest.raises(rulelang.RuleError, match=r"random\.Random"):
            run(rng=3)


def test_a_shared_meter_pays_for_reading_inputs(dented):
    spent = []
    for hp in ("12", f"sum([0 for n in 1 to 5000]) + {' ' * 80} 12"):
        meter = rulelang.Meter(dented.limits)
        dented["attack"].odds({"hp": hp}, meter=meter)
        spent.append(dented.limits.work - meter.left)
    assert spent[1] > spent[0] + 5000


def test_the_global_generator_is_left_alone(dented):
    before = random.getstate()
    dented["attack"].resolve()
    dented["attack"].explain()
    assert random.getstate() == before


def work(name, shared=None):
    attack = (shared or rulelang.load(name))["attack"]
    rolls = [attack.resolve(rng=random.Random(seed)) for seed in range(30)]
    return rolls, attack.explain(rng=random.Random(1)).trace, dict(attack.odds(of="taken")["taken"])


def test_eight_threads_give_the_results_of_one():
    names = rulelang.bundled()
    expected = [work(name) for name in names]
    shared = {name: rulelang.load(name) for name in names}
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            loading = list(pool.map(work, names * 4))
            sharing = list(pool.map(lambda name: work(name, shared[name]), sorted(names * 8)))
    finally:
        sys.setswitchinterval(interval)
    assert loading == expected * 4
    assert sharing == [found for found in expected for _ in range(8)]


def test_a_pickle_holds_the_bases_options_and_limits(tmp_path):
    (tmp_path / "base.rules").write_text("option n = 1\nprocedure p:\n  output x = n\n")
    (tmp_path / "top.rules").write_text('extends "./base.rules"\n')
    limits = rulelang.Limits(dice=7)
    saved = pickle.dumps(rulelang.load(tmp_path / "top.rules", options={"n": 5}, limits=limits))
    (tmp_path / "base.rules").unlink()
    restored = pickle.loads(saved)
    assert (restored["p"].resolve(), restored.limits) == ({"x": 5}, limits)


def test_questions_answers_and_errors_cross_processes(dented):
    attack = dented["attack"]
    with ProcessPoolExecutor(2) as pool:
        assert pool.submit(attack.resolve, {}, {"attack_roll": 1}).result()["hit"] is False
        assert pool.submit(attack.odds).result().joint == attack.odds().joint
        assert pool.submit(attack.fight).result().ends_on == attack.fight().ends_on
        assert pool.submit(attack.explain, {}, {"attack_roll": 1}).result().trace[1].after == 1
        with pytest.raises(rulelang.LimitError) as caught:
            pool.submit(attack.resolve, {"hp": 10**400}).result()
    assert (caught.value.limit, caught.value.diagnostics[0].line) == ("digits", 46)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="only forking copies a generator")
def test_forked_workers_roll_their_own_dice():
    printed = python(
        "import os, rulelang\n"
        f"p = rulelang.loads({ROLLS.replace('3d6', '9d1000')!r})['p']\n"
        "if child := os.fork(): os.waitpid(child, 0)\n"
        "print(p.resolve())"
    )
    assert len(set(printed.splitlines())) == 2


def test_the_core_imports_only_lark_and_attrs():
    printed = python(
        "import sys; before = set(sys.modules); import rulelang\n"
        "rulelang.load('armor-value')['attack'].fight()\n"
        "new = {name.split('.')[0] for name in set(sys.modules) - before}\n"
        "print(*sorted(new - sys.stdlib_module_names))"
    )
    assert {"lark", "rulelang"} <= set(printed.split()) <= {"attr", "attrs", "lark", "rulelang"}


def test_a_lark_that_d20_has_overwritten_is_named():
    printed = python(
        "import lark; lark.__version__ = '0.9.0'\n"
        "try:\n    import rulelang; rulelang.loads('')\n"
        "except Exception as error:\n    print(error)"
    )
    assert "`d20`" in printed
    assert "pip install --force-reinstall lark" in printed


def test_text_extends_only_bundled_rules_or_what_the_resolver_gives(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "base.rules").write_text(ROLLS)
    assert "attack" in rulelang.loads('extends "armor-die"')
    with pytest.raises(rulelang.RuleError, match="no rules called"):
        rulelang.loads('extends "./base.rules"')
    assert "p" in rulelang.loads('extends "mine"', resolver={"mine": ROLLS}.get)
    with pytest.raises(rulelang.RuleError, match="circle: a -> a"):
        rulelang.loads('extends "a"', resolver={"a": 'extends "a"'}.get)


def test_a_file_extends_only_rule_files(tmp_path):
    (tmp_path / "notes.txt").write_text("private words")
    (tmp_path / "link.rules").symlink_to(tmp_path / "notes.txt")
    for target in ("./notes.txt", "./link.rules"):
        (tmp_path / "top.rules").write_text(f'extends "{target}"')
        with pytest.raises(rulelang.RuleError) as caught:
            rulelang.load(tmp_path / "top.rules")
        assert caught.value.diagnostics[0].line == 1
        assert "private" not in str(caught.value)
