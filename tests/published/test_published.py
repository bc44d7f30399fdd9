"""Figures that were worked out without rulelang. Each file names its source."""

from pathlib import Path

import pytest

import rulelang
from rulelang.analysis.examples import run_examples

HERE = Path(__file__).parent


@pytest.mark.parametrize("path", sorted(HERE.glob("*.rules")), ids=lambda path: path.stem)
def test_the_figure_is_matched(path):
    verdicts = list(run_examples(rulelang.load(path)))
    assert verdicts
    assert [verdict.title for verdict in verdicts if not verdict.passed] == []


def test_an_endless_fight_has_no_mean():
    fight = rulelang.load(HERE / "endless-fight.rules")["attack"].fight({})
    assert fight.mean is None
    assert fight.unfinished == 1
