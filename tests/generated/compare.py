"""Puts the same questions to rulelang and to the naive evaluator."""

import random
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial

from generated import naive_fight
from generated.expressions import ITEMS, Expressions
from generated.naive import FAILED, REFUSED, Naive
from generated.naive_dice import Failure, TooBig
from generated.programs import make_program
from generated.shapes import make_shaped
from generated.trees import SIZES, assignments_in, file_of, parts_of, text_of

import rulelang

_ROUNDS = 6


@dataclass
class Question:
    """Inputs and options are constant expressions. `rolled` maps a name to a list of results."""

    is_fight: bool = False
    options: dict = field(default_factory=dict)
    inputs: dict = field(default_factory=dict)
    rolled: dict = field(default_factory=dict)
    #: Each list of results to ask the odds of.
    subsets: list = field(default_factory=list)


class Disagreement(AssertionError):
    def __init__(self, what, found, expected):
        super().__init__(f"{what}\n  rulelang: {found!r:.1500}\n  naive:    {expected!r:.1500}")
        self.what = what


def exported(value, type):
    """A naive value as the Python interface gives it."""
    if type == "per":
        return dict(zip(SIZES, value, strict=True))
    if type in ITEMS:
        return tuple(exported(item, ITEMS[type]) for item in value)
    return Fraction(value) if type == "number" else SIZES[value] if type == "size" else value


def strict(value):
    """Tells apart what Python holds equal: 1, `Fraction(1)` and True."""
    if isinstance(value, dict):
        return tuple((key, strict(item)) for key, item in value.items())
    return tuple(map(strict, value)) if isinstance(value, tuple) else repr(value)


def fixable(program, name="main"):
    """Each name that `rolled` takes, to the serial numbers that lead to its roll, and its type."""
    draws, found = defaultdict(list), {}
    for statement in assignments_in(program.procedures[name]):
        if statement.sign == "=" and not statement.place:
            parts = parts_of(statement.value)
            draws[statement.name] += [part for part in parts if part[0] in ("draw", "invoke")]
    for key, (only,) in ((key, parts) for key, parts in draws.items() if len(parts) == 1):
        if only[0] == "draw":
            found[key] = (only[4],), only[3]
            continue
        for inner, (path, type) in fixable(program, only[1]).items():
            found[f"{key}.{inner}"] = (only[3], *path), type
    return found


def make_any(seed):
    """A third of the programs are fights."""
    return (make_shaped if seed % 5 < 2 else make_program)(seed, fight=seed % 3 == 0)


def check_seed(seed):
    """Counts what was compared."""
    program, tally = make_any(seed), Counter()
    rules = rulelang.loads(file_of(program))
    question = make_question(program, random.Random(seed))
    try:
        seen = check(program, rules, question, tally)
        if rolled := _some_rolls(program, seen, random.Random(seed)):
            question.rolled = rolled
            check(program, rules, question, tally)
    except TooBig:
        tally["too big"] += 1
    except Exception as error:
        error.case = program, question
        error.add_note(f"Seed {seed}: {described(program, question)}")
        raise
    return tally


def described(program, question):
    given = {name: text_of(value) for name, value in (question.options | question.inputs).items()}
    return f"{given}, rolled {question.rolled}\n{file_of(program)}"


def make_question(program, rng):
    make, main = Expressions(rng, program), program.procedures["main"]

    def some(slots):
        return {slot.name: make.constant(slot.type) for slot in slots if rng.random() < 0.3}

    names = [port.name for port in main.with_role("output", "track") if port.type != "pool"]
    subsets = [names, rng.sample(names, rng.randint(1, max(1, len(names) - 1)))]
    inputs = some(main.with_role("input", "track"))
    return Question(bool(main.untils), some(program.options), inputs, {}, subsets)


def _some_rolls(program, seen, rng):
    rolled = {}
    for name, (path, type) in fixable(program).items():
        if seen.get(path) and rng.random() < 0.7:
            results = sorted(seen[path])
            if type == "whole" and rng.random() < 0.05:
                results.append(results[-1] + 1)
            rolled[name] = rng.choices(results, k=rng.choice((1, 1, 1, 1, 2, 3, 9)))
    return rolled


def check(program, rules, question, tally):
    """Raises `Disagreement`, or gives the results that were seen at each roll."""
    plain, rolls = Naive(program), fixable(program)
    options = {name: plain.value(value, {}) for name, value in question.options.items()}
    inputs = {name: plain.value(value, {}) for name, value in question.inputs.items()}
    naive = Naive(program, options, {rolls[n][0]: each for n, each in question.rolled.items()})
    types = {slot.name: slot.type for slot in (*program.options, *program.procedures["main"].ports)}

    def given(name, value, written):
        """Half are given as text, as on the command line."""
        is_text = types[name] in ("dice", "pool") or (
            len(repr(value)) % 2 and types[name] != "text"
        )
        return text_of(written) if is_text else exported(value, types[name])

    rules = rules.with_options({n: given(n, v, question.options[n]) for n, v in options.items()})
    asked = {
        "inputs": {name: given(name, v, question.inputs[name]) for name, v in inputs.items()},
        "rolled": {
            name: [exported(result, rolls[name][1]) for result in results]
            for name, results in question.rolled.items()
        },
    }
    outcomes = naive.run("main", inputs)
    fails = FAILED in outcomes or REFUSED in outcomes
    if not fails and (surplus := naive_fight.surplus_series(naive, outcomes)):
        for ask in (rules["main"].odds, rules["main"].resolve, rules["main"].explain):
            if (found := _attempt(partial(ask, **asked))) != FAILED:
                raise Disagreement("more fixed results than rolls", found, FAILED)
        tally["with too long a series"] += 1
        cut = {n: each[: surplus.get(rolls[n][0])] for n, each in question.rolled.items()}
        return check(program, rules, replace(question, rolled=cut), tally)
    for names in question.subsets[question.is_fight :]:
        _check_odds(rules["main"], asked, outcomes, {name: types[name] for name in names})
    _check_runs(rules["main"], asked, outcomes, {name: types[name] for name in question.subsets[0]})
    tally["odds that fail" if fails else "odds" if len(outcomes) > 1 else "certain odds"] += 1
    tally["with fixed rolls"] += bool(question.rolled)
    tally["with a series"] += any(len(results) > 1 for results in question.rolled.values())
    tally["fixed inside a call"] += any("." in name for name in question.rolled)
    if question.is_fight:
        tally[_check_fight(rules["main"], asked, naive, inputs)] += 1
    return naive.seen


def _attempt(action):
    try:
        return action()
    except rulelang.LimitError:
        raise
    except rulelang.RuleError as error:
        assert error.diagnostics[0].line and str(error), "a failure must be located"
        return REFUSED if isinstance(error, rulelang.RefusedError) else FAILED


def _rows(outcomes, types):
    rows = defaultdict(Fraction)
    for outcome, chance in outcomes.items():
        if outcome in (FAILED, REFUSED):
            rows[outcome] += chance
        else:
            values = dict(outcome[0])
            rows[strict(tuple(exported(values[n], type) for n, type in types.items()))] += chance
    return dict(rows)


def _either_failure(rows):
    """Which of two failures on one path comes first is not part of the language."""
    return {FAILED, REFUSED} & rows.keys()


def _check_odds(pipeline, asked, outcomes, types):
    expected = _rows(outcomes, types)
    odds = _attempt(lambda: pipeline.odds(of=list(types), **asked))
    if isinstance(odds, str) or _either_failure(expected):
        if not (isinstance(odds, str) and _either_failure(expected)):
            raise Disagreement(f"odds of {list(types)} fail on one side", odds, expected)
        return
    if (found := {strict(row): chance for row, chance in odds.joint.items()}) != expected:
        raise Disagreement(f"odds of {list(types)}", found, expected)
    for name, type in types.items():
        found = {strict((value,)): chance for value, chance in odds[name].items()}
        if found != (expected := _rows(outcomes, {name: type})):
            raise Disagreement(f"odds of {name} alone", found, expected)


def _check_runs(pipeline, asked, outcomes, types):
    support = _rows(outcomes, types)

    def row(run, seed):
        found = _attempt(lambda: run(rng=random.Random(seed), **asked))
        if hasattr(found, "trace") and not seed:
            assert str(found.trace) is not None and found.short()
        return found if isinstance(found, str) else strict(tuple(found[name] for name in types))

    for seed in range(3):
        resolved, explained = row(pipeline.resolve, seed), row(pipeline.explain, seed)
        if resolved != explained:
            raise Disagreement("resolve, then explain", resolved, explained)
        if resolved not in support and not (isinstance(resolved, str) and _either_failure(support)):
            raise Disagreement("resolve", resolved, list(support))


def _check_fight(pipeline, asked, naive, inputs):
    naive.budget = 50_000
    try:
        expected = naive_fight.fight(naive, inputs, _ROUNDS)
    except Failure:
        expected = None
    fight = _attempt(lambda: pipeline.fight(rounds=_ROUNDS, **asked))
    if isinstance(fight, str) or not expected:
        if expected or not isinstance(fight, str):
            raise Disagreement("the fight fails on one side", fight, expected)
        return "fights that fail"
    for figure, value in expected.items():
        if getattr(fight, figure) != value:
            raise Disagreement(f"the fight's {figure}", getattr(fight, figure), value)
    length, ending = next(pipeline.sample_fights(rounds=_ROUNDS, rng=random.Random(0), **asked))
    if not (fight.endings_on(ending).get(length) if ending else expected["unfinished"]):
        raise Disagreement("a rolled fight", (length, ending), expected)
    return {None: "fights that may never end", 0: "fights already over"}.get(fight.mean, "fights")
