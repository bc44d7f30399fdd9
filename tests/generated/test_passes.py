"""No pass or solver changes an answer, and the generated programs exercise every one."""

import re
from collections import Counter
from functools import cache

import pytest
from generated.compare import make_any
from generated.pools import make_pooled
from generated.trees import file_of
from generated.verifier import verify

import rulelang
from rulelang.engine.api.compiled import CompiledProcedure
from rulelang.engine.fight.exact import solver as exact
from rulelang.engine.ir.printer import listing
from rulelang.engine.passes.optimizer import NO_PASSES, PASSES, Optimizer

#: The second range is all small fights, since few others have a symmetry.
SEEDS = (*range(1000, 1300), *range(1305, 2100, 15))
#: These programs are all about lists of rolls.
POOLED = range(5000, 5200)
#: With a pass off, a few programs are too large, and this tells quickly.
LIMITS = rulelang.Limits(work=400_000)
OFTEN = 10


def solve(seed, optimizer):
    """The answer and the solver that gave it, or None if it is too large."""
    pipeline = rules_of(seed)["main"]
    # A new one, since the code that it keeps was made with other passes.
    pipeline.compiled = CompiledProcedure(pipeline.compiled.instance, pipeline.procedure)
    pipeline.compiled.optimizer = optimizer
    try:
        if not pipeline.procedure.endings:
            return dict(pipeline.odds(of=list(pipeline.outputs)[: 1 + seed % 2]).joint), ""
        fight = pipeline.fight(rounds=4)
        return (
            fight.mean,
            dict(fight.endings),
            [dict(fight.endings_on(label)) for label in fight.endings],
        ), fight.method
    except rulelang.LimitError:
        return None
    except rulelang.RuleError:
        return "fails", ""


@cache
def rules_of(seed):
    return rulelang.loads(text_of(seed), limits=LIMITS)


def text_of(seed):
    return make_pooled(seed) if seed in POOLED else file_of(make_any(seed))


@cache
def with_every_pass(seed):
    """The answer, and the passes that changed something. The verifier runs after each."""
    fired = set()

    def watch(name, before, after):
        if name == PASSES[0].name:
            verify(before)
        if after is not before:
            verify(after, before)
            if listing(after) != listing(before):
                fired.add(name)
                fired.update(re.findall(r"= (given|attempt|tally|deal<\w+>)", listing(after)))

    return solve(seed, Optimizer(watch=watch)), fired


def agreements(seeds, optimizer):
    """Gives the solver of each seed that was small enough to compare."""
    for seed in seeds:
        expected, found = with_every_pass(seed)[0], solve(seed, optimizer)
        if expected and found:
            assert found[0] == expected[0], f"Seed {seed}:\n{text_of(seed)}"
            yield found[1]


@pytest.mark.parametrize("name", list({each.name: None for each in PASSES}))
def test_a_pass_fires_often_and_changes_no_answer(name):
    fired = [seed for seed in SEEDS if name in with_every_pass(seed)[1]]
    ran = set()
    without = Optimizer(frozenset({name}), lambda name, *_: ran.add(name))
    assert len(list(agreements(fired[: 3 * OFTEN], without))) >= OFTEN
    assert ran and name not in ran


def test_lists_are_fused_in_every_way_and_no_answer_changes():
    assert len(list(agreements(POOLED, NO_PASSES))) >= 0.9 * len(POOLED)
    ways = Counter(way for seed in POOLED for way in with_every_pass(seed)[1])
    for way in ("tally", "deal<face>", "deal<die>", "given", "attempt"):
        assert ways[way] >= OFTEN, ways
    assert sum(with_every_pass(seed)[0] == ("fails", "") for seed in POOLED) >= OFTEN


def test_the_answers_are_the_same_with_no_passes():
    assert len(list(agreements(SEEDS, NO_PASSES))) >= 0.9 * len(SEEDS)


def test_each_solver_is_used_often_and_they_agree(monkeypatch):
    fights = [seed for seed in SEEDS if rules_of(seed)["main"].procedure.endings]
    usual = Counter(found[1] for seed in fights if (found := with_every_pass(seed)[0]))
    monkeypatch.setattr(exact, "LARGE_COMPONENT", 2)
    forced = Counter(agreements(fights, Optimizer()))
    assert usual["elimination"] >= OFTEN and forced["lifting"] >= OFTEN, (usual, forced)
