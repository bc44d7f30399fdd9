"""Puts every question to a text, as a host would. Only a `RuleError` may come of it."""

import json
import random
from contextlib import contextmanager, suppress
from pathlib import Path

import rulelang
from rulelang.analysis.examples import run_examples

ROOT = Path(__file__).parents[2]
SHIPPED = sorted(
    path
    for folder in ("rulesets", "docs/cookbook", "tests/examples", "tests/published")
    for path in (ROOT / folder).glob("*.rules")
)
#: Low enough that no one text takes long.
LIMITS = rulelang.Limits(run_work=200_000, states=2_000, work=150_000, weight_digits=2_000)


@contextmanager
def only_rule_errors():
    """Lets a `RuleError` end the block, if it can be shown as text and as JSON."""
    try:
        yield
    except rulelang.RuleError as error:
        assert error.diagnostics and all(problem.message for problem in error.diagnostics)
        str(error).encode("utf-8")
        json.dumps([problem.to_data() for problem in error.diagnostics])


def _base(name):
    return next((path.read_text("utf-8") for path in SHIPPED if name == f"./{path.name}"), None)


def load(text):
    """The rules, or None if they have a mistake."""
    with only_rule_errors():
        rules = rulelang.loads(text, limits=LIMITS, resolver=_base)
        assert all(str(warning) for warning in rules.warnings)
        return rules


def run(pipeline, inputs=None, rolled=None):
    """`resolve` and `explain` must agree, unless one of them meets a limit."""
    results = []
    for way in (pipeline.resolve, pipeline.explain):
        results.append(None)
        with only_rule_errors():
            try:
                results[-1] = way(inputs, rolled, random.Random(1))
            except rulelang.LimitError:
                return
    resolved, explained = results
    assert resolved == (explained if explained is None else explained.outputs)
    if explained is not None:
        (str(explained.trace) + explained.short()).encode("utf-8")
        json.dumps(explained.trace.to_data())


def count(pipeline, inputs=None, rolled=None):
    with only_rule_errors():
        odds = pipeline.odds(inputs, rolled=rolled)
        assert all(sum(chances.values()) == 1 for chances in (odds.joint, *odds.values()))
    with only_rule_errors():
        fight = pipeline.fight(inputs, 4, rolled)
        assert sum(fight.ends_on.values()) + fight.unfinished == 1
        with suppress(rulelang.LimitError):
            assert (fight.median is None) == (fight.never * 2 > 1) or fight.never * 2 == 1


def ask_everything(rules):
    for pipeline in rules.values():
        json.dumps(pipeline.schema())
        run(pipeline)
        count(pipeline)
    with only_rule_errors():
        for verdict in run_examples(rules):
            assert all(str(problem) for problem in verdict.diagnostics)
