from hypothesis import given
from hypothesis import strategies as st

from rulelang.report.balance.bins import runs

WEIGHTS = st.dictionaries(st.integers(-500, 500), st.sampled_from([1, 50, 10**6]), min_size=1)


@given(WEIGHTS, st.integers(10, 40))
def test_runs_hold_each_value_once_in_order_and_are_few(weights, most):
    weights = dict(sorted(weights.items()))
    found = runs(weights, sum(weights.values()), most, first=0)
    assert [value for run in found for value in run] == list(weights)
    # Besides the body, each end may have a spike and a tail.
    assert all(found) and len(found) <= most + 5


def test_a_spike_at_an_end_has_its_own_row():
    weights = {0: 100} | dict.fromkeys(range(1, 100), 1)
    assert runs(weights, 199, 10, first=0)[:2] == [[0], list(range(1, 10))]
