"""What all errors have in common. The wording of each is in tests/mistakes."""

import pytest
from small_rules import load, procedure, refusal

import rulelang


def test_an_error_has_its_place_its_line_and_advice():
    with pytest.raises(rulelang.RuleError) as caught:
        load("option bonus = 1\ndefine x = 2 + bonsu", name="mine.rules")
    (found,) = caught.value.diagnostics
    assert (found.file, found.line, found.column) == ("mine.rules", 2, 16)
    assert "2 | define x = 2 + bonsu\n   |                ^^^^^\n" in str(found)
    assert "`bonus`" in found.hint


def test_loading_reports_all_independent_errors_in_order():
    lines = [
        "option a = (1",
        "option b: integer = 1",
        "define c = 2d",
        "define e = nothing",
        "choice f: x, x",
        "define g: whole = 1 / 2",
    ]
    with pytest.raises(rulelang.RuleError) as caught:
        load(*lines)
    assert [found.line for found in caught.value.diagnostics] == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    ("line", "place"),
    [("x = round_up(n / (4 - r))", ":9:"), ("x = t(r)", ":9:"), ("x = n - r", ":6:")],
)
def test_an_error_at_run_time_gives_its_line_inputs_and_rolls(line, place):
    table = "table t:\n  | key | x |\n  | 1-3 | 1 |"
    rules = load(
        table, procedure("input n = 3\noutput x: whole from 0 = 0", f"r = roll(d4)\n{line}")
    )
    for said in (refusal(rules.default.resolve, rolled={"r": 4}), refusal(rules.default.odds)):
        assert all(part in said for part in (place, "n = 3", "r = 4"))


def test_what_nothing_uses_gets_a_warning():
    declarations = "option a = 1\ndefine b = 2\ndefine c(x) = x\ntable t:\n | k | v |\n | 1 | 1 |"
    warnings = load(declarations).warnings
    assert [(found.severity, found.line) for found in warnings] == [
        ("warning", line) for line in (1, 2, 3, 4)
    ]
    assert not load(declarations, procedure("output x = c(a) + t(b - 1)")).warnings
