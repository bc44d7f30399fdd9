"""Three systems written from the manual alone. Their long figures come from separate recursions."""

from pathlib import Path

import pytest

import rulelang
from rulelang.analysis.examples import run_examples
from rulelang.diagnostics import Source
from rulelang.syntax.style.formatter import format_source

HERE = Path(__file__).parent
each_system = pytest.mark.parametrize("name", ["ablative-armor", "armor-slots", "opposed-pools"])


@each_system
def test_the_examples_hold(name):
    rules = rulelang.load(HERE / f"{name}.rules")
    verdicts = list(run_examples(rules))
    assert not rules.warnings
    assert verdicts
    assert [verdict.title for verdict in verdicts if not verdict.passed] == []


@each_system
def test_the_file_is_formatted(name):
    text = (HERE / f"{name}.rules").read_text("utf-8")
    assert format_source(Source(name, text)) == text
