"""Where `diff` says that nothing can have moved, the odds of generated pairs of programs agree."""

import random
from collections import Counter
from functools import lru_cache

from generated.compare import make_question
from generated.mutations import MUTATIONS, mutated
from generated.programs import make_program
from generated.trees import text_of

import rulelang
from rulelang.analysis.diff.changes import changes_between
from rulelang.analysis.diff.combinations import Reach
from rulelang.analysis.diff.compare import compare
from rulelang.analysis.diff.question import DiffQuestion
from rulelang.analysis.diff.terms import Interner, Terms

LIMITS = rulelang.Limits(work=400_000)
#: These ought never to be called a change.
HARMLESS = {"layout_changed", "declarations_reordered", "rows_reordered", "fields_reordered"}


def answer(rules, options, inputs):
    """All that can be seen of `main`, whatever order its results are in. None if too large."""
    try:
        main = rules.with_options(options)["main"]
        found = [dict(main.odds(inputs, sorted(main.outputs)).joint)]
        if main.procedure.endings:
            fight = main.fight(inputs, 4)
            found += [fight.mean, fight.never, dict(fight.endings), dict(fight.ends_on)]
    except rulelang.LimitError:
        return None
    except rulelang.RuleError as error:
        return type(error).__name__
    return found


def settings_for(program, seed):
    question = make_question(program, random.Random(seed))
    chosen = tuple(
        tuple((name, text_of(value)) for name, value in given.items())
        for given in (question.options, question.inputs)
    )
    return frozenset([((), ()), chosen])


@lru_cache(maxsize=8)
def load(text, base):
    return rulelang.loads(text, limits=LIMITS, resolver={"base": base}.get)


def loaded(texts):
    try:
        return [load(text, texts[0]) for text in texts or ()]
    except rulelang.RuleError:
        return []


@lru_cache(maxsize=8)
def answers_of(rules, settings):
    return [answer(rules, *map(dict, given)) for given in sorted(settings)]


def check_pair(program, name, seed):
    """The verdict, and whether the odds differ; or None if the edit makes no sound program."""
    if not (sides := loaded(texts := mutated(program, name, seed))):
        return None
    interner = Interner()
    terms = [Terms(side, interner) for side in sides]
    changes = [change for change in changes_between(*terms) if change.sort != "example"]
    if not any(change.affects_play for change in changes):
        verdict = "can't affect play" if changes else "no change"
    else:
        verdict = "out of reach" if Reach(*terms).misses("main") else "changed"
    answers = zip(*(answers_of(side, settings_for(program, seed)) for side in sides), strict=True)
    differs = any(old != new and None not in (old, new) for old, new in answers)
    where = f"{name}, seed {seed}:\n{texts[0]}\n{texts[1]}"
    assert verdict == "changed" or not differs, where
    assert verdict == "no change" or name not in HARMLESS, where
    # Every change is put into words, so the last resort of `changes_between` is never needed.
    assert all(c.details or c.lines or c.action != "changed" for c in changes), where
    return verdict, differs


def check_seeds(seeds, most):
    """Tries each mutation until it has made `most` pairs.

    Each starts at a seed of its own. Those that meet at one share the work on its old side.
    """
    tally, made = Counter(), Counter()
    programs = [(seed, make_program(seed, fight=seed % 2 == 0)) for seed in seeds]
    for number, (seed, program) in enumerate(programs * 2):
        for offset, name in enumerate(MUTATIONS):
            is_due = 0 <= number - offset * 7 < len(programs) and made[name] < most
            if is_due and (found := check_pair(program, name, seed)):
                made[name] += 1
                tally.update([found, (name, *found)])
    return tally, made


def test_no_change_implies_equal_odds():
    tally, made = check_seeds(range(150), 10)
    assert made == dict.fromkeys(MUTATIONS, 10)
    # Guards against pairs that show nothing: each verdict is common, and odds often do differ.
    assert tally["no change", False] >= 40 and tally["changed", True] >= 40, tally
    assert tally["out of reach", False] >= 5, tally
    assert tally["modifiers_reordered", "changed", True] >= 2, tally
    assert sum(bool(tally[name, "changed", True]) for name in MUTATIONS) >= 12, tally


def test_the_settings_that_a_diff_names_do_move_the_odds():
    named = 0
    for seed in range(60):
        name = ("literal_changed", "bound_changed", "steps_reordered")[seed % 3]
        if not (sides := loaded(mutated(make_program(seed), name, seed))):
            continue
        for effects in compare(*sides, DiffQuestion(procedure="main")).effects:
            for settings in effects.search.witnesses:
                options = {k: v for k, v in settings.items() if k in sides[0].options}
                inputs = {k: v for k, v in settings.items() if k not in options}
                old, new = (answer(side, options, inputs) for side in sides)
                assert old != new, (name, seed, settings)
                named += 1
    assert named >= 5
