import pytest

from rulelang import LimitError, Limits, Meter, RuleError, loads
from rulelang.diagnostics import Source, Span
from rulelang.limits import OverLimit

LIMITS = Limits(work=100, run_work=30)


def test_a_child_has_what_its_parent_has_left_and_passes_on_what_it_spends():
    parent = Meter(LIMITS)
    parent.spend(40)
    with Meter(LIMITS).under(parent) as child:
        assert child.left == 60
        child.spend(25)
    assert (child.spent, parent.spent) == (25, 65)


def test_a_child_that_fails_costs_only_what_it_was_granted():
    parent = Meter(LIMITS)
    with pytest.raises(OverLimit), Meter(LIMITS).under(parent, most=30, rate=3) as child:
        child.spend(11)
    assert parent.left == 70


def test_a_child_of_an_overdrawn_parent_gets_nothing_and_refunds_nothing():
    parent = Meter(LIMITS)
    parent.charge(150)
    with Meter(LIMITS).under(parent) as child:
        assert child.left == 0
    assert parent.left == -50


def test_with_no_parent_a_meter_keeps_its_own_limit():
    with Meter(LIMITS, "run_work").under(None) as child:
        assert child.left == 30


def test_a_cap_keeps_the_rest_from_work_that_fails():
    meter = Meter(LIMITS)
    with pytest.raises(OverLimit), meter.capped(10):
        meter.spend(50)
    assert meter.left == 90


def test_spending_at_a_place_fails_there():
    with pytest.raises(LimitError) as caught:
        Meter(LIMITS).spend(101, Span(Source("a.rules", "one\ntwo"), 4, 7))
    assert (caught.value.limit, caught.value.diagnostics[0].line) == ("work", 2)


def test_options_that_the_rules_do_not_load_with_are_paid_for():
    text = "option n = 1\ndefine share = 6 / n\nprocedure p:\n  output out = share\n"
    pipeline, good, bad = loads(text).default, Meter(Limits()), Meter(Limits())
    assert pipeline.with_options({"n": 2}, good).resolve()["out"] == 3
    with pytest.raises(RuleError, match="divides by zero"):
        pipeline.with_options({"n": 0}, bad)
    assert bad.spent > good.spent > 0
