"""The cookbook's files load cleanly, and their examples hold."""

import re
from pathlib import Path

import pytest

import rulelang
from rulelang.analysis.examples import run_examples

COOKBOOK = Path(__file__).parent.parent / "docs" / "cookbook"
RECIPES = sorted(COOKBOOK.glob("*.rules"))


@pytest.mark.parametrize("path", RECIPES, ids=lambda path: path.stem)
def test_the_examples_hold(path):
    rules = rulelang.load(path)
    verdicts = list(run_examples(rules))
    assert not rules.warnings
    assert verdicts
    assert [verdict.title for verdict in verdicts if not verdict.passed] == []


def test_the_index_links_to_every_recipe():
    linked = re.findall(r"\]\((.+?\.rules)\)", (COOKBOOK / "README.md").read_text("utf-8"))
    assert linked
    assert sorted(linked) == sorted(path.name for path in RECIPES)
