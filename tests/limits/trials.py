"""What an oversized case is, and how one is run and judged."""

from collections.abc import Callable
from dataclasses import dataclass
from time import process_time
from typing import Any

import rulelang
from rulelang.analysis.examples import run_examples

#: In place of an answer: there is none within reach, so only a `LimitError` will do.
LIMIT = "a limit"
#: In place of an answer: the file or the input is wrong, and must be told so.
MISTAKE = "a mistake"
#: The stated times, in seconds. Loading is held to the first, whatever follows it.
SECONDS = {"load": 1, "run": 1, "odds": 20}


@dataclass
class Trial:
    text: str
    #: What `ask` must give, unless a limit comes first.
    answer: Any
    ask: Callable[[rulelang.Ruleset], Any] = lambda rules: rules.default.resolve()["out"]
    resolver: Callable[[str], str] | None = None


@dataclass
class Case:
    name: str
    #: A key of `SECONDS`.
    stage: str
    make: Callable[[int], Trial]
    #: The size that comes near the default limits, or passes them; and one for the test suite.
    size: int
    quick_size: int


CASES: dict[str, Case] = {}


def case(stage, size, quick=None):
    def register(make):
        quick_size = quick or max(3, min(size // 40, 100))
        CASES[make.__name__] = Case(make.__name__, stage, make, size, quick_size)
        return make

    return register


def each(pattern, count, joiner="\n"):
    """The pattern for each `{n}` from 1, where `{m}` is the number before it."""
    return joiner.join(pattern.format(n=n, m=n - 1) for n in range(1, count + 1))


def indented(text, levels=1):
    return "\n".join("  " * levels + line for line in text.split("\n") if line)


def procedure(body, ports="", top="", out="output out = 0", name="main"):
    head = indented(f"{ports}\n{out}")
    return f"procedure {name}:\n{head}\n  step act:\n{indented(body, 2)}\n{top}\n"


def looped(body, times):
    return f"repeat {times} times:\n  {body}"


def resolving(inputs=None, rolled=None):
    return lambda rules: rules.default.resolve(inputs, rolled)["out"]


def explaining(rules):
    told = rules.default.explain()
    assert str(told.trace) and told.trace.to_data() and len(told.short()) <= 2000
    return told["out"]


def mean(rules):
    return rules.default.odds(of="out")["out"].mean


def fight_length(rules):
    return rules.default.fight().mean


def verdicts(rules):
    found = run_examples(rules)
    assert all(str(problem) for verdict in found for problem in verdict.diagnostics)
    return {verdict.passed for verdict in found}


def attempt(trial, limits):
    """How it ended, in words, and the processor time of loading and of the question.

    Raises `AssertionError` unless it ended in a limit or in the right answer.
    """
    marks = [process_time()]
    try:
        rules = rulelang.loads(trial.text, limits=limits, resolver=trial.resolver)
        marks.append(process_time())
        found = trial.ask(rules)
        assert found == trial.answer, f"expected {trial.answer!r:.200}, but got {found!r:.200}"
        ending = "right answer"
    except rulelang.LimitError as error:
        assert f"`{error.limit}`" in str(error), "the message names the limit"
        ending = f"limit: {error.limit}"
    except rulelang.RuleError as error:
        assert trial.answer == MISTAKE, str(error)[:600]
        assert 0 < len(str(error)) < 200_000, "the report has a readable length"
        ending = "reported"
    start, loaded, finished, *_ = *marks, *[process_time()] * 2
    return ending, loaded - start, finished - loaded
