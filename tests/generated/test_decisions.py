"""Best play of generated programs is what trying every history gives, and its tactic gets it."""

import random
from collections import Counter

import pytest
from generated.choices import Histories, chance_of_ending, expectimax, make_choosing
from generated.compare import check, make_question
from generated.naive_dice import Failure, TooBig
from generated.trees import file_of
from generated.verifier import verify
from tactics import rewritten

import rulelang
from rulelang.engine.ir.effects import has_effect
from rulelang.engine.passes.optimizer import Optimizer
from rulelang.program.decisions import choosers_of


def verify_if_open(name, before, after):
    if has_effect(before.body, "barrier"):
        verify(after, before)


def check_best_play(seed):
    """Counts what was compared."""
    program, rng = make_choosing(seed, fight=seed % 3 == 0), random.Random(seed)
    main, pipeline = program.procedures["main"], rulelang.loads(file_of(program))["main"]
    pipeline.compiled.optimizer = Optimizer(watch=verify_if_open)
    goals = [p.name for p in main.with_role("output") if p.type in ("whole", "number", "flag")]
    choosers = choosers_of(pipeline.procedure)
    if not choosers or not (goals or main.untils):
        return Counter()
    goal = rng.choice(list(main.untils) or goals)
    aims = rng.sample([max, min], 2)
    players = dict(zip(rng.sample(choosers, rng.randint(1, len(choosers))), aims, strict=False))
    asked = dict(zip(("player", "against"), players, strict=False))
    asked["most" if aims[0] is max else "least"] = f"ending={goal}" if main.untils else goal

    def answer(pipeline, **asked):
        if main.untils:
            found = pipeline.fight(rounds=3, **asked)
            return found, found.endings[goal]
        found = pipeline.odds(of=[goal], **asked)
        return found, sum(value * chance for value, chance in found[goal].items())

    try:
        naive = Histories(program, players)
        if main.untils:
            expected = pytest.approx(chance_of_ending(naive, goal), abs=1e-9)
        else:
            expected = expectimax(naive.tree({}, lambda results: results[goal]))
    except TooBig:
        return Counter(["too big"])
    except Failure:
        with pytest.raises(rulelang.RuleError):
            answer(pipeline, **asked)
        return Counter(["fails"])
    best, figure = answer(pipeline, **asked)
    assert figure == expected
    sorts = ["fights" if main.untils else "odds", *["opposed"] * (len(players) - 1)]
    sorts += ["better than usual"] * (figure != answer(pipeline)[1])
    plans = best.tactic.plans
    assert str(best.tactic) and best.tactic.to_data(whole=True) is not None
    assert all(plan.formula or plan.depends_on for plan in plans)
    if all(plan.formula for plan in plans):
        assert answer(rewritten(pipeline, best.tactic))[1] == figure, best.tactic
        sorts.append("pasted")
        if all(plan.is_exact for plan in plans) and len({p.line for p in plans}) == len(plans):
            assert answer(rewritten(pipeline, best.tactic, True))[1] == figure, best.tactic
            sorts += ["followed"] * any(plan.rules[1:] for plan in plans)
    return Counter(sorts + ["with no formula"] * any(plan.depends_on for plan in plans))


def noting_the_seed(action, seed):
    try:
        return action(seed)
    except BaseException as error:
        error.add_note(f"Seed {seed}:\n{file_of(make_choosing(seed, fight=seed % 3 == 0))}")
        raise


def test_best_play_agrees_with_expectimax_and_its_tactic_gets_the_figure():
    tally = sum((noting_the_seed(check_best_play, seed) for seed in range(90)), Counter())
    assert tally["odds"] >= 20 and tally["fights"] >= 10, tally
    for sort in ("better than usual", "pasted", "followed"):
        assert tally[sort] >= 10, tally
    assert tally["opposed"] and tally["fails"] and tally["with no formula"], tally


def test_usual_play_agrees_with_the_naive_evaluator_in_every_driver():
    def check_usual(seed):
        program, tally = make_choosing(seed, fight=seed % 3 == 0), Counter()
        question = make_question(program, random.Random(seed))
        try:
            check(program, rulelang.loads(file_of(program)), question, tally)
        except TooBig:
            tally["too big"] += 1
        return tally

    tally = sum((noting_the_seed(check_usual, seed) for seed in range(60)), Counter())
    assert tally["odds"] >= 20 and tally["fights"] >= 5, tally
