"""Generated programs mean the same to rulelang as to the naive evaluator. `soak` runs many more."""

from collections import Counter

from generated.compare import check_seed


def test_generated_programs_agree_with_the_naive_evaluator():
    tally = sum(map(check_seed, range(150)), Counter())
    # Guards against a generator that drifts into programs that show nothing.
    assert tally["odds"] >= 60 and tally["fights"] >= 12, tally
    for sort in (
        "odds that fail",
        "with a series",
        "fights that may never end",
        "fights that fail",
    ):
        assert tally[sort], tally
