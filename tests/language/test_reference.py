"""The reference pages keep up with the language. tests/test_docs.py runs their blocks."""

import re
from pathlib import Path

import pytest
from small_rules import value

from rulelang.check.expressions.functions import BUILT_IN
from rulelang.syntax.tokens import RESERVED

DOCS = Path(__file__).parents[2] / "docs"
REFERENCE = (DOCS / "language.md").read_text("utf-8")


@pytest.mark.parametrize("page", ["language.md", "cheat-sheet.md"])
def test_every_function_is_in_a_table(page):
    rows = [line for line in (DOCS / page).read_text("utf-8").splitlines() if line.startswith("|")]
    assert set(BUILT_IN) <= set(re.findall(r"`(\w+)\(", "\n".join(rows)))


def test_the_reserved_words_are_listed():
    listed = REFERENCE.partition("Only these words are reserved:")[2].strip().splitlines()[0]
    assert set(listed.replace("`", "").split()) == RESERVED


def test_the_example_beside_each_function_is_true():
    claims = re.findall(r"\| `([^`]+)` is `([^`]+)` \|$", REFERENCE, re.MULTILINE)
    assert len(claims) > 20
    for formula, result in claims:
        assert value(f"{formula} == {result}", "choice size: small, medium, large"), formula
