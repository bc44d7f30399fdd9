"""Shorthand for tests that load a few lines of rules."""

from textwrap import dedent, indent

import pytest

import rulelang
from rulelang.analysis.examples import run_examples


def load(*parts, **settings):
    return rulelang.loads("\n".join(map(dedent, parts)) + "\n", **settings)


def procedure(ports, lines=""):
    """The text of a procedure `p`. Any lines go in one step, `s`."""
    step = "  step s:\n" + indent(dedent(lines), "    ") if lines else ""
    return f"procedure p:\n{indent(dedent(ports), '  ')}\n{step}\n"


def run(*parts, **inputs):
    return dict(load(*parts).default.resolve(inputs))


def value(formula, declarations=""):
    return run(declarations, procedure(f"output result = {formula}"))["result"]


def odds(formula, declarations="", result="whole"):
    """The exact distribution of a formula that rolls."""
    rules = load(declarations, procedure(f"output result: {result}", f"result = {formula}"))
    return dict(rules.default.odds()["result"])


def failures(*parts):
    """The messages of the examples that fail."""
    verdicts = run_examples(load(*parts))
    assert verdicts
    return [str(found) for verdict in verdicts for found in verdict.diagnostics]


def refusal(action, *parts, **settings):
    """What a failing call says, on one line."""
    with pytest.raises(rulelang.RuleError) as caught:
        action(*parts, **settings)
    return " ".join(str(caught.value).split())
