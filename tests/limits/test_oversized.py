"""The oversized cases, at sizes and limits that make them quick. The benchmark has full sizes."""

import pytest
from limits.cases import CASES
from limits.trials import attempt

from rulelang import Limits

LOWERED = Limits(
    tokens=10_000,
    expansion=20_000,
    weight_digits=3_000,
    run_work=100_000,
    states=5_000,
    work=500_000,
)


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_ends_in_a_limit_or_the_right_answer(case):
    """`attempt` asserts it."""
    attempt(case.make(case.quick_size), LOWERED)
