"""A fight in floats is within its stated error of the exact one, whichever solver takes it."""

from collections import Counter
from fractions import Fraction

import pytest
from engine.fight.made_up import make_fight
from generated.compare import make_any
from generated.trees import file_of

import rulelang
from rulelang.engine.fight import floats, iteration, reduction

ROUNDS = 12
LIMITS = rulelang.Limits(work=10_000_000)


def attempt(action):
    try:
        return action()
    except rulelang.RuleError as error:
        return error


def assert_within_error(found, exact):
    error = found.error
    assert 0 <= error <= 1e-9
    assert (found.mean is None, found.never > 0) == (exact.mean is None, exact.never > 0)
    if exact.mean is not None:
        assert abs(Fraction(found.mean) - exact.mean) <= error * exact.mean
    pairs = [(found.never, exact.never), (found.unfinished, exact.unfinished)]
    pairs += [(found.endings[label], chance) for label, chance in exact.endings.items()]
    tables = [(found.endings_on(label), exact.endings_on(label)) for label in exact.endings]
    for ours, theirs in [(found.ends_on, exact.ends_on), *tables]:
        assert ours.keys() <= theirs.keys()
        pairs += [(ours.get(number, 0), chance) for number, chance in theirs.items()]
    assert max(abs(Fraction(ours) - theirs) for ours, theirs in pairs) <= error
    for percent in (0, 25, 50, 90, 100):
        if exact.unfinished - exact.never < 0.1:
            assert found.percentile(percent) == exact.percentile(percent)


@pytest.fixture
def paths(monkeypatch):
    """Counts the calls that mark each path through the solvers, by whether they gave anything."""
    tally = Counter()

    def watch(module, name):
        real = getattr(module, name)

        def counted(*args):
            found = real(*args)
            tally[name, bool(found)] += 1
            return found

        monkeypatch.setattr(module, name, counted)

    for name in ("_longest", "_reached", "_state"):
        watch(iteration, name)
    watch(reduction, "_eliminate")
    return tally


def compare(pipeline, monkeypatch, tally, **asked):
    exact = attempt(lambda: pipeline.fight(rounds=ROUNDS, **asked))
    if isinstance(exact, rulelang.LimitError):
        return
    for small in (1_000_000, -1):
        monkeypatch.setattr(floats, "SMALL", small)
        found = attempt(lambda: pipeline.fight(rounds=ROUNDS, exact=False, **asked))
        if isinstance(exact, rulelang.RuleError):
            assert isinstance(found, rulelang.RuleError) and type(found) is not rulelang.LimitError
            assert bool(found.diagnostics[0].notes) == bool(exact.diagnostics[0].notes)
            tally["fails"] += 1
            continue
        if isinstance(found, Exception):
            raise found
        assert_within_error(found, exact)
        sort = "may stall" if exact.mean is None else "barely ends" if exact.mean > 999 else "ends"
        tally[found.method if found.error else "exact", sort] += 1


def test_made_up_fights(monkeypatch, paths):
    for seed in range(200):
        rules = rulelang.loads(make_fight(seed), limits=LIMITS)
        compare(rules["main"], monkeypatch, paths)
    wanted = [
        *(("elimination", sort) for sort in ("ends", "may stall", "barely ends")),
        *(("iteration", sort) for sort in ("ends", "may stall")),
        *((name, gave) for name in ("_longest", "_reached") for gave in (True, False)),
        ("_eliminate", True),
        ("_state", True),
        "fails",
    ]
    assert min(paths[path] for path in wanted) >= 5, paths


def test_generated_programs(monkeypatch):
    tally = Counter()
    for seed in range(0, 240, 3):
        rules = rulelang.loads(file_of(make_any(seed)), limits=LIMITS)
        compare(rules["main"], monkeypatch, tally)
    assert min(tally["iteration", "ends"], tally["iteration", "may stall"]) >= 5, tally
